/* The reference's other kinds: cosines and sines against FFTW's, convolutions against plain sums,
 * and frames, blocks and SciPy's conventions on values worked by hand. */
#include "check/definitions.h"
#include "check/reference.h"
#include "check/stored.h"
#include "tests/support/tap.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#ifdef HAVE_FFTW
#include <fftw3.h>
#endif

/* A problem's scale is a pair of doubles, which has fewer bits than a long double on Arm. */
#define TOLERANCE (16 * fmaxl(LDBL_EPSILON, 0x1p-102L))

static problem parsed(const char *words) {
    problem result;
    if (problem_parse(words, &result) != FFTGEN_OK)
        tap_bail("%s: %s", words, fftgen_error());
    return result;
}

static exact *random_array(int64_t count, bool is_complex, uint64_t seed) {
    exact *array;
    tap_require(exact_allocate(count, &array));
    for (int64_t i = 0; i < count; i++)
        array[i] = (exact){random_scalar(TYPE_F64, seed + 2 * (uint64_t)i),
                           is_complex ? random_scalar(TYPE_F64, seed + 2 * (uint64_t)i + 1) : 0};
    return array;
}

static bool is_close(const exact *found, const exact *expected, int64_t count) {
    long double error = 0;
    long double signal = 0;
    for (int64_t i = 0; i < count; i++) {
        error += powl(hypotl(found[i].re - expected[i].re, found[i].im - expected[i].im), 2);
        signal += powl(hypotl(expected[i].re, expected[i].im), 2);
    }
    return signal > 0 && sqrtl(error / signal) <= TOLERANCE;
}

static const char *const waves[] = {"dct1", "dct2", "dct3", "dct4", "dst1",
                                    "dst2", "dst3", "dst4", "dht"};

static problem wave_problem(size_t kind, const char *shape, const char *words) {
    text all = {0};
    text_printf(&all, "%s f64 %s %s", waves[kind], shape, words);
    problem result = parsed(text_string(&all));
    text_free(&all);
    return result;
}

