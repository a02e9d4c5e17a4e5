/* Cosine transforms, convolutions and frames on the interpreter: every short length, and every way
 * to join their passes. */
#include "tests/support/interpreter/sweep.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const joins[] = {"launch", "l2", "cluster"};
static const char *const waves[] = {"dct1", "dct2", "dct3", "dct4", "dst1",
                                    "dst2", "dst3", "dst4", "dht"};
static const char *const modes[] = {"full", "same", "valid", "causal", "circular"};

/* The schedule may be NULL, and otherwise has a %s for a join. */
static void PRINTF_LIKE(4)
    add(sweep *tally, const char *schedule, const char *join, const char *format, ...) {
    char words[256];
    char whole[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    if (schedule)
        (void)snprintf(whole, sizeof whole, schedule, join, join);
    verify_request request = {.problem = words, .arch = "sm_90"};
    request.schedule = schedule ? whole : NULL;
    sweep_add(tally, &request);
}

static void test_cosine_lengths(void) {
    for (size_t kind = 0; kind < COUNT_OF(waves); kind++) {
        sweep tally = {0};
        const char *name = waves[kind];
        for (int n = kind == 0 ? 2 : 1; n <= (tap_full() ? 300 : 9); n++) {
            if (tap_in_shard((size_t)n))
                add(&tally, NULL, NULL, "%s f64 %d %s", name, n, n % 3 ? "norm=ortho" : "inverse");
        }
        sweep_report(&tally, name);
    }
}

static void test_mixed_kinds(void) {
    static const char *const options[] = {"", "inverse norm=backward", "norm=ortho", "in-place"};
    sweep tally = {0};
    for (size_t i = 0; i < COUNT_OF(waves) * COUNT_OF(waves); i++)
        add(&tally, NULL, NULL, "%s,%s f64 %zux%zu %s", waves[i / COUNT_OF(waves)],
            waves[i % COUNT_OF(waves)], 2 + i % 5, 2 + i % 7, options[i % COUNT_OF(options)]);
    sweep_report(&tally, "every pair of kinds");
}

static void test_cosine_passes(void) {
    static const char *const cases[][2] = {
        {"dct2 12x20", "4x3;real(2x5) axes=1,1,1 lag=2 / join=%s axes=0,0"},
        {"dst3 12x20", "1x4x3x1;5x4 axes=0,0,0,0 lag=2 / join=%s axes=1,1"},
        {"dct3 12x20", "4x3;5x4 axes=0,0 / axes=1 lag=2 / join=%s axes=1"},
        {"dst4 12x15", "2x3;5x3 axes=1 lag=2 / join=%s axes=1 / axes=0 lag=2 / join=%s axes=0"},
        {"dct1 7x11", "4x3;5x4 axes=1 lag=2 / join=%s axes=1 / axes=0,0"},
        {"dct3,dht 12x20", "4x3;5x4 axes=0,0 / axes=1 lag=2 / join=%s axes=1"},
        {"dst1,dct4 5x15", "4x3;5x3 axes=1 lag=2 / join=%s axes=1 / axes=0 lag=2 / join=%s axes=0"},
        {"dst2 3x11",
         "3;bluestein(11:4x5) axes=0 / axes=1 lag=2 / join=%s axes=1 / join=%s axes=1"}};
    static const char *const layouts[] = {"", "in-place", "out-type=f64", "in-shape=2x9"};
    sweep tally = {0};
    for (size_t i = 0; i < 12 * COUNT_OF(cases); i += tap_full() ? 1 : 5)
        add(&tally, cases[i / 12][1], joins[i % 3], "%s batch=3 %s", cases[i / 12][0],
            layouts[i / 3 % 4]);
    sweep_report(&tally, "cosine transforms over several passes");
}

static void test_pairings(void) {
    static const char *const cases[][2] = {
        {"r2c 8", "real(2x2) axes=0,0+0"},
        {"c2r 96", "real(4x3x4) axes=0+0,0,0"},
        {"r2c 168", "real(rader(7:6)x2x6) axes=0,0,0+0 threads=5 lines=3"},
        {"r2c 480", "real(4x6)x10 axes=0,0+0 / axes=0"},
        {"c2r 480", "real(6x4)x10 axes=0 / axes=0+0,0"},
        {"dct2 48x16", "real(6x4);real(2x4) axes=1,1+1,0,0+0"},
        {"dst3 480", "real(6x4)x10 axes=0 / axes=0+0,0"},
        {"dct1 25", "real(4x6) axes=0,0+0"},
        {"conv 48 filter=48 in-real mode=causal", "real(6x2x4) axes=0,0,0+0"},
        {"corr 3x40 filter=2x9 in-real", "4;real(4x6) axes=1,1+1,0"}};
    sweep tally = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add(&tally, cases[i][1], NULL, "%s batch=5", cases[i][0]);
    sweep_report(&tally, "pairings in a butterfly's registers");
}

/* With a period of 8, the longer signals take overlap-save. */
static void test_modes(void) {
    sweep tally = {0};
    for (int i = 0; i < 20 * 12 * 6; i += tap_full() ? 1 : 23) {
        int n = i / 20 % 12 + 1;
        int m = i / 240 + 1;
        if (tap_in_shard((size_t)i) && (m <= n || i % 5 != 4))
            add(&tally, NULL, NULL, "%s f64 %d filter=%d mode=%s %s batch=3 channels=2 %s",
                i / 5 % 2 ? "corr" : "conv", n, m, modes[i % 5], i / 10 % 2 ? "in-real" : "",
                (n + m) % 2 ? "period=8" : "");
    }
    sweep_report(&tally, "every mode, with short signals and filters");
}

static void test_convolution_passes(void) {
    static const char *const schedules[] = {
        "4x3;4x5 axes=1,1 lag=2 / join=%s axes=0,0",
        "4x3;4x5 axes=1 lag=2 / join=%s axes=1,0+0",
        "4x3;4x5 axes=1,1 / axes=0 width=4 lag=2 / join=%s axes=0",
        "4x3;4x5 axes=1 lag=2 / join=%s axes=1 / axes=0,0",
        "4x3;4x5 axes=1,1 lag=2 / join=%s axes=0 / join=%s axes=0",
        "rader(3:2)x4;5x4 axes=1,1 lag=2 / join=%s axes=0,0",
        "bluestein(12:4x6);5x4 axes=1,1 / axes=0 lag=2 / join=%s axes=0 / join=%s axes=0"};
    static const char *const operands[] = {"conv 12x20 filter=5x20 mode=circular",
                                           "conv 7x11 filter=6x10 in-real period=12x20",
                                           "corr 9x15 filter=6x10 mode=same period=12x20",
                                           "corr 30x50 filter=4x5 mode=valid in-real period=12x20"};
    sweep tally = {0};
    for (size_t i = 0; i < 12 * COUNT_OF(schedules); i += tap_full() ? 1 : 5)
        add(&tally, schedules[i / 12], joins[i % 3], "%s batch=3", operands[i / 3 % 4]);
    sweep_report(&tally, "convolutions over several passes");
}

/* Where the output has the period's shape it holds the data between passes, but not in slots. */
static void test_output_as_scratch(void) {
    sweep tally = {0};
    for (size_t i = 0; i < COUNT_OF(joins); i++)
        add(&tally, "10x6 axes=0 lines=1 lag=2 / join=%s axes=0 lines=1", joins[i],
            "conv 60 filter=9 mode=circular");
    sweep_report(&tally, "a circular convolution whose axis is split");
}

static void test_merged_turns(void) {
    static const char *const cases[][2] = {
        {"conv 2x3x4 filter=2x2x3", "2;3;4 axes=2+1+0"},
        {"corr 2x3x2x5 filter=2x2x2x3", "2;3;2;5 axes=3+2+1+0"},
        {"conv 4x6x8 filter=2x3x2", "4;3x2;2x4 axes=1,1 / axes=2+2+0 threads=3 lines=2"},
        {"conv 2x72 filter=2x11 in-real", "2;real(3)x2x6 axes=1,1 / axes=1+1+0"}};
    sweep tally = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add(&tally, cases[i][1], NULL, "%s mode=circular batch=3", cases[i][0]);
    sweep_report(&tally, "convolutions that turn back in three or more merged radices");
}

/* Most of this result is zero but for rounding, which decibels magnify without limit. */
static void test_decibels_of_zero(void) {
    sweep tally = {0};
    add(&tally, NULL, NULL, "conv 64 filter=3 in-shape=2 store=decibels batch=8");
    add(&tally, NULL, NULL, "conv 64 filter=3 in-shape=2 store=decibels batch=8 in-real");
    sweep_report(&tally, "decibels of results that should be zero");
}

static void test_frames(void) {
    static const char *const paddings[] = {"none", "zeros", "reflect"};
    sweep tally = {0};
    for (int i = 0; i < 3 * 2 * 4 * 3; i += tap_full() ? 1 : 5)
        add(&tally, NULL, NULL, "%s 12 in-shape=%d signal=%d hop=%d pad=%s batch=2",
            i / 3 % 2 ? "r2c" : "c2c", 9 + i / 6 % 4, 30 + i % 7, 2 + i / 24 * 5, paddings[i % 3]);
    sweep_report(&tally, "frames of odd and even lengths");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_cosine_lengths();
    test_mixed_kinds();
    test_cosine_passes();
    test_pairings();
    test_modes();
    test_convolution_passes();
    test_output_as_scratch();
    test_merged_turns();
    test_decibels_of_zero();
    test_frames();
    return tap_finish();
}
