/* Checking addresses, moving bytes, and waiting for a stream. */
#include "runtime/cuda/ledger.h"

#define UNKNOWN_BYTES (INT64_C(1) << 60)

/* Memory that the driver has no record of is taken on trust where kernels may still reach it. */
static fftgen_status inspect(const cuda_device *self, bool trusts_unknown, void *handle,
                             int64_t *first, int64_t *end) {
    CUdeviceptr start = 0;
    size_t size = 0;
    TRY(cuda_find_allocation(self, handle, &start, &size));
    if (size == 0) {
        if (!trusts_unknown)
            return error_set(FFTGEN_INVALID, "%p is not an address that %s knows", handle,
                             target_of(self->base.profile.target)->title);
        *first = -UNKNOWN_BYTES;
        *end = UNKNOWN_BYTES;
        return FFTGEN_OK;
    }
    *first = -(int64_t)((uintptr_t)handle - start);
    *end = *first + (int64_t)size;
    return FFTGEN_OK;
}

fftgen_status cuda_inspect(fftgen_device *device, void *handle, int64_t *first, int64_t *end) {
    const cuda_device *self = cuda_device_of(device);
    cuda_scope scope;
    TRY(cuda_enter(self->home, &scope));
    return cuda_leave(scope, inspect(self, self->reaches_host_memory, handle, first, end));
}

/* What a graph allocates has an address while it is captured, but no memory until it runs. */
fftgen_status cuda_inspect_on(fftgen_device *device, void *stream, void *handle, int64_t *first,
                              int64_t *end) {
    const cuda_device *self = cuda_device_of(device);
    bool is_captured = cuda_queue_of(device, stream)->graph != NULL;
    return inspect(self, self->reaches_host_memory || is_captured, handle, first, end);
}

/* Enters the context of a queue that is about to be waited for, which would end its capture. */
static fftgen_status begin(const cuda_queue *queue, cuda_scope *scope) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    TRY(cuda_enter(queue->context, scope));
    fftgen_status status =
        CUDA_CALL(cuStreamGetCaptureInfo_v2, queue->stream, &state, NULL, NULL, NULL, NULL);
    if (status == FFTGEN_OK && state != CU_STREAM_CAPTURE_STATUS_NONE)
        status = error_set(FFTGEN_INVALID,
                           "this call waits for the device's own stream, which is being captured");
    return status == FFTGEN_OK ? FFTGEN_OK : cuda_leave(*scope, status);
}

/* Waits for the queue if `status` is good, and leaves its context. */
static fftgen_status finish(const cuda_queue *queue, cuda_scope scope, fftgen_status status) {
    if (status == FFTGEN_OK)
        status = CUDA_CALL(cuStreamSynchronize, queue->stream);
    return cuda_leave(scope, status);
}

static fftgen_status wait_for(const cuda_queue *queue) {
    cuda_scope scope;
    TRY(begin(queue, &scope));
    return finish(queue, scope, FFTGEN_OK);
}

fftgen_status cuda_wait(fftgen_device *device) {
    TRY(wait_for(&cuda_device_of(device)->own));
    ledger_collect(cuda_device_of(device));
    return FFTGEN_OK;
}

fftgen_status cuda_wait_for_setup(fftgen_device *device) {
    return wait_for(&cuda_device_of(device)->setup);
}

static fftgen_status write_on(const cuda_queue *queue, fftgen_buffer to, const void *from,
                              int64_t bytes) {
    cuda_scope scope;
    TRY(begin(queue, &scope));
    return finish(
        queue, scope,
        CUDA_CALL(cuMemcpyHtoDAsync, cuda_address(to), from, (size_t)bytes, queue->stream));
}

fftgen_status cuda_write(fftgen_device *device, fftgen_buffer to, const void *from, int64_t bytes) {
    return write_on(&cuda_device_of(device)->own, to, from, bytes);
}

fftgen_status cuda_write_table(fftgen_device *device, fftgen_buffer to, const void *from,
                               int64_t bytes) {
    return write_on(&cuda_device_of(device)->setup, to, from, bytes);
}

fftgen_status cuda_read(fftgen_device *device, fftgen_buffer from, void *to, int64_t bytes) {
    const cuda_queue *queue = &cuda_device_of(device)->own;
    cuda_scope scope;
    TRY(begin(queue, &scope));
    return finish(
        queue, scope,
        CUDA_CALL(cuMemcpyDtoHAsync, to, cuda_address(from), (size_t)bytes, queue->stream));
}

fftgen_status cuda_copy(fftgen_device *device, fftgen_buffer to, fftgen_buffer from,
                        int64_t bytes) {
    const cuda_queue *queue = &cuda_device_of(device)->own;
    cuda_scope scope;
    TRY(cuda_enter(queue->context, &scope));
    fftgen_status status = CUDA_CALL(cuMemcpyDtoDAsync, cuda_address(to), cuda_address(from),
                                     (size_t)bytes, queue->stream);
    return cuda_leave(scope, ledger_note_work(cuda_device_of(device), queue, status));
}

fftgen_status cuda_set_zero(fftgen_device *device, void *stream, fftgen_buffer buffer,
                            int64_t bytes) {
    const cuda_queue *queue = cuda_queue_of(device, stream);
    cuda_scope scope;
    TRY(cuda_enter(queue->context, &scope));
    return cuda_leave(
        scope, CUDA_CALL(cuMemsetD8Async, cuda_address(buffer), 0, (size_t)bytes, queue->stream));
}
