/* Solves Poisson's equation, laplacian(u) = f, in a channel with another boundary condition along
 * each axis, and checks the answer.
 *
 *     cc poisson.c $(pkg-config --cflags --libs fftgen) -lm
 *
 * Each axis takes the transform whose waves meet its condition. The second difference only scales
 * such a wave, so the solver is a transform, a division that is fused onto its store, and the
 * inverse transform.
 *
 *     axis  condition                                             kind  wave k turns, per point, by
 *     x     u = 0, one step beyond each end (Dirichlet)           dst1  pi (k + 1) / (n + 1)
 *     y     du/dy = 0, half a step beyond each end (Neumann)      dct2  pi k / n
 *     z     periodic                                              dht   2 pi k / n
 */
#include "example.h"

#include <fftgen.h>

#define GRID "dst1,dct2,dht f32 15x12x16 norm=backward"
enum { NX = 15, NY = 12, NZ = 16 };

static float field[NX][NY][NZ];
static float waves[NX][NY][NZ];
static float factors[NX][NY][NZ];

/* The solution, at the grid's points and one step beyond them. The points are 1 apart. */
static double solution(int x, int y, int z) {
    if (x < 0 || x == NX)
        return 0;
    y = y < 0 ? 0 : y;
    y = y == NY ? NY - 1 : y;
    z = (z + NZ) % NZ;
    return sin(0.3 * x + 0.02 * y * z) + 0.1 * y;
}

static double laplacian(int x, int y, int z) {
    return solution(x - 1, y, z) + solution(x + 1, y, z) + solution(x, y - 1, z) +
           solution(x, y + 1, z) + solution(x, y, z - 1) + solution(x, y, z + 1) -
           6 * solution(x, y, z);
}

/* What the second difference multiplies a wave by, if that turns by pi * `turn` for each point. */
static double eigenvalue(double turn) {
    return 2 * cos(acos(-1) * turn) - 2;
}

static void make_data(void) {
    for (int x = 0; x < NX; x++) {
        for (int y = 0; y < NY; y++) {
            for (int z = 0; z < NZ; z++) {
                double sum = eigenvalue((x + 1.0) / (NX + 1)) + eigenvalue((double)y / NY) +
                             eigenvalue(2.0 * z / NZ);
                factors[x][y][z] = (float)(1 / sum);
                field[x][y][z] = (float)laplacian(x, y, z);
            }
        }
    }
}

/* Compares the field with the solution, and gives main's status. */
static int check_field(void) {
    double error = 0;
    double size = 0;
    for (int x = 0; x < NX; x++) {
        for (int y = 0; y < NY; y++) {
            for (int z = 0; z < NZ; z++) {
                error = hypot(error, field[x][y][z] - solution(x, y, z));
                size = hypot(size, solution(x, y, z));
            }
        }
    }
    printf("%s: relative error %.1e\n", GRID, error / size);
    return error / size < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(void) {
    make_data();
    fftgen_device *device = NULL;
    fftgen_plan *forward = NULL;
    fftgen_plan *backward = NULL;
    CHECK(fftgen_device_open(NULL, &device));
    CHECK(fftgen_plan_create(device, GRID " store=multiply", NULL, &forward));
    CHECK(fftgen_plan_create(device, GRID " inverse", NULL, &backward));

    fftgen_extra factor = {.name = "out_factor", .buffer = {factors, 0, 0}};
    CHECK(fftgen_execute_host_with(forward, field, waves, &factor, 1));
    CHECK(fftgen_execute_host(backward, waves, field));

    fftgen_plan_destroy(forward);
    fftgen_plan_destroy(backward);
    fftgen_device_close(device);
    return check_field();
}
