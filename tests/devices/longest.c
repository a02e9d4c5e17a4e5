/* The longest lengths that a GPU holds, for which a full reference would take minutes. The input is
 * a few scattered impulses, whose transform is a short sum at any frequency, and stretches all over
 * the output are compared with that. */
#include "fftgen-tools.h"
#include "gen/ir/roots.h"
#include "tests/support/verdict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define IMPULSES 24
#define STRETCHES 64
#define STRETCH_POINTS 256
#define ZERO_BYTES (64 << 20)

typedef struct {
    int64_t index;
    float value[2];
} impulse;

static fftgen_buffer at_offset(fftgen_buffer buffer, int64_t offset) {
    buffer.offset = offset;
    return buffer;
}

static fftgen_status write_input(fftgen_device *device, const problem *task, fftgen_buffer in,
                                 impulse *impulses) {
    static char zeros[ZERO_BYTES];
    int64_t n = task->shape[0];
    int element = problem_element_bytes(task, &task->in);
    for (int64_t done = 0; done < n * element; done += ZERO_BYTES)
        TRY(fftgen_buffer_write(device, at_offset(in, done), zeros,
                                n * element - done < ZERO_BYTES ? n * element - done : ZERO_BYTES));
    for (int i = 0; i < IMPULSES; i++) {
        uint64_t bits = hash_bytes(HASH_START, &i, sizeof i) >> 16;
        /* One in each 24th of the input, and the very last point among them. */
        int64_t scatter = i == 0 ? 0 : (int64_t)(bits % (uint64_t)(n / IMPULSES));
        impulses[i] = (impulse){n - 1 - i * (n / IMPULSES) - scatter,
                                {sinf((float)i + 1), task->in.is_complex ? cosf((float)i) : 0}};
        TRY(fftgen_buffer_write(device, at_offset(in, impulses[i].index * element),
                                impulses[i].value, element));
    }
    return FFTGEN_OK;
}

static fftgen_exact expected_at(const impulse *impulses, int64_t k, int64_t n) {
    fftgen_exact sum = {0, 0};
    for (int i = 0; i < IMPULSES; i++) {
        exact root = root_of_unity(impulses[i].index * k % n, n);
        sum.re += impulses[i].value[0] * root.re.high - impulses[i].value[1] * root.im.high;
        sum.im += impulses[i].value[0] * root.im.high + impulses[i].value[1] * root.re.high;
    }
    return sum;
}

static fftgen_status measure_error(fftgen_device *device, const problem *task, fftgen_buffer out,
                                   const impulse *impulses, double *error) {
    int64_t last_start = problem_stored(&task->out, 0) - STRETCH_POINTS;
    long double wrong = 0;
    long double whole = 0;
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        int64_t start = last_start * stretch / (STRETCHES - 1);
        float got[STRETCH_POINTS][2];
        TRY(fftgen_buffer_read(device, at_offset(out, start * 8), got, sizeof got));
        for (int i = 0; i < STRETCH_POINTS; i++) {
            fftgen_exact want = expected_at(impulses, start + i, task->shape[0]);
            wrong += powl(got[i][0] - want.re, 2) + powl(got[i][1] - want.im, 2);
            whole += want.re * want.re + want.im * want.im;
        }
    }
    *error = (double)sqrtl(wrong / whole);
    return FFTGEN_OK;
}

static void test_length(fftgen_device *device, const char *id, const char *words,
                        bool has_large_factor) {
    problem task;
    if (problem_parse(words, &task))
        tap_bail("%s", fftgen_error());
    int64_t n = task.shape[0];
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    fftgen_plan *plan = NULL;
    impulse impulses[IMPULSES];
    double error = NAN;
    bool ran = !verdict_plan(device, words, NULL, 0, &plan) &&
               !fftgen_buffer_create(device, 8 * n, &launch.in) &&
               !fftgen_buffer_create(device, 8 * n, &launch.out) &&
               !write_input(device, &task, launch.in, impulses) && !fftgen_execute(plan, &launch) &&
               !measure_error(device, &task, launch.out, impulses, &error);
    double bound = 0x1p-24 * (2 + 1.2 * sqrt(log2((double)n))) * (has_large_factor ? 2 : 1);
    tap_check(ran && error <= bound, "%s: %s", id, words);
    tap_note("error %.2e, bound %.2e; %s", error, bound,
             ran ? fftgen_plan_schedule(plan) : fftgen_error());
    fftgen_buffer_destroy(device, launch.in);
    fftgen_buffer_destroy(device, launch.out);
    fftgen_plan_destroy(plan);
}

static bool is_prime(int64_t number) {
    for (int64_t factor = 2; factor * factor <= number; factor++) {
        if (number % factor == 0)
            return false;
    }
    return true;
}

/* Bytes for each point: of all the buffers, tables and workspace, and of the largest of them. */
static const struct {
    const char *kind;
    bool is_prime;
    int total_bytes;
    int buffer_bytes;
} longest[] = {{"c2c", false, 24, 8}, {"r2c", false, 24, 8}, {"c2c", true, 57, 17}};

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)context;
    test_length(device, profile->id, "c2c f32 2^20", false);
    int64_t room = take_whole_gpu(profile);
    if (room == 0) {
        tap_skip("it needs a GPU that tells its memory", "%s: the longest lengths", profile->id);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(longest); i++) {
        int64_t n = PROBLEM_LONGEST;
        while (n * longest[i].total_bytes > room ||
               n * longest[i].buffer_bytes > profile->binding_bytes)
            n /= 2;
        while (longest[i].is_prime && !is_prime(n))
            n--;
        char words[64];
        snprintf(words, sizeof words, "%s f32 %lld", longest[i].kind, (long long)n);
        test_length(device, profile->id, words, longest[i].is_prime);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device(test_device, NULL);
    return tap_finish();
}
