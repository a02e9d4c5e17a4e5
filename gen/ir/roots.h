/* Roots of unity and spectra on the host, to about 68 bits and the same on every platform. */
#ifndef FFTGEN_GEN_IR_ROOTS_H
#define FFTGEN_GEN_IR_ROOTS_H

#include "format/support/precise.h"
#include "format/support/text.h"

typedef struct {
    precise re;
    precise im;
} exact;

/* exp(-2 pi i k / n), for any k. Its symmetries hold exactly. */
exact root_of_unity(int64_t k, int64_t n);
exact exact_product(exact a, exact b);
/* The forward transform of n points, where n has small factors only. `work` holds 2n more. */
void exact_spectrum(const exact *in, exact *out, int64_t n, exact *work);
/* Appends the value to a table, rounded to two floats or two doubles of `point_bytes` in all. */
void exact_append(text *table, exact value, size_t point_bytes);

#endif
