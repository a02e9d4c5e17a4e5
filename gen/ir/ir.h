/* The intermediate representation: kernels as lists of nodes, and the program that launches them.
 *
 * A kernel is a list of nodes in single-assignment form, with nested regions. Every thread runs the
 * nodes in order, and a node's operands come before it. Everything here lives in the program's
 * arena. build.h makes nodes, lower.h fits them to a target, and verify.h checks the result.
 * Printers and the interpreter only read them. */
#ifndef FFTGEN_GEN_IR_IR_H
#define FFTGEN_GEN_IR_IR_H

#include "format/problem/problem.h"
#include "gen/ir/operations.h"

#define IR_DEPTH 8 /* of nested regions */

typedef enum {
    SPACE_PLANE, /* the caller's memory: "in", "in_imag", "out", "out_imag" or "workspace" */
    SPACE_EXTRA, /* a read-only buffer among the launch's extras, named "extra_NAME" */
    SPACE_TABLE,
    SPACE_SHARED,
    SPACE_REGISTERS /* a device function's values: every thread has its own, at constant indices */
} ir_space;

/* How long global data is worth keeping in the caches. Only COHERENT changes the meaning: it must
 * be used to load what another block of the same launch stored. */
typedef enum { CACHE_DEFAULT, CACHE_STREAM, CACHE_COHERENT } ir_cache;

/* Constant data on the device, named by its content. */
typedef struct ir_table {
    const char *name;
    int64_t bytes;
    const void *data; /* NULL if set-up launches fill it */
    struct ir_table *next;
} ir_table;

/* An array that a kernel reaches. Two buffers may view the same plane as different types. */
typedef struct ir_buffer {
    const char *name; /* in the kernel's source */
    ir_space space;
    const char *plane;
    const ir_table *table;
    bool is_index; /* holds 32-bit integers that load as IR_INT; `type` does not apply */
    scalar_type type;
    int lanes;        /* scalars in an element: 1 or 2 */
    int64_t count;    /* elements, unless it is the caller's memory */
    int64_t unpadded; /* a tile's elements before it was padded against bank conflicts */
    bool is_read;
    bool is_written;
    struct ir_buffer *next;
} ir_buffer;

typedef struct ir_node ir_node;

typedef struct {
    int64_t factor;
    ir_node *node;
} ir_term;

struct ir_node {
    ir_op op;
    ir_type type;
    int id; /* its place in the kernel's list */
    ir_node *operand[IR_OPERANDS];
    ir_term *terms;
    int term_count;
    int64_t integer;
    double real;
    double real_rest; /* what rounding took from a constant, for the constants derived from it */
    int64_t low;      /* an integer's least and greatest value, in any thread */
    int64_t high;
    const char *name;
    ir_buffer *buffer;
    ir_cache cache;
    scalar_type format; /* of IR_STORED and IR_STORED_PAIR */
    bool is_exact;      /* a user's function computes it, so it may truly need 64 bits */
    bool wraps;         /* only its low 32 bits count, and its range says nothing */
};

static inline bool node_is(const ir_node *node, op_property property) {
    return (ir_operations[node->op].properties & property) != 0;
}

static inline bool node_is_integer(const ir_node *node) {
    return node->type == IR_INT || node->type == IR_WIDE;
}

static inline bool node_is_number(const ir_node *node) {
    return node_is_integer(node) || node->type == IR_REAL;
}

static inline bool node_reaches_caller(const ir_node *node) {
    return node->buffer &&
           (node->buffer->space == SPACE_PLANE || node->buffer->space == SPACE_EXTRA);
}

/* A node's inputs are its operands, some of them NULL, and then the nodes of its terms. */
static inline int node_input_count(const ir_node *node) {
    return IR_OPERANDS + node->term_count;
}

static inline const ir_node *node_input(const ir_node *node, int index) {
    return index < IR_OPERANDS ? node->operand[index] : node->terms[index - IR_OPERANDS].node;
}

typedef struct ir_kernel {
    const char *name;
    scalar_type precision;
    int threads;
    int cluster;  /* blocks in a cluster: 1 without clusters */
    int resident; /* blocks that should fit on a multiprocessor at once, or 0 to leave it open */
    const char *blocks; /* a formula (docs/bundle-format.md) */
    const char *clear;  /* a formula for the workspace bytes to zero before it, or NULL */
    bool is_setup;      /* runs once, to fill tables */
    ir_buffer *buffers; /* those that it uses */
    ir_node **nodes;
    int node_count;
    struct ir_kernel *next;
} ir_kernel;

bool kernel_has(const ir_kernel *kernel, ir_op op);
/* Its one buffer in shared memory, or NULL. */
const ir_buffer *kernel_tile(const ir_kernel *kernel);
int64_t kernel_shared_bytes(const ir_kernel *kernel);
/* The format of a real, a stored number, or a pair of either. */
scalar_type node_format(const ir_kernel *kernel, const ir_node *node);
int buffer_element_bytes(const ir_buffer *buffer);

#define IR_EXTRA_PREFIX "extra_" /* before an extra's name, in kernels and in formulas */
#define IR_EXTRA_NAME_BYTES 32

typedef enum { IR_EXTRA_BUFFER, IR_EXTRA_REAL, IR_EXTRA_INTEGER } ir_extra_kind;

/* What a launch gives by name, beyond the problem's `?`. */
typedef struct ir_extra {
    char name[IR_EXTRA_NAME_BYTES];
    ir_extra_kind kind;
    scalar_type type; /* these three describe a buffer */
    int lanes;
    int64_t count; /* the least number of elements; 0 if any will do */
    bool has_default;
    double fallback; /* a scalar's default */
    struct ir_extra *next;
} ir_extra;

/* One way to solve a problem: its kernels in launch order, and formulas as in the manifest. */
typedef struct {
    struct arena *arena;
    problem problem;
    bool is_general; /* it is one general kernel, and its problem says only the precision */
    const char *schedule;
    const char *when; /* NULL if it always applies */
    const char *chunk;
    const char *workspace;
    uint64_t functions_hash; /* of the load and store functions' texts, or 0 */
    ir_extra *extras;
    ir_table *tables;
    ir_kernel *kernels;
} ir_program;

#endif
