/* The steps of each kind of distributed transform, and their boxes. These are the axes that the
 * steps transform, with | for an exchange:
 *
 *                    2-D        slabs                        pencils
 *   transposed out   y | x      yz | x                       z | y | x
 *   transposed in    x | y      xz | y, or for c2r x | yz    x | y | z
 *   natural c2c      | x | y    z | x | y                    | x | y | z
 *   natural r2c      y | x |    z | x | y                    z | y | x |
 *   natural c2r      | x | y    y | x | z                    | x | y | z
 *
 * Each step is an ordinary plan that stores into the messages that follow it. In natural order a
 * 2-D grid or a pencil has the same axis whole at both ends, so one end has nothing to transform.
 * That step has length 1, and is the only kernel that does nothing but pack or unpack.
 *
 * The other ways to place those rows are no better. Splitting the axis around the exchanges moves
 * as much memory, and cannot be done for a prime length or a real transform. Open MPI 4.1 moves
 * derived datatypes very slowly on a GPU. The driver's pitched copies need a call for each peer and
 * chunk, and are slow on narrow rows. */
#include "mpi/route.h"

#include "mpi/storage.h"

#include <string.h>

/* A route's steps, for any grid: the chunk axis, and for each step its `spread`, as in route.h, and
 * the axes that it transforms. */
typedef struct {
    char chunked;
    struct {
        const char *spread;
        const char *axes;
    } steps[MOST_STEPS];
} pattern;

/* In natural order the first step and the last hold the same axes whole. In 2-D and in pencils that
 * is a single axis, so one of those two steps has nothing left to transform. */
enum {
    NATURAL,
    NATURAL_R2C,
    NATURAL_C2R,
    TRANSPOSED_OUT,
    TRANSPOSED_IN,
    TRANSPOSED_IN_C2R,
    PATTERNS
};

static const pattern planes[PATTERNS] = {
    [NATURAL] = {'y', {{"r..", ""}, {".r.", "x"}, {"r..", "y"}}},
    [NATURAL_R2C] = {'y', {{"r..", "y"}, {".r.", "x"}, {"r..", ""}}},
    [TRANSPOSED_OUT] = {'x', {{"r..", "y"}, {".r.", "x"}}},
    [TRANSPOSED_IN] = {'y', {{".r.", "x"}, {"r..", "y"}}}};

static const pattern slabs[PATTERNS] = {
    [NATURAL] = {'y', {{"r..", "z"}, {".r.", "x"}, {"r..", "y"}}},
    [NATURAL_C2R] = {'y', {{"r..", "y"}, {".r.", "x"}, {"r..", "z"}}},
    [TRANSPOSED_OUT] = {'x', {{"r..", "yz"}, {".r.", "x"}}},
    [TRANSPOSED_IN] = {'y', {{".r.", "xz"}, {"r..", "y"}}},
    [TRANSPOSED_IN_C2R] = {'y', {{".r.", "x"}, {"r..", "yz"}}}};

static const pattern pencils[PATTERNS] = {
    [NATURAL] = {'z', {{"rc.", ""}, {".rc", "x"}, {"r.c", "y"}, {"rc.", "z"}}},
    [NATURAL_R2C] = {'z', {{"rc.", "z"}, {"r.c", "y"}, {".rc", "x"}, {"rc.", ""}}},
    [TRANSPOSED_OUT] = {'x', {{"rc.", "z"}, {"r.c", "y"}, {".rc", "x"}}},
    [TRANSPOSED_IN] = {'z', {{".rc", "x"}, {"r.c", "y"}, {"rc.", "z"}}}};

/* A real transform uses the complex one's pattern, unless the table has one for it. */
static const pattern *pattern_of(const request *asked) {
    const pattern *patterns = asked->options.grid[1] > 1 ? pencils : slabs;
    if (asked->dims == 2)
        patterns = planes;
    if (asked->options.order == FFTGEN_MPI_TRANSPOSED_OUT)
        return &patterns[TRANSPOSED_OUT];
    bool is_transposed_in = asked->options.order == FFTGEN_MPI_TRANSPOSED_IN;
    const pattern *for_complex = &patterns[is_transposed_in ? TRANSPOSED_IN : NATURAL];
    const pattern *special = for_complex;
    if (asked->is_real_out)
        special = &patterns[is_transposed_in ? TRANSPOSED_IN_C2R : NATURAL_C2R];
    else if (asked->is_real_in)
        special = &patterns[NATURAL_R2C];
    return special->chunked ? special : for_complex;
}

/* As in FFTW, every rank but the last few has ceil(n / ranks) indices. */
box route_box(const route *self, int index, int rank) {
    const request *asked = self->request;
    int columns = asked->options.grid[1];
    box found;
    for (int axis = 0; axis < AXES; axis++) {
        char spread = self->steps[index].spread[axis];
        int parts = 1;
        int place = 0;
        if (spread == 'r') {
            parts = asked->options.grid[0];
            place = rank / columns;
        } else if (spread == 'c') {
            parts = columns;
            place = rank % columns;
        }
        int64_t block = divide_up(asked->shape[axis], parts);
        found.start[axis] = least(place * block, asked->shape[axis]);
        found.count[axis] = least(block, asked->shape[axis] - found.start[axis]);
    }
    return found;
}

box route_parcel(const route *self, int index, int chunk, int sender, int receiver) {
    box shared = route_box(self, index, sender);
    box to = route_box(self, index + 1, receiver);
    for (int axis = 0; axis < AXES; axis++)
        box_limit(&shared, axis, to.start[axis], to.start[axis] + to.count[axis]);
    int64_t first = shared.start[self->chunked] / self->block * self->block + chunk * self->chunk;
    box_limit(&shared, self->chunked, first, first + self->chunk);
    return shared;
}

static void add_step(route *self, const pattern *form) {
    int index = self->step_count++;
    const char *axes = form->steps[index].axes;
    step *made = &self->steps[index];
    made->spread = form->steps[index].spread;
    made->box = route_box(self, index, self->rank);
    made->is_whole = !*axes || strchr(axes, form->chunked);
    for (const char *axis = axes; *axis; axis++)
        made->axes |= 1U << (*axis - 'x');
    box largest = route_box(self, index, 0);
    self->share_bytes =
        greatest(self->share_bytes, box_points(&largest) * self->request->point_bytes);
}

void route_make(const request *asked, int rank, route *self) {
    const pattern *form = pattern_of(asked);
    *self = (route){.request = asked, .rank = rank, .chunked = form->chunked - 'x'};
    do
        add_step(self, form);
    while (self->step_count < MOST_STEPS && form->steps[self->step_count].spread);
    self->steps[self->step_count - 1].is_whole = true;
    storage_assign(self);
}

/* It keeps the full route's `spare_bytes`, so that the output has the size that fftgen_mpi_boxes
 * gave the caller. */
route route_plain(const route *full) {
    return (route){.request = full->request,
                   .step_count = 1,
                   .steps = {{.spread = "...",
                              .box = full->steps[0].box,
                              .is_whole = true,
                              .in.start.array = ARRAY_IN,
                              .out.start.array = ARRAY_OUT}},
                   .chunk_count = 1,
                   .share_bytes = full->share_bytes,
                   .spare_bytes = full->request->in_place ? 0 : full->spare_bytes};
}
