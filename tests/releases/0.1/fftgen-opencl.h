/* fftgen on a program's own OpenCL context, queues and events. A buffer's handle is a cl_mem. */
#ifndef FFTGEN_OPENCL_H
#define FFTGEN_OPENCL_H

#include "fftgen.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `queue` names the context and the device, and becomes the device's own queue. It is retained. */
FFTGEN_API fftgen_status fftgen_opencl_device(cl_command_queue queue, fftgen_device **device);
/* The handles stay the device's. Any pointer may be NULL. */
FFTGEN_API fftgen_status fftgen_opencl_handles(const fftgen_device *device, cl_context *context,
                                               cl_device_id *id, cl_command_queue *queue);
/* Enqueues a transform on any queue of the plan's context and device, in order or out of order.
 * It starts after the `wait_count` events. If `event` is not NULL it gets one that completes with
 * the transform, for the caller to release. */
FFTGEN_API fftgen_status fftgen_opencl_execute(const fftgen_plan *plan, const fftgen_launch *launch,
                                               cl_command_queue queue, cl_uint wait_count,
                                               const cl_event *wait_list, cl_event *event);

#ifdef __cplusplus
}
#endif

#endif
