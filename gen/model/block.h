/* What one block costs its multiprocessor and the memory, in cycles. cost.c adds the blocks up. */
#ifndef FFTGEN_GEN_MODEL_BLOCK_H
#define FFTGEN_GEN_MODEL_BLOCK_H

#include "gen/model/cost.h"

#define LINE_BYTES 128

typedef struct {
    double pipelines;    /* cycles that a block keeps them busy */
    double instructions; /* of one thread, with one in f64 counting as two */
    double code;         /* instructions in the kernel's text */
    double table_steps;  /* the steps that load from tables */
    double waves;        /* accesses of L1 and shared memory */
    double port;         /* cycles that it keeps the port to L2 busy */
    double waiting;      /* cycles in which it keeps nothing busy */
    double skew;         /* and in which it waits for its cluster, if other blocks delay that */
    double memory;       /* its share of device memory's time */
    double cache;        /* and of the L2 cache's */
} block_cost;

/* For the kernel's pass `index`, when so many blocks are resident. */
block_cost block_cost_of(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                         int index);

/* Unlike fmax and fmin, these two compile to one instruction, and the planner calls them often. */
static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline bool is_power_of_two(int64_t n) {
    return (n & (n - 1)) == 0;
}

#endif
