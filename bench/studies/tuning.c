/* Measures the tuner and the planner themselves. It prints a table, and a line of summary.
 *
 *     tuning [-d DEVICE] [-n COUNT] [-b BUDGET] [-s SEED] [-m MIB] [-p PROBLEM] STUDY
 *
 * `make bench/tuning` builds it. The studies compare, with their default counts:
 *
 *   model    the model's choice with the tuned one; 40 problems
 *   budget   the same, and the first quarter of those searches with ones ten times as long
 *   sample   one problem's winner with 50 schedules drawn from the whole space
 *   untuned  the speed of plans made with no wisdom with cuFFT's; 30 problems
 *   plan     the time to plan with no cache, from a bundle, and from a warm cache; 9 plans each
 *   cold     the first plan of each problem on the standard input with cuFFT's
 *   latency  one transform, from call to completion, with cuFFT's; 1,000 calls
 *
 * The first four draw seeded random problems unless -p names one, with -m MiB of input, and neither
 * read nor record wisdom. `plan` and `latency` default to c2c f32 2048. */
#include "bench/studies/study.h"
#include "check/scalars.h"
#include "plan/load/load.h"
#include "tune/field.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A third fit on chip, and the rest are long, of any length, or in several dimensions. */
static void draw_words(study *self) {
    static const char *const kinds[] = {"c2c", "c2c", "c2c", "c2c", "r2c", "c2r"};
    static const struct {
        int rank;
        double least_bits;
        double most_bits;
        bool smooth;
    } forms[] = {{1, 4, 14, true},  {1, 4, 14, true},   {1, 15, 21, true},
                 {1, 6, 16, false}, {2, 5, 10.5, true}, {3, 4, 7, true}};
    text_free(&self->words);
    const char *kind = kinds[below(self, COUNT_OF(kinds))];
    bool f64 = below(self, 4) == 0 && self->rig->device->profile.f64;
    text_printf(&self->words, "%s %s", kind, f64 ? "f64" : "f32");
    int64_t form = below(self, COUNT_OF(forms));
    double range = forms[form].most_bits - forms[form].least_bits;
    for (int axis = 0; axis < forms[form].rank; axis++) {
        double bits = forms[form].least_bits + range * (double)below(self, 1000) / 1000;
        text_printf(&self->words, "%c%lld", axis ? 'x' : ' ',
                    (long long)draw_length(self, bits, forms[form].smooth));
    }
}

static bool is_new(study *self) {
    text line = {0};
    text_printf(&line, "\n%s\n", text_string(&self->words));
    bool is_absent = line.failed || !strstr(text_string(&self->drawn), line.data);
    text_printf(&self->drawn, "%s", text_string(&line));
    text_free(&line);
    return is_absent;
}

static const char *draw_problem(study *self) {
    if (self->problem)
        return self->problem;
    do
        draw_words(self);
    while (!is_new(self));
    return text_string(&self->words);
}

/* Draws the same problems again, and searches for each ten times as long. */
static fftgen_status search_longer(study *self, const double *trips, int count) {
    ratios all = {0};
    fftgen_tool_options longer = self->options;
    longer.budget = 10 * (longer.budget > 0 ? longer.budget : FFTGEN_DEFAULT_BUDGET);
    printf("problem\ttuned\tlonger\tratio\ttimed\tits schedule\n");
    for (int i = 0; i < count; i++) {
        fftgen_report report = FFTGEN_REPORT_INIT;
        TRY(fftgen_tune(self->rig, draw_problem(self), &longer, &report));
        add_ratio(&all, trips[i] / report.trips);
        printf("%s\t%.3f\t%.3f\t%.3f\t%d\t%s\n", report.problem, trips[i], report.trips,
               trips[i] / report.trips, report.timed, report.schedule);
    }
    summarise(&all, "the time found over that of a search ten times as long");
    return FFTGEN_OK;
}

/* Tunes each problem. With `share`, one in so many is then searched for longer. */
static fftgen_status tune_all(study *self, int share) {
    ratios all = {0};
    ratios seconds = {0};
    double trips[MOST_SAMPLES] = {0};
    uint64_t first_draw = self->counter;
    printf("problem\tmodel\ttuned\tratio\ttimed\tseconds\tmodel's schedule\ttuned schedule\n");
    for (int i = 0; i < count_or(self, 40); i++) {
        fftgen_report report = FFTGEN_REPORT_INIT;
        double start = host_seconds();
        TRY(fftgen_tune(self->rig, draw_problem(self), &self->options, &report));
        double took = host_seconds() - start;
        double ratio = report.default_seconds > 0 ? report.default_trips / report.trips : INFINITY;
        trips[i] = report.trips;
        add_ratio(&all, ratio);
        add_ratio(&seconds, took);
        printf("%s\t%.3f\t%.3f\t%.3f\t%d\t%.1f\t%s\t%s\n", report.problem, report.default_trips,
               report.trips, ratio, report.timed, took, report.default_schedule, report.schedule);
    }
    summarise(&all, "the model's time over the tuned");
    summarise(&seconds, "the seconds of a search");
    self->counter = first_draw;
    text_free(&self->drawn);
    return share ? search_longer(self, trips, (all.count + share - 1) / share) : FFTGEN_OK;
}

