/* The `ir` functions that replay the steps of load and store functions into a kernel. */
#include "gen/ir/linear.h"
#include "gen/lua/script.h"
#include "gen/trace/trace.h"

#include <string.h>

#define MOST_EXTRA_BYTES (INT64_C(1) << 48)
#define SMALL (1 << 29) /* three such numbers add up within 32 bits */

/* The places of ir.apply_function's arguments. */
enum { AT_SIDE = 1, AT_NUMBER, AT_VALUE, AT_COORDINATES = AT_VALUE + 2 };

static ir_node *negated(builder *build, ir_node *a) {
    return build_sum(build, build_integer(build, 0), -1, a);
}

static ir_node *is_negative(builder *build, ir_node *a) {
    return build_less(build, a, build_integer(build, 0));
}

/* For b > 0. Below zero, a // b is -1 - (-1 - a) // b, and a % b is b - 1 - (-1 - a) % b. */
static ir_node *divide_by_positive(builder *build, step_op op, ir_node *a, ir_node *b) {
    ir_node *(*rule)(builder *, ir_node *, ir_node *) =
        op == STEP_QUOTIENT ? build_quotient : build_remainder;
    /* The simplifier lifts a dividend above zero by a multiple of a known divisor. */
    if (a->low >= 0 ||
        (b->op == IR_CONSTANT && b->high < SMALL && a->low > -SMALL && a->high < SMALL))
        return rule(build, a, b);
    ir_node *below = is_negative(build, a);
    ir_node *minus_one = build_integer(build, -1);
    ir_node *mirrored = build_sum(build, minus_one, -1, a);
    ir_node like = {.op = IR_SELECT, .operand = {below, mirrored, a}};
    like.high = a->high > mirrored->high ? a->high : mirrored->high;
    ir_node *result =
        rule(build, below->op == IR_CONSTANT ? mirrored : build_ranged(build, like), b);
    ir_node *last = op == STEP_QUOTIENT ? minus_one : build_sum(build, minus_one, 1, b);
    return build_select(build, below, build_sum(build, last, -1, result), result);
}

static ir_node *divide(builder *build, step_op op, ir_node *a, ir_node *b) {
    if (b->low > 0)
        return divide_by_positive(build, op, a, b);
    ir_node *flips = is_negative(build, b);
    ir_node *minus_size = build_minimum(build, b, negated(build, b));
    ir_node *size = negated(build, build_minimum(build, minus_size, build_integer(build, -1)));
    ir_node *result =
        divide_by_positive(build, op, build_select(build, flips, negated(build, a), a), size);
    if (op == STEP_REMAINDER)
        return build_select(build, flips, negated(build, result), result);
    ir_node *zero = build_integer(build, 0);
    return build_select(build, build_equal(build, b, zero), zero, result);
}

static ir_node *launch_value(builder *build, const ir_extra *extra, const char *ending,
                             ir_node like) {
    size_t bytes = sizeof IR_EXTRA_PREFIX + strlen(extra->name) + strlen(ending);
    char *name = build_memory(build, bytes);
    snprintf(name, bytes, IR_EXTRA_PREFIX "%s%s", extra->name, ending);
    like.op = IR_ARGUMENT;
    like.name = name;
    return like.type == IR_REAL ? build_value(build, like) : build_ranged(build, like);
}

static ir_node *read_element(lua_State *lua, const step *each, ir_node *index) {
    builder *build = script_builder(lua);
    int top = lua_gettop(lua);
    script_declare_extra(lua, each->extra);
    ir_node load = {.op = IR_LOAD, .buffer = script_buffer(lua, -1), .operand = {index}};
    lua_settop(lua, top);
    ir_node *count = build_integer(build, each->extra->count);
    if (each->extra->count == 0) {
        ir_node like = {.high = script_target(lua)->has_i64 ? MOST_EXTRA_BYTES : INT32_MAX};
        ir_node *element = build_integer(build, buffer_element_bytes(load.buffer));
        count = build_quotient(build, launch_value(build, each->extra, "_bytes", like), element);
    }
    ir_node *has_begun = build_not(build, is_negative(build, index));
    ir_node *inside = build_and(build, has_begun, build_less(build, index, count));
    if (inside->op == IR_CONSTANT && !inside->integer)
        return build_real(build, 0);
    load.operand[1] = inside->op == IR_CONSTANT ? NULL : inside;
    load.type = load.buffer->lanes == 2 ? IR_PAIR : IR_REAL;
    ir_node *element = build_value(build, load);
    ir_node part = {.op = IR_PART, .type = IR_REAL, .operand = {element}, .integer = each->integer};
    return load.type == IR_PAIR ? build_value(build, part) : element;
}

static ir_node *read_coordinate(lua_State *lua, const step *each) {
    lua_geti(lua, AT_COORDINATES + (int)each->op, each->integer + 1);
    ir_node *node = script_node(lua, lua_gettop(lua), IR_INT);
    lua_pop(lua, 1);
    return node;
}

