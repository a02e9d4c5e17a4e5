/* Device functions: many on the interpreter, a few inside a kernel on every device, and refusals.
 */
#include "gen/device_function.h"
#include "check/dft.h"
#include "plan/load/cubins.h"
#include "tests/support/devices.h"
#include "tests/support/interpreter/interpreter.h"
#include "tests/support/request.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_POINTS 32768 /* of a block */

typedef union {
    float singles[2 * MOST_POINTS];
    double doubles[2 * MOST_POINTS];
} array;

static array data;
static exact expected[MOST_POINTS];

/* A transform's rows, as they lie in `data`. A real row is padded to n/2 + 1 complex elements. */
typedef struct {
    int64_t count;   /* in all the transforms */
    int64_t length;  /* of the last axis */
    int64_t columns; /* complex elements */
    bool is_real;
} row_layout;

static row_layout rows_of(const problem *task, int64_t transforms) {
    row_layout rows = {transforms, task->shape[task->rank - 1], 0, task->kind != KIND_C2C};
    rows.columns = rows.is_real ? rows.length / 2 + 1 : rows.length;
    for (int axis = 0; axis < task->rank - 1; axis++)
        rows.count *= task->shape[axis];
    return rows;
}

static int64_t bytes_of(const problem *task, int64_t transforms) {
    row_layout rows = rows_of(task, transforms);
    return rows.count * rows.columns * 2 * scalar_bytes(task->precision);
}

static void set_scalar(const problem *task, int64_t index, long double value) {
    if (task->precision == TYPE_F64)
        data.doubles[index] = (double)value;
    else
        data.singles[index] = (float)value;
}

static long double scalar_at(const problem *task, int64_t index) {
    return task->precision == TYPE_F64 ? data.doubles[index] : data.singles[index];
}

/* Fills `data` with noise, and `expected` with its transform, in whole rows. The noise also fills a
 * real row's padding, and the imaginary parts that a real signal's spectrum cannot have. c2r must
 * ignore those, so its result is the real part of this one. */
static void make_case(const problem *task, int64_t transforms, int sign, long double scale) {
    row_layout rows = rows_of(task, transforms);
    for (int64_t i = 0; i < 2 * rows.count * rows.columns; i++)
        set_scalar(task, i,
                   (float)(hash_bytes(HASH_START, &(int64_t){i * 7919}, 8) % 2001) / 1000 - 1);
    int64_t points = rows.count * rows.length;
    for (int64_t i = 0; i < points; i++) {
        int64_t k = i % rows.length;
        int64_t first = i / rows.length * rows.columns * 2;
        bool stands_for_two = rows.is_real && k > 0 && 2 * k < rows.length;
        long double weight = stands_for_two ? 2 * scale : scale;
        if (rows.is_real && sign < 0)
            expected[i] = (exact){scale * scalar_at(task, first + k), 0};
        else if (k < rows.columns)
            expected[i] = (exact){weight * scalar_at(task, first + 2 * k),
                                  weight * scalar_at(task, first + 2 * k + 1)};
        else
            expected[i] = (exact){0, 0};
    }
    for (int64_t axis = 0, outer = transforms; axis < task->rank; outer *= task->shape[axis++]) {
        if (dft_axis(expected, outer, task->shape[axis], points / outer / task->shape[axis], sign))
            tap_bail("%s", fftgen_error());
    }
}

static fftgen_status compare(const problem *task, int64_t transforms, int sign) {
    row_layout rows = rows_of(task, transforms);
    bool has_samples = rows.is_real && sign > 0;
    long double error = 0;
    long double signal = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        for (int64_t i = 0; i < (has_samples ? rows.length : 2 * rows.columns); i++) {
            exact point = expected[row * rows.length + (has_samples ? i : i / 2)];
            long double right = i % 2 && !has_samples ? point.im : point.re;
            error += powl(scalar_at(task, row * rows.columns * 2 + i) - right, 2);
            signal += right * right;
        }
    }
    double units =
        (double)sqrtl(error / signal) / (task->precision == TYPE_F64 ? 0x1p-53 : 0x1p-24);
    if (!(units < 8))
        return error_set(FFTGEN_WRONG_RESULT, "its error is %g units of roundoff with the sign %d",
                         units, sign);
    return FFTGEN_OK;
}

