/* The output of a problem with `sum=`: the sums of its terms, each with the error that they allow.
 */
#include "check/sums.h"

#include <math.h>

typedef struct {
    const problem *bound;
    const operands *with;
    int64_t terms;     /* items of the summed dimension */
    int64_t each_item; /* stored elements */
} summing;

/* The total that a term belongs to, or -1. */
static int64_t total_of(const summing *self, int64_t term) {
    int64_t item = term / self->each_item;
    int64_t outer = item / self->terms;
    if (!problem_overlaps(self->bound))
        return outer * self->each_item + term % self->each_item;
    int64_t sample = problem_sample(self->bound, item % self->terms, term % self->each_item);
    return sample < 0 ? -1 : outer * self->bound->frames.signal + sample;
}

static long double weight_of(const summing *self, int64_t term) {
    if (self->bound->sum != SUM_WINDOW)
        return 1;
    const fftgen_extra *window =
        extra_find(self->with->extras, self->with->buffer_count, "sum_window");
    return scalar_read(problem_arithmetic(self->bound), window->buffer.handle,
                       term % self->each_item);
}

void sums_add(const problem *bound, const operands *with, int64_t term, outcome value,
              running_sum *totals) {
    summing self = {bound, with, bound->batch[bound->batch_rank - 1], 1};
    for (int axis = 0; axis < bound->rank; axis++)
        self.each_item *= problem_stored(&bound->out, axis);
    int64_t index = total_of(&self, term);
    if (index < 0)
        return;
    running_sum *sum = &totals[index];
    long double weight = weight_of(&self, term);
    sum->so_far.value.re += weight * value.value.re;
    sum->so_far.value.im += weight * value.value.im;
    sum->so_far.tolerance += fabsl(weight) * value.tolerance;
    sum->sizes += fabsl(weight) * hypotl(value.value.re, value.value.im);
    sum->weights += weight * weight;
    sum->count++;
}

/* The roundings of the additions are as likely to go either way, so they grow as a root. */
outcome sums_finish(const problem *bound, const running_sum *sum) {
    long double roundoff = scalar_roundoff(problem_arithmetic(bound));
    long double rounding = roundoff * (1 + sqrtl((long double)sum->count));
    outcome total = sum->so_far;
    total.tolerance += rounding * sum->sizes;
    if (bound->sum == SUM_ROOT) {
        long double root = sqrtl(total.value.re);
        long double farthest = fmaxl(root - sqrtl(fmaxl(0, total.value.re - total.tolerance)),
                                     sqrtl(total.value.re + total.tolerance) - root);
        bool may_be_negative = total.value.re < total.tolerance && total.value.re < sum->sizes;
        return (outcome){{root, 0}, may_be_negative ? INFINITY : farthest + 3 * roundoff * root};
    }
    if (bound->sum != SUM_WINDOW || sum->weights == 0)
        return total;
    total.tolerance += (rounding + 3 * roundoff) * sum->sizes;
    return (outcome){{total.value.re / sum->weights, total.value.im / sum->weights},
                     total.tolerance / sum->weights};
}
