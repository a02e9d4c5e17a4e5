/* Load and store functions on the host, for the checker. It shares the steps with the kernels, and
 * neither their index arithmetic nor their simplifier. */
#include "gen/trace/trace.h"

#include <math.h>
#include <string.h>

/* `error` bounds how far a device's value may be, in units of its roundoff. For an integer or a
 * truth, anything above zero means that the device may get another. */
typedef struct {
    long double real;
    int64_t integer;
    double error;
} number;

typedef struct {
    const functions_point *at;
    long double roundoff;
    int64_t coordinates[STEP_COORDINATES][PROBLEM_DIMS];
    number value[2];
} situation;

static number real_number(long double real, long double error) {
    return (number){.real = real, .error = (double)error};
}

static number whole_number(int64_t integer, double error) {
    return (number){(long double)integer, integer, error > 0 ? INFINITY : 0};
}

static number given_real(double real) {
    return real_number(real, real == (float)real ? 0 : fabs(real));
}

static number read_scalar(const situation *self, const ir_extra *extra) {
    const fftgen_extra *given = extra_find(self->at->extras, self->at->extra_count, extra->name);
    if (extra->kind == IR_EXTRA_INTEGER)
        return whole_number(given ? given->integer : (int64_t)extra->fallback, 0);
    return given_real(given ? given->real : extra->fallback);
}

static number read_element(const situation *self, const step *each, number index) {
    const ir_extra *extra = each->extra;
    const fftgen_extra *given = extra_find(self->at->extras, self->at->extra_count, extra->name);
    int64_t bytes = scalar_bytes(extra->type);
    int64_t count = given ? (given->buffer.bytes - given->buffer.offset) / bytes / extra->lanes : 0;
    if (extra->count > 0 && extra->count < count)
        count = extra->count;
    if (!given || index.integer < 0 || index.integer >= count)
        return real_number(0, index.error);
    const char *from = (const char *)given->buffer.handle + given->buffer.offset +
                       (index.integer * extra->lanes + each->integer) * bytes;
    union {
        float single;
        double twice;
    } element;
    memcpy(&element, from, (size_t)bytes);
    return real_number(extra->type == TYPE_F32 ? element.single : element.twice, index.error);
}

/* Unsigned, since generation refuses what may overflow but the host may come first. */
static int64_t integer_result(step_op op, int64_t a, int64_t b) {
    bool divides = b != 0 && !(a == INT64_MIN && b == -1);
    bool rounds_up = divides && a % b != 0 && (a < 0) != (b < 0);
    switch (op) {
    case STEP_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case STEP_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case STEP_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case STEP_QUOTIENT:
        return divides ? a / b - rounds_up : 0;
    case STEP_REMAINDER:
        return divides ? a % b + (rounds_up ? b : 0) : 0;
    case STEP_MINIMUM:
        return a < b ? a : b;
    case STEP_LESS:
        return a < b;
    case STEP_EQUAL:
        return a == b;
    case STEP_BOTH:
        return a && b;
    default:
        return !a;
    }
}

/* A sum is charged for its operands, since a kernel may add them in another order. */
static number real_result(step_op op, number a, number b) {
    long double x = fabsl(a.real);
    long double y = fabsl(b.real);
    if (op == STEP_MULTIPLY)
        return real_number(a.real * b.real, (x ? x * b.error : 0) + (y ? y * a.error : 0) + x * y);
    return real_number(op == STEP_ADD ? a.real + b.real : a.real - b.real,
                       a.error + b.error + (x && y ? x + y : 0));
}

/* The operands' errors are carried through by trying them, which also notices a jump. */
static number call_result(const situation *self, ir_call call, number a, number b) {
    long double result = call_value(call, a.real, b.real);
    long double error = call_rounding(call, a.real, b.real, result);
    for (int operand = 0; operand < calls[call].arity; operand++) {
        long double reach = (operand ? b.error : a.error) * self->roundoff;
        long double moved = isinf(reach) ? INFINITY : 0;
        for (int sign = -1; reach > 0 && sign <= 1; sign += 2) {
            long double tried = call_value(call, a.real + (operand ? 0 : sign * reach),
                                           b.real + (operand ? sign * reach : 0));
            moved = fmaxl(moved, fabsl(tried - result));
        }
        error += moved / self->roundoff;
    }
    if (calls[call].type != IR_REAL)
        return whole_number((int64_t)result, (double)error);
    return real_number(result, error);
}

static number take_step(const situation *self, const step *each, const number *done) {
    number a = done[each->operand[0]];
    number b = done[each->operand[1]];
    number chosen;
    switch (each->op) {
    case STEP_INDEX:
    case STEP_POSITION:
    case STEP_BATCH:
    case STEP_EXTENT:
        return whole_number(self->coordinates[each->op][each->integer], 0);
    case STEP_VALUE:
        return self->value[each->integer];
    case STEP_CONSTANT:
        return each->type == IR_REAL ? given_real(each->real) : whole_number(each->integer, 0);
    case STEP_SCALAR:
        return read_scalar(self, each->extra);
    case STEP_READ:
        return read_element(self, each, a);
    case STEP_SELECT:
        chosen = a.integer ? b : done[each->operand[2]];
        chosen.error += a.error;
        return chosen;
    case STEP_NEST:
        return whole_number(a.integer * b.integer + done[each->operand[2]].integer, 0);
    case STEP_CALL:
        return call_result(self, (ir_call)each->integer, a, b);
    default:
        if (each->type == IR_REAL)
            return real_result(each->op, a, b);
        return whole_number(integer_result(each->op, a.integer, b.integer),
                            a.error + (each->op == STEP_NEGATION ? 0 : b.error));
    }
}

static void locate(const problem *task, const problem_side *side, const trace *function,
                   situation *self) {
    for (int axis = 0; axis < task->rank; axis++) {
        problem_window window = side->window[axis];
        int64_t length = problem_length(task, side, axis);
        int64_t index = (self->at->index[axis] + function->shift[axis]) % length;
        int64_t stored = index - window.start;
        if (stored >= window.head)
            stored = problem_stored(side, axis) - (length - index);
        stored += self->at->laps[axis] * length;
        self->coordinates[STEP_INDEX][axis] = index;
        self->coordinates[STEP_POSITION][axis] = function->sees_stored ? stored : index;
    }
}

long double functions_apply(const functions *self, functions_side side, const functions_point *at,
                            long double value[2]) {
    situation here = {.at = at, .value = {{.real = value[0]}, {.real = value[1]}}};
    here.roundoff = problem_arithmetic(&self->task) == TYPE_F64 ? 0x1p-53L : 0x1p-24L;
    memcpy(here.coordinates[STEP_BATCH], at->batch, sizeof at->batch);
    memcpy(here.coordinates[STEP_EXTENT], at->batch_extent, sizeof at->batch_extent);
    number done[TRACE_STEPS];
    done[0] = (number){0};
    const trace_chain *chain = &self->sides[side];
    for (const trace *each = chain->traces; each < chain->traces + chain->count; each++) {
        locate(&self->task, side_at(&self->task, side), each, &here);
        for (int i = 0; i < each->step_count; i++)
            done[i] = take_step(&here, &each->steps[i], done);
        for (int part = 0; part < 2; part++)
            here.value[part] = done[each->result[part]];
    }
    value[0] = here.value[0].real;
    value[1] = here.value[1].real;
    double error = hypot(here.value[0].error, here.value[1].error);
    return isnan(error) ? INFINITY : error;
}
