/* The steps of each kind of distributed transform, and their boxes. */
#include "mpi/route.h"

#include "mpi/storage.h"

typedef struct {
    const char *spread;
    const char *axes;
    char chunked;
} step_form;

/* In natural order, only slabs have an axis to transform on both sides of every exchange, and not
 * for c2r, which must take z last. The others start or end with no transform. */
enum { NATURAL, NATURAL_R2C, NATURAL_C2R, TRANSPOSED_OUT, TRANSPOSED_IN, TRANSPOSED_IN_C2R, WAYS };

static const step_form planes[WAYS][MOST_STEPS] = {
    [NATURAL] = {{"r..", "", 'y'}, {".r.", "x", 'y'}, {"r..", "y", 0}},
    [NATURAL_R2C] = {{"r..", "y", 'x'}, {".r.", "x", 'y'}, {"r..", "", 0}},
    [TRANSPOSED_OUT] = {{"r..", "y", 'x'}, {".r.", "x", 0}},
    [TRANSPOSED_IN] = {{".r.", "x", 'y'}, {"r..", "y", 0}}};

static const step_form slabs[WAYS][MOST_STEPS] = {
    [NATURAL] = {{"r..", "z", 'y'}, {".r.", "x", 'y'}, {"r..", "y", 0}},
    [NATURAL_C2R] = {{"r..", "", 'y'}, {".r.", "x", 'y'}, {"r..", "yz", 0}},
    [TRANSPOSED_OUT] = {{"r..", "yz", 'x'}, {".r.", "x", 0}},
    [TRANSPOSED_IN] = {{".r.", "xz", 'y'}, {"r..", "y", 0}},
    [TRANSPOSED_IN_C2R] = {{".r.", "x", 'y'}, {"r..", "yz", 0}}};

static const step_form pencils[WAYS][MOST_STEPS] = {
    [NATURAL] = {{"rc.", "", 'z'}, {".rc", "x", 'z'}, {"r.c", "y", 'z'}, {"rc.", "z", 0}},
    [NATURAL_R2C] = {{"rc.", "z", 'x'}, {"r.c", "y", 'x'}, {".rc", "x", 'y'}, {"rc.", "", 0}},
    [TRANSPOSED_OUT] = {{"rc.", "z", 'x'}, {"r.c", "y", 'x'}, {".rc", "x", 0}},
    [TRANSPOSED_IN] = {{".rc", "x", 'z'}, {"r.c", "y", 'z'}, {"rc.", "z", 0}}};

static const step_form alone[MOST_STEPS] = {{"...", "xyz", 0}};

/* A real transform takes the complex one's way unless it has its own. */
static const step_form *forms_of(const request *asked) {
    if (asked->ranks == 1)
        return alone;
    const step_form(*ways)[MOST_STEPS] = asked->options.grid[1] > 1 ? pencils : slabs;
    if (asked->dims == 2)
        ways = planes;
    if (asked->options.order == FFTGEN_MPI_TRANSPOSED_OUT)
        return ways[TRANSPOSED_OUT];
    int usual = NATURAL;
    int own = asked->is_real_in ? NATURAL_R2C : asked->is_real_out ? NATURAL_C2R : NATURAL;
    if (asked->options.order == FFTGEN_MPI_TRANSPOSED_IN) {
        usual = TRANSPOSED_IN;
        own = asked->is_real_out ? TRANSPOSED_IN_C2R : TRANSPOSED_IN;
    }
    return ways[ways[own][0].spread ? own : usual];
}

/* As in FFTW, every rank but the last few has ceil(n / ranks) indices. */
box route_box(const route *self, int index, int rank) {
    const request *asked = self->request;
    int columns = asked->options.grid[1];
    box found;
    for (int axis = 0; axis < AXES; axis++) {
        char spread = self->steps[index].spread[axis];
        int parts = spread == '.' ? 1 : asked->options.grid[spread == 'c'];
        int place = spread == 'r' ? rank / columns : spread == 'c' ? rank % columns : 0;
        int64_t block = divide_up(asked->shape[axis], parts);
        found.start[axis] = least(place * block, asked->shape[axis]);
        found.count[axis] = least(block, asked->shape[axis] - found.start[axis]);
    }
    return found;
}

static void add_step(route *self, const step_form *form) {
    int index = self->step_count++;
    step *made = &self->steps[index];
    *made = (step){.spread = form->spread,
                   .chunked = form->chunked ? form->chunked - 'x' : NO_AXIS,
                   .chunk_count = 1,
                   .held = self->request->shape[0]};
    made->box = route_box(self, index, self->rank);
    for (const char *axis = form->axes; *axis; axis++)
        made->axes |= 1U << (*axis - 'x');
    box largest = route_box(self, index, 0);
    self->share_bytes =
        greatest(self->share_bytes, box_points(&largest) * self->request->point_bytes);
}

void route_make(const request *asked, int rank, route *self) {
    const step_form *forms = forms_of(asked);
    *self = (route){.request = asked, .rank = rank};
    do
        add_step(self, &forms[self->step_count]);
    while (forms[self->step_count - 1].chunked);
    while (forms[self->gathered].chunked && forms[self->gathered].chunked == forms[0].chunked)
        self->gathered++;
    storage_assign(self);
}
