/* What the fftgen command does, as calls: emit, explain, check, bench, tune and wisdom. They are
 * in libfftgen only. Every `options` may be NULL, for the defaults.
 *
 * fftgen_candidate, fftgen_peer, fftgen_wisdom_entry and fftgen_list_row are the library's, and a
 * program only gets pointers to single ones. So they may grow at their ends with no `size`.
 */
#ifndef FFTGEN_TOOLS_H
#define FFTGEN_TOOLS_H

#include "fftgen.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FFTGEN_DEFAULT_BUDGET 7.0 /* seconds of tuning for one problem */

/* A schedule that the tuner has finished with. */
typedef struct fftgen_candidate {
    const char *problem;
    const char *schedule;
    double estimate;     /* the cost model's trips */
    double seconds;      /* for one launch; 0 if it was not timed */
    double trips;        /* `seconds` over the time of a copy */
    int32_t runs;        /* how many timings `seconds` is taken from */
    int32_t registers;   /* of its largest kernel; 0 if the back end does not say */
    int32_t spill_bytes; /* likewise */
    const char *failure; /* why it was skipped, or NULL */
} fftgen_candidate;

/* Every call here takes the same options. Each call ignores those that it has no use for. */
typedef struct fftgen_tool_options {
    size_t size;
    /* A built-in profile's name, a profile file or its JSON, to generate for. Beside a device, it
     * lowers the device's limits to its own. fftgen_emit takes several, split by commas. */
    const char *arch;
    const char *schedule;  /* whole or partial; it overrides wisdom, and tuning starts from it */
    const char *wisdom;    /* a wisdom file, or "none" for neither the user's nor the built-in */
    const char *templates; /* a folder that overrides the built-in templates */
    const fftgen_file *functions; /* as in fftgen_plan_options */
    const char *cache;            /* the compiled-kernel cache's folder, or "none" */
    int64_t workspace_limit;      /* bytes; 0: no limit */
    void (*warn)(void *context, const char *message);
    void *context; /* for every callback */

    /* check, bench and tune */
    uint64_t seed;
    /* The values of the problem's `?`, and of any of its functions' extras, with buffers in host
     * memory. Others take their defaults, or are invented, as is a convolution's filter. */
    const fftgen_extra *extras;
    size_t extra_count;
    int32_t unaligned; /* check: give buffers no more than one element's alignment */
    /* bench: the other libraries to run, such as "cufft,vkfft", or "none"; NULL: all of them. */
    const char *peers;
    /* bench and tune: the input that a problem without `batch=` is given; 0: 512 MiB on a GPU,
     * and 16 MiB elsewhere. */
    int64_t batch_bytes;

    /* tune */
    double budget; /* seconds for one problem; 0: the default */
    /* Called often, on the calling thread. Return non-zero to stop. */
    int (*progress)(void *context, double seconds_spent, double budget);
    void (*candidate)(void *context, const fftgen_candidate *candidate);

    /* emit, check and bench: general kernels, as with the effort FFTGEN_GENERAL */
    int64_t general;
    /* emit and explain: keep the cost model's choice, and ask no compiler whether it spills */
    int64_t ignore_spills;
} fftgen_tool_options;

#define FFTGEN_TOOL_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(fftgen_tool_options), NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, 0, NULL,   \
            0, 0, NULL, 0, 0, NULL, NULL, 0, 0                                                     \
    }

/* Frees text that a call here handed over. */
FFTGEN_API void fftgen_text_free(char *string);

/* Without a device */

/* The profile that `arch` names. NULL gives the target's portable default. */
FFTGEN_API fftgen_status fftgen_profile_find(const char *arch, fftgen_target target,
                                             fftgen_profile *profile);

/* Describes the profiles for `target` in an `arch` that may name several, in the order that a
 * bundle holds their kernels. Past the last one it returns FFTGEN_UNSUPPORTED. */
FFTGEN_API fftgen_status fftgen_profile_list(const char *arch, fftgen_target target, size_t index,
                                             fftgen_profile *profile);

/* A profile as one line of JSON, which may serve as an `arch`. Free it with fftgen_text_free. */
FFTGEN_API fftgen_status fftgen_profile_print(const fftgen_profile *profile, char **json);

/* Finds `word`, in either case, among `choices`, which end with NULL. Otherwise it fails with a
 * line that calls it an unknown `what`, and gives the likely spelling or else the choices. */
FFTGEN_API fftgen_status fftgen_word_find(const char *what, const char *word,
                                          const char *const *choices, int *index);

/* Runs the Lua of a problem's load and store functions, and visits the extras that they declare.
 * `info` lasts until `visit` returns. `reads_batch` is set to whether a result depends on the batch
 * index, in which case a batch cannot be split into launches. Those two may be NULL. */
FFTGEN_API fftgen_status fftgen_functions_describe(const char *problem_text,
                                                   const fftgen_tool_options *options,
                                                   void (*visit)(void *context,
                                                                 const fftgen_extra_info *info),
                                                   void *context, int32_t *reads_batch);

