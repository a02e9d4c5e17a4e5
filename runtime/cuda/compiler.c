/* Choosing an NVRTC, and compiling with it. A machine may have several: each release drops old
 * architectures, and a driver takes no cubin from a later major release than its own.
 *
 * A cubin's key in the cache names the compiler by its file's path, size and date. The cache also
 * remembers that path, so a later process can make the key without loading NVRTC. */
#include "runtime/cuda/compiler.h"

#include "runtime/cache.h"
#include "runtime/library.h"

#include <cuda.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

#define MOST_ARCHITECTURES 256
#define PATH_VARIABLE "FFTGEN_NVRTC_PATH"
#define MOST_FOLDERS 6 /* of that variable's; the loader's path and the toolkit's folder follow */

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetErrorString)     \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)         \
    X(nvrtcVersion) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) X(nvrtcGetPTXSize)      \
    X(nvrtcGetPTX)
/* clang-format on */

typedef struct {
    library library;
    char files[PATH_MAX + 1]; /* a list of one, so a second 0 ends it */
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } api;
} compiler;

static const char *path_of(void *handle) {
    return library_path(handle, "nvrtcCompileProgram");
}

/* NVRTC opens its library of built-in functions by name alone, which fails outside the loader's
 * path unless that library is loaded already. So this loads the one that lies beside it. */
static fftgen_status load_builtins(const char *file, void *handle) {
    (void)file;
    __typeof__(nvrtcVersion) *get_version = NULL;
    *(void **)&get_version = dlsym(handle, "nvrtcVersion");
    const char *own = path_of(handle);
    const char *slash = strrchr(own, '/');
    int major = 0;
    int minor = 0;
    if (!slash || !get_version || get_version(&major, &minor) != NVRTC_SUCCESS)
        return FFTGEN_OK;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/" SYSTEM_NVRTC_BUILTINS, (int)(slash - own), own, major,
             minor);
    dlopen(path, RTLD_NOW | RTLD_LOCAL); /* if it is elsewhere, NVRTC may still find it */
    return FFTGEN_OK;
}

static const char *const file_names[] = {SYSTEM_NVRTC};
static compiler compilers[(MOST_FOLDERS + 2) * COUNT_OF(file_names)];
static size_t compiler_count;
static compiler *only_compiler; /* set by nvrtc_use_only */

/* With a `folder` of no length, the loader searches for the file. */
static compiler *add_compiler(const char *folder, size_t length, const char *file) {
    compiler *self = &compilers[compiler_count++];
    snprintf(self->files, sizeof self->files - 1, "%.*s%s%s", (int)length, folder,
             length ? "/" : "", file);
    self->library = (library){.title = "NVRTC, the CUDA toolkit's compiler library,",
                              .files = self->files,
                              .functions = FUNCTIONS(LIBRARY_NAME),
                              .pointers = &self->api,
                              .admit = load_builtins};
    pthread_mutex_init(&self->library.lock, NULL);
    return self;
}

static void add_folder(const char *folder, size_t length) {
    for (size_t i = 0; i < COUNT_OF(file_names); i++)
        add_compiler(folder, length, file_names[i]);
}

/* In order of preference. Each is loaded only if those before it do not suit. */
static void list_compilers(void) {
    const char *rest = getenv(PATH_VARIABLE);
    for (int folders = 0; rest && *rest && folders < MOST_FOLDERS;) {
        size_t length = strcspn(rest, SYSTEM_LIST_SEPARATOR);
        if (length > 0) {
            add_folder(rest, length);
            folders++;
        }
        rest += length + (rest[length] != '\0');
    }
    add_folder("", 0);
    add_folder(CUDA_LIBDIR, strlen(CUDA_LIBDIR));
}

/* The major release of CUDA that this machine's driver is for, or INT_MAX if there is no driver.
 * Asking does not start the driver. */