static fftgen_status study_model(study *self) {
    return tune_all(self, 0);
}

static fftgen_status study_budget(study *self) {
    return tune_all(self, 4);
}

/* Races the winner, which is the first plan, against each of the others. */
static fftgen_status challenge(study *self, const job *tuned, field *builders,
                               const entrant *winner, ratios *all) {
    check_options options = {.sample = true};
    trial data;
    fftgen_status status =
        trial_create(&data, &self->rig->pool, &tuned->problem, tuned->problem.batch[0], &options);
    for (bool is_idle = false; !is_idle;)
        (void)field_take(builders, &is_idle);
    if (status == FFTGEN_OK)
        status = winner->plan ? rig_prepare_floor(self->rig, &data.bound)
                              : error_set(winner->status, "%s", text_string(&winner->failure));
    for (const entrant *each = winner->next; each && status == FFTGEN_OK; each = each->next) {
        runner pair[2] = {{.plan = each->plan}, {.plan = winner->plan}};
        if (!each->plan) {
            printf("-\t%s\t%s\n", each->schedule, text_string(&each->failure));
            continue;
        }
        /* Twice, because a plan that needs more workspace moves the other's. */
        for (int i = 0; i < 4 && status == FFTGEN_OK; i++)
            status = trial_launch(&data, pair[i % 2].plan, &pair[i % 2].launch);
        if (status == FFTGEN_OK)
            status = rig_race(self->rig, pair, 2, 9);
        add_ratio(all, pair[1].median / pair[0].median);
        printf("%.3f\t%s\n", pair[1].median / pair[0].median, each->schedule);
    }
    trial_free(&data);
    return status;
}

static fftgen_status enter_random(study *self, const job *tuned, field *builders) {
    generate_request request = job_request(tuned, NULL);
    fftgen_status status = FFTGEN_OK;
    for (int i = 0; i < count_or(self, 50) && status == FFTGEN_OK; i++) {
        text schedule = {0};
        status = generate_random_schedule(&request, self->counter++, &schedule);
        if (status == FFTGEN_OK)
            status =
                field_enter(builders, &(candidate){.schedule = schedule.data}, CHALLENGER, NULL);
        text_free(&schedule);
    }
    return status;
}

static fftgen_status study_sample(study *self) {
    const char *words = draw_problem(self);
    fftgen_report report = FFTGEN_REPORT_INIT;
    job tuned;
    TRY(job_start(&tuned, self->rig->device, words, &self->options));
    TRY(rig_choose_batch(&tuned));
    TRY(fftgen_tune(self->rig, words, &self->options, &report));
    printf("%s: %.3f trips by %s\nwinner/this\tschedule\n", words, report.trips, report.schedule);
    ratios all = {0};
    field builders;
    entrant *winner = NULL;
    fftgen_status status = field_start(&builders, &tuned, self->rig->device, INFINITY);
    if (status == FFTGEN_OK)
        status = field_enter(&builders, &(candidate){.schedule = self->rig->schedule.data}, SEED,
                             &winner);
    if (status == FFTGEN_OK)
        status = enter_random(self, &tuned, &builders);
    if (status == FFTGEN_OK)
        status = challenge(self, &tuned, &builders, winner, &all);
    if (status == FFTGEN_OK)
        summarise(&all, "the winner's time over a random schedule's");
    field_free(&builders);
    return status;
}

/* Plans from the bundle in `folder`, or if that is NULL from nothing. */
static fftgen_status time_plans(study *self, const char *what, const char *folder,
                                const char *cache) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = cache;
    double seconds[MOST_SAMPLES] = {0};
    int count = count_or(self, 9);
    for (int i = 0; i < count; i++) {
        fftgen_bundle *bundle = NULL;
        fftgen_plan *plan = NULL;
        double start = host_seconds();
        if (folder)
            TRY(fftgen_bundle_open(folder, &bundle));
        fftgen_device *device = self->rig->device;
        fftgen_status status = folder ? fftgen_plan_load(device, bundle, NULL, &options, &plan)
                                      : fftgen_plan_create(device, self->problem, &options, &plan);
        seconds[i] = host_seconds() - start;
        fftgen_plan_destroy(plan);
        fftgen_bundle_close(bundle);
        TRY(status);
    }
    double first = seconds[0];
    printf("%s\t%.2f\t%.2f\n", what, 1e3 * first, 1e3 * median_of(seconds, count));
    return FFTGEN_OK;
}

static fftgen_status time_all_plans(study *self, const char *folder) {
    fftgen_emit_request request = FFTGEN_EMIT_REQUEST_INIT;
    request.problems = &self->problem;
    request.problem_count = 1;
    request.device = self->rig->device;
    request.folder = folder;
    request.cubin = 1;
    printf("plan for %s\tfirst (ms)\tmedian (ms)\n", self->problem);
    TRY(time_plans(self, "no cache", NULL, "none"));
    TRY(fftgen_emit(&request, NULL));
    TRY(time_plans(self, "from a bundle", folder, "none"));
    return time_plans(self, "cache, cold then warm", NULL, folder);
}

