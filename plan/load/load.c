/* From a job to a schedule, a bundle and a loaded plan. */
#include "plan/load/load.h"

#include "plan/general/bundle.h"
#include "plan/load/generated.h"
#include "plan/load/outside.h"
#include "plan/load/spills.h"
#include "plan/wisdom/wisdom.h"

fftgen_status job_schedule(const job *self, int64_t batch, text *storage, const char **schedule,
                           const char **lender) {
    wisdom_match match = WISDOM_ABSENT;
    if (!self->options.schedule)
        TRY(wisdom_find(self, batch, storage, &match));
    *schedule = match == WISDOM_ABSENT ? self->options.schedule : text_string(storage);
    if (lender)
        *lender = match == WISDOM_BORROWED ? wisdom_lender(self) : NULL;
    return FFTGEN_OK;
}

fftgen_status job_bundle(const job *self, fftgen_device *device, const char *schedule,
                         fftgen_bundle **bundle) {
    generate_request request = job_request(self, schedule);
    if (self->options.general)
        return general_bundle(&request, device, bundle);
    return generated_bundle(&request, self->options.cache, bundle);
}

/* The threads in the largest block of a bundle that holds one plan. */
static int32_t threads_required(const fftgen_bundle *bundle) {
    const json_t *plan = json_array_get(json_object_get(bundle_manifest(bundle), "plans"), 0);
    const json_t *variant = json_array_get(json_object_get(plan, "variants"), 0);
    return (int32_t)member_integer(json_object_get(variant, "requires"), "threads");
}

/* `refused_threads` is the size of its blocks if the device turned the kernels down, or else 0. */
static fftgen_status load(const job *self, fftgen_device *device, const char *schedule,
                          fftgen_plan **plan, int32_t *refused_threads) {
    *refused_threads = 0;
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.workspace_limit = self->options.workspace_limit;
    options.cache = self->options.cache;
    options.warn = self->options.warn;
    options.context = self->options.context;
    text words = {0};
    problem_print(&self->problem, &words);
    fftgen_bundle *bundle = NULL;
    fftgen_status status = words.failed ? error_no_memory() : FFTGEN_OK;
    if (status == FFTGEN_OK)
        status = job_bundle(self, device, schedule, &bundle);
    /* After any other failure outside, loading compiles what is missing, and can name the cause. */
    if (status == FFTGEN_OK && self->outside &&
        bundle_add_cubins_by(bundle, self->profile.architecture, outside_compile, self->outside) ==
            FFTGEN_INTERRUPTED)
        status = FFTGEN_INTERRUPTED;
    if (status == FFTGEN_OK) {
        status = fftgen_plan_load(device, bundle, text_string(&words), &options, plan);
        if (status == FFTGEN_UNSUPPORTED)
            *refused_threads = threads_required(bundle);
    }
    fftgen_bundle_close(bundle);
    text_free(&words);
    return status;
}

fftgen_status job_load(const job *self, fftgen_device *device, const char *schedule,
                       fftgen_plan **plan) {
    int32_t refused_threads;
    return load(self, device, schedule, plan, &refused_threads);
}

/* A kernel's own limit on its blocks can be below the device's, and shows only once compiled. */
static fftgen_status load_shrinking(const job *self, fftgen_device *device, fftgen_plan **plan) {
    int32_t refused = 0;
    fftgen_status first = load(self, device, self->options.schedule, plan, &refused);
    if (refused <= 1)
        return first;
    text cause = {0};
    text_printf(&cause, "%s", fftgen_error());
    job smaller = *self;
    fftgen_status status = first;
    while (refused > 1 && refused <= smaller.profile.threads) {
        smaller.profile.threads = refused / 2;
        status = load(&smaller, device, self->options.schedule, plan, &refused);
    }
    if (status != FFTGEN_OK)
        status = error_set(first, "%s", text_string(&cause));
    text_free(&cause);
    return status;
}

fftgen_status job_plan(const job *self, fftgen_device *device, fftgen_plan **plan) {
    if (self->options.general)
        return load_shrinking(self, device, plan);
    text storage = {0};
    const char *schedule = NULL;
    fftgen_status status = job_schedule(self, self->problem.batch[0], &storage, &schedule, NULL);
    bool from_wisdom = status == FFTGEN_OK && schedule && !self->options.schedule;
    bool loaded = from_wisdom && job_load(self, device, schedule, plan) == FFTGEN_OK;
    if (from_wisdom && !loaded)
        options_warn(&self->options, "the cost model replaces wisdom's schedule '%s': %s", schedule,
                     fftgen_error());
    if (status == FFTGEN_OK && !loaded)
        status = load_shrinking(self, device, plan);
    if (status == FFTGEN_OK && !loaded && !self->options.schedule)
        avoid_spills(self, device, plan);
    text_free(&storage);
    return status;
}