static int driver_release(void) {
    static __typeof__(cuDriverGetVersion) *get_version;
    static library driver = {.title = "the CUDA driver",
                             .files = SYSTEM_CUDA_DRIVER,
                             .functions = LIBRARY_NAME(cuDriverGetVersion),
                             .pointers = &get_version,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    int version = 0;
    if (library_load(&driver) != FFTGEN_OK || get_version(&version) != CUDA_SUCCESS || !version)
        return INT_MAX;
    return version / 1000;
}

/* A hundred times the major release plus the minor one, or 0 if it does not say. */
static int version_of(const compiler *self) {
    int major = 0;
    int minor = 0;
    return self->api.nvrtcVersion(&major, &minor) == NVRTC_SUCCESS ? 100 * major + minor : 0;
}

static bool suits_driver(const compiler *self) {
    return version_of(self) / 100 <= driver_release();
}

static fftgen_status check(const compiler *self, nvrtcResult result) {
    if (result == NVRTC_SUCCESS)
        return FFTGEN_OK;
    return error_set(result == NVRTC_ERROR_OUT_OF_MEMORY ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "NVRTC failed: %s", self->api.nvrtcGetErrorString(result));
}

static fftgen_status check_architecture(const compiler *self, int architecture) {
    int known[MOST_ARCHITECTURES]; /* in ascending order */
    int count = 0;
    TRY(check(self, self->api.nvrtcGetNumSupportedArchs(&count)));
    if (count < 1 || count > MOST_ARCHITECTURES)
        return error_set(FFTGEN_DEVICE_ERROR, "NVRTC lists %d architectures", count);
    TRY(check(self, self->api.nvrtcGetSupportedArchs(known)));
    for (int i = 0; i < count; i++) {
        if (known[i] == architecture)
            return FFTGEN_OK;
    }
    const char *cure = "it knows no such architecture";
    if (architecture < known[0])
        cure = "that architecture needs an earlier release of NVRTC";
    else if (architecture > known[count - 1])
        cure = "that architecture needs a later release of NVRTC";
    int version = version_of(self);
    return error_set(FFTGEN_UNSUPPORTED, "NVRTC %d.%d cannot compile for sm_%d: %s", version / 100,
                     version % 100, architecture, cure);
}

/* Takes the first NVRTC that knows the architecture and suits the driver. Failing that, it takes
 * one that is too new for the driver, whose cubins may be meant for another machine. */
static fftgen_status choose(int architecture, const compiler **chosen) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char reason[512] = "NVRTC, the CUDA toolkit's compiler library, is not installed: put the "
                       "folder of its release 12 or 13 in " PATH_VARIABLE ", or for the Python "
                       "package install the extra fftgen[cu12] or fftgen[cu13]";
    *chosen = only_compiler;
    if (only_compiler)
        return FFTGEN_OK;
    pthread_once(&once, list_compilers);
    for (size_t i = 0; i < compiler_count; i++) {
        compiler *each = &compilers[i];
        if (library_load(&each->library) != FFTGEN_OK)
            continue;
        if (check_architecture(each, architecture) != FFTGEN_OK) {
            snprintf(reason, sizeof reason, "%s", fftgen_error());
        } else if (suits_driver(each)) {
            *chosen = each;
            break;
        } else if (!*chosen) {
            *chosen = each;
        }
    }
    return *chosen ? FFTGEN_OK : error_set(FFTGEN_UNSUPPORTED, "%s", reason);
}

static fftgen_status build(const compiler *self, nvrtcProgram program, int architecture,
                           kernel_usage *usage) {
    char target[48];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    /* From C++14 on it tries to evaluate each `const` real as a constant, which can take a third of
     * its time. The last two options are for 12.9 and later: one skips declarations that no kernel
     * uses, and one turns off a cache that starts the driver and loses the report. */
    const char *options[] = {target, "--ptxas-options=-v", "--std=c++11", "--minimal",
                             "--no-cache"};
    int major = 0;
    int minor = 0;
    TRY(check(self, self->api.nvrtcVersion(&major, &minor)));
    int count = (int)COUNT_OF(options) - (100 * major + minor >= 1209 ? 0 : 2);
    nvrtcResult result = self->api.nvrtcCompileProgram(program, count, options);
    size_t bytes = 0;
    TRY(check(self, self->api.nvrtcGetProgramLogSize(program, &bytes)));
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return error_no_memory();
    self->api.nvrtcGetProgramLog(program, log);
    if (usage)
        *usage = usage_from_ptxas(log);
    fftgen_status status = check(self, result);
    if (status != FFTGEN_OK)
        error_record("%s: %s", fftgen_error(), first_error_in(log));
    free(log);
    return result == NVRTC_ERROR_INVALID_OPTION ? FFTGEN_UNSUPPORTED : status;
}

static fftgen_status extract(const compiler *self, nvrtcProgram program, bool is_ptx, text *cubin) {
    size_t bytes = 0;
    TRY(check(self,
              (is_ptx ? self->api.nvrtcGetPTXSize : self->api.nvrtcGetCUBINSize)(program, &bytes)));
    char *data = malloc(bytes + 1);
    if (!data)
        return error_no_memory();
    fftgen_status status =
        check(self, (is_ptx ? self->api.nvrtcGetPTX : self->api.nvrtcGetCUBIN)(program, data));
    if (status == FFTGEN_OK)
        text_append(cubin, data, bytes);
    free(data);
    return cubin->failed ? error_no_memory() : status;
}

