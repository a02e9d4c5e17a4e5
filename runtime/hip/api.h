/* The part of HIP's interface that the back end uses, so that a build needs no ROCm. It is the same
 * in ROCm 6 and 7. tests/runtime/hip_headers.sh holds it to AMD's own header, by including that
 * first. */
#ifndef FFTGEN_RUNTIME_HIP_API_H
#define FFTGEN_RUNTIME_HIP_API_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define HIP_CONSTANTS(X)                                                                           \
    X(hipSuccess, 0) X(hipErrorOutOfMemory, 2) X(hipErrorNotReady, 600)                            \
    X(hipErrorNotSupported, 801) X(hipStreamDefault, 0) X(hipStreamNonBlocking, 1)                 \
    X(hipEventDefault, 0) X(hipEventDisableTiming, 2) X(hipStreamCaptureModeRelaxed, 2)            \
    X(hipStreamCaptureStatusNone, 0) X(hipStreamCaptureStatusActive, 1)                            \
    X(hipUserObjectNoDestructorSync, 1) X(hipGraphUserObjectMove, 1)                               \
    X(hipMemoryTypeUnregistered, 0) X(hipMemoryTypeHost, 1) X(hipMemoryTypeDevice, 2)              \
    X(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) X(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)       \
    X(HIP_FUNC_ATTRIBUTE_NUM_REGS, 4) \
    X(hipDeviceAttributeL2CacheSize, 19) X(hipDeviceAttributeMaxThreadsPerBlock, 56)               \
    X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57) \
    X(hipDeviceAttributeMultiprocessorCount, 63)          \
    X(hipDeviceAttributePageableMemoryAccess, 65) X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74) \
    X(hipDeviceAttributeWarpSize, 87)

/* Each returns a hipError_t. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(hipInit, unsigned)                                                                           \
    X(hipRuntimeGetVersion, int *)                                                                 \
    X(hipDrvGetErrorString, hipError_t, const char **)                                             \
    X(hipGetDeviceCount, int *)                                                                    \
    X(hipGetDevice, int *)                                                                         \
    X(hipSetDevice, int)                                                                           \
    X(hipDeviceGetAttribute, int *, hipDeviceAttribute_t, int)                                     \
    X(hipGetDevicePropertiesR0600, hipDeviceProp_tR0600 *, int)                                    \
    X(hipStreamCreateWithFlags, hipStream_t *, unsigned)                                           \
    X(hipStreamDestroy, hipStream_t)                                                               \
    X(hipStreamSynchronize, hipStream_t)                                                           \
    X(hipStreamQuery, hipStream_t)                                                                 \
    X(hipStreamGetCaptureInfo_v2, hipStream_t, hipStreamCaptureStatus *, unsigned long long *,     \
      hipGraph_t *, const hipGraphNode_t **, size_t *)                                             \
    X(hipThreadExchangeStreamCaptureMode, hipStreamCaptureMode *)                                  \
    X(hipUserObjectCreate, hipUserObject_t *, void *, hipHostFn_t, unsigned, unsigned)             \
    X(hipUserObjectRelease, hipUserObject_t, unsigned)                                             \
    X(hipGraphRetainUserObject, hipGraph_t, hipUserObject_t, unsigned, unsigned)                   \
    X(hipMalloc, hipDeviceptr_t *, size_t)                                                         \
    X(hipFree, hipDeviceptr_t)                                                                     \
    X(hipPointerGetAttributes, hipPointerAttribute_t *, const void *)                              \
    X(hipMemGetAddressRange, hipDeviceptr_t *, size_t *, hipDeviceptr_t)                           \
    X(hipMemcpyHtoDAsync, hipDeviceptr_t, const void *, size_t, hipStream_t)                       \
    X(hipMemcpyDtoHAsync, void *, hipDeviceptr_t, size_t, hipStream_t)                             \
    X(hipMemcpyDtoDAsync, hipDeviceptr_t, hipDeviceptr_t, size_t, hipStream_t)                     \
    X(hipMemsetD8Async, hipDeviceptr_t, unsigned char, size_t, hipStream_t)                        \
    X(hipModuleLoadData, hipModule_t *, const void *)                                              \
    X(hipModuleUnload, hipModule_t)                                                                \
    X(hipModuleGetFunction, hipFunction_t *, hipModule_t, const char *)                            \
    X(hipFuncGetAttribute, int *, hipFunction_attribute, hipFunction_t)                            \
    X(hipModuleLaunchKernel, hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned,      \
      unsigned, unsigned, hipStream_t, void **, void **)                                           \
    X(hipLaunchHostFunc, hipStream_t, hipHostFn_t, void *)                                         \
    X(hipEventCreateWithFlags, hipEvent_t *, unsigned)                                             \
    X(hipEventDestroy, hipEvent_t)                                                                 \
    X(hipEventRecord, hipEvent_t, hipStream_t)                                                     \
    X(hipEventQuery, hipEvent_t)                                                                   \
    X(hipEventElapsedTime, float *, hipEvent_t, hipEvent_t)
/* clang-format on */

/* The members of hipDeviceProp_tR0600 that are read, in their places. */
typedef struct {
    char name[256];
    char skipped[32];
    size_t totalGlobalMem;
    char also_skipped[864];
    char gcnArchName[256]; /* such as "gfx90a:sramecc+:xnack-" */
    char rest[56];
} hip_properties;

typedef struct {
    int type;
    int device;
    void *devicePointer;
    void *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hip_pointer_facts;

#define HIP_STREAM_LEGACY ((hipStream_t)1)
#define HIP_STREAM_PER_THREAD ((hipStream_t)2)

#ifndef HIP_VERSION
#define HIP_ENUMERATOR(name, value) name = (value),
enum { HIP_CONSTANTS(HIP_ENUMERATOR) };

typedef unsigned hipError_t, hipDeviceAttribute_t, hipFunction_attribute, hipStreamCaptureMode,
    hipStreamCaptureStatus;
typedef uintptr_t hipDeviceptr_t; /* AMD's is a pointer, which is passed in the same way */
typedef hip_properties hipDeviceProp_tR0600;
typedef hip_pointer_facts hipPointerAttribute_t;
typedef void (*hipHostFn_t)(void *);
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipUserObject *hipUserObject_t;
#endif

#endif
