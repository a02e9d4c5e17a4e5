/* Solves Poisson's equation, laplacian(u) = f, on a periodic cube that is spread over MPI ranks,
 * and checks the answer. The spectrum stays transposed, which saves two exchanges.
 *
 *     cc poisson_mpi.c $(pkg-config --cflags --libs fftgen-mpi) -lm -o poisson
 *     mpirun -n 4 ./poisson [DEVICE]
 */
#include <fftgen-mpi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define GRID "48x48x48"

/* A call fails on every rank or on none, so all of them can leave together. */
static void require(fftgen_status status) {
    if (status == FFTGEN_OK)
        return;
    fprintf(stderr, "poisson: %s\n", fftgen_error());
    MPI_Finalize();
    exit(1);
}

static int64_t points_of(const fftgen_mpi_box *box) {
    return box->count[0] * box->count[1] * box->count[2];
}

/* The place in the whole grid of a box's point `at`. */
static int64_t index_of(const fftgen_mpi_box *box, int64_t at, int axis) {
    return box->start[axis] + at / box->stride[axis] % box->count[axis];
}

/* u = sin(x) exp(cos y + cos 2z / 2), whose mean is zero. It gives f as well. */
static double solution(const fftgen_mpi_box *box, int64_t at, double *f) {
    double place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = 2 * PI * (double)index_of(box, at, axis) / (double)box->shape[axis];
    double y = place[1];
    double z = 2 * place[2];
    double u = sin(place[0]) * exp(cos(y) + cos(z) / 2);
    *f = u * (-1 + sin(y) * sin(y) - cos(y) + sin(z) * sin(z) - 2 * cos(z));
    return u;
}

/* The Laplacian multiplies the wave k by -|k|^2. The last axis has no negative frequencies. */
static void invert_laplacian(const fftgen_mpi_box *box, double complex *spectrum) {
    for (int64_t at = 0; at < points_of(box); at++) {
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            int64_t k = index_of(box, at, axis);
            k -= axis < 2 && 2 * k > box->shape[axis] ? box->shape[axis] : 0;
            square += (double)(k * k);
        }
        spectrum[at] = square > 0 ? -spectrum[at] / square : 0;
    }
}

static double solve(fftgen_mpi_plan *forward, fftgen_mpi_plan *backward) {
    fftgen_mpi_box space = FFTGEN_MPI_BOX_INIT;
    fftgen_mpi_box waves = FFTGEN_MPI_BOX_INIT;
    require(fftgen_mpi_plan_boxes(forward, &space, &waves));
    double *field = calloc((size_t)points_of(&space) + 1, sizeof *field);
    double complex *spectrum = calloc((size_t)points_of(&waves) + 1, sizeof *spectrum);
    if (!field || !spectrum)
        abort();
    for (int64_t at = 0; at < points_of(&space); at++)
        solution(&space, at, &field[at]);

    require(fftgen_mpi_execute_host(forward, field, spectrum));
    invert_laplacian(&waves, spectrum);
    require(fftgen_mpi_execute_host(backward, spectrum, field));

    double squares = 0;
    for (int64_t at = 0; at < points_of(&space); at++) {
        double f = 0;
        squares += pow(field[at] - solution(&space, at, &f), 2);
    }
    free(field);
    free(spectrum);
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(squares / (double)(space.shape[0] * space.shape[1] * space.shape[2]));
}

int main(int argc, char **argv) {
    int rank = 0;
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    fftgen_device *device = NULL;
    fftgen_mpi_plan *forward = NULL;
    fftgen_mpi_plan *backward = NULL;
    fftgen_mpi_options options = FFTGEN_MPI_OPTIONS_INIT;
    require(fftgen_mpi_device_open(MPI_COMM_WORLD, argv[1], &device));
    options.order = FFTGEN_MPI_TRANSPOSED_OUT;
    require(fftgen_mpi_plan_create(MPI_COMM_WORLD, device, "r2c f64 " GRID, &options, &forward));
    options.order = FFTGEN_MPI_TRANSPOSED_IN;
    require(fftgen_mpi_plan_create(MPI_COMM_WORLD, device, "c2r f64 " GRID " norm=backward",
                                   &options, &backward));

    double error = solve(forward, backward);
    if (rank == 0)
        printf("the solution's root-mean-square error is %.1e\n", error);

    fftgen_mpi_plan_destroy(forward);
    fftgen_mpi_plan_destroy(backward);
    fftgen_device_close(device);
    MPI_Finalize();
    return error < 1e-13 ? 0 : 1;
}
