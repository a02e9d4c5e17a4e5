/* Timing by replays of a CUDA graph, so that the host is not what is measured. */
#ifndef FFTGEN_BENCH_TIMING_REPLAY_H
#define FFTGEN_BENCH_TIMING_REPLAY_H

#include "check/pool.h"
#include "format/problem/problem.h"

/* Gives the problem an input and an output from the pool, both full of noise. */
fftgen_status replay_arrays(buffer_pool *pool, const problem *task, fftgen_launch *launch);
/* The time of one call of `run`, which enqueues on the device's own stream. It is the median of
 * nine replays of as many calls as last `span` seconds, but of 50 at most. */
fftgen_status replay_time(fftgen_device *device, fftgen_status (*run)(void *state), void *state,
                          double span, double *seconds);
/* The same for a plan, with a workspace from the pool. */
fftgen_status replay_plan(buffer_pool *pool, const fftgen_plan *plan, fftgen_launch launch,
                          double span, double *seconds);

#endif
