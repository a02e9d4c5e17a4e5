/* Factorings: the ways to transform one length within a pass, as radices and methods. */
#ifndef FFTGEN_GEN_PLANNER_FACTORINGS_H
#define FFTGEN_GEN_PLANNER_FACTORINGS_H

#include "gen/schedule/method.h"

#define FACTORING_FACTORS 20
#define MOST_FACTORINGS 32

typedef struct {
    int count;
    factor factors[FACTORING_FACTORS];
    double effort; /* roughly its instructions for each point, to rank it before the cost model */
} factoring;

typedef struct {
    int count;
    factoring items[MOST_FACTORINGS]; /* the least effort first */
} factoring_list;

typedef struct {
    int64_t capacity;      /* the most points that a line may grow to */
    int widest;            /* the largest radix that fits a thread's registers */
    int64_t half_spectrum; /* the length for which is_half_spectrum holds, or 0 */
} factoring_limits;

/* The least points that a line of this length takes, whatever the factoring. */
int64_t least_points(int64_t length, bool is_real);
/* With `is_real`, the factorings are for the first part of a real axis. */
void factorings_for(int64_t length, bool is_real, factoring_limits limits, factoring_list *list);

#endif
