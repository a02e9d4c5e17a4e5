/* One kernel serves for set-up and for both launches. In mode 0 it adds a to b; in mode 1 it
 * stores butterflies, taking their signs from a table; in mode 2 it stores a's conjugate. */
#include "tests/runtime/pairs.h"

#include "format/bundle/manifest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* `A` and `B` are the arrays. Thread j has the real or imaginary parts of item j / 2. */
#define BODY(INT)                                                                                  \
    "if (j < 2 * count) {\n" INT " x = a0 + j / 2 * a1 + j % 2;\n" INT                             \
    " y = b0 + j / 2 * b1 + j % 2;\n"                                                              \
    "if (mode == 0) { B[y] += A[x]; B[y + b2] += A[x + a2]; }\n"                                   \
    "if (mode == 1) { B[y] = scale * (A[x] + signs[0] * A[x + a2]);\n"                             \
    "                 B[y + b2] = scale * (A[x] + signs[1] * A[x + a2]); }\n"                      \
    "if (mode == 2) { B[y] = A[x] * signs[2 + j]; }\n}}\n"
#define SCALARS "int a0, int a1, int a2, int b0, int b1, int b2, int count, int mode, float scale"
#define WGSL_START(UNIFORM)                                                                        \
    "struct Scalars { a0: i32, a1: i32, a2: i32, b0: i32, b1: i32, b2: i32, count: i32,\n"         \
    "                 mode: i32, scale: f32 }\n"                                                   \
    "@group(0) @binding(" UNIFORM ") var<uniform> s: Scalars;\n"                                   \
    "@group(0) @binding(0) var<storage, read> signs: array<f32>;\n"                                \
    "@group(0) @binding(1) var<storage, read_write> B: array<f32>;\n"                              \
    "@compute @workgroup_size(2) fn pairs(@builtin(global_invocation_id) id: vec3u,\n"             \
    "                                     @builtin(num_workgroups) grid: vec3u) {\n"               \
    "let j = i32(id.y * grid.x * 2u + id.x); let a0 = s.a0; let a1 = s.a1; let a2 = s.a2;\n"       \
    "let b0 = s.b0; let b1 = s.b1; let b2 = s.b2; let count = s.count; let mode = s.mode;\n"       \
    "let scale = s.scale;\n"

static const char *const sources[] = {
    [FFTGEN_CUDA] = "extern \"C\" __global__ void pairs(const float *signs, float *B,\n"
                    "const float *A, " SCALARS ") {\n"
                    "int j = blockIdx.x * 2 + threadIdx.x;\n" BODY("int"),
    [FFTGEN_OPENCL] = "kernel void pairs(global const float *signs, global float *B,\n"
                      "global const float *A, " SCALARS ") {\n"
                      "int j = get_global_id(0);\n" BODY("int"),
    [FFTGEN_WGSL] =
        "@group(0) @binding(2) var<storage, read> A: array<f32>;\n" WGSL_START("3") BODY("let")};

/* A WGSL arena has one binding for both arrays. */
static void add_sources(fftgen_bundle *bundle, fftgen_target target) {
    char merged[] = WGSL_START("2") BODY("let");
    for (char *at = strstr(merged, "A["); at; at = strstr(at, "A["))
        *at = 'B';
    const char *source = sources[target == FFTGEN_HIP ? FFTGEN_CUDA : target];
    tap_require(bundle_add_file(bundle, "pairs.txt", source, strlen(source)));
    tap_require(bundle_add_file(bundle, "merged.txt", merged, strlen(merged)));
    static const float seed[] = {1, 1, 1, -1};
    tap_require(bundle_add_file(bundle, "seed.bin", seed, sizeof seed));
}

typedef struct {
    const char *name;
    char strides[2][24]; /* in elements */
} array;

static array side_array(const char *name, const problem_side *side) {
    array self = {.name = name};
    const int64_t strides[] = {side->batch_stride[0], side->stride[0]};
    for (int i = 0; i < 2; i++) {
        if (strides[i] == PROBLEM_LATE)
            snprintf(self.strides[i], sizeof self.strides[i], "%s_stride%d", name, i);
        else
            snprintf(self.strides[i], sizeof self.strides[i], "%" PRId64, strides[i]);
    }
    return self;
}

static void print_plane(const array *side, text *out) {
    text_printf(out,
                "'%s': {'element': 8, 'step': '8 * %s', 'first': 'min(0, 8 * %s)',"
                " 'end': '8 + max(0, 8 * %s)'}",
                side->name, side->strides[0], side->strides[1], side->strides[1]);
}

static void print_launch(const array *from, const array *to, int mode, bool merges, text *out) {
    text_printf(out,
                "{'kernel': 'pairs', 'source': '%s.txt', 'threads': 2, 'blocks': 'count', %s"
                " 'arguments': [{'table': 'signs', 'access': 'read'}, {'access': 'write', ",
                merges ? "merged" : "pairs", mode == 0 ? "'clear': '16 * count'," : "");
    text_printf(out, "'planes': ['%s'%s'%s']}", to->name,
                merges ? ", " : "]}, {'access': 'read', 'planes': [", from->name);
    for (const array *side = from; side; side = side == from ? to : NULL)
        text_printf(out,
                    ", {'type': 'i32', 'value': '%s_offset / 4'},"
                    " {'type': 'i32', 'value': '2 * %s'}, {'type': 'i32', 'value': '2 * %s'}",
                    side->name, side->strides[0], side->strides[1]);
    text_printf(out,
                ", {'type': 'i32', 'value': 'count'}, {'type': 'i32', 'value': '%d'},"
                " {'type': 'f32', 'value': 'scale'}]}",
                mode);
}

