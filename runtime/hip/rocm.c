/* Choosing a release of ROCm, and compiling with its hiprtc. */
#include "runtime/hip/rocm.h"

#include "runtime/backend.h"
#include "runtime/cache.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NEWEST_RELEASE 7
#define OLDEST_RELEASE 6

/* The release of the runtime that the process has already, or 0. Another release would not know
 * the program's streams and memory. */
static int loaded_release(void) {
    for (int release = NEWEST_RELEASE; release >= OLDEST_RELEASE; release--) {
        char file[32];
        snprintf(file, sizeof file, "libamdhip64.so.%d", release);
        void *handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
        if (handle) {
            dlclose(handle);
            return release;
        }
    }
    return 0;
}

static void list_files(rocm_library *self) {
    const char *named = getenv("ROCM_PATH");
    const char *root = named && *named ? named : "/opt/rocm";
    int loaded = loaded_release();
    char *end = self->files;
    for (int release = NEWEST_RELEASE; release >= OLDEST_RELEASE; release--) {
        if (loaded && release != loaded)
            continue;
        end += 1 + sprintf(end, "%s.so.%d", self->stem, release);
        end += 1 + sprintf(end, "%.1900s/lib/%s.so.%d", root, self->stem, release);
    }
    *end = '\0';
    self->library.files = self->files;
}

fftgen_status rocm_load(rocm_library *self) {
    pthread_mutex_lock(&self->library.lock);
    if (!self->library.handle)
        list_files(self);
    pthread_mutex_unlock(&self->library.lock);
    return library_load(&self->library);
}

/* Those that return a number give 0 on success. */
typedef struct hiprtc_program *hiprtc_program;
static struct {
    int (*create)(hiprtc_program *, const char *, const char *, int, const char **, const char **);
    int (*destroy)(hiprtc_program *);
    int (*compile)(hiprtc_program, int, const char **);
    int (*get_log_size)(hiprtc_program, size_t *);
    int (*get_log)(hiprtc_program, char *);
    int (*get_code_size)(hiprtc_program, size_t *);
    int (*get_code)(hiprtc_program, char *);
    const char *(*describe)(int);
} hiprtc;

static rocm_library compiler = {
    .stem = "libhiprtc",
    .library = {.title = "hiprtc, ROCm's compiler library,",
                .functions = "hiprtcCreateProgram\0hiprtcDestroyProgram\0hiprtcCompileProgram\0"
                             "hiprtcGetProgramLogSize\0hiprtcGetProgramLog\0hiprtcGetCodeSize\0"
                             "hiprtcGetCode\0hiprtcGetErrorString\0",
                .pointers = &hiprtc,
                .lock = PTHREAD_MUTEX_INITIALIZER}};

static fftgen_status check(int result) {
    if (result == 0)
        return FFTGEN_OK;
    return error_set(FFTGEN_DEVICE_ERROR, "hiprtc failed: %s", hiprtc.describe(result));
}

/* Appends the log or the code. */
static fftgen_status fetch(hiprtc_program program, int (*get_size)(hiprtc_program, size_t *),
                           int (*get)(hiprtc_program, char *), text *out) {
    size_t bytes = 0;
    TRY(check(get_size(program, &bytes)));
    char *data = malloc(bytes + 1);
    if (!data)
        return error_no_memory();
    fftgen_status status = check(get(program, data));
    if (status == FFTGEN_OK)
        text_append(out, data, bytes);
    free(data);
    return out->failed ? error_no_memory() : status;
}

static fftgen_status build(hiprtc_program program, const char *architecture, text *code) {
    char target[300];
    snprintf(target, sizeof target, "--offload-arch=%s", architecture);
    const char *options[] = {target, "-O3"};
    int result = hiprtc.compile(program, COUNT_OF(options), options);
    if (result == 0)
        return fetch(program, hiprtc.get_code_size, hiprtc.get_code, code);
    text log = {0};
    (void)fetch(program, hiprtc.get_log_size, hiprtc.get_log, &log);
    fftgen_status status = check(result);
    error_record("%s: %s", fftgen_error(), first_error_in(text_string(&log)));
    text_free(&log);
    return status;
}

static fftgen_status compile(const char *name, const char *source, const char *architecture,
                             text *code) {
    hiprtc_program program = NULL;
    TRY(check(hiprtc.create(&program, source, name, 0, NULL, NULL)));
    fftgen_status status = build(program, architecture, code);
    hiprtc.destroy(&program);
    return status;
}

fftgen_status hip_compile(const char *name, const char *source, const char *architecture,
                          const char *cache, text *code) {
    if (rocm_load(&compiler) != FFTGEN_OK)
        return FFTGEN_UNSUPPORTED;
    text key = {0};
    const char *path = library_path(compiler.library.handle, "hiprtcCompileProgram");
    bool has_key = cache && cache_print_key(path, architecture, source, &key);
    fftgen_status status = FFTGEN_OK;
    if (!has_key || !cache_find(cache, &key, code)) {
        status = compile(name, source, architecture, code);
        if (status == FFTGEN_OK && has_key)
            cache_store(cache, &key, code->data, code->length);
    }
    text_free(&key);
    return status;
}
