/* A task is a problem that `run` can take: one with no `?` and no blocks, with what the library
 * says of it. */
#ifndef FFTGEN_CLI_RUN_TASK_H
#define FFTGEN_CLI_RUN_TASK_H

#include "cli/arrays/array.h"
#include "cli/run/word_set.h"

typedef struct {
    char text[FFTGEN_PROBLEM_BYTES]; /* canonical */
    fftgen_problem_info info;
    fftgen_layout in;
    fftgen_layout out;
    bool has_functions;
    bool has_own_functions; /* any that is the user's file, and not built in */
} task;

fftgen_status task_from_words(const word_set *words, task *self);
/* With `batch` as its outermost count, unless that is FFTGEN_PLANNED_BATCH. */
fftgen_status task_from_text(const char *problem_text, int64_t batch, task *self);
/* The task that turns a convolution's filters into their spectra. */
fftgen_status task_of_filter(const task *convolution, task *self);
/* Whether a function may see which item of the batch it works on. A bundle does not say whether its
 * own functions do. */
bool task_reads_batch(const task *self, bool is_from_bundle);

/* The dimensions of one item of a side: its axes, and perhaps the frames or the summed dimension.
 */
static inline int side_item_dims(const fftgen_layout *side) {
    return side->dims - side->batch_dims;
}

/* Whether each item of the input holds the terms of a sum. */
static inline bool task_takes_terms(const task *self) {
    return side_item_dims(&self->in) > self->info.rank;
}

/* A side as an array of interleaved or adjacent planes, with no data yet. */
array side_as_array(const fftgen_layout *side);
/* Gives that array zeroed `memory`, which the caller frees. */
fftgen_status side_allocate(const fftgen_layout *side, void **memory, array *view);

#endif
