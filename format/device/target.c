/* The descriptor of each target. */
#include "format/device/target.h"

#include "fftgen-tools.h"

_Static_assert(FFTGEN_ALL_TARGETS == FFTGEN_TARGET_BIT(TARGET_COUNT) - 1,
               "a new target needs its bit in FFTGEN_ALL_TARGETS");

static const target_spec targets[TARGET_COUNT] = {
    [FFTGEN_CUDA] = {.name = "cuda",
                     .title = "CUDA",
                     .extension = "cu",
                     .function_extension = "cuh",
                     .binding = BIND_POINTER,
                     .has_f64 = true,
                     .has_i64 = true,
                     .has_fast_literals = true,
                     .overlaps_kernels = true,
                     /* The last 16 bytes are for a ticket or a mailbox. */
                     .static_shared = (48 << 10) - 16},
    [FFTGEN_OPENCL] = {.name = "opencl",
                       .title = "OpenCL",
                       .extension = "cl",
                       .function_extension = "cl",
                       .binding = BIND_OFFSET,
                       .has_f64 = true,
                       .has_i64 = true,
                       .has_shared_barrier = true},
    [FFTGEN_WGSL] = {.name = "wgsl",
                     .title = "WGSL",
                     .extension = "wgsl",
                     .function_extension = "wgsl",
                     .binding = BIND_WINDOW,
                     .has_shared_barrier = true,
                     .clears_shared = true,
                     .has_script_hosts = true,
                     .rounds_grid_up = true},
};

const target_spec *target_of(fftgen_target target) {
    return &targets[target];
}
