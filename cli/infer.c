/* The problem that `fftgen run` solves: the words that the user gave, and the rest from the file
 * or from a bundle. */
#include "cli/infer.h"

#include "cli/layout.h"
#include "format/problem_words.h"
#include "format/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHAPE_BYTES = 24 * PROBLEM_DIMS };

typedef struct {
    const array *file;
    const array *filter; /* or NULL */
    problem_words words;
    bool has_text; /* the problem was written out, and so keeps its own defaults */
    int axes[PROBLEM_DIMS];
    int axis_count; /* 0 without --axes */
} request;

static fftgen_status read_axes(const char *list, request *self) {
    int rank = self->file->rank;
    for (const char *at = list; at; at = *at ? at + 1 : NULL) {
        char *end = NULL;
        long axis = strtol(at, &end, 10);
        if (end == at || (*end && *end != ',') || self->axis_count == PROBLEM_DIMS)
            return error_set(FFTGEN_INVALID, "--axes needs up to %d numbers such as 0,-1, not '%s'",
                             PROBLEM_DIMS, list);
        if (axis < -rank || axis >= rank)
            return error_set(FFTGEN_INVALID, "there is no axis %ld: the input has %d", axis, rank);
        axis += axis < 0 ? rank : 0;
        for (int i = 0; i < self->axis_count; i++) {
            if (self->axes[i] == axis)
                return error_set(FFTGEN_INVALID, "--axes names axis %ld twice", axis);
        }
        self->axes[self->axis_count++] = (int)axis;
        at = end;
    }
    return FFTGEN_OK;
}

/* Views the file with the `rank` axes to transform last. */
static fftgen_status gather_axes(const request *asked, int rank, inference *self) {
    const array *file = asked->file;
    if (asked->axis_count > 0 && asked->axis_count != rank)
        return error_set(FFTGEN_INVALID, "the problem has %d axes, but --axes names %d", rank,
                         asked->axis_count);
    if (rank > file->rank)
        return error_set(FFTGEN_INVALID, "the problem has %d axes, but the input has %d", rank,
                         file->rank);
    int batch_rank = file->rank - rank;
    bool transformed[ARRAY_DIMS] = {false};
    for (int i = 0; i < rank; i++) {
        int axis = asked->axis_count > 0 ? asked->axes[i] : batch_rank + i;
        if (file->shape[axis] == 0)
            return error_set(FFTGEN_INVALID, "axis %d of the input has length 0", axis);
        self->order[batch_rank + i] = axis;
        transformed[axis] = true;
    }
    for (int dim = 0, count = 0; dim < file->rank; dim++) {
        if (!transformed[dim])
            self->order[count++] = dim;
    }
    self->source = *file;
    for (int dim = 0; dim < file->rank; dim++) {
        self->source.shape[dim] = file->shape[self->order[dim]];
        self->source.stride[dim] = file->stride[self->order[dim]];
    }
    return FFTGEN_OK;
}

/* With input strides the file is the memory that they walk, whatever shape it claims. */
static fftgen_status view_as_memory(const request *asked, inference *self) {
    const array *file = asked->file;
    const problem *found = &self->problem;
    if (asked->axis_count > 0)
        return error_set(FFTGEN_INVALID, "give --axes or in-strides, not both");
    int64_t first = 0;
    int64_t end = 0;
    int64_t element = problem_element_bytes(found, &found->in);
    problem_span(found, &found->in, &first, &end);
    if ((end - first) / element > array_count(file, file->rank))
        return error_set(FFTGEN_INVALID,
                         "in-strides span %" PRId64 " elements, but the input has %" PRId64,
                         (end - first) / element, array_count(file, file->rank));
    array layout = layout_of(found, &found->in);
    int skipped = !found->has_batch;
    self->source = *file;
    self->source.data -= first / element * number_bytes(file->type);
    self->source.rank = layout.rank - skipped;
    for (int dim = 0; dim < self->source.rank; dim++) {
        int64_t extent = layout.shape[skipped + dim];
        int64_t stride = extent > 1 && end > first ? layout.stride[skipped + dim] / element : 0;
        self->source.shape[dim] = extent;
        self->source.stride[dim] = stride * number_bytes(file->type);
        self->order[dim] = dim;
    }
    return FFTGEN_OK;
}

