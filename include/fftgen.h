/* fftgen: Fourier transforms on CUDA, OpenCL and WebGPU devices.
 *
 * Link libfftgen-rt to run bundles made ahead of time, or libfftgen to plan any problem at run
 * time as well. fftgen-cuda.h, fftgen-opencl.h and fftgen-webgpu.h take a program's own contexts
 * and queues; fftgen-tools.h generates, checks and tunes.
 *
 * A structure whose first member is `size` may grow at its end: start it from its _INIT macro.
 */
#ifndef FFTGEN_H
#define FFTGEN_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(FFTGEN_BUILDING)
#define FFTGEN_API __declspec(dllexport)
#define FFTGEN_PRINTF
#elif defined(__GNUC__) && !defined(_WIN32)
#define FFTGEN_API __attribute__((visibility("default")))
#define FFTGEN_PRINTF __attribute__((format(printf, 1, 2)))
#else
#define FFTGEN_API
#define FFTGEN_PRINTF
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fftgen_status {
    FFTGEN_OK = 0,
    FFTGEN_INVALID = 1,      /* a malformed problem, schedule or argument */
    FFTGEN_UNSUPPORTED = 2,  /* valid, but beyond this device, bundle or build */
    FFTGEN_NO_DEVICE = 3,    /* no such device, or its driver is missing */
    FFTGEN_NO_MEMORY = 4,    /* on the host or on the device */
    FFTGEN_DEVICE_ERROR = 5, /* the driver or its compiler failed */
    FFTGEN_BAD_FILE = 6,     /* a damaged bundle, wisdom file, profile or template */
    FFTGEN_IO_ERROR = 7,     /* a file could not be read or written */
    FFTGEN_WRONG_RESULT = 8, /* a transform's output failed its check */
    FFTGEN_INTERRUPTED = 9   /* a progress callback asked to stop */
} fftgen_status;

/* One line that names the cause of this thread's latest failure. */
FFTGEN_API const char *fftgen_error(void);
/* Replaces that line, for a library that is layered on this one. */
FFTGEN_API void fftgen_error_set(const char *message);
/* The same, as printf would print it. The arguments may include fftgen_error(), to add context. */
FFTGEN_API void fftgen_error_format(const char *format, ...) FFTGEN_PRINTF;
FFTGEN_API const char *fftgen_version(void);

/* Devices */

typedef struct fftgen_device fftgen_device;

typedef enum fftgen_target {
    FFTGEN_CUDA = 0,
    FFTGEN_OPENCL = 1,
    FFTGEN_WGSL = 2,
    FFTGEN_HIP = 3
} fftgen_target;

/* "cuda", "opencl", "wgsl" or "hip"; NULL past the last target. */
FFTGEN_API const char *fftgen_target_name(fftgen_target target);

/* A device as data: all that the generator knows about it. Zero means unknown or absent. */
typedef struct fftgen_profile {
    size_t size;
    char id[32];    /* what fftgen_device_open takes, such as "cuda:0"; a built-in profile's name */
    char name[128]; /* the maker's name for it */
    char driver[64];
    fftgen_target target;
    int32_t is_gpu;
    int32_t architecture; /* CUDA's compute capability, times ten */
    int32_t f64;
    int32_t threads;  /* most threads in a block */
    int32_t subgroup; /* threads that run in step */
    int32_t cluster;  /* most blocks that can share their shared memory */
    int32_t progress; /* a started block keeps running while others wait for it */
    int32_t units;    /* multiprocessors */
    int32_t unit_threads;
    int32_t unit_registers; /* of 32 bits */
    int64_t unit_shared_bytes;
    int64_t shared_bytes; /* most for one block */
    int64_t l2_bytes;
    int64_t memory_bytes;
    int64_t binding_bytes; /* most of one buffer that a kernel can reach */
    int64_t memory_rate;   /* the most bytes that its memory moves in a multiprocessor's cycle */
    int64_t f64_cost;      /* the operations in f32 that take as long as one in f64 */
} fftgen_profile;

#define FFTGEN_PROFILE_INIT                                                                        \
    {                                                                                              \
        sizeof(fftgen_profile), "", "", "", FFTGEN_CUDA, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, \
            0, 0, 0                                                                                \
    }

