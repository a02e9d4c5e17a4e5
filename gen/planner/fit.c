/* Tries the plausible options of a kernel against the cost model. */
#include "gen/planner/fit.h"

#include "format/device/target.h"
#include "format/support/numbers.h"

#include <math.h>
#include <string.h>

#define MOST_TILES 32     /* no fewer than the line choices, or than the blocks of any cluster */
#define PROMISING_TILES 3 /* the sizes of tile for which every number of threads is tried */
#define CROWDED_L2 0.7    /* the share of L2 past which a launch's arrays push each other out */
#define HOPELESS_L2 1.5   /* and past which little of one array can stay, whatever else leaves */
#define AHEAD_L2 0.18     /* the share in which prefetched tiles can wait, and not be evicted */
#define SHORTEST_RUN 4
#define LONGEST_RUN 128
#define WAVES_OF_RUNS 6.0

static const int line_choices[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 128, 256};

/* The arrays hold the schedule's own passes of one kernel. */
typedef struct {
    const kernel_view *kernel;
    pass *tried; /* in the schedule itself, where the model reads them */
    int count;
    pass given[SCHEDULE_PASSES];
    pass best[SCHEDULE_PASSES];
    double least;
} fitting;

/* How many of the kernel's passes are the schedule's own, and not on a convolution's way back. */
static int own_passes(const kernel_view *kernel) {
    int count = 0;
    while (count < kernel->count && !kernel->passes[count].is_returning)
        count++;
    return count;
}

static int add_choice(int *choices, int count, int64_t threads) {
    for (int i = 0; i < count; i++) {
        if (choices[i] == threads)
            return count;
    }
    if (count < MOST_THREAD_CHOICES)
        choices[count++] = (int)threads;
    return count;
}

static int64_t most_threads(const kernel_view *kernel) {
    return least(kernel->where->device.threads, 1024);
}

int fit_thread_choices(const kernel_view *kernel, int *choices) {
    int64_t most = most_threads(kernel);
    int count = 0;
    for (int index = 0; index < own_passes(kernel); index++) {
        const pass_work *work = &kernel->work[index];
        for (int i = 0; i < work->step_count; i++) {
            int64_t items = work->steps[i].items * option_of(kernel, index, OPTION_LINES);
            int64_t fewest = divide_up(items, most);
            for (int64_t each = fewest; each <= 4 * fewest && each < fewest + 4; each++) {
                if (each == fewest || each * work->steps[i].points <= 64)
                    count = add_choice(choices, count, divide_up(items, each));
            }
        }
    }
    return count;
}

static bool is_open(const fitting *self, int index, option_id id) {
    return self->given[index].option[id] == OPTION_OPEN;
}

static void set_if_open(fitting *self, option_id id, int value) {
    for (int index = 0; index < self->count; index++) {
        if (is_open(self, index, id))
            self->tried[index].option[id] = value;
    }
}

static void copy_passes(const fitting *self, pass *to, const pass *from) {
    memcpy(to, from, (size_t)self->count * sizeof(pass));
}

int fit_prefetch_distance(const kernel_view *kernel, int resident) {
    const fftgen_profile *device = &kernel->where->device;
    if (!target_of(device->target)->can_prefetch || kernel->spec->join == JOIN_L2 ||
        kernel_can_run(&kernel->whole->expanded, kernel->spec))
        return 0;
    double tile_bytes = kernel->work[0].load.bytes * option_of(kernel, 0, OPTION_LINES);
    double room = AHEAD_L2 * (double)device->l2_bytes / tile_bytes;
    return (int)fmin(resident * device->units / 2.0, room);
}

static double consider(fitting *self) {
    double trips = kernel_trips(self->kernel);
    if (trips < self->least) {
        self->least = trips;
        copy_passes(self, self->best, self->tried);
    }
    return trips;
}

/* The last kind of exchange that is worth trying. Halving the tile pays only where it is large, or
 * where every block must clear it, and quartering it only where nothing else fits. A cluster needs
 * its tiles whole. */
