/* Compiling CUDA kernels ahead of time, with no device. */
#ifndef FFTGEN_PLAN_LOAD_CUBINS_H
#define FFTGEN_PLAN_LOAD_CUBINS_H

#include "runtime/backend.h"

/* Compiles the CUDA kernel `name` for a compute capability (times ten), with no device or driver.
 * FFTGEN_UNSUPPORTED without NVRTC. It appends to `cubin`. `usage` may be NULL. */
fftgen_status cuda_compile(const char *name, const char *source, int architecture, text *cubin,
                           kernel_usage *usage);
/* The file of the NVRTC that does so, or NULL if there is none. */
const char *cuda_compiler_path(int architecture);
/* Compiles a bundle's CUDA kernels, but for those of other architectures, and lists the results
 * under each launch's "binaries". */
fftgen_status bundle_add_cubins(fftgen_bundle *bundle, int architecture);
/* The same, with `make` in the place of cuda_compile. */
typedef fftgen_status cubin_maker(void *context, const char *name, const char *source,
                                  int architecture, text *cubin);
fftgen_status bundle_add_cubins_by(fftgen_bundle *bundle, int architecture, cubin_maker *make,
                                   void *context);

#endif
