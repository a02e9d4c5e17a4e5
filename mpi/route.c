/* The steps of each kind of distributed transform, and the boxes and layouts that follow. */
#include "mpi/route.h"

#include "format/sized.h"

#include <string.h>

#define DEFAULT_CHUNKS 8
#define LEAST_MESSAGE_BYTES (1 << 20) /* chunks are not cut finer, unless the caller asks */
#define COALESCED_POINTS 16

typedef struct {
    const char *spread; /* for each axis: split over the grid's rows, its columns, or whole */
    const char *axes;
    char leading;
} step_form;

/* In natural order the last exchange needs a step after it, to unpack. Slabs keep an axis back for
 * that. Planes and pencils have none to spare, so they end with a copy, and c2r starts with one. */
enum { FORWARD, REAL_FORWARD, REAL_BACKWARD, TRANSPOSED_OUT, TRANSPOSED_IN, WAYS };

static const step_form planes[WAYS][MOST_STEPS] = {
    [FORWARD] = {{"r..", "y", 'x'}, {".r.", "x", 'x'}, {"r..", "", 0}},
    [REAL_BACKWARD] = {{"r..", "", 'x'}, {".r.", "x", 'x'}, {"r..", "y", 0}},
    [TRANSPOSED_OUT] = {{"r..", "y", 'x'}, {".r.", "x", 0}},
    [TRANSPOSED_IN] = {{".r.", "x", 'y'}, {"r..", "y", 0}}};

static const step_form slabs[WAYS][MOST_STEPS] = {
    [FORWARD] = {{"r..", "y", 'x'}, {".r.", "x", 'y'}, {"r..", "z", 0}},
    [REAL_FORWARD] = {{"r..", "z", 'x'}, {".r.", "x", 'y'}, {"r..", "y", 0}},
    [TRANSPOSED_OUT] = {{"r..", "yz", 'x'}, {".r.", "x", 0}},
    [TRANSPOSED_IN] = {{".r.", "x", 'y'}, {"r..", "yz", 0}}};

static const step_form pencils[WAYS][MOST_STEPS] = {
    [FORWARD] = {{"rc.", "z", 'x'}, {".cr", "x", 'y'}, {"c.r", "y", 'x'}, {"rc.", "", 0}},
    [REAL_BACKWARD] = {{"rc.", "", 'x'}, {".cr", "x", 'y'}, {"c.r", "y", 'x'}, {"rc.", "z", 0}},
    [TRANSPOSED_OUT] = {{"rc.", "z", 'y'}, {"r.c", "y", 'x'}, {".rc", "x", 0}},
    [TRANSPOSED_IN] = {{".rc", "x", 'y'}, {"r.c", "y", 'x'}, {"rc.", "z", 0}}};

static const step_form alone[MOST_STEPS] = {{"...", "xyz", 0}};

static const step_form *forms_of(const request *asked) {
    if (asked->ranks == 1)
        return alone;
    const step_form(*ways)[MOST_STEPS] = asked->options.grid[1] > 1 ? pencils : slabs;
    if (asked->dims == 2)
        ways = planes;
    if (asked->options.order != FFTGEN_MPI_NATURAL)
        return ways[asked->options.order == FFTGEN_MPI_TRANSPOSED_IN ? TRANSPOSED_IN
                                                                     : TRANSPOSED_OUT];
    int way = asked->is_real_in ? REAL_FORWARD : asked->is_real_out ? REAL_BACKWARD : FORWARD;
    return ways[ways[way][0].spread ? way : FORWARD];
}

/* As in FFTW, every rank but the last few has ceil(n / ranks) indices. */
static int64_t block_of(const request *asked, const step_form *form, int axis) {
    char spread = form->spread[axis];
    return divide_up(asked->shape[axis], spread == '.' ? 1 : asked->options.grid[spread == 'c']);
}

