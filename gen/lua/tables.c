/* The `ir` functions that make tables. Templates say which root of unity goes where, and the values
 * are computed here. */
#include "gen/ir/roots.h"
#include "gen/lua/script.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_SEGMENT (1 << 22)
#define LINE_BYTES 128 /* every segment starts a cache line */

static int constants(lua_State *lua) {
    scalar_type type = script_builder(lua)->kernel->precision;
    return script_declare(
        lua, (ir_buffer){.name = "roots", .space = SPACE_TABLE, .type = type, .lanes = 2});
}

static ir_buffer *index_buffer(lua_State *lua) {
    script_declare(
        lua, (ir_buffer){.name = "indices", .space = SPACE_TABLE, .is_index = true, .lanes = 1});
    return script_buffer(lua, -1);
}

static int64_t read_count(lua_State *lua, int at) {
    lua_Integer count = luaL_checkinteger(lua, at);
    luaL_argcheck(lua, count > 0 && count <= LONGEST_SEGMENT, at, "no table is this long");
    return count;
}

/* Calls the function at `at` with `index`. False if it returns nil. */
static bool call_with(lua_State *lua, int at, int64_t index, int64_t *result) {
    lua_pushvalue(lua, at);
    lua_pushinteger(lua, index);
    script_of(lua)->idle_ticks = 0;
    lua_call(lua, 1, 1);
    bool has_value = !lua_isnil(lua, -1);
    *result = luaL_optinteger(lua, -1, 0);
    lua_pop(lua, 1);
    return has_value;
}

/* Ends the segment that was just appended, dropping it if the pool already starts one with the same
 * values, and pushes the index of its first element. */
static int close_segment(lua_State *lua, constant_pool *pool, ir_buffer *buffer, size_t element) {
    static const char zeros[LINE_BYTES] = {0};
    size_t start = pool->segments[pool->segment_count];
    size_t bytes = pool->bytes.length - start;
    text_append(&pool->bytes, zeros, (LINE_BYTES - bytes % LINE_BYTES) % LINE_BYTES);
    if (pool->bytes.failed)
        build_fail(script_builder(lua), NULL);
    if (pool->segment_count == SCRIPT_SEGMENTS)
        luaL_error(lua, "a kernel has too many tables");
    int match = 0;
    while (pool->segments[match] < start &&
           (pool->segments[match] + bytes > start ||
            memcmp(pool->bytes.data + pool->segments[match], pool->bytes.data + start, bytes) != 0))
        match++;
    if (match < pool->segment_count)
        pool->bytes.length = start;
    else
        pool->segments[++pool->segment_count] = pool->bytes.length;
    buffer->count = (int64_t)(pool->bytes.length / element);
    lua_pushinteger(lua, (lua_Integer)(pool->segments[match] / element));
    return 1;
}

static int add_values(lua_State *lua, const exact *values, int64_t count) {
    script *self = script_of(lua);
    size_t element = (size_t)self->where->point_bytes;
    for (int64_t i = 0; i < count; i++)
        exact_append(&self->reals.bytes, values[i], element);
    constants(lua);
    return close_segment(lua, &self->reals, script_buffer(lua, -1), element);
}

/* The roots exp(-2 pi i exponent(j) / n) from the first three arguments, with room for `arrays`. */
static exact *read_roots(lua_State *lua, int arrays, int64_t *count) {
    lua_Integer n = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, n > 0 && n < INT64_MAX / 8, 1, "not a length");
    *count = read_count(lua, 2);
    exact *values = lua_newuserdatauv(lua, (size_t)(arrays * *count) * sizeof(exact), 0);
    for (int64_t j = 0; j < *count; j++) {
        int64_t exponent;
        values[j] = call_with(lua, 3, j, &exponent) ? root_of_unity(exponent, n) : (exact){0};
    }
    return values;
}

static int roots(lua_State *lua) {
    int64_t count;
    const exact *values = read_roots(lua, 1, &count);
    return add_values(lua, values, count);
}

