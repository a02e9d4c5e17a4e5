/* The order of one rank's work, as three queues: tasks for the device, messages to send, and
 * messages to receive. Each item says how far another queue must have come. It calls neither MPI
 * nor a device. */
#ifndef FFTGEN_MPI_TIMELINE_H
#define FFTGEN_MPI_TIMELINE_H

#include "mpi/route.h"

/* Planes of rows of bytes. */
typedef struct {
    int64_t bytes;
    int64_t rows;
    int64_t planes;
} region;

/* Where a region lies, in bytes. A plane's pitch is a multiple of a row's. */
typedef struct {
    array_name array;
    int64_t offset;
    int64_t row_pitch;
    int64_t plane_pitch;
} place;

typedef struct {
    int peer;
    int step; /* that the exchange follows */
    int chunk;
    region size;
    place from;       /* on the sender */
    place to;         /* on the receiver */
    int leaves_after; /* so many of the sender's tasks */
    int lands_after;  /* so many of the receiver's */
} message;

typedef struct {
    message *items;
    size_t count;
    size_t capacity;
} message_list;

/* One chunk of one step. Every rank has the same tasks, though some may be empty. */
typedef struct {
    int step;
    int chunk;
    size_t sent; /* the messages that must be done before it starts */
    size_t received;
} task;

typedef struct {
    task *tasks;
    int task_count;
    message_list sends;
    message_list receives; /* with what the rank keeps for itself, whose peer it is */
    int64_t longest;       /* of those that go through MPI */
} timeline;

/* No message is longer than `limit`, which is at most INT_MAX. The caller destroys the timeline,
 * after a failure too. */
fftgen_status timeline_make(const route *mine, int64_t limit, timeline *self);
void timeline_destroy(timeline *self);

static inline int64_t region_bytes(region size) {
    return size.bytes * size.rows * size.planes;
}

static inline bool is_contiguous(const place *end, region size) {
    return (size.rows == 1 || end->row_pitch == size.bytes) &&
           (size.planes == 1 || end->plane_pitch == size.bytes * size.rows);
}

#endif
