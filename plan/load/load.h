/* Making the plan of a job, with no search. */
#ifndef FFTGEN_PLAN_LOAD_LOAD_H
#define FFTGEN_PLAN_LOAD_LOAD_H

#include "plan/job/job.h"

/* Sets `schedule` to the options' one, or to wisdom's for `batch` items, which `storage` then
 * holds, or to NULL for the cost model's. Unless it is NULL, `lender` is set to the card that
 * such wisdom is borrowed from, or else to NULL. */
fftgen_status job_schedule(const job *self, int64_t batch, text *storage, const char **schedule,
                           const char **lender);

/* Generates a schedule's kernels, or finds them in the cache. The caller closes the bundle, after a
 * failure too. */
fftgen_status job_bundle(const job *self, fftgen_device *device, const char *schedule,
                         fftgen_bundle **bundle);
/* Generates and loads exactly this schedule. Any number of threads may call it at once. */
fftgen_status job_load(const job *self, fftgen_device *device, const char *schedule,
                       fftgen_plan **plan);
/* Makes the plan that a user gets, falling back from a schedule that the device turns down,
 * and from a choice of the model's that spills. */
fftgen_status job_plan(const job *self, fftgen_device *device, fftgen_plan **plan);

#endif
