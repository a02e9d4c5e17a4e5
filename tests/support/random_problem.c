/* Seeded random problems: words are drawn freely, and drawn again if the parser refuses them. */
#include "tests/support/random_problem.h"

#include "check/definitions.h"
#include "check/reference.h"
#include "check/stored.h"
#include "gen/general/general.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint64_t counter;
    const random_limits *limits;
    random_case *made;
    text words;
    int rank;
    int64_t shape[PROBLEM_DIMS];
} maker;

static int64_t below(maker *self, int64_t count) {
    return count < 2 ? 0 : (int64_t)(random_bits(self->counter++) % (uint64_t)count);
}

static bool one_in(maker *self, int count) {
    return below(self, count) == 0;
}

static int64_t draw_length(maker *self, int64_t most) {
    static const int64_t factors[] = {2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13, 17};
    int64_t target = 1 + below(self, most);
    if (one_in(self, 2))
        target = llround(pow((double)most, (double)below(self, 1001) / 1000));
    if (one_in(self, 3))
        return target;
    int64_t choices = one_in(self, 3) ? 1 : (int64_t)COUNT_OF(factors);
    int64_t length = 1;
    for (int tries = 0; tries < 40; tries++) {
        int64_t factor = factors[below(self, choices)];
        if (length * factor <= target)
            length *= factor;
    }
    return length;
}

static void add_extra(maker *self, const char *word, int place, int64_t value) {
    random_case *made = self->made;
    size_t index = made->options.extra_count++;
    (void)snprintf(made->names[index], sizeof made->names[index], "%s%c", word,
                   place < 0 ? 0 : '0' + place);
    made->extras[index] = (fftgen_extra){.name = made->names[index], .integer = value};
}

static void add_shape(maker *self, int most_rank) {
    static const int ranks[] = {1, 1, 1, 1, 2, 2, 2, 3, 3, 4};
    int rank = ranks[below(self, COUNT_OF(ranks))];
    rank = rank < most_rank ? rank : most_rank;
    if (self->limits->general && most_rank == 4 && one_in(self, 8))
        rank = 1 + (int)below(self, PROBLEM_DIMS);
    self->rank = rank;
    int64_t left = self->limits->points;
    for (int axis = 0; axis < rank; axis++) {
        int64_t most = llround(pow((double)left, fmin(1, 1.4 / (rank - axis))));
        int64_t length = draw_length(self, most);
        text_printf(&self->words, "%c%" PRId64, axis ? 'x' : ' ', length);
        left /= length;
        self->shape[axis] = length;
    }
    int batch_rank = (int)below(self, 5) / 2 + (int)below(self, 2);
    if (self->limits->general && one_in(self, 16))
        batch_rank = (int)below(self, PROBLEM_DIMS - rank + 1);
    for (int dim = 0; dim < batch_rank; dim++) {
        int64_t extent = 1 + below(self, left > 40 && batch_rank == 1 ? 70 : 4);
        extent = batch_rank > 3 ? 1 + extent % 2 : extent;
        text_printf(&self->words, dim ? "x" : " batch=");
        if (dim > 0 && one_in(self, 6)) {
            text_printf(&self->words, "?");
            add_extra(self, "batch", dim, extent);
        } else {
            text_printf(&self->words, "%" PRId64, extent);
        }
    }
}

typedef enum { FAMILY_PLAIN, FAMILY_TRIGONOMETRIC, FAMILY_CONVOLUTION, FAMILY_FRAMES } family;

static const char *draw_kind(maker *self, family drawn) {
    static const char *const kinds[][9] = {[FAMILY_PLAIN] = {"c2c", "c2c", "r2c", "c2r"},
                                           [FAMILY_TRIGONOMETRIC] = {"dct1", "dct2", "dct3", "dct4",
                                                                     "dst1", "dst2", "dst3", "dst4",
                                                                     "dht"},
                                           [FAMILY_CONVOLUTION] = {"conv", "conv", "corr", "corr"},
                                           [FAMILY_FRAMES] = {"c2c", "r2c", "r2c", "c2r"}};
    return kinds[drawn][below(self, kinds[drawn][4] ? 9 : 4)];
}

