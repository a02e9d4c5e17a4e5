/* Times a spread of schedules for each problem of a list, and prints the data that `fit` reads.
 *
 *     measure DEVICE < problems.txt > data/CARD.jsonl
 *
 * After a problem, a line may have whole schedules that are to be timed too, each behind a tab.
 * The first line of output is {"device": PROFILE, "copy_rate": BYTES}, with the bytes that a large
 * copy reads and writes in a microsecond. Each other line is one problem:
 *
 *     {"problem": TEXT, "schedules": [[TEXT, TIME, REGISTERS, SPILL_BYTES], ...]}
 *
 * Times are in microseconds, from replays of a CUDA graph. Unlike a search, it times slow schedules
 * and those that spill as carefully as fast ones, since the model must learn to avoid them. */
#include "bench/timing/replay.h"
#include "bench/timing/rig.h"
#include "format/device/profile.h"
#include "runtime/thread.h"
#include "tune/field.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FAVOURITES 14
#define OUTSIDERS 10 /* spread over the list that those come first in */
#define LISTED 160
#define NEIGHBOURS 8
#define DRAWS 3
#define WORST_DRAWN                                                                                \
    1.6         /* times the best estimate: slower schedules mostly take long to compile           \
                 */
#define AHEAD 5 /* problems that are being compiled at once */
#define SECONDS_OF_A_REPLAY 0.0002
#define LARGE_COPY "c2c f32 65536 batch=1024"

/* Until its thread is joined, it is that thread's alone. */
typedef struct {
    char line[4096]; /* the problem, and after its 0 the given schedules */
    char *given;
    job job;
    field builders;
    pthread_t thread;
    fftgen_status status;
} subject;

static fftgen_status enter_new(subject *self, const candidate *each) {
    for (const entrant *known = self->builders.entrants; known; known = known->next) {
        if (strcmp(known->schedule, each->schedule) == 0)
            return FFTGEN_OK;
    }
    return field_enter(&self->builders, each, SEED, NULL);
}

/* Enters `count` of the list, evenly spaced, that are not estimated over `most`, and frees it. */
static fftgen_status enter_some(subject *self, candidate_list *list, size_t count, double most) {
    fftgen_status status = FFTGEN_OK;
    size_t usable = 0;
    while (usable < list->count && list->items[usable].trips <= most)
        usable++;
    for (size_t i = 0; i < count && usable > 0 && status == FFTGEN_OK; i++)
        status = enter_new(self, &list->items[i * usable / count]);
    candidate_list_free(list);
    return status;
}

/* The model's favourites, some neighbours of the first, and some drawn from the whole space. */
static fftgen_status enter_schedules(subject *self) {
    generate_request request = job_request(&self->job, NULL);
    candidate_list list;
    TRY(generate_candidates(&request, LISTED, &list));
    double worst = WORST_DRAWN * list.items[0].trips;
    for (size_t i = 0; i < FAVOURITES && i < list.count; i++)
        TRY(enter_new(self, &list.items[i]));
    TRY(enter_some(self, &list, OUTSIDERS, INFINITY));
    for (char *words; (words = strtok_r(self->given, "\t", &self->given));)
        TRY(enter_new(self, &(candidate){.schedule = words}));
    request.schedule = self->builders.entrants->schedule;
    TRY(generate_neighbours(&request, &list));
    TRY(enter_some(self, &list, NEIGHBOURS, worst));
    for (uint64_t seed = 1; seed <= DRAWS; seed++) {
        text drawn = {0};
        fftgen_status status = generate_random_schedule(&request, seed, &drawn);
        generate_request one = job_request(&self->job, text_string(&drawn));
        if (status == FFTGEN_OK)
            status = generate_candidates(&one, 1, &list);
        text_free(&drawn);
        TRY(status);
        TRY(enter_some(self, &list, 1, worst));
    }
    return FFTGEN_OK;
}

