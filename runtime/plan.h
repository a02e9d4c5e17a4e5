/* A loaded plan, as the files of the runtime share it. Nothing changes it once it is in use. */
#ifndef FFTGEN_RUNTIME_PLAN_H
#define FFTGEN_RUNTIME_PLAN_H

#include "format/support/numbers.h"
#include "runtime/backend.h"

/* Shared by name among a device's plans, under the device's lock. */
typedef struct table {
    struct table *next;
    void *handle;
    int64_t bytes;
    int references;
    char name[];
} table;

/* Kept for the launches on one queue that bring none, under the device's lock. */
struct workspace {
    struct workspace *next; /* the most recently used comes first */
    uint64_t queue;
    void *handle;
    int64_t bytes;
};

/* A variant that the device can run. */
typedef struct {
    const manifest_variant *form;
    void **kernels; /* one for each launch */
    table *tables[VARIANT_TABLES];
    kernel_usage usage;
} plan_variant;

/* The launches that a plan may have no kernels for. */
typedef enum {
    REMAKE_WITHOUT_CLUSTERS, /* on a stream that has no room for its clusters */
    REMAKE_FOR_UNALIGNED,    /* on buffers that none of its variants suits */
    REMAKE_REASONS
} remake_reason;

/* Makes a plan again for such launches. Only the generator can. */
typedef struct plan_remaker {
    /* Gives a plan that computes the same, and lasts as long as the remaker. Only the first call
     * for a reason compiles. Any thread may call it. */
    fftgen_status (*remake)(struct plan_remaker *self, remake_reason reason,
                            const fftgen_plan **other);
    void (*destroy)(struct plan_remaker *self);
} plan_remaker;

struct fftgen_plan {
    fftgen_device *device;
    manifest_plan form; /* what it borrows from the bundle is used only while loading */
    char *problem_text;
    char *schedule;
    char *filter_text; /* NULL unless it is a convolution */
    bool is_late;      /* the problem has a `?` */
    bool is_untracked; /* its caller frees neither it nor a buffer under one of its launches */
    int64_t workspace_limit;
    int64_t retained_bytes;
    plan_variant *variants;
    size_t variant_count;
    struct compiled_kernel *kernels; /* owns what the variants point at */
    int cluster;
    plan_remaker *remaker; /* may be NULL */
};

/* Plans keep their device alive, and its workspaces. */
void device_add_plan(fftgen_device *device);
void device_remove_plan(fftgen_device *device);
/* The most of one buffer that a kernel can reach. */
int64_t device_reach(const fftgen_device *device);
/* Gives the workspace kept for a stream's queue, grown to `bytes`. The caller holds the device's
 * lock until all the work that uses it is enqueued. */
fftgen_status device_workspace(fftgen_device *device, void *stream, int64_t bytes, void **handle);

/* Where a plan that is loading gets its kernels. */
typedef struct {
    fftgen_plan *plan;
    const fftgen_bundle *bundle;
    const char *cache;
} kernel_source;

/* Starts to compile a launch's kernel on another thread, if it can. */
void kernel_start(const kernel_source *source, const manifest_launch *launch);
/* Gives a launch's kernel, which the plan owns, once it is compiled. */
fftgen_status kernel_get(const kernel_source *source, const manifest_launch *launch, void **kernel,
                         kernel_usage *usage);
/* Waits for the kernels that were started and never asked for. */
void kernels_finish(fftgen_plan *plan);
void kernels_discard(fftgen_plan *plan);

/* Takes the variant's tables from the device if it has all that set-up would fill. */
bool tables_adopt(fftgen_device *device, plan_variant *variant);
/* Makes the rest, running the set-up launches unless tables_adopt was true. */
fftgen_status tables_make(const fftgen_plan *plan, plan_variant *variant, bool runs_setup);
void tables_release(fftgen_device *device, plan_variant *variant);

/* A plane, the workspace or an extra buffer, during a launch. */
typedef struct {
    fftgen_buffer buffer; /* `bytes` is known */
    void *memory;         /* two arrays can overlap only if this is the same */
    int64_t position;     /* of index 0 in that memory */
    int64_t step;
    int64_t first; /* of one item, from its index 0 */
    int64_t end;
    int64_t lowest; /* the same two for the whole batch */
    int64_t highest;
} launch_array;

/* A launch on its way to the device. */
typedef struct {
    const fftgen_plan *plan;
    const plan_variant *variant;
    void *stream;
    const problem *problem; /* with no `?`; its outermost count may differ from `batch` */
    int64_t batch;
    double scale;
    int64_t most; /* items in a round */
    launch_array arrays[ARRAYS];
    double reals[PLAN_EXTRAS];
    int64_t values[VALUES];
} launch_job;

/* Checks a launch's extras against the job's plan and problem. Takes the values of the scalars, and
 * the buffers as they were given. */
fftgen_status extras_take(launch_job *job, const fftgen_launch *launch);

/* Sets the `dims` and `shape` of an extra that is otherwise described. */
void extra_find_shape(const problem *task, fftgen_extra_info *info);

/* The most items for a round of a batch, and the workspace that so many need. */
fftgen_status rounds_size(const fftgen_plan *plan, const manifest_variant *form, int64_t *values,
                          int64_t batch, int64_t *most, int64_t *bytes);
/* Enqueues every round, or nothing if some round cannot be made. */
fftgen_status rounds_run(launch_job *job);
fftgen_status rounds_run_setup(const fftgen_plan *plan, const plan_variant *variant);

static inline const problem_side *side_of_plane(const problem *self, int plane) {
    return plane < PLANE_OUT ? &self->in : &self->out;
}

#endif
