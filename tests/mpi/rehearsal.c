/* Ranks and their queues take turns at random, and some far more often than others, so a wait that
 * is missing shows as a wrong result. One message is in flight each way, with no buffering. */
#include "tests/mpi/rehearsal.h"

#include "mpi/pass.h"
#include "mpi/storage.h"
#include "mpi/timeline.h"
#include "tests/mpi/grid.h"
#include "tests/support/tap.h"
#include "tune/stored.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    route route;
    timeline order;
    fftgen_mpi_box from;
    fftgen_mpi_box to;
    fftgen_buffer arrays[ARRAY_NAMES]; /* handles are host memory */
    int computed;
    size_t sent;
    size_t received;
} player;

static char *reach(fftgen_buffer buffer, int64_t offset, int64_t bytes) {
    if (buffer.offset + offset < 0 || buffer.offset + offset + bytes > buffer.bytes)
        tap_bail("an access lies outside its array");
    return (char *)buffer.handle + buffer.offset + offset;
}

static char *plane_of(const problem *bound, const problem_side *side, fftgen_buffer buffer) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(bound, side, &first, &end);
    return reach(buffer, 0, end);
}

static fftgen_status play_launch(const char *words, const fftgen_launch *launch) {
    problem parsed;
    problem bound;
    TRY(problem_parse(words, &parsed));
    TRY(problem_bind(&parsed, launch->batch, NULL, 0, &bound));
    void *in[2] = {plane_of(&bound, &bound.in, launch->in)};
    void *out[2] = {plane_of(&bound, &bound.out, launch->out)};
    expectation expected = {0};
    fftgen_status status = reference_transform(&bound, in, launch->scale, NULL, &expected);
    cursor at;
    cursor_start(&at, &bound, &bound.out, 0);
    for (int64_t i = stored_count(&bound, &bound.out); status == FFTGEN_OK && i > 0; i--) {
        stored_write(&bound, &bound.out, out, at.offset, expected.values[at.logical]);
        cursor_next(&at);
    }
    expectation_free(&expected);
    return status;
}

static fftgen_status play_task(player *self, bool *has_moved) {
    const task *next = &self->order.tasks[self->computed];
    if (self->computed == self->order.task_count || self->sent < next->sent ||
        self->received < next->received)
        return FFTGEN_OK;
    /* As a workspace would, this spoils whatever is there. */
    vacancy unused = storage_vacancy(&self->route, next->step);
    memset(reach(self->arrays[unused.array], unused.offset, unused.bytes), 0xff,
           (size_t)unused.bytes);
    pass work;
    pass_describe(&self->route, next->step, &work);
    for (const piece *each = work.pieces; each < work.pieces + work.piece_count; each++) {
        fftgen_launch launch = FFTGEN_LAUNCH_INIT;
        pass_aim(&work, each, self->arrays, next->chunk, 0, &launch);
        if (launch.batch > 0)
            TRY(play_launch(each->problem, &launch));
    }
    self->computed++;
    *has_moved = true;
    return FFTGEN_OK;
}

static char *row_of(const player *self, const place *end, region size, int64_t row) {
    if (end->row_pitch < size.bytes || end->plane_pitch % end->row_pitch != 0 ||
        end->plane_pitch < size.rows * end->row_pitch)
        tap_bail("no driver takes these pitches");
    int64_t offset = row / size.rows * end->plane_pitch + row % size.rows * end->row_pitch;
    return reach(self->arrays[end->array], end->offset + offset, size.bytes);
}

