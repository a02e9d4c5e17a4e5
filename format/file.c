/* Whole files and folders, over POSIX. */
#include "format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fftgen_status failure(const char *action, const char *path) {
    return error_set(FFTGEN_IO_ERROR, "cannot %s %s: %s", action, path, strerror(errno));
}

static fftgen_status too_large(const char *path, size_t most) {
    return error_set(FFTGEN_BAD_FILE, "%s is over the limit of %zu bytes", path, most);
}

static fftgen_status read_all(int descriptor, const char *path, size_t most, text *content) {
    char block[16384];
    for (size_t done = 0;;) {
        ssize_t count = read(descriptor, block, sizeof block);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return failure("read", path);
        done += (size_t)count;
        if (done > most)
            return too_large(path, most);
        text_append(content, block, (size_t)count);
        if (content->failed || count == 0)
            return content->failed ? error_no_memory() : FFTGEN_OK;
    }
}

static fftgen_status read_within(const char *path, size_t most, bool is_regular, text *content) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | (is_regular ? O_NONBLOCK : 0));
    if (descriptor < 0)
        return failure("read", path);
    struct stat facts;
    fftgen_status status;
    if (fstat(descriptor, &facts) != 0)
        status = failure("read", path);
    else if (is_regular && !S_ISREG(facts.st_mode))
        status = error_set(FFTGEN_BAD_FILE, "%s is not a regular file", path);
    else if (S_ISREG(facts.st_mode) && (uintmax_t)facts.st_size > most)
        status = too_large(path, most);
    else
        status = read_all(descriptor, path, most, content);
    close(descriptor);
    return status;
}

fftgen_status file_read(const char *path, text *content) {
    return file_read_at_most(path, FILE_MOST_BYTES, content);
}

fftgen_status file_read_at_most(const char *path, size_t most, text *content) {
    return read_within(path, most, false, content);
}

fftgen_status file_read_regular(const char *path, size_t most, text *content) {
    return read_within(path, most, true, content);
}

static bool write_all(int descriptor, const char *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t count = write(descriptor, data + done, bytes - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* Unlike mkstemp, this leaves the file's permissions to the umask. */
static int create_beside(const char *path, text *staged) {
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    size_t start = staged->length;
    for (;;) {
        staged->length = start;
        text_append(staged, path, slash ? (size_t)(slash + 1 - path) : 0);
        text_printf(staged, ".fftgen-%ld-%u", (long)getpid(), atomic_fetch_add(&serial, 1));
        if (staged->failed)
            return -1;
        int descriptor = open(staged->data + start, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

fftgen_status file_stage(const char *path, const void *data, size_t bytes, text *staged) {
    size_t start = staged->length;
    int descriptor = create_beside(path, staged);
    if (descriptor < 0)
        return staged->failed ? error_no_memory() : failure("write", path);
    fftgen_status status = write_all(descriptor, data, bytes) ? FFTGEN_OK : failure("write", path);
    if (close(descriptor) != 0 && status == FFTGEN_OK)
        status = failure("write", path);
    if (status != FFTGEN_OK)
        unlink(staged->data + start);
    return status;
}

fftgen_status file_write(const char *path, const void *data, size_t bytes) {
    text staged = {0};
    fftgen_status status = file_stage(path, data, bytes, &staged);
    if (status == FFTGEN_OK && rename(text_string(&staged), path) != 0) {
        status = failure("write", path);
        unlink(text_string(&staged));
    }
    text_free(&staged);
    return status;
}

bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static fftgen_status make_one(const char *path) {
    struct stat facts;
    if (mkdir(path, 0777) == 0)
        return FFTGEN_OK;
    int cause = errno;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return FFTGEN_OK;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return failure("make the folder", path);
}

/* Makes each folder that a slash follows, and with `whole` the path itself. */
static fftgen_status make_along(const char *path, bool whole) {
    char *copy = strdup(path);
    if (!copy)
        return error_no_memory();
    fftgen_status status = FFTGEN_OK;
    for (char *at = copy; status == FFTGEN_OK && *at; at++) {
        if (*at == '/' && at > copy) {
            *at = '\0';
            status = make_one(copy);
            *at = '/';
        }
    }
    free(copy);
    return status == FFTGEN_OK && whole ? make_one(path) : status;
}

fftgen_status folder_make(const char *path) {
    return make_along(path, true);
}

fftgen_status folder_make_parent(const char *path) {
    return make_along(path, false);
}

bool folder_of_user(folder_kind kind, text *path) {
    const char *base = getenv(kind == FOLDER_CACHE ? "XDG_CACHE_HOME" : "XDG_DATA_HOME");
    const char *home = getenv("HOME");
    /* The XDG specification says to ignore a relative path. */
    if (base && base[0] == '/')
        text_printf(path, "%s/fftgen", base);
    else if (home && home[0])
        text_printf(path, "%s/%s/fftgen", home, kind == FOLDER_CACHE ? ".cache" : ".local/share");
    else
        return false;
    return true;
}
