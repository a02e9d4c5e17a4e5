/* The targets that plan a problem. One that is accepted must get a plan, or be refused as beyond
 * the kernels or the device. A small one also runs on the interpreter, and must be right. */
#include "format/support/numbers.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/interpreter/verify.h"
#include "tests/support/mock/mock.h"
#include "tests/support/request.h"

#include <string.h>

#define MOST_POINTS_RUN 2048
#define MOST_BYTES_RUN (1 << 20)
/* Longer lengths are only scheduled, since their tables take seconds. */
#define LONGEST_GENERATED (1 << 20)

/* A function's path would name any file of the machine. */
static bool parses(const char *words, problem *task) {
    return problem_parse(words, task) == FFTGEN_OK && !strstr(task->in.functions, ".") &&
           !strstr(task->out.functions, ".");
}

static double longest_of(const problem *task, int axis) {
    int64_t length = problem_length(task, &task->out, axis);
    length = greatest(length, problem_stored(&task->in, axis));
    return (double)greatest(length, greatest(task->shape[axis], task->filter.period[axis]));
}

/* A function's arrays grow with its rows, which are the only numbers in the list. */
static bool has_few_rows(const problem_side *side) {
    for (const char *at = side->functions; *at; at++) {
        if (strspn(at, "0123456789") > 2)
            return false;
    }
    return true;
}

static bool is_small_side(const problem *task, const problem_side *side) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(task, side, &first, &end);
    return end - first <= MOST_BYTES_RUN && has_few_rows(side);
}

static bool is_small(const char *words, const problem *task) {
    double points = problem_is_convolution(task) ? (double)task->filter.channels : 1;
    for (int axis = 0; axis < task->rank; axis++)
        points *= longest_of(task, axis);
    for (int dim = 0; dim < task->batch_rank; dim++)
        points *= (double)task->batch[dim];
    return !strchr(words, '?') && points >= 1 && points <= MOST_POINTS_RUN &&
           is_small_side(task, &task->in) && is_small_side(task, &task->out);
}

static bool has_short_tables(const problem *task) {
    for (int axis = 0; axis < task->rank; axis++) {
        if (longest_of(task, axis) > LONGEST_GENERATED)
            return false;
    }
    return true;
}

/* A function may also be unknown, or unsuited to its side. */
static void require_answer(const problem *task, fftgen_status status) {
    bool blames_function = (*task->in.functions || *task->out.functions) &&
                           (status == FFTGEN_BAD_FILE || status == FFTGEN_INVALID) &&
                           !strstr(fftgen_error(), "template ");
    fuzz_require(status == FFTGEN_OK || status == FFTGEN_UNSUPPORTED || blames_function,
                 "a problem is computed, or refused as unsupported");
}

static fftgen_status generate(const generate_request *request) {
    text schedule = {0};
    fftgen_bundle *bundle = NULL;
    TRY(bundle_create(&bundle));
    fftgen_status status = has_short_tables(request->problem)
                               ? generate_bundle(request, bundle)
                               : generate_schedule(request, &schedule);
    fftgen_bundle_close(bundle);
    text_free(&schedule);
    return status;
}

void fuzz_specialised(const char *data, size_t bytes) {
    static const char *const profiles[] = {"sm_90", "tiny", "webgpu"};
    const char *arch = profiles[bytes % COUNT_OF(profiles)];
    test_request made;
    if (!parses(data, &made.problem))
        return;
    generate_request *request = request_make(&made, data, arch, NULL);
    verify_request checked = {.problem = data, .arch = arch, .target = made.profile.target};
    verdict found;
    require_answer(&made.problem,
                   is_small(data, &made.problem) ? verify(&checked, &found) : generate(request));
}

static void interpret_general(const char *words) {
    static fftgen_device *devices[2];
    static test_request made;
    const generate_request *request = request_make(&made, words, "tiny", NULL);
    fftgen_device **device = &devices[problem_arithmetic(&made.problem) == TYPE_F64];
    fuzz_require(*device || interpreter_open_general(request, NULL, device) == FFTGEN_OK,
                 "the general kernels are generated");
    fftgen_plan *plan = NULL;
    fuzz_require(interpreter_take_problem(*device, &made.problem) == FFTGEN_OK &&
                     interpreter_plan(*device, 0, &plan) == FFTGEN_OK &&
                     check_plan(*device, plan, &made.problem, &(check_options){0}, NULL) ==
                         FFTGEN_OK,
                 "a general plan is right");
    fftgen_plan_destroy(plan);
}

void fuzz_general(const char *data, size_t bytes) {
    static fftgen_device *device;
    (void)bytes;
    mock_traits = (struct mock_traits){.cuda_major = 9, .cuda_memory_bytes = FUZZ_DEVICE_BYTES};
    fuzz_require(device || fftgen_device_open("cuda", &device) == FFTGEN_OK, "the mock opens");
    problem task;
    if (!parses(data, &task))
        return;
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.effort = FFTGEN_GENERAL;
    options.cache = "none";
    fftgen_plan *plan = NULL;
    fftgen_status status = fftgen_plan_create(device, data, &options, &plan);
    if (status != FFTGEN_OK) {
        fuzz_require(status == FFTGEN_UNSUPPORTED || status == FFTGEN_NO_MEMORY,
                     "a problem gets a general plan, or is beyond the kernels or the memory");
        return;
    }
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    int64_t needed = 0;
    int64_t estimated = 0;
    status = fftgen_plan_workspace_bytes(plan, &launch, &needed);
    fuzz_require(fftgen_plan_estimate_workspace(device, data, &options, FFTGEN_PLANNED_BATCH,
                                                &estimated) == status &&
                     estimated == needed,
                 "the workspace is as estimated");
    fftgen_plan_destroy(plan);
    fuzz_require(mock_breaches == 0, "the driver's rules are kept");
    if (is_small(data, &task))
        interpret_general(data);
}
