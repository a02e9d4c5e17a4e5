/* The long-double transform: Cooley-Tukey on short smooth lines, the four-step method on long
 * ones, and Bluestein's on the rest. It shares nothing with the generator, whose judge it is. */
#include "check/dft.h"

#include "runtime/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_LINE 16384
#define LARGEST_RADIX 43
#define TILE 8 /* neighbouring lines that move together, to use whole cache lines */

static exact plus(exact a, exact b) {
    return (exact){a.re + b.re, a.im + b.im};
}

static exact minus(exact a, exact b) {
    return (exact){a.re - b.re, a.im - b.im};
}

static exact *allocate(int64_t count) {
    return calloc((size_t)count, sizeof(exact));
}

/* The powers of one root of unity, each the product of entries from two short tables. */
typedef struct {
    exact *fine;
    exact *coarse;
    int shift;
} roots;

static exact root_directly(int64_t power, int64_t order, int sign) {
    long double angle = 6.283185307179586476925286766559005768L * (long double)power / order;
    return (exact){cosl(angle), sign * sinl(angle)};
}

static bool roots_create(roots *self, int64_t order, int sign) {
    self->shift = 0;
    while ((INT64_C(1) << (2 * self->shift)) < order)
        self->shift++;
    int64_t size = INT64_C(1) << self->shift;
    self->fine = allocate(2 * size);
    if (!self->fine)
        return false;
    self->coarse = self->fine + size;
    for (int64_t k = 0; k < size; k++) {
        self->fine[k] = root_directly(k, order, sign);
        self->coarse[k] = root_directly(k * size % order, order, sign);
    }
    return true;
}

static exact root(const roots *self, int64_t power) {
    int64_t low = power & ((INT64_C(1) << self->shift) - 1);
    return times(self->coarse[power >> self->shift], self->fine[low]);
}

/* One call of dft_axis, as its parallel loops see it. */
typedef struct {
    exact *data;
    int64_t outer;
    int64_t length;
    int64_t inner;
    int sign;
    roots roots;
    exact *table;   /* lines: every root. Bluestein: the chirp's spectrum */
    exact *scratch; /* four-step: the transposed array. Bluestein: the padded one */
    int64_t other;  /* four-step: the first factor. Bluestein: the padded length */
    atomic_bool failed;
} axis;

/* Short smooth lines */

static int64_t next_radix(int64_t length) {
    if (length % 4 == 0)
        return 4;
    for (int64_t radix = 2; radix <= LARGEST_RADIX; radix++)
        if (length % radix == 0)
            return radix;
    return 0;
}

static bool is_smooth(int64_t length) {
    while (length > 1 && next_radix(length))
        length /= next_radix(length);
    return length == 1;
}

static exact twiddled(const axis *self, exact value, int64_t power) {
    return power == 0 ? value : times(value, self->table[power]);
}

static void combine_twos(const axis *self, exact *x, int64_t part, int64_t step) {
    for (int64_t k = 0; k < part; k++, x++) {
        exact b = twiddled(self, x[part], k * step);
        x[part] = minus(x[0], b);
        x[0] = plus(x[0], b);
    }
}

static void combine_fours(const axis *self, exact *x, int64_t part, int64_t step) {
    for (int64_t k = 0; k < part; k++, x++) {
        exact b = twiddled(self, x[part], k * step);
        exact c = twiddled(self, x[2 * part], 2 * k * step);
        exact d = twiddled(self, x[3 * part], 3 * k * step);
        exact even = plus(x[0], c);
        exact odd = plus(b, d);
        x[2 * part] = minus(even, odd);
        exact difference = minus(x[0], c);
        x[0] = plus(even, odd);
        exact turned = {self->sign * (d.im - b.im), self->sign * (b.re - d.re)};
        x[part] = plus(difference, turned);
        x[3 * part] = minus(difference, turned);
    }
}