static void print_setup(text *out) {
    text_printf(out, "{'kernel': 'pairs', 'source': 'pairs.txt', 'threads': 2, 'blocks': '1',"
                     " 'arguments': [{'table': 'seed', 'access': 'read'},"
                     " {'table': 'signs', 'access': 'write'}, {'table': 'seed', 'access': 'read'}");
    for (const char *value = "00000012"; *value; value++)
        text_printf(out, ", {'type': 'i32', 'value': '%c'}", *value);
    text_printf(out, ", {'type': 'f32', 'value': 'scale'}]}");
}

static void print_plan(const char *words, fftgen_target target, text *out) {
    problem parsed;
    tap_require(problem_parse(words, &parsed));
    array in = side_array("in", &parsed.in);
    array result = side_array("out", &parsed.out);
    array workspace = {"workspace", {"2", "1"}};
    bool merges = parsed.arena && target == FFTGEN_WGSL;
    text_printf(out, "{'problem': '%s', 'target': '%s', 'planes': {", words,
                fftgen_target_name(target));
    print_plane(&in, out);
    text_printf(out, ", ");
    print_plane(&result, out);
    text_printf(out, "}, 'variants': [{'schedule': 'plain', 'chunk': '1000000',"
                     " 'requires': {'threads': 2, 'shared': 0}, 'workspace': '16 * count',"
                     " 'setup': [");
    print_setup(out);
    text_printf(out, "], 'launches': [");
    print_launch(&in, &workspace, 0, merges, out);
    text_printf(out, ", ");
    print_launch(&workspace, &result, 1, merges, out);
    text_printf(out, "]}]}");
}

fftgen_bundle *pairs_bundle(const char *words, fftgen_target target) {
    fftgen_bundle *bundle = NULL;
    tap_require(bundle_create(&bundle));
    add_sources(bundle, target);
    text source = {0};
    text_printf(&source, "{'tables': {'seed': {'bytes': 16, 'file': 'seed.bin'},"
                         " 'signs': {'bytes': 8}}, 'plans': [");
    print_plan(words, target, &source);
    text_printf(&source, "]}");
    for (size_t i = 0; i < source.length; i++)
        source.data[i] = source.data[i] == '\'' ? '"' : source.data[i];
    json_error_t fault;
    json_t *parts = json_loads(text_string(&source), 0, &fault);
    if (!parts || json_object_update(bundle_manifest(bundle), parts) != 0)
        tap_bail("the test's manifest: %s", fault.text);
    json_decref(parts);
    text_free(&source);
    return bundle;
}

json_t *pairs_variants(const fftgen_bundle *bundle) {
    json_t *plans = json_object_get(bundle_manifest(bundle), "plans");
    return json_object_get(json_array_get(plans, 0), "variants");
}

fftgen_plan *pairs_plan(fftgen_device *device, const char *words,
                        const fftgen_plan_options *options) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    tap_require(fftgen_device_profile(device, &profile));
    fftgen_bundle *bundle = pairs_bundle(words, profile.target);
    fftgen_plan *plan = NULL;
    tap_require(fftgen_plan_load(device, bundle, words, options, &plan));
    fftgen_bundle_close(bundle);
    return plan;
}

float pairs_sample(int64_t index) {
    return (float)(index * index % 1009 - 500);
}

fftgen_buffer pairs_buffer(fftgen_device *device, int64_t floats) {
    float *data = calloc((size_t)floats, sizeof *data);
    if (!data)
        tap_bail("out of memory");
    for (int64_t i = 0; i < floats; i++)
        data[i] = pairs_sample(i);
    fftgen_buffer buffer;
    tap_require(fftgen_buffer_create(device, 4 * floats, &buffer));
    tap_require(fftgen_buffer_write(device, buffer, data, 4 * floats));
    free(data);
    return buffer;
}

fftgen_launch pairs_launch(fftgen_device *device, int64_t items) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.in = pairs_buffer(device, 4 * items);
    launch.out = pairs_buffer(device, 4 * items);
    launch.batch = items;
    return launch;
}

void pairs_launch_free(fftgen_device *device, const fftgen_launch *launch) {
    fftgen_buffer_destroy(device, launch->in);
    fftgen_buffer_destroy(device, launch->out);
    fftgen_buffer_destroy(device, launch->workspace);
}

bool pairs_are_right(fftgen_device *device, const fftgen_launch *launch) {
    float *got = calloc(4 * (size_t)launch->batch, sizeof *got);
    bool is_right = got && fftgen_buffer_read(device, launch->out, got,
                                              PAIRS_ITEM_BYTES * launch->batch) == FFTGEN_OK;
    for (int64_t i = 0; is_right && i < 4 * launch->batch; i++) {
        float expected =
            i & 2 ? pairs_sample(i - 2) - pairs_sample(i) : pairs_sample(i) + pairs_sample(i + 2);
        is_right = got[i] == (float)launch->scale * expected;
    }
    free(got);
    return is_right;
}
