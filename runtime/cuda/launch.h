/* What the files that are CUDA's alone share. */
#ifndef FFTGEN_RUNTIME_CUDA_LAUNCH_H
#define FFTGEN_RUNTIME_CUDA_LAUNCH_H

#include "runtime/cuda/ledger.h"

#define CUDA_PORTABLE_CLUSTER 8  /* a kernel must opt in to larger clusters */
#define CUDA_FIRST_TO_OVERLAP 90 /* the architecture */
#define CUDA_LAUNCH_ATTRIBUTES 2

bool cuda_current_is_green(void);
/* The result points into `storage`. */
CUlaunchConfig cuda_configure(const cuda_kernel *self, unsigned blocks, CUstream stream,
                              CUlaunchAttribute storage[CUDA_LAUNCH_ATTRIBUTES]);
void cuda_load_own_kernels(cuda_device *device);
/* The most blocks that a cluster may have on a queue, whose context is current. It is never more
 * than the device's profile says. */
int cuda_cluster_limit(const cuda_device *device, const cuda_queue *queue);
fftgen_status cuda_clear(fftgen_device *device, void *stream, fftgen_buffer buffer, int64_t bytes);

#endif
