/* Load and store functions that are wrong: each is refused with its file, its line and the cause.
 */
#include "format/files/staged.h"
#include "gen/trace/functions.h"
#include "tests/support/request.h"
#include "tests/support/tap.h"

#include <stdio.h>
#include <string.h>

#define PLAIN "c2c f32 8 store=mine"

static fftgen_status add_to(fftgen_bundle *bundle, const char *words, const char *arch,
                            const char *source) {
    test_request made;
    const fftgen_file sources[] = {{"mine", source, strlen(source)}, {NULL, NULL, 0}};
    request_make(&made, words, arch, NULL)->functions = sources;
    return generate_bundle(&made.request, bundle);
}

static fftgen_status generate(const char *words, const char *arch, const char *source) {
    fftgen_bundle *bundle = NULL;
    TRY(bundle_create(&bundle));
    fftgen_status status = add_to(bundle, words, arch, source);
    fftgen_bundle_close(bundle);
    return status;
}

/* `body` is the second line. */
static fftgen_status run(const char *words, const char *arch, const char *body) {
    char source[512];
    snprintf(source, sizeof source,
             "return function(x, at) local k = at.index[1] do\n%s\nend return x end", body);
    return generate(words, arch, source);
}

static const char *const faults[][2] = {
    {"local = 1", "<name> expected near '='"},
    {"error('on purpose')", "on purpose"},
    {"error('two\\nlines')", "two"},
    {"error({})", "an error with no message"},
    {"assert(size == 9, 'nine')", "nine"},
    {"local y = nil + 1", "attempt to perform arithmetic"},
    {"return x * 'a'", "a real number is needed here, not a string"},
    {"return sqrt(x)", "a real number is needed here, not a complex value"},
    {"return atan2(k)", "a real number is needed here, not nil"},
    {"return x * at.index[0]", "a real number is needed here, not nil: lists count from 1"},
    {"local y = nil < 1", "attempt to compare nil with number"},
    {"return where(x < 1, 0, x)", "a real number is needed here, not a complex value"},
    {"return where(k, 0, x)", "& | and ~ join conditions"},
    {"return where(k > 1 & k < 5, 0, x)", "& | and ~ join conditions"},
    {"return x * (k < 3)", "a condition is not a number"},
    {"return k >> 1", "values have no << or >>"},
    {"return k // 0", "a division by zero"},
    {"x.re = 0", "values cannot be changed"},
    {"return x.real", "a complex value has only the members re and im"},
    {"return at.indices", "there is no at.indices"},
    {"return at.batch_shape[1]", "there is no at.batch_shape[1]"},
    {"for _ = 1, k do end", "bad 'for' limit"},
    {"return", "the function returns nil, not a number"},

    {"if k == 0 then return 0 end", "only the device knows this condition"},
    {"if 0 ~= k then return 0 end", "only the device knows"},
    {"if size < 0 then elseif x.re > 0 then return 0 end", "only the device knows"},
    {"local low = k < 3 if low then return 0 end", "only the device knows"},
    {"local low = k < 3 if not low then return 0 end", "only the device knows"},
    {"return k < 3 and x or 0", "only the device knows"},
    {"return where(k < 3 or k > 5, x, 0)", "only the device knows"},
    {"while abs(x) > 1 do x = x / 2 end", "only the device knows"},
    {"repeat x = x / 2 until abs(x) < 1", "a function cannot use `repeat`"},

    {"extra.real('a b')", "an extra's name is a string of letters"},
    {"extra.real('spectrum')", "the name 'spectrum' is reserved"},
    {"extra.real('a_bytes')", "the name 'a_bytes' is reserved"},
    {"extra.real('a2345678901234567890123456789012')",
     "the name 'a2345678901234567890123456789012' has over 31"},
    {"extra.real('a', huge)", "the default of 'a' must be a finite number"},
    {"extra.integer('a', 0.5)", "the default of 'a' must be a 32-bit integer"},
    {"extra.real('a') extra.integer('a')", "the extra 'a' is declared in two ways"},
    {"for n = 1, 9 do extra.real('a' .. n) end", "a problem's functions have over 8 extras"},
    {"extra.real_array('a', k)", "the size of 'a' must be a plain whole number"},
    {"extra.real_array('a', 1 << 45)", "'a' would have 35184372088832 elements, and the limit"},
    {"return extra.real_array('a', 4)[k / 2]", "an index of 'a' is a real: to_integer"},
    {"extra.real_array('a', 4)[k] = 1", "the array 'a' is read-only"},
    {"return x * extra.real_array('a', 4)", "a real number is needed here, not an array"},
    {"local n = extra.integer('n') return x * (n * n * n)", "an integer may overflow 64 bits"},

    {"while true do end", "stopped after half a second"},
    {"local s = 'x' for _ = 1, 23 do s = s .. s end while true do local t = s .. 'y' end",
     "stopped after half a second"},
    {"local s = 'x' while true do s = s .. s end", "stopped for taking over 32 MiB"},
    {"while true do x = x + 1 end", "stopped "},
    {"local function f() return 1 + f() end f()", "st"}, /* for its stack, or for its memory */
    {"return ('x'):rep(9)", "attempt to call a nil value"},
    {"return math.random()", "there is no math.random"},
};

