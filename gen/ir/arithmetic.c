/* Real arithmetic. A constant factor is carried along beside its value until a sum can absorb it:
 * a*x + b*y becomes a*(x + (b/a)*y), one fused multiply-add. A rotation by a constant angle thus
 * costs two operations, and its remaining factor vanishes into the butterfly that follows. */
#include "gen/ir/build.h"

#include "gen/support/elementary.h"

#include <float.h>
#include <math.h>

#define LARGEST_MOVABLE_FACTOR 16 /* in a user's function */

typedef struct {
    precise factor;
    ir_node *node;
} scaled;

/* Factors that differ only by the rounding of their derivation. */
static bool same_size(precise a, precise b) {
    return fabs(precise_subtract(precise_abs(a), precise_abs(b)).high) <= 0x1p-58 * fabs(a.high);
}

static bool is_unit(precise factor) {
    return same_size(factor, precise_of(1));
}

static bool signs_differ(scaled x, scaled y) {
    return (x.factor.high < 0) != (y.factor.high < 0);
}

static precise value_of(const ir_node *constant) {
    return (precise){constant->real, constant->real_rest};
}

static ir_node *operation(builder *self, ir_op op, ir_node *a, ir_node *b, ir_node *c) {
    return build_value(self, (ir_node){.op = op, .type = IR_REAL, .operand = {a, b, c}});
}

static ir_node *commutative(builder *self, ir_op op, ir_node *a, ir_node *b) {
    return a->id < b->id ? operation(self, op, a, b, NULL) : operation(self, op, b, a, NULL);
}

static scaled take_apart(ir_node *node) {
    bool is_negated = node->op == IR_NEGATE;
    scaled value = {precise_of(1), is_negated ? node->operand[0] : node};
    bool is_movable = value.node->op == IR_MULTIPLY && !value.node->integer;
    if (is_movable && value.node->operand[0]->op == IR_CONSTANT)
        value = (scaled){value_of(value.node->operand[0]), value.node->operand[1]};
    if (is_negated)
        value.factor = precise_negated(value.factor);
    return value;
}

/* No target has a literal for these, and the rules for constants do not hold for them. */
static ir_node *not_finite(builder *self, double value) {
    ir_node like = {.op = IR_CALL, .type = IR_REAL};
    like.integer = isnan(value) ? CALL_NAN : CALL_INFINITY;
    ir_node *node = build_value(self, like);
    return value < 0 ? operation(self, IR_NEGATE, node, NULL, NULL) : node;
}

ir_node *build_precise(builder *self, precise value) {
    if (!(fabs(value.high) <= (self->kernel->precision == TYPE_F64 ? DBL_MAX : FLT_MAX)))
        return not_finite(self, value.high);
    ir_node like = {.op = IR_CONSTANT, .type = IR_REAL, .real_rest = value.low};
    like.real = value.high == 0 ? 0 : value.high; /* never -0 */
    return build_value(self, like);
}

ir_node *build_real(builder *self, double value) {
    return build_precise(self, precise_of(value));
}

ir_node *build_scaled_precisely(builder *self, precise factor, ir_node *a) {
    if (a->op == IR_CONSTANT || factor.high == 0)
        return build_precise(self, precise_multiply(factor, value_of(a)));
    scaled value = take_apart(a);
    factor = precise_multiply(factor, value.factor);
    ir_node *node = value.node;
    if (!is_unit(factor))
        node = operation(self, IR_MULTIPLY, build_precise(self, precise_abs(factor)), node, NULL);
    return factor.high < 0 ? operation(self, IR_NEGATE, node, NULL, NULL) : node;
}

ir_node *build_scaled(builder *self, double factor, ir_node *a) {
    return build_scaled_precisely(self, precise_of(factor), a);
}

ir_node *build_with_factor_fixed(builder *self, ir_node *a) {
    scaled value = take_apart(a);
    precise size = precise_abs(value.factor);
    if (size.high <= LARGEST_MOVABLE_FACTOR && size.high * LARGEST_MOVABLE_FACTOR >= 1)
        return a;
    ir_node fixed = {.op = IR_MULTIPLY, .type = IR_REAL, .integer = true};
    fixed.operand[0] = build_precise(self, size);
    fixed.operand[1] = value.node;
    return build_scaled(self, value.factor.high < 0 ? -1 : 1, build_value(self, fixed));
}

