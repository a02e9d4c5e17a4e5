/* What a problem's output should be, and how far from it an output may lie. Problems here are
 * bound: they have no `?`. Planes are host pointers to index 0; the second is for planar sides. */
#ifndef FFTGEN_CHECK_REFERENCE_H
#define FFTGEN_CHECK_REFERENCE_H

#include "check/operands.h"
#include "check/stored.h"

/* The product of the logical lengths. */
int64_t reference_points(const problem *bound);
/* The product of the batch extents. */
int64_t reference_transforms(const problem *bound);

/* Fills the input elements that are read with values uniform in [-1, 1), or over an integer type's
 * range. With `hermitian` a dense c2r input gets the symmetry that other libraries insist on. */
void reference_fill(const problem *bound, uint64_t seed, bool hermitian, void *const in[2]);

/* The right output before its store functions, neither cut, halved nor rounded. */
typedef struct {
    exact *values; /* the dense array that a cursor's `logical` indexes */
    double power;  /* the mean square of all that was computed, over which errors spread evenly */
    double load_error;    /* the relative error that the load functions' own rounding may add */
    const operands *with; /* borrowed */
} expectation;

/* Transforms `in`, and multiplies by the norm and by `scale`. `with` may be NULL if the problem has
 * no filter and no functions. The caller frees `expected`, after a failure too. */
fftgen_status reference_transform(const problem *bound, void *const in[2], double scale,
                                  const operands *with, expectation *expected);
void expectation_free(expectation *self);
/* Describes a stored element to its side's functions, and returns its place in the dense array. */
int64_t reference_locate(const operands *with, functions_side side, const problem *bound,
                         const cursor *place, functions_point *point);

/* Sums of squares, pooled over any number of comparisons. Start from {0}. */
typedef struct {
    double error;    /* of the output less the reference */
    double rounding; /* of the reference, rounded to the stored type, less the reference */
    double signal;   /* of the reference */
    double load;     /* of the error that the load functions may add */
    int64_t points;
    int64_t undefined; /* further points, at which the store functions are not finite */
} reference_sums;

void reference_sums_add(reference_sums *self, const reference_sums *more);

/* Adds the stored elements of `out` to `sums`. */
fftgen_status reference_compare(const problem *bound, void *const out[2],
                                const expectation *expected, reference_sums *sums);
/* The relative L2 error, and the most that it may be. */
double reference_error(const reference_sums *sums);
double reference_bound(const problem *bound, const reference_sums *sums);

#endif
