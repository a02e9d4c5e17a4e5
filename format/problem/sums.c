/* Where the words `wrap` and `sum=` apply. */
#include "format/problem/private.h"

#include <inttypes.h>

fftgen_status problem_complete_wrap(problem *self) {
    if (!self->wraps)
        return FFTGEN_OK;
    if (self->kind > KIND_R2C || self->in_place)
        return error_set(FFTGEN_INVALID, "'wrap' applies only to c2c and r2c, out of place");
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->in.window[axis].start || self->in.window[axis].tail)
            return error_set(FFTGEN_INVALID, "'wrap' needs an in-shape of plain lengths");
    }
    int64_t laps = problem_laps(self);
    if (laps > PROBLEM_MOST_LAPS)
        return error_set(FFTGEN_INVALID,
                         "'wrap' would add %" PRId64 " inputs into each point, and the limit is %d",
                         laps, PROBLEM_MOST_LAPS);
    self->wraps = laps > 1;
    return FFTGEN_OK;
}

static const char *fault_of_overlap(const problem *self) {
    if (!self->frames.hop)
        return "needs signal= and hop=";
    if (self->kind == KIND_R2C)
        return "adds up samples, so it applies only to c2c and c2r";
    return self->frames.padding == PAD_REFLECT ? "takes pad=none or pad=zeros" : NULL;
}

static const char *fault_of_sum(const problem *self) {
    if (self->in_place)
        return "does not work in place";
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->out.blocks[axis].size)
            return "does not work with out-blocks";
    }
    if (problem_overlaps(self))
        return fault_of_overlap(self);
    if (self->batch_rank < 2)
        return "adds along the frames or an inner batch dimension: for 15 items write batch=1x15";
    if (self->batch[self->batch_rank - 1] > INT32_MAX)
        return "adds at most 2^31 - 1 terms";
    if (self->sum == SUM_ROOT && self->out.is_complex)
        return "needs real terms, as store=power gives";
    return NULL;
}

fftgen_status problem_check_sum(const problem *self) {
    if (self->kind == KIND_C2R && self->frames.hop && !problem_overlaps(self))
        return error_set(FFTGEN_INVALID, "c2r with signal= needs sum=overlap or sum=window");
    const char *fault = self->sum == SUM_NONE ? NULL : fault_of_sum(self);
    return fault ? error_set(FFTGEN_INVALID, "'sum=%s' %s", problem_sum_names[self->sum], fault)
                 : FFTGEN_OK;
}
