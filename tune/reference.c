/* The meaning of a problem, in long double: gather the stored input into a dense complex array,
 * transform each axis, and compare the stored output with the result. */
#include "tune/reference.h"

#include "tune/definitions.h"
#include "tune/parallel.h"
#include "tune/stored.h"

#include <math.h>
#include <stdlib.h>

int64_t reference_points(const problem *bound) {
    return shape_points(bound->rank, bound->shape);
}

int64_t reference_transforms(const problem *bound) {
    return shape_points(bound->batch_rank, bound->batch);
}

/* Random input */

typedef struct {
    const problem *bound;
    void *const *planes;
    uint64_t seed;
    bool hermitian;
} filling;

/* The place of the element that must be this one's conjugate, or -1 if it is not stored. */
static int64_t mirror_offset(const problem *bound, const cursor *place) {
    if (2 * place->dim[place->dims - 1].at % bound->shape[bound->rank - 1] != 0)
        return -1;
    int64_t offset = place->offset;
    for (int d = bound->batch_rank; d < place->dims - 1; d++) {
        const struct cursor_dim *dim = &place->dim[d];
        offset += ((dim->length - dim->at) % dim->length - dim->at) * dim->stride;
    }
    return offset;
}

/* A value depends on its address alone, so input elements that coincide agree. */
static void fill_part(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    const filling *self = context;
    const problem *bound = self->bound;
    cursor place;
    cursor_start(&place, bound, &bound->in, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        if (place.beyond)
            continue;
        int64_t mirror = self->hermitian ? mirror_offset(bound, &place) : -1;
        bool mirrored = mirror >= 0 && mirror <= place.offset;
        uint64_t counter = self->seed + 2 * (uint64_t)(mirrored ? mirror : place.offset);
        exact value = {random_scalar(bound->in.type, counter),
                       random_scalar(bound->in.type, counter + 1)};
        if (mirrored)
            value.im = mirror == place.offset ? 0 : -value.im;
        stored_write(bound, &bound->in, self->planes, place.offset, value);
    }
}

void reference_fill(const problem *bound, uint64_t seed, bool hermitian, void *const in[2]) {
    filling self = {bound, in, random_bits(seed), hermitian && bound->kind == KIND_C2R};
    int64_t count = stored_count(bound, &bound->in);
    /* Only a dense layout is sure not to send two threads to one address. */
    bool is_dense = !bound->in.has_strides && bound->frames.hop == 0;
    for (int axis = 0; axis < bound->rank; axis++)
        is_dense = is_dense && bound->in.blocks[axis].size == 0;
    if (is_dense)
        parallel_for(count, 1, fill_part, &self);
    else if (count > 0)
        fill_part(&self, 0, 0, count);
}

/* The transform */

typedef struct {
    const problem *bound;
    void *const *planes;
    long double scale;
    exact *dense;
} gathering;

/* c2r is the real part of the inverse transform of the stored half, with every element doubled
 * whose conjugate is not stored. That drops just the imaginary parts that NumPy ignores. */
static void gather_part(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    const gathering *self = context;
    const problem *bound = self->bound;
    int64_t last = bound->shape[bound->rank - 1];
    cursor place;
    cursor_start(&place, bound, &bound->in, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        if (place.beyond)
            continue;
        exact value = stored_read(bound, &bound->in, self->planes, place.offset);
        bool doubled = bound->kind == KIND_C2R && 2 * place.logical % last != 0;
        long double scale = doubled ? 2 * self->scale : self->scale;
        self->dense[place.logical] = (exact){value.re * scale, value.im * scale};
    }
}

static double square(long double value) {
    return (double)value * (double)value;
}

static double mean_power(const problem *bound, const exact *values) {
    int64_t count = reference_transforms(bound) * reference_points(bound);
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += square(values[i].re) + (bound->kind == KIND_C2R ? 0 : square(values[i].im));
    return count > 0 ? sum / (double)count : 0;
}

/* Replaces the input in `expected` with the output. */
static fftgen_status transform(const problem *bound, const operands *with, expectation *expected) {
    int64_t count = reference_transforms(bound);
    exact *in = expected->values;
    if (problem_is_convolution(bound)) {
        fftgen_status status =
            convolve(bound, in, count, with->filter, &expected->values, &expected->power);
        free(in);
        return status;
    }
    TRY(problem_is_trigonometric(bound)
            ? trigonometric_transform(bound, in, count)
            : dft_axes(in, count, bound->rank, bound->shape, bound->inverse ? 1 : -1));
    expected->power = mean_power(bound, in);
    return FFTGEN_OK;
}

fftgen_status reference_transform(const problem *bound, void *const in[2], double scale,
                                  const operands *with, expectation *expected) {
    *expected = (expectation){0};
    TRY(exact_allocate(reference_transforms(bound) * reference_points(bound), &expected->values));
    long double norm = problem_is_convolution(bound) ? 1 : problem_scale(bound);
    gathering self = {bound, in, scale * norm, expected->values};
    parallel_for(stored_count(bound, &bound->in), 1, gather_part, &self);
    return transform(bound, with, expected);
}