static void test_lines(void) {
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        char cause[128];
        snprintf(cause, sizeof cause, "mine:2: %s", faults[i][1]);
        tap_refused(run(PLAIN, "sm_90", faults[i][0]), FFTGEN_BAD_FILE, cause, "%s", faults[i][0]);
    }
    static const char *const withheld[] = {"ir",    "require", "io",           "os",
                                           "debug", "load",    "getmetatable", "pcall",
                                           "print", "_G",      "rawset",       "string"};
    for (size_t i = 0; i < COUNT_OF(withheld); i++) {
        char body[64];
        snprintf(body, sizeof body, "local it = %s", withheld[i]);
        tap_refused(run(PLAIN, "sm_90", body), FFTGEN_BAD_FILE, "mine:2: there is no '",
                    "functions have no %s", withheld[i]);
    }
    tap_refused(run(PLAIN, "sm_90", "for _ = 1, 600 do x = x + x.re * x end"), FFTGEN_BAD_FILE,
                "takes over 1024 operations", "a function that is too long");
}

/* The text is rewritten around comparisons, which must leave plain Lua as it was. */
static void test_plain_lua(void) {
    static const char *const truths[] = {
        "1 < 2 and 2 <= 2 and 3 > 2 and not (1 >= 2) and 1 ~= 2",
        "(nil or 5) == 5 and (false and 1) == false and not nil == true",
        "'a' < 'b' and 1 < 2 == true and x ~= nil and {} ~= {}",
        "1 << 3 == 8 and 16 >> 2 == 4 and (1 | 2) == 3 and 1 .. 2 == '12'",
        "#'< then \\' or' == 11 and #\"\\\\\" == 1 and #[==[ ]] not ]==] == 8",
        "not -1 == false --[[ until \n ]] and 2 ^ 2 == 4 -- until\n",
        "(function() local n <const>, i = 3, 0 while i < n do i = i + 1 end return i end)() == 3",
        "is_complex(x) and not is_complex(k) and side == 'out' and shape[1] == 8",
    };
    for (size_t i = 0; i < COUNT_OF(truths); i++) {
        char body[256];
        snprintf(body, sizeof body, "assert(%s)", truths[i]);
        tap_ok(run(PLAIN, "sm_90", body), "plain Lua keeps its meaning, case %zu", i + 1);
    }
}

