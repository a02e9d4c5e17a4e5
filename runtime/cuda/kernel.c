/* Loading, launching and timing CUDA kernels. */
#include "runtime/cuda/compiler.h"
#include "runtime/cuda/ledger.h"

#include <stdlib.h>
#include <time.h>

CUlaunchConfig cuda_configure(const cuda_kernel *self, unsigned blocks, CUstream stream,
                              CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES]) {
    unsigned count = 0;
    if (self->cluster > 1)
        storage[count++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                               .value.clusterDim = {self->cluster, 1, 1}};
    if (self->overlaps)
        storage[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    return (CUlaunchConfig){.gridDimX = blocks,
                            .gridDimY = 1,
                            .gridDimZ = 1,
                            .blockDimX = self->threads,
                            .blockDimY = 1,
                            .blockDimZ = 1,
                            .sharedMemBytes = self->shared_bytes,
                            .hStream = stream,
                            .attrs = storage,
                            .numAttrs = count};
}

/* A driver takes no cubin from a later major release than its own. */
static fftgen_status load_compiled(fftgen_device *device, const text *cubin,
                                   cuda_resource **module) {
    fftgen_status status = ledger_load_module(cuda_device_of(device), cubin->data, module);
    if (status != FFTGEN_DEVICE_ERROR)
        return status;
    return error_set(status, "%s; NVRTC may be too new for the driver, which is for %s",
                     fftgen_error(), device->profile.driver);
}

static fftgen_status load_module(fftgen_device *device, const kernel_request *request,
                                 cuda_kernel *self) {
    text cubin = {0};
    /* The copy aligns it. One that this driver cannot load is compiled afresh. */
    if (request->binary)
        text_append(&cubin, request->binary->data, request->binary->bytes);
    fftgen_status status = FFTGEN_OK;
    if (!cubin.length || load_compiled(device, &cubin, &self->module) != FFTGEN_OK) {
        text_free(&cubin);
        status = nvrtc_compile(request->name, request->source, device->profile.architecture,
                               request->cache, &cubin, NULL);
        if (status == FFTGEN_OK)
            status = load_compiled(device, &cubin, &self->module);
    }
    text_free(&cubin);
    return status;
}

static fftgen_status admit_cluster(const cuda_device *device, const cuda_kernel *self) {
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig launch = cuda_configure(self, self->cluster, device->setup.stream, storage);
    int fitting = 0;
    if (self->cluster > CUDA_PORTABLE_CLUSTER)
        TRY(CUDA_CALL(cuFuncSetAttribute, self->function,
                      CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    TRY(CUDA_CALL(cuOccupancyMaxActiveClusters, &fitting, self->function, &launch));
    return fitting > 0 ? FFTGEN_OK : error_set(FFTGEN_UNSUPPORTED, "the device has no room for it");
}

/* Opts in to what the kernel needs, and refuses one that does not fit. */
static fftgen_status admit(const cuda_device *device, const cuda_kernel *self,
                           kernel_usage *usage) {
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
    if (self->cluster > 1 && admit_cluster(device, self) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "it needs a cluster of %u blocks: %s", self->cluster,
                         fftgen_error());
    return FFTGEN_OK;
}

/* The wait is missing from code that was compiled for an older architecture, though it runs here.
 */
static fftgen_status allow_overlap(cuda_kernel *self) {
    int architecture = 0;
    TRY(CUDA_CALL(cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                  self->function));
    self->overlaps = architecture >= CUDA_FIRST_TO_OVERLAP;
    return FFTGEN_OK;
}

fftgen_status cuda_load_kernel(fftgen_device *device, const kernel_request *request, void **kernel,
                               kernel_usage *usage) {
    cuda_scope scope;
    TRY(cuda_enter(cuda_device_of(device)->home, &scope));
    cuda_kernel *self = calloc(1, sizeof *self);
    if (!self)
        return cuda_leave(scope, error_no_memory());
    self->threads = (unsigned)request->threads;
    self->shared_bytes = (unsigned)request->shared_bytes;
    self->cluster = (unsigned)request->cluster;
    fftgen_status status = load_module(device, request, self);
    if (status == FFTGEN_OK)
        status =
            CUDA_CALL(cuModuleGetFunction, &self->function, self->module->module, request->name);
    if (status == FFTGEN_OK)
        status = admit(cuda_device_of(device), self, usage);
    if (status == FFTGEN_OK && request->awaits_earlier && cuda_device_of(device)->overlaps_kernels)
        status = allow_overlap(self);
    if (status == FFTGEN_OK)
        *kernel = self;
    else
        cuda_discard(device, self);
    return cuda_leave(scope, status);
}

void cuda_discard(fftgen_device *device, void *kernel) {
    cuda_kernel *self = kernel;
    if (self->module)
        ledger_drop_module(cuda_device_of(device), self->module);
    free(self);
}

static fftgen_status enqueue(const kernel_call *call, CUstream stream) {
    const cuda_kernel *self = call->kernel;
    CUdeviceptr addresses[KERNEL_BUFFERS];
    void *arguments[KERNEL_BUFFERS + KERNEL_SCALARS];
    for (int i = 0; i < call->buffer_count; i++) {
        addresses[i] = cuda_address(call->buffers[i]);
        arguments[i] = &addresses[i];
    }
    for (int i = 0; i < call->scalar_count; i++)
        arguments[call->buffer_count + i] = (void *)&call->scalars[i].value;
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig launch = cuda_configure(self, (unsigned)call->blocks, stream, storage);
    if (call->threads) {
        launch.blockDimX = (unsigned)call->threads;
        launch.sharedMemBytes = (unsigned)call->shared_bytes;
    }
    return CUDA_CALL(cuLaunchKernelEx, &launch, self->function, arguments, NULL);
}

fftgen_status cuda_dispatch(fftgen_device *device, void *stream, const kernel_call *call) {
    const cuda_kernel *self = call->kernel;
    const cuda_queue *queue = cuda_queue_of(device, stream);
    if (queue->graph)
        TRY(graph_hold(queue->graph, self->module, call));
    if (queue->is_entered)
        return enqueue(call, queue->stream);
    cuda_scope scope;
    TRY(cuda_enter(queue->context, &scope));
    fftgen_status status = enqueue(call, queue->stream);
    /* The others name a stream: a launch, which ends in cuda_end_launch, and set-up, which waits.
     */
    if (!stream)
        status = ledger_note_work(cuda_device_of(device), queue, status);
    return cuda_leave(scope, status);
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
    cuda_scope scope;
    TRY(cuda_enter(cuda_device_of(device)->own.context, &scope));
    CUevent *events = calloc(count + 1, sizeof *events);
    if (!events)
        return cuda_leave(scope, error_no_memory());
    CUstream stream = cuda_device_of(device)->own.stream;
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
    return cuda_leave(scope, status);
}
