/* The schedule of a device function: one pass, with one transform in its tile. */
#ifndef FFTGEN_GEN_DEVICE_SCHEDULE_H
#define FFTGEN_GEN_DEVICE_SCHEDULE_H

#include "gen/model/setting.h"
#include "gen/schedule/schedule.h"

/* Completes the schedule that `words` gives, or chooses one if that is NULL. */
fftgen_status device_schedule_find(const char *words, const setting *where, schedule *plan);
/* From a whole schedule of r2c, that of c2r with the same stages in reverse; or the other way. */
void device_schedule_mirror(const schedule *plan, schedule *mirror);

#endif
