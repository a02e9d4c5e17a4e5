/* Runs a test on every device present. */
#include "tests/support/devices.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

const char *const back_ends[] = {[FFTGEN_CUDA] = "cuda",
                                 [FFTGEN_OPENCL] = "opencl",
                                 [FFTGEN_WGSL] = "webgpu",
                                 [FFTGEN_HIP] = "hip"};

static bool is_chosen(const fftgen_profile *profile) {
    const char *list = getenv("FFTGEN_TEST_DEVICES");
    return !list || !*list || tap_listed("FFTGEN_TEST_DEVICES", profile->id) ||
           tap_listed("FFTGEN_TEST_DEVICES", back_ends[profile->target]);
}

/* Programs that run side by side share a lock on one empty file while they test a GPU, and a large
 * test holds it alone. Without the file they go on all the same. */
static void lock_gpus(int operation) {
    static int file = -1;
    if (file < 0) {
        const char *folder = getenv("TMPDIR");
        char path[4096];
        snprintf(path, sizeof path, "%s/fftgen-tests-%ld.lock", folder && *folder ? folder : "/tmp",
                 (long)getuid());
        file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    }
    if (file < 0 || flock(file, operation) != 0)
        tap_note("there is no lock file, so large tests may meet on the GPU");
}

/* A quarter is left for the driver, the screen, and the tests in other languages. */
int64_t take_whole_gpu(const fftgen_profile *profile) {
    if (!profile->is_gpu || profile->memory_bytes == 0)
        return 0;
    lock_gpus(LOCK_EX);
    return profile->memory_bytes / 4 * 3;
}

bool device_takes_case(const fftgen_profile *profile, size_t index) {
    return profile->is_gpu ? tap_in_shard(index) : tap_in_sample(index);
}

static void open_and_test(const fftgen_profile *profile, device_test *test, void *context) {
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

static void test_device(const fftgen_profile *profile, device_test *test, void *context) {
    if (profile->is_gpu)
        lock_gpus(LOCK_SH);
    open_and_test(profile, test, context);
    if (profile->is_gpu)
        lock_gpus(LOCK_UN);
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
    for (size_t target = 0; target < COUNT_OF(back_ends); target++) {
        if (target != FFTGEN_HIP || tap_listed("FFTGEN_TEST_DEVICES", back_ends[target]))
            for_each_device_of((fftgen_target)target, test, context);
    }
}
