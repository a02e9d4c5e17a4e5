/* Takes a schedule's traits, and compares them. */
#include "gen/model/cost.h"

#include <math.h>

static void mix(traits *self, int choice, int64_t value) {
    self->choices[choice] = hash_bytes(self->choices[choice] ^ HASH_START, &value, sizeof value);
}

static void add_pass(traits *self, const workload *work, int index) {
    const int *option = work->expanded.plan->passes[index].option;
    int64_t points = work->expanded.passes[index].points_in;
    mix(self, CHOICE_JOINS, option[OPTION_JOIN]);
    mix(self, CHOICE_SPLIT, points);
    mix(self, CHOICE_LINES, points * option[OPTION_LINES]);
    mix(self, CHOICE_TWIDDLES, option[OPTION_TWIDDLES]);
    for (int i = 0; i < work->passes[index].step_count; i++)
        mix(self, index == 0 ? CHOICE_FIRST_STEPS : CHOICE_LATER_STEPS,
            work->passes[index].steps[i].points);
}

static void add_kernel(traits *self, const kernel_view *kernel) {
    int threads = option_of(kernel, 0, OPTION_THREADS);
    kernel_needs needs;
    kernel_needs_of(kernel, &needs);
    int blocks = kernel_resident(kernel, &needs);
    double tile = 0;
    int steps = 0;
    for (int index = 0; index < kernel->count; index++) {
        tile = fmax(tile, (double)kernel->passes[index].points_in *
                              option_of(kernel, index, OPTION_LINES));
        steps += kernel->work[index].step_count;
    }
    mix(self, CHOICE_EXCHANGE, option_of(kernel, 0, OPTION_EXCHANGE));
    mix(self, CHOICE_CACHE, option_of(kernel, 0, OPTION_CACHE));
    mix(self, CHOICE_CACHE, option_of(kernel, 0, OPTION_AHEAD) > 0);
    self->sizes[SIZE_THREADS] += log2(threads);
    self->sizes[SIZE_TILE] += log2(tile);
    self->sizes[SIZE_POINTS] += log2((double)needs.points);
    self->sizes[SIZE_RESIDENT_THREADS] += log2((double)blocks * threads);
    if (kernel->spec->join == JOIN_L2)
        self->sizes[SIZE_LAG] +=
            log2((1.0 + option_of(kernel, 0, OPTION_LAG)) / blocks / kernel->where->device.units);
    self->sizes[SIZE_STEPS] += log2(steps);
}

void traits_of(const workload *work, traits *self) {
    const schedule *plan = work->expanded.plan;
    *self = (traits){0};
    for (int i = 0; i < plan->factor_count; i++) {
        if (plan->factors[i].method == METHOD_BUTTERFLY)
            continue;
        mix(self, CHOICE_METHODS, plan->factors[i].method);
        mix(self, CHOICE_METHODS, factor_product(plan, i + 1, factor_end(plan, i)));
    }
    for (int index = 0; index < plan->pass_count; index++)
        add_pass(self, work, index);
    int kernels = work->expanded.own_kernels;
    for (int index = 0; index < kernels; index++) {
        kernel_view kernel = kernel_at(work, index);
        add_kernel(self, &kernel);
    }
    for (int i = 0; i < SIZE_COUNT; i++)
        self->sizes[i] /= kernels;
    self->sizes[SIZE_TRIPS] = log2(workload_trips(work));
}

double traits_likeness(const trait_weights *weights, const traits *a, const traits *b) {
    double distance = 0;
    for (int i = 0; i < CHOICE_COUNT; i++)
        distance += a->choices[i] != b->choices[i] ? weights->choices[i] : 0;
    for (int i = 0; i < SIZE_COUNT; i++)
        distance += weights->sizes[i] * fabs(a->sizes[i] - b->sizes[i]);
    return exp(-distance);
}
