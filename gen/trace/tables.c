/* The tables that gen/trace/tracer/main.lua takes and returns. It declares their shapes. */
#include "gen/support/fields.h"
#include "gen/trace/trace.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

static void set_shape(lua_State *lua, const problem *task, const problem_side *side, bool stored) {
    lua_newtable(lua);
    for (int axis = 0; axis < task->rank; axis++) {
        lua_pushinteger(lua,
                        stored ? problem_stored(side, axis) : problem_length(task, side, axis));
        lua_seti(lua, -2, axis + 1);
    }
    lua_setfield(lua, -2, stored ? "stored" : "lengths");
}

/* Whether the transform itself takes, or gives, complex values. */
static bool meets_complex(const problem *task, functions_side side) {
    if (problem_is_convolution(task))
        return task->in.is_complex;
    return task->kind == KIND_C2C || task->kind == (side == FUNCTIONS_LOAD ? KIND_C2R : KIND_R2C);
}

static void push_side(lua_State *lua, const problem *task, functions_side side,
                      const source_list *list) {
    lua_newtable(lua);
    set_string(lua, "name", side == FUNCTIONS_LOAD ? "in" : "out");
    set_boolean(lua, "memory_is_complex", side_at(task, side)->is_complex);
    set_boolean(lua, "transform_is_complex", meets_complex(task, side));
    set_shape(lua, task, side_at(task, side), true);
    set_shape(lua, task, side_at(task, side), false);
    lua_pushinteger(lua, task->batch_rank);
    lua_setfield(lua, -2, "batch_rank");
    lua_newtable(lua);
    for (int i = 0; i < list->count; i++) {
        lua_newtable(lua);
        set_string(lua, "name", list->items[i].name);
        set_string(lua, "prefix", list->items[i].prefix);
        lua_newtable(lua);
        for (int dim = 0; dim < list->items[i].row_rank; dim++) {
            lua_pushinteger(lua, list->items[i].rows[dim]);
            lua_seti(lua, -2, dim + 1);
        }
        lua_setfield(lua, -2, "rows");
        lua_pushlstring(lua, list->items[i].text, list->items[i].bytes);
        lua_setfield(lua, -2, "text");
        lua_seti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "sources");
}

void trace_push_request(lua_State *lua, const problem *task, const source_list sources[2]) {
    lua_newtable(lua);
    for (functions_side side = FUNCTIONS_LOAD; side <= FUNCTIONS_STORE; side++) {
        push_side(lua, task, side, &sources[side]);
        lua_seti(lua, -2, side + 1);
    }
}

/* These read a member of the table on top of the stack. One that is absent counts as zero. */
static int64_t integer_of(lua_State *lua, const char *key) {
    lua_getfield(lua, -1, key);
    int64_t value = lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return value;
}

static double real_of(lua_State *lua, const char *key) {
    lua_getfield(lua, -1, key);
    double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

/* The table keeps the string alive. */
static const char *string_of(lua_State *lua, const char *key) {
    const char *value = lua_getfield(lua, -1, key) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    lua_pop(lua, 1);
    return value;
}

static int option_of(lua_State *lua, const char *key, const char *const *options) {
    lua_getfield(lua, -1, key);
    int option = luaL_checkoption(lua, -1, NULL, options);
    lua_pop(lua, 1);
    return option;
}

static void read_shifts(lua_State *lua, int rank, int64_t *shift) {
    lua_getfield(lua, -1, "shifts");
    for (int axis = 0; axis < rank; axis++) {
        lua_geti(lua, -1, axis + 1);
        shift[axis] = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

/* Pushes a member that is a list, and returns its length. */
static int open_list(lua_State *lua, const char *key) {
    lua_getfield(lua, -1, key);
    return (int)lua_rawlen(lua, -1);
}

static void read_extra(lua_State *lua, const problem *task, ir_extra *extra) {
    static const char *const kinds[] = {"buffer", "real", "integer", NULL};
    snprintf(extra->name, sizeof extra->name, "%s", string_of(lua, "name"));
    extra->kind = (ir_extra_kind)option_of(lua, "kind", kinds);
    extra->type = problem_arithmetic(task);
    extra->lanes = (int)integer_of(lua, "lanes");
    extra->count = integer_of(lua, "count");
    extra->has_default = integer_of(lua, "has_default");
    extra->fallback = real_of(lua, "default");
}

static void read_step(lua_State *lua, const functions *self, step *each) {
    static const char *const ops[] = {
        "index", "position", "batch",    "extent",   "value",     "constant", "scalar", "read",
        "add",   "subtract", "multiply", "quotient", "remainder", "minimum",  "less",   "equal",
        "both",  "negation", "select",   "nest",     "call",      NULL};
    static const char *const types[] = {"void", "condition", "integer", "wide", "real", NULL};
    static const char *const operands[] = {"a", "b", "c"};
    each->op = (step_op)option_of(lua, "op", ops);
    each->type = (ir_type)option_of(lua, "kind", types);
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        each->operand[i] = (int)integer_of(lua, operands[i]);
    each->integer = integer_of(lua, "number");
    each->real = real_of(lua, "number");
    each->line = (int)integer_of(lua, "line");
    if (each->op == STEP_SCALAR || each->op == STEP_READ)
        each->extra = &self->extras[integer_of(lua, "extra") - 1];
    if (each->op == STEP_CALL)
        each->integer = call_named(string_of(lua, "call"));
}

static bool read_trace(lua_State *lua, const functions *self, trace *each) {
    each->name = arena_string(self->arena, string_of(lua, "name"));
    each->sees_stored = integer_of(lua, "sees_stored");
    each->result[0] = (int)integer_of(lua, "re");
    each->result[1] = (int)integer_of(lua, "im");
    read_shifts(lua, self->task.rank, each->shift);
    each->step_count = open_list(lua, "steps");
    each->steps = arena_zeroed(self->arena, (size_t)each->step_count * sizeof(step));
    for (int i = 0; each->steps && i < each->step_count; i++) {
        lua_geti(lua, -1, i + 1);
        read_step(lua, self, &each->steps[i]);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return each->name && each->steps;
}

static bool read_chain(lua_State *lua, const functions *self, trace_chain *chain) {
    bool is_whole = true;
    read_shifts(lua, self->task.rank, chain->shift);
    chain->count = open_list(lua, "traces");
    for (int i = 0; i < chain->count; i++) {
        lua_geti(lua, -1, i + 1);
        is_whole &= read_trace(lua, self, &chain->traces[i]);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return is_whole;
}

bool trace_read_result(lua_State *lua, functions *self) {
    luaL_checkstack(lua, 12, NULL);
    self->extra_count = open_list(lua, "extras");
    for (int i = 0; i < self->extra_count; i++) {
        lua_geti(lua, -1, i + 1);
        read_extra(lua, &self->task, &self->extras[i]);
        self->extras[i].next = i + 1 < self->extra_count ? &self->extras[i + 1] : NULL;
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    bool is_whole = true;
    for (int side = 0; side < 2; side++) {
        lua_geti(lua, -1, side + 1);
        is_whole &= read_chain(lua, self, &self->sides[side]);
        lua_pop(lua, 1);
    }
    return is_whole;
}
