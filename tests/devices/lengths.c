/* A spread of lengths on each real device. The interpreter's sweeps cover the rest. */
#include "tests/support/verdict.h"

static const char *const usual[] = {
    "c2c f32 2 batch=100",  "c2c f32 60 inverse norm=backward",
    "c2c f32 2048 batch=3", "c2c f64 100 in-place norm=ortho",
    "c2c f32 97",           "r2c f32 40 batch=9",
    "c2r f32 27 batch=5",
};

static const char *const kinds[] = {"c2c f32", "c2c f64 inverse in-place", "r2c f32", "c2r f64"};
static const int lengths[] = {3,    7,    16,   31,   509,   128,   143,   257,   729,    1024,
                              2039, 2310, 4096, 8191, 10000, 16384, 44100, 65537, 1 << 20};

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)context;
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (device_takes_case(profile, index++))
            verdict_report(device, usual[i], NULL, NULL);
    for (size_t i = 0; tap_full() && i < COUNT_OF(lengths) * COUNT_OF(kinds); i++) {
        text words = {0};
        text_printf(&words, "%s %d batch=3", kinds[i / COUNT_OF(lengths)],
                    lengths[i % COUNT_OF(lengths)]);
        if (device_takes_case(profile, index++))
            verdict_report(device, text_string(&words), NULL, NULL);
        text_free(&words);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device(test_device, NULL);
    return tap_finish();
}
