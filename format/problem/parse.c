/* From a problem's words to its structure. They are read in an order in which each depends only on
 * those before. */
#include "format/problem/reader.h"
#include "format/problem/words.h"
#include "format/support/words.h"

#include <inttypes.h>
#include <string.h>

static fftgen_status read_lengths(const char *what, const char *value, int64_t *lengths,
                                  int *count) {
    value_reader from = {what, "lengths joined by x, such as 2048 or 640x368", value, value};
    TRY(value_list(&from, 'x', lengths, count));
    for (int axis = 0; axis < *count; axis++) {
        if (lengths[axis] == PROBLEM_LATE)
            return error_set(FFTGEN_INVALID, "a length cannot be ?: the %s is compiled in", what);
        if (lengths[axis] < 1 || lengths[axis] > PROBLEM_LONGEST)
            return error_set(FFTGEN_INVALID, "the length %" PRId64 " is not from 1 to 2^30",
                             lengths[axis]);
    }
    return FFTGEN_OK;
}

static fftgen_status check_entries(const problem *self, problem_word word, int count) {
    if (count == self->rank)
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID, "%s needs one entry for each axis: %d, not %d",
                     problem_word_names[word], self->rank, count);
}

static fftgen_status read_shape(const char *value, problem *self) {
    if (!value)
        return error_set(FFTGEN_INVALID, "the problem has no shape, such as 2048 or 640x368");
    return read_lengths("shape", value, self->shape, &self->rank);
}

static fftgen_status read_batch(const char *value, problem *self) {
    self->has_batch = value != NULL;
    self->batch_rank = 1;
    self->batch[0] = 1;
    if (!value)
        return FFTGEN_OK;
    value_reader from = {"batch", "counts joined by x, such as 32 or 20x32", value, value};
    TRY(value_list(&from, 'x', self->batch, &self->batch_rank));
    if (problem_dims(self) > PROBLEM_DIMS)
        return error_set(FFTGEN_INVALID,
                         "the shape and the batch have %d dimensions; the most is %d",
                         problem_dims(self), PROBLEM_DIMS);
    if (self->batch[0] == PROBLEM_LATE)
        return error_set(FFTGEN_INVALID, "the outermost batch count cannot be ?: write the usual "
                                         "count, and any launch may give another");
    for (int dim = 1; dim < self->batch_rank; dim++) {
        if (self->batch[dim] == 0)
            return error_set(FFTGEN_INVALID, "only the outermost batch count may be 0");
    }
    return FFTGEN_OK;
}

static fftgen_status read_window(value_reader *from, problem_window *window) {
    *window = (problem_window){0, 0, 0};
    TRY(value_number(from, &window->head));
    if (value_skip(from, '+'))
        return value_number(from, &window->tail);
    if (value_skip(from, ':')) {
        window->start = window->head;
        TRY(value_number(from, &window->head));
        window->head -= window->start;
    }
    return FFTGEN_OK;
}

/* Checks a window against its axis. Windows that store the same indices, such as 0+2 and 6:8 of 8,
 * get one form, so that they print alike. */
static fftgen_status fit_window(const value_reader *from, int64_t length, bool is_input,
                                problem_window *window) {
    int64_t stored = window->head + window->tail;
    if (stored <= 0)
        return error_set(FFTGEN_INVALID, "the %s '%s' leaves an axis empty", from->what,
                         from->whole);
    bool may_be_cut = is_input && window->tail == 0 && window->start < length;
    if (window->start + stored > length && !may_be_cut)
        return error_set(FFTGEN_INVALID, "the %s '%s' does not fit in an axis of length %" PRId64,
                         from->what, from->whole, length);
    if (window->tail > 0 && (window->head == 0 || stored == length))
        *window = (problem_window){length - stored, stored, 0};
    return FFTGEN_OK;
}

