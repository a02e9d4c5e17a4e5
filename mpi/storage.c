/* Every rank must cut alike, so each choice looks at rank 0, whose boxes are the largest. */
#include "mpi/storage.h"

#include "mpi/layout.h"

#define DEFAULT_CHUNKS 8
#define LEAST_MESSAGE_BYTES (1 << 20) /* chunks are no finer, unless memory or the caller asks */
#define COALESCED_POINTS 16
#define OVERLAPPED_SLOTS 2   /* one is filled while the other is emptied */
#define ONE_PASS_POINTS 1024 /* a longer transform may need a workspace, */
#define WORKSPACE_FRACTION 8 /* for which this part of the spare array is kept */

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

static int64_t wanted_workspace(const route *self) {
    for (const step *work = self->steps; work < self->steps + self->gathered; work++) {
        int64_t points = 1;
        for (int axis = 0; axis < AXES; axis++)
            points *= work->axes >> axis & 1 ? self->request->lengths[axis] : 1;
        if (points > ONE_PASS_POINTS)
            return self->share_bytes / WORKSPACE_FRACTION / self->request->point_bytes *
                   self->request->point_bytes;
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

static bool fits_in(route *self, int64_t chunks, int64_t room, int fewest) {
    cut(self, 0, self->gathered - 1, chunks);
    return self->steps[0].chunk_count == 1 ? place_whole(self, room)
                                           : place_slots(self, room, fewest);
}

/* Takes the fewest chunks that fit with all their slots. A block may be too thin for that. Then
 * the room for workspace goes first, then second slots, then chunks, and last the padding, without
 * which a message is only a row. */
static void place_early_steps(route *self) {
    int64_t share = self->share_bytes;
    int64_t workspace = wanted_workspace(self);
    self->is_padded = true;
    for (int64_t chunks = wanted_chunks(self, self->gathered - 1);; chunks++) {
        if (fits_in(self, chunks, share - workspace, OVERLAPPED_SLOTS)) {
            self->spare_bytes = self->slots_end + workspace;
            return;
        }
        if (self->steps[0].chunk == 1)
            break;
    }
    if (!fits_in(self, self->steps[0].block, share, 1) && !fits_in(self, 1, share, 1)) {
        self->is_padded = false;
        place_whole(self, share);
    }
    self->spare_bytes = least(self->slots_end + workspace, share);
}

void storage_assign(route *self) {
    step *first = &self->steps[0];
    step *last = &self->steps[self->step_count - 1];
    step *gathered = &self->steps[self->gathered];
    first->in = first->out = (storage){.array = ARRAY_IN};
    if (first != last)
        place_early_steps(self);
    last->out = (storage){.array = ARRAY_OUT};
    if (gathered == last)
        return;
    cut(self, self->gathered, self->gathered, wanted_chunks(self, self->gathered));
    gathered->out = gathered->in;
    last->in = last->out;
}
