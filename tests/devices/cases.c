/* Inputs of the kinds that have broken other FFT libraries, on the interpreter and on each
 * real device. */
#include "check/half.h"
#include "check/trial.h"
#include "format/device/profile.h"
#include "format/files/staged.h"
#include "tests/support/interpreter/verify.h"
#include "tests/support/verdict.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GIB(count) ((int64_t)(count) << 30)

/* A CPU device takes many seconds to compile each of these, so it does only in a full run. */
static const char *const large[] = {
    /* Mixed radices with a larger prime, near the edge of shared memory. */
    "c2c f64 3146", "c2c f64 3718", "c2c f32 3999", "c2c f32 1208x1208",
    /* A real transform whose half length needs Rader or Bluestein. */
    "r2c f32 8738", "r2c f64 6298", "c2r f32 2104",
    /* Tiles that do not divide the data, and odd last lengths. */
    "c2c f32 12288", "c2c f32 55296", "c2c f32 25x25x25", "r2c f32 256x243",
    /* A cosine transform off the power-of-two path. */
    "dct2 f32 34x34",
    /* Another kind on each axis, in one pass and in several. */
    "dst1,dct2 f64 511x512", "dht,dct3,dst4 f32 20x33x64 inverse norm=ortho", "dht f32 65536",
    /* The batch as the innermost dimension. */
    "c2c f64 4096 batch=1024 in-strides=1,1028",
    /* The checker's input is not Hermitian, and it proves that the input is left as it was. */
    "c2r f32 96x96x96", "c2r f32 8192",
    /* Sums whose runs lie in many blocks. */
    "c2r f32 1024 batch=3 signal=900000 hop=256 pad=zeros sum=window",
    "c2r f32 400 batch=2 signal=16001 hop=160 sum=window",
    "r2c f32 1024 batch=2 signal=900000 hop=512 load=multiply store=power sum=batch",
    "c2c f32 1024 in-shape=8192 wrap in-type=i8 signal=65536 hop=1024 load=multiply",
    "c2c f32 320x184 batch=1x15 inverse store=power sum=root"};

static const char *const small[] = {
    "c2c f32 4x4 batch=7 in-strides=1,28,7", "dst1,dht f32 7x12 batch=3",
    /* Integers that saturate, in pairs and alone, and packed ones. */
    "c2c f32 12 batch=3 in-type=i32 out-type=i32", "r2c f32 15 batch=3 in-type=u16 out-type=u16",
    "c2r f32 12 batch=3 in-type=u16 out-type=i32", "c2c f32 64 batch=3 in-type=i4",
    "c2c f32 15 batch=3 in-type=u4 in-strides=17,-1",
    /* Factors for each coil, and for each frame. */
    "c2c f32 8x12 batch=3x4 load=multiply_complex:4 store=multiply:3x1",
    /* Degenerate shapes, and an empty batch. */
    "c2c f32 1", "c2c f32 1x11", "c2c f32 11x1", "c2r f32 8x1", "c2c f32 1x6 in-strides=0,1",
    "c2c f32 6 batch=0",
    /* Each way to add results up. */
    "c2r f32 16 batch=3000 signal=100 hop=4 sum=window", "c2r f32 8 signal=50 hop=11 sum=window",
    "r2c f32 16 signal=4000 hop=8 store=power sum=root"};

static const char *const neighbours[] = {
    "c2c f32 3146",
    "dct3 f32 34x34",
    "r2c f64 1024 in-type=i32 out-type=i32",
    "c2c f64 65536 in-type=i4",
    "dst2 f64 34x35",
    "c2c f64 3999",
    "c2r f32 8738",
    "c2r f64 6298",
    "r2c f32 2104",
    "r2c f32 12288",
    "c2r f32 256x243",
    "r2c f32 25x25x25 in-place",
    "r2c f32 1",
    "c2r f32 1",
    "r2c f32 8x1",
    "c2r f32 2",
    "c2r f32 8191",
    "c2r f32 95x96x97",
    "r2c f32 6 batch=0",
    "c2c f32 1x1x1 batch=5 norm=ortho",
    "c2c f64 4096 batch=1024 in-strides=1,1028 out-strides=1,1028"};

