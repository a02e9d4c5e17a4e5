/* The discrete Fourier transform in long double, for any length in O(n log n). */
#ifndef FFTGEN_CHECK_DFT_H
#define FFTGEN_CHECK_DFT_H

#include "format/support/error.h"

typedef struct {
    long double re;
    long double im;
} exact;

static inline exact times(exact a, exact b) {
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline double square(long double value) {
    return (double)value * (double)value;
}

/* Transforms the middle axis of the dense array data[outer][length][inner], unscaled. `sign` is
 * the exponent's: -1 or 1. Large arrays use every core. */
fftgen_status dft_axis(exact *data, int64_t outer, int64_t length, int64_t inner, int sign);

#endif
