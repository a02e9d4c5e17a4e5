/* Schedules as text: what is accepted, what it comes to, and why the rest is refused. */
#include "gen/schedule/schedule.h"
#include "tests/support/interpreter/sweep.h"
#include "tests/support/request.h"

#include <stdio.h>
#include <string.h>

static fftgen_status settle(const char *words, const char *arch, const char *given, text *out) {
    test_request made;
    out->length = 0;
    return generate_schedule(request_make(&made, words, arch, given), out);
}

static void test_spelling(void) {
    static const char *const cases[][3] = {
        {"c2c f32 64", "8x8 threads=8", "8x8 threads=8 lines=1"},
        {"c2c f32 64", "  8 , 8  LINES=2\tThreads=16 ", "8x8 threads=16 lines=2"},
        {"c2c f32 64", "8*8 axes=0,0 threads=8 join=launch twiddles=table exchange=whole lag=0",
         "8x8 threads=8 lines=1"},
        {"c2c f32 64", "8x8 cache=stream exchange=split resident=2 threads=8",
         "8x8 threads=8 lines=1 resident=2 exchange=split cache=stream"},
        {"c2c f32 4x8", "4;8 threads=4", "4;8 axes=1,0 threads=4 lines=1"},
        {"c2r f32 4x8", "4;8 threads=4", "4;8 axes=0,1 threads=4 lines=1"},
        {"c2c f32 4x8", "4;8 axes=1+0 threads=4", "4;8 axes=1+0 threads=4 lines=1"},
        {"r2c f32 68", "real(2xrader(17:4x4)) threads=8",
         "real(2xrader(17:4x4)) threads=8 lines=1"},
        {"c2c f32 64", "8x8 axes=0 threads=8 lag=3 width=2/axes=0 join=l2 lines=8",
         "8x8 axes=0 threads=8 lines=1 width=2 lag=3 / join=l2 axes=0 lines=8"},
    };
    text got = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fftgen_status status = settle(cases[i][0], "sm_90", cases[i][1], &got);
        tap_same_text(status ? fftgen_error() : text_string(&got), cases[i][2], "spelling of %s",
                      cases[i][2]);
    }
    text_free(&got);
}

static void test_round_trips(void) {
    static const char *const problems[] = {"c2c f32 2048", "r2c f64 202",     "c2r f32 12x34",
                                           "c2c f32 1913", "c2c f32 6x1x5x8", "r2c f32 1"};
    text drawn = {0};
    text again = {0};
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        bool same = true;
        for (uint64_t seed = 1; same && seed <= 12; seed++) {
            const char *arch = seed % 2 ? "tiny" : "sm_90";
            test_request made;
            drawn.length = 0;
            same = !generate_random_schedule(request_make(&made, problems[i], arch, NULL), seed,
                                             &drawn) &&
                   !settle(problems[i], arch, text_string(&drawn), &again) &&
                   strcmp(text_string(&drawn), text_string(&again)) == 0;
        }
        if (!tap_check(same, "canonical schedules of %s come back unchanged", problems[i]))
            tap_note("%s became %s", text_string(&drawn), text_string(&again));
    }
    text_free(&drawn);
    text_free(&again);
}

static void test_partial(void) {
    static const char *const cases[][2] = {
        {"16x16x16", "16x16x16 threads="},
        {"16x16x16 lines=3", " lines=3"},
        {"16x16x16 twiddles=products", " twiddles=products"},
        {"16x16x16 exchange=split", " exchange=split"},
        {"64x64 axes=0 / axes=0", " / axes=0 threads="},
        {"64x64 axes=0 / axes=0 join=cluster", " / join=cluster axes=0 lines="},
    };
    text got = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool kept = !settle("c2c f32 4096", "sm_90", cases[i][0], &got) &&
                    strstr(text_string(&got), cases[i][1]) && strstr(got.data, " threads=");
        tap_check(kept, "%s is completed, and keeps what it says", cases[i][0]);
    }
    text_free(&got);
}

static void test_radix_orders(void) {
    static const char *const problems[] = {"c2c f32 120 batch=3", "r2c f32 120 batch=3",
                                           "c2r f32 120 batch=3"};
    sweep orders = {0};
    for (int code = 0; code < 256; code++) {
        int at[] = {code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6};
        if ((1 << at[0] | 1 << at[1] | 1 << at[2] | 1 << at[3]) != 15)
            continue;
        char order[32];
        snprintf(order, sizeof order, "%dx%dx%dx%d", at[0] + 2, at[1] + 2, at[2] + 2, at[3] + 2);
        for (size_t i = 0; i < COUNT_OF(problems); i++)
            sweep_add(&orders, &(verify_request){.problem = problems[i], .schedule = order});
    }
    sweep_report(&orders, "radices in any order");
}

