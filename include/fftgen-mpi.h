/* fftgen over MPI: 2-D and 3-D transforms of a grid that is spread over the ranks of a
 * communicator, each with a CUDA or OpenCL device. Link libfftgen-mpi and libfftgen.
 *
 * Every rank must make a collective call, in the same order. If it fails on one rank it fails on
 * all, with the same status and the same fftgen_error(). Ranks that differ in the problem or the
 * options get FFTGEN_INVALID, and a failure of MPI itself is FFTGEN_IO_ERROR.
 *
 * MPI is called only from the calling thread. Planning and the drivers start threads, so call
 * MPI_Init_thread for MPI_THREAD_FUNNELED at least, even in a program that uses MPI's sessions. */
#ifndef FFTGEN_MPI_H
#define FFTGEN_MPI_H

#include "fftgen.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Natural order splits the first axes among the ranks, and keeps the last whole. Transposed order
 * keeps the first whole, and splits the next ones. Both store the axes in the same order. */
typedef enum fftgen_mpi_order {
    FFTGEN_MPI_NATURAL = 0,
    FFTGEN_MPI_TRANSPOSED_OUT = 1, /* c2c and r2c */
    FFTGEN_MPI_TRANSPOSED_IN = 2   /* c2c and c2r */
} fftgen_mpi_order;

typedef enum fftgen_mpi_transport {
    FFTGEN_MPI_AUTOMATIC = 0, /* direct if every rank's MPI takes the device's memory */
    FFTGEN_MPI_STAGED = 1,    /* through pinned host memory */
    FFTGEN_MPI_DIRECT = 2     /* MPI gets CUDA device pointers, whatever it says */
} fftgen_mpi_transport;

/* Names such as "transposed-out" and "staged"; NULL past the last. */
FFTGEN_API const char *fftgen_mpi_order_name(fftgen_mpi_order order);
FFTGEN_API const char *fftgen_mpi_transport_name(fftgen_mpi_transport transport);

/* Every rank must give the same, apart from `plan`. Zero leaves the choice to the library: slabs
 * or else the squarest pencils; 8 chunks, or fewer to keep messages near 1 MiB or more; and a
 * message limit of 4 MiB if staged, or 1 GiB if direct. An MPI that cannot take device pointers
 * crashes under FFTGEN_MPI_DIRECT. */
typedef struct fftgen_mpi_options {
    size_t size;
    int32_t grid[2]; /* rows and columns of ranks, in row-major order. One column makes slabs */
    fftgen_mpi_order order;
    fftgen_mpi_transport transport;
    int32_t chunks;                  /* the fewest parts of an exchange, up to 64 */
    int64_t message_limit;           /* bytes, up to 2^31 - 1; longer messages go in parts */
    const fftgen_plan_options *plan; /* for this rank's kernels, or NULL */
} fftgen_mpi_options;

#define FFTGEN_MPI_OPTIONS_INIT                                                                    \
    { sizeof(fftgen_mpi_options), {0, 0}, FFTGEN_MPI_NATURAL, FFTGEN_MPI_AUTOMATIC, 0, 0, NULL }

/* A rank's part of the input or the output. Any count may be 0. Past `dims`, counts are 1. */
typedef struct fftgen_mpi_box {
    size_t size;
    int32_t dims;
    int32_t is_complex;
    int32_t element_bytes;
    int64_t shape[3]; /* of this side as a whole */
    int64_t start[3];
    int64_t count[3];
    int64_t stride[3]; /* in elements: row-major, and dense but for real rows in place */
    int64_t bytes;     /* to allocate on the device. The output's may be more than its box */
} fftgen_mpi_box;

#define FFTGEN_MPI_BOX_INIT                                                                        \
    { sizeof(fftgen_mpi_box), 0, 0, 0, {0}, {0}, {0}, {0}, 0 }

/* The boxes of rank `rank` among `ranks`. It needs no plan or device, and does not call MPI.
 * `options`, `in` and `out` may be NULL. */
FFTGEN_API fftgen_status fftgen_mpi_boxes(const char *problem, const fftgen_mpi_options *options,
                                          int rank, int ranks, fftgen_mpi_box *in,
                                          fftgen_mpi_box *out);

/* Collective. As fftgen_device_open, but unless `name` has an index, the ranks of a node take its
 * GPUs in turn. */
FFTGEN_API fftgen_status fftgen_mpi_device_open(MPI_Comm communicator, const char *name,
                                                fftgen_device **device);

/* A GPU-aware MPI may map or unmap its peers' memory in any call, even in MPI_Finalize, and needs
 * the device to be current for that. A program that does not make it so itself holds the device, on
 * the thread that calls MPI, and releases it after MPI_Finalize and before closing it. */
typedef struct fftgen_mpi_hold fftgen_mpi_hold;

FFTGEN_API fftgen_status fftgen_mpi_device_hold(fftgen_device *device, fftgen_mpi_hold **hold);
FFTGEN_API void fftgen_mpi_device_release(fftgen_mpi_hold *hold);

/* Collective. Makes a program's own step fail on every rank or on none, as the calls here do: it
 * gives the status and the fftgen_error() of the lowest rank whose `status` is a failure. */
