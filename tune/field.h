/* The field of a search: its entrants, and the threads that generate and compile them while the
 * device times those before. Only the thread that started it calls these functions. */
#ifndef FFTGEN_FIELD_H
#define FFTGEN_FIELD_H

#include "runtime/measure.h"
#include "tune/job.h"
#include "tune/parallel.h"

#define ENTRANT_SAMPLES 15

/* Seeds are built first, and whatever the time. */
typedef enum { FROM_SEED, FROM_RANKING, FROM_NEIGHBOUR } entrant_origin;
typedef enum { WAITING, BUILDING, BUILT, TAKEN } entrant_state;

typedef struct entrant {
    struct entrant *next;
    char *schedule;
    double estimate;
    /* Guarded by the field's lock. */
    entrant_origin origin;
    entrant_state state;
    double priority; /* among those of its origin; the lowest is built first */
    bool is_default; /* it becomes what an untuned plan gets, which may be another schedule */
    /* The builder's until the entrant is taken, and the search's from then on. */
    fftgen_plan *plan;
    fftgen_status status;
    text failure;
    /* The search's own. */
    double samples[ENTRANT_SAMPLES]; /* the latest */
    int runs;
    double seconds; /* their median; 0 if it was not timed, or failed later */
    double error;
    double bound;
    bool is_verified;
    bool is_expanded;
    bool was_taken;
} entrant;

typedef struct {
    job job;
    fftgen_device *device;
    entrant *entrants; /* only the starting thread changes the list */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t builders[PARALLEL_MOST];
    int builder_count;
    int building;
    int built;
    int turn;
    double build_seconds; /* what the slower builds have lately taken */
    double deadline;      /* a build starts only if it should be done by then */
    bool is_closed;
} field;

/* Call field_free after a failure too. */
fftgen_status field_start(field *self, const job *tuned, fftgen_device *device, double deadline);
/* Enters a schedule, or raises the claim of the same one entered before. `entered` may be NULL. */
fftgen_status field_enter(field *self, const char *schedule, double estimate, entrant_origin origin,
                          double priority, entrant **entered);
/* Enters the cost model's first choice as a seed, and as the default. */
fftgen_status field_enter_default(field *self, const candidate *choice, double priority,
                                  entrant **entered);
void field_set_deadline(field *self, double deadline);
/* Waits a few milliseconds for an entrant whose build has ended, well or not. If there is none,
 * `is_idle` says whether none is on its way either. */
entrant *field_take(field *self, bool *is_idle);
/* Starts no further builds. */
void field_close(field *self);
/* Waits for the builds under way. */
void field_free(field *self);

#endif