/* Delivers the message that a rank awaits, if both ends have it first in line. */
static fftgen_status play_message(player *players, player *self, bool *has_moved) {
    if (self->received == self->order.receives.count)
        return FFTGEN_OK;
    const message *awaited = &self->order.receives.items[self->received];
    player *sender = &players[awaited->peer];
    const message *sent = awaited;
    if (sender != self) {
        const message_list *list = &sender->order.sends;
        if (sender->sent == list->count || list->items[sender->sent].peer != self->route.rank)
            return FFTGEN_OK;
        sent = &list->items[sender->sent];
    }
    if (sender->computed < sent->leaves_after || self->computed < awaited->lands_after)
        return FFTGEN_OK;
    region size = sent->size;
    const step *work = &self->route.steps[sent->step];
    if (memcmp(&size, &awaited->size, sizeof size) != 0)
        return error_set(FFTGEN_INVALID, "the two ends of a message differ");
    if (work->axes && work[1].axes && size.rows * size.planes > 1)
        return error_set(FFTGEN_INVALID, "a message between two transforms is strided");
    const int32_t *ranks = self->route.request->options.grid;
    if (work[1].axes && (ranks[1] == 1 || ranks[0] == ranks[1]) && sender != self &&
        !is_contiguous(&awaited->to, size))
        return error_set(FFTGEN_INVALID, "a message is strided where a transform loads it");
    for (int64_t row = 0; row < size.rows * size.planes; row++)
        memcpy(row_of(self, &awaited->to, size, row), row_of(sender, &sent->from, size, row),
               (size_t)size.bytes);
    sender->sent += sender != self;
    self->received++;
    *has_moved = true;
    return FFTGEN_OK;
}

/* The queues are tried in one random order, from the top after each move. */
static fftgen_status play(player *players, int ranks) {
    static uint64_t counter;
    int turns[2 * REHEARSAL_RANKS] = {0};
    for (int i = 0; i < 2 * ranks; i++) {
        int other = (int)(random_bits(counter++) % (uint64_t)(i + 1));
        turns[i] = turns[other];
        turns[other] = i;
    }
    for (int i = 0; i < 2 * ranks;) {
        bool has_moved = false;
        player *self = &players[turns[i] / 2];
        TRY(turns[i] % 2 ? play_task(self, &has_moved) : play_message(players, self, &has_moved));
        i = has_moved ? 0 : i + 1;
    }
    for (const player *each = players; each < players + ranks; each++) {
        if (each->computed < each->order.task_count || each->sent < each->order.sends.count ||
            each->received < each->order.receives.count)
            return error_set(FFTGEN_INVALID, "rank %d would wait for ever", each->route.rank);
    }
    return FFTGEN_OK;
}

static fftgen_buffer array_of(int64_t bytes) {
    return (fftgen_buffer){zeroed(bytes), 0, bytes};
}

static void player_start(const request *asked, int rank, const grid *whole, player *self) {
    *self = (player){.from = FFTGEN_MPI_BOX_INIT, .to = FFTGEN_MPI_BOX_INIT};
    route_make(asked, rank, &self->route);
    if (route_boxes(&self->route, &self->from, &self->to) != FFTGEN_OK ||
        timeline_make(&self->route, asked->options.message_limit, &self->order) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    fftgen_buffer *arrays = self->arrays;
    arrays[ARRAY_IN] = arrays[ARRAY_SPARE] = arrays[ARRAY_OUT] = array_of(self->to.bytes);
    arrays[ARRAY_INBOX] = array_of(self->route.inbox_bytes);
    if (asked->in_place)
        arrays[ARRAY_SPARE] = array_of(self->route.spare_bytes);
    else
        arrays[ARRAY_IN] = array_of(self->from.bytes);
    grid_cut(whole, &self->from, arrays[ARRAY_IN].handle);
}

fftgen_status rehearse(const char *words, const request *asked) {
    grid whole;
    grid_make(words, 1, &whole);
    player players[REHEARSAL_RANKS] = {0};
    for (int rank = 0; rank < asked->ranks; rank++)
        player_start(asked, rank, &whole, &players[rank]);
    fftgen_status status = play(players, asked->ranks);
    for (player *each = players; each < players + asked->ranks; each++) {
        grid_paste(&whole, &each->to, each->arrays[ARRAY_OUT].handle);
        free(each->arrays[ARRAY_OUT].handle);
        free(each->arrays[ARRAY_INBOX].handle);
        free(each->arrays[asked->in_place ? ARRAY_SPARE : ARRAY_IN].handle);
        timeline_destroy(&each->order);
    }
    reference_sums sums = {0};
    grid_finish(&whole, &sums);
    if (status == FFTGEN_OK && !(reference_error(&sums) < 1e-14))
        return error_set(FFTGEN_WRONG_RESULT, "the error is %g", reference_error(&sums));
    return status;
}
