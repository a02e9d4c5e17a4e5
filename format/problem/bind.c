/* The names of what a problem leaves open, and the binding of those to a launch's arguments. This
 * runs at every launch, so it neither allocates nor formats anything unless it fails. */
#include "format/problem/private.h"

#include <inttypes.h>
#include <string.h>

static void make_name(char name[PROBLEM_NAME_BYTES], const char *word, int place) {
    size_t length = strlen(word);
    memcpy(name, word, length);
    name[length] = (char)('0' + place);
    name[length + 1] = '\0';
}

void problem_batch_name(int dim, char name[PROBLEM_NAME_BYTES]) {
    make_name(name, "batch", dim);
}

/* A side has no stride for a batch dimension that it lacks. This gives 1 if `dim` is at or
 * past such a gap in the side's stride list, and otherwise 0. */
static int skipped(const problem *self, const problem_side *side, int dim) {
    return dim >= self->batch_rank - 1 && problem_is_unlisted(self, side, self->batch_rank - 1);
}

void problem_stride_name(const problem *self, const problem_side *side, int dim,
                         char name[PROBLEM_NAME_BYTES]) {
    make_name(name, side == &self->in ? "in_stride" : "out_stride",
              dim - problem_first_listed(self) - skipped(self, side, dim));
}

/* The D of a name that is `word` and one digit, or else -1. */
static int place_in_name(const char *name, const char *word) {
    size_t length = strlen(word);
    if (strncmp(name, word, length) != 0 || name[length] < '0' || name[length] > '9' ||
        name[length + 1])
        return -1;
    return name[length] - '0';
}

bool problem_argument(const problem *bound, const char *name, int64_t *value) {
    if (bound->frames.hop && strcmp(name, "signal") == 0) {
        *value = bound->frames.signal;
        return true;
    }
    int place = place_in_name(name, "batch");
    if (place >= 0 && place < bound->batch_rank) {
        *value = bound->batch[place];
        return true;
    }
    const problem_side *side = &bound->in;
    place = place_in_name(name, "in_stride");
    if (place < 0) {
        side = &bound->out;
        place = place_in_name(name, "out_stride");
    }
    int dim = place + problem_first_listed(bound);
    dim += skipped(bound, side, dim);
    if (place < 0 || dim >= problem_dims(bound))
        return false;
    *value = problem_stride(bound, side, dim);
    return true;
}

typedef struct {
    const fftgen_extra *items;
    size_t count;
} extra_list;

const fftgen_extra *extra_find(const fftgen_extra *extras, size_t count, const char *name) {
    for (size_t i = 0; extras && i < count; i++) {
        if (extras[i].name && strcmp(extras[i].name, name) == 0)
            return &extras[i];
    }
    return NULL;
}

static fftgen_status missing_extra(const char *name) {
    return error_set(FFTGEN_INVALID, "the launch lacks the extra '%s', for a ? in the problem",
                     name);
}

int64_t problem_shortest_signal(const problem *self) {
    const problem_frames *frames = &self->frames;
    return greatest(problem_frame_length(self) - 2 * frames->lead,
                    frames->padding == PAD_REFLECT ? frames->lead + 1 : 1);
}

fftgen_status problem_count_frames(problem *self) {
    const problem_frames *frames = &self->frames;
    int64_t *count = &self->batch[self->batch_rank - 1];
    *count = PROBLEM_LATE;
    if (frames->signal == PROBLEM_LATE)
        return FFTGEN_OK;
    int64_t uncovered = problem_frame_length(self) - 2 * frames->lead;
    int64_t least = problem_shortest_signal(self);
    if (frames->signal < least)
        return error_set(FFTGEN_INVALID,
                         "a signal of %" PRId64
                         " samples is too short: with pad=%s a frame needs %" PRId64,
                         frames->signal, problem_padding_names[frames->padding], least);
    *count = 1 + (frames->signal - uncovered) / frames->hop;
    return FFTGEN_OK;
}

static fftgen_status needs_batch_word(void) {
    return error_set(FFTGEN_INVALID, "a problem with strides and a ? needs batch=, and a stride "
                                     "for it, to run more than one transform");
}

