/* The search: time the cost model's best-ranked schedules and the leaders' neighbours until the
 * budget is spent. tune/forecast.c picks them, field.c builds them, and contest.c races them. */
#include "tune/search.h"

#include "plan/choice/choice.h"
#include "plan/wisdom/wisdom.h"
#include "tune/contest.h"

#include <math.h>
#include <string.h>

/* Shares of the budget. */
#define FOR_VERIFYING 0.15
#define FOR_THE_FINAL 0.04
#define LEAST_FOR_TIMING 0.25
/* The neighbours of leaders this close to the best are worth a forecast. */
#define WORTH_CLIMBING 1.06
/* No transform is faster than a copy. So once FAIR_SPREAD schedules are timed, a search stops if
 * the leader's time is within this factor of the copy's. */
#define AT_THE_FLOOR 1.004
#define FAIR_SPREAD 40

enum { NO_SEED = -1, SEED_RECORDED, SEED_GIVEN, SEED_MODEL, SEED_COUNT };

typedef struct {
    const job *job;
    forecast forecast;
    field field;
    contest contest;
    entrant *seeds[SEED_COUNT];
    double start;
    double budget;
    double deadline; /* of everything but the final */
    bool is_interrupted;
} search;

static fftgen_status enter(search *self, prospect *chosen, entrant_role role, entrant **entered) {
    TRY(forecast_choose(&self->forecast, chosen));
    TRY(field_enter(&self->field, &chosen->subject, role, entered));
    (*entered)->prospect = chosen;
    return FFTGEN_OK;
}

/* Adds a list to the forecast and frees it. Its first schedule becomes `seed`. */
static fftgen_status consider(search *self, candidate_list *list, int seed) {
    prospect *first = NULL;
    fftgen_status status = FFTGEN_OK;
    for (size_t i = 0; i < list->count && status == FFTGEN_OK; i++)
        status = forecast_add(&self->forecast, &list->items[i], i == 0 ? &first : NULL);
    candidate_list_free(list);
    if (status != FFTGEN_OK || seed == NO_SEED || !first)
        return status;
    return enter(self, first, seed == SEED_MODEL ? DEFAULT_SEED : SEED, &self->seeds[seed]);
}

static fftgen_status enter_seed(search *self, int which, const char *schedule) {
    generate_request request = job_request(self->job, schedule);
    candidate_list list;
    TRY(generate_candidates(&request, SIZE_MAX, &list));
    return consider(self, &list, which);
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
    return status == FFTGEN_OK ? enter_seed(self, SEED_MODEL, NULL) : status;
}

static fftgen_status expand(search *self, entrant *parent) {
    parent->is_expanded = true;
    generate_request request = job_request(self->job, parent->schedule);
    candidate_list list;
    TRY(generate_neighbours(&request, &list));
    return consider(self, &list, NO_SEED);
}

/* Considers the neighbours of the close leaders, or of all if nothing else is left. */
static fftgen_status climb(search *self, bool from_all) {
    const contest *race = &self->contest;
    for (int i = 0; i < race->leader_count; i++) {
        entrant *leader = race->leaders[i];
        if (!leader->is_expanded &&
            (from_all || leader->seconds <= WORTH_CLIMBING * race->leaders[0]->seconds))
            TRY(expand(self, leader));
    }
    return FFTGEN_OK;
}

static fftgen_status feed_builders(search *self) {
    while (field_has_room(&self->field)) {
        prospect *next = forecast_best(&self->forecast);
        if (!next) {
            TRY(climb(self, true));
            next = forecast_best(&self->forecast);
        }
        if (!next)
            break;
        entrant *entered = NULL;
        TRY(enter(self, next, CHALLENGER, &entered));
    }
    return FFTGEN_OK;
}

static fftgen_status admit(search *self, entrant *built) {
    TRY(contest_admit(&self->contest, built));
    /* The default seed is replaced by another schedule if it spills. Its time then says nothing
     * about its prospect. */
    bool is_other = strcmp(built->schedule, built->prospect->subject.schedule) != 0;
    bool is_timed = built->seconds > 0 && !is_other;
    built->is_expanded = built->is_expanded && !is_other;
    built->prospect->trips = is_timed ? built->seconds / self->contest.copy_seconds : INFINITY;
    return climb(self, false);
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
        TRY(feed_builders(self));
        bool is_idle = false;
        entrant *built = field_take(&self->field, &is_idle);
        if (built)
            TRY(admit(self, built));
        else if (is_idle)
            break;
        else if (self->job->profile.is_gpu)
            TRY(contest_rematch(&self->contest));
    }
    return FFTGEN_OK;
}

static fftgen_status run(search *self) {
    TRY(enter_seeds(self));
    for (int s = 0; s < SEED_COUNT; s++)
        if (self->seeds[s])
            TRY(expand(self, self->seeds[s]));
    TRY(feed_builders(self));
    TRY(contest_prepare(&self->contest));
    /* Computing a huge problem's reference can use up the budget, so extend the deadline to leave
     * some time for timing. */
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
    /* Wisdom is replaced only if its schedule took part in this search. */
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
    self.forecast.error = &calibration_for(tuned->profile.architecture)->error;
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
    forecast_free(&self.forecast);
    return status;
}

fftgen_status search_as_tool(fftgen_rig *rig, job *tuned, fftgen_report *report) {
    TRY(rig_choose_batch(tuned));
    TRY(wisdom_prepare(tuned));
    fftgen_status status = search_and_record(rig, tuned, report);
    if (report->ok)
        TRY(choice_follow_tuning(rig->device, tuned));
    return status;
}

fftgen_status fftgen_tune(fftgen_rig *rig, const char *words, const fftgen_tool_options *options,
                          fftgen_report *report) {
    return rig_run(rig, search_as_tool, words, options, report);
}
