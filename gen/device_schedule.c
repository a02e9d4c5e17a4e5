/* Fits a device function's schedule, chooses one, and mirrors one. */
#include "gen/device_schedule.h"

#include "format/support/numbers.h"
#include "gen/planner/partition.h"
#include "gen/planner/planner.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define CANDIDATES 48
/* For estimate_cost. */
#define EXCHANGE_COST 16.0      /* of a point: shared memory takes as long as so many operations */
#define CONFLICT_FREE_THREADS 8 /* with fewer, the transforms of a warp meet in the banks */
#define TABLE_LOAD_COST 4.0
#define EASY_BYTES 128.0  /* of values in a thread */
#define WIDE_COST 0.1     /* the share that twice as many add */
#define UNWANTED_COST 4.0 /* the same, with few threads or with unknown registers */
#define ENOUGH_THREADS 16

/* Fewer twiddles in the table make the source shorter. */
static fftgen_status fit_one_line(const setting *where, schedule *plan) {
    int *option = plan->passes[0].option;
    if (plan->pass_count > 1)
        return error_set(FFTGEN_INVALID, "a device function has one pass");
    if (option[OPTION_LINES] > 1)
        return error_set(FFTGEN_INVALID, "a device function takes batch= in place of lines=");
    if (option[OPTION_EXCHANGE] == EXCHANGE_QUARTER)
        return error_set(FFTGEN_INVALID, "a device function cannot have exchange=quarter");
    option[OPTION_LINES] = 1;
    option[OPTION_RESIDENT] = 0;
    if (option[OPTION_TWIDDLES] == OPTION_OPEN)
        option[OPTION_TWIDDLES] = TWIDDLES_PRODUCTS;
    bool may_split = option[OPTION_EXCHANGE] == OPTION_OPEN;
    double trips;
    TRY(fit_schedule(where, plan, &trips));

    /* The model knows nothing of the exchanges at the two ends, which hold every element. */
    int64_t bytes = problem_spectrum_points(where->task) * where->point_bytes;
    if (option[OPTION_THREADS] == 1)
        return FFTGEN_OK;
    if (may_split && bytes > where->device.shared_bytes)
        option[OPTION_EXCHANGE] = EXCHANGE_SPLIT;
    if (option[OPTION_EXCHANGE] != EXCHANGE_WHOLE)
        bytes /= 2;
    if (bytes > where->device.shared_bytes)
        return error_set(FFTGEN_UNSUPPORTED,
                         "it needs %" PRId64
                         " bytes of shared memory, and the limit on %s is %" PRId64,
                         bytes, where->device.name, where->device.shared_bytes);
    return FFTGEN_OK;
}

/* How often the points go through shared memory at the two ends, where a thread's registers may not
 * be those that its stage wants. A real transform's pairing leaves some frequencies in place: the
 * lower half, or a quarter if it is merged with a butterfly. The workload is never c2r's. */
static double end_exchanges(const workload *work, int threads) {
    const pass_work *only = &work->passes[0];
    const step_work *first = &only->steps[0];
    const step_work *last = &only->steps[only->step_count - 1];
    if (threads == 1)
        return 0;
    bool is_first_free = !first->gathers && first->items % threads == 0;
    bool is_last_free = !last->gathers && last->items % threads == 0;
    if (work->where->task->kind == KIND_C2C)
        return !is_first_free + !is_last_free;
    const factor *lead = &work->expanded.plan->factors[0];
    if (lead->method != METHOD_REAL || lead->length != work->where->task->shape[0])
        return 2;
    double left_in_place = last->is_pairing ? 0.5 : 0.25;
    return !is_first_free + 1 - is_last_free * left_in_place;
}

/* The time of one transform, in operations. The cost model would weigh traffic with device memory,
 * of which there is none here. Values past EASY_BYTES take registers that the caller would miss,
 * and in a short transform they leave so few threads that the caller's loads would not coalesce. */
static double estimate_cost(const workload *work) {
    const pass_work *only = &work->passes[0];
    kernel_view kernel = kernel_at(work, 0);
    int threads = option_of(&kernel, 0, OPTION_THREADS);
    double exchanged =
        end_exchanges(work, threads) * (double)problem_spectrum_points(work->where->task);
    double operations = 0;
    for (const step_work *step = only->steps; step < only->steps + only->step_count; step++) {
        double each = step->arithmetic + step->spared_loads * step->spared_cost +
                      (step->table_loads - step->spared_loads) * TABLE_LOAD_COST;
        operations += (double)round_up(step->items, threads) * (each + step->points);
        exchanged += step + 1 < only->steps + only->step_count ? (double)step->exchanged : 0;
    }
    if (threads < CONFLICT_FREE_THREADS)
        exchanged *= 1 + 1.0 / threads;
    kernel_needs needs;
    kernel_needs_of(&kernel, &needs);
    double excess = fmax(0, (double)needs.points * work->where->point_bytes / EASY_BYTES - 1);
    bool may_be_wide = threads >= ENOUGH_THREADS && work->where->device.target == FFTGEN_CUDA;
    double width = 1 + (may_be_wide ? WIDE_COST * excess * excess : UNWANTED_COST * excess);
    return (operations + EXCHANGE_COST * exchanged) * width;
}