static fftgen_status read_windows(const problem_words *words, problem_word word, problem *self,
                                  problem_side *side) {
    const char *value = words->value[word];
    for (int axis = 0; axis < self->rank; axis++)
        side->window[axis] = (problem_window){0, problem_length(self, side, axis), 0};
    if (!value)
        return FFTGEN_OK;
    value_reader from = {problem_word_names[word], "A, A+B or S:E for each axis, joined by x",
                         value, value};
    int count = 0;
    do {
        problem_window window;
        TRY(read_window(&from, &window));
        if (count < self->rank)
            side->window[count] = window;
        count++;
    } while (value_skip(&from, 'x'));
    if (*from.at)
        return value_malformed(&from);
    TRY(check_entries(self, word, count));
    for (int axis = 0; axis < self->rank; axis++)
        TRY(fit_window(&from, problem_length(self, side, axis), side == &self->in,
                       &side->window[axis]));
    return FFTGEN_OK;
}

static fftgen_status read_strides(const problem_words *words, problem_word word, problem *self,
                                  problem_side *side) {
    const char *value = words->value[word];
    side->has_strides = value != NULL;
    if (!value)
        return FFTGEN_OK;
    value_reader from = {problem_word_names[word], "numbers or ? joined by commas", value, value};
    int64_t strides[PROBLEM_DIMS];
    int count = 0;
    TRY(value_list(&from, ',', strides, &count));
    int listed = 0;
    for (int dim = problem_first_listed(self); dim < problem_dims(self); dim++) {
        if (problem_is_unlisted(self, side, dim))
            continue;
        if (listed < count)
            problem_set_stride(self, side, dim, strides[listed]);
        listed++;
    }
    const char *each = self->has_batch ? "dimension, batch first" : "axis, as there is no batch=";
    if (problem_lacks_last_batch(self, side) && !self->frames.hop)
        each = "dimension but the summed one";
    if (self->frames.hop && !problem_lacks_last_batch(self, side))
        each = "of the batch's dimensions, the frames and the bins";
    if (count != listed)
        return error_set(FFTGEN_INVALID, "%s needs one entry for each %s: %d, not %d", from.what,
                         each, listed, count);
    return FFTGEN_OK;
}

static fftgen_status read_blocks(const problem_words *words, problem_word word, problem *self,
                                 problem_side *side) {
    const char *value = words->value[word];
    if (!value)
        return FFTGEN_OK;
    value_reader from = {problem_word_names[word],
                         "SIZE:STRIDE or 0 for each axis, joined by commas", value, value};
    int count = 0;
    do {
        problem_blocks blocks = {0, 0};
        TRY(value_number(&from, &blocks.size));
        if (blocks.size > 0 && !value_skip(&from, ':'))
            return value_malformed(&from);
        if (blocks.size > 0)
            TRY(value_number(&from, &blocks.stride));
        if (count < self->rank && blocks.size < problem_stored(side, count))
            side->blocks[count] = blocks;
        count++;
    } while (value_skip(&from, ','));
    if (*from.at)
        return value_malformed(&from);
    TRY(check_entries(self, word, count));
    for (int axis = 0; axis < self->rank; axis++) {
        if (side->blocks[axis].size && side->stride[axis] == PROBLEM_LATE)
            return error_set(FFTGEN_INVALID, "the stride of an axis in blocks cannot be ?");
    }
    return FFTGEN_OK;
}

/* Leaves `choice` as it is if the word is absent. */
static fftgen_status read_choice(const problem_words *words, problem_word word,
                                 const char *const *names, int *choice) {
    const char *value = words->value[word];
    if (!value)
        return FFTGEN_OK;
    *choice = word_index(value, names);
    return *choice < 0 ? word_unknown(problem_word_names[word], value, names) : FFTGEN_OK;
}

