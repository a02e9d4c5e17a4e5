/* Wisdom: the schedules that tuning found, kept as text (docs/tuning.md). */
#ifndef FFTGEN_PLAN_WISDOM_WISDOM_H
#define FFTGEN_PLAN_WISDOM_WISDOM_H

#include "plan/job/job.h"

typedef enum {
    WISDOM_ABSENT,
    WISDOM_BORROWED, /* from the card that wisdom_lender names */
    WISDOM_OTHER_CLASS,
    WISDOM_SAME_CLASS
} wisdom_match;

/* The other card of its architecture whose entries the job's device may borrow, or NULL. */
const char *wisdom_lender(const job *wanted);
/* Appends the usable schedule whose batch is nearest to `batch`, if there is one. INT64_MAX stands
 * for any large batch. Trouble with a file or an entry is a warning. */
fftgen_status wisdom_find(const job *wanted, int64_t batch, text *schedule, wisdom_match *match);
/* Gives a convolution's own period, unless the entry that it would take has a faster one beside it:
 * for the same device and batch, and for the same problem but for the period. */
fftgen_status wisdom_find_period(const job *wanted, int64_t period[PROBLEM_DIMS]);
/* Visits the problem of each entry for the job's device or its lender. Trouble with a file is a
 * warning. */
fftgen_status wisdom_visit_problems(const job *wanted,
                                    fftgen_status (*visit)(void *context, const char *words),
                                    void *context);
/* Fails if the job's wisdom file could not take an entry, so that no search is wasted. */
fftgen_status wisdom_prepare(const job *tuned);
/* Records a schedule for the job's batch, in place of any earlier one of that class. */
fftgen_status wisdom_record(const job *tuned, const char *schedule, double trips);

#endif
