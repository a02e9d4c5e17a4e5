/* The route of a general plan: the launches of general kernels that solve a problem, with the
 * arrays that each reads and writes. It says nothing of threads or of tiles. */
#ifndef FFTGEN_GEN_GENERAL_ROUTE_H
#define FFTGEN_GEN_GENERAL_ROUTE_H

#include "gen/family/family.h"

#define ROUTE_DIMS (PROBLEM_DIMS + 1) /* a problem with no `batch=` has that dimension too */
#define ROUTE_TABLES (5 * PROBLEM_DIMS)
#define NO_TABLE (-1)

typedef enum { MEMORY_IN, MEMORY_OUT, MEMORY_WORKSPACE, MEMORY_TABLE } memory_kind;

/* Where an array lies. */
typedef struct {
    memory_kind kind;
    int table;     /* for MEMORY_TABLE */
    int64_t start; /* in the workspace: the elements before it, for each item of the round */
} memory;

/* An array, with a stride for each of the batch's dimensions and then for each axis. */
typedef struct {
    memory where;
    bool is_real;
    int64_t strides[ROUTE_DIMS];
} strided_array;

/* What happens to the points of an axis between memory and the transform. */
typedef struct {
    int64_t length;   /* indices from here on are zero, or are not wanted */
    int64_t first;    /* the index of the first point that an output stores */
    int64_t stored;   /* how many are */
    bool is_real;     /* memory holds reals */
    bool has_pairs;   /* two of them make one point */
    bool is_folded;   /* memory holds the half spectrum of the reals that the other side pairs */
    bool is_mirrored; /* memory holds the lower half of a real signal's spectrum */
    bool conjugates;
    int factors; /* a table to multiply by, or NO_TABLE */
    bool conjugates_factors;
} treatment;

/* One side of a pass. Its point j at position p has the index p * weight + j * step in the axis. */
typedef struct {
    memory where;
    treatment how;
    int64_t stride; /* from one index of the axis to the next */
    int64_t weight;
    int64_t step;
    bool is_plain; /* whole complex lines, which need no treatment but to be conjugated */
} pass_side;

/* A dimension that counts lines. */
typedef struct {
    int64_t extent;
    int64_t strides[2]; /* in the input and the output */
    bool is_counted;    /* its extent is multiplied by the round's items */
    bool is_position;   /* templates/general/block.lua explains it */
} line_dim;

typedef struct {
    int points;
    int64_t half;    /* in a pass that only folds: the pairs in a line. Otherwise 0 */
    int64_t earlier; /* the product of the lengths of the axis's earlier passes */
    pass_side sides[2];
    line_dim dims[GENERAL_DIMS];
    int dim_count;
    double norm;
    bool scales; /* by the launch's own factor too */
} pass_step;

/* The arguments of pointwise.chirp, in templates/general/pointwise.lua. */
typedef struct {
    int table;
    int64_t length;
    int64_t period;
    int64_t ahead;
    bool conjugates;
} chirp_step;

typedef struct {
    memory spectra;
    int64_t points;     /* in one of them */
    int64_t transforms; /* in one item */
} product_step;

typedef struct {
    general_role role; /* never GENERAL_PASS_IN_PLACE */
    bool is_setup;
    union {
        pass_step pass;
        chirp_step chirp;
        product_step product;
    };
} route_step;

/* A table that set-up launches fill. Its name says all that its content depends on. */
typedef struct {
    char name[96];
    int64_t points;
} filled_table;

typedef struct {
    /* Given. */
    const problem *task;
    const int *radices; /* the kernel's */
    int tile_points;    /* the most that a pass may count on */
    bool wants_aligned; /* it may move reals as pairs, if it then says that it needs alignment */
    /* Found. */
    route_step *steps;
    size_t step_count;
    filled_table tables[ROUTE_TABLES];
    int table_count;
    int64_t workspace; /* complex points for each item */
    bool needs_aligned[2];
    /* While it is being found. */
    int64_t workspace_in_use;
    bool is_in_setup;
} route;

/* coverage.c: refuses, with FFTGEN_UNSUPPORTED, a problem that general kernels cannot do. */
fftgen_status general_covers(const problem *task);

/* route.c: the order of the axes, and the arrays between them. Call route_free afterwards, also
 * after a failure. */
fftgen_status route_find(route *self);
void route_free(route *self);
fftgen_status route_add(route *self, route_step step);
/* Whether two arrays of the launch may share bytes. */
bool route_shares_memory(const route *self, memory one, memory other);

/* The extents of the data at some point of the route. The first stands for the round's items. */
typedef struct {
    int count;
    int64_t extents[ROUTE_DIMS];
} route_shape;

/* Takes a dense complex array from the workspace, whose dimensions lie in the order of `like`'s.
 * Setting `workspace_in_use` back returns it. */
fftgen_status route_borrow(route *self, const route_shape *shape, const strided_array *like,
                           strided_array *borrowed);

#endif
