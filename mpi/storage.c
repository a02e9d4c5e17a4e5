/* Choosing the number of chunks, and where each step's input and output are stored. All ranks must
 * choose alike, so each choice is made for rank 0, whose boxes are the largest.
 *
 * With two slots on each side of a step, the device transforms one chunk while others travel. That
 * needs blocks of 12 indices on the spread axes, or of 4 on a route with one exchange, and twice
 * that beside a workspace. Thinner blocks get fewer slots or one chunk. So by default do grids with
 * under 2 MiB for each peer, where more messages would cost more than overlap gains.
 *
 * Where the ranks do not divide an axis, messages are padded so that one plan fits every peer. If
 * that leaves no room in three shares, each row is a message of its own. */
#include "mpi/storage.h"

#include "mpi/layout.h"

#define DEFAULT_CHUNKS 8
#define LEAST_MESSAGE_BYTES (1 << 20) /* unless memory is short, or the caller asks for chunks */
#define COALESCED_POINTS 16           /* chunks of the contiguous axis are multiples of this */
#define OVERLAPPED_SLOTS 2            /* one is filled while the other is emptied */
/* An eighth of a share is set aside where a step may need a workspace. */
#define WORKSPACE_FRACTION 8
/* The longest axes that are expected to fit in one kernel, and so to need no workspace: with small
 * prime factors only, and with any. */
#define ONE_PASS_SMOOTH 4096
#define ONE_PASS_ANY 512
/* A longer axis's workspace, as a multiple of its data. Bluestein's algorithm, for large prime
 * factors, pads a line to over twice its length. */
#define SMOOTH_MULTIPLE 2
#define PADDED_MULTIPLE 3

/* The arrays between the caller's input and the last step are called sides here, and are numbered
 * from 0: step 0's output, step 1's input, step 1's output, and so on. The last is the inbox. */
static int step_of(int side) {
    return (side + 1) / 2;
}

static bool is_input(int side) {
    return side % 2 == 1;
}

static storage *storage_of(route *self, int side) {
    step *work = &self->steps[step_of(side)];
    return is_input(side) ? &work->in : &work->out;
}

static int inbox_side(const route *self) {
    return 2 * self->step_count - 3;
}

static int64_t bytes_of(const route *self, int side, int rank) {
    box mine = route_box(self, step_of(side), rank);
    return layout_of(self, step_of(side), is_input(side) ? FFTGEN_INPUT : FFTGEN_OUTPUT, rank,
                     &mine)
        .bytes;
}

/* Cuts a block into about `count` chunks. */
static void cut(route *self, int64_t count) {
    self->chunk = divide_up(self->block, count);
    if (self->chunked == self->request->dims - 1 && count > 1 && self->chunk > COALESCED_POINTS)
        self->chunk -= self->chunk % COALESCED_POINTS;
    self->chunk_count = (int)divide_up(self->block, self->chunk);
}

static int64_t wanted_chunks(const route *self) {
    const request *asked = self->request;
    if (asked->options.chunks)
        return asked->options.chunks;
    const step *spreading = &self->steps[self->step_count - 2];
    int peers = asked->options.grid[spreading->spread[self->chunked] == 'c'];
    return greatest(1, least(DEFAULT_CHUNKS, self->share_bytes / peers / LEAST_MESSAGE_BYTES));
}

/* Estimates the most workspace that a step needs, as a multiple of its data. It cannot ask a
 * device, since the sizes of the caller's boxes depend on it. A real axis may be transformed as a
 * complex one, which doubles the estimate. */
static int64_t workspace_multiple(const route *self, int index) {
    const request *asked = self->request;
    unsigned axes = self->steps[index].axes;
    bool has_several_axes = __builtin_popcount(axes) > 1;
    int64_t most = has_several_axes ? SMOOTH_MULTIPLE : 0;
    for (int axis = 0; axis < asked->dims; axis++) {
        int64_t length = asked->lengths[axis];
        bool is_smooth = !has_large_prime(length);
        if (axes >> axis & 1 && length > (is_smooth ? ONE_PASS_SMOOTH : ONE_PASS_ANY))
            most = greatest(most, divide_up(length, asked->shape[axis]) *
                                      (is_smooth ? SMOOTH_MULTIPLE : PADDED_MULTIPLE));
    }
    return most;
}

/* Whether this is a first step that runs as one task. No chunk is under way yet, so it can use a
 * whole array as its workspace. */
static bool runs_alone(const route *self, int index) {
    return index == 0 && route_step_chunks(self, 0) == 1;
}

/* The bytes of the spare array to set aside for workspaces. That is an eighth of a share, or more
 * where the workspace for a single index of a block needs it, but never over half a share. */
