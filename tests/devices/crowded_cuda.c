/* Kernels whose blocks wait for each other must finish, and be right, on a GPU that they share. */
#include "bench/timing/rig.h"
#include "plan/load/cubins.h"
#include "runtime/cuda/launch.h"
#include "tests/support/devices.h"

#include <signal.h>
#include <unistd.h>

#define PROBLEM "c2c f32 256x256 batch=160"
#define STREAMS 2
#define WATCHDOG_SECONDS 8
#define HOG_THREADS 1024

/* It holds its place for about a tenth of a second. */
static const char hog_source[] = "extern \"C\" __global__ void hog() {\n"
                                 "    long long start = clock64();\n"
                                 "    while (clock64() - start < 200000000) {}\n"
                                 "}\n";

typedef struct {
    fftgen_device *device;
    CUmodule module;
    CUfunction hog;
    int multiprocessors;
    CUstream streams[STREAMS + 1]; /* the last is the hog's */
    buffer_pool pools[STREAMS];
    trial trials[STREAMS];
} crowd;

static void on_alarm(int number) {
    (void)number;
    static const char message[] = "Bail out! kernels that share the GPU hang\n";
    _exit(write(STDOUT_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
}

/* Each stream gets one launch, as a second would hide the first's faults. */
static fftgen_status run_together(crowd *self, const fftgen_plan *plan, int hog_blocks) {
    fftgen_launch launches[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        TRY(trial_reset(&self->trials[i], plan, &launches[i]));
    TRY(fftgen_device_wait(self->device));
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig hogging = cuda_configure(&(cuda_kernel){.threads = HOG_THREADS},
                                            (unsigned)hog_blocks, self->streams[STREAMS], storage);
    if (hog_blocks > 0)
        TRY(CUDA_CALL(cuLaunchKernelEx, &hogging, self->hog, NULL, NULL));
    for (int i = 0; i < STREAMS; i++)
        TRY(fftgen_cuda_execute(plan, &launches[i], self->streams[i]));
    for (int i = 0; i <= STREAMS; i++)
        TRY(CUDA_CALL(cuStreamSynchronize, self->streams[i]));
    for (int i = 0; i < STREAMS; i++) {
        reference_sums sums = {0};
        check_result result;
        TRY(trial_inspect(&self->trials[i], false, &sums));
        TRY(trial_judge(&self->trials[i].bound, &sums, &result));
    }
    return FFTGEN_OK;
}

static void test_schedule(crowd *self, const char *schedule) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.schedule = schedule;
    fftgen_plan *plan = NULL;
    if (!tap_ok(fftgen_plan_create(self->device, PROBLEM, &options, &plan), "%s", schedule))
        return;
    /* Two blocks of the hog fill a multiprocessor of 2,048 threads. */
    const int hog_blocks[] = {0, self->multiprocessors, 2 * self->multiprocessors - 4};
    for (size_t i = 0; i < COUNT_OF(hog_blocks); i++) {
        alarm(WATCHDOG_SECONDS);
        tap_ok(run_together(self, plan, hog_blocks[i]),
               "is right on two streams at once, beside %d blocks of a long kernel", hog_blocks[i]);
    }
    fftgen_plan_destroy(plan);
    alarm(0);
}

static void gather(crowd *self, const fftgen_profile *profile) {
    text cubin = {0};
    problem parsed;
    tap_require(cuda_compile("hog", hog_source, profile->architecture, &cubin, NULL));
    tap_require(CUDA_CALL(cuModuleLoadData, &self->module, cubin.data));
    text_free(&cubin);
    tap_require(CUDA_CALL(cuModuleGetFunction, &self->hog, self->module, "hog"));
    tap_require(CUDA_CALL(cuDeviceGetAttribute, &self->multiprocessors,
                          CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                          ((cuda_device *)self->device)->id));
    for (int i = 0; i <= STREAMS; i++)
        tap_require(CUDA_CALL(cuStreamCreate, &self->streams[i], CU_STREAM_NON_BLOCKING));
    tap_require(problem_parse(PROBLEM, &parsed));
    for (int i = 0; i < STREAMS; i++) {
        self->pools[i].device = self->device;
        tap_require(trial_create(&self->trials[i], &self->pools[i], &parsed, parsed.batch[0],
                                 &(check_options){.seed = (uint64_t)i + 1}));
    }
}

static void disperse(crowd *self) {
    for (int i = 0; i < STREAMS; i++) {
        trial_free(&self->trials[i]);
        pool_free(&self->pools[i]);
    }
    for (int i = 0; i <= STREAMS; i++)
        tap_require(CUDA_CALL(cuStreamDestroy, self->streams[i]));
    tap_require(CUDA_CALL(cuModuleUnload, self->module));
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *unused) {
    (void)unused;
    crowd self = {.device = device};
    cuda_scope scope;
    tap_require(cuda_enter(cuda_device_of(device)->home, &scope));
    gather(&self, profile);
    if (profile->progress)
        test_schedule(&self, "16x16;16x16 axes=1,1 / join=l2 axes=0,0");
    else
        tap_skip("its blocks cannot wait for each other", "join=l2");
    if (profile->cluster > 1)
        test_schedule(&self, "16x16;16x16 axes=1,1 / join=cluster axes=0,0");
    else
        tap_skip("it has no clusters", "join=cluster");
    if (device->profile.cluster >= 16)
        test_schedule(&self, "16x16;16x16 axes=1,1 threads=256 lines=16 / join=cluster axes=0 "
                             "lines=512 / join=cluster axes=0 lines=512");
    else
        tap_skip("it has no clusters of 16", "blocks that are sent nothing");
    disperse(&self);
    tap_require(cuda_leave(scope, FFTGEN_OK));
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    if (signal(SIGALRM, on_alarm) == SIG_ERR)
        tap_bail("cannot set the watchdog");
    for_each_device_of(FFTGEN_CUDA, test_device, NULL);
    return tap_finish();
}
