/* The setting: the problem and the device that a schedule is weighed for. */
#ifndef FFTGEN_GEN_MODEL_SETTING_H
#define FFTGEN_GEN_MODEL_SETTING_H

#include "gen/model/constants.h"
#include "gen/schedule/axes.h"
#include "gen/schedule/schedule.h"

#define RESERVED_BYTES 1024 /* of a multiprocessor's shared memory, for each block */
#define JOIN_BYTES 16       /* of a block's, for a ticket or a mailbox */

/* It borrows the problem. */
typedef struct {
    const problem *task;
    problem_axes axes;
    fftgen_profile device; /* with its gaps filled by common values */
    int point_bytes;       /* of a complex value in the arithmetic's precision */
    double transforms;     /* in the batch to plan for, counting each segment of overlap-save */
    double side_bytes[2];  /* of that batch */
    double flop_slots;     /* the instructions that could issue in the time of one operation */
    const cost_model *model;
    /* The kind of exchange with the smallest tile that the planner tries. Quarters go with a tile
     * that nearly fills the registers, so the profile must say how many there are. */
    exchange_kind smallest_exchange;
    bool weighs_compiling; /* estimates are raised for kernels that are slow to compile */
} setting;

/* `shifts` are as axes_of takes them. */
void setting_of(const problem *task, int64_t shifts[2][PROBLEM_DIMS], const fftgen_profile *profile,
                setting *where);

#endif