static const char *const unaligned[] = {"r2c f32 20 batch=3 in-strides=51,1", "c2c f32 35x35x35"};

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    if (!memory)
        tap_bail("out of memory");
    return memory;
}

static void test_empty_length(fftgen_device *device, const fftgen_profile *profile) {
    fftgen_plan *plan = NULL;
    tap_refused(fftgen_plan_create(device, "c2c f32 0", NULL, &plan), FFTGEN_INVALID, "length 0",
                "%s: a length of 0 is refused", profile->id);
}

static void test_half_overflow(fftgen_device *device, const fftgen_profile *profile) {
    const size_t scalars = (size_t)2 * 64 * 64 * 64;
    const uint16_t one = 0x3c00;
    uint16_t *in = allocate(scalars, sizeof *in);
    uint16_t *out = allocate(scalars, sizeof *out);
    for (size_t i = 0; i < scalars; i += 2)
        in[i] = one;
    fftgen_plan *plan = NULL;
    fftgen_status status = verdict_plan(device, "c2c f16 64x64x64 norm=forward", NULL, 0, &plan);
    if (status == FFTGEN_OK)
        status = fftgen_execute_host(plan, in, out);
    size_t wrong = out[0] != one;
    for (size_t i = 1; i < scalars; i++)
        wrong += (out[i] & 0x7fff) > 2;
    if (!tap_check(status == FFTGEN_OK && wrong == 0, "%s: f16 ones give 1 at DC", profile->id))
        tap_note("%zu wrong values; %s", wrong, fftgen_error());
    fftgen_plan_destroy(plan);
    free(out);
    free(in);
}

/* Sends every tie between two finite values of `type`, and the doubles on either side of it, with
 * both signs, through transforms of length 1 that take `lanes` numbers each. */
static void check_ties(fftgen_device *device, const char *id, scalar_type type, int lanes) {
    const size_t scalars = (size_t)6 * (half_bits(type, INFINITY) - 1);
    double *in = allocate(scalars, sizeof *in);
    uint16_t *out = allocate(scalars, sizeof *out);
    uint16_t *expected = allocate(scalars, sizeof *expected);
    for (size_t i = 0; i < scalars; i++) {
        uint16_t below = (uint16_t)(i / 6 | i % 2 << 15);
        double tie = (half_value(type, below) + half_value(type, below + 1)) / 2;
        in[i] = nextafter(tie, tie * (double)(i % 3));
        expected[i] = (uint16_t)(below + (i % 3 == 1 ? below % 2 : i % 3 / 2));
    }
    text words = {0};
    text_printf(&words, "%s f64 1 batch=%zu out-type=%s%s", lanes == 2 ? "c2c" : "r2c",
                scalars / (size_t)lanes, scalar_name(type), lanes == 2 ? "" : " out-real");
    fftgen_plan *plan = NULL;
    fftgen_status status = verdict_plan(device, text_string(&words), NULL, 0, &plan);
    if (status == FFTGEN_OK)
        status = fftgen_execute_host(plan, in, out);
    size_t wrong = 0;
    for (size_t i = 0; i < scalars; i++)
        wrong += out[i] != expected[i];
    if (!tap_check(status == FFTGEN_OK && wrong == 0, "%s: %s rounds once", id,
                   text_string(&words)))
        tap_note("%zu wrong values; %s", wrong, fftgen_error());
    fftgen_plan_destroy(plan);
    text_free(&words);
    free(expected);
    free(out);
    free(in);
}

static void test_ties(fftgen_device *device, const fftgen_profile *profile) {
    if (!profile->f64) {
        tap_skip("the device has no f64", "%s: doubles are rounded once", profile->id);
        return;
    }
    for (int lanes = 1; lanes <= 2; lanes++) {
        check_ties(device, profile->id, TYPE_F16, lanes);
        check_ties(device, profile->id, TYPE_BF16, lanes);
    }
}

