/* What the files of the CUDA back end share:
 *
 *   driver.c       loads the driver, and makes contexts current
 *   device.c       opens and closes devices
 *   memory.c       checks addresses, and moves bytes
 *   kernel.c       loads, launches and times kernels
 *   own_kernels.c  has those that the back end itself needs
 *   stream.c       runs a plan on a caller's stream
 *   ledger.c       frees memory and modules once no queued work uses them
 *   graph.c        keeps them for the graphs that have captured them */
#ifndef FFTGEN_RUNTIME_CUDA_SHARED_H
#define FFTGEN_RUNTIME_CUDA_SHARED_H

#include "fftgen-cuda.h"
#include "runtime/backend.h"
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

#define CUDA_PORTABLE_CLUSTER 8  /* a kernel must opt in to larger clusters */
#define CUDA_FIRST_TO_OVERLAP 90 /* the architecture */
#define CUDA_LAUNCH_ATTRIBUTES 2

/* runtime/cuda/ledger.h defines these. */
typedef struct cuda_ledger cuda_ledger;
typedef struct cuda_resource cuda_resource;
typedef struct cuda_graph cuda_graph;

/* Where work goes. The `stream` of runtime/backend.h points at one of these. */
typedef struct {
    CUcontext context; /* which says whose default stream a NULL `stream` is */
    CUstream stream;
    cuda_graph *graph; /* during a launch that is being captured; otherwise NULL */
    bool is_entered;   /* during a launch, which has made the context current */
} cuda_queue;

typedef struct {
    cuda_resource *module;
    CUfunction function;
    unsigned threads;
    unsigned shared_bytes;
    unsigned cluster;
    bool overlaps; /* it may start before the kernel ahead of it on the stream has finished */
} cuda_kernel;

typedef struct {
    fftgen_device base;
    CUdevice id;
    /* The context that owns memory, modules and events. It is the own queue's, unless that is a
     * green context: a share of the multiprocessors, which uses those of the primary context. */
    CUcontext home;
    bool holds_primary; /* `home` is the primary context, and the device has a reference to it */
    bool owns_stream;
    bool reaches_host_memory; /* kernels can use what malloc gives */
    bool overlaps_kernels;
    cuda_queue own;
    /* Private streams, which no capture includes. No other stream holds up the first two. */
    cuda_queue setup;     /* fills tables */
    CUstream free_stream; /* is given nothing but frees */
    /* An empty blocking stream. An event on it follows the work on the default stream, which itself
     * may not be touched while any blocking stream is being captured. */
    CUstream default_follower;
    cuda_ledger *ledger;
    /* These are NULL on a device that has no use for them, or cannot compile them. */
    cuda_resource *own_module;
    CUfunction probe;
    cuda_kernel clearer;
} cuda_device;

static inline cuda_device *cuda_device_of(const fftgen_device *device) {
    return (cuda_device *)device;
}

static inline const cuda_queue *cuda_queue_of(const fftgen_device *device, const void *stream) {
    return stream ? stream : &cuda_device_of(device)->own;
}

static inline CUdeviceptr cuda_address(fftgen_buffer buffer) {
    return (CUdeviceptr)(uintptr_t)buffer.handle + (CUdeviceptr)buffer.offset;
}

/* The driver */

fftgen_status cuda_start_driver(void);
fftgen_status cuda_failure(CUresult result, const char *call);

static inline fftgen_status cuda_check(CUresult result, const char *call) {
    return result == CUDA_SUCCESS ? FFTGEN_OK : cuda_failure(result, call);
}

#define CUDA_CALL(function, ...) cuda_check(cuda_api.function(__VA_ARGS__), #function)

/* What cuda_enter changed. */
typedef struct {
    bool pushed;
    CUstreamCaptureMode mode;
} cuda_scope;

/* Makes a context current, unless it is. It also puts the thread in CUDA's relaxed capture mode, in
 * which allocating, or waiting for one stream, does not end the capture of another. */
fftgen_status cuda_enter(CUcontext context, cuda_scope *scope);
/* Undoes that, and passes `status` through. */
fftgen_status cuda_leave(cuda_scope scope, fftgen_status status);
bool cuda_current_is_green(void);

/* Parts of the back end, which runtime/backend.h describes. */

fftgen_status cuda_wait(fftgen_device *device);
fftgen_status cuda_wait_for_setup(fftgen_device *device);
fftgen_status cuda_allocate(fftgen_device *device, int64_t bytes, void **handle);
void cuda_release(fftgen_device *device, void *handle);
fftgen_status cuda_inspect(fftgen_device *device, void *handle, int64_t *first, int64_t *end);
fftgen_status cuda_inspect_on(fftgen_device *device, void *stream, void *handle, int64_t *first,
                              int64_t *end);
fftgen_status cuda_write(fftgen_device *device, fftgen_buffer to, const void *from, int64_t bytes);
fftgen_status cuda_write_table(fftgen_device *device, fftgen_buffer to, const void *from,
                               int64_t bytes);
fftgen_status cuda_read(fftgen_device *device, fftgen_buffer from, void *to, int64_t bytes);
fftgen_status cuda_copy(fftgen_device *device, fftgen_buffer to, fftgen_buffer from, int64_t bytes);
fftgen_status cuda_clear(fftgen_device *device, void *stream, fftgen_buffer buffer, int64_t bytes);
fftgen_status cuda_load_kernel(fftgen_device *device, const kernel_request *request, void **kernel,
                               kernel_usage *usage);
void cuda_discard(fftgen_device *device, void *kernel);
fftgen_status cuda_dispatch(fftgen_device *device, void *stream, const kernel_call *call);
fftgen_status cuda_time(fftgen_device *device, timed_work *work, void *context, size_t count,
                        double *seconds);
fftgen_status cuda_execute(const fftgen_plan *plan, const fftgen_launch *launch);
fftgen_status cuda_end_launch(fftgen_device *device, void *stream, fftgen_status status);
fftgen_status cuda_identify(fftgen_device *device, void *stream, uint64_t *queue);
fftgen_status cuda_captured_workspace(fftgen_device *device, void *stream, int64_t bytes,
                                      void **handle);

/* Streams and clusters */

/* The queue that a caller means by a stream. */
cuda_queue cuda_queue_for(const cuda_device *device, CUstream stream);
/* The result points into `storage`. */
CUlaunchConfig cuda_configure(const cuda_kernel *self, unsigned blocks, CUstream stream,
                              CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES]);
void cuda_load_own_kernels(cuda_device *device);
/* The most blocks that a cluster may have on a queue, whose context is current. It is never more
 * than the device's profile says. */
int cuda_cluster_limit(const cuda_device *device, const cuda_queue *queue);

#endif
