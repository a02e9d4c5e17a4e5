/* Every route, played through in one process: the reference transform stands in for the kernels,
 * and memcpy for MPI. So it sweeps shapes and rank counts that real ranks have no time for. */
#include "mpi/exchange.h"
#include "tests/mpi/grid.h"
#include "tests/support/tap.h"
#include "tune/stored.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RANKS 12

typedef struct {
    route route;
    fftgen_mpi_box from;
    fftgen_mpi_box to;
    fftgen_buffer in; /* handles are host memory */
    fftgen_buffer out;
    fftgen_buffer inbox;
    fftgen_buffer outbox;
    exchange messages;
} player;

static char *reach(fftgen_buffer buffer, int64_t offset, int64_t bytes) {
    if (buffer.offset + offset < 0 || buffer.offset + offset + bytes > buffer.bytes)
        tap_bail("an access lies outside its array");
    return (char *)buffer.handle + buffer.offset + offset;
}

static fftgen_status copy_region(mover *self, pitched to, pitched from, region size) {
    (void)self;
    for (const pitched *end = &to; end; end = end == &to ? &from : NULL) {
        if (end->row_pitch < size.bytes || end->plane_pitch % end->row_pitch != 0 ||
            end->plane_pitch < size.rows * end->row_pitch)
            return error_set(FFTGEN_INVALID, "no driver takes these pitches");
    }
    for (int64_t i = 0; i < size.planes * size.rows; i++) {
        int64_t plane = i / size.rows;
        int64_t row = i % size.rows;
        memcpy(reach(to.buffer, plane * to.plane_pitch + row * to.row_pitch, size.bytes),
               reach(from.buffer, plane * from.plane_pitch + row * from.row_pitch, size.bytes),
               (size_t)size.bytes);
    }
    return FFTGEN_OK;
}

static char *plane_of(const problem *bound, const problem_side *side, fftgen_buffer buffer,
                      int64_t offset) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(bound, side, &first, &end);
    return reach(buffer, offset, end);
}

static fftgen_status play_piece(const piece *each, fftgen_buffer from, fftgen_buffer to) {
    problem parsed;
    problem bound;
    TRY(problem_parse(each->problem, &parsed));
    TRY(problem_bind(&parsed, each->items, NULL, 0, &bound));
    void *in[2] = {plane_of(&bound, &bound.in, from, each->in_offset)};
    void *out[2] = {plane_of(&bound, &bound.out, each->stays ? from : to, each->out_offset)};
    expectation expected = {0};
    fftgen_status status = reference_transform(&bound, in, each->scale, NULL, &expected);
    cursor at;
    cursor_start(&at, &bound, &bound.out, 0);
    for (int64_t i = stored_count(&bound, &bound.out); status == FFTGEN_OK && i > 0; i--) {
        stored_write(&bound, &bound.out, out, at.offset, expected.values[at.logical]);
        cursor_next(&at);
    }
    expectation_free(&expected);
    return status;
}

static fftgen_status play_step(const player *self, int index) {
    static const mover_api api = {.copy_region = copy_region};
    mover carrier = {.api = &api};
    pass work;
    pass_describe(&self->route, index, &work);
    pass_buffers buffers = {.from = index == 0 ? self->in : self->inbox,
                            .to = index + 1 == self->route.step_count ? self->out : self->outbox};
    if (work.chunk_count > 0 && work.piece_count == 0)
        return pass_run(&work, &carrier, &buffers, 0);
    for (int i = 0; i < work.piece_count; i++)
        TRY(play_piece(&work.pieces[i], buffers.from, buffers.to));
    return FFTGEN_OK;
}

static void deliver(const player *sender, const message *sent, const player *receiver,
                    const message *awaited) {
    memcpy(reach(receiver->inbox, awaited->to, sent->bytes),
           reach(sender->outbox, sent->from, sent->bytes), (size_t)sent->bytes);
}

