/* Every rank must cut alike, so each choice looks at rank 0, whose boxes are the largest. */
#include "mpi/storage.h"

#include "mpi/layout.h"

#define DEFAULT_CHUNKS 8
#define LEAST_MESSAGE_BYTES (1 << 20) /* chunks are no finer, unless memory or the caller asks */
#define COALESCED_POINTS 16
#define OVERLAPPED_SLOTS 2   /* one is filled while the other is emptied */
#define WORKSPACE_FRACTION 8 /* of a share, for a step that may need one */
#define ONE_PASS_SMOOTH 4096 /* lengths up to which none is expected */
#define ONE_PASS_ANY 512
#define LARGEST_RADIX 13

/* The sides between the input and the inbox are counted from 0: step 0's output, step 1's input,
 * step 1's output, and so on. */
static int step_of(int side) {
    return (side + 1) / 2;
}

static storage *storage_of(route *self, int side) {
    step *work = &self->steps[step_of(side)];
    return side % 2 ? &work->in : &work->out;
}

static int first_side(const route *self) {
    return self->steps[0].axes ? 0 : 1;
}

static int inbox_side(const route *self) {
    return 2 * self->gathered - 1;
}

static int64_t bytes_of(const route *self, int side, int rank) {
    box mine = route_box(self, step_of(side), rank);
    return layout_of(self, step_of(side), side % 2 ? FFTGEN_INPUT : FFTGEN_OUTPUT, &mine, 0).bytes;
}

/* Cuts the steps from `first` to `last`, of which the last has their axis spread. */
static void cut(route *self, int first, int last, int64_t count) {
    int axis = self->steps[last].chunked;
    int64_t block = route_box(self, last, 0).count[axis];
    int64_t chunk = divide_up(block, count);
    if (axis == self->request->dims - 1 && count > 1 && chunk > COALESCED_POINTS)
        chunk -= chunk % COALESCED_POINTS;
    for (step *work = &self->steps[first]; work <= &self->steps[last]; work++) {
        work->block = block;
        work->chunk = chunk;
        work->chunk_count = (int)divide_up(block, chunk);
    }
}

/* For the exchange after step `index`. */
static int64_t wanted_chunks(const route *self, int index) {
    const request *asked = self->request;
    if (asked->options.chunks)
        return asked->options.chunks;
    const step *work = &self->steps[index];
    int peers = asked->options.grid[work->spread[work->chunked] == 'c'];
    return greatest(1, least(DEFAULT_CHUNKS, self->share_bytes / peers / LEAST_MESSAGE_BYTES));
}

/* The caller's boxes depend on it, so it cannot ask a device. */
static bool may_need_workspace(const route *self, int index) {
    unsigned axes = self->steps[index].axes;
    if (axes == 0 || (axes & (axes - 1)) != 0)
        return axes != 0;
    int64_t length = self->request->lengths[axes >> 1];
    int64_t rest = length;
    for (int factor = 2; factor <= LARGEST_RADIX; factor++) {
        while (rest % factor == 0)
            rest /= factor;
    }
    return length > (rest == 1 ? ONE_PASS_SMOOTH : ONE_PASS_ANY);
}

static bool borrows_inbox(const route *self, int index) {
    return index == 0 && self->steps[0].chunk_count == 1;
}

/* A workspace gets a share divided by this. In a thin block that is two items, or else half. */
static int64_t workspace_fraction(const step *work) {
    return greatest(2, least(WORKSPACE_FRACTION, work->block / 2));
}

/* Of the spare array. */
static int64_t bytes_for_workspace(const route *self) {
    int64_t point = self->request->point_bytes;
    for (int index = 0; index < self->gathered; index++) {
        if (may_need_workspace(self, index) && !borrows_inbox(self, index))
            return self->share_bytes / point / workspace_fraction(&self->steps[index]) * point;
    }
    return 0;
}

/* In one chunk nothing overlaps, so every step goes from the inbox to the same spare bytes. */
static bool place_whole(route *self, int64_t room) {
    bool fits = true;
    self->slots_end = self->inbox_bytes = 0;
    for (int side = first_side(self); side <= inbox_side(self); side++) {
        int64_t *end = side % 2 ? &self->inbox_bytes : &self->slots_end;
        *storage_of(self, side) = (storage){.array = side % 2 ? ARRAY_INBOX : ARRAY_SPARE};
        *end = greatest(*end, bytes_of(self, side, self->rank));
        fits &= bytes_of(self, side, 0) <= (side % 2 ? self->share_bytes : room);
    }
    return fits;
}

