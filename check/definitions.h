/* The kinds that are not plain Fourier transforms, in long double on dense arrays. They follow the
 * definitions, and share nothing with the way that kernels compute them. */
#ifndef FFTGEN_CHECK_DEFINITIONS_H
#define FFTGEN_CHECK_DEFINITIONS_H

#include "check/dft.h"
#include "format/problem/problem.h"

/* Transforms every axis of data[count][shape...], unscaled. `sign` is the exponent's. */
fftgen_status dft_axes(exact *data, int64_t count, int rank, const int64_t *shape, int sign);

/* The problem's cosine, sine and Hartley transforms of the real parts of data[count][shape...]. It
 * is unscaled, but for the end points that `norm=ortho` weighs. */
fftgen_status trigonometric_transform(const problem *bound, exact *data, int64_t count);

/* Makes out[count][the mode's lengths...] from in[count][shape...] and filter[channel][...].
 * `power` is the mean square of the `full` result. The caller frees `out`. */
fftgen_status convolve(const problem *bound, const exact *in, int64_t count, const exact *filter,
                       exact **out, double *power);
/* Makes spectrum[channel][period...], with the last axis whole. The caller frees it. */
fftgen_status filter_spectrum(const problem *bound, const exact *filter, exact **spectrum);

int64_t shape_points(int rank, const int64_t *shape);
/* A zeroed array. */
fftgen_status exact_allocate(int64_t count, exact **array);

#endif
