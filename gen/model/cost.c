/* The time of a kernel, in cycles of one multiprocessor.
 *
 * A block queues for two things, its multiprocessor's pipelines and its port to memory, and in
 * between it waits out latencies. The resident blocks overlap these, as far as a closed queue with
 * so few customers allows. Device memory and L2 are shared by all, and cap the result. */
#include "gen/model/cost.h"

#include "format/device/target.h"
#include "format/support/numbers.h"

#include <math.h>

#define COPY_START 2000 /* cycles: it sets the unit for short kernels, and is not fitted */
#define SECTOR_BYTES 32
#define LINE_BYTES 128
#define CARVING_BYTES 32768 /* shared memory takes from L1 in steps of this */
#define PORTABLE_CLUSTER 8
#define CLEARING_CYCLES 2
#define CLEARING_WAIT 0.5
/* What a kernel must gain in speed to be worth compiling. NVRTC takes about 0.2 ms an instruction.
 */
#define SHORT_CODE 500     /* instructions that need gain nothing */
#define CODE_COST 0.03     /* the share of its time for each thousand more */
#define LONG_CODE 2000     /* past which the demand also grows as the square of the excess */
#define LONG_CODE_COST 0.1 /* by this share at twice that length */

typedef struct {
    double pipelines;    /* cycles that a block keeps them busy */
    double instructions; /* of one thread, with one in f64 counting as two */
    double code;         /* instructions in the kernel's text */
    double table_steps;  /* the steps that load from tables */
    double waves;        /* accesses of L1 and shared memory */
    double port;         /* cycles that it keeps the port to L2 busy */
    double waiting;      /* cycles in which it keeps nothing busy */
    double memory;       /* its share of device memory's time */
    double cache;        /* and of the L2 cache's */
} block_cost;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double smaller(double a, double b) {
    return a < b ? a : b;
}

/* The larger of two bounds, and a little more where they are close. */
static double soft_maximum(double softness, double a, double b) {
    double ratio = smaller(a, b) / larger(a, b);
    ratio *= ratio;
    return larger(a, b) * (1 + softness * ratio * ratio);
}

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
    cost->cache += bytes * moved / model->cache_bytes;
    double extra = is_store ? model->store_burst / tile.bytes +
                                  model->ragged_store * (rounded_up(tile, 2 * SECTOR_BYTES) - 1)
                            : model->load_burst / tile.bytes +
                                  model->ragged * (rounded_up(tile, LINE_BYTES) - 1);
    cost->memory +=
        reaching * bytes * (1 + extra) * where->device.units / (double)where->device.memory_rate;
}

static bool is_power_of_two(int64_t n) {
    return (n & (n - 1)) == 0;
}

