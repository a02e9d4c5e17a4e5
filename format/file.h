/* Whole files and folders. Failures are FFTGEN_IO_ERROR, and name the path and the cause. */
#ifndef FFTGEN_FILE_H
#define FFTGEN_FILE_H

#include "format/text.h"

#define FILE_MOST_BYTES ((size_t)256 << 20)

/* Appends the file's bytes. `content` is the caller's to free, also after a failure. A file of over
 * FILE_MOST_BYTES is FFTGEN_BAD_FILE. */
fftgen_status file_read(const char *path, text *content);
/* The same with another limit. */
fftgen_status file_read_at_most(const char *path, size_t most, text *content);
/* The same for a path that the user did not name: it refuses a pipe or a
 * device, which might never end. */
fftgen_status file_read_regular(const char *path, size_t most, text *content);
/* Writes beside `path` and renames, so a reader sees the old content or the new. */
fftgen_status file_write(const char *path, const void *data, size_t bytes);
/* The first half of file_write: makes a new hidden file beside `path`, and appends its path. */
fftgen_status file_stage(const char *path, const void *data, size_t bytes, text *staged);
/* True for anything at `path`: a file, a folder or a link. */
bool file_exists(const char *path);
/* Makes a folder and its missing parents. */
fftgen_status folder_make(const char *path);
/* Makes the folder that will hold the file `path`. */
fftgen_status folder_make_parent(const char *path);

typedef enum { FOLDER_CACHE, FOLDER_DATA } folder_kind;

/* Appends fftgen's XDG folder, such as ~/.cache/fftgen, without making it. False if the
 * environment names neither that folder nor a home. */
bool folder_of_user(folder_kind kind, text *path);

#endif
