/* Lays a trial out in memory, and puts it on the device. check/inspect.c reads it back. */
#include "check/trial.h"

#include "check/stored.h"
#include "format/support/numbers.h"

#include <stdlib.h>
#include <string.h>

/* A read from an input's gaps gives NaN. Outputs get a huge number instead, so that a stray
 * transform of one poison cannot pass for the other, or for itself. */
#define INPUT_POISON 0xff
#define OUTPUT_POISON 0x7b
#define WIDE_ALIGNMENT 256
#define POINTS_HELD_WHOLE (INT64_C(1) << 18)

/* Widens regions to hold the planes of one side. Until the layout is done, `bytes` is the end. */
static void add_side(trial *self, const problem *bound, bool is_output, int first_region) {
    const problem_side *side = is_output ? &bound->out : &bound->in;
    trial_plane *planes = is_output ? self->out : self->in;
    int element = problem_element_bytes(bound, side);
    int64_t distance =
        is_output ? self->options.out_plane_distance : self->options.in_plane_distance;
    int64_t first = 0;
    int64_t end = 0;
    problem_span(bound, side, &first, &end);
    for (int p = 0; p < problem_planes(bound, side); p++) {
        planes[p] = (trial_plane){first_region + (distance ? 0 : p), p * distance * element};
        region *home = &self->regions[planes[p].region];
        home->first = least(home->first, first + planes[p].distance);
        home->bytes = greatest(home->bytes, end + planes[p].distance);
        home->alignment = (int)greatest(home->alignment, element);
        home->is_output = is_output;
        self->region_count = (int)greatest(self->region_count, planes[p].region + 1);
    }
}

static void lay_out(trial *self, const problem *bound) {
    memset(self->regions, 0, sizeof self->regions);
    self->region_count = 0;
    add_side(self, bound, false, 0);
    add_side(self, bound, true, bound->in_place ? 0 : self->region_count);
    for (int r = 0; r < self->region_count; r++) {
        region *each = &self->regions[r];
        each->first = -round_up(-each->first, each->alignment);
        each->bytes -= each->first;
        each->period = each->bytes;
        each->poison = each->is_output ? OUTPUT_POISON : INPUT_POISON;
    }
}

static int64_t item_step(const problem *bound, bool is_output) {
    const problem_side *side = is_output ? &bound->out : &bound->in;
    return side->batch_stride[0] * problem_element_bytes(bound, side);
}

/* After how many items of the outermost batch a convolution is back at its first filter. */
static int64_t items_in_a_cycle(const problem *bound) {
    if (!problem_is_convolution(bound))
        return 1;
    int64_t channels = bound->filter.channels;
    return channels /
           greatest_common_divisor(channels, reference_transforms(bound) / bound->batch[0]);
}

/* A prime number of cycles, so that a kernel which mixes up items is caught whatever its tile. */
static int64_t distinct_items(const problem *bound) {
    static const int64_t primes[] = {3, 7, 13, 67, 257, 1031, 4099};
    int64_t points = reference_transforms(bound) / bound->batch[0] * reference_points(bound);
    int64_t cycle = items_in_a_cycle(bound);
    if (points * cycle >= INT64_C(1) << 22)
        return cycle > 1 ? cycle : 2;
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(primes) && primes[choice] * cycle * points < 65536)
        choice++;
    return primes[choice] * cycle;
}

/* Lays out a large batch as repeats of a few items, if its items lie apart from each other. */
static bool lay_out_repeating(trial *self) {
    const problem *bound = &self->bound;
    if (reference_transforms(bound) * reference_points(bound) <= POINTS_HELD_WHOLE)
        return false;
    /* If equal items give different results, only the first repeat has a reference. That is enough
     * only where the caller asked for a sample. */
    if (operands_tell_items_apart(&self->operands) && !self->options.sample)
        return false;
    int64_t items = distinct_items(bound);
    if (items >= bound->batch[0] ||
        (bound->in_place && item_step(bound, false) != item_step(bound, true)))
        return false;
    problem one = *bound;
    one.batch[0] = 1;
    lay_out(self, &one);
    for (int r = 0; r < self->region_count; r++) {
        region *each = &self->regions[r];
        int64_t step = item_step(bound, each->is_output);
        if (step < each->bytes)
            return false;
        each->period = items * step;
        each->bytes = bound->batch[0] * step;
    }
    self->distinct.batch[0] = items;
    return true;
}

