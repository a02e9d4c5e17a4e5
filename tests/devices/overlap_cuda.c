/* A transform must wait for a kernel that lets it start long before its input is ready. */
#include "bench/timing/rig.h"
#include "plan/load/cubins.h"
#include "runtime/cuda/launch.h"
#include "tests/support/devices.h"

#define PROBLEM "c2c f32 256x256 batch=2"
#define FLOATS (2 * 256 * 256 * 2)

/* It negates the numbers, but only after a few milliseconds. */
static const char late_source[] =
    "extern \"C\" __global__ void late(float *x, int count) {\n"
    "    asm volatile(\"griddepcontrol.launch_dependents;\");\n"
    "    for (long long start = clock64(); clock64() - start < 5000000;) {}\n"
    "    for (int i = threadIdx.x; i < count; i += blockDim.x) x[i] = -x[i];\n"
    "}\n";

static fftgen_status negate_late(fftgen_device *device, CUfunction late, fftgen_buffer numbers) {
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig launch = cuda_configure(&(cuda_kernel){.threads = 256}, 1,
                                           cuda_device_of(device)->own.stream, storage);
    void *arguments[] = {&(CUdeviceptr){cuda_address(numbers)}, &(int){FLOATS}};
    return CUDA_CALL(cuLaunchKernelEx, &launch, late, arguments, NULL);
}

/* The input is right only once it has been negated for the second time. */
static fftgen_status run_behind(const fftgen_plan *plan, CUfunction late, trial *data) {
    fftgen_launch launch;
    reference_sums sums = {0};
    check_result result;
    TRY(trial_reset(data, plan, &launch));
    for (int i = 0; i < 2; i++)
        TRY(negate_late(plan_device(plan), late, launch.in));
    TRY(fftgen_execute(plan, &launch));
    TRY(trial_inspect(data, false, &sums));
    return trial_judge(&data->bound, &sums, &result);
}

static void test_plans(fftgen_device *device, CUfunction late) {
    static const char *const schedules[] = {"16x16;16x16 axes=1,1 / axes=0,0",
                                            "16x16;16x16 axes=1,1 / join=l2 axes=0,0",
                                            "16x16;16x16 axes=1,1 / join=cluster axes=0,0", NULL};
    buffer_pool pool = {.device = device};
    problem parsed;
    trial data;
    tap_require(problem_parse(PROBLEM, &parsed));
    tap_require(trial_create(&data, &pool, &parsed, parsed.batch[0], &(check_options){0}));
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
        options.schedule = schedules[i];
        options.effort = schedules[i] ? FFTGEN_ESTIMATE : FFTGEN_GENERAL;
        fftgen_plan *plan = NULL;
        tap_require(fftgen_plan_create(device, PROBLEM, &options, &plan));
        tap_ok(run_behind(plan, late, &data), "%s waits", fftgen_plan_schedule(plan));
        fftgen_plan_destroy(plan);
    }
    trial_free(&data);
    pool_free(&pool);
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *unused) {
    (void)unused;
    if (!cuda_device_of(device)->overlaps_kernels) {
        tap_skip("its kernels never overlap", "%s", profile->id);
        return;
    }
    cuda_scope scope;
    text cubin = {0};
    CUmodule module = NULL;
    CUfunction late = NULL;
    tap_require(cuda_enter(cuda_device_of(device)->home, &scope));
    tap_require(cuda_compile("late", late_source, profile->architecture, &cubin, NULL));
    tap_require(CUDA_CALL(cuModuleLoadData, &module, cubin.data));
    text_free(&cubin);
    tap_require(CUDA_CALL(cuModuleGetFunction, &late, module, "late"));
    test_plans(device, late);
    tap_require(CUDA_CALL(cuModuleUnload, module));
    tap_require(cuda_leave(scope, FFTGEN_OK));
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device_of(FFTGEN_CUDA, test_device, NULL);
    return tap_finish();
}
