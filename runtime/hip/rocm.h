/* Finding ROCm's libraries, and compiling with hiprtc. Neither needs a GPU. */
#ifndef FFTGEN_RUNTIME_HIP_ROCM_H
#define FFTGEN_RUNTIME_HIP_ROCM_H

#include "format/support/text.h"
#include "runtime/library.h"

typedef struct {
    const char *stem; /* of its file's name */
    char files[4096];
    library library; /* whose `files` rocm_load sets */
} rocm_library;

/* Looks on the library path, and then in $ROCM_PATH/lib or /opt/rocm/lib. */
fftgen_status rocm_load(rocm_library *self);

/* Gives the code object for an architecture such as "gfx942". `code` starts empty, and `cache` may
 * be NULL. Without hiprtc it fails with FFTGEN_UNSUPPORTED. */
fftgen_status hip_compile(const char *name, const char *source, const char *architecture,
                          const char *cache, text *code);

#endif
