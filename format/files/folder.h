/* Folders: making, locking and syncing them. Failures are FFTGEN_IO_ERROR, and name the path and
 * the cause. */
#ifndef FFTGEN_FORMAT_FILES_FOLDER_H
#define FFTGEN_FORMAT_FILES_FOLDER_H

#include "format/files/file.h"

/* Appends the folder that holds the file `path`, and returns the file's name within `path`. */
const char *path_split(const char *path, text *folder);

/* Puts the path of a folder's file in `path`, and returns false if that is too short. */
bool path_join(const char *folder, const char *name, char *path, size_t bytes);

/* Makes a folder and its missing parents, with the permissions that the umask leaves. */
fftgen_status folder_make(const char *path);
/* The same, for the owner alone, as the XDG specification asks of a cache and of a user's data. */
fftgen_status folder_make_private(const char *path);
/* Waits until the folder's list of names is on the disk. */
fftgen_status folder_sync(const char *path);

typedef enum {
    FOLDER_TO_READ,         /* waits for a writer; readers share the lock */
    FOLDER_TO_WRITE,        /* waits for everyone */
    FOLDER_TO_WRITE_IF_FREE /* never waits */
} folder_use;

/* Locks the folder itself, so that no lock file is left behind. Threads exclude each other as
 * processes do. Returns -1 if the folder cannot be opened, is not free, or is on a file system that
 * takes no such locks. */
int folder_lock(const char *path, folder_use use);
/* Does nothing with -1. */
void folder_unlock(int lock);

typedef enum { FOLDER_CACHE, FOLDER_DATA } folder_kind;

/* Appends fftgen's XDG folder, such as ~/.cache/fftgen, without making it. False if the
 * environment names neither that folder nor a home. */
bool folder_of_user(folder_kind kind, text *path);

#endif
