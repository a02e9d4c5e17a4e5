/* The search: cut the problem into passes, give each piece a factoring and each pass a style, try
 * the joins, and go over the factorings of the leaders once more. Every step asks the cost model.
 */
#include "gen/planner/planner.h"

#include "format/device/target.h"
#include "gen/planner/partition.h"
#include "gen/support/primes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXTRA_PASSES 2
#define PADDINGS 3
#define LEADERS 4
#define FIRST_FACTORINGS 5
#define CACHED_FACTORINGS 64
#define MOST_JOINED 4
/* A partition whose first estimate is so many times the best one's hardly ever wins in the end. */
#define HOPELESS 1.35

/* A partition, the schedule that it comes to, and its estimate. */
typedef struct {
    partition parts;
    double trips[SCHEDULE_PASSES]; /* of each kernel, at its first pass */
    double total;
    bool is_barred; /* for its workspace: it may still lead to one that is not */
    schedule plan;
} contender;

typedef struct {
    const setting *where;
    ranking *best;
    double cutoff;   /* a partition is dropped at so many times `unjoined` */
    double unjoined; /* the least estimate so far with a launch for each pass */
    bool may_waste;
    contender leaders[LEADERS];
    int leader_count;
    partition_list partitions;
    struct {
        int64_t length;
        bool is_real;
        factoring_list list;
    } factorings[CACHED_FACTORINGS];
    int factoring_count;
} search;

static const factoring_list *factorings_of(search *self, const piece *each) {
    int cached =
        self->factoring_count < CACHED_FACTORINGS ? self->factoring_count : CACHED_FACTORINGS;
    for (int i = 0; i < cached; i++) {
        if (self->factorings[i].length == each->length &&
            self->factorings[i].is_real == each->is_real)
            return &self->factorings[i].list;
    }
    int slot = self->factoring_count++ % CACHED_FACTORINGS;
    self->factorings[slot].length = each->length;
    self->factorings[slot].is_real = each->is_real;
    factoring_limits limits = limits_of(self->where);
    if (each->is_real && is_half_spectrum(&self->where->axes, each->axis, each->length))
        limits.half_spectrum = each->length;
    factorings_for(each->length, each->is_real, limits, &self->factorings[slot].list);
    return &self->factorings[slot].list;
}

/* Fits the kernels that hold a pass from `from` up to `to`; the others keep their options. */
static void evaluate(search *self, contender *each, int from, int to) {
    schedule before = each->plan;
    workload work;
    each->total = INFINITY;
    if (!partition_schedule(&self->where->axes, &each->parts, &each->plan) ||
        workload_of(self->where, &each->plan, &work) != FFTGEN_OK)
        return;
    each->total = 0;
    each->is_barred = !self->may_waste && workload_is_wasteful(&work);
    for (int number = 0; number < work.expanded.own_kernels; number++) {
        kernel_view kernel = kernel_at(&work, number);
        int first;
        int end;
        schedule_kernel(&each->plan, kernel.spec->options, &first, &end);
        bool is_kept = (end <= from || first >= to) && isfinite(each->trips[first]) &&
                       before.pass_count == each->plan.pass_count;
        for (int index = first; is_kept && index < end; index++)
            memcpy(each->plan.passes[index].option, before.passes[index].option,
                   sizeof before.passes[index].option);
        each->trips[first] = is_kept ? kernel_trips(&kernel) : fit_kernel(&kernel, &each->plan);
        each->total += each->trips[first];
    }
    if (!each->is_barred)
        ranking_offer(self->best, &each->plan, each->total);
}

/* Counts the kernels that do not fit, so that a contender can be mended one kernel at a time. */
static double score(const contender *each) {
    double sum = each->is_barred ? 1e6 : 0;
    for (int index = 0; index < each->parts.pass_count; index++) {
        if (each->parts.joins[index] == JOIN_LAUNCH)
            sum += isfinite(each->trips[index]) ? each->trips[index] : 1e9;
    }
    return sum;
}

static void try_change(search *self, contender *current, contender *changed, int from, int to) {
    for (int index = from; index < to; index++)
        changed->trips[index] = INFINITY;
    evaluate(self, changed, from, to);
    if (score(changed) < score(current))
        *current = *changed;
}

