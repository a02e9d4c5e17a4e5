/* Fitting a problem to the files of `run`: which of their numbers each transform takes. */
#ifndef FFTGEN_CLI_RUN_FIT_H
#define FFTGEN_CLI_RUN_FIT_H

#include "cli/run/task.h"

#define MOST_AXES (FFTGEN_MOST_DIMS - 1)

/* What the user gave. */
typedef struct {
    word_set words;
    bool has_text; /* some of the words came as text, and not as flags */
    bool is_general;
    bool has_bundle;
    int axes[MOST_AXES];   /* of the input, from 0 */
    int axis_count;        /* 0 without --axes */
    array input;           /* with at least as many axes as the filter */
    const array *filter;   /* NULL if there is none */
    const array *spectrum; /* likewise; it is given in place of the filter */
} run_request;

typedef struct {
    task task;             /* with the whole file's batch */
    array source;          /* the input's numbers: the batch's dimensions, then the axes */
    int order[ARRAY_DIMS]; /* where each of those dimensions goes in the output file */
    /* `source` follows in-strides, and is right only if the input lies in row-major order. */
    bool follows_strides;
    array filters; /* the filter's or the spectrum's numbers, with an item for each channel */
} fitting;

/* Views the input with its `rank` axes to transform last, and notes where each dimension was. */
fftgen_status fit_input_axes(const run_request *asked, int rank, array *view, int *order);
/* Views the filter in the same way. */
fftgen_status fit_filter_axes(const run_request *asked, int rank, array *view);

typedef enum {
    FIT_EXACTLY, /* the input's axes have the lengths that the problem stores */
    FIT_LOOSELY, /* they are padded or cut as they are copied */
    FIT_STRIDES  /* the problem's in-strides say where its points are */
} fit_manner;

/* `words` is a whole problem, but for its batch and perhaps its channels. */
fftgen_status fit_problem(const run_request *asked, const word_set *words, fit_manner manner,
                          fitting *self);

#endif