static fftgen_status read_types(const problem_words *words, problem *self) {
    const char *written = words->value[WORD_PRECISION];
    if (written && word_index(written, problem_precision_names) < 0 &&
        word_index(written, problem_type_names) >= 0)
        return error_set(
            FFTGEN_INVALID,
            "%s is not a precision, but a side may be stored so: in-type=%s or out-type=%s",
            written, written, written);
    int precision = 0;
    TRY(read_choice(words, WORD_PRECISION, problem_precision_names, &precision));
    int in = word_index(problem_precision_names[precision], problem_type_names);
    int out = in;
    self->precision = (scalar_type)in;
    TRY(read_choice(words, WORD_IN_TYPE, problem_type_names, &in));
    TRY(read_choice(words, WORD_OUT_TYPE, problem_type_names, &out));
    self->in.type = (scalar_type)in;
    self->out.type = (scalar_type)out;
    if (scalar_is_packed(self->out.type))
        return error_set(FFTGEN_INVALID, "only the input may be stored as %s",
                         scalar_name(self->out.type));
    if (scalar_is_packed(self->in.type) && (!self->in.is_complex || self->planar))
        return error_set(FFTGEN_INVALID,
                         "in-type=%s packs a complex sample into each byte, but the input is %s",
                         scalar_name(self->in.type), self->in.is_complex ? "planar" : "real");
    return FFTGEN_OK;
}

static fftgen_status read_options(const problem_words *words, problem *self) {
    problem_kind kind = self->kind;
    int norm = NORM_NONE;
    TRY(read_choice(words, WORD_NORM, problem_norm_names, &norm));
    self->norm = (problem_norm)norm;
    self->inverse = words->value[WORD_INVERSE] || kind == KIND_C2R;
    self->planar = words->value[WORD_PLANAR] != NULL;
    self->in_place = words->value[WORD_IN_PLACE] != NULL;
    self->overwrites = words->value[WORD_OVERWRITE] && !self->in_place;
    int sum = SUM_NONE;
    TRY(read_choice(words, WORD_SUM, problem_sum_names, &sum));
    self->sum = (problem_sum)sum;
    self->wraps = words->value[WORD_WRAP] != NULL;
    self->arena = words->value[WORD_ARENA] != NULL;
    TRY(problem_read_functions("load", words->value[WORD_LOAD], &self->in));
    TRY(problem_read_functions("store", words->value[WORD_STORE], &self->out));
    self->in.is_complex =
        kind != KIND_R2C && !problem_is_trigonometric(self) && !words->value[WORD_IN_REAL];
    self->out.is_complex = !problem_implies_real_output(self) && !words->value[WORD_OUT_REAL];
    self->in.is_half = kind == KIND_C2R;
    self->out.is_half = kind == KIND_R2C;
    return FFTGEN_OK;
}

/* Refuses any of the words from `first` to `last`, unless they suit the problem. */
static fftgen_status allow(const problem_words *words, problem_word first, problem_word last,
                           bool suits, const char *reason) {
    for (problem_word word = first; !suits && word <= last; word++) {
        if (words->value[word])
            return error_set(FFTGEN_INVALID, "'%s' %s", problem_word_names[word], reason);
    }
    return FFTGEN_OK;
}

static fftgen_status check_combination(const problem_words *words, const problem *self) {
    bool convolves = problem_is_convolution(self);
    bool has_frames = words->value[WORD_SIGNAL] && words->value[WORD_HOP];
    TRY(allow(words, WORD_INVERSE, WORD_NORM, !convolves, "does not apply to conv or corr"));
    TRY(allow(words, WORD_FILTER, WORD_CHANNELS, convolves, "applies only to conv and corr"));
    TRY(allow(words, WORD_SIGNAL, WORD_PAD, self->kind <= KIND_C2R && self->rank == 1,
              "applies only to c2c, r2c and c2r with one axis"));
    TRY(allow(words, WORD_SIGNAL, WORD_PAD, has_frames, "needs both signal= and hop="));
    TRY(allow(words, WORD_IN_BLOCKS, WORD_OUT_BLOCKS, self->kind <= KIND_C2R && !has_frames,
              "applies only to c2c, r2c and c2r with no signal="));
    TRY(allow(words, WORD_IN_BLOCKS, WORD_OUT_BLOCKS, !self->in_place, "does not work in place"));
    return allow(words, WORD_SIGNAL, WORD_SIGNAL, !self->in_place, "does not work in place");
}