/* Runs one of device_function_programs, and raises `barriers` to the number that it has. */
static fftgen_status interpret_one(const ir_program *program, int sign, int *barriers) {
    const problem *task = &program->problem;
    const ir_kernel *kernel = program->kernels;
    int64_t bytes = bytes_of(task, 1);
    memory_range bindings[3];
    interpreter_launch launch = {.blocks = 1, .bindings = bindings};
    for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next) {
        if (buffer->space == SPACE_REGISTERS)
            bindings[launch.binding_count++] = (memory_range){(unsigned char *)&data, 0, 0, bytes};
        else if (buffer->space == SPACE_TABLE)
            bindings[launch.binding_count++] =
                (memory_range){(unsigned char *)buffer->table->data, 0, 0, buffer->table->bytes};
    }
    int count = 0;
    for (int id = 0; id < kernel->node_count; id++)
        count += kernel->nodes[id]->op == IR_BARRIER;
    *barriers = count > *barriers ? count : *barriers;
    make_case(task, 1, sign, 1);
    for (int64_t i = 0; sign > 0 && i < problem_spectrum_points(task); i++)
        set_scalar(task, 2 * i + 1, -scalar_at(task, 2 * i + 1));
    TRY(interpreter_run(kernel, &launch));
    return compare(task, 1, sign);
}

static fftgen_status interpret(const char *words, const char *arch, const char *schedule,
                               int *barriers) {
    test_request made;
    ir_program *programs[2];
    *barriers = 0;
    TRY(device_function_programs(request_make(&made, words, arch, schedule), programs));
    fftgen_status status = interpret_one(programs[0], -1, barriers);
    if (!status && made.problem.kind != KIND_C2C)
        status = interpret_one(programs[1], 1, barriers);
    generate_free(programs[0]);
    generate_free(programs[1]);
    return status;
}

static void test_lengths(const char *kind) {
    int failures = 0;
    int count = 0;
    int barriers;
    for (int length = 1; length <= 1200; length += tap_full() || length < 40 ? 1 : 53, count++) {
        char words[32];
        snprintf(words, sizeof words, "%s %s %d", kind, length % 3 ? "f32" : "f64", length);
        if (interpret(words, length % 4 < 2 ? "cuda" : "opencl", NULL, &barriers) != FFTGEN_OK) {
            tap_note("%s: %s", words, fftgen_error());
            failures++;
        }
    }
    tap_check(failures == 0, "%d lengths of %s on the interpreter", count, kind);
}

