/* What the files of the CUDA back end share. These are compiled for HIP too, so whatever they take
 * from CUDA needs a name in runtime/hip/as_cuda.h, and each of their functions one in symbols.h:
 *
 *   memory.c       checks addresses, and moves bytes
 *   kernel.c       loads, enqueues and times kernels
 *   stream.c       runs a plan on a caller's stream
 *   ledger.c       frees memory and modules once no queued work uses them
 *   graph.c        keeps them for the graphs that have captured them
 *
 * These are CUDA's alone:
 *
 *   driver.c       loads the driver, and makes contexts current
 *   device.c       opens and closes devices, and finds their allocations
 *   launch.c       has cubins, clusters, overlapping kernels and green contexts
 *   own_kernels.c  has the kernels that the back end itself needs */
#ifndef FFTGEN_RUNTIME_CUDA_SHARED_H
#define FFTGEN_RUNTIME_CUDA_SHARED_H

#include "runtime/backend.h"
#include "runtime/cuda/api.h"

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

/* Makes a context current, unless it is. It also puts the thread in CUDA's relaxed capture mode, in
 * which allocating, or waiting for one stream, does not end the capture of another. */
fftgen_status cuda_enter(CUcontext context, cuda_scope *scope);
/* Undoes that, and passes `status` through. */
fftgen_status cuda_leave(cuda_scope scope, fftgen_status status);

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

/* The members of a `backend` that those fill. */
#define CUDA_SHARED_CALLS                                                                          \
    .has_addresses = true, .wait = cuda_wait, .allocate = cuda_allocate, .release = cuda_release,  \
    .inspect = cuda_inspect, .write = cuda_write, .read = cuda_read, .compile = cuda_load_kernel,  \
    .discard = cuda_discard, .dispatch = cuda_dispatch, .execute = cuda_execute,                   \
    .inspect_on = cuda_inspect_on, .identify = cuda_identify,                                      \
    .captured_workspace = cuda_captured_workspace, .end_launch = cuda_end_launch,                  \
    .write_table = cuda_write_table, .wait_for_setup = cuda_wait_for_setup, .copy = cuda_copy,     \
    .time = cuda_time

/* A `clear` by the API's own memset. */
fftgen_status cuda_set_zero(fftgen_device *device, void *stream, fftgen_buffer buffer,
                            int64_t bytes);
/* Destroys those that the device made. */
void cuda_destroy_streams(const cuda_device *device);

/* What CUDA and HIP each do in their own way. For all but the first, a context is current. */

/* The queue that a caller means by a stream. */
cuda_queue cuda_queue_for(const cuda_device *device, CUstream stream);
/* Gives the allocation that holds an address, and refuses one that the device's kernels cannot use.
 * It leaves `bytes` at 0 if the driver has no record of the address. */
fftgen_status cuda_find_allocation(const cuda_device *device, void *handle, CUdeviceptr *start,
                                   size_t *bytes);
fftgen_status cuda_load_module(fftgen_device *device, const kernel_request *request,
                               cuda_resource **module);
/* Asks for what a loaded kernel needs beyond the defaults, and refuses one that cannot have it. */
fftgen_status cuda_opt_in(const cuda_device *device, const kernel_request *request,
                          cuda_kernel *self);
fftgen_status cuda_launch(const cuda_kernel *self, unsigned blocks, CUstream stream,
                          void **arguments);
/* launch_run, with kernels that fit the queue's share of the device. */
fftgen_status cuda_run(const fftgen_plan *plan, const fftgen_launch *launch, cuda_queue *queue);

#endif