static box box_of(const request *asked, const step_form *form, int rank) {
    int columns = asked->options.grid[1];
    box self;
    for (int axis = 0; axis < AXES; axis++) {
        char spread = form->spread[axis];
        int place = spread == 'r' ? rank / columns : spread == 'c' ? rank % columns : 0;
        int64_t block = block_of(asked, form, axis);
        self.start[axis] = least(place * block, asked->shape[axis]);
        self.count[axis] = least(block, asked->shape[axis] - self.start[axis]);
    }
    return self;
}

/* The axis that is whole in `here` and spread in `there`. */
static int axis_opened(const step_form *here, const step_form *there) {
    int axis = 0;
    while (here->spread[axis] != '.' || there->spread[axis] == '.')
        axis++;
    return axis;
}

/* The array at one end of an exchange, `here`, whose other end is `there`. Both ends give the split
 * and the gathered axis the pitch of a full block, so the last blocks may have holes. */
static layout layout_of_messages(const request *asked, const step_form *here,
                                 const step_form *there, int leading, const box *mine) {
    int whole = axis_opened(here, there);
    int spread = axis_opened(there, here);
    layout self = {.blocked = NO_AXIS, .element_bytes = asked->point_bytes};
    int64_t row = 1;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        self.stride[axis] = row;
        if (axis == whole && axis != leading)
            row *= block_of(asked, there, axis);
        else if (axis != leading)
            row *= axis == spread ? block_of(asked, here, axis) : mine->count[axis];
    }
    self.stride[leading] = row;
    self.elements = box_points(mine) ? mine->count[leading] * row : 0;
    int64_t block = block_of(asked, there, whole);
    if (whole != leading && block < asked->shape[whole]) {
        self.blocked = whole;
        self.block = block;
        self.block_stride = self.elements;
        self.elements *= divide_up(asked->shape[whole], block);
    }
    return self;
}

static layout layout_of_caller(const request *asked, const box *mine, bool is_real) {
    layout self = {.blocked = NO_AXIS, .elements = 1};
    self.element_bytes = is_real ? asked->point_bytes / 2 : asked->point_bytes;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        self.stride[axis] = self.elements;
        if (is_real && axis == asked->dims - 1)
            self.elements *= asked->in_place ? 2 * asked->shape[axis] : asked->lengths[axis];
        else
            self.elements *= mine->count[axis];
    }
    return self;
}

/* Every rank must choose alike, so this looks at rank 0, whose box is the largest. */
static int64_t chunk_of(const request *asked, const step_form *form) {
    if (!form->axes[0] || strchr(form->axes, form->leading))
        return 0;
    int leading = form->leading - 'x';
    box largest = box_of(asked, form, 0);
    int64_t extent = largest.count[leading];
    if (asked->options.chunks)
        return divide_up(extent, asked->options.chunks);
    int peers = asked->options.grid[form[1].spread[axis_opened(form, form + 1)] == 'c'];
    int64_t message = box_points(&largest) * asked->point_bytes / peers;
    int64_t chunk =
        divide_up(extent, greatest(1, least(DEFAULT_CHUNKS, message / LEAST_MESSAGE_BYTES)));
    int64_t multiple = leading == asked->dims - 1 ? COALESCED_POINTS : 1;
    return round_up(chunk, multiple);
}

void route_make(const request *asked, int rank, route *self) {
    const step_form *forms = forms_of(asked);
    *self = (route){.request = asked, .rank = rank};
    for (bool is_last = false; !is_last; self->step_count++) {
        const step_form *form = &forms[self->step_count];
        step *made = &self->steps[self->step_count];
        is_last = !form->leading;
        made->box = box_of(asked, form, rank);
        for (const char *axis = form->axes; *axis; axis++)
            made->axes |= 1U << (*axis - 'x');
        made->leading = is_last ? NO_AXIS : form->leading - 'x';
        made->chunk = is_last ? 0 : chunk_of(asked, form);
        made->most_chunks =
            made->chunk ? (int)divide_up(block_of(asked, form, made->leading), made->chunk) : 1;
        made->in = form == forms
                       ? layout_of_caller(asked, &made->box, asked->is_real_in)
                       : layout_of_messages(asked, form, form - 1, made[-1].leading, &made->box);
        made->out = is_last ? layout_of_caller(asked, &made->box, asked->is_real_out)
                            : layout_of_messages(asked, form, form + 1, made->leading, &made->box);
    }
}

