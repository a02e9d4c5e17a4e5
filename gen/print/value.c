/* Expressions, with no more parentheses than all three languages need. */
#include "gen/print/print.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How tightly an expression binds. WGSL lets no shift or mask meet another written unbracketed. */
typedef enum { LOOSE, CONJUNCTION, COMPARISON, ADDITIVE, MULTIPLICATIVE, TIGHT } binding_power;

/* An written between two operands, and how tightly each of those must bind. */
typedef struct {
    const char *sign;
    binding_power power;
    binding_power left;
    binding_power right;
} infix;

static const infix infixes[IR_OP_COUNT] = {
    [IR_PRODUCT] = {" * ", MULTIPLICATIVE, TIGHT, TIGHT},
    [IR_QUOTIENT] = {" / ", MULTIPLICATIVE, TIGHT, TIGHT},
    [IR_REMAINDER] = {" % ", MULTIPLICATIVE, TIGHT, TIGHT},
    [IR_LESS] = {" < ", COMPARISON, ADDITIVE, ADDITIVE},
    [IR_EQUAL] = {" == ", COMPARISON, ADDITIVE, ADDITIVE},
    [IR_AND] = {" && ", CONJUNCTION, CONJUNCTION, CONJUNCTION},
    [IR_ADD] = {" + ", ADDITIVE, ADDITIVE, MULTIPLICATIVE},
    [IR_SUBTRACT] = {" - ", ADDITIVE, ADDITIVE, MULTIPLICATIVE},
    [IR_MULTIPLY] = {" * ", MULTIPLICATIVE, MULTIPLICATIVE, TIGHT},
};

static void put(printer *self, const char *string) {
    text_append(self->out, string, strlen(string));
}

static void put_value(printer *self, const ir_node *node, binding_power needed);

static const char *type_name(const printer *self, ir_type type, scalar_type format) {
    const dialect *language = self->language;
    if (type == IR_BOOL)
        return "bool";
    if (type == IR_INT || type == IR_WIDE)
        return language->integers[type == IR_WIDE];
    bool is_pair = type == IR_PAIR || type == IR_STORED_PAIR;
    return is_pair ? language->formats[format].pair : language->formats[format].scalar;
}

const char *element_type(const printer *self, const ir_buffer *buffer) {
    if (buffer->is_index)
        return type_name(self, IR_INT, buffer->type);
    return type_name(self, buffer->lanes == 2 ? IR_PAIR : IR_REAL, buffer->type);
}

static void put_integer(printer *self, int64_t value, ir_type type) {
    text_printf(self->out, "%" PRId64 "%s", value,
                type == IR_WIDE ? self->language->wide_suffix : "");
}

static void put_real(printer *self, double value) {
    size_t start = self->out->length;
    double rounded = self->is_double ? value : (float)value;
    /* To nine digits the largest float rounds up, and in WGSL that is an overflow. */
    if (!self->is_double && fabs(rounded) == FLT_MAX)
        rounded = copysign(3.40282346e38, rounded);
    text_real(self->out, rounded, self->is_double ? 17 : 9);
    if (!self->out->failed && !strpbrk(self->out->data + start, ".e"))
        put(self, ".0");
    put(self, self->is_double ? "" : "f");
}

static void put_constant(printer *self, const ir_node *node) {
    if (node->type == IR_REAL)
        put_real(self, node->real);
    else if (node->type == IR_BOOL)
        put(self, node->integer ? "true" : "false");
    else
        put_integer(self, node->integer, node->type);
}

/* Whether a sum shows the number as a subtraction. The least int has no positive counterpart. */
static bool is_subtracted(int64_t number) {
    return number < 0 && number != INT32_MIN;
}

static void put_sum(printer *self, const ir_node *node) {
    for (int i = 0; i < node->term_count; i++) {
        int64_t factor = node->terms[i].factor;
        if (is_subtracted(factor)) {
            put(self, i ? " - " : "-");
            factor = -factor;
        } else if (i > 0) {
            put(self, " + ");
        }
        if (factor != 1) {
            put_integer(self, factor, node->type);
            put(self, " * ");
        }
        put_value(self, node->terms[i].node, TIGHT);
    }
}

