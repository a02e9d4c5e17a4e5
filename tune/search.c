/* The search: time the cost model's best-ranked schedules, then climb from the leaders to their
 * neighbours until the budget is spent. tune/field.c builds them, and tune/contest.c races them. */
#include "tune/search.h"

#include "tune/contest.h"
#include "tune/wisdom.h"

#include <math.h>

#define MOST_RANKED 2000
/* Shares of the budget. */
#define BEFORE_CLIMBING 0.3
#define FOR_VERIFYING 0.15
#define FOR_THE_FINAL 0.04
#define LEAST_FOR_TIMING 0.25
/* Leaders this close to the best are climbed from, and a neighbour's place in the model's order
 * counts for this much against its parent's time. */
#define WORTH_CLIMBING 1.03
#define COST_OF_A_PLACE 0.002
/* Nothing beats a copy, so once a fair spread has been tried a search may stop this near to one. */
#define AT_THE_FLOOR 1.004
#define FAIR_SPREAD 40

enum { SEED_RECORDED, SEED_GIVEN, SEED_MODEL, SEED_COUNT };

typedef struct {
    const job *job;
    field field;
    contest contest;
    entrant *seeds[SEED_COUNT];
    double start;
    double budget;
    double deadline; /* of everything but the final */
    bool is_interrupted;
} search;

static fftgen_status enter_seed(search *self, int which, const char *schedule) {
    generate_request request = job_request(self->job, schedule);
    text whole = {0};
    fftgen_status status = generate_schedule(&request, &whole);
    if (status == FFTGEN_OK)
        status = field_enter(&self->field, text_string(&whole), 0, FROM_SEED, which,
                             &self->seeds[which]);
    text_free(&whole);
    return status;
}

static fftgen_status enter_seeds(search *self) {
    text recorded = {0};
    wisdom_match match = WISDOM_ABSENT;
    fftgen_status status = wisdom_find(self->job, self->job->problem.batch[0], &recorded, &match);
    if (status == FFTGEN_OK && match != WISDOM_ABSENT)
        status = enter_seed(self, SEED_RECORDED, text_string(&recorded));
    text_free(&recorded);
    if (status == FFTGEN_OK && self->job->options.schedule)
        status = enter_seed(self, SEED_GIVEN, self->job->options.schedule);
    return status;
}

/* Enters the model's ranking, whose first is a seed, or with a `parent` its neighbours. */
static fftgen_status enter_list(search *self, const entrant *parent) {
    generate_request request = job_request(self->job, parent ? parent->schedule : NULL);
    size_t limit = (size_t)fmin(32 + 4 * self->budget * self->field.builder_count, MOST_RANKED);
    candidate_list list = {0};
    fftgen_status status =
        parent ? generate_neighbours(&request, &list) : generate_candidates(&request, limit, &list);
    if (status == FFTGEN_OK && !parent)
        status =
            field_enter_default(&self->field, &list.items[0], SEED_MODEL, &self->seeds[SEED_MODEL]);
    double base = parent ? parent->seconds : 1;
    for (size_t i = 0; i < list.count && status == FFTGEN_OK; i++)
        status = field_enter(&self->field, list.items[i].schedule, list.items[i].trips,
                             parent ? FROM_NEIGHBOUR : FROM_RANKING,
                             base * (1 + COST_OF_A_PLACE * (double)i), NULL);
    candidate_list_free(&list);
    return status;
}

/* The best leader whose neighbours are not entered yet. With builders idle, any leader will do. */
static entrant *next_parent(const search *self, bool is_idle) {
    const contest *race = &self->contest;
    double now = host_seconds();
    bool resumes = self->seeds[SEED_RECORDED] || self->seeds[SEED_GIVEN];
    if (now > self->deadline ||
        !(is_idle || resumes || now > self->start + BEFORE_CLIMBING * self->budget))
        return NULL;
    for (int i = 0; i < race->leader_count; i++) {
        entrant *leader = race->leaders[i];
        bool promising = i < 3 && leader->seconds <= WORTH_CLIMBING * race->leaders[0]->seconds;
        if (!leader->is_expanded && (promising || is_idle))
            return leader;
    }
    return NULL;
}

static bool is_interrupted(search *self) {
    const fftgen_tool_options *options = &self->job->options;
    if (!self->is_interrupted && options->progress)
        self->is_interrupted =
            options->progress(options->context, host_seconds() - self->start, self->budget) != 0;
    return self->is_interrupted;
}

