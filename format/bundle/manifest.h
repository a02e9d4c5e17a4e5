/* One plan of a manifest, checked and turned into structures. Strings, files and JSON are borrowed
 * from the bundle; numbers and formulas outlive it. */
#ifndef FFTGEN_FORMAT_BUNDLE_MANIFEST_H
#define FFTGEN_FORMAT_BUNDLE_MANIFEST_H

#include "format/bundle/bundle.h"
#include "format/bundle/formula.h"
#include "format/problem/problem.h"

#define KERNEL_BUFFERS 16
#define KERNEL_SCALARS 160
#define VARIANT_TABLES 128
#define VARIANT_LAUNCHES 256
#define PLAN_VARIANTS 256
#define PLAN_EXTRAS 9 /* 8 for functions, and a spectrum */
#define EXTRA_NAME_BYTES 32

enum { PLANE_IN, PLANE_IN_IMAG, PLANE_OUT, PLANE_OUT_IMAG, PLANE_WORKSPACE, PLANES };
extern const char *const plane_names[PLANES];
/* The arrays of a launch: the planes, and then one for each extra, unused unless it is a buffer. */
enum { ARRAYS = PLANES + PLAN_EXTRAS };

/* Where formulas find the values of their names. */
enum {
    VALUE_COUNT,
    VALUE_BLOCKS,
    VALUE_FIRST,
    VALUE_OFFSET, /* and so on for each array */
    VALUE_ADDRESS = VALUE_OFFSET + ARRAYS,
    VALUE_EXTRA = VALUE_ADDRESS + ARRAYS, /* for each extra, an integer or a buffer's bytes */
    VALUE_IN_STRIDE = VALUE_EXTRA + PLAN_EXTRAS, /* and so on for each dimension */
    VALUE_OUT_STRIDE = VALUE_IN_STRIDE + PROBLEM_DIMS,
    VALUE_BATCH = VALUE_OUT_STRIDE + PROBLEM_DIMS,
    VALUE_SIGNAL = VALUE_BATCH + PROBLEM_DIMS,
    VALUES
};

typedef enum { ARGUMENT_I32, ARGUMENT_I64, ARGUMENT_F32, ARGUMENT_F64 } argument_type;

typedef struct {
    const char *name;
    int64_t bytes;
    const fftgen_file *file; /* NULL if set-up launches fill it */
    bool is_kept;            /* false if only set-up launches use it */
    bool is_filled;          /* a set-up launch writes it */
} manifest_table;

typedef struct {
    unsigned arrays; /* a bit for each; none for a table */
    int table;       /* its index among the variant's */
    bool writes;
} manifest_buffer;

typedef struct {
    argument_type type;
    formula value; /* an integer's */
    int extra;     /* a float's index among the extras, or -1 for the scale */
} manifest_scalar;

typedef struct {
    const char *kernel;
    const fftgen_file *source;
    const json_t *binaries;
    int threads;
    int shared_bytes;
    int cluster;
    bool is_general;
    bool awaits_earlier;
    formula blocks;
    formula clear;
    int buffer_count;
    int scalar_count;
    manifest_buffer buffers[KERNEL_BUFFERS];
    manifest_scalar scalars[KERNEL_SCALARS];
} manifest_launch;

typedef struct {
    const char *schedule;
    const json_t *needs; /* "requires" */
    formula when;
    formula chunk;
    formula workspace;
    bool uses_workspace;
    manifest_launch *launches; /* the set-up launches come first */
    size_t setup_count;
    size_t launch_count; /* of both kinds */
    manifest_table *tables;
    int table_count;
} manifest_variant;

typedef struct {
    int element; /* 0 if the problem has no such plane */
    formula step;
    formula first;
    formula end;
} manifest_plane;

typedef struct {
    char name[EXTRA_NAME_BYTES];
    fftgen_extra_type type;
    bool has_default;
    int64_t integer;
    double real;
    int element;
    int64_t bytes; /* that a kernel reads; 0 means all that the caller gives */
} manifest_extra;

typedef struct {
    problem problem;
    manifest_extra extras[PLAN_EXTRAS];
    int extra_count;
    manifest_plane planes[PLANE_WORKSPACE];
    manifest_variant *variants;
    size_t variant_count;
} manifest_plan;

/* The caller calls manifest_plan_free, also after a failure. */
fftgen_status manifest_plan_read(const fftgen_bundle *bundle, size_t index, manifest_plan *plan);
void manifest_plan_free(manifest_plan *plan);

/* A plan's fftgen_target, or -1. */
int manifest_target(const json_t *plan);
/* The index of one of the plan's extras, or -1. `name` may be NULL. */
int manifest_find_extra(const manifest_plan *plan, const char *name);
const char *manifest_array_name(const manifest_plan *plan, int array);
/* Sets the values of "in_strideD", "out_strideD", "batchD" and "signal" from a bound problem. */
void manifest_late_values(const problem *bound, int64_t values[VALUES]);

#endif
