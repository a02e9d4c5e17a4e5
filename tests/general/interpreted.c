/* General kernels on the interpreter, which finds races and stray accesses: short lengths of every
 * kind, and seeded random problems, on each target and within the tiny profile. */
#include "format/device/profile.h"
#include "tests/support/interpreter/device.h"
#include "tests/support/random_problem.h"
#include "tests/support/tap.h"

#include <stdio.h>

/* A device for each precision. */
typedef struct {
    fftgen_profile profile;
    fftgen_device *devices[2];
    int count;
    int failures;
} setup;

static void open_setup(setup *self, fftgen_target target, const char *arch) {
    *self = (setup){.profile = FFTGEN_PROFILE_INIT};
    tap_require(profile_find(arch, target, &self->profile));
    for (int is_double = 0; is_double <= self->profile.f64; is_double++) {
        problem task;
        tap_require(problem_parse(is_double ? "f64 1" : "f32 1", &task));
        generate_request request = {.problem = &task, .profile = &self->profile};
        tap_require(interpreter_open_general(&request, NULL, &self->devices[is_double]));
    }
}

static fftgen_status run_case(fftgen_device *device, const random_case *made, fftgen_plan **plan) {
    int64_t limit = 0;
    TRY(interpreter_take_problem(device, &made->problem));
    TRY(interpreter_plan(device, 0, plan));
    TRY(random_case_limit(*plan, made, &limit));
    fftgen_plan_destroy(*plan);
    TRY(interpreter_plan(device, limit, plan));
    return random_case_check(device, *plan, made);
}

static void add_case(setup *self, const random_case *made) {
    static size_t serial;
    if (!tap_in_sample(serial++))
        return;
    fftgen_plan *plan = NULL;
    self->count++;
    if (run_case(self->devices[made->problem.precision == TYPE_F64], made, &plan) != FFTGEN_OK) {
        self->failures++;
        tap_note("%s%s: %s", made->text, made->options.unaligned ? ", unaligned" : "",
                 fftgen_error());
    }
    fftgen_plan_destroy(plan);
}

static void report(setup *self, const char *what) {
    if (self->count == 0)
        return;
    tap_check(self->failures == 0, "%s for %s: %d %s", self->profile.id,
              target_of(self->profile.target)->title, self->count, what);
    self->count = self->failures = 0;
}

static void test_lengths(setup *self, int longest) {
    static const char *const kinds[] = {"c2c", "r2c", "c2r"};
    for (int length = 1; length <= longest; length++) {
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
            random_case made = {0};
            snprintf(made.text, sizeof made.text, "%s %s %d batch=%d", kinds[kind],
                     self->profile.f64 && length % 3 == 0 ? "f64" : "f32", length,
                     1 + 1400 / length);
            tap_require(problem_parse(made.text, &made.problem));
            add_case(self, &made);
        }
    }
    report(self, "short transforms");
}

/* Corners that few random problems reach. */
static void test_corners(setup *self) {
    static const char *const problems[] = {
        "r2c 34 batch=3x5 out-strides=100,19,1", /* a fold of one stretch, with two other dimensions
                                                  */
        "conv 4x132 in-real filter=2x119 mode=valid period=6x214 channels=2", "c2r 3x2200 in-place",
        "r2c 10x38", /* the fold and the next pass have as many points, in other stages */
        "2x1x2x3x1x2x2x17 in-strides=2000,1,900,290,1,140,60,3"};
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        random_case made = {0};
        snprintf(made.text, sizeof made.text, "%s", problems[i]);
        tap_require(problem_parse(made.text, &made.problem));
        add_case(self, &made);
    }
    report(self, "corners");
}

static void test_random(setup *self, uint64_t first, int count, int64_t points) {
    for (uint64_t seed = first; seed < first + (uint64_t)count; seed++) {
        random_limits limits = {
            .points = points, .f64 = self->profile.f64, .fused = true, .general = true};
        random_case made;
        random_problem_make(seed, &limits, &made);
        add_case(self, &made);
    }
    report(self, "random problems");
}

int main(int argc, char **argv) {
    static const struct {
        fftgen_target target;
        const char *arch;
        int64_t points;
    } settings[] = {{FFTGEN_CUDA, "sm_90", 30000},
                    {FFTGEN_CUDA, "tiny", 3000},
                    {FFTGEN_OPENCL, "opencl", 6000},
                    {FFTGEN_WGSL, "webgpu", 6000},
                    {FFTGEN_WGSL, "tiny", 3000}};
    tap_start(argc, argv);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        setup self;
        open_setup(&self, settings[i].target, settings[i].arch);
        test_lengths(&self, tap_full() ? 300 : 18);
        test_corners(&self);
        test_random(&self, 10000 * i,
                    tap_full()   ? 1000
                    : tap_slow() ? 100
                                 : 25,
                    settings[i].points);
        fftgen_device_close(self.devices[0]);
        fftgen_device_close(self.devices[1]);
    }
    return tap_finish();
}
