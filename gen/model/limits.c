/* What a kernel needs, against what the device has. */
#include "gen/model/cost.h"

#include "format/support/numbers.h"

#include <inttypes.h>
#include <math.h>

#define BASE_REGISTERS 18 /* that any kernel takes */
#define RUNNING_REGISTERS 1.6
#define THREADS_FOR_A_BLOCK                                                                        \
    64 /* a multiprocessor has room for one block for so many of its threads */
#define MOST_CLUSTERED_BLOCKS 8

kernel_view kernel_at(const workload *whole, int index) {
    const kernel_spec *spec = &whole->expanded.kernels[index];
    return (kernel_view){.where = whole->where,
                         .whole = whole,
                         .spec = spec,
                         .passes = whole->expanded.passes + spec->first_pass,
                         .work = whole->passes + spec->first_pass,
                         .count = spec->pass_count};
}

/* The registers that step `i` of a pass takes, over those that any kernel does, if each thread has
 * `items` of its items. */
static double step_registers(const kernel_view *kernel, int index, int i, double items) {
    const cost_model *model = kernel->where->model;
    const step_work *step = &kernel->work[index].steps[i];
    bool in_cluster = kernel->spec->join == JOIN_CLUSTER;
    bool loads_input = i == 0 && !(in_cluster && index > 0);
    bool stores_output =
        i + 1 == kernel->work[index].step_count && !(in_cluster && index + 1 < kernel->count);
    /* With no barrier on one side, the compiler can finish a small item before it starts the next.
     */
    bool is_sequential = option_of(kernel, 0, OPTION_EXCHANGE) == EXCHANGE_WHOLE &&
                         (loads_input || stores_output) && step->points <= 4;
    double held = is_sequential ? fmin(items, ceil(16.0 / step->points)) : items;
    /* Items at constant distances from each other share their indices. */
    int threads = option_of(kernel, 0, OPTION_THREADS);
    bool is_regular = step->points == 1 || step->items % threads == 0 || threads % step->items == 0;
    /* Otherwise any item of a pairing may be the one that also holds the middle frequency. */
    if (step->is_pairing && !is_regular)
        return held * kernel->where->point_bytes * model->pair_registers;
    double loads = step_table_loads(kernel, index, step);
    double values = (held + step->liveness - 1) * step->points * fmin(1, step->packing) +
                    loads * fmin(items, 2) * model->table_registers;
    return values * kernel->where->point_bytes / 4 +
           (is_regular ? 0 : fmin(items, 6) * model->item_registers);
}

void kernel_needs_of(const kernel_view *kernel, kernel_needs *needs) {
    int threads = option_of(kernel, 0, OPTION_THREADS);
    needs->shared_bytes = 0;
    needs->points = 0;
    needs->registers = 0;
    grid_of(&kernel->whole->expanded, kernel->spec, &needs->grid);
    for (int index = 0; index < kernel->count; index++) {
        const pass_work *work = &kernel->work[index];
        int64_t lines = option_of(kernel, index, OPTION_LINES);
        int64_t points = work->shared_points;
        if (kernel->passes[index].join == JOIN_CLUSTER)
            points = greatest(points, kernel->passes[index].points_in);
        needs->shared_bytes = greatest(needs->shared_bytes,
                                       clamped_product(lines * kernel->where->point_bytes, points));
        for (int i = 0; i < work->step_count; i++) {
            int64_t items = divide_up(clamped_product(lines, work->steps[i].items), threads);
            needs->points = greatest(needs->points, clamped_product(items, work->steps[i].points));
            needs->registers =
                fmax(needs->registers, step_registers(kernel, index, i, (double)items));
        }
    }
    int exchange = option_of(kernel, 0, OPTION_EXCHANGE);
    needs->shared_bytes /= exchange_turns(exchange);
    if (exchange != EXCHANGE_WHOLE)
        needs->registers *= 1 + kernel->where->model->split_registers;
    /* A thread reads a quarter of its new values before it may have written any of the old. */
    if (exchange == EXCHANGE_QUARTER)
        needs->registers *= 1.25;
    needs->shared_bytes += kernel->count > 1 ? JOIN_BYTES : 0;
    needs->registers += BASE_REGISTERS;
    /* A run keeps a sum for each point, and the compiler keeps the twiddles across its loop. */
    if (kernel_can_run(&kernel->whole->expanded, kernel->spec))
        needs->registers *= RUNNING_REGISTERS;
}

static bool has_even_exchanges(const kernel_view *kernel) {
    for (const pass_work *work = kernel->work; work < kernel->work + kernel->count; work++) {
        for (int i = 0; i + 1 < work->step_count; i++) {
            if (work->steps[i].exchanged % 2)
                return false;
        }
    }
    return true;
}

bool kernel_fits(const kernel_view *kernel, const kernel_needs *needs, bool explain) {
    const fftgen_profile *device = &kernel->where->device;
    int threads = option_of(kernel, 0, OPTION_THREADS);
    const struct {
        const char *what;
        int64_t needed;
        int64_t limit;
    } limits[] = {
        {"threads in a block", threads, device->threads},
        {"bytes of shared memory", needs->shared_bytes, device->shared_bytes},
        {"blocks in a cluster", needs->grid.cluster, device->cluster},
        {"points in a thread", needs->points, MOST_POINTS_A_THREAD},
        {"resident threads", (int64_t)option_of(kernel, 0, OPTION_RESIDENT) * threads,
         greatest(device->unit_threads, device->threads)},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].needed <= limits[i].limit)
            continue;
        if (explain)
            error_record("it needs %" PRId64 " %s, and the limit on %s is %" PRId64,
                         limits[i].needed, limits[i].what, device->name, limits[i].limit);
        return false;
    }
    const char *refusal = NULL;
    int exchange = option_of(kernel, 0, OPTION_EXCHANGE);
    if (kernel->spec->join == JOIN_L2 && !device->progress)
        refusal = "join=l2 needs a device whose blocks can wait for each other";
    else if (kernel->spec->join == JOIN_CLUSTER && exchange != EXCHANGE_WHOLE)
        refusal = "join=cluster needs exchange=whole";
    else if (exchange == EXCHANGE_QUARTER && !has_even_exchanges(kernel))
        refusal = "exchange=quarter needs an even number of points in a line after each stage";
    if (refusal && explain)
        error_record("%s", refusal);
    return !refusal;
}

int kernel_occupancy(const kernel_view *kernel, const kernel_needs *needs, double registers) {
    const fftgen_profile *device = &kernel->where->device;
    int64_t threads = round_up(option_of(kernel, 0, OPTION_THREADS), device->subgroup);
    /* Registers go to whole warps, eight at a time, from four files. */
    int warp_registers = (int)ceil(fmin(registers, 256) / 8) * 8 * device->subgroup;
    int64_t warps = (int64_t)(device->unit_registers / 4 / warp_registers) * 4;
    int64_t padded = needs->shared_bytes + needs->shared_bytes / 64;
    int64_t blocks = least(warps * device->subgroup, device->unit_threads) / threads;
    blocks = least(blocks, device->unit_shared_bytes / (padded + RESERVED_BYTES));
    blocks = least(blocks, device->unit_threads / THREADS_FOR_A_BLOCK);
    if (needs->grid.cluster > 1)
        blocks = least(blocks, MOST_CLUSTERED_BLOCKS);
    return (int)greatest(blocks, 1);
}

int kernel_resident(const kernel_view *kernel, const kernel_needs *needs) {
    int asked = option_of(kernel, 0, OPTION_RESIDENT);
    return asked ? asked : kernel_occupancy(kernel, needs, needs->registers);
}
