/* The problem language: what texts mean, how they print, and which are refused and why. */
#include "format/problem/problem.h"
#include "tests/support/tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static problem parsed(const char *words) {
    problem self;
    if (problem_parse(words, &self) != FFTGEN_OK)
        tap_bail("%s: %s", words, fftgen_error());
    return self;
}

static void check_printed(void (*print)(const problem *, text *), const char *words,
                          const char *expected, const char *name) {
    problem self = parsed(words);
    text got = {0};
    print(&self, &got);
    tap_same_text(text_string(&got), expected, "%s: %s", name, expected);
    text_free(&got);
}

static void test_canonical(void) {
    static const char *const fixed[] = {
        "c2c f32 2048",
        "r2c f64 640x368 batch=32 norm=ortho",
        "c2c f32 4096 inverse planar in-place",
        "c2c f64 4096 batch=1024 in-strides=1,1028 out-strides=1,1028",
        "r2c f32 512 in-shape=400 in-type=i16",
        "r2c f32 64x64 batch=20x32 out-shape=12+12x12",
        "c2r f32 8 in-real",
        "c2c bf16 8 batch=0 arena in-shape=100 out-shape=2:5 out-type=u8 in-real",
        "c2c f32 8x8 batch=2x? in-strides=?,0,-8,?",
        "c2c f32 8 batch=1 in-strides=100,1",
        "c2c f32 2x2x2x2x2x2x2x2",
        "c2c f32 1x8 out-strides=0,1",
        "c2c f32 8x8 batch=3 in-place in-strides=64,8,1 out-strides=64,1,8",
        "c2c f32 1073741824",
        "dct2 f32 34x34 inverse norm=ortho in-place",
        "conv f32 1024 batch=8 in-real filter=1024 mode=causal channels=4",
        "corr f64 20x30 planar out-real filter=3x5 mode=same period=32x8",
        "r2c f32 512 batch=3 in-shape=400 signal=? hop=160 pad=reflect load=multiply store=power",
        "r2c f32 8 in-strides=2 out-strides=1,100 signal=64 hop=4",
        "c2c f32 8x12 out-real in-blocks=0,4:100 out-blocks=2:50,0",
        "c2c f32 8 batch=3x4 load=multiply:4,multiply:w:3x1 store=a:8/b.lua:5x2",
        "c2c f32 8 load=Hann,../My/Window.lua:w store=\"a b/\xC3\x97.lua\":second,fftshift",
    };
    static const char *const spelt[][2] = {
        {"2048", "c2c f32 2048"},
        {"LOAD = A ,\tb:P 8 Store=\"x\" out-real", "c2c f32 8 out-real load=A,b:P store=x"},
        {"store=\"in place.lua:p\" 8", "c2c f32 8 store=\"in place.lua\":p"},
        {"8 out-real store=magnitude:m", "c2c f32 8 store=magnitude:m"},
        {"DST4 8 in-real out-real", "dst4 f32 8"},
        {"4x1x8 DCT1, dht ,dst2", "dct1,dht,dst2 f32 4x1x8"},
        {"kind=dct2,dct2 4x8", "dct2 f32 4x8"},
        {"conv 8 filter=3 mode=full period=10 channels=1", "conv f32 8 filter=3"},
        {"8 pad=none hop=2 signal=2^5 batch=1 in-strides=32,1", "c2c f32 8 signal=32 hop=2"},
        {"8 in-blocks=8:100 out-blocks=0", "c2c f32 8"},
        {"in-place NORM=Ortho\tF64  1080X1920 R2C\r\n", "r2c f64 1080x1920 norm=ortho in-place"},
        {"1080\xC3\x97"
         "1920 inverse",
         "c2c f32 1080x1920 inverse"},
        {"2^20 batch = 2^3 x 3", "c2c f32 1048576 batch=8x3"},
        {"8 batch=2 in-strides=8, -1", "c2c f32 8 batch=2 in-strides=8,-1"},
        {"c2r 8 inverse batch=1 norm=none in-type=f32", "c2r f32 8"},
        {"kind=r2c precision=f16 n=8 in-real", "r2c f16 8"},
        {"4x8 batch=3 in-strides=32,8,1 out-shape=4x0:8", "c2c f32 4x8 batch=3"},
        {"8x8x8 in-shape=3+5x0+2x4+0", "c2c f32 8x8x8 in-shape=8x6:8x4"},
        {"8 batch=1 in-strides=16,2", "c2c f32 8 in-strides=2"},
        {"r2c 8 in-place in-strides=1", "r2c f32 8 in-place"},
        {"r2c 8 batch=2 in-place out-strides=6,1", "r2c f32 8 batch=2 in-place in-strides=12,1"},
        {"8x8 in-place in-strides=?,1", "c2c f32 8x8 in-place in-strides=?,1 out-strides=?,1"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        check_printed(problem_print, fixed[i], fixed[i], "canonical");
    for (size_t i = 0; i < COUNT_OF(spelt); i++)
        check_printed(problem_print, spelt[i][0], spelt[i][1], "respelt");

    static const char *const keys[][2] = {
        {"8 batch=64", "c2c f32 8"},
        {"8 load=/a/b/Hann.lua:w,\"c/d e.lua\"", "c2c f32 8 load=Hann:w,\"d e\""},
        {"8 store=mine/power.lua", "c2c f32 8 store=power.lua"},
        {"8 batch=64x3", "c2c f32 8 batch=1x3"},
        {"8 batch=5 in-strides=16,2", "c2c f32 8 in-strides=2"},
        {"8 batch=5 in-strides=1,5", "c2c f32 8 batch=1 in-strides=1,5"},
        {"8 batch=5 in-strides=?,1", "c2c f32 8 batch=1 in-strides=?,1"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        check_printed(problem_print_key, keys[i][0], keys[i][1], "key");
}

/* Appends each side's strides and the bytes that it spans. */
static void print_layout(const problem *self, text *out) {
    const problem_side *sides[] = {&self->in, &self->out};
    for (int i = 0; i < 2; i++) {
        for (int dim = 0; dim < self->batch_rank; dim++)
            text_printf(out, "%" PRId64 " ", sides[i]->batch_stride[dim]);
        for (int axis = 0; axis < self->rank; axis++)
            text_printf(out, "%" PRId64 " ", sides[i]->stride[axis]);
        int64_t first = 0;
        int64_t end = 0;
        problem_span(self, sides[i], &first, &end);
        text_printf(out, "[%" PRId64 ",%" PRId64 ")%s", first, end, i == 0 ? " > " : "");
    }
}

static void test_layouts(void) {
    static const char *const cases[][2] = {
        {"4x8 batch=3", "32 8 1 [0,768) > 32 8 1 [0,768)"},
        {"r2c 4x7 batch=2", "28 7 1 [0,224) > 16 4 1 [0,256)"},
        {"r2c 4x8 batch=2 in-place", "40 10 1 [0,312) > 20 5 1 [0,320)"},
        {"c2r f64 7 batch=2 in-place", "4 1 [0,128) > 8 1 [0,120)"},
        {"r2c 8 batch=2 in-place planar", "8 1 [0,64) > 8 1 [0,52)"},
        {"r2c 8 batch=2 in-place in-type=i16", "20 1 [0,56) > 5 1 [0,80)"},
        {"c2r 4x8 batch=2 in-real planar", "20 5 1 [0,160) > 32 8 1 [0,256)"},
        {"c2r 8 batch=2 in-place in-real", "8 1 [0,52) > 8 1 [0,64)"},
        {"8 batch=2 in-place in-real", "16 1 [0,96) > 8 1 [0,128)"},
        {"r2c 8 batch=3 in-place in-strides=2,6 out-strides=1,3", "2 6 [0,188) > 1 3 [0,120)"},
        {"8 batch=2 in-place in-strides=8,1 in-shape=4", "8 1 [0,96) > 8 1 [0,128)"},
        {"f16 8 batch=2 planar in-strides=-9,-1", "-9 -1 [-32,2) > 8 1 [0,32)"},
        {"8x8 in-shape=10x2:5 out-shape=1+2x8", "30 3 1 [0,240) > 24 8 1 [0,192)"},
        {"4x4 in-strides=1,1 out-strides=5,1", "7 1 1 [0,56) > 20 5 1 [0,152)"},
        {"8 batch=0", "8 1 [0,0) > 8 1 [0,0)"},
        {"dct1 8 batch=2", "8 1 [0,64) > 8 1 [0,64)"},
        {"8 batch=2 in-place store=power", "8 1 [0,128) > 16 1 [0,96)"},
        {"conv 8 filter=3 in-real", "8 1 [0,32) > 10 1 [0,40)"},
        {"conv 8 filter=3 batch=2 in-place", "10 1 [0,144) > 10 1 [0,160)"},
        {"corr 3 filter=8 mode=valid", "3 1 [0,24) > 6 1 [0,48)"},
        {"r2c 8 batch=2 signal=21 hop=4", "21 0 1 [0,168) > 20 5 1 [0,320)"},
        {"r2c 8 in-shape=5 signal=21 hop=4 pad=zeros", "21 0 1 [0,84) > 30 5 1 [0,240)"},
        {"8 signal=20 hop=4 in-strides=-2", "40 0 -2 [-304,8) > 32 8 1 [0,256)"},
        {"2x10 out-blocks=0,4:8", "20 10 1 [0,160) > 24 4 1 [0,176)"},
        {"10 in-blocks=4:1 in-strides=-3", "12 -3 [-72,24) > 10 1 [0,80)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_printed(print_layout, cases[i][0], cases[i][1], cases[i][0]);
}

static void test_refusals(void) {
    static const char *const invalid[][2] = {
        {"", "no shape"},
        {"8 batch=6 load=multiply:2x3", "2 extents, but the batch has 1"},
        {"8 batch=2x6 store=multiply:4", "4 rows along a batch dimension of 6"},
        {"8 load=multiply:0", "from 1 to 2^30"},
        {"8 load=multiply:99999999999999999999", "from 1 to 2^30"},
        {"8 load=multiply:2x", "then by :ROWS"},
        {"8 load=multiply:2:w", "then by :ROWS"},
        {"dct1 4x1", "at least 2"},
        {"dht,dct1 4x1", "at least 2"},
        {"dst1,dct2 8", "one entry for each axis: 1, not 2"},
        {"dst1,dct2 8x8x8", "one entry for each axis: 3, not 2"},
        {"dst1,r2c 8x8", "dht for a periodic axis"},
        {"dst1,dct5 8x8", "unknown kind 'dct5'"},
        {"8x8 dst1,", "empty entry"},
        {"8 dht,dht,dht,dht,dht,dht,dht,dht,dht", "over 8 kinds"},
        {"conv 8", "needs filter="},
        {"8 mode=same", "only to conv and corr"},
        {"conv 8 filter=3 same", "did you mean 'mode=same'"},
        {"conv 8 filter=3 norm=ortho", "'norm' does not apply"},
        {"conv 8x8 filter=3", "filter needs one entry for each axis"},
        {"conv 8 filter=3 period=4x4", "period needs one entry for each axis"},
        {"conv 8 filter=3 period=2", "shorter than the filter"},
        {"conv 8 filter=3 period=4 in-place", "overlap-save"},
        {"conv 8 filter=9 mode=circular", "no longer than the signal"},
        {"conv 8x8 filter=3x9 mode=valid", "along every axis"},
        {"conv 2^30 filter=2", "longer than 2^30"},
        {"conv 8 filter=3 channels=0", "not from 1 to 2^30"},
        {"8 signal=64", "both signal= and hop="},
        {"8x8 signal=64 hop=1", "with one axis"},
        {"c2r 8 signal=64 hop=1", "needs sum=overlap"},
        {"8 signal=64 hop=1 in-place", "does not work in place"},
        {"8 signal=7 hop=1", "a frame needs 8"},
        {"8 signal=4 hop=1 pad=reflect", "a frame needs 5"},
        {"8 signal=64 hop=4 out-strides=1", "the frames and the bins: 2, not 1"},
        {"8 signal=9 hop=1 batch=1x1x1x1x1x1x1", "with the frames"},
        {"dct2 8 in-blocks=2:4", "only to c2c, r2c and c2r"},
        {"8 in-blocks=2:4 in-place", "does not work in place"},
        {"8 in-blocks=2", "malformed in-blocks"},
        {"8 in-blocks=2:4 in-strides=?", "in blocks cannot be ?"},
        {"8 out-blocks=4:3", "overlaps itself"},
        {"8 out-blocks=4:2^61", "overflows"},
        {"8 load=", "needs a value"},
        {"8 load=a load=b", "given twice"},
        {"8 load=a,,b", "empty"},
        {"8 load=a,", "empty"},
        {"8 load=\"a.lua", "not closed"},
        {"8 load=a/b", "does not end in .lua"},
        {"8 load=a:1b", "an identifier of up to"},
        {"8 load=a*/b.lua", "no \\, * or ?"},
        {"8 load=a<b", "holds one of"},
        {"c2c 0", "length 0"},
        {"2^30x1073741825", "length 1073741825"},
        {"-8", "malformed shape '-8'"},
        {"8x", "malformed shape"},
        {"1,024", "malformed shape"},
        {"8x?", "length cannot be ?"},
        {"8 16", "shape is given twice: '8' and '16'"},
        {"8 planar planar", "'planar' is given twice"},
        {"RFFT 8", "did you mean 'r2c'"},
        {"dct 8", "did you mean 'dct2'"},
        {"float 8", "did you mean 'f32'"},
        {"8 inplace", "did you mean 'in-place'"},
        {"8 bacth=3", "did you mean 'batch'"},
        {"8 ortho", "did you mean 'norm=ortho'"},
        {"8 norm=orhto", "did you mean 'ortho'"},
        {"8 in-type=double", "use i8, u8, i16, u16, i32, f16, bf16, f32, f64, i4 or u4"},
        {"8 out-type=i4", "only the input may be stored as i4"},
        {"r2c 8 in-type=i4", "the input is real"},
        {"8 planar in-type=u4", "the input is planar"},
        {"8 i16", "in-type=i16 or out-type=i16"},
        {"8 in-type=u32", "'u32'; use i8, u8, i16, u16"},
        {"8 out-type=i64", "'i64'; use i8"},
        {"8 kind=dct5", "'dct5'; use c2c, r2c"},
        {"8\xC2\xA0inverse", "not ASCII"},
        {"8 forward", "is forward unless it says inverse"},
        {"8 backward", "the backward transform is 'inverse'"},
        {"8 outplace", "out of place unless"},
        {"ifft 8", "'c2c inverse norm=backward'"},
        {"fp64 8", "did you mean 'f64'"},
        {"8 planar=1", "takes no value"},
        {"8 batch", "needs a value"},
        {"8 batch=?", "outermost batch count cannot be ?"},
        {"8 batch=2x0", "only the outermost"},
        {"2x2x2x2x2x2x2x2x2", "more than 8 dimensions"},
        {"2x2x2x2x2x2x2 batch=2x2", "9 dimensions"},
        {"8 batch=99999999999999999999", "overflows"},
        {"8 batch=3^999999999999", "overflows"},
        {"2^30x2^30", "overflow"},
        {"2^30 batch=2^40", "overflow"},
        {"1024 in-strides=2^55", "input's size overflows"},
        {"8 batch=1 out-strides=-2^61,1", "output's size overflows"},
        {"8 batch=2 in-strides=1", "batch first: 2, not 1"},
        {"8 out-strides=8,1", "no batch=: 1, not 2"},
        {"8x8 in-shape=4", "each axis: 2, not 1"},
        {"8 out-shape=9", "does not fit in an axis of length 8"},
        {"r2c 8 out-shape=6", "does not fit in an axis of length 5"},
        {"8 in-shape=5+4", "does not fit"},
        {"8 in-shape=8:9", "does not fit"},
        {"8 in-shape=5:3", "empty"},
        {"8 out-shape=0", "empty"},
        {"8 out-strides=0", "overlaps itself"},
        {"8 batch=2 out-strides=-7,1", "stride 7 of a dimension of 2 must be at least 8"},
        {"8x8 batch=2 out-strides=?,4,1", "overlaps itself"},
        {"8 batch=2 in-place in-shape=4", "32 bytes apart in the input and 64 in the output"},
        {"8 batch=2 in-place out-type=f16", "same batch strides"},
        {"r2c 8 batch=2 in-place in-strides=9,1", "not a whole number"},
        {"c2r 8 batch=2 in-place out-strides=8,1", "items of the batch overlap"},
        {"8 batch=2 in-place in-strides=8,-1 out-strides=8,1", "items of the batch overlap"},
        {"8 batch=2 in-place in-strides=1,3 out-strides=1,2", "items of the batch overlap"},
    };
    problem self;
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        tap_refused(problem_parse(invalid[i][0], &self), FFTGEN_INVALID, invalid[i][1],
                    "refuses '%s'", invalid[i][0]);
    static const char *const hidden[] = {"\"a\nb\"",      "\xFF",     "\xC0\xAF",
                                         "a\xE2\x80\xA8", "\xC2\x85", "\xED\xA0\x80",
                                         "a\xE2\x81\xA6", "a\x7F"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        char words[32];
        snprintf(words, sizeof words, "8 load=%s", hidden[i]);
        tap_refused(problem_parse(words, &self), FFTGEN_INVALID, "plain UTF-8",
                    "refuses a name with a line break or bad UTF-8, case %zu", i);
    }
    char endless[5000] = "";
    memset(endless, '8', sizeof endless - 1);
    tap_refused(problem_parse(endless, &self), FFTGEN_INVALID, "2048 bytes", "endless text");
    tap_refused(problem_parse(NULL, &self), FFTGEN_INVALID, "no problem", "no text");
}

/* `expected` is the bound layout, or part of the refusal. */
static void check_bound(const char *words, int64_t count, const char *name, int64_t value,
                        const char *expected) {
    problem self = parsed(words);
    problem bound;
    fftgen_extra extra = {.name = name, .integer = value};
    text got = {0};
    if (problem_bind(&self, count, &extra, name != NULL, &bound) == FFTGEN_OK)
        print_layout(&bound, &got);
    else
        text_printf(&got, "%s", fftgen_error());
    if (!tap_check(strstr(text_string(&got), expected) != NULL, "binds %s: %s", words, expected))
        tap_note("got %s", text_string(&got));
    text_free(&got);
}

static void test_binding(void) {
    check_bound("8 batch=3", FFTGEN_PLANNED_BATCH, NULL, 0, "8 1 [0,192) > 8 1 [0,192)");
    check_bound("8 in-strides=2", 2, NULL, 0, "16 2 [0,248) > 8 1 [0,128)");
    check_bound("8 batch=1x?x2", 2, "batch1", 3, "48 16 8 1 [0,768) > 48 16 8 1 [0,768)");
    check_bound("2x8 in-strides=?,1", 1, "in_stride0", 10, "0 10 1 [0,144) > 16 8 1 [0,128)");
    check_bound("2x8 batch=1 out-strides=99,?,1", 1, "out_stride1", 10, "> 99 10 1 [0,144)");
    check_bound("r2c 8 batch=2 in-place in-strides=?,1", 2, "in_stride0", 12, "> 6 1 [0,88)");
    check_bound("r2c 8 batch=2 in-place in-strides=?,1", 2, "out_stride0", 6, "12 1 [0,80) >");
    check_bound("r2c 8 batch=2 in-place in-strides=?,1", 2, "in_stride0", 13, "'out_stride0'");
    check_bound("r2c 8 batch=2 in-place in-strides=?,1", 2, "in_stride0", INT64_MAX, "overflows");
    check_bound("2x8 in-strides=?,1", 2, "in_stride0", 10, "needs batch=");
    check_bound("2x8 in-strides=?,1", 1, "in_stride1", 10, "lacks the extra 'in_stride0'");
    check_bound("2x8 out-strides=?,1", 1, "out_stride0", 7, "overlaps itself");
    check_bound("2x8 out-strides=?,1", 1, "out_stride0", INT64_MIN, "overflows");
    check_bound("8 batch=1x?", 1, "batch1", 0, "at least 1");
    check_bound("8 batch=4 out-strides=1,4", 5, NULL, 0, "overlaps itself");
    check_bound("8 in-place in-shape=4", 2, NULL, 0, "same batch strides");
    check_bound("8", INT64_MAX, NULL, 0, "overflow");
    check_bound("8 batch=2x3 signal=? hop=4", 2, "signal", 17, "51 17 0 1 [0,816) > 72 24 8 1 [0");
    check_bound("8 batch=2 signal=? hop=4", 2, "batch1", 3, "lacks the extra 'signal'");
    check_bound("8 signal=? hop=4", 1, "signal", 7, "too short");
    check_bound("8 signal=? hop=4", 1, "signal", INT64_MAX, "from 1 to 2^56");
    check_bound("8 signal=? hop=4 in-strides=2", 2, "signal", 8, "needs batch=");
    check_bound("8 batch=2 signal=9 hop=4 in-strides=1,?", 2, "in_stride1", 2, "1 0 2 [0,144)");
    check_bound("8", -2, NULL, 0, "negative");

    problem self = parsed("2x8 in-strides=20,1");
    int64_t value = 0;
    tap_check(problem_argument(&self, "in_stride0", &value) && value == 20 &&
                  problem_argument(&self, "out_stride0", &value) && value == 8 &&
                  !problem_argument(&self, "in_stride2", &value) &&
                  !problem_argument(&self, "count", &value),
              "arguments count along the list as it was written");
}

static void test_scale(void) {
    static const struct {
        const char *words;
        long double scale;
    } cases[] = {
        {"4x4 inverse", 1},
        {"dct1 5 norm=forward", 0.125L},
        {"dst1 7 norm=ortho", 0.25L},
        {"dst1,dht,dct1 3x4x2 norm=ortho", 0.125L},
        {"dct3 2x4 inverse norm=backward", 0.03125L},
        {"conv 5x2 filter=4x1", 0.0625L},
        {"4x4 norm=backward", 1},
        {"c2r 4x4 norm=backward", 0.0625L},
        {"r2c 4x4 norm=forward out-shape=1x1", 0.0625L},
        {"4x4 inverse norm=forward", 1},
        {"2^30x2^10 batch=3 norm=ortho", 0x1p-20L},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problem self = parsed(cases[i].words);
        tap_check(problem_scale(&self) == cases[i].scale, "scale of %s", cases[i].words);
    }
}

static void print_filter(const problem *self, text *out) {
    problem filter;
    problem_of_filter(self, &filter);
    problem_print(&filter, out);
    text_printf(out, "; from %" PRId64 "%s", problem_mode_start(self, 0),
                problem_period_suffices(self, 0) ? "" : " in pieces");
}

static void test_filters(void) {
    static const char *const cases[][2] = {
        {"conv 1024 filter=1024 mode=causal in-real", "r2c f32 2048 in-shape=1024; from 0"},
        {"conv 1 filter=1", "c2c f32 1; from 0"},
        {"conv 3 filter=1", "c2c f32 4 in-shape=1; from 0"},
        {"conv 2 filter=21 mode=same", "c2c f32 24 in-shape=21; from 10"},
        {"corr 100 filter=9 mode=valid", "c2c f32 112 in-shape=9; from 8"},
        {"conv 26 filter=3 mode=circular", "c2c f32 26 in-shape=3; from 0"},
        {"corr 17 filter=3 mode=circular", "c2c f32 20 in-shape=3; from 2 in pieces"},
        {"conv 17 filter=3 mode=circular in-place", "c2c f32 17 in-shape=3; from 0"},
        {"conv 10^6 filter=300", "c2c f32 2048 in-shape=300; from 0 in pieces"},
        {"conv 1000x20 filter=5x5", "c2c f32 64x24 in-shape=5x5; from 0 in pieces"},
        {"conv f16 8 filter=3 channels=5 planar in-type=i8",
         "c2c f32 10 batch=5 in-shape=3 in-type=f16; from 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_printed(print_filter, cases[i][0], cases[i][1], cases[i][0]);
}

static void test_places(void) {
    problem mirrored = parsed("4 signal=5 hop=2 pad=reflect");
    problem zeros = parsed("4 signal=5 hop=2 pad=zeros");
    tap_check(mirrored.batch[1] == 3 && problem_sample(&mirrored, 0, 0) == 2 &&
                  problem_sample(&mirrored, 1, 1) == 1 && problem_sample(&mirrored, 2, 3) == 3 &&
                  problem_sample(&zeros, 0, 1) == -1 && problem_sample(&zeros, 2, 3) == -1,
              "frames reflect as in NumPy, or meet zeros");
    problem blocked = parsed("2x10 batch=2 out-blocks=0,4:8");
    tap_check(problem_offset(&blocked, &blocked.out, (int64_t[]){1, 1, 9}) == 360,
              "an element in blocks lies where its block and its place in it say");
}

static int draw(uint64_t *state, int count) {
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)count);
}

/* A problem of two axes, with strides of at most 24 elements. */
static void draw_problem(uint64_t *state, text *words) {
    static const char *const kinds[] = {"c2c", "r2c", "c2r", "c2c in-real", "c2r in-real"};
    static const char *const options[] = {"planar", "in-place", "in-type=i16", "out-shape=1x1"};
    static const char *const lists[] = {"in-strides", "out-strides"};
    text_printf(words, "%s %dx", kinds[draw(state, 5)], 1 + draw(state, 2));
    text_printf(words, "%d", 1 + draw(state, 4));
    int batch = draw(state, 4);
    if (batch)
        text_printf(words, " batch=%d", batch);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        text_printf(words, " %s", draw(state, 2) ? options[i] : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (draw(state, 2))
            continue;
        text_printf(words, " %s=%d", lists[i], draw(state, 33) - 8);
        for (int entry = batch ? 0 : 1; entry < 2; entry++)
            text_printf(words, ",%d", draw(state, 13) - 4);
    }
}

enum { MEMORY = 8192 };

/* Marks each byte of a side with its item. False if that is another item's byte, or if `once` and
 * the side has marked it already. */
static bool claim(const problem *self, const problem_side *side, bool once, char *owner) {
    int bytes = problem_element_bytes(self, side);
    int64_t rows = problem_stored(side, 0);
    int64_t columns = problem_stored(side, 1);
    for (int64_t i = 0; i < self->batch[0] * rows * columns; i++) {
        char item = (char)(i / columns / rows + 1);
        int64_t at = (item - 1) * side->batch_stride[0] + i / columns % rows * side->stride[0] +
                     i % columns * side->stride[1];
        for (char *byte = owner + at * bytes; byte < owner + (at + 1) * bytes; byte++) {
            if (*byte && (once || *byte != item))
                return false;
            *byte = item;
        }
    }
    return true;
}

static bool is_sound(const problem *self) {
    char memory[MEMORY] = {0};
    return claim(self, &self->out, true, memory + MEMORY / 2) &&
           (!self->in_place || claim(self, &self->in, false, memory + MEMORY / 2));
}

static bool survives_printing(const problem *self) {
    text words[2] = {{0}};
    text layouts[2] = {{0}};
    problem_print(self, &words[0]);
    problem again = parsed(text_string(&words[0]));
    problem_print(&again, &words[1]);
    print_layout(self, &layouts[0]);
    print_layout(&again, &layouts[1]);
    bool same = strcmp(text_string(&words[0]), text_string(&words[1])) == 0 &&
                strcmp(text_string(&layouts[0]), text_string(&layouts[1])) == 0;
    for (int i = 0; i < 2; i++) {
        text_free(&words[i]);
        text_free(&layouts[i]);
    }
    return same;
}

static void test_random(void) {
    uint64_t state = 1;
    int accepted = 0;
    int faults = 0;
    for (int i = 0; i < 100000; i++) {
        text words = {0};
        problem self;
        draw_problem(&state, &words);
        if (problem_parse(text_string(&words), &self) == FFTGEN_OK) {
            accepted++;
            problem single = self;
            single.batch[0] = 1;
            if (!(is_sound(&self) && survives_printing(&self) && survives_printing(&single)) &&
                faults++ < 10)
                tap_note("%s", text_string(&words));
        }
        text_free(&words);
    }
    tap_check(accepted > 30000 && faults == 0,
              "%d random layouts have no overlap, byte by byte, and print back to themselves",
              accepted);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_canonical();
    test_layouts();
    test_refusals();
    test_binding();
    test_scale();
    test_filters();
    test_places();
    test_random();
    return tap_finish();
}
