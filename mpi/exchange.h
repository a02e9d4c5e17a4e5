/* One step and the exchange after it, as a pipeline: while the device transforms a chunk, earlier
 * ones go down to the host, through MPI, and up again. */
#ifndef FFTGEN_MPI_EXCHANGE_H
#define FFTGEN_MPI_EXCHANGE_H

#include "mpi/pass.h"

typedef struct {
    int peer;
    int chunk;    /* of the sender's step, which makes it */
    int64_t from; /* bytes into the sender's outbox */
    int64_t to;   /* and into the receiver's inbox */
    int64_t bytes;
} message;

typedef struct {
    message *items;
    size_t count;
    size_t capacity;
} message_list;

typedef struct {
    message_list sends;
    message_list receives;
    message_list kept; /* what a rank has for itself */
    int64_t longest;   /* of those that go through MPI */
} exchange;

/* How messages travel. */
typedef struct {
    MPI_Comm communicator;
    mover *mover;
    bool is_direct;
    int slots;          /* messages in flight, each way */
    int64_t slot_bytes; /* of pinned memory for each, unless it is direct */
} channel;

/* Lists the messages after step `index`, none longer than `limit`, which is at most INT_MAX. The
 * caller destroys the exchange, after a failure too. */
fftgen_status exchange_make(const route *mine, int index, int64_t limit, exchange *self);
/* Runs the pass into its `to`, and moves the result to the ranks' inboxes. After a failure it still
 * sends and receives every message, so that no peer waits for ever. */
fftgen_status exchange_run(const exchange *self, const channel *way, const pass *work,
                           const pass_buffers *buffers, fftgen_buffer inbox, fftgen_status so_far);
void exchange_destroy(exchange *self);

#endif
