/* Loading, launching and timing CUDA kernels. */
#include "runtime/cuda_compiler.h"
#include "runtime/cuda_shared.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define PORTABLE_CLUSTER 8

typedef struct {
    CUmodule module;
    CUfunction function;
    unsigned threads;
    unsigned shared_bytes;
    unsigned cluster;
} cuda_kernel;

/* `cluster` is storage that the result points at. */
static CUlaunchConfig configure(const cuda_kernel *self, unsigned blocks, CUstream stream,
                                CUlaunchAttribute *cluster) {
    *cluster = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                   .value.clusterDim = {self->cluster, 1, 1}};
    return (CUlaunchConfig){.gridDimX = blocks,
                            .gridDimY = 1,
                            .gridDimZ = 1,
                            .blockDimX = self->threads,
                            .blockDimY = 1,
                            .blockDimZ = 1,
                            .sharedMemBytes = self->shared_bytes,
                            .hStream = stream,
                            .attrs = cluster,
                            .numAttrs = 1};
}

/* A driver takes no cubin from a later major release than its own. */
static fftgen_status load_compiled(const fftgen_device *device, const text *cubin,
                                   CUmodule *module) {
    fftgen_status status = CUDA_CALL(cuModuleLoadData, module, cubin->data);
    if (status != FFTGEN_DEVICE_ERROR)
        return status;
    return error_set(status, "%s; NVRTC may be too new for the driver, which is for %s",
                     fftgen_error(), device->profile.driver);
}

static fftgen_status load_module(const fftgen_device *device, const kernel_request *request,
                                 cuda_kernel *self) {
    text cubin = {0};
    /* The copy aligns it. One that this driver cannot load is compiled afresh. */
    if (request->binary)
        text_append(&cubin, request->binary->data, request->binary->bytes);
    fftgen_status status = FFTGEN_OK;
    if (!cubin.length || CUDA_CALL(cuModuleLoadData, &self->module, cubin.data) != FFTGEN_OK) {
        self->module = NULL;
        text_free(&cubin);
        status = nvrtc_compile(request->name, request->source, device->profile.architecture,
                               request->cache, &cubin, NULL);
        if (status == FFTGEN_OK)
            status = load_compiled(device, &cubin, &self->module);
    }
    text_free(&cubin);
    return status;
}