static void passes_of(const partition *parts, int index, int *from, int *to) {
    *from = parts->pieces[index].pass;
    *to = *from + 1;
    if (!parts->pieces[index].is_padded)
        return;
    for (int i = index + 1; i < parts->piece_count; i++)
        *to += parts->pieces[i].axis == parts->pieces[index].axis ? 2 : 0;
}

/* Staging only pays where threads would touch memory in short stretches. */
static int useful_styles(const search *self, contender *each, int pass) {
    workload work;
    if (isinf(each->total) || workload_of(self->where, &each->plan, &work) != FFTGEN_OK)
        return 0;
    int styles = each->parts.styles[pass];
    for (int i = 0; i < 2; i++) {
        const side_access *side = i ? &work.passes[pass].store : &work.passes[pass].load;
        bool is_short = side->threads.own * side->threads.lines * side->element_bytes < 128;
        bool is_ragged = side->threads.pitch * side->element_bytes % 32 != 0;
        styles |= is_short || (is_ragged && i) ? STYLE_STAGED_LOAD << i : 0;
    }
    for (int i = 0; i < each->parts.piece_count; i++) {
        const piece *part = &each->parts.pieces[i];
        if (part->pass == pass && part->is_padded)
            return 0;
        if (part->pass == pass && part->is_real && part->factoring.factors[0].method == METHOD_REAL)
            styles |= STYLE_PAIRED;
        if (part->pass == pass && i > 0 && part[-1].pass == pass &&
            !problem_is_trigonometric(self->where->task))
            styles |= STYLE_MERGED | STYLE_INTERLEAVED;
    }
    return styles;
}

static void improve(search *self, contender *current, int factorings) {
    for (int index = 0; index < current->parts.piece_count; index++) {
        int from;
        int to;
        passes_of(&current->parts, index, &from, &to);
        const factoring_list *list = factorings_of(self, &current->parts.pieces[index]);
        /* real() may rank low, but is the only factoring of an even length that works in place. */
        int rescues = current->is_barred ? factorings : 0;
        for (int i = 0; i < list->count; i++) {
            bool may_rescue = list->items[i].factors[0].method == METHOD_REAL && rescues-- > 0;
            if (i >= factorings && isfinite(current->trips[from]) && !may_rescue)
                continue;
            contender plain = *current;
            plain.parts.pieces[index].factoring = list->items[i];
            plain.parts.styles[from] = 0;
            try_change(self, current, &plain, from, to);
            int useful = useful_styles(self, &plain, from);
            /* Every subset of the useful styles. */
            for (int style = useful; style > 0; style = (style - 1) & useful) {
                contender styled = plain;
                styled.parts.styles[from] = (uint8_t)style;
                try_change(self, current, &styled, from, to);
            }
        }
    }
}

static void note_leader(search *self, const contender *each) {
    int place = self->leader_count;
    while (place > 0 && self->leaders[place - 1].total > each->total)
        place--;
    if (isinf(each->total) || each->is_barred || place == LEADERS)
        return;
    self->leader_count += self->leader_count < LEADERS;
    memmove(&self->leaders[place + 1], &self->leaders[place],
            (size_t)(self->leader_count - 1 - place) * sizeof(contender));
    self->leaders[place] = *each;
}

/* Fits a new kernel. One that leaves other passes their own may have to take in more lines. */
static void join_passes(search *self, contender *joined, int first, int end) {
    evaluate(self, joined, first, end);
    for (int bytes = 64; end - first < joined->parts.pass_count && bytes <= 128; bytes *= 2) {
        contender wider = *joined;
        wider.parts.widths[first] = (uint8_t)(bytes / self->where->point_bytes);
        try_change(self, joined, &wider, first, end);
    }
}