static void print_shape(const int64_t *lengths, int rank, char shape[SHAPE_BYTES]) {
    for (int axis = 0, at = 0; axis < rank; axis++)
        at += snprintf(shape + at, SHAPE_BYTES - at, "%s%" PRId64, axis ? "x" : "", lengths[axis]);
}

static fftgen_status match_shape(const inference *self) {
    const problem *found = &self->problem;
    int rank = found->rank;
    const int64_t *lengths = self->source.shape + self->source.rank - rank;
    for (int axis = 0; axis < rank; axis++) {
        int64_t stored = problem_extent(found, &found->in, found->batch_rank + axis);
        if (lengths[axis] != stored)
            return error_set(FFTGEN_INVALID,
                             "axis %d of the input has length %" PRId64
                             ", but the problem takes %" PRId64,
                             self->order[self->source.rank - rank + axis], lengths[axis], stored);
    }
    return FFTGEN_OK;
}

static fftgen_status match_batch(const request *asked, inference *self) {
    problem planned = self->problem;
    int64_t items = array_count(&self->source, self->source.rank - planned.rank);
    int64_t inner = 1;
    for (int dim = 1; dim < layout_batch_rank(&planned); dim++)
        inner *= planned.batch[dim];
    const char *batch = asked->words.value[WORD_BATCH];
    if (batch && items != planned.batch[0] * inner)
        return error_set(FFTGEN_INVALID, "the input holds %" PRId64 " transforms, not batch=%s",
                         items, batch);
    if (items % inner != 0)
        return error_set(FFTGEN_INVALID,
                         "the input holds %" PRId64 " transforms, not a multiple of %" PRId64,
                         items, inner);
    return problem_bind(&planned, items / inner, NULL, 0, &self->problem);
}

static fftgen_status match_filter(const array *filter, const problem *planned) {
    if (!problem_is_convolution(planned))
        return error_set(FFTGEN_INVALID, "only conv and corr take a filter");
    if (filter->type.is_complex && !planned->in.is_complex)
        return error_set(FFTGEN_INVALID, "the filter is complex, but the problem is real");
    int outer = filter->rank - planned->rank;
    if (outer < 0 || array_count(filter, outer) != planned->filter.channels ||
        memcmp(filter->shape + outer, planned->filter.shape, planned->rank * sizeof(int64_t)) !=
            0) {
        char shape[SHAPE_BYTES];
        print_shape(planned->filter.shape, planned->rank, shape);
        return error_set(FFTGEN_INVALID, "the filter's file does not hold %" PRId64 " of shape %s",
                         planned->filter.channels, shape);
    }
    return FFTGEN_OK;
}

/* Reads `words`, and fits the problem to the file. Unless `exact`, the copy pads or cuts. */
static fftgen_status fit(const request *asked, const problem_words *words, bool is_memory,
                         bool exact, inference *self) {
    problem planned;
    TRY(problem_read(words, &planned));
    for (int word = 0; word < WORD_COUNT; word++) {
        if (words->value[word] && strchr(words->value[word], '?'))
            return error_set(FFTGEN_INVALID, "run needs a number for each ? in %s",
                             problem_word_names[word]);
    }
    if (words->value[WORD_IN_BLOCKS] || words->value[WORD_OUT_BLOCKS])
        return error_set(FFTGEN_INVALID, "run does not take in-blocks= or out-blocks=");
    if (asked->filter)
        TRY(match_filter(asked->filter, &planned));
    if (asked->file->type.is_complex && !planned.in.is_complex)
        return error_set(FFTGEN_INVALID,
                         "the input is complex, but the problem takes real numbers");
    self->problem = planned;
    if (is_memory)
        return view_as_memory(asked, self);
    TRY(gather_axes(asked, planned.rank, self));
    if (exact)
        TRY(match_shape(self));
    return match_batch(asked, self);
}

static bool says(const problem_words *words, problem_word word, const char *value) {
    return words->value[word] && strcmp(words->value[word], value) == 0;
}