static fftgen_status study_plan(study *self) {
    self->problem = self->problem ? self->problem : "c2c f32 2048";
    char folder[] = SCRATCH_FOLDER;
    TRY(make_scratch_folder(folder));
    fftgen_status status = time_all_plans(self, folder);
    remove_scratch_folder(folder);
    return status;
}

/* From the call until the host knows that it is done, for fftgen and then for cuFFT, in turns. */
static fftgen_status time_calls(study *self, const fftgen_plan *plan, trial *data, void **cufft) {
    fftgen_launch launch;
    TRY(trial_launch(data, plan, &launch));
    int libraries = 2;
    if (peer_cufft.create(self->rig->device, &data->bound, &launch, cufft) != FFTGEN_OK) {
        printf("no cuFFT: %s\n", fftgen_error());
        libraries = 1;
    }
    double seconds[2][MOST_SAMPLES];
    int count = count_or(self, 1000);
    for (int call = 0; call < 2 * count * libraries; call++) {
        double start = host_seconds();
        TRY(call % libraries ? peer_cufft.run(*cufft) : fftgen_execute(plan, &launch));
        TRY(fftgen_device_wait(self->rig->device));
        seconds[call % libraries][call / libraries % count] = host_seconds() - start;
    }
    for (int i = 0; i < libraries; i++)
        printf("%s\t%.2f microseconds\n", i ? "cufft" : fftgen_plan_schedule(plan),
               1e6 * median_of(seconds[i], count));
    return FFTGEN_OK;
}

static fftgen_status study_latency(study *self) {
    job timed;
    self->options.wisdom = NULL;
    TRY(job_start(&timed, self->rig->device, self->problem ? self->problem : "c2c f32 2048",
                  &self->options));
    fftgen_plan *plan = NULL;
    void *cufft = NULL;
    trial data;
    fftgen_status status = trial_create(&data, &self->rig->pool, &timed.problem,
                                        timed.problem.batch[0], &(check_options){0});
    if (status == FFTGEN_OK)
        status = job_plan(&timed, self->rig->device, &plan);
    if (status == FFTGEN_OK)
        status = time_calls(self, plan, &data, &cufft);
    if (cufft)
        peer_cufft.destroy(cufft);
    fftgen_plan_destroy(plan);
    trial_free(&data);
    return status;
}

static const struct {
    const char *name;
    fftgen_status (*run)(study *self);
} studies[] = {{"model", study_model},     {"budget", study_budget}, {"sample", study_sample},
               {"untuned", study_untuned}, {"plan", study_plan},     {"cold", study_cold},
               {"latency", study_latency}};

/* The index of the study, or -1. */
static int read_arguments(int argc, char **argv, study *self, const char **device) {
    for (int flag; (flag = getopt(argc, argv, "d:n:b:s:m:p:")) != -1;) {
        char *end = NULL;
        double number = optarg ? strtod(optarg, &end) : 0;
        if (flag == 'd')
            *device = optarg;
        else if (flag == 'p')
            self->problem = optarg;
        else if (!end || *end || !(number >= 0 && number < (flag == 'n' ? MOST_SAMPLES : 1e9)))
            return -1;
        else if (flag == 'n')
            self->count = (int)number;
        else if (flag == 'b')
            self->options.budget = number;
        else if (flag == 's')
            self->counter = random_bits((uint64_t)number);
        else
            self->options.batch_bytes = (int64_t)(number * 1024 * 1024);
    }
    for (size_t i = 0; i < COUNT_OF(studies) && optind == argc - 1; i++)
        if (strcmp(argv[optind], studies[i].name) == 0)
            return (int)i;
    return -1;
}

int main(int argc, char **argv) {
    study self = {.options = FFTGEN_TOOL_OPTIONS_INIT};
    self.options.wisdom = "none";
    const char *name = NULL;
    int chosen = read_arguments(argc, argv, &self, &name);
    if (chosen < 0) {
        (void)fputs("usage: tuning [-d DEVICE] [-n COUNT] [-b BUDGET] [-s SEED] [-m MIB] "
                    "[-p PROBLEM] model|budget|sample|untuned|plan|cold|latency\n",
                    stderr);
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    fftgen_device *device = NULL;
    fftgen_status status = fftgen_device_open(name, &device);
    if (status == FFTGEN_OK)
        status = fftgen_rig_open(device, &self.rig);
    if (status == FFTGEN_OK)
        status = studies[chosen].run(&self);
    if (status != FFTGEN_OK)
        (void)fprintf(stderr, "tuning: %s %s\n", text_string(&self.words), fftgen_error());
    text_free(&self.words);
    text_free(&self.drawn);
    fftgen_rig_close(self.rig);
    fftgen_device_close(device);
    return status != FFTGEN_OK;
}
