/* Counts the operations and table loads of each step. */
#include "gen/model/workload.h"

#include "format/support/numbers.h"
#include "gen/support/primes.h"

#include <math.h>

/* Operations that a complex product adds, once the butterfly has absorbed what it can of them. */
#define FUSED_PRODUCT 3.2
#define PLAIN_PRODUCT 4
#define PAIRING_OPERATIONS 12
#define LAP_OPERATIONS 5

static step_work step_of(const stage_spec *stage) {
    int radix = stage->radix;
    double twiddles = stage->twiddles ? radix - 1 : 0;
    double products = twiddles + stage->multiplies * radix;
    step_work step = {.items = stage->items,
                      .points = radix,
                      .exchanged = stage->exchanged,
                      .is_pairing = stage->butterflies == 0,
                      .gathers = stage->permutes,
                      .spared_cost = PLAIN_PRODUCT,
                      .packing = stage->is_real ? 0.5 + 1.0 / radix : 1,
                      .liveness = largest_prime_factor(radix) > 7 ? 1.3 : 1};
    step.arithmetic = stage->butterflies * butterfly_operations(radix) * (stage->is_real ? 0.5 : 1);
    step.arithmetic += FUSED_PRODUCT * products + (step.is_pairing ? PAIRING_OPERATIONS : 0);
    step.table_loads = products + step.is_pairing;
    /* With twiddles=products it loads the powers below the radix's root, and the root's multiples.
     */
    int root = (int)ceil(sqrt(radix));
    if (stage->twiddles)
        step.spared_loads = fmax(0, twiddles - (root - 1) - floor(twiddles / root));
    /* Each twiddle is then the product of two entries, so making it from two others costs no more.
     */
    if (stage->twiddles * (radix - 1) > LARGEST_TWIDDLE_TABLE) {
        step.arithmetic += PLAIN_PRODUCT * twiddles;
        step.table_loads += twiddles;
        step.spared_loads *= 2;
        step.spared_cost = 0;
    }
    return step;
}

/* Makes `into` the step that also runs `next`, in the same registers. An item then holds several
 * butterflies of each. Those of two plain radices use the same twiddles, so the loads just add up.
 * Beside a pairing, each butterfly has its own, and each point needs a selection. */
static void merge_step(step_work *into, step_work *next) {
    if (into->is_pairing || next->is_pairing) {
        into->table_loads *= next->points;
        into->spared_loads *= next->points;
        next->table_loads *= into->points;
        next->spared_loads *= into->points;
        next->arithmetic += next->points;
        /* With twiddles=products, the pairs of each butterfly share one root. */
        next->spared_loads += 0.5 * into->points * next->points - 2;
        into->is_pairing = false;
    }
    into->arithmetic = into->arithmetic * next->points + next->arithmetic * into->points;
    into->table_loads += next->table_loads;
    into->spared_loads += next->spared_loads;
    into->spared_cost = fmax(into->spared_cost, next->spared_cost);
    into->liveness = fmax(into->liveness, next->liveness);
    into->packing = fmin(into->packing, next->packing);
    into->items /= next->points;
    into->points *= next->points;
    into->exchanged = next->exchanged;
}

/* Returns how many steps it wrote. */
static int write_steps(const expansion *expanded, const pass_digits *pass, step_work *steps) {
    int count = 0;
    for (int index = pass->first_stage; index < pass->end_stage; index++) {
        step_work step = step_of(&expanded->stages[index]);
        if (problem_is_trigonometric(expanded->axes->task)) {
            /* Either end of a cosine transform may have a twiddle for each point. */
            const axis_plan *axis = &expanded->axis[expanded->plan->stage_axis[index]];
            int ends = (index == axis->unpacks) + (index == axis->packs);
            step.arithmetic += 2.0 * ends * step.points;
            step.table_loads += 0.5 * ends * step.points;
        }
        if (expanded->plan->stage_merged[index])
            merge_step(&steps[count - 1], &step);
        else
            steps[count++] = step;
    }
    return count;
}

/* A convolution's innermost pass multiplies by the spectrum, and retraces its steps. Returns how
 * many it then has. */
static int turn_back(bool in_registers, step_work *steps, int count) {
    step_work *middle = &steps[count - 1];
    int total = count;
    for (int i = count - in_registers - 1; i >= 0; i--, total++) {
        steps[total] = steps[i];
        steps[total].exchanged = i > 0 ? steps[i - 1].exchanged : 0;
    }
    if (in_registers) {
        middle->arithmetic *= 2;
        middle->exchanged = count > 1 ? middle[-1].exchanged : 0;
    }
    middle->arithmetic += PLAIN_PRODUCT * middle->points;
    middle->table_loads += middle->points;
    return total;
}

static void measure_own_pass(workload *self, const kernel_spec *kernel, int index) {
    const expansion *expanded = &self->expanded;
    bool turns_back = expanded->passes[index].turns_back;
    step_work *steps = self->steps + expanded->digits[index].first_stage;
    pass_work *work = &self->passes[index];
    *work = (pass_work){.steps = steps};
    work->step_count = write_steps(expanded, &expanded->digits[index], steps);
    /* Each further lap is a load, perhaps a conversion and a factor, and a sum. */
    if (index == 0)
        steps[0].arithmetic +=
            LAP_OPERATIONS * (double)(problem_laps(self->where->task) - 1) * steps[0].points;
    if (turns_back)
        work->step_count = turn_back(expanded->turns_in_registers, steps, work->step_count);
    for (int i = 0; i + 1 < work->step_count; i++)
        work->shared_points = greatest(work->shared_points, steps[i].exchanged);
    work->load = access_of(self, kernel, index, true);
    work->store = turns_back ? work->load : access_of(self, kernel, index, false);
}

/* A pass on the way back costs what its mirror does, with loads for stores. */
static void measure_returning_pass(workload *self, int index) {
    const pass_work *there = &self->passes[self->expanded.passes[index].source];
    self->passes[index] = *there;
    self->passes[index].load = there->store;
    self->passes[index].store = there->load;
}

fftgen_status workload_of(const setting *where, schedule *plan, workload *self) {
    const expansion *expanded = &self->expanded;
    self->where = where;
    TRY(expand_schedule(&where->axes, plan, &self->expanded));
    for (const kernel_spec *kernel = expanded->kernels;
         kernel < expanded->kernels + expanded->kernel_count; kernel++) {
        for (int index = kernel->first_pass; index < kernel->first_pass + kernel->pass_count;
             index++) {
            if (expanded->passes[index].is_returning)
                measure_returning_pass(self, index);
            else
                measure_own_pass(self, kernel, index);
        }
    }
    const double *sides = where->side_bytes;
    self->footprint = where->task->in_place ? fmax(sides[0], sides[1]) : sides[0] + sides[1];
    self->footprint +=
        where->transforms * (double)expanded->scratch.workspace_points * where->point_bytes;
    if (expanded->pass_count > 1) {
        int region = expanded->passes[expanded->pass_count - 1].region;
        self->passes[expanded->pass_count - 2].stores_apart =
            expanded->scratch.regions[region].home == HOME_WORKSPACE;
    }
    return FFTGEN_OK;
}

bool workload_is_wasteful(const workload *self) {
    const setting *where = self->where;
    double bytes = (double)self->expanded.scratch.workspace_points * where->point_bytes;
    for (int dim = 1; dim < where->task->batch_rank; dim++)
        bytes *= (double)greatest(where->task->batch[dim], 1);
    return problem_is_frugal(where->task) && bytes > (double)FRUGAL_WORKSPACE;
}