/* Describes the devices present, best first. Past the last one it returns FFTGEN_NO_DEVICE. */
FFTGEN_API fftgen_status fftgen_device_list(size_t index, fftgen_profile *profile);
/* `name` is "cuda", "opencl", "webgpu" or "hip", with an optional ":INDEX"; NULL picks the best. */
FFTGEN_API fftgen_status fftgen_device_open(const char *name, fftgen_device **device);
FFTGEN_API fftgen_status fftgen_device_profile(const fftgen_device *device,
                                               fftgen_profile *profile);
/* Waits for everything on the device's own queue. */
FFTGEN_API fftgen_status fftgen_device_wait(fftgen_device *device);
/* The device lives on until its last plan is destroyed. */
FFTGEN_API void fftgen_device_close(fftgen_device *device);

/* Buffers */

/* A place in device memory. */
typedef struct fftgen_buffer {
    void *handle;   /* a CUDA device pointer, a cl_mem or a WGPUBuffer */
    int64_t offset; /* bytes from the handle to index 0 */
    int64_t bytes;  /* bytes from the handle that may be touched; 0 asks the driver */
} fftgen_buffer;

/* For programs with no device code of their own. Transfers start at the buffer's offset, follow
 * the work on the device's own queue, and are complete on return. */
FFTGEN_API fftgen_status fftgen_buffer_create(fftgen_device *device, int64_t bytes,
                                              fftgen_buffer *buffer);
FFTGEN_API fftgen_status fftgen_buffer_write(fftgen_device *device, fftgen_buffer buffer,
                                             const void *from, int64_t bytes);
FFTGEN_API fftgen_status fftgen_buffer_read(fftgen_device *device, fftgen_buffer buffer, void *to,
                                            int64_t bytes);
FFTGEN_API void fftgen_buffer_destroy(fftgen_device *device, fftgen_buffer buffer);

/* Bundles */

typedef struct fftgen_bundle fftgen_bundle;

/* One file of a bundle held in memory, as `fftgen emit --embed` writes them. */
typedef struct fftgen_file {
    const char *name;
    const void *data;
    size_t bytes;
} fftgen_file;

FFTGEN_API fftgen_status fftgen_bundle_open(const char *folder, fftgen_bundle **bundle);
/* `files` ends with a NULL name. It is not copied, and must outlive the bundle. */
FFTGEN_API fftgen_status fftgen_bundle_open_memory(const fftgen_file *files,
                                                   fftgen_bundle **bundle);
FFTGEN_API size_t fftgen_bundle_count(const fftgen_bundle *bundle);
/* The text of one of the bundle's problems, or NULL past the last. `target` may be NULL. */
FFTGEN_API const char *fftgen_bundle_problem(const fftgen_bundle *bundle, size_t index,
                                             fftgen_target *target);
/* Plans loaded from the bundle stay valid. */
FFTGEN_API void fftgen_bundle_close(fftgen_bundle *bundle);

/* Plans */

typedef struct fftgen_plan fftgen_plan;

typedef enum fftgen_effort {
    FFTGEN_ESTIMATE = 0, /* wisdom if there is some, or else the cost model */
    FFTGEN_MEASURE = 1,  /* wisdom if there is some, or else tune and record it */
    FFTGEN_GENERAL = 2   /* general kernels, which need no compiling for each problem */
} fftgen_effort;

typedef struct fftgen_plan_options {
    size_t size;
    int64_t workspace_limit; /* bytes; the batch runs in chunks to stay within it. 0: no limit */
    const char *cache;       /* the compiled-kernel cache's folder, or "none" */
    void (*warn)(void *context, const char *message);
    void *context;
    /* The rest apply to fftgen_plan_create alone. */
    fftgen_effort effort;
    double budget; /* seconds that FFTGEN_MEASURE may take; 0: the default */
    const char *schedule;
    const char *wisdom;    /* a wisdom file, or "none" */
    const char *templates; /* a folder that overrides the built-in templates */
    /* Lua sources for the names in `load=` and `store=`, ending with a NULL name. They come before
     * files and built-in functions of the same name. */
    const fftgen_file *functions;
} fftgen_plan_options;

#define FFTGEN_PLAN_OPTIONS_INIT                                                                   \
    { sizeof(fftgen_plan_options), 0, NULL, NULL, NULL, FFTGEN_ESTIMATE, 0, NULL, NULL, NULL, NULL }

/* Generates and compiles kernels for `problem`. In libfftgen only. `options` may be NULL. */
FFTGEN_API fftgen_status fftgen_plan_create(fftgen_device *device, const char *problem,
                                            const fftgen_plan_options *options, fftgen_plan **plan);
