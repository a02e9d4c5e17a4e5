/* Runs a test on every device present. */
#include "tests/support/devices.h"

#include <stdlib.h>

const char *const back_ends[] = {
    [FFTGEN_CUDA] = "cuda", [FFTGEN_OPENCL] = "opencl", [FFTGEN_WGSL] = "webgpu"};

static bool is_chosen(const fftgen_profile *profile) {
    const char *list = getenv("FFTGEN_TEST_DEVICES");
    return !list || !*list || tap_listed("FFTGEN_TEST_DEVICES", profile->id) ||
           tap_listed("FFTGEN_TEST_DEVICES", back_ends[profile->target]);
}

static void test_device(const fftgen_profile *profile, device_test *test, void *context) {
    fftgen_device *device = NULL;
    fftgen_status status = fftgen_device_open(profile->id, &device);
    if (status != FFTGEN_OK) {
        tap_ok(status, "%s opens", profile->id);
        return;
    }
    tap_note("%s is %s", profile->id, profile->name);
    test(device, profile, context);
    fftgen_device_close(device);
}

/* Opening a device that is not there is the way to learn why. */
static void report_absence(const char *back_end) {
    fftgen_device *device = NULL;
    if (fftgen_device_open(back_end, &device) == FFTGEN_OK) {
        tap_check(false, "%s opens, so it is among the devices listed", back_end);
        fftgen_device_close(device);
    } else {
        tap_missing(back_end, fftgen_error(), "tests on %s", back_end);
    }
}

void for_each_device_of(fftgen_target target, device_test *test, void *context) {
    bool is_present = false;
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    for (size_t index = 0; fftgen_device_list(index, &profile) == FFTGEN_OK; index++) {
        if (profile.target != target)
            continue;
        is_present = true;
        if (is_chosen(&profile))
            test_device(&profile, test, context);
        else
            tap_skip("FFTGEN_TEST_DEVICES leaves it out", "tests on %s", profile.id);
    }
    if (!is_present)
        report_absence(back_ends[target]);
}

void for_each_device(device_test *test, void *context) {
    for (size_t target = 0; target < COUNT_OF(back_ends); target++)
        for_each_device_of((fftgen_target)target, test, context);
}
