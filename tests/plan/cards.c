/* Which kernels a card takes from a bundle for several, on the mock driver. */
#include "plan/load/cubins.h"
#include "plan/tools/emit.h"
#include "runtime/plan.h"
#include "tests/support/mock/mock.h"
#include "tests/support/tap.h"

/* Its first variant on each card needs aligned buffers, and it brings its filter's problem. */
#define PROBLEM "conv f32 500 in-real filter=13"

static int warnings;

static void count_warning(void *context, const char *message) {
    (void)context;
    tap_note("%s", message);
    warnings++;
}

static fftgen_status make_cubin(void *context, const char *name, const char *source,
                                int architecture, text *cubin) {
    (void)context, (void)source;
    text_printf(cubin, "%s for %d", name, architecture);
    return FFTGEN_OK;
}

static fftgen_bundle *emit(const char *arch, bool is_portable) {
    fftgen_emit_request request = FFTGEN_EMIT_REQUEST_INIT;
    request.problems = (const char *[]){PROBLEM};
    request.problem_count = 1;
    request.targets = FFTGEN_TARGET_BIT(FFTGEN_CUDA);
    request.portable = is_portable;
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.arch = arch;
    fftgen_bundle *bundle = NULL;
    tap_require(emit_in_memory(&request, &options, &bundle));
    return bundle;
}

/* Sets `taken` to the architecture that all the loaded variants are for, or to -1 if they differ.
 */
static fftgen_status load_on(int major, const fftgen_bundle *bundle, const char *words,
                             int64_t *taken) {
    mock_traits.cuda_major = major;
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    options.warn = count_warning;
    fftgen_device *device = NULL;
    fftgen_plan *plan = NULL;
    tap_require(fftgen_device_open("cuda", &device));
    fftgen_status status = fftgen_plan_load(device, bundle, words, &options, &plan);
    for (size_t i = 0; plan && i < plan->variant_count; i++) {
        int64_t own = member_integer(plan->variants[i].form->needs, "architecture");
        *taken = i == 0 || own == *taken ? own : -1;
    }
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    return status;
}

static void expect(int major, const fftgen_bundle *bundle, int architecture, const char *how) {
    for (size_t i = 0; i < 2; i++) {
        const char *words = fftgen_bundle_problem(bundle, i, NULL);
        int64_t taken = -1;
        warnings = 0;
        fftgen_status status = load_on(major, bundle, words, &taken);
        if (!tap_check(words && status == FFTGEN_OK && taken == architecture && warnings == 0,
                       "sm_%d0 quietly takes the variants for %d of %s, %s", major, architecture,
                       words, how))
            tap_note("it took %d: %s", (int)taken, fftgen_error());
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    fftgen_bundle *bundle = emit("sm_90,sm_75,sm_120", false);
    expect(8, bundle, 75, "from source");
    expect(9, bundle, 90, "from source");
    expect(10, bundle, 90, "from source");
    expect(12, bundle, 120, "from source");
    int64_t taken = 0;
    tap_refused(load_on(7, bundle, NULL, &taken), FFTGEN_UNSUPPORTED, "75 as the architecture",
                "a card that is older than them all");
    fftgen_bundle_close(bundle);

    bundle = emit("sm_90,sm_120", true);
    expect(8, bundle, 0, "which are portable");
    tap_require(bundle_add_cubins_by(bundle, 120, make_cubin, NULL));
    tap_require(bundle_add_cubins_by(bundle, 90, make_cubin, NULL));
    mock_traits.nvrtc_is_broken = true;
    expect(9, bundle, 90, "with no NVRTC");
    expect(12, bundle, 120, "with no NVRTC");
    tap_check(load_on(10, bundle, NULL, &taken) != FFTGEN_OK, "sm_100 has no cubin there");
    fftgen_bundle_close(bundle);
    return tap_finish();
}
