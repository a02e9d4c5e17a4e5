/* Running a plan on a stream, which may be under capture. */
#include "runtime/cuda/ledger.h"

fftgen_status cuda_identify(fftgen_device *device, void *stream, uint64_t *queue) {
    unsigned long long id = 0;
    TRY(CUDA_CALL(cuStreamGetId, cuda_queue_of(device, stream)->stream, &id));
    *queue = id;
    return FFTGEN_OK;
}

fftgen_status cuda_end_launch(fftgen_device *device, void *stream, fftgen_status status) {
    return ledger_note_work(cuda_device_of(device), cuda_queue_of(device, stream), status);
}

static fftgen_status execute_on(const fftgen_plan *plan, const fftgen_launch *launch,
                                cuda_queue queue) {
    cuda_device *device = cuda_device_of(plan_device(plan));
    ledger_collect(device);
    cuda_scope scope;
    TRY(cuda_enter(queue.context, &scope));
    queue.is_entered = true;
    fftgen_status status = graph_find(device, &queue);
    if (status == FFTGEN_OK)
        status = cuda_run(plan, launch, &queue);
    return cuda_leave(scope, status);
}

fftgen_status cuda_execute(const fftgen_plan *plan, const fftgen_launch *launch) {
    return execute_on(plan, launch, cuda_device_of(plan_device(plan))->own);
}

fftgen_status fftgen_cuda_execute(const fftgen_plan *plan, const fftgen_launch *launch,
                                  CUstream stream) {
    TRY(device_expect(plan_device(plan), &cuda_backend));
    return execute_on(plan, launch, cuda_queue_for(cuda_device_of(plan_device(plan)), stream));
}

fftgen_status fftgen_cuda_untrack(fftgen_plan *plan) {
    TRY(device_expect(plan_device(plan), &cuda_backend));
    plan_untrack(plan);
    return FFTGEN_OK;
}

/* The driver lets the work on a destroyed stream complete. */
void cuda_destroy_streams(const cuda_device *device) {
    CUstream streams[] = {device->owns_stream ? device->own.stream : NULL, device->setup.stream,
                          device->free_stream, device->default_follower};
    cuda_scope scope;
    if (!device->home || cuda_enter(device->home, &scope) != FFTGEN_OK)
        return;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        if (streams[i])
            cuda_api.cuStreamDestroy(streams[i]);
    }
    cuda_leave(scope, FFTGEN_OK);
}