static bool row_is_right(float *in, float *out) {
    problem row;
    expectation expected;
    if (problem_parse("r2c f32 1001", &row) ||
        reference_transform(&row, (void *[]){in, NULL}, 1, NULL, &expected))
        tap_bail("%s", fftgen_error());
    reference_sums sums = {0};
    reference_compare(&row, (void *[]){out, NULL}, &expected, &sums);
    expectation_free(&expected);
    return reference_error(&sums) <= reference_bound(&row, &sums);
}

static void test_rows_apart(fftgen_device *device, const fftgen_profile *profile) {
    static const char words[] = "r2c f32 1001 batch=4";
    float in[4][1001];
    float out[4][1002] = {{0}};
    problem rows;
    fftgen_plan *plan = NULL;
    if (problem_parse(words, &rows) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    reference_fill(&rows, 1, false, (void *[]){in, NULL});
    for (size_t i = 0; i < COUNT_OF(in[0]); i++) {
        in[1][i] *= 1e6F;
        in[2][i] = NAN;
    }
    fftgen_status status = verdict_plan(device, words, NULL, 0, &plan);
    if (status == FFTGEN_OK)
        status = fftgen_execute_host(plan, in, out);
    if (!tap_check(status == FFTGEN_OK && row_is_right(in[0], out[0]) &&
                       row_is_right(in[1], out[1]) && row_is_right(in[3], out[3]),
                   "%s: a huge row and a row of NaN leave the others alone", profile->id))
        tap_note("%s", fftgen_error());
    fftgen_plan_destroy(plan);
}

static const char *profile_with_threads(const fftgen_profile *profile, int threads) {
    text name = {0};
    text content = {0};
    text_printf(&name, "%d-threads", threads);
    text_printf(&content, "{\"target\": \"%s\", \"threads\": %d, \"shared_bytes\": 16384}",
                fftgen_target_name(profile->target), threads);
    const char *path = tap_scratch_path(text_string(&name));
    if (file_write(path, content.data, content.length) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    text_free(&name);
    text_free(&content);
    return path;
}

/* With one thread in a block, the batch also takes more blocks than a WebGPU grid has along x. */
static void test_small_blocks(fftgen_device *device, const fftgen_profile *profile) {
    verdict_report(device, "c2c f32 16 batch=150001", profile_with_threads(profile, 1), NULL);
    verdict_report(device, "c2c f32 120 batch=3", profile_with_threads(profile, 1), NULL);
    verdict_report(device, "c2c f32 512", profile_with_threads(profile, 32), NULL);
}

typedef struct {
    fftgen_device *device;
    const char *words;
    fftgen_plan *plan;
    pthread_t thread;
} planner;

static void *plan_alone(void *argument) {
    planner *self = argument;
    (void)fftgen_plan_create(self->device, self->words, NULL, &self->plan);
    return NULL;
}

static void test_many_threads(fftgen_device *device, const fftgen_profile *profile) {
    planner planners[6];
    for (size_t i = 0; i < COUNT_OF(planners); i++) {
        planners[i] = (planner){.device = device, .words = i % 2 ? "c2c 12" : "c2c 12 inverse"};
        if (pthread_create(&planners[i].thread, NULL, plan_alone, &planners[i]) != 0)
            tap_bail("cannot start a thread");
    }
    size_t right = 0;
    for (size_t i = 0; i < COUNT_OF(planners); i++) {
        problem parsed;
        pthread_join(planners[i].thread, NULL);
        right += planners[i].plan && problem_parse(planners[i].words, &parsed) == FFTGEN_OK &&
                 check_plan(device, planners[i].plan, &parsed, NULL, NULL) == FFTGEN_OK;
        fftgen_plan_destroy(planners[i].plan);
    }
    tap_check(right == COUNT_OF(planners), "%s: many threads plan at once", profile->id);
}

/* No host could hold this one's reference, so it transforms a constant, and reads both ends. */
static fftgen_status transform_constant(buffer_pool *pool, const fftgen_plan *plan, int64_t bytes,
                                        float ends[2][4096]) {
    bool replaced = false;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    TRY(pool_reserve(pool, 0, bytes, &replaced));
    launch.in = pool->slots[0];
    TRY(pool_tile(pool, launch.in, bytes, (float[]){1, 2}, 2 * sizeof(float)));
    TRY(fftgen_execute(plan, &launch));
    TRY(fftgen_buffer_read(pool->device, launch.in, ends[0], sizeof ends[0]));
    return fftgen_buffer_read(pool->device, buffer_at(launch.in, bytes - (int64_t)sizeof ends[1]),
                              ends[1], sizeof ends[1]);
}

/* At their full size both cases have over 2^31 elements, in two buffers of up to 18 GiB. A smaller
 * GPU takes a fraction of that. */
static void test_huge(fftgen_device *device, const fftgen_profile *profile) {
    int64_t room = take_whole_gpu(profile);
    if (room == 0) {
        tap_skip("it needs a GPU that tells its memory", "%s: the largest arrays", profile->id);
        return;
    }
    int divisor = 1;
    while (GIB(36) / divisor > room || GIB(18) / divisor > profile->binding_bytes)
        divisor *= 2;
    char words[80];
    snprintf(words, sizeof words, "c2c f32 1024 batch=%d inverse norm=backward", 2100000 / divisor);
    verdict_report(device, words, NULL, &(check_options){.sample = true});
    int planes = 1024 / divisor;
    snprintf(words, sizeof words, "c2c f32 %dx2048x1080 inverse norm=backward in-place", planes);
    buffer_pool pool = {.device = device};
    fftgen_plan *plan = NULL;
    float ends[2][4096] = {{0}};
    fftgen_status status = verdict_plan(device, words, NULL, 0, &plan);
    if (status == FFTGEN_OK)
        status = transform_constant(&pool, plan, INT64_C(8) * planes * 2048 * 1080, ends);
    ends[0][0] -= 1;
    ends[0][1] -= 2;
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(ends[0]); i++)
        wrong += !(fabsf(ends[0][i]) < 2e-6F && fabsf(ends[1][i]) < 2e-6F);
    if (status != FFTGEN_OK)
        tap_ok(status, "%s: %s", profile->id, words);
    else if (!tap_check(wrong == 0, "%s: %s", profile->id, words))
        tap_note("%zu wrong values with %s", wrong, fftgen_plan_schedule(plan));
    fftgen_plan_destroy(plan);
    pool_free(&pool);
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)context;
    static void (*const others[])(fftgen_device *, const fftgen_profile *) = {
        test_empty_length, test_half_overflow, test_rows_apart,
        test_small_blocks, test_many_threads,  test_ties};
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(large) && (profile->is_gpu || tap_full()); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, large[i], NULL, NULL);
    if (!profile->is_gpu && !tap_full())
        tap_skip("slow to compile for a CPU; a full run has them", "%s: the large cases",
                 profile->id);
    for (size_t i = 0; i < COUNT_OF(small); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, small[i], NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(unaligned); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, unaligned[i], NULL, &(check_options){.unaligned = true});
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (device_takes_case(profile, index++))
            others[i](device, profile);
    for (size_t i = 0; i < COUNT_OF(neighbours) && tap_full(); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, neighbours[i], NULL, &(check_options){.unaligned = i % 2});
    if (tap_in_shard(index))
        test_huge(device, profile);
}

static void test_interpreter(void) {
    if (!tap_slow()) {
        tap_skip("FFTGEN_TEST_SLOW is not set", "interpreter: the large cases");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        verdict found;
        if (tap_in_shard(i))
            tap_ok(verify(&(verify_request){.problem = large[i], .arch = "sm_90"}, &found),
                   "interpreter: %s", large[i]);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    /* A run for chosen devices is after their results alone. */
    if (!getenv("FFTGEN_TEST_DEVICES"))
        test_interpreter();
    for_each_device(test_device, NULL);
    return tap_finish();
}