/* With one message in flight, and no buffering: both ends must have it first in line. */
static fftgen_status play_exchange(player *players, int ranks) {
    size_t sent[MOST_RANKS] = {0};
    size_t received[MOST_RANKS] = {0};
    for (int rank = 0, idle = 0; idle < ranks; rank = (rank + 1) % ranks, idle++) {
        if (sent[rank] == players[rank].messages.sends.count)
            continue;
        const message *item = &players[rank].messages.sends.items[sent[rank]];
        const message_list *list = &players[item->peer].messages.receives;
        if (received[item->peer] == list->count || list->items[received[item->peer]].peer != rank)
            continue;
        const message *awaited = &list->items[received[item->peer]++];
        if (awaited->bytes != item->bytes)
            return error_set(FFTGEN_INVALID, "the two ends of a message differ");
        deliver(&players[rank], item, &players[item->peer], awaited);
        sent[rank]++;
        idle = -1;
    }
    for (int rank = 0; rank < ranks; rank++) {
        const exchange *own = &players[rank].messages;
        if (sent[rank] < own->sends.count || received[rank] < own->receives.count)
            return error_set(FFTGEN_INVALID, "rank %d would wait for ever", rank);
        for (size_t i = 0; i < own->kept.count; i++)
            deliver(&players[rank], &own->kept.items[i], &players[rank], &own->kept.items[i]);
    }
    return FFTGEN_OK;
}

static fftgen_status play(const request *asked, player *players) {
    for (int index = 0; index < players[0].route.step_count; index++) {
        for (int rank = 0; rank < asked->ranks; rank++)
            TRY(play_step(&players[rank], index));
        if (index + 1 == players[0].route.step_count)
            break;
        for (player *each = players; each < players + asked->ranks; each++) {
            exchange_destroy(&each->messages);
            TRY(exchange_make(&each->route, index, asked->options.message_limit, &each->messages));
        }
        TRY(play_exchange(players, asked->ranks));
    }
    return FFTGEN_OK;
}

static fftgen_buffer array_of(int64_t bytes) {
    return (fftgen_buffer){zeroed(bytes), 0, bytes};
}

static void player_start(const request *asked, int rank, const grid *whole, player *self) {
    *self = (player){.from = FFTGEN_MPI_BOX_INIT, .to = FFTGEN_MPI_BOX_INIT};
    route_make(asked, rank, &self->route);
    route_boxes(&self->route, &self->from, &self->to);
    self->out = array_of(self->to.bytes);
    self->in = asked->in_place ? self->out : array_of(self->from.bytes);
    self->inbox = array_of(route_inbox_bytes(&self->route));
    self->outbox = asked->in_place ? array_of(route_outbox_bytes(&self->route)) : self->out;
    grid_cut(whole, &self->from, self->in.handle);
}

/* The largest box of any step, with each extent that is ever spread rounded up to whole blocks. */
static int64_t share_bytes(const route *first) {
    int64_t padded[AXES];
    int64_t most = 0;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t length = padded[axis] = first->request->shape[axis];
        for (const step *each = first->steps; each < first->steps + first->step_count; each++)
            padded[axis] = greatest(padded[axis], divide_up(length, each->box.count[axis]) *
                                                      each->box.count[axis]);
    }
    for (const step *each = first->steps; each < first->steps + first->step_count; each++) {
        int64_t bytes = first->request->point_bytes;
        for (int axis = 0; axis < AXES; axis++)
            bytes *= each->box.count[axis] == first->request->shape[axis] ? padded[axis]
                                                                          : each->box.count[axis];
        most = greatest(most, bytes);
    }
    return most;
}

static fftgen_status try_problem(const char *words, const fftgen_mpi_options *options, int ranks) {
    request asked;
    TRY(request_read(words, options, ranks, &asked));
    grid whole;
    grid_make(words, 1, &whole);
    player players[MOST_RANKS] = {0};
    for (int rank = 0; rank < ranks; rank++)
        player_start(&asked, rank, &whole, &players[rank]);
    fftgen_status status = play(&asked, players);
    for (player *each = players; each < players + ranks; each++) {
        fftgen_buffer third = asked.in_place ? each->outbox : each->in;
        if (each->out.bytes + each->inbox.bytes + third.bytes > 3 * share_bytes(&players[0].route))
            status = error_set(FFTGEN_NO_MEMORY, "a rank holds more than three shares");
        grid_paste(&whole, &each->to, each->out.handle);
        free(each->out.handle);
        free(each->inbox.handle);
        free(third.handle);
        exchange_destroy(&each->messages);
    }
    reference_sums sums = {0};
    grid_finish(&whole, &sums);
    if (status == FFTGEN_OK && !(reference_error(&sums) < 1e-14))
        return error_set(FFTGEN_WRONG_RESULT, "the error is %g", reference_error(&sums));
    return status;
}

