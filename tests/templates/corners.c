/* Corners that random problems are too small or too plain to reach. */
#include "tests/support/interpreter/sweep.h"

/* The problem, the profile, and the schedule if it matters. */
typedef const char *const corner[3];

static corner long_convolutions[] = {
    {"c2c f32 32771", "sm_90"},
    {"c2c f64 32771 inverse in-place", "cuda"},
    {"r2c f32 32771 out-shape=100:9000", "sm_90"},
    {"c2r f32 65542", "cuda"},
    {"c2c f32 262202", "cuda",
     "bluestein(131101:9x8x16x16x16)x2 axes=0,0 / axes=0,0,0,0,0 / axes=0,0 / axes=0"},
};

/* Each convolution is as short as half a spectrum allows. */
static corner half_spectra[] = {
    {"r2c f32 17 batch=3", "tiny", "bluestein(17:5x5)"},
    {"c2r f32 17 batch=3", "tiny", "bluestein(17:5x5)"},
    {"r2c f64 14 batch=3", "tiny", "bluestein(14:3x7)"},
    {"c2r f64 14 batch=3", "tiny", "bluestein(14:3x7)"},
    {"r2c f32 3x14 in-place", "tiny", "3;bluestein(14:3x7) axes=1 / axes=1 / axes=1 / axes=0"},
    {"c2r f32 3x14 store=multiply", "tiny",
     "3;bluestein(14:3x7) axes=0 / axes=1 / axes=1 / axes=1"},
    {"c2r f32 3x17 in-real", "tiny", "3;bluestein(17:5x5) axes=0 / axes=1,1,1"},
};

static corner long_half_spectra[] = {{"r2c f32 49157", "sm_90"}, {"c2r f32 49157", "sm_90"}};

static corner quarters[] = {
    {"c2c f32 256 batch=3", "tiny", "16x16 threads=16 exchange=quarter"},
    {"c2c f64 90 batch=5 in-place", "sm_90", "9x5x2 threads=13 lines=2 exchange=quarter"},
    {"r2c f32 24x30 batch=2", "sm_90", "4x6;6x5 threads=64 exchange=quarter"},
    {"c2c f32 31 batch=2", "sm_90", "bluestein(31:8x8) threads=8 exchange=quarter"},
    {"c2c f32 64 batch=5", "tiny",
     "2x4x4x2 axes=0,0 threads=4 exchange=quarter / axes=0,0 join=l2"},
};

/* Each distance is short enough for most blocks to prefetch, and the last tiles are partly empty.
 */
static corner prefetches[] = {
    {"c2c f32 64 batch=7 planar", "sm_90", "8x8 lines=2 ahead=1"},
    {"r2c f32 6x50 batch=5 in-place", "sm_90", "6;real(5x5) ahead=2"},
    {"c2c f32 33x35 batch=2 in-shape=9x5+20", "sm_90",
     "11x3;7x5 axes=1,1 lines=4 ahead=1 / axes=0,0 lines=8 ahead=3"},
    {"c2c f32 30x30 batch=3", "sm_90",
     "6x5;6x5 axes=1,1 lines=8 ahead=4 / join=cluster axes=0,0 lines=8"},
    {"r2c f32 40 signal=900 hop=16 pad=reflect in-type=i16", "sm_90", "8x5 lines=4 ahead=1"},
    {"c2c f32 67 batch=3", "sm_90", "bluestein(67:12x12) axes=0 ahead=1 / axes=0 / axes=0 ahead=1"},
};

