/* What the runtime asks of a device API. Variants, rounds, workspace, tables and the checking of
 * launches are all above this line, so a back end only moves bytes and runs single kernels.
 *
 * A back end's device is a structure that starts with a fftgen_device. It fills in the profile,
 * calls device_start, and hands the result to the public interface. Every call may come from any
 * thread. */
#ifndef FFTGEN_RUNTIME_BACKEND_H
#define FFTGEN_RUNTIME_BACKEND_H

#include "format/bundle/manifest.h"

#include <pthread.h>

#define WINDOW_ALIGNMENT 256 /* of a WGSL binding's offset */

/* The pointers last only as long as the call to `compile`. */
typedef struct {
    const char *name;
    const char *source;        /* ends in a 0 */
    const fftgen_file *binary; /* compiled ahead of time for this device, or NULL */
    const char *cache;         /* the compiled-kernel cache's folder, or NULL */
    int threads;
    int shared_bytes; /* dynamic */
    int cluster;      /* at least 1 */
    int buffer_count;
    int scalar_count;
    bool writes[KERNEL_BUFFERS];
    /* Calls may have other numbers of threads, within what the source allows, and less shared
     * memory. */
    bool is_general;
    bool awaits_earlier; /* it waits for the kernel before it, so it may be started sooner */
} kernel_request;

/* Zero where the API does not say. */
typedef struct {
    int registers;
    int spill_bytes; /* a thread's local memory */
} kernel_usage;

typedef struct {
    argument_type type;
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } value;
} scalar_argument;

/* The kernel sees a buffer from `offset` bytes past its handle. By the target's binding model:
 *   BIND_POINTER  index 0 of the round's first item; `bytes` more follow, and some may come before
 *   BIND_OFFSET   0, and `bytes` is the whole buffer
 *   BIND_WINDOW   the start of a window of `bytes` bytes */
typedef struct {
    void *kernel;
    int64_t blocks; /* at least 1 */
    int threads;    /* these two are 0 unless the kernel is a general one */
    int shared_bytes;
    int buffer_count;
    int scalar_count;
    fftgen_buffer buffers[KERNEL_BUFFERS];
    scalar_argument scalars[KERNEL_SCALARS];
} kernel_call;

/* Enqueues piece `index` of some work on the device's own queue. */
typedef fftgen_status timed_work(void *context, size_t index);