static bool is_over(const search *self) {
    const contest *race = &self->contest;
    for (int s = 0; s < SEED_COUNT; s++)
        if (self->seeds[s] && !self->seeds[s]->was_taken)
            return false;
    if (race->leader_count == 0)
        return false;
    bool is_bandwidth = self->job->profile.is_gpu && race->copy_seconds > 1e-4;
    return host_seconds() > self->deadline ||
           (is_bandwidth && race->timed >= FAIR_SPREAD && race->leaders[0]->is_verified &&
            race->leaders[0]->seconds <= AT_THE_FLOOR * race->copy_seconds);
}

static fftgen_status explore(search *self) {
    while (!is_interrupted(self) && !is_over(self)) {
        bool is_idle = false;
        entrant *built = field_take(&self->field, &is_idle);
        if (built)
            TRY(contest_admit(&self->contest, built));
        entrant *parent = next_parent(self, is_idle);
        if (parent) {
            parent->is_expanded = true;
            TRY(enter_list(self, parent));
        } else if (is_idle) {
            break;
        } else if (!built && self->job->profile.is_gpu) {
            TRY(contest_rematch(&self->contest));
        }
    }
    return FFTGEN_OK;
}

static fftgen_status run(search *self) {
    TRY(enter_seeds(self));
    TRY(enter_list(self, NULL));
    TRY(contest_prepare(&self->contest));
    /* The reference of a huge problem can take the whole budget, and some is left regardless. */
    self->deadline = fmax(self->deadline, host_seconds() + LEAST_FOR_TIMING * self->budget);
    field_set_deadline(&self->field, self->deadline);
    TRY(explore(self));
    field_close(&self->field);
    return contest_final(&self->contest, self->seeds, SEED_COUNT,
                         self->is_interrupted ? 0 : FOR_THE_FINAL * self->budget);
}

static const entrant *find_winner(const search *self) {
    for (int i = 0; i < self->contest.leader_count; i++)
        if (self->contest.leaders[i]->is_verified)
            return self->contest.leaders[i];
    return NULL;
}

static fftgen_status fill_report(const search *self, const entrant *winner, fftgen_report *report) {
    const contest *race = &self->contest;
    const entrant *model = self->seeds[SEED_MODEL];
    TRY(rig_keep(&race->rig->schedule, winner->schedule, &report->schedule));
    TRY(rig_keep(&race->rig->default_schedule, model->schedule, &report->default_schedule));
    report->batch = self->job->problem.batch[0];
    report->error = winner->error;
    report->bound = winner->bound;
    report->ok = 1;
    rig_report_times(&race->trial.bound, winner->seconds, race->copy_seconds, report);
    report->default_seconds = model->seconds;
    report->default_trips = model->seconds / race->copy_seconds;
    report->timed = race->timed;
    report->skipped = race->skipped;
    return FFTGEN_OK;
}

static fftgen_status conclude(const search *self, fftgen_status status, fftgen_report *report) {
    const entrant *winner = find_winner(self);
    const entrant *recorded = self->seeds[SEED_RECORDED];
    if (winner)
        TRY(fill_report(self, winner, report));
    /* What an earlier search found gives way only to a schedule that has raced it. */
    if (winner && (!recorded || recorded->was_taken))
        TRY(wisdom_record(self->job, winner->schedule, report->trips));
    if (status == FFTGEN_OK && self->is_interrupted)
        return error_set(FFTGEN_INTERRUPTED, "tuning was interrupted");
    if (status != FFTGEN_OK || winner)
        return status;
    const entrant *model = self->seeds[SEED_MODEL];
    return error_set(model->status == FFTGEN_OK ? FFTGEN_WRONG_RESULT : model->status,
                     "no schedule works; the default, '%s': %s", model->schedule,
                     text_string(&model->failure));
}

fftgen_status search_and_record(fftgen_rig *rig, const job *tuned, fftgen_report *report) {
    search self = {.job = tuned, .start = host_seconds()};
    self.budget = tuned->options.budget > 0 ? tuned->options.budget : FFTGEN_DEFAULT_BUDGET;
    self.deadline = self.start + (1 - 2 * FOR_THE_FINAL) * self.budget;
    self.contest =
        (contest){.rig = rig, .job = tuned, .verifying_allowance = FOR_VERIFYING * self.budget};
    fftgen_status status = field_start(&self.field, tuned, rig->device, self.deadline);
    if (status == FFTGEN_OK)
        status = run(&self);
    status = conclude(&self, status, report);
    trial_free(&self.contest.trial);
    field_free(&self.field);
    return status;
}

static fftgen_status tune(fftgen_rig *rig, job *tuned, fftgen_report *report) {
    TRY(rig_choose_batch(tuned));
    TRY(wisdom_prepare(tuned));
    return search_and_record(rig, tuned, report);
}

fftgen_status fftgen_tune(fftgen_rig *rig, const char *words, const fftgen_tool_options *options,
                          fftgen_report *report) {
    return rig_run(rig, tune, words, options, report);
}
