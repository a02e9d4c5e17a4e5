/* The problem that `fftgen run` solves without a bundle: the words that the user gave, and the rest
 * from the files. */
#include "cli/run/infer.h"

#include "format/support/error.h"

#include <string.h>

void infer_norm(word_set *words) {
    if (!word_set_says(words, "kind", "conv") && !word_set_says(words, "kind", "corr") &&
        !word_set_get(words, "filter"))
        word_set_default(words, "norm", "backward");
}

/* Supplies the precision and the input's type from the file. Numbers that are narrower than the
 * precision go to the device as they are, unless its kernels are the general ones. Others are
 * converted on the host. */
static void infer_types(const run_request *asked, word_set *words) {
    number_type type = asked->input.type;
    bool is_short_float = type.family == FAMILY_FLOAT && type.bytes < 8;
    word_set_default(words, "precision", is_short_float ? "f32" : "f64");
    if (word_set_get(words, "in-place") || number_name_is_packed(word_set_get(words, "in-type")))
        return;
    if (!type.is_complex && !(asked->filter && asked->filter->type.is_complex))
        word_set_put(words, "in-real", "");
    if (!asked->is_general &&
        type.bytes < number_type_of(word_set_get(words, "precision"), false).bytes)
        word_set_default(words, "in-type", number_type_name(type));
}

/* Of a shape, or of a list of kinds. */
static int count_axes(const char *list) {
    int count = 1;
    for (; *list; list++)
        count += *list == 'x' || *list == ',';
    return count;
}

static int infer_rank(const run_request *asked) {
    const word_set *words = &asked->words;
    if (word_set_get(words, "n"))
        return count_axes(word_set_get(words, "n"));
    if (asked->axis_count > 0)
        return asked->axis_count;
    if (word_set_get(words, "in-shape"))
        return count_axes(word_set_get(words, "in-shape"));
    const char *kinds = word_set_get(words, "kind");
    if (kinds && strchr(kinds, ','))
        return count_axes(kinds);
    if (word_set_get(words, "filter"))
        return count_axes(word_set_get(words, "filter"));
    if (!asked->filter)
        return 1;
    int rank = asked->filter->rank - (word_set_get(words, "channels") != NULL);
    return rank > 1 ? rank : 1;
}

static fftgen_status infer_filter(const run_request *asked, int rank, word_set *words) {
    array view;
    TRY(fit_filter_axes(asked, rank, &view));
    word_set_default(words, "kind", "conv");
    word_set_default(words, "filter", shape_print(view.shape + view.rank - rank, rank).text);
    return FFTGEN_OK;
}

/* As in NumPy, `c2r` of m points makes 2(m - 1) unless it is told otherwise. */
static fftgen_status infer_lengths(const int64_t *stored, int rank, word_set *words) {
    int64_t lengths[MOST_AXES];
    memcpy(lengths, stored, rank * sizeof *lengths);
    if (word_set_says(words, "kind", "c2r"))
        lengths[rank - 1] = 2 * (lengths[rank - 1] - 1);
    if (!word_set_get(words, "n") && lengths[rank - 1] == 0)
        return error_set(FFTGEN_INVALID, "c2r of one point needs its length: give --n");
    word_set_default(words, "n", shape_print(lengths, rank).text);
    if (!word_set_get(words, "in-place"))
        word_set_default(words, "in-shape", shape_print(stored, rank).text);
    return FFTGEN_OK;
}

/* The signal is the shortest that has the file's frames. With a hop of 1, a long one shows how many
 * of its samples add no frame. */
static fftgen_status infer_signal(int64_t frames, word_set *words) {
    static const int64_t long_signal = INT64_C(1) << 32;
    task given;
    task finest;
    word_set trial = *words;
    word_set_put(&trial, "signal", shape_print(&long_signal, 1).text);
    word_set_put(&trial, "batch", NULL);
    TRY(task_from_words(&trial, &given));
    word_set_put(&trial, "hop", "1");
    TRY(task_from_words(&trial, &finest));
    int64_t first = long_signal + 1 - finest.in.shape[finest.in.batch_dims];
    int64_t signal = first + (frames - 1) * given.info.hop;
    word_set_default(words, "signal", shape_print(&signal, 1).text);
    return FFTGEN_OK;
}

/* The terms of a sum lie along the last of the file's axes that is not transformed. */
static fftgen_status infer_terms(const array *view, int rank, word_set *words) {
    int64_t terms = view->rank > rank ? view->shape[view->rank - rank - 1] : 0;
    if (terms == 0)
        return error_set(FFTGEN_INVALID, "the input has no axis to add up along, or it is empty");
    if (word_set_get(words, "hop"))
        return infer_signal(terms, words);
    word_set_default(words, "batch", shape_print((int64_t[]){1, terms}, 2).text);
    return FFTGEN_OK;
}

fftgen_status infer_from_files(const run_request *asked, fitting *self) {
    word_set words = asked->words;
    int rank = infer_rank(asked);
    if (rank > MOST_AXES)
        return error_set(FFTGEN_INVALID, "the problem has more than %d dimensions", MOST_AXES);
    infer_types(asked, &words);
    if (asked->filter)
        TRY(infer_filter(asked, rank, &words));
    infer_norm(&words);
    if (word_set_get(&words, "in-strides"))
        return fit_problem(asked, &words, FIT_STRIDES, self);

    array view;
    int order[ARRAY_DIMS];
    TRY(fit_input_axes(asked, rank, &view, order));
    const int64_t *stored = view.shape + view.rank - rank;
    bool overlaps =
        word_set_says(&words, "sum", "overlap") || word_set_says(&words, "sum", "window");
    if (word_set_get(&words, "hop") && !overlaps) {
        word_set_default(&words, "signal", shape_print(stored, 1).text);
        return fit_problem(asked, &words, FIT_EXACTLY, self);
    }
    TRY(infer_lengths(stored, rank, &words));
    if (word_set_get(&words, "sum") && !word_set_says(&words, "sum", "none"))
        TRY(infer_terms(&view, rank, &words));
    bool stores_the_file = word_set_get(&words, "in-shape") != NULL;
    return fit_problem(asked, &words, stores_the_file ? FIT_EXACTLY : FIT_LOOSELY, self);
}
