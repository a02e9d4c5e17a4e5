/* Filters a batch of signals, with a filter for each channel. The filters are transformed once, by
 * a plan of their own, and their spectra then serve any number of launches.
 *
 *     cc convolution.c $(pkg-config --cflags --libs fftgen) -lm
 */
#include "example.h"

#include <fftgen.h>

#define CONVOLUTION "conv f32 100 batch=2 filter=9 mode=causal channels=2 in-real"
enum { CHANNELS = 2, SAMPLES = 100, TAPS = 9 };

static float signals[CHANNELS][SAMPLES];
static float filters[CHANNELS][TAPS];
static float filtered[CHANNELS][SAMPLES];

static void make_data(void) {
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int i = 0; i < SAMPLES; i++)
            signals[channel][i] = (float)sin(0.01 * (channel + 1) * i * i);
        for (int j = 0; j < TAPS; j++)
            filters[channel][j] = (float)pow(channel ? -0.5 : 0.8, j);
    }
}

/* Compares the result with the sums that define it, and gives main's status. */
static int check_sums(void) {
    double error = 0;
    double size = 0;
    for (int channel = 0; channel < CHANNELS; channel++) {
        for (int i = 0; i < SAMPLES; i++) {
            double sum = 0;
            for (int j = 0; j < TAPS && j <= i; j++)
                sum += filters[channel][j] * signals[channel][i - j];
            error = hypot(error, filtered[channel][i] - sum);
            size = hypot(size, sum);
        }
    }
    printf("%s: relative error %.1e\n", CONVOLUTION, error / size);
    return error / size < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(void) {
    make_data();
    fftgen_device *device = NULL;
    fftgen_plan *plan = NULL;
    fftgen_plan *filter_plan = NULL;
    CHECK(fftgen_device_open(NULL, &device));
    CHECK(fftgen_plan_create(device, CONVOLUTION, NULL, &plan));
    CHECK(fftgen_plan_create(device, fftgen_plan_filter_problem(plan), NULL, &filter_plan));

    /* With no functions, the spectrum is the plan's only extra. */
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    CHECK(fftgen_plan_extra(plan, 0, &info));
    fftgen_extra spectrum = {.name = "spectrum", .buffer = {malloc((size_t)info.bytes), 0, 0}};
    if (!spectrum.buffer.handle)
        return EXIT_FAILURE;
    CHECK(fftgen_execute_host(filter_plan, filters, spectrum.buffer.handle));
    CHECK(fftgen_execute_host_with(plan, signals, filtered, &spectrum, 1));

    free(spectrum.buffer.handle);
    fftgen_plan_destroy(filter_plan);
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    return check_sums();
}
