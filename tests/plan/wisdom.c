/* Wisdom files, with no device: what is found in them, and that nothing in them is ever lost. */
#include "plan/wisdom/wisdom.h"
#include "format/files/staged.h"
#include "tests/support/tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEADING "fftgen-wisdom 1\n"
#define PROBLEM "c2c f32 720"

static text warnings;
static candidate_list schedules; /* for PROBLEM; the first is the model's */

static void note_warning(void *context, const char *message) {
    (void)context;
    text_printf(&warnings, "%s\n", message);
}

static bool warned(const char *cause) {
    bool found = cause ? strstr(text_string(&warnings), cause) != NULL : warnings.length == 0;
    text_free(&warnings);
    return found;
}

static fftgen_tool_options options_for(const char *path) {
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.arch = "sm_80";
    options.wisdom = path;
    options.warn = note_warning;
    options.ignore_spills = 1;
    return options;
}

static fftgen_status record(const char *path, const char *words, size_t schedule, double trips) {
    fftgen_tool_options options = options_for(path);
    job tuned;
    TRY(job_start_for(&tuned, NULL, FFTGEN_CUDA, words, &options));
    return wisdom_record(&tuned, schedules.items[schedule].schedule, trips);
}

/* Whether the schedule that a user would get is the one expected; 0 stands for the model's. */
static bool chooses(const char *path, const char *arch, const char *words, size_t expected) {
    fftgen_tool_options options = options_for(path);
    options.arch = arch;
    char *chosen = NULL;
    char *model = NULL;
    tap_require(
        fftgen_explain(NULL, FFTGEN_CUDA, words, FFTGEN_EXPLAIN_SCHEDULE, &options, &chosen));
    options.wisdom = "none";
    tap_require(
        fftgen_explain(NULL, FFTGEN_CUDA, words, FFTGEN_EXPLAIN_SCHEDULE, &options, &model));
    bool same = strcmp(chosen, expected ? schedules.items[expected].schedule : model) == 0;
    fftgen_text_free(chosen);
    fftgen_text_free(model);
    return same;
}

static const char *write_file(const char *name, const char *content) {
    tap_require(file_write(tap_scratch_path(name), content, strlen(content)));
    return tap_scratch_path(name);
}

static bool holds(const char *path, const char *part) {
    text content = {0};
    bool found = file_read(path, &content) == FFTGEN_OK && strstr(text_string(&content), part);
    text_free(&content);
    return found;
}

typedef struct {
    int own;
    int built_in;
    int unusable;
    bool is_sorted;
    text previous;
} census;

static void count_entry(void *context, const fftgen_wisdom_entry *entry) {
    census *self = context;
    *(entry->built_in ? &self->built_in : &self->own) += 1;
    if (entry->built_in)
        return;
    self->is_sorted = self->is_sorted && strcmp(text_string(&self->previous), entry->problem) <= 0;
    text_free(&self->previous);
    text_printf(&self->previous, "%s", entry->problem);
}

static census take_census(const char *path) {
    fftgen_tool_options options = options_for(path);
    census counted = {.is_sorted = true};
    tap_require(fftgen_wisdom_list(&options, count_entry, &counted));
    text_free(&counted.previous);
    return counted;
}

static void test_lookup(void) {
    const char *path = tap_scratch_path("new/folder/wisdom.txt");
    tap_check(chooses(path, "sm_80", PROBLEM, 0) && warned(NULL), "a missing file is empty");
    tap_require(record(path, PROBLEM " batch=100000", 1, 1.5));
    tap_require(record(path, PROBLEM " batch=1", 2, 9));
    tap_check(chooses(path, "sm_80", "720 BATCH=90000 C2C", 1), "any spelling finds an entry");
    tap_check(chooses(path, "sm_80", PROBLEM " batch=2", 2), "batch classes are kept apart");
    tap_check(chooses(path, "sm_80", PROBLEM " batch=9", 2) &&
                  chooses(path, "sm_80", PROBLEM " batch=5000", 1),
              "the nearest class stands in for a missing one");
    tap_check(chooses(path, "sm_80", PROBLEM, 1), "with no batch=, emit takes the largest class");
    tap_check(chooses(path, "sm_86", PROBLEM, 0), "another device does not get it");
    tap_check(chooses(path, "sm_80", PROBLEM " planar", 0), "another problem does not get it");
    tap_check(chooses(path, "sm_80", PROBLEM " inverse norm=ortho", 1),
              "an inverse, or a norm, borrows the plain problem's entry");
    tap_require(record(path, PROBLEM " batch=99999", 3, 1.25));
    tap_check(chooses(path, "sm_80", PROBLEM, 3) && take_census(path).own == 2 &&
                  holds(path, "\t1.250\t"),
              "tuning again replaces the entry");
    tap_check(warned(NULL), "sound wisdom brings no warning");
}