static int64_t bytes_for_workspace(const route *self) {
    int64_t multiple = 0;
    for (int index = 0; index + 1 < self->step_count; index++)
        multiple =
            greatest(multiple, runs_alone(self, index) ? 0 : workspace_multiple(self, index));
    if (multiple == 0)
        return 0;
    int64_t point = self->request->point_bytes;
    int64_t fraction = greatest(2, least(WORKSPACE_FRACTION, (self->block - 1) / multiple));
    return self->share_bytes / point / fraction * point;
}

/* Places the sides of a route that has one chunk. Nothing overlaps in time, so every exchange goes
 * from the start of the spare array to the inbox. Returns whether the outputs fit in `room` bytes
 * and the inputs in a share. */
static bool place_whole(route *self, int64_t room) {
    bool fits = true;
    self->slots_end = self->inbox_bytes = 0;
    for (int side = 0; side <= inbox_side(self); side++) {
        int64_t bytes = bytes_of(self, side, self->rank);
        if (is_input(side)) {
            *storage_of(self, side) = (storage){.start.array = ARRAY_INBOX};
            self->inbox_bytes = greatest(self->inbox_bytes, bytes);
            fits &= bytes_of(self, side, 0) <= self->share_bytes;
        } else {
            *storage_of(self, side) = (storage){.start.array = ARRAY_SPARE};
            self->slots_end = greatest(self->slots_end, bytes);
            fits &= bytes_of(self, side, 0) <= room;
        }
    }
    return fits;
}

/* Places the sides of a route that has several chunks. Each side of a step that is not whole gets
 * `fewest` slots, and the earliest sides get a second while `room` bytes last. Returns whether the
 * `fewest` fit. */
static bool place_slots(route *self, int64_t room, int fewest) {
    for (int side = 0; side <= inbox_side(self); side++)
        room -= self->steps[step_of(side)].is_whole ? 0 : fewest * bytes_of(self, side, 0);
    self->slots_end = self->inbox_bytes = 0;
    for (int side = 0; side <= inbox_side(self); side++) {
        storage *place = storage_of(self, side);
        int64_t own = bytes_of(self, side, self->rank);
        if (self->steps[step_of(side)].is_whole) {
            *place = (storage){.start.array = ARRAY_INBOX};
            self->inbox_bytes = greatest(self->inbox_bytes, own);
            continue;
        }
        *place = (storage){{ARRAY_SPARE, self->slots_end}, fewest, own};
        int64_t largest = bytes_of(self, side, 0);
        while (place->slots < OVERLAPPED_SLOTS && largest <= room) {
            place->slots++;
            room -= largest;
        }
        self->slots_end += place->slots * own;
    }
    return room >= 0;
}

/* Gives the route about so many chunks, and returns whether its slots then fit in a share. With
 * `spares_workspace` they must also leave room for the steps' workspaces. */
static bool fits_in(route *self, int64_t chunks, int fewest_slots, bool spares_workspace) {
    cut(self, chunks);
    int64_t workspace = bytes_for_workspace(self);
    int64_t room = self->share_bytes - (spares_workspace ? workspace : 0);
    bool fits =
        self->chunk_count == 1 ? place_whole(self, room) : place_slots(self, room, fewest_slots);
    self->spare_bytes = least(self->slots_end + workspace, self->share_bytes);
    return fits;
}

/* Takes the fewest chunks that fit with two slots on every side. If a block is too thin for that,
 * it gives up the second slots, then the chunks, and last the padding. Without padding, each row is
 * a message of its own. */
static void place_exchanges(route *self) {
    self->block = route_box(self, self->step_count - 2, 0).count[self->chunked];
    self->is_padded = true;
    for (int64_t chunks = wanted_chunks(self); self->chunk != 1; chunks++) {
        if (fits_in(self, chunks, OVERLAPPED_SLOTS, true))
            return;
    }
    if (fits_in(self, self->block, 1, true) || fits_in(self, 1, 1, false))
        return;
    self->is_padded = false;
    fits_in(self, 1, 1, false);
}

void storage_assign(route *self) {
    self->steps[0].in.start.array = ARRAY_IN;
    self->steps[self->step_count - 1].out.start.array = ARRAY_OUT;
    place_exchanges(self);
}

free_range storage_free_range(const route *self, int index, bool is_in_place) {
    int last = self->step_count - 1;
    bool is_output = !self->request->in_place;
    int64_t taken = self->slots_end;
    if (index == last)
        taken = is_output && !is_in_place ? layout_own(self, last, FFTGEN_OUTPUT).bytes : 0;
    else if (runs_alone(self, index) && self->chunk_count == 1)
        return (free_range){{ARRAY_INBOX, 0}, self->inbox_bytes};
    else if (runs_alone(self, index))
        taken = 0;
    int64_t end = is_output ? route_caller_bytes(self, ARRAY_OUT) : self->spare_bytes;
    return (free_range){{ARRAY_SPARE, taken}, end - taken};
}
