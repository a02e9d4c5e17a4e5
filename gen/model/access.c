/* The stretches of memory that a pass loads and stores. It lists the dimensions of the array, sorts
 * them by stride, and follows them for as long as they leave no gap. */
#include "gen/model/workload.h"

#include <math.h>
#include <stdlib.h>

#define DIMENSIONS (SCHEDULE_FACTORS + PROBLEM_DIMS)
#define MANY (1 << 20)
/* A permuted load touches only the cache lines of its row; 32 of them hold this many points. */
#define PERMUTED_SPAN 512

typedef struct {
    double stride;
    double extent;
    double visible; /* how much of it neighbouring threads count through */
    double period;  /* the next digit's stride over its own */
    bool is_line;   /* the pass does not work along it */
    bool is_shared; /* nor does any other pass of the kernel */
    double widest;  /* the most of it that one group holds, if it is shared */
} dimension;

typedef struct {
    const expansion *expanded;
    const kernel_spec *kernel;
    const pass_digits *pass;
    const digit_extents *data;
    const stage_spec *edge;    /* the stage that loads or stores */
    const problem_side *outer; /* NULL between passes */
    bool is_load;
    dimension list[DIMENSIONS];
    int count;
} array_view;

static bool kernel_touches(const array_view *self, int digit) {
    const expansion *expanded = self->expanded;
    for (int i = 0; i < self->kernel->pass_count; i++) {
        if (expanded->digits[expanded->passes[self->kernel->first_pass + i].source]
                .is_touched[digit])
            return true;
    }
    return false;
}

/* Whether the digit is the real one of a folded axis, whose mirrors lie in the gaps that it leaves.
 */
static bool leaves_gaps(const array_view *self, int digit) {
    const factor *entry = &self->expanded->plan->factors[digit];
    return digit == self->expanded->axis[entry->axis].real_factor &&
           !self->data->holds_samples[entry->axis] &&
           entry->length < self->expanded->axes->axis[entry->axis].length;
}

/* A dimension that is broadcast comes last. */
static double stride_or(int64_t stride, double guess) {
    if (stride == PROBLEM_LATE)
        return guess;
    return stride == 0 ? 0x1p60 : fabs((double)stride);
}

/* Samples and results lie much as the digits that they are gathered into, before any halving. */
static double extent_of(const array_view *self, int digit) {
    const factor *entry = &self->expanded->plan->factors[digit];
    int32_t extent = self->data->extent[digit];
    return self->data->holds_samples[entry->axis] && extent > 1 ? entry->length : extent;
}

/* What is left of a digit once the edge's stage, and those merged with it, hold their points. */
static double visible_extent(const array_view *self, int digit) {
    const expansion *expanded = self->expanded;
    const bool *merged = expanded->plan->stage_merged;
    double extent = extent_of(self, digit);
    for (int at = (int)(self->edge - expanded->stages);; at += self->is_load ? 1 : -1) {
        const stage_spec *stage = &expanded->stages[at];
        if (stage_digit(expanded, stage) == digit && !stage->permutes)
            extent = fmax(1, floor(extent / stage->radix));
        else if (stage_digit(expanded, stage) == digit)
            extent = self->is_load ? fmax(1, floor(PERMUTED_SPAN / extent)) : 1;
        if (self->is_load ? at + 1 == expanded->stage_count || !merged[at + 1] : !merged[at])
            return extent;
    }
}

/* The kernel's width goes only to digits that it divides, which may not be the closest in memory.
 */
static double widest_of(const array_view *self, int digit) {
    int whole_axis = AXIS_DIGIT + self->expanded->plan->factors[digit].axis;
    for (int i = 0; i < self->kernel->widened_count; i++) {
        const widening *each = &self->kernel->widened[i];
        if (each->digit == digit || each->digit == whole_axis)
            return each->count;
    }
    return 1;
}

static void list_digit(array_view *self, int digit) {
    double extent = extent_of(self, digit);
    bool has_gaps = self->outer && leaves_gaps(self, digit);
    if (extent > 1)
        self->list[self->count++] =
            (dimension){.extent = extent,
                        .visible = visible_extent(self, digit),
                        .period = has_gaps ? self->expanded->plan->factors[digit].length : extent,
                        .is_line = !self->pass->is_touched[digit],
                        .is_shared = !kernel_touches(self, digit),
                        .widest = widest_of(self, digit)};
}

/* In time, the last factor is the least significant digit, and otherwise the first is. Within a
 * convolution it is always the last. Returns the extent of the axis. */
static double list_axis(array_view *self, int axis, double stride) {
    const schedule *plan = self->expanded->plan;
    int first;
    int end;
    schedule_axis(plan, axis, &first, &end);
    bool is_whole_in_tile = true;
    for (int i = first; i < end; i = factor_end(plan, i))
        is_whole_in_tile = is_whole_in_tile && self->pass->is_touched[i];
    bool from_spectrum = self->expanded->axes->axis[axis].form == FORM_FROM_SPECTRUM;
    bool in_time = (self->outer || is_whole_in_tile) && self->is_load != from_spectrum;
    int start = self->count;
    for (int i = first; i < end; i = factor_end(plan, i)) {
        for (int place = 0; place <= plan->factors[i].nested; place++)
            list_digit(self, in_time ? i + place : factor_end(plan, i) - 1 - place);
    }
    double volume = 1;
    for (int i = 0; i < self->count - start; i++) {
        dimension *each = &self->list[in_time ? self->count - 1 - i : start + i];
        each->stride = stride;
        stride *= each->period;
        volume *= each->extent;
    }
    return volume;
}

