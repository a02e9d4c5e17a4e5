/* The sample bundle on every device, with the shared libfftgen-rt and no generator. */
#include "tests/runtime/sample.h"
#include "tests/support/devices.h"

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *bundle) {
    static float in[SAMPLE_FLOATS];
    float out[SAMPLE_FLOATS] = {0};
    sample_fill(in);
    fftgen_plan *plan = NULL;
    if (!tap_ok(fftgen_plan_load(device, bundle, "c2c f32 2048 batch=3", NULL, &plan),
                "the sample loads on %s", profile->id))
        return;
    tap_ok(fftgen_execute_host(plan, in, out), "and runs");
    double error = sample_error(in, out, 1);
    tap_check(error <= SAMPLE_BOUND, "with an error of %.2g", error);
    fftgen_plan_destroy(plan);
    tap_refused(fftgen_plan_load(device, bundle, "c2c f32 2048 inverse", NULL, &plan),
                FFTGEN_UNSUPPORTED, "inverse", "another problem is refused");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    fftgen_bundle *bundle = NULL;
    if (tap_ok(fftgen_bundle_open(tap_source_path(SAMPLE_FOLDER), &bundle), "the sample opens")) {
        tap_check(fftgen_bundle_count(bundle) == 3, "with a plan for each target");
        for_each_device(test_device, bundle);
    }
    fftgen_bundle_close(bundle);
    return tap_finish();
}