/* The file's numbers travel as they are if that is less to move; else the copy converts them. */
static void infer_types(const request *asked, problem_words *words) {
    number_type type = asked->file->type;
    const char **value = words->value;
    if (!value[WORD_PRECISION])
        value[WORD_PRECISION] = type.family == FAMILY_FLOAT && type.bytes < 8 ? "f32" : "f64";
    if (value[WORD_IN_PLACE])
        return;
    if (!type.is_complex && !(asked->filter && asked->filter->type.is_complex))
        value[WORD_IN_REAL] = "";
    int bytes = says(words, WORD_PRECISION, "f64") ? 8 : says(words, WORD_PRECISION, "f32") ? 4 : 2;
    scalar_type stored = TYPE_F32;
    if (!value[WORD_IN_TYPE] && type.bytes < bytes && number_as_scalar(type, &stored))
        value[WORD_IN_TYPE] = scalar_name(stored);
}

static int count_axes(const char *shape) {
    int count = 1;
    for (; shape && *shape; shape++)
        count += *shape == 'x';
    return count < PROBLEM_DIMS ? count : PROBLEM_DIMS;
}

static int infer_rank(const request *asked) {
    const char *const *value = asked->words.value;
    if (value[WORD_N])
        return count_axes(value[WORD_N]);
    if (asked->axis_count > 0)
        return asked->axis_count;
    if (value[WORD_IN_SHAPE] || value[WORD_FILTER] || !asked->filter)
        return count_axes(value[WORD_IN_SHAPE] ? value[WORD_IN_SHAPE] : value[WORD_FILTER]);
    int rank = asked->filter->rank - (value[WORD_CHANNELS] != NULL);
    return rank < 1 ? 1 : rank < PROBLEM_DIMS ? rank : PROBLEM_DIMS;
}

/* The filter's last axes are its shape, and any before them count its channels. */
static fftgen_status infer_filter(const array *filter, int rank, char storage[2][SHAPE_BYTES],
                                  problem_words *words) {
    if (filter->rank < rank)
        return error_set(FFTGEN_INVALID, "the problem has %d axes, but the filter has %d", rank,
                         filter->rank);
    int64_t channels = array_count(filter, filter->rank - rank);
    print_shape(filter->shape + filter->rank - rank, rank, storage[0]);
    print_shape(&channels, 1, storage[1]);
    const char **value = words->value;
    value[WORD_KIND] = value[WORD_KIND] ? value[WORD_KIND] : "conv";
    value[WORD_FILTER] = value[WORD_FILTER] ? value[WORD_FILTER] : storage[0];
    value[WORD_CHANNELS] = value[WORD_CHANNELS] ? value[WORD_CHANNELS] : storage[1];
    return FFTGEN_OK;
}

static fftgen_status infer_from_file(const request *asked, inference *self) {
    problem_words words = asked->words;
    const char **value = words.value;
    infer_types(asked, &words);
    int rank = infer_rank(asked);
    char filter[2][SHAPE_BYTES];
    if (asked->filter)
        TRY(infer_filter(asked->filter, rank, filter, &words));
    if (!asked->has_text && !value[WORD_NORM] && !value[WORD_FILTER])
        value[WORD_NORM] = "backward";
    if (value[WORD_IN_STRIDES])
        return fit(asked, &words, true, false, self);

    TRY(gather_axes(asked, rank, self));
    int64_t lengths[PROBLEM_DIMS];
    char stored[SHAPE_BYTES];
    char shape[SHAPE_BYTES];
    memcpy(lengths, self->source.shape + self->source.rank - rank, rank * sizeof *lengths);
    print_shape(lengths, rank, stored);
    if (value[WORD_HOP]) {
        if (!value[WORD_SIGNAL] && rank == 1)
            value[WORD_SIGNAL] = stored;
        return fit(asked, &words, false, true, self);
    }
    if (says(&words, WORD_KIND, "c2r"))
        lengths[rank - 1] = 2 * (lengths[rank - 1] - 1);
    if (!value[WORD_N] && lengths[rank - 1] == 0)
        return error_set(FFTGEN_INVALID, "c2r of one point needs its length: give --n");
    print_shape(lengths, rank, shape);
    if (!value[WORD_N])
        value[WORD_N] = shape;
    if (!value[WORD_IN_SHAPE] && !value[WORD_IN_PLACE])
        value[WORD_IN_SHAPE] = stored;
    return fit(asked, &words, false, value[WORD_IN_SHAPE] != NULL, self);
}