/* Each side gets `fewest` slots, and the earliest get enough to overlap while there is room. */
static bool place_slots(route *self, int64_t room, int fewest) {
    for (int side = first_side(self); side < inbox_side(self); side++)
        room -= fewest * bytes_of(self, side, 0);
    self->slots_end = 0;
    for (int side = first_side(self); side < inbox_side(self); side++) {
        storage *place = storage_of(self, side);
        *place = (storage){ARRAY_SPARE, fewest, self->slots_end, bytes_of(self, side, self->rank)};
        for (int64_t bytes = bytes_of(self, side, 0);
             place->slots < OVERLAPPED_SLOTS && bytes <= room; room -= bytes)
            place->slots++;
        self->slots_end += place->slots * place->slot_bytes;
    }
    *storage_of(self, inbox_side(self)) = (storage){.array = ARRAY_INBOX};
    self->inbox_bytes = bytes_of(self, inbox_side(self), self->rank);
    return room >= 0;
}

static bool fits_in(route *self, int64_t chunks, int fewest_slots, bool spares_workspace) {
    cut(self, 0, self->gathered - 1, chunks);
    int64_t workspace = bytes_for_workspace(self);
    int64_t room = self->share_bytes - (spares_workspace ? workspace : 0);
    bool fits = self->steps[0].chunk_count == 1 ? place_whole(self, room)
                                                : place_slots(self, room, fewest_slots);
    self->spare_bytes = least(self->slots_end + workspace, self->share_bytes);
    return fits;
}

/* Takes the fewest chunks that fit with all their slots. A block may be too thin for that. Then
 * second slots go first, then chunks, and last the padding, without which a message is one row. */
static void place_early_steps(route *self) {
    self->is_padded = true;
    for (int64_t chunks = wanted_chunks(self, self->gathered - 1); self->steps[0].chunk != 1;
         chunks++) {
        if (fits_in(self, chunks, OVERLAPPED_SLOTS, true))
            return;
    }
    if (fits_in(self, self->steps[0].block, 1, true) || fits_in(self, 1, 1, false))
        return;
    self->is_padded = false;
    fits_in(self, 1, 1, false);
}

/* It works in place, while its chunks land all over the output. So its workspace is the output's
 * last rows, whose messages are held back. */
static void place_middle_step(route *self) {
    int index = self->gathered;
    step *work = &self->steps[index];
    int64_t rows = route_box(self, index + 1, 0).count[0];
    cut(self, index, index, wanted_chunks(self, index));
    work->out = work->in;
    work[1].in = work[1].out;
    if (work->chunk_count == 1)
        work->held = 0;
    else if (may_need_workspace(self, index) && !self->request->in_place)
        work->held = rows - divide_up(rows, workspace_fraction(work));
}

void storage_assign(route *self) {
    step *first = &self->steps[0];
    step *last = &self->steps[self->step_count - 1];
    first->in = first->out = (storage){.array = ARRAY_IN};
    if (first != last)
        place_early_steps(self);
    last->out = (storage){.array = ARRAY_OUT};
    if (self->gathered + 1 < self->step_count)
        place_middle_step(self);
}

vacancy storage_vacancy(const route *self, int index) {
    if (index < self->gathered && borrows_inbox(self, index))
        return (vacancy){ARRAY_INBOX, 0, self->inbox_bytes};
    if (index < self->gathered)
        return (vacancy){ARRAY_SPARE, self->slots_end, self->spare_bytes - self->slots_end};
    if (self->request->in_place)
        return (vacancy){ARRAY_SPARE, 0, self->spare_bytes};
    int last = self->step_count - 1;
    layout out = layout_own(self, last, FFTGEN_OUTPUT, 0);
    int64_t rows = least(self->steps[index].held, self->steps[last].box.count[0]);
    int64_t taken = rows * out.stride[0] * out.element_bytes;
    return (vacancy){ARRAY_OUT, taken, route_caller_bytes(self, ARRAY_OUT) - taken};
}
