/* A process builds a kernel while it holds a lock on one byte of an empty file in PoCL's cache. The
 * kernel's name picks the byte. Its source could not, since sources that differ only in comments
 * share an entry of that cache. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for F_OFD_SETLK */
#endif
#include "runtime/opencl/pocl_lock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format/support/system.h"

#define TRIES_A_SECOND 200

/* By PoCL's rule, which differs from folder_of_user's for relative paths and for no home. */
void pocl_print_folder(text *path) {
    const char *named = getenv("POCL_CACHE_DIR");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (named)
        text_printf(path, "%s", named);
    else if (caches && caches[0])
        text_printf(path, "%s/pocl/kcache", caches);
    else if (home)
        text_printf(path, "%s/.cache/pocl/kcache", home);
    else
        text_printf(path, "/tmp/pocl/kcache");
}

static int open_file(void) {
    text path = {0};
    pocl_print_folder(&path);
    text_printf(&path, "/fftgen.lock");
    int file = path.failed ? -1 : open(path.data, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    text_free(&path);
    return file;
}

int pocl_lock(const char *name, double seconds) {
    int file = open_file();
    if (file < 0)
        return POCL_NO_LOCK;
    off_t byte = (off_t)(hash_bytes(HASH_START, name, strlen(name)) % INT32_MAX);
    /* It polls, so that a holder that has been stopped cannot hang the rest. */
    for (long tries = (long)(seconds * TRIES_A_SECOND); !system_lock_byte(file, byte); tries--) {
        if (tries <= 0 || (errno != EAGAIN && errno != EACCES)) {
            close(file);
            return POCL_NO_LOCK;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TRIES_A_SECOND}, NULL);
    }
    return file;
}

void pocl_unlock(int lock) {
    if (lock == POCL_NO_LOCK)
        return;
    /* Closing alone would leave the lock with a child that was forked meanwhile. */
    system_unlock_bytes(lock);
    close(lock);
}
