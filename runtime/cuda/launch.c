/* What loading and launching take on CUDA alone: cubins, clusters, overlap and green contexts. */
#include "runtime/cuda/launch.h"

#include "format/support/sized.h"
#include "runtime/cuda/compiler.h"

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

fftgen_status cuda_load_module(fftgen_device *device, const kernel_request *request,
                               cuda_resource **module) {
    text cubin = {0};
    /* The copy aligns it. One that this driver cannot load is compiled afresh. */
    if (request->binary)
        text_append(&cubin, request->binary->data, request->binary->bytes);
    fftgen_status status = FFTGEN_OK;
    if (!cubin.length || load_compiled(device, &cubin, module) != FFTGEN_OK) {
        text_free(&cubin);
        status = nvrtc_compile(request->name, request->source, device->profile.architecture,
                               request->cache, &cubin, NULL);
        if (status == FFTGEN_OK)
            status = load_compiled(device, &cubin, module);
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

/* The wait is missing from code that was compiled for an older architecture, though it runs here.
 */
static fftgen_status allow_overlap(cuda_kernel *self) {
    int architecture = 0;
    TRY(CUDA_CALL(cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                  self->function));
    self->overlaps = architecture >= CUDA_FIRST_TO_OVERLAP;
    return FFTGEN_OK;
}

fftgen_status cuda_opt_in(const cuda_device *device, const kernel_request *request,
                          cuda_kernel *self) {
    if (self->shared_bytes && CUDA_CALL(cuFuncSetAttribute, self->function,
                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        (int)self->shared_bytes) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "it needs %u bytes of shared memory: %s",
                         self->shared_bytes, fftgen_error());
    if (self->cluster > 1 && admit_cluster(device, self) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "it needs a cluster of %u blocks: %s", self->cluster,
                         fftgen_error());
    return request->awaits_earlier && device->overlaps_kernels ? allow_overlap(self) : FFTGEN_OK;
}

fftgen_status cuda_launch(const cuda_kernel *self, unsigned blocks, CUstream stream,
                          void **arguments) {
    CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES];
    CUlaunchConfig launch = cuda_configure(self, blocks, stream, storage);
    return CUDA_CALL(cuLaunchKernelEx, &launch, self->function, arguments, NULL);
}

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

/* Only a green context can have less room than the device as a whole. */
static int cluster_room(const cuda_device *device, const cuda_queue *queue) {
    CUcontext context = NULL;
    if (cuda_api.cuStreamGetCtx(queue->stream, &context) == CUDA_SUCCESS && context != device->home)
        return cuda_cluster_limit(device, queue);
    return device->base.profile.cluster;
}

fftgen_status cuda_run(const fftgen_plan *plan, const fftgen_launch *launch, cuda_queue *queue) {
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