static void *build_schedules(void *context) {
    subject *self = context;
    self->status = enter_schedules(self);
    if (self->status != FFTGEN_OK)
        fprintf(stderr, "measure: %s\n", fftgen_error());
    for (bool is_idle = false; !is_idle;)
        (void)field_take(&self->builders, &is_idle);
    return NULL;
}

static fftgen_status start(fftgen_rig *rig, const char *line, subject *self) {
    snprintf(self->line, sizeof self->line, "%s", line);
    TRY(job_start(&self->job, rig->device, strtok_r(self->line, "\t", &self->given), NULL));
    TRY(rig_choose_batch(&self->job));
    TRY(field_start(&self->builders, &self->job, rig->device, INFINITY));
    if (!thread_start(&self->thread, build_schedules, self))
        return error_set(FFTGEN_NO_MEMORY, "cannot start a thread");
    return FFTGEN_OK;
}

static fftgen_status time_schedules(fftgen_rig *rig, const subject *self, json_t *schedules) {
    fftgen_launch launch;
    TRY(replay_arrays(&rig->pool, &self->job.problem, &launch));
    for (const entrant *each = self->builders.entrants; each; each = each->next) {
        double seconds = 0;
        if (!each->plan)
            continue;
        TRY(replay_plan(&rig->pool, each->plan, launch, SECONDS_OF_A_REPLAY, &seconds));
        kernel_usage usage = plan_usage(each->plan);
        if (json_array_append_new(schedules, json_pack("[s f i i]", each->schedule, 1e6 * seconds,
                                                       usage.registers, usage.spill_bytes)))
            return error_no_memory();
    }
    return FFTGEN_OK;
}

/* It takes over the value. */
static fftgen_status print_line(json_t *value) {
    int failed = json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(5));
    json_decref(value);
    if (failed || puts("") == EOF || fflush(stdout))
        return error_set(FFTGEN_IO_ERROR, "cannot write the data");
    return FFTGEN_OK;
}

static fftgen_status finish(fftgen_rig *rig, subject *self) {
    pthread_join(self->thread, NULL);
    text words = {0};
    problem_print(&self->job.problem, &words);
    json_t *schedules = json_array();
    fftgen_status status = self->status ? error_set(self->status, "no schedules of %s", words.data)
                                        : time_schedules(rig, self, schedules);
    if (status == FFTGEN_OK)
        status = print_line(
            json_pack("{ss sO}", "problem", text_string(&words), "schedules", schedules));
    json_decref(schedules);
    text_free(&words);
    field_free(&self->builders);
    return status;
}

static fftgen_status print_device(fftgen_rig *rig) {
    problem large;
    runner copy = {0};
    TRY(problem_parse(LARGE_COPY, &large));
    TRY(rig_prepare_floor(rig, &large));
    TRY(rig_race(rig, &copy, 1, 15));
    return print_line(json_pack("{so sf}", "device", profile_to_json(&rig->device->profile),
                                "copy_rate", 2e-6 * (double)rig->floor.bytes / copy.median));
}

static fftgen_status measure_all(fftgen_rig *rig) {
    static subject subjects[AHEAD];
    TRY(print_device(rig));
    size_t started = 0;
    size_t finished = 0;
    for (char line[sizeof subjects->line]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "#\n")] = '\0';
        if (!line[strspn(line, " \t")])
            continue;
        TRY(start(rig, line, &subjects[started++ % AHEAD]));
        if (started - finished == AHEAD)
            TRY(finish(rig, &subjects[finished++ % AHEAD]));
    }
    while (finished < started)
        TRY(finish(rig, &subjects[finished++ % AHEAD]));
    return FFTGEN_OK;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: measure DEVICE < PROBLEMS > DATA\n", stderr);
        return 2;
    }
    fftgen_device *device = NULL;
    fftgen_rig *rig = NULL;
    if (fftgen_device_open(argv[1], &device) || fftgen_rig_open(device, &rig) || measure_all(rig)) {
        fprintf(stderr, "measure: %s\n", fftgen_error());
        return 1;
    }
    fftgen_rig_close(rig);
    fftgen_device_close(device);
    return 0;
}
