/* What an exchange asks of a device API beyond libfftgen: pinned memory, copies that do not wait,
 * and marks that tell when work is done. The host orders everything by polling marks, so no lane
 * ever waits for another. */
#ifndef FFTGEN_MPI_MOVER_H
#define FFTGEN_MPI_MOVER_H

#include "mpi/request.h"

/* Work in one lane runs in order. LANE_KERNELS is the device's own queue, and the others may be. */
typedef enum { LANE_KERNELS, LANE_DOWN, LANE_UP, LANES } lane;

#define MOST_SLOTS 32 /* messages in flight, each way */
#define MARKS (MOST_CHUNKS + 2 * MOST_SLOTS)

/* One end of a copy of planes of rows. Pitches are in bytes, and a plane's is a multiple of a
 * row's. */
typedef struct {
    fftgen_buffer buffer;
    int64_t row_pitch;
    int64_t plane_pitch;
} pitched;

typedef struct {
    int64_t bytes; /* of a row */
    int64_t rows;
    int64_t planes;
} region;

typedef struct mover mover;

/* All but `open`, `close` and `enter` are called between `enter` and `leave`. */
typedef struct {
    /* On failure too, a mover that is not NULL is the caller's to close. */
    fftgen_status (*open)(fftgen_device *device, mover **self);
    void (*close)(mover *self);
    /* Makes the device this thread's current one, which a GPU-aware MPI needs too. */
    fftgen_status (*enter)(mover *self);
    void (*leave)(mover *self);

    /* Allocates `pinned`, once. */
    fftgen_status (*pin)(mover *self, int64_t bytes);
    /* Refuses a buffer that is not the device's, and gives the bytes from its handle to its end. */
    fftgen_status (*inspect)(mover *self, fftgen_buffer buffer, int64_t *end);
    /* The address that a GPU-aware MPI takes. NULL for an API whose buffers have none. */
    void *(*address)(mover *self, fftgen_buffer buffer);

    /* In LANE_DOWN. */
    fftgen_status (*download)(mover *self, void *to, fftgen_buffer from, int64_t bytes);
    /* These two in LANE_UP. */
    fftgen_status (*upload)(mover *self, fftgen_buffer to, const void *from, int64_t bytes);
    fftgen_status (*copy)(mover *self, fftgen_buffer to, fftgen_buffer from, int64_t bytes);
    /* In LANE_KERNELS. */
    fftgen_status (*copy_region)(mover *self, pitched to, pitched from, region size);
    /* Moves the mark `index` to the end of a lane. */
    fftgen_status (*mark)(mover *self, lane which, int index);
    fftgen_status (*reached)(mover *self, int index, bool *is_reached);
    /* Waits for every lane, even if one has failed. */
    fftgen_status (*finish)(mover *self);
} mover_api;

/* An API's own structure starts with this. */
struct mover {
    const mover_api *api;
    char *pinned;
};

extern const mover_api cuda_mover, opencl_mover;

static inline fftgen_buffer buffer_at(fftgen_buffer buffer, int64_t offset) {
    buffer.offset += offset;
    return buffer;
}

#endif
