/* Views of strided arrays, copies between them, and scans of their values. */
#include "cli/arrays/array.h"

#include "format/support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t array_count(const array *self, int dims) {
    int64_t count = 1;
    for (int dim = 0; dim < dims; dim++)
        count *= self->shape[dim];
    return count;
}

array array_with_rank(const array *self, int rank) {
    array view = *self;
    int added = rank - self->rank;
    for (int dim = 0; added > 0 && dim < rank; dim++) {
        view.shape[dim] = dim < added ? 1 : self->shape[dim - added];
        view.stride[dim] = dim < added ? 0 : self->stride[dim - added];
        view.rank = rank;
    }
    return view;
}

array array_transposed(const array *self, const int *order) {
    array view = *self;
    for (int dim = 0; dim < self->rank; dim++) {
        view.shape[dim] = self->shape[order[dim]];
        view.stride[dim] = self->stride[order[dim]];
    }
    return view;
}

static unsigned char *find_item(const array *self, int64_t item, int axes) {
    int64_t offset = 0;
    for (int dim = self->rank - axes - 1; dim >= 0; dim--) {
        offset += item % self->shape[dim] * self->stride[dim];
        item /= self->shape[dim];
    }
    return self->data + offset;
}

array array_item(const array *self, int64_t item, int axes) {
    array view = {self->type, find_item(self, item, axes), self->imaginary, axes, {0}, {0}};
    memcpy(view.shape, self->shape + self->rank - axes, axes * sizeof *view.shape);
    memcpy(view.stride, self->stride + self->rank - axes, axes * sizeof *view.stride);
    return view;
}

bool array_is_row_major(const array *self) {
    int64_t stride = number_bytes(self->type);
    for (int dim = self->rank - 1; dim >= 0; dim--) {
        if (self->shape[dim] > 1 && self->stride[dim] != stride)
            return false;
        stride *= self->shape[dim];
    }
    return true;
}

