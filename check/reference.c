/* The meaning of a problem, in long double: gather the stored input into a dense complex array,
 * and transform that. check/comparison.c holds an output against the result. */
#include "check/reference.h"

#include "check/definitions.h"
#include "runtime/parallel.h"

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
    const operands *with;
    struct {
        double rounding; /* of the load functions, squared */
        double signal;
    } parts[PARALLEL_MOST];
} gathering;

int64_t reference_locate(const operands *with, functions_side side, const problem *bound,
                         const cursor *place, functions_point *point) {
    point->extras = with->extras;
    point->extra_count = with->extra_count;
    int64_t logical = 0;
    for (int d = 0; d < place->dims; d++) {
        const struct cursor_dim *dim = &place->dim[d];
        int axis = d - bound->batch_rank;
        int64_t index = cursor_index(dim);
        if (axis < 0) {
            point->batch[d] = index;
            point->batch_extent[d] = with->batch[d];
        } else {
            point->laps[axis] = index / dim->length;
            index += dim->length - functions_shift(with->functions, side, axis);
            index %= dim->length;
            point->index[axis] = index;
        }
        logical += index * dim->logical_stride;
    }
    return logical;
}

/* Applies the load functions to `value`, and returns where it goes. */
static int64_t apply_load(gathering *self, int part, const cursor *place, exact *value) {
    functions_point point = {0};
    int64_t logical = reference_locate(self->with, FUNCTIONS_LOAD, self->bound, place, &point);
    long double parts[2] = {value->re, value->im};
    long double rounding = functions_apply(self->with->functions, FUNCTIONS_LOAD, &point, parts);
    *value = (exact){parts[0], parts[1]};
    self->parts[part].rounding += isfinite(rounding) ? square(rounding) : 0;
    self->parts[part].signal += square(value->re) + square(value->im);
    return logical;
}

/* NaN if the functions gave something that is not finite. */
static double load_error(const gathering *self) {
    double rounding = 0;
    double signal = 0;
    for (int part = 0; part < PARALLEL_MOST; part++) {
        rounding += self->parts[part].rounding;
        signal += self->parts[part].signal;
    }
    if (!isfinite(signal))
        return NAN;
    double roundoff = scalar_roundoff(problem_arithmetic(self->bound));
    return signal > 0 ? roundoff * sqrt(rounding / signal) : 0;
}

/* c2r is the real part of the inverse transform of the stored half, with every element doubled
 * whose conjugate is not stored. That drops just the imaginary parts that NumPy ignores. */
static void gather_part(void *context, int part, int64_t begin, int64_t end) {
    gathering *self = context;
    const problem *bound = self->bound;
    int64_t last = bound->shape[bound->rank - 1];
    cursor place;
    cursor_start(&place, bound, &bound->in, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        if (place.beyond)
            continue;
        exact value = stored_read(bound, &bound->in, self->planes, place.offset);
        int64_t logical =
            bound->in.functions[0] ? apply_load(self, part, &place, &value) : place.logical;
        bool doubled = bound->kind == KIND_C2R && 2 * logical % last != 0;
        long double scale = doubled ? 2 * self->scale : self->scale;
        self->dense[logical].re += value.re * scale;
        self->dense[logical].im += value.im * scale;
    }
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
    *expected = (expectation){.with = with};
    TRY(exact_allocate(reference_transforms(bound) * reference_points(bound), &expected->values));
    long double norm = problem_is_convolution(bound) ? 1 : problem_scale(bound);
    gathering self = {.bound = bound,
                      .planes = in,
                      .scale = scale * norm,
                      .dense = expected->values,
                      .with = with};
    int64_t count = stored_count(bound, &bound->in);
    /* Inputs that wrap meet at one point, so they take one thread, and their sum has its rounding.
     */
    if (!bound->wraps)
        parallel_for(count, 1, gather_part, &self);
    else if (count > 0)
        gather_part(&self, 0, 0, count);
    expected->load_error = load_error(&self) + scalar_roundoff(problem_arithmetic(bound)) *
                                                   sqrt((double)problem_laps(bound) - 1) / 2;
    if (!isfinite(expected->load_error))
        return error_set(FFTGEN_UNSUPPORTED, "the load functions are not finite on random input");
    return transform(bound, with, expected);
}

void expectation_free(expectation *self) {
    free(self->values);
    *self = (expectation){0};
}
