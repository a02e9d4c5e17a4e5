/* Checks for numbers that a conversion would lose. Rounding to the type of the arithmetic is not
 * counted as a loss, since the transform rounds by as much. */
#include "cli/run/losses.h"

#include "format/support/error.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool holds_every_value(number_type type, number_type of) {
    if (type.family == of.family)
        return type.bytes >= of.bytes;
    return type.bytes > of.bytes && (number_is_integer(of) || !number_is_integer(type));
}

static double least_normal(number_type type) {
    return type.family == FAMILY_FLOAT && type.bytes == 2 ? 0x1p-14 : FLT_MIN;
}

fftgen_status check_range(const array *file, const char *what, number_type type) {
    if (number_is_integer(type) || type.bytes == 8 || holds_every_value(type, file->type))
        return FFTGEN_OK;
    double peak = array_find_range(file).peak;
    unsigned char stored[sizeof(double)];
    number_write(type, stored, peak);
    if (isinf(number_read(type, stored)))
        return error_set(FFTGEN_INVALID, "%s reaches %g, which overflows %s", what, peak,
                         number_type_name(type));
    double example = 0;
    if (peak < least_normal(type) && array_find_inexact(file, type, &example))
        return error_set(FFTGEN_INVALID, "%s reaches only %g, which underflows %s", what, peak,
                         number_type_name(type));
    return FFTGEN_OK;
}

static bool is_narrow(const char *type, const task *self) {
    number_type stored = number_type_of(type, false);
    return number_is_integer(stored) ||
           stored.bytes < number_type_of(self->info.arithmetic, false).bytes;
}

/* The word that sets a side's type: `own_word`, unless the type just follows the precision. */
static const char *word_for_type(const char *type, const char *own_word, const task *self) {
    return strcmp(type, self->info.precision) == 0 ? "precision" : own_word;
}

static bool is_said(const char *type, const char *own_word, const word_set *said) {
    return word_set_says(said, own_word, type) || word_set_says(said, "precision", type);
}

static fftgen_status check_conversion(const array *file, const char *what, const char *name,
                                      const task *self, const word_set *said) {
    number_type type = number_type_of(name, false);
    double example = 0;
    if (is_narrow(name, self) && !is_said(name, "in-type", said) &&
        !holds_every_value(type, file->type) && array_find_inexact(file, type, &example))
        return error_set(FFTGEN_INVALID,
                         "the bundle takes %s as %s, which cannot hold its %g: give --%s %s to "
                         "round it",
                         what, name, example, word_for_type(name, "in-type", self), name);
    return check_range(file, what, type);
}

fftgen_status check_input(const run_request *asked, const task *self) {
    const char *name = self->in.type;
    if (number_name_is_packed(name) && !is_said(name, "in-type", &asked->words))
        return error_set(FFTGEN_INVALID,
                         "the bundle takes each byte as a packed complex sample: give --in-type %s "
                         "if the input holds those",
                         name);
    if (number_name_is_packed(name))
        return FFTGEN_OK;
    return check_conversion(&asked->input, "the input", name, self, &asked->words);
}

/* The filter problem takes numbers of the convolution's precision. */
fftgen_status check_filter(const run_request *asked, const task *self) {
    return check_conversion(asked->filter, "the filter", self->info.precision, self, &asked->words);
}

fftgen_status check_output_type(const run_request *asked, const task *self) {
    const char *name = self->out.type;
    const char *files_type = number_type_name(asked->input.type);
    if (!is_narrow(name, self) || is_said(name, "out-type", &asked->words) ||
        (files_type && strcmp(name, files_type) == 0))
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID,
                     "the bundle rounds its result to %s: give --%s %s to accept that", name,
                     word_for_type(name, "out-type", self), name);
}

bool range_is_finite(array_range range) {
    return !range.has_infinity && !range.has_nan;
}

/* The user's own function may mean to give a NaN, or an infinity in the arithmetic's type. */
static bool looks_overflowed(const task *self, const array *result) {
    array_range range = array_find_range(result);
    if (self->has_own_functions)
        return range.has_infinity && is_narrow(self->out.type, self);
    return !range_is_finite(range);
}

static fftgen_status refuse_overflow(const task *self) {
    const fftgen_problem_info *info = &self->info;
    const char *remedy = "scale the input down";
    if (strcmp(self->out.type, "f16") == 0)
        remedy = "use out-type=f32";
    else if (strcmp(info->arithmetic, "f32") == 0)
        remedy = "use the precision f64";
    else if (strcmp(self->out.type, "f64") != 0)
        remedy = "use out-type=f64";
    const char *type = is_narrow(self->out.type, self) ? self->out.type : info->arithmetic;
    if (info->channels > 0)
        return error_set(FFTGEN_WRONG_RESULT, "the result overflows %s: %s", type, remedy);
    const char *dividing = info->inverse ? "backward" : "forward";
    if (strcmp(info->norm, dividing) == 0)
        return error_set(FFTGEN_WRONG_RESULT, "the result overflows %s with norm=%s: %s", type,
                         info->norm, remedy);
    return error_set(
        FFTGEN_WRONG_RESULT,
        "the result overflows %s with norm=%s: %s, or norm=%s, which divides it by the length",
        type, info->norm, remedy, dividing);
}

fftgen_status check_overflow(const task *self, const array *in, const array *out, int64_t count) {
    if (number_is_integer(out->type) || !looks_overflowed(self, out))
        return FFTGEN_OK;
    for (int64_t item = 0; item < count; item++) {
        array input = array_item(in, item, in->rank - self->in.batch_dims);
        array result = array_item(out, item, out->rank - self->out.batch_dims);
        if (looks_overflowed(self, &result) && range_is_finite(array_find_range(&input)))
            return refuse_overflow(self);
    }
    return FFTGEN_OK;
}
