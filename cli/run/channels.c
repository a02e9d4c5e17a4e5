/* Along the axes that are not transformed, signals and filters broadcast as NumPy's arrays do. A
 * kernel knows only that transform t takes the filter t % channels. So the dimensions along which
 * the filter changes become the innermost of the batch, and their product is `channels`. */
#include "cli/run/channels.h"

#include "format/support/error.h"

#include <inttypes.h>
#include <string.h>

static fftgen_status view_filter(const run_request *asked, const task *planned, array *view) {
    int rank = planned->info.rank;
    if (planned->info.channels == 0)
        return error_set(FFTGEN_INVALID, "only conv and corr take a filter");
    if (asked->filter->type.is_complex && !planned->in.is_complex)
        return error_set(FFTGEN_INVALID, "the filter is complex, but the problem is real");
    TRY(fit_filter_axes(asked, rank, view));
    const int64_t *lengths = view->shape + view->rank - rank;
    if (memcmp(lengths, planned->info.filter, rank * sizeof *lengths) != 0)
        return error_set(FFTGEN_INVALID, "the filter has the shape %s, but the problem takes %s",
                         shape_print(lengths, rank).text,
                         shape_print(planned->info.filter, rank).text);
    return FFTGEN_OK;
}

/* A spectrum's last axes are those of the period. One that has a single axis is a plain list. */
static fftgen_status view_spectrum(const array *spectrum, const task *planned, array *view) {
    int rank = planned->info.rank;
    task transform;
    TRY(task_of_filter(planned, &transform));
    array wanted = side_as_array(&transform.out);
    const int64_t *lengths = wanted.shape + wanted.rank - rank;
    *view = array_with_rank(spectrum, rank);
    if (spectrum->rank == 1 && spectrum->shape[0] == array_count(&wanted, wanted.rank)) {
        *view = *spectrum;
        view->rank = wanted.rank;
        for (int dim = 0; dim < wanted.rank; dim++) {
            view->shape[dim] = wanted.shape[dim];
            view->stride[dim] = transform.out.strides[dim] * spectrum->stride[0];
        }
    }
    if (memcmp(view->shape + view->rank - rank, lengths, rank * sizeof *lengths) == 0)
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID,
                     "the spectrum has the shape %s, but with period=%s it needs %s for each "
                     "channel: make it the %s of the filter padded to that period, or set period= "
                     "to the length that it was made for",
                     shape_print(spectrum->shape, spectrum->rank).text,
                     shape_print(planned->info.period, rank).text, shape_print(lengths, rank).text,
                     planned->in.is_complex ? "FFT" : "real FFT");
}

/* Gives the filters as many outer dimensions as the batch has, by adding or dropping axes of length
 * 1. False if a longer axis would have to go. */
static bool align(array *filters, int dims) {
    int surplus = filters->rank - dims;
    if (surplus > 0 && array_count(filters, surplus) != 1)
        return false;
    *filters = surplus > 0 ? array_item(filters, 0, dims) : array_with_rank(filters, dims);
    return true;
}

static bool broadcasts(const fitting *self, int batch_rank) {
    for (int dim = 0; dim < batch_rank; dim++) {
        int64_t signals = self->source.shape[dim];
        int64_t filters = self->filters.shape[dim];
        /* With in-strides the batch is the problem's own, and cannot grow. */
        bool stretches = signals == 1 && !self->follows_strides;
        if (filters != 1 && filters != signals && !stretches)
            return false;
    }
    return true;
}

static bool is_plain_list(const array *self, int dims) {
    int long_dims = 0;
    for (int dim = 0; dim < dims; dim++)
        long_dims += self->shape[dim] != 1;
    return long_dims <= 1;
}

/* Whether the filters can only be meant to go to the signals in turn, with none left over. */
static bool is_cycle(const fitting *self) {
    int signal_dims = self->source.rank - self->task.info.rank;
    int filter_dims = self->filters.rank - self->task.info.rank;
    int64_t signals = array_count(&self->source, signal_dims);
    int64_t filters = array_count(&self->filters, filter_dims);
    if (filters != self->task.info.channels)
        return false;
    return (is_plain_list(&self->source, signal_dims) && signals % filters == 0) ||
           (is_plain_list(&self->filters, filter_dims) && signals == filters);
}

static void stretch(array *self, int dim, int64_t extent) {
    if (self->shape[dim] == 1 && extent != 1) {
        self->shape[dim] = extent;
        self->stride[dim] = 0;
    }
}

/* Where the batch must keep its order, a filter is repeated along the dimensions inside its own. */
static void move_channels_inwards(fitting *self, int batch_rank, bool keeps_order) {
    bool is_channel[ARRAY_DIMS];
    for (int dim = 0; dim < batch_rank; dim++) {
        is_channel[dim] = self->filters.shape[dim] != 1;
        if (keeps_order && dim > 0 && is_channel[dim - 1])
            is_channel[dim] = true;
        if (is_channel[dim]) {
            stretch(&self->source, dim, self->filters.shape[dim]);
            stretch(&self->filters, dim, self->source.shape[dim]);
        }
    }
    int moved[ARRAY_DIMS] = {0};
    int count = 0;
    for (int dim = 0; dim < batch_rank; dim++) {
        if (!is_channel[dim])
            moved[count++] = dim;
    }
    for (int dim = 0; dim < self->source.rank; dim++) {
        if (dim >= batch_rank || is_channel[dim])
            moved[count++] = dim;
    }
    int order[ARRAY_DIMS];
    memcpy(order, self->order, sizeof order);
    for (int dim = 0; dim < self->source.rank; dim++)
        self->order[dim] = order[moved[dim]];
    self->source = array_transposed(&self->source, moved);
    self->filters = array_transposed(&self->filters, moved);
}

static fftgen_status refuse_shapes(const fitting *self) {
    int signal_dims = self->source.rank - self->task.info.rank;
    int filter_dims = self->filters.rank - self->task.info.rank;
    return error_set(FFTGEN_INVALID,
                     "%s filters do not broadcast with %s signals: along each axis that is not "
                     "transformed, both need the same length, or one of them the length 1",
                     shape_print(self->filters.shape, filter_dims).text,
                     signal_dims > 0 ? shape_print(self->source.shape, signal_dims).text : "1");
}

fftgen_status fit_channels(const run_request *asked, const word_set *words, fitting *self) {
    if (asked->filter)
        TRY(view_filter(asked, &self->task, &self->filters));
    else if (asked->spectrum && self->task.info.channels > 0)
        TRY(view_spectrum(asked->spectrum, &self->task, &self->filters));
    else
        return FFTGEN_OK;

    int batch_rank = self->source.rank - self->task.info.rank;
    if (!align(&self->filters, self->source.rank) || !broadcasts(self, batch_rank))
        return is_cycle(self) ? FFTGEN_OK : refuse_shapes(self);
    bool keeps_order = self->follows_strides || task_takes_terms(&self->task) ||
                       task_reads_batch(&self->task, asked->has_bundle);
    move_channels_inwards(self, batch_rank, keeps_order);

    int64_t channels = array_count(&self->filters, batch_rank);
    if (channels == self->task.info.channels)
        return FFTGEN_OK;
    if (asked->has_bundle || word_set_get(words, "channels"))
        return error_set(FFTGEN_INVALID,
                         "the files need channels=%" PRId64 ", but the problem has %" PRId64,
                         channels, self->task.info.channels);
    word_set complete = *words;
    word_set_put(&complete, "channels", shape_print(&channels, 1).text);
    return task_from_words(&complete, &self->task);
}
