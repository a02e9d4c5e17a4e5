/* Views of the input file that a problem's transforms take. */
#include "cli/run/fit.h"

#include "cli/run/channels.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The dimensions of an array of `dims` in the order of a view: the batch's, then the axes. */
static void order_dims(const run_request *asked, int dims, int rank, int *order) {
    int batch_rank = dims - rank;
    bool is_transformed[ARRAY_DIMS] = {false};
    for (int i = 0; i < rank; i++) {
        order[batch_rank + i] = asked->axis_count > 0 ? asked->axes[i] : batch_rank + i;
        is_transformed[order[batch_rank + i]] = true;
    }
    for (int dim = 0, count = 0; dim < dims; dim++) {
        if (!is_transformed[dim])
            order[count++] = dim;
    }
}

static fftgen_status check_axis_count(const run_request *asked, int rank) {
    if (asked->axis_count > 0 && asked->axis_count != rank)
        return error_set(FFTGEN_INVALID, "the problem has %d axes, but --axes names %d", rank,
                         asked->axis_count);
    return FFTGEN_OK;
}

fftgen_status fit_input_axes(const run_request *asked, int rank, array *view, int *order) {
    const array *input = &asked->input;
    TRY(check_axis_count(asked, rank));
    if (rank > input->rank)
        return error_set(FFTGEN_INVALID, "the problem has %d axes, but the input has %d", rank,
                         input->rank);
    order_dims(asked, input->rank, rank, order);
    *view = array_transposed(input, order);
    for (int dim = input->rank - rank; dim < input->rank; dim++) {
        if (view->shape[dim] == 0)
            return error_set(FFTGEN_INVALID, "axis %d of the input has length 0", order[dim]);
    }
    return FFTGEN_OK;
}

/* A filter's axes line up with the input's last ones, as in NumPy. One that has just the problem's
 * axes lies along the transformed ones instead, wherever those are. */
fftgen_status fit_filter_axes(const run_request *asked, int rank, array *view) {
    const array *filter = asked->filter;
    TRY(check_axis_count(asked, rank));
    if (filter->rank == 0 || array_count(filter, filter->rank) == 0)
        return error_set(FFTGEN_INVALID, "the filter has no axis, or no elements");
    int order[ARRAY_DIMS] = {0};
    if (filter->rank == rank && asked->axis_count > 0) {
        for (int i = 0; i < rank; i++) {
            for (int other = 0; other < rank; other++)
                order[i] += asked->axes[other] < asked->axes[i];
        }
        *view = array_transposed(filter, order);
        return FFTGEN_OK;
    }
    array aligned = array_with_rank(filter, rank > asked->input.rank ? rank : asked->input.rank);
    order_dims(asked, aligned.rank, rank, order);
    *view = array_transposed(&aligned, order);
    return FFTGEN_OK;
}

/* Holds the last `dims` dimensions of the input to those of the problem. */
static fftgen_status match_lengths(const fitting *self, int dims) {
    const fftgen_layout *in = &self->task.in;
    if (dims > self->source.rank)
        return error_set(FFTGEN_INVALID, "the input has no axis to add up along");
    for (int back = dims; back > 0; back--) {
        int dim = self->source.rank - back;
        if (self->source.shape[dim] != in->shape[in->dims - back])
            return error_set(FFTGEN_INVALID,
                             "axis %d of the input has length %" PRId64
                             ", but the problem takes %" PRId64,
                             self->order[dim], self->source.shape[dim], in->shape[in->dims - back]);
    }
    return FFTGEN_OK;
}

/* Whether `extent` points that are `stride` apart, counted in row-major order, can lie along one
 * axis of the file. */
static bool lies_along_an_axis(const array *file, int64_t stride, int64_t extent) {
    int64_t step = 1;
    for (int dim = file->rank - 1; dim >= 0; dim--) {
        if (stride % step == 0 && stride / step * (extent - 1) < file->shape[dim])
            return true;
        step *= file->shape[dim];
    }
    return false;
}