static void test_schedules(void) {
    static const struct {
        const char *problem;
        const char *arch;
        const char *schedule;
        int barriers; /* the most: two for an exchange, or four if it is split */
    } cases[] = {
        {"c2c f32 16", "cuda", "16", 0},
        {"c2c f32 64 batch=16", "cuda", NULL, 2},
        {"c2c f32 512", "sm_90", NULL, 4},
        {"c2c f32 1000", "sm_90", NULL, 4},
        {"c2c f32 2048", "sm_90", NULL, 4},
        {"c2c f32 16384", "sm_90", NULL, 12},
        {"c2c f32 4096", "webgpu", NULL, 8},
        {"c2c f32 512", "cuda", "8x8x8 threads=16 exchange=split", 8},
        {"c2c f32 512", "cuda", "8x8x8 threads=48", 8},
        {"c2c f32 60", "cuda", "6x10 threads=128", 6},
        {"c2c f32 64", "cuda", "1x8x8", 6},
        {"c2c f64 97", "opencl", "rader(97:8x12)", 8},
        {"c2c f32 509", "sm_90", "bluestein(509:32x32)", 4},
        {"c2c f32 32x32", "cuda", NULL, 8},
        {"c2c f32 6x1x10x7", "cuda", NULL, 10},
        {"r2c f32 16", "cuda", "16", 0},
        {"r2c f32 15", "cuda", "15", 0},
        {"r2c f32 256", "sm_90", NULL, 4},
        {"r2c f32 4096", "sm_90", NULL, 6},
        {"r2c f32 4096", "webgpu", NULL, 16},
        {"r2c f32 32768", "sm_90", NULL, 12},
        {"r2c f32 256", "cuda", "real(16x8) axes=0,0+0 threads=8", 4},
        {"c2r f32 256", "cuda", "real(8x16) axes=0+0,0 threads=8 exchange=split", 8},
        {"r2c f32 256", "cuda", "real(16x8) threads=8", 6},
        {"r2c f32 256", "cuda", "real(16x8) threads=24", 8},
        {"r2c f32 240", "cuda", "real(4x5)x6 threads=30", 12},
        {"r2c f32 240", "cuda", "1x16x15 threads=16", 10},
        {"r2c f32 105", "cuda", "7x15 threads=15 exchange=split", 12},
        {"r2c f64 194", "opencl", "real(rader(97:8x12))", 12},
        {"r2c f32 509", "sm_90", "bluestein(509:32x32)", 10},
        {"r2c f32 32x32", "cuda", NULL, 8},
        {"c2r f32 12x16", "cuda", "4x3;real(4x2) axes=0+0,1,1,1", 10},
        {"r2c f32 6x1x10x7", "cuda", NULL, 12},
        {"r2c f32 8x1", "cuda", NULL, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int barriers = 0;
        fftgen_status status =
            interpret(cases[i].problem, cases[i].arch, cases[i].schedule, &barriers);
        if (!status && barriers > cases[i].barriers)
            status = error_set(FFTGEN_WRONG_RESULT, "it has %d barriers", barriers);
        tap_ok(status, "%s as %s", cases[i].problem,
               cases[i].schedule ? cases[i].schedule : "planned");
    }
}

/* The factors and the stages of schedules drawn from the whole space, with any number of threads.
 */
static void test_random(void) {
    static const char *const problems[] = {"r2c f32 96",    "c2r f32 128",  "r2c f64 134",
                                           "c2r f32 75",    "r2c f32 6x20", "c2r f64 4x3x9",
                                           "c2r f32 17x16", "c2c f32 12x10"};
    int count = 0;
    int failures = 0;
    for (int seed = 0; seed < (tap_full() ? 4000 : tap_slow() ? 240 : 120); seed++) {
        const char *words = problems[seed % COUNT_OF(problems)];
        test_request made;
        text drawn = {0};
        tap_require(generate_random_schedule(request_make(&made, words, "cuda", NULL),
                                             (uint64_t)seed, &drawn));
        char schedule[512];
        snprintf(schedule, sizeof schedule, "%.*s threads=%d",
                 (int)(strstr(drawn.data, " threads=") - drawn.data), drawn.data,
                 seed % 3 ? 2 << seed % 5 : 1 + seed % 37);
        int barriers;
        bool is_one_pass = !strchr(drawn.data, '/');
        fftgen_status status =
            is_one_pass ? interpret(words, "cuda", schedule, &barriers) : FFTGEN_OK;
        if (status && !strstr(fftgen_error(), "points in a thread")) {
            tap_note("%s as %s: %s", words, schedule, fftgen_error());
            failures++;
        }
        count += is_one_pass && !status;
        text_free(&drawn);
    }
    tap_check(count > 50 && failures == 0, "%d random schedules on the interpreter", count);
}

static void make_source(const char *words, const char *arch, const char *schedule, text *source) {
    test_request made;
    tap_require(generate_device_function(request_make(&made, words, arch, schedule), NULL, source));
}

static void test_same_pair(void) {
    text sources[2] = {0};
    make_source("r2c f32 360", "cuda", NULL, &sources[0]);
    make_source("c2r f32 360", "cuda", NULL, &sources[1]);
    tap_same_text(strstr(sources[0].data, "\n//\n"), strstr(sources[1].data, "\n//\n"),
                  "r2c and c2r come to the same functions");
    text_free(&sources[0]);
    text_free(&sources[1]);
}

/* `expected` has a B for each barrier of the block, and a W for each of a warp. */
static void expect_barriers(const char *arch, const char *words, const char *schedule,
                            const char *expected) {
    text source = {0};
    text found = {0};
    make_source(words, arch, schedule, &source);
    for (const char *at = source.data; (at = strstr(at, "__sync")); at++)
        text_printf(&found, "%s", strncmp(at, "__syncwarp", 10) == 0 ? "W" : "B");
    tap_same_text(text_string(&found), expected, "%s: the barriers of %s as %s", arch, words,
                  schedule);
    text_free(&source);
    text_free(&found);
}

static void test_warp_barriers(void) {
    expect_barriers("cuda", "c2c f32 512 batch=4", "8x8x8 threads=32", "BWWW");
    expect_barriers("cuda", "c2c f32 512 batch=4", "8x8x8 threads=64", "BBBB");
    expect_barriers("cuda", "c2c f32 36 batch=16", "6x6 threads=6",
                    "BB"); /* some lie in two warps */
    expect_barriers("cuda", "r2c f32 64 batch=16", "real(8x4) axes=0,0+0 threads=4", "BWWWBWWW");
    expect_barriers("hip", "c2c f32 64 batch=8", "8x8 threads=8", "BB");
}

#define C_BODY                                                                                     \
    "VECTOR values[my_points], others[my_points];\n"                                               \
    "int first = t / my_threads * my_elements, back = my_transforms * my_elements;\n"              \
    "for (int j = 0, i = t % my_threads; j < my_points; j++, i += my_threads)\n"                   \
    "    values[j] = others[j] = data[first + min(i, my_elements - 1)];\n"                         \
    "my_forward(values, shared, t);\n"                                                             \
    "my_inverse(others, shared, t);\n"                                                             \
    "for (int j = 0, i = t % my_threads; j < my_points; j++, i += my_threads)\n"                   \
    "    if (i < my_elements) data[first + i] = values[j], data[back + first + i] = "              \
    "others[j];\n}\n"

/* The forward transforms replace the data, and the inverse ones follow it. */
static const char *const callers[] = {
    [FFTGEN_CUDA] = "extern \"C\" __global__ void __launch_bounds__(my_block_threads)\n"
                    "caller(VECTOR *data) {\n"
                    "__shared__ VECTOR shared[my_shared_elements];\nint t = threadIdx.x;\n" C_BODY,
    [FFTGEN_OPENCL] = "kernel __attribute__((reqd_work_group_size(my_block_threads, 1, 1)))\n"
                      "void caller(global VECTOR *data) {\n"
                      "local VECTOR shared[my_shared_elements];\nint t = get_local_id(0);\n" C_BODY,
    [FFTGEN_WGSL] =
        "@group(0) @binding(0) var<storage, read_write> data: array<vec2f>;\n"
        "@compute @workgroup_size(my_block_threads)\n"
        "fn caller(@builtin(local_invocation_index) t: u32) {\n"
        "var values: array<vec2f, my_points>;\n"
        "let first = t / my_threads * my_elements;\n"
        "for (var j = 0u; j < my_points; j++) {\n"
        "    let i = t % my_threads + j * my_threads;\n"
        "    values[j] = data[first + min(i, my_elements - 1u)];\n}\n"
        "var others = values;\n"
        "my_forward(&values, t);\n"
        "my_inverse(&others, t);\n"
        "for (var j = 0u; j < my_points; j++) {\n"
        "    let i = t % my_threads + j * my_threads;\n"
        "    if (i < my_elements) {\n"
        "        data[first + i] = values[j];\n"
        "        data[my_transforms * my_elements + first + i] = others[j];\n}\n}\n}\n"};

static fftgen_status write_caller(const generate_request *request, text *source) {
    fftgen_target target = request->profile->target;
    TRY(generate_device_function(request, "my", source));
    if (target != FFTGEN_WGSL)
        text_printf(source, "#define VECTOR %s\n",
                    request->problem->precision == TYPE_F64 ? "double2" : "float2");
    text_printf(source, "%s", callers[target]);
    return source->failed ? error_no_memory() : FFTGEN_OK;
}

static fftgen_status check_direction(fftgen_device *device, fftgen_buffer buffer, problem task,
                                     bool is_inverse) {
    int64_t bytes = bytes_of(&task, task.batch[0]);
    task.inverse = is_inverse;
    buffer.offset = is_inverse ? bytes : 0;
    make_case(&task, task.batch[0], is_inverse ? 1 : -1, problem_scale(&task));
    TRY(fftgen_buffer_read(device, buffer, &data, bytes));
    return compare(&task, task.batch[0], is_inverse ? 1 : -1);
}

static fftgen_status call(fftgen_device *device, void *kernel, const problem *task) {
    kernel_call launch = {.kernel = kernel, .blocks = 1, .buffer_count = 1};
    make_case(task, task->batch[0], -1, 1);
    TRY(fftgen_buffer_create(device, sizeof data, &launch.buffers[0]));
    fftgen_status status = fftgen_buffer_write(device, launch.buffers[0], &data, sizeof data);
    status = status ? status : device->backend->dispatch(device, NULL, &launch);
    for (int is_inverse = 0; !status && is_inverse < 2; is_inverse++)
        status = check_direction(device, launch.buffers[0], *task, is_inverse);
    fftgen_buffer_destroy(device, launch.buffers[0]);
    return status;
}

static fftgen_status run_on(fftgen_device *device, const generate_request *request) {
    text source = {0};
    void *kernel = NULL;
    kernel_usage usage;
    fftgen_status status = write_caller(request, &source);
    if (!status) {
        const char *threads = strstr(source.data, "my_block_threads = ");
        kernel_request wanted = {.name = "caller",
                                 .source = source.data,
                                 .threads = (int)strtol(strchr(threads, '=') + 1, NULL, 10),
                                 .cluster = 1,
                                 .buffer_count = 1,
                                 .writes = {true}};
        status = device->backend->compile(device, &wanted, &kernel, &usage);
    }
    status = status ? status : call(device, kernel, request->problem);
    if (kernel)
        device->backend->discard(device, kernel);
    text_free(&source);
    return status;
}

/* Between them: no tile, a split one, a table of integers, idle places, three stages, and real rows
 * of even and odd lengths. */
static const char *const called[][2] = {
    {"c2c f32 7 batch=5 norm=forward", "7"},
    {"c2c f32 13 batch=3 norm=ortho", "rader(13:4x3) threads=4 exchange=split"},
    {"c2c f64 8x12 batch=2 norm=backward", NULL},
    {"c2c f32 120", "6x4x5 threads=20"},
    {"r2c f32 64 batch=3 norm=backward", "real(8x4) axes=0,0+0 threads=4"},
    {"c2r f32 15 batch=2 norm=ortho", "3x5 threads=5"},
    {"r2c f64 6x10 norm=forward", NULL},
};

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *unused) {
    static const char *const portable[] = {"cuda", "opencl", "webgpu"};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(called); i++) {
        test_request made;
        request_make(&made, called[i][0], portable[profile->target], called[i][1]);
        if (profile->f64 || made.problem.precision == TYPE_F32)
            tap_ok(run_on(device, &made.request), "%s, called on %s", called[i][0], profile->id);
    }
}

