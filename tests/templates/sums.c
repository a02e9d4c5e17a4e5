/* Loads and stores that add, on the interpreter: each way to add, and the ends of runs and signals.
 */
#include "tests/support/interpreter/sweep.h"

/* The problem, and the schedule if it matters. */
typedef const char *const sum_case[2];

static sum_case wrapping[] = {
    {"c2c f32 16 batch=3 in-shape=64 wrap"},
    {"r2c f32 12 batch=3 in-shape=41 wrap load=multiply"},
    {"c2c f32 8 inverse in-shape=32 wrap in-type=i8 signal=100 hop=8 load=multiply"},
    {"r2c f32 16 in-shape=48 wrap signal=100 hop=6 pad=reflect load=multiply"},
    {"c2c f32 4x6 in-shape=9x4 wrap load=fftshift,multiply"},
    {"c2c f32 64 in-shape=130 wrap load=multiply,ifftshift", "8x8 axes=0 / axes=0"},
};

static sum_case over_the_batch[] = {
    {"c2c f32 16 batch=2x5 sum=batch", "4x4 run=5"},
    {"c2c f32 16 batch=2x5 sum=batch", "4x4 run=2 lines=3"},
    {"c2c f32 16 batch=2x5 sum=batch", "4x4 run=0"},
    {"c2c f32 16 batch=2x3 sum=batch", "16 run=8"},
    {"r2c f32 16 batch=2x131 sum=batch store=power", "real(2x4) run=2"},
    {"r2c f32 15 batch=2x3x4 sum=batch out-type=f16 out-shape=2:6", "5x3 run=3"},
    {"c2c f32 17 batch=1x7 sum=batch planar", "rader(17:4x4) run=4"},
    {"c2c f32 6x8 batch=2x5 inverse sum=root store=fftshift,power", "6;8 axes=1 / axes=0 run=5"},
    {"c2c f32 6x8 batch=2x5 sum=root store=power", "6;8 axes=1 / axes=0 run=2"},
    {"r2c f32 16 signal=200 hop=8 load=multiply store=power sum=batch"},
    {"dct2 f32 6x5 batch=2x4 sum=batch"},
    {"conv f32 20 batch=2x3x4 in-real in-strides=80,0,20,1 filter=5 channels=12 sum=batch"},
    {"conv f32 100 batch=1x3 filter=5 period=16 channels=3 sum=batch", "4x4 run=2"},
    {"conv f32 60 batch=1x3 filter=5 period=64 sum=batch", "8x8 axes=0 run=3 / axes=0"},
};

static sum_case overlapping[] = {
    {"c2r f32 16 batch=2 signal=100 hop=4 sum=window", "real(2x4) run=7"},
    {"c2r f32 16 batch=2 signal=101 hop=4 pad=zeros sum=window", "real(2x4) run=2 lines=3"},
    {"c2r f32 16 batch=2 signal=101 hop=4 pad=zeros sum=window", "real(2x4) run=0"},
    {"c2r f32 15 signal=90 hop=7 pad=zeros sum=overlap store=multiply", "15 run=4"},
    {"c2r f32 16 out-shape=11 signal=60 hop=1 sum=window", "4x4 run=9"},
    {"c2c f32 12 inverse signal=70 hop=5 sum=window planar store=fftshift", "4x3 run=3"},
    {"c2r f32 8 signal=50 hop=8 sum=window", "8 run=2"},
    {"c2r f32 8 signal=50 hop=11 sum=window"},
    {"c2r f32 16 signal=64 hop=4 sum=window out-type=f16"},
    {"c2r f32 64 signal=300 hop=16 sum=window", "8x8 axes=0 / axes=0"},
};

static void test_cases(const sum_case *cases, size_t count, const char *name) {
    sweep tally = {0};
    for (size_t i = 0; i < count; i++) {
        for (fftgen_target target = FFTGEN_CUDA; target <= FFTGEN_WGSL; target++)
            sweep_add(&tally, &(verify_request){.problem = cases[i][0],
                                                .arch = "tiny",
                                                .target = target,
                                                .schedule = cases[i][1]});
    }
    sweep_report(&tally, name);
}

static void test_refusals(void) {
    static const char *const refused[][2] = {
        {"c2r 16 in-shape=40 wrap", "only to c2c and r2c"},
        {"c2c 16 in-shape=4:40 wrap", "plain lengths"},
        {"c2c 16 in-shape=1040 wrap", "add 65 inputs into each point, and the limit is 64"},
        {"c2c 16 batch=15 sum=batch", "write batch=1x15"},
        {"c2c 16 batch=1x4503599627370496 sum=batch", "at most 2^31 - 1 terms"},
        {"r2c 16 signal=1099511627776 hop=1 sum=batch", "at most 2^31 - 1 terms"},
        {"c2c 16 batch=1x15 sum=root", "needs real terms"},
        {"c2c 16 batch=1x15 sum=batch in-place", "does not work in place"},
        {"c2c 16 batch=2x3 sum=batch out-strides=48,16,1", "but the summed one: 2, not 3"},
        {"c2r 16 sum=window", "needs signal= and hop="},
        {"c2r 16 signal=64 hop=4", "needs sum=overlap or sum=window"},
        {"r2c 16 signal=64 hop=4 sum=overlap", "only to c2c and c2r"},
        {"c2r 16 signal=64 hop=4 pad=reflect sum=window", "pad=none or pad=zeros"},
    };
    problem parsed;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        tap_refused(problem_parse(refused[i][0], &parsed), FFTGEN_INVALID, refused[i][1], "%s",
                    refused[i][0]);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_cases(wrapping, COUNT_OF(wrapping), "inputs that wrap");
    test_cases(over_the_batch, COUNT_OF(over_the_batch), "sums over the batch");
    test_cases(overlapping, COUNT_OF(overlapping), "frames that are added where they overlap");
    test_refusals();
    return tap_finish();
}