/* The workspace that such a plan will need for `batch` items, or for FFTGEN_PLANNED_BATCH. It
 * compiles nothing and never tunes. In libfftgen only. A plan may need another amount if the device
 * turns its first kernels down, or if they spill registers. */
FFTGEN_API fftgen_status fftgen_plan_estimate_workspace(fftgen_device *device, const char *problem,
                                                        const fftgen_plan_options *options,
                                                        int64_t batch, int64_t *bytes);

typedef enum fftgen_kernels {
    FFTGEN_KERNELS_AUTO = 0, /* specialised for wisdom's problems and for the first few others */
    FFTGEN_KERNELS_SPECIALISED = 1,
    FFTGEN_KERNELS_GENERAL = 2
} fftgen_kernels;

/* For a program that plans whatever shapes it meets. Sets the `effort`, `schedule` and `wisdom` of
 * `options`, for fftgen_plan_create, to values that the device owns. A problem gets the same answer
 * for as long as the device lives, unless fftgen_tune runs on it there. Whether general kernels
 * take the problem is for the caller to find out. In libfftgen only. */
FFTGEN_API fftgen_status fftgen_plan_choose(fftgen_device *device, const char *problem,
                                            fftgen_kernels wanted, fftgen_plan_options *options);
/* For such a program that also transforms a convolution's filter itself. Gives, for each axis, the
 * period that tuning found the fastest, or else the problem's own. The answer lasts as that of
 * fftgen_plan_choose does. It reads the functions and `warn` of `options`, which may be NULL. */
FFTGEN_API fftgen_status fftgen_plan_choose_period(fftgen_device *device, const char *problem,
                                                   const fftgen_plan_options *options,
                                                   int64_t *period);

/* Picks `problem` from a bundle, in any spelling and with any outermost batch count. NULL picks
 * the bundle's only problem for this device, not counting a convolution's filter problem. */
FFTGEN_API fftgen_status fftgen_plan_load(fftgen_device *device, const fftgen_bundle *bundle,
                                          const char *problem, const fftgen_plan_options *options,
                                          fftgen_plan **plan);
/* Work that is already queued still completes. */
FFTGEN_API void fftgen_plan_destroy(fftgen_plan *plan);

/* The canonical texts, owned by the plan. */
FFTGEN_API const char *fftgen_plan_problem(const fftgen_plan *plan);
FFTGEN_API const char *fftgen_plan_schedule(const fftgen_plan *plan);
/* For `conv` and `corr`, the problem that turns filters into the extra "spectrum"; or else NULL. */
FFTGEN_API const char *fftgen_plan_filter_problem(const fftgen_plan *plan);
/* The device memory that the plan's tables take. */
FFTGEN_API int64_t fftgen_plan_retained_bytes(const fftgen_plan *plan);

/* Launches */

/* A named launch argument, of which only the member for its type is read. A `?` in the problem is
 * the `integer` of "signal", "in_strideD", "out_strideD" or "batchD", where D counts from 0 along
 * that word's list. fftgen_plan_extra lists the others. Buffers are only read.
 *
 * Programs make arrays of these, so it never grows. Like fftgen_buffer and fftgen_file, it is a
 * plain value: an argument with more parts is several extras, each under a name of its own. */
typedef struct fftgen_extra {
    const char *name;
    int64_t integer;
    double real;
    fftgen_buffer buffer;
} fftgen_extra;

typedef enum fftgen_extra_type {
    FFTGEN_EXTRA_INTEGER = 0,
    FFTGEN_EXTRA_REAL = 1,
    FFTGEN_EXTRA_BUFFER = 2
} fftgen_extra_type;

#define FFTGEN_MOST_DIMS 9

typedef struct fftgen_extra_info {
    size_t size;
    const char *name; /* owned by the plan */
    fftgen_extra_type type;
    int32_t has_default; /* a launch may leave it out, and then it is `integer` or `real` */
    int64_t integer;
    double real;
    /* The rest describe a buffer. */
    const char *scalar; /* "f32" or "f64"; a constant */
    int32_t is_complex; /* each element is two scalars */
    int32_t element_bytes;
    int64_t bytes; /* what kernels read of it; 0 if that is all that a launch gives */
    /* Those bytes as a row-major array, with no dimensions if `bytes` is 0. A spectrum has the
     * channels and then the frequencies of each axis. A function's array has the function's `shape`
     * if it has that many elements, and otherwise one dimension. */
    int32_t dims;
    int64_t shape[FFTGEN_MOST_DIMS];
} fftgen_extra_info;

