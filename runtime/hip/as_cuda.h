/* HIP under CUDA's names. The files that runtime/cuda/shared.h lists as shared are compiled a
 * second time with this header first, in the place of runtime/cuda/api.h. So do the files of this
 * folder start:
 *
 *   driver.c    loads HIP, makes a device current, and stands in for the calls that HIP lacks
 *   device.c    opens and closes devices, and checks addresses
 *   launch.c    loads and launches kernels
 *   rocm.c      finds ROCm's libraries, and compiles with hiprtc */
#ifndef FFTGEN_RUNTIME_HIP_AS_CUDA_H
#define FFTGEN_RUNTIME_HIP_AS_CUDA_H
#define FFTGEN_RUNTIME_CUDA_API_H /* which keeps that header out */

#include "fftgen-hip.h"
#include "runtime/hip/api.h"

#include <stdbool.h>

/* HIP has no contexts to speak of. One here stands for a device, and is its ordinal plus one. */
typedef struct hip_context *CUcontext;

static inline CUcontext hip_context_of(int ordinal) {
    return (CUcontext)((uintptr_t)ordinal + 1);
}

static inline int hip_ordinal_of(CUcontext context) {
    return (int)((uintptr_t)context - 1);
}

/* What cuda_enter changed. */
typedef struct {
    int left; /* the device that was current, or -1 if it still is */
    hipStreamCaptureMode mode;
} cuda_scope;

#define HIP_POINTER(name, ...) hipError_t (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-*) */
extern struct hip_functions {
    HIP_FUNCTIONS(HIP_POINTER)
    /* These are driver.c's own. */
    HIP_POINTER(cuCtxGetId, CUcontext, unsigned long long *)
    HIP_POINTER(cuStreamGetId, hipStream_t, unsigned long long *)
    HIP_POINTER(cuMemFreeAsync, hipDeviceptr_t, hipStream_t)
} hip_api;

/* Messages name HIP's call, since the name is expanded before it is quoted. */
#define HIP_QUOTE(function) #function
#define CUDA_NAME(function) HIP_QUOTE(function)
#define CUDA_CALL(function, ...) cuda_check(hip_api.function(__VA_ARGS__), CUDA_NAME(function))
#define CUDA_CB

typedef int CUdevice;
typedef unsigned long long cuuint64_t;
typedef hipDeviceptr_t CUdeviceptr;
typedef hipError_t CUresult;
typedef hipEvent_t CUevent;
typedef hipFunction_t CUfunction;
typedef hipGraph_t CUgraph;
typedef hipModule_t CUmodule;
typedef hipStream_t CUstream;
typedef hipStreamCaptureStatus CUstreamCaptureStatus;
typedef hipUserObject_t CUuserObject;

#define CUDA_ERROR_NOT_READY hipErrorNotReady
#define CUDA_ERROR_OUT_OF_MEMORY hipErrorOutOfMemory
#define CUDA_SUCCESS hipSuccess
#define CU_EVENT_DEFAULT hipEventDefault
#define CU_EVENT_DISABLE_TIMING hipEventDisableTiming
#define CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
#define CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
#define CU_FUNC_ATTRIBUTE_NUM_REGS HIP_FUNC_ATTRIBUTE_NUM_REGS
#define CU_GRAPH_USER_OBJECT_MOVE hipGraphUserObjectMove
#define CU_STREAM_CAPTURE_STATUS_ACTIVE hipStreamCaptureStatusActive
#define CU_STREAM_CAPTURE_STATUS_NONE hipStreamCaptureStatusNone
#define CU_STREAM_LEGACY HIP_STREAM_LEGACY
#define CU_USER_OBJECT_NO_DESTRUCTOR_SYNC hipUserObjectNoDestructorSync

#define cuEventCreate hipEventCreateWithFlags
#define cuEventDestroy hipEventDestroy
#define cuEventElapsedTime hipEventElapsedTime
#define cuEventQuery hipEventQuery
#define cuEventRecord hipEventRecord
#define cuFuncGetAttribute hipFuncGetAttribute
#define cuGraphRetainUserObject hipGraphRetainUserObject
#define cuLaunchHostFunc hipLaunchHostFunc
#define cuMemAlloc hipMalloc
#define cuMemFree hipFree
#define cuMemcpyDtoDAsync hipMemcpyDtoDAsync
#define cuMemcpyDtoHAsync hipMemcpyDtoHAsync
#define cuMemcpyHtoDAsync hipMemcpyHtoDAsync
#define cuMemsetD8Async hipMemsetD8Async
#define cuModuleGetFunction hipModuleGetFunction
#define cuModuleLoadData hipModuleLoadData
#define cuModuleUnload hipModuleUnload
#define cuStreamDestroy hipStreamDestroy
#define cuStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2
#define cuStreamQuery hipStreamQuery
#define cuStreamSynchronize hipStreamSynchronize
#define cuUserObjectCreate hipUserObjectCreate
#define cuUserObjectRelease hipUserObjectRelease

/* One library holds both back ends, so the second copy of each shared function has its own name. */
#include "runtime/hip/symbols.h"

#endif
