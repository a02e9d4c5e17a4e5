/* The CUDA driver's functions. For HIP, runtime/hip/as_cuda.h takes this header's place. */
#ifndef FFTGEN_RUNTIME_CUDA_API_H
#define FFTGEN_RUNTIME_CUDA_API_H

#include "fftgen-cuda.h"
#include "runtime/library.h"

#include <cuda.h>

/* Newer headers rename these to versions that the first drivers for CUDA 12 lack. */
#undef cuEventElapsedTime
/* NOLINTBEGIN */
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *node_count);
/* NOLINTEND */

/* clang-format off */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet)         \
    X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain)     \
    X(cuDevicePrimaryCtxRelease) X(cuDevicePrimaryCtxGetState) X(cuCtxGetCurrent)                  \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuCtxGetId) X(cuStreamCreate)       \
    X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamGetId) X(cuStreamGetCtx)                   \
    X(cuStreamGetCaptureInfo_v2) X(cuThreadExchangeStreamCaptureMode) X(cuUserObjectCreate)        \
    X(cuUserObjectRelease) X(cuGraphRetainUserObject) X(cuMemAlloc) X(cuMemFree) X(cuMemFreeAsync) \
    X(cuPointerGetAttributes) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync)       \
    X(cuMemsetD8Async) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)                \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveClusters)                    \
    X(cuOccupancyMaxPotentialClusterSize) X(cuLaunchKernelEx)                                      \
    X(cuLaunchHostFunc) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery)        \
    X(cuEventElapsedTime) X(cuStreamQuery)
/* clang-format on */

extern struct cuda_functions { CUDA_FUNCTIONS(LIBRARY_POINTER) } cuda_api;

#define CUDA_NAME(function) #function
#define CUDA_CALL(function, ...) cuda_check(cuda_api.function(__VA_ARGS__), #function)

/* What cuda_enter changed. */
typedef struct {
    bool pushed;
    CUstreamCaptureMode mode;
} cuda_scope;

#endif
