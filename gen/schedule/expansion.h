/* What a schedule expands to: its stages, its passes with a convolution's way back, the kernels
 * that run them, and the array between them. All of that is decided here. The cost model estimates
 * from it, and the templates are handed it to build.
 *
 *   stages.c   lists the stages in the order that they run
 *   rules.c    refuses a schedule that makes no sense, whatever the device
 *   passes.c   follows the extent of every digit through the passes
 *   kernels.c  counts lines, groups and blocks
 *   scratch.c  lays out the array between passes
 *   sums.c     says how the terms of a sum are added */
#ifndef FFTGEN_GEN_SCHEDULE_EXPANSION_H
#define FFTGEN_GEN_SCHEDULE_EXPANSION_H

#include "gen/schedule/axes.h"
#include "gen/schedule/method.h"

#define EXPANDED_PASSES (2 * SCHEDULE_PASSES)
/* A digit is known by its factor's place in the schedule. A whole axis that counts as one digit has
 * the number AXIS_DIGIT + axis. */
#define AXIS_DIGIT SCHEDULE_FACTORS
#define DIGITS (AXIS_DIGIT + PROBLEM_DIMS)
#define MOST_WIDENED 8 /* digits: each takes a factor of at least 2 from a width of at most 256 */
/* A stage whose twiddles would take more entries than this multiplies two smaller tables. */
#define LARGEST_TWIDDLE_TABLE (1 << 15)

/* How the schedule treats one axis. */
typedef struct {
    int real_factor; /* the first factor over 1 of an axis that has a real side, or -1 */
    bool is_halved;  /* that factor keeps half its frequencies, unless it spans passes */
    bool is_folded;  /* a frequency k > n/2 is stored, conjugated, at n - k */
    /* It is folded, but lies between passes as the spectrum does, so that the caller's array can
     * hold it. Of two lines that mirror each other, only one is then stored. */
    bool is_compact;
    bool is_split;    /* a pass ends while the axis is under way */
    bool leaves_chip; /* and not only within a cluster */
    int stage_count;
    /* A cosine transform's stages that take the axis's samples, and that give its results. */
    int unpacks;
    int packs;
} axis_plan;

/* The data between two stages. A factor that spans passes has the extent 1 while it is under way,
 * and its inner factors have their lengths. At other times it has its length, and they have the
 * extent 1. */
typedef struct {
    int32_t extent[SCHEDULE_FACTORS];
    bool holds_samples[PROBLEM_DIMS]; /* a cosine transform's axis, which is then one digit */
} digit_extents;

/* The digits of a pass that the schedule lists. A pass of the way back uses its source's. */
typedef struct {
    int first_stage;
    int end_stage;
    bool is_touched[SCHEDULE_FACTORS]; /* a stage of the pass works along it */
    digit_extents loaded;
    digit_extents stored;
} pass_digits;

typedef struct {
    int source;        /* the schedule's pass that gives it its stages and options */
    bool is_returning; /* it runs those stages in reverse, on a convolution's way back */
    bool turns_back;   /* it runs them, multiplies by the filter's spectrum, and runs them back */
    join_kind join;    /* to the pass before */
    uint8_t before[PROBLEM_DIMS]; /* the axis_side of each axis */
    uint8_t after[PROBLEM_DIMS];
    /* The pass does nothing along the axis, and skips the lines that are outside its window. */
    bool skips_padding[PROBLEM_DIMS];
    int64_t points_in; /* in one line */
    int64_t points_out;
    int64_t lines;       /* in one transform, or in one segment of overlap-save */
    int64_t group_lines; /* in one group */
    int region;          /* of the scratch, where it finds its data unless it is the first */
} pass_spec;

/* A digit that joined passes all leave alone, of which a group takes `count` neighbouring values.
 */
typedef struct {
    int digit;
    int count;
} widening;

/* One kernel. Joined passes work on groups: parts of the data that go through all of those passes
 * independently of each other, such as one transform of a batch. */
typedef struct {
    int first_pass;
    int pass_count;
    join_kind join;
    int options;    /* the schedule's pass that holds its threads and other kernel options */
    int mirror;     /* the kernel that undoes it on a convolution's way back, or -1 */
    int64_t groups; /* in one transform */
    widening widened[MOST_WIDENED];
    int widened_count;
    int width; /* the product of their counts */
} kernel_spec;

typedef enum { HOME_WORKSPACE, HOME_INPUT, HOME_OUTPUT } scratch_home;

