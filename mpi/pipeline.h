/* Running a timeline: while the device transforms a chunk, others go down to the host, through MPI,
 * and up again. */
#ifndef FFTGEN_MPI_PIPELINE_H
#define FFTGEN_MPI_PIPELINE_H

#include "mpi/plan.h"

/* Collective, and complete on return. After a failure it still sends and receives every message, so
 * that no peer waits for ever; the status is this rank's own. */
fftgen_status pipeline_run(const fftgen_mpi_plan *plan, const fftgen_buffer *arrays);

#endif
