/* Works out the problem that `fftgen run` is to solve, from its arguments and its input file. */
#ifndef FFTGEN_CLI_INFER_H
#define FFTGEN_CLI_INFER_H

#include "cli/arguments.h"
#include "cli/array.h"

typedef struct {
    problem problem;       /* with the whole file's batch, and no `?` */
    array source;          /* the file's numbers: the batch's dimensions, then the axes */
    int order[ARRAY_DIMS]; /* where each of those dimensions goes in the output file */
} inference;

/* `filter` may be NULL. With a bundle, picks the one of its problems for `target` that fits. */
fftgen_status infer_problem(const arguments *given, const array *file, const array *filter,
                            const fftgen_bundle *bundle, fftgen_target target, inference *self);

#endif
