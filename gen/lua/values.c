/* IR values in Lua. A node is a light userdata, so equal values are equal in Lua too, and all share
 * one metatable of operators. Whatever is known at generation time is a plain Lua value. */
#include "gen/ir/roots.h"
#include "gen/lua/script.h"

#include <inttypes.h>

script *script_of(lua_State *lua) {
    return *(script **)lua_getextraspace(lua);
}

const target_spec *script_target(lua_State *lua) {
    return target_of(script_of(lua)->where->device.target);
}

builder *script_builder(lua_State *lua) {
    builder *build = &script_of(lua)->build;
    if (!build->kernel)
        luaL_error(lua, "no kernel is under way");
    return build;
}

static ir_type type_at(lua_State *lua, int at) {
    if (lua_islightuserdata(lua, at)) {
        const ir_node *node = lua_touserdata(lua, at);
        return node->type == IR_WIDE ? IR_INT : node->type;
    }
    if (lua_type(lua, at) == LUA_TNUMBER)
        return lua_isinteger(lua, at) ? IR_INT : IR_REAL;
    return lua_isboolean(lua, at) ? IR_BOOL : IR_VOID;
}

ir_node *script_node(lua_State *lua, int at, ir_type type) {
    builder *build = script_builder(lua);
    if (type == IR_REAL && lua_type(lua, at) == LUA_TNUMBER)
        return build_real(build, lua_tonumber(lua, at));
    if (type_at(lua, at) != type)
        luaL_typeerror(lua, at, type == IR_BOOL ? "truth" : type == IR_INT ? "integer" : "real");
    if (lua_isboolean(lua, at))
        return build_truth(build, lua_toboolean(lua, at));
    if (lua_isinteger(lua, at))
        return build_integer(build, lua_tointeger(lua, at));
    ir_node *node = lua_touserdata(lua, at);
    const ir_kernel *kernel = build->kernel;
    if (node->id >= kernel->node_count || kernel->nodes[node->id] != node ||
        build->expired[node->id])
        luaL_argerror(lua, at, "the value belongs to another kernel, or to a region that ended");
    return node;
}

int script_push(lua_State *lua, ir_node *node) {
    if (node->op == IR_CONSTANT && node->type == IR_BOOL)
        lua_pushboolean(lua, node->integer != 0);
    else if (node->op == IR_CONSTANT && node->real == 0)
        lua_pushinteger(lua, node->integer);
    else
        lua_pushlightuserdata(lua, node);
    return 1;
}

static ir_type common_type(lua_State *lua, int a, int b) {
    return type_at(lua, a) == IR_REAL || type_at(lua, b) == IR_REAL ? IR_REAL : IR_INT;
}

typedef ir_node *binary_rule(builder *, ir_node *, ir_node *);

static int apply(lua_State *lua, ir_type type, binary_rule *rule) {
    ir_node *a = script_node(lua, 1, type);
    ir_node *b = script_node(lua, 2, type);
    return script_push(lua, rule(script_builder(lua), a, b));
}

static int add_signed(lua_State *lua, int sign) {
    builder *build = script_builder(lua);
    ir_type type = common_type(lua, 1, 2);
    ir_node *a = script_node(lua, 1, type);
    ir_node *b = script_node(lua, 2, type);
    if (type == IR_REAL)
        return script_push(lua, build_add(build, a, build_scaled(build, sign, b)));
    return script_push(lua, build_sum(build, a, sign, b));
}

static int add(lua_State *lua) {
    return add_signed(lua, 1);
}

static int subtract(lua_State *lua) {
    return add_signed(lua, -1);
}

static int negate(lua_State *lua) {
    lua_pushinteger(lua, 0);
    lua_replace(lua, 1);
    return add_signed(lua, -1);
}

static int multiply(lua_State *lua) {
    ir_type type = common_type(lua, 1, 2);
    return apply(lua, type, type == IR_REAL ? build_multiply : build_product);
}

static int quotient(lua_State *lua) {
    return apply(lua, IR_INT, build_quotient);
}

static int remainder_of(lua_State *lua) {
    return apply(lua, IR_INT, build_remainder);
}

static int minimum(lua_State *lua) {
    return apply(lua, IR_INT, build_minimum);
}

static int floor_of(lua_State *lua) {
    ir_node *value = script_node(lua, 1, IR_REAL);
    return script_push(lua, build_call(script_builder(lua), CALL_FLOOR, value, value));
}

static int less(lua_State *lua) {
    return apply(lua, IR_INT, build_less);
}

static int equal(lua_State *lua) {
    return apply(lua, IR_INT, build_equal);
}

static int both(lua_State *lua) {
    return apply(lua, IR_BOOL, build_and);
}

static int negation(lua_State *lua) {
    return script_push(lua, build_not(script_builder(lua), script_node(lua, 1, IR_BOOL)));
}

static int select_value(lua_State *lua) {
    ir_type type = common_type(lua, 2, 3);
    ir_node *condition = script_node(lua, 1, IR_BOOL);
    ir_node *a = script_node(lua, 2, type);
    ir_node *b = script_node(lua, 3, type);
    return script_push(lua, build_select(script_builder(lua), condition, a, b));
}

