/* Loading HIP's runtime, its errors, and the calling thread's device. */
#include "runtime/hip/as_cuda.h"

#include "runtime/cuda/shared.h"
#include "runtime/hip/rocm.h"

/* A device lasts as long as the process. */
static hipError_t identify_context(CUcontext context, unsigned long long *id) {
    *id = (uintptr_t)context;
    return hipSuccess;
}

/* Before ROCm 7.1 streams have no ids, so this gives the handle. A new stream may get an old one's
 * handle, which does no harm, since HIP finishes a stream's work as it destroys it. */
static hipError_t identify_stream(hipStream_t stream, unsigned long long *id) {
    static _Thread_local char own_thread;
    *id = stream == HIP_STREAM_PER_THREAD ? (uintptr_t)&own_thread : (uintptr_t)stream;
    return hipSuccess;
}

/* hipFreeAsync is documented only for memory from a pool, so the ledger is left with hipFree. */
static hipError_t refuse_free(hipDeviceptr_t address, hipStream_t stream) {
    (void)address, (void)stream;
    return hipErrorNotSupported;
}

struct hip_functions hip_api = {.cuCtxGetId = identify_context,
                                .cuStreamGetId = identify_stream,
                                .cuMemFreeAsync = refuse_free};

#define HIP_NAME(name, ...) #name "\0"

static rocm_library runtime = {.stem = "libamdhip64",
                               .library = {.title = "HIP's runtime",
                                           .functions = HIP_FUNCTIONS(HIP_NAME),
                                           .pointers = &hip_api,
                                           .lock = PTHREAD_MUTEX_INITIALIZER}};

fftgen_status cuda_start_driver(void) {
    TRY(rocm_load(&runtime));
    return CUDA_CALL(hipInit, 0) == FFTGEN_OK ? FFTGEN_OK : FFTGEN_NO_DEVICE;
}

fftgen_status cuda_failure(hipError_t result, const char *call) {
    const char *meaning = NULL;
    hip_api.hipDrvGetErrorString(result, &meaning);
    return error_set(result == hipErrorOutOfMemory ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "%s failed: %s (HIP error %d)", call, meaning ? meaning : "unknown",
                     (int)result);
}

fftgen_status cuda_enter(CUcontext context, cuda_scope *scope) {
    int current = 0;
    *scope = (cuda_scope){.left = -1, .mode = hipStreamCaptureModeRelaxed};
    TRY(CUDA_CALL(hipGetDevice, &current));
    if (current != hip_ordinal_of(context)) {
        TRY(CUDA_CALL(hipSetDevice, hip_ordinal_of(context)));
        scope->left = current;
    }
    hip_api.hipThreadExchangeStreamCaptureMode(&scope->mode);
    return FFTGEN_OK;
}

fftgen_status cuda_leave(cuda_scope scope, fftgen_status status) {
    hip_api.hipThreadExchangeStreamCaptureMode(&scope.mode);
    if (scope.left >= 0)
        hip_api.hipSetDevice(scope.left);
    return status;
}
