/* What a launch takes beside its input, invented on the host for a trial: a convolution's filter
 * and its spectrum. */
#ifndef FFTGEN_OPERANDS_H
#define FFTGEN_OPERANDS_H

#include "format/problem.h"
#include "tune/dft.h"

#define OPERANDS_MOST 9

/* A buffer's content, as the device takes it. */
typedef struct {
    const char *name;
    void *data;
    int64_t bytes;
    int element; /* bytes */
} operand;

typedef struct {
    exact *filter; /* [channel][its shape...], or NULL */
    operand items[OPERANDS_MOST];
    int count;
} operands;

/* Call operands_free after a failure too. */
fftgen_status operands_create(operands *self, const problem *bound, uint64_t seed);
void operands_free(operands *self);

#endif
