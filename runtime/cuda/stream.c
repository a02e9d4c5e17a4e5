/* Running a plan on a CUDA stream, which may be under capture, or on a green context. */
#include "runtime/cuda/ledger.h"

#include "format/support/sized.h"

static bool is_default_stream(CUstream stream) {
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

/* Each green context has default streams of its own, which keep no order with the primary
 * context's. So where one of the device's is current, those are the ones that the caller means. */
cuda_queue cuda_queue_for(const cuda_device *device, CUstream stream) {
    cuda_queue queue = {.context = device->own.context, .stream = stream};
    CUcontext current = NULL;
    CUdevice id = 0;
    if (!is_default_stream(stream) || !device->holds_primary ||
        cuda_api.cuCtxGetCurrent(&current) != CUDA_SUCCESS || !current || current == queue.context)
        return queue;
    if (cuda_current_is_green() && cuda_api.cuCtxGetDevice(&id) == CUDA_SUCCESS && id == device->id)
        queue.context = current;
    return queue;
}

fftgen_status cuda_identify(fftgen_device *device, void *stream, uint64_t *queue) {
    unsigned long long id = 0;
    TRY(CUDA_CALL(cuStreamGetId, cuda_queue_of(device, stream)->stream, &id));
    *queue = id;
    return FFTGEN_OK;
}

fftgen_status cuda_end_launch(fftgen_device *device, void *stream, fftgen_status status) {
    return ledger_note_work(cuda_device_of(device), cuda_queue_of(device, stream), status);
}

/* Only a green context can have less room than the device as a whole. */
static int cluster_room(const cuda_device *device, const cuda_queue *queue) {
    CUcontext context = NULL;
    if (cuda_api.cuStreamGetCtx(queue->stream, &context) == CUDA_SUCCESS && context != device->home)
        return cuda_cluster_limit(device, queue);
    return device->base.profile.cluster;
}

static fftgen_status run_fitting(const fftgen_plan *plan, const fftgen_launch *launch,
                                 cuda_queue *queue) {
    int needed = plan_cluster(plan);
    int room = needed > 1 ? cluster_room(cuda_device_of(plan_device(plan)), queue) : needed;
    if (room >= needed)
        return launch_run(plan, launch, queue);
    const fftgen_plan *other = NULL;
    fftgen_status status = plan_without_clusters(plan, &other);
    if (status != FFTGEN_OK)
        return error_set(status,
                         "the plan needs clusters of %d blocks, and this stream's share of the "
                         "device holds %d: %s",
                         needed, room, fftgen_error());
    /* The caller sized any workspace for the other kernels. */
    fftgen_launch own = FFTGEN_LAUNCH_INIT;
    TRY(sized_copy(&own, launch, SIZED_LAUNCH));
    own.workspace = (fftgen_buffer){0};
    return launch_run(other, &own, queue);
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
        status = run_fitting(plan, launch, &queue);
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
