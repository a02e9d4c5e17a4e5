/* Taking a list of problems one by one on a device. */
#include "cli/commands/survey.h"

#include "cli/run/extras.h"
#include "cli/support/progress.h"
#include "format/support/error.h"

#include <math.h>
#include <stdio.h>

fftgen_status survey_open(survey *self, const arguments *given) {
    *self = (survey){.given = given,
                     .options = given->options,
                     .profile = FFTGEN_PROFILE_INIT,
                     .as_json = given->flags[FLAG_JSON] != NULL};
    TRY(list_read(given, &self->list));
    self->width = list_width(&self->list);
    TRY(fftgen_device_open(given->flags[FLAG_DEVICE], &self->device));
    TRY(fftgen_device_profile(self->device, &self->profile));
    return fftgen_rig_open(self->device, &self->rig);
}

void survey_close(survey *self) {
    fftgen_rig_close(self->rig);
    fftgen_device_close(self->device);
    list_free(&self->list);
}

fftgen_status survey_extend(json_t *object, json_t *more) {
    int failed = json_object_update(object, more);
    json_decref(more);
    return failed ? error_no_memory() : FFTGEN_OK;
}

/* A message may quote a user's Lua, in any encoding. That must not end the whole list. */
static json_t *failure_as_json(const char *failure) {
    json_t *line = json_string(failure);
    return line ? line : json_string("see standard error");
}

static fftgen_status print_object(survey *self, const fftgen_report *report, const char *failure,
                                  survey_show *show, void *context) {
    json_t *object =
        json_pack("{ss ss?}", "problem", self->row->canonical, "schedule", report->schedule);
    if (*self->row->class_name)
        object = output_with(object, "class", json_string(self->row->class_name));
    object = output_with(object, "device", json_string(self->profile.id));
    object = output_with(object, "error", output_number(report->schedule ? report->error : NAN));
    object = output_with(object, "ok", json_boolean(report->schedule && report->ok));
    if (failure)
        object = output_with(object, "failure", failure_as_json(failure));
    fftgen_status status = FFTGEN_OK;
    if (object && report->schedule) {
        status = survey_extend(object, json_pack("{so sI}", "bound", output_number(report->bound),
                                                 "batch", (json_int_t)report->batch));
        if (status == FFTGEN_OK)
            status = show(context, report, object);
    }
    if (status == FFTGEN_OK)
        return output_json(stdout, object);
    json_decref(object);
    return status;
}

/* Runs the tool on the current row, and prints its report. The tool's status goes to `outcome`, and
 * the return value is the printing's. */
static fftgen_status take_row(survey *self, survey_tool *tool, survey_show *show, void *context,
                              fftgen_status *outcome) {
    fftgen_report report = FFTGEN_REPORT_INIT;
    *outcome = extras_check_numbers(self->given, self->row->words);
    if (*outcome == FFTGEN_OK)
        *outcome = tool(self->rig, self->row->words, &self->options, &report);
    progress_clear();
    bool has_figures =
        *outcome == FFTGEN_OK || *outcome == FFTGEN_WRONG_RESULT || *outcome == FFTGEN_INTERRUPTED;
    if (!has_figures)
        report.schedule = NULL;
    if (self->as_json && (report.schedule || list_is_plural(&self->list)))
        TRY(print_object(self, &report, *outcome == FFTGEN_OK ? NULL : fftgen_error(), show,
                         context));
    else if (report.schedule)
        TRY(show(context, &report, NULL));
    if (report.schedule)
        self->shown++;
    return output_flush();
}

fftgen_status survey_run(survey *self, survey_tool *tool, survey_show *show, void *context) {
    for (size_t i = 0; i < self->list.count; i++) {
        fftgen_status outcome = FFTGEN_OK;
        self->row = &self->list.rows[i];
        TRY(take_row(self, tool, show, context, &outcome));
        if (outcome == FFTGEN_INTERRUPTED || (outcome != FFTGEN_OK && !list_is_plural(&self->list)))
            return outcome;
        if (list_locate(&self->list, self->row, outcome) != FFTGEN_OK) {
            output_failure();
            self->failed++;
        }
    }
    return FFTGEN_OK;
}

fftgen_status survey_verdict(const survey *self) {
    if (self->failed == 0)
        return FFTGEN_OK;
    return error_set(FFTGEN_WRONG_RESULT, "%zu of %zu problems failed", self->failed,
                     self->list.count);
}

void mean_add(mean *self, double value) {
    if (value > 0 && isfinite(value)) {
        self->logarithms += log(value);
        self->count++;
    }
}

double mean_value(mean self) {
    return self.count > 0 ? exp(self.logarithms / (double)self.count) : 0;
}

void print_figure(double value) {
    if (value > 0)
        printf(" %7.2f", value);
    else
        printf(" %7s", "-");
}
