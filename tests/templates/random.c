/* Seeded random problems keep the error bound on every kind of profile, with the cost model's
 * schedule and with random ones. */
#include "format/device/target.h"
#include "tests/support/interpreter/sweep.h"
#include "tests/support/random_problem.h"

#include <stdio.h>

#define SHORT_CASES 16
#define SLOW_CASES 50
#define FULL_CASES 1000

/* The tiny profile reaches every path of several passes with little data. */
static const struct {
    const char *arch;
    fftgen_target target;
    int64_t points;
} profiles[] = {{"sm_90", FFTGEN_CUDA, 16384}, {"cuda", FFTGEN_CUDA, 8192},
                {"tiny", FFTGEN_CUDA, 2048},   {"tiny", FFTGEN_OPENCL, 1024},
                {"webgpu", FFTGEN_WGSL, 4096}, {"gfx942", FFTGEN_HIP, 16384}};

static void add_case(sweep *tally, size_t profile, uint64_t seed, bool is_schedule_random) {
    fftgen_target target = profiles[profile].target;
    random_limits limits = {.points = profiles[profile].points, .f64 = target_of(target)->has_f64};
    limits.fused = seed % 4 > 0;
    limits.functions = seed % 4 > 2;
    random_case made;
    random_problem_make(seed, &limits, &made);
    verify_request request = {.problem = made.text,
                              .arch = profiles[profile].arch,
                              .target = target,
                              .schedule_seed = is_schedule_random ? seed : 0,
                              .workspace_items = made.workspace_items,
                              .options = made.options};
    if (!sweep_add(tally, &request))
        for (size_t index = 0; index < made.options.extra_count; index++)
            tap_note("    with --extra %s=%lld", made.extras[index].name,
                     (long long)made.extras[index].integer);
}

static void test_profile(size_t profile, bool is_schedule_random) {
    uint64_t first_seed = 1 + (2 * profile + is_schedule_random) * FULL_CASES;
    sweep tally = {0};
    size_t cases = tap_full() ? FULL_CASES : tap_slow() ? SLOW_CASES : SHORT_CASES;
    for (size_t index = 0; index < cases; index++)
        if (tap_in_sample(index))
            add_case(&tally, profile, first_seed + index, is_schedule_random);
    char name[80];
    snprintf(name, sizeof name, "random problems for %s on %s, with %s schedules",
             target_of(profiles[profile].target)->title, profiles[profile].arch,
             is_schedule_random ? "random" : "the model's");
    sweep_report(&tally, name);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for (size_t profile = 0; profile < COUNT_OF(profiles); profile++) {
        test_profile(profile, false);
        test_profile(profile, true);
    }
    return tap_finish();
}
