/* A launch overlaps with the kernel before it only if its own kernel waits for that one. */
#include "tests/runtime/pairs.h"
#include "tests/support/mock/cuda.h"

#define TWO_KERNELS "16x16;16x16 axes=1,1 / axes=0,0"
#define THROUGH_L2 "16x16;16x16 axes=1,1 / join=l2 axes=0,0"

/* With no schedule it takes general kernels. */
static fftgen_plan *generated(fftgen_device *device, const char *schedule) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.schedule = schedule;
    options.effort = schedule ? FFTGEN_ESTIMATE : FFTGEN_GENERAL;
    options.cache = "none";
    fftgen_plan *plan = NULL;
    tap_require(fftgen_plan_create(device, "c2c f32 256x256", &options, &plan));
    return plan;
}

/* Its manifest does not say that the kernel waits. */
static fftgen_plan *from_bundle(fftgen_device *device, const char *words) {
    fftgen_bundle *bundle = pairs_bundle(words, FFTGEN_CUDA);
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    fftgen_plan *plan = NULL;
    tap_require(fftgen_plan_load(device, bundle, words, &options, &plan));
    fftgen_bundle_close(bundle);
    return plan;
}

static const struct {
    const char *name;
    fftgen_plan *(*make)(fftgen_device *device, const char *words);
    const char *words;
    struct mock_traits traits;
    long overlapping;
} cases[] = {
    {"both of two kernels", generated, TWO_KERNELS, {.cuda_major = 9, .cuda_compiled_for = 90}, 2},
    {"general kernels", generated, NULL, {.cuda_major = 9, .cuda_compiled_for = 90}, 2},
    {"a join, and its clearing",
     generated,
     THROUGH_L2,
     {.cuda_major = 9, .cuda_compiled_for = 90},
     2},
    {"code for an older card", generated, NULL, {.cuda_major = 12, .cuda_compiled_for = 75}, 0},
    {"an older card", generated, THROUGH_L2, {.cuda_major = 8, .cuda_compiled_for = 80}, 0},
    {"an older driver",
     generated,
     THROUGH_L2,
     {.cuda_major = 9, .cuda_compiled_for = 90, .cuda_driver = 12020},
     0},
    {"a kernel with no wait, and its clearing",
     from_bundle,
     "c2c f32 2",
     {.cuda_major = 9, .cuda_compiled_for = 90},
     1},
};

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mock_traits = cases[i].traits;
        fftgen_device *device = NULL;
        fftgen_launch launch = FFTGEN_LAUNCH_INIT;
        tap_require(fftgen_device_open("cuda", &device));
        fftgen_plan *plan = cases[i].make(device, cases[i].words);
        tap_require(fftgen_buffer_create(device, 1 << 19, &launch.in));
        tap_require(fftgen_buffer_create(device, 1 << 19, &launch.out));
        mock_overlapping_launches = 0;
        tap_require(fftgen_execute(plan, &launch));
        tap_check(mock_overlapping_launches == cases[i].overlapping, "%s: %ld launches overlap",
                  cases[i].name, (long)mock_overlapping_launches);
        fftgen_buffer_destroy(device, launch.in);
        fftgen_buffer_destroy(device, launch.out);
        fftgen_plan_destroy(plan);
        fftgen_device_close(device);
    }
    return tap_finish();
}