static corner in_place[] = {
    {"c2c f32 32x32 batch=2 in-place in-strides=1024,32,1 out-strides=1024,1,32", "tiny"},
    {"c2c f32 4x4 batch=9 in-place in-strides=16,4,1 out-strides=16,1,4", "tiny"},
    {"c2c f32 8 batch=40 in-place in-strides=16,1 out-strides=16,2", "tiny"},
    {"c2c f32 32x32 batch=3 in-place in-strides=1024,32,1 in-shape=32x16", "tiny"},
    {"c2c f32 32x32 batch=3 in-place in-strides=1024,32,1 out-shape=8+8x32", "tiny"},
    {"c2c f32 32x32 batch=3 in-place in-strides=2048,32,1 out-strides=1024,32,1 in-type=f16",
     "tiny"},
    {"c2c f32 32x32 batch=3 in-place in-real in-strides=2048,32,1 out-strides=1024,32,1", "tiny"},
    {"r2c f32 32x30 batch=3 in-place", "tiny"},
    {"c2r f32 32x31 batch=3 in-place", "tiny"},
    {"r2c f32 32x30 batch=3 in-place planar", "tiny"},
    {"c2r f32 32x30 batch=3 in-place in-real", "tiny"},
    {"c2r f32 32x31 batch=3 in-place in-real", "tiny"},
    {"c2r f32 6 batch=40 in-place in-real", "tiny"},
    {"c2r f32 16x16x2 batch=3 in-place in-real", "tiny", "16;16;2 axes=0 / axes=1 / axes=2"},
    {"r2c f32 16x16x2 batch=3 in-place", "tiny", "16;16;2 axes=2 / axes=1 / axes=0"},
    {"c2r f32 16x16x2 batch=3 in-place", "tiny", "16;16;2 axes=0 / axes=1 / axes=2"},
    {"r2c f32 16x16x1 batch=3 in-place", "tiny", "16;16;1 axes=1 / axes=0"},
    {"c2r f32 16x16x1 batch=3 in-place", "tiny", "16;16;1 axes=0 / axes=1"},
    {"c2c f32 16 batch=5 in-place", "tiny", "4x4 axes=0 / axes=0 join=cluster"},
    {"r2c f32 8x8 batch=5 in-place", "tiny", "8;8 axes=1 / axes=0 join=cluster"},
    {"c2c f32 64 batch=5 in-place", "tiny", "8x8 axes=0 / axes=0 join=l2"},
};

/* The address is 10,000,000 * thread - 2,500,000,000, whose parts pass 32 bits and cancel. */
static void test_wrapping_address(void) {
    verify_request request = {.problem =
                                  "c2c f32 1024 in-shape=250:252 in-strides=10000000 in-type=i8",
                              .arch = "webgpu",
                              .target = FFTGEN_WGSL,
                              .schedule = "4x16x16 threads=256"};
    sweep tally = {0};
    sweep_add(&tally, &request);
    sweep_report(&tally, "an address on WGSL whose parts pass 32 bits");
}

/* With real input, c2r may move pairs on both sides, and each side needs its own alignment. */
static void test_pairs(void) {
    static const char *const layouts[] = {"", "in-place", "in-strides=5,1", "out-strides=7,1",
                                          "in-type=i16"};
    sweep tally = {0};
    text words = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(layouts); i++) {
        words.length = 0;
        text_printf(&words, "c2r f32 6 batch=9 in-real %s", layouts[i / 2]);
        sweep_add(&tally, &(verify_request){.problem = text_string(&words),
                                            .arch = "sm_90",
                                            .schedule = "6",
                                            .options = {.unaligned = i % 2}});
    }
    sweep_report(&tally, "pairs of reals on both sides");
    text_free(&words);
}

