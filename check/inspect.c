/* Reads a trial back: compares the output with the reference, and every other byte with what it
 * held before. */
#include "check/stored.h"
#include "check/trial.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE_BYTES (INT64_C(4) << 20)

/* One repeat of the distinct items, as read from the device. */
typedef struct {
    trial *trial;
    bool output_only;
    problem items;
    unsigned char *found[SLOT_PLANES];
    unsigned char *earlier[SLOT_PLANES]; /* the outputs of the first repeat, if more follow */
    reference_sums earlier_sums;
    int64_t start[SLOT_PLANES];
    int64_t bytes[SLOT_PLANES];
} repeat;

/* The index of the first byte that differs from `image`, or if that is NULL from `poison`. */
static int64_t first_change(const unsigned char *found, const unsigned char *image,
                            unsigned char poison, int64_t bytes) {
    if (bytes == 0 || (image ? memcmp(found, image, (size_t)bytes) == 0
                             : found[0] == poison && !memcmp(found, found + 1, (size_t)bytes - 1)))
        return -1;
    int64_t index = 0;
    while (found[index] == (image ? image[index] : poison))
        index++;
    return index;
}

static fftgen_status inspect_guards(const trial *self, const region *guarded, const char *name) {
    unsigned char found[GUARD_BYTES];
    for (int after = 0; after < 2; after++) {
        int64_t start = after ? guarded->bytes : -GUARD_BYTES;
        TRY(fftgen_buffer_read(self->pool->device, buffer_at(guarded->place, start), found,
                               GUARD_BYTES));
        int64_t change = first_change(found, NULL, guarded->poison, GUARD_BYTES);
        if (change >= 0)
            return error_set(FFTGEN_WRONG_RESULT,
                             "the guard zone %s the %s was written, at byte %lld from index 0",
                             after ? "after" : "before", name,
                             (long long)(guarded->first + start + change));
    }
    return FFTGEN_OK;
}

/* Restores a side's elements, in the copy that was read back, to what they held before the launch.
 * Any byte that still differs was then written by mistake. */
static void forgive(const repeat *self, const problem_side *side, const trial_plane *planes) {
    int64_t count = stored_count(&self->items, side);
    int element = problem_element_bytes(&self->items, side);
    for (int p = 0; p < problem_planes(&self->items, side) && count > 0; p++) {
        const region *home = &self->trial->regions[planes[p].region];
        unsigned char *found = self->found[planes[p].region];
        cursor place;
        cursor_start(&place, &self->items, side, 0);
        for (int64_t i = 0; i < count; i++, cursor_next(&place)) {
            int64_t at = place.offset * element + planes[p].distance - home->first;
            if (home->image)
                memcpy(found + at, home->image + at, (size_t)element);
            else
                memset(found + at, home->poison, (size_t)element);
        }
    }
}

static bool output_has_gaps(const repeat *self) {
    const problem *items = &self->items;
    int64_t spare = -stored_count(items, &items->out) * problem_planes(items, &items->out) *
                    problem_element_bytes(items, &items->out);
    for (int r = 0; r < self->trial->region_count; r++)
        spare += self->trial->regions[r].is_output ? self->bytes[r] : 0;
    return spare > 0;
}

static fftgen_status find_stray_writes(const repeat *self, bool in_outputs) {
    for (int r = 0; r < self->trial->region_count; r++) {
        const region *each = &self->trial->regions[r];
        if (each->is_output != in_outputs)
            continue;
        int64_t change = first_change(self->found[r], each->image, each->poison, self->bytes[r]);
        if (change >= 0)
            return error_set(FFTGEN_WRONG_RESULT, "%s was written, at byte %lld from index 0",
                             in_outputs ? "a gap in the output" : "the input",
                             (long long)(each->first + self->start[r] + change));
    }
    return FFTGEN_OK;
}

static fftgen_status read_repeat(repeat *self, int64_t index) {
    const trial *whole = self->trial;
    int64_t items = whole->distinct.batch[0];
    int64_t left = whole->bound.batch[0] - index * items;
    self->items.batch[0] = left < items ? left : items;
    for (int r = 0; r < whole->region_count; r++) {
        const region *each = &whole->regions[r];
        self->start[r] = index * each->period;
        int64_t bytes = each->bytes - self->start[r];
        bytes = bytes < each->period ? bytes : each->period;
        if (!each->is_output && self->output_only)
            bytes = 0;
        if (!each->is_output && whole->options.sample && bytes > SAMPLE_BYTES)
            bytes = SAMPLE_BYTES;
        self->bytes[r] = bytes;
        if (bytes > 0)
            TRY(fftgen_buffer_read(whole->pool->device, buffer_at(each->place, self->start[r]),
                                   self->found[r], bytes));
    }
    return FFTGEN_OK;
}

