/* Making a kernel, node by node. Equal values are one node, and every constructor simplifies, so
 * templates can state plain formulas. Nothing here returns an error: it calls `fail`. */
#ifndef FFTGEN_GEN_IR_BUILD_H
#define FFTGEN_GEN_IR_BUILD_H

#include "gen/ir/calls.h"
#include "gen/support/arena.h"

typedef struct builder {
    arena *arena;
    void (*fail)(void *context, const char *message); /* must not return */
    void *context;
    size_t bytes; /* taken from the arena so far */
    ir_kernel *kernel;
    int capacity;    /* of the kernel's list; `slots` has twice as many */
    ir_node **slots; /* a hash table of the values */
    bool *expired;   /* by id: made inside a region that has ended */
    /* It counts effects. Two loads are the same value only if no effect lies between them, and the
     * start and the end of a loop are effects, so none is shared across iterations. */
    int64_t epoch;
    int regions[IR_DEPTH];
    int depth;
    bool is_exact; /* marks the values that it gives as a user's */
} builder;

/* build.c: the list. */
_Noreturn void build_fail(builder *self, const char *message);
void *build_memory(builder *self, size_t bytes);
void build_begin(builder *self, ir_kernel *kernel);
/* The node that equals `like`, made if there is none yet. */
ir_node *build_value(builder *self, ir_node like);
/* Appends a store, a barrier, a comment or any other node that acts. */
ir_node *build_effect(builder *self, ir_node like);
/* Drops the values and the buffers that no effect needs. */
void build_end(builder *self);

/* integer.c: indices. Sums are kept in a normal form, and every node knows its range. */
ir_node *build_integer(builder *self, int64_t value);
/* A THREAD, BLOCK, ARGUMENT or other integer whose range is given in `like`. */
ir_node *build_ranged(builder *self, ir_node like);
/* a + factor * b */
ir_node *build_sum(builder *self, ir_node *a, int64_t factor, ir_node *b);
ir_node *build_product(builder *self, ir_node *a, ir_node *b);
ir_node *build_quotient(builder *self, ir_node *a, ir_node *b);
ir_node *build_remainder(builder *self, ir_node *a, ir_node *b);
ir_node *build_minimum(builder *self, ir_node *a, ir_node *b);

/* predicate.c: conditions. */
ir_node *build_truth(builder *self, bool value);
ir_node *build_less(builder *self, ir_node *a, ir_node *b);
ir_node *build_equal(builder *self, ir_node *a, ir_node *b);
ir_node *build_and(builder *self, ir_node *a, ir_node *b);
ir_node *build_not(builder *self, ir_node *a);
ir_node *build_select(builder *self, ir_node *condition, ir_node *a, ir_node *b);

/* arithmetic.c: reals. */
ir_node *build_real(builder *self, double value);
ir_node *build_precise(builder *self, precise value);
ir_node *build_scaled(builder *self, double factor, ir_node *a);
ir_node *build_scaled_precisely(builder *self, precise factor, ir_node *a);
ir_node *build_add(builder *self, ir_node *a, ir_node *b);
ir_node *build_multiply(builder *self, ir_node *a, ir_node *b);
/* The same value, with its constant factor fixed in place if that is far from 1. The simplifier
 * would otherwise move the factor past other operations, which might then overflow or underflow. */
ir_node *build_with_factor_fixed(builder *self, ir_node *a);
/* Operands that the call does not take are ignored. */
ir_node *build_call(builder *self, ir_call call, ir_node *a, ir_node *b);
/* exp(-2 pi i k / n) by arithmetic alone, to about a unit of roundoff. */
void build_root(builder *self, ir_node *k, int64_t n, ir_node *parts[2]);

#endif