#define FFTGEN_EXTRA_INFO_INIT                                                                     \
    {                                                                                              \
        sizeof(fftgen_extra_info), NULL, FFTGEN_EXTRA_INTEGER, 0, 0, 0, NULL, 0, 0, 0, 0, {        \
            0                                                                                      \
        }                                                                                          \
    }

/* The extras that the plan's functions declare, and a convolution's "spectrum". */
FFTGEN_API size_t fftgen_plan_extra_count(const fftgen_plan *plan);
/* Past the last one it returns FFTGEN_INVALID. */
FFTGEN_API fftgen_status fftgen_plan_extra(const fftgen_plan *plan, size_t index,
                                           fftgen_extra_info *info);

#define FFTGEN_PLANNED_BATCH (-1)

typedef struct fftgen_launch {
    size_t size;
    fftgen_buffer in;
    fftgen_buffer in_imag; /* the second plane of a planar side */
    fftgen_buffer out;     /* in place, a NULL handle means `in`, and likewise `out_imag` */
    fftgen_buffer out_imag;
    fftgen_buffer workspace; /* with a NULL handle the library keeps one for each queue */
    int64_t batch;           /* the outermost count, or FFTGEN_PLANNED_BATCH */
    double scale;            /* multiplies the output, on top of the problem's norm */
    const fftgen_extra *extras;
    size_t extra_count;
} fftgen_launch;

#define FFTGEN_LAUNCH_INIT                                                                         \
    {                                                                                              \
        sizeof(fftgen_launch), {NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0},             \
            {NULL, 0, 0}, FFTGEN_PLANNED_BATCH, 1.0, NULL, 0                                       \
    }

/* The workspace that a launch needs, from its batch and extras. NULL means the planned batch. */
FFTGEN_API fftgen_status fftgen_plan_workspace_bytes(const fftgen_plan *plan,
                                                     const fftgen_launch *launch, int64_t *bytes);
/* Enqueues a transform on the device's own queue, and does not wait for it. */
FFTGEN_API fftgen_status fftgen_execute(const fftgen_plan *plan, const fftgen_launch *launch);
/* Transforms the planned batch from host memory to host memory, and waits. Each pointer locates
 * index 0; a planar side's imaginary plane follows its real plane directly. */
FFTGEN_API fftgen_status fftgen_execute_host(const fftgen_plan *plan, const void *in, void *out);
/* The same with extras. A buffer's `handle` is host memory too, and its `bytes` may be 0 only where
 * fftgen_plan_extra gives a size. */
FFTGEN_API fftgen_status fftgen_execute_host_with(const fftgen_plan *plan, const void *in,
                                                  void *out, const fftgen_extra *extras,
                                                  size_t extra_count);

/* Problems. These need no device or plan. */

#define FFTGEN_PROBLEM_BYTES 4096 /* enough for any canonical text */

/* Checks a problem, and writes its canonical text. */
FFTGEN_API fftgen_status fftgen_problem_canonical(const char *problem_text, char *canonical,
                                                  size_t capacity);

typedef enum fftgen_problem_form {
    FFTGEN_PROBLEM_CANONICAL = 0,
    /* With an outermost batch count of 1, and functions by their base names. Two problems have the
     * same key exactly when one plan of a bundle runs both. */
    FFTGEN_PROBLEM_KEY = 1,
    FFTGEN_PROBLEM_FILTER = 2,   /* what fftgen_plan_filter_problem gives for its plan */
    FFTGEN_PROBLEM_FILE_NAME = 3 /* a name for a file or a folder, which no other problem gets */
} fftgen_problem_form;

/* Writes a problem in one of those forms. With a `launch`, which may be NULL, the text has that
 * launch's batch, and its extras' values in place of each `?`. */
FFTGEN_API fftgen_status fftgen_problem_print(const char *problem_text, const fftgen_launch *launch,
                                              fftgen_problem_form form, char *out, size_t capacity);

/* The names of a problem's words in canonical order, from "kind", "precision" and "n" on; NULL past
 * the last. `takes_value`, which may be NULL, is set to 0 for a word such as "inverse". */