/* The stored types f16 and, with `is_bfloat`, bf16, on the host. As in a kernel, a value rounds to
 * the nearest, with ties to even, and overflows to infinity. */
FFTGEN_API double fftgen_half_to_double(uint16_t bits, int32_t is_bfloat);
FFTGEN_API uint16_t fftgen_half_from_double(double value, int32_t is_bfloat);

#define FFTGEN_TARGET_BIT(target) (1u << (target))
/* CUDA, OpenCL and WGSL, which between them reach every GPU. HIP is asked for by its own bit. */
#define FFTGEN_ALL_TARGETS 7u

typedef struct fftgen_emit_request {
    size_t size;
    const char *const *problems;
    size_t problem_count;
    const char *const *schedules; /* NULL, or one for each problem; a NULL one is left to choose */
    uint32_t targets;             /* FFTGEN_TARGET_BIT of each */
    int32_t cubin;                /* compile the CUDA kernels too; other targets ignore it */
    int32_t embed;                /* write the bundle as one C file in `folder` */
    int32_t portable;            /* add variants for devices that cannot run the chosen schedules */
    const fftgen_device *device; /* if not NULL, generate for it in place of `targets` */
    const char *folder;
    const char *name; /* the prefix of an embedded bundle's symbols; NULL: "fftgen_embedded" */
} fftgen_emit_request;

#define FFTGEN_EMIT_REQUEST_INIT                                                                   \
    { sizeof(fftgen_emit_request), NULL, 0, NULL, 0, 0, 0, 0, NULL, NULL, NULL }

/* Writes one bundle that holds every problem for every target, or fails and writes nothing. A
 * convolution brings the problem that transforms its filter. It replaces the folder's earlier
 * bundle, and tells the options' `warn` of any plan that is lost by that. */
FFTGEN_API fftgen_status fftgen_emit(const fftgen_emit_request *request,
                                     const fftgen_tool_options *options);

/* Makes the source of a transform to call inside one's own kernel (docs/device-functions.md). Its
 * names start with `name`, or if that is NULL with "fft". Free it with fftgen_text_free. */
FFTGEN_API fftgen_status fftgen_device_function(fftgen_target target, const char *problem,
                                                const char *name,
                                                const fftgen_tool_options *options, char **source);

/* Writes that source for the request's one problem into its folder, as a file for each of its
 * `targets`. It replaces files as fftgen_emit does, and reads only those members and `name`. */
FFTGEN_API fftgen_status fftgen_emit_device_function(const fftgen_emit_request *request,
                                                     const fftgen_tool_options *options);
/* How the name of such a file ends, after `name` and a dot: "cuh", "cl", "wgsl" or "hip.h". */
FFTGEN_API const char *fftgen_device_function_extension(fftgen_target target);

typedef enum fftgen_explain_form {
    FFTGEN_EXPLAIN_TREE = 0,
    FFTGEN_EXPLAIN_JSON = 1,    /* one object */
    FFTGEN_EXPLAIN_SCHEDULE = 2 /* the schedule's text alone */
} fftgen_explain_form;

/* Describes the schedule that fftgen_emit would use for `device`, or if that is NULL for `target`.
 * The caller frees `description` with fftgen_text_free. */
FFTGEN_API fftgen_status fftgen_explain(const fftgen_device *device, fftgen_target target,
                                        const char *problem, fftgen_explain_form form,
                                        const fftgen_tool_options *options, char **description);

/* On a device */

/* A device with the buffers, copy timings and other libraries that measuring needs, kept from one
 * problem to the next. One thread uses it at a time, and closes it before the device. */
typedef struct fftgen_rig fftgen_rig;

FFTGEN_API fftgen_status fftgen_rig_open(fftgen_device *device, fftgen_rig **rig);
FFTGEN_API void fftgen_rig_close(fftgen_rig *rig);

/* Another library's figures for the same problem on the same buffers. */
typedef struct fftgen_peer {
    const char *name; /* "cufft" or "vkfft" */
    double seconds;
    double trips;
    double error;
} fftgen_peer;

/* What it points to belongs to the rig, and lasts until the rig's next call. */
typedef struct fftgen_report {
    size_t size;
    const char *problem;  /* canonical, as given */
    const char *schedule; /* NULL if no plan was made, and then nothing below is set */
    int64_t batch;        /* the outermost count that ran */
    double error;         /* relative, in the L2 norm; NaN if the output holds one */
    double bound;         /* the most that `error` may be */
    int32_t ok;

    /* bench and tune */
    double seconds;      /* the median for one launch */
    double copy_seconds; /* for the fastest copy that moves as many bytes */
    double trips;        /* their ratio */
    double copies;       /* `seconds` over the time to copy the input alone */

    /* bench */
    double plan_seconds;
    const fftgen_peer *const *peers;
    size_t peer_count;

    /* tune */
    const char *default_schedule; /* the cost model's choice */
    double default_seconds;       /* 0 if it could not be timed */
    double default_trips;
    int32_t timed;   /* candidates */
    int32_t skipped; /* candidates that spilled, or failed to compile, launch or verify */
} fftgen_report;

