/* Loading and launching HIP kernels, and running a plan on a stream. */
#include "runtime/hip/as_cuda.h"

#include "runtime/cuda/ledger.h"
#include "runtime/hip/rocm.h"

fftgen_status cuda_load_module(fftgen_device *device, const kernel_request *request,
                               cuda_resource **module) {
    cuda_device *owner = cuda_device_of(device);
    hip_properties properties = {0};
    TRY(CUDA_CALL(hipGetDevicePropertiesR0600, &properties, owner->id));
    text code = {0};
    fftgen_status status =
        hip_compile(request->name, request->source, properties.gcnArchName, request->cache, &code);
    if (status == FFTGEN_OK)
        status = ledger_load_module(owner, code.data, module);
    text_free(&code);
    return status;
}

/* A kernel may have all the shared memory unasked. */
fftgen_status cuda_opt_in(const cuda_device *device, const kernel_request *request,
                          cuda_kernel *self) {
    (void)device, (void)self;
    return request->cluster > 1 ? error_set(FFTGEN_UNSUPPORTED, "HIP has no clusters") : FFTGEN_OK;
}

fftgen_status cuda_launch(const cuda_kernel *self, unsigned blocks, hipStream_t stream,
                          void **arguments) {
    if ((uint64_t)blocks * self->threads > UINT32_MAX)
        return error_set(FFTGEN_UNSUPPORTED, "HIP cannot start %u blocks of %u threads at once",
                         blocks, self->threads);
    return CUDA_CALL(hipModuleLaunchKernel, self->function, blocks, 1, 1, self->threads, 1, 1,
                     self->shared_bytes, stream, arguments, NULL);
}

/* Early releases of ROCm 6 know the legacy stream only as NULL. */
cuda_queue cuda_queue_for(const cuda_device *device, hipStream_t stream) {
    return (cuda_queue){.context = device->home,
                        .stream = stream == HIP_STREAM_LEGACY ? NULL : stream};
}

fftgen_status cuda_run(const fftgen_plan *plan, const fftgen_launch *launch, cuda_queue *queue) {
    return launch_run(plan, launch, queue);
}
