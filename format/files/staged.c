/* Staged files. A writer locks its file before the first byte and keeps the lock while the file is
 * open, which is how a sweep tells it from an abandoned one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for O_TMPFILE and flock */
#endif
#include "format/files/staged.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "format/support/system.h"

#define HIDDEN_PREFIX ".fftgen-"
#define OPEN_FILES "/proc/self/fd"

static fftgen_status write_failure(const staged_file *self) {
    return path_failure("write", text_string(&self->path));
}

/* Returns -1 where files cannot be made without a name, or could not be given one later. */
static int open_unnamed(const char *folder, mode_t mode) {
#ifdef O_TMPFILE
    if (access(OPEN_FILES, X_OK) == 0)
        return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
    (void)folder, (void)mode;
    return -1;
}

/* Makes `path` a name of the open file, or if none is open, of a new one with that `mode`. */
static bool claim_name(staged_file *self, const char *path, mode_t mode) {
    if (self->descriptor < 0) {
        self->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        return self->descriptor >= 0;
    }
#ifdef O_TMPFILE
    char open_file[sizeof OPEN_FILES + 16];
    snprintf(open_file, sizeof open_file, OPEN_FILES "/%d", self->descriptor);
    return linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
#else
    return false; /* no file is then without a name */
#endif
}

static fftgen_status take_hidden_name(staged_file *self, mode_t mode) {
    static atomic_uint serial;
    fftgen_status status = FFTGEN_OK;
    while (self->hidden.length == 0 && status == FFTGEN_OK) {
        text name = {0};
        path_split(text_string(&self->path), &name);
        text_printf(&name, "/" HIDDEN_PREFIX "%ld-%u", (long)getpid(),
                    atomic_fetch_add(&serial, 1));
        if (!name.failed && claim_name(self, text_string(&name), mode)) {
            self->hidden = name;
            break;
        }
        if (name.failed)
            status = error_no_memory();
        else if (errno != EEXIST)
            status = write_failure(self);
        text_free(&name);
    }
    return status;
}

/* Only root may give a file away, and others only to a group of their own. If the group cannot be
 * kept, the new one gets no more than everybody has. A file system without permissions refuses all
 * of this, which does no harm. */
static void copy_permissions(int descriptor, const struct stat *old) {
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= S_IRWXU | S_IRWXO | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode);
}

fftgen_status staged_check_place(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FFTGEN_OK;
    if (!S_ISREG(facts.st_mode))
        return error_set(FFTGEN_IO_ERROR, "cannot write %s: it is not a regular file", path);
    return access(path, W_OK) == 0 ? FFTGEN_OK : path_failure("write", path);
}

fftgen_status staged_open(const char *path, staged_file *self) {
    *self = (staged_file){.descriptor = -1};
    struct stat old;
    bool replaces = stat(path, &old) == 0;
    mode_t mode = replaces ? 0600 : 0666;
    text folder = {0};
    path_split(path, &folder);
    text_printf(&self->path, "%s", path);
    bool has_memory = !folder.failed && !self->path.failed;
    if (has_memory)
        self->descriptor = open_unnamed(text_string(&folder), mode);
    text_free(&folder);
    if (!has_memory)
        return error_no_memory();
    if (self->descriptor < 0)
        TRY(take_hidden_name(self, mode));
    flock(self->descriptor, LOCK_EX);
    if (replaces)
        copy_permissions(self->descriptor, &old);
    return FFTGEN_OK;
}

fftgen_status staged_write(staged_file *self, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t count = write(self->descriptor, (const char *)data + done, bytes - done);
        if (count < 0 && errno != EINTR)
            return write_failure(self);
        if (count > 0)
            done += (size_t)count;
    }
    return FFTGEN_OK;
}

fftgen_status staged_sync(staged_file *self) {
    return fsync(self->descriptor) == 0 ? FFTGEN_OK : write_failure(self);
}

fftgen_status staged_detach(staged_file *self) {
    TRY(take_hidden_name(self, 0));
    int outcome = close(self->descriptor);
    self->descriptor = -1;
    return outcome == 0 ? FFTGEN_OK : write_failure(self);
}

fftgen_status staged_rename(staged_file *self) {
    TRY(take_hidden_name(self, 0));
    if (rename(text_string(&self->hidden), text_string(&self->path)) != 0)
        return write_failure(self);
    text_free(&self->hidden);
    return FFTGEN_OK;
}

void staged_close(staged_file *self) {
    if (self->hidden.length > 0)
        unlink(text_string(&self->hidden));
    if (self->descriptor >= 0)
        close(self->descriptor);
    self->descriptor = -1;
    text_free(&self->hidden);
    text_free(&self->path);
}

static bool is_hidden_name(const char *name) {
    if (strncmp(name, HIDDEN_PREFIX, strlen(HIDDEN_PREFIX)) != 0)
        return false;
    const char *numbers = name + strlen(HIDDEN_PREFIX);
    return strchr(numbers, '-') && strspn(numbers, "0123456789-") == strlen(numbers);
}

/* An empty file may be one that its writer is just about to lock. */
static bool is_abandoned(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat facts;
    bool has_no_writer = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
                         facts.st_size > 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    close(descriptor);
    return has_no_writer;
}

void staged_sweep(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *file = readdir(listing); file; file = readdir(listing)) {
        char path[PATH_MAX];
        if (is_hidden_name(file->d_name) && path_join(folder, file->d_name, path, sizeof path) &&
            is_abandoned(path))
            unlink(path);
    }
    closedir(listing);
}

void staged_sweep_if_free(const char *folder) {
    int lock = folder_lock(folder, FOLDER_TO_WRITE_IF_FREE);
    if (lock >= 0)
        staged_sweep(folder);
    folder_unlock(lock);
}

fftgen_status file_write(const char *path, const void *data, size_t bytes) {
    staged_file file;
    fftgen_status status = staged_open(path, &file);
    if (status == FFTGEN_OK)
        status = staged_write(&file, data, bytes);
    if (status == FFTGEN_OK)
        status = staged_rename(&file);
    staged_close(&file);
    return status;
}
