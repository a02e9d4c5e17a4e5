/* Loading the CUDA driver, its errors, and the calling thread's context. */
#include "runtime/cuda/launch.h"

#include "format/support/system.h"

struct cuda_functions cuda_api;

static library driver = {.title = "the CUDA driver",
                         .files = SYSTEM_CUDA_DRIVER,
                         .functions = CUDA_FUNCTIONS(LIBRARY_NAME),
                         .pointers = &cuda_api,
                         .lock = PTHREAD_MUTEX_INITIALIZER};

/* Green contexts came with CUDA 12.4, so older headers and drivers lack this call. */
struct CUgreenCtx_st;
static CUresult (*get_green_context)(CUstream stream, struct CUgreenCtx_st **green);

static library green_driver = {.title = "the CUDA driver",
                               .files = SYSTEM_CUDA_DRIVER,
                               .functions = "cuStreamGetGreenCtx\0",
                               .pointers = (void *)&get_green_context,
                               .lock = PTHREAD_MUTEX_INITIALIZER};

static void load_green_driver(void) {
    (void)library_load(&green_driver);
}

fftgen_status cuda_start_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(library_load(&driver));
    pthread_once(&once, load_green_driver);
    return CUDA_CALL(cuInit, 0) == FFTGEN_OK ? FFTGEN_OK : FFTGEN_NO_DEVICE;
}

fftgen_status cuda_failure(CUresult result, const char *call) {
    const char *meaning = NULL;
    cuda_api.cuGetErrorString(result, &meaning);
    return error_set(result == CUDA_ERROR_OUT_OF_MEMORY ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "%s failed: %s (CUDA error %d)", call, meaning ? meaning : "unknown",
                     (int)result);
}

fftgen_status cuda_enter(CUcontext context, cuda_scope *scope) {
    CUcontext current = NULL;
    TRY(CUDA_CALL(cuCtxGetCurrent, &current));
    *scope = (cuda_scope){.pushed = current != context, .mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    if (scope->pushed)
        TRY(CUDA_CALL(cuCtxPushCurrent, context));
    cuda_api.cuThreadExchangeStreamCaptureMode(&scope->mode);
    return FFTGEN_OK;
}

fftgen_status cuda_leave(cuda_scope scope, fftgen_status status) {
    CUcontext popped = NULL;
    cuda_api.cuThreadExchangeStreamCaptureMode(&scope.mode);
    if (scope.pushed)
        cuda_api.cuCtxPopCurrent(&popped);
    return status;
}

bool cuda_current_is_green(void) {
    struct CUgreenCtx_st *green = NULL;
    return get_green_context && get_green_context(NULL, &green) == CUDA_SUCCESS && green;
}
