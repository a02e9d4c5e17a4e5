/* fftgen tune */
#include "cli/commands.h"
#include "cli/commands/survey.h"
#include "cli/support/progress.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    survey survey;
    char **problems;  /* each row's, with the fastest period if others were tried */
    char **schedules; /* each row's winner */
    mean before;
    mean after;
} tuning;

static int show_progress(void *context, double spent, double budget) {
    const survey *run = &((const tuning *)context)->survey;
    double total = budget * (double)run->list.count;
    double done = budget * (double)(run->row - run->list.rows) + (spent < budget ? spent : budget);
    progress_show(run->row->canonical, done / total, total - done);
    return interrupted();
}

static void show_candidate(void *context, const fftgen_candidate *candidate) {
    (void)context;
    progress_clear();
    if (candidate->failure)
        fprintf(stderr, "  skipped %s: %s\n", candidate->schedule, candidate->failure);
    else
        fprintf(stderr, "  %6.3f trips (model %5.2f) %3d runs %3d registers %4d spilt  %s\n",
                candidate->trips, candidate->estimate, (int)candidate->runs,
                (int)candidate->registers, (int)candidate->spill_bytes, candidate->schedule);
}

static void print_gain(double before, double after) {
    print_figure(before);
    print_figure(after);
    print_figure(after > 0 ? before / after : 0);
}

static fftgen_status show(void *context, const fftgen_report *report, json_t *object) {
    tuning *self = context;
    const survey *run = &self->survey;
    size_t index = (size_t)(run->row - run->list.rows);
    self->problems[index] = strdup(report->problem);
    self->schedules[index] = strdup(report->schedule);
    if (!self->problems[index] || !self->schedules[index])
        return error_no_memory();
    if (object && run->given->flags[FLAG_TRY_PERIODS])
        TRY(survey_extend(object, json_pack("{ss}", "problem", report->problem)));
    if (object)
        return survey_extend(
            object,
            json_pack("{so so so ss? so si si}", "trips", output_number(report->trips), "copies",
                      output_number(report->copies), "seconds", output_number(report->seconds),
                      "default_schedule", report->default_schedule, "default_trips",
                      output_number(report->default_trips), "timed", (int)report->timed, "skipped",
                      (int)report->skipped));
    if (report->default_trips > 0) {
        mean_add(&self->before, report->default_trips);
        mean_add(&self->after, report->trips);
    }
    if (run->shown == 0)
        printf("%-*s %9s %7s %7s %7s %5s %7s  %s\n", run->width, "problem", "batch", "default",
               "tuned", "gain", "timed", "skipped", "schedule");
    printf("%-*s %9" PRId64, run->width, report->problem, report->batch);
    print_gain(report->default_trips, report->trips);
    printf(" %5d %7d  %s\n", (int)report->timed, (int)report->skipped, report->schedule);
    return FFTGEN_OK;
}

static fftgen_status write_bundle(const tuning *self) {
    const survey *run = &self->survey;
    fftgen_emit_request request = FFTGEN_EMIT_REQUEST_INIT;
    request.problems = (const char *const *)self->problems;
    request.problem_count = run->list.count;
    request.schedules = (const char *const *)self->schedules;
    request.device = run->device;
    request.folder = run->given->flags[FLAG_OUTPUT];
    request.name = run->given->flags[FLAG_NAME];
    request.embed = run->given->flags[FLAG_EMBED] != NULL;
    request.cubin = 1;
    request.portable = 1;
    fftgen_status status = fftgen_emit(&request, &run->given->options);
    if (status == FFTGEN_OK && !run->as_json)
        printf("%s\n", request.folder);
    return status;
}

static bool is_row_of(const list_row *row, const fftgen_wisdom_entry *entry) {
    fftgen_problem_info listed = FFTGEN_PROBLEM_INFO_INIT;
    char key[FFTGEN_PROBLEM_BYTES];
    return fftgen_problem_print(row->words, NULL, FFTGEN_PROBLEM_KEY, key, sizeof key) ==
               FFTGEN_OK &&
           strcmp(key, entry->problem) == 0 &&
           fftgen_problem_describe(row->words, &listed) == FFTGEN_OK &&
           (!listed.has_batch || listed.batch == entry->batch);
}

/* Rows that this device has wisdom for go last, so that a run that was stopped goes on with those
 * that it did not reach. */
static void defer_row(void *context, const fftgen_wisdom_entry *entry) {
    survey *run = context;
    if (entry->built_in || strcmp(entry->target, fftgen_target_name(run->profile.target)) != 0 ||
        strncmp(entry->device, run->profile.name, strlen(run->profile.name)) != 0)
        return;
    list_row *rows = run->list.rows;
    for (size_t i = 0; i < run->list.count; i++)
        rows[i].is_deferred = rows[i].is_deferred || is_row_of(&rows[i], entry);
}

static int compare_rows(const void *left, const void *right) {
    const list_row *a = left;
    const list_row *b = right;
    if (a->is_deferred != b->is_deferred)
        return a->is_deferred - b->is_deferred;
    return (a->line > b->line) - (a->line < b->line);
}

static fftgen_status tune(tuning *self) {
    survey *run = &self->survey;
    /* Whatever is wrong with the wisdom, the tuner reports. */
    fftgen_tool_options quiet = run->options;
    quiet.warn = NULL;
    if (run->list.count > 1 && fftgen_wisdom_list(&quiet, defer_row, run) == FFTGEN_OK)
        qsort(run->list.rows, run->list.count, sizeof *run->list.rows, compare_rows);
    self->schedules = calloc(run->list.count, sizeof *self->schedules);
    self->problems = calloc(run->list.count, sizeof *self->problems);
    if (!self->schedules || !self->problems)
        return error_no_memory();
    run->options.context = self;
    run->options.progress = show_progress;
    run->options.candidate = run->given->flags[FLAG_VERBOSE] ? show_candidate : NULL;
    catch_interrupt();
    survey_tool *tool = run->given->flags[FLAG_TRY_PERIODS] ? fftgen_tune_periods : fftgen_tune;
    fftgen_status status = survey_run(run, tool, show, self);
    if (self->after.count > 1) {
        printf("%-*s", run->width + 10, "geometric mean");
        print_gain(mean_value(self->before), mean_value(self->after));
        putchar('\n');
    }
    TRY(status);
    TRY(survey_verdict(run));
    return run->given->flags[FLAG_OUTPUT] ? write_bundle(self) : FFTGEN_OK;
}

fftgen_status command_tune(const arguments *given) {
    if (given->flags[FLAG_EMBED] && !given->flags[FLAG_OUTPUT])
        return error_set(FFTGEN_INVALID, "tune --embed needs -o");
    tuning self = {.schedules = NULL};
    fftgen_status status = survey_open(&self.survey, given);
    if (status == FFTGEN_OK)
        status = tune(&self);
    for (size_t i = 0; self.schedules && self.problems && i < self.survey.list.count; i++) {
        free(self.problems[i]);
        free(self.schedules[i]);
    }
    free(self.problems);
    free(self.schedules);
    survey_close(&self.survey);
    return status;
}