static void input_planes(const trial *self, void *planes[2]) {
    planes[0] = planes[1] = NULL;
    for (int p = 0; p < problem_planes(&self->bound, &self->bound.in); p++) {
        const region *home = &self->regions[self->in[p].region];
        planes[p] = home->image - home->first + self->in[p].distance;
    }
}

/* Filling an input of many gigabytes takes minutes, so the device is asked first. */
static fftgen_status expect_room(const trial *self) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(fftgen_device_profile(self->pool->device, &profile));
    double bytes = 0;
    for (int r = 0; r < self->region_count; r++)
        bytes += (double)self->regions[r].bytes;
    if (profile.memory_bytes > 0 && bytes > (double)profile.memory_bytes)
        return error_set(FFTGEN_NO_MEMORY, "the data takes %.0f bytes, and %s has %lld", bytes,
                         profile.name, (long long)profile.memory_bytes);
    return FFTGEN_OK;
}

static fftgen_status create_extras(trial *self) {
    TRY(operands_create(&self->operands, &self->bound, &self->options));
    self->extras = calloc(self->operands.extra_count + 1, sizeof *self->extras);
    if (!self->extras)
        return error_no_memory();
    memcpy(self->extras, self->operands.extras, self->operands.extra_count * sizeof *self->extras);
    return FFTGEN_OK;
}

fftgen_status trial_create(trial *self, buffer_pool *pool, const problem *parsed, int64_t count,
                           const check_options *options) {
    *self = (trial){.pool = pool, .options = *options};
    if (self->options.scale == 0)
        self->options.scale = 1;
    TRY(problem_bind(parsed, count, options->extras, options->extra_count, &self->bound));
    self->distinct = self->bound;
    lay_out(self, &self->bound);
    TRY(expect_room(self));
    TRY(create_extras(self));
    if (!lay_out_repeating(self))
        lay_out(self, &self->bound);
    self->workspace = (region){.alignment = 16, .poison = INPUT_POISON};
    for (int p = 0; p < problem_planes(&self->bound, &self->bound.in); p++) {
        region *home = &self->regions[self->in[p].region];
        if (home->image)
            continue;
        home->image = malloc((size_t)home->period + 1);
        if (!home->image)
            return error_set(FFTGEN_NO_MEMORY, "out of host memory for %lld bytes of input",
                             (long long)home->period);
        memset(home->image, home->poison, (size_t)home->period);
    }
    void *planes[2];
    input_planes(self, planes);
    reference_fill(&self->distinct, options->seed, options->hermitian, planes);
    return FFTGEN_OK;
}

void trial_free(trial *self) {
    for (int r = 0; r < SLOT_PLANES; r++)
        free(self->regions[r].image);
    operands_free(&self->operands);
    free(self->extras);
    expectation_free(&self->expected);
    *self = (trial){0};
}

fftgen_status trial_expect(trial *self) {
    if (self->expected.values)
        return FFTGEN_OK;
    void *planes[2];
    input_planes(self, planes);
    fftgen_status status = reference_transform(&self->distinct, planes, self->options.scale,
                                               &self->operands, &self->expected);
    if (status != FFTGEN_OK)
        expectation_free(&self->expected);
    return status;
}

/* Gives a region the first place after `used` bytes that suits it, and returns the new count. */
static int64_t place_region(const trial *self, region *placed, int64_t used) {
    int64_t origin = used + GUARD_BYTES - placed->first;
    origin = round_up(origin, WIDE_ALIGNMENT);
    if (self->options.unaligned)
        origin += placed->alignment;
    placed->place.offset = origin + placed->first;
    placed->place.bytes = placed->place.offset + placed->bytes + GUARD_BYTES;
    return placed->place.bytes;
}

static fftgen_status place_all(trial *self) {
    bool arena = self->bound.arena;
    bool replaced = false;
    int64_t used = 0;
    for (int r = 0; r < self->region_count; r++) {
        used = place_region(self, &self->regions[r], arena ? used : 0);
        if (!arena)
            TRY(pool_reserve(self->pool, r, used, &replaced));
    }
    used = place_region(self, &self->workspace, arena ? used : 0);
    bool workspace_replaced = false;
    if (arena)
        TRY(pool_reserve(self->pool, 0, used, &replaced));
    else
        TRY(pool_reserve(self->pool, SLOT_WORKSPACE, used, &workspace_replaced));
    for (int r = 0; r < self->region_count; r++)
        self->regions[r].place.handle = self->pool->slots[arena ? 0 : r].handle;
    self->workspace.place.handle = self->pool->slots[arena ? 0 : SLOT_WORKSPACE].handle;
    self->is_loaded = self->is_loaded && !replaced;
    return FFTGEN_OK;
}

