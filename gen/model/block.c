/* The cost of one block of a pass: its loads, its steps, and its stores. */
#include "gen/model/block.h"

#include <math.h>

#define SECTOR_BYTES 32

/* A stretch of memory in bytes, and the alignment of its start. */
typedef struct {
    double bytes;
    double alignment;
} run;

static run run_of(const side_access *side, stretch touched, double lines) {
    int64_t bytes = (int64_t)(touched.own * smaller(lines, touched.lines)) * side->element_bytes;
    int64_t both = (touched.pitch * side->element_bytes) | bytes | LINE_BYTES;
    return (run){(double)bytes, (double)(both & -both)};
}

static run warp_run(const side_access *side, double lines) {
    run warp = run_of(side, side->threads, lines);
    warp.bytes = smaller(warp.bytes, 32.0 * side->element_bytes);
    return warp;
}

/* The bytes that whole units of `unit` take for each one of the run. */
static double rounded_up(run each, double unit) {
    return (each.bytes + unit - smaller(each.alignment, unit)) / each.bytes;
}

/* `reaching` is the share of the side that goes all the way to device memory. */
static void add_side(block_cost *cost, const setting *where, const side_access *side, double lines,
                     bool is_store, double reaching) {
    const cost_model *model = where->model;
    double bytes = side->bytes * lines;
    run tile = run_of(side, side->tile, lines);
    run warp = warp_run(side, lines);
    /* L1 merges the loads of a tile, but each store goes on to L2 as it is. */
    double moved = rounded_up(is_store ? warp : tile, SECTOR_BYTES);
    double parts = smaller(2 - 2 * smaller(warp.alignment, SECTOR_BYTES) / SECTOR_BYTES,
                           rounded_up(warp, SECTOR_BYTES) * warp.bytes / SECTOR_BYTES);
    cost->waves += bytes * rounded_up(warp, LINE_BYTES) / LINE_BYTES;
    double overhead = (is_store ? model->short_store : model->short_load) / warp.bytes;
    cost->port += bytes * (moved + overhead) / model->port_bytes;
    moved += is_store ? parts * model->part_sector / warp.bytes : 0;
    moved += is_store ? 0 : model->cache_burst / tile.bytes;
    cost->cache += bytes * moved / model->cache_bytes;
    double extra = is_store ? model->store_burst / tile.bytes +
                                  model->ragged_store * (rounded_up(tile, 2 * SECTOR_BYTES) - 1)
                            : model->load_burst / tile.bytes +
                                  model->ragged * (rounded_up(tile, LINE_BYTES) - 1);
    cost->memory +=
        reaching * bytes * (1 + extra) * where->device.units / (double)where->device.memory_rate;
}

static void add_steps(block_cost *cost, const kernel_view *kernel, int index, double sending) {
    const cost_model *model = kernel->where->model;
    const pass_work *work = &kernel->work[index];
    int lines = option_of(kernel, index, OPTION_LINES);
    double threads = option_of(kernel, 0, OPTION_THREADS);
    double width = kernel->where->device.subgroup;
    double point_bytes = kernel->where->point_bytes;
    double turns = exchange_turns(option_of(kernel, 0, OPTION_EXCHANGE));
    bool has_lines = lines > 1;
    double indexing = model->item + has_lines * model->item_line;
    double issue = 0;
    for (int i = 0; i < work->step_count; i++) {
        const step_work *step = &work->steps[i];
        double items = (double)step->items * lines;
        double per_thread = ceil(items / threads);
        double busy = ceil(items / width);
        double warps =
            busy + smaller(1, model->idle_warp) * (per_thread * ceil(threads / width) - busy);
        double exchanges = (i > 0) + (i + 1 < work->step_count);
        double accesses = 2 + exchanges * (turns > 1) + 3 * step->gathers +
                          (i + 1 == work->step_count ? sending : 0);
        double tables = step_table_loads(kernel, index, step);
        double spared = step->table_loads - tables;
        double flops = step->arithmetic + step->spared_cost * spared;
        double written = flops + step->points * accesses + tables + indexing;
        written += step->is_pairing ? model->pairing : 0;
        cost->code += per_thread * written;
        issue += warps * larger(written, flops * kernel->where->flop_slots) * model->issue / 4;
        cost->table_steps += tables > 0;
        cost->instructions += per_thread * larger(written, flops * point_bytes / 8);
        exchanges *= is_power_of_two(step->items)
                         ? 1
                         : 1 + model->conflict + has_lines * model->line_conflict;
        exchanges *= turns > 1 ? 1 + model->split_conflict : 1;
        exchanges *= step->is_pairing ? 1 + model->mirror_conflict : 1;
        cost->waves += warps * point_bytes * width / LINE_BYTES *
                       (tables + step->points * (exchanges + step->gathers * model->gather));
        if (i > 0)
            cost->waiting += model->barrier * 2 * turns * (threads > width ? 1 : 0.25);
        /* Tables that outgrow L1 come from L2 each time. */
        double table_bytes = tables * (double)step->items * point_bytes;
        if (table_bytes > 16384)
            cost->cache += model->far_table * table_bytes / model->cache_bytes;
    }
    double waves = cost->waves * model->wave;
    cost->pipelines = larger(issue, waves) + model->overlap * smaller(issue, waves);
}