static void put_offset(printer *self, const ir_node *node) {
    bool subtracts = is_subtracted(node->integer);
    put_value(self, node->operand[0], ADDITIVE);
    put(self, subtracts ? " - " : " + ");
    put_integer(self, subtracts ? -node->integer : node->integer, IR_INT);
}

/* A dividend is never negative, so a division by a power of two is a shift or a mask. */
static bool is_shift_or_mask(const ir_node *node) {
    const ir_node *by = node->operand[1];
    return (node->op == IR_QUOTIENT || node->op == IR_REMAINDER) && by->op == IR_CONSTANT &&
           (by->integer & (by->integer - 1)) == 0;
}

static void put_shift_or_mask(printer *self, const ir_node *node) {
    int64_t divisor = node->operand[1]->integer;
    bool shifts = node->op == IR_QUOTIENT;
    say(self, shifts ? "%o >> " : "%o & ", node->operand[0]);
    put_integer(self, shifts ? __builtin_ctzll((uint64_t)divisor) : divisor - 1, IR_INT);
}

/* Its sign is NULL if the node is not written with one. */
static infix infix_of(const ir_node *node) {
    if (node->op != IR_CALL)
        return infixes[node->op];
    binding_power power = node->type == IR_BOOL ? COMPARISON : MULTIPLICATIVE;
    return (infix){calls[node->integer].sign, power, power, power + 1};
}

static void put_call(printer *self, const ir_node *node) {
    const call_spec *call = &calls[node->integer];
    const char *pattern = self->language->calls[node->integer];
    if (node->integer == CALL_TO_REAL || node->integer == CALL_TO_INTEGER) {
        say_node(self, self->language->cast, node);
    } else if (pattern) {
        say_node(self, pattern, node);
    } else {
        put(self, call->name);
        say_node(self, call->arity == 1 ? "($a)" : "($a, $b)", node);
    }
}

static void put_conversion(printer *self, const ir_node *node) {
    const format_spelling *formats = self->language->formats;
    const char *decode = formats[node_format(self->kernel, node->operand[0])].decode;
    const char *encode = formats[node_format(self->kernel, node)].encode;
    const char *pattern = decode ? decode : encode;
    say_node(self, pattern ? pattern : self->language->cast, node);
}

static bool is_emulated(const printer *self, const ir_node *node) {
    if (!self->language->emulate_wide || node->op == IR_SELECT || node->op == IR_READ)
        return false;
    return node->type == IR_WIDE || (node->operand[0] && node->operand[0]->type == IR_WIDE);
}

static void put_other(printer *self, const ir_node *node) {
    static const char *const patterns[IR_OP_COUNT] = {
        [IR_THREAD] = "thread", [IR_BLOCK] = "block", [IR_MINIMUM] = "min($a, $b)",
        [IR_NOT] = "!$A",       [IR_NEGATE] = "-$A",  [IR_ROUND_TO_ODD] = "to_odd($a)",
        [IR_READ] = "$a",       [IR_ASSUME] = "$A"};
    switch (node->op) {
    case IR_CONSTANT:
        put_constant(self, node);
        break;
    case IR_ARGUMENT:
        put(self, node->name);
        break;
    case IR_SUM:
        put_sum(self, node);
        break;
    case IR_OFFSET:
        put_offset(self, node);
        break;
    case IR_WIDEN:
    case IR_NARROW:
        say_node(self, self->language->cast, node);
        break;
    case IR_SELECT:
        say_node(self, self->language->select, node);
        break;
    case IR_FMA:
        put(self, self->language->fma[self->is_double]);
        say_node(self, "($a, $b, $c)", node);
        break;
    case IR_CALL:
        put_call(self, node);
        break;
    case IR_PART:
        say_node(self, node->integer ? "$A.y" : "$A.x", node);
        break;
    case IR_CONVERT:
        put_conversion(self, node);
        break;
    case IR_LOAD:
        self->language->load(self, node);
        break;
    default:
        /* One that has no spelling is printed by its name, which no compiler accepts. */
        say_node(self, patterns[node->op] ? patterns[node->op] : ir_operations[node->op].name,
                 node);
    }
}

