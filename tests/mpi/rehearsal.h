/* A distributed transform played through in one process: the reference transform stands in for the
 * kernels, and memcpy for a GPU-aware MPI. */
#ifndef FFTGEN_TEST_REHEARSAL_H
#define FFTGEN_TEST_REHEARSAL_H

#include "mpi/request.h"

#define REHEARSAL_RANKS 12

/* Fails if the result is wrong, a rank would wait for ever, or two transforms are joined by a
 * message that is not contiguous. An access outside an array ends the test. */
fftgen_status rehearse(const char *words, const request *asked);

#endif
