/* What the two files of the OpenCL back end share: device.c has the devices and their
 * memory, and kernel.c compiles, enqueues and times. */
#ifndef FFTGEN_RUNTIME_OPENCL_SHARED_H
#define FFTGEN_RUNTIME_OPENCL_SHARED_H

#include "fftgen-opencl.h"
#include "runtime/backend.h"
#include "runtime/library.h"

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)                    \
    X(clReleaseContext) X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue)   \
    X(clGetCommandQueueInfo) X(clFinish) X(clCreateBuffer) X(clReleaseMemObject)                   \
    X(clGetMemObjectInfo) X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer)    \
    X(clEnqueueFillBuffer) X(clEnqueueBarrierWithWaitList) X(clEnqueueMarkerWithWaitList)          \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram)                    \
    X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseProgram) X(clCreateKernel)             \
    X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clReleaseKernel) X(clEnqueueNDRangeKernel)     \
    X(clRetainEvent) X(clReleaseEvent) X(clGetEventProfilingInfo) X(clRetainContext)
/* clang-format on */

extern struct opencl_functions { OPENCL_FUNCTIONS(LIBRARY_POINTER) } opencl_api;

/* A back-end stream: commands on one queue, each after the one before. */
typedef struct {
    cl_command_queue queue;
    bool is_unordered;
    bool keeps_events;
    cl_uint wait_count; /* what the next command waits for */
    const cl_event *wait_list;
    cl_event first;
    cl_event last;
} opencl_chain;

typedef struct {
    fftgen_device base;
    cl_context context;
    cl_device_id id;
    cl_command_queue queue;
    cl_command_queue_properties properties;
    bool has_nvidia_driver; /* Mesa and PoCL drive NVIDIA's cards too */
    bool is_pocl;
    bool emulates_fma;   /* in single precision */
    opencl_chain *timed; /* replaces the device's own queue while a piece of work is timed */
} opencl_device;

fftgen_status opencl_check(cl_int result, const char *call);
#define OPENCL_CALL(function, ...) opencl_check(opencl_api.function(__VA_ARGS__), #function)

/* Makes the next command on the device's own queue follow all earlier ones. */
fftgen_status opencl_keep_order(const opencl_device *device);
void opencl_chain_release(opencl_chain *chain);

fftgen_status opencl_compile(fftgen_device *device, const kernel_request *request, void **kernel,
                             kernel_usage *usage);
void opencl_discard(fftgen_device *device, void *kernel);
fftgen_status opencl_dispatch(fftgen_device *device, void *stream, const kernel_call *call);
fftgen_status opencl_clear(fftgen_device *device, void *stream, fftgen_buffer buffer,
                           int64_t bytes);
fftgen_status opencl_copy(fftgen_device *device, fftgen_buffer to, fftgen_buffer from,
                          int64_t bytes);
fftgen_status opencl_identify(fftgen_device *device, void *stream, uint64_t *queue);
fftgen_status opencl_time(fftgen_device *device, timed_work *work, void *context, size_t count,
                          double *seconds);

#endif
