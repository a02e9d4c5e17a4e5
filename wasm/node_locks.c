/* Node cannot lock a file. Emscripten's flock claims that it has, and `emit` would then sweep away
 * the staged files of another that is still running. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for flock */
#endif
#include <errno.h>
#include <sys/file.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int flock(int descriptor, int operation) {
    (void)descriptor, (void)operation;
    errno = ENOLCK;
    return -1;
}
