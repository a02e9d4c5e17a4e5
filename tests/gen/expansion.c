/* The cost model weighs the kernels that are built. For seeded random problems and schedules, each
 * kernel's blocks, cluster and tile, and the plan's workspace, are what the expansion gave the
 * model. */
#include "format/bundle/formula.h"
#include "format/support/numbers.h"
#include "gen/request.h"
#include "tests/support/random_problem.h"
#include "tests/support/request.h"
#include "tests/support/tap.h"

#include <string.h>

#define SHORT_CASES 40
#define SLOW_CASES 150
#define FULL_CASES 3000
#define LINE_COUNTERS 32 /* in a cache line; the tickets have one to themselves */

typedef struct {
    int kernels;
    int mismatches;
    int joins[JOIN_CLUSTER + 1];
} tally;

/* The formulas depend on `count` alone, since the problems have no `?`. */
static int resolve_count(const void *context, const char *name) {
    (void)context;
    return strcmp(name, "count") == 0 ? 0 : -1;
}

static int64_t evaluate(const char *words, int64_t count) {
    formula parsed;
    int64_t result = 0;
    tap_require(formula_parse(words, resolve_count, NULL, &parsed));
    tap_require(formula_evaluate(&parsed, &count, &result));
    formula_free(&parsed);
    return result;
}

static void compare(tally *self, const ir_program *program, const char *what, int64_t modelled,
                    int64_t built) {
    if (modelled == built)
        return;
    text words = {0};
    problem_print(&program->problem, &words);
    tap_note("%s, as %s: the model has %lld %s, and the kernel %lld", text_string(&words),
             program->schedule, (long long)modelled, what, (long long)built);
    text_free(&words);
    self->mismatches++;
}

static void compare_kernel(tally *self, const ir_program *program, const kernel_view *view,
                           const ir_kernel *kernel, double transforms) {
    kernel_needs needs;
    kernel_needs_of(view, &needs);
    double blocks = grid_blocks(&view->whole->expanded, view->spec, &needs.grid, transforms);
    compare(self, program, "blocks", (int64_t)blocks,
            evaluate(kernel->blocks, program->problem.batch[0]));
    compare(self, program, "blocks in a cluster", needs.grid.cluster, kernel->cluster);
    /* Where all that a kernel would exchange is padding, it has no tile. */
    const ir_buffer *tile = kernel_tile(kernel);
    if (tile)
        compare(self, program, "shared bytes", needs.shared_bytes - (view->count > 1) * JOIN_BYTES,
                tile->unpadded * buffer_element_bytes(tile));
    self->kernels++;
    self->joins[view->spec->join]++;
}

static void compare_program(tally *self, const generate_request *request) {
    const problem *task = request->problem;
    scheduled chosen;
    workload work;
    ir_program *program = NULL;
    tap_require(request_schedule(request, &chosen));
    tap_require(workload_of(&chosen.where, &chosen.plan, &work));
    tap_require(request_program(&chosen, false, 0, &program));
    int64_t transforms = (int64_t)chosen.where.axes.segments;
    for (int dim = 0; dim < task->batch_rank; dim++)
        transforms *= task->batch[dim];
    int index = 0;
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        if (kernel->is_setup || index++ >= work.expanded.kernel_count)
            continue;
        kernel_view view = kernel_at(&work, index - 1);
        compare_kernel(self, program, &view, kernel, (double)transforms);
    }
    compare(self, program, "kernels", work.expanded.kernel_count + has_partial_sums(&work.expanded),
            index);
    const scratch_spec *scratch = &work.expanded.scratch;
    int64_t counters = scratch->counters ? LINE_COUNTERS + scratch->counters * transforms : 0;
    /* The model does not count the room of partial sums. */
    if (!has_partial_sums(&work.expanded))
        compare(self, program, "bytes of workspace",
                4 * round_up(counters, LINE_COUNTERS) +
                    scratch->workspace_points * transforms * chosen.where.point_bytes,
                evaluate(program->workspace, task->batch[0]));
    generate_free(program);
}

static void test_random(const char *arch, int64_t points, uint64_t first_seed) {
    tally found = {0};
    uint64_t cases = tap_full() ? FULL_CASES : tap_slow() ? SLOW_CASES : SHORT_CASES;
    for (uint64_t seed = first_seed; seed < first_seed + cases; seed++) {
        random_limits limits = {points, .f64 = true, .fused = seed % 4 > 0,
                                .functions = seed % 4 > 2};
        random_case made;
        random_problem_make(seed, &limits, &made);
        if (strchr(made.text, '?') || made.problem.batch[0] == 0)
            continue;
        test_request storage;
        generate_request *request = request_make(&storage, made.text, arch, NULL);
        text drawn = {0};
        tap_require(generate_random_schedule(request, seed, &drawn));
        request->schedule = text_string(&drawn);
        compare_program(&found, request);
        text_free(&drawn);
    }
    tap_check(found.mismatches == 0, "the model and the kernels agree on %s", arch);
    tap_check(found.joins[JOIN_L2] > 0 && found.joins[JOIN_CLUSTER] > 0,
              "among them are both joins");
    tap_note("%d kernels", found.kernels);
}

/* The hop is 896, a multiple of 32, and not the 924 that the period would allow. */
static void test_overlap_save(void) {
    test_request storage;
    generate_request *request = request_make(
        &storage, "conv f32 1000000 batch=1 filter=101 period=1024", "sm_90", "32x32 threads=32");
    scheduled chosen;
    tally found = {0};
    tap_require(request_schedule(request, &chosen));
    compare_program(&found, request);
    tap_check(found.mismatches == 0 && chosen.where.transforms == 1117,
              "overlap-save counts the segments that are launched");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_overlap_save();
    test_random("sm_90", 65536, 1);
    test_random("tiny", 2048, 100001);
    return tap_finish();
}
