/* Holds --extra against what a problem takes. */
#include "cli/run/extras.h"

#include "cli/arrays/npy.h"
#include "cli/run/losses.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static fftgen_status check_form(const fftgen_extra *extra, const char *file,
                                fftgen_extra_type type) {
    if ((type == FFTGEN_EXTRA_BUFFER) != (file != NULL))
        return error_set(FFTGEN_INVALID, "the extra '%s' is %s", extra->name,
                         file ? "a number, not an array" : "an array, not a number");
    if (type == FFTGEN_EXTRA_INTEGER && extra->real != (double)extra->integer)
        return error_set(FFTGEN_INVALID, "the extra '%s' is a whole number", extra->name);
    return FFTGEN_OK;
}

const char *extras_file(const arguments *given, const char *name) {
    int index = arguments_find_extra(given, name);
    return index >= 0 ? given->extra_files[index] : NULL;
}

/* The lengths over 1, which are all that tell how the numbers are arranged. */
static shape_text long_axes(const int64_t *lengths, int rank) {
    int64_t kept[ARRAY_DIMS];
    int count = 0;
    for (int dim = 0; dim < rank; dim++) {
        if (lengths[dim] != 1)
            kept[count++] = lengths[dim];
    }
    return shape_print(kept, count);
}

/* A function declares only a count of elements. The built-in ones take a factor for each point of a
 * side, in each of their rows, so theirs is a plain list, or else has that shape. */
static fftgen_status check_factor(const array *file, const char *path,
                                  const fftgen_extra_info *info, const task *taker) {
    shape_text found = long_axes(file->shape, file->rank);
    shape_text wanted = long_axes(info->shape, info->dims);
    if (taker->has_own_functions || !strchr(found.text, 'x') ||
        strcmp(found.text, wanted.text) == 0)
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID, "%s has the shape %s, which is not the %s that '%s' takes%s",
                     path, shape_print(file->shape, file->rank).text,
                     shape_print(info->shape, info->dims).text, info->name,
                     file->rank > info->dims
                         ? ": for factors that vary along the batch, give rows, as in multiply:8"
                         : "");
}

/* Where the problem's batch has one dimension, it stands for all those of the file. Rows that
 * repeat along it must then follow the last of them, or be one for each transform. */
static fftgen_status check_rows(const fftgen_extra_info *info, const fitting *fitted) {
    const task *taker = &fitted->task;
    int file_dims = fitted->source.rank - taker->info.rank;
    if (info->dims != taker->info.rank + 1 + (taker->info.hop > 0) || taker->in.batch_dims > 1 ||
        file_dims == 0)
        return FFTGEN_OK;
    int64_t rows = info->shape[0];
    int64_t last = fitted->source.shape[file_dims - 1];
    if (last % rows == 0 || rows == array_count(&fitted->source, file_dims))
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID,
                     "the %" PRId64
                     " rows of '%s' do not fit the input's batch of %s: give that as "
                     "--batch, and rows for each of its dimensions, as in multiply:8x1",
                     rows, info->name, shape_print(fitted->source.shape, file_dims).text);
}

static fftgen_status convert(const array *from, const char *path, const fftgen_extra_info *info,
                             extra_list *self, fftgen_buffer *to) {
    int64_t count = array_count(from, from->rank);
    if (from->type.is_complex && !info->is_complex)
        return error_set(FFTGEN_INVALID, "%s is complex, but the extra '%s' is real", path,
                         info->name);
    if (from->rank == 0 || count == 0)
        return error_set(FFTGEN_INVALID, "%s has no axis, or no elements", path);
    if (info->bytes > 0 && count * info->element_bytes != info->bytes)
        return error_set(FFTGEN_INVALID,
                         "%s has %" PRId64 " elements, but the extra '%s' takes %" PRId64, path,
                         count, info->name, info->bytes / info->element_bytes);
    number_type type = number_type_of(info->scalar, info->is_complex);
    array dense;
    TRY(check_range(from, path, type));
    TRY(array_duplicate(from, type, &dense));
    *to = (fftgen_buffer){dense.data, 0, count * info->element_bytes};
    self->has_non_finite |= !range_is_finite(array_find_range(&dense));
    return FFTGEN_OK;
}