static fftgen_status load_region(trial *self, const region *loaded) {
    fftgen_buffer start = buffer_at(loaded->place, -GUARD_BYTES);
    if (!loaded->image)
        return pool_tile(self->pool, start, loaded->bytes + GUARD_BYTES + GUARD_BYTES,
                         &loaded->poison, 1);
    TRY(pool_tile(self->pool, start, GUARD_BYTES, &loaded->poison, 1));
    TRY(pool_tile(self->pool, buffer_at(loaded->place, loaded->bytes), GUARD_BYTES, &loaded->poison,
                  1));
    if (loaded->bytes == 0)
        return FFTGEN_OK;
    return pool_tile(self->pool, loaded->place, loaded->bytes, loaded->image, loaded->period);
}

/* The operands share one buffer, between guard zones that turn a stray read into NaN. */
static fftgen_status load_operands(trial *self) {
    const operands *with = &self->operands;
    region homes[OPERANDS_BUFFERS];
    int64_t used = 0;
    for (size_t i = 0; i < with->buffer_count; i++) {
        const fftgen_buffer *host = &with->extras[i].buffer;
        homes[i] = (region){.bytes = host->bytes,
                            .period = host->bytes,
                            .image = host->handle,
                            .poison = INPUT_POISON,
                            .alignment = with->element_bytes[i]};
        used = place_region(self, &homes[i], used);
    }
    bool replaced = false;
    if (used > 0)
        TRY(pool_reserve(self->pool, SLOT_OPERANDS, used, &replaced));
    for (size_t i = 0; i < with->buffer_count; i++) {
        homes[i].place.handle = self->pool->slots[SLOT_OPERANDS].handle;
        TRY(load_region(self, &homes[i]));
        self->extras[i].buffer = homes[i].place;
        self->extras[i].buffer.bytes -= GUARD_BYTES;
    }
    return FFTGEN_OK;
}

static fftgen_buffer plane_buffer(const trial *self, const trial_plane *plane) {
    const region *home = &self->regions[plane->region];
    return buffer_at(home->place, plane->distance - home->first);
}

static fftgen_status describe_launch(trial *self, const fftgen_plan *plan, fftgen_launch *launch) {
    *launch = (fftgen_launch)FFTGEN_LAUNCH_INIT;
    launch->batch = self->bound.batch[0];
    launch->scale = self->options.scale;
    launch->extras = self->extras;
    launch->extra_count = self->operands.extra_count;
    if (!self->is_loaded)
        TRY(load_operands(self));
    self->workspace.bytes = 0;
    if (plan && !self->options.library_workspace)
        TRY(fftgen_plan_workspace_bytes(plan, launch, &self->workspace.bytes));
    TRY(place_all(self));
    launch->in = plane_buffer(self, &self->in[0]);
    launch->out = plane_buffer(self, &self->out[0]);
    if (problem_planes(&self->bound, &self->bound.in) == 2)
        launch->in_imag = plane_buffer(self, &self->in[1]);
    if (problem_planes(&self->bound, &self->bound.out) == 2)
        launch->out_imag = plane_buffer(self, &self->out[1]);
    if (self->workspace.bytes > 0) {
        launch->workspace = self->workspace.place;
        launch->workspace.bytes -= GUARD_BYTES;
    }
    return FFTGEN_OK;
}

static fftgen_status load(trial *self, bool outputs_too) {
    for (int r = 0; r < self->region_count; r++) {
        bool is_written = self->regions[r].is_output || self->bound.overwrites;
        if (!self->is_loaded || (outputs_too && is_written))
            TRY(load_region(self, &self->regions[r]));
    }
    self->is_loaded = true;
    return FFTGEN_OK;
}

fftgen_status trial_launch(trial *self, const fftgen_plan *plan, fftgen_launch *launch) {
    TRY(describe_launch(self, plan, launch));
    return load(self, false);
}

fftgen_status trial_reset(trial *self, const fftgen_plan *plan, fftgen_launch *launch) {
    TRY(describe_launch(self, plan, launch));
    TRY(load(self, true));
    return self->workspace.bytes > 0 ? load_region(self, &self->workspace) : FFTGEN_OK;
}
