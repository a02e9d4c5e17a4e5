/* What each call means. */
#include "gen/ir/calls.h"

#include "gen/support/elementary.h"

#include <math.h>
#include <string.h>

const call_spec calls[CALL_COUNT] = {
    [CALL_INFINITY] = {"infinity", 0, IR_REAL, NULL},
    [CALL_NAN] = {"nan", 0, IR_REAL, NULL},
    [CALL_TO_REAL] = {"to_real", 1, IR_REAL, NULL},
    [CALL_TO_INTEGER] = {"to_integer", 1, IR_INT, NULL},
    [CALL_DIVIDE] = {"divide", 2, IR_REAL, " / "},
    [CALL_BELOW] = {"below", 2, IR_BOOL, " < "},
    [CALL_AT_MOST] = {"at_most", 2, IR_BOOL, " <= "},
    [CALL_SAME] = {"same", 2, IR_BOOL, " == "},
    [CALL_ABS] = {"fabs", 1, IR_REAL, NULL},
    [CALL_FLOOR] = {"floor", 1, IR_REAL, NULL},
    [CALL_ROUND] = {"rint", 1, IR_REAL, NULL},
    [CALL_MIN] = {"fmin", 2, IR_REAL, NULL},
    [CALL_MAX] = {"fmax", 2, IR_REAL, NULL},
    [CALL_SQRT] = {"sqrt", 1, IR_REAL, NULL},
    [CALL_HYPOT] = {"hypot", 2, IR_REAL, NULL},
    [CALL_EXP] = {"exp", 1, IR_REAL, NULL},
    [CALL_LOG] = {"log", 1, IR_REAL, NULL},
    [CALL_POW] = {"pow", 2, IR_REAL, NULL},
    [CALL_SIN] = {"sin", 1, IR_REAL, NULL},
    [CALL_COS] = {"cos", 1, IR_REAL, NULL},
    [CALL_ATAN2] = {"atan2", 2, IR_REAL, NULL},
    [CALL_TANH] = {"tanh", 1, IR_REAL, NULL},
};

ir_call call_named(const char *name) {
    int call = 0;
    while (call < CALL_COUNT - 1 && strcmp(calls[call].name, name) != 0)
        call++;
    return (ir_call)call;
}

bool kernel_calls(const ir_kernel *kernel, ir_call call) {
    for (int id = 0; id < kernel->node_count; id++) {
        if (kernel->nodes[id]->op == IR_CALL && kernel->nodes[id]->integer == call)
            return true;
    }
    return false;
}

long double call_value(ir_call call, long double a, long double b) {
    static long double (*const unary[CALL_COUNT])(long double) = {
        [CALL_ABS] = fabsl,  [CALL_FLOOR] = floorl, [CALL_ROUND] = rintl,
        [CALL_SQRT] = sqrtl, [CALL_EXP] = expl,     [CALL_LOG] = logl,
        [CALL_SIN] = sinl,   [CALL_COS] = cosl,     [CALL_TANH] = tanhl};
    static long double (*const binary[CALL_COUNT])(long double,
                                                   long double) = {[CALL_HYPOT] = hypotl,
                                                                   [CALL_MIN] = fminl,
                                                                   [CALL_MAX] = fmaxl,
                                                                   [CALL_POW] = powl,
                                                                   [CALL_ATAN2] = atan2l};
    switch (call) {
    case CALL_INFINITY:
        return INFINITY;
    case CALL_NAN:
        return NAN;
    case CALL_TO_REAL:
    case CALL_TO_INTEGER:
        return a;
    case CALL_DIVIDE:
        return a / b;
    case CALL_BELOW:
        return a < b;
    case CALL_AT_MOST:
        return a <= b;
    case CALL_SAME:
        return a == b;
    default:
        return unary[call] ? unary[call](a) : binary[call](a, b);
    }
}

double call_folded(ir_call call, double a, double b) {
    static double (*const unary[CALL_COUNT])(double) = {
        [CALL_SQRT] = sqrt,          [CALL_EXP] = elementary_exp, [CALL_LOG] = elementary_log,
        [CALL_SIN] = elementary_sin, [CALL_COS] = elementary_cos, [CALL_TANH] = elementary_tanh};
    static double (*const binary[CALL_COUNT])(double, double) = {[CALL_HYPOT] = elementary_hypot,
                                                                 [CALL_POW] = elementary_pow,
                                                                 [CALL_ATAN2] = elementary_atan2};
    if (unary[call] || binary[call])
        return unary[call] ? unary[call](a) : binary[call](a, b);
    /* The other calls do not round. */
    return call == CALL_DIVIDE ? a / b : (double)call_value(call, a, b);
}

long double call_rounding(ir_call call, long double a, long double b, long double result) {
    long double size = fabsl(result);
    switch (call) {
    case CALL_TO_REAL:
        return result == (float)result ? 0 : size;
    case CALL_DIVIDE:
    case CALL_SQRT:
        return 5 * size;
    case CALL_HYPOT:
        return 6 * size;
    case CALL_EXP:
        return (6 + 4 * fabsl(a)) * size;
    case CALL_LOG:
        return 8 + 6 * size;
    case CALL_POW:
        return a == 0 ? 0 : (6 + fabsl(b) * (8 + 8 * fabsl(log2l(fabsl(a))))) * size;
    case CALL_SIN:
    case CALL_COS:
        return 4 + fabsl(a) / 16;
    case CALL_ATAN2:
    case CALL_TANH:
        return 16 * size;
    default:
        return 0;
    }
}