static void add_steps(block_cost *cost, const kernel_view *kernel, int index, double sending) {
    const cost_model *model = kernel->where->model;
    const pass_work *work = &kernel->work[index];
    int lines = option_of(kernel, index, OPTION_LINES);
    double threads = option_of(kernel, 0, OPTION_THREADS);
    double width = kernel->where->device.subgroup;
    double point_bytes = kernel->where->point_bytes;
    double halves = option_of(kernel, 0, OPTION_EXCHANGE) == EXCHANGE_SPLIT ? 2 : 1;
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
        double accesses = 2 + exchanges * (halves - 1) + 3 * step->gathers +
                          (i + 1 == work->step_count ? sending : 0);
        double tables = step_table_loads(kernel, index, step);
        double spared = step->table_loads - tables;
        double flops = step->arithmetic + step->spared_cost * spared;
        double written = flops + step->points * accesses + tables + indexing;
        cost->code += per_thread * written;
        issue += warps * larger(written, flops * kernel->where->flop_slots) * model->issue / 4;
        cost->table_steps += tables > 0;
        cost->instructions += per_thread * larger(written, flops * point_bytes / 8);
        exchanges *= is_power_of_two(step->items)
                         ? 1
                         : 1 + model->conflict + has_lines * model->line_conflict;
        cost->waves += warps * point_bytes * width / LINE_BYTES *
                       (tables + step->points * (exchanges + step->gathers * model->gather));
        if (i > 0)
            cost->waiting += model->barrier * 2 * halves * (threads > width ? 1 : 0.25);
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

static block_cost block_cost_of(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                                int index) {
    const cost_model *model = kernel->where->model;
    const pass_work *work = &kernel->work[index];
    join_kind join = kernel->spec->join;
    double lines = option_of(kernel, index, OPTION_LINES);
    bool is_first = index == 0;
    bool is_last = index == kernel->count - 1;
    int pass = kernel->spec->first_pass + index;
    double outer = missed(kernel, 1);
    double inner = kernel->whole->expanded.kernel_count > 1 ? missed(kernel, model->passed_on) : 0;
    double lost = join == JOIN_L2 ? outer * evicted(kernel, blocks) : 0;
    block_cost cost = {.waiting = model->latency};
    if (join == JOIN_L2)
        cost.waiting += model->ticket + model->ticket_block * blocks;
    if (is_first || join != JOIN_CLUSTER)
        add_side(&cost, kernel->where, &work->load, lines, false,
                 is_first ? (pass > 0 ? inner : outer) : lost);
    /* What was written to the workspace goes on to device memory in the end, though it is dead. */
    if (is_last || join != JOIN_CLUSTER)
        add_side(&cost, kernel->where, &work->store, lines, true,
                 is_last || work->stores_apart ? outer : lost);
    if (!is_first && join == JOIN_CLUSTER) {
        double bytes = (double)kernel->passes[index].points_in * lines * kernel->where->point_bytes;
        cost.waiting = model->handover + model->handover_block * (double)needs->grid.cluster;
        run sent = warp_run(&work[-1].store, option_of(kernel, index - 1, OPTION_LINES));
        cost.port += bytes * rounded_up(sent, SECTOR_BYTES) / model->remote_bytes;
        cost.waves += 3 * bytes / LINE_BYTES;
    }
    add_steps(&cost, kernel, index,
              !is_last && join == JOIN_CLUSTER ? sending_cost(kernel, index) : 0);
    return cost;
}

/* Mean value analysis: the cycles from one block's end to the next, with `blocks` resident. */
static double interval(const cost_model *model, const block_cost *cost, int blocks) {
    double waiting =
        cost->waiting + larger(0, cost->instructions * model->warp_rate - cost->pipelines);
    double at_pipelines = 0;
    double at_port = 0;
    double rate = 0;
    for (int count = 1; count <= blocks; count++) {
        double pipelines = cost->pipelines * (1 + model->queueing * at_pipelines);
        double port = cost->port * (1 + model->queueing * at_port);
        rate = count / (waiting + pipelines + port);
        at_pipelines = rate * pipelines;
        at_port = rate * port;
    }
    return larger(1 / rate, larger(cost->pipelines, cost->port));
}

/* The registers that a thread may take if so many blocks are to be resident. */
static int register_room(const kernel_view *kernel, int blocks) {
    const fftgen_profile *device = &kernel->where->device;
    int64_t warps = divide_up(option_of(kernel, 0, OPTION_THREADS), device->subgroup) * blocks;
    int64_t allowed = device->unit_registers / (round_up(warps, 4) * device->subgroup) / 8 * 8;
    return (int)greatest(8, least(allowed, 255));
}

static double spill_factor(const kernel_view *kernel, const kernel_needs *needs, int blocks) {
    /* Spills go through to L2, so a few cost much. */
    double excess = larger(0, needs->registers - register_room(kernel, blocks));
    return 1 + excess * kernel->where->model->spill * (1 + excess / 32);
}

/* A very large butterfly leaves the compiler little room to overlap loads with arithmetic. */
static double wide_item_factor(const kernel_view *kernel) {
    int widest = 32;
    for (int index = 0; index < kernel->count; index++) {
        for (int i = 0; i < kernel->work[index].step_count; i++)
            widest = (int)greatest(widest, kernel->work[index].steps[i].points);
    }
    return 1 + kernel->where->model->wide_item * (widest - 32) / 32;
}

double copy_cycles(const setting *where) {
    double bytes = where->side_bytes[SIDE_INPUT] + where->side_bytes[SIDE_OUTPUT];
    return bytes / (double)where->device.memory_rate + COPY_START;
}

/* Sums the costs of all the blocks that have work into `sum`, and returns how many there are. A
 * tile that is partly empty moves less data, but takes as many instructions as a full one. */
static double add_blocks(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                         block_cost *sum) {
    bool in_cluster = kernel->spec->join == JOIN_CLUSTER;
    double groups = kernel->where->transforms * (double)kernel->spec->groups;
    double total = 0;
    for (int index = 0; index < kernel->count; index++) {
        const pass_spec *pass = &kernel->passes[index];
        double full = kernel->where->transforms * (double)pass->lines /
                      option_of(kernel, index, OPTION_LINES);
        double in_group = (double)(in_cluster ? needs->grid.cluster : needs->grid.tiles[index]);
        double tiles = kernel->count > 1 ? groups * in_group : ceil(full);
        block_cost cost = block_cost_of(kernel, needs, blocks, index);
        sum->pipelines += cost.pipelines * tiles;
        sum->instructions += cost.instructions * tiles;
        sum->code += cost.code;
        sum->table_steps += cost.table_steps;
        sum->waiting += cost.waiting * tiles;
        sum->port += cost.port * full;
        sum->memory += cost.memory * full;
        sum->cache += cost.cache * full;
        total = in_cluster ? tiles : total + tiles;
    }
    return total;
}

/* Every load under way holds a line of L1, which has what the resident blocks' tiles leave. */
static void crowd_l1(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                     block_cost *mean) {
    const cost_model *model = kernel->where->model;
    double unused = (double)(kernel->where->device.unit_shared_bytes -
                             blocks * (needs->shared_bytes + RESERVED_BYTES));
    double scarcity = 1 / (1 + floor(larger(0, unused) / CARVING_BYTES));
    mean->port *= 1 + model->small_l1 * scarcity * scarcity;
    mean->waiting += mean->port * blocks * model->small_l1_wait * scarcity;
}

/* The blocks that are resident. A kernel that asks for so many has its registers capped to suit. */
static int resident_blocks(const kernel_view *kernel, const kernel_needs *needs) {
    int asked = option_of(kernel, 0, OPTION_RESIDENT);
    int room = kernel_occupancy(kernel, needs, asked > 0 ? 8 : needs->registers);
    return asked > 0 && asked < room ? asked : room;
}

/* Turns the sums over `total` blocks into one block's mean, and adds what depends on that. Traffic
 * with L2 and device memory stays a sum. */
static void take_mean(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                      double total, block_cost *cost) {
    const fftgen_profile *device = &kernel->where->device;
    cost->instructions /= total;
    double thousands = cost->instructions / 1000;
    cost->pipelines /= total;
    cost->pipelines *= 1 + kernel->where->model->long_code * thousands * thousands;
    cost->waiting /= total;
    cost->port /= total;
    if (device->architecture > 0)
        crowd_l1(kernel, needs, blocks, cost);
    if (target_of(device->target)->clears_shared) {
        double each = (double)needs->shared_bytes / option_of(kernel, 0, OPTION_THREADS);
        cost->pipelines += (double)needs->shared_bytes / LINE_BYTES * CLEARING_CYCLES;
        cost->waiting += each * each * CLEARING_WAIT;
    }
}

/* A cluster lies within one group of multiprocessors, which leaves some of them idle. */
static double idle_share(const cost_model *model, int64_t cluster, int blocks) {
    double wide = cluster > PORTABLE_CLUSTER ? model->wide_cluster : 0;
    return smaller(0.5, model->cluster_idle * (double)(cluster - 1) / blocks + wide);
}

static double compiling_factor(const setting *where, double code) {
    if (!where->weighs_compiling)
        return 1;
    double excess = larger(0, code / LONG_CODE - 1);
    return 1 + CODE_COST * larger(0, code - SHORT_CODE) / 1000 + LONG_CODE_COST * excess * excess;
}

/* The cycles from a kernel's first block to its last. */
static double running_cycles(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                             double total, const block_cost *mean) {
    const cost_model *model = kernel->where->model;
    const fftgen_profile *device = &kernel->where->device;
    double busy_units = device->units * (1 - idle_share(model, needs->grid.cluster, blocks));
    double each = ceil(total / busy_units);
    int together = each < blocks ? (int)each : blocks;
    double steady = interval(model, mean, together);
    double alone = interval(model, mean, 1);
    double in_step = alone + (together - 1) * (mean->pipelines + mean->port);
    double cycles = each * steady + model->lockstep * larger(0, in_step - together * steady);
    double shared = soft_maximum(model->cache_softness, mean->memory, mean->cache) / device->units;
    cycles = soft_maximum(model->softness, cycles, shared + model->ramp * alone);
    if (kernel->spec->join != JOIN_L2)
        return soft_maximum(model->softness, cycles, total * model->block_rate);
    double tickets = grid_blocks(&kernel->whole->expanded, kernel->spec, &needs->grid,
                                 kernel->where->transforms);
    /* However little the work, the passes run one after another. */
    return soft_maximum(model->softness, cycles, tickets * model->ticket_rate) +
           (kernel->count - 1) * alone;
}

/* The cycles that a kernel takes once, however many blocks it has. */
static double starting_cycles(const kernel_view *kernel, const block_cost *mean) {
    const cost_model *model = kernel->where->model;
    return model->launch + (kernel->spec->join == JOIN_L2 ? model->clearing : 0) +
           (kernel->spec->join == JOIN_CLUSTER ? model->cluster_start : 0) +
           model->cold_code * mean->code + model->cold_table * mean->table_steps;
}

double launch_trips(const kernel_view *kernel) {
    const fftgen_profile *device = &kernel->where->device;
    kernel_needs needs;
    kernel_needs_of(kernel, &needs);
    if (!kernel_fits(kernel, &needs, false))
        return INFINITY;
    int blocks = resident_blocks(kernel, &needs);
    block_cost mean = {0};
    double total = add_blocks(kernel, &needs, blocks, &mean);
    take_mean(kernel, &needs, blocks, total, &mean);
    double cycles = running_cycles(kernel, &needs, blocks, total, &mean) *
                        spill_factor(kernel, &needs, blocks) * wide_item_factor(kernel) +
                    starting_cycles(kernel, &mean);
    /* Of two kernels that are as fast, the shorter compiles sooner. A CPU's compiler takes seconds
     * over a long one, which then runs no faster. */
    double length_penalty = mean.instructions / 1000 * (device->is_gpu ? 0.012 : 4);
    return cycles / copy_cycles(kernel->where) * (1 + length_penalty) *
           compiling_factor(kernel->where, mean.code);
}

double kernel_trips(const kernel_view *kernel) {
    double trips = launch_trips(kernel);
    if (kernel->spec->mirror < 0)
        return trips;
    kernel_view mirror = kernel_at(kernel->whole, kernel->spec->mirror);
    return trips + launch_trips(&mirror);
}

double workload_trips(const workload *whole) {
    double trips = 0;
    for (int index = 0; index < whole->expanded.kernel_count; index++) {
        kernel_view kernel = kernel_at(whole, index);
        trips += launch_trips(&kernel);
    }
    return trips;
}
