/* A problem's canonical text: the shortest that parses back to it, with its words in order. */
#include "format/problem/private.h"

#include <inttypes.h>

static void print_number(text *out, const char *before, int64_t number) {
    if (number == PROBLEM_LATE)
        text_printf(out, "%s?", before);
    else
        text_printf(out, "%s%" PRId64, before, number);
}

static void print_extents(text *out, const char *word, const int64_t *extents, int count) {
    for (int i = 0; i < count; i++)
        print_number(out, i == 0 ? word : "x", extents[i]);
}

static void print_strides(const problem *self, const problem_side *side, const char *word,
                          text *out) {
    for (int dim = problem_first_listed(self); side->has_strides && dim < problem_dims(self);
         dim++) {
        if (problem_is_unlisted(self, side, dim))
            continue;
        print_number(out, word, problem_stride(self, side, dim));
        word = ",";
    }
}

static void print_blocks(const problem *self, const problem_side *side, const char *word,
                         text *out) {
    bool has_blocks = false;
    for (int axis = 0; axis < self->rank; axis++)
        has_blocks = has_blocks || side->blocks[axis].size;
    for (int axis = 0; has_blocks && axis < self->rank; axis++) {
        print_number(out, axis == 0 ? word : ",", side->blocks[axis].size);
        if (side->blocks[axis].size)
            print_number(out, ":", side->blocks[axis].stride);
    }
}

static void print_filter(const problem *self, text *out) {
    print_extents(out, " filter=", self->filter.shape, self->rank);
    if (self->filter.mode != MODE_FULL)
        text_printf(out, " mode=%s", problem_mode_names[self->filter.mode]);
    bool is_default = true;
    for (int axis = 0; axis < self->rank; axis++)
        is_default = is_default && self->filter.period[axis] == problem_default_period(self, axis);
    if (!is_default)
        print_extents(out, " period=", self->filter.period, self->rank);
    if (self->filter.channels > 1)
        print_number(out, " channels=", self->filter.channels);
}

static void print_frames(const problem_frames *frames, text *out) {
    print_number(out, " signal=", frames->signal);
    print_number(out, " hop=", frames->hop);
    if (frames->padding != PAD_NONE)
        text_printf(out, " pad=%s", problem_padding_names[frames->padding]);
}

static void print_windows(const problem *self, const problem_side *side, const char *word,
                          text *out) {
    bool whole = true;
    for (int axis = 0; axis < self->rank; axis++) {
        problem_window window = side->window[axis];
        whole = whole && window.start == 0 && window.head == problem_length(self, side, axis);
    }
    for (int axis = 0; !whole && axis < self->rank; axis++) {
        problem_window window = side->window[axis];
        print_number(out, axis == 0 ? word : "x", window.start ? window.start : window.head);
        if (window.start)
            print_number(out, ":", window.start + window.head);
        if (window.tail)
            print_number(out, "+", window.tail);
    }
}

/* Whether a text with only the stride lists that `has_strides` marks would parse to these strides.
 */
static bool implies_the_rest(const problem *written) {
    problem parsed = *written;
    if (problem_complete_strides(&parsed) >= 0)
        return false;
    for (int dim = 0; dim < problem_dims(written); dim++) {
        if (problem_stride(&parsed, &parsed.in, dim) !=
                problem_stride(written, &written->in, dim) ||
            problem_stride(&parsed, &parsed.out, dim) !=
                problem_stride(written, &written->out, dim))
            return false;
    }
    return true;
}

/* The dimensions of `batch=`, which leaves out the frames. */
static int written_batch_rank(const problem *self) {
    return self->batch_rank - (self->frames.hop > 0);
}

/* Sets `has_batch` and `has_strides` to the fewest words that say it all. */
static void choose_words(problem *self) {
    bool needs_batch = written_batch_rank(self) > 1 || self->batch[0] != 1;
    /* A `?` is named by its place in its list, so those lists stay as they were written. */
    if (problem_has_late_stride(self, &self->in) || problem_has_late_stride(self, &self->out) ||
        (self->frames.signal == PROBLEM_LATE && (self->in.has_strides || self->out.has_strides))) {
        self->has_batch = self->has_batch || needs_batch;
        self->in.has_strides = self->in.has_strides || self->in_place;
        self->out.has_strides = self->out.has_strides || self->in_place;
        return;
    }
    /* Try each choice of those three words, the shortest first. */
    enum { IN_STRIDES = 1, OUT_STRIDES = 2, BATCH = 4, CHOICES = 8 };
    for (unsigned words = needs_batch ? BATCH : 0; words < CHOICES; words++) {
        self->in.has_strides = words & IN_STRIDES;
        self->out.has_strides = words & OUT_STRIDES;
        self->has_batch = words & BATCH;
        if (implies_the_rest(self))
            return;
    }
}

static void print_words(const problem *self, bool by_base_name, text *out) {
    problem written = *self;
    choose_words(&written);
    problem_print_kinds(self, out);
    text_printf(out, " %s", scalar_name(self->precision));
    print_extents(out, " ", self->shape, self->rank);
    if (written.has_batch)
        print_extents(out, " batch=", self->batch, written_batch_rank(self));
    if (self->inverse && self->kind != KIND_C2R)
        text_printf(out, " inverse");
    if (self->norm != NORM_NONE)
        text_printf(out, " norm=%s", problem_norm_names[self->norm]);
    text_printf(out, "%s%s%s%s", self->planar ? " planar" : "", self->in_place ? " in-place" : "",
                self->overwrites ? " overwrite" : "", self->arena ? " arena" : "");
    print_strides(&written, &written.in, " in-strides=", out);
    print_strides(&written, &written.out, " out-strides=", out);
    print_windows(self, &self->in, " in-shape=", out);
    print_windows(self, &self->out, " out-shape=", out);
    text_printf(out, "%s", self->wraps ? " wrap" : "");
    if (self->in.type != self->precision)
        text_printf(out, " in-type=%s", scalar_name(self->in.type));
    if (self->out.type != self->precision)
        text_printf(out, " out-type=%s", scalar_name(self->out.type));
    if (self->kind != KIND_R2C && !problem_is_trigonometric(self) && !self->in.is_complex)
        text_printf(out, " in-real");
    if (!self->out.is_complex && !problem_implies_real_output(self))
        text_printf(out, " out-real");
    print_blocks(self, &self->in, " in-blocks=", out);
    print_blocks(self, &self->out, " out-blocks=", out);
    if (problem_is_convolution(self))
        print_filter(self, out);
    if (self->frames.hop)
        print_frames(&self->frames, out);
    if (self->sum != SUM_NONE)
        text_printf(out, " sum=%s", problem_sum_names[self->sum]);
    problem_print_functions(&self->in, " load=", by_base_name, out);
    problem_print_functions(&self->out, " store=", by_base_name, out);
}

void problem_print(const problem *self, text *out) {
    print_words(self, false, out);
}

void problem_print_key(const problem *self, text *out) {
    problem single = *self;
    single.batch[0] = 1;
    print_words(&single, true, out);
}
