/* Compiling with NVRTC. A cubin's key names the compiler by its file's path, size and date. The
 * cache also remembers that path, so a later process can make the key without loading NVRTC. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */

#include "runtime/cuda_compiler.h"

#include "runtime/cache.h"
#include "runtime/library.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetErrorString)     \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)         \
    X(nvrtcVersion)
/* clang-format on */

static struct { FUNCTIONS(LIBRARY_POINTER) } api;

static library compiler = {.title = "NVRTC, the CUDA toolkit's compiler library,",
                           .files = "libnvrtc.so.13\0libnvrtc.so.12\0libnvrtc.so\0" CUDA_LIBDIR
                                    "/libnvrtc.so\0",
                           .functions = FUNCTIONS(LIBRARY_NAME),
                           .pointers = &api,
                           .lock = PTHREAD_MUTEX_INITIALIZER};

static fftgen_status check(nvrtcResult result) {
    if (result == NVRTC_SUCCESS)
        return FFTGEN_OK;
    return error_set(result == NVRTC_ERROR_OUT_OF_MEMORY ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "NVRTC failed: %s", api.nvrtcGetErrorString(result));
}

static fftgen_status build(nvrtcProgram program, const char *target, kernel_usage *usage) {
    /* From 12.9 on it has a cache of its own, which starts the driver and loses the report. */
    const char *options[] = {target, "--ptxas-options=-v", "--no-cache"};
    int major = 0;
    int minor = 0;
    TRY(check(api.nvrtcVersion(&major, &minor)));
    bool has_cache = 100 * major + minor >= 1209;
    nvrtcResult result = api.nvrtcCompileProgram(program, has_cache ? 3 : 2, options);
    size_t bytes = 0;
    TRY(check(api.nvrtcGetProgramLogSize(program, &bytes)));
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return error_no_memory();
    api.nvrtcGetProgramLog(program, log);
    if (usage)
        *usage = usage_from_ptxas(log);
    fftgen_status status = check(result);
    if (status != FFTGEN_OK)
        error_record("%s: %s", fftgen_error(), first_error_in(log));
    free(log);
    return result == NVRTC_ERROR_INVALID_OPTION ? FFTGEN_UNSUPPORTED : status;
}

static fftgen_status extract(nvrtcProgram program, text *cubin) {
    size_t bytes = 0;
    TRY(check(api.nvrtcGetCUBINSize(program, &bytes)));
    char *data = malloc(bytes + 1);
    if (!data)
        return error_no_memory();
    fftgen_status status = check(api.nvrtcGetCUBIN(program, data));
    if (status == FFTGEN_OK)
        text_append(cubin, data, bytes);
    free(data);
    return cubin->failed ? error_no_memory() : status;
}

static fftgen_status compile(const char *name, const char *source, const char *target, text *cubin,
                             kernel_usage *usage) {
    if (library_load(&compiler) != FFTGEN_OK)
        return error_set(FFTGEN_UNSUPPORTED, "%s", fftgen_error());
    nvrtcProgram program = NULL;
    TRY(check(api.nvrtcCreateProgram(&program, source, name, 0, NULL, NULL)));
    fftgen_status status = build(program, target, usage);
    if (status == FFTGEN_OK)
        status = extract(program, cubin);
    api.nvrtcDestroyProgram(&program);
    return status;
}

/* The path is remembered for as long as what steers the dynamic loader stays the same. */
static void print_path_key(text *key) {
    const char *search = getenv("LD_LIBRARY_PATH");
    struct stat index = {0};
    stat("/etc/ld.so.cache", &index);
    text_printf(key, "the path of NVRTC\n%s\n%s\n%lld", search ? search : "", CUDA_LIBDIR,
                (long long)index.st_mtime);
}

static bool print_key(const char *path, const char *target, const char *source, text *key) {
    struct stat facts;
    key->length = 0;
    if (stat(path, &facts) != 0)
        return false;
    text_printf(key, "%s %lld %lld\n%s\n%s", path, (long long)facts.st_size,
                (long long)facts.st_mtime, target, source);
    return true;
}

static const char *loaded_path(void) {
    Dl_info place;
    void *function = dlsym(compiler.handle, "nvrtcCompileProgram");
    return function && dladdr(function, &place) ? place.dli_fname : "";
}

const char *nvrtc_path(void) {
    return library_load(&compiler) == FFTGEN_OK ? loaded_path() : NULL;
}

fftgen_status nvrtc_compile(const char *name, const char *source, int architecture,
                            const char *cache, text *cubin, kernel_usage *usage) {
    char target[48];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    if (!cache || usage)
        return compile(name, source, target, cubin, usage);
    text path_key = {0};
    text path = {0};
    text key = {0};
    print_path_key(&path_key);
    bool is_hit = cache_find(cache, &path_key, &path) &&
                  print_key(path.data, target, source, &key) && cache_find(cache, &key, cubin);
    fftgen_status status = is_hit ? FFTGEN_OK : compile(name, source, target, cubin, NULL);
    if (!is_hit && status == FFTGEN_OK && print_key(loaded_path(), target, source, &key)) {
        cache_store(cache, &key, cubin->data, cubin->length);
        if (strcmp(loaded_path(), text_string(&path)) != 0)
            cache_store(cache, &path_key, loaded_path(), strlen(loaded_path()));
    }
    text_free(&path_key);
    text_free(&path);
    text_free(&key);
    return status;
}
