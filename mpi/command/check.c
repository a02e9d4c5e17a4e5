/* Checking a grid of any size, with no transform of the whole on the host. The input is a product
 * u(x) v(y) w(z) of random vectors, so each rank knows every point of the exact output from the
 * three vectors' transforms. They have so few bits that the product needs no rounding. */
#include "mpi/command/command.h"
#include "tune/dft.h"
#include "tune/reference.h"
#include "tune/stored.h"

#include <math.h>
#include <stdlib.h>

#define POOLED_POINTS 4096

typedef struct {
    exact *in[AXES];
    exact *out[AXES];
    void *host; /* holds either box */
} factors;

static exact times(exact a, exact b) {
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* An odd multiple of 2^-bits between -1 and 1. */
static long double short_random(uint64_t counter, int bits) {
    return ldexpl((long double)(random_bits(counter) >> (63 - bits) | 1), -bits) - 1;
}

/* c2r gives the real part of an inverse transform in which paired frequencies count twice. */
static fftgen_status draw(const request *asked, uint64_t seed, int axis, factors *self) {
    int64_t length = asked->lengths[axis];
    int bits = asked->point_bytes == 8 ? 7 : 16;
    for (int64_t i = 0; i < length; i++) {
        uint64_t counter = ((seed * AXES + (uint64_t)axis) << 32) + 2 * (uint64_t)i;
        exact point = {short_random(counter, bits),
                       asked->is_real_in ? 0 : short_random(counter + 1, bits)};
        long double weight = axis == 0 ? asked->scale : 1;
        if (asked->is_real_out && axis == asked->dims - 1 && i != 0 && 2 * i != length)
            weight = 2 * i < length ? 2 : 0;
        self->in[axis][i] = point;
        self->out[axis][i] = (exact){weight * point.re, weight * point.im};
    }
    return dft_axis(self->out[axis], 1, length, 1, asked->inverse ? 1 : -1);
}

static void put(void *array, int64_t index, bool is_single, long double value) {
    if (is_single)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = (double)value;
}

static void add_error(const void *array, int64_t index, bool is_single, long double value,
                      long double sums[2]) {
    long double found = is_single ? ((const float *)array)[index] : ((const double *)array)[index];
    sums[0] += (found - value) * (found - value);
    sums[1] += value * value;
}

/* Fills the box with the vectors' product or, given `sums`, compares it with that. */
static void visit(const fftgen_mpi_box *part, exact *const vectors[AXES], void *array,
                  long double *sums) {
    int scalars = part->is_complex ? 2 : 1;
    bool is_single = part->element_bytes == 4 * scalars;
    for (int64_t row = 0; row < part->count[0] * part->count[1]; row++) {
        int64_t x = row / part->count[1];
        int64_t y = row % part->count[1];
        exact outer = times(vectors[0][part->start[0] + x], vectors[1][part->start[1] + y]);
        for (int64_t z = 0; z < part->count[2]; z++) {
            exact point = times(outer, vectors[2][part->start[2] + z]);
            int64_t at = scalars * (x * part->stride[0] + y * part->stride[1] + z);
            for (int i = 0; i < scalars; i++) {
                if (sums)
                    add_error(array, at + i, is_single, i ? point.im : point.re, sums);
                else
                    put(array, at + i, is_single, i ? point.im : point.re);
            }
        }
    }
}

static int64_t box_bytes(const fftgen_mpi_box *part) {
    return part->count[0] * part->stride[0] * part->element_bytes;
}

static fftgen_status write_input(const attempt *self, uint64_t seed, factors *known) {
    for (int axis = 0; axis < AXES; axis++)
        TRY(draw(&self->plan->request, seed, axis, known));
    int64_t bytes = box_bytes(&self->from);
    visit(&self->from, known->in, known->host, NULL);
    return bytes ? fftgen_buffer_write(self->plan->device, self->in, known->host, bytes)
                 : FFTGEN_OK;
}

static fftgen_status add_round(const attempt *self, uint64_t seed, factors *known,
                               long double sums[2]) {
    TRY(agree_on_status(MPI_COMM_WORLD, write_input(self, seed, known)));
    TRY(fftgen_mpi_execute(self->plan, self->in, self->out));
    int64_t bytes = box_bytes(&self->to);
    TRY(agree_on_status(
        MPI_COMM_WORLD,
        bytes ? fftgen_buffer_read(self->plan->device, self->out, known->host, bytes) : FFTGEN_OK));
    visit(&self->to, known->out, known->host, sums);
    return FFTGEN_OK;
}

static fftgen_status measure_error(attempt *self, factors *known) {
    const request *asked = &self->plan->request;
    long double sums[2] = {0, 0};
    int64_t points = asked->shape[0] * asked->shape[1] * asked->shape[2];
    for (int64_t round = 0; round * points < POOLED_POINTS; round++)
        TRY(add_round(self, (uint64_t)round, known, sums));
    double mine[2] = {(double)sums[0], (double)sums[1]};
    double all[2] = {0, 0};
    TRY(MPI_CALL(MPI_Allreduce, mine, all, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    reference_sums pooled = {.error = all[0], .signal = all[1], .points = points};
    problem parsed;
    TRY(problem_parse(asked->problem, &parsed));
    self->error = reference_error(&pooled);
    self->bound = reference_bound(&parsed, &pooled);
    return FFTGEN_OK;
}

fftgen_status attempt_check(attempt *self) {
    const int64_t *lengths = self->plan->request.lengths;
    int64_t total = lengths[0] + lengths[1] + lengths[2];
    exact *vectors = calloc(2 * (size_t)total, sizeof *vectors);
    factors known = {
        .host = calloc((size_t)greatest(box_bytes(&self->from), box_bytes(&self->to)) + 1, 1)};
    bool has_memory = vectors && known.host;
    fftgen_status status =
        agree_on_status(MPI_COMM_WORLD, has_memory ? FFTGEN_OK : error_no_memory());
    if (has_memory && status == FFTGEN_OK) {
        for (int axis = 0; axis < AXES; axis++) {
            known.in[axis] = axis ? known.in[axis - 1] + lengths[axis - 1] : vectors;
            known.out[axis] = known.in[axis] + total;
        }
        status = measure_error(self, &known);
    }
    free(vectors);
    free(known.host);
    return status;
}
