/* Tuning a convolution at several periods. Each is a problem of its own, with its own wisdom. */
#include "tune/search.h"

#include <math.h>

#define MOST_OTHERS 3     /* periods that are tuned beside the problem's own */
#define MOST_LENGTHS 12   /* along one axis */
#define SHORTEST_BLOCK 16 /* for overlap-save */
#define MOST_BLOCKS 8

typedef struct {
    problem task;
    double trips; /* the cost model's */
} prospect;

/* The other periods that the model expects the most of, the best first. */
typedef struct {
    const job *given;
    prospect items[MOST_OTHERS];
    int count;
} shortlist;

/* The lengths worth a thought along an axis: powers of two that leave over half of each period to
 * overlap-save, and the least 2^a times 1, 3, 5 or 7 that take the axis whole. */
static int list_lengths(problem task, int axis, int64_t lengths[MOST_LENGTHS]) {
    int64_t taps = task.filter.shape[axis];
    int64_t *period = &task.filter.period[axis];
    int64_t full = task.shape[axis] + taps - 1;
    int count = 0;
    for (*period = SHORTEST_BLOCK; *period < full && count < MOST_BLOCKS; *period *= 2) {
        if (*period >= 2 * taps && !problem_period_suffices(&task, axis))
            lengths[count++] = *period;
    }
    for (int64_t odd = 1; odd <= 7; odd += 2) {
        *period = 2 * odd;
        while (*period < full && (*period < taps || !problem_period_suffices(&task, axis)))
            *period *= 2;
        lengths[count++] = *period;
    }
    return count;
}

static bool have_same_period(const problem *a, const problem *b) {
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->filter.period[axis] != b->filter.period[axis])
            return false;
    }
    return true;
}

/* INFINITY if the problem cannot have that period, as when it would overlap-save in place. */
static double estimate(const job *given, const problem *task) {
    job other = *given;
    text words = {0};
    problem_print(task, &words);
    fftgen_status status = problem_parse(text_string(&words), &other.problem);
    text_free(&words);
    generate_request request = job_request(&other, NULL);
    candidate_list list;
    if (status != FFTGEN_OK || generate_candidates(&request, 1, &list) != FFTGEN_OK)
        return INFINITY;
    double trips = list.items[0].trips;
    candidate_list_free(&list);
    return trips;
}

static void offer(shortlist *self, const problem *task) {
    bool is_known = have_same_period(task, &self->given->problem);
    for (int i = 0; i < self->count; i++)
        is_known = is_known || have_same_period(task, &self->items[i].task);
    double trips = is_known ? INFINITY : estimate(self->given, task);
    if (isinf(trips) || (self->count == MOST_OTHERS && trips >= self->items[self->count - 1].trips))
        return;
    self->count += self->count < MOST_OTHERS;
    int place = self->count - 1;
    for (; place > 0 && self->items[place - 1].trips > trips; place--)
        self->items[place] = self->items[place - 1];
    self->items[place] = (prospect){*task, trips};
}

/* Varies one axis at a time, and keeps its best length for the axes after it. */
static void fill_shortlist(shortlist *self) {
    problem leader = self->given->problem;
    double own_trips = estimate(self->given, &leader);
    for (int axis = 0; axis < leader.rank; axis++) {
        int64_t lengths[MOST_LENGTHS];
        int count = list_lengths(leader, axis, lengths);
        for (int i = 0; i < count; i++) {
            problem task = leader;
            task.filter.period[axis] = lengths[i];
            offer(self, &task);
        }
        if (self->count > 0 && self->items[0].trips < own_trips)
            leader = self->items[0].task;
    }
}

/* The fastest so far. Every search overwrites the rig's texts, so this has its own. */
typedef struct {
    fftgen_report report;
    problem task;
    text schedule;
    text default_schedule;
} outcome;

/* The default stays that of the problem's own period, so the gain includes the period's. */
static void take_if_faster(outcome *self, const problem *task, const fftgen_report *report) {
    fftgen_report *best = &self->report;
    best->timed += report->timed;
    best->skipped += report->skipped;
    if (!report->ok || report->trips >= best->trips)
        return;
    self->task = *task;
    text_free(&self->schedule);
    text_printf(&self->schedule, "%s", report->schedule);
    best->error = report->error;
    best->bound = report->bound;
    best->seconds = report->seconds;
    best->copy_seconds = report->copy_seconds;
    best->trips = report->trips;
    best->copies = report->copies;
}

/* A period that fails is passed over, as a schedule is. */
static fftgen_status tune_others(fftgen_rig *rig, const job *given, outcome *best) {
    shortlist others = {.given = given};
    fill_shortlist(&others);
    for (int i = 0; i < others.count; i++) {
        job other = *given;
        other.problem = others.items[i].task;
        other.options.schedule = NULL;
        fftgen_report report = FFTGEN_REPORT_INIT;
        fftgen_status status = search_as_tool(rig, &other, &report);
        take_if_faster(best, &other.problem, &report);
        if (status == FFTGEN_WRONG_RESULT || status == FFTGEN_UNSUPPORTED)
            options_warn(&given->options, "another period is skipped: %s", fftgen_error());
        else
            TRY(status);
    }
    return FFTGEN_OK;
}

static fftgen_status fill_report(fftgen_rig *rig, const outcome *best, const problem *written,
                                 fftgen_report *report) {
    problem winner = *written;
    winner.filter = best->task.filter;
    text words = {0};
    problem_print(&winner, &words);
    bool has_failed = words.failed || best->schedule.failed || best->default_schedule.failed;
    *report = best->report;
    fftgen_status status =
        has_failed ? error_no_memory() : rig_keep(&rig->problem, words.data, &report->problem);
    text_free(&words);
    TRY(status);
    TRY(rig_keep(&rig->schedule, best->schedule.data, &report->schedule));
    return rig_keep(&rig->default_schedule, best->default_schedule.data, &report->default_schedule);
}

static fftgen_status tune_periods(fftgen_rig *rig, job *tuned, fftgen_report *report) {
    const problem written = tuned->problem; /* before it is given a batch */
    TRY(search_as_tool(rig, tuned, report));
    if (!problem_is_convolution(&written))
        return FFTGEN_OK;
    outcome best = {.report = *report, .task = tuned->problem};
    text_printf(&best.schedule, "%s", report->schedule);
    text_printf(&best.default_schedule, "%s", report->default_schedule);
    fftgen_status status = tune_others(rig, tuned, &best);
    fftgen_status filled = fill_report(rig, &best, &written, report);
    text_free(&best.schedule);
    text_free(&best.default_schedule);
    return filled ? filled : status;
}

fftgen_status fftgen_tune_periods(fftgen_rig *rig, const char *words,
                                  const fftgen_tool_options *options, fftgen_report *report) {
    return rig_run(rig, tune_periods, words, options, report);
}
