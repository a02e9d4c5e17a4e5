/* A program as a user of release 0.1 wrote it. It is never changed: every later release must build
 * it, and must run it as built against the header beside it.
 *
 * usage: client BUNDLE [DEVICES]
 * It runs every plan of the bundle, and with WITH_GENERATOR one that it generates, on each device
 * or on those in the list. It prints the devices that it used. */
#include <fftgen.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOM 256
#define PI 3.14159265358979323846

static float x[ROOM];
static float h[ROOM];

static void require(int holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s failed (the latest error is: %s)\n", what, fftgen_error());
    exit(1);
}

#define CALL(call) require((call) == FFTGEN_OK, #call)

/* One part, real or imaginary, of bin k of n real numbers that are `step` apart. */
static double part(const float *data, int step, int n, int k, int is_imaginary) {
    double sum = 0;
    for (int j = 0; j < n; j++)
        sum += data[j * step] * cos(2 * PI * j * k / n + is_imaginary * PI / 2);
    return sum;
}

static double fourier(int at) {
    double turned = part(x + 1, 2, 64, at / 2, !(at % 2));
    return part(x, 2, 64, at / 2, at % 2) + (at % 2 ? turned : -turned);
}

static double cosine(int at) {
    double sum = 0;
    for (int j = 0; j < 8; j++)
        sum += 2 * x[j] * cos(PI * at * (2 * j + 1) / 16);
    return sum;
}

static double convolution(int at) {
    double sum = 0;
    for (int j = 0; j < 5 && j <= at; j++)
        sum += h[j] * x[at - j];
    return sum;
}

static double spectrogram(int at) {
    float frame[8];
    for (int j = 0; j < 8; j++)
        frame[j] = h[j] * x[at / 5 * 4 + j];
    return pow(part(frame, 1, 8, at % 5, 0), 2) + pow(part(frame, 1, 8, at % 5, 1), 2);
}

static void compare(const fftgen_plan *plan, const float *got, int count, double (*expected)(int)) {
    for (int i = 0; i < count; i++)
        require(fabs(got[i] - expected(i)) < 1e-4, fftgen_plan_problem(plan));
}

static void run_on_device(fftgen_device *device, const fftgen_plan *plan) {
    float got[ROOM];
    int64_t bytes = 0;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.batch = 2;
    CALL(fftgen_plan_workspace_bytes(plan, &launch, &bytes));
    CALL(fftgen_buffer_create(device, bytes, &launch.workspace));
    CALL(fftgen_buffer_create(device, sizeof x, &launch.in));
    CALL(fftgen_buffer_write(device, launch.in, x, sizeof x));
    CALL(fftgen_execute(plan, &launch));
    CALL(fftgen_buffer_read(device, launch.in, got, sizeof got));
    compare(plan, got, 128, fourier);
    fftgen_buffer_destroy(device, launch.in);
    fftgen_buffer_destroy(device, launch.workspace);
}

static fftgen_plan *load(fftgen_device *device, const fftgen_bundle *bundle, const char *problem) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_plan *plan = NULL;
    options.cache = "none";
    CALL(fftgen_plan_load(device, bundle, problem, &options, &plan));
    return plan;
}

static void run_bundle(fftgen_device *device, const fftgen_bundle *bundle) {
    float got[ROOM];
    float spectrum[ROOM];
    fftgen_plan *plans[5] = {load(device, bundle, "c2c 64 in-place"),
                             load(device, bundle, "dct2 8"),
                             load(device, bundle, "r2c 8 signal=? hop=4 load=multiply store=power"),
                             load(device, bundle, "conv 12 filter=5 mode=causal in-real"), NULL};
    plans[4] = load(device, bundle, fftgen_plan_filter_problem(plans[3]));
    run_on_device(device, plans[0]);
    CALL(fftgen_execute_host(plans[1], x, got));
    compare(plans[1], got, 8, cosine);

    fftgen_extra extras[] = {{"signal", 21, 0, {NULL, 0, 0}},
                             {"in_factor", 0, 0, {h, 0, sizeof h}}};
    CALL(fftgen_execute_host_with(plans[2], x, got, extras, 2));
    compare(plans[2], got, 20, spectrogram);

    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    fftgen_layout layout = FFTGEN_LAYOUT_INIT;
    CALL(fftgen_plan_extra(plans[3], 0, &info));
    CALL(fftgen_problem_layout(fftgen_plan_problem(plans[4]), NULL, FFTGEN_OUTPUT, &layout));
    require(info.is_complex && info.bytes == 72 && layout.end == 72, "sizing the spectrum");
    CALL(fftgen_execute_host(plans[4], h, spectrum));
    extras[0] = (fftgen_extra){info.name, 0, 0, {spectrum, 0, info.bytes}};
    CALL(fftgen_execute_host_with(plans[3], x, got, extras, 1));
    compare(plans[3], got, 12, convolution);
    for (int i = 0; i < 5; i++)
        fftgen_plan_destroy(plans[i]);
}

#ifdef WITH_GENERATOR
static void run_generated(fftgen_device *device) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    fftgen_plan *plan = NULL;
    float got[ROOM];
    options.wisdom = "none";
    options.schedule = "8x8 threads=8";
    CALL(fftgen_plan_create(device, "c2c f32 64", &options, &plan));
    CALL(fftgen_execute_host(plan, x, got));
    compare(plan, got, 128, fourier);
    fftgen_plan_destroy(plan);
}
#endif

/* The list holds devices or back ends, joined by commas. An empty one holds all. */
static int is_listed(const char *list, const char *id) {
    for (const char *at = list; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (strncmp(at, id, length) == 0 && (!id[length] || id[length] == ':'))
            return 1;
        at += length;
    }
    return !*list;
}

int main(int argc, char **argv) {
    fftgen_bundle *bundle = NULL;
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    for (int i = 0; i < ROOM; i++) {
        x[i] = (float)sin(i * i);
        h[i] = (float)cos(3 * i * i);
    }
    CALL(fftgen_bundle_open(argc > 1 ? argv[1] : "bundle", &bundle));
    require(fftgen_bundle_count(bundle) == 15, "counting five problems for three targets");
    for (size_t i = 0; fftgen_device_list(i, &profile) == FFTGEN_OK; i++) {
        fftgen_device *device = NULL;
        if (argc > 2 && !is_listed(argv[2], profile.id))
            continue;
        CALL(fftgen_device_open(profile.id, &device));
        printf("%s\n", profile.id);
        run_bundle(device, bundle);
#ifdef WITH_GENERATOR
        run_generated(device);
#endif
        fftgen_device_close(device);
    }
    fftgen_bundle_close(bundle);
    return 0;
}
