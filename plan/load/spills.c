/* Compiles the model's next choices side by side, and keeps the best. */
#include "plan/load/spills.h"

#include "gen/model/constants.h"
#include "plan/load/cubins.h"
#include "plan/load/load.h"
#include "runtime/backend.h"
#include "runtime/parallel.h"

#include <math.h>

#define CHOICES 7 /* with the first */
#define HARMLESS_BYTES 24
#define HEAVY (INT64_C(1) << 30) /* a weight at which every index gets a thread */
#define NOT_COMPILED (-1)

typedef struct rivals rivals;

struct rivals {
    job job; /* with no `warn`, since callbacks stay on the caller's thread */
    /* Compiles one of the list, and returns the most bytes that a thread of it spills. */
    int (*compile)(rivals *self, size_t index);
    candidate_list list;
    int spill_bytes[CHOICES];
    fftgen_device *device; /* these two are for a plan */
    fftgen_plan *plans[CHOICES];
};

static double expected_trips(const rivals *self, size_t index) {
    if (self->spill_bytes[index] == NOT_COMPILED)
        return INFINITY;
    double doubling = calibration_for(self->job.profile.architecture)->spill_bytes;
    return self->list.items[index].trips * (1 + self->spill_bytes[index] / doubling);
}

static void compile_rivals(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    rivals *self = context;
    for (size_t index = (size_t)begin + 1; index <= (size_t)end; index++) {
        bool may_win = self->list.items[index].trips < expected_trips(self, 0);
        self->spill_bytes[index] = may_win ? self->compile(self, index) : NOT_COMPILED;
    }
}

/* Returns the best one's place in the list, which the caller frees. 0 is the model's choice, which
 * spills `first_bytes`. */
static size_t choose_among(rivals *self, int first_bytes) {
    self->job.options.warn = NULL;
    self->spill_bytes[0] = first_bytes;
    generate_request request = job_request(&self->job, NULL);
    if (first_bytes <= HARMLESS_BYTES ||
        generate_shortlist(&request, CHOICES, &self->list) != FFTGEN_OK)
        return 0;
    parallel_for((int64_t)self->list.count - 1, HEAVY, compile_rivals, self);
    size_t best = 0;
    for (size_t index = 1; index < self->list.count; index++)
        best = expected_trips(self, index) < expected_trips(self, best) ? index : best;
    return best;
}

static int load_rival(rivals *self, size_t index) {
    const char *schedule = self->list.items[index].schedule;
    if (job_load(&self->job, self->device, schedule, &self->plans[index]) != FFTGEN_OK)
        return NOT_COMPILED;
    return plan_usage(self->plans[index]).spill_bytes;
}

void avoid_spills(const job *chosen, fftgen_device *device, fftgen_plan **plan) {
    rivals self = {.job = *chosen, .compile = load_rival, .device = device, .plans = {*plan}};
    size_t best = choose_among(&self, plan_usage(*plan).spill_bytes);
    *plan = self.plans[best];
    for (size_t index = 0; index < self.list.count; index++)
        fftgen_plan_destroy(index == best ? NULL : self.plans[index]);
    candidate_list_free(&self.list);
}

static int spills_of_launch(const fftgen_bundle *bundle, const json_t *launch, int architecture) {
    const fftgen_file *file = bundle_file(bundle, member_string(launch, "source"));
    text source = {0};
    text cubin = {0};
    kernel_usage usage = {0};
    text_append(&source, file->data, file->bytes);
    bool is_compiled = !source.failed && cuda_compile(member_string(launch, "kernel"), source.data,
                                                      architecture, &cubin, &usage) == FFTGEN_OK;
    text_free(&source);
    text_free(&cubin);
    return is_compiled ? usage.spill_bytes : NOT_COMPILED;
}

/* As in a plan, the launches that count are those of the first variant. */
static int spills_of_bundle(const fftgen_bundle *bundle, int architecture) {
    const json_t *plan = json_array_get(json_object_get(bundle_manifest(bundle), "plans"), 0);
    const json_t *variant = json_array_get(json_object_get(plan, "variants"), 0);
    const json_t *launches = json_object_get(variant, "launches");
    int most = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        int bytes = spills_of_launch(bundle, json_array_get(launches, i), architecture);
        if (bytes == NOT_COMPILED)
            return NOT_COMPILED;
        most = bytes > most ? bytes : most;
    }
    return most;
}

static int spills_of(const job *chosen, const char *schedule) {
    generate_request request = job_request(chosen, schedule);
    request.only_aligned = true;
    fftgen_bundle *bundle = NULL;
    int bytes = NOT_COMPILED;
    if (bundle_create(&bundle) == FFTGEN_OK && generate_bundle(&request, bundle) == FFTGEN_OK)
        bytes = spills_of_bundle(bundle, chosen->profile.architecture);
    fftgen_bundle_close(bundle);
    return bytes;
}

static int compile_rival(rivals *self, size_t index) {
    return spills_of(&self->job, self->list.items[index].schedule);
}

void avoid_spills_ahead(const job *chosen, text *schedule) {
    int architecture = chosen->profile.architecture;
    if (chosen->profile.target != FFTGEN_CUDA || architecture == 0 ||
        !cuda_compiler_path(architecture))
        return;
    rivals self = {.job = *chosen, .compile = compile_rival};
    size_t best = choose_among(&self, spills_of(chosen, NULL));
    if (best > 0)
        text_printf(schedule, "%s", self.list.items[best].schedule);
    candidate_list_free(&self.list);
}