#ifdef HAVE_FFTW
static bool agrees_with_fftw(problem bound) {
    static const fftwl_r2r_kind theirs[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01,
                                            FFTW_REDFT11, FFTW_RODFT00, FFTW_RODFT10,
                                            FFTW_RODFT01, FFTW_RODFT11, FFTW_DHT};
    int64_t points = reference_points(&bound);
    exact *found = random_array(points, false, 1);
    exact *expected = random_array(points, false, 1);
    int lengths[PROBLEM_DIMS];
    fftwl_r2r_kind kinds[PROBLEM_DIMS];
    for (int axis = 0; axis < bound.rank; axis++) {
        lengths[axis] = (int)bound.shape[axis];
        kinds[axis] = theirs[problem_axis_kind(&bound, axis) - KIND_DCT1];
    }
    fftwl_plan plan = fftwl_plan_many_r2r(bound.rank, lengths, 1, &expected->re, NULL, 2, 0,
                                          &expected->re, NULL, 2, 0, kinds, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
    tap_require(trigonometric_transform(&bound, found, 1));
    bool agrees = is_close(found, expected, points);
    free(found);
    free(expected);
    return agrees;
}

static void test_against_fftw(size_t kind) {
    static const char *const shapes[] = {"1024", "1009", "34x34", "5x2x4x7"};
    int wrong = 0;
    for (int n = kind == 0 ? 2 : 1; n <= 100; n++) {
        text shape = {0};
        text_printf(&shape, "%d", n);
        wrong += !agrees_with_fftw(wave_problem(kind, text_string(&shape), ""));
        text_free(&shape);
    }
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        wrong += !agrees_with_fftw(wave_problem(kind, shapes[i], ""));
    for (size_t other = 0; other < COUNT_OF(waves); other++) {
        text mixed = {0};
        text_printf(&mixed, "%s,%s,dht 6x5x4", waves[kind], waves[other]);
        wrong += !agrees_with_fftw(parsed(text_string(&mixed)));
        text_free(&mixed);
    }
    tap_check(wrong == 0, "%s agrees with FFTW, alone and beside each other kind", waves[kind]);
    fftwl_cleanup();
}
#else
static void test_against_fftw(size_t kind) {
    tap_missing("fftw", "built without FFTW", "%s agrees with FFTW", waves[kind]);
}
#endif

static long double scaled_energy(const problem *bound, exact *data) {
    long double energy = 0;
    tap_require(trigonometric_transform(bound, data, 1));
    for (int64_t i = 0; i < reference_points(bound); i++) {
        data[i].re *= problem_scale(bound);
        energy += data[i].re * data[i].re;
    }
    return energy;
}

static void test_inverse(size_t kind) {
    problem forward = wave_problem(kind, "6x5", "norm=backward");
    problem inverse = wave_problem(kind, "6x5", "norm=backward inverse");
    problem ortho = wave_problem(kind, "6x5", "norm=ortho");
    exact *data = random_array(30, false, 2);
    exact *original = random_array(30, false, 2);
    (void)scaled_energy(&forward, data);
    long double energy = scaled_energy(&inverse, data);
    tap_check(is_close(data, original, 30) &&
                  fabsl(scaled_energy(&ortho, data) / energy - 1) < TOLERANCE,
              "%s is undone by its inverse, and with norm=ortho is orthogonal", waves[kind]);
    free(data);
    free(original);
}

/* The signal's index that the filter's point j meets in output o, or -1. Both count row-major. */
static int64_t index_met(const problem *bound, int64_t o, int64_t j) {
    int64_t index = 0;
    int64_t stride = 1;
    for (int axis = bound->rank - 1; axis >= 0; axis--) {
        int64_t n = bound->shape[axis];
        int64_t m = bound->filter.shape[axis];
        int64_t kept = problem_length(bound, &bound->out, axis);
        int64_t at = o % kept + (bound->kind == KIND_CONV ? -(j % m) : j % m);
        if (bound->filter.mode == MODE_CIRCULAR)
            at = (at + n) % n;
        else
            at += problem_mode_start(bound, axis) - (bound->kind == KIND_CORR ? m - 1 : 0);
        if (at < 0 || at >= n)
            return -1;
        index += at * stride;
        stride *= n;
        o /= kept;
        j /= m;
    }
    return index;
}

static bool agrees_with_sums(const problem *bound) {
    int64_t count = reference_transforms(bound);
    int64_t points = reference_points(bound);
    int64_t taps = shape_points(bound->rank, bound->filter.shape);
    int64_t outputs = stored_count(bound, &bound->out) / count;
    exact *in = random_array(count * points, true, 3);
    exact *filter = random_array(bound->filter.channels * taps, true, 40000);
    exact *expected;
    tap_require(exact_allocate(count * outputs, &expected));
    for (int64_t o = 0; o < count * outputs; o++) {
        for (int64_t j = 0; j < taps; j++) {
            int64_t met = index_met(bound, o % outputs, j);
            exact x = met < 0 ? (exact){0, 0} : in[o / outputs * points + met];
            exact h = filter[o / outputs % bound->filter.channels * taps + j];
            h.im = bound->kind == KIND_CORR ? -h.im : h.im;
            expected[o].re += x.re * h.re - x.im * h.im;
            expected[o].im += x.re * h.im + x.im * h.re;
        }
    }
    exact *found = NULL;
    double power;
    tap_require(convolve(bound, in, count, filter, &found, &power));
    bool agrees = is_close(found, expected, count * outputs);
    free(found);
    free(expected);
    free(filter);
    free(in);
    return agrees;
}

static void test_mode(const char *kind, const char *mode) {
    static const char *const shapes[] = {"1 filter=1",      "47 filter=6",        "32 filter=32",
                                         "9x10 filter=4x3", "5x4x6 filter=2x4x1", "5 filter=12",
                                         "3x4 filter=6x5"};
    size_t count = COUNT_OF(shapes) - (mode[1] == 'i' ? 2 : 0); /* no longer filter is circular */
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        text words = {0};
        text_printf(&words, "%s f64 %s mode=%s batch=2x3 channels=3", kind, shapes[i], mode);
        problem bound = parsed(text_string(&words));
        wrong += !agrees_with_sums(&bound);
        text_free(&words);
    }
    tap_check(wrong == 0, "%s mode=%s agrees with the sums that define it", kind, mode);
}

