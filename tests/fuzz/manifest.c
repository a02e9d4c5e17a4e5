/* The target for manifests. It opens one, loads its plans on a device of host memory, and runs them
 * from host arrays of the exact size, so that the sanitizer sees any overrun. Its kernels only
 * touch the ends of what they are bound to. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/host_device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES 65536
#define MOST_FILES 32

static const char zeros[MOST_BYTES];

/* A handle is the address of `data`. */
typedef struct {
    int64_t bytes;
    char data[];
} block;

static block *block_of(void *handle) {
    return (block *)((char *)handle - offsetof(block, data));
}

static void touch(fftgen_buffer buffer, int64_t bytes) {
    const block *memory = block_of(buffer.handle);
    fuzz_require(buffer.offset >= 0 && bytes > 0 && bytes <= memory->bytes - buffer.offset,
                 "the device is kept inside its buffers");
}

static fftgen_status allocate(fftgen_device *device, int64_t bytes, void **handle) {
    (void)device;
    block *memory = bytes <= MOST_BYTES ? calloc(1, sizeof *memory + (size_t)bytes) : NULL;
    if (!memory)
        return error_no_memory();
    memory->bytes = bytes;
    *handle = memory->data;
    return FFTGEN_OK;
}

static void release(fftgen_device *device, void *handle) {
    (void)device;
    free(block_of(handle));
}

static fftgen_status inspect(fftgen_device *device, void *handle, int64_t *first, int64_t *end) {
    (void)device;
    *first = 0;
    *end = block_of(handle)->bytes;
    return FFTGEN_OK;
}

static fftgen_status compile(fftgen_device *device, const kernel_request *request, void **kernel,
                             kernel_usage *usage) {
    (void)request;
    *usage = (kernel_usage){0};
    return allocate(device, 1, kernel);
}

static fftgen_status dispatch(fftgen_device *device, void *stream, const kernel_call *call) {
    (void)device, (void)stream;
    for (int i = 0; i < call->buffer_count; i++)
        touch(call->buffers[i], call->buffers[i].bytes);
    return FFTGEN_OK;
}

static const backend host_backend = {.name = "host",
                                     .close = host_device_close,
                                     .wait = host_device_wait,
                                     .allocate = allocate,
                                     .release = release,
                                     .inspect = inspect,
                                     .write = host_device_write,
                                     .read = host_device_read,
                                     .compile = compile,
                                     .discard = release,
                                     .dispatch = dispatch,
                                     .clear = host_device_clear};

/* Memory for both planes of a side, or NULL if that is large. `origin` is its index 0. */
static char *make_side(const fftgen_plan *plan, const fftgen_launch *launch, fftgen_side side,
                       char **origin) {
    fftgen_layout layout = FFTGEN_LAYOUT_INIT;
    if (fftgen_problem_layout(fftgen_plan_problem(plan), launch, side, &layout) != FFTGEN_OK ||
        layout.end == 0 || layout.end - layout.first > MOST_BYTES)
        return NULL;
    char *memory = calloc((size_t)layout.planes, (size_t)(layout.end - layout.first));
    *origin = memory ? memory - layout.first : NULL;
    return memory;
}

static void run(const fftgen_plan *plan) {
    fftgen_extra extras[PLAN_EXTRAS + 1];
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    launch.extras = extras;
    while (fftgen_plan_extra(plan, launch.extra_count, &info) == FFTGEN_OK)
        extras[launch.extra_count++] =
            (fftgen_extra){info.name, 1, 1, {(void *)zeros, 0, sizeof zeros}};
    if (strstr(fftgen_plan_problem(plan), "signal=?"))
        extras[launch.extra_count++] = (fftgen_extra){.name = "signal", .integer = 100};
    char *in = NULL;
    char *out = NULL;
    char *input = make_side(plan, &launch, FFTGEN_INPUT, &in);
    char *output = make_side(plan, &launch, FFTGEN_OUTPUT, &out);
    if (input && output)
        fftgen_execute_host_with(plan, in, out, extras, launch.extra_count);
    free(input);
    free(output);
}

static void load(const fftgen_bundle *bundle, size_t index) {
    fftgen_device *device = calloc(1, sizeof *device);
    if (!device)
        return;
    device->profile = (fftgen_profile){.architecture = 90,
                                       .f64 = 1,
                                       .threads = 1024,
                                       .cluster = 8,
                                       .progress = 1,
                                       .shared_bytes = 1 << 20,
                                       .binding_bytes = MOST_BYTES / 4};
    device_start(device, &host_backend);
    const char *words = fftgen_bundle_problem(bundle, index, &device->profile.target);
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    fftgen_plan *plan = NULL;
    if (fftgen_plan_load(device, bundle, NULL, &options, &plan) == FFTGEN_OK ||
        fftgen_plan_load(device, bundle, words, &options, &plan) == FFTGEN_OK)
        run(plan);
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
}

/* No fuzzer would find a hash, so this supplies the listed files and lists them afresh. */
static void supply_files(json_t *listed, fftgen_file *files) {
    void *at = json_object_iter(listed);
    for (int i = 0; at && i < MOST_FILES; i++, at = json_object_iter_next(listed, at)) {
        json_t *record = json_object_iter_value(at);
        size_t bytes = (size_t)member_integer(record, "bytes") % MOST_BYTES;
        char hash[17];
        snprintf(hash, sizeof hash, "%016" PRIx64, hash_bytes(HASH_START, zeros, bytes));
        json_object_set_new(record, "hash", json_string(hash));
        files[i] = (fftgen_file){json_object_iter_key(at), zeros + MOST_BYTES - bytes, bytes};
    }
}

void fuzz_manifest(const char *data, size_t bytes) {
    fftgen_file files[MOST_FILES + 2] = {{BUNDLE_MANIFEST, data, bytes}};
    json_t *manifest = json_loadb(data, bytes, 0, NULL);
    supply_files(json_object_get(manifest, "files"), files + 1);
    char *relisted = manifest ? json_dumps(manifest, JSON_COMPACT) : NULL;
    if (relisted)
        files[0] = (fftgen_file){BUNDLE_MANIFEST, relisted, strlen(relisted)};
    fftgen_bundle *bundle = NULL;
    if (fftgen_bundle_open_memory(files, &bundle) == FFTGEN_OK) {
        for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next)
            fuzz_require(!strchr(entry->file.name, '/') && entry->file.name[0] != '.',
                         "files lie in the bundle's folder");
        for (size_t i = 0; i < fftgen_bundle_count(bundle); i++)
            load(bundle, i);
    }
    fftgen_bundle_close(bundle);
    free(relisted);
    json_decref(manifest);
}
