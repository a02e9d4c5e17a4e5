/* What a device remembers of its choices, and the wisdom that it found at the first of them. */
#include "plan/choice/choice.h"

#include "format/support/sized.h"
#include "plan/choice/first_shapes.h"
#include "plan/wisdom/wisdom.h"
#include "runtime/kept.h"

#include <stdlib.h>

/* A subject is what is the same in all problems that may borrow each other's wisdom. */
typedef struct {
    pthread_mutex_t lock;
    /* For each subject with wisdom, an object that holds the schedule that each of its problems was
     * given, or null for the cost model's. A convolution's period is there too, as an array. It is
     * NULL until wisdom is first needed. */
    json_t *subjects;
    json_t *replaced; /* an array of such objects, whose schedules callers may still hold */
    json_t *groups;
} choices;

static void destroy_choices(fftgen_device *device, void *value) {
    (void)device;
    choices *self = value;
    json_decref(self->subjects);
    json_decref(self->replaced);
    json_decref(self->groups);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static fftgen_status make_choices(fftgen_device *device, const void *context, void **value) {
    (void)context;
    choices *self = malloc(sizeof *self);
    if (!self)
        return error_no_memory();
    *self = (choices){.replaced = json_array(), .groups = json_object()};
    pthread_mutex_init(&self->lock, NULL);
    if (!self->replaced || !self->groups) {
        destroy_choices(device, self);
        return error_no_memory();
    }
    *value = self;
    return FFTGEN_OK;
}

static fftgen_status choices_of(fftgen_device *device, choices **self) {
    static const kept_kind kind = {make_choices, destroy_choices};
    return device_keep(device, "", &kind, NULL, (void **)self);
}

static void print_subject(problem task, text *out) {
    task.norm = NORM_NONE;
    task.inverse = task.kind == KIND_C2R;
    problem_print_key(&task, out);
}

static fftgen_status add_subject(void *subjects, const char *words) {
    problem task;
    /* A later release may have recorded a problem that this one cannot be asked for. */
    if (problem_parse(words, &task) != FFTGEN_OK)
        return FFTGEN_OK;
    text subject = {0};
    print_subject(task, &subject);
    bool has_failed =
        subject.failed || json_object_set_new(subjects, subject.data, json_object()) != 0;
    text_free(&subject);
    return has_failed ? error_no_memory() : FFTGEN_OK;
}

static fftgen_status read_subjects(const job *wanted, json_t **subjects) {
    json_t *found = json_object();
    fftgen_status status =
        found ? wisdom_visit_problems(wanted, add_subject, found) : error_no_memory();
    if (status == FFTGEN_OK)
        *subjects = found;
    else
        json_decref(found);
    return status;
}

/* Gives the schedules of the problem's subject, or NULL if it has no wisdom. */
static fftgen_status find_schedules(choices *self, const job *wanted, json_t **schedules) {
    if (!self->subjects)
        TRY(read_subjects(wanted, &self->subjects));
    text subject = {0};
    print_subject(wanted->problem, &subject);
    *schedules = json_object_get(self->subjects, text_string(&subject));
    bool has_failed = subject.failed;
    text_free(&subject);
    return has_failed ? error_no_memory() : FFTGEN_OK;
}

static fftgen_status add_schedule(json_t *schedules, const char *words, const job *wanted) {
    text schedule = {0};
    wisdom_match match = WISDOM_ABSENT;
    fftgen_status status = wisdom_find(wanted, wanted->problem.batch[0], &schedule, &match);
    if (status == FFTGEN_OK) {
        json_t *value = match == WISDOM_ABSENT ? json_null() : json_string(schedule.data);
        if (json_object_set_new(schedules, words, value) != 0)
            status = error_no_memory();
    }
    text_free(&schedule);
    return status;
}

/* Gives the schedule that wisdom had for the problem when it was first asked. */
static fftgen_status pin_schedule(json_t *schedules, const job *wanted, const char **schedule) {
    text words = {0};
    problem_print(&wanted->problem, &words);
    fftgen_status status = words.failed ? error_no_memory() : FFTGEN_OK;
    if (status == FFTGEN_OK && !json_object_get(schedules, words.data))
        status = add_schedule(schedules, words.data, wanted);
    *schedule = json_string_value(json_object_get(schedules, text_string(&words)));
    text_free(&words);
    return status;
}

static fftgen_status choose(choices *self, const job *wanted, fftgen_kernels kernels,
                            fftgen_plan_options *options) {
    options->effort = FFTGEN_GENERAL;
    options->schedule = NULL;
    options->wisdom = "none";
    if (kernels == FFTGEN_KERNELS_GENERAL)
        return FFTGEN_OK;
    json_t *schedules = NULL;
    bool is_specialised = true;
    TRY(find_schedules(self, wanted, &schedules));
    if (schedules)
        TRY(pin_schedule(schedules, wanted, &options->schedule));
    else if (kernels == FFTGEN_KERNELS_AUTO)
        TRY(first_shapes_admit(self->groups, wanted, &is_specialised));
    if (is_specialised)
        options->effort = FFTGEN_ESTIMATE;
    return FFTGEN_OK;
}

static fftgen_status start_asking(fftgen_device *device, const char *words,
                                  const fftgen_plan_options *options, job *asked, choices **self) {
    fftgen_tool_options own = FFTGEN_TOOL_OPTIONS_INIT;
    own.functions = options->functions;
    own.warn = options->warn;
    own.context = options->context;
    TRY(job_start(asked, device, words, &own));
    return choices_of(device, self);
}

fftgen_status fftgen_plan_choose(fftgen_device *device, const char *words, fftgen_kernels wanted,
                                 fftgen_plan_options *options) {
    if ((unsigned)wanted > FFTGEN_KERNELS_GENERAL)
        return error_set(FFTGEN_INVALID, "there is no kind of kernels %d", (int)wanted);
    fftgen_plan_options chosen = FFTGEN_PLAN_OPTIONS_INIT;
    TRY(sized_copy(&chosen, options, SIZED_PLAN_OPTIONS));
    job asked;
    choices *self = NULL;
    TRY(start_asking(device, words, &chosen, &asked, &self));
    pthread_mutex_lock(&self->lock);
    fftgen_status status = choose(self, &asked, wanted, &chosen);
    pthread_mutex_unlock(&self->lock);
    return status == FFTGEN_OK ? sized_copy(options, &chosen, SIZED_PLAN_OPTIONS) : status;
}

static fftgen_status add_period(json_t *schedules, const char *key, const job *wanted) {
    int64_t period[PROBLEM_DIMS];
    TRY(wisdom_find_period(wanted, period));
    json_t *lengths = json_array();
    bool has_failed = false;
    for (int axis = 0; axis < wanted->problem.rank; axis++)
        has_failed = has_failed || json_array_append_new(lengths, json_integer(period[axis])) != 0;
    has_failed = has_failed || json_object_set(schedules, key, lengths) != 0;
    json_decref(lengths);
    return has_failed ? error_no_memory() : FFTGEN_OK;
}

/* Gives the period that wisdom had for the problem when it was first asked. */
static fftgen_status pin_period(choices *self, const job *wanted, int64_t *period) {
    json_t *schedules = NULL;
    TRY(find_schedules(self, wanted, &schedules));
    text key = {0};
    text_printf(&key, "the period of ");
    problem_print(&wanted->problem, &key);
    fftgen_status status = key.failed ? error_no_memory() : FFTGEN_OK;
    if (status == FFTGEN_OK && schedules && !json_object_get(schedules, key.data))
        status = add_period(schedules, key.data, wanted);
    const json_t *lengths = json_object_get(schedules, text_string(&key));
    for (int axis = 0; axis < wanted->problem.rank; axis++)
        period[axis] = lengths ? json_integer_value(json_array_get(lengths, (size_t)axis))
                               : wanted->problem.filter.period[axis];
    text_free(&key);
    return status;
}

fftgen_status fftgen_plan_choose_period(fftgen_device *device, const char *words,
                                        const fftgen_plan_options *options, int64_t *period) {
    fftgen_plan_options given = FFTGEN_PLAN_OPTIONS_INIT;
    if (options)
        TRY(sized_copy(&given, options, SIZED_PLAN_OPTIONS));
    job asked;
    choices *self = NULL;
    TRY(start_asking(device, words, &given, &asked, &self));
    if (!problem_is_convolution(&asked.problem))
        return error_set(FFTGEN_INVALID, "only conv and corr have a period");
    if (!period)
        return error_set(FFTGEN_INVALID, "there is no place for the period");
    pthread_mutex_lock(&self->lock);
    fftgen_status status = pin_period(self, &asked, period);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static fftgen_status renew_subject(choices *self, const job *tuned) {
    /* The choices follow the user's own wisdom, wherever the tuning was recorded. */
    job usual = *tuned;
    usual.options = (fftgen_tool_options)FFTGEN_TOOL_OPTIONS_INIT;
    json_t *present = NULL;
    TRY(read_subjects(&usual, &present));
    text subject = {0};
    print_subject(tuned->problem, &subject);
    json_t *before = json_object_get(self->subjects, text_string(&subject));
    json_t *after = json_object_get(present, text_string(&subject));
    bool has_failed = subject.failed ||
                      (before && json_array_append(self->replaced, before) != 0) ||
                      (after && json_object_set(self->subjects, subject.data, after) != 0);
    text_free(&subject);
    json_decref(present);
    return has_failed ? error_no_memory() : FFTGEN_OK;
}

fftgen_status choice_follow_tuning(fftgen_device *device, const job *tuned) {
    choices *self = NULL;
    TRY(choices_of(device, &self));
    pthread_mutex_lock(&self->lock);
    fftgen_status status = self->subjects ? renew_subject(self, tuned) : FFTGEN_OK;
    pthread_mutex_unlock(&self->lock);
    return status;
}
