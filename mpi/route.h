/* Where the data is at each step of a distributed transform. It calls neither MPI nor a device.
 *
 * A step transforms some axes that each rank holds whole. The exchange after it *splits* one axis
 * among the ranks, and *gathers* another. The early steps and their exchanges take the data a chunk
 * at a time, along an axis that they leave alone, and keep each chunk in a *slot* of the spare
 * array. The chunks collect in the inbox, where the *gathered step* finds that axis whole. */
#ifndef FFTGEN_MPI_ROUTE_H
#define FFTGEN_MPI_ROUTE_H

#include "mpi/request.h"

#define MOST_STEPS 4
#define NO_AXIS (-1)

typedef struct {
    int64_t start[AXES];
    int64_t count[AXES];
} box;

/* The caller's two arrays and the plan's two. Out of place the output serves as the spare one. */
typedef enum { ARRAY_IN, ARRAY_OUT, ARRAY_INBOX, ARRAY_SPARE, ARRAY_NAMES } array_name;

/* Where one side of a step lies. Chunk c has the slot c % slots. */
typedef struct {
    array_name array;
    int slots; /* 0 if all chunks lie together */
    int64_t offset;
    int64_t slot_bytes;
} storage;

typedef struct {
    const char *spread; /* for each axis: split over the grid's rows, its columns, or whole */
    box box;            /* of the complex data */
    unsigned axes;      /* a bit for each that it transforms; with none it is the caller's array */
    int chunked;        /* the axis that it is cut along, or NO_AXIS */
    int64_t block;      /* of that axis, for one rank */
    int64_t chunk;      /* of a block */
    int chunk_count;    /* the same on every rank */
    int64_t held; /* of each output box, the index of x from which messages wait for the end */
    storage in;
    storage out;
} step;

/* Bytes that nothing else uses while a step runs. */
typedef struct {
    array_name array;
    int64_t offset;
    int64_t bytes;
} vacancy;

/* One rank's part. An exchange lies between each two steps. */
typedef struct {
    const request *request;
    int rank;
    int step_count;
    step steps[MOST_STEPS];
    int gathered;        /* the index of that step */
    bool is_padded;      /* a short block of a message takes the room of a full one */
    int64_t share_bytes; /* the largest box of any rank at any step */
    int64_t inbox_bytes;
    int64_t spare_bytes;
    int64_t slots_end; /* in the spare array */
} route;

/* The route borrows `asked`. */
void route_make(const request *asked, int rank, route *self);
/* Any rank's box at a step. */
box route_box(const route *self, int index, int rank);
/* What the caller must allocate. In place they are one array. */
int64_t route_caller_bytes(const route *self, array_name which);
/* With the plan's own arrays. */
int64_t route_total_bytes(const route *self);
/* Fills in those of the caller's boxes that are not NULL. */
fftgen_status route_boxes(const route *self, fftgen_mpi_box *in, fftgen_mpi_box *out);

static inline int64_t box_points(const box *self) {
    return self->count[0] * self->count[1] * self->count[2];
}

static inline int64_t slot_offset(const storage *self, int chunk) {
    return self->offset + (self->slots ? chunk % self->slots * self->slot_bytes : 0);
}

#endif