/* Tries every run of passes as one kernel, and then the passes after that run in the same way. */
static void try_joins(search *self, const contender *apart, int start) {
    const fftgen_profile *device = &self->where->device;
    int count = apart->parts.pass_count;
    note_leader(self, apart);
    for (int first = start; first + 1 < count && first < start + MOST_JOINED; first++) {
        for (int join = JOIN_L2; join <= JOIN_CLUSTER; join++) {
            bool has_it =
                join == JOIN_L2 ? device->progress && device->l2_bytes : device->cluster > 1;
            for (int end = first + 2; has_it && end <= count && end <= first + 3; end++) {
                contender joined = *apart;
                memset(joined.parts.joins + first + 1, join, (size_t)(end - first - 1));
                join_passes(self, &joined, first, end);
                if (joined.total < 1.25 * apart->total ||
                    (apart->is_barred && !joined.is_barred && isfinite(joined.total)))
                    try_joins(self, &joined, count > 2 * MOST_JOINED ? count : end);
            }
        }
    }
}

static bool start_contender(search *self, const partition *parts, contender *each) {
    each->parts = *parts;
    each->plan.pass_count = 0;
    each->is_barred = false;
    for (int index = 0; index < parts->pass_count; index++)
        each->trips[index] = INFINITY;
    for (int index = 0; index < parts->piece_count; index++) {
        const factoring_list *list = factorings_of(self, &parts->pieces[index]);
        if (list->count == 0)
            return false;
        each->parts.pieces[index].factoring = list->items[0];
    }
    return true;
}

/* A problem that takes a small part of a block, and is near a copy already, needs no more. */
static bool is_good_enough(const search *self) {
    return self->leader_count > 0 && self->leaders[0].plan.pass_count == 1 &&
           (self->leaders[0].total < 1.15 || !self->where->device.is_gpu);
}

static void search_splits(search *self, const int64_t *padded) {
    int last = SCHEDULE_PASSES;
    for (int passes = 1; passes <= last && !is_good_enough(self); passes++) {
        split_into(self->where, padded, passes, &self->partitions);
        for (int i = 0; i < self->partitions.count && (passes < 5 || i < 3); i++) {
            contender each;
            if (!start_contender(self, &self->partitions.items[i], &each))
                continue;
            evaluate(self, &each, 0, passes);
            if (isinf(each.total) || each.total <= self->cutoff * self->unjoined) {
                improve(self, &each, FIRST_FACTORINGS);
                if (isinf(each.total))
                    continue;
                self->unjoined = fmin(self->unjoined, each.is_barred ? INFINITY : each.total);
                try_joins(self, &each, 0);
            }
            last = passes + EXTRA_PASSES < last ? passes + EXTRA_PASSES : last;
        }
    }
}

/* The lengths of the convolutions over several passes: with `choice` 0, only for the axes that have
 * no other way. False if this choice gives nothing that an earlier one did not. */
static bool choose_padding(const setting *where, int choice, int64_t *padded) {
    int64_t capacity = limits_of(where).capacity;
    bool is_new = choice == 0;
    for (int axis = 0; axis < where->task->rank; axis++) {
        int64_t n = where->axes.axis[axis].length;
        int64_t p = largest_prime_factor(n);
        bool must = least_points(p, false) + 1 > capacity && p > LARGEST_RADIX;
        bool may = p > LARGEST_RADIX && 8 * p > capacity && choice > 0;
        int64_t lengths[PADDINGS];
        int count = must || may
                        ? methods[spanning_method()]->inner_lengths(
                              n, is_half_spectrum(&where->axes, axis, n), 4 * n, PADDINGS, lengths)
                        : 0;
        padded[axis] = count > 0 ? lengths[(choice - !must) % count] : 0;
        is_new = is_new || (count > 0 && choice - !must < count);
    }
    return is_new;
}

static fftgen_status no_schedule(const setting *where) {
    return error_set(FFTGEN_UNSUPPORTED, "no schedule of up to %d passes fits the limits of %s",
                     SCHEDULE_PASSES, where->device.name);
}

static fftgen_status search_once(const setting *where, double cutoff, bool may_waste,
                                 ranking *best) {
    search *self = malloc(sizeof *self);
    if (!self)
        return error_no_memory();
    self->where = where;
    self->best = best;
    self->cutoff = cutoff;
    self->unjoined = INFINITY;
    self->may_waste = may_waste;
    self->leader_count = 0;
    self->factoring_count = 0;
    for (int choice = 0; choice < PADDINGS; choice++) {
        int64_t padded[PROBLEM_DIMS];
        if (choose_padding(where, choice, padded))
            search_splits(self, padded);
    }
    for (int i = 0; i < self->leader_count; i++)
        improve(self, &self->leaders[i],
                self->leaders[i].plan.pass_count == 1 ? MOST_FACTORINGS : MOST_FACTORINGS / 3);
    free(self);
    return FFTGEN_OK;
}

