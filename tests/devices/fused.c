/* Cosine transforms, convolutions, frames and functions on each real device, and through the tools.
 */
#include "check/definitions.h"
#include "check/reference.h"
#include "fftgen-tools.h"
#include "tests/support/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const everywhere[] = {
    "dct2 f32 34x34",
    "dst3 f32 15 batch=3 norm=ortho",
    "conv f32 32 batch=6 filter=32 mode=causal channels=3 in-real",
    "corr f32 300 filter=5 mode=same period=32",
    "r2c f32 20 batch=2 signal=203 hop=8 pad=reflect in-type=i16 load=multiply store=decibels",
    "c2c f32 9x4 out-shape=2:7x4 store=fftshift,magnitude"};

/* A CPU device takes seconds to compile each of these, so it does only in a full run. */
static const char *const wide[] = {
    "dct1 f32 1025",
    "dct2 f32 1024 batch=3",
    "dct2 f32 512x512",
    "dct3 f64 1001",
    "dct4 f32 8x9x10 norm=ortho",
    "dst1 f32 100 in-place",
    "dst2 f16 65536 norm=ortho",
    "dst4 f32 509 inverse",
    "conv f32 1024 batch=8 filter=1024 mode=causal channels=4 in-real",
    "conv f32 4096 batch=3 filter=4096 mode=causal in-real",
    "conv f32 16384 batch=3 filter=16384 mode=causal in-real",
    "conv f32 65536 batch=3 filter=65536 mode=causal in-real",
    "conv f32 100000 filter=129 in-real",
    "conv f64 100x120 filter=9x11 mode=valid",
    "corr f32 20x30x40 filter=3x4x5 mode=circular in-real",
    "r2c f32 400 batch=2 signal=16000 hop=160 pad=reflect load=multiply store=power",
    "r2c f32 512 in-shape=400 signal=5000 hop=160 pad=zeros",
    "c2c f32 2048 batch=3 load=multiply store=magnitude",
    "c2c f32 65536 load=ifftshift store=multiply_complex",
    "c2c f32 64x64 batch=2 in-blocks=16:2048,0 in-strides=1024,64,1"};

/* The spectrum that the filter's own plan makes takes the place of the reference's. */
static fftgen_status convolve_twice_planned(fftgen_device *device, const problem *bound,
                                            const operands *with, fftgen_plan *plans[2]) {
    float taps[2][5];
    float in[4][40];
    float out[4][44];
    for (size_t i = 0; i < 10; i++)
        taps[i / 5][i % 5] = (float)with->filter[i].re;
    TRY(verdict_plan(device, fftgen_plan_filter_problem(plans[0]), NULL, 0, &plans[1]));
    fftgen_buffer spectrum = with->extras[0].buffer;
    memset(spectrum.handle, 0, (size_t)spectrum.bytes);
    TRY(fftgen_execute_host(plans[1], taps, spectrum.handle));
    reference_fill(bound, 1, false, (void *[]){in, NULL});
    TRY(fftgen_execute_host_with(plans[0], in, out, with->extras, with->extra_count));
    expectation expected;
    reference_sums sums = {0};
    fftgen_status status = reference_transform(bound, (void *[]){in, NULL}, 1, with, &expected);
    if (status == FFTGEN_OK)
        reference_compare(bound, (void *[]){out, NULL}, &expected, &sums);
    expectation_free(&expected);
    if (status == FFTGEN_OK && !(reference_error(&sums) <= reference_bound(bound, &sums)))
        return error_set(FFTGEN_WRONG_RESULT, "the error is over the bound");
    return status;
}

static void test_own_filter(fftgen_device *device, const fftgen_profile *profile) {
    static const char words[] = "corr f32 40 batch=4 filter=5 channels=2 in-real";
    problem bound;
    operands with;
    if (problem_parse(words, &bound) || operands_create(&with, &bound, &(check_options){0}))
        tap_bail("%s", fftgen_error());
    fftgen_plan *plans[2] = {NULL, NULL};
    fftgen_status status = verdict_plan(device, words, NULL, 0, &plans[0]);
    tap_ok(status ? status : convolve_twice_planned(device, &bound, &with, plans),
           "%s: a filter is transformed by its own plan", profile->id);
    fftgen_plan_destroy(plans[0]);
    fftgen_plan_destroy(plans[1]);
    operands_free(&with);
}

/* The function reads the batch index, so the items of a large batch cannot stand for each other. */
static void test_tools(fftgen_device *device, const fftgen_profile *profile) {
    static const char source[] = "local gain = extra.real('gain')\n"
                                 "return function(x, at) return gain * x + at.batch[1] % 5 end";
    static const char words[] = "r2c f32 8 signal=4004 hop=4 store=lift";
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.functions = (const fftgen_file[]){{"lift", source, sizeof source - 1}, {0}};
    options.batch_bytes = INT64_C(64) * 4004 * 4;
    options.budget = 0.1;
    fftgen_report report = FFTGEN_REPORT_INIT;
    fftgen_rig *rig = NULL;
    if (fftgen_rig_open(device, &rig) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    tap_ok(fftgen_bench(rig, words, &options, &report), "%s: bench takes a function", profile->id);
    /* An item is 4,004 reals in, and 1,000 frames of 5 pairs out. */
    tap_check(report.batch == 64 && report.peer_count == 0 &&
                  fabs(report.copies / report.trips - 14004.0 / 8008) < 1e-9,
              "%s: a signal's samples count once", profile->id);
    tap_ok(fftgen_tune(rig, words, &options, &report), "%s: tune takes it", profile->id);
    tap_ok(fftgen_check(rig, "r2c f32 8 batch=64 signal=4004 hop=4 store=lift", &options, &report),
           "%s: check takes it", profile->id);
    fftgen_rig_close(rig);
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    bool *is_first = context;
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(everywhere); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, everywhere[i], NULL, &(check_options){.unaligned = i % 2});
    for (size_t i = 0; i < COUNT_OF(wide) && (profile->is_gpu || tap_full()); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, wide[i], NULL, NULL);
    if (!profile->is_gpu && !tap_full())
        tap_skip("slow to compile for a CPU; a full run has them", "%s: the large cases",
                 profile->id);
    if (device_takes_case(profile, index++))
        test_own_filter(device, profile);
    if (tap_in_shard(index) && (*is_first || profile->is_gpu || tap_full()))
        test_tools(device, profile);
    *is_first = false;
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    bool is_first = true;
    for_each_device(test_device, &is_first);
    return tap_finish();
}
