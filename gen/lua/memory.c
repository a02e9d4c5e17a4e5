/* The `ir` functions that declare a kernel's buffers and reach into them. In Lua, a buffer is its
 * place in the script's list. */
#include "format/support/numbers.h"
#include "gen/ir/banks.h"
#include "gen/lua/script.h"

#include <string.h>

#define SHARED_GRAIN 128 /* a block gets its shared memory in multiples of this */

int script_declare(lua_State *lua, ir_buffer like) {
    script *self = script_of(lua);
    builder *build = script_builder(lua);
    int index = 0;
    while (index < self->buffer_count && strcmp(self->buffers[index]->name, like.name) != 0)
        index++;
    if (index == SCRIPT_BUFFERS)
        luaL_error(lua, "a kernel has too many buffers");
    if (index == self->buffer_count) {
        ir_buffer *buffer = build_memory(build, sizeof *buffer);
        *buffer = like;
        buffer->name = arena_string(build->arena, like.name);
        if (!buffer->name)
            build_fail(build, NULL);
        self->buffers[self->buffer_count++] = buffer;
    }
    if (self->buffers[index]->type != like.type || self->buffers[index]->lanes != like.lanes)
        luaL_error(lua, "the buffer '%s' is declared with two types", like.name);
    lua_pushinteger(lua, index);
    return 1;
}

ir_buffer *script_buffer(lua_State *lua, int at) {
    lua_Integer index = luaL_checkinteger(lua, at);
    luaL_argcheck(lua, index >= 0 && index < script_of(lua)->buffer_count, at, "not a buffer");
    return script_of(lua)->buffers[index];
}

static const char *const planes[] = {"in", "in_imag", "out", "out_imag", "workspace", NULL};

void script_list_buffers(script *self, ir_kernel *kernel) {
    ir_buffer **link = &kernel->buffers;
    for (size_t place = 0; place < COUNT_OF(planes); place++) {
        for (int i = 0; i < self->buffer_count; i++) {
            if (self->buffers[i]->plane == planes[place]) {
                *link = self->buffers[i];
                link = &self->buffers[i]->next;
            }
        }
    }
}

static scalar_type read_type(lua_State *lua, int at) {
    const char *name = luaL_checkstring(lua, at);
    scalar_type type = 0;
    while (type < TYPE_F64 && strcmp(scalar_name(type), name) != 0)
        type++;
    luaL_argcheck(lua, strcmp(scalar_name(type), name) == 0, at, "not a stored type");
    return type;
}

void script_list_extra(script *self, const ir_extra *like) {
    ir_extra **link = &self->program->extras;
    while (*link && strcmp((*link)->name, like->name) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = memcpy(build_memory(&self->build, sizeof *like), like, sizeof *like);
        (*link)->next = NULL;
    }
    if ((*link)->count < like->count)
        (*link)->count = like->count;
}

int script_declare_extra(lua_State *lua, const ir_extra *like) {
    script_list_extra(script_of(lua), like);
    return script_declare(
        lua, (ir_buffer){.name = lua_pushfstring(lua, IR_EXTRA_PREFIX "%s", like->name),
                         .space = SPACE_EXTRA,
                         .type = like->type,
                         .lanes = like->lanes});
}

static int extra(lua_State *lua) {
    size_t length;
    const char *name = luaL_checklstring(lua, 1, &length);
    ir_extra like = {.type = read_type(lua, 2), .count = luaL_checkinteger(lua, 4)};
    like.lanes = luaL_checkinteger(lua, 3) == 2 ? 2 : 1;
    luaL_argcheck(lua, length < sizeof like.name, 1, "too long a name");
    luaL_argcheck(lua, like.count >= 0 && like.count < INT64_MAX / 16, 4, "not a count");
    memcpy(like.name, name, length);
    return script_declare_extra(lua, &like);
}

static int plane(lua_State *lua) {
    int index = luaL_checkoption(lua, 1, NULL, planes);
    ir_buffer like = {.name = planes[index], .space = SPACE_PLANE, .plane = planes[index]};
    like.type = read_type(lua, 2);
    like.lanes = luaL_checkinteger(lua, 3) == 2 ? 2 : 1;
    if (like.plane == planes[4] && like.lanes == 1)
        like.name = "workspace_reals";
    if (lua_toboolean(lua, 4)) {
        like.name = lua_pushfstring(lua, "%s_pairs", like.plane);
        script_of(lua)->moves_pairs[index > 0] = true;
    }
    return script_declare(lua, like);
}

static int counters(lua_State *lua) {
    return script_declare(lua, (ir_buffer){.name = "counters",
                                           .space = SPACE_PLANE,
                                           .plane = planes[4],
                                           .is_index = true,
                                           .lanes = 1});
}

static int registers(lua_State *lua) {
    return script_declare(lua, (ir_buffer){.name = "values",
                                           .space = SPACE_REGISTERS,
                                           .type = script_builder(lua)->kernel->precision,
                                           .lanes = 2,
                                           .count = luaL_checkinteger(lua, 1)});
}

static void read_samples(lua_State *lua, int at, exchange_shape *shape, int side) {
    int count = (int)luaL_len(lua, at);
    shape->sample_count[side] = count < BANKS_SAMPLES ? count : BANKS_SAMPLES;
    for (int i = 0; i < shape->sample_count[side]; i++) {
        lua_geti(lua, at, i + 1);
        for (int d = 0; d < shape->rank; d++) {
            lua_geti(lua, -1, d + 1);
            shape->samples[side][i].at[d] = script_node(lua, lua_gettop(lua), IR_INT);
            lua_pop(lua, 1);
        }
        lua_pop(lua, 1);
    }
}

