/* Device functions (docs/device-functions.md): a transform that users call inside their own kernel.
 * It is one pass from the usual templates, whose source and sink are the caller's registers. */
#ifndef FFTGEN_GEN_DEVICE_FUNCTION_H
#define FFTGEN_GEN_DEVICE_FUNCTION_H

#include "gen/generate.h"

/* Appends source for the profile's target, in which every name starts with `name` and `_`. NULL
 * stands for "fft". The problem's batch is the number of transforms in a block. */
fftgen_status generate_device_function(const generate_request *request, const char *name,
                                       text *source);
/* How such a file's name ends: "cuh", "cl" or "wgsl". */
const char *device_function_extension(fftgen_target target);

/* The IR of one transform, unscaled: the forward one, and then for a real problem that from the
 * spectrum's conjugate to the samples. A complex problem has no second, and gets NULL. The caller
 * frees both with generate_free. */
fftgen_status device_function_programs(const generate_request *request, ir_program *programs[2]);

#endif
