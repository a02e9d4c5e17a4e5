/* The rules that a schedule must keep, whatever the device. docs/schedules.md states them. */
#include "gen/schedule/expansion.h"

#include <inttypes.h>

#define MOST_MERGED (LARGEST_RADIX * LARGEST_RADIX)

/* It also finds each axis's real factor. */
fftgen_status check_factors(expansion *self) {
    const schedule *plan = self->plan;
    int rank = self->axes->task->rank;
    int axes = plan->factors[plan->factor_count - 1].axis + 1;
    if (axes != rank)
        return error_set(FFTGEN_INVALID,
                         "the problem needs %d list%s of radices, joined by ';', not %d", rank,
                         rank == 1 ? "" : "s", axes);
    for (int axis = 0; axis < rank; axis++) {
        const axis_spec *spec = &self->axes->axis[axis];
        int first;
        int end;
        schedule_axis(plan, axis, &first, &end);
        int64_t product = factor_product(plan, first, end);
        if (product != spec->length)
            return error_set(FFTGEN_INVALID, "the radices multiply to %" PRId64 ", not %" PRId64,
                             product, spec->length);
        while (first < end && plan->factors[first].length == 1)
            first++;
        if (spec->form != FORM_COMPLEX && first < end)
            self->axis[axis].real_factor = first;
    }
    for (int i = 0; i < plan->factor_count; i++) {
        const factor *entry = &plan->factors[i];
        if (entry->method == METHOD_REAL && i != self->axis[entry->axis].real_factor)
            return error_set(FFTGEN_INVALID,
                             "real() can only be the first factor of an axis that is real");
        TRY(method_of(entry)->check(plan, i,
                                    is_half_spectrum(self->axes, entry->axis, entry->length)));
    }
    return FFTGEN_OK;
}

static fftgen_status check_axes(const expansion *self) {
    const schedule *plan = self->plan;
    const problem *task = self->axes->task;
    for (int index = 0; index < plan->pass_count; index++) {
        if (plan->passes[index].stage_count == 0)
            return error_set(FFTGEN_INVALID, "pass %d needs axes=, with one axis for each stage",
                             index + 1);
    }
    int listed[PROBLEM_DIMS] = {0};
    for (int i = 0; i < plan->stage_count; i++)
        listed[plan->stage_axis[i]]++;
    for (int axis = 0; axis < PROBLEM_DIMS; axis++) {
        if (listed[axis] != self->axis[axis].stage_count)
            return error_set(FFTGEN_INVALID, "axis %d has %d stages, but axes= lists it %d times",
                             axis, self->axis[axis].stage_count, listed[axis]);
    }
    int last = task->rank - 1;
    bool leads = real_axis_leads(task);
    for (int i = 0; (leads || real_axis_trails(task)) && i < listed[last]; i++) {
        if (plan->stage_axis[leads ? i : plan->stage_count - 1 - i] != last)
            return error_set(FFTGEN_INVALID, "the stages of the real axis must come %s",
                             leads ? "first" : "last");
    }
    return FFTGEN_OK;
}

fftgen_status check_passes(const expansion *self) {
    const schedule *plan = self->plan;
    TRY(check_axes(self));
    if (plan->passes[0].option[OPTION_JOIN] != JOIN_LAUNCH)
        return error_set(FFTGEN_INVALID, "the first pass has no pass before it to join");
    for (int index = 1; index < plan->pass_count; index++) {
        int join = plan->passes[index].option[OPTION_JOIN];
        int before = plan->passes[index - 1].option[OPTION_JOIN];
        if (join != JOIN_LAUNCH && before != JOIN_LAUNCH && join != before)
            return error_set(FFTGEN_INVALID, "one kernel cannot mix join=l2 and join=cluster");
    }
    return FFTGEN_OK;
}

static bool is_plain_radix(const expansion *self, const stage_spec *stage) {
    const factor *top = &self->plan->factors[stage->top];
    return top->method == METHOD_BUTTERFLY && stage->top != self->axis[top->axis].real_factor;
}

/* templates/algorithms/paired.lua needs a plain radix that is even, and the product of the other
 * factors in real() to be even too. */
bool stages_can_pair(const expansion *self, int index) {
    const stage_spec *before = &self->stages[index - 1];
    const stage_spec *after = &self->stages[index];
    const factor *top = &self->plan->factors[after->top];
    bool from_spectrum = self->axes->axis[top->axis].form == FORM_FROM_SPECTRUM;
    const stage_spec *butterfly = from_spectrum ? after : before;
    const stage_spec *pairing = from_spectrum ? before : after;
    if (before->top != after->top || pairing->butterflies > 0)
        return false;
    int sibling = after->top + 1;
    while (sibling < butterfly->leaf)
        sibling = factor_end(self->plan, sibling);
    return sibling == butterfly->leaf && butterfly->radix % 2 == 0 &&
           top->length / butterfly->radix % 4 == 0;
}

/* Checks the stage `index` against the one before. The stages of one factor must be consecutive,
 * and in one pass unless its method may span passes. */
