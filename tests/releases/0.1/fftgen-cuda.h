/* fftgen on a program's own CUDA context and streams. It needs no CUDA header: CUcontext, CUstream
 * and cudaStream_t are the pointer types below. A buffer's handle is a device pointer. */
#ifndef FFTGEN_CUDA_H
#define FFTGEN_CUDA_H

#include "fftgen.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUstream_st;

/* `stream` becomes the device's own queue; NULL is the legacy default stream. A NULL `context` is
 * the thread's current one. Both must outlive the device and its plans. */
FFTGEN_API fftgen_status fftgen_cuda_device(struct CUctx_st *context, struct CUstream_st *stream,
                                            fftgen_device **device);
/* The handles stay the device's. Either pointer may be NULL. */
FFTGEN_API fftgen_status fftgen_cuda_handles(const fftgen_device *device, struct CUctx_st **context,
                                             struct CUstream_st **stream);
/* Enqueues a transform on any stream of the plan's context. While the stream is being captured
 * into a graph, a launch that needs a workspace must bring its own. */
FFTGEN_API fftgen_status fftgen_cuda_execute(const fftgen_plan *plan, const fftgen_launch *launch,
                                             struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
