/* Making a bundle for problems and targets, and writing it to a folder. */
#include "plan/tools/emit.h"

#include "format/bundle/write.h"
#include "format/device/profile_list.h"
#include "format/support/sized.h"
#include "gen/manifest.h"
#include "plan/general/bundle.h"
#include "plan/load/cubins.h"
#include "plan/tools/ahead.h"
#include "plan/tools/dropped.h"
#include "plan/tools/request.h"

static fftgen_status add_portable(const job *tuned, fftgen_bundle *bundle) {
    job portable = *tuned;
    TRY(profile_find(NULL, tuned->profile.target, &portable.profile));
    generate_request request = job_request(&portable, NULL);
    fftgen_status status = generate_bundle(&request, bundle);
    if (status != FFTGEN_UNSUPPORTED)
        return status;
    options_warn(&tuned->options, "there is no portable schedule: %s", fftgen_error());
    return FFTGEN_OK;
}

/* Adding the plans of one target to a bundle. */
typedef struct {
    const fftgen_emit_request *request;
    const fftgen_tool_options *options;
    fftgen_target target;
    fftgen_bundle *bundle;
    profile_list profiles; /* one, unless `arch` lists several */
} target_work;

static json_t *variants_of(const fftgen_bundle *bundle, const job *added) {
    plan_kin kin = {0};
    if (bundle_find_kin(bundle, &added->problem, added->profile.target, &kin) != FFTGEN_OK)
        return NULL;
    return json_object_get(kin.own, "variants");
}

/* Among several profiles, each one's variants are kept from earlier architectures. */
static fftgen_status add_variants(const target_work *self, const job *added) {
    bool is_marked = self->profiles.count > 1;
    size_t known = is_marked ? json_array_size(variants_of(self->bundle, added)) : 0;
    text storage = {0};
    generate_request request = job_request(added, added->options.schedule);
    fftgen_status status = schedule_ahead(added, &storage, &request.schedule, NULL);
    if (status == FFTGEN_OK)
        status = generate_bundle(&request, self->bundle);
    text_free(&storage);
    if (!is_marked)
        return status;
    if (status != FFTGEN_OK)
        return error_set(status, "for %s: %s", added->profile.name, fftgen_error());
    json_t *variants = variants_of(self->bundle, added);
    for (size_t i = known; i < json_array_size(variants); i++)
        TRY(variant_require(json_array_get(variants, i), "architecture",
                            added->profile.architecture));
    return variants ? FFTGEN_OK : error_no_memory();
}

/* General kernels are the same for every card, so one plan serves several profiles. */
static fftgen_status add_general(const target_work *self, job *added) {
    if (self->profiles.count > 1)
        TRY(profile_find(NULL, self->target, &added->profile));
    generate_request request = job_request(added, added->options.schedule);
    return general_emit(&request, self->bundle);
}

static fftgen_status add_plan(const target_work *self, job *added) {
    if (added->options.general)
        return add_general(self, added);
    for (size_t i = 0; i < self->profiles.count; i++) {
        if (!self->request->device)
            job_use_profile(added, &self->profiles.items[i]);
        TRY(add_variants(self, added));
    }
    return self->request->portable ? add_portable(added, self->bundle) : FFTGEN_OK;
}

/* Without a device, the job has the first of the profiles. */
static fftgen_status start_job(const target_work *self, size_t index, job *started) {
    const fftgen_emit_request *emit = self->request;
    fftgen_tool_options options = *self->options;
    if (!emit->device)
        options.arch = NULL;
    TRY(job_start_for(started, emit->device, self->target, emit->problems[index], &options));
    if (!emit->device)
        job_use_profile(started, &self->profiles.items[0]);
    return FFTGEN_OK;
}

static fftgen_status add_problem(const target_work *self, size_t index) {
    const fftgen_emit_request *emit = self->request;
    job added;
    TRY(start_job(self, index, &added));
    if (emit->schedules && emit->schedules[index])
        added.options.schedule = emit->schedules[index];
    return add_plan(self, &added);
}

static fftgen_status add_filter(const target_work *self, size_t index) {
    job added;
    TRY(start_job(self, index, &added));
    const problem convolution = added.problem;
    if (!problem_is_convolution(&convolution))
        return FFTGEN_OK;
    problem_of_filter(&convolution, &added.problem);
    added.options.schedule = NULL;
    plan_kin kin;
    TRY(bundle_find_kin(self->bundle, &added.problem, added.profile.target, &kin));
    return kin.own ? FFTGEN_OK : add_plan(self, &added);
}