#define FFTGEN_REPORT_INIT                                                                         \
    { sizeof(fftgen_report), NULL, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, 0, NULL, 0, 0, 0, 0 }

/* Compares a plan's output on random input with a long-double reference, and proves that it wrote
 * nothing else. On FFTGEN_WRONG_RESULT the report is filled in too. */
FFTGEN_API fftgen_status fftgen_check(fftgen_rig *rig, const char *problem,
                                      const fftgen_tool_options *options, fftgen_report *report);
/* Times a plan against a copy and against the other libraries present, and checks its output. On
 * FFTGEN_WRONG_RESULT the report is filled in too. */
FFTGEN_API fftgen_status fftgen_bench(fftgen_rig *rig, const char *problem,
                                      const fftgen_tool_options *options, fftgen_report *report);
/* Searches for the fastest correct schedule, and records it as wisdom. On FFTGEN_INTERRUPTED the
 * best so far, if there is one, is recorded and reported, and the next search starts from it. */
FFTGEN_API fftgen_status fftgen_tune(fftgen_rig *rig, const char *problem,
                                     const fftgen_tool_options *options, fftgen_report *report);
/* The same, but a convolution is also tuned at up to three other periods, each with the whole
 * budget. The report is of the fastest, and its `problem` has that period. */
FFTGEN_API fftgen_status fftgen_tune_periods(fftgen_rig *rig, const char *problem,
                                             const fftgen_tool_options *options,
                                             fftgen_report *report);

/* For a program that checks results of its own */

typedef struct fftgen_exact {
    long double re;
    long double im;
} fftgen_exact;

/* The reference that fftgen_check uses, for one axis: in place, unscaled, and on the host. */
FFTGEN_API fftgen_status fftgen_exact_transform(fftgen_exact *values, int64_t length,
                                                int32_t inverse);
/* The most that fftgen_check allows a problem's relative error to be, before what depends on the
 * data: the rounding of functions, and of an output of integers. */
FFTGEN_API fftgen_status fftgen_error_bound(const char *problem_text, double *bound);

/* Wisdom */

typedef struct fftgen_wisdom_entry {
    const char *device; /* its name, then its limits in brackets if `arch` lowered them */
    const char *target; /* "cuda", "opencl", "wgsl" or "hip" */
    const char *problem;
    uint64_t functions; /* a hash of its functions' text; 0 if it has none */
    int64_t batch;      /* the outermost count that it was tuned for */
    const char *schedule;
    double trips;
    const char *driver;
    const char *generator;
    int32_t built_in; /* it ships in the library */
} fftgen_wisdom_entry;

/* Visits the entries of the options' wisdom file, and then the built-in ones. */
FFTGEN_API fftgen_status fftgen_wisdom_list(const fftgen_tool_options *options,
                                            void (*visit)(void *context,
                                                          const fftgen_wisdom_entry *entry),
                                            void *context);
/* Merges the file `from` into the options' wisdom file. Of two entries for one thing, the faster
 * stays. `taken`, which may be NULL, is set to the number of entries that were added or won. */
FFTGEN_API fftgen_status fftgen_wisdom_merge(const char *from, const fftgen_tool_options *options,
                                             size_t *taken);

/* Files */

typedef struct fftgen_list_row {
    const char *problem;    /* as it is written there; it has not been checked */
    const char *class_name; /* in lower case; empty unless the list is a table with that column */
    size_t line;            /* from 1 */
} fftgen_list_row;

/* Visits the rows of a list of problems (docs/command-line.md), which is standard input if `path`
 * is "-". A row lasts until `visit` returns. If `visit` fails, so does this call, with the file and
 * the line put before fftgen_error(). */
FFTGEN_API fftgen_status fftgen_list_read(const char *path,
                                          fftgen_status (*visit)(void *context,
                                                                 const fftgen_list_row *row),
                                          void *context);

/* A new file that will take a path's place whole or not at all, whenever the program is killed or
 * the power fails. It keeps the permissions of the file that it replaces, and follows a link. */
typedef struct fftgen_replacement fftgen_replacement;

/* `descriptor` is the new file, empty and open to read, write and map. The replacement owns it.
 * Anything at `path` but a regular file that may be written is refused. */
FFTGEN_API fftgen_status fftgen_replacement_open(const char *path, fftgen_replacement **replacement,
                                                 int *descriptor);
/* Waits until the file is on the disk under its path, and closes the descriptor. */
FFTGEN_API fftgen_status fftgen_replacement_commit(fftgen_replacement *replacement);
/* Without a commit, this drops the new file and leaves the old one. */
FFTGEN_API void fftgen_replacement_close(fftgen_replacement *replacement);

#ifdef __cplusplus
}
#endif

#endif