/* `out` is the right output, as stored. The comparison must accept it, and reject a change. */
static void test_by_hand(const char *words, float *in, exact *filter, float *out) {
    problem bound = parsed(words);
    expectation expected;
    tap_require(reference_transform(&bound, (void *[]){in, NULL}, 1, &(operands){.filter = filter},
                                    &expected));
    reference_sums right = {0};
    reference_sums wrong = {0};
    reference_compare(&bound, (void *[]){out, NULL}, &expected, &right);
    out[0] += 0.01F;
    reference_compare(&bound, (void *[]){out, NULL}, &expected, &wrong);
    tap_check(reference_error(&right) <= reference_bound(&bound, &right) &&
                  reference_error(&wrong) > reference_bound(&bound, &wrong),
              "by hand: %s", words);
    expectation_free(&expected);
}

#define F32(...) ((float[]){__VA_ARGS__})

static void test_words(void) {
    exact taps[] = {{1, 0}, {10, 0}};
    test_by_hand("conv 3 filter=2 in-real", F32(1, 2, 3), taps, F32(1, 12, 23, 30));
    test_by_hand("conv 3 filter=2 in-real mode=same", F32(1, 2, 3), taps, F32(1, 12, 23));
    test_by_hand("corr 3 filter=2 in-real mode=valid", F32(1, 2, 3), taps, F32(21, 32));
    test_by_hand("corr 3 filter=2 in-real mode=circular", F32(1, 2, 3), taps, F32(21, 32, 13));
    test_by_hand("corr 1 filter=1", F32(1, 2), &(exact){0, 1}, F32(2, -1));
    test_by_hand("r2c 2 signal=4 hop=1", F32(1, 2, 4, 8), NULL,
                 F32(3, 0, -1, 0, 6, 0, -2, 0, 12, 0, -4, 0));
    test_by_hand("r2c 2 signal=2 hop=2 pad=zeros out-real", F32(1, 2), NULL, F32(1, -1, 2, 2));
    test_by_hand("r2c 4 signal=3 hop=3 pad=reflect out-shape=1 out-real", F32(1, 10, 100), NULL,
                 F32(121, 121));
    test_by_hand("r2c 4 in-shape=2 signal=3 hop=1 batch=2 out-shape=2:3 out-real",
                 F32(1, 2, 4, 9, 6, 1), NULL, F32(-1, -2, 3, 5));
    test_by_hand("r2c 4 in-blocks=2:3 out-blocks=2:3 out-real", F32(1, 2, NAN, 3, 4), NULL,
                 F32(10, -2, NAN, -2));
    test_by_hand("dct2 2", F32(1, 2), NULL, F32(6, -1.41421356F));
}

static void test_bound(void) {
    reference_sums sums = {0};
    problem plain = parsed("c2c 2048");
    problem convolution = parsed("conv 1000 filter=1000 period=2048");
    problem cosine = parsed("dct1 1025");
    tap_check(reference_bound(&convolution, &sums) == 2 * reference_bound(&plain, &sums),
              "a convolution gets twice the bound of its period");
    tap_check(reference_bound(&cosine, &sums) == reference_bound(&plain, &sums),
              "type I gets the bound of its logical length");
}

int main(int argc, char **argv) {
    static const char *const modes[] = {"full", "same", "valid", "causal", "circular"};
    tap_start(argc, argv);
    for (size_t kind = 0; kind < COUNT_OF(waves); kind++) {
        test_against_fftw(kind);
        test_inverse(kind);
    }
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        test_mode("conv", modes[mode]);
        test_mode("corr", modes[mode]);
    }
    test_words();
    test_bound();
    return tap_finish();
}
