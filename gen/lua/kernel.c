/* The `ir` functions that begin and end kernels, name their inputs, and order their threads. */
#include "format/support/numbers.h"
#include "gen/ir/lower.h"
#include "gen/ir/verify.h"
#include "gen/lua/script.h"

#include <string.h>

static int field_or(lua_State *lua, const char *name, int absent) {
    lua_getfield(lua, 1, name);
    int value =
        lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : (int)luaL_optinteger(lua, -1, absent);
    lua_pop(lua, 1);
    return value;
}

static int begin_kernel(lua_State *lua) {
    script *self = script_of(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (self->build.kernel)
        luaL_error(lua, "a kernel is already under way");
    ir_kernel *kernel = build_memory(&self->build, sizeof *kernel);
    kernel->precision = problem_arithmetic(self->where->task);
    kernel->threads = field_or(lua, "threads", 0);
    kernel->resident = field_or(lua, "resident", 0);
    kernel->is_setup = field_or(lua, "is_setup", 0);
    kernel->cluster = 1;
    luaL_argcheck(lua, kernel->threads > 0, 1, "a kernel needs threads");
    self->buffer_count = 0;
    self->reals.bytes.length = self->indices.bytes.length = 0;
    self->reals.segment_count = self->indices.segment_count = 0;
    build_begin(&self->build, kernel);
    return 0;
}

static int end_kernel(lua_State *lua) {
    script *self = script_of(lua);
    ir_kernel *kernel = script_builder(lua)->kernel;
    lua_settop(lua, 2);
    kernel->blocks = script_formula(lua, 1);
    kernel->clear = lua_isnil(lua, 2) ? NULL : script_formula(lua, 2);
    script_list_buffers(self, kernel);
    build_end(&self->build);
    script_seal_tables(self, kernel);
    ir_lower(&self->build, kernel,
             (lowering_rules){script_target(lua), self->where->task->in_place});
    fftgen_status status = ir_verify(kernel);
    if (status)
        build_fail(&self->build, status == FFTGEN_NO_MEMORY ? NULL : fftgen_error());
    ir_kernel **link = &self->program->kernels;
    while (*link)
        link = &(*link)->next;
    *link = kernel;
    return 0;
}

static int kernel_number(lua_State *lua) {
    int number = 1;
    for (const ir_kernel *kernel = script_of(lua)->program->kernels; kernel; kernel = kernel->next)
        number++;
    lua_pushinteger(lua, number);
    return 1;
}

static int cluster(lua_State *lua) {
    lua_Integer size = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, size >= 1 && size <= script_of(lua)->where->device.cluster, 1,
                  "the device has no such cluster");
    script_builder(lua)->kernel->cluster = (int)size;
    return 0;
}

static int thread(lua_State *lua) {
    builder *build = script_builder(lua);
    return script_push(
        lua, build_ranged(build, (ir_node){.op = IR_THREAD, .high = build->kernel->threads - 1}));
}

/* The greatest index below the count at `at`. No grid has more blocks than 32 bits can count. */
static int64_t last_block(lua_State *lua, int at) {
    int64_t count = script_node(lua, at, IR_INT)->high;
    return (count < INT32_MAX ? count : INT32_MAX) - 1;
}

static int block(lua_State *lua) {
    ir_node like = {.op = IR_BLOCK, .high = last_block(lua, 1)};
    return script_push(lua, build_ranged(script_builder(lua), like));
}

static int argument(lua_State *lua) {
    ir_node like = {.op = IR_ARGUMENT, .name = script_string(lua, 1)};
    like.low = luaL_checkinteger(lua, 2);
    like.high = luaL_checkinteger(lua, 3);
    return script_push(lua, build_ranged(script_builder(lua), like));
}

static int assume(lua_State *lua) {
    ir_node *value = script_node(lua, 1, IR_INT);
    ir_node like = {.op = IR_ASSUME, .operand = {value}};
    like.low = greatest(value->low, luaL_checkinteger(lua, 2));
    like.high = least(value->high, luaL_checkinteger(lua, 3));
    bool is_news = like.low != value->low || like.high != value->high || value->type == IR_WIDE;
    return script_push(lua, is_news ? build_ranged(script_builder(lua), like) : value);
}

