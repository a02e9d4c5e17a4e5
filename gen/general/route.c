/* A transform goes axis by axis. Between axes the data lies in the output if that can hold it, and
 * otherwise in the workspace. */
#include "gen/general/route.h"

#include "format/support/numbers.h"
#include "gen/general/axis.h"

#include <stdlib.h>

fftgen_status route_add(route *self, route_step step) {
    route_step *grown = realloc(self->steps, (self->step_count + 1) * sizeof step);
    if (!grown)
        return error_no_memory();
    step.is_setup = self->is_in_setup;
    self->steps = grown;
    self->steps[self->step_count++] = step;
    return FFTGEN_OK;
}

void route_free(route *self) {
    free(self->steps);
    self->steps = NULL;
}

bool route_shares_memory(const route *self, memory one, memory other) {
    if (one.kind != other.kind)
        return self->task->in_place && one.kind <= MEMORY_OUT && other.kind <= MEMORY_OUT;
    return one.table == other.table && one.start == other.start;
}

fftgen_status route_borrow(route *self, const route_shape *shape, const strided_array *like,
                           strided_array *borrowed) {
    *borrowed = (strided_array){.where = {MEMORY_WORKSPACE, .start = self->workspace_in_use}};
    int64_t volume = 1;
    for (int placed = 1; placed < shape->count; placed++) {
        int innermost = 0;
        for (int dim = shape->count - 1; dim > 0; dim--) {
            if (!borrowed->strides[dim] &&
                (!innermost || llabs(like->strides[dim]) < llabs(like->strides[innermost])))
                innermost = dim;
        }
        borrowed->strides[innermost] = volume;
        volume = clamped_product(volume, shape->extents[innermost]);
    }
    if (volume > RANGE_LIMIT / 256)
        return error_set(FFTGEN_UNSUPPORTED, "one item needs over 2^58 bytes of workspace");
    borrowed->strides[0] = volume;
    self->workspace_in_use += volume;
    self->workspace = greatest(self->workspace, self->workspace_in_use);
    return FFTGEN_OK;
}

/* One end of a transform over all axes. */
typedef struct {
    strided_array array;
    int64_t first[PROBLEM_DIMS];
    int64_t stored[PROBLEM_DIMS];
} whole_end;

typedef struct {
    const int64_t *lengths;
    bool is_inverse;
    bool is_real; /* along the last axis: from reals, or if `ends_real` to them */
    bool ends_real;
    whole_end from;
    whole_end to;
    bool is_last; /* of the route, so it applies the norm */
} whole_transform;

static whole_end end_of_side(const problem *task, const problem_side *side) {
    whole_end end = {.array = {.where.kind = side == &task->in ? MEMORY_IN : MEMORY_OUT,
                               .is_real = !side->is_complex}};
    for (int dim = 0; dim < task->batch_rank + task->rank; dim++)
        end.array.strides[dim] = problem_stride(task, side, dim);
    for (int axis = 0; axis < task->rank; axis++) {
        end.first[axis] = side->window[axis].start;
        end.stored[axis] = least(side->window[axis].head, problem_length(task, side, axis));
    }
    return end;
}

static route_shape shape_with(const problem *task, const int64_t *axis_extents) {
    route_shape shape = {.count = task->batch_rank + task->rank};
    for (int dim = 0; dim < shape.count; dim++)
        shape.extents[dim] =
            dim < task->batch_rank ? task->batch[dim] : axis_extents[dim - task->batch_rank];
    shape.extents[0] = 1;
    return shape;
}

/* The real axis is next to the reals. Otherwise the order does not matter. */
static int axis_at(const route *self, const whole_transform *whole, int turn) {
    int rank = self->task->rank;
    return whole->ends_real && whole->is_real ? turn : rank - 1 - turn;
}

/* Whether a pass along `axis` from the input to the output, in place, touches no line but its own.
 * The output's lines do not overlap, so it is enough that each of the input's lies within its own.
 */
static bool keeps_lines_apart(const route *self, const whole_transform *whole, int axis) {
    const strided_array *from = &whole->from.array;
    const strided_array *to = &whole->to.array;
    int along = self->task->batch_rank + axis;
    int64_t parts = from->is_real ? 2 : 1;
    for (int dim = 0; dim < self->task->batch_rank + self->task->rank; dim++) {
        if (dim != along && from->strides[dim] != parts * to->strides[dim])
            return false;
    }
    return from->strides[along] == to->strides[along] && (parts == 1 || to->strides[along] == 1) &&
           whole->from.stored[axis] <= parts * whole->to.stored[axis];
}

static bool output_holds_middle(const route *self, const whole_transform *whole) {
    if (whole->to.array.is_real)
        return false;
    for (int turn = 1; turn < self->task->rank; turn++) {
        int axis = axis_at(self, whole, turn);
        if (whole->from.stored[axis] > whole->to.stored[axis])
            return false;
    }
    return !route_shares_memory(self, whole->from.array.where, whole->to.array.where) ||
           keeps_lines_apart(self, whole, axis_at(self, whole, 0));
}

/* The last pass then goes from the input to the output, which in place must be row to row. */
static bool input_holds_middle(const route *self, const whole_transform *whole) {
    const problem *task = self->task;
    const strided_array *from = &whole->from.array;
    const strided_array *to = &whole->to.array;
    if (from->where.kind != MEMORY_IN || from->is_real || problem_is_convolution(task) ||
        !problem_may_write_input(task))
        return false;
    for (int turn = 0; turn < task->rank - 1; turn++) {
        int axis = axis_at(self, whole, turn);
        if (whole->to.stored[axis] > whole->from.stored[axis])
            return false;
    }
    int last = task->batch_rank + task->rank - 1;
    for (int dim = 0; task->in_place && dim < last; dim++) {
        if (2 * from->strides[dim] != to->strides[dim])
            return false;
    }
    return !task->in_place ||
           (whole->ends_real && from->strides[last] == 1 && to->strides[last] == 1 &&
            whole->to.stored[task->rank - 1] <= 2 * whole->from.stored[task->rank - 1]);
}

