/* The Fourier transform along each axis of a problem. */
#include "gen/schedule/axes.h"

#include "format/support/numbers.h"

/* Segments that start on a multiple of this write whole sectors. */
#define HOP_ALIGNMENT 32

problem_kind computed_kind(const problem *task, int axis) {
    problem_kind kind = problem_axis_kind(task, axis);
    /* Types 2 and 3 are each other's inverses. Types 1 and 4, and Hartley's, are their own. */
    if (task->inverse && (kind == KIND_DCT2 || kind == KIND_DST2))
        return (problem_kind)(kind + 1);
    if (task->inverse && (kind == KIND_DCT3 || kind == KIND_DST3))
        return (problem_kind)(kind - 1);
    return kind;
}

bool real_axis_leads(const problem *task) {
    return task->kind == KIND_R2C || (problem_is_convolution(task) && !task->in.is_complex);
}

bool real_axis_trails(const problem *task) {
    return task->kind == KIND_C2R;
}

static axis_form form_of(const problem *task, int axis) {
    problem_kind kind = computed_kind(task, axis);
    if (kind == KIND_DCT3 || kind == KIND_DST3)
        return FORM_FROM_SPECTRUM;
    if (kind == KIND_DCT4 || kind == KIND_DST4)
        return FORM_COMPLEX;
    if (kind_is_trigonometric(kind))
        return FORM_TO_SPECTRUM;
    if (axis < task->rank - 1)
        return FORM_COMPLEX;
    if (real_axis_leads(task))
        return FORM_TO_SPECTRUM;
    return real_axis_trails(task) ? FORM_FROM_SPECTRUM : FORM_COMPLEX;
}

/* templates/algorithms/cosine.lua derives the lengths of the cosine and sine transforms. */
static int64_t length_of(const problem *task, int axis) {
    int64_t n = task->shape[axis];
    if (problem_is_convolution(task))
        return task->filter.period[axis];
    problem_kind kind = problem_axis_kind(task, axis);
    if (kind == KIND_DCT1)
        return 2 * (n - 1);
    if (kind == KIND_DST1)
        return 2 * (n + 1);
    return (kind == KIND_DCT4 || kind == KIND_DST4) && n % 2 == 0 ? n / 2 : n;
}

static bool is_idle(const problem *task, int axis) {
    bool others_work = axis < task->rank - 1;
    for (int other = 0; other < task->rank; other++)
        others_work = others_work || length_of(task, other) > 1;
    return length_of(task, axis) == 1 && others_work && !problem_is_trigonometric(task);
}

bool window_is_whole(axis_window window) {
    return window.head + window.tail == window.length;
}

bool window_is_plain(axis_window window) {
    return window_is_whole(window) && window.shift == 0;
}

static axis_window stored_window(const problem *task, const problem_side *side, int axis,
                                 int64_t shift) {
    problem_window given = side->window[axis];
    int64_t length = problem_length(task, side, axis);
    return (axis_window){given.start, least(given.head, length - given.start), given.tail, length,
                         shift};
}

/* With a filter of m points, the first m - 1 results of a period wrap round. One period is enough
 * if the output does not include those. Otherwise the axis takes overlap-save, and each segment
 * keeps the results after them. A correlation multiplies by the conjugate spectrum, which puts each
 * result m - 1 places earlier. */
static void place_in_period(const problem *task, int axis, axis_spec *self) {
    int64_t period = self->length;
    int64_t wrapped = task->filter.shape[axis] - 1;
    int64_t results = self->stored[SIDE_OUTPUT].length;
    bool is_correlation = task->kind == KIND_CORR;
    for (int side = 0; side < 3; side++)
        self->windows[side] = (axis_window){.head = period, .length = period};
    axis_window *output = &self->windows[SIDE_OUTPUT];
    if (!problem_period_suffices(task, axis)) {
        int64_t clear = period - wrapped;
        self->hop = clear < 16 * HOP_ALIGNMENT ? clear : clear - clear % HOP_ALIGNMENT;
        self->segments = divide_up(results, self->hop);
        output->start = is_correlation ? 0 : wrapped;
        output->head = self->hop;
    } else if (task->filter.mode != MODE_CIRCULAR) {
        self->windows[SIDE_INPUT].head = self->stored[SIDE_INPUT].length;
        output->start = problem_mode_start(task, axis);
        output->head = results;
        output->shift = is_correlation ? wrapped : 0;
    }
}

void axes_of(const problem *task, int64_t shifts[2][PROBLEM_DIMS], problem_axes *self) {
    *self = (problem_axes){
        .task = task, .segments = 1, .may_write_input = problem_may_write_input(task)};
    for (int axis = 0; axis < task->rank; axis++) {
        axis_spec *each = &self->axis[axis];
        *each = (axis_spec){.form = form_of(task, axis),
                            .length = length_of(task, axis),
                            .is_idle = is_idle(task, axis),
                            .segments = 1};
        for (int side = SIDE_INPUT; side <= SIDE_OUTPUT; side++) {
            each->stored[side] = stored_window(task, side == SIDE_INPUT ? &task->in : &task->out,
                                               axis, shifts[side][axis]);
            each->windows[side] = each->stored[side];
        }
        if (problem_is_convolution(task))
            place_in_period(task, axis, each);
        self->segments *= (double)each->segments;
    }
}

bool is_half_spectrum(const problem_axes *self, int axis, int64_t length) {
    const axis_spec *spec = &self->axis[axis];
    return self->task->kind <= KIND_C2R && spec->form != FORM_COMPLEX && length == spec->length;
}
