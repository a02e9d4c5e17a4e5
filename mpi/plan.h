/* A distributed plan, as plan.c makes it and execute.c runs it. */
#ifndef FFTGEN_MPI_PLAN_H
#define FFTGEN_MPI_PLAN_H

#include "mpi/exchange.h"

/* Each step stores in the outbox, messages go from there to the inboxes, and the next step loads
 * from the inbox. Out of place the outbox is the caller's output. */
struct fftgen_mpi_plan {
    fftgen_device *device;
    request request;
    route route;
    channel channel;
    pass passes[MOST_STEPS];
    exchange exchanges[MOST_STEPS - 1];
    fftgen_buffer inbox;
    fftgen_buffer outbox;
    fftgen_buffer workspace;
    int64_t device_bytes;
};

/* Whether MPI says that it takes CUDA device pointers. */
bool mpi_reaches_cuda(void);
/* The mover for a device's API. */
fftgen_status mover_find(const fftgen_device *device, const mover_api **api);
/* The caller closes a mover that is not NULL, after a failure too. */
fftgen_status mover_open(const mover_api *api, fftgen_device *device, mover **self);
/* fftgen_mpi_plan_create with any mover. NULL is the device's own. */
fftgen_status plan_create_with(const mover_api *api, MPI_Comm communicator, fftgen_device *device,
                               const char *words, const fftgen_mpi_options *options,
                               fftgen_mpi_plan **plan);

#endif
