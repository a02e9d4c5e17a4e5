/* fftgen_plan_choose, on devices that have nothing but a profile. The Python package's tests hold
 * it to the groups that the manual lists. */
#include "plan/choice/choice.h"
#include "format/device/profile.h"
#include "plan/wisdom/wisdom.h"
#include "tests/support/host_device.h"
#include "tests/support/tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fftgen_device *new_device(bool is_gpu) {
    static const backend api = {.name = "profile", .close = host_device_close};
    fftgen_device *device = calloc(1, sizeof *device);
    if (!device)
        tap_bail("out of memory");
    device->profile = (fftgen_profile)FFTGEN_PROFILE_INIT;
    tap_require(profile_find("sm_80", FFTGEN_CUDA, &device->profile));
    device->profile.is_gpu = is_gpu;
    device_start(device, &api);
    return device;
}

/* "general", "model", or wisdom's schedule. */
static const char *choice_for(fftgen_device *device, const char *words, fftgen_kernels wanted) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    tap_require(fftgen_plan_choose(device, words, wanted, &options));
    if (options.effort == FFTGEN_GENERAL)
        return "general";
    return options.schedule ? options.schedule : "model";
}

static void expect(fftgen_device *device, const char *words, const char *expected,
                   const char *why) {
    tap_same_text(choice_for(device, words, FFTGEN_KERNELS_AUTO), expected, "%s: %s", words, why);
}

static void test_placements(void) {
    fftgen_device *device = new_device(true);
    expect(device, "r2c 4x33", "model", "the first of its group");
    expect(device, "r2c 4x33 batch=9 in-place", "model", "it shares its twin's place");
    expect(device, "r2c 4x39 in-place", "general", "the group is full");
    expect(device, "c2r 4x33 out-strides=34,1", "model", "another group");
    expect(device, "c2r 4x33 in-place", "model", "the same strides make a twin too");
    tap_same_text(choice_for(device, "r2c 4x39", FFTGEN_KERNELS_SPECIALISED), "model",
                  "a kind can be forced");
    expect(device, "r2c 4x39", "general", "which changes no later choice");
    fftgen_device_close(device);
}

static void test_cpu(void) {
    fftgen_device *device = new_device(false);
    int specialised = 0;
    for (int n = 1; n <= 20; n++) {
        char words[32];
        snprintf(words, sizeof words, "r2c f32 %d", 11 * n);
        specialised += strcmp(choice_for(device, words, FFTGEN_KERNELS_AUTO), "model") == 0;
    }
    tap_check(specialised == 16, "a CPU specialises 16 shapes of a group");
    fftgen_device_close(device);
}

static job record(fftgen_device *device, const char *words, const char *schedule, double trips) {
    job tuned;
    tap_require(job_start(&tuned, device, words, NULL));
    tap_require(wisdom_record(&tuned, schedule, trips));
    return tuned;
}

static void test_wisdom(void) {
    fftgen_device *device = new_device(true);
    record(device, "c2c 26", "2x13", 1);
    const char *first = choice_for(device, "c2c 26 inverse", FFTGEN_KERNELS_AUTO);
    tap_same_text(first, "2x13", "wisdom serves the other direction");
    expect(device, "c2c 22", "model", "wisdom's problem took no place");
    job again = record(device, "c2c 26", "13x2", 1);
    job late = record(device, "c2c 39", "3x13", 1);
    expect(device, "c2c 26 inverse", "2x13", "another process's tuning changes nothing");
    expect(device, "c2c 39", "general", "nor does its new problem");
    tap_require(choice_follow_tuning(device, &again));
    tap_require(choice_follow_tuning(device, &late));
    expect(device, "c2c 26 inverse", "13x2", "this device's tuning does");
    expect(device, "c2c 39", "3x13", "for a late shape too");
    tap_same_text(first, "2x13", "an earlier answer lasts as long as the device");
    fftgen_device_close(device);
}

static int64_t period_for(fftgen_device *device, const char *words) {
    int64_t period[FFTGEN_MOST_DIMS];
    tap_require(fftgen_plan_choose_period(device, words, NULL, period));
    return period[0];
}

#define CONVOLUTION "conv 1000 filter=9 batch=10"

static void test_periods(void) {
    fftgen_device *device = new_device(true);
    job own = record(device, CONVOLUTION, "32x32", 2);
    record(device, CONVOLUTION " period=64", "8x8", 1.5);
    record(device, CONVOLUTION " period=128", "16x8", 1.8);
    record(device, CONVOLUTION " period=32", "no schedule", 1);
    record(device, CONVOLUTION " period=16 planar", "16", 1);
    record(device, "conv 1000 filter=9 batch=11 period=256", "16x16", 1);
    record(device, "conv 1001 filter=9 batch=10 period=256", "16x16", 1);
    tap_check(period_for(device, CONVOLUTION) == 64,
              "the fastest valid period of the same problem and batch is chosen");
    tap_check(period_for(device, "conv 1001 filter=9 batch=10") == 1024,
              "a period that was not timed against the default is not");
    expect(device, CONVOLUTION, "32x32", "its plan keeps the default period's schedule");
    record(device, CONVOLUTION " period=512", "32x16", 1.2);
    tap_check(period_for(device, CONVOLUTION) == 64, "another process's tuning changes no period");
    tap_require(choice_follow_tuning(device, &own));
    tap_check(period_for(device, CONVOLUTION) == 512, "this device's tuning does");
    tap_refused(fftgen_plan_choose_period(device, "8", NULL, &(int64_t){0}), FFTGEN_INVALID,
                "only conv and corr", "the period of a plain transform");
    tap_refused(fftgen_plan_choose_period(device, CONVOLUTION, NULL, NULL), FFTGEN_INVALID,
                "no place", "no place for the period");
    fftgen_device_close(device);
}

static void test_refusals(void) {
    fftgen_device *device = new_device(true);
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    tap_refused(fftgen_plan_choose(device, "8", (fftgen_kernels)3, &options), FFTGEN_INVALID,
                "kind of kernels", "an unknown kind");
    tap_refused(fftgen_plan_choose(device, "8", FFTGEN_KERNELS_AUTO, NULL), FFTGEN_INVALID, "NULL",
                "no options");
    tap_refused(fftgen_plan_choose(NULL, "8", FFTGEN_KERNELS_AUTO, &options), FFTGEN_INVALID,
                "NULL", "no device");
    tap_refused(fftgen_plan_choose(device, "8 sideways", FFTGEN_KERNELS_AUTO, &options),
                FFTGEN_INVALID, "sideways", "a malformed problem");
    fftgen_device_close(device);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_placements();
    test_cpu();
    test_wisdom();
    test_periods();
    test_refusals();
    return tap_finish();
}
