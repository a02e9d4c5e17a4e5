/* fftgen emit */
#include "cli/commands.h"
#include "cli/list.h"
#include "cli/support/output.h"
#include "cli/targets.h"
#include "format/support/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const arguments *given;
    problem_list list;
    fftgen_device *device;
    fftgen_emit_request request;
    char default_folder[FFTGEN_PROBLEM_BYTES];
    const list_row *row; /* the one being described */
    FILE *out;
} emission;

/* Names the default output folder after the list's file, or else after the first problem. The
 * target's name follows if there is just one. */
static fftgen_status name_folder(emission *self) {
    char subject[FFTGEN_PROBLEM_BYTES / 2];
    if (self->list.path) {
        const char *slash = strrchr(self->list.path, '/');
        const char *name = slash ? slash + 1 : self->list.path;
        const char *dot = strrchr(name, '.');
        size_t length = dot && dot > name ? (size_t)(dot - name) : strlen(name);
        snprintf(subject, sizeof subject, "%.*s_list", (int)length, name);
    } else {
        TRY(fftgen_problem_print(self->list.rows[0].words, NULL, FFTGEN_PROBLEM_FILE_NAME, subject,
                                 sizeof subject));
        size_t length = strlen(subject);
        if (self->list.count > 1)
            snprintf(subject + length, sizeof subject - length, "_and_%zu_more",
                     self->list.count - 1);
    }
    const char *only_target = "";
    for (fftgen_target target = 0; fftgen_target_name(target); target++) {
        if (self->request.targets == FFTGEN_TARGET_BIT(target))
            only_target = fftgen_target_name(target);
    }
    snprintf(self->default_folder, sizeof self->default_folder, "generated/%s%s%s", subject,
             *only_target ? "_" : "", only_target);
    return FFTGEN_OK;
}

static fftgen_status describe_plan(void *context, fftgen_target target, const char *id,
                                   const fftgen_tool_options *options) {
    const emission *self = context;
    char *schedule = NULL;
    TRY(fftgen_explain(self->device, target, self->row->words, FFTGEN_EXPLAIN_SCHEDULE, options,
                       &schedule));
    json_t *object =
        json_pack("{ss ss ss ss}", "problem", self->row->canonical, "schedule", schedule, "target",
                  fftgen_target_name(target), "folder", self->request.folder);
    if (id)
        object = output_with(object, "arch", json_string(id));
    fftgen_text_free(schedule);
    return output_json(self->out, object);
}

static fftgen_status describe_function(void *context, fftgen_target target, const char *id,
                                       const fftgen_tool_options *options) {
    (void)id, (void)options;
    const emission *self = context;
    const fftgen_emit_request *request = &self->request;
    json_t *file = json_sprintf("%s/%s.%s", request->folder, request->name ? request->name : "fft",
                                fftgen_device_function_extension(target));
    return output_json(self->out, json_pack("{ss ss ss so}", "problem", self->row->canonical,
                                            "target", fftgen_target_name(target), "folder",
                                            request->folder, "file", file));
}

/* What to print is made first, so that nothing fails once the files are written. */
static fftgen_status write_files(void *context, FILE *out) {
    emission *self = context;
    const arguments *given = self->given;
    target_visitor *describe =
        given->flags[FLAG_DEVICE_FUNCTION] ? describe_function : describe_plan;
    self->out = out;
    if (!given->flags[FLAG_JSON])
        fprintf(out, "%s\n", self->request.folder);
    for (size_t i = 0; given->flags[FLAG_JSON] && i < self->list.count; i++) {
        self->row = &self->list.rows[i];
        TRY(list_locate(&self->list, self->row,
                        targets_visit(given, self->device, self->request.targets, describe, self)));
    }
    if (given->flags[FLAG_DEVICE_FUNCTION])
        return fftgen_emit_device_function(&self->request, &given->options);
    return fftgen_emit(&self->request, &given->options);
}

/* Where nobody named a target, WGSL is left out if a problem needs f64, which it lacks. */
static fftgen_status choose_targets(emission *self) {
    const arguments *given = self->given;
    uint32_t *targets = &self->request.targets;
    TRY(targets_choose(given, given->flags[FLAG_DEVICE] != NULL, &self->device, targets));
    uint32_t with_f64 = *targets & ~FFTGEN_TARGET_BIT(FFTGEN_WGSL);
    for (size_t i = 0; i < self->list.count; i++) {
        const list_row *row = &self->list.rows[i];
        fftgen_problem_info info = FFTGEN_PROBLEM_INFO_INIT;
        TRY(list_locate(&self->list, row, fftgen_problem_describe(row->words, &info)));
        if (info.needs_f64 && with_f64 && !given->flags[FLAG_TARGET])
            *targets = with_f64;
    }
    if (given->flags[FLAG_CUBIN] && !(*targets & FFTGEN_TARGET_BIT(FFTGEN_CUDA)))
        return error_set(FFTGEN_INVALID, "--cubin needs the target cuda");
    return FFTGEN_OK;
}

static fftgen_status emit(emission *self) {
    const arguments *given = self->given;
    fftgen_emit_request *request = &self->request;
    TRY(list_read(given, &self->list));
    TRY(choose_targets(self));
    TRY(name_folder(self));
    request->device = self->device;
    request->folder = given->flags[FLAG_OUTPUT] ? given->flags[FLAG_OUTPUT] : self->default_folder;
    request->name = given->flags[FLAG_NAME];
    request->cubin = given->flags[FLAG_CUBIN] != NULL;
    request->embed = given->flags[FLAG_EMBED] != NULL;
    request->portable = given->flags[FLAG_PORTABLE] != NULL;
    const char **problems = NULL;
    TRY(list_problems(&self->list, &problems));
    request->problems = problems;
    request->problem_count = self->list.count;
    fftgen_status status = output_if_done(write_files, self);
    free(problems);
    return status;
}

fftgen_status command_emit(const arguments *given) {
    emission self = {.given = given, .request = FFTGEN_EMIT_REQUEST_INIT};
    fftgen_status status = emit(&self);
    fftgen_device_close(self.device);
    list_free(&self.list);
    return status;
}