/* The problem, the schedule, and the cause. */
static const char *const senseless[][3] = {
    {"c2c f32 64", "", "expected a radix at its end"},
    {"c2c f32 64", "8x-8", "expected a radix at '-8'"},
    {"c2c f32 64", "0x8", "a radix must be from 1 to 1073741824, not 0"},
    {"c2c f32 64", "99999999999999999999999", "not 99999999999999999999999"},
    {"c2c f32 17", "radar(17:16)", "radar"},
    {"c2c f32 17", "rader 17", "expected ( at"},
    {"c2c f32 17", "rader(1:16)", "a length must be from 2"},
    {"c2c f32 17", "rader(17)", "expected : and the radices of its convolution"},
    {"c2c f32 17", "rader(17:16", "expected ) at its end"},
    {"c2c f32 64", "8x8 thread=8", "threads"},
    {"c2c f32 64", "8x8 =8", "expected option at '=8'"},
    {"c2c f32 64", "8x8 lines", "expected = and a value"},
    {"c2c f32 64", "8x8 lines=", "expected lines at its end"},
    {"c2c f32 64", "8x8 lines=0", "lines must be from 1 to 65536, not 0"},
    {"c2c f32 64", "8x8 lines=2 lines=2", "lines= is given twice"},
    {"c2c f32 64", "8x8 cache=never", "never"},
    {"c2c f32 64", "8x8 axes=0,8", "an axis must be from 0 to 7"},
    {"c2c f32 64", "8x8 axes=0 / axes=0 join=l2 threads=8", "threads= belongs to the first"},
    {"c2c f32 128", "128", "radix 128 is over the largest, 64: factor it"},
    {"c2c f32 67", "67", "use rader() or bluestein()"},
    {"c2c f32 64", "real(32)", "real() can only be the first factor"},
    {"r2c f32 64", "2xreal(16)", "real() can only be the first factor"},
    {"c2c f32 23", "rader(23:2xrader(11:10))", "rader() takes only plain radices"},
    {"c2c f32 17", "bluestein(17:1x32)", "bluestein() takes only plain radices from 2 up"},
    {"c2c f32 15", "rader(15:14)", "needs an odd prime, not 15"},
    {"c2c f32 17", "rader(17:4x3)", "multiply to 12, not 16"},
    {"c2c f32 17", "bluestein(17:31)", "31, which is not from 32 to 136"},
    {"r2c f32 17", "bluestein(17:24)", "24, which is not from 25 to 136"},
    {"r2c f32 34", "bluestein(17:25)x2", "25, which is not from 32 to 136"},
    {"dct2 f32 17", "bluestein(17:25)", "25, which is not from 32 to 136"},
    {"c2c f32 17", "bluestein(17:16x16)", "256, which is not from 32 to 136"},
    {"c2c f32 8x8", "8x8", "needs 2 lists of radices, joined by ';', not 1"},
    {"c2c f32 64", "8x4", "multiply to 32, not 64"},
    {"c2c f32 64", "8x8 axes=0,0 /", "pass 2 needs axes="},
    {"c2c f32 64", "8x8 axes=0", "axis 0 has 2 stages, but axes= lists it 1 times"},
    {"c2c f32 64", "8x8 axes=0,0,3", "axis 3 has 0 stages"},
    {"r2c f32 8x8", "8;8 axes=0,1", "the real axis must come first"},
    {"c2r f32 8x8", "8;8 axes=1,0", "the real axis must come last"},
    {"r2c f32 64", "8x8 axes=0+0", "merges only plain complex radices"},
    {"r2c f32 24", "real(3x4) axes=0,0+0", "an even radix that leaves an even rest"},
    {"r2c f32 24", "real(4x3) axes=0,0+0", "an even radix that leaves an even rest"},
    {"dct4 f32 32", "4x4 axes=0+0", "merges only plain complex radices"},
    {"dct2 f32 16x16", "4x4;4x4 axes=0,1,0,1", "must come in a row"},
    {"dct2 f32 16x16", "4x4;4x4 axes=1 / axes=1,0,0", "shares neither a pass nor a cluster"},
    {"dct1 f32 16", "4x4", "multiply to 16, not 30"},
    {"c2c f32 262144x262144", "64x64x64;64x64x64 axes=0+0+0+1+1+1", "merges over 4096 points"},
    {"c2c f32 4x17", "4;rader(17:4x4) axes=1,0,1,1", "rader() must come in a row"},
    {"c2c f32 17", "rader(17:4x4) axes=0 / axes=0,0", "rader() must lie in one pass"},
    {"c2c f32 4x17", "4;bluestein(17:4x8) axes=0,1 / axes=1,1", "shares neither a pass"},
    {"r2c f32 8", "1x8 axes=0 / axes=0", "real data cannot lie between two passes"},
    {"c2c f32 64", "8x8 join=l2", "no pass before it to join"},
    {"c2c f32 64", "4x4x4 axes=0 / axes=0 join=l2 / axes=0 join=cluster", "cannot mix"},
};

