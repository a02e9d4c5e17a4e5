/* A job: one problem, the profile to generate it for, and the caller's options. Every tool starts
 * from one. It owns nothing, and borrows the options' strings. */
#ifndef FFTGEN_PLAN_JOB_JOB_H
#define FFTGEN_PLAN_JOB_JOB_H

#include "fftgen-tools.h"
#include "gen/generate.h"

typedef struct {
    fftgen_tool_options options;
    problem problem;
    fftgen_profile profile;
    char device_key[256];             /* how wisdom names the device */
    bool only_aligned;                /* its plans need serve only aligned buffers */
    struct outside_compiler *outside; /* compiles its CUDA, unless it is NULL */
} job;

/* Copies and checks a caller's options, which may be NULL. */
fftgen_status options_read(const fftgen_tool_options *given, fftgen_tool_options *options);
void options_warn(const fftgen_tool_options *options, const char *format, ...) PRINTF_LIKE(2);

fftgen_status job_start(job *self, const fftgen_device *device, const char *words,
                        const fftgen_tool_options *options);
/* Generates for `device`, or if that is NULL for `target`. */
fftgen_status job_start_for(job *self, const fftgen_device *device, fftgen_target target,
                            const char *words, const fftgen_tool_options *options);
/* Turns a job that has no device to another profile. */
void job_use_profile(job *self, const fftgen_profile *profile);
generate_request job_request(const job *self, const char *schedule);

#endif