void expectation_free(expectation *self) {
    free(self->values);
    *self = (expectation){0};
}

/* The comparison */

typedef struct {
    const problem *bound;
    void *const *planes;
    const exact *expected;
    reference_sums parts[PARALLEL_MOST];
} comparison;

static bool is_narrower_than_arithmetic(const problem *bound, scalar_type type) {
    return type != TYPE_F64 && type != problem_arithmetic(bound);
}

static void compare_scalar(scalar_type type, bool rounds, long double found, long double expected,
                           reference_sums *sums) {
    sums->signal += square(expected);
    if (rounds) {
        /* Saturating, or overflowing to infinity, is right for what the type cannot hold. */
        expected = scalar_clamp(type, expected);
        found = scalar_clamp(type, found);
        sums->rounding += square(scalar_round(type, expected) - expected);
    }
    sums->error += square(found - expected);
}

static void compare_part(void *context, int part, int64_t begin, int64_t end) {
    comparison *self = context;
    const problem *bound = self->bound;
    bool rounds = is_narrower_than_arithmetic(bound, bound->out.type);
    reference_sums sums = {0};
    cursor place;
    cursor_start(&place, bound, &bound->out, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        exact found = stored_read(bound, &bound->out, self->planes, place.offset);
        const exact *expected = &self->expected[place.logical];
        compare_scalar(bound->out.type, rounds, found.re, expected->re, &sums);
        if (bound->out.is_complex)
            compare_scalar(bound->out.type, rounds, found.im, expected->im, &sums);
    }
    self->parts[part] = sums;
}

/* Rounding errors spread evenly over a transform's outputs, so a part of them that happens to hold
 * only small ones is measured against the mean power of them all. Returns that part's share of
 * the mean power, or 0 if everything is stored. */
static double stored_share(const problem *bound) {
    bool is_complex =
        problem_is_convolution(bound) ? bound->in.is_complex : bound->kind <= KIND_R2C;
    if (is_complex && !bound->out.is_complex)
        return 0.5;
    for (int d = 0; d < bound->rank; d++)
        if (problem_stored(&bound->out, d) < problem_length(bound, &bound->out, d))
            return 1;
    return problem_is_convolution(bound) ? 1 : 0;
}

void reference_compare(const problem *bound, void *const out[2], const expectation *expected,
                       reference_sums *sums) {
    comparison self = {.bound = bound, .planes = out, .expected = expected->values};
    int64_t count = stored_count(bound, &bound->out);
    parallel_for(count, 1, compare_part, &self);
    double signal = 0;
    for (int part = 0; part < PARALLEL_MOST; part++) {
        sums->error += self.parts[part].error;
        sums->rounding += self.parts[part].rounding;
        signal += self.parts[part].signal;
    }
    sums->signal += fmax(signal, (double)count * expected->power * stored_share(bound));
    sums->points += count;
}

double reference_error(const reference_sums *sums) {
    return sums->error == 0 ? 0 : sqrt(sums->error / sums->signal);
}

/* The length that an axis counts for in the bound. */
static int64_t bound_length(const problem *bound, int axis) {
    int64_t length = bound->shape[axis];
    if (bound->kind == KIND_DCT1 || bound->kind == KIND_DST1)
        return 2 * (bound->kind == KIND_DCT1 ? length - 1 : length + 1);
    return problem_is_convolution(bound) ? bound->filter.period[axis] : length;
}

static bool has_large_prime(int64_t length) {
    for (int64_t factor = 2; factor <= 13; factor++)
        while (length % factor == 0)
            length /= factor;
    return length > 1;
}

static double transform_bound(const problem *bound) {
    double levels = 0;
    bool is_doubled = false;
    for (int axis = 0; axis < bound->rank; axis++) {
        levels += log2((double)bound_length(bound, axis));
        is_doubled = is_doubled || has_large_prime(bound_length(bound, axis));
    }
    return scalar_roundoff(problem_arithmetic(bound)) * (2 + 1.2 * sqrt(levels)) *
           (is_doubled ? 2 : 1) * (problem_is_convolution(bound) ? 2 : 1);
}

double reference_bound(const problem *bound, const reference_sums *sums) {
    double arithmetic = transform_bound(bound);
    if (!is_narrower_than_arithmetic(bound, bound->out.type))
        return arithmetic;
    /* Rounding x + e lands within r + 2|e| of x, if rounding x lands within r. Integers and
     * subnormal numbers need that; other floating-point values are within their roundoff. */
    double rounding = sums->rounding == 0 ? 0 : sqrt(sums->rounding / sums->signal);
    return arithmetic + fmax(rounding + arithmetic, scalar_roundoff(bound->out.type));
}
