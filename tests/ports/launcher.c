/* usage: launcher DEVICE BUNDLE CACHE
 *
 * Loads the sample bundle and runs it. It needs none of the tests' support, and so builds for
 * Windows. With -DMOCKED it runs on the mock drivers, whose kernels compute nothing. A CACHE of "-"
 * is the default one. */
#include "fftgen.h"
#include "tests/runtime/sample.h"
#ifdef MOCKED
#include "tests/support/mock/mock.h"
#endif

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static float in[SAMPLE_FLOATS];
static float out[SAMPLE_FLOATS];

static bool was_right(void) {
#ifdef MOCKED
    printf("%ld calls of the driver, %ld breaches, %ld objects left\n", mock_calls(FAULT_DRIVER),
           (long)mock_breaches, mock_live_objects());
    return mock_calls(FAULT_DRIVER) > 0 && mock_breaches == 0 && mock_live_objects() == 0;
#else
    double error = sample_error(in, out, 1);
    printf("an error of %.2g\n", error);
    return error <= SAMPLE_BOUND;
#endif
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_bundle *bundle = NULL;
    fftgen_device *device = NULL;
    fftgen_plan *plan = NULL;
    options.cache = strcmp(argv[3], "-") == 0 ? NULL : argv[3];
    sample_fill(in);
    bool has_run =
        fftgen_bundle_open(argv[2], &bundle) == FFTGEN_OK &&
        fftgen_device_open(argv[1], &device) == FFTGEN_OK &&
        fftgen_plan_load(device, bundle, "c2c f32 2048 batch=3", &options, &plan) == FFTGEN_OK &&
        fftgen_execute_host(plan, in, out) == FFTGEN_OK;
    if (!has_run)
        printf("%s\n", fftgen_error());
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    fftgen_bundle_close(bundle);
    return !(has_run && was_right());
}