static void test_files(void) {
    static const char *const cases[][3] = {
        {PLAIN, "", "mine:1: the file must end with `return function"},
        {PLAIN, "while true do end", "mine:1: stopped after half a second"},
        {PLAIN, "return shift(function() while true do end end)", "mine:1: stopped after half"},
        {PLAIN, "\x1bLua", "mine: attempt to load a binary chunk"},
        {PLAIN, "return shift(3)", "mine:1: shift takes function(length, axis)"},
        {PLAIN, "return shift(function(n) return n / 3 end)", "mine:1: the shift of axis 1"},
        {PLAIN, "return function(x) return abs(x) end", "add out-real"},
        {"r2c f32 8 load=mine", "return function(x) return complex(x, x) end",
         "the transform takes reals"},
        {"dct2 f32 8 store=mine", "return function(x) return complex(x, x) end",
         "the output is real"},
        {"c2c f32 8 load=multiply,multiply_complex", "",
         "multiply_complex:2: the extra 'in_factor'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tap_refused(generate(cases[i][0], "sm_90", cases[i][1]), FFTGEN_BAD_FILE, cases[i][2], "%s",
                    cases[i][2]);
    tap_refused(generate("c2c f32 8 load=hann", "sm_90", ""), FFTGEN_INVALID,
                "there is no function 'hann': name fftshift, ifftshift,", "an unknown name");

    char words[1024];
    const char *path = tap_scratch_path("a name long enough that Lua would cut it short.lua");
    const char source[] =
        "\xef\xbb\xbf-- a mark of byte order\nreturn function(x)\n  return y\nend";
    snprintf(words, sizeof words, "c2c f32 8 load=\"%s\"", path);
    tap_refused(generate(words, "sm_90", ""), FFTGEN_IO_ERROR, path, "a missing file");
    if (file_write(path, source, strlen(source)))
        tap_bail("%s", fftgen_error());
    tap_refused(generate(words, "sm_90", ""), FFTGEN_BAD_FILE, "short.lua:3: there is no 'y'",
                "a fault in a file");
    tap_check(strncmp(fftgen_error(), path, strlen(path)) == 0, "names its whole path");
}

static void test_largest(void) {
    text source = {0};
    text_printf(&source, "local taps = {\n");
    for (int i = 0; i < 50000; i++)
        text_printf(&source, "0.%016d,\n", i);
    text_printf(&source, "}\nreturn function(x) return x * taps[#taps] end");
    tap_ok(generate(PLAIN, "sm_90", text_string(&source)), "a file of nearly 1 MiB is read");
    text_free(&source);

    text words = {0};
    text_printf(&words, "c2c f32 2");
    for (int i = 0; i < 32; i++)
        text_printf(&words, "%smine", i == 0 ? " load=" : i == 16 ? " store=" : ",");
    tap_ok(run(text_string(&words), "sm_90", "for _ = 1, 160 do x = x + x.re * x end"),
           "each side takes sixteen long functions");
    text_free(&words);
}

static void test_same_names(void) {
    fftgen_bundle *bundle = NULL;
    if (bundle_create(&bundle) || add_to(bundle, PLAIN, "sm_90", "return function(x) return x end"))
        tap_bail("%s", fftgen_error());
    tap_refused(add_to(bundle, PLAIN, "sm_90", "return function(x) return -x end"), FFTGEN_INVALID,
                "other functions of the same names", "two texts of one name cannot share a bundle");
    fftgen_bundle_close(bundle);
}

extern const fftgen_file builtin_functions[];

/* The runtime knows which built-ins yield a real from their folder, and never runs them. */
static void test_built_ins(void) {
    for (const fftgen_file *file = builtin_functions; file->name; file++) {
        char words[100];
        const char *name = strchr(file->name, '/') ? strchr(file->name, '/') + 1 : file->name;
        snprintf(words, sizeof words, "c2c 8 store=%.*s", (int)strcspn(name, "."), name);
        float pairs[16] = {1, 1};
        fftgen_extra factor = {.name = "out_factor", .buffer = {pairs, 0, sizeof pairs}};
        functions_point at = {.extras = &factor, .extra_count = 1};
        long double value[2] = {3, 4};
        problem task;
        functions *opened = NULL;
        if (problem_parse(words, &task) || functions_open(&task, NULL, &opened))
            tap_bail("%s", fftgen_error());
        functions_apply(opened, FUNCTIONS_STORE, &at, value);
        tap_check(task.out.is_complex == (value[1] != 0), "%s is in the right folder", file->name);
        functions_close(opened);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_lines();
    test_plain_lua();
    test_files();
    test_largest();
    test_same_names();
    test_built_ins();
    return tap_finish();
}