/* A profile's file for another card, which has the limits of sm_80 but for its threads. */
static const char *write_card(const char *name, int architecture, int threads) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    char *json = NULL;
    tap_require(fftgen_profile_find("sm_80", FFTGEN_CUDA, &profile));
    snprintf(profile.name, sizeof profile.name, "%s", name);
    profile.architecture = architecture;
    profile.threads = threads;
    tap_require(fftgen_profile_print(&profile, &json));
    const char *path = write_file(name, json);
    fftgen_text_free(json);
    return path;
}

static bool explanation_has(const char *path, const char *arch, fftgen_explain_form form,
                            const char *part) {
    fftgen_tool_options options = options_for(path);
    options.arch = arch;
    char *description = NULL;
    tap_require(fftgen_explain(NULL, FFTGEN_CUDA, PROBLEM, form, &options, &description));
    bool found = strstr(description, part) != NULL;
    fftgen_text_free(description);
    return found;
}

static fftgen_status visit_problem(void *problems, const char *words) {
    text_printf(problems, "%s\n", words);
    return FFTGEN_OK;
}

/* 23,302 items of PROBLEM are the fewest that have 128 MiB. */
static void test_borrowing(void) {
    const char *path = tap_scratch_path("lent");
    const char *sibling = write_card("sibling", 80, 1024);
    tap_require(record(path, PROBLEM " batch=100000", 1, 1));
    tap_require(record(path, PROBLEM " batch=10000", 2, 1));
    tap_require(record(path, PROBLEM " batch=1", 2, 1));
    tap_check(chooses(path, sibling, PROBLEM " batch=90000", 1) &&
                  chooses(path, sibling, PROBLEM " batch=2000000 inverse", 1) &&
                  chooses(path, sibling, PROBLEM, 1),
              "a card of the same architecture borrows a large batch's entry");
    tap_check(chooses(path, sibling, PROBLEM " batch=23302", 1),
              "it passes over an entry of its own class that was tuned for a small batch");
    tap_check(chooses(path, sibling, PROBLEM " batch=23301", 0) &&
                  chooses(path, sibling, PROBLEM " batch=1", 0) &&
                  chooses(path, sibling, PROBLEM " batch=2097152", 0),
              "it borrows nothing for a small batch, or from two classes away");
    tap_check(chooses(path, write_card("stranger", 86, 1024), PROBLEM, 0),
              "a card of another architecture borrows nothing");
    tap_check(chooses(path, write_card("narrow", 80, 8), PROBLEM, 0) && warned(NULL),
              "a schedule that the card cannot run is not borrowed, and brings no warning");
    tap_check(explanation_has(path, sibling, FFTGEN_EXPLAIN_TREE,
                              "\nborrowed from the wisdom of NVIDIA A100-SXM4-80GB\n") &&
                  explanation_has(path, sibling, FFTGEN_EXPLAIN_JSON, "\"borrowed_from\"") &&
                  !explanation_has(path, "sm_80", FFTGEN_EXPLAIN_TREE, "borrowed") &&
                  !explanation_has(path, "sm_80", FFTGEN_EXPLAIN_JSON, "borrowed"),
              "explain names the lender");

    fftgen_tool_options options = options_for(path);
    options.arch = sibling;
    job own;
    text found = {0};
    wisdom_match match = WISDOM_ABSENT;
    tap_require(job_start_for(&own, NULL, FFTGEN_CUDA, PROBLEM " batch=1", &options));
    tap_require(wisdom_find(&own, 100000, &found, &match));
    tap_check(match == WISDOM_BORROWED, "a borrowed entry does not count as a measurement");
    tap_require(wisdom_visit_problems(&own, visit_problem, &found));
    tap_check(strstr(text_string(&found), PROBLEM "\n") != NULL,
              "the lender's problems are among those that the card has wisdom for");
    text_free(&found);
    tap_require(wisdom_record(&own, schedules.items[3].schedule, 1));
    tap_check(chooses(path, sibling, PROBLEM, 3) && chooses(path, "sm_80", PROBLEM, 1),
              "an entry of the card's own comes first, and leaves the lender's alone");
}

static bool has_built_in_entry(const char *words) {
    fftgen_tool_options options = options_for(tap_scratch_path("absent"));
    options.arch = "sm_90";
    job own;
    text found = {0};
    wisdom_match match = WISDOM_ABSENT;
    tap_require(job_start_for(&own, NULL, FFTGEN_CUDA, words, &options));
    tap_require(wisdom_find(&own, own.problem.batch[0], &found, &match));
    text_free(&found);
    return match != WISDOM_ABSENT;
}