ir_node *build_multiply(builder *self, ir_node *a, ir_node *b) {
    if (a->op == IR_CONSTANT)
        return build_scaled_precisely(self, value_of(a), b);
    if (b->op == IR_CONSTANT)
        return build_scaled_precisely(self, value_of(b), a);
    scaled x = take_apart(a);
    scaled y = take_apart(b);
    precise factor = precise_multiply(x.factor, y.factor);
    if (y.node->op == IR_ARGUMENT) {
        /* Many values meet the same argument, so that is the cheaper place for the factor. */
        y.node = build_scaled_precisely(self, precise_abs(factor), y.node);
        return build_scaled(self, signs_differ(x, y) ? -1 : 1,
                            operation(self, IR_MULTIPLY, x.node, y.node, NULL));
    }
    return build_scaled_precisely(self, factor, commutative(self, IR_MULTIPLY, x.node, y.node));
}

/* Whether the node is a*b + c*d, as each part of a twiddled value is. */
static bool is_dot_product(const ir_node *node) {
    if (node->op != IR_FMA || node->operand[0]->op == IR_CONSTANT)
        return false;
    return node->operand[2]->op == IR_MULTIPLY && node->operand[2]->operand[0]->op != IR_CONSTANT;
}

/* Such a value goes on to a sum and a difference. The sum absorbs both its products, and the
 * difference is 2x less the sum: three operations in place of four. */
static ir_node *add_dot_product(builder *self, ir_node *x, const ir_node *dot, bool subtracts) {
    const ir_node *product = dot->operand[2];
    ir_node *part = operation(self, IR_FMA, product->operand[0], product->operand[1], x);
    ir_node *sum = operation(self, IR_FMA, dot->operand[0], dot->operand[1], part);
    if (!subtracts)
        return sum;
    ir_node *less_sum = build_scaled(self, -1, sum);
    return operation(self, IR_FMA, build_real(self, 2), x, less_sum);
}

/* How much of its own making a sum can absorb. */
static int absorbed(const ir_node *node) {
    return node->op == IR_MULTIPLY ? 2 : is_dot_product(node);
}

/* x + y, where the two factors have the same size. */
static ir_node *add_alike(builder *self, scaled x, scaled y) {
    bool opposite = signs_differ(x, y);
    int lead = absorbed(x.node) - absorbed(y.node);
    if (lead > 0 || (lead == 0 && x.node->id > y.node->id))
        return add_alike(self, y, x);
    ir_node *sum;
    if (is_dot_product(y.node))
        sum = add_dot_product(self, x.node, y.node, opposite);
    else if (y.node->op == IR_MULTIPLY)
        sum = operation(self, IR_FMA, build_scaled(self, opposite ? -1 : 1, y.node->operand[0]),
                        y.node->operand[1], x.node);
    else
        sum = operation(self, opposite ? IR_SUBTRACT : IR_ADD, x.node, y.node, NULL);
    return build_scaled_precisely(self, x.factor, sum);
}

ir_node *build_add(builder *self, ir_node *a, ir_node *b) {
    if (a->op == IR_CONSTANT && b->op == IR_CONSTANT)
        return build_precise(self, precise_add(value_of(a), value_of(b)));
    if (a->op == IR_CONSTANT)
        return a->real == 0 ? b : commutative(self, IR_ADD, a, b);
    if (b->op == IR_CONSTANT)
        return build_add(self, b, a);
    scaled x = take_apart(a);
    scaled y = take_apart(b);
    bool alike = same_size(x.factor, y.factor);
    if (x.node == y.node && alike && signs_differ(x, y))
        return build_real(self, 0);
    if (x.node == y.node)
        return build_scaled_precisely(self, precise_add(x.factor, y.factor), x.node);
    if (alike)
        return add_alike(self, x, y);
    /* The factor that stays outside is 1 if either is, or else the larger. */
    if (!is_unit(x.factor) && (is_unit(y.factor) || fabs(y.factor.high) > fabs(x.factor.high)))
        return build_add(self, b, a);
    ir_node *ratio = build_precise(self, precise_divide(y.factor, x.factor));
    return build_scaled_precisely(self, x.factor, operation(self, IR_FMA, ratio, y.node, x.node));
}

static bool is_power_of_two(const ir_node *node) {
    int exponent;
    return node->op == IR_CONSTANT && fabs(frexp(node->real, &exponent)) == 0.5;
}

/* sqrt(a^2 + b^2). The squares of large or small numbers would leave the format's range, so those
 * are scaled by a power of two first. */
