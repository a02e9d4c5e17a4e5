/* The tuner's search. */
#ifndef FFTGEN_TUNE_SEARCH_H
#define FFTGEN_TUNE_SEARCH_H

#include "bench/timing/rig.h"

/* As fftgen_tune, for exactly the job's batch. If the report is `ok` after a failure, the search
 * has a winner, but was interrupted, lost the device, or could not record it. */
fftgen_status search_and_record(fftgen_rig *rig, const job *tuned, fftgen_report *report);
/* All that fftgen_tune does to a started job, which it gives a batch if it has none. */
fftgen_status search_as_tool(fftgen_rig *rig, job *tuned, fftgen_report *report);

#endif