static int64_t offset_of(const layout *self, const box *mine, const int64_t *point) {
    int64_t offset = 0;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t index = point[axis] - mine->start[axis];
        offset += axis == self->blocked ? index / self->block * self->block_stride
                                        : index * self->stride[axis];
    }
    return offset * self->element_bytes;
}

parcel route_parcel(const route *self, int index, int sender, int receiver) {
    const request *asked = self->request;
    const step_form *form = &forms_of(asked)[index];
    int leading = self->steps[index].leading;
    box from = box_of(asked, form, sender);
    box to = box_of(asked, form + 1, receiver);
    box shared;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t end = least(from.start[axis] + from.count[axis], to.start[axis] + to.count[axis]);
        shared.start[axis] = greatest(from.start[axis], to.start[axis]);
        shared.count[axis] = end - shared.start[axis];
        if (shared.count[axis] <= 0)
            return (parcel){0};
    }
    layout packed = layout_of_messages(asked, form, form + 1, leading, &from);
    layout arrived = layout_of_messages(asked, form + 1, form, leading, &to);
    return (parcel){.from = offset_of(&packed, &from, shared.start),
                    .to = offset_of(&arrived, &to, shared.start),
                    .row_bytes = packed.stride[leading] * packed.element_bytes,
                    .first = shared.start[leading] - from.start[leading],
                    .rows = shared.count[leading]};
}

int64_t route_outbox_bytes(const route *self) {
    int64_t bytes = 0;
    for (int i = 0; i + 1 < self->step_count; i++)
        bytes = greatest(bytes, layout_bytes(&self->steps[i].out));
    return bytes;
}

int64_t route_inbox_bytes(const route *self) {
    int64_t bytes = 0;
    for (int i = 1; i < self->step_count; i++)
        bytes = greatest(bytes, layout_bytes(&self->steps[i].in));
    return bytes;
}

static fftgen_status describe(const request *asked, const box *mine, const layout *array,
                              int64_t bytes, fftgen_mpi_box *to) {
    if (!to)
        return FFTGEN_OK;
    fftgen_mpi_box own = FFTGEN_MPI_BOX_INIT;
    own.dims = asked->dims;
    own.is_complex = array->element_bytes == asked->point_bytes;
    own.element_bytes = array->element_bytes;
    own.bytes = bytes;
    for (int axis = 0; axis < AXES; axis++) {
        bool is_real_axis = !own.is_complex && axis == asked->dims - 1;
        own.shape[axis] = is_real_axis ? asked->lengths[axis] : asked->shape[axis];
        own.start[axis] = mine->start[axis];
        own.count[axis] = is_real_axis ? asked->lengths[axis] : mine->count[axis];
        own.stride[axis] = array->stride[axis];
    }
    return sized_copy(to, &own, SIZED_MPI_BOX);
}

/* Out of place, the output is the outbox until the last step. */
fftgen_status route_boxes(const route *self, fftgen_mpi_box *in, fftgen_mpi_box *out) {
    const request *asked = self->request;
    const step *first = &self->steps[0];
    const step *last = &self->steps[self->step_count - 1];
    int64_t in_bytes = layout_bytes(&first->in);
    int64_t out_bytes =
        greatest(layout_bytes(&last->out), asked->in_place ? in_bytes : route_outbox_bytes(self));
    TRY(describe(asked, &first->box, &first->in, asked->in_place ? out_bytes : in_bytes, in));
    return describe(asked, &last->box, &last->out, out_bytes, out);
}

fftgen_status fftgen_mpi_boxes(const char *problem, const fftgen_mpi_options *options, int rank,
                               int ranks, fftgen_mpi_box *in, fftgen_mpi_box *out) {
    if (rank < 0 || rank >= ranks)
        return error_set(FFTGEN_INVALID, "there is no rank %d among %d", rank, ranks);
    request asked;
    route mine;
    TRY(request_read(problem, options, ranks, &asked));
    route_make(&asked, rank, &mine);
    return route_boxes(&mine, in, out);
}