static int scale(lua_State *lua) {
    builder *build = script_builder(lua);
    ir_node *given =
        build_value(build, (ir_node){.op = IR_ARGUMENT, .type = IR_REAL, .name = "scale"});
    precise norm = problem_precise_scale(script_of(lua)->where->task);
    return script_push(lua, build_scaled_precisely(build, norm, given));
}

/* An effect with no operands, which is this closure's upvalue. */
static int plain_effect(lua_State *lua) {
    ir_op op = (ir_op)lua_tointeger(lua, lua_upvalueindex(1));
    build_effect(script_builder(lua), (ir_node){.op = op});
    return 0;
}

static int comment(lua_State *lua) {
    const char *words = script_string(lua, 1);
    luaL_argcheck(lua, !strpbrk(words, "\r\n\\"), 1, "a comment is one line");
    build_effect(script_builder(lua), (ir_node){.op = IR_COMMENT, .name = words});
    return 0;
}

static int count_receives(const ir_kernel *kernel) {
    int count = 0;
    for (int id = 0; id < kernel->node_count; id++)
        count += kernel->nodes[id]->op == IR_RECEIVE;
    return count;
}

static int expect(lua_State *lua) {
    ir_node like = {.op = IR_EXPECT, .operand = {script_node(lua, 1, IR_INT)}};
    build_effect(script_builder(lua), like);
    return 0;
}

static int receive(lua_State *lua) {
    builder *build = script_builder(lua);
    build_effect(build, (ir_node){.op = IR_RECEIVE, .integer = count_receives(build->kernel) % 2});
    return 0;
}

static ir_node on_counter(lua_State *lua, ir_op op) {
    return (ir_node){
        .op = op, .buffer = script_buffer(lua, 1), .operand = {script_node(lua, 2, IR_INT)}};
}

static int ticket(lua_State *lua) {
    ir_node like = on_counter(lua, IR_TICKET);
    like.type = IR_INT;
    like.high = last_block(lua, 3);
    return script_push(lua, build_effect(script_builder(lua), like));
}

static int signal_counter(lua_State *lua) {
    build_effect(script_builder(lua), on_counter(lua, IR_SIGNAL));
    return 0;
}

static int await_counter(lua_State *lua) {
    ir_node like = on_counter(lua, IR_AWAIT);
    like.operand[1] = script_node(lua, 3, IR_INT);
    build_effect(script_builder(lua), like);
    return 0;
}

void script_open_kernels(lua_State *lua) {
    static const luaL_Reg functions[] = {{"begin_kernel", begin_kernel},
                                         {"end_kernel", end_kernel},
                                         {"kernel_number", kernel_number},
                                         {"cluster", cluster},
                                         {"expect", expect},
                                         {"receive", receive},
                                         {"thread", thread},
                                         {"block", block},
                                         {"argument", argument},
                                         {"assume", assume},
                                         {"scale", scale},
                                         {"comment", comment},
                                         {"ticket", ticket},
                                         {"signal", signal_counter},
                                         {"await", await_counter},
                                         {NULL, NULL}};
    static const struct {
        const char *name;
        ir_op op;
    } effects[] = {{"barrier", IR_BARRIER},
                   {"cluster_arrive", IR_CLUSTER_ARRIVE},
                   {"cluster_wait", IR_CLUSTER_WAIT}};
    luaL_setfuncs(lua, functions, 0);
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        lua_pushinteger(lua, effects[i].op);
        lua_pushcclosure(lua, plain_effect, 1);
        lua_setfield(lua, -2, effects[i].name);
    }
    lua_pushinteger(lua, script_of(lua)->where->device.threads);
    lua_setfield(lua, -2, "most_threads");
    lua_pushinteger(lua, LARGEST_TWIDDLE_TABLE);
    lua_setfield(lua, -2, "largest_twiddle_table");
    lua_pushboolean(lua, script_target(lua)->has_i64);
    lua_setfield(lua, -2, "has_wide_integers");
    lua_pushboolean(lua, script_target(lua)->has_fast_literals);
    lua_setfield(lua, -2, "has_fast_literals");
    lua_pushboolean(lua, script_target(lua)->can_prefetch);
    lua_setfield(lua, -2, "can_prefetch");
}