/* The file may end with padding, but has no room for another step of the longest stride. */
static fftgen_status check_strides(const array *file, const fftgen_layout *in, int first_dim) {
    int64_t span = (in->end - in->first) / in->element_bytes;
    int64_t count = array_count(file, file->rank);
    int64_t longest = 1;
    for (int dim = first_dim; dim < in->dims; dim++) {
        if (llabs(in->strides[dim]) > longest)
            longest = llabs(in->strides[dim]);
    }
    if (count < span || count >= span + longest)
        return error_set(FFTGEN_INVALID,
                         "in-strides span %" PRId64 " elements, but the input has %" PRId64, span,
                         count);
    for (int dim = in->batch_dims; dim < in->dims && count > 0; dim++) {
        if (in->shape[dim] > 1 &&
            !lies_along_an_axis(file, llabs(in->strides[dim]), in->shape[dim]))
            return error_set(FFTGEN_INVALID,
                             "in-strides take %" PRId64 " points that are %" PRId64
                             " apart, which lie along no axis of an input of shape %s",
                             in->shape[dim], in->strides[dim],
                             shape_print(file->shape, file->rank).text);
    }
    return FFTGEN_OK;
}

/* The strides count the file's elements in row-major order. The batch is the problem's own. */
static fftgen_status view_by_strides(const run_request *asked, bool has_batch, fitting *self) {
    const fftgen_layout *in = &self->task.in;
    int first_dim = has_batch ? 0 : 1;
    if (asked->axis_count > 0)
        return error_set(FFTGEN_INVALID, "give --axes or in-strides, not both");
    TRY(check_strides(&asked->input, in, first_dim));
    int64_t element = number_bytes(asked->input.type);
    self->follows_strides = true;
    self->source = asked->input;
    self->source.data -= in->first / in->element_bytes * element;
    self->source.rank = in->dims - first_dim;
    for (int dim = 0; dim < self->source.rank; dim++) {
        int64_t extent = in->shape[first_dim + dim];
        bool moves = extent > 1 && in->end > in->first; /* or else its stride may be anything */
        self->source.shape[dim] = extent;
        self->source.stride[dim] = moves ? in->strides[first_dim + dim] * element : 0;
        self->order[dim] = dim;
    }
    return FFTGEN_OK;
}

/* The file's bytes go to the device as they are, whether it calls them signed or not. */
static fftgen_status view_as_packed(fitting *self) {
    if (self->source.type.bytes != 1)
        return error_set(FFTGEN_INVALID,
                         "in-type=%s needs a file of uint8 or int8, with one sample in each byte",
                         self->task.in.type);
    self->source.type = number_type_of(self->task.in.type, false);
    return FFTGEN_OK;
}

static fftgen_status match_batch(const run_request *asked, fitting *self) {
    const task planned = self->task;
    int64_t items = array_count(&self->source, self->source.rank - side_item_dims(&planned.in));
    int64_t inner = 1;
    for (int dim = 1; dim < planned.in.batch_dims; dim++)
        inner *= planned.in.shape[dim];
    const char *batch = word_set_get(&asked->words, "batch");
    if (batch && items != planned.info.batch * inner)
        return error_set(FFTGEN_INVALID, "the input holds %" PRId64 " transforms, not batch=%s",
                         items, batch);
    if (items % inner != 0)
        return error_set(FFTGEN_INVALID,
                         "the input holds %" PRId64 " transforms, not a multiple of %" PRId64,
                         items, inner);
    return task_from_text(planned.text, items / inner, &self->task);
}

fftgen_status fit_problem(const run_request *asked, const word_set *words, fit_manner manner,
                          fitting *self) {
    self->follows_strides = false;
    TRY(task_from_words(words, &self->task));
    if (asked->input.type.is_complex && !self->task.in.is_complex)
        return error_set(FFTGEN_INVALID,
                         "the input is complex, but the problem takes real numbers");
    if (manner == FIT_STRIDES)
        TRY(view_by_strides(asked, word_set_get(words, "batch") != NULL, self));
    else
        TRY(fit_input_axes(asked, self->task.info.rank, &self->source, self->order));
    if (number_name_is_packed(self->task.in.type))
        TRY(view_as_packed(self));
    if (manner == FIT_EXACTLY)
        TRY(match_lengths(self, self->task.info.rank));
    TRY(fit_channels(asked, words, self));
    if (task_takes_terms(&self->task))
        TRY(match_lengths(self, side_item_dims(&self->task.in)));
    return match_batch(asked, self);
}
