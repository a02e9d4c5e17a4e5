/* The schedule of kernels that are made ahead of time, which `emit` writes and `explain` shows. */
#ifndef FFTGEN_PLAN_TOOLS_AHEAD_H
#define FFTGEN_PLAN_TOOLS_AHEAD_H

#include "plan/job/job.h"

/* As job_schedule, but it also replaces a choice of the model's that spills. */
fftgen_status schedule_ahead(const job *self, text *storage, const char **schedule,
                             const char **lender);

#endif
