/* How a schedule adds up the terms of a problem with `sum=`. Its last kernel may take them in runs.
 * Unless that gives the totals, partial sums go through the workspace to one more kernel. */
#include "gen/schedule/expansion.h"

#include "format/support/numbers.h"

#include <math.h>

bool kernel_can_run(const expansion *self, const kernel_spec *kernel) {
    const problem *task = self->axes->task;
    if (task->sum == SUM_NONE || kernel != &self->kernels[self->kernel_count - 1] ||
        kernel->pass_count > 1)
        return false;
    /* Frames are added in the output, so that must keep their precision, and have no gaps. */
    return !problem_overlaps(task) ||
           (self->pass_count == 1 && task->out.type == problem_arithmetic(task) &&
            task->frames.hop <= problem_stored(&task->out, 0));
}

int kernel_run(const expansion *self, const kernel_spec *kernel) {
    return kernel_can_run(self, kernel) ? kernel_option(self, kernel, 0, OPTION_RUN) : 0;
}

bool has_partial_sums(const expansion *self) {
    const problem *task = self->axes->task;
    int run = kernel_run(self, &self->kernels[self->kernel_count - 1]);
    int64_t terms = task->batch[task->batch_rank - 1];
    if (task->sum == SUM_NONE || run == 0)
        return task->sum != SUM_NONE;
    return !problem_overlaps(task) && (terms == PROBLEM_LATE || terms > run);
}

double runs_for(const expansion *self, const kernel_spec *kernel, double transforms) {
    const problem *task = self->axes->task;
    int run = kernel_run(self, kernel);
    int64_t terms = task->batch[task->batch_rank - 1];
    if (run == 0 || terms == PROBLEM_LATE)
        return transforms / (run ? run : 1);
    int64_t items = terms;
    if (problem_overlaps(task))
        items = divide_up(task->frames.signal + task->frames.lead, task->frames.hop);
    return round(transforms / (double)terms) * (double)divide_up(items, run);
}
