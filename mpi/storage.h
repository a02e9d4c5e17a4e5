/* Cutting a route into chunks, and placing them, so that no array is larger than a share. */
#ifndef FFTGEN_MPI_STORAGE_H
#define FFTGEN_MPI_STORAGE_H

#include "mpi/route.h"

/* Completes a route that has its steps and their boxes. */
void storage_assign(route *self);
/* Where step `index` can have its workspace. */
vacancy storage_vacancy(const route *self, int index);

#endif
