/* Problems that work in place, or may overwrite their input, take little workspace. */
#include "format/support/numbers.h"
#include "tests/support/interpreter/sweep.h"
#include "tests/support/mock/mock.h"

#include <inttypes.h>

static int64_t workspace_of(fftgen_device *device, const char *words, fftgen_effort effort) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.effort = effort;
    options.wisdom = "none";
    int64_t bytes = 0;
    tap_require(
        fftgen_plan_estimate_workspace(device, words, &options, FFTGEN_PLANNED_BATCH, &bytes));
    return bytes;
}

static void test_sizes(fftgen_device *device, const char *card) {
    static const struct {
        const char *words;
        bool is_general_too;
    } frugal[] = {
        {"c2c f32 320x320x256 batch=8 in-place", true},
        {"c2c f32 1048576 batch=64 in-place", true},
        {"c2c f64 56x336x336 batch=1 in-place", true},
        {"c2c f32 8192x8192 batch=1 in-place", false},
        {"r2c f32 512x512x512 batch=1 in-place", true},
        {"r2c f32 500x500x500 in-place in-strides=256000,512,1", true},
        {"c2r f32 512x512x512 batch=1 in-place", true},
        {"r2c f32 513x513x513 batch=1 in-place", false},
        {"c2r f32 405x405x405 batch=1 in-place", true},
        {"c2r f64 405x405x400 batch=2 overwrite", true},
        {"c2c f32 512x512x512 batch=1 overwrite out-type=f16", false},
        /* Even lengths whose cheapest factorings do not work in place. */
        {"r2c f32 270x432x288 batch=1 in-place", true},
        {"c2r f32 375x625x540 batch=1 overwrite", true},
        {"c2r f32 5103x4900 batch=1 in-place", false},
    };
    for (size_t i = 0; i < COUNT_OF(frugal); i++) {
        int64_t bytes = workspace_of(device, frugal[i].words, FFTGEN_ESTIMATE);
        if (frugal[i].is_general_too)
            bytes = greatest(bytes, workspace_of(device, frugal[i].words, FFTGEN_GENERAL));
        tap_check(bytes <= 64 << 20, "on %s, %s takes %" PRId64 " bytes", card, frugal[i].words,
                  bytes);
    }
    /* Its input must stay, or has elements that share an address, or cannot be reordered in place.
     */
    static const char *const wasteful[] = {"c2r f32 512x512x512 batch=1",
                                           "c2r f32 512x512x512 overwrite in-strides=0,257,1",
                                           "c2c f32 33554432 batch=1 in-place"};
    for (size_t i = 0; i < COUNT_OF(wasteful); i++)
        tap_check(workspace_of(device, wasteful[i], FFTGEN_ESTIMATE) >= 256 << 20,
                  "on %s, %s is planned, with a whole array", card, wasteful[i]);
}

static void test_results(fftgen_device *device) {
    static const char *const cases[][2] = {
        {"c2c f32 64x16 batch=3 in-place", "8x8;16 axes=1 / axes=0 / join=cluster axes=0"},
        {"c2c f64 12x60 batch=2 in-place", "12;6x10 axes=1 / join=cluster axes=1 / axes=0"},
        {"r2c f32 48x16 batch=3 in-place", "6x8;real(8) axes=1,1 / axes=0 / join=cluster axes=0"},
        {"c2r f32 48x16 batch=3 overwrite", "6x8;real(8) axes=0 / join=cluster axes=0 / axes=1,1"},
        {"c2r f32 6x16 batch=3 in-place in-strides=80,12,1", "6;real(8) axes=0 / axes=1,1"},
        {"c2r f32 6x15 batch=3 overwrite in-strides=200,20,2", "6;15 axes=0 / axes=1"},
        {"r2c f32 6x45 batch=3 in-place", "6;5x9 axes=1,1 / axes=0"},
        {"r2c f32 4x6x15 batch=3 in-place", "4;6;3x5 axes=2,2 / join=cluster axes=1 / axes=0"},
        {"c2r f32 6x45 batch=3 in-place", "6;5x9 axes=0 / axes=1,1"},
        {"c2r f32 4x6x15 batch=3 in-place", "4;6;3x5 axes=0 / join=cluster axes=1 / axes=2,2"},
        {"c2r f64 4x6x15 batch=3 overwrite", "4;6;5x3 axes=0 / axes=1 / join=cluster axes=2,2"},
        {"c2c f32 6x10 batch=3 overwrite store=magnitude", "6;10 axes=1 / axes=0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
        options.schedule = cases[i][1];
        int64_t bytes = -1;
        tap_require(fftgen_plan_estimate_workspace(device, cases[i][0], &options, 3, &bytes));
        sweep tried = {0};
        bool is_right = sweep_add(
            &tried,
            &(verify_request){.problem = cases[i][0], .arch = "sm_90", .schedule = cases[i][1]});
        tap_check(is_right && bytes == 0, "%s is right with no workspace", cases[i][0]);
    }
}

/* A kernel would read the factors after another had written over them. */
static void test_extra_in_input(fftgen_device *device) {
    fftgen_plan *plan = NULL;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    tap_require(fftgen_plan_create(device, "c2c f32 8 overwrite store=multiply", NULL, &plan));
    tap_require(fftgen_buffer_create(device, 64, &launch.in));
    tap_require(fftgen_buffer_create(device, 64, &launch.out));
    launch.extras = &(fftgen_extra){.name = "out_factor", .buffer = {launch.in.handle, 0, 32}};
    launch.extra_count = 1;
    tap_refused(fftgen_execute(plan, &launch), FFTGEN_INVALID, "overlap",
                "an extra within an input that may be overwritten");
    fftgen_buffer_destroy(device, launch.in);
    fftgen_buffer_destroy(device, launch.out);
    fftgen_plan_destroy(plan);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for (mock_traits.cuda_major = 8; mock_traits.cuda_major <= 9; mock_traits.cuda_major++) {
        bool has_clusters = mock_traits.cuda_major == 9;
        fftgen_device *device = NULL;
        tap_require(fftgen_device_open("cuda", &device));
        test_sizes(device, has_clusters ? "sm_90" : "sm_80");
        if (has_clusters) {
            test_results(device);
            test_extra_in_input(device);
        }
        fftgen_device_close(device);
    }
    return tap_finish();
}