/* Among several problems, a failure says which one it is about. */
static fftgen_status name_problem(const fftgen_emit_request *emit, size_t index,
                                  fftgen_status status) {
    if (status == FFTGEN_OK || emit->problem_count == 1 || !emit->problems[index])
        return status;
    return error_set(status, "%s: %s", emit->problems[index], fftgen_error());
}

static fftgen_status find_profiles(target_work *self) {
    if (!self->request->device)
        return profile_list_find(self->options->arch, self->target, &self->profiles);
    self->profiles = (profile_list){.items = {FFTGEN_PROFILE_INIT}, .count = 1};
    TRY(fftgen_device_profile(self->request->device, &self->profiles.items[0]));
    self->target = self->profiles.items[0].target;
    return FFTGEN_OK;
}

/* The filters' problems come last, and only where the caller did not list them. A device has a
 * target of its own, which takes the place of `target`. */
static fftgen_status add_target(const fftgen_emit_request *emit, fftgen_target target,
                                const fftgen_tool_options *options, fftgen_bundle *bundle) {
    target_work self = {.request = emit, .options = options, .target = target, .bundle = bundle};
    TRY(find_profiles(&self));
    const fftgen_profile *profiles = self.profiles.items;
    bool has_cubins = emit->cubin && self.target == FFTGEN_CUDA;
    if (has_cubins && profiles[0].architecture == 0)
        return error_set(
            FFTGEN_INVALID,
            "a cubin runs on one architecture, and the profile %s names none: give your card's "
            "as --arch, or a file that `fftgen devices --json` wrote beside it",
            profiles[0].id);
    for (size_t i = 0; i < emit->problem_count; i++)
        TRY(name_problem(emit, i, add_problem(&self, i)));
    for (size_t i = 0; i < emit->problem_count; i++)
        TRY(name_problem(emit, i, add_filter(&self, i)));
    for (size_t i = 0; has_cubins && i < self.profiles.count && profiles[i].architecture > 0; i++)
        TRY(bundle_add_cubins(bundle, profiles[i].architecture));
    return FFTGEN_OK;
}

fftgen_status emit_in_memory(const fftgen_emit_request *emit, const fftgen_tool_options *options,
                             fftgen_bundle **bundle) {
    TRY(bundle_create(bundle));
    if (emit->device)
        return add_target(emit, FFTGEN_CUDA, options, *bundle);
    uint32_t described = 0;
    TRY(targets_of_arch(options->arch, emit->targets, &described));
    for (fftgen_target target = 0; target < TARGET_COUNT; target++) {
        fftgen_tool_options own = options_of_target(options, described, target);
        if (emit->targets & FFTGEN_TARGET_BIT(target))
            TRY(add_target(emit, target, &own, *bundle));
    }
    return FFTGEN_OK;
}

static fftgen_status write_bundle(const fftgen_emit_request *emit,
                                  const fftgen_tool_options *options, const fftgen_bundle *bundle) {
    const char *name = emit->name ? emit->name : "fftgen_embedded";
    text before = {0};
    text after = {0};
    fftgen_status status = emit->embed ? bundle_write_embedded(bundle, name, emit->folder, &before)
                                       : bundle_write(bundle, emit->folder, &before);
    manifest_list_plans(bundle_manifest(bundle), &after);
    if (status == FFTGEN_OK)
        warn_of_dropped(options, emit->folder, &before, &after,
                        "to keep several plans, emit them together: --list FILE takes a problem a "
                        "line, and --target all writes every target");
    text_free(&before);
    text_free(&after);
    return status;
}

fftgen_status fftgen_emit(const fftgen_emit_request *request, const fftgen_tool_options *options) {
    fftgen_tool_options own;
    TRY(options_read(options, &own));
    fftgen_emit_request emit = FFTGEN_EMIT_REQUEST_INIT;
    TRY(sized_copy(&emit, request, SIZED_EMIT_REQUEST));
    TRY(emit_request_check(&emit));
    fftgen_bundle *bundle = NULL;
    fftgen_status status = emit_in_memory(&emit, &own, &bundle);
    if (status == FFTGEN_OK)
        status = write_bundle(&emit, &own, bundle);
    fftgen_bundle_close(bundle);
    return status;
}
