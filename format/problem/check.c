/* Which layouts can work. This runs at every launch, so it neither allocates nor formats anything
 * unless it fails. */
#include "format/problem/private.h"

#include <inttypes.h>
#include <stdlib.h>

/* The most points in a launch: at 16 bytes each, and padded, they still count in 64 bits. */
#define MOST_POINTS (INT64_C(1) << 56)

/* A dimension whose extent is over 1, so that its stride matters. */
typedef struct {
    int64_t stride; /* its magnitude */
    int64_t extent;
    bool is_batch;
} step;

/* Sorted by stride. */
typedef struct {
    step items[2 * PROBLEM_DIMS + 1];
    int count;
} step_list;

static void add_step(step_list *list, step item) {
    int at = list->count++;
    for (; at > 0 && list->items[at - 1].stride > item.stride; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = item;
}

static const char *side_name(const problem *self, const problem_side *side) {
    return side == &self->in ? "input" : "output";
}

static fftgen_status check_points(const problem *self) {
    int64_t points = 1;
    for (int axis = 0; axis < self->rank; axis++)
        points =
            capped_product(points, greatest(greatest(self->shape[axis], self->filter.period[axis]),
                                            problem_length(self, &self->out, axis)));
    for (int dim = 0; dim < self->batch_rank; dim++)
        points = capped_product(points, greatest(self->batch[dim], 1));
    if (points > MOST_POINTS)
        return error_set(FFTGEN_INVALID,
                         "the lengths and the batch overflow: their product is over 2^56");
    return FFTGEN_OK;
}

static fftgen_status check_span(const problem *self, const problem_side *side) {
    int64_t span = 1;
    for (int dim = 0; dim < problem_dims(self); dim++) {
        problem_step steps[2];
        for (int i = problem_steps(self, side, dim, steps); i-- > 0;) {
            int64_t moves = greatest(steps[i].extent, 2) - 1;
            if (steps[i].stride != PROBLEM_LATE)
                span = capped_sum(span, capped_product(llabs(steps[i].stride), moves));
        }
    }
    if (capped_product(span, problem_element_bytes(self, side)) == PROBLEM_HUGE)
        return error_set(FFTGEN_INVALID, "the %s's size overflows: it spans 2^62 bytes or more",
                         side_name(self, side));
    return FFTGEN_OK;
}

/* A side cannot overlap itself if each stride is at least the `reach` of all the dimensions with
 * smaller strides. Finds the first `fault` against that. */
static bool may_overlap(const problem *self, const problem_side *side, step *fault,
                        int64_t *reach) {
    step_list steps = {.count = 0};
    for (int dim = 0; dim < problem_dims(self); dim++) {
        problem_step along[2];
        for (int i = problem_steps(self, side, dim, along); i-- > 0;) {
            /* A dimension with a `?` is left out until the launch gives its value. */
            if (along[i].extent > 1 && along[i].stride != PROBLEM_LATE)
                add_step(&steps, (step){llabs(along[i].stride), along[i].extent, false});
        }
    }
    *reach = 1;
    for (int i = 0; i < steps.count; i++) {
        *fault = steps.items[i];
        if (fault->stride < *reach)
            return true;
        *reach += fault->stride * (fault->extent - 1);
    }
    return false;
}

static fftgen_status check_output(const problem *self) {
    step fault;
    int64_t reach = 0;
    if (!may_overlap(self, &self->out, &fault, &reach))
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID,
                     "the output overlaps itself: the stride %" PRId64 " of a dimension of %" PRId64
                     " must be at least %" PRId64,
                     fault.stride, fault.extent, reach);
}

bool problem_may_write_input(const problem *self) {
    if (!problem_is_frugal(self) || self->frames.hop || self->wraps ||
        (self->overwrites && self->planar))
        return false;
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->in.blocks[axis].size)
            return false;
    }
    if (!self->in.has_strides)
        return true;
    /* The answer must hold for every launch, and so for any count of the outermost batch. */
    problem widest = *self;
    widest.batch[0] = 1;
    for (int dim = 0; dim < problem_dims(self); dim++) {
        if (problem_stride(self, &self->in, dim) == PROBLEM_LATE ||
            problem_extent(&widest, &self->in, dim) == PROBLEM_LATE)
            return false;
    }
    step fault;
    int64_t reach = 0;
    return !may_overlap(&widest, &self->in, &fault, &reach) &&
           llabs(self->in.batch_stride[0]) >= reach;
}

static int64_t byte_stride(const problem *self, const problem_side *side, int dim) {
    return problem_stride(self, side, dim) * problem_element_bytes(self, side);
}

/* Finds one layout, in bytes, that covers both sides. The dimensions along which the two move alike
 * become `steps`. The other axes lie within a block of `width` bytes, which those steps repeat. In
 * each pair below the input comes first. */
static fftgen_status cover_both_sides(const problem *self, step_list *steps, int64_t *width) {
    const problem_side *in = &self->in;
    const problem_side *out = &self->out;
    int64_t below[] = {0, 0}; /* how far the block reaches from index 0 */
    int64_t above[] = {problem_element_bytes(self, in), problem_element_bytes(self, out)};
    for (int dim = 0; dim < problem_dims(self); dim++) {
        if (problem_stride(self, in, dim) == PROBLEM_LATE ||
            problem_stride(self, out, dim) == PROBLEM_LATE)
            continue;
        int64_t extent[] = {problem_extent(self, in, dim), problem_extent(self, out, dim)};
        int64_t stride[] = {byte_stride(self, in, dim), byte_stride(self, out, dim)};
        int longer = extent[1] > extent[0];
        bool is_batch = dim < self->batch_rank;
        if (extent[longer] <= 1)
            continue;
        if (stride[0] == stride[1] || extent[1 - longer] == 1) {
            add_step(steps, (step){llabs(stride[longer]), extent[longer], is_batch});
        } else if (is_batch) {
            return error_set(
                FFTGEN_INVALID,
                "in place, both sides need the same batch strides, but items lie %" PRId64
                " bytes apart in the input and %" PRId64 " in the output",
                stride[0], stride[1]);
        } else {
            for (int side = 0; side < 2; side++) {
                int64_t reach = llabs(stride[side]) * (extent[side] - 1);
                if (stride[side] < 0)
                    below[side] += reach;
                else
                    above[side] += reach;
            }
        }
    }
    *width = capped_sum(greatest(below[0], below[1]), greatest(above[0], above[1]));
    return FFTGEN_OK;
}

/* One item's input and output may lie over each other in any way, but not over another item's. */
static fftgen_status check_in_place(const problem *self) {
    step_list steps = {.count = 0};
    int64_t reach = 0;
    TRY(cover_both_sides(self, &steps, &reach));
    bool many_items = false;
    for (int i = 0; i < steps.count; i++) {
        step item = steps.items[i];
        many_items = many_items || item.is_batch;
        if (many_items && item.stride < reach)
            return error_set(FFTGEN_INVALID,
                             "in place, items of the batch overlap: a stride of %" PRId64
                             " bytes must be at least %" PRId64 " to hold both input and output",
                             item.stride, reach);
        reach = capped_sum(reach, item.stride * (item.extent - 1));
    }
    return FFTGEN_OK;
}

fftgen_status problem_validate(const problem *self) {
    TRY(check_points(self));
    TRY(check_span(self, &self->in));
    TRY(check_span(self, &self->out));
    TRY(check_output(self));
    TRY(problem_check_rows(self, &self->in));
    TRY(problem_check_rows(self, &self->out));
    return self->in_place ? check_in_place(self) : FFTGEN_OK;
}
