/* The time of a kernel, in cycles of one multiprocessor.
 *
 * A block queues for two things, its multiprocessor's pipelines and its port to memory, and in
 * between it waits out latencies. The resident blocks overlap these, as far as a closed queue with
 * so few customers allows. Device memory and L2 are shared by all, and cap the result. */
#include "gen/model/block.h"

#include "format/device/target.h"
#include "format/support/numbers.h"

#include <math.h>

#define COPY_START 2000     /* cycles: it sets the unit for short kernels, and is not fitted */
#define CARVING_BYTES 32768 /* shared memory takes from L1 in steps of this */
#define PORTABLE_CLUSTER 8
#define CLEARING_CYCLES 2
#define CLEARING_WAIT 0.5
/* What a kernel must gain in speed to be worth compiling. NVRTC takes about 0.2 ms an instruction.
 */
#define SHORT_CODE 500     /* instructions that need gain nothing */
#define CODE_COST 0.01     /* the share of its time for each thousand more */
#define LONG_CODE 2000     /* past which the demand also grows as the square of the excess */
#define LONG_CODE_COST 0.1 /* by this share at twice that length */

/* The larger of two bounds, and a little more where they are close. */
static double soft_maximum(double softness, double a, double b) {
    double ratio = smaller(a, b) / larger(a, b);
    ratio *= ratio;
    return larger(a, b) * (1 + softness * ratio * ratio);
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

/* A step whose items do not divide among the threads has branches, which the compiler cannot move
 * loads or arithmetic across. */
static double branch_factor(const kernel_view *kernel) {
    int threads = option_of(kernel, 0, OPTION_THREADS);
    double uneven = 0;
    int steps = 0;
    for (int index = 0; index < kernel->count; index++) {
        const pass_work *work = &kernel->work[index];
        for (int i = 0; i < work->step_count; i++, steps++)
            uneven += work->steps[i].items * option_of(kernel, index, OPTION_LINES) % threads != 0;
    }
    return 1 + kernel->where->model->branches * uneven / steps;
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
        sum->skew += cost.skew * tiles;
        sum->port += cost.port * full;
        sum->memory += cost.memory * full;
        sum->cache += cost.cache * full;
        total = in_cluster ? tiles : total + tiles;
    }
    return total;
}

/* Every load under way holds a line of L1, which has what the resident blocks' tiles leave. */
static void crowd_l1(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                     double together, block_cost *mean) {
    const cost_model *model = kernel->where->model;
    double unused = (double)(kernel->where->device.unit_shared_bytes -
                             blocks * (needs->shared_bytes + RESERVED_BYTES));
    double scarcity = 1;
    for (int steps = (int)(unused / CARVING_BYTES); steps > 0; steps--)
        scarcity *= model->larger_l1;
    mean->port *= 1 + model->small_l1 * scarcity;
    double wait = needs->grid.cluster > 1 ? model->cluster_l1_wait : model->small_l1_wait;
    mean->waiting += mean->port * together * wait * scarcity;
}

/* The blocks that are resident. A kernel that asks for so many has its registers capped to suit. */
static int resident_blocks(const kernel_view *kernel, const kernel_needs *needs) {
    int asked = option_of(kernel, 0, OPTION_RESIDENT);
    int room = kernel_occupancy(kernel, needs, asked > 0 ? 8 : needs->registers);
    return asked > 0 && asked < room ? asked : room;
}

/* Each warp stays with one of four schedulers, and a block waits for the one that has most. */
static double imbalance(const kernel_view *kernel, double together) {
    double width = kernel->where->device.subgroup;
    double warps = ceil(option_of(kernel, 0, OPTION_THREADS) / width) * together;
    return 1 + kernel->where->model->uneven_warps * (4 * ceil(warps / 4) / warps - 1);
}

/* A kernel that outgrows the instruction cache is fetched again for each block. */
static void add_fetching(const kernel_view *kernel, block_cost *mean) {
    const cost_model *model = kernel->where->model;
    double odds = mean->code / model->cached_code;
    odds *= odds * odds;
    double own = kernel->spec->join == JOIN_L2 ? mean->code / kernel->count : mean->code;
    mean->pipelines += own * model->fetch * odds / (1 + odds);
}

/* Turns the sums over `total` blocks into one block's mean, and adds what depends on that. Traffic
 * with L2 and device memory stays a sum. */
static void take_mean(const kernel_view *kernel, const kernel_needs *needs, int blocks,
                      double total, block_cost *cost) {
    const fftgen_profile *device = &kernel->where->device;
    double each = ceil(total / device->units);
    double together = smaller(each, blocks);
    cost->instructions /= total;
    cost->pipelines /= total;
    cost->pipelines *= imbalance(kernel, together);
    add_fetching(kernel, cost);
    cost->waiting = (cost->waiting + cost->skew * (1 - 1 / each)) / total;
    cost->port /= total;
    if (device->architecture > 0)
        crowd_l1(kernel, needs, blocks, together, cost);
    if (target_of(device->target)->clears_shared) {
        double share = (double)needs->shared_bytes / option_of(kernel, 0, OPTION_THREADS);
        cost->pipelines += (double)needs->shared_bytes / LINE_BYTES * CLEARING_CYCLES;
        cost->waiting += share * share * CLEARING_WAIT;
    }
}

/* A cluster lies within one group of multiprocessors, which leaves some of them idle. */
static double idle_share(const cost_model *model, int64_t cluster, int blocks) {
    double wide = cluster > PORTABLE_CLUSTER ? model->wide_cluster : 0;
    double odd = is_power_of_two(cluster) ? 0 : model->odd_cluster * (double)cluster;
    return smaller(0.5, model->cluster_idle * (double)(cluster - 1) / blocks + wide + odd);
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
    cycles = soft_maximum(model->softness, cycles,
                          shared + model->ramp * alone + model->crowded_ramp * (in_step - alone));
    if (kernel->spec->join != JOIN_L2)
        return soft_maximum(model->softness, cycles,
                            total * model->block_rate + model->last_block * alone);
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
                        spill_factor(kernel, &needs, blocks) * wide_item_factor(kernel) *
                        branch_factor(kernel) +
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
