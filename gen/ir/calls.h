/* The operations on reals that transforms do without, and that users' functions need. They are all
 * IR_CALL nodes, which the simplifier only folds. */
#ifndef FFTGEN_GEN_IR_CALLS_H
#define FFTGEN_GEN_IR_CALLS_H

#include "gen/ir/ir.h"

#define CALL_INTEGER_LIMIT (1 << 30) /* the size that CALL_TO_INTEGER's operand stays within */

typedef enum {
    CALL_INFINITY,
    CALL_NAN,
    CALL_TO_REAL,
    CALL_TO_INTEGER, /* of a whole number */
    CALL_DIVIDE,
    CALL_BELOW,
    CALL_AT_MOST,
    CALL_SAME,
    CALL_ABS,
    CALL_FLOOR,
    CALL_ROUND, /* to even */
    CALL_MIN,   /* these two pass over a NaN */
    CALL_MAX,
    CALL_SQRT,
    CALL_HYPOT, /* built from the others, so no kernel holds it */
    CALL_EXP,
    CALL_LOG,
    CALL_POW,
    CALL_SIN,
    CALL_COS,
    CALL_ATAN2,
    CALL_TANH,
    CALL_COUNT
} ir_call;

typedef struct {
    const char *name; /* C's, where C has such a function */
    int arity;
    ir_type type;     /* of the result */
    const char *sign; /* if every target writes it between its operands */
} call_spec;

extern const call_spec calls[CALL_COUNT];

/* The name must be one of theirs. */
ir_call call_named(const char *name);
bool kernel_calls(const ir_kernel *kernel, ir_call call);
/* A call on constants, with the same result on every platform. */
double call_folded(ir_call call, double a, double b);
/* For the checker and the interpreter, by the C library. Truths are 0 and 1. */
long double call_value(ir_call call, long double a, long double b);
/* How far from that a device's result may be, in units of its roundoff. WGSL sets most of these. */
long double call_rounding(ir_call call, long double a, long double b, long double result);

#endif