/* What to compile. */
typedef struct {
    const char *name;
    const char *source;
    int architecture;
    bool is_ptx;
} unit;

static fftgen_status compile(const compiler *self, const unit *kernel, text *cubin,
                             kernel_usage *usage) {
    nvrtcProgram program = NULL;
    TRY(check(self,
              self->api.nvrtcCreateProgram(&program, kernel->source, kernel->name, 0, NULL, NULL)));
    fftgen_status status = build(self, program, kernel->architecture, usage);
    if (status == FFTGEN_OK)
        status = extract(self, program, kernel->is_ptx, cubin);
    self->api.nvrtcDestroyProgram(&program);
    return status;
}

/* The compiler's path is remembered for as long as all that steers its choice stays the same. */
static void print_path_key(int architecture, text *key) {
    const char *named = getenv(PATH_VARIABLE);
    const char *search = getenv("LD_LIBRARY_PATH");
    struct stat index = {0};
    stat("/etc/ld.so.cache", &index);
    text_printf(key, "the path of NVRTC for sm_%d and CUDA %d\n%s\n%s\n%s\n%lld", architecture,
                driver_release(), named ? named : "", search ? search : "", CUDA_LIBDIR,
                (long long)index.st_mtime);
}

/* False if there is no file at the compiler's path. */
static bool print_cubin_key(const char *path, const unit *kernel, text *key) {
    char architecture[32];
    snprintf(architecture, sizeof architecture, "%s_%d", kernel->is_ptx ? "compute" : "sm",
             kernel->architecture);
    return cache_print_key(path, architecture, kernel->source, key);
}

static bool recall(const char *cache, const unit *kernel, text *cubin) {
    text path_key = {0};
    text path = {0};
    text key = {0};
    print_path_key(kernel->architecture, &path_key);
    bool is_hit = cache_find(cache, &path_key, &path) && print_cubin_key(path.data, kernel, &key) &&
                  cache_find(cache, &key, cubin);
    text_free(&path_key);
    text_free(&path);
    text_free(&key);
    return is_hit;
}

static void remember(const char *cache, const char *path, const unit *kernel, const text *cubin) {
    text path_key = {0};
    text known_path = {0};
    text key = {0};
    if (print_cubin_key(path, kernel, &key)) {
        cache_store(cache, &key, cubin->data, cubin->length);
        print_path_key(kernel->architecture, &path_key);
        if (!cache_find(cache, &path_key, &known_path) || strcmp(path, known_path.data) != 0)
            cache_store(cache, &path_key, path, strlen(path));
    }
    text_free(&path_key);
    text_free(&known_path);
    text_free(&key);
}

static fftgen_status compile_cached(unit kernel, const char *cache, text *cubin,
                                    kernel_usage *usage) {
    bool uses_cache = cache && !usage;
    if (uses_cache && recall(cache, &kernel, cubin))
        return FFTGEN_OK;
    const compiler *chosen = NULL;
    TRY(choose(kernel.architecture, &chosen));
    TRY(compile(chosen, &kernel, cubin, usage));
    /* An NVRTC that is too new for the driver is not remembered, or a later process with a suitable
     * one would find its cubins, and fail to load them. */
    if (uses_cache && suits_driver(chosen))
        remember(cache, path_of(chosen->library.handle), &kernel, cubin);
    return FFTGEN_OK;
}

fftgen_status nvrtc_compile(const char *name, const char *source, int architecture,
                            const char *cache, text *cubin, kernel_usage *usage) {
    return compile_cached((unit){name, source, architecture, false}, cache, cubin, usage);
}

fftgen_status nvrtc_compile_to_ptx(const char *name, const char *source, int architecture,
                                   const char *cache, text *ptx) {
    return compile_cached((unit){name, source, architecture, true}, cache, ptx, NULL);
}

const char *nvrtc_path(int architecture) {
    const compiler *chosen = NULL;
    return choose(architecture, &chosen) == FFTGEN_OK ? path_of(chosen->library.handle) : NULL;
}

fftgen_status nvrtc_use_only(const char *path) {
    compiler *named = add_compiler("", 0, path);
    TRY(library_load(&named->library));
    only_compiler = named;
    return FFTGEN_OK;
}
