/* Shared libraries that are loaded on first use, so that one binary runs where they are missing.
 *
 * A back end lists its functions in a macro `LIST(X)`, and gets a structure of pointers from
 * LIST(LIBRARY_POINTER) and their names from LIST(LIBRARY_NAME). A header's own macros, which
 * rename functions to their current versions, apply to both. */
#ifndef FFTGEN_RUNTIME_LIBRARY_H
#define FFTGEN_RUNTIME_LIBRARY_H

#include "format/support/error.h"

#include <pthread.h>
#include <stdbool.h>

#define LIBRARY_POINTER(function) __typeof__(function) *function; /* NOLINT(bugprone-macro-*) */
#define LIBRARY_QUOTE(function) #function "\0"
#define LIBRARY_NAME(function) LIBRARY_QUOTE(function)

typedef struct {
    const char *title;
    const char *files;     /* to try in order; each ends in a 0, and so does the list */
    const char *functions; /* likewise */
    void *pointers;
    /* If set, it sees each file that opens, and may refuse it so that the next is tried. */
    fftgen_status (*admit)(const char *file, void *handle);
    pthread_mutex_t lock;
    void *handle;
} library;

/* Loads it unless that is done, and never unloads it. Fails with FFTGEN_NO_DEVICE. */
fftgen_status library_load(library *self);
/* The file of a loaded library that has this function, or "". */
const char *library_path(void *handle, const char *function);

#endif