static int last_exchange(const kernel_view *kernel) {
    const fftgen_profile *device = &kernel->where->device;
    if (kernel->spec->join == JOIN_CLUSTER)
        return EXCHANGE_WHOLE;
    kernel_needs needs;
    kernel_needs_of(kernel, &needs);
    if (needs.shared_bytes > 2 * device->shared_bytes)
        return kernel->where->smallest_exchange;
    bool is_large = 4 * needs.shared_bytes > device->shared_bytes;
    return is_large || target_of(device->target)->clears_shared ? EXCHANGE_SPLIT : EXCHANGE_WHOLE;
}

/* Tries so many numbers of threads with the lines as they are, and returns the least estimate. */
static double try_threads(fitting *self, const int *choices, int count) {
    double lowest = INFINITY;
    int smallest = EXCHANGE_WHOLE;
    for (int i = 0; i < count; i++) {
        self->tried[0].option[OPTION_THREADS] = choices[i];
        for (int exchange = EXCHANGE_WHOLE; exchange <= smallest; exchange++) {
            set_if_open(self, OPTION_EXCHANGE, exchange);
            if (i == 0 && exchange == EXCHANGE_WHOLE)
                smallest = last_exchange(self->kernel);
            lowest = fmin(lowest, consider(self));
        }
    }
    return lowest;
}

/* The number that is most often the best: a thread for each item of the step with the fewest. */
static int likely_threads(const fitting *self) {
    const kernel_view *kernel = self->kernel;
    if (!is_open(self, 0, OPTION_THREADS))
        return self->given[0].option[OPTION_THREADS];
    int64_t items = INT64_MAX;
    for (int index = 0; index < self->count; index++) {
        const pass_work *work = &kernel->work[index];
        for (int i = 0; i < work->step_count; i++)
            items = least(items, work->steps[i].items * option_of(kernel, index, OPTION_LINES));
    }
    return (int)divide_up(items, divide_up(items, most_threads(kernel)));
}

static int64_t line_points(const pass_work *work) {
    return work->steps[0].items * work->steps[0].points;
}

static void set_lines(fitting *self, int index, int64_t lines) {
    if (is_open(self, index, OPTION_LINES))
        self->tried[index].option[OPTION_LINES] =
            (int)greatest(1, least(lines, schedule_options[OPTION_LINES].most));
}

/* The lines that a group has in one of the kernel's own passes, or in its mirror if that has more.
 */
static int64_t most_group_lines(const kernel_view *kernel, int index) {
    const expansion *expanded = &kernel->whole->expanded;
    int64_t most = 0;
    for (int i = 0; i < expanded->pass_count; i++) {
        if (expanded->passes[i].source == kernel->passes[index].source)
            most = greatest(most, expanded->passes[i].group_lines);
    }
    return most;
}

/* Sets the lines to the `size`-th size of tile, from 0. False if there are not so many sizes. */
static bool set_tile(fitting *self, int size) {
    const kernel_view *kernel = self->kernel;
    const setting *where = kernel->where;
    /* In a cluster, each block takes an equal share of every pass. */
    if (kernel->spec->join == JOIN_CLUSTER) {
        int blocks = 2 + size;
        for (int index = 0; index < self->count; index++)
            set_lines(self, index, divide_up(most_group_lines(kernel, index), blocks));
        return blocks <= where->device.cluster;
    }
    if (size == COUNT_OF(line_choices))
        return false;
    /* Joined passes share their threads, so they get tiles of about the same size. */
    int64_t points = 0;
    for (int index = 0; index < self->count; index++)
        points = greatest(points, line_choices[size] * line_points(&kernel->work[index]));
    for (int index = 0; index < self->count; index++)
        set_lines(self, index, points / line_points(&kernel->work[index]));
    return size == 0 || points * where->point_bytes <= 4 * (int64_t)where->device.unit_registers;
}

/* Ranks the sizes of tile by one number of threads each, and then tries every number on the best
 * few, or on as many as it takes for something to fit. */
