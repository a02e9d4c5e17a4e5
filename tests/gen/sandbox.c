/* Templates from a folder: they override the built-in ones, their faults are named by file and
 * line, and they can neither reach the system nor run for ever. */
#include "format/files/staged.h"
#include "tests/support/interpreter/verify.h"
#include "tests/support/request.h"
#include "tests/support/tap.h"

#include <stdio.h>
#include <string.h>

/* A new folder that holds one template. */
static const char *folder_with(const char *name, const char *source) {
    static int count;
    char path[64];
    snprintf(path, sizeof path, "templates%d", ++count);
    const char *folder = tap_scratch_path(path);
    snprintf(path, sizeof path, "templates%d/%s", count, name);
    if (folder_make(folder) || file_write(tap_scratch_path(path), source, strlen(source)))
        tap_bail("%s", fftgen_error());
    return folder;
}

static fftgen_status generate_from(const char *folder) {
    test_request made;
    request_make(&made, "c2c f32 8", "sm_90", "8")->templates = folder;
    ir_program *program;
    fftgen_status status = generate_program(&made.request, false, &program);
    generate_free(program);
    return status;
}

/* Runs `body` as the second line of main.lua, inside a kernel. */
static fftgen_status run(const char *body) {
    char source[512];
    snprintf(source, sizeof source,
             "local ir = require('ir') return function() ir.begin_kernel({ threads = 4 })\n%s\n"
             "ir.end_kernel(1) return '1', '0' end",
             body);
    return generate_from(folder_with("main.lua", source));
}

static fftgen_status verify_with_sign(const char *sign) {
    char source[512];
    snprintf(source, sizeof source,
             "local Complex, vector = require('complex'), require('vector')\n"
             "return function(x) return vector(x.n, function(k)\n"
             "  local sum = Complex.zero\n"
             "  for j = 0, x.n - 1 do sum = sum + x[j] * Complex.root(%sj * k, x.n) end\n"
             "  return sum\n"
             "end) end\n",
             sign);
    verify_request request = {.problem = "c2c f32 30", .schedule = "6x5"};
    request.templates = folder_with("butterfly.lua", source);
    verdict found;
    return verify(&request, &found);
}

static void test_overrides(void) {
    tap_ok(verify_with_sign(""), "a folder's butterfly works with the built-in templates");
    tap_check(verify_with_sign("-") != FFTGEN_OK, "and it is used, since a wrong one shows");
    tap_require(folder_make(tap_scratch_path("tree/algorithms")));
    tap_require(file_write(tap_scratch_path("tree/algorithms/twiddle.lua"), "error('mine')", 13));
    tap_refused(generate_from(tap_scratch_path("tree")), FFTGEN_BAD_FILE, "twiddle.lua:1: mine",
                "an override may lie in the built-in template's subfolder");
    tap_refused(generate_from(tap_scratch_path("absent")), FFTGEN_IO_ERROR, "no template folder",
                "a missing folder is refused");
    tap_refused(generate_from(folder_with("twiddle.lua", "\n\nlocal = 1")), FFTGEN_BAD_FILE,
                "twiddle.lua:3:", "a syntax error names its file and line");
    tap_refused(generate_from(folder_with("main.lua", "\x1bLua")), FFTGEN_BAD_FILE, "binary",
                "compiled Lua is refused");
    tap_refused(generate_from(folder_with("main.lua", "return function() return '1', '0' end")),
                FFTGEN_BAD_FILE, "finished no kernel", "a program needs a kernel");
}

static const char *const faults[][2] = {
    {"error('on purpose')", "main.lua:2: on purpose"},
    {"error({})", "template failed"},
    {"local x = nil + 1", "main.lua:2: attempt to perform arithmetic"},
    {"require('absent')", "main.lua:2: there is no template absent.lua"},
    {"require('../main')", "main.lua:2: '../main' cannot name a template"},
    {"require('io')", "no template io.lua"},
    {"ir.less(ir.scale(), 1)", "main.lua:2: bad argument #1 to 'less' (integer expected"},
    {"local x = 4 // ir.thread()", "main.lua:2: a divisor may be zero"},
    {"ir.load(7, 0)", "main.lua:2: bad argument #1 to 'load' (not a buffer)"},
    {"ir.plane('in', 'f33', 1)", "main.lua:2: bad argument #2 to 'plane'"},
    {"ir.plane('in', 'f32', 1) ir.plane('in', 'f32', 2)", "declared with two types"},
    {"ir.tile(2, { 1024, 1024 }, {}, {})", "does not fit in shared memory"},
    {"ir.cluster(17)", "no such cluster"},
    {"ir.comment('a\\nb')", "a comment is one line"},
    {"ir.formula(ir.thread())", "only on the launch's arguments"},
    {"ir.begin_kernel({ threads = 1 })", "main.lua:2: a kernel is already under way"},
    {"ir.end_kernel(1) ir.thread()", "main.lua:2: no kernel is under way"},
    {"ir.end_region()", "never began"},
    {"ir.begin_if(true)", "never ends"},
    {"ir.begin_if(true) local t = ir.thread() ir.end_region() t = t + 1", "region that ended"},
    {"local t = ir.thread() ir.end_kernel(1) ir.begin_kernel({ threads = 1 }) t = t + 1",
     "belongs to another kernel"},
    {"while true do end", "main.lua:2: stopped after half a second"},
    {"while true do local s = ('x'):rep(1 << 20) end", "stopped after half a second"},
    {"local function f(...) return 1 + f(...) end f(table.unpack({}, 1, 100000))",
     "stack overflow"},
    {"local s = ('x'):rep(1 << 20) while true do s = s .. s end", "took over 256 MiB"},
    {"for _ = 0, 1 << 19 do ir.barrier() end", "over half a million operations"},
    {"while true do ir.end_kernel(1) ir.begin_kernel({ threads = 1 }) end", "take over 256 MiB"},
    {"setmetatable({}, { __gc = function() end })", "main.lua:2: a template cannot use __gc"},
};

int main(int argc, char **argv) {
    static const char *const withheld[] = {"io",     "os",       "debug",     "package",
                                           "dofile", "loadfile", "load",      "print",
                                           "pcall",  "xpcall",   "coroutine", "math.random"};
    tap_start(argc, argv);
    test_overrides();
    tap_ok(run("assert(math and string and table)"), "templates have math, string and table");
    for (size_t i = 0; i < COUNT_OF(withheld); i++) {
        char body[64];
        snprintf(body, sizeof body, "assert(%s == nil)", withheld[i]);
        tap_ok(run(body), "templates have no %s", withheld[i]);
    }
    tap_ok(run("for _ = 1, 500000 do ir.barrier() end"), "a kernel has half a million operations");
    tap_ok(run("for _ = 1, 20000 do for _ = 1, 10000 do end ir.barrier() end"),
           "a slow template goes on while its kernel grows");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        tap_refused(run(faults[i][0]), FFTGEN_BAD_FILE, faults[i][1], "%s", faults[i][0]);
    if (tap_slow())
        tap_refused(run("ir.roots(8, 1 << 22, function() for _ = 1, 280 do end end)"),
                    FFTGEN_BAD_FILE, "main.lua:2: stopped after a billion instructions",
                    "a template that keeps adding to a table is stopped too");
    return tap_finish();
}