static void test_small_batches(void) {
    tap_check(has_built_in_entry("c2c f32 1048576 batch=16") &&
                  has_built_in_entry("c2c f32 1048576"),
              "built-in wisdom serves a large batch, and one that is left open");
    tap_check(!has_built_in_entry("c2c f32 1048576 batch=15"),
              "it is not used for a batch of under 128 MiB");
}

static void test_places(void) {
    tap_require(record(NULL, PROBLEM, 1, 1));
    text path = {0};
    text_printf(&path, "%s/fftgen/wisdom.txt", getenv("XDG_DATA_HOME"));
    tap_check(holds(text_string(&path), PROBLEM) && chooses(NULL, "sm_80", PROBLEM, 1),
              "wisdom lives under XDG_DATA_HOME");
    setenv("FFTGEN_WISDOM", tap_scratch_path("named"), 1);
    tap_require(record(NULL, PROBLEM, 2, 1));
    tap_check(chooses(NULL, "sm_80", PROBLEM, 2) && chooses(path.data, "sm_80", PROBLEM, 1),
              "FFTGEN_WISDOM overrides that, and the option overrides both");
    unsetenv("FFTGEN_WISDOM");
    census off = take_census("none");
    tap_check(record("none", PROBLEM, 2, 1) == FFTGEN_OK && !file_exists("none") &&
                  off.own + off.built_in == 0,
              "'none' reads and writes nothing");
    const char *link = tap_scratch_path("link");
    tap_check(symlink(path.data, link) == 0 && record(link, PROBLEM, 3, 1) == FFTGEN_OK &&
                  chooses(path.data, "sm_80", PROBLEM, 3),
              "a write goes through a link");
    text_free(&path);
}

static const char *write_entry(const char *schedule, const char *generator, text *content) {
    text_printf(content, HEADING "NVIDIA A100-SXM4-80GB\tcuda\t" PROBLEM "\t1\t%s\t1.0\t\t%s\n",
                schedule, generator);
    return write_file("one entry", text_string(content));
}

static void test_stale(void) {
    text content = {0};
    const char *path = write_entry("no such schedule", fftgen_version(), &content);
    tap_check(chooses(path, "sm_80", PROBLEM, 0) && warned("stale"),
              "a schedule that cannot be read gives way to the model, with a warning");
    tap_require(record(path, PROBLEM, 2, 2));
    tap_check(holds(path, content.data + strlen(HEADING)) && chooses(path, "sm_80", PROBLEM, 2) &&
                  warned(NULL),
              "it outlives tuning again");
    text_free(&content);
    path = write_entry(schedules.items[1].schedule, "0.0.1", &content);
    tap_check(chooses(path, "sm_80", PROBLEM, 1) && warned(NULL),
              "an older generator's entry still serves");
    text_free(&content);
}

static void test_damage(void) {
    const char *path = write_file("damaged", HEADING "# mine\r\nhalf\ta li");
    tap_require(record(path, PROBLEM, 1, 1));
    tap_check(chooses(path, "sm_80", PROBLEM, 1) && warned("damaged:3: a damaged line") &&
                  holds(path, HEADING "# mine\nhalf\ta li\n"),
              "a damaged line is named and kept, and the others still serve");
    static const char *const foreign[][2] = {{"fftgen-wisdom 2\nlater\n", "version"},
                                             {"a shopping list\n", "not wisdom"}};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        path = write_file("foreign", foreign[i][0]);
        tap_refused(record(path, PROBLEM, 1, 1), FFTGEN_BAD_FILE, foreign[i][1],
                    "a foreign file is not written to");
        tap_check(chooses(path, "sm_80", PROBLEM, 0) && warned(foreign[i][1]) &&
                      holds(path, foreign[i][0]),
                  "a foreign file is ignored, with a warning");
    }
}

static void test_typed(void) {
    text content = {0};
    text_printf(&content,
                "\xEF\xBB\xBF# by hand\r\n\r\n FFTGEN-Wisdom\t1 # the format\r \t\r  # indented\r\n"
                " nvidia  a100-sxm4-80gb \tCUDA\t\t F32  720 C2C\t2^20 \t%s\t1.5\t\t%s # fast\t\r\n"
                "NVIDIA A100-SXM4-80GB\tcuda\t720 invrse\t1\t720\t1.0\t\t0.1.0",
                schedules.items[2].schedule, fftgen_version());
    const char *path = write_file("typed by hand, 手", text_string(&content));
    tap_check(chooses(path, "sm_80", PROBLEM, 2), "wisdom as people type it means the same");
    tap_check(strstr(text_string(&warnings), "手:7: ") && warned("did you mean 'inverse'?"),
              "a slip in it gets its line, and the nearest word");
    tap_require(record(path, PROBLEM " batch=1000000", 3, 1));
    tap_check(take_census(path).own == 1 && chooses(path, "sm_80", PROBLEM, 3) &&
                  holds(path, "# by hand\n") && warned("damaged"),
              "tuning again replaces such an entry, and keeps the comments");
    text_free(&content);
}