static void add_plain_words(maker *self, family drawn) {
    static const char *const precisions[] = {"f32", "f32",  "f32", "f32",
                                             "f16", "bf16", "f64", "f64"};
    static const char *const types[] = {"i8", "u8",  "i16",  "u16", "i32", "i4",
                                        "u4", "f16", "bf16", "f32", "f64"};
    static const char *const norms[] = {"backward", "ortho", "forward"};
    static const char *const switches[] = {"inverse", "planar", "in-place", "arena", "overwrite"};
    int64_t without_f64 = !self->limits->f64;
    const char *kind = draw_kind(self, drawn);
    bool is_convolution = drawn == FAMILY_CONVOLUTION;
    text_printf(&self->words, "%s",
                precisions[below(self, (int64_t)COUNT_OF(precisions) - 2 * without_f64)]);
    add_shape(self, drawn == FAMILY_FRAMES ? 1 : 4 - is_convolution);
    text_printf(&self->words, " %s", kind);
    bool is_mixed = drawn == FAMILY_TRIGONOMETRIC && one_in(self, 2);
    for (int axis = 1; is_mixed && axis < self->rank; axis++)
        text_printf(&self->words, ",%s", draw_kind(self, drawn));
    if (!is_convolution && one_in(self, 2))
        text_printf(&self->words, " norm=%s", norms[below(self, COUNT_OF(norms))]);
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (one_in(self, 4))
            text_printf(&self->words, " %s", switches[i]);
    if (strcmp(kind, "r2c") != 0 && one_in(self, is_convolution ? 2 : 6))
        text_printf(&self->words, " in-real");
    if (self->limits->fused && one_in(self, 10))
        text_printf(&self->words, " out-real");
    for (int side = 0; side < 2; side++)
        if (one_in(self, 5))
            text_printf(&self->words, " %s-type=%s", side ? "out" : "in",
                        types[below(self, (int64_t)COUNT_OF(types) - without_f64)]);
}

static void add_filter(maker *self) {
    static const char *const modes[] = {"full", "same", "valid", "causal", "circular"};
    int64_t mode = below(self, COUNT_OF(modes));
    bool may_be_longer = mode != MODE_CIRCULAR && one_in(self, 6);
    bool has_period = one_in(self, 3);
    text periods = {0};
    for (int axis = 0; axis < self->rank; axis++) {
        int64_t length = self->shape[axis];
        int64_t filter = may_be_longer ? length + below(self, length) : draw_length(self, length);
        int64_t period = filter + length / 8 + below(self, length + 2);
        text_printf(&self->words, "%s%" PRId64, axis ? "x" : " filter=", filter);
        text_printf(&periods, "%s%" PRId64, axis ? "x" : " period=", period);
    }
    text_printf(&self->words, " mode=%s%s", modes[mode], has_period ? text_string(&periods) : "");
    if (one_in(self, 3))
        text_printf(&self->words, " channels=%" PRId64, 1 + below(self, 4));
    text_free(&periods);
}

static void add_frames(maker *self) {
    static const char *const paddings[] = {"none", "zeros", "reflect"};
    int64_t hop = 1 + below(self, self->shape[0] + 2);
    int64_t signal = self->shape[0] - below(self, 3) + below(self, 9 * hop);
    text_printf(&self->words, " hop=%" PRId64 " pad=%s", hop, paddings[below(self, 3)]);
    if (one_in(self, 4)) {
        text_printf(&self->words, " signal=?");
        add_extra(self, "signal", -1, signal);
    } else {
        text_printf(&self->words, " signal=%" PRId64, signal);
    }
}

/* Most of these do not suit the problem, which is then drawn again. */
static void add_sums(maker *self, family drawn) {
    const char *root = self->limits->functions ? "root store=power" : "batch";
    const char *const sums[] = {"batch", root, "overlap", "window"};
    if (one_in(self, drawn == FAMILY_FRAMES ? 2 : 5))
        text_printf(&self->words, " sum=%s", sums[below(self, drawn == FAMILY_FRAMES ? 4 : 2)]);
    if (one_in(self, 6))
        text_printf(&self->words, " wrap");
}

static void add_functions(maker *self) {
    static const char *const loads[] = {
        "multiply",   "multiply_complex",     "ifftshift",
        "fftshift",   "ifftshift,multiply",   "multiply,multiply:again",
        "multiply:2", "multiply_complex:3x1", "power"};
    static const char *const stores[] = {"multiply",
                                         "multiply_complex",
                                         "magnitude",
                                         "power",
                                         "decibels",
                                         "fftshift",
                                         "ifftshift",
                                         "fftshift,decibels",
                                         "multiply_complex,fftshift,magnitude",
                                         "multiply:3",
                                         "multiply_complex:2x2,fftshift"};
    if (one_in(self, 3))
        text_printf(&self->words, " load=%s", loads[below(self, COUNT_OF(loads))]);
    if (one_in(self, 3))
        text_printf(&self->words, " store=%s", stores[below(self, COUNT_OF(stores))]);
}