/* One layout of the array between passes. */
typedef struct {
    scratch_home home;
    bool is_complex;
    bool is_slotted[PROBLEM_DIMS]; /* the axis lies by its digits' slots, not in natural order */
    int64_t extents[PROBLEM_DIMS];
    int64_t volume; /* the elements of one transform */
    int64_t offset; /* the complex points of each transform that precede it in the workspace */
} scratch_region;

/* Region 0 is the usual one. A cosine transform's axis that is split has region 1 + axis while it
 * is under way, since it is then complex and reordered. */
typedef struct {
    scratch_region regions[1 + PROBLEM_DIMS];
    int64_t slots[SCHEDULE_FACTORS]; /* each digit's weight within a slotted axis */
    int64_t volume;                  /* the most elements that one transform has in any region */
    int64_t workspace_points;        /* the complex points of workspace that one transform takes */
    int64_t counters;                /* and the counters, for the joins through L2 */
} scratch_spec;

/* It borrows the axes and the schedule. Of the schedule's options it depends only on `join` and
 * `width`, so the others may change under it. */
typedef struct {
    const problem_axes *axes;
    const schedule *plan;
    axis_plan axis[PROBLEM_DIMS];
    bool spans[SCHEDULE_FACTORS]; /* the factor's stages lie in several passes */
    stage_spec stages[SCHEDULE_STAGES];
    int stage_count;
    bool turns_in_registers; /* a convolution needs no exchange to start on its way back */
    pass_digits digits[SCHEDULE_PASSES];
    pass_spec passes[EXPANDED_PASSES];
    int pass_count;
    kernel_spec kernels[EXPANDED_PASSES];
    int kernel_count;
    int own_kernels; /* how many the schedule lists; any others are a convolution's way back */
    scratch_spec scratch;
} expansion;

/* Checks all of the schedule but its options, and fills in `axes=` if one pass left it out. */
fftgen_status expand_schedule(const problem_axes *axes, schedule *plan, expansion *self);
/* The same, as far as the stages. */
fftgen_status expand_stages(const problem_axes *axes, schedule *plan, expansion *self);

/* Whether the axis lies by its digits' slots between passes, so that the first pass would store its
 * points in other places than it loads them from. */
bool axis_is_reordered(const expansion *self, int axis);
/* The digit that a stage works along. */
int stage_digit(const expansion *self, const stage_spec *stage);
/* Whether the stage `index` and the one before are a pairing and a butterfly that can merge. */
bool stages_can_pair(const expansion *self, int index);
/* Whether the factor is a radix of 1 that only reorders a cosine transform's samples or results. */
bool factor_reorders(const expansion *self, int index);

/* An option of the kernel's pass `index`, or from OPTION_THREADS on, of the kernel. */
static inline int kernel_option(const expansion *self, const kernel_spec *kernel, int index,
                                option_id id) {
    int source = self->passes[kernel->first_pass + index].source;
    return self->plan->passes[id < OPTION_THREADS ? source : kernel->options].option[id];
}

/* How the tiles of a group are divided among blocks. A cluster has a block for each tile of its
 * largest pass. Through L2, each block draws a ticket that picks its tile. A group is cut into
 * `slices`. Every `round` consecutive tickets cover one slice of each pass, which takes that pass's
 * `shares` of them. Each pass works `trail` slices behind the one before. */
typedef struct {
    int64_t tiles[EXPANDED_PASSES]; /* of one group, by the kernel's pass */
    int64_t cluster;                /* 1 without clusters */
    int64_t slices;
    int64_t shares[EXPANDED_PASSES];
    int64_t round;
    int64_t trail;
} kernel_grid;

void grid_of(const expansion *self, const kernel_spec *kernel, kernel_grid *grid);
/* The blocks of a launch on so many transforms. */
double grid_blocks(const expansion *self, const kernel_spec *kernel, const kernel_grid *grid,
                   double transforms);

/* Whether the kernel can take a sum's terms in runs, and how many items a run then has, or 0. */
bool kernel_can_run(const expansion *self, const kernel_spec *kernel);
int kernel_run(const expansion *self, const kernel_spec *kernel);
/* The runs that so many transforms make; with no runs, each is one. */
double runs_for(const expansion *self, const kernel_spec *kernel, double transforms);
bool has_partial_sums(const expansion *self);

/* The steps of expand_schedule, in the files above. */
fftgen_status check_factors(expansion *self);
fftgen_status check_passes(const expansion *self);
fftgen_status check_stages(expansion *self);
void expand_passes(expansion *self);
void expand_kernels(expansion *self);
void expand_scratch(expansion *self);

#endif
