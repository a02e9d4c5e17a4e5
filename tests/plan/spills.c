/* A plan, `emit` and `explain` avoid a choice of the model's that spills. The device and NVRTC are
 * mocks, which report the spills that each case asks for. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for pthread_getattr_np */
#endif
#include "format/files/file.h"
#include "plan/load/cubins.h"
#include "plan/load/load.h"
#include "plan/wisdom/wisdom.h"
#include "runtime/backend.h"
#include "runtime/parallel.h"
#include "tests/support/host_device.h"
#include "tests/support/tap.h"

#include "format/device/profile.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define PROBLEM "c2c f32 2048" /* each of its leading schedules is one kernel */
#define CANDIDATES 8
#define REFUSED (-1)

/* Schedules are told apart by their source, and numbered as they first come. */
static struct {
    uint64_t sources[CANDIDATES];
    int source_count;
    int spills[CANDIDATES];
    atomic_int compiled;
    atomic_int alive;
    bool is_missing; /* NVRTC */
    pthread_t caller;
    atomic_int elsewhere; /* compilations on other threads */
    atomic_int cramped;   /* those of them that had a short stack */
} compiler;

static void note_thread(void) {
    if (pthread_equal(pthread_self(), compiler.caller))
        return;
    pthread_attr_t attributes;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    compiler.elsewhere++;
    compiler.cramped += bytes < THREAD_STACK_BYTES;
}

static fftgen_status report_usage(const char *words, kernel_usage *usage) {
    uint64_t source = hash_bytes(HASH_START, words, strlen(words));
    int index = 0;
    while (index < compiler.source_count && compiler.sources[index] != source)
        index++;
    if (index == CANDIDATES)
        tap_bail("more kernels than schedules");
    if (index == compiler.source_count)
        compiler.sources[compiler.source_count++] = source;
    compiler.compiled++;
    note_thread();
    if (compiler.spills[index] == REFUSED)
        return error_set(FFTGEN_UNSUPPORTED, "the mock refuses it");
    *usage = (kernel_usage){.registers = 32, .spill_bytes = compiler.spills[index]};
    return FFTGEN_OK;
}