static void add_windows(maker *self, const problem *bound, const problem_side *side) {
    bool is_input = side == &bound->in;
    text_printf(&self->words, " %s-shape=", is_input ? "in" : "out");
    for (int axis = 0; axis < bound->rank; axis++) {
        int64_t length = problem_length(bound, side, axis);
        int64_t first = below(self, length);
        int64_t rest = 1 + below(self, length - first);
        int64_t form = below(self, 5);
        bool wraps = is_input && strstr(text_string(&self->words), " wrap");
        form = wraps ? 2 : form;
        length += wraps ? below(self, 3 * length) : 0;
        if (self->limits->general && form < (is_input ? 2 : 1))
            form = 3;
        text_printf(&self->words, "%s", axis ? "x" : "");
        if (form == 0)
            text_printf(&self->words, "%" PRId64 "+%" PRId64, first, rest);
        else if (form == 1)
            text_printf(&self->words, "%" PRId64 ":%" PRId64, first, first + rest);
        else if (form == 2)
            text_printf(&self->words, "%" PRId64, length + (is_input ? below(self, 4) : 0));
        else
            text_printf(&self->words, "%" PRId64, first + 1);
    }
}

/* Nests the dimensions in some order, with padding and either sign. With `distance` the innermost
 * one is followed by room for a second plane. */
static void draw_strides(maker *self, const int64_t *extents, int dims, int64_t *strides,
                         int64_t *distance) {
    int order[PROBLEM_DIMS + 1] = {0};
    bool shuffled = one_in(self, 2);
    for (int i = 0; i < dims; i++) {
        int other = shuffled ? (int)below(self, i + 1) : i;
        order[i] = order[other];
        order[other] = dims - 1 - i;
    }
    int64_t stride = one_in(self, 5) ? 2 + below(self, 2) : 1;
    for (int i = 0; i < dims; i++) {
        strides[order[i]] = one_in(self, 7) ? -stride : stride;
        stride = stride * extents[order[i]] + (one_in(self, 2) ? below(self, 6) : 0);
        if (i == 0 && distance) {
            *distance = stride;
            stride *= 2;
        }
    }
}

/* The extents that a stride list covers. Returns their count. */
static int listed_extents(const problem *bound, const problem_side *side, int64_t *extents) {
    int dims = 0;
    for (int dim = !bound->has_batch; dim < bound->batch_rank + bound->rank; dim++) {
        if (dim != bound->batch_rank - 1 || !problem_lacks_last_batch(bound, side))
            extents[dims++] = problem_extent(bound, side, dim);
    }
    return dims;
}

static void add_blocks(maker *self, bool is_input, int blocked, int64_t size, int64_t stride) {
    text_printf(&self->words, " %s-blocks=", is_input ? "in" : "out");
    for (int axis = 0; axis < self->rank; axis++) {
        text_printf(&self->words, "%s", axis ? "," : "");
        if (axis == blocked)
            text_printf(&self->words, "%" PRId64 ":%" PRId64, size, stride);
        else
            text_printf(&self->words, "0");
    }
}

/* The blocks of an axis are laid out as one more dimension. */
static void add_strides(maker *self, const problem *bound, const problem_side *side) {
    bool is_input = side == &bound->in;
    check_options *options = &self->made->options;
    int64_t extents[PROBLEM_DIMS + 1] = {0};
    int64_t strides[PROBLEM_DIMS + 1] = {0};
    int dims = listed_extents(bound, side, extents);
    bool has_blocks = self->limits->fused && bound->kind <= KIND_C2R && !bound->frames.hop &&
                      !bound->in_place && one_in(self, 2);
    int blocked = has_blocks ? (int)below(self, bound->rank) : 0;
    int64_t *size = &extents[dims - bound->rank + blocked];
    if (has_blocks) {
        int64_t whole = *size;
        *size = draw_length(self, whole);
        extents[dims] = (whole + *size - 1) / *size;
    }
    int64_t *distance = is_input ? &options->in_plane_distance : &options->out_plane_distance;
    bool interleaves =
        bound->arena && !bound->in_place && problem_planes(bound, side) == 2 && one_in(self, 2);
    draw_strides(self, extents, dims + has_blocks, strides, interleaves ? distance : NULL);
    if (has_blocks)
        add_blocks(self, is_input, blocked, *size, strides[dims]);
    if (is_input && !bound->in_place && one_in(self, 5))
        strides[below(self, dims)] = 0;
    bool has_late = one_in(self, 4);
    text_printf(&self->words, " %s-strides=", is_input ? "in" : "out");
    for (int i = 0; i < dims; i++) {
        text_printf(&self->words, "%s", i ? "," : "");
        if (has_late && one_in(self, 2)) {
            text_printf(&self->words, "?");
            add_extra(self, is_input ? "in_stride" : "out_stride", i, strides[i]);
        } else {
            text_printf(&self->words, "%" PRId64, strides[i]);
        }
    }
}