static int draw(uint64_t *counter, int choices) {
    return (int)(random_bits((*counter)++) % (uint64_t)choices);
}

static void sweep(const char *kind, int dims, fftgen_mpi_order order) {
    static const char *const norms[] = {"none", "backward", "ortho", "forward"};
    static uint64_t counter;
    fftgen_status status = FFTGEN_OK;
    int cases = tap_full() ? 3000 : 150;
    for (int i = 0; status == FFTGEN_OK && i < cases; i++) {
        int ranks = 1 + i % MOST_RANKS;
        int lengths[] = {1 + draw(&counter, 13), 1 + draw(&counter, 13), 1 + draw(&counter, 13)};
        fftgen_mpi_options options = FFTGEN_MPI_OPTIONS_INIT;
        options.order = order;
        options.chunks = draw(&counter, 5);
        options.message_limit = draw(&counter, 2) ? INT_MAX : 1 + draw(&counter, 200);
        for (options.grid[1] = dims == 3 ? draw(&counter, 7) : 0;
             options.grid[1] && ranks % options.grid[1] != 0;)
            options.grid[1]--;
        char words[128];
        int length =
            snprintf(words, sizeof words, "%s f64 norm=%s %s %dx%d", kind, norms[draw(&counter, 4)],
                     i / MOST_RANKS % 2 ? "in-place" : "", lengths[0], lengths[1]);
        if (dims == 3)
            snprintf(words + length, sizeof words - (size_t)length, "x%d", lengths[2]);
        status = try_problem(words, &options, ranks);
        if (status != FFTGEN_OK)
            tap_note("%s on %d ranks, %d columns", words, ranks, (int)options.grid[1]);
    }
    tap_ok(status, "%d random %d-D %s, %s, are right and within three shares", cases, dims, kind,
           order_names[order]);
}

