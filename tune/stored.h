/* One side of a bound problem as it lies in host memory: where its elements are, and what their
 * bits mean. */
#ifndef FFTGEN_STORED_H
#define FFTGEN_STORED_H

#include "format/problem.h"
#include "tune/dft.h"

#define CURSOR_DIMS (2 * PROBLEM_DIMS)

/* Walks the stored elements in row-major order, batch dimensions first. The frames of a signal
 * count as batch items, so a sample is met once for each frame that holds it. */
typedef struct {
    int64_t offset;  /* in stored elements, from index 0 */
    int64_t logical; /* in the dense array [transform][dense lengths...] */
    int beyond;      /* not 0 past the end of an axis, or in a signal's zeros: it is never read */
    int dims;
    struct cursor_dim {
        int64_t at;
        int64_t stride;
        int64_t logical_stride;
        int64_t length;
        problem_window window;
        problem_blocks blocks;
    } dim[CURSOR_DIMS];
    const problem_frames *frames; /* NULL unless the side is a signal */
    int64_t sample_stride;
} cursor;

/* An axis's length in the reference's dense arrays, where no spectrum is halved. */
int64_t dense_length(const problem *bound, const problem_side *side, int axis);
/* How many elements a cursor meets, over the whole batch. */
int64_t stored_count(const problem *bound, const problem_side *side);
/* The bytes of the side's data, with a signal's samples counted once. */
int64_t stored_bytes(const problem *bound, const problem_side *side);
/* `element` is below stored_count. */
void cursor_start(cursor *self, const problem *bound, const problem_side *side, int64_t element);
void cursor_next(cursor *self);
/* The index along a dimension at which the element lies, before any cut. */
int64_t cursor_index(const struct cursor_dim *dim);

exact stored_read(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset);
/* Rounds to the nearest. Integers saturate. */
void stored_write(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset, exact value);

long double scalar_read(scalar_type type, const void *plane, int64_t index);
void scalar_write(scalar_type type, void *plane, int64_t index, long double value);

/* The nearest value of the type's, with ties to even, kept within its finite range. */
long double scalar_round(scalar_type type, long double value);
/* `value`, kept within the type's finite range. NaN stays. */
long double scalar_clamp(scalar_type type, long double value);
/* Half the gap above 1; 0 for integers. */
double scalar_roundoff(scalar_type type);

/* Scrambles a counter into 64 random bits (SplitMix64). */
uint64_t random_bits(uint64_t counter);
/* Uniform in [-1, 1), or over an integer type's range. */
long double random_scalar(scalar_type type, uint64_t counter);

#endif
