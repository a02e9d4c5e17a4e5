/* A trial: one problem's random input on a device, with its expected output on the host. It is
 * made once, and then times or judges any number of plans and other libraries.
 *
 * A large batch repeats a few distinct items, so the host holds and transforms only those. */
#ifndef FFTGEN_CHECK_TRIAL_H
#define FFTGEN_CHECK_TRIAL_H

#include "check/check.h"
#include "check/pool.h"
#include "check/reference.h"

#define GUARD_BYTES 4096

/* A verdict takes trials until it has this many points, or reaches one of the two limits. */
#define POOLED_POINTS 4096
#define MOST_TRIALS 128
/* An output that is cut to a few points would otherwise take thousands of long transforms. */
#define MOST_POINTS_TRANSFORMED (INT64_C(1) << 17)

/* A stretch of device memory between two guard zones, holding one plane or several. */
typedef struct {
    fftgen_buffer place;  /* of its first byte */
    int64_t first;        /* that byte's distance from index 0, which is 0 or less */
    int64_t bytes;        /* in all */
    int64_t period;       /* the bytes of the distinct items */
    unsigned char *image; /* those bytes before a launch; NULL if they are all `poison` */
    unsigned char poison; /* in guard zones, gaps, and outputs not yet written */
    int alignment;        /* of its widest element */
    bool is_output;
} region;

typedef struct {
    int region;
    int64_t distance; /* bytes from the region's index 0 to the plane's */
} trial_plane;

typedef struct {
    buffer_pool *pool; /* borrowed; only one trial at a time may use it */
    check_options options;
    problem bound;    /* the whole batch */
    problem distinct; /* the items that repeat */
    region regions[SLOT_PLANES];
    int region_count;
    region workspace;
    trial_plane in[2];
    trial_plane out[2];
    operands operands;
    fftgen_extra *extras; /* the operands', with their buffers on the device */
    expectation expected; /* for `distinct`; it is made when first needed */
    bool is_loaded;       /* the device holds the input */
} trial;

/* Makes the input for `count` items. Call trial_free after a failure too. */
fftgen_status trial_create(trial *self, buffer_pool *pool, const problem *parsed, int64_t count,
                           const check_options *options);
void trial_free(trial *self);

/* Computes the expected output now, if that has not been done. */
fftgen_status trial_expect(trial *self);
/* Puts the input on the device if it is not there, and describes a launch of `plan`, which may be
 * NULL. Earlier launches stay valid unless this plan needs more workspace than any before it. */
fftgen_status trial_launch(trial *self, const fftgen_plan *plan, fftgen_launch *launch);
/* The same, and it poisons the output and the workspace, and renews an input used in place. */
fftgen_status trial_reset(trial *self, const fftgen_plan *plan, fftgen_launch *launch);
/* After a reset and one transform, adds the output to `sums`. FFTGEN_WRONG_RESULT means that some
 * other byte has changed. With `output_only` the input is not looked at, and is renewed later. */
fftgen_status trial_inspect(trial *self, bool output_only, reference_sums *sums);
/* Resets, runs `plan` once, and inspects. */
fftgen_status trial_run(trial *self, const fftgen_plan *plan, reference_sums *sums);
/* Fills in `result`, and fails with FFTGEN_WRONG_RESULT if the error is over the bound. */
fftgen_status trial_judge(const problem *bound, const reference_sums *sums, check_result *result);
/* Runs and judges, with as many further trials as it takes to pool enough points. */
fftgen_status trial_check(trial *self, const problem *parsed, const fftgen_plan *plan,
                          check_result *result);

#endif