/* The share of what passes through L2 that is evicted on the way. */
static double evicted(const kernel_view *kernel, int blocks) {
    double tiles = larger(option_of(kernel, 0, OPTION_LAG), blocks * kernel->where->device.units);
    double lines = (double)kernel->passes[0].group_lines * (kernel->count - 1) +
                   kernel->where->model->in_flight * tiles * option_of(kernel, 0, OPTION_LINES);
    double held = kernel->work[0].store.bytes * lines;
    double share = held / (double)kernel->where->device.l2_bytes;
    return smaller(1, kernel->where->model->eviction * share * (1 + 4 * share * share));
}

/* The share of a kernel's own loads and stores that goes to device memory. A program runs many
 * kernels on the same arrays, so small ones stay in L2. `weight` scales their size. */
static double missed(const kernel_view *kernel, double weight) {
    const setting *where = kernel->where;
    if (where->device.l2_bytes == 0)
        return 1;
    double room = where->model->residence * (double)where->device.l2_bytes;
    double crowding = weight * kernel->whole->footprint / room;
    double odds = crowding * crowding * crowding;
    return odds / (1 + odds);
}

static double missed_by_first_load(const kernel_view *kernel) {
    return missed(kernel, kernel->spec->first_pass > 0 ? kernel->where->model->passed_on : 1);
}

bool kernel_loads_from_memory(const kernel_view *kernel) {
    return missed_by_first_load(kernel) > 0.5;
}

/* Loads from device memory take longer to start and to finish than those from L2. */
static void add_distance(block_cost *cost, const kernel_view *kernel) {
    const cost_model *model = kernel->where->model;
    double bytes = kernel->work[0].load.bytes * option_of(kernel, 0, OPTION_LINES);
    double far = missed_by_first_load(kernel);
    if (option_of(kernel, 0, OPTION_AHEAD) > 0 && kernel->spec->join != JOIN_L2) {
        far *= model->unfetched;
        cost->cache += bytes * model->prefetching / model->cache_bytes;
        cost->waiting += model->prefetch_wait;
    }
    cost->waiting += far * (model->far_latency + bytes / model->far_bytes);
}

/* The instructions for each point that a pass sends on to a block of its cluster. */
static double sending_cost(const kernel_view *kernel, int index) {
    const cost_model *model = kernel->where->model;
    const problem *task = kernel->where->task;
    const pass_work *work = &kernel->work[index];
    int64_t next = option_of(kernel, index + 1, OPTION_LINES);
    int64_t items = work->steps[work->step_count - 1].items;
    return 1 + (kernel->passes[index + 1].group_lines % next ? model->uneven : 0) +
           (items % next && next % items ? model->straddling : 0) +
           (task->in.is_complex && task->out.is_complex ? 0 : model->real_send);
}

block_cost block_cost_of(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                         int index) {
    const cost_model *model = kernel->where->model;
    const pass_work *work = &kernel->work[index];
    join_kind join = kernel->spec->join;
    double lines = option_of(kernel, index, OPTION_LINES);
    bool is_first = index == 0;
    bool is_last = index == kernel->count - 1;
    double outer = missed(kernel, 1);
    double lost = join == JOIN_L2 ? outer * evicted(kernel, blocks) : 0;
    block_cost cost = {.waiting = model->latency};
    if (join == JOIN_L2)
        cost.waiting += model->ticket + model->ticket_block * blocks;
    if (is_first || join != JOIN_CLUSTER)
        add_side(&cost, kernel->where, &work->load, lines, false,
                 is_first ? missed_by_first_load(kernel) : lost);
    if (is_first)
        add_distance(&cost, kernel);
    /* What was written to the workspace goes on to device memory in the end, though it is dead. */
    if (is_last || join != JOIN_CLUSTER)
        add_side(&cost, kernel->where, &work->store, lines, true,
                 is_last || work->stores_apart ? outer : lost);
    if (!is_first && join == JOIN_CLUSTER) {
        double bytes = (double)kernel->passes[index].points_in * lines * kernel->where->point_bytes;
        cost.waiting = model->handover;
        cost.skew = model->skew + model->skew_block * (double)needs->grid.cluster;
        run sent = warp_run(&work[-1].store, option_of(kernel, index - 1, OPTION_LINES));
        cost.port += bytes * rounded_up(sent, SECTOR_BYTES) / model->remote_bytes;
        cost.waves += 3 * bytes / LINE_BYTES;
    }
    add_steps(&cost, kernel, index,
              !is_last && join == JOIN_CLUSTER ? sending_cost(kernel, index) : 0);
    return cost;
}
