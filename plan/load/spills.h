/* A second look at the cost model's choice, once a compiler has said how much it spills. */
#ifndef FFTGEN_PLAN_LOAD_SPILLS_H
#define FFTGEN_PLAN_LOAD_SPILLS_H

#include "plan/job/job.h"

/* `plan` is of the model's first choice. It is replaced by one of the next few if that should be
 * faster, spills counted. Whatever fails here, `plan` remains a good one. */
void avoid_spills(const job *chosen, fftgen_device *device, fftgen_plan **plan);
/* The same choice with no device, where NVRTC can compile for the job's architecture. It appends
 * the schedule that replaces the model's first, or nothing if that one stays. */
void avoid_spills_ahead(const job *chosen, text *schedule);

#endif
