/* Checking a grid of any size, with no transform of the whole on the host. The input is a product
 * u(x) v(y) w(z) of random vectors, so each rank knows every point of the exact output from the
 * three vectors' transforms. They have so few bits that the product needs no rounding. */
#include "fftgen-tools.h"
#include "format/support/error.h"
#include "mpi/command/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AXES 3 /* a grid of two has a third of length 1 */
#define POOLED_POINTS 4096

typedef fftgen_exact exact;

typedef struct {
    int64_t lengths[AXES];
    exact *in[AXES];
    exact *out[AXES];
    unsigned short random_state[3]; /* the same on every rank */
    void *host;                     /* holds either box */
} factors;

/* Sums of squares. */
typedef struct {
    long double error;
    long double signal;
} power_sums;

static exact times(exact a, exact b) {
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* An odd multiple of 2^-bits between -1 and 1. nrand48 gives 31 bits. */
static long double short_random(factors *self, int bits) {
    long odd = nrand48(self->random_state) >> (30 - bits) | 1;
    return ldexpl((long double)odd, -bits) - 1;
}

/* c2r gives the real part of an inverse transform in which each frequency that has a mirror image
 * counts twice, and the images, which are not stored, not at all. */
static long double half_spectrum_weight(int64_t frequency, int64_t length) {
    if (frequency == 0 || 2 * frequency == length)
        return 1;
    return 2 * frequency < length ? 2 : 0;
}

/* Makes one axis's vector and its transform. The first one carries the norm. */
static fftgen_status draw(const attempt *tried, int axis, factors *self) {
    const fftgen_problem_info *problem = &tried->problem;
    int64_t length = self->lengths[axis];
    int bits = strcmp(problem->precision, "f32") == 0 ? 7 : 16;
    for (int64_t i = 0; i < length; i++) {
        exact point = {short_random(self, bits), 0};
        if (tried->from.is_complex)
            point.im = short_random(self, bits);
        long double weight = axis == 0 ? problem->scale : 1;
        if (!tried->to.is_complex && axis == problem->rank - 1)
            weight = half_spectrum_weight(i, length);
        self->in[axis][i] = point;
        self->out[axis][i] = (exact){weight * point.re, weight * point.im};
    }
    return fftgen_exact_transform(self->out[axis], length, problem->inverse);
}

static void put(void *array, int64_t index, bool is_single, long double value) {
    if (is_single)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = (double)value;
}

static void add_error(const void *array, int64_t index, bool is_single, long double value,
                      power_sums *sums) {
    long double found = is_single ? ((const float *)array)[index] : ((const double *)array)[index];
    sums->error += (found - value) * (found - value);
    sums->signal += value * value;
}

/* Fills the box with the vectors' product or, given `sums`, compares it with that. */
static void visit(const fftgen_mpi_box *part, exact *const vectors[AXES], void *array,
                  power_sums *sums) {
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

static fftgen_status write_input(const attempt *self, factors *known) {
    for (int axis = 0; axis < AXES; axis++)
        TRY(draw(self, axis, known));
    int64_t bytes = box_bytes(&self->from);
    visit(&self->from, known->in, known->host, NULL);
    return bytes ? fftgen_buffer_write(self->device, self->in, known->host, bytes) : FFTGEN_OK;
}

static fftgen_status read_output(const attempt *self, factors *known) {
    int64_t bytes = box_bytes(&self->to);
    return bytes ? fftgen_buffer_read(self->device, self->out, known->host, bytes) : FFTGEN_OK;
}

/* A small grid is transformed several times, so that the error is measured over enough points. */
static fftgen_status measure_error(attempt *self, factors *known) {
    const fftgen_mpi_box *spectrum = self->to.is_complex ? &self->to : &self->from;
    int64_t points = 1;
    for (int axis = 0; axis < spectrum->dims; axis++)
        points *= spectrum->shape[axis];
    power_sums sums = {0, 0};
    for (int64_t pooled = 0; pooled < POOLED_POINTS; pooled += points) {
        TRY(fftgen_mpi_agree(MPI_COMM_WORLD, write_input(self, known)));
        TRY(fftgen_mpi_execute(self->plan, self->in, self->out));
        TRY(fftgen_mpi_agree(MPI_COMM_WORLD, read_output(self, known)));
        visit(&self->to, known->out, known->host, &sums);
    }
    double mine[2] = {(double)sums.error, (double)sums.signal};
    double all[2] = {0, 0};
    TRY(mpi_outcome(MPI_Allreduce(mine, all, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD)));
    self->error = all[0] == 0 ? 0 : sqrt(all[0] / all[1]);
    return fftgen_error_bound(self->info.problem, &self->bound);
}

fftgen_status attempt_check(attempt *self) {
    factors known = {.random_state = {1, 2, 3}};
    bool has_memory = true;
    for (int axis = 0; axis < AXES; axis++) {
        known.lengths[axis] = axis < self->problem.rank ? self->problem.shape[axis] : 1;
        known.in[axis] = calloc((size_t)known.lengths[axis], sizeof(exact));
        known.out[axis] = calloc((size_t)known.lengths[axis], sizeof(exact));
        has_memory = has_memory && known.in[axis] && known.out[axis];
    }
    int64_t in_bytes = box_bytes(&self->from);
    int64_t out_bytes = box_bytes(&self->to);
    known.host = calloc((size_t)(in_bytes > out_bytes ? in_bytes : out_bytes) + 1, 1);
    has_memory = has_memory && known.host;
    fftgen_status status =
        fftgen_mpi_agree(MPI_COMM_WORLD, has_memory ? FFTGEN_OK : error_no_memory());
    if (has_memory && status == FFTGEN_OK)
        status = measure_error(self, &known);
    for (int axis = 0; axis < AXES; axis++) {
        free(known.in[axis]);
        free(known.out[axis]);
    }
    free(known.host);
    return status;
}
