/* Where the data is at each step of a distributed transform. It calls neither MPI nor a device.
 *
 * A step transforms some axes that each rank holds whole. The exchange after it *splits* one axis
 * among the ranks, and *gathers* another. A step stores straight into its messages and the next one
 * loads straight from them: there is a block for each peer, and a third role, the *leading* axis,
 * is outermost in a block, so that any range of it is one message. */
#ifndef FFTGEN_MPI_ROUTE_H
#define FFTGEN_MPI_ROUTE_H

#include "mpi/request.h"

#define MOST_STEPS 4
#define NO_AXIS (-1)

typedef struct {
    int64_t start[AXES];
    int64_t count[AXES];
} box;

/* Index i of the blocked axis lies at i / block * block_stride + i % block * its stride. */
typedef struct {
    int64_t stride[AXES];
    int blocked; /* an axis, or NO_AXIS */
    int64_t block;
    int64_t block_stride;
    int64_t elements; /* that the array takes */
    int element_bytes;
} layout;

typedef struct {
    box box;         /* of the complex data */
    unsigned axes;   /* a bit for each that it transforms; with none it copies */
    int leading;     /* in the exchange that follows */
    int64_t chunk;   /* how much of the leading axis one launch takes; 0 if the step runs whole */
    int most_chunks; /* on any rank */
    layout in;
    layout out;
} step;

/* One rank's part. An exchange lies between each two steps. */
typedef struct {
    const request *request;
    int rank;
    int step_count;
    step steps[MOST_STEPS];
} route;

/* The part of one step's data that goes from one rank to another. */
typedef struct {
    int64_t from;      /* bytes into the sender's array */
    int64_t to;        /* and into the receiver's */
    int64_t row_bytes; /* for one index of the leading axis */
    int64_t first;     /* of those indices, counted in the sender's box */
    int64_t rows;      /* 0 if nothing goes */
} parcel;

/* The route borrows `asked`. */
void route_make(const request *asked, int rank, route *self);
parcel route_parcel(const route *self, int index, int sender, int receiver);
/* The array that steps store their messages in, and the one that messages arrive in. */
int64_t route_outbox_bytes(const route *self);
int64_t route_inbox_bytes(const route *self);
/* Fills in those of the caller's boxes that are not NULL. */
fftgen_status route_boxes(const route *self, fftgen_mpi_box *in, fftgen_mpi_box *out);

static inline int64_t box_points(const box *self) {
    return self->count[0] * self->count[1] * self->count[2];
}

static inline int64_t layout_bytes(const layout *self) {
    return self->elements * self->element_bytes;
}

#endif
