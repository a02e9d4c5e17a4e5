/* A real card runs a bundle that was emitted for every architecture, and so do the kernels of each
 * other card's profile whose limits it meets. */
#include "fftgen-tools.h"
#include "runtime/plan.h"
#include "tests/support/verdict.h"

#include <stdio.h>
#include <string.h>

#define EVERY_CARD "sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120"

static const char *const problems[] = {"c2c f32 65536 batch=3", "r2c f64 300x500"};

static fftgen_status emit(const char *arch, bool has_cubins, fftgen_bundle **bundle) {
    fftgen_emit_request request = FFTGEN_EMIT_REQUEST_INIT;
    request.problems = problems;
    request.problem_count = COUNT_OF(problems);
    request.targets = FFTGEN_TARGET_BIT(FFTGEN_CUDA);
    request.cubin = has_cubins;
    request.folder = tap_scratch_path(arch);
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.arch = arch;
    TRY(fftgen_emit(&request, &options));
    return fftgen_bundle_open(request.folder, bundle);
}

/* `wanted` is the architecture that the variant must be marked for, or 0 if it has no mark. */
static void test_bundle(fftgen_device *device, const char *arch, int wanted) {
    fftgen_bundle *bundle = NULL;
    if (!tap_ok(emit(arch, wanted > 0, &bundle), "a bundle for %s", arch))
        return;
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        problem parsed;
        tap_require(problem_parse(problems[i], &parsed));
        fftgen_plan *plan = NULL;
        fftgen_status status = fftgen_plan_load(device, bundle, problems[i], NULL, &plan);
        if (status == FFTGEN_UNSUPPORTED && wanted == 0)
            tap_skip(fftgen_error(), "%s for %s", problems[i], arch);
        else
            tap_ok(status ? status : check_plan(device, plan, &parsed, NULL, NULL), "%s for %s",
                   problems[i], arch);
        if (plan && wanted > 0)
            tap_check(member_integer(plan->variants[0].form->needs, "architecture") == wanted,
                      "the card took the kernels of sm_%d", wanted);
        fftgen_plan_destroy(plan);
    }
    fftgen_bundle_close(bundle);
}

static void test_card(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)context;
    char own[16];
    snprintf(own, sizeof own, "sm_%d", profile->architecture);
    if (strstr(EVERY_CARD, own))
        test_bundle(device, EVERY_CARD, profile->architecture);
    else
        tap_skip("no profile is built in for this card", "a bundle for every card");
    test_bundle(device, "sm_75", 0);
    test_bundle(device, "sm_100", 0);
    test_bundle(device, "sm_120", 0);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device_of(FFTGEN_CUDA, test_card, NULL);
    return tap_finish();
}
