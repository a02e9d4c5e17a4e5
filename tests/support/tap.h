/* The Test Anything Protocol, and the settings that every test program obeys.
 *
 *     int main(int argc, char **argv) {
 *         tap_start(argc, argv);
 *         tap_check(1 + 1 == 2, "addition of %d", 1);
 *         return tap_finish();
 *     }
 *
 * Call these from one thread at a time.
 */
#ifndef FFTGEN_TESTS_SUPPORT_TAP_H
#define FFTGEN_TESTS_SUPPORT_TAP_H

#include "format/support/error.h"

#include <stdbool.h>

/* Points XDG_CACHE_HOME, XDG_DATA_HOME, XDG_CONFIG_HOME, XDG_STATE_HOME and XDG_RUNTIME_DIR into
 * a new scratch folder and unsets FFTGEN_WISDOM and FFTGEN_CACHE, so that a test never meets the
 * user's files. */
void tap_start(int argc, char **argv);
/* Prints the plan, removes the scratch folder, and gives main's exit status. */
int tap_finish(void);

/* Each reports one test, and returns whether it passed. */
bool tap_check(bool passed, const char *format, ...) PRINTF_LIKE(2);
/* Passes on FFTGEN_OK, and otherwise shows fftgen_error(). */
bool tap_ok(fftgen_status status, const char *format, ...) PRINTF_LIKE(2);
/* Passes if `status` is `expected` and fftgen_error() is one line that contains `cause`. */
bool tap_refused(fftgen_status status, fftgen_status expected, const char *cause,
                 const char *format, ...) PRINTF_LIKE(4);
bool tap_same_text(const char *got, const char *expected, const char *format, ...) PRINTF_LIKE(3);

void tap_skip(const char *reason, const char *format, ...) PRINTF_LIKE(2);
/* Skips for want of `facility` ("cuda", "opencl", "webgpu", "nvrtc", ...), or fails if the list
 * in FFTGEN_TEST_REQUIRE names it. */
void tap_missing(const char *facility, const char *reason, const char *format, ...) PRINTF_LIKE(3);
void tap_note(const char *format, ...) PRINTF_LIKE(1);
/* Ends the program as a failure, when the test itself cannot go on. */
_Noreturn void tap_bail(const char *format, ...) PRINTF_LIKE(1);

/* For a step that the tests cannot go on without. */
static inline void tap_require(fftgen_status status) {
    if (status != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
}

/* Whether FFTGEN_TEST_FULL asks for the wide sweeps. */
bool tap_full(void);
/* Whether FFTGEN_TEST_SLOW asks for the tests that take minutes, as CI does. A full run has them.
 */
bool tap_slow(void);
/* Whether case `index` falls to this run under FFTGEN_TEST_SHARD=i/n, where 0 <= i < n. */
bool tap_in_shard(size_t index);
/* The same for a costly sweep. A run that is neither slow nor sharded takes a third of its cases,
 * and always the first. */
bool tap_in_sample(size_t index);
/* Whether the environment variable is a comma-separated list that holds `word`. */
bool tap_listed(const char *variable, const char *word);

/* Paths, valid until tap_finish: in the scratch folder, in the source tree (for `tap_data`), and
 * in the build tree (for the command and `tap_helpers`). They hold for installed tests too. */
const char *tap_scratch_path(const char *name);
const char *tap_source_path(const char *name);
const char *tap_build_path(const char *name);

#endif