static fftgen_status find_middle(route *self, const whole_transform *whole, strided_array *middle) {
    const problem *task = self->task;
    *middle = whole->to.array;
    if (task->rank == 1 || output_holds_middle(self, whole))
        return FFTGEN_OK;
    /* The way back from a convolution's spectrum may overwrite it. */
    *middle = whole->from.array;
    if (middle->where.kind == MEMORY_WORKSPACE || input_holds_middle(self, whole))
        return FFTGEN_OK;
    int64_t extents[PROBLEM_DIMS];
    for (int turn = 0; turn < task->rank; turn++) {
        int axis = axis_at(self, whole, turn);
        int64_t before = turn > 0 ? whole->from.stored[axis] : 0;
        int64_t after = turn < task->rank - 1 ? whole->to.stored[axis] : 0;
        extents[axis] = greatest(before, after);
    }
    route_shape shape = shape_with(task, extents);
    return route_borrow(self, &shape, &whole->to.array, middle);
}

static axis_end end_of_axis(const strided_array *array, const whole_end *window, int axis,
                            int64_t length) {
    return (axis_end){*array,
                      {.length = length,
                       .first = window->first[axis],
                       .stored = window->stored[axis],
                       .is_real = array->is_real,
                       .factors = NO_TABLE}};
}

static fftgen_status route_whole(route *self, const whole_transform *whole) {
    const problem *task = self->task;
    strided_array middle;
    TRY(find_middle(self, whole, &middle));
    route_shape shape = shape_with(task, whole->from.stored);
    for (int turn = 0; turn < task->rank; turn++) {
        int axis = axis_at(self, whole, turn);
        int64_t length = whole->lengths[axis];
        bool is_last = turn == task->rank - 1;
        const strided_array *from = turn == 0 ? &whole->from.array : &middle;
        const strided_array *to = is_last ? &whole->to.array : &middle;
        axis_transform each = {.shape = shape,
                               .dim = task->batch_rank + axis,
                               .length = length,
                               .is_real = whole->is_real && axis == task->rank - 1,
                               .from = end_of_axis(from, &whole->from, axis, length),
                               .to = end_of_axis(to, &whole->to, axis, length),
                               .scales = whole->is_last && is_last};
        each.norm = each.scales ? problem_precise_scale(task).high : 1;
        each.from.how.is_mirrored = each.is_real && whole->ends_real;
        each.from.how.conjugates = whole->is_inverse && !from->is_real;
        each.to.how.conjugates = whole->is_inverse;
        TRY(route_axis(self, each));
        shape.extents[each.dim] = whole->to.stored[axis];
    }
    return FFTGEN_OK;
}

/* The signal's spectrum lies in the workspace just as the filters' do in theirs. */
static fftgen_status borrow_spectrum(route *self, bool is_real, whole_end *spectrum) {
    const problem *task = self->task;
    strided_array row_major = {0};
    *spectrum = (whole_end){0};
    for (int axis = 0; axis < task->rank; axis++) {
        int64_t period = task->filter.period[axis];
        spectrum->stored[axis] = is_real && axis == task->rank - 1 ? period / 2 + 1 : period;
    }
    route_shape shape = shape_with(task, spectrum->stored);
    return route_borrow(self, &shape, &row_major, &spectrum->array);
}

static fftgen_status route_convolution(route *self) {
    const problem *task = self->task;
    whole_transform there = {.lengths = task->filter.period,
                             .is_real = !task->in.is_complex,
                             .from = end_of_side(task, &task->in)};
    TRY(borrow_spectrum(self, there.is_real, &there.to));
    TRY(route_whole(self, &there));

    product_step product = {there.to.array.where, there.to.array.strides[task->batch_rank - 1], 1};
    for (int dim = 1; dim < task->batch_rank; dim++)
        product.transforms *= task->batch[dim];
    TRY(route_add(self, (route_step){.role = GENERAL_PRODUCT, .product = product}));

    whole_transform back = {.lengths = task->filter.period,
                            .is_inverse = true,
                            .is_real = there.is_real,
                            .ends_real = there.is_real,
                            .from = there.to,
                            .to = end_of_side(task, &task->out),
                            .is_last = true};
    for (int axis = 0; axis < task->rank; axis++) {
        /* A correlation's negative lags lie at the end of the period. */
        int64_t lead = task->kind == KIND_CORR ? task->filter.shape[axis] - 1 : 0;
        int64_t first = back.to.first[axis] + problem_mode_start(task, axis) - lead;
        back.to.first[axis] = (first + back.lengths[axis]) % back.lengths[axis];
    }
    return route_whole(self, &back);
}

fftgen_status route_find(route *self) {
    const problem *task = self->task;
    if (problem_is_convolution(task))
        return route_convolution(self);
    return route_whole(self, &(whole_transform){.lengths = task->shape,
                                                .is_inverse = task->inverse,
                                                .is_real = task->kind != KIND_C2C,
                                                .ends_real = task->kind == KIND_C2R,
                                                .from = end_of_side(task, &task->in),
                                                .to = end_of_side(task, &task->out),
                                                .is_last = true});
}