/* A convolution's spectrum is open already, and has been paired with the signals. */
static fftgen_status read_buffer(const char *path, const fftgen_extra_info *info,
                                 const fitting *fitted, extra_list *self, fftgen_buffer *buffer) {
    if (fitted->task.info.channels > 0 && strcmp(info->name, SPECTRUM) == 0)
        return convert(&fitted->filters, path, info, self, buffer);
    npy_file file = {0};
    fftgen_status status = npy_open(path, &file);
    if (status == FFTGEN_OK)
        status = check_factor(&file.array, path, info, &fitted->task);
    if (status == FFTGEN_OK)
        status = check_rows(info, fitted);
    if (status == FFTGEN_OK)
        status = convert(&file.array, path, info, self, buffer);
    npy_close(&file);
    return status;
}

static fftgen_status find_info(const fftgen_plan *plan, const char *name, fftgen_extra_info *info) {
    const char *names[MOST_EXTRAS + 1] = {NULL};
    for (size_t i = 0; i < fftgen_plan_extra_count(plan) && i < MOST_EXTRAS; i++) {
        TRY(fftgen_plan_extra(plan, i, info));
        if (strcmp(info->name, name) == 0)
            return FFTGEN_OK;
        names[i] = info->name;
    }
    if (!names[0])
        return error_set(FFTGEN_INVALID, "the problem takes no extra, such as '%s'", name);
    int index = 0;
    TRY(fftgen_word_find("extra", name, names, &index));
    /* The name differs only in case, which matters in Lua. */
    return error_set(FFTGEN_INVALID, "unknown extra '%s'; did you mean '%s'?", name, names[index]);
}

static fftgen_status expect_given(const arguments *given, const fftgen_extra_info *info,
                                  bool is_spectrum) {
    bool is_given = arguments_find_extra(given, info->name) >= 0;
    if (is_spectrum && is_given == (given->filter != NULL))
        return error_set(FFTGEN_INVALID,
                         "give either --filter FILE.npy or --extra spectrum=FILE.npy");
    if (!is_spectrum && !is_given && !info->has_default)
        return error_set(FFTGEN_INVALID, "the problem needs --extra %s=%s", info->name,
                         info->type == FFTGEN_EXTRA_BUFFER ? "FILE.npy" : "NUMBER");
    return FFTGEN_OK;
}

fftgen_status extras_read(const arguments *given, const fitting *fitted, const fftgen_plan *plan,
                          extra_list *self) {
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    for (size_t i = 0; i < given->options.extra_count; i++) {
        fftgen_extra *extra = &self->items[self->count++];
        *extra = given->extras[i];
        TRY(find_info(plan, extra->name, &info));
        TRY(check_form(extra, given->extra_files[i], info.type));
        if (given->extra_files[i])
            TRY(read_buffer(given->extra_files[i], &info, fitted, self, &extra->buffer));
        self->has_non_finite |= !isfinite(extra->real);
    }
    for (size_t i = 0; i < fftgen_plan_extra_count(plan); i++) {
        TRY(fftgen_plan_extra(plan, i, &info));
        TRY(expect_given(given, &info,
                         fftgen_plan_filter_problem(plan) && strcmp(info.name, SPECTRUM) == 0));
    }
    return FFTGEN_OK;
}

void extras_free(extra_list *self) {
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i].buffer.handle);
    self->count = 0;
}

typedef struct {
    const arguments *given;
    fftgen_status status;
} number_check;

static void check_number(number_check *self, const char *name, fftgen_extra_type type) {
    int index = arguments_find_extra(self->given, name);
    if (index >= 0 && self->status == FFTGEN_OK)
        self->status = check_form(&self->given->extras[index], NULL, type);
}

static void check_declared(void *context, const fftgen_extra_info *info) {
    check_number(context, info->name, info->type);
}

/* An --extra that this problem does not know may be for another row of the list. */
fftgen_status extras_check_numbers(const arguments *given, const char *words) {
    if (given->options.extra_count == 0)
        return FFTGEN_OK;
    number_check check = {given, FFTGEN_OK};
    fftgen_problem_info info = FFTGEN_PROBLEM_INFO_INIT;
    TRY(fftgen_problem_describe(words, &info));
    TRY(fftgen_functions_describe(words, NULL, check_declared, &check, NULL));
    for (size_t i = 0; i < info.argument_count; i++)
        check_number(&check, info.arguments[i], FFTGEN_EXTRA_INTEGER);
    return check.status;
}
