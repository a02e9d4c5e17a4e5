/* Folders, over POSIX and flock. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT: the C library's own switch, for flock */
#endif
#include "format/files/folder.h"

#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

const char *path_split(const char *path, text *folder) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        text_printf(folder, ".");
        return path;
    }
    text_append(folder, path, slash == path ? 1 : (size_t)(slash - path));
    return slash + 1;
}

bool path_join(const char *folder, const char *name, char *path, size_t bytes) {
    return (size_t)snprintf(path, bytes, "%s/%s", folder, name) < bytes;
}

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

fftgen_status folder_sync(const char *path) {
    /* Nothing can be done for a folder that may be written but not read, nor on a file system that
     * answers EINVAL because it does not sync folders. */
    int descriptor = open_folder(path);
    if (descriptor < 0)
        return errno == EACCES ? FFTGEN_OK : path_failure("sync", path);
    fftgen_status status = FFTGEN_OK;
    if (fsync(descriptor) != 0 && errno != EINVAL)
        status = path_failure("sync", path);
    close(descriptor);
    return status;
}

static fftgen_status sync_parent(const char *path) {
    text parent = {0};
    path_split(path, &parent);
    fftgen_status status = parent.failed ? error_no_memory() : folder_sync(text_string(&parent));
    text_free(&parent);
    return status;
}

static fftgen_status make_one(const char *path, mode_t mode) {
    if (mkdir(path, mode) == 0)
        return sync_parent(path);
    int cause = errno;
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return FFTGEN_OK;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return path_failure("make the folder", path);
}

static fftgen_status make_with_parents(const char *path, mode_t mode) {
    char *copy = strdup(path);
    if (!copy)
        return error_no_memory();
    fftgen_status status = FFTGEN_OK;
    for (char *at = copy; status == FFTGEN_OK && *at; at++) {
        char each = *at;
        if (strchr(SYSTEM_FOLDER_SEPARATORS, each) && at > copy) {
            *at = '\0';
            status = make_one(copy, mode);
            *at = each;
        }
    }
    free(copy);
    return status == FFTGEN_OK ? make_one(path, mode) : status;
}

fftgen_status folder_make(const char *path) {
    return make_with_parents(path, 0777);
}

fftgen_status folder_make_private(const char *path) {
    return make_with_parents(path, 0700);
}

int folder_lock(const char *path, folder_use use) {
    static const int operations[] = {[FOLDER_TO_READ] = LOCK_SH,
                                     [FOLDER_TO_WRITE] = LOCK_EX,
                                     [FOLDER_TO_WRITE_IF_FREE] = LOCK_EX | LOCK_NB};
    int lock = open_folder(path);
    while (lock >= 0 && flock(lock, operations[use]) != 0) {
        if (errno != EINTR) {
            close(lock);
            return -1;
        }
    }
    return lock;
}

void folder_unlock(int lock) {
    if (lock < 0)
        return;
    /* Closing alone would leave the lock with a child that another thread has forked. */
    flock(lock, LOCK_UN);
    close(lock);
}

bool folder_of_user(folder_kind kind, text *path) {
    const char *base = getenv(kind == FOLDER_CACHE ? "XDG_CACHE_HOME" : "XDG_DATA_HOME");
    const char *home = getenv(SYSTEM_HOME);
    /* The XDG specification says to ignore a relative path. */
    if (base && base[0] == '/')
        text_printf(path, "%s/fftgen", base);
    else if (home && home[0])
        text_printf(path, "%s%s/fftgen", home,
                    kind == FOLDER_CACHE ? SYSTEM_HOME_CACHE : SYSTEM_HOME_DATA);
    else
        return false;
    return true;
}
