/* From each axis's factors to one list of stages, in the order that the schedule runs them. */
#include "gen/schedule/expansion.h"

int stage_digit(const expansion *self, const stage_spec *stage) {
    return self->spans[stage->top] ? stage->leaf : stage->top;
}

/* An axis that starts from a spectrum runs from its last factor. */
static void write_axis(const expansion *self, int axis, stage_spec *stages) {
    const schedule *plan = self->plan;
    int first;
    int end;
    schedule_axis(plan, axis, &first, &end);
    bool from_spectrum = self->axes->axis[axis].form == FORM_FROM_SPECTRUM;
    for (int i = first; i < end; i = factor_end(plan, i)) {
        const factor *entry = &plan->factors[i];
        stage_spec *start = stages + (from_spectrum ? count_stages(plan, factor_end(plan, i), end)
                                                    : count_stages(plan, first, i));
        stage_writer writer = {plan, from_spectrum, start};
        method_of(entry)->write_stages(&writer, i, 1);
        stage_spec *last = writer.next - 1;
        for (stage_spec *each = start; each <= last; each++)
            each->top = i;
        start->opens = true;
        last->closes = true;
        stage_spec *twiddled = from_spectrum ? last : start;
        if (entry->length > 1 && factor_product(plan, first, i) > 1)
            twiddled->twiddles = factor_product(plan, first, i);
        if (i != self->axis[axis].real_factor)
            continue;
        start->is_real = entry->method == METHOD_BUTTERFLY;
        if (!from_spectrum)
            last->points_after = entry->length / 2 + 1;
    }
}

/* The last axis first, as it is usually the closest in memory; but c2r must end with it. */
static void order_axes_by_default(const expansion *self, schedule *plan) {
    const problem *task = self->axes->task;
    for (int place = 0; place < task->rank; place++) {
        int axis = real_axis_trails(task) ? place : task->rank - 1 - place;
        for (int i = 0; i < self->axis[axis].stage_count; i++)
            plan->stage_axis[plan->stage_count++] = (uint8_t)axis;
    }
    plan->passes[0].stage_count = plan->stage_count;
}

static fftgen_status count_all_stages(expansion *self) {
    self->stage_count = 0;
    for (int axis = 0; axis < self->axes->task->rank; axis++) {
        int first;
        int end;
        schedule_axis(self->plan, axis, &first, &end);
        self->axis[axis].stage_count =
            self->axes->axis[axis].is_idle ? 0 : count_stages(self->plan, first, end);
        self->stage_count += self->axis[axis].stage_count;
    }
    if (self->stage_count > SCHEDULE_STAGES)
        return error_set(FFTGEN_INVALID, "it has over %d stages", SCHEDULE_STAGES);
    return FFTGEN_OK;
}

/* Takes the next stage of each axis that `axes=` lists. */
static void interleave_axes(expansion *self) {
    const schedule *plan = self->plan;
    stage_spec by_axis[SCHEDULE_STAGES];
    const stage_spec *next[PROBLEM_DIMS] = {NULL};
    for (int axis = 0, written = 0; axis < self->axes->task->rank; axis++) {
        next[axis] = by_axis + written;
        if (self->axis[axis].stage_count > 0)
            write_axis(self, axis, by_axis + written);
        written += self->axis[axis].stage_count;
    }
    for (int index = 0, stage = 0; index < plan->pass_count; index++) {
        for (int i = 0; i < plan->passes[index].stage_count; i++, stage++) {
            self->stages[stage] = *next[plan->stage_axis[stage]]++;
            self->stages[stage].pass = index;
        }
    }
}

static void find_spans(expansion *self) {
    int last_pass[PROBLEM_DIMS];
    for (int axis = 0; axis < PROBLEM_DIMS; axis++)
        last_pass[axis] = -1;
    for (int i = 0; i < self->plan->factor_count; i++)
        self->spans[i] = false;
    for (int i = 0; i < self->stage_count; i++) {
        const stage_spec *stage = &self->stages[i];
        int axis = self->plan->stage_axis[i];
        bool resumes = last_pass[axis] >= 0 && last_pass[axis] != stage->pass;
        self->axis[axis].is_split |= resumes;
        for (int pass = last_pass[axis] + 1; resumes && pass <= stage->pass; pass++)
            self->axis[axis].leaves_chip |=
                self->plan->passes[pass].option[OPTION_JOIN] != JOIN_CLUSTER;
        self->spans[stage->top] |= resumes && !stage->opens;
        last_pass[axis] = stage->pass;
    }
}

/* Decides which real axes are halved and folded. A factor that spans passes works in place between
 * them, where it could not read the frequency n - k in place of k. So it keeps all its
 * frequencies. */
static void find_folds(expansion *self) {
    const problem *task = self->axes->task;
    for (int axis = 0; axis < task->rank; axis++) {
        axis_plan *each = &self->axis[axis];
        if (each->real_factor < 0)
            continue;
        each->is_halved = !self->spans[each->real_factor];
        each->is_folded = !each->is_halved || self->plan->factors[each->real_factor].length <
                                                  self->axes->axis[axis].length;
        /* An even length can use real(), which needs no folding. */
        each->is_compact = each->is_folded && !each->is_split &&
                           self->axes->axis[axis].length % 2 && task->kind <= KIND_C2R &&
                           problem_is_frugal(task);
    }
}

/* Whether a thread ends the stage with just the values that its mirror image would start with. */
static bool is_own_mirror(const expansion *self, const stage_spec *stage) {
    const factor *top = &self->plan->factors[stage->top];
    if (stage->top == self->axis[top->axis].real_factor && self->axis[top->axis].is_halved)
        return stage->butterflies == 0;
    return method_of(top)->ends_as_it_starts;
}

fftgen_status expand_stages(const problem_axes *axes, schedule *plan, expansion *self) {
    self->axes = axes;
    self->plan = plan;
    for (int axis = 0; axis < PROBLEM_DIMS; axis++)
        self->axis[axis] = (axis_plan){.real_factor = -1};
    TRY(check_factors(self));
    TRY(count_all_stages(self));
    if (plan->stage_count == 0 && plan->pass_count == 1)
        order_axes_by_default(self, plan);
    TRY(check_passes(self));
    interleave_axes(self);
    find_spans(self);
    find_folds(self);
    TRY(check_stages(self));
    self->turns_in_registers = is_own_mirror(self, &self->stages[self->stage_count - 1]);
    return FFTGEN_OK;
}

fftgen_status expand_schedule(const problem_axes *axes, schedule *plan, expansion *self) {
    TRY(expand_stages(axes, plan, self));
    expand_passes(self);
    expand_kernels(self);
    expand_scratch(self);
    return FFTGEN_OK;
}