static bool parses(maker *self, problem *bound) {
    random_case *made = self->made;
    return problem_parse(text_string(&self->words), &made->problem) == FFTGEN_OK &&
           problem_bind(&made->problem, FFTGEN_PLANNED_BATCH, made->extras,
                        made->options.extra_count, bound) == FFTGEN_OK;
}

/* Brings a narrow output into its type's range, so that some of an integer one saturates. */
static double draw_scale(maker *self, const problem *bound) {
    scalar_type in = bound->in.type;
    scalar_type out = bound->out.type;
    double input = scalar_roundoff(in) > 0 ? 1 : (double)scalar_clamp(in, INFINITY);
    double output = input * sqrt((double)reference_points(bound)) * (double)problem_scale(bound);
    if (problem_is_convolution(bound))
        output = input * sqrt((double)shape_points(bound->rank, bound->filter.shape) / 3);
    if (scalar_roundoff(out) == 0)
        return exp2(round(log2((double)scalar_clamp(out, INFINITY) / output)));
    if (out == TYPE_F16 && input > 1)
        return 0x1p-12;
    return one_in(self, 4) ? -0.3 : 1;
}

static bool attempt(maker *self, family drawn) {
    random_case *made = self->made;
    memset(made, 0, sizeof *made);
    made->options.extras = made->extras;
    text_free(&self->words);
    problem bound;
    add_plain_words(self, drawn);
    if (drawn == FAMILY_CONVOLUTION)
        add_filter(self);
    if (drawn == FAMILY_FRAMES)
        add_frames(self);
    if (self->limits->fused && !self->limits->general)
        add_sums(self, drawn);
    if (self->limits->functions)
        add_functions(self);
    if (!parses(self, &bound))
        return false;
    if (one_in(self, 4) || strstr(text_string(&self->words), " wrap"))
        add_windows(self, &bound, &bound.in);
    if (one_in(self, 4))
        add_windows(self, &bound, &bound.out);
    if (!parses(self, &bound))
        return false;
    if (one_in(self, 3))
        add_strides(self, &bound, &bound.in);
    if (one_in(self, bound.in_place ? 8 : 3))
        add_strides(self, &bound, &bound.out);
    if (!parses(self, &bound))
        return false;
    /* The square of a 32-bit integer, squared again on the store, would overflow a float. */
    if (bound.in.type == TYPE_I32 && strstr(bound.in.functions, "power"))
        return false;
    functions *opened = NULL;
    if (self->limits->functions && functions_open(&bound, NULL, &opened) != FFTGEN_OK)
        return false;
    functions_close(opened);
    if (self->limits->general && general_check(&(generate_request){
                                     .problem = &made->problem, .profile = &general_cuda_profile}))
        return false;
    made->options.scale = draw_scale(self, &bound);
    return true;
}

void random_problem_make(uint64_t seed, const random_limits *limits, random_case *made) {
    maker self = {.counter = random_bits(seed), .limits = limits, .made = made};
    family drawn = limits->fused ? (family)below(&self, FAMILY_FRAMES + 1) : FAMILY_PLAIN;
    if (limits->general && drawn != FAMILY_CONVOLUTION)
        drawn = FAMILY_PLAIN;
    while (!attempt(&self, drawn))
        continue;
    (void)snprintf(made->text, sizeof made->text, "%s", text_string(&self.words));
    made->options.seed = seed;
    made->options.unaligned = one_in(&self, 2);
    made->options.library_workspace = !made->problem.arena && one_in(&self, 4);
    /* A layout need not have room for more items than it was drawn for. */
    if (made->problem.batch[0] > 1 && one_in(&self, 2))
        made->workspace_items = 1 + below(&self, made->problem.batch[0] - 1);
    text_free(&self.words);
}

fftgen_status random_case_limit(const fftgen_plan *plan, const random_case *made, int64_t *bytes) {
    *bytes = 0;
    if (made->workspace_items == 0)
        return FFTGEN_OK;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.batch = made->workspace_items;
    launch.extras = made->options.extras;
    launch.extra_count = made->options.extra_count;
    return fftgen_plan_workspace_bytes(plan, &launch, bytes);
}

fftgen_status random_case_check(fftgen_device *device, const fftgen_plan *plan,
                                const random_case *made) {
    return check_plan(device, plan, &made->problem, &made->options, NULL);
}