/* Every window meets every kind and every join. */
static void test_windows(void) {
    static const char *const kinds[] = {"c2c", "r2c", "c2r"};
    static const char *const windows[] = {"in-shape=3x5", "in-shape=2+3x2:6", "out-shape=1x1",
                                          "in-shape=5:9x7 out-shape=3+2x1:4"};
    static const char *const joins[] = {"launch", "l2", "cluster"};
    static const char *const cuts[][2] = {
        {"axes=1,1 lag=2 / join=%s axes=0,0", "axes=0,0 lag=2 / join=%s axes=1,1"},
        {"axes=1 lag=2 / join=%s axes=1,0,0", "axes=0,0,1 lag=2 / join=%s axes=1"},
        {"axes=1,1,0 lag=2 / join=%s axes=0", "axes=0 lag=2 / join=%s axes=0,1,1"}};
    sweep tally = {0};
    text words = {0};
    text schedule = {0};
    for (size_t i = 0; i < 27 * COUNT_OF(windows); i++) {
        if (!tap_in_sample(i))
            continue;
        words.length = schedule.length = 0;
        text_printf(&words, "%s f32 12x20 batch=3 %s", kinds[i % 3], windows[i / 27]);
        text_printf(&schedule, "4x3;4x5 ");
        text_printf(&schedule, cuts[i / 3 % 3][i % 3 == 2], joins[i / 9 % 3]);
        sweep_add(&tally, &(verify_request){.problem = text_string(&words),
                                            .arch = "sm_90",
                                            .schedule = text_string(&schedule)});
    }
    sweep_report(&tally, "windows on joined passes");
    text_free(&words);
    text_free(&schedule);
}

/* Joined passes along a strided axis take in some of the other axis, in any state. */
static void test_widths(void) {
    static const char *const cases[][2] = {
        {"c2c", "axes=1,1 / axes=0 width=%d lag=2 / join=%s axes=0"},
        {"c2c", "axes=0 width=%d lag=2 / join=%s axes=0 / axes=1,1"},
        {"c2c", "axes=1 / axes=0 width=%d lag=2 / join=%s axes=0 / axes=1"},
        {"c2c", "axes=0 / axes=1 width=%d lag=2 / join=%s axes=1 / axes=0"},
        {"r2c", "axes=1,1 / axes=0 width=%d lag=2 / join=%s axes=0"},
        {"c2r", "axes=0 width=%d lag=2 / join=%s axes=0 / axes=1,1"}};
    static const char *const layouts[] = {"", "in-place", "in-shape=5:9x7 out-shape=3+2x1:4"};
    sweep tally = {0};
    text words = {0};
    text schedule = {0};
    for (size_t i = 0; i < 18 * COUNT_OF(cases); i += tap_full() ? 1 : 5) {
        words.length = schedule.length = 0;
        text_printf(&words, "%s f32 12x20 batch=3 %s", cases[i / 18][0], layouts[i % 3]);
        text_printf(&schedule, "4x3;4x5 ");
        text_printf(&schedule, cases[i / 18][1], (int[]){2, 7, 32}[i / 3 % 3],
                    i / 9 % 2 ? "l2" : "cluster");
        sweep_add(&tally, &(verify_request){.problem = text_string(&words),
                                            .arch = "sm_90",
                                            .schedule = text_string(&schedule)});
    }
    sweep_report(&tally, "widths of joined passes");
    text_free(&words);
    text_free(&schedule);
}

static void test_corners(corner *list, size_t count, const char *name) {
    sweep tally = {0};
    for (size_t i = 0; i < count; i++)
        sweep_add(&tally, &(verify_request){
                              .problem = list[i][0], .arch = list[i][1], .schedule = list[i][2]});
    sweep_report(&tally, name);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_corners(in_place, COUNT_OF(in_place), "in place, with sides that differ");
    test_pairs();
    test_wrapping_address();
    test_windows();
    test_widths();
    test_corners(long_convolutions, tap_slow() ? COUNT_OF(long_convolutions) : 1,
                 "tables from set-up kernels");
    test_corners(half_spectra, COUNT_OF(half_spectra), "Bluestein's method on half a spectrum");
    if (tap_slow())
        test_corners(long_half_spectra, COUNT_OF(long_half_spectra), "and with set-up kernels");
    test_corners(quarters, COUNT_OF(quarters), "exchanges in quarters");
    test_corners(prefetches, COUNT_OF(prefetches), "prefetches stay within their arrays");
    return tap_finish();
}