FFTGEN_API fftgen_status fftgen_mpi_agree(MPI_Comm communicator, fftgen_status status);

typedef struct fftgen_mpi_plan fftgen_mpi_plan;

/* Collective. `problem` has a kind, a precision and a shape, and may have `inverse`, `norm=` and
 * `in-place`. The plan keeps the device alive. It has a communicator of its own, with none of your
 * hints or attributes, which MPI_Comm_split makes under your error handler. Beyond three times the
 * largest box, a rank holds its kernels' tables, and where blocks have under 32 indices perhaps the
 * workspace of one line or plane. `options` may be NULL. */
FFTGEN_API fftgen_status fftgen_mpi_plan_create(MPI_Comm communicator, fftgen_device *device,
                                                const char *problem,
                                                const fftgen_mpi_options *options,
                                                fftgen_mpi_plan **plan);
/* Collective. After MPI_Finalize it still frees everything else. */
FFTGEN_API void fftgen_mpi_plan_destroy(fftgen_mpi_plan *plan);

/* What a plan chose, and what it holds on this rank. */
typedef struct fftgen_mpi_info {
    size_t size;
    const char *problem; /* canonical, owned by the plan */
    int32_t grid[2];
    fftgen_mpi_transport transport;
    int32_t exchanges;
    int64_t messages;     /* that this rank sends to others in one transform */
    int64_t sent_bytes;   /* likewise */
    int64_t device_bytes; /* work arrays and workspace */
    int64_t table_bytes;
    int64_t pinned_bytes; /* on the host */
    int64_t share_bytes;  /* the largest box of any rank, at any step */
} fftgen_mpi_info;

#define FFTGEN_MPI_INFO_INIT                                                                       \
    { sizeof(fftgen_mpi_info), NULL, {0, 0}, FFTGEN_MPI_AUTOMATIC, 0, 0, 0, 0, 0, 0, 0 }

FFTGEN_API fftgen_status fftgen_mpi_plan_info(const fftgen_mpi_plan *plan, fftgen_mpi_info *info);
/* This rank's boxes. `in` and `out` may be NULL. */
FFTGEN_API fftgen_status fftgen_mpi_plan_boxes(const fftgen_mpi_plan *plan, fftgen_mpi_box *in,
                                               fftgen_mpi_box *out);

/* Collective. It follows the work on the device's own queue, and is complete on return. A buffer
 * whose box asks for 0 bytes may have a NULL handle; in place, so may `out`. Out of place the input
 * is not written, and messages pass through the output. So that is aligned as for complex points,
 * and on OpenCL has no flag that limits access, and any host memory aligned to 16 bytes. After a
 * failure the output is undefined. A plan runs one transform at a time. */
FFTGEN_API fftgen_status fftgen_mpi_execute(fftgen_mpi_plan *plan, fftgen_buffer in,
                                            fftgen_buffer out);
/* Collective. The same from host memory to host memory, which need only hold the boxes. */
FFTGEN_API fftgen_status fftgen_mpi_execute_host(fftgen_mpi_plan *plan, const void *in, void *out);

/* Measuring, as the fftgen-mpi command does */

/* Collective. The median time of fftgen_mpi_execute on these buffers. `plain_seconds` may be NULL.
 * On one rank it gets that of an ordinary plan, made with `plain_options`, and on more it gets 0.
 */
FFTGEN_API fftgen_status fftgen_mpi_time(fftgen_mpi_plan *plan, fftgen_buffer in, fftgen_buffer out,
                                         const fftgen_plan_options *plain_options, double *seconds,
                                         double *plain_seconds);

/* A machine with a device for each rank. It starts as nodes of eight H100s. */
typedef struct fftgen_mpi_cluster {
    size_t size;
    int32_t ranks;
    int32_t node_ranks;
    double node_link; /* GB/s that a rank sends within its node */
    double network;   /* GB/s that a rank sends to other nodes */
    double latency;   /* microseconds for each message */
} fftgen_mpi_cluster;

#define FFTGEN_MPI_CLUSTER_INIT                                                                    \
    { sizeof(fftgen_mpi_cluster), 8, 8, 450, 50, 2 }

typedef struct fftgen_mpi_prediction {
    size_t size;
    int32_t grid[2];
    double kernel_seconds; /* measured */
    double link_seconds;   /* modelled */
    double seconds;        /* both, as far as they overlap */
} fftgen_mpi_prediction;

#define FFTGEN_MPI_PREDICTION_INIT                                                                 \
    { sizeof(fftgen_mpi_prediction), {0, 0}, 0, 0, 0 }

/* Predicts a transform's time on `cluster`: it times the kernels of that machine's rank 0 on
 * `device`, and prices its messages. It needs MPI to be running, but is not collective. `options`
 * may be NULL. */
FFTGEN_API fftgen_status fftgen_mpi_predict(fftgen_device *device, const char *problem,
                                            const fftgen_mpi_options *options,
                                            const fftgen_mpi_cluster *cluster,
                                            fftgen_mpi_prediction *prediction);

#ifdef __cplusplus
}
#endif

#endif
