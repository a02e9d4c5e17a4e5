/* The route of a distributed transform: where the data is at each step. It calls neither MPI nor a
 * device. The files of this folder use these words:
 *
 *   box       the part of the grid that one rank holds
 *   step      a transform along some axes that each rank holds whole
 *   exchange  the all-to-all between two steps. It splits one axis among the ranks, and gathers
 *             another
 *   block     the indices of a split axis that one rank holds
 *   chunk     a slice of a block of one axis, the chunk axis. Exchanges, and the steps that do not
 *             transform that axis, take one chunk at a time, so that kernels and messages overlap
 *   parcel    what one chunk of an exchange takes from one rank to another, in one message or more
 *   share     the bytes of the largest box of any rank at any step. A rank holds three arrays, and
 *             none is larger than a share
 *   inbox     the array in which the chunks collect for the last step
 *   slot      room for one chunk in the spare array, between a step and an exchange
 *
 * A step is *whole* if it works on its entire box at once. The last step always is. If the first is
 * too, it writes all its output to the inbox, and each chunk later returns to the place that it
 * left. */
#ifndef FFTGEN_MPI_ROUTE_H
#define FFTGEN_MPI_ROUTE_H

#include "mpi/request.h"

#define MOST_STEPS 4
#define NO_AXIS (-1)
#define SHARES 3 /* the most device memory that a rank should hold */

typedef struct {
    int64_t start[AXES];
    int64_t count[AXES];
} box;

/* The caller's two arrays, and those that the plan allocates. Out of place, the caller's output is
 * also the spare array. ARRAY_WORKSPACE is for kernels' workspaces that fit nowhere else. */
typedef enum {
    ARRAY_IN,
    ARRAY_OUT,
    ARRAY_INBOX,
    ARRAY_SPARE,
    ARRAY_WORKSPACE,
    ARRAY_NAMES
} array_name;

typedef struct {
    array_name array;
    int64_t offset; /* bytes */
} location;

/* Where a step's input or output is stored. Chunk c uses the slot c % slots. */
typedef struct {
    location start;
    int slots; /* 0 if all chunks lie together */
    int64_t slot_bytes;
} storage;

typedef struct {
    /* A letter for each axis: 'r' if it is split over the rows of ranks, 'c' if over the columns,
     * and '.' if each rank has all of it. */
    const char *spread;
    box box;       /* this rank's, in complex points */
    unsigned axes; /* a bit for each that it transforms. With none, it only packs or unpacks */
    bool is_whole;
    storage in;
    storage out;
} step;

/* One rank's route. An exchange lies between each two steps. */
typedef struct {
    const request *request;
    int rank;
    int step_count;
    step steps[MOST_STEPS];
    int chunked;     /* the chunk axis */
    int64_t block;   /* its indices in a full block */
    int64_t chunk;   /* its indices in a full chunk */
    int chunk_count; /* in a block; the same on every rank */
    bool is_padded;  /* in messages, a short last block takes the room of a full one */
    int64_t share_bytes;
    int64_t inbox_bytes;
    int64_t spare_bytes;
    int64_t slots_end; /* the bytes of the spare array that its slots take */
} route;

/* The route borrows `asked`. */
void route_make(const request *asked, int rank, route *self);
/* The route for a communicator of one rank: a single step, which is the whole problem. */
route route_plain(const route *full);
/* Any rank's box at a step. */
box route_box(const route *self, int index, int rank);
/* What one chunk of the exchange after step `index` takes from one rank to another. It may have no
 * points. */
box route_parcel(const route *self, int index, int chunk, int sender, int receiver);
/* The bytes that the caller must allocate for ARRAY_IN or ARRAY_OUT. In place they are one
 * array. */
int64_t route_caller_bytes(const route *self, array_name which);
/* The bytes of the caller's arrays and the plan's together. */
int64_t route_total_bytes(const route *self);
/* Fills in those of the caller's boxes that are not NULL. */
fftgen_status route_boxes(const route *self, fftgen_mpi_box *in, fftgen_mpi_box *out);

/* Whether the step before or after exchange `index` only packs or unpacks, with no transform. */
static inline bool route_only_moves(const route *self, int index) {
    return !self->steps[index].axes || !self->steps[index + 1].axes;
}

/* How many tasks a step is run in: one for each chunk, or one if it is whole. A whole first step
 * that only packs can still fill the inbox a chunk at a time. */
static inline int route_step_chunks(const route *self, int index) {
    const step *work = &self->steps[index];
    bool only_packs = index == 0 && !work->axes;
    return work->is_whole && !only_packs ? 1 : self->chunk_count;
}

static inline int64_t box_points(const box *self) {
    return self->count[0] * self->count[1] * self->count[2];
}

/* Keeps the indices of an axis from `start` to before `end`. */
static inline void box_limit(box *self, int axis, int64_t start, int64_t end) {
    end = least(end, self->start[axis] + self->count[axis]);
    self->start[axis] = greatest(start, self->start[axis]);
    self->count[axis] = greatest(end - self->start[axis], 0);
}

static inline location location_at(location start, int64_t offset) {
    return (location){start.array, start.offset + offset};
}

static inline location storage_slot(const storage *self, int chunk) {
    return location_at(self->start, self->slots ? chunk % self->slots * self->slot_bytes : 0);
}

#endif
