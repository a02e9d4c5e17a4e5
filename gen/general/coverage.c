/* Which problems the general kernels can do. */
#include "gen/general/route.h"

#include <inttypes.h>

static const char *missing_for_side(const problem *task, const problem_side *side) {
    if (side->type != problem_arithmetic(task))
        return "a stored type other than the arithmetic's";
    if (side->functions[0])
        return "load= or store=";
    for (int dim = 0; dim < task->batch_rank; dim++) {
        if (side->batch_stride[dim] == PROBLEM_LATE || task->batch[dim] == PROBLEM_LATE)
            return "a ?, since a plan for each layout costs little";
    }
    for (int axis = 0; axis < task->rank; axis++) {
        if (side->stride[axis] == PROBLEM_LATE)
            return "a ?, since a plan for each layout costs little";
        if (side->blocks[axis].size)
            return "blocks";
        if (side->window[axis].tail || (side == &task->in && side->window[axis].start))
            return "an axis that is padded or cut other than at its end";
    }
    return NULL;
}

static const char *missing_for(const problem *task) {
    if (problem_is_trigonometric(task))
        return "cosine and sine transforms, or Hartley's";
    if (task->frames.hop)
        return "signal=";
    if (task->wraps || task->sum != SUM_NONE)
        return "wrap or sum=";
    if (task->planar)
        return "planar data";
    const char *missing = missing_for_side(task, &task->in);
    return missing ? missing : missing_for_side(task, &task->out);
}

fftgen_status general_covers(const problem *task) {
    const char *missing = missing_for(task);
    if (missing)
        return error_set(FFTGEN_UNSUPPORTED, "general kernels do not take %s", missing);
    for (int axis = 0; problem_is_convolution(task) && axis < task->rank; axis++) {
        int64_t whole = task->shape[axis];
        if (task->filter.mode != MODE_CIRCULAR)
            whole += task->filter.shape[axis] - 1;
        if (!problem_period_suffices(task, axis))
            return error_set(
                FFTGEN_UNSUPPORTED,
                "general kernels take a signal in one period, and this one's is %" PRId64
                ": give period= %s%" PRId64,
                task->filter.period[axis], task->filter.mode == MODE_CIRCULAR ? "as " : "at least ",
                whole);
    }
    return FFTGEN_OK;
}