static fftgen_status run_search(const setting *where, double cutoff, ranking *best) {
    TRY(search_once(where, cutoff, false, best));
    if (best->count == 0 && problem_is_frugal(where->task))
        TRY(search_once(where, cutoff, true, best));
    return best->count > 0 ? FFTGEN_OK : no_schedule(where);
}

fftgen_status plan_shortlist(const setting *where, ranking *best) {
    setting impatient = *where;
    impatient.weighs_compiling = true;
    return run_search(&impatient, HOPELESS, best);
}

fftgen_status plan_search(const setting *where, ranking *best) {
    ranked choice;
    TRY(plan_shortlist(where, &(ranking){&choice, 0, 1}));
    TRY(fit_schedule(where, &choice.plan, &choice.trips));
    if (best->capacity > 1)
        TRY(run_search(where, INFINITY, best));
    ranking_put_first(best, &choice);
    return FFTGEN_OK;
}

static int draw(uint64_t *state, int count) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((*state >> 33) % (uint64_t)count);
}

static bool draw_schedule(search *self, uint64_t *state, int passes, schedule *plan) {
    int64_t padded[PROBLEM_DIMS];
    choose_padding(self->where, draw(state, PADDINGS), padded);
    self->partitions.count = 0;
    for (; passes <= SCHEDULE_PASSES && self->partitions.count == 0; passes++)
        split_into(self->where, padded, passes, &self->partitions);
    if (self->partitions.count == 0)
        return false;
    partition *parts = &self->partitions.items[draw(state, self->partitions.count)];
    for (int index = 0; index < parts->piece_count; index++) {
        const factoring_list *list = factorings_of(self, &parts->pieces[index]);
        if (list->count == 0)
            return false;
        parts->pieces[index].factoring = list->items[draw(state, list->count)];
    }
    for (int index = 0; index < parts->pass_count; index++) {
        int offered = draw(state, STYLES);
        parts->styles[index] = (uint8_t)(offered & draw(state, STYLES));
        parts->joins[index] = (uint8_t)(index > 0 ? draw(state, 3) : JOIN_LAUNCH);
        if (parts->joins[index] != JOIN_LAUNCH && parts->joins[index - 1] == JOIN_LAUNCH)
            parts->widths[index - 1] = (uint8_t)(4 * draw(state, 3));
    }
    if (!partition_schedule(&self->where->axes, parts, plan))
        return false;
    /* The usual distance is past the end of a small batch. */
    int ahead = target_of(self->where->device.target)->can_prefetch ? draw(state, 3) : 0;
    plan->passes[0].option[OPTION_AHEAD] = ahead > 0 ? ahead : OPTION_OPEN;
    double trips;
    return fit_schedule(self->where, plan, &trips) == FFTGEN_OK;
}

fftgen_status plan_at_random(const setting *where, uint64_t seed, schedule *plan) {
    ranking near;
    TRY(ranking_create(&near, 64));
    search *self = calloc(1, sizeof *self);
    fftgen_status status = self ? FFTGEN_OK : error_no_memory();
    uint64_t state = hash_bytes(HASH_START, &seed, sizeof seed);
    bool is_drawn = false;
    for (int attempt = 0; self && !is_drawn && attempt < 50; attempt++) {
        self->where = where;
        is_drawn = draw_schedule(self, &state, 1 + draw(&state, 5) / 2, plan);
    }
    /* Where almost no draw is valid, the walk starts from the model's choice. */
    if (self && !is_drawn)
        status = plan_search(where, &near);
    if (near.count > 0)
        *plan = near.items[0].plan;
    for (int step = 0; !status && step < 3; step++) {
        near.count = 0;
        plan_neighbours(where, plan, &near);
        if (near.count > 0)
            *plan = near.items[draw(&state, (int)near.count)].plan;
    }
    free(self);
    ranking_free(&near);
    return status;
}
