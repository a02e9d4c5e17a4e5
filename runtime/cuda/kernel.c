/* Loading, enqueuing and timing kernels. */
#include "runtime/cuda/ledger.h"

#include <stdlib.h>
#include <time.h>

/* Refuses a kernel whose block does not fit. */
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
    fftgen_status status = cuda_load_module(device, request, &self->module);
    if (status == FFTGEN_OK)
        status =
            CUDA_CALL(cuModuleGetFunction, &self->function, self->module->module, request->name);
    if (status == FFTGEN_OK)
        status = admit(self, usage);
    if (status == FFTGEN_OK)
        status = cuda_opt_in(cuda_device_of(device), request, self);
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
    cuda_kernel sized = *(const cuda_kernel *)call->kernel;
    CUdeviceptr addresses[KERNEL_BUFFERS];
    void *arguments[KERNEL_BUFFERS + KERNEL_SCALARS];
    for (int i = 0; i < call->buffer_count; i++) {
        addresses[i] = cuda_address(call->buffers[i]);
        arguments[i] = &addresses[i];
    }
    for (int i = 0; i < call->scalar_count; i++)
        arguments[call->buffer_count + i] = (void *)&call->scalars[i].value;
    if (call->threads) {
        sized.threads = (unsigned)call->threads;
        sized.shared_bytes = (unsigned)call->shared_bytes;
    }
    return cuda_launch(&sized, (unsigned)call->blocks, stream, arguments);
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
        status = cuda_check(waited, CUDA_NAME(cuStreamSynchronize));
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
