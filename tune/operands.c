/* Invents the operands of a launch. */
#include "tune/operands.h"

#include "tune/definitions.h"
#include "tune/stored.h"

#include <stdlib.h>

static fftgen_status add_buffer(operands *self, const char *name, int64_t count, int element,
                                void **data) {
    *data = malloc((size_t)(count * element) + 1);
    if (!*data)
        return error_set(FFTGEN_NO_MEMORY, "out of host memory for %lld elements of '%s'",
                         (long long)count, name);
    self->items[self->count++] = (operand){name, *data, count * element, element};
    return FFTGEN_OK;
}

/* A real filter's spectrum keeps the first half of each row. */
static fftgen_status add_spectrum(operands *self, const problem *bound, const exact *spectrum) {
    const problem_filter *filter = &bound->filter;
    int64_t row = filter->period[bound->rank - 1];
    int64_t kept = bound->in.is_complex ? row : row / 2 + 1;
    int64_t count = filter->channels * shape_points(bound->rank - 1, filter->period) * kept;
    scalar_type type = problem_arithmetic(bound);
    void *data;
    TRY(add_buffer(self, "spectrum", count, 2 * scalar_bytes(type), &data));
    for (int64_t i = 0; i < count; i++) {
        exact value = spectrum[i / kept * row + i % kept];
        scalar_write(type, data, 2 * i, value.re);
        scalar_write(type, data, 2 * i + 1, value.im);
    }
    return FFTGEN_OK;
}

static fftgen_status add_filter(operands *self, const problem *bound, uint64_t seed) {
    int64_t count = bound->filter.channels * shape_points(bound->rank, bound->filter.shape);
    scalar_type type = bound->precision;
    TRY(exact_allocate(count, &self->filter));
    for (int64_t i = 0; i < count; i++) {
        uint64_t counter = seed + 2 * (uint64_t)i;
        self->filter[i].re = scalar_round(type, random_scalar(type, counter));
        if (bound->in.is_complex)
            self->filter[i].im = scalar_round(type, random_scalar(type, counter + 1));
    }
    exact *spectrum = NULL;
    fftgen_status status = filter_spectrum(bound, self->filter, &spectrum);
    if (status == FFTGEN_OK)
        status = add_spectrum(self, bound, spectrum);
    free(spectrum);
    return status;
}

fftgen_status operands_create(operands *self, const problem *bound, uint64_t seed) {
    *self = (operands){0};
    return problem_is_convolution(bound) ? add_filter(self, bound, random_bits(~seed)) : FFTGEN_OK;
}

void operands_free(operands *self) {
    for (int i = 0; i < self->count; i++)
        free(self->items[i].data);
    free(self->filter);
    *self = (operands){0};
}
