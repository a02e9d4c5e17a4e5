/* Whole grids on the host. */
#include "tests/mpi/grid.h"

#include "tests/support/tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *zeroed(int64_t bytes) {
    void *memory = calloc((size_t)bytes + 1, 1);
    if (!memory)
        tap_bail("out of memory");
    return memory;
}

static int64_t side_bytes(const problem *parsed, const problem_side *side) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(parsed, side, &first, &end);
    return end;
}

void grid_make(const char *words, uint64_t seed, grid *self) {
    char plain[256];
    snprintf(plain, sizeof plain, "%s", words);
    char *in_place = strstr(plain, "in-place");
    if (in_place)
        memset(in_place, ' ', strlen("in-place"));
    *self = (grid){0};
    if (problem_parse(plain, &self->parsed) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    self->in = zeroed(side_bytes(&self->parsed, &self->parsed.in));
    self->out_bytes = (size_t)side_bytes(&self->parsed, &self->parsed.out);
    self->out = zeroed((int64_t)self->out_bytes);
    void *planes[2] = {self->in};
    reference_fill(&self->parsed, seed, false, planes);
    if (reference_transform(&self->parsed, planes, 1, NULL, &self->expected) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
}

/* Where a row of the box starts, in bytes: in the whole grid, and in the rank's array. */
static void locate(const fftgen_mpi_box *part, int64_t row, int64_t *whole, int64_t *own) {
    int64_t x = row / part->count[1];
    int64_t y = row % part->count[1];
    int64_t line = (part->start[0] + x) * part->shape[1] + part->start[1] + y;
    *whole = (line * part->shape[2] + part->start[2]) * part->element_bytes;
    *own = (x * part->stride[0] + y * part->stride[1]) * part->element_bytes;
}

void grid_cut(const grid *self, const fftgen_mpi_box *part, void *array) {
    for (int64_t row = 0, whole = 0, own = 0; row < part->count[0] * part->count[1]; row++) {
        locate(part, row, &whole, &own);
        memcpy((char *)array + own, self->in + whole, (size_t)part->count[2] * part->element_bytes);
    }
}

void grid_paste(grid *self, const fftgen_mpi_box *part, const void *array) {
    for (int64_t row = 0, whole = 0, own = 0; row < part->count[0] * part->count[1]; row++) {
        locate(part, row, &whole, &own);
        memcpy(self->out + whole, (const char *)array + own,
               (size_t)part->count[2] * part->element_bytes);
    }
}

double grid_finish(grid *self, reference_sums *sums) {
    void *planes[2] = {self->out};
    reference_compare(&self->parsed, planes, &self->expected, sums);
    expectation_free(&self->expected);
    free(self->in);
    free(self->out);
    return reference_bound(&self->parsed, sums);
}