static void try_tiles(fitting *self) {
    int sizes[MOST_TILES];
    double estimates[MOST_TILES];
    int count = 0;
    for (; count < MOST_TILES && set_tile(self, count); count++) {
        estimates[count] = try_threads(self, &(int){likely_threads(self)}, 1);
        int place = count;
        for (; place > 0 && estimates[sizes[place - 1]] > estimates[count]; place--)
            sizes[place] = sizes[place - 1];
        sizes[place] = count;
    }
    if (!is_open(self, 0, OPTION_THREADS))
        return;
    for (int i = 0; i < count && (i < PROMISING_TILES || isinf(self->least)); i++) {
        int choices[MOST_THREAD_CHOICES];
        set_tile(self, sizes[i]);
        try_threads(self, choices, fit_thread_choices(self->kernel, choices));
    }
}

/* Returns the blocks that will be resident. The registers are only an estimate, so it leaves room
 * for a quarter more, unless a tighter cap gains enough to be worth the risk of spills. Past a
 * thousand resident threads it never does. */
static int choose_resident(fitting *self) {
    const kernel_view *kernel = self->kernel;
    kernel_needs needs;
    kernel_needs_of(kernel, &needs);
    int tight = kernel_occupancy(kernel, &needs, needs.registers);
    int safe = kernel_occupancy(kernel, &needs, 1.25 * needs.registers);
    if (kernel->where->device.architecture == 0 || !is_open(self, 0, OPTION_RESIDENT))
        return safe;
    int *option = self->tried[0].option;
    int enough = 1024 / option[OPTION_THREADS];
    option[OPTION_RESIDENT] = (int)least(tight, enough);
    double tight_trips = kernel_trips(kernel);
    option[OPTION_RESIDENT] = (int)least(safe, enough);
    if (kernel_trips(kernel) > 1.015 * tight_trips)
        option[OPTION_RESIDENT] = (int)least(tight, enough);
    return option[OPTION_RESIDENT];
}

static void set_ahead(fitting *self, int blocks) {
    if (is_open(self, 0, OPTION_AHEAD))
        self->tried[0].option[OPTION_AHEAD] = blocks;
}

/* Keeps the prefetch that the tile was fitted with, unless the model is faster without it. */
static void choose_ahead(fitting *self, int resident) {
    if (option_of(self->kernel, 0, OPTION_AHEAD) == 0)
        return;
    double with = kernel_trips(self->kernel);
    set_ahead(self, 0);
    if (with < kernel_trips(self->kernel))
        set_ahead(self, fit_prefetch_distance(self->kernel, resident));
}

/* Data that is used once should leave L2 first, if that keeps most of what the kernels pass on. */
static bool should_stream(const kernel_view *kernel) {
    const setting *where = kernel->where;
    double l2_bytes = (double)where->device.l2_bytes;
    return kernel->spec->join == JOIN_L2 ||
           (where->device.architecture > 0 && kernel->whole->expanded.kernel_count > 1 &&
            kernel->whole->footprint > CROWDED_L2 * l2_bytes &&
            where->side_bytes[SIDE_OUTPUT] < HOPELESS_L2 * l2_bytes);
}

/* Long runs store least, but they must leave enough blocks to keep the device busy to the end. Each
 * run of frames repeats a few of the run before, so it is long or else not worth having. */
static int choose_run(const kernel_view *kernel, int resident) {
    const setting *where = kernel->where;
    const problem *task = where->task;
    double tiles =
        where->transforms * (double)kernel->spec->groups / option_of(kernel, 0, OPTION_LINES);
    double spare = tiles / (WAVES_OF_RUNS * where->device.units * (double)greatest(resident, 1));
    int64_t run = (int64_t)fmin(spare, LONGEST_RUN);
    int64_t terms = task->batch[task->batch_rank - 1];
    if (problem_overlaps(task)) {
        int64_t repeated = (problem_frame_length(task) - 1) / task->frames.hop;
        run = run < repeated / 2 || repeated > LONGEST_RUN ? 0 : greatest(run, 1 + 5 * repeated);
    } else {
        run = greatest(run, SHORTEST_RUN);
    }
    if (run == 0 || terms == PROBLEM_LATE)
        return (int)run;
    int64_t items = problem_overlaps(task)
                        ? divide_up(task->frames.signal + task->frames.lead, task->frames.hop)
                        : terms;
    return (int)divide_up(items, greatest(1, (items + run / 2) / run));
}

