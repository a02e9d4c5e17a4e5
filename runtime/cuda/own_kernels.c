/* The two kernels that the back end itself needs from compute capability 9.0 on. The driver
 * compiles them, so they need no NVRTC. */
#include "format/support/numbers.h"
#include "runtime/cuda/launch.h"

#define CLEARING_THREADS 256

/* `probe` is empty, and serves to ask the driver about clusters. `clear` zeroes a byte with each
 * thread. Unlike a memset, it can overlap with the kernels on both sides of it. */
static const char source[] = ".version 7.8\n"
                             ".target sm_90\n"
                             ".address_size 64\n"
                             ".visible .entry probe() { ret; }\n"
                             ".visible .entry clear(.param .u64 start, .param .u64 bytes) {\n"
                             "    .reg .u32 block, width, thread;\n"
                             "    .reg .u64 place, index, count;\n"
                             "    .reg .pred inside;\n"
                             "    ld.param.u64 place, [start];\n"
                             "    ld.param.u64 count, [bytes];\n"
                             "    mov.u32 block, %ctaid.x;\n"
                             "    mov.u32 width, %ntid.x;\n"
                             "    mov.u32 thread, %tid.x;\n"
                             "    cvt.u64.u32 index, thread;\n"
                             "    mad.wide.u32 index, block, width, index;\n"
                             "    add.u64 place, place, index;\n"
                             "    setp.lt.u64 inside, index, count;\n"
                             "    griddepcontrol.launch_dependents;\n"
                             "    griddepcontrol.wait;\n"
                             "    @inside st.u8 [place], 0;\n"
                             "    ret;\n"
                             "}\n";

static fftgen_status find_probe(cuda_device *device) {
    CUfunction probe = NULL;
    TRY(CUDA_CALL(cuModuleGetFunction, &probe, device->own_module->module, "probe"));
    TRY(CUDA_CALL(cuFuncSetAttribute, probe, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                  1));
    TRY(CUDA_CALL(cuFuncSetAttribute, probe, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  (int)device->base.profile.shared_bytes));
    device->probe = probe;
    return FFTGEN_OK;
}

static fftgen_status find_clearer(cuda_device *device) {
    cuda_kernel clearer = {
        .module = device->own_module, .threads = CLEARING_THREADS, .cluster = 1, .overlaps = true};
    TRY(CUDA_CALL(cuModuleGetFunction, &clearer.function, clearer.module->module, "clear"));
    device->clearer = clearer;
    return FFTGEN_OK;
}

void cuda_load_own_kernels(cuda_device *device) {
    cuda_scope scope;
    if (ledger_load_module(device, source, &device->own_module) != FFTGEN_OK ||
        cuda_enter(device->home, &scope) != FFTGEN_OK)
        return;
    if (find_probe(device) == FFTGEN_OK && device->overlaps_kernels)
        (void)find_clearer(device);
    cuda_leave(scope, FFTGEN_OK);
}

/* It asks about blocks that each fill a multiprocessor, so the answer holds for every kernel. */
int cuda_cluster_limit(const cuda_device *device, const cuda_queue *queue) {
    const fftgen_profile *profile = &device->base.profile;
    cuda_kernel probe = {.threads = (unsigned)profile->subgroup,
                         .shared_bytes = (unsigned)profile->shared_bytes,
                         .cluster = (unsigned)profile->cluster};
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig launch = cuda_configure(&probe, probe.cluster, queue->stream, storage);
    int most = 0;
    if (!device->probe ||
        cuda_api.cuOccupancyMaxPotentialClusterSize(&most, device->probe, &launch) != CUDA_SUCCESS)
        return profile->cluster;
    return (int)greatest(1, least(most, profile->cluster));
}

fftgen_status cuda_clear(fftgen_device *device, void *stream, fftgen_buffer buffer, int64_t bytes) {
    cuda_kernel *clearer = &cuda_device_of(device)->clearer;
    if (clearer->function) {
        kernel_call call = {.kernel = clearer,
                            .blocks = divide_up(bytes, CLEARING_THREADS),
                            .buffer_count = 1,
                            .buffers = {buffer},
                            .scalar_count = 1,
                            .scalars = {{ARGUMENT_I64, {.i64 = bytes}}}};
        return cuda_dispatch(device, stream, &call);
    }
    return cuda_set_zero(device, stream, buffer, bytes);
}
