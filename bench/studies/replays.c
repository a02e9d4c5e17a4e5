/* usage: bench/replays LIST [ENTRANT]...
 *
 * The time of one call for each problem of the list, on the first CUDA device, and how the first
 * entrant compares with the others. `fftgen check` checks the results. */
#include "bench/peers/peer.h"
#include "bench/timing/replay.h"
#include "fftgen-tools.h"
#include "runtime/backend.h"
#include "runtime/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_PROBLEMS 256
#define MOST_ENTRANTS 5
#define SECONDS_OF_A_REPLAY 0.002

typedef struct {
    const char *name;
    const peer *library; /* NULL for fftgen's own plans, which have the next two options */
    fftgen_effort effort;
    const char *wisdom;
} entrant;

static const entrant known[MOST_ENTRANTS] = {
    {"untuned", NULL, FFTGEN_ESTIMATE, "none"}, {"general", NULL, FFTGEN_GENERAL, "none"},
    {.name = "cufft", .library = &peer_cufft},  {.name = "vkfft", .library = &peer_vkfft},
    {"tuned", NULL, FFTGEN_ESTIMATE, NULL},
};
#define USUAL_ENTRANTS 3 /* the first of those */

typedef struct {
    char words[FFTGEN_PROBLEM_BYTES];
    fftgen_plan *plans[MOST_ENTRANTS];
    double seconds[MOST_ENTRANTS]; /* 0 where it failed */
} row;

typedef struct {
    buffer_pool pool;
    const entrant *entrants[MOST_ENTRANTS];
    int entrant_count;
    row rows[MOST_PROBLEMS];
    int count;
} comparison;

static fftgen_status add_row(void *context, const fftgen_list_row *listed) {
    comparison *self = context;
    if (self->count == MOST_PROBLEMS)
        return error_set(FFTGEN_INVALID, "the list has over %d problems", MOST_PROBLEMS);
    /* The canonical text would drop batch=1, and so be planned for a large batch. */
    if (snprintf(self->rows[self->count++].words, FFTGEN_PROBLEM_BYTES, "%s", listed->problem) >=
        FFTGEN_PROBLEM_BYTES)
        return error_set(FFTGEN_INVALID, "the problem is too long");
    return FFTGEN_OK;
}

static void plan_rows(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    comparison *self = context;
    for (row *each = self->rows + begin; each < self->rows + end; each++) {
        for (int i = 0; i < self->entrant_count; i++) {
            fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
            options.effort = self->entrants[i]->effort;
            options.wisdom = self->entrants[i]->wisdom;
            if (!self->entrants[i]->library &&
                fftgen_plan_create(self->pool.device, each->words, &options, &each->plans[i]))
                fprintf(stderr, "%s: %s\n", each->words, fftgen_error());
        }
    }
}

static fftgen_status time_plan(comparison *self, const problem *task, const fftgen_plan *plan,
                               double *seconds) {
    fftgen_launch launch;
    TRY(replay_arrays(&self->pool, task, &launch));
    return replay_plan(&self->pool, plan, launch, SECONDS_OF_A_REPLAY, seconds);
}

static fftgen_status time_peer(comparison *self, const problem *task, const peer *library,
                               double *seconds) {
    void *state = NULL;
    if (!library->create)
        return error_set(FFTGEN_UNSUPPORTED, "this build does not have it");
    fftgen_launch launch;
    TRY(replay_arrays(&self->pool, task, &launch));
    fftgen_status status = library->create(self->pool.device, task, &launch, &state);
    if (status == FFTGEN_OK)
        status = replay_time(self->pool.device, library->run, state, SECONDS_OF_A_REPLAY, seconds);
    if (state)
        library->destroy(state);
    return status;
}

/* A peer may refuse a problem, which is then left out of the comparison with it. */
static fftgen_status time_row(comparison *self, row *each) {
    problem task;
    TRY(problem_parse(each->words, &task));
    printf("%s", each->words);
    for (int i = 0; i < self->entrant_count; i++) {
        const peer *library = self->entrants[i]->library;
        if (!library)
            TRY(time_plan(self, &task, each->plans[i], &each->seconds[i]));
        else if (time_peer(self, &task, library, &each->seconds[i]) != FFTGEN_OK)
            fprintf(stderr, "%s: %s: %s\n", each->words, library->name, fftgen_error());
        printf("\t%.2f", 1e6 * each->seconds[i]);
    }
    printf("\t%s\n", each->plans[0] ? fftgen_plan_schedule(each->plans[0]) : "");
    return FFTGEN_OK;
}

static void compare(const comparison *self, int rival) {
    double logarithms = 0;
    double worst = INFINITY;
    const char *worst_words = "none";
    int count = 0;
    for (const row *each = self->rows; each < self->rows + self->count; each++) {
        if (each->seconds[0] == 0 || each->seconds[rival] == 0)
            continue;
        double ratio = each->seconds[rival] / each->seconds[0];
        logarithms += log(ratio);
        count++;
        worst_words = ratio < worst ? each->words : worst_words;
        worst = fmin(worst, ratio);
    }
    printf("%s is %.3f times as fast as %s in the geometric mean of %d, and at least %.3f (%s)\n",
           self->entrants[0]->name, exp(logarithms / count), self->entrants[rival]->name, count,
           worst, worst_words);
}

static fftgen_status compare_all(comparison *self) {
    printf("problem, on %s", self->pool.device->profile.name);
    for (int i = 0; i < self->entrant_count; i++)
        printf("\t%s us", self->entrants[i]->name);
    printf("\tschedule\n");
    for (row *each = self->rows; each < self->rows + self->count; each++)
        TRY(time_row(self, each));
    for (int rival = 1; rival < self->entrant_count; rival++)
        compare(self, rival);
    return FFTGEN_OK;
}

static fftgen_status run(comparison *self, const char *list) {
    TRY(fftgen_list_read(list, add_row, self));
    TRY(fftgen_device_open("cuda", &self->pool.device));
    parallel_for(self->count, INT32_MAX, plan_rows, self);
    return compare_all(self);
}

static bool choose_entrants(comparison *self, char **names, int count) {
    self->entrant_count = count > 0 ? count : USUAL_ENTRANTS;
    for (int i = 0; i < self->entrant_count; i++) {
        int found = count > 0 ? 0 : i;
        while (count > 0 && found < MOST_ENTRANTS && strcmp(known[found].name, names[i]) != 0)
            found++;
        if (i == MOST_ENTRANTS || found == MOST_ENTRANTS)
            return false;
        self->entrants[i] = &known[found];
    }
    return true;
}

int main(int argc, char **argv) {
    static comparison self;
    if (argc < 2 || !choose_entrants(&self, argv + 2, argc - 2)) {
        fputs("usage: bench/replays LIST [untuned|tuned|general|cufft|vkfft]...\n", stderr);
        return 2;
    }
    fftgen_status status = run(&self, argv[1]);
    if (status != FFTGEN_OK)
        fprintf(stderr, "%s\n", fftgen_error());
    for (const row *each = self.rows; each < self.rows + self.count; each++) {
        for (int i = 0; i < self.entrant_count; i++)
            fftgen_plan_destroy(each->plans[i]);
    }
    pool_free(&self.pool);
    fftgen_device_close(self.pool.device);
    return status != FFTGEN_OK;
}