FFTGEN_API const char *fftgen_problem_word(size_t index, int32_t *takes_value);
/* Visits the words that a text has, in that order, so that a program can supply the others. The
 * text need not be a whole problem: only unknown and repeated words are refused. `word` is a
 * constant. `value` lasts until `visit` returns, is empty if the word takes none, and otherwise
 * may be written again as word=value. `visit` may be NULL. */
FFTGEN_API fftgen_status fftgen_problem_words(const char *problem_text,
                                              void (*visit)(void *context, const char *word,
                                                            const char *value),
                                              void *context);

#define FFTGEN_MOST_ARGUMENTS 24
#define FFTGEN_ARGUMENT_BYTES 16

/* What a problem computes, with every default filled in. fftgen_layout says how it is stored. */
typedef struct fftgen_problem_info {
    size_t size;
    const char *kind; /* such as "r2c", or "r2r" if the axes differ; these four are constants */
    const char *precision;  /* as written */
    const char *arithmetic; /* "f32" or "f64" */
    const char *norm;
    double scale; /* the factor that the norm, or a convolution, puts on the output */
    int32_t inverse;
    int32_t in_place;
    int32_t arena;
    int32_t needs_f64; /* it computes in f64, or stores a side so */
    int32_t has_batch; /* `batch=` was written */
    int32_t rank;      /* how many axes are transformed: the entries of the three lists below */
    int64_t shape[FFTGEN_MOST_DIMS];  /* the transform's lengths, or a convolution's signal's */
    int64_t filter[FFTGEN_MOST_DIMS]; /* these three are 0 unless it is `conv` or `corr` */
    int64_t period[FFTGEN_MOST_DIMS];
    int64_t channels;
    int64_t hop;   /* 0 unless it is a short-time transform */
    int64_t batch; /* the planned outermost count */
    /* The name of each `?`, under which a launch gives its value as an integer extra. */
    size_t argument_count;
    char arguments[FFTGEN_MOST_ARGUMENTS][FFTGEN_ARGUMENT_BYTES];
} fftgen_problem_info;

#define FFTGEN_PROBLEM_INFO_INIT                                                                   \
    {                                                                                              \
        sizeof(fftgen_problem_info), NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0, 0, 0, {0}, {0}, {0},   \
            0, 0, 0, 0, {                                                                          \
            ""                                                                                     \
        }                                                                                          \
    }

FFTGEN_API fftgen_status fftgen_problem_describe(const char *problem_text,
                                                 fftgen_problem_info *info);

typedef enum fftgen_side { FFTGEN_INPUT = 0, FFTGEN_OUTPUT = 1 } fftgen_side;

/* One side of a problem as an array: the batch's dimensions, at least one, and then the axes. A
 * short-time transform's input is [batch..., samples], and its output [batch..., frames, bins]. */
typedef struct fftgen_layout {
    size_t size;
    const char *type; /* of a stored scalar, such as "f32", "i16" or "i4"; a constant */
    int32_t is_complex;
    int32_t planes;        /* 2 if it is complex and planar, or else 1 */
    int32_t element_bytes; /* in one plane */
    int32_t dims;
    int32_t batch_dims; /* how many of the dimensions are the batch's; frames and a summed one are
                           not */
    int64_t shape[FFTGEN_MOST_DIMS];   /* what is stored */
    int64_t strides[FFTGEN_MOST_DIMS]; /* in elements */
    /* Where block_size is not 0, index i lies at i / block_size * block_stride, plus i % block_size
     * times the stride. */
    int64_t block_size[FFTGEN_MOST_DIMS];
    int64_t block_stride[FFTGEN_MOST_DIMS];
    int64_t first; /* each plane spans the bytes [first, end), counted from index 0 */
    int64_t end;
} fftgen_layout;

#define FFTGEN_LAYOUT_INIT                                                                         \
    { sizeof(fftgen_layout), NULL, 0, 0, 0, 0, 0, {0}, {0}, {0}, {0}, 0, 0 }

/* Of `launch` only the batch and the extras for `?` are read; NULL means
 * the planned batch. */
FFTGEN_API fftgen_status fftgen_problem_layout(const char *problem_text,
                                               const fftgen_launch *launch, fftgen_side side,
                                               fftgen_layout *layout);
/* The same for a caller that has yet to find the values of the `?`. It gives all that does not
 * depend on them, and leaves `shape`, `strides`, `first` and `end` as 0. */
FFTGEN_API fftgen_status fftgen_problem_storage(const char *problem_text, fftgen_side side,
                                                fftgen_layout *layout);

#ifdef __cplusplus
}
#endif

#endif