static void combine(const axis *self, exact *x, int64_t radix, int64_t part, int64_t step) {
    exact terms[LARGEST_RADIX];
    for (int64_t k = 0; k < part; k++) {
        for (int64_t j = 0; j < radix; j++)
            terms[j] = twiddled(self, x[j * part + k], j * k * step);
        for (int64_t q = 0; q < radix; q++) {
            exact sum = terms[0];
            for (int64_t j = 1, power = q; j < radix; j++) {
                sum = plus(sum, twiddled(self, terms[j], power * part * step));
                power += power + q < radix ? q : q - radix;
            }
            x[q * part + k] = sum;
        }
    }
}

/* Decimation in time: `out` becomes the transform of every `step`-th element of `in`. */
static void transform_line(const axis *self, exact *out, const exact *in, int64_t length,
                           int64_t step) {
    int64_t radix = next_radix(length);
    if (radix == 0) {
        *out = *in;
        return;
    }
    int64_t part = length / radix;
    for (int64_t j = 0; j < radix; j++) {
        if (part == 1)
            out[j] = in[j * step];
        else
            transform_line(self, out + j * part, in + j * step, part, step * radix);
    }
    if (radix == 4)
        combine_fours(self, out, part, step);
    else if (radix == 2)
        combine_twos(self, out, part, step);
    else
        combine(self, out, radix, part, step);
}

static void transform_tiles(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    axis *self = context;
    int64_t length = self->length;
    int64_t tiles = (self->inner + TILE - 1) / TILE;
    int64_t widest = self->inner < TILE ? self->inner : TILE;
    exact *lines = allocate((widest + 1) * length);
    if (!lines) {
        self->failed = true;
        return;
    }
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t column = tile % tiles * TILE;
        int64_t width = self->inner - column < TILE ? self->inner - column : TILE;
        exact *corner = self->data + tile / tiles * length * self->inner + column;
        for (int64_t j = 0; j < length; j++)
            for (int64_t i = 0; i < width; i++)
                lines[(i + 1) * length + j] = corner[j * self->inner + i];
        for (int64_t i = 0; i < width; i++)
            transform_line(self, lines + i * length, lines + (i + 1) * length, length, 1);
        for (int64_t j = 0; j < length; j++)
            for (int64_t i = 0; i < width; i++)
                corner[j * self->inner + i] = lines[i * length + j];
    }
    free(lines);
}

static fftgen_status by_lines(axis *self) {
    self->table = allocate(self->length);
    if (!self->table || !roots_create(&self->roots, self->length, self->sign))
        return error_no_memory();
    for (int64_t k = 0; k < self->length; k++)
        self->table[k] = root(&self->roots, k);
    int64_t tiles = (self->inner + TILE - 1) / TILE;
    parallel_for(self->outer * tiles, self->length * self->inner / tiles, transform_tiles, self);
    return self->failed ? error_no_memory() : FFTGEN_OK;
}

/* The four-step method: X[k1 + n1 k2] = sum over j2 of w_n2^(j2 k2) w_n^(j2 k1) Y[k1][j2], where
 * Y holds the transforms of the columns of x[j1][j2]. */

static void twiddle_and_transpose(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    const axis *self = context;
    int64_t rows = self->other;
    int64_t columns = self->length / rows;
    for (int64_t first = begin; first < end; first += TILE) {
        for (int64_t k1 = 0; k1 < rows; k1++) {
            for (int64_t line = first; line < end && line < first + TILE; line++) {
                int64_t j2 = line % columns;
                exact twiddle = root(&self->roots, j2 * k1);
                const exact *from =
                    self->data + ((line - j2) * rows + k1 * columns + j2) * self->inner;
                exact *to = self->scratch + (line * rows + k1) * self->inner;
                for (int64_t i = 0; i < self->inner; i++)
                    to[i] = times(from[i], twiddle);
            }
        }
    }
}

static void copy_back(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    const axis *self = context;
    memcpy(self->data + begin, self->scratch + begin, (size_t)(end - begin) * sizeof(exact));
}

