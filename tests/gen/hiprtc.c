/* Generated HIP compiles with the real hiprtc, which needs no GPU, and keeps its values in
 * registers. */
#include "gen/device_function.h"
#include "gen/general/general.h"
#include "runtime/hip/rocm.h"
#include "tests/support/request.h"
#include "tests/support/tap.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#define RESERVE_BYTES 40

/* Between them these reach every stored type, method and kind of fusion. */
static const struct {
    const char *problem;
    const char *arch;
} cases[] = {
    {"c2c f32 2048", "gfx90a"},
    {"c2c f32 8192", "gfx942"},
    {"c2c f32 4096", "gfx1100"},
    {"c2c f64 1001 inverse planar in-place norm=ortho", "gfx90a"},
    {"c2c f64 4096", "gfx942"},
    {"c2c f32 1048576 batch=64", "gfx942"},
    {"c2c f32 509", "gfx1100"},
    {"c2c f64 257", "gfx90a"},
    {"c2c f16 64x16", "gfx942"},
    {"c2c bf16 60 batch=3x? in-strides=?,?,1", "gfx1100"},
    {"r2c f32 512 in-shape=400 in-type=i16 store=magnitude", "gfx942"},
    {"r2c f32 15x9 in-type=u8 out-type=f64", "gfx90a"},
    {"r2c f32 1080x1920 store=decibels", "gfx1100"},
    {"c2r f64 30 out-type=i8", "gfx942"},
    {"c2c f32 30 in-type=i4 out-type=i32", "gfx942"},
    {"dht,dst1 f64 6x7 in-type=i32 out-type=u16", "gfx90a"},
    {"c2c f64 6 in-type=bf16 out-type=f16", "gfx1100"},
    {"c2c f32 64 in-type=i4 out-type=i32", "gfx942"},
    {"r2c f32 64 in-type=u16 batch=1x9 store=power sum=batch", "gfx942"},
    {"dct2 f32 512", "gfx90a"},
    {"conv f32 1000000 filter=101", "gfx942"},
};

/* A code object's notes are MessagePack, where a small number is the one byte after its key. */
static bool is_at_most(const text *code, const char *key, int most) {
    size_t length = strlen(key);
    for (size_t at = 0; at + length < code->length; at++) {
        if (memcmp(code->data + at, key, length) == 0)
            return (unsigned char)code->data[at + length] <= most;
    }
    return false;
}

/* A kernel that keeps some of its many arguments in vector registers, as the general ones do, is
 * given a little memory in reserve. */
static bool spills(const text *code) {
    return !is_at_most(code, ".vgpr_spill_count", 0) ||
           !is_at_most(code, ".private_segment_fixed_size", RESERVE_BYTES);
}

static fftgen_status compile(const char *name, const char *source, const char *arch) {
    text code = {0};
    fftgen_status status = hip_compile(name, source, arch, NULL, &code);
    if (status == FFTGEN_OK && spills(&code))
        status = error_set(FFTGEN_WRONG_RESULT, "%s spills", name);
    text_free(&code);
    return status;
}

static fftgen_status compile_bundle(const fftgen_bundle *bundle, const char *arch) {
    int kernels = 0;
    for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next) {
        if (!strstr(entry->file.name, ".hip"))
            continue;
        /* A bundle's own copy of a file ends in a 0. */
        TRY(compile(entry->file.name, entry->file.data, arch));
        kernels++;
    }
    return kernels ? FFTGEN_OK : error_set(FFTGEN_WRONG_RESULT, "the bundle has no kernel");
}

static fftgen_status compile_generated(fftgen_status (*generate)(const generate_request *,
                                                                 fftgen_bundle *),
                                       const char *words, const char *arch) {
    test_request made;
    fftgen_bundle *bundle = NULL;
    TRY(bundle_create(&bundle));
    fftgen_status status = generate(request_make(&made, words, arch, NULL), bundle);
    if (status == FFTGEN_OK)
        status = compile_bundle(bundle, arch);
    fftgen_bundle_close(bundle);
    return status;
}

static fftgen_status compile_device_function(void) {
    test_request made;
    text source = {0};
    fftgen_status status = generate_device_function(
        request_make(&made, "c2c f32 120 batch=2", "hip", NULL), "my", &source);
    text_printf(&source, "extern \"C\" __global__ void caller(float2 *data) {\n"
                         "    __shared__ float2 shared[my_shared_elements];\n"
                         "    float2 values[my_points], *own = data + threadIdx.x * my_points;\n"
                         "    for (int j = 0; j < my_points; j++) values[j] = own[j];\n"
                         "    my_forward(values, shared, threadIdx.x);\n"
                         "    for (int j = 0; j < my_points; j++) own[j] = values[j];\n}\n");
    if (status == FFTGEN_OK)
        status = compile("caller", text_string(&source), "gfx942");
    text_free(&source);
    return status;
}

/* Compiles an empty kernel, and gives the number of entries in the cache and the first one's file.
 */
static size_t compile_into_cache(const char *arch, ino_t *first) {
    text code = {0};
    glob_t found = {0};
    struct stat facts = {0};
    tap_require(hip_compile("empty", "extern \"C\" __global__ void empty() {}", arch,
                            tap_scratch_path("cache"), &code));
    if (glob(tap_scratch_path("cache/*.kernel"), 0, NULL, &found) == 0)
        stat(found.gl_pathv[0], &facts);
    size_t count = found.gl_pathc;
    *first = facts.st_ino;
    globfree(&found);
    text_free(&code);
    return count;
}

static void test_cache(void) {
    ino_t cold = 0;
    ino_t warm = 0;
    tap_check(compile_into_cache("gfx942", &cold) == 1 &&
                  compile_into_cache("gfx942", &warm) == 1 && warm == cold,
              "a cached kernel is not compiled and stored again");
    tap_check(compile_into_cache("gfx90a", &warm) == 2, "another architecture is another entry");
}

/* With no GPU it must fail at hipInit, which shows that the library had every function. */
static void test_runtime(void) {
    fftgen_device *device = NULL;
    fftgen_status status = fftgen_device_open("hip", &device);
    if (!tap_check(status == FFTGEN_OK || strstr(fftgen_error(), "hipInit failed"),
                   "the real runtime loads"))
        tap_note("%s", fftgen_error());
    fftgen_device_close(device);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    fftgen_status status =
        compile("indexed",
                "extern \"C\" __global__ void indexed(int *i) {\n"
                "    volatile int many[512]; many[i[0]] = 1; i[0] = many[i[1]];\n}",
                "gfx942");
    if (status == FFTGEN_UNSUPPORTED) {
        tap_missing("rocm", fftgen_error(), "generated HIP compiles");
        return tap_finish();
    }
    tap_refused(status, FFTGEN_WRONG_RESULT, "spills", "a kernel that spills is noticed");
    tap_refused(compile("bad", "gibberish;", "gfx942"), FFTGEN_DEVICE_ERROR, "gibberish",
                "an error quotes the compiler");
    test_runtime();
    test_cache();
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        if (tap_in_shard(index))
            tap_ok(compile_generated(generate_bundle, cases[index].problem, cases[index].arch),
                   "%s compiles for %s", cases[index].problem, cases[index].arch);
    }
    tap_ok(compile_generated(general_add_family, "f32 1", "gfx942"), "the general kernels compile");
    tap_ok(compile_device_function(), "a device function compiles");
    return tap_finish();
}