static int within(lua_State *lua) {
    ir_node *value = script_node(lua, 1, IR_INT);
    int64_t low = luaL_checkinteger(lua, 2);
    ir_node *most = script_node(lua, 3, IR_INT);
    if (value->low >= low)
        return script_push(lua, build_minimum(script_builder(lua), value, most));
    ir_node like = {.op = IR_MINIMUM, .operand = {value, most}, .low = low};
    like.high = value->high < most->high ? value->high : most->high;
    return script_push(lua, build_ranged(script_builder(lua), like));
}

static int ratio(lua_State *lua) {
    ir_node *a = script_node(lua, 1, IR_REAL);
    ir_node *b = script_node(lua, 2, IR_REAL);
    return script_push(lua, build_call(script_builder(lua), CALL_DIVIDE, a, b));
}

static int square_root(lua_State *lua) {
    ir_node *a = script_node(lua, 1, IR_REAL);
    return script_push(lua, build_call(script_builder(lua), CALL_SQRT, a, NULL));
}

static int is_zero(lua_State *lua) {
    ir_node *a = script_node(lua, 1, IR_REAL);
    ir_node *zero = build_real(script_builder(lua), 0);
    return script_push(lua, build_call(script_builder(lua), CALL_SAME, a, zero));
}

static int root(lua_State *lua) {
    lua_Integer n = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, n > 0 && n < INT64_MAX / 8, 2, "not a length");
    if (lua_islightuserdata(lua, 1)) {
        ir_node *parts[2];
        build_root(script_builder(lua), script_node(lua, 1, IR_INT), n, parts);
        script_push(lua, parts[0]);
        return 1 + script_push(lua, parts[1]);
    }
    exact value = root_of_unity(luaL_checkinteger(lua, 1), n);
    script_push(lua, build_precise(script_builder(lua), value.re));
    return 1 + script_push(lua, build_precise(script_builder(lua), value.im));
}

static void add_formula(lua_State *lua, luaL_Buffer *out, const ir_node *node, bool enclosed);

static void add_number(luaL_Buffer *out, const char *before, int64_t number, const char *after) {
    char piece[48];
    snprintf(piece, sizeof piece, "%s%" PRId64 "%s", before, number, after);
    luaL_addstring(out, piece);
}

static void add_terms(lua_State *lua, luaL_Buffer *out, const ir_node *sum) {
    for (int i = 0; i < sum->term_count; i++) {
        int64_t factor = sum->terms[i].factor;
        luaL_addstring(out, factor < 0 ? (i ? " - " : "0 - ") : i ? " + " : "");
        if (factor != 1 && factor != -1)
            add_number(out, "", factor < 0 ? -factor : factor, " * ");
        add_formula(lua, out, sum->terms[i].node, true);
    }
}

static void add_formula(lua_State *lua, luaL_Buffer *out, const ir_node *node, bool enclosed) {
    static const char *const signs[] = {
        [IR_PRODUCT] = " * ", [IR_QUOTIENT] = " / ", [IR_REMAINDER] = " % ", [IR_MINIMUM] = ", "};
    if (node->op == IR_CONSTANT || node->op == IR_ARGUMENT) {
        if (node->name)
            luaL_addstring(out, node->name);
        else
            add_number(out, "", node->integer, "");
        return;
    }
    if (!node_is(node, OP_FORMULA))
        luaL_error(lua, "a formula can depend only on the launch's arguments");
    luaL_addstring(out, node->op == IR_MINIMUM ? "min(" : enclosed ? "(" : "");
    if (node->op == IR_SUM) {
        add_terms(lua, out, node);
    } else if (node->op == IR_OFFSET) {
        add_formula(lua, out, node->operand[0], false);
        int64_t constant = node->integer;
        add_number(out, constant < 0 ? " - " : " + ", constant < 0 ? -constant : constant, "");
    } else {
        add_formula(lua, out, node->operand[0], true);
        luaL_addstring(out, signs[node->op]);
        add_formula(lua, out, node->operand[1], true);
    }
    luaL_addstring(out, node->op == IR_MINIMUM || enclosed ? ")" : "");
}

const char *script_formula(lua_State *lua, int at) {
    const ir_node *node = script_node(lua, at, IR_INT);
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    add_formula(lua, &out, node, false);
    luaL_pushresult(&out);
    return script_string(lua, -1);
}

static int formula(lua_State *lua) {
    script_formula(lua, 1);
    return 1;
}

void script_open_values(lua_State *lua) {
    static const luaL_Reg operators[] = {
        {"__add", add},       {"__sub", subtract},     {"__unm", negate}, {"__mul", multiply},
        {"__idiv", quotient}, {"__mod", remainder_of}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"minimum", minimum},     {"within", within},
                                         {"less", less},           {"equal", equal},
                                         {"both", both},           {"negation", negation},
                                         {"select", select_value}, {"root", root},
                                         {"ratio", ratio},         {"square_root", square_root},
                                         {"is_zero", is_zero},     {"floor", floor_of},
                                         {"formula", formula},     {NULL, NULL}};
    lua_pushlightuserdata(lua, NULL);
    luaL_newlib(lua, operators);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
    luaL_setfuncs(lua, functions, 0);
}
