/* The sandbox of users' functions. It is a Lua state of its own, so that nothing of the templates
 * is in reach, and it reports every failure at the user's file and line. */
#include "gen/trace/trace.h"

#include "gen/support/elementary.h"
#include "gen/support/quota.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#define MOST_MIB 32
#define MOST_SECONDS 0.5
#define LINES_IN_A_TICK 64
#define USER_CHUNK "=user" /* as gen/trace/tracer/source.lua names it */
#define OWN_CHUNK "=tracer"

extern const fftgen_file builtin_tracer[];

typedef struct {
    functions *result;
    const source_list *sources;
    const char *file; /* of the function that is running */
    int line;         /* the last of its lines to start, or 0 */
    quota memory;
    int64_t lines_run;
    double deadline;
} tracer;

static tracer *tracer_of(lua_State *lua) {
    return *(tracer **)lua_getextraspace(lua);
}

/* Time is the measure, since one instruction may copy megabytes. Every loop starts a line. */
static void start_line(lua_State *lua, lua_Debug *frame) {
    tracer *self = tracer_of(lua);
    lua_getinfo(lua, "S", frame);
    if (strcmp(frame->source, USER_CHUNK) == 0)
        self->line = frame->currentline;
    if (++self->lines_run % LINES_IN_A_TICK == 0 && quota_seconds() > self->deadline) {
        lua_pushliteral(lua, "stopped after half a second: does a loop never end?");
        lua_error(lua);
    }
}

/* The innermost of the user's lines on the stack. A tail call leaves only the hook's word for it.
 */
static int user_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "Slt", &frame);
        if (strcmp(frame.source, USER_CHUNK) == 0)
            return frame.currentline;
        if (frame.istailcall)
            break;
    }
    return tracer_of(lua)->line;
}

/* What follows "CHUNK:LINE: " at the start of a message, or NULL. */
static const char *after_place(const char *message, const char *chunk, int *line) {
    size_t length = strlen(++chunk);
    if (strncmp(message, chunk, length) != 0 || message[length] != ':')
        return NULL;
    char *end;
    *line = (int)strtol(message + length + 1, &end, 10);
    return strncmp(end, ": ", 2) == 0 ? end + 2 : NULL;
}

/* The message handler: keeps the line, and leaves the bare cause. */
static int locate_error(lua_State *lua) {
    const char *message = lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "an error with no message";
    int line;
    const char *cause = after_place(message, USER_CHUNK, &line);
    if (!cause) {
        cause = after_place(message, OWN_CHUNK, &line);
        line = user_line(lua);
    }
    tracer_of(lua)->line = line;
    lua_pushstring(lua, cause ? cause : message);
    return 1;
}

static int enter(lua_State *lua) {
    tracer *self = tracer_of(lua);
    self->file =
        self->sources[luaL_checkinteger(lua, 1) - 1].items[luaL_checkinteger(lua, 2) - 1].name;
    self->line = 0;
    lua_sethook(lua, NULL, 0, 0);
    return 0;
}

/* Each run of a user's code has its own time. Compiling it is our work, and has none. */
static int start_clock(lua_State *lua) {
    tracer_of(lua)->deadline = quota_seconds() + MOST_SECONDS;
    lua_sethook(lua, start_line, LUA_MASKLINE, 0);
    return 0;
}

static int current_line(lua_State *lua) {
    lua_pushinteger(lua, user_line(lua));
    return 1;
}

static int load_module(lua_State *lua) {
    const char *name = lua_pushfstring(lua, "%s.lua", lua_tostring(lua, 1));
    const fftgen_file *file = builtin_tracer;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    if (!file->name)
        return luaL_error(lua, "the tracer has no %s", name);
    if (luaL_loadbufferx(lua, file->data, file->bytes, OWN_CHUNK, "t") != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 1);
    return 1;
}

static int require_module(lua_State *lua) {
    luaL_requiref(lua, luaL_checkstring(lua, 1), load_module, 0);
    return 1;
}

/* host.call(name, a, b): one of gen/ir/calls.h, on plain numbers. */
static int call_on_numbers(lua_State *lua) {
    ir_call call = call_named(luaL_checkstring(lua, 1));
    lua_pushnumber(lua, call_folded(call, luaL_checknumber(lua, 2), luaL_optnumber(lua, 3, 0)));
    return 1;
}

static int log_in_base(lua_State *lua) {
    lua_pushnumber(lua, elementary_log_in_base(luaL_checknumber(lua, 1), luaL_checknumber(lua, 2)));
    return 1;
}

static int open_host(lua_State *lua) {
    static const luaL_Reg members[] = {
        {"enter", enter},          {"start_clock", start_clock}, {"line", current_line},
        {"call", call_on_numbers}, {"log_in_base", log_in_base}, {NULL, NULL}};
    luaL_newlib(lua, members);
    lua_pushinteger(lua, TRACE_STEPS);
    lua_setfield(lua, -2, "most_steps");
    lua_pushinteger(lua, FUNCTIONS_EXTRAS);
    lua_setfield(lua, -2, "most_extras");
    lua_pushinteger(lua, IR_EXTRA_NAME_BYTES - 1);
    lua_setfield(lua, -2, "longest_name");
    lua_pushinteger(lua, CALL_INTEGER_LIMIT);
    lua_setfield(lua, -2, "integer_limit");
    return 1;
}

/* These globals are the tracer's. It gives each user's function a table of its own in their place.
 */
static int run_tracer(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},        {LUA_TABLIBNAME, luaopen_table},
        {LUA_STRLIBNAME, luaopen_string}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_DBLIBNAME, luaopen_debug},   {"host", open_host}};
    tracer *self = tracer_of(lua);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
    lua_register(lua, "require", require_module);
    luaL_requiref(lua, "main", load_module, 0);
    trace_push_request(lua, &self->result->task, self->sources);
    lua_call(lua, 1, 1);
    self->memory.host_is_out |= !trace_read_result(lua, self->result);
    return 0;
}

static fftgen_status report(const tracer *self, lua_State *lua, int outcome) {
    char line[16] = "";
    if (self->line > 0)
        snprintf(line, sizeof line, ":%d", self->line);
    if (outcome == LUA_ERRMEM)
        return error_set(FFTGEN_BAD_FILE, "%s%s: stopped for taking over %d MiB", self->file, line,
                         MOST_MIB);
    const char *cause = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "failed";
    return error_set(FFTGEN_BAD_FILE, "%s%s: %.*s", self->file, line, (int)strcspn(cause, "\r\n"),
                     cause);
}

fftgen_status trace_functions(functions *self, const source_list sources[2]) {
    tracer run = {.result = self,
                  .sources = sources,
                  .file = "the tracer",
                  .memory = {.left = MOST_MIB << 20}};
    lua_State *lua = lua_newstate(quota_allocate, &run.memory);
    if (!lua)
        return error_no_memory();
    *(tracer **)lua_getextraspace(lua) = &run;
    lua_pushcfunction(lua, locate_error);
    lua_pushcfunction(lua, run_tracer);
    int outcome = lua_pcall(lua, 0, 0, 1);
    fftgen_status status = FFTGEN_OK;
    if (run.memory.host_is_out)
        status = error_no_memory();
    else if (outcome != LUA_OK)
        status = report(&run, lua, outcome);
    lua_close(lua);
    return status;
}