static fftgen_status bind_signal(problem *self, extra_list extras) {
    if (self->frames.signal != PROBLEM_LATE)
        return FFTGEN_OK;
    const fftgen_extra *extra = extra_find(extras.items, extras.count, "signal");
    if (!extra)
        return missing_extra("signal");
    if (extra->integer < 1 || extra->integer > INT64_C(1) << PROBLEM_SIGNAL_BITS)
        return error_set(FFTGEN_INVALID, "signal is %" PRId64 ", and must be from 1 to 2^%d",
                         extra->integer, PROBLEM_SIGNAL_BITS);
    if (!self->has_batch && self->batch[0] > 1 && (self->in.has_strides || self->out.has_strides))
        return needs_batch_word();
    self->frames.signal = extra->integer;
    return problem_count_frames(self);
}

static fftgen_status bind_extents(problem *self, extra_list extras) {
    TRY(bind_signal(self, extras));
    for (int dim = 1; dim < self->batch_rank; dim++) {
        if (self->batch[dim] != PROBLEM_LATE)
            continue;
        char name[PROBLEM_NAME_BYTES];
        problem_batch_name(dim, name);
        const fftgen_extra *extra = extra_find(extras.items, extras.count, name);
        if (!extra)
            return missing_extra(name);
        if (extra->integer < 1)
            return error_set(FFTGEN_INVALID, "%s is %" PRId64 ", and must be at least 1", name,
                             extra->integer);
        self->batch[dim] = extra->integer;
    }
    return FFTGEN_OK;
}

/* Sets the `?` strides that the extras give, and those that follow from a `?` extent. */
static fftgen_status bind_strides(problem *self, problem_side *side, extra_list extras) {
    for (int dim = problem_dims(self) - 1; dim >= 0; dim--) {
        if (problem_stride(self, side, dim) != PROBLEM_LATE)
            continue;
        if (!side->has_strides) {
            int inner = dim + 1 + problem_is_unlisted(self, side, dim + 1);
            side->batch_stride[dim] = capped_product(problem_stride(self, side, inner),
                                                     problem_extent(self, side, inner));
            continue;
        }
        if (!self->has_batch && self->batch[0] > 1)
            return needs_batch_word();
        char name[PROBLEM_NAME_BYTES];
        problem_stride_name(self, side, dim, name);
        const fftgen_extra *extra = extra_find(extras.items, extras.count, name);
        if (extra && extra->integer == PROBLEM_LATE)
            return error_set(FFTGEN_INVALID, "%s overflows", name);
        if (extra)
            problem_set_stride(self, side, dim, extra->integer);
    }
    return FFTGEN_OK;
}

/* Refuses a `?` stride that has no value. In place, it may be taken from the other side. */
static fftgen_status require_strides(problem *self, problem_side *side) {
    for (int dim = 0; dim < problem_dims(self); dim++) {
        if (problem_stride(self, side, dim) != PROBLEM_LATE)
            continue;
        if (self->in_place && problem_share_stride(self, side, dim) &&
            problem_stride(self, side, dim) != PROBLEM_LATE)
            continue;
        char name[PROBLEM_NAME_BYTES];
        problem_stride_name(self, side, dim, name);
        return missing_extra(name);
    }
    return FFTGEN_OK;
}

fftgen_status problem_bind(const problem *self, int64_t count, const fftgen_extra *extras,
                           size_t extra_count, problem *bound) {
    if (count < 0 && count != FFTGEN_PLANNED_BATCH)
        return error_set(FFTGEN_INVALID, "the batch count %" PRId64 " is negative", count);
    extra_list list = {extras, extra_count};
    *bound = *self;
    if (count != FFTGEN_PLANNED_BATCH)
        bound->batch[0] = count;
    TRY(bind_extents(bound, list));
    TRY(bind_strides(bound, &bound->in, list));
    TRY(bind_strides(bound, &bound->out, list));
    TRY(require_strides(bound, &bound->in));
    TRY(require_strides(bound, &bound->out));
    return problem_validate(bound);
}