static fftgen_status check_neighbours(const expansion *self, int index) {
    const stage_spec *before = &self->stages[index - 1];
    const stage_spec *after = &self->stages[index];
    const method *used = method_of(&self->plan->factors[before->top]);
    bool are_plain = is_plain_radix(self, before) && is_plain_radix(self, after) &&
                     !problem_is_trigonometric(self->axes->task);
    if (self->plan->stage_merged[index] && !are_plain && !stages_can_pair(self, index))
        return error_set(FFTGEN_INVALID,
                         "+ in axes= merges only plain complex radices of a Fourier transform, or "
                         "the pairing in real() with an even radix that leaves an even rest");
    if (before->closes)
        return FFTGEN_OK;
    if (after->top != before->top)
        return error_set(FFTGEN_INVALID, "the stages of %s() must come in a row", used->name);
    if (after->pass != before->pass && !used->may_span_passes)
        return error_set(FFTGEN_INVALID, "the stages of %s() must lie in one pass", used->name);
    return FFTGEN_OK;
}

/* Whether the stage `index` starts a pass that no cluster joins to the one before. */
static bool starts_apart(const expansion *self, int index) {
    if (index == 0 || index == self->stage_count)
        return true;
    int pass = self->stages[index].pass;
    return pass != self->stages[index - 1].pass &&
           self->plan->passes[pass].option[OPTION_JOIN] != JOIN_CLUSTER;
}

static fftgen_status check_boundary(const expansion *self, int index) {
    const problem *task = self->axes->task;
    const stage_spec *before = &self->stages[index - 1];
    const stage_spec *after = &self->stages[index];
    int spanning = self->spans[before->top] ? before->top : after->top;
    if (before->closes && self->spans[spanning] && !starts_apart(self, index))
        return error_set(FFTGEN_INVALID,
                         "a %s() that spans passes shares neither a pass nor a cluster with other "
                         "stages",
                         method_of(&self->plan->factors[spanning])->name);
    const stage_spec *real_side = real_axis_trails(task) ? after : before;
    int real_factor = self->axis[self->plan->factors[real_side->top].axis].real_factor;
    if (before->pass != after->pass && !problem_is_trigonometric(task) &&
        real_side->top < real_factor)
        return error_set(FFTGEN_INVALID, "real data cannot lie between two passes");
    return FFTGEN_OK;
}

/* Checks the axis of a cosine transform that has the stages from `first` up to `end`. Its first
 * stage gathers the samples and its last forms the results, not counting radices of 1 at its
 * ends. */
static fftgen_status check_cosine(expansion *self, int first, int end) {
    const schedule *plan = self->plan;
    int axis = plan->stage_axis[first];
    for (int i = first; i < end; i++) {
        if (plan->stage_axis[i] != axis)
            return error_set(FFTGEN_INVALID, "in a cosine or sine transform, the stages of an axis "
                                             "must come in a row");
    }
    int unpacks = first;
    int packs = end - 1;
    while (packs > unpacks && plan->factors[self->stages[packs].top].length == 1)
        packs--;
    while (unpacks < packs && plan->factors[self->stages[unpacks].top].length == 1)
        unpacks++;
    self->axis[axis].unpacks = unpacks;
    self->axis[axis].packs = packs;
    if (self->axis[axis].is_split && (unpacks > first || packs < end - 1 ||
                                      !starts_apart(self, first) || !starts_apart(self, end)))
        return error_set(FFTGEN_INVALID,
                         "in a cosine or sine transform, an axis that spans passes shares neither "
                         "a pass nor a cluster with another, and has no radix of 1 at an end");
    return FFTGEN_OK;
}

bool factor_reorders(const expansion *self, int index) {
    if (!problem_is_trigonometric(self->axes->task))
        return false;
    const axis_plan *axis = &self->axis[self->plan->factors[index].axis];
    for (int i = 0; i < self->stage_count; i++) {
        if (self->stages[i].top == index)
            return i < axis->unpacks || i > axis->packs;
    }
    return false;
}

static fftgen_status check_merges(const expansion *self) {
    for (int stage = 0, points = 1; stage < self->stage_count; stage++) {
        points = (self->plan->stage_merged[stage] ? points : 1) * self->stages[stage].radix;
        if (points > MOST_MERGED)
            return error_set(FFTGEN_INVALID, "+ in axes= merges over %d points", MOST_MERGED);
    }
    return FFTGEN_OK;
}

/* It also finds where a cosine transform's axes unpack and pack. */
fftgen_status check_stages(expansion *self) {
    for (int stage = 1; stage < self->stage_count; stage++)
        TRY(check_neighbours(self, stage));
    for (int stage = 1; stage < self->stage_count; stage++)
        TRY(check_boundary(self, stage));
    for (int stage = 0; problem_is_trigonometric(self->axes->task) && stage < self->stage_count;) {
        int end = stage + self->axis[self->plan->stage_axis[stage]].stage_count;
        TRY(check_cosine(self, stage, end));
        stage = end;
    }
    return check_merges(self);
}
