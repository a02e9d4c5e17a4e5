/* Loading shared libraries. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for dladdr */
#endif
#include "runtime/library.h"

#include <string.h>

#include "format/support/system.h"

static fftgen_status find_functions(const library *self, void *handle) {
    char *pointer = self->pointers;
    for (const char *name = self->functions; *name; name += strlen(name) + 1) {
        void *function = dlsym(handle, name);
        if (!function)
            return error_set(FFTGEN_NO_DEVICE, "%s is too old: it lacks %s", self->title, name);
        memcpy(pointer, &function, sizeof function);
        pointer += sizeof function;
    }
    return FFTGEN_OK;
}

static fftgen_status open_first(library *self) {
    for (const char *file = self->files; *file; file += strlen(file) + 1) {
        void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
        if (!handle && file == self->files)
            error_record("%s is not installed (%s)", self->title, dlerror());
        if (!handle)
            continue;
        bool is_admitted = !self->admit || self->admit(file, handle) == FFTGEN_OK;
        if (is_admitted && find_functions(self, handle) == FFTGEN_OK) {
            self->handle = handle;
            return FFTGEN_OK;
        }
        dlclose(handle);
    }
    return FFTGEN_NO_DEVICE;
}

fftgen_status library_load(library *self) {
    pthread_mutex_lock(&self->lock);
    fftgen_status status = self->handle ? FFTGEN_OK : open_first(self);
    pthread_mutex_unlock(&self->lock);
    return status;
}

const char *library_path(void *handle, const char *function) {
    Dl_info place;
    void *address = dlsym(handle, function);
    return address && dladdr(address, &place) ? place.dli_fname : "";
}
