/* A host program in a locale with a decimal comma gets the same bundles, byte for byte. */
#include "format/device/profile.h"
#include "gen/generate.h"
#include "tests/support/tap.h"

#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define COMMA_LOCALE "de_DE.UTF-8"

extern char **environ;

static const char *const problems[] = {"c2c f32 2048", "c2c f32 105 norm=ortho", "r2c f32 67x10"};

/* Few machines have the locale installed, but most can compile it. */
static void compile_locale(void) {
    char *words[] = {"localedef", "-i", "de_DE", "-f", "UTF-8", (char *)tap_scratch_path("comma"),
                     NULL};
    pid_t child;
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", tap_scratch_path(""), 1);
}

/* The locale's name, or NULL. */
static const char *find_locale(void) {
    if (setlocale(LC_ALL, COMMA_LOCALE))
        return COMMA_LOCALE;
    compile_locale();
    return setlocale(LC_ALL, "comma") ? "comma" : NULL;
}

static fftgen_status append_bundle(const fftgen_bundle *bundle, text *out) {
    char *manifest = json_dumps(bundle_manifest(bundle), 0);
    if (!manifest)
        return error_no_memory();
    text_printf(out, "%s", manifest);
    free(manifest);
    for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next)
        text_append(out, entry->file.data, entry->file.bytes);
    return FFTGEN_OK;
}

/* Appends the explanation, the manifest and every file. */
static fftgen_status generate_in(const char *locale, const char *words, fftgen_target target,
                                 text *out) {
    setlocale(LC_ALL, locale);
    problem parsed;
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    generate_request request = {.problem = &parsed, .profile = &profile};
    fftgen_bundle *bundle = NULL;
    TRY(problem_parse(words, &parsed));
    TRY(profile_find(NULL, target, &profile));
    TRY(generate_explain(&request, NULL, false, out));
    TRY(generate_explain(&request, NULL, true, out));
    TRY(bundle_create(&bundle));
    fftgen_status status = generate_bundle(&request, bundle);
    if (status == FFTGEN_OK)
        status = append_bundle(bundle, out);
    fftgen_bundle_close(bundle);
    return status;
}

static void test_problem(const char *locale, const char *words, fftgen_target target) {
    text plain = {0};
    text foreign = {0};
    fftgen_status status = generate_in("C", words, target, &plain);
    if (status == FFTGEN_OK)
        status = generate_in(locale, words, target, &foreign);
    if (status == FFTGEN_OK &&
        (plain.length != foreign.length || memcmp(plain.data, foreign.data, plain.length) != 0))
        status = error_set(FFTGEN_WRONG_RESULT, "the output differs");
    tap_ok(status, "%s for %s is the same in both locales", words, fftgen_target_name(target));
    text_free(&plain);
    text_free(&foreign);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    const char *locale = find_locale();
    if (!locale) {
        tap_missing("locale", COMMA_LOCALE " is neither installed nor can be compiled",
                    "output in a foreign locale");
        return tap_finish();
    }
    tap_same_text(localeconv()->decimal_point, ",", "the locale has a decimal comma");
    for (size_t index = 0; index < COUNT_OF(problems); index++)
        for (fftgen_target target = FFTGEN_CUDA; target <= FFTGEN_WGSL; target++)
            test_problem(locale, problems[index], target);
    return tap_finish();
}