/* A single number from 1 to 2^bits. Leaves `number` as it is if the word is absent. */
static fftgen_status read_count(const problem_words *words, problem_word word, int bits,
                                int64_t *number) {
    const char *value = words->value[word];
    if (!value)
        return FFTGEN_OK;
    value_reader from = {problem_word_names[word], "a whole number", value, value};
    TRY(value_number(&from, number));
    if (*from.at)
        return value_malformed(&from);
    if (*number < 1 || *number > INT64_C(1) << bits)
        return error_set(FFTGEN_INVALID, "%s=%s is not from 1 to 2^%d", from.what, value, bits);
    return FFTGEN_OK;
}

static fftgen_status read_filter(const problem_words *words, problem *self) {
    if (!problem_is_convolution(self))
        return FFTGEN_OK;
    if (!words->value[WORD_FILTER])
        return error_set(FFTGEN_INVALID, "%s needs filter=, the filter's shape",
                         problem_kind_names[self->kind]);
    int count = 0;
    TRY(read_lengths("filter", words->value[WORD_FILTER], self->filter.shape, &count));
    TRY(check_entries(self, WORD_FILTER, count));
    if (words->value[WORD_PERIOD])
        TRY(read_lengths("period", words->value[WORD_PERIOD], self->filter.period, &count));
    TRY(check_entries(self, WORD_PERIOD, count));
    int mode = MODE_FULL;
    TRY(read_choice(words, WORD_MODE, problem_mode_names, &mode));
    self->filter.mode = (problem_mode)mode;
    self->filter.channels = 1;
    TRY(read_count(words, WORD_CHANNELS, 30, &self->filter.channels));
    return problem_complete_filter(self);
}

static fftgen_status read_frames(const problem_words *words, problem *self) {
    const char *signal = words->value[WORD_SIGNAL];
    if (!signal)
        return FFTGEN_OK;
    if (problem_dims(self) == PROBLEM_DIMS)
        return error_set(FFTGEN_INVALID, "with the frames there are over %d dimensions",
                         PROBLEM_DIMS);
    problem_frames *frames = &self->frames;
    frames->signal = PROBLEM_LATE;
    if (strcmp(signal, "?") != 0)
        TRY(read_count(words, WORD_SIGNAL, PROBLEM_SIGNAL_BITS, &frames->signal));
    TRY(read_count(words, WORD_HOP, 30, &frames->hop));
    int padding = PAD_NONE;
    TRY(read_choice(words, WORD_PAD, problem_padding_names, &padding));
    frames->padding = (problem_padding)padding;
    frames->lead = padding == PAD_NONE ? 0 : problem_frame_length(self) / 2;
    self->batch_rank++;
    return problem_count_frames(self);
}

fftgen_status problem_read(const problem_words *words, problem *self) {
    memset(self, 0, sizeof *self);
    TRY(read_shape(words->value[WORD_N], self));
    TRY(problem_read_kinds(words->value[WORD_KIND], self));
    TRY(read_options(words, self));
    TRY(read_types(words, self));
    TRY(check_combination(words, self));
    TRY(read_batch(words->value[WORD_BATCH], self));
    TRY(read_filter(words, self));
    TRY(read_windows(words, WORD_IN_SHAPE, self, &self->in));
    TRY(read_windows(words, WORD_OUT_SHAPE, self, &self->out));
    TRY(problem_complete_wrap(self));
    TRY(read_frames(words, self));
    TRY(read_strides(words, WORD_IN_STRIDES, self, &self->in));
    TRY(read_strides(words, WORD_OUT_STRIDES, self, &self->out));
    TRY(read_blocks(words, WORD_IN_BLOCKS, self, &self->in));
    TRY(read_blocks(words, WORD_OUT_BLOCKS, self, &self->out));
    TRY(problem_check_sum(self));
    const problem_side *given = self->in.has_strides ? &self->in : &self->out;
    int dim = problem_complete_strides(self);
    if (dim >= 0)
        return error_set(FFTGEN_INVALID,
                         "in place, the stride %" PRId64 " is not a whole number of the other "
                         "side's elements; pad it, or give both in-strides and out-strides",
                         problem_stride(self, given, dim));
    return problem_validate(self);
}

fftgen_status problem_parse(const char *words, problem *self) {
    if (!words)
        return error_set(FFTGEN_INVALID, "no problem was given");
    problem_words split;
    TRY(problem_split(words, &split));
    return problem_read(&split, self);
}