static int spectrum(lua_State *lua) {
    int64_t count;
    exact *values = read_roots(lua, 4, &count);
    exact *result = values + count;
    exact_spectrum(values, result, count, result + count);
    precise norm = precise_divide(precise_of(1), precise_of_integer(count));
    for (int64_t place = 0; place < count; place++) {
        int64_t k;
        call_with(lua, 4, place, &k);
        luaL_argcheck(lua, k >= 0 && k < count, 4, "no such frequency");
        values[place] =
            (exact){precise_multiply(result[k].re, norm), precise_multiply(result[k].im, norm)};
    }
    return add_values(lua, values, count);
}

static int integers(lua_State *lua) {
    script *self = script_of(lua);
    int64_t count = read_count(lua, 1);
    for (int64_t j = 0; j < count; j++) {
        int64_t value;
        call_with(lua, 2, j, &value);
        int32_t narrow = (int32_t)value;
        text_append(&self->indices.bytes, (const char *)&narrow, sizeof narrow);
    }
    return close_segment(lua, &self->indices, index_buffer(lua), sizeof(int32_t));
}

static int look_up(lua_State *lua) {
    ir_node like = {.op = IR_LOAD, .operand = {script_node(lua, 1, IR_INT)}};
    like.high = luaL_checkinteger(lua, 2);
    like.buffer = lua_isnoneornil(lua, 3) ? index_buffer(lua) : script_buffer(lua, 3);
    return script_push(lua, build_ranged(script_builder(lua), like));
}

/* The program's table of this name, added if it is new. */
static const ir_table *share_table(script *self, const char *name, int64_t bytes,
                                   const void *data) {
    ir_table **link = &self->program->tables;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        ir_table *table = build_memory(&self->build, sizeof *table);
        table->name = memcpy(build_memory(&self->build, strlen(name) + 1), name, strlen(name) + 1);
        table->bytes = bytes;
        if (data)
            table->data = memcpy(build_memory(&self->build, (size_t)bytes), data, (size_t)bytes);
        *link = table;
    }
    return *link;
}

static int filled_table(lua_State *lua) {
    script *self = script_of(lua);
    ir_buffer like = {.name = luaL_checkstring(lua, 1), .space = SPACE_TABLE, .lanes = 2};
    like.type = script_builder(lua)->kernel->precision;
    like.count = luaL_checkinteger(lua, 3);
    const char *name = lua_pushfstring(lua, "%s_%s_%s", like.name, scalar_name(like.type),
                                       luaL_checkstring(lua, 2));
    like.table = share_table(self, name, like.count * self->where->point_bytes, NULL);
    /* Joined passes may each have a table of this name. */
    for (int i = 0; i < self->buffer_count; i++) {
        if (self->buffers[i]->table != like.table && strcmp(self->buffers[i]->name, like.name) == 0)
            like.name = lua_pushfstring(lua, "%s%d", like.name, i);
    }
    return script_declare(lua, like);
}

static int given_table(lua_State *lua) {
    ir_buffer like = {.name = luaL_checkstring(lua, 1), .space = SPACE_TABLE, .count = INT32_MAX};
    like.type = script_builder(lua)->kernel->precision;
    like.is_index = lua_toboolean(lua, 2);
    like.lanes = like.is_index ? 1 : 2;
    like.table = share_table(script_of(lua), like.name, 0, NULL);
    return script_declare(lua, like);
}

void script_seal_tables(script *self, ir_kernel *kernel) {
    for (ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next) {
        if (buffer->space != SPACE_TABLE || buffer->table)
            continue;
        const text *bytes = buffer->is_index ? &self->indices.bytes : &self->reals.bytes;
        char name[48];
        snprintf(name, sizeof name, "%s_%016" PRIx64, buffer->name,
                 hash_bytes(HASH_START, bytes->data, bytes->length));
        buffer->table = share_table(self, name, (int64_t)bytes->length, text_string(bytes));
    }
}

void script_open_tables(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"constants", constants},     {"roots", roots},     {"spectrum", spectrum},
        {"integers", integers},       {"look_up", look_up}, {"filled_table", filled_table},
        {"given_table", given_table}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
