/* Making one rank's outcome every rank's. Each call with a communicator is collective. */
#ifndef FFTGEN_MPI_AGREE_H
#define FFTGEN_MPI_AGREE_H

#include "mpi/request.h"

#define LINE_BYTES 1024

fftgen_status mpi_check(int result, const char *call);
#define MPI_CALL(function, ...) mpi_check(function(__VA_ARGS__), #function)

bool mpi_is_running(void);
fftgen_status mpi_require_running(void);

/* Refuses a communicator that cannot be used, and otherwise gives a duplicate on which MPI returns
 * its errors. On failure `duplicate` is MPI_COMM_NULL. */
fftgen_status communicator_duplicate(MPI_Comm communicator, MPI_Comm *duplicate);
void communicator_free(MPI_Comm *communicator);

/* Gives the status of the lowest rank that failed, and its message. */
fftgen_status agree_on_status(MPI_Comm communicator, fftgen_status status);
/* Fails unless every rank asks for what rank 0 does. */
fftgen_status agree_on_request(MPI_Comm communicator, const request *asked);

#endif
