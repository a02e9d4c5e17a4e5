/* The workload of a schedule: the arithmetic and the memory accesses of each pass, for one line of
 * its tile. It does not depend on the threads and lines, which are then fitted to it. */
#ifndef FFTGEN_GEN_MODEL_WORKLOAD_H
#define FFTGEN_GEN_MODEL_WORKLOAD_H

#include "gen/model/setting.h"
#include "gen/schedule/expansion.h"

/* A step is what threads do between two exchanges: one stage, or several that are merged. */
typedef struct {
    int64_t items;
    int points;          /* in an item */
    int64_t exchanged;   /* the points of the line afterwards */
    double arithmetic;   /* operations in an item, with twiddles from the table */
    double table_loads;  /* likewise */
    double spared_loads; /* those that twiddles=products trades for multiplications */
    double spared_cost;  /* the operations that each then costs */
    double liveness;     /* registers that a point needs at the peak, over its own */
    double packing;      /* the share of a complex value that a point takes: half if it is real */
    bool is_pairing;
    int gathers; /* its ends that go through a table of indices */
} step_work;

/* Consecutive elements that an access touches. One line gives `own` of them. Neighbouring lines of
 * a tile lengthen the stretch, up to `lines` times. */
typedef struct {
    double own;
    double lines;
    int64_t pitch; /* every stretch starts at a multiple of this */
} stretch;

/* The loads, or the stores, of a pass. */
typedef struct {
    double bytes; /* for a line */
    int element_bytes;
    stretch tile;    /* of the whole tile */
    stretch threads; /* of one access by neighbouring threads */
} side_access;

typedef struct {
    int step_count;
    const step_work *steps;
    int64_t shared_points; /* the most that a line has in shared memory between its steps */
    bool stores_apart;     /* to memory that the last pass does not write over */
    side_access load;
    side_access store;
} pass_work;

/* It points into itself, and borrows the setting and the schedule. */
typedef struct {
    const setting *where;
    expansion expanded;
    double footprint; /* the bytes of all the arrays that a launch touches */
    step_work steps[2 * SCHEDULE_STAGES];
    pass_work passes[EXPANDED_PASSES]; /* as in `expanded` */
} workload;

/* Expands the schedule, and measures its passes. */
fftgen_status workload_of(const setting *where, schedule *plan, workload *self);

/* Whether the problem is a frugal one, and one item takes more workspace than that allows. */
bool workload_is_wasteful(const workload *self);

/* access.c: how one of the schedule's own passes loads or stores. */
side_access access_of(const workload *self, const kernel_spec *kernel, int pass, bool is_load);

#endif