/* Equal items nearly always give equal bits, and then need no arithmetic. */
static bool equals_earlier(const repeat *self) {
    for (int r = 0; r < self->trial->region_count; r++)
        if (self->trial->regions[r].is_output &&
            (!self->earlier[r] || self->bytes[r] != self->trial->regions[r].period ||
             memcmp(self->found[r], self->earlier[r], (size_t)self->bytes[r]) != 0))
            return false;
    return true;
}

static fftgen_status compare_repeat(repeat *self, reference_sums *sums) {
    const trial *whole = self->trial;
    void *planes[2] = {NULL, NULL};
    for (int p = 0; p < problem_planes(&self->items, &self->items.out); p++) {
        const trial_plane *plane = &whole->out[p];
        planes[p] =
            self->found[plane->region] + plane->distance - whole->regions[plane->region].first;
    }
    TRY(reference_compare(&self->items, planes, &whole->expected, sums));
    if (!output_has_gaps(self))
        return FFTGEN_OK;
    forgive(self, &self->items.out, whole->out);
    if (self->items.in_place)
        forgive(self, &self->items.in, whole->in);
    return find_stray_writes(self, true);
}

static bool has_whole_input(const repeat *self) {
    return !self->output_only && !self->trial->options.sample;
}

static fftgen_status inspect_repeat(repeat *self, int64_t index, reference_sums *sums) {
    TRY(read_repeat(self, index));
    /* Even a transform that may overwrite its input must leave the gaps in it. */
    if (self->items.overwrites && has_whole_input(self))
        forgive(self, &self->items.in, self->trial->in);
    if (!self->items.overwrites || has_whole_input(self))
        TRY(find_stray_writes(self, false));
    if (index > 0 && operands_tell_items_apart(&self->trial->operands))
        return FFTGEN_OK;
    reference_sums these = {0};
    if (index > 0 && equals_earlier(self)) {
        these = self->earlier_sums;
    } else {
        for (int r = 0; r < self->trial->region_count && index == 0; r++)
            if (self->earlier[r])
                memcpy(self->earlier[r], self->found[r], (size_t)self->bytes[r]);
        TRY(compare_repeat(self, &these));
    }
    if (index == 0)
        self->earlier_sums = these;
    reference_sums_add(sums, &these);
    return FFTGEN_OK;
}

/* A sample is the first repeat, the last two, and a random one from each stretch between. */
static fftgen_status inspect_repeats(repeat *self, int64_t repeats, reference_sums *sums) {
    const trial *whole = self->trial;
    int64_t stretch = 1;
    if (whole->options.sample)
        stretch += repeats / (1 + SAMPLE_BYTES / (whole->regions[whole->out[0].region].period + 1));
    for (int64_t index = 0; index < repeats; index++) {
        uint64_t draw = random_bits(whole->options.seed + (uint64_t)(index / stretch));
        if (index == 0 || index + 2 >= repeats ||
            (int64_t)(draw % (uint64_t)stretch) == index % stretch)
            TRY(inspect_repeat(self, index, sums));
    }
    return FFTGEN_OK;
}

static fftgen_status inspect_regions(trial *whole, bool output_only, reference_sums *sums) {
    int64_t items = whole->distinct.batch[0];
    int64_t repeats = items == 0 ? 1 : (whole->bound.batch[0] + items - 1) / items;
    repeat self = {.trial = whole, .output_only = output_only, .items = whole->distinct};
    fftgen_status status = FFTGEN_OK;
    for (int r = 0; r < whole->region_count; r++) {
        size_t bytes = (size_t)whole->regions[r].period + 1;
        bool compared_again = repeats > 1 && whole->regions[r].is_output;
        self.found[r] = malloc(bytes);
        self.earlier[r] = compared_again ? malloc(bytes) : NULL;
        if (!self.found[r] || (compared_again && !self.earlier[r]))
            status = error_no_memory();
    }
    if (status == FFTGEN_OK)
        status = inspect_repeats(&self, repeats, sums);
    for (int r = 0; r < SLOT_PLANES; r++) {
        free(self.found[r]);
        free(self.earlier[r]);
    }
    return status;
}

fftgen_status trial_inspect(trial *self, bool output_only, reference_sums *sums) {
    self->is_loaded = false;
    TRY(trial_expect(self));
    for (int r = 0; r < self->region_count; r++) {
        const region *each = &self->regions[r];
        TRY(inspect_guards(self, each, each->is_output ? "output" : "input"));
    }
    if (self->workspace.bytes > 0)
        TRY(inspect_guards(self, &self->workspace, "workspace"));
    TRY(inspect_regions(self, output_only, sums));
    self->is_loaded = !output_only;
    return FFTGEN_OK;
}
