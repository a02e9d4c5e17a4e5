/* fftgen on a program's own WebGPU device and command encoders. It needs no WebGPU header:
 * WGPUDevice, WGPUQueue and WGPUCommandEncoder are the pointer types below. A buffer's handle is a
 * WGPUBuffer with the Storage usage, and a workspace also has CopyDst. */
#ifndef FFTGEN_WEBGPU_H
#define FFTGEN_WEBGPU_H

#include "fftgen.h"

#ifdef __cplusplus
extern "C" {
#endif

struct WGPUDeviceImpl;
struct WGPUQueueImpl;
struct WGPUCommandEncoderImpl;

/* Plans keep to the limits that `handle` was created with. It is retained. */
FFTGEN_API fftgen_status fftgen_webgpu_device(struct WGPUDeviceImpl *handle,
                                              fftgen_device **device);
/* The handles stay the device's. Either pointer may be NULL. */
FFTGEN_API fftgen_status fftgen_webgpu_handles(const fftgen_device *device,
                                               struct WGPUDeviceImpl **handle,
                                               struct WGPUQueueImpl **queue);

/* A launch that is tied to its buffers, ready to be encoded any number of times. */
typedef struct fftgen_webgpu_binding fftgen_webgpu_binding;

/* Checks the launch and makes its bind groups. The binding may outlive the plan. */
FFTGEN_API fftgen_status fftgen_webgpu_bind(const fftgen_plan *plan, const fftgen_launch *launch,
                                            fftgen_webgpu_binding **binding);
/* Records the transform in an encoder that has no pass open. It makes no buffer or bind group. */
FFTGEN_API fftgen_status fftgen_webgpu_encode(const fftgen_webgpu_binding *binding,
                                              struct WGPUCommandEncoderImpl *encoder);
/* Work that is already encoded still completes. */
FFTGEN_API void fftgen_webgpu_unbind(fftgen_webgpu_binding *binding);

#ifdef __cplusplus
}
#endif

#endif
