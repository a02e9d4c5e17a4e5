/* Invents the operands of a launch. */
#include "check/operands.h"

#include "check/definitions.h"
#include "check/scalars.h"

#include <stdlib.h>
#include <string.h>

static fftgen_status add_buffer(operands *self, const char *name, int64_t count, int element,
                                void **data) {
    *data = malloc((size_t)(count * element) + 1);
    if (!*data)
        return error_set(FFTGEN_NO_MEMORY, "out of host memory for %lld elements of '%s'",
                         (long long)count, name);
    self->element_bytes[self->buffer_count++] = element;
    self->extras[self->extra_count++] =
        (fftgen_extra){.name = name, .buffer = {*data, 0, count * element}};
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

static fftgen_status copy_buffer(operands *self, const ir_extra *wanted, fftgen_buffer given) {
    int element = wanted->lanes * scalar_bytes(wanted->type);
    int64_t count = (given.bytes - given.offset) / element;
    if (!given.handle || count < 1 || count < wanted->count)
        return error_set(FFTGEN_INVALID, "the extra '%s' needs host memory of %lld bytes or more",
                         wanted->name, (long long)(wanted->count ? wanted->count : 1) * element);
    void *data;
    TRY(add_buffer(self, wanted->name, count, element, &data));
    memcpy(data, (const char *)given.handle + given.offset, (size_t)(count * element));
    return FFTGEN_OK;
}

/* A buffer of no stated size gets an element for each of a transform's `points`. */
static fftgen_status invent_buffer(operands *self, const ir_extra *wanted, int64_t points,
                                   uint64_t seed) {
    int64_t count = wanted->count ? wanted->count : points;
    void *data;
    TRY(add_buffer(self, wanted->name, count, wanted->lanes * scalar_bytes(wanted->type), &data));
    for (int64_t i = 0; i < count * wanted->lanes; i++)
        scalar_write(wanted->type, data, i, random_scalar(wanted->type, seed + (uint64_t)i));
    return FFTGEN_OK;
}

static const ir_extra *declared_extras(const operands *self) {
    return self->functions ? functions_extras(self->functions) : NULL;
}

static fftgen_status add_wanted(operands *self, const problem *bound, const check_options *options,
                                const ir_extra *wanted, uint64_t seed) {
    const fftgen_extra *given = extra_find(options->extras, options->extra_count, wanted->name);
    return given ? copy_buffer(self, wanted, given->buffer)
                 : invent_buffer(self, wanted, shape_points(bound->rank, bound->shape), seed);
}

static fftgen_status add_buffers(operands *self, const problem *bound,
                                 const check_options *options) {
    uint64_t seed = random_bits(~options->seed);
    if (problem_is_convolution(bound))
        TRY(add_filter(self, bound, seed));
    if (bound->sum == SUM_WINDOW) {
        static const char name[] = "sum_window";
        ir_extra window = {.name = "sum_window",
                           .type = problem_arithmetic(bound),
                           .lanes = 1,
                           .count = problem_frame_length(bound)};
        TRY(add_wanted(self, bound, options, &window, random_bits(seed + 1)));
        self->extras[self->extra_count - 1].name = name; /* which outlasts that description */
    }
    for (const ir_extra *wanted = declared_extras(self); wanted; wanted = wanted->next) {
        if (wanted->kind != IR_EXTRA_BUFFER)
            continue;
        seed = random_bits(seed);
        TRY(add_wanted(self, bound, options, wanted, seed));
    }
    return FFTGEN_OK;
}

/* Invented numbers are small and positive, which most formulas can take. */
static void add_scalars(operands *self, const check_options *options) {
    for (size_t i = 0; i < options->extra_count; i++)
        if (!extra_find(self->extras, self->buffer_count, options->extras[i].name))
            self->extras[self->extra_count++] = options->extras[i];
    uint64_t bits = options->seed;
    for (const ir_extra *wanted = declared_extras(self); wanted; wanted = wanted->next) {
        bits = random_bits(bits);
        if (!wanted->has_default && !extra_find(self->extras, self->extra_count, wanted->name))
            self->extras[self->extra_count++] =
                (fftgen_extra){.name = wanted->name,
                               .integer = 1 + (int64_t)(bits % 3),
                               .real = 0.5 + (double)(bits % 1024) / 1024};
    }
}

fftgen_status operands_create(operands *self, const problem *bound, const check_options *options) {
    *self = (operands){0};
    memcpy(self->batch, bound->batch, sizeof self->batch);
    self->extras = calloc(OPERANDS_BUFFERS + options->extra_count, sizeof *self->extras);
    if (!self->extras)
        return error_no_memory();
    if (bound->in.functions[0] || bound->out.functions[0])
        TRY(functions_open(bound, options->functions, &self->functions));
    TRY(add_buffers(self, bound, options));
    add_scalars(self, options);
    return FFTGEN_OK;
}

void operands_free(operands *self) {
    for (size_t i = 0; i < self->buffer_count; i++)
        free(self->extras[i].buffer.handle);
    free(self->extras);
    free(self->filter);
    functions_close(self->functions);
    *self = (operands){0};
}

bool operands_tell_items_apart(const operands *self) {
    return self->functions && (functions_read_batch(self->functions, FUNCTIONS_LOAD) ||
                               functions_read_batch(self->functions, FUNCTIONS_STORE));
}