typedef struct {
    const setting *where;
    schedule plan;
    double cost;
} best_schedule;

/* Fits a candidate's factors afresh, with the model's threads. Then it tries the most threads that
 * leave both ends free, and half of those. */
static void consider(best_schedule *best, schedule *plan) {
    workload work;
    int stage_count = plan->passes[0].stage_count;
    if (plan->pass_count > 1 || workload_of(best->where, plan, &work) != FFTGEN_OK)
        return;
    const pass_work *only = &work.passes[0];
    int64_t common =
        greatest_common_divisor(only->steps[0].items, only->steps[only->step_count - 1].items);
    const int64_t choices[] = {OPTION_OPEN, common, common % 2 == 0 ? common / 2 : common};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        plan->passes[0] = pass_open();
        plan->passes[0].stage_count = stage_count;
        if (fit_one_line(best->where, plan) != FFTGEN_OK)
            return;
        if (choices[i] != OPTION_OPEN)
            plan->passes[0].option[OPTION_THREADS] = (int)choices[i];
        if (fit_one_line(best->where, plan) == FFTGEN_OK && estimate_cost(&work) < best->cost) {
            best->cost = estimate_cost(&work);
            best->plan = *plan;
        }
    }
}

/* The planner's favourites suit device memory. With one axis, every factoring gets a look too. */
static void consider_factorings(best_schedule *best) {
    const problem_axes *axes = &best->where->axes;
    partition parts = {.piece_count = 1, .pass_count = 1};
    parts.pieces[0].length = axes->axis[0].length;
    parts.pieces[0].is_real = axes->axis[0].form != FORM_COMPLEX;
    factoring_list list;
    factorings_for(parts.pieces[0].length, parts.pieces[0].is_real, limits_of(best->where), &list);
    for (int i = 0; i < 2 * list.count; i++) {
        schedule plan;
        parts.pieces[0].factoring = list.items[i / 2];
        parts.styles[0] = i % 2 ? STYLE_PAIRED : 0;
        if (partition_schedule(axes, &parts, &plan))
            consider(best, &plan);
    }
}

static fftgen_status choose(const setting *where, schedule *plan) {
    ranking ranks;
    TRY(ranking_create(&ranks, CANDIDATES));
    fftgen_status status = plan_search(where, &ranks);
    best_schedule best = {.where = where, .cost = INFINITY};
    if (where->task->rank == 1)
        consider_factorings(&best);
    for (size_t i = 0; i < ranks.count; i++)
        consider(&best, &ranks.items[i].plan);
    ranking_free(&ranks);
    *plan = best.plan;
    if (status == FFTGEN_NO_MEMORY)
        return status;
    if (isfinite(best.cost))
        return FFTGEN_OK;
    return error_set(FFTGEN_UNSUPPORTED,
                     "a device function must fit in one block, and %s has %d threads and %" PRId64
                     " bytes of shared memory",
                     where->device.name, where->device.threads, where->device.shared_bytes);
}

fftgen_status device_schedule_find(const char *words, const setting *where, schedule *plan) {
    if (!words)
        return choose(where, plan);
    fftgen_status status = schedule_parse(words, plan);
    status = status ? status : fit_one_line(where, plan);
    return status ? error_set(status, "schedule '%.200s': %s", words, fftgen_error()) : FFTGEN_OK;
}

/* Copies the sibling factors from `first` up to `end` into `mirror`, in the opposite order. */
static void reverse_siblings(const schedule *plan, int first, int end, schedule *mirror) {
    for (int i = first; i < end; i = factor_end(plan, i)) {
        int after = factor_end(plan, i);
        memcpy(&mirror->factors[first + end - after], &plan->factors[i],
               (size_t)(after - i) * sizeof(factor));
    }
}

void device_schedule_mirror(const schedule *plan, schedule *mirror) {
    *mirror = *plan;
    for (int i = 0; i < plan->stage_count; i++) {
        mirror->stage_axis[i] = plan->stage_axis[plan->stage_count - 1 - i];
        mirror->stage_merged[i] = i > 0 && plan->stage_merged[plan->stage_count - i];
    }
    /* The real axis of c2r runs from its last factor already. The factors of the other axes, and
     * those inside real(), run as they are written. */
    int real_axis = plan->factors[plan->factor_count - 1].axis;
    for (int axis = 0; axis < real_axis; axis++) {
        int first;
        int end;
        schedule_axis(plan, axis, &first, &end);
        reverse_siblings(plan, first, end, mirror);
    }
    for (int i = 0; i < plan->factor_count; i++) {
        if (plan->factors[i].method == METHOD_REAL)
            reverse_siblings(plan, i + 1, factor_end(plan, i), mirror);
    }
}
