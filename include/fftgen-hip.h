/* fftgen on a program's own HIP device and streams. It needs no HIP header: hipStream_t is the
 * pointer type below. A buffer's handle is a device pointer. Each call does for HIP what its
 * namesake in fftgen-cuda.h does for CUDA. */
#ifndef FFTGEN_HIP_H
#define FFTGEN_HIP_H

#include "fftgen.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ihipStream_t;

/* `ordinal` is what hipSetDevice takes. `stream` becomes the device's own queue, and must outlive
 * the device and its plans; NULL is the default stream. */
FFTGEN_API fftgen_status fftgen_hip_device(int ordinal, struct ihipStream_t *stream,
                                           fftgen_device **device);
/* The stream stays the device's. Either pointer may be NULL. */
FFTGEN_API fftgen_status fftgen_hip_handles(const fftgen_device *device, int *ordinal,
                                            struct ihipStream_t **stream);
/* Enqueues a transform on any stream of the plan's device. A graph may capture it. */
FFTGEN_API fftgen_status fftgen_hip_execute(const fftgen_plan *plan, const fftgen_launch *launch,
                                            struct ihipStream_t *stream);
FFTGEN_API fftgen_status fftgen_hip_untrack(fftgen_plan *plan);
FFTGEN_API fftgen_status fftgen_hip_capture(fftgen_device *device, struct ihipStream_t *stream,
                                            uint64_t *capture);
FFTGEN_API int fftgen_hip_graph_exists(const fftgen_device *device, uint64_t capture);

#ifdef __cplusplus
}
#endif

#endif
