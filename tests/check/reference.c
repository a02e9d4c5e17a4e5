/* The long-double reference: against FFTW's, against the definition, and on values worked by hand
 * for each word of the problem language. */
#include "check/reference.h"
#include "check/stored.h"
#include "tests/support/random_problem.h"
#include "tests/support/tap.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_FFTW
#include <fftw3.h>
#endif

#define TOLERANCE (16 * LDBL_EPSILON)

static void *allocate(int64_t count, size_t bytes) {
    void *memory = calloc((size_t)count, bytes);
    if (!memory)
        tap_bail("out of memory");
    return memory;
}

static problem parsed(const char *words) {
    problem result;
    if (problem_parse(words, &result) != FFTGEN_OK)
        tap_bail("%s: %s", words, fftgen_error());
    return result;
}

static expectation transformed(const problem *bound, void *real, void *imaginary) {
    expectation expected;
    if (reference_transform(bound, (void *[]){real, imaginary}, 1, NULL, &expected) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    return expected;
}

typedef struct {
    long double error;
    long double signal;
} distance;

static void add(distance *sum, long double found, long double expected) {
    sum->error += (found - expected) * (found - expected);
    sum->signal += expected * expected;
}

static bool is_close(distance sum) {
    return sum.signal > 0 && sqrtl(sum.error / sum.signal) <= TOLERANCE;
}

#ifdef HAVE_FFTW
static void run_fftw(const problem *bound, long double *in, long double *out) {
    int shape[PROBLEM_DIMS];
    for (int d = 0; d < bound->rank; d++)
        shape[d] = (int)bound->shape[d];
    fftwl_plan plan;
    if (bound->kind == KIND_R2C)
        plan = fftwl_plan_dft_r2c(bound->rank, shape, in, (fftwl_complex *)out, FFTW_ESTIMATE);
    else if (bound->kind == KIND_C2R)
        plan = fftwl_plan_dft_c2r(bound->rank, shape, (fftwl_complex *)in, out, FFTW_ESTIMATE);
    else
        plan = fftwl_plan_dft(bound->rank, shape, (fftwl_complex *)in, (fftwl_complex *)out,
                              bound->inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

static bool agrees_with_fftw(const char *words) {
    problem bound = parsed(words);
    int64_t scalars = 2 * reference_points(&bound);
    double *input = allocate(scalars, sizeof *input);
    long double *in = allocate(scalars, sizeof *in);
    long double *out = allocate(scalars, sizeof *out);
    reference_fill(&bound, 1, false, (void *[]){input, NULL});
    for (int64_t i = 0; i < scalars; i++)
        in[i] = input[i];
    run_fftw(&bound, in, out);
    expectation expected = transformed(&bound, input, NULL);
    int64_t last = bound.shape[bound.rank - 1];
    int64_t row = problem_length(&bound, &bound.out, bound.rank - 1);
    distance sum = {0};
    for (int64_t i = 0; i < scalars / 2 / last * row; i++) {
        exact found = expected.values[i / row * last + i % row];
        add(&sum, found.re, out[bound.out.is_complex ? 2 * i : i]);
        if (bound.out.is_complex)
            add(&sum, found.im, out[2 * i + 1]);
    }
    expectation_free(&expected);
    free(out);
    free(in);
    free(input);
    return is_close(sum);
}

static void test_against_fftw(void) {
    static const char *const kinds[] = {"c2c", "c2c inverse", "r2c", "c2r"};
    static const char *const shapes[] = {"4096",    "4093",    "16384",   "16411",
                                         "32822",   "100000",  "6x10",    "47x53",
                                         "3x16411", "16400x3", "5x1x4x7", "48x40x36"};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        int wrong = 0;
        for (int n = 1; n <= (tap_full() ? 4096 : 200); n++) {
            text words = {0};
            text_printf(&words, "%s f64 %d", kinds[k], n);
            wrong += !agrees_with_fftw(text_string(&words));
            text_free(&words);
        }
        tap_check(wrong == 0, "%s agrees with FFTW at every short length", kinds[k]);
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            text words = {0};
            text_printf(&words, "%s f64 %s", kinds[k], shapes[s]);
            tap_check(agrees_with_fftw(text_string(&words)), "%s agrees with FFTW", words.data);
            text_free(&words);
        }
    }
    fftwl_cleanup();
}
#else
static void test_against_fftw(void) {
    tap_missing("fftw", "built without FFTW", "the reference agrees with FFTW");
}
#endif

static void test_definition(int64_t length) {
    exact *data = allocate(length, sizeof *data);
    data[1 % length].re = 1;
    data[length - 1].im += 2;
    distance sum = {0};
    bool ran = dft_axis(data, 1, length, 1, -1) == FFTGEN_OK;
    for (int64_t k = 0; k < length; k++) {
        long double angle = 2 * acosl(-1) * (long double)k / (long double)length;
        add(&sum, data[k].re, cosl(angle) - 2 * sinl(angle));
        add(&sum, data[k].im, 2 * cosl(angle) - sinl(angle));
    }
    tap_check(ran && is_close(sum), "two impulses in %lld points", (long long)length);
    free(data);
}

/* `out` is the right output, as stored. The comparison must accept it, and reject a change. */
static void test_by_hand(const char *words, void *const in[2], void *const out[2]) {
    problem bound = parsed(words);
    expectation expected = transformed(&bound, in[0], in[1]);
    reference_sums right = {0};
    reference_sums wrong = {0};
    reference_compare(&bound, out, &expected, &right);
    exact first = stored_read(&bound, &bound.out, out, 0);
    stored_write(&bound, &bound.out, out, 0, (exact){first.re - 2, first.im});
    reference_compare(&bound, out, &expected, &wrong);
    tap_check(reference_error(&right) <= reference_bound(&bound, &right) &&
                  reference_error(&wrong) > reference_bound(&bound, &wrong),
              "by hand: %s", words);
    expectation_free(&expected);
}

#define PLANES(...) ((void *[2]){__VA_ARGS__})
#define F32(...) ((float[]){__VA_ARGS__})

static void test_words(void) {
    test_by_hand("c2c 4 in-real", PLANES(F32(1, 2, 3, 4)),
                 PLANES(F32(10, 0, -2, 2, -2, 0, -2, -2)));
    test_by_hand("c2c 4 inverse norm=backward planar",
                 PLANES(F32(10, -2, -2, -2), F32(0, 2, 0, -2)),
                 PLANES(F32(1, 2, 3, 4), F32(0, 0, 0, 0)));
    test_by_hand("r2c 4 norm=ortho", PLANES(F32(1, 2, 3, 4)), PLANES(F32(5, 0, -1, 1, -1, 0)));
    test_by_hand("c2r 4", PLANES(F32(10, 77, -2, 2, -2, 99)), PLANES(F32(4, 8, 12, 16)));
    test_by_hand("c2r 4 in-real", PLANES(F32(1, 2, 4)), PLANES(F32(9, -3, 1, -3)));
    test_by_hand("r2c 4 in-shape=2", PLANES(F32(1, 2)), PLANES(F32(3, 0, 1, -2, -1, 0)));
    test_by_hand("r2c 4 in-shape=1+1", PLANES(F32(1, 2)), PLANES(F32(3, 0, 1, 2, -1, 0)));
    test_by_hand("r2c 4 in-shape=1:3 out-shape=1:3", PLANES(F32(1, 2)), PLANES(F32(-2, -1, 1, 0)));
    test_by_hand("r2c 2 batch=2 in-shape=3", PLANES(F32(1, 2, NAN, 4, 1, NAN)),
                 PLANES(F32(3, 0, -1, 0, 5, 0, 3, 0)));
    test_by_hand("c2c 4 in-real out-shape=1+1", PLANES(F32(1, 2, 3, 4)),
                 PLANES(F32(10, 0, -2, -2)));
    test_by_hand("r2c 2 batch=2 in-strides=0,-2 out-strides=1,2", PLANES(F32(1, NAN, 5) + 2),
                 PLANES(F32(6, 0, 6, 0, 4, 0, 4, 0)));
    test_by_hand("c2r 2x2", PLANES(F32(1, 0, 2, 0, 3, 5, 4, 7)), PLANES(F32(10, -2, -4, 0)));
    test_by_hand("r2c 2 in-type=u8 out-type=i8", PLANES((uint8_t[]){200, 190}),
                 PLANES((int8_t[]){127, 0, 10, 0}));
    test_by_hand("c2c 2 in-type=i4", PLANES((uint8_t[]){0x7E, 0x81}),
                 PLANES((float[]){-1, -1, 15, -3}));
    test_by_hand("c2c 2 in-type=u4 out-type=i32", PLANES((uint8_t[]){0x7E, 0x81}),
                 PLANES((int32_t[]){15, 15, -1, 13}));
    test_by_hand("r2c f16 2 out-type=bf16", PLANES((uint16_t[]){0x3c00, 0xc000}),
                 PLANES((uint16_t[]){0xbf80, 0, 0x4040, 0}));
}

static void test_rounding(void) {
    tap_check(scalar_round(TYPE_I16, 2.5L) == 2 && scalar_round(TYPE_I16, -3.5L) == -4 &&
                  scalar_round(TYPE_U8, -7) == 0 && scalar_round(TYPE_I8, 1e9L) == 127,
              "integers round to even, and saturate");
    tap_check(scalar_round(TYPE_F16, 2049) == 2048 && scalar_round(TYPE_F16, 2051) == 2052 &&
                  scalar_round(TYPE_F16, 0x1.8p-25L) == 0x1p-24L &&
                  scalar_round(TYPE_BF16, 257) == 256 && scalar_round(TYPE_BF16, 259) == 260,
              "half precisions round to even");
    problem half = parsed("r2c f16 1");
    int changed = 0;
    for (int bits = 0; bits < 0x10000; bits++) {
        uint16_t pair[2] = {(uint16_t)bits, 0};
        stored_write(&half, &half.in, PLANES(pair), 1,
                     stored_read(&half, &half.in, PLANES(pair), 0));
        changed += (bits & 0x7c00) != 0x7c00 && pair[0] != pair[1];
    }
    tap_check(changed == 0, "every finite f16 is read and written back as it was");
}

static void test_bound(void) {
    reference_sums sums = {0};
    problem smooth = parsed("c2c f32 2048");
    problem prime = parsed("c2c f64 2x17");
    tap_check(fabs(reference_bound(&smooth, &sums) - 3.564e-7) < 1e-10, "the bound at f32 2048");
    tap_check(fabs(reference_bound(&prime, &sums) - 1.0451e-15) < 1e-18,
              "a prime factor over 13 doubles the bound");
}

static void test_input(void) {
    problem bound = parsed("c2r f64 6x10 batch=300");
    int64_t scalars = 2 * stored_count(&bound, &bound.in);
    double *input = allocate(scalars, sizeof *input);
    reference_fill(&bound, 3, false, PLANES(input));
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < scalars; i++) {
        sum += input[i] / (double)scalars;
        squares += input[i] * input[i] / (double)scalars;
    }
    tap_check(fabs(sum) < 0.02 && fabs(squares - 1.0 / 3) < 0.01, "input is uniform in [-1, 1)");
    reference_fill(&bound, 3, true, PLANES(input));
    const double *one = input + 72 + 12 + 10;
    const double *five = input + 72 + 60 + 10;
    tap_check(one[0] == five[0] && one[1] == -five[1] && one[1] != 0 && input[73] == 0,
              "Hermitian input is its own mirror image");
    free(input);
}