/* The profile first. */
static const char *const too_much[][4] = {
    {"tiny", "c2c f32 64", "8x8 threads=33", "33 threads in a block, and the limit on a tiny"},
    {"tiny", "c2c f32 512", "32x16", "2048 bytes of shared memory"},
    {"sm_90", "c2c f32 45", "9x5 threads=5 exchange=quarter", "an even number of points"},
    {"tiny", "c2c f32 64", "8x8 axes=0 threads=8 / axes=0 join=cluster", "8 blocks in a cluster"},
    {"tiny", "r2c f32 4x16", "2x2;2x8 axes=1,1 / axes=0 threads=4 width=8 / join=cluster axes=0",
     "16 blocks in a cluster"},
    {"sm_90", "c2c f32 4096", "64x64 threads=1", "4096 points in a thread"},
    {"sm_90", "c2c f32 64", "8x8 threads=512 resident=8", "4096 resident threads"},
    {"webgpu", "c2c f32 64", "8x8 axes=0 / axes=0 join=l2", "blocks can wait for each other"},
    {"sm_80", "c2c f32 64", "8x8 axes=0 / axes=0 join=cluster", "2 blocks in a cluster"},
    {"sm_90", "c2c f32 64", "8x8 axes=0 exchange=split / axes=0 join=cluster", "exchange=whole"},
};

static void test_refusals(void) {
    text got = {0};
    for (size_t i = 0; i < COUNT_OF(senseless); i++)
        tap_refused(settle(senseless[i][0], "sm_90", senseless[i][1], &got), FFTGEN_INVALID,
                    senseless[i][2], "%s refuses '%s'", senseless[i][0], senseless[i][1]);
    for (size_t i = 0; i < COUNT_OF(too_much); i++)
        tap_refused(settle(too_much[i][1], too_much[i][0], too_much[i][2], &got),
                    FFTGEN_UNSUPPORTED, too_much[i][3], "%s cannot run '%s'", too_much[i][0],
                    too_much[i][2]);
    text_free(&got);
}

static void refuse_long(const char *words, const char *start, const char *piece, int times,
                        const char *cause) {
    text given = {0};
    text got = {0};
    text_printf(&given, "%s", start);
    for (int i = 0; i < times; i++)
        text_printf(&given, "%s", piece);
    tap_refused(settle(words, "sm_90", text_string(&given), &got), FFTGEN_INVALID, cause,
                "'%s' and %d times '%s' is refused", start, times, piece);
    text_free(&given);
    text_free(&got);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_spelling();
    test_round_trips();
    test_partial();
    test_radix_orders();
    test_refusals();
    refuse_long("c2c f32 8", "8", "x1", SCHEDULE_FACTORS, "over 80 factors");
    refuse_long("c2c f32 8", "", "real(", SCHEDULE_FACTORS + 1, "over 80 factors");
    refuse_long("c2c f32 8", "8", ";1", PROBLEM_DIMS, "over 8 axes");
    refuse_long("c2c f32 8", "8 axes=0", ",0", SCHEDULE_STAGES, "over 120 stages");
    refuse_long("c2c f32 8", "8", " /", SCHEDULE_PASSES, "over 24 passes");
    refuse_long("c2c f32 8", "8", "x1", 3000, "over 4095 bytes");
    refuse_long("c2c f32 64x64x64x64x64x64x64x64", "bluestein(64:2x2x2x2x2x2x2x2x2)",
                ";bluestein(64:2x2x2x2x2x2x2x2x2)", 7, "over 120 stages");
    return tap_finish();
}