/* Files are large, so the usual types are read without a call. */
static inline double read_part(number_type type, const unsigned char *from) {
    if (type.family != FAMILY_FLOAT || type.swapped || type.bytes == 2)
        return number_read(type, from);
    if (type.bytes == sizeof(float)) {
        float single;
        memcpy(&single, from, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, from, sizeof value);
    return value;
}

static bool is_same_type(number_type a, number_type b) {
    return a.family == b.family && a.bytes == b.bytes && a.is_complex == b.is_complex &&
           a.swapped == b.swapped;
}

static void copy_element(const array *to, unsigned char *write, const array *from,
                         const unsigned char *read) {
    if (is_same_type(to->type, from->type)) {
        memcpy(write, read, (size_t)to->type.bytes);
        if (to->type.is_complex)
            memcpy(write + to->imaginary, read + from->imaginary, (size_t)to->type.bytes);
        return;
    }
    number_write(to->type, write, read_part(from->type, read));
    if (to->type.is_complex)
        number_write(to->type, write + to->imaginary,
                     from->type.is_complex ? read_part(from->type, read + from->imaginary) : 0);
}

static bool has_dense_rows(const array *self) {
    return self->stride[self->rank - 1] == number_bytes(self->type) &&
           (!self->type.is_complex || self->imaginary == self->type.bytes);
}

static void copy_axes(const array *to, unsigned char *write, const array *from,
                      const unsigned char *read, int axes) {
    if (axes == 0) {
        copy_element(to, write, from, read);
        return;
    }
    int to_dim = to->rank - axes;
    int from_dim = from->rank - axes;
    int64_t length = to->shape[to_dim];
    if (from->shape[from_dim] < length)
        length = from->shape[from_dim];
    if (axes == 1 && is_same_type(to->type, from->type) && has_dense_rows(to) &&
        has_dense_rows(from)) {
        memcpy(write, read, (size_t)(length * number_bytes(to->type)));
        return;
    }
    for (int64_t i = 0; i < length; i++)
        copy_axes(to, write + i * to->stride[to_dim], from, read + i * from->stride[from_dim],
                  axes - 1);
}

void array_copy(const array *to, int64_t to_item, const array *from, int64_t from_item,
                int64_t count, int axes) {
    for (int64_t i = 0; i < count; i++)
        copy_axes(to, find_item(to, to_item + i, axes), from, find_item(from, from_item + i, axes),
                  axes);
}

fftgen_status array_duplicate(const array *from, number_type type, array *copy) {
    *copy = *from;
    copy->type = type;
    copy->imaginary = type.bytes;
    copy->data = calloc((size_t)array_count(from, from->rank) + 1, (size_t)number_bytes(type));
    if (!copy->data)
        return error_no_memory();
    int64_t stride = number_bytes(type);
    for (int dim = copy->rank - 1; dim >= 0; dim--) {
        copy->stride[dim] = stride;
        stride *= copy->shape[dim];
    }
    array_copy(copy, 0, from, 0, 1, copy->rank);
    return FFTGEN_OK;
}

/* Gets `count` parts that lie `step` bytes apart. Returns false to end the scan. */
typedef bool run_visitor(number_type type, const unsigned char *first, int64_t step, int64_t count,
                         void *context);

static bool scan_from(const array *self, const unsigned char *at, int dim, run_visitor *visit,
                      void *context) {
    if (dim == self->rank - 1) {
        return visit(self->type, at, self->stride[dim], self->shape[dim], context) &&
               (!self->type.is_complex || visit(self->type, at + self->imaginary, self->stride[dim],
                                                self->shape[dim], context));
    }
    for (int64_t i = 0; i < self->shape[dim]; i++) {
        if (!scan_from(self, at + i * self->stride[dim], dim + 1, visit, context))
            return false;
    }
    return true;
}

/* It goes in the order of memory, so that a file that is larger than memory is read once. */
static bool scan(const array *self, run_visitor *visit, void *context) {
    array view = array_with_rank(self, 1);
    int order[ARRAY_DIMS];
    for (int dim = 0; dim < view.rank; dim++) {
        int place = dim;
        for (; place > 0 && llabs(view.stride[order[place - 1]]) < llabs(view.stride[dim]); place--)
            order[place] = order[place - 1];
        order[place] = dim;
    }
    view = array_transposed(&view, order);
    return scan_from(&view, view.data, 0, visit, context);
}

static bool widen_range(number_type type, const unsigned char *first, int64_t step, int64_t count,
                        void *context) {
    array_range *range = context;
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(read_part(type, first + i * step));
        if (magnitude <= range->peak)
            continue;
        if (isnan(magnitude))
            range->has_nan = true;
        else if (isinf(magnitude))
            range->has_infinity = true;
        else
            range->peak = magnitude;
    }
    return true;
}

array_range array_find_range(const array *self) {
    array_range range = {false, false, 0};
    scan(self, widen_range, &range);
    return range;
}

typedef struct {
    number_type type;
    double value; /* the one that was tried last */
} exactness_test;

static bool are_exact(number_type type, const unsigned char *first, int64_t step, int64_t count,
                      void *context) {
    exactness_test *test = context;
    for (int64_t i = 0; i < count; i++) {
        unsigned char stored[sizeof(double)];
        test->value = number_read(type, first + i * step);
        number_write(test->type, stored, test->value);
        double kept = number_read(test->type, stored);
        if (kept != test->value && !(isnan(kept) && isnan(test->value)))
            return false;
    }
    return true;
}

bool array_find_inexact(const array *self, number_type type, double *example) {
    exactness_test test = {type, 0};
    bool is_exact = scan(self, are_exact, &test);
    *example = test.value;
    return !is_exact;
}

shape_text shape_print(const int64_t *lengths, int rank) {
    shape_text shape = {""};
    for (int axis = 0; axis < rank; axis++) {
        size_t used = strlen(shape.text);
        snprintf(shape.text + used, sizeof shape.text - used, "%s%" PRId64, axis > 0 ? "x" : "",
                 lengths[axis]);
    }
    return shape;
}