/* Padding may take an eighth more, but not the room of a block that should be resident. */
static int64_t room_for(const script *self, int64_t dense, int element_bytes) {
    const fftgen_profile *device = &self->where->device;
    int resident = self->build.kernel->resident;
    int64_t bytes = device->shared_bytes - (device->progress ? JOIN_BYTES : 0);
    if (resident > 0)
        bytes = least(bytes, device->unit_shared_bytes / resident - RESERVED_BYTES - SHARED_GRAIN);
    int64_t room = dense + dense / 8 + 32;
    return least(bytes / element_bytes, room);
}

static int tile(lua_State *lua) {
    script *self = script_of(lua);
    ir_kernel *kernel = script_builder(lua)->kernel;
    int lanes = luaL_checkinteger(lua, 1) == 2 ? 2 : 1;
    exchange_shape shape = {.rank = (int)luaL_len(lua, 2),
                            .threads = kernel->threads,
                            .element_bytes = lanes * scalar_bytes(kernel->precision),
                            .writes_in_order = lua_toboolean(lua, 5),
                            .indices = (const int32_t *)self->indices.bytes.data};
    luaL_argcheck(lua, shape.rank >= 0 && shape.rank <= BANKS_DIMS, 2, "too many digits");
    int64_t dense = 1;
    for (int d = 0; d < shape.rank; d++) {
        lua_geti(lua, 2, d + 1);
        shape.extent[d] = luaL_checkinteger(lua, -1);
        luaL_argcheck(lua,
                      shape.extent[d] > 0 && shape.extent[d] <= self->where->device.shared_bytes /
                                                                    shape.element_bytes / dense,
                      2, "the tile does not fit in shared memory");
        dense *= shape.extent[d];
        lua_pop(lua, 1);
    }
    shape.room = room_for(self, dense, shape.element_bytes);
    read_samples(lua, 3, &shape, 0);
    read_samples(lua, 4, &shape, 1);
    int64_t strides[BANKS_DIMS];
    int64_t size = banks_arrange(&shape, strides);

    script_declare(
        lua, (ir_buffer){
                 .name = "tile", .space = SPACE_SHARED, .type = kernel->precision, .lanes = lanes});
    ir_buffer *buffer = script_buffer(lua, -1);
    buffer->count = greatest(buffer->count, size);
    buffer->unpadded = greatest(buffer->unpadded, dense);
    lua_createtable(lua, shape.rank, 0);
    for (int d = 0; d < shape.rank; d++) {
        lua_pushinteger(lua, strides[d]);
        lua_seti(lua, -2, d + 1);
    }
    return 2;
}

static int plain_tile(lua_State *lua) {
    return script_declare(lua, (ir_buffer){.name = "tile",
                                           .space = SPACE_SHARED,
                                           .type = script_builder(lua)->kernel->precision,
                                           .lanes = 2,
                                           .count = luaL_checkinteger(lua, 1)});
}

/* Reads the buffer, the index and the guard. False if the access never happens. */
static bool read_access(lua_State *lua, ir_op op, ir_node *access) {
    *access = (ir_node){.op = op, .buffer = script_buffer(lua, 1)};
    access->operand[0] = script_node(lua, 2, IR_INT);
    if (lua_isnoneornil(lua, 3) || lua_isboolean(lua, 3))
        return lua_isnoneornil(lua, 3) || lua_toboolean(lua, 3);
    access->operand[1] = script_node(lua, 3, IR_BOOL);
    return true;
}

static ir_cache read_cache(lua_State *lua, int at) {
    static const char *const names[] = {"keep", "stream", "coherent", NULL};
    return (ir_cache)luaL_checkoption(lua, at, "keep", names);
}

static int load(lua_State *lua) {
    builder *build = script_builder(lua);
    ir_node like;
    bool happens = read_access(lua, IR_LOAD, &like);
    int lanes = like.buffer->lanes;
    like.cache = read_cache(lua, 4);
    like.type = lanes == 2 ? IR_PAIR : IR_REAL;
    ir_node *element = happens ? build_value(build, like) : build_real(build, 0);
    for (int lane = 0; lane < lanes; lane++) {
        ir_node part = {.op = IR_PART, .type = IR_REAL, .operand = {element}, .integer = lane};
        script_push(lua, element->type == IR_PAIR ? build_value(build, part) : element);
    }
    return lanes;
}

static int prefetch(lua_State *lua) {
    ir_node like;
    if (read_access(lua, IR_PREFETCH, &like))
        build_effect(script_builder(lua), like);
    return 0;
}

static int store_with(lua_State *lua, ir_cache cache, ir_node *rank) {
    ir_node like;
    if (!read_access(lua, IR_STORE, &like))
        return 0;
    for (int lane = 0; lane < like.buffer->lanes; lane++)
        like.operand[2 + lane] = script_node(lua, 4 + lane, IR_REAL);
    like.operand[4] = rank;
    like.integer = rank && lua_toboolean(lua, 7);
    like.cache = cache;
    build_effect(script_builder(lua), like);
    return 0;
}

static int store(lua_State *lua) {
    return store_with(lua, read_cache(lua, 6), NULL);
}

static int send(lua_State *lua) {
    return store_with(lua, CACHE_DEFAULT, script_node(lua, 6, IR_INT));
}

void script_open_memory(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"plane", plane},       {"extra", extra}, {"registers", registers},
        {"counters", counters}, {"tile", tile},   {"plain_tile", plain_tile},
        {"load", load},         {"store", store}, {"send", send},
        {"prefetch", prefetch}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
