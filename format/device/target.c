/* The descriptor of each target. */
#include "format/device/target.h"

static const target_spec targets[TARGET_COUNT] = {
    [FFTGEN_CUDA] = {.name = "cuda",
                     .title = "CUDA",
                     .extension = "cu",
                     .function_extension = "cuh",
                     .binding = BIND_POINTER,
                     .has_f64 = true,
                     .has_i64 = true,
                     .has_fast_literals = true,
                     .can_prefetch = true,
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
    [FFTGEN_HIP] = {.name = "hip",
                    .title = "HIP",
                    .extension = "hip",
                    .function_extension = "hip.h",
                    .binding = BIND_POINTER,
                    .has_f64 = true,
                    .has_i64 = true,
                    .has_fast_literals = true},
};

const target_spec *target_of(fftgen_target target) {
    return &targets[target];
}