static fftgen_status admit_cluster(const cuda_kernel *self) {
    CUlaunchAttribute storage;
    CUlaunchConfig launch = configure(self, self->cluster, NULL, &storage);
    int fitting = 0;
    if (self->cluster > PORTABLE_CLUSTER)
        TRY(CUDA_CALL(cuFuncSetAttribute, self->function,
                      CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    TRY(CUDA_CALL(cuOccupancyMaxActiveClusters, &fitting, self->function, &launch));
    return fitting > 0 ? FFTGEN_OK : error_set(FFTGEN_UNSUPPORTED, "the device has no room for it");
}

/* Opts in to what the kernel needs, and refuses one that does not fit. */
static fftgen_status admit(const cuda_kernel *self, kernel_usage *usage) {
    int threads = 0;
    TRY(CUDA_CALL(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                  self->function));
    TRY(CUDA_CALL(cuFuncGetAttribute, &usage->registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                  self->function));
    TRY(CUDA_CALL(cuFuncGetAttribute, &usage->spill_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                  self->function));
    if ((unsigned)threads < self->threads)
        return error_set(FFTGEN_UNSUPPORTED, "it needs %u threads, and its registers allow %d",
                         self->threads, threads);
    if (self->shared_bytes && CUDA_CALL(cuFuncSetAttribute, self->function,
                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        (int)self->shared_bytes) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "it needs %u bytes of shared memory: %s",
                         self->shared_bytes, fftgen_error());
    if (self->cluster > 1 && admit_cluster(self) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "it needs a cluster of %u blocks: %s", self->cluster,
                         fftgen_error());
    return FFTGEN_OK;
}

fftgen_status cuda_load_kernel(fftgen_device *device, const kernel_request *request, void **kernel,
                               kernel_usage *usage) {
    bool pushed = false;
    TRY(cuda_enter(device, &pushed));
    cuda_kernel *self = calloc(1, sizeof *self);
    if (!self)
        return cuda_leave(pushed, error_no_memory());
    self->threads = (unsigned)request->threads;
    self->shared_bytes = (unsigned)request->shared_bytes;
    self->cluster = (unsigned)request->cluster;
    fftgen_status status = load_module(device, request, self);
    if (status == FFTGEN_OK)
        status = CUDA_CALL(cuModuleGetFunction, &self->function, self->module, request->name);
    if (status == FFTGEN_OK)
        status = admit(self, usage);
    if (status == FFTGEN_OK)
        *kernel = self;
    else
        cuda_discard(device, self);
    return cuda_leave(pushed, status);
}

void cuda_discard(fftgen_device *device, void *kernel) {
    cuda_kernel *self = kernel;
    bool pushed = false;
    if (self->module && cuda_enter(device, &pushed) == FFTGEN_OK) {
        cuda_api.cuCtxSynchronize();
        cuda_api.cuModuleUnload(self->module);
        cuda_leave(pushed, FFTGEN_OK);
    }
    free(self);
}

fftgen_status cuda_dispatch(fftgen_device *device, void *stream, const kernel_call *call) {
    const cuda_kernel *self = call->kernel;
    CUdeviceptr addresses[KERNEL_BUFFERS];
    void *arguments[KERNEL_BUFFERS + KERNEL_SCALARS];
    for (int i = 0; i < call->buffer_count; i++) {
        addresses[i] = cuda_address(call->buffers[i]);
        arguments[i] = &addresses[i];
    }
    for (int i = 0; i < call->scalar_count; i++)
        arguments[call->buffer_count + i] = (void *)&call->scalars[i].value;
    bool pushed = false;
    TRY(cuda_enter(device, &pushed));
    CUstream queue = cuda_stream(device, stream);
    if (self->cluster == 1)
        return cuda_leave(pushed, CUDA_CALL(cuLaunchKernel, self->function, (unsigned)call->blocks,
                                            1, 1, self->threads, 1, 1, self->shared_bytes, queue,
                                            arguments, NULL));
    CUlaunchAttribute storage;
    CUlaunchConfig launch = configure(self, (unsigned)call->blocks, queue, &storage);
    return cuda_leave(pushed,
                      CUDA_CALL(cuLaunchKernelEx, &launch, self->function, arguments, NULL));
}

/* Holds the stream back until the host has enqueued everything, so that the device never waits
 * for a launch. It gives up after about 20 ms, in case the host is itself waiting. */
static void CUDA_CB hold_stream(void *is_enqueued) {
    for (int i = 0; i < 200 && !atomic_load((atomic_bool *)is_enqueued); i++)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

static fftgen_status enqueue_timed(CUstream stream, timed_work *work, void *context, size_t count,
                                   CUevent *events, atomic_bool *is_enqueued) {
    for (size_t i = 0; i <= count; i++)
        TRY(CUDA_CALL(cuEventCreate, &events[i], CU_EVENT_DEFAULT));
    TRY(CUDA_CALL(cuLaunchHostFunc, stream, hold_stream, is_enqueued));
    for (size_t i = 0; i < count; i++) {
        TRY(CUDA_CALL(cuEventRecord, events[i], stream));
        TRY(work(context, i));
    }
    return CUDA_CALL(cuEventRecord, events[count], stream);
}

fftgen_status cuda_time(fftgen_device *device, timed_work *work, void *context, size_t count,
                        double *seconds) {
    /* It is static because a stream that has failed may run the host function late. */
    static atomic_bool is_enqueued;
    bool pushed = false;
    TRY(cuda_enter(device, &pushed));
    CUevent *events = calloc(count + 1, sizeof *events);
    if (!events)
        return cuda_leave(pushed, error_no_memory());
    CUstream stream = cuda_stream(device, NULL);
    atomic_store(&is_enqueued, false);
    fftgen_status status = enqueue_timed(stream, work, context, count, events, &is_enqueued);
    atomic_store(&is_enqueued, true);
    CUresult waited = cuda_api.cuStreamSynchronize(stream);
    if (status == FFTGEN_OK)
        status = cuda_check(waited, "cuStreamSynchronize");
    for (size_t i = 0; status == FFTGEN_OK && i < count; i++) {
        float milliseconds = 0;
        status = CUDA_CALL(cuEventElapsedTime, &milliseconds, events[i], events[i + 1]);
        seconds[i] = milliseconds * 1e-3;
    }
    for (size_t i = 0; i <= count && events[i]; i++)
        cuda_api.cuEventDestroy(events[i]);
    free(events);
    return cuda_leave(pushed, status);
}
