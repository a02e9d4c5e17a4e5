/* The Test Anything Protocol, and a test program's scratch folder. */
#include "tests/support/tap.h"

#include "format/support/text.h"

#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int test_count;
static int failure_count;
static const char *scratch;
static const char *root; /* the folder above the program's own */
static char **paths;
static size_t path_count;

static char *join(const char *folder, const char *name) {
    text path = {0};
    text_printf(&path, "%s/%s", folder, name);
    char **grown = realloc(paths, (path_count + 1) * sizeof *paths);
    if (grown)
        paths = grown;
    if (!grown || text_take(&path, &paths[path_count]) != FFTGEN_OK)
        tap_bail("out of memory");
    return paths[path_count++];
}

static const char *setting(const char *variable, const char *otherwise) {
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

static void isolate(const char *variable, const char *name) {
    const char *folder = tap_scratch_path(name);
    if (mkdir(folder, 0700) != 0 || setenv(variable, folder, 1) != 0)
        tap_bail("cannot make %s", folder);
}

void tap_start(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    char *program = argc > 0 ? realpath(argv[0], NULL) : NULL;
    root = join(program ? dirname(program) : ".", "../..");
    free(program);
    scratch = mkdtemp(join(setting("TMPDIR", "/tmp"), "fftgen-test-XXXXXX"));
    if (!scratch)
        tap_bail("cannot make a scratch folder");
    isolate("XDG_CACHE_HOME", "xdg-cache");
    isolate("XDG_DATA_HOME", "xdg-data");
    isolate("XDG_CONFIG_HOME", "xdg-config");
    isolate("XDG_STATE_HOME", "xdg-state");
    isolate("XDG_RUNTIME_DIR", "xdg-runtime");
    unsetenv("FFTGEN_WISDOM");
    unsetenv("FFTGEN_CACHE");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

static void clean_up(void) {
    if (scratch)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (path_count > 0)
        free(paths[--path_count]);
    free(paths);
}

int tap_finish(void) {
    printf("1..%d%s\n", test_count, test_count == 0 ? " # SKIP nothing falls to this run" : "");
    clean_up();
    return failure_count > 0;
}

/* Prints a test's line. A `#` in its name would start a directive. */
static void report(bool passed, const char *skip_reason, const char *format, va_list arguments) {
    char name[1024];
    vsnprintf(name, sizeof name, format, arguments);
    for (char *at = name; (at = strpbrk(at, "#\n"));)
        *at = ' ';
    failure_count += !passed;
    printf("%sok %d - %s%s%s\n", passed ? "" : "not ", ++test_count, name,
           skip_reason ? " # SKIP " : "", skip_reason ? skip_reason : "");
}

#define REPORT(passed, skip_reason, format)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        report(passed, skip_reason, format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)

bool tap_check(bool passed, const char *format, ...) {
    REPORT(passed, NULL, format);
    return passed;
}

bool tap_ok(fftgen_status status, const char *format, ...) {
    REPORT(status == FFTGEN_OK, NULL, format);
    if (status != FFTGEN_OK)
        tap_note("status %d: %s", (int)status, fftgen_error());
    return status == FFTGEN_OK;
}

bool tap_refused(fftgen_status status, fftgen_status expected, const char *cause,
                 const char *format, ...) {
    const char *message = status == FFTGEN_OK ? "" : fftgen_error();
    bool passed = status == expected && strstr(message, cause) && !strchr(message, '\n');
    REPORT(passed, NULL, format);
    if (!passed)
        tap_note("expected status %d with \"%s\", got %d with \"%s\"", (int)expected, cause,
                 (int)status, message);
    return passed;
}

bool tap_same_text(const char *got, const char *expected, const char *format, ...) {
    bool passed = got && strcmp(got, expected) == 0;
    REPORT(passed, NULL, format);
    if (!passed)
        tap_note("expected: %s\n     got: %s", expected, got ? got : "(nothing)");
    return passed;
}

void tap_skip(const char *reason, const char *format, ...) {
    REPORT(true, reason, format);
}

void tap_missing(const char *facility, const char *reason, const char *format, ...) {
    bool required = tap_listed("FFTGEN_TEST_REQUIRE", facility);
    REPORT(!required, required ? NULL : reason, format);
    if (required)
        tap_note("FFTGEN_TEST_REQUIRE names %s, but: %s", facility, reason);
}

void tap_note(const char *format, ...) {
    char note[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    char *rest = NULL;
    for (char *line = strtok_r(note, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        printf("# %s\n", line);
}

void tap_bail(const char *format, ...) {
    REPORT(false, NULL, format);
    exit(tap_finish());
}

bool tap_full(void) {
    return strcmp(setting("FFTGEN_TEST_FULL", "0"), "0") != 0;
}

bool tap_slow(void) {
    return strcmp(setting("FFTGEN_TEST_SLOW", "0"), "0") != 0 || tap_full();
}

bool tap_in_shard(size_t index) {
    const char *words = setting("FFTGEN_TEST_SHARD", "0/1");
    char *end = NULL;
    unsigned long shard = strtoul(words, &end, 10);
    unsigned long count = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || shard >= count)
        tap_bail("FFTGEN_TEST_SHARD is %s, not i/n with 0 <= i < n", words);
    return index % count == shard;
}

bool tap_in_sample(size_t index) {
    if (tap_slow() || *setting("FFTGEN_TEST_SHARD", ""))
        return tap_in_shard(index);
    /* Multiples of the golden ratio spread evenly, and keep step with no loop of a sweep. */
    uint32_t fraction = (uint32_t)index * UINT32_C(0x9E3779B9);
    return fraction < UINT32_MAX / 3;
}

bool tap_listed(const char *variable, const char *word) {
    for (const char *list = setting(variable, ""); *list; list += *list == ',') {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
        list += length;
    }
    return false;
}

const char *tap_scratch_path(const char *name) {
    return join(scratch, name);
}

const char *tap_source_path(const char *name) {
    return join(setting("FFTGEN_TEST_SOURCE", root), name);
}

const char *tap_build_path(const char *name) {
    return join(setting("FFTGEN_TEST_BUILD", root), name);
}
