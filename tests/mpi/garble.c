/* Linked into the command, this negates the first f64 of each staged message. */
#include <mpi.h>

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    *(double *)buf *= -1;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
