/* Sixteen threads plan and launch at once, and then 10,000 plans come and go, on mocks of the three
 * drivers. With no real driver in the process, ThreadSanitizer sees all that happens. */
#include "tests/runtime/pairs.h"
#include "tests/support/mock/mock.h"

#define PROBLEM "c2c f32 2 batch=5"
#define THREADS 16
#define PLANS 10000

typedef struct {
    fftgen_device *device;
    const fftgen_bundle *bundle;
    const fftgen_plan *common;
    pthread_barrier_t *start;
    int index;
    char failure[256];
} worker;

static fftgen_status run_and_destroy(fftgen_plan *plan) {
    float data[2][256] = {{0}};
    fftgen_status status = fftgen_execute_host(plan, data[0], data[1]);
    fftgen_plan_destroy(plan);
    return status;
}

static fftgen_status load_and_run(fftgen_device *device, const fftgen_bundle *bundle, int batch,
                                  const char *cache) {
    char words[32];
    snprintf(words, sizeof words, "c2c f32 2 batch=%d", batch);
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = cache;
    fftgen_plan *plan = NULL;
    TRY(fftgen_plan_load(device, bundle, words, &options, &plan));
    return run_and_destroy(plan);
}

static fftgen_status plan_and_launch(const worker *self) {
#ifdef GENERATOR
    fftgen_plan *plan = NULL;
    TRY(fftgen_plan_create(self->device, self->index % 2 ? "c2c 24" : "r2c 32 store=power", NULL,
                           &plan));
    TRY(run_and_destroy(plan));
#endif
    for (int i = 0; i < 20; i++) {
        float data[2][20] = {{0}};
        TRY(load_and_run(self->device, self->bundle, 1 + i + self->index, NULL));
        TRY(fftgen_execute_host(self->common, data[0], data[1]));
    }
    return FFTGEN_OK;
}

static void *work(void *context) {
    worker *self = context;
    pthread_barrier_wait(self->start);
    if (plan_and_launch(self) != FFTGEN_OK)
        snprintf(self->failure, sizeof self->failure, "failed: %s", fftgen_error());
    return NULL;
}

static void test_threads(fftgen_device *device, const fftgen_bundle *bundle, const char *name) {
    fftgen_plan *common = pairs_plan(device, PROBLEM, NULL);
    worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){device, bundle, common, &start, i, ""};
        if (pthread_create(&threads[i], NULL, work, &workers[i]) != 0)
            tap_bail("cannot start a thread");
    }
    const char *failure = "";
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        failure = *workers[i].failure ? workers[i].failure : failure;
    }
    tap_same_text(failure, "", "%s: %d threads plan and launch", name, THREADS);
    pthread_barrier_destroy(&start);
    fftgen_plan_destroy(common);
}

static void test_many_plans(fftgen_device *device, const fftgen_bundle *bundle, const char *name) {
    /* On CUDA, a plan's modules stay until the next plan's are loaded. */
    fftgen_status status = load_and_run(device, bundle, 1, "none");
    long allocations = mock_live_allocations();
    long objects = mock_live_objects();
    int count = 0;
    for (size_t i = 0; status == FFTGEN_OK && i < PLANS; i++) {
        if (tap_in_sample(i))
            status = load_and_run(device, bundle, 1 + count++ % 50, "none");
    }
    tap_ok(status, "%s: %d plans run", name, count);
    tap_check(mock_live_allocations() == allocations && mock_live_objects() == objects,
              "and leave no allocation and no object behind");
}

static void test_device(fftgen_device *device, const fftgen_profile *profile) {
    fftgen_bundle *bundle = pairs_bundle(PROBLEM, profile->target);
    test_threads(device, bundle, profile->id);
    test_many_plans(device, bundle, profile->id);
    fftgen_bundle_close(bundle);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    for (size_t i = 0; fftgen_device_list(i, &profile) == FFTGEN_OK; i++) {
        fftgen_device *device = NULL;
        if (tap_ok(fftgen_device_open(profile.id, &device), "%s opens", profile.id))
            test_device(device, &profile);
        fftgen_device_close(device);
    }
    tap_check(mock_live_objects() == 0 && mock_breaches == 0, "the drivers' rules were kept");
    return tap_finish();
}