static bool same_kernels(const problem *a, const problem *b) {
    text keys[2] = {{0}};
    problem_print_key(a, &keys[0]);
    problem_print_key(b, &keys[1]);
    bool same = !keys[0].failed && strcmp(text_string(&keys[0]), text_string(&keys[1])) == 0;
    text_free(&keys[0]);
    text_free(&keys[1]);
    return same;
}

/* Flags need only agree with a bundle's problem; a text must be it, but for shape and precision. */
static fftgen_status try_offer(const request *asked, const char *offer, inference *self) {
    problem_words words;
    problem offered;
    TRY(problem_split(offer, &words));
    TRY(problem_read(&words, &offered));
    for (int word = 0; word < WORD_COUNT; word++) {
        bool is_kept = !asked->has_text || word == WORD_N || word == WORD_PRECISION;
        if (asked->words.value[word] || !is_kept)
            words.value[word] = asked->words.value[word];
    }
    problem wanted;
    TRY(problem_read(&words, &wanted));
    if (!same_kernels(&wanted, &offered))
        return error_set(FFTGEN_UNSUPPORTED, "it is not the problem that was asked for");
    return fit(asked, &words, offered.in.has_strides, true, self);
}

/* How well a problem that fits suits the file's type: 0, 1 or 2. */
static int suitability(const request *asked, const inference *found) {
    number_type type = asked->file->type;
    scalar_type stored = TYPE_F32;
    return (type.is_complex == found->problem.in.is_complex) +
           (number_as_scalar(type, &stored) && stored == found->problem.in.type);
}

static fftgen_status infer_from_bundle(const request *asked, const fftgen_bundle *bundle,
                                       fftgen_target target, inference *self) {
    const char *offer = NULL;
    const char *best = NULL;
    const char *rival = NULL;
    size_t tried = 0;
    fftgen_target its = target;
    for (size_t i = 0; (offer = fftgen_bundle_problem(bundle, i, &its)); i++) {
        inference found;
        if (its != target)
            continue;
        tried++;
        if (try_offer(asked, offer, &found) != FFTGEN_OK) {
            error_record("'%s': %s", offer, fftgen_error());
        } else if (!best || suitability(asked, &found) > suitability(asked, self)) {
            *self = found;
            best = offer;
            rival = NULL;
        } else if (suitability(asked, &found) == suitability(asked, self) &&
                   !same_kernels(&found.problem, &self->problem)) {
            rival = offer;
        }
    }
    if (rival)
        return error_set(FFTGEN_INVALID, "the bundle's '%s' and '%s' both fit: name one in quotes",
                         best, rival);
    if (best)
        return FFTGEN_OK;
    if (tried == 0)
        return error_set(FFTGEN_UNSUPPORTED, "the bundle holds nothing for %s",
                         target_name(target));
    if (tried == 1)
        return error_set(FFTGEN_UNSUPPORTED, "the bundle holds only %s", fftgen_error());
    return error_set(FFTGEN_UNSUPPORTED,
                     "none of the bundle's %zu problems for %s fits the arguments and the input",
                     tried, target_name(target));
}

fftgen_status infer_problem(const arguments *given, const array *file, const array *filter,
                            const fftgen_bundle *bundle, fftgen_target target, inference *self) {
    request asked = {.file = file, .filter = filter, .has_text = given->operand_count > 2};
    text typed = {0};
    arguments_problem(given, given->operand_count - 2, &typed);
    fftgen_status status =
        typed.failed ? error_no_memory() : problem_split(text_string(&typed), &asked.words);
    text_free(&typed);
    TRY(status);
    TRY(read_axes(given->flags[FLAG_AXES], &asked));
    return bundle ? infer_from_bundle(&asked, bundle, target, self) : infer_from_file(&asked, self);
}