static void test_random_problems(void) {
    static const char *const words[] = {"r2c",        "c2r",          "bf16",       "f64",
                                        "planar",     "arena",        "in-place",   "in-real",
                                        "in-strides", "out-strides",  "?",          ",-",
                                        "in-shape",   "out-shape",    "+",          ":",
                                        "in-type=u8", "out-type=i16", "norm=ortho", "dct1",
                                        "dst4",       "corr",         "valid",      "period",
                                        "channels",   "reflect",      "signal=?",   "out-real",
                                        "in-blocks",  "load=",        "decibels",   "overwrite",
                                        "wrap",       "sum=batch",    "sum=window"};
    int seen[COUNT_OF(words)] = {0};
    bool small = true;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        random_case made;
        random_problem_make(
            seed,
            &(random_limits){
                .points = 500, .f64 = true, .fused = seed % 2, .functions = seed % 4 == 0},
            &made);
        small = small && reference_points(&made.problem) <= 500;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            seen[i] += strstr(made.text, words[i]) != NULL;
    }
    int rare = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        rare += seen[i] < 10;
    tap_check(small && rare == 0, "random problems keep to their limit, and use every word");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_against_fftw();
    static const int64_t lengths[] = {1, 2, 60, 43, 47, 2209, 20000, 20011};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        test_definition(lengths[i]);
    test_words();
    test_rounding();
    test_bound();
    test_input();
    test_random_problems();
    return tap_finish();
}