void say_definition(printer *self, const ir_node *node) {
    infix written = infix_of(node);
    if (is_emulated(self, node)) {
        self->language->emulate_wide(self, node);
    } else if (is_shift_or_mask(node)) {
        put_shift_or_mask(self, node);
    } else if (written.sign) {
        put_value(self, node->operand[0], written.left);
        put(self, written.sign);
        put_value(self, node->operand[1], written.right);
    } else {
        put_other(self, node);
    }
}

static binding_power power_of(const printer *self, const ir_node *node) {
    if (is_emulated(self, node))
        return TIGHT;
    if (is_shift_or_mask(node) || node->op == IR_SELECT)
        return LOOSE;
    if (infix_of(node).sign)
        return infix_of(node).power;
    if (node->op == IR_SUM || node->op == IR_OFFSET)
        return ADDITIVE;
    return node->op == IR_NEGATE ? MULTIPLICATIVE : TIGHT;
}

/* Integers start with j, since in WGSL i32 is a type. */
static const char *initial_of(const ir_node *node) {
    if (node->op == IR_VARIABLE)
        return "v";
    if (node->type == IR_BOOL)
        return "p";
    if (node_is_integer(node))
        return "j";
    return node->op == IR_LOAD ? "x" : "t";
}

static void put_value(printer *self, const ir_node *node, binding_power needed) {
    if (self->names[node->id]) {
        say(self, "%s%d", initial_of(node), self->names[node->id]);
        return;
    }
    bool brackets = power_of(self, node) < needed;
    put(self, brackets ? "(" : "");
    say_definition(self, node);
    put(self, brackets ? ")" : "");
}

void say_stored_value(printer *self, const ir_node *store) {
    if (store->buffer->lanes == 1) {
        say(self, "%n", store->operand[2]);
        return;
    }
    say(self, self->language->make_pair, element_type(self, store->buffer));
    say(self, "%n, %n)", store->operand[2], store->operand[3]);
}

/* Copies a pattern up to the next `mark`, and returns the letter after that; or NULL at the end. */
static const char *copy_up_to(printer *self, const char *at, char mark) {
    const char stops[] = {mark, '^', '\0'};
    for (;; at++) {
        size_t plain = strcspn(at, stops);
        text_append(self->out, at, plain);
        at += plain;
        if (*at != '^')
            return *at ? at + 1 : NULL;
        for (int i = 0; i < self->depth; i++)
            put(self, "    ");
    }
}

void say_node(printer *self, const char *pattern, const ir_node *node) {
    for (const char *at = copy_up_to(self, pattern, '$'); at; at = copy_up_to(self, at + 1, '$')) {
        if (*at >= 'a' && *at <= 'c')
            put_value(self, node->operand[*at - 'a'], LOOSE);
        else if (*at >= 'A' && *at <= 'C')
            put_value(self, node->operand[*at - 'A'], TIGHT);
        else if (*at >= '1' && *at <= '3')
            put_value(self, node->operand[*at - '1'], CONJUNCTION);
        else if (*at == 'n')
            put_value(self, node, LOOSE);
        else if (*at == 'm')
            put(self, node->buffer->name);
        else if (*at == 't')
            put(self, type_name(self, node->type, node_format(self->kernel, node)));
        else if (*at == 'i')
            put_integer(self, node->integer, IR_INT);
        else
            put_integer(self, buffer_element_bytes(kernel_tile(self->kernel)), IR_INT);
    }
}

void say(printer *self, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *at = copy_up_to(self, pattern, '%'); at; at = copy_up_to(self, at + 1, '%')) {
        if (*at == 's')
            put(self, va_arg(arguments, const char *));
        else if (*at == 'd')
            text_printf(self->out, "%d", va_arg(arguments, int));
        else if (*at == 't')
            put(self, type_name(self, va_arg(arguments, int), self->kernel->precision));
        else
            put_value(self, va_arg(arguments, const ir_node *), *at == 'o' ? TIGHT : LOOSE);
    }
    va_end(arguments);
}
