/* Cosine, sine and Hartley transforms, convolution and correlation, from their definitions. */
#include "check/definitions.h"

#include <math.h>
#include <stdlib.h>

int64_t shape_points(int rank, const int64_t *shape) {
    int64_t points = 1;
    for (int axis = 0; axis < rank; axis++)
        points *= shape[axis];
    return points;
}

fftgen_status exact_allocate(int64_t count, exact **array) {
    *array = calloc((size_t)count + 1, sizeof(exact));
    if (!*array)
        return error_set(FFTGEN_NO_MEMORY, "out of host memory for a reference of %lld points",
                         (long long)count);
    return FFTGEN_OK;
}

fftgen_status dft_axes(exact *data, int64_t count, int rank, const int64_t *shape, int sign) {
    int64_t inner = shape_points(rank, shape);
    for (int axis = 0; axis < rank; axis++) {
        inner /= shape[axis];
        TRY(dft_axis(data, count, shape[axis], inner, sign));
        count *= shape[axis];
    }
    return FFTGEN_OK;
}

/* Cosines and sines
 *
 * Every type is y[k] = 2 sum x[j] f(pi (j + a) (k + b) / m), where f is cos or sin, and a term
 * whose j + a is 0 or m counts half. That is one part of a DFT of 2m points between two twiddles.
 * The inverse exchanges a and b. */

typedef struct {
    int64_t twice_a;
    int64_t twice_b;
    int64_t m;
    bool is_sine;
    bool is_orthogonal;
} wave;

static wave wave_of(const problem *bound, int axis) {
    /* For each forward transform: 2a, 2b, and m less the length. */
    static const int types[][3] = {
        [KIND_DCT1] = {0, 0, -1}, [KIND_DCT2] = {1, 0, 0}, [KIND_DCT3] = {0, 1, 0},
        [KIND_DCT4] = {1, 1, 0},  [KIND_DST1] = {2, 2, 1}, [KIND_DST2] = {1, 2, 0},
        [KIND_DST3] = {2, 1, 0},  [KIND_DST4] = {1, 1, 0}};
    problem_kind kind = problem_axis_kind(bound, axis);
    const int *type = types[kind];
    return (wave){.twice_a = bound->inverse ? type[1] : type[0],
                  .twice_b = bound->inverse ? type[0] : type[1],
                  .m = bound->shape[axis] + type[2],
                  .is_sine = kind >= KIND_DST1,
                  .is_orthogonal = bound->norm == NORM_ORTHO};
}

/* weight * exp(-i pi quarters / 4m) */
static exact twiddle(const wave *self, int64_t quarters, long double weight) {
    long double angle = acosl(-1) * (long double)quarters / (long double)(4 * self->m);
    return (exact){weight * cosl(angle), -weight * sinl(angle)};
}

static exact twiddle_before(const wave *self, int64_t j) {
    bool is_end = (2 * j + self->twice_a) % (2 * self->m) == 0;
    long double end_weight = self->is_orthogonal ? sqrtl(2) : 1;
    return twiddle(self, 2 * j * self->twice_b, is_end ? end_weight : 2);
}

static exact twiddle_after(const wave *self, int64_t k) {
    bool is_end = (2 * k + self->twice_b) % (2 * self->m) == 0;
    return twiddle(self, self->twice_a * (2 * k + self->twice_b),
                   is_end && self->is_orthogonal ? sqrtl(0.5L) : 1);
}

static fftgen_status wave_axis(const wave *self, exact *data, int64_t outer, int64_t length,
                               int64_t inner) {
    exact *wide;
    TRY(exact_allocate(outer * 2 * self->m * inner, &wide));
    for (int64_t j = 0; j < length; j++) {
        exact factor = twiddle_before(self, j);
        for (int64_t o = 0; o < outer; o++)
            for (int64_t i = 0; i < inner; i++)
                wide[(o * 2 * self->m + j) * inner + i] =
                    times((exact){data[(o * length + j) * inner + i].re, 0}, factor);
    }
    fftgen_status status = dft_axis(wide, outer, 2 * self->m, inner, -1);
    for (int64_t k = 0; k < length && status == FFTGEN_OK; k++) {
        exact factor = twiddle_after(self, k);
        for (int64_t o = 0; o < outer; o++)
            for (int64_t i = 0; i < inner; i++) {
                exact sum = times(wide[(o * 2 * self->m + k) * inner + i], factor);
                data[(o * length + k) * inner + i] = (exact){self->is_sine ? -sum.im : sum.re, 0};
            }
    }
    free(wide);
    return status;
}

/* y[k] = sum x[j] (cos + sin)(2 pi j k / n), which is its own inverse. */
static fftgen_status hartley_axis(exact *data, int64_t outer, int64_t length, int64_t inner) {
    int64_t points = outer * length * inner;
    for (int64_t i = 0; i < points; i++)
        data[i].im = 0;
    TRY(dft_axis(data, outer, length, inner, 1));
    for (int64_t i = 0; i < points; i++)
        data[i] = (exact){data[i].re + data[i].im, 0};
    return FFTGEN_OK;
}

