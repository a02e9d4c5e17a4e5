/* Fails each allocation and each driver call in turn under cuFFT's interface, on the mock driver. A
 * call may get round the fault. If it fails, its result must fit the cause and the same call must
 * then work. Nothing may leak. The library keeps what it makes, so each trial is a process of its
 * own. */
#include "bindings/cufft/shared_plan.h"
#include "fftgen-cufft.h"
#include "tests/cufft/testing.h"
#include "tests/support/mock/mock.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *arrays[2];
static int rows;
static int columns;
static int number;

static cufft_result create(void) {
    return cufftCreate(&number);
}

static cufft_result plan(void) {
    size_t bytes = 0;
    return cufftMakePlan2d(number, rows, columns, CUFFT_C2R, &bytes);
}

static cufft_result run_apart(void) {
    return cufftExecC2R(number, arrays[0], arrays[1]);
}

static cufft_result run_in_place(void) {
    return cufftExecC2R(number, arrays[0], arrays[0]);
}

typedef struct {
    const char *flaw; /* NULL if there is none */
    fault made;
    bool is_reported;
    long calls;
    long allocations;
    long objects;
} outcome;

static bool fits(fault_kind kind, cufft_result result) {
    return result == CUFFT_ALLOC_FAILED ||
           (kind == FAULT_DRIVER && (result == CUFFT_SETUP_FAILED || result == CUFFT_EXEC_FAILED ||
                                     result == CUFFT_INTERNAL_ERROR));
}

static const char *take_steps(fault_kind kind, bool *is_reported) {
    static cufft_result (*const steps[])(void) = {create, plan, run_apart, run_in_place};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        cufft_result result = steps[i]();
        if (result == CUFFT_SUCCESS)
            continue;
        if (*is_reported || !mock_fault().call)
            return "a call failed with no fault";
        *is_reported = true;
        if (!fits(kind, result))
            return "the result does not fit the cause";
        if (steps[i]() != CUFFT_SUCCESS)
            return "the next call failed too";
    }
    return mock_breaches ? "a rule of the driver was broken" : NULL;
}

/* Frees what the library keeps for later handles, which depends on the kernels that it chose. */
static void free_what_is_kept(void) {
    context *home = NULL;
    if (context_find(&home) != CUFFT_SUCCESS)
        return;
    while (home->plans) {
        shared_plan *first = home->plans;
        home->plans = first->next;
        fftgen_plan_destroy(first->plan);
        free(first);
    }
    /* The device then ends the context, and with it the modules that wait to be unloaded. */
    cuda_api.cuDevicePrimaryCtxRelease(0);
    fftgen_device_close(home->device);
}

static outcome play_here(fault_kind kind, long passes) {
    outcome found = {.calls = -mock_calls(kind)};
    mock_arm(kind, passes);
    found.flaw = take_steps(kind, &found.is_reported);
    mock_arm(kind, -1);
    found.made = mock_fault();
    found.calls += mock_calls(kind);
    cufftDestroy(number);
    free_what_is_kept();
    found.allocations = mock_live_allocations();
    found.objects = mock_live_objects();
    return found;
}

static outcome play(fault_kind kind, long passes) {
    int ends[2];
    outcome found;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        tap_bail("cannot start a process");
    if (child == 0) {
        found = play_here(kind, passes);
        _exit(write(ends[1], &found, sizeof found) != sizeof found);
    }
    close(ends[1]);
    if (read(ends[0], &found, sizeof found) != sizeof found)
        found = (outcome){.flaw = "the process died"};
    close(ends[0]);
    waitpid(child, NULL, 0);
    return found;
}

static void sweep(fault_kind kind, const char *kernels) {
    outcome usual = play(kind, LONG_MAX / 2);
    long samples = tap_full() ? LONG_MAX : tap_slow() ? 150 : 40;
    long stride = usual.calls / samples + 1;
    int flaws = usual.flaw != NULL;
    int tried = 0;
    int reported = 0;
    for (long passes = 0; passes < usual.calls; passes += stride, tried++) {
        outcome found = play(kind, passes);
        if (!found.flaw && found.allocations > usual.allocations)
            found.flaw = "host memory leaked";
        if (!found.flaw && found.objects > usual.objects && found.made.role != CALL_CONTEXT)
            found.flaw = "an object of the driver leaked";
        reported += found.is_reported;
        if (found.flaw && flaws++ < 10)
            tap_note("after call %ld, of %s: %s", passes, found.made.call ? found.made.call : "any",
                     found.flaw);
    }
    tap_check(flaws == 0 && reported > 0,
              "%s kernels: %d of %ld %s fail in turn, and %d are errors", kernels, tried,
              usual.calls, kind == FAULT_DRIVER ? "driver calls" : "allocations", reported);
}

static void test_kernels(const char *kernels) {
    setenv(FFTGEN_CUFFT_KERNELS, kernels, 1);
    sweep(FAULT_ALLOCATION, kernels);
    sweep(FAULT_DRIVER, kernels);
}

/* A build without their cubins takes seconds over them, which no trial should repeat. */
static void load_general_kernels(void) {
    setenv(FFTGEN_CUFFT_KERNELS, "general", 1);
    expect_success(cufftPlan1d(&number, 34, CUFFT_C2R, 1));
    expect_success(run_apart());
    expect_success(cufftDestroy(number));
}

int main(int argc, char **argv) {
    json_set_alloc_funcs(malloc, free);
    testing_start(argc, argv);
    engine.fftgen_cuda_execute = fftgen_cuda_execute;
    setenv("FFTGEN_CACHE", "none", 1);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = device_allocate(4096);
    /* These trials include the library's first sight of the context. */
    rows = 1;
    columns = 2;
    test_kernels("specialised");
    /* This shape has tables that launches fill, and a work area. */
    load_general_kernels();
    rows = 17;
    columns = 5;
    test_kernels("general");
    return testing_finish();
}
