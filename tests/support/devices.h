/* Runs a test on every device present. */
#ifndef FFTGEN_TESTS_SUPPORT_DEVICES_H
#define FFTGEN_TESTS_SUPPORT_DEVICES_H

#include "tests/support/tap.h"

/* By target, as fftgen_device_open takes them. */
extern const char *const back_ends[FFTGEN_HIP + 1];

typedef void device_test(fftgen_device *device, const fftgen_profile *profile, void *context);

/* Opens each device in turn, calls `test`, and closes it. FFTGEN_TEST_DEVICES, a list such as
 * "cuda:0,opencl", restricts them. A back end with no device is reported through tap_missing.
 * HIP is tested only if the list names it, since the stored bundles have no plan for it. */
void for_each_device(device_test *test, void *context);
/* The same for the devices of one back end. */
void for_each_device_of(fftgen_target target, device_test *test, void *context);

/* For a test that takes much of a GPU's memory, within for_each_device. It waits until this user's
 * other test programs have left their GPUs, and keeps them off until its device's tests end.
 * Returns the bytes that the test may take, which are 0 on a CPU or where the memory is not known.
 */
int64_t take_whole_gpu(const fftgen_profile *profile);

/* Whether case `index` of a sweep is run on the device. A CPU's driver is slow to compile, so it
 * gets tap_in_sample's cases. */
bool device_takes_case(const fftgen_profile *profile, size_t index);

#endif