static void list_dimensions(array_view *self) {
    const problem *task = self->expanded->axes->task;
    const problem_side *outer = self->outer;
    double dense = 1;
    for (int axis = task->rank - 1; axis >= 0; axis--)
        dense *= list_axis(self, axis, outer ? stride_or(outer->stride[axis], dense) : dense);
    for (int dim = task->batch_rank - 1; dim >= 0; dim--) {
        double extent = dim > 0 && task->batch[dim] > 0 ? (double)task->batch[dim] : MANY;
        bool is_lacking =
            dim == task->batch_rank - 1 && outer && problem_lacks_last_batch(task, outer);
        double stride = outer && !is_lacking ? stride_or(outer->batch_stride[dim], dense) : dense;
        if (extent > 1)
            self->list[self->count++] = (dimension){stride, extent, extent, extent, true, true, 1};
        dense *= extent;
    }
}

static bool comes_before(const dimension *x, const dimension *y) {
    return x->stride != y->stride ? x->stride < y->stride : x->extent < y->extent;
}

/* Ties keep their order, which qsort would leave to the platform. */
static void sort_by_stride(dimension *list, int count) {
    for (int i = 1; i < count; i++) {
        dimension moved = list[i];
        int place = i;
        for (; place > 0 && comes_before(&moved, &list[place - 1]); place--)
            list[place] = list[place - 1];
        list[place] = moved;
    }
}

/* How many of a dimension's lines one tile can hold. Of those that count a joined kernel's groups,
 * it has only what the kernel's width takes in. */
static double lines_in_tile(const dimension *each, double width) {
    if (!each->is_shared || isinf(width))
        return each->extent;
    return fmin(each->extent, fmin(each->widest, width));
}

static stretch stretch_of(const array_view *self, bool by_threads) {
    stretch run = {1, 1, 0};
    double reach = 1;
    double width = self->kernel->pass_count > 1 ? (double)self->kernel->width : INFINITY;
    bool is_unbroken = true;
    for (int i = 0; i < self->count; i++) {
        const dimension *each = &self->list[i];
        is_unbroken =
            is_unbroken && each->stride <= 1.1 * reach && (each->is_line || run.lines == 1);
        if (!is_unbroken) {
            run.pitch |= (int64_t)fmod(each->stride, MANY);
        } else if (each->is_line) {
            double taken = lines_in_tile(each, width);
            width /= each->is_shared ? taken : 1;
            run.lines *= taken;
            reach *= taken;
        } else {
            run.own *= by_threads ? each->visible : each->extent;
            /* A tile that has a folded digit whole also has the mirrors that fill its gaps. */
            reach *= by_threads ? each->visible : each->period;
            if (by_threads && each->visible < each->extent)
                run.pitch |= (int64_t)fmod(each->stride * each->visible, MANY);
        }
    }
    return run;
}

/* The share of a line's points that the first pass reads. A convolution's padding is not read, and
 * frames that overlap share what they read. */
static double input_share(const expansion *expanded) {
    const problem *task = expanded->axes->task;
    if (problem_is_signal(task, &task->in))
        return fmin(1, (double)task->frames.hop / (double)task->shape[0]);
    double share = 1 / expanded->axes->segments;
    for (int axis = 0; problem_is_convolution(task) && axis < task->rank; axis++) {
        if (!expanded->passes[0].skips_padding[axis])
            share *= (double)task->shape[axis] / (double)expanded->axes->axis[axis].length;
    }
    return share;
}

/* The bytes that the last pass moves, over those of its results. A run stores little, but for
 * frames, which it reads back. Other terms are written, and read again by the kernel that adds
 * them. */
static double output_share(const expansion *expanded, const kernel_spec *kernel) {
    const problem *task = expanded->axes->task;
    if (task->sum == SUM_NONE)
        return 1;
    const kernel_spec *last = kernel->mirror < 0 ? kernel : &expanded->kernels[kernel->mirror];
    if (!kernel_can_run(expanded, last))
        return 2.5;
    return problem_overlaps(task) ? 1 : 0.1;
}

/* A factor that spans passes loads only its own points at its start, and stores only those. */
static double unpadded_share(const array_view *self) {
    const schedule *plan = self->expanded->plan;
    int top = self->edge->top;
    if (!self->expanded->spans[top] || !(self->is_load ? self->edge->opens : self->edge->closes))
        return 1;
    return plan->factors[top].length / (double)factor_product(plan, top + 1, factor_end(plan, top));
}

side_access access_of(const workload *self, const kernel_spec *kernel, int pass, bool is_load) {
    const expansion *expanded = &self->expanded;
    const problem *task = self->where->task;
    /* The list is long, and so is not cleared. */
    array_view view;
    view.expanded = expanded;
    view.kernel = kernel;
    view.pass = &expanded->digits[pass];
    view.data = is_load ? &view.pass->loaded : &view.pass->stored;
    view.edge = &expanded->stages[is_load ? view.pass->first_stage : view.pass->end_stage - 1];
    view.outer = NULL;
    view.is_load = is_load;
    view.count = 0;
    if (pass == (is_load ? 0 : expanded->plan->pass_count - 1))
        view.outer = is_load ? &task->in : &task->out;
    list_dimensions(&view);
    sort_by_stride(view.list, view.count);

    bool is_real = view.data->holds_samples[expanded->plan->factors[view.edge->top].axis];
    int bytes = view.outer ? problem_element_bytes(task, view.outer)
                           : self->where->point_bytes / (is_real ? 2 : 1);
    double points = (double)(is_load ? expanded->passes[pass].points_in : view.edge->exchanged);
    points *= view.outer ? problem_planes(task, view.outer) : 1;
    points *= view.outer == &task->in ? input_share(expanded) : 1;
    points *= view.outer == &task->out ? output_share(expanded, kernel) : 1;
    return (side_access){points * bytes * unpadded_share(&view), bytes, stretch_of(&view, false),
                         stretch_of(&view, true)};
}
