/* NaN or infinity in one transform leaves every bit of the others as it was, in random problems of
 * every kind: on the interpreter with random schedules, and on each device. */
#include "check/reference.h"
#include "format/device/profile.h"
#include "tests/support/interpreter/device.h"
#include "tests/support/random_problem.h"
#include "tests/support/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned char *memory;
    void *planes[2];
} host_side;

typedef struct {
    problem bound;
    operands with;
    host_side in;
    host_side clean;
    host_side spoilt;
    bool *is_reached; /* for each transform, whether it reads the bad number */
} experiment;

static void *allocate(int64_t count) {
    void *memory = calloc((size_t)count + 1, 1);
    if (!memory)
        tap_bail("out of memory");
    return memory;
}

static host_side allocate_side(const problem *bound, const problem_side *side) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(bound, side, &first, &end);
    unsigned char *memory = allocate(problem_planes(bound, side) * (end - first));
    return (host_side){memory, {memory - first, bound->planar ? memory - 2 * first + end : NULL}};
}

/* Spoils one input element, which frames and zero strides may share among transforms. */
static void spoil(experiment *self, uint64_t seed) {
    const problem *bound = &self->bound;
    int64_t count = stored_count(bound, &bound->in);
    int64_t each = count / reference_transforms(bound);
    cursor place;
    cursor_start(&place, bound, &bound->in, (int64_t)(random_bits(seed) % (uint64_t)count));
    int64_t offset = place.beyond ? 0 : place.offset;
    int64_t index = bound->in.is_complex && !bound->planar ? 2 * offset : offset;
    if (seed % 2 && bound->in.type == TYPE_F32)
        ((float *)self->in.planes[0])[index] = INFINITY;
    else
        scalar_write(bound->in.type, self->in.planes[0], index, NAN);
    cursor_start(&place, bound, &bound->in, 0);
    for (int64_t i = 0; i < count; i++, cursor_next(&place))
        self->is_reached[i / each] |= !place.beyond && place.offset == offset;
}

/* The transforms of one sum count as one. */
static void merge_summed(experiment *self) {
    int64_t terms = self->bound.batch[self->bound.batch_rank - 1];
    for (int64_t i = 0; i < reference_transforms(&self->bound); i++) {
        bool is_reached = self->is_reached[i];
        self->is_reached[i] = false;
        self->is_reached[i / terms] |= is_reached;
    }
}

static fftgen_status compare(const experiment *self) {
    const problem *bound = &self->bound;
    int64_t count = stored_count(bound, &bound->out);
    int64_t terms = bound->sum == SUM_NONE ? 1 : bound->batch[bound->batch_rank - 1];
    int64_t each = count / (reference_transforms(bound) / terms);
    cursor place;
    cursor_start(&place, bound, &bound->out, 0);
    for (int64_t i = 0; i < count; i++, cursor_next(&place)) {
        exact before = stored_read(bound, &bound->out, self->clean.planes, place.offset);
        exact after = stored_read(bound, &bound->out, self->spoilt.planes, place.offset);
        if (!self->is_reached[i / each] && (before.re != after.re || before.im != after.im))
            return error_set(FFTGEN_WRONG_RESULT, "point %lld of transform %lld has changed",
                             (long long)(i % each), (long long)(i / each));
    }
    return FFTGEN_OK;
}

static fftgen_status run_twice(experiment *self, const fftgen_plan *plan, const random_case *made) {
    const problem *bound = &self->bound;
    TRY(problem_bind(&made->problem, FFTGEN_PLANNED_BATCH, made->extras, made->options.extra_count,
                     &self->bound));
    TRY(operands_create(&self->with, bound, &made->options));
    self->in = allocate_side(bound, &bound->in);
    self->clean = allocate_side(bound, &bound->out);
    self->spoilt = allocate_side(bound, &bound->out);
    self->is_reached = allocate(reference_transforms(bound));
    reference_fill(bound, made->options.seed, false, self->in.planes);
    TRY(fftgen_execute_host_with(plan, self->in.planes[0], self->clean.planes[0], self->with.extras,
                                 self->with.extra_count));
    spoil(self, made->options.seed);
    if (bound->sum != SUM_NONE)
        merge_summed(self);
    TRY(fftgen_execute_host_with(plan, self->in.planes[0], self->spoilt.planes[0],
                                 self->with.extras, self->with.extra_count));
    return compare(self);
}

static fftgen_status isolates(const fftgen_plan *plan, const random_case *made) {
    experiment self = {.is_reached = NULL};
    fftgen_status status = run_twice(&self, plan, made);
    operands_free(&self.with);
    free(self.in.memory);
    free(self.clean.memory);
    free(self.spoilt.memory);
    free(self.is_reached);
    return status;
}

/* Draws until the problem has several transforms, and an input that can hold a NaN. */
static void draw(uint64_t seed, const random_limits *limits, random_case *made) {
    do {
        random_problem_make(seed, limits, made);
        seed = random_bits(seed);
    } while (made->problem.batch[0] < 2 || scalar_roundoff(made->problem.in.type) == 0);
}

static fftgen_status interpret(const random_case *made, const char *arch, text *schedule) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(profile_find(arch, FFTGEN_CUDA, &profile));
    generate_request request = {.problem = &made->problem, .profile = &profile};
    TRY(generate_random_schedule(&request, made->options.seed, schedule));
    request.schedule = text_string(schedule);
    fftgen_device *device = NULL;
    fftgen_plan *plan = NULL;
    TRY(interpreter_open(&request, NULL, &device));
    fftgen_status status = interpreter_plan(device, 0, &plan);
    if (status == FFTGEN_OK)
        status = isolates(plan, made);
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    return status;
}

static void test_interpreter(void) {
    for (uint64_t seed = 0; seed < (tap_full() ? 2000 : 60); seed++) {
        random_case made;
        text schedule = {0};
        const char *arch = seed % 2 ? "tiny" : "sm_90";
        draw(seed, &(random_limits){.points = 200, .f64 = true, .fused = true, .functions = true},
             &made);
        if (tap_in_shard(seed) &&
            !tap_ok(interpret(&made, arch, &schedule), "interpreter, %s: %s", arch, made.text))
            tap_note("schedule: %s", text_string(&schedule));
        text_free(&schedule);
    }
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)context;
    random_limits limits = {.points = profile->is_gpu ? 5000 : 30,
                            .f64 = profile->f64,
                            .fused = true,
                            .functions = true};
    for (uint64_t seed = 0; seed < (tap_full() ? 100 : profile->is_gpu ? 16 : 2); seed++) {
        if (!tap_in_shard(seed))
            continue;
        random_case made;
        draw(seed + 1000 * (1 + (uint64_t)profile->target), &limits, &made);
        fftgen_plan *plan = NULL;
        fftgen_status status = verdict_plan(device, made.text, NULL, 0, &plan);
        tap_ok(status ? status : isolates(plan, &made), "%s: %s", profile->id, made.text);
        fftgen_plan_destroy(plan);
    }
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    /* A run for chosen devices is after their results alone. */
    if (!getenv("FFTGEN_TEST_DEVICES"))
        test_interpreter();
    for_each_device(test_device, NULL);
    return tap_finish();
}