static void test_functions(void) {
    const char *path = tap_scratch_path("fused");
    text words = {0};
    text_printf(&words, PROBLEM " load=\"%s\"",
                write_file("my gain.lua", "return function(x) return 2 * x end"));
    tap_require(record(path, text_string(&words), 2, 1));
    tap_check(chooses(path, "sm_80", words.data, 2), "wisdom serves a problem with a function");
    write_file("my gain.lua", "return function(x) return 3 * x end");
    tap_check(chooses(path, "sm_80", words.data, 0) && warned(NULL),
              "it does not once the function's text has changed");
    text_free(&words);
}

static void test_merge(void) {
    const char *into = tap_scratch_path("into");
    const char *from = tap_scratch_path("from");
    tap_require(record(into, PROBLEM " batch=1", 1, 2));
    tap_require(record(into, PROBLEM " batch=100", 1, 2));
    tap_require(record(from, PROBLEM " batch=1", 2, 3));
    tap_require(record(from, PROBLEM " batch=100", 2, 1.9));
    tap_require(record(from, PROBLEM " batch=10000", 3, 5));
    fftgen_tool_options options = options_for(into);
    size_t taken = 0;
    tap_require(fftgen_wisdom_merge(from, &options, &taken));
    tap_check(taken == 2 && chooses(into, "sm_80", PROBLEM " batch=1", 1) &&
                  chooses(into, "sm_80", PROBLEM " batch=100", 2) &&
                  chooses(into, "sm_80", PROBLEM " batch=10000", 3),
              "a merge takes what is new or faster");
    tap_require(fftgen_wisdom_merge(from, &options, &taken));
    tap_check(taken == 0 && take_census(into).own == 3, "merging again takes nothing");
    tap_refused(fftgen_wisdom_merge(tap_scratch_path("absent"), &options, NULL), FFTGEN_IO_ERROR,
                "absent", "merging a missing file");
}

static void test_processes(void) {
    enum { WRITERS = 8, EACH = 10 };
    const char *path = tap_scratch_path("shared");
    pid_t children[WRITERS];
    for (int w = 0; w < WRITERS; w++) {
        children[w] = fork();
        for (int i = 0; children[w] == 0; i++) {
            text words = {0};
            text_printf(&words, "c2c f32 %d", 1 + w + i * WRITERS);
            if (i == EACH || record(path, text_string(&words), 1, 1) != FFTGEN_OK)
                _exit(0);
            text_free(&words);
        }
    }
    for (int w = 0; w < WRITERS; w++)
        waitpid(children[w], NULL, 0);
    census counted = take_census(path);
    tap_check(counted.own == WRITERS * EACH && counted.is_sorted && warned(NULL),
              "processes that write at once lose nothing, and leave the file sorted");
}

static void check_shipped(void *context, const fftgen_wisdom_entry *entry) {
    census *self = context;
    fftgen_tool_options options = options_for(tap_scratch_path("absent"));
    options.arch = "sm_90";
    job wanted;
    tap_require(job_start_for(&wanted, NULL, FFTGEN_CUDA, entry->problem, &options));
    if (strcmp(entry->target, "cuda") != 0 || strcmp(entry->device, wanted.device_key) != 0)
        return;
    text schedule = {0};
    wisdom_match match = WISDOM_ABSENT;
    tap_require(wisdom_find(&wanted, entry->batch, &schedule, &match));
    self->built_in++;
    self->unusable += strcmp(text_string(&schedule), entry->schedule) != 0;
    text_free(&schedule);
}

static void test_shipped(void) {
    fftgen_tool_options options = options_for(tap_scratch_path("absent"));
    census counted = {0};
    tap_require(fftgen_wisdom_list(&options, check_shipped, &counted));
    if (counted.built_in == 0)
        tap_skip("there is none", "the built-in wisdom for sm_90 is current");
    else if (!tap_check(counted.unusable == 0, "the built-in wisdom for sm_90 is current"))
        tap_note("%s", text_string(&warnings));
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    fftgen_tool_options options = options_for("none");
    job sample;
    tap_require(job_start_for(&sample, NULL, FFTGEN_CUDA, PROBLEM, &options));
    generate_request request = job_request(&sample, NULL);
    tap_require(generate_candidates(&request, 4, &schedules));
    if (schedules.count < 4)
        tap_bail("too few schedules for " PROBLEM);
    test_lookup();
    test_borrowing();
    test_small_batches();
    test_places();
    test_stale();
    test_damage();
    test_typed();
    test_functions();
    test_merge();
    test_processes();
    test_shipped();
    candidate_list_free(&schedules);
    text_free(&warnings);
    return tap_finish();
}
