/* Small changes to a schedule, for a search that measures. */
#include "gen/planner/planner.h"

typedef struct {
    const setting *where;
    const schedule *plan;
    ranking *near;
    bool may_waste; /* since the schedule itself does */
} neighbourhood;

static void offer(const neighbourhood *self, schedule *changed) {
    double trips;
    workload work;
    if (fit_schedule(self->where, changed, &trips) == FFTGEN_OK &&
        workload_of(self->where, changed, &work) == FFTGEN_OK &&
        (self->may_waste || !workload_is_wasteful(&work)))
        ranking_offer(self->near, changed, trips);
}

static void offer_option(const neighbourhood *self, int index, option_id id, int value) {
    const option_spec *spec = &schedule_options[id];
    if (value == self->plan->passes[index].option[id] || value < spec->least || value > spec->most)
        return;
    schedule changed = *self->plan;
    changed.passes[index].option[id] = value;
    offer(self, &changed);
}

/* Leaves the threads of a pass's kernel to be fitted again, and with `all` its lines too. */
static void reopen(schedule *plan, int index, bool all) {
    int first;
    int end;
    schedule_kernel(plan, index, &first, &end);
    for (index = first; index < end; index++) {
        int *option = plan->passes[index].option;
        option[OPTION_THREADS] = option[OPTION_RESIDENT] = OPTION_OPEN;
        option[OPTION_LAG] = option[OPTION_AHEAD] = OPTION_OPEN;
        if (all)
            option[OPTION_RUN] = option[OPTION_LINES] = option[OPTION_EXCHANGE] = OPTION_OPEN;
    }
}

static void vary_lines(const neighbourhood *self, int first, int end, int times, int over) {
    schedule changed = *self->plan;
    for (int index = first; index < end; index++) {
        int *lines = &changed.passes[index].option[OPTION_LINES];
        int scaled = (*lines * times + over - 1) / over;
        if (scaled == *lines || scaled > schedule_options[OPTION_LINES].most)
            return;
        *lines = scaled;
    }
    reopen(&changed, first, false);
    offer(self, &changed);
}

static void vary_width(const neighbourhood *self, int first, int width) {
    schedule changed = *self->plan;
    changed.passes[first].option[OPTION_WIDTH] = width;
    reopen(&changed, first, true);
    if (width > 1 && width <= schedule_options[OPTION_WIDTH].most)
        offer(self, &changed);
}

static void vary_kernel(const neighbourhood *self, const kernel_view *kernel) {
    const fftgen_profile *device = &self->where->device;
    int first;
    int end;
    schedule_kernel(self->plan, kernel->spec->options, &first, &end);
    const int *option = self->plan->passes[first].option;
    int choices[MOST_THREAD_CHOICES];
    for (int i = fit_thread_choices(kernel, choices); i-- > 0;) {
        schedule changed = *self->plan;
        changed.passes[first].option[OPTION_THREADS] = choices[i];
        changed.passes[first].option[OPTION_RESIDENT] = 0;
        if (choices[i] != option[OPTION_THREADS])
            offer(self, &changed);
    }
    static const int ratios[][2] = {{2, 1}, {1, 2}, {3, 2}, {2, 3}};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        vary_lines(self, first, end, ratios[i][0], ratios[i][1]);
        for (int index = first; kernel->count > 1 && i < 2 && index < end; index++)
            vary_lines(self, index, index + 1, ratios[i][0], ratios[i][1]);
        offer_option(self, first, OPTION_RUN, option[OPTION_RUN] * ratios[i][0] / ratios[i][1]);
        if (kernel->spec->join == JOIN_L2)
            offer_option(self, first, OPTION_LAG, option[OPTION_LAG] * ratios[i][0] / ratios[i][1]);
    }
    for (int index = first; index < end; index++) {
        const pass *each = &self->plan->passes[index];
        offer_option(self, index, OPTION_TWIDDLES, !each->option[OPTION_TWIDDLES]);
    }
    vary_width(self, first, 2 * option[OPTION_WIDTH]);
    vary_width(self, first, option[OPTION_WIDTH] / 2);
    kernel_needs needs;
    kernel_needs_of(kernel, &needs);
    for (int step = -1; step <= 1 && needs.shared_bytes > 0; step += 2)
        offer_option(self, first, OPTION_EXCHANGE, option[OPTION_EXCHANGE] + step);
    if (device->architecture == 0)
        return;
    int blocks = kernel_resident(kernel, &needs);
    int step = 1 + blocks / 6;
    for (int resident = blocks - step; resident <= blocks + step; resident += step)
        offer_option(self, first, OPTION_RESIDENT, resident);
    offer_option(self, first, OPTION_CACHE, !option[OPTION_CACHE]);
    int ahead = option[OPTION_AHEAD];
    offer_option(self, first, OPTION_AHEAD, ahead > 0 ? 0 : fit_prefetch_distance(kernel, blocks));
    offer_option(self, first, OPTION_AHEAD, ahead / 2);
}