static ir_node *hypotenuse(builder *self, ir_node *a, ir_node *b) {
    bool is_double = self->kernel->precision == TYPE_F64;
    double limit = is_double ? 0x1p400 : 0x1p40;
    ir_node *up = build_real(self, is_double ? 0x1p600 : 0x1p88);
    ir_node *down = build_real(self, 1 / up->real);
    ir_node *one = build_real(self, 1);
    ir_node *size_of_a = build_call(self, CALL_ABS, a, NULL);
    if (b->op == IR_CONSTANT && b->real == 0)
        return size_of_a;
    ir_node *larger = build_call(self, CALL_MAX, size_of_a, build_call(self, CALL_ABS, b, NULL));
    ir_node *is_large = build_call(self, CALL_BELOW, build_real(self, limit), larger);
    ir_node *is_small = build_call(self, CALL_BELOW, larger, build_real(self, 1 / limit));
    ir_node *there = build_select(self, is_large, down, build_select(self, is_small, up, one));
    ir_node *x = operation(self, IR_MULTIPLY, there, a, NULL);
    ir_node *y = operation(self, IR_MULTIPLY, there, b, NULL);
    ir_node *squares = operation(self, IR_FMA, x, x, operation(self, IR_MULTIPLY, y, y, NULL));
    ir_node *root = build_call(self, CALL_SQRT, squares, NULL);
    ir_node *back = build_select(self, is_large, up, build_select(self, is_small, down, one));
    return operation(self, IR_MULTIPLY, back, root, NULL);
}

ir_node *build_call(builder *self, ir_call call, ir_node *a, ir_node *b) {
    ir_node like = {.op = IR_CALL, .type = calls[call].type, .integer = call};
    like.operand[0] = a;
    like.operand[1] = calls[call].arity == 2 ? b : NULL;
    if (a->op == IR_CONSTANT && (!like.operand[1] || b->op == IR_CONSTANT)) {
        double value = call_folded(call, a->type == IR_REAL ? a->real : (double)a->integer,
                                   like.operand[1] ? b->real : 0);
        if (like.type == IR_REAL)
            return build_real(self, value);
        return like.type == IR_BOOL ? build_truth(self, value != 0)
                                    : build_integer(self, (int64_t)value);
    }
    if (call == CALL_HYPOT)
        return hypotenuse(self, a, b);
    if (call == CALL_DIVIDE && is_power_of_two(b))
        return build_scaled(self, 1 / b->real, a);
    if (call == CALL_TO_INTEGER) {
        like.low = -CALL_INTEGER_LIMIT;
        like.high = CALL_INTEGER_LIMIT;
    }
    return build_value(self, like);
}

/* 1 - s / ((first + 1)(first + 2)) + ...: the cosine for 0, and for 1 the sine over its angle. */
static ir_node *taylor_series(builder *self, ir_node *square, int first) {
    int terms = self->kernel->precision == TYPE_F64 ? 9 : 6 - first;
    precise coefficients[9] = {precise_of(1)};
    for (int i = 1; i < terms; i++)
        coefficients[i] =
            precise_divide(coefficients[i - 1], precise_of(-(2 * i + first - 1) * (2 * i + first)));
    ir_node *sum = build_precise(self, coefficients[terms - 1]);
    for (int i = terms - 2; i >= 0; i--)
        sum = operation(self, IR_FMA, sum, square, build_precise(self, coefficients[i]));
    return sum;
}

/* `low` where number % (2 * half) is below `half`, and `high` elsewhere. */
static ir_node *by_half_period(builder *self, ir_node *number, int half, ir_node *low,
                               ir_node *high) {
    ir_node *digit = build_remainder(self, number, build_integer(self, 2 * (int64_t)half));
    return build_select(self, build_less(self, digit, build_integer(self, half)), low, high);
}

/* The nearest quarter turn is taken out in integers, so only an angle up to pi/4 is rounded. */
void build_root(builder *self, ir_node *k, int64_t n, ir_node *parts[2]) {
    ir_node *eighths = build_sum(self, build_integer(self, n), 8, k);
    ir_node *quarters = build_quotient(self, eighths, build_integer(self, 2 * n));
    ir_node *rest = build_sum(self, build_sum(self, k, 3, k), -n, quarters);
    precise step = precise_divide(quarter_turn, precise_of_integer(n));
    ir_node *angle = build_scaled_precisely(self, step, build_call(self, CALL_TO_REAL, rest, NULL));
    ir_node *square = operation(self, IR_MULTIPLY, angle, angle, NULL);
    ir_node *cosine = taylor_series(self, square, 0);
    ir_node *sine = operation(self, IR_MULTIPLY, taylor_series(self, square, 1), angle, NULL);
    ir_node *x = by_half_period(self, quarters, 1, cosine, sine);
    ir_node *y = by_half_period(self, quarters, 1, sine, cosine);
    ir_node *next = build_sum(self, quarters, 1, build_integer(self, 1));
    parts[0] = by_half_period(self, next, 2, x, build_scaled(self, -1, x));
    parts[1] = by_half_period(self, quarters, 2, build_scaled(self, -1, y), y);
}
