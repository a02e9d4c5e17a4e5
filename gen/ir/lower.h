/* Lowering: makes explicit, for one target, all that templates leave unsaid. Printers then only
 * spell the nodes, and the interpreter runs just what they print.
 *
 *   lower_integers.c  the two operands of an integer operation get one width
 *   lower_formats.c   loads and stores get their conversions
 *   lower_order.c     barriers get their strength, and a mailbox the barriers that it needs */
#ifndef FFTGEN_GEN_IR_LOWER_H
#define FFTGEN_GEN_IR_LOWER_H

#include "format/device/target.h"
#include "gen/ir/build.h"

typedef struct {
    const target_spec *target;
    bool is_in_place; /* the planes "in" and "out" are the same memory */
} lowering_rules;

/* Rewrites a kernel that build_end has finished. Failures go to the builder's `fail`. */
void ir_lower(builder *build, ir_kernel *kernel, lowering_rules rules);

/* The rest is for the files above. They get the nodes in order, each with its operands lowered. */
typedef struct {
    builder *build;
    ir_kernel *kernel; /* its list holds the nodes that are lowered so far */
    lowering_rules rules;
    int capacity;
    bool overwrites;   /* the kernel may store where it loads from */
    bool needs_fence;  /* it has touched a plane since its last full barrier */
    bool has_received; /* a RECEIVE has come since the block's threads last met */
    bool must_await;   /* it may start before the kernel ahead of it ends, and has yet to wait */
    ir_op regions[IR_DEPTH];
    int depth;
} lowering;

/* Appends a copy of `like` to the kernel. */
ir_node *lower_add(lowering *self, ir_node like);

/* These run before the node is appended, and may change it and add nodes ahead of it. */
void lower_integer_operands(lowering *self, ir_node *node);
void lower_stored_values(lowering *self, ir_node *node);
void lower_order(lowering *self, ir_node *node);

/* These run after. They return the node that its users take in its place: `wanted` is its type. */
ir_node *lower_to_width(lowering *self, ir_node *node, ir_type wanted);
ir_node *lower_loaded_value(lowering *self, ir_node *node);
/* The type that the target gives a node of integers. */
ir_type lower_width_of(const lowering *self, const ir_node *node);

#endif