static void test_long_messages(void) {
    fftgen_mpi_options options = FFTGEN_MPI_OPTIONS_INIT;
    options.chunks = 1;
    request asked;
    route mine;
    exchange made = {0};
    if (request_read("c2c f64 2048x2048x2048", &options, 2, &asked) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    route_make(&asked, 0, &mine);
    tap_ok(exchange_make(&mine, 0, INT_MAX, &made), "a parcel of 32 GiB is listed");
    int64_t end = INT64_C(32) << 30;
    for (size_t i = 0; i < made.sends.count && made.sends.items[i].from == end; i++)
        end += made.sends.items[i].bytes;
    tap_check(made.longest == INT_MAX && made.sends.count == 17 && end == INT64_C(64) << 30,
              "it goes in 17 parts that an int can count, with no gap");
    exchange_destroy(&made);
}

static bool box_is(const fftgen_mpi_box *part, const char *expected) {
    char found[256];
    snprintf(found, sizeof found,
             "%" PRId64 "+%" PRId64 " %" PRId64 "+%" PRId64 " %" PRId64 "+%" PRId64, part->start[0],
             part->count[0], part->start[1], part->count[1], part->start[2], part->count[2]);
    return strcmp(found, expected) == 0;
}

static void test_boxes(void) {
    fftgen_mpi_options options = FFTGEN_MPI_OPTIONS_INIT;
    fftgen_mpi_box in = FFTGEN_MPI_BOX_INIT;
    fftgen_mpi_box out = FFTGEN_MPI_BOX_INIT;
    options.order = FFTGEN_MPI_TRANSPOSED_OUT;
    fftgen_mpi_boxes("r2c 10x9x8", &options, 3, 4, &in, &out);
    tap_check(box_is(&in, "9+1 0+9 0+8") && box_is(&out, "0+10 9+0 0+5"),
              "slabs are blocks of ceil(n / ranks), and the last rank may have nothing");
    fftgen_mpi_boxes("r2c 4x4x8", &options, 5, 6, &in, &out);
    tap_check(box_is(&in, "4+0 2+2 0+8") && box_is(&out, "0+4 4+0 3+2"),
              "with more ranks than planes the default is pencils");
    fftgen_mpi_boxes("r2c f64 8x6 in-place", NULL, 0, 2, &in, &out);
    tap_check(in.stride[0] == 8 && in.element_bytes == 8 && in.bytes == 256 && out.bytes == 256,
              "in place, real rows are padded");
}

static void test_refusals(void) {
    static const struct {
        const char *words;
        fftgen_mpi_options options;
        fftgen_status status;
        const char *cause;
    } cases[] = {{"c2c 64", {0}, FFTGEN_UNSUPPORTED, "2 or 3 axes, not 1"},
                 {"c2c 4x4x4x4", {0}, FFTGEN_UNSUPPORTED, "2 or 3 axes, not 4"},
                 {"dct2 8x8", {0}, FFTGEN_UNSUPPORTED, "not dct2"},
                 {"f16 8x8", {0}, FFTGEN_UNSUPPORTED, "not f16"},
                 {"8x8 batch=2", {0}, FFTGEN_UNSUPPORTED, "not 'batch=2'"},
                 {"8x8 invers", {0}, FFTGEN_INVALID, "inverse"},
                 {NULL, {0}, FFTGEN_INVALID, "no problem"},
                 {"8x8x8", {.grid = {4, 0}}, FFTGEN_INVALID, "4x0 does not fit 6 ranks"},
                 {"8x8x8", {.grid = {-2, -3}}, FFTGEN_INVALID, "does not fit"},
                 {"8x8", {.grid = {3, 2}}, FFTGEN_INVALID, "slabs only"},
                 {"r2c 8x8", {.order = FFTGEN_MPI_TRANSPOSED_IN}, FFTGEN_INVALID, "real side"},
                 {"c2r 8x8", {.order = FFTGEN_MPI_TRANSPOSED_OUT}, FFTGEN_INVALID, "real side"},
                 {"8x8", {.order = 3}, FFTGEN_INVALID, "no order 3"},
                 {"8x8", {.transport = 3}, FFTGEN_INVALID, "no transport 3"},
                 {"8x8", {.chunks = 65}, FFTGEN_INVALID, "chunks is 65"},
                 {"8x8", {.message_limit = INT64_C(1) << 31}, FFTGEN_INVALID, "message limit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fftgen_mpi_options options = cases[i].options;
        options.size = sizeof options;
        tap_refused(fftgen_mpi_boxes(cases[i].words, &options, 0, 6, NULL, NULL), cases[i].status,
                    cases[i].cause, "refused: %s", cases[i].cause);
    }
    fftgen_mpi_box blank = {0};
    tap_refused(fftgen_mpi_boxes("8x8", NULL, 2, 2, NULL, NULL), FFTGEN_INVALID, "no rank 2",
                "a rank past the last is refused");
    tap_refused(fftgen_mpi_boxes("8x8", NULL, 0, 2, &blank, NULL), FFTGEN_INVALID, "BOX_INIT",
                "a box with no size is refused");
    fftgen_device *device = NULL;
    tap_refused(fftgen_mpi_device_open(MPI_COMM_WORLD, NULL, &device), FFTGEN_INVALID, "MPI_Init",
                "a collective call before MPI_Init is refused");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for (int dims = 2; dims <= 3; dims++) {
        for (int order = FFTGEN_MPI_NATURAL; order <= FFTGEN_MPI_TRANSPOSED_IN; order++) {
            sweep("c2c", dims, order);
            sweep("c2c inverse", dims, order);
            if (order != FFTGEN_MPI_TRANSPOSED_IN)
                sweep("r2c", dims, order);
            if (order != FFTGEN_MPI_TRANSPOSED_OUT)
                sweep("c2r", dims, order);
        }
    }
    test_long_messages();
    test_boxes();
    test_refusals();
    return tap_finish();
}
