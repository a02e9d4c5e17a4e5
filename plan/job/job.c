/* From a problem's text and options to a job. */
#include "plan/job/job.h"

#include "format/device/profile.h"
#include "format/support/sized.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

fftgen_status options_read(const fftgen_tool_options *given, fftgen_tool_options *options) {
    *options = (fftgen_tool_options)FFTGEN_TOOL_OPTIONS_INIT;
    if (given)
        TRY(sized_copy(options, given, SIZED_TOOL_OPTIONS));
    if (!(options->budget >= 0) || options->batch_bytes < 0 || options->workspace_limit < 0)
        return error_set(
            FFTGEN_INVALID,
            "the budget, the batch's bytes and the workspace limit cannot be negative");
    for (size_t i = 0; i < options->extra_count; i++)
        if (!options->extras || !options->extras[i].name)
            return error_set(FFTGEN_INVALID, "extra %zu of the options has no name", i);
    return FFTGEN_OK;
}

void options_warn(const fftgen_tool_options *options, const char *format, ...) {
    if (!options->warn)
        return;
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!message.failed)
        options->warn(options->context, text_string(&message));
    text_free(&message);
}

static int32_t lower(int32_t own, int32_t limit, bool *lowered) {
    *lowered = *lowered || limit < own;
    return limit < own ? limit : own;
}

/* Lowers what a kernel may use. What only feeds the cost model stays the device's. */
static bool restrict_profile(fftgen_profile *own, const fftgen_profile *limit) {
    bool lowered = false;
    own->f64 = lower(own->f64, limit->f64, &lowered);
    own->threads = lower(own->threads, limit->threads, &lowered);
    own->cluster = lower(own->cluster, limit->cluster, &lowered);
    own->progress = lower(own->progress, limit->progress, &lowered);
    if (limit->subgroup == 0)
        own->subgroup = lower(own->subgroup, 0, &lowered);
    lowered = lowered || limit->shared_bytes < own->shared_bytes;
    if (limit->shared_bytes < own->shared_bytes)
        own->shared_bytes = limit->shared_bytes;
    if (limit->binding_bytes > 0 && limit->binding_bytes < own->binding_bytes)
        own->binding_bytes = limit->binding_bytes;
    return lowered;
}

void job_use_profile(job *self, const fftgen_profile *profile) {
    self->profile = *profile;
    (void)snprintf(self->device_key, sizeof self->device_key, "%s", profile->name);
}

static fftgen_status find_profile(job *self, const fftgen_device *device, fftgen_target target) {
    fftgen_profile found = FFTGEN_PROFILE_INIT;
    TRY(device ? fftgen_device_profile(device, &found)
               : profile_find(self->options.arch, target, &found));
    job_use_profile(self, &found);
    fftgen_profile *profile = &self->profile;
    if (!device || !self->options.arch)
        return FFTGEN_OK;
    fftgen_profile limit = FFTGEN_PROFILE_INIT;
    TRY(profile_find(self->options.arch, profile->target, &limit));
    if (restrict_profile(profile, &limit))
        (void)snprintf(self->device_key, sizeof self->device_key,
                       "%s [threads=%d shared=%" PRId64 " subgroup=%d cluster=%d progress=%d]",
                       profile->name, profile->threads, profile->shared_bytes, profile->subgroup,
                       profile->cluster, profile->progress);
    return FFTGEN_OK;
}

fftgen_status job_start_for(job *self, const fftgen_device *device, fftgen_target target,
                            const char *words, const fftgen_tool_options *options) {
    self->only_aligned = false;
    self->outside = NULL;
    TRY(options_read(options, &self->options));
    TRY(problem_parse(words, &self->problem));
    return find_profile(self, device, target);
}

fftgen_status job_start(job *self, const fftgen_device *device, const char *words,
                        const fftgen_tool_options *options) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(fftgen_device_profile(device, &profile));
    return job_start_for(self, device, profile.target, words, options);
}

generate_request job_request(const job *self, const char *schedule) {
    return (generate_request){.problem = &self->problem,
                              .profile = &self->profile,
                              .schedule = schedule,
                              .templates = self->options.templates,
                              .functions = self->options.functions,
                              .only_aligned = self->only_aligned};
}
