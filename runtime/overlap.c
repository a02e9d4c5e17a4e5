/* Whether two strided arrays in one buffer share a byte. Planes may interleave, so their spans do
 * not settle it. The distance between an element of each is a constant plus a sum of strides
 * times bounded indices, and the search asks whether that sum can land in a short interval. */
#include "runtime/plan.h"

#define SEARCH_STEPS 100000

/* Any multiple of `stride` from 0 to `most`. */
typedef struct {
    int64_t stride;
    int64_t most;
} term;

typedef struct {
    term terms[2 * (2 * PROBLEM_DIMS + 1)]; /* the widest stride first */
    int count;
    int64_t low; /* the interval, with both ends */
    int64_t high;
    int steps;
} search;

static void add_term(search *self, int64_t stride, int64_t extent) {
    if (stride == 0 || extent < 2)
        return;
    if (stride < 0) {
        stride = -stride;
        self->low += stride * (extent - 1);
        self->high += stride * (extent - 1);
    }
    int at = 0;
    while (at < self->count && self->terms[at].stride > stride)
        at++;
    if (at == self->count || self->terms[at].stride != stride) {
        for (int i = self->count++; i > at; i--)
            self->terms[i] = self->terms[i - 1];
        self->terms[at] = (term){stride, 0};
    }
    self->terms[at].most += extent - 1;
}

/* Adds a plane's dimensions with `sign`, and gives the bytes of its element. */
static int64_t add_plane(search *self, const launch_job *job, int plane, int sign) {
    if (plane >= PLANE_WORKSPACE)
        return job->arrays[plane].end;
    const problem *bound = job->problem;
    const problem_side *side = side_of_plane(bound, plane);
    int64_t element = problem_element_bytes(bound, side);
    add_term(self, sign * job->arrays[plane].step, job->batch);
    for (int dim = 1; dim < bound->batch_rank + bound->rank; dim++) {
        problem_step steps[2];
        for (int i = problem_steps(bound, side, dim, steps); i-- > 0;) {
            if (steps[i].extent > 1)
                add_term(self, sign * element * steps[i].stride, steps[i].extent);
        }
    }
    return element;
}

/* Whether the terms from `at` on can sum to something from `low` to `high`. */
static bool reaches(search *self, int at, int64_t low, int64_t high) {
    if (high < 0 || low <= 0 || at == self->count)
        return high >= 0 && low <= 0;
    const term *first = &self->terms[at];
    int64_t divisor = first->stride;
    int64_t rest = 0;
    for (int i = at + 1; i < self->count; i++) {
        divisor = greatest_common_divisor(divisor, self->terms[i].stride);
        rest += self->terms[i].stride * self->terms[i].most;
    }
    if (round_up(low, divisor) > high)
        return false;
    int64_t last = least(first->most, high / first->stride);
    for (int64_t index = round_up(greatest(low - rest, 0), first->stride) / first->stride;
         index <= last && self->steps++ < SEARCH_STEPS; index++) {
        if (reaches(self, at + 1, low - index * first->stride, high - index * first->stride))
            return true;
    }
    return false;
}

bool arrays_collide(const launch_job *job, int one, int other) {
    search self = {0};
    int64_t one_bytes = add_plane(&self, job, one, 1);
    int64_t other_bytes = add_plane(&self, job, other, -1);
    int64_t distance = job->arrays[other].position - job->arrays[one].position;
    return reaches(&self, 0, self.low + distance - one_bytes + 1,
                   self.high + distance + other_bytes - 1);
}
