/* Whole files, over POSIX. */
#include "format/files/file.h"

#include <string.h>

#include "format/support/system.h"

fftgen_status path_failure(const char *action, const char *path) {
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
            return path_failure("read", path);
        done += (size_t)count;
        if (done > most)
            return too_large(path, most);
        text_append(content, block, (size_t)count);
        if (content->failed)
            return error_no_memory();
        if (count == 0)
            return FFTGEN_OK;
    }
}

static fftgen_status read_within(const char *path, size_t most, bool is_regular, text *content) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | (is_regular ? O_NONBLOCK : 0));
    if (descriptor < 0)
        return path_failure("read", path);
    struct stat facts;
    fftgen_status status;
    if (fstat(descriptor, &facts) != 0)
        status = path_failure("read", path);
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

bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}