static void offer_radices(const neighbourhood *self, int a, int b, int first, int second) {
    if (first == self->plan->factors[a].length || first < 2 || second < 2)
        return;
    schedule changed = *self->plan;
    changed.factors[a].length = first;
    changed.factors[b].length = second;
    for (int index = 0; index < changed.pass_count; index++)
        reopen(&changed, index, changed.pass_count > 1);
    offer(self, &changed);
}

/* Whether the factor before `index` is the last of a method's inner factors. */
static bool follows_nest(const schedule *plan, int index) {
    for (int i = 0; i < index - 1; i++) {
        if (factor_end(plan, i) == index)
            return true;
    }
    return false;
}

/* Two neighbouring radices trade places, or one hands a small factor to the other. */
static void vary_radices(const neighbourhood *self) {
    const factor *factors = self->plan->factors;
    for (int b = 1; b < self->plan->factor_count; b++) {
        int x = factors[b - 1].length;
        int y = factors[b].length;
        if (factors[b - 1].method != METHOD_BUTTERFLY || factors[b].method != METHOD_BUTTERFLY ||
            factors[b - 1].axis != factors[b].axis || x == 1 || y == 1 ||
            follows_nest(self->plan, b))
            continue;
        offer_radices(self, b - 1, b, y, x);
        for (int p = 2; p <= 5; p++) {
            if (x % p == 0)
                offer_radices(self, b - 1, b, x / p, y * p);
            if (y % p == 0)
                offer_radices(self, b - 1, b, x * p, y / p);
        }
    }
}

static void vary_join(const neighbourhood *self, int index) {
    for (int join = JOIN_LAUNCH; join <= JOIN_CLUSTER; join++) {
        schedule changed = *self->plan;
        if (join == changed.passes[index].option[OPTION_JOIN])
            continue;
        changed.passes[index].option[OPTION_JOIN] = join;
        reopen(&changed, index - 1, true);
        reopen(&changed, index, true);
        offer(self, &changed);
    }
}

static void vary_pairings(const neighbourhood *self, const expansion *expanded) {
    for (int index = 1; index < expanded->stage_count; index++) {
        if (!stages_can_pair(expanded, index))
            continue;
        schedule changed = *self->plan;
        changed.stage_merged[index] = !changed.stage_merged[index];
        reopen(&changed, expanded->stages[index].pass, true);
        offer(self, &changed);
    }
}

void plan_neighbours(const setting *where, const schedule *plan, ranking *near) {
    schedule own = *plan;
    workload work;
    if (workload_of(where, &own, &work) != FFTGEN_OK)
        return;
    neighbourhood self = {where, &own, near, workload_is_wasteful(&work)};
    for (int index = 0; index < work.expanded.own_kernels; index++) {
        kernel_view kernel = kernel_at(&work, index);
        vary_kernel(&self, &kernel);
    }
    vary_radices(&self);
    vary_pairings(&self, &work.expanded);
    for (int index = 1; index < own.pass_count; index++)
        vary_join(&self, index);
}