static void test_nvrtc(void) {
    for (size_t i = 0; i < COUNT_OF(called); i++) {
        test_request made;
        text source = {0};
        text cubin = {0};
        kernel_usage usage = {0};
        if (write_caller(request_make(&made, called[i][0], "cuda", called[i][1]), &source))
            tap_bail("%s", fftgen_error());
        fftgen_status status = cuda_compile("caller", source.data, 90, &cubin, &usage);
        if (!status && usage.spill_bytes)
            status = error_set(FFTGEN_WRONG_RESULT, "its values do not stay in registers");
        if (status == FFTGEN_UNSUPPORTED)
            tap_missing("nvrtc", fftgen_error(), "%s compiles as CUDA", called[i][0]);
        else
            tap_ok(status, "%s compiles as CUDA", called[i][0]);
        text_free(&source);
        text_free(&cubin);
    }
}

static void test_refusals(void) {
    static const struct {
        const char *problem;
        const char *arch;
        const char *schedule;
        const char *name;
        fftgen_status status;
        const char *cause;
    } cases[] = {
        {"dct2 f32 64", "cuda", NULL, NULL, FFTGEN_UNSUPPORTED, "is c2c, r2c or c2r"},
        {"c2c f16 64", "cuda", NULL, NULL, FFTGEN_UNSUPPORTED, "in f32 or f64"},
        {"r2c f32 64 inverse", "cuda", NULL, NULL, FFTGEN_INVALID, "has both directions"},
        {"c2r f32 64 in-place", "cuda", NULL, NULL, FFTGEN_INVALID, "'in-place' does not apply"},
        {"r2c f32 4096", "webgpu", "real(16x16x8) axes=0,0,0+0 threads=128", NULL,
         FFTGEN_UNSUPPORTED, "needs 16392 bytes of shared memory"},
        {"c2c f64 64", "webgpu", NULL, NULL, FFTGEN_UNSUPPORTED, "WGSL has no f64"},
        {"c2c f32 64 inverse", "cuda", NULL, NULL, FFTGEN_INVALID, "has both directions"},
        {"c2c f32 64 planar", "cuda", NULL, NULL, FFTGEN_INVALID, "'planar' does not apply"},
        {"c2c f32 64 load=multiply", "cuda", NULL, NULL, FFTGEN_INVALID,
         "'load=multiply' does not"},
        {"c2c f32 64 batch=2x2", "cuda", NULL, NULL, FFTGEN_INVALID, "batch is one number"},
        {"c2c f32 2 batch=300", "webgpu", NULL, NULL, FFTGEN_UNSUPPORTED,
         "too few threads for 300"},
        {"c2c f32 65536", "sm_90", NULL, NULL, FFTGEN_UNSUPPORTED, "must fit in one block"},
        {"c2c f32 2048 batch=8", "webgpu", NULL, NULL, FFTGEN_UNSUPPORTED,
         "for each of 8 transforms"},
        {"c2c f32 64", "cuda", "8x8 axes=0 / axes=0", NULL, FFTGEN_INVALID, "has one pass"},
        {"c2c f32 64", "cuda", "8x8 lines=4", NULL, FFTGEN_INVALID, "batch= in place of lines="},
        {"c2c f32 64", "cuda", "8x4", NULL, FFTGEN_INVALID, "schedule '8x4'"},
        {"c2c f64 4093", "opencl", "rader(4093:12x11x31) threads=132 exchange=split", NULL,
         FFTGEN_UNSUPPORTED, "constant memory"},
        {"c2c f32 64", "cuda", NULL, "9lives", FFTGEN_INVALID, "name is a letter"},
        {"c2c f32 64", "cuda", NULL, "a-b", FFTGEN_INVALID, "name is a letter"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_request made;
        text source = {0};
        request_make(&made, cases[i].problem, cases[i].arch, cases[i].schedule);
        tap_refused(generate_device_function(&made.request, cases[i].name, &source),
                    cases[i].status, cases[i].cause, "%s: %s", cases[i].problem, cases[i].cause);
        text_free(&source);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_lengths("c2c");
    test_lengths("r2c");
    test_schedules();
    test_random();
    test_same_pair();
    test_warp_barriers();
    test_refusals();
    test_nvrtc();
    for_each_device(test_device, NULL);
    return tap_finish();
}