/* A `stream` is whatever the back end gave to launch_run. NULL is the device's own queue. */
typedef struct {
    const char *name; /* as fftgen_device_open takes it */
    /* Handles are addresses, so that two of them may point into one allocation. */
    bool has_addresses;
    /* These two are needed only by the back ends that fftgen_device_open knows. */
    fftgen_status (*describe)(size_t index, fftgen_profile *profile);
    fftgen_status (*open)(size_t index, fftgen_device **device);
    /* Frees the device's structure too. */
    void (*close)(fftgen_device *device);
    fftgen_status (*wait)(fftgen_device *device);

    fftgen_status (*allocate)(fftgen_device *device, int64_t bytes, void **handle);
    /* Work that is queued on the buffer must still complete. */
    void (*release)(fftgen_device *device, void *handle);
    /* Refuses a handle that kernels cannot use, and gives the bytes [first, end) around it that
     * exist. `first` is below 0 only for an address, which may lie inside an allocation. */
    fftgen_status (*inspect)(fftgen_device *device, void *handle, int64_t *first, int64_t *end);
    /* From the buffer's offset, after the work on the device's own queue; complete on return. */
    fftgen_status (*write)(fftgen_device *device, fftgen_buffer to, const void *from,
                           int64_t bytes);
    fftgen_status (*read)(fftgen_device *device, fftgen_buffer from, void *to, int64_t bytes);

    /* FFTGEN_UNSUPPORTED means that the device cannot run it, and the next variant is tried. */
    fftgen_status (*compile)(fftgen_device *device, const kernel_request *request, void **kernel,
                             kernel_usage *usage);
    /* Work that is queued with the kernel must still complete. */
    void (*discard)(fftgen_device *device, void *kernel);
    fftgen_status (*dispatch)(fftgen_device *device, void *stream, const kernel_call *call);
    /* Zeroes `bytes` bytes from the buffer's offset. */
    fftgen_status (*clear)(fftgen_device *device, void *stream, fftgen_buffer buffer,
                           int64_t bytes);

    /* The rest may be NULL. */

    /* Stands in for launch_run(plan, launch, NULL). */
    fftgen_status (*execute)(const fftgen_plan *plan, const fftgen_launch *launch);
    /* Stands in for `inspect` during a launch on `stream`. */
    fftgen_status (*inspect_on)(fftgen_device *device, void *stream, void *handle, int64_t *first,
                                int64_t *end);
    /* Refuses a buffer that kernels may not read, or write, as they will. If it is part of another,
     * sets `whole` to that and `origin` to where it starts there. */
    fftgen_status (*locate)(void *handle, bool reads, bool writes, void **whole, int64_t *origin);
    /* Names the queue behind a stream, which is about to use the workspace kept for it. */
    fftgen_status (*identify)(fftgen_device *device, void *stream, uint64_t *queue);
    /* If the stream is being captured, gives a workspace that lasts as long as the graph. Otherwise
     * it gives NULL. */
    fftgen_status (*captured_workspace)(fftgen_device *device, void *stream, int64_t bytes,
                                        void **handle);
    /* Follows a launch's last kernel, or its failure, and passes on a bad `status`. */
    fftgen_status (*end_launch)(fftgen_device *device, void *stream, fftgen_status status);
    /* `write` and `wait` for the device's `setup_stream`, if it has one. */
    fftgen_status (*write_table)(fftgen_device *device, fftgen_buffer to, const void *from,
                                 int64_t bytes);
    fftgen_status (*wait_for_setup)(fftgen_device *device);
    /* The API's own copy, on the device's own queue. */
    fftgen_status (*copy)(fftgen_device *device, fftgen_buffer to, fftgen_buffer from,
                          int64_t bytes);
    /* See device_time. FFTGEN_UNSUPPORTED, before any work, falls back to the host's clock. */
    fftgen_status (*time)(fftgen_device *device, timed_work *work, void *context, size_t count,
                          double *seconds);
} backend;

struct fftgen_device {
    const backend *backend;
    fftgen_profile profile;
    bool has_own_cache; /* so ours is used only if the caller names a folder */
    void *setup_stream; /* where plans fill their tables; NULL is the device's own queue */
    /* The rest is the runtime's own. */
    pthread_mutex_t lock;
    int references;
    int plans;
    struct table *tables;
    struct workspace *workspaces;
    pthread_mutex_t kept_lock;
    struct kept_value *kept;
};

static inline binding_model device_binding(const fftgen_device *device) {
    return target_of(device->profile.target)->binding;
}

/* Readies a zeroed device. From here on fftgen_device_close releases it. */
void device_start(fftgen_device *device, const backend *api);
/* Checks a launch and enqueues all of it on `stream`. */
fftgen_status launch_run(const fftgen_plan *plan, const fftgen_launch *launch, void *stream);
fftgen_device *plan_device(const fftgen_plan *plan);
/* The blocks in the largest cluster of any of the plan's kernels. */
int plan_cluster(const fftgen_plan *plan);
/* Its launches that take no workspace then leave out `end_launch`. */
void plan_untrack(fftgen_plan *plan);
/* The most that any kernel of the plan's first runnable variant uses. */
kernel_usage plan_usage(const fftgen_plan *plan);
/* Gives a plan that computes the same with no clusters, and lasts as long as `plan`. */
fftgen_status plan_without_clusters(const fftgen_plan *plan, const fftgen_plan **other);
/* Refuses a NULL device, or one of another back end. */
fftgen_status device_expect(const fftgen_device *device, const backend *api);

/* From the verbose report of NVIDIA's assembler. */
kernel_usage usage_from_ptxas(const char *log);
/* Skips the warnings that might fill a message before its cause. */
const char *first_error_in(const char *log);

extern const backend cuda_backend, opencl_backend, webgpu_backend, hip_backend;

#endif
