/* Load and store functions as data. The Lua in gen/trace/tracer/ runs a function once, on values
 * that only record what is done to them. The steps that it leaves are replayed into kernels by
 * gen/lua/functions.c, and on the host by host.c. */
#ifndef FFTGEN_GEN_TRACE_TRACE_H
#define FFTGEN_GEN_TRACE_TRACE_H

#include "gen/ir/calls.h"
#include "gen/support/arena.h"
#include "gen/trace/functions.h"

#define TRACE_STEPS 1024   /* in one function */
#define TRACE_FUNCTIONS 16 /* on one side */

/* a, b and c stand for the steps that `operand` names. */
typedef enum {
    STEP_INDEX,    /* along the axis `integer` */
    STEP_POSITION, /* likewise, in the shape that the function sees */
    STEP_BATCH,    /* along the batch dimension `integer` */
    STEP_EXTENT,
    STEP_VALUE,    /* part `integer` of the value that comes in */
    STEP_CONSTANT, /* `integer` or `real` */
    STEP_SCALAR,   /* `extra` */
    STEP_READ,     /* part `integer` of element a of `extra`, or zero outside it */
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_QUOTIENT,  /* rounded down, and 0 if b is */
    STEP_REMAINDER, /* with the sign of b, and 0 if b is */
    STEP_MINIMUM,
    STEP_LESS,
    STEP_EQUAL,
    STEP_BOTH,
    STEP_NEGATION,
    STEP_SELECT,
    STEP_NEST, /* a * b + c, which counts the transforms before one of a launch */
    STEP_CALL  /* `integer` is an ir_call */
} step_op;

#define STEP_COORDINATES (STEP_EXTENT + 1)

typedef struct {
    step_op op;
    ir_type type;   /* IR_BOOL, IR_INT or IR_REAL */
    int operand[3]; /* 0 where it has none */
    int64_t integer;
    double real;
    const ir_extra *extra;
    int line;
} step;

/* A function of values. Index maps leave nothing but their shifts. */
typedef struct {
    const char *name;
    int64_t shift[PROBLEM_DIMS]; /* from the transform's own index to the one that it sees */
    bool sees_stored;            /* no index map lies between it and memory */
    step *steps;
    int step_count;
    int result[2]; /* the steps that are its real and its imaginary part */
} trace;

typedef struct {
    int64_t shift[PROBLEM_DIMS];
    trace traces[TRACE_FUNCTIONS]; /* in the order that values pass through them */
    int count;
} trace_chain;

struct functions {
    arena *arena;
    problem task;
    uint64_t hash;
    trace_chain sides[2];
    ir_extra extras[FUNCTIONS_EXTRAS];
    int extra_count;
};

typedef struct {
    const char *name;
    const char *prefix; /* NULL if it has none */
    int row_rank;       /* as in problem_function */
    int64_t rows[PROBLEM_DIMS];
    const char *text;
    size_t bytes;
} function_source;

typedef struct {
    function_source items[TRACE_FUNCTIONS];
    int count;
} source_list;

static inline const problem_side *side_at(const problem *task, functions_side side) {
    return side == FUNCTIONS_LOAD ? &task->in : &task->out;
}

/* Fills in the sides and the extras. */
fftgen_status trace_functions(functions *self, const source_list sources[2]);

/* tables.c: what passes between C and gen/trace/tracer/main.lua. */
struct lua_State;
void trace_push_request(struct lua_State *lua, const problem *task, const source_list sources[2]);
/* Takes what the tracer returned from the top of the stack. False if memory ran out. */
bool trace_read_result(struct lua_State *lua, functions *self);

#endif
