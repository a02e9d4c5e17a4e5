#include "plan/tools/ahead.h"

#include "plan/load/load.h"
#include "plan/load/spills.h"

/* Kernels for a problem with no `batch=` should be those that tuning it found: a large batch's. */
static int64_t intended_batch(const job *self) {
    return self->problem.has_batch ? self->problem.batch[0] : INT64_MAX;
}

fftgen_status schedule_ahead(const job *self, text *storage, const char **schedule,
                             const char **lender) {
    TRY(job_schedule(self, intended_batch(self), storage, schedule, lender));
    if (*schedule || self->options.ignore_spills)
        return FFTGEN_OK;
    avoid_spills_ahead(self, storage);
    *schedule = storage->length > 0 ? text_string(storage) : NULL;
    return storage->failed ? error_no_memory() : FFTGEN_OK;
}