static fftgen_status compile(fftgen_device *device, const kernel_request *request, void **kernel,
                             kernel_usage *usage) {
    TRY(report_usage(request->source, usage));
    compiler.alive++;
    *kernel = device;
    return FFTGEN_OK;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker chooses these names. */
__typeof__(cuda_compile) __wrap_cuda_compile;
__typeof__(cuda_compiler_path) __wrap_cuda_compiler_path;

fftgen_status __wrap_cuda_compile(const char *name, const char *source, int architecture,
                                  text *cubin, kernel_usage *usage) {
    (void)name, (void)architecture, (void)cubin;
    return report_usage(source, usage);
}

const char *__wrap_cuda_compiler_path(int architecture) {
    (void)architecture;
    return compiler.is_missing ? NULL : "the mock";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static void discard(fftgen_device *device, void *kernel) {
    (void)device, (void)kernel;
    compiler.alive--;
}

static void close_device(fftgen_device *device) {
    (void)device;
}

static fftgen_status allocate(fftgen_device *device, int64_t bytes, void **handle) {
    (void)device;
    *handle = malloc((size_t)bytes + 1);
    return *handle ? FFTGEN_OK : error_no_memory();
}

static void release(fftgen_device *device, void *handle) {
    (void)device;
    free(handle);
}

static fftgen_status write_nothing(fftgen_device *device, fftgen_buffer to, const void *from,
                                   int64_t bytes) {
    (void)device, (void)to, (void)from, (void)bytes;
    return FFTGEN_OK;
}

static const backend mock = {.name = "mock",
                             .close = close_device,
                             .wait = host_device_wait,
                             .allocate = allocate,
                             .release = release,
                             .write = write_nothing,
                             .compile = compile,
                             .discard = discard};

/* `emit` and `explain`, which have only the device's profile. */
static void expect_ahead(fftgen_tool_options options, const char *schedule, int compiled,
                         const char *what) {
    fftgen_emit_request request = FFTGEN_EMIT_REQUEST_INIT;
    request.problems = (const char *[]){PROBLEM};
    request.problem_count = 1;
    request.targets = FFTGEN_TARGET_BIT(FFTGEN_CUDA);
    request.folder = tap_scratch_path("bundle");
    options.arch = "sm_90";
    compiler.compiled = 0;
    tap_require(fftgen_emit(&request, &options));
    bool is_thrifty = compiler.compiled == compiled;
    text manifest = {0};
    char *explained = NULL;
    tap_require(file_read(tap_scratch_path("bundle/manifest.json"), &manifest));
    tap_require(
        fftgen_explain(NULL, FFTGEN_CUDA, PROBLEM, FFTGEN_EXPLAIN_SCHEDULE, &options, &explained));
    const char *emitted = strstr(text_string(&manifest), schedule);
    tap_check(emitted && emitted[strlen(schedule)] == '"' && is_thrifty &&
                  strcmp(explained, schedule) == 0,
              "emit and explain: %s", what);
    fftgen_text_free(explained);
    text_free(&manifest);
}

static void expect(const job *planned, fftgen_device *device, const char *schedule, int compiled,
                   const char *what) {
    fftgen_plan *plan = NULL;
    compiler.compiled = 0;
    tap_require(job_plan(planned, device, &plan));
    tap_same_text(fftgen_plan_schedule(plan), schedule, "%s", what);
    fftgen_plan_destroy(plan);
    tap_check(compiler.compiled == compiled && compiler.alive == 0,
              "after %d compilations, and no kernel is left", compiled);
}

static void test_choices(const job *planned, fftgen_device *device, const candidate_list *list) {
    static const struct {
        int spills[CANDIDATES];
        int chosen;
        int compiled;
        const char *what;
    } cases[] = {
        {{24, 0, 0, 0, 0, 0, 0, 0}, 0, 1, "a small spill is kept"},
        {{200, 300, 8, 200, 200, 200, 200, 0}, 2, 7, "one that hardly spills replaces it"},
        {{400, REFUSED, 0, 90, 90, 90, 90, 0}, 2, 7, "one that the device refuses is passed over"},
        {{400, 300, 500, 100, 200, 300, 300, 0}, 3, 7, "if seven all spill, the least is kept"},
        {{100, 150, 500, 200, 200, 200, 200, 0}, 0, 7, "which may be the model's choice"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        memcpy(compiler.spills, cases[i].spills, sizeof compiler.spills);
        const char *schedule = list->items[cases[i].chosen].schedule;
        expect(planned, device, schedule, cases[i].compiled, cases[i].what);
        expect_ahead(planned->options, schedule, cases[i].compiled, cases[i].what);
    }
}

static void test_stacks(void) {
    const char *what = "the threads that compile rivals have a compiler's stack";
    if (parallel_cores() == 1)
        tap_skip("there is one core", "%s", what);
    else
        tap_check(compiler.elsewhere > 0 && compiler.cramped == 0, "%s", what);
}

static void test_given(job planned, fftgen_device *device, const char *schedule) {
    memset(compiler.spills, 0, sizeof compiler.spills);
    compiler.spills[0] = 400;
    planned.options.schedule = schedule;
    expect(&planned, device, schedule, 1, "the user's schedule stays, though it spills");
    expect_ahead(planned.options, schedule, 0, "the user's schedule is not compiled");
    planned.options.schedule = NULL;
    planned.options.wisdom = tap_scratch_path("wisdom.txt");
    tap_require(wisdom_record(&planned, schedule, 1));
    expect(&planned, device, schedule, 1, "and so does wisdom's");
    planned.problem.batch[0] = 1 << 30; /* a larger class than the built-in entry has */
    tap_require(wisdom_record(&planned, schedule, 1));
    expect_ahead(planned.options, schedule, 0, "nor is wisdom's");
}

static void test_without_compiler(fftgen_tool_options options, const char *first) {
    memset(compiler.spills, 0, sizeof compiler.spills);
    compiler.spills[0] = 400;
    compiler.is_missing = true;
    expect_ahead(options, first, 0, "with no NVRTC the model's choice stays");
    compiler.is_missing = false;
    options.ignore_spills = 1;
    expect_ahead(options, first, 0, "and so it does with ignore_spills");
    options.ignore_spills = 0;
    compiler.spills[0] = REFUSED;
    expect_ahead(options, first, 1, "and if NVRTC fails");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    compiler.caller = pthread_self();
    fftgen_device device = {.profile = FFTGEN_PROFILE_INIT};
    tap_require(profile_find("sm_90", FFTGEN_CUDA, &device.profile));
    device_start(&device, &mock);
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.wisdom = options.cache = "none";
    job planned;
    tap_require(job_start(&planned, &device, PROBLEM, &options));
    generate_request request = job_request(&planned, NULL);
    candidate_list list;
    tap_require(generate_shortlist(&request, CANDIDATES, &list));
    for (size_t i = 0; i < list.count; i++) {
        fftgen_plan *plan = NULL;
        tap_require(job_load(&planned, &device, list.items[i].schedule, &plan));
        fftgen_plan_destroy(plan);
    }
    if (compiler.source_count != CANDIDATES)
        tap_bail("the schedules do not each have a kernel of their own");
    test_choices(&planned, &device, &list);
    test_stacks();
    test_given(planned, &device, list.items[0].schedule);
    test_without_compiler(options, list.items[0].schedule);
    candidate_list_free(&list);
    fftgen_device_close(&device);
    return tap_finish();
}