static ir_node *combine(builder *build, const step *each, ir_node *a, ir_node *b) {
    int sign = each->op == STEP_SUBTRACT ? -1 : 1;
    switch (each->op) {
    case STEP_ADD:
    case STEP_SUBTRACT:
        if (each->type == IR_REAL)
            return build_add(build, a, build_scaled(build, sign, b));
        return build_sum(build, a, sign, b);
    case STEP_MULTIPLY:
        return each->type == IR_REAL ? build_multiply(build, a, b) : build_product(build, a, b);
    case STEP_QUOTIENT:
    case STEP_REMAINDER:
        return divide(build, each->op, a, b);
    case STEP_MINIMUM:
        return build_minimum(build, a, b);
    case STEP_LESS:
        return build_less(build, a, b);
    case STEP_EQUAL:
        return build_equal(build, a, b);
    case STEP_BOTH:
        return build_and(build, a, b);
    case STEP_NEGATION:
        return build_not(build, a);
    default:
        return build_call(build, (ir_call)each->integer, a, b);
    }
}

/* Extents that come with a launch may each be large, but their product is not. */
static ir_node *nested(builder *build, ir_node *outer, ir_node *extent, ir_node *inner) {
    const int64_t most_transforms = INT64_C(1) << 48;
    ir_node *count = build_sum(build, build_product(build, outer, extent), 1, inner);
    if (count->high <= most_transforms)
        return count;
    ir_node like = {.op = IR_ASSUME, .operand = {count}, .low = count->low};
    like.high = most_transforms;
    return build_ranged(build, like);
}

static ir_node *replay(lua_State *lua, const step *each, ir_node *const *done) {
    builder *build = script_builder(lua);
    ir_node *a = done[each->operand[0]];
    ir_node *b = done[each->operand[1]];
    switch (each->op) {
    case STEP_VALUE:
        return script_node(lua, AT_VALUE + (int)each->integer, IR_REAL);
    case STEP_CONSTANT:
        if (each->type == IR_BOOL)
            return build_truth(build, each->integer);
        return each->type == IR_REAL ? build_real(build, each->real)
                                     : build_integer(build, each->integer);
    case STEP_SCALAR:
        return launch_value(build, each->extra, "",
                            each->type == IR_REAL
                                ? (ir_node){.type = IR_REAL}
                                : (ir_node){.low = -INT32_MAX, .high = INT32_MAX});
    case STEP_READ:
        return read_element(lua, each, a);
    case STEP_SELECT:
        return build_select(build, a, b, done[each->operand[2]]);
    case STEP_NEST:
        return nested(build, a, b, done[each->operand[2]]);
    default:
        return each->op < STEP_COORDINATES ? read_coordinate(lua, each)
                                           : combine(build, each, a, b);
    }
}

/* Keeps a step's result within what a kernel can compute. */
static ir_node *guard_range(builder *build, ir_node *node) {
    if (node->type == IR_REAL)
        return build_with_factor_fixed(build, node);
    if (node->low <= -RANGE_LIMIT || node->high >= RANGE_LIMIT)
        build_fail(build, "an integer may overflow 64 bits: make it a real, or bound it with %");
    return node;
}

static const trace_chain *read_side(lua_State *lua) {
    static const char *const sides[] = {"input", "output", NULL};
    return &script_of(lua)->functions->sides[luaL_checkoption(lua, AT_SIDE, NULL, sides)];
}

static int apply_function(lua_State *lua) {
    script *self = script_of(lua);
    const trace_chain *chain = read_side(lua);
    lua_Integer number = luaL_checkinteger(lua, AT_NUMBER);
    luaL_argcheck(lua, number >= 1 && number <= chain->count, AT_NUMBER, "no such function");
    const trace *function = &chain->traces[number - 1];
    ir_node *done[TRACE_STEPS];
    done[0] = build_integer(script_builder(lua), 0);
    self->function_file = function->name;
    self->build.is_exact = true;
    for (int i = 0; i < function->step_count; i++) {
        const step *each = &function->steps[i];
        self->function_line = each->line;
        done[i] = guard_range(&self->build, replay(lua, each, done));
    }
    self->build.is_exact = false;
    self->function_file = NULL;
    script_push(lua, done[function->result[0]]);
    return 1 + script_push(lua, done[function->result[1]]);
}

static void push_shifts(lua_State *lua, const int64_t *shift) {
    lua_newtable(lua);
    for (int axis = 0; axis < script_of(lua)->where->task->rank; axis++) {
        lua_pushinteger(lua, shift[axis]);
        lua_seti(lua, -2, axis + 1);
    }
}

static int list_functions(lua_State *lua) {
    const trace_chain *chain = read_side(lua);
    lua_newtable(lua);
    for (int i = 0; i < chain->count; i++) {
        lua_newtable(lua);
        push_shifts(lua, chain->traces[i].shift);
        lua_setfield(lua, -2, "shifts");
        lua_pushboolean(lua, chain->traces[i].sees_stored);
        lua_setfield(lua, -2, "sees_stored");
        lua_seti(lua, -2, i + 1);
    }
    return 1;
}

void script_open_functions(lua_State *lua) {
    static const luaL_Reg members[] = {
        {"functions", list_functions}, {"apply_function", apply_function}, {NULL, NULL}};
    script *self = script_of(lua);
    self->program->functions_hash = self->functions->hash;
    for (const ir_extra *extra = functions_extras(self->functions); extra; extra = extra->next)
        script_list_extra(self, extra);
    luaL_setfuncs(lua, members, 0);
}