fftgen_status trigonometric_transform(const problem *bound, exact *data, int64_t count) {
    int64_t inner = shape_points(bound->rank, bound->shape);
    for (int axis = 0; axis < bound->rank; axis++) {
        int64_t length = bound->shape[axis];
        inner /= length;
        if (problem_axis_kind(bound, axis) == KIND_DHT) {
            TRY(hartley_axis(data, count, length, inner));
        } else {
            wave along = wave_of(bound, axis);
            TRY(wave_axis(&along, data, count, length, inner));
        }
        count *= length;
    }
    return FFTGEN_OK;
}

/* Convolution */

/* A small array's place in a ring: its index i lies at (start + step * i) mod the ring's length. */
typedef struct {
    int rank;
    const int64_t *shape;
    const int64_t *ring;
    int64_t start[PROBLEM_DIMS];
    int64_t step;
} inset;

/* Both indices count through a batch of arrays. */
static int64_t ring_index(const inset *self, int64_t index) {
    int64_t place = 0;
    int64_t stride = 1;
    for (int axis = self->rank; axis-- > 0;) {
        int64_t length = self->ring[axis];
        int64_t at = self->start[axis] + self->step * (index % self->shape[axis]);
        place += (at + length) % length * stride;
        index /= self->shape[axis];
        stride *= length;
    }
    return place + index * stride;
}

/* The spectra of `count` arrays, each set into a ring of zeros. Reversing conjugates too. */
static fftgen_status ring_spectra(const inset *where, const exact *data, int64_t count,
                                  exact **spectra) {
    TRY(exact_allocate(count * shape_points(where->rank, where->ring), spectra));
    int64_t points = count * shape_points(where->rank, where->shape);
    for (int64_t i = 0; i < points; i++)
        (*spectra)[ring_index(where, i)] = (exact){data[i].re, data[i].im * where->step};
    return dft_axes(*spectra, count, where->rank, where->ring, -1);
}

fftgen_status filter_spectrum(const problem *bound, const exact *filter, exact **spectrum) {
    inset where = {bound->rank, bound->filter.shape, bound->filter.period, {0}, 1};
    return ring_spectra(&where, filter, bound->filter.channels, spectrum);
}

/* A ring on which a linear convolution does not wrap, and whose DFT is quick. */
static int64_t ring_length(const problem *bound, int axis) {
    if (bound->filter.mode == MODE_CIRCULAR)
        return bound->shape[axis];
    int64_t full = bound->shape[axis] + bound->filter.shape[axis] - 1;
    int64_t unit = 1;
    while (8 * unit < full)
        unit *= 2;
    return (full + unit - 1) / unit * unit;
}

static int64_t first_kept(problem_mode mode, int64_t n, int64_t m) {
    if (mode == MODE_SAME)
        return (m - 1) / 2;
    return mode == MODE_VALID ? (n < m ? n : m) - 1 : 0;
}

/* Replaces the spectra in `rings` with the convolutions, and returns the sum of their squares. */
static fftgen_status filter_rings(const problem *bound, const int64_t *ring, const exact *filter,
                                  exact *rings, int64_t count, double *energy) {
    inset where = {bound->rank, bound->filter.shape, ring, {0}, bound->kind == KIND_CORR ? -1 : 1};
    for (int axis = 0; axis < bound->rank; axis++)
        if (bound->kind == KIND_CORR && bound->filter.mode != MODE_CIRCULAR)
            where.start[axis] = bound->filter.shape[axis] - 1;
    int64_t points = shape_points(bound->rank, ring);
    int64_t channels = bound->filter.channels < count ? bound->filter.channels : count;
    exact *spectra = NULL;
    fftgen_status status = ring_spectra(&where, filter, channels, &spectra);
    for (int64_t i = 0; i < count * points && status == FFTGEN_OK; i++) {
        exact product = times(rings[i], spectra[i % (channels * points)]);
        rings[i] = (exact){product.re / points, product.im / points};
        *energy += (double)((rings[i].re * rings[i].re + rings[i].im * rings[i].im) * points);
    }
    free(spectra);
    return status == FFTGEN_OK ? dft_axes(rings, count, bound->rank, ring, 1) : status;
}

fftgen_status convolve(const problem *bound, const exact *in, int64_t count, const exact *filter,
                       exact **out, double *power) {
    int rank = bound->rank;
    int64_t ring[PROBLEM_DIMS];
    int64_t kept[PROBLEM_DIMS];
    inset signal = {rank, bound->shape, ring, {0}, 1};
    inset result = {rank, kept, ring, {0}, 1};
    double full_points = (double)count;
    for (int axis = 0; axis < rank; axis++) {
        int64_t n = bound->shape[axis];
        int64_t m = bound->filter.shape[axis];
        ring[axis] = ring_length(bound, axis);
        kept[axis] = problem_length(bound, &bound->out, axis);
        result.start[axis] = first_kept(bound->filter.mode, n, m);
        full_points *= (double)(bound->filter.mode == MODE_CIRCULAR ? n : n + m - 1);
    }
    int64_t points = count * shape_points(rank, kept);
    TRY(exact_allocate(points, out));
    exact *rings = NULL;
    double energy = 0;
    fftgen_status status = ring_spectra(&signal, in, count, &rings);
    if (status == FFTGEN_OK)
        status = filter_rings(bound, ring, filter, rings, count, &energy);
    for (int64_t i = 0; i < points && status == FFTGEN_OK; i++)
        (*out)[i] = rings[ring_index(&result, i)];
    *power = count > 0 ? energy / full_points : 0;
    free(rings);
    return status;
}
