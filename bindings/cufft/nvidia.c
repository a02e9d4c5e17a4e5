/* Finds NVIDIA's library. Its name would only lead back here, so it is opened by its path, which is
 * sought where the loader would have looked for the program. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for dlinfo and dl_iterate_phdr */
#endif
#include "bindings/cufft/nvidia.h"

#include "bindings/cufft/report.h"
#include "format/support/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cufft_functions nvidia;

/* NULL unless the file is a cuFFT other than fftgen's. */
static void *open_file(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library && (!dlsym(library, "cufftCreate") || dlsym(library, "fftgen_cufft_release"))) {
        dlclose(library);
        return NULL;
    }
    return library;
}

static void *open_in(const char *folder, const char *subfolder, const char *name) {
    char path[PATH_MAX];
    if (!folder || snprintf(path, sizeof path, "%s/%s/%s", folder, subfolder, name) >= PATH_MAX)
        return NULL;
    return access(path, R_OK) == 0 ? open_file(path) : NULL;
}

/* The paths of the loaded files, each ending in a 0. The program's own is empty. */
typedef struct {
    char *paths;
    size_t bytes;
} loaded_files;

static int add_path(struct dl_phdr_info *file, size_t size, void *stream) {
    (void)size;
    fwrite(file->dlpi_name, 1, strlen(file->dlpi_name) + 1, stream);
    return 0;
}

/* They are copied, since nothing may be opened while the loader's list is being walked. */
static loaded_files list_loaded_files(void) {
    loaded_files list = {0};
    FILE *stream = open_memstream(&list.paths, &list.bytes);
    if (stream) {
        dl_iterate_phdr(add_path, stream);
        fclose(stream);
    }
    return list;
}

static bool is_named(const char *path, const char *start) {
    const char *slash = strrchr(path, '/');
    return slash && strncmp(slash + 1, start, strlen(start)) == 0;
}

/* The ways in which a loaded file may lead to the library `name`. */
typedef void *lead(const char *path, const char *name);

static void *open_itself(const char *path, const char *name) {
    return is_named(path, name) ? open_file(path) : NULL;
}

/* The file's RPATH, LD_LIBRARY_PATH, its RUNPATH, and the system's folders. */
static void *open_on_search_path(const char *path, const char *name) {
    void *file = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    Dl_serinfo size = {0};
    Dl_serinfo *folders = NULL;
    void *library = NULL;
    if (file && dlinfo(file, RTLD_DI_SERINFOSIZE, &size) == 0)
        folders = calloc(1, sizeof size + size.dls_size);
    if (folders) {
        *folders = size;
        unsigned count = dlinfo(file, RTLD_DI_SERINFO, folders) == 0 ? folders->dls_cnt : 0;
        for (unsigned i = 0; i < count && !library; i++)
            library = open_in(folders->dls_serpath[i].dls_name, ".", name);
    }
    free(folders);
    if (file)
        dlclose(file);
    return library;
}

/* A toolkit keeps its libraries together. The Python packages of CUDA 12 have a folder each. */
static void *open_beside_toolkit(const char *path, const char *name) {
    if (!is_named(path, "libcudart.so") && !is_named(path, "libnvJitLink.so") &&
        !is_named(path, "libnvrtc.so"))
        return NULL;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    void *library = open_in(folder, ".", name);
    return library ? library : open_in(folder, "../../cufft/lib", name);
}

static void *open_from_loaded_files(const char *name) {
    static lead *const leads[] = {open_itself, open_beside_toolkit, open_on_search_path};
    loaded_files list = list_loaded_files();
    void *library = NULL;
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        for (size_t at = 0; at < list.bytes && !library; at += strlen(list.paths + at) + 1)
            library = leads[i](list.paths + at, name);
    }
    free(list.paths);
    return library;
}

static void *open_by_name(const char *name) {
    const char *toolkits[] = {setting("CUDA_HOME"), setting("CUDA_PATH"), "/usr/local/cuda"};
    void *library = open_from_loaded_files(name);
    for (size_t i = 0; i < COUNT_OF(toolkits) && !library; i++)
        library = open_in(toolkits[i], "lib64", name);
    return library;
}

static void *open_library(void) {
    const char *chosen = setting(FFTGEN_CUFFT_NVIDIA);
    if (chosen && strcmp(chosen, "none") == 0)
        return NULL;
    if (chosen) {
        void *library = open_file(chosen);
        if (!library)
            report_warning(NULL, FFTGEN_CUFFT_NVIDIA " does not name a cuFFT that can be loaded");
        return library;
    }
    char name[32];
    snprintf(name, sizeof name, "libcufft.so.%d", fftgen_cufft_release / 1000);
    void *library = open_by_name(name);
    /* A program that asks for the plain name gets this file, whichever release it has. */
    return library ? library : open_by_name("libcufft.so");
}

#define FIND(name, ...) *(void **)&found.name = dlsym(library, #name);

bool nvidia_load(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool is_loaded;
    /* The lock is not held while the loader works, since a constructor may be calling us. */
    void *library = is_loaded ? NULL : open_library();
    if (!library)
        return is_loaded;
    cufft_functions found;
    CUFFT_FUNCTIONS(FIND)
    pthread_mutex_lock(&lock);
    if (!is_loaded)
        nvidia = found;
    is_loaded = true;
    pthread_mutex_unlock(&lock);
    return true;
}