double fit_kernel(const kernel_view *kernel, schedule *plan) {
    fitting self;
    self.kernel = kernel;
    self.tried = plan->passes + kernel->spec->options;
    self.count = own_passes(kernel);
    self.least = INFINITY;
    copy_passes(&self, self.given, self.tried);
    for (int id = OPTION_LINES; id < OPTION_COUNT; id++)
        set_if_open(&self, id, schedule_options[id].least);
    set_if_open(&self, OPTION_TWIDDLES, TWIDDLES_PRODUCTS);
    /* The model asks only whether it prefetches, so the distance can wait for the tile's size. */
    set_ahead(&self, kernel_loads_from_memory(kernel) && fit_prefetch_distance(kernel, 1) > 0);
    try_tiles(&self);
    if (isinf(self.least)) {
        copy_passes(&self, self.tried, self.given);
        return INFINITY;
    }
    copy_passes(&self, self.tried, self.best);
    set_if_open(&self, OPTION_TWIDDLES, TWIDDLES_TABLE);
    /* Twiddles from the table are the more accurate, so they win a near tie. */
    self.least *= 1.002;
    consider(&self);
    copy_passes(&self, self.tried, self.best);
    int resident = choose_resident(&self);
    choose_ahead(&self, resident);
    if (kernel->spec->join == JOIN_L2)
        set_if_open(&self, OPTION_LAG, resident * kernel->where->device.units);
    kernel_view last =
        kernel->spec->mirror < 0 ? *kernel : kernel_at(kernel->whole, kernel->spec->mirror);
    if (kernel_can_run(&kernel->whole->expanded, last.spec))
        set_if_open(&self, OPTION_RUN, choose_run(&last, resident));
    if (should_stream(kernel))
        set_if_open(&self, OPTION_CACHE, CACHE_OPTION_STREAM);
    return kernel_trips(kernel);
}

/* Names a limit that the kernel breaks even with the most modest of its open options. */
static fftgen_status refuse(const kernel_view *kernel, schedule *plan) {
    const fftgen_profile *device = &kernel->where->device;
    bool in_cluster = kernel->spec->join == JOIN_CLUSTER;
    for (int index = 0; index < own_passes(kernel); index++) {
        int64_t share = divide_up(most_group_lines(kernel, index), device->cluster);
        int modest[OPTION_COUNT] = {
            [OPTION_LINES] = in_cluster && share < INT32_MAX ? (int)share : 1,
            [OPTION_THREADS] = device->threads,
            [OPTION_EXCHANGE] = in_cluster ? EXCHANGE_WHOLE : EXCHANGE_SPLIT};
        int *option = plan->passes[kernel->spec->options + index].option;
        for (int id = 0; id < OPTION_COUNT; id++) {
            if (option[id] == OPTION_OPEN)
                option[id] = modest[id];
        }
    }
    kernel_view refused = *kernel;
    if (kernel->spec->mirror >= 0 && isfinite(launch_trips(kernel)))
        refused = kernel_at(kernel->whole, kernel->spec->mirror);
    kernel_needs needs;
    kernel_needs_of(&refused, &needs);
    if (kernel_fits(&refused, &needs, true))
        error_record("no number of threads suits it on %s", device->name);
    return FFTGEN_UNSUPPORTED;
}

fftgen_status fit_schedule(const setting *where, schedule *self, double *trips) {
    workload work;
    TRY(workload_of(where, self, &work));
    *trips = 0;
    for (int index = 0; index < work.expanded.own_kernels; index++) {
        kernel_view kernel = kernel_at(&work, index);
        bool is_whole = option_of(&kernel, 0, OPTION_THREADS) != OPTION_OPEN;
        *trips += is_whole ? kernel_trips(&kernel) : fit_kernel(&kernel, self);
        if (isinf(*trips))
            return refuse(&kernel, self);
    }
    return FFTGEN_OK;
}
