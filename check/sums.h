/* The reference's side of `sum=`. Terms and totals are both counted in row-major order. */
#ifndef FFTGEN_CHECK_SUMS_H
#define FFTGEN_CHECK_SUMS_H

#include "check/operands.h"
#include "check/stored.h"

/* A right value, and how far from it the bound lets a device's lie. */
typedef struct {
    exact value;
    long double tolerance;
} outcome;

/* Start from {0}. */
typedef struct {
    outcome so_far;
    long double sizes;   /* the sum of the terms' moduli */
    long double weights; /* and of the squares of their window */
    int64_t count;
} running_sum;

/* Adds a term, as its store functions leave it, to its total. */
void sums_add(const problem *bound, const operands *with, int64_t term, outcome value,
              running_sum *totals);
outcome sums_finish(const problem *bound, const running_sum *sum);

#endif
