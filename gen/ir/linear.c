/* Linear forms. */
#include "gen/ir/linear.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

/* The sum of a constant and of the terms, each at its least or its greatest. It is exact, or else
 * the limit that it passes. */
static int64_t extreme_of(const linear *form, bool is_greatest) {
    uint64_t wrapped = (uint64_t)form->constant;
    double rough = (double)form->constant;
    for (const ir_term *term = form->terms; term < form->terms + form->count; term++) {
        int64_t value = (term->factor > 0) == is_greatest ? term->node->high : term->node->low;
        wrapped += (uint64_t)term->factor * (uint64_t)value;
        rough += (double)term->factor * (double)value;
    }
    if (fabs(rough) > 1.5 * (double)RANGE_LIMIT)
        return rough > 0 ? RANGE_LIMIT : -RANGE_LIMIT;
    return greatest(-RANGE_LIMIT, least((int64_t)wrapped, RANGE_LIMIT));
}

static int64_t multiply_add(builder *self, int64_t a, int64_t b, int64_t c) {
    int64_t result;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
        build_fail(self, "an index overflows 64 bits");
    return result;
}

static void add_term(builder *self, linear *form, int64_t factor, ir_node *node) {
    int at = 0;
    while (at < form->count && form->terms[at].node->id < node->id)
        at++;
    ir_term *term = &form->terms[at];
    if (at == form->count || term->node != node) {
        if (form->count == LINEAR_TERMS)
            build_fail(self, "an index has too many terms");
        memmove(term + 1, term, (size_t)(form->count++ - at) * sizeof *term);
        *term = (ir_term){0, node};
    }
    term->factor = multiply_add(self, 1, factor, term->factor);
    if (term->factor == 0)
        memmove(term, term + 1, (size_t)(--form->count - at) * sizeof *term);
}

void linear_add(builder *self, linear *form, int64_t factor, ir_node *node) {
    if (node->op == IR_CONSTANT || node->op == IR_OFFSET) {
        form->constant = multiply_add(self, factor, node->integer, form->constant);
        if (node->op == IR_CONSTANT)
            return;
        node = node->operand[0];
    }
    if (node->op != IR_SUM)
        add_term(self, form, factor, node);
    for (int i = 0; i < node->term_count; i++)
        add_term(self, form, multiply_add(self, factor, node->terms[i].factor, 0),
                 node->terms[i].node);
}

void linear_range(const linear *form, int64_t *low, int64_t *high) {
    *low = extreme_of(form, false);
    *high = extreme_of(form, true);
}

bool linear_split(const linear *form, int64_t divisor, linear *whole, linear *rest) {
    whole->count = 0;
    rest->count = 0;
    rest->constant = form->constant;
    for (int i = 0; i < form->count; i++) {
        ir_term term = form->terms[i];
        if (term.factor % divisor == 0)
            whole->terms[whole->count++] = (ir_term){term.factor / divisor, term.node};
        else
            rest->terms[rest->count++] = term;
    }
    int64_t low;
    int64_t high;
    linear_range(rest, &low, &high);
    whole->constant = floor_divide(low, divisor);
    rest->constant -= whole->constant * divisor;
    return floor_divide(high, divisor) == whole->constant;
}

/* A sum is wide if any partial sum can be, in whatever order it is printed. */
static bool needs_wide(const linear *form) {
    double reach = 0;
    for (int i = 0; i < form->count; i++) {
        const ir_node *node = form->terms[i].node;
        int64_t size = greatest(node->high, -node->low);
        reach += (double)llabs(form->terms[i].factor) * (double)size;
    }
    return reach > INT32_MAX;
}

ir_node *linear_node(builder *self, const linear *form) {
    if (form->count == 0)
        return build_integer(self, form->constant);
    ir_node *base = form->terms[0].node;
    if (form->count > 1 || form->terms[0].factor != 1) {
        linear terms = *form;
        terms.constant = 0;
        ir_node sum = {.op = IR_SUM, .terms = terms.terms, .term_count = terms.count};
        sum.type = needs_wide(form) ? IR_WIDE : IR_INT;
        linear_range(&terms, &sum.low, &sum.high);
        base = build_ranged(self, sum);
    }
    if (form->constant == 0)
        return base;
    ir_node offset = {.op = IR_OFFSET, .operand = {base}, .integer = form->constant};
    offset.type = llabs(form->constant) > INT32_MAX ? IR_WIDE : base->type;
    linear_range(form, &offset.low, &offset.high);
    return build_ranged(self, offset);
}