static fftgen_status by_four_steps(axis *self, int64_t rows) {
    int64_t columns = self->length / rows;
    int64_t total = self->outer * self->length * self->inner;
    self->other = rows;
    TRY(dft_axis(self->data, self->outer, rows, columns * self->inner, self->sign));
    self->scratch = allocate(total);
    if (!self->scratch || !roots_create(&self->roots, self->length, self->sign))
        return error_no_memory();
    parallel_for(self->outer * columns, rows * self->inner, twiddle_and_transpose, self);
    TRY(dft_axis(self->scratch, self->outer, columns, rows * self->inner, self->sign));
    parallel_for(total, 1, copy_back, self);
    return FFTGEN_OK;
}

/* Bluestein's method: as jk = (j^2 + k^2 - (k - j)^2) / 2, a transform is a product with the chirp
 * w_2n^(j^2), a convolution with its conjugate, and a product with it again. */

static exact chirp(const axis *self, int64_t j) {
    return root(&self->roots, j * j % (2 * self->length));
}

static void chirp_rows(const axis *self, int64_t begin, int64_t end, bool inward) {
    for (int64_t row = begin; row < end; row++) {
        int64_t j = row % self->length;
        exact factor = chirp(self, j);
        exact *plain = self->data + row * self->inner;
        exact *padded = self->scratch + (row / self->length * self->other + j) * self->inner;
        for (int64_t i = 0; i < self->inner; i++) {
            if (inward)
                padded[i] = times(plain[i], factor);
            else
                plain[i] = times(padded[i], factor);
        }
    }
}

static void chirp_inward(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    chirp_rows(context, begin, end, true);
}

static void chirp_outward(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    chirp_rows(context, begin, end, false);
}

static void filter_rows(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    const axis *self = context;
    for (int64_t row = begin; row < end; row++) {
        exact *padded = self->scratch + row * self->inner;
        for (int64_t i = 0; i < self->inner; i++)
            padded[i] = times(padded[i], self->table[row % self->other]);
    }
}

static fftgen_status by_bluestein(axis *self) {
    int64_t padded = 4;
    while (padded < 2 * self->length)
        padded *= 2;
    if (padded / 4 * 3 >= 2 * self->length)
        padded = padded / 4 * 3;
    self->other = padded;
    self->table = allocate(padded);
    self->scratch = allocate(self->outer * padded * self->inner);
    if (!self->table || !self->scratch || !roots_create(&self->roots, 2 * self->length, self->sign))
        return error_no_memory();
    for (int64_t j = 0; j < self->length; j++) {
        exact factor = chirp(self, j);
        self->table[j] = (exact){factor.re / padded, -factor.im / padded};
        self->table[(padded - j) % padded] = self->table[j];
    }
    TRY(dft_axis(self->table, 1, padded, 1, -1));
    parallel_for(self->outer * self->length, self->inner, chirp_inward, self);
    TRY(dft_axis(self->scratch, self->outer, padded, self->inner, -1));
    parallel_for(self->outer * padded, self->inner, filter_rows, self);
    TRY(dft_axis(self->scratch, self->outer, padded, self->inner, 1));
    parallel_for(self->outer * self->length, self->inner, chirp_outward, self);
    return FFTGEN_OK;
}

/* The largest divisor that is at most the square root. */
static int64_t middle_divisor(int64_t length) {
    int64_t best = 1;
    for (int64_t divisor = 2; divisor * divisor <= length; divisor++)
        if (length % divisor == 0)
            best = divisor;
    return best;
}

fftgen_status dft_axis(exact *data, int64_t outer, int64_t length, int64_t inner, int sign) {
    if (length <= 1 || outer <= 0 || inner <= 0)
        return FFTGEN_OK;
    axis self = {.data = data, .outer = outer, .length = length, .inner = inner, .sign = sign};
    fftgen_status status;
    if (length <= LONGEST_LINE && is_smooth(length))
        status = by_lines(&self);
    else if (length > LONGEST_LINE && middle_divisor(length) > 1)
        status = by_four_steps(&self, middle_divisor(length));
    else
        status = by_bluestein(&self);
    free(self.roots.fine);
    free(self.table);
    free(self.scratch);
    return status;
}
