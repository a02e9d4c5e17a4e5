/* The verdict on a plan: trials until enough points are pooled, and then the error bound. */
#include "check/check.h"

#include "check/stored.h"
#include "check/trial.h"

#include <math.h>

#define MOST_POOLING_SPAN (INT64_C(16) << 20)

fftgen_status trial_run(trial *self, const fftgen_plan *plan, reference_sums *sums) {
    fftgen_launch launch;
    TRY(trial_reset(self, plan, &launch));
    TRY(fftgen_execute(plan, &launch));
    return trial_inspect(self, false, sums);
}

/* Appends a number in the C locale. */
static const char *figure(text *out, double value) {
    text_real(out, value, 3);
    return text_string(out);
}

fftgen_status trial_judge(const problem *bound, const reference_sums *sums, check_result *result) {
    *result = (check_result){reference_error(sums), reference_bound(bound, sums), sums->points};
    if (sums->points == 0 && sums->undefined > 0)
        return error_set(FFTGEN_UNSUPPORTED, "the store functions are not finite on random input");
    if (result->error <= result->bound)
        return FFTGEN_OK;
    if (isnan(result->error))
        return error_set(FFTGEN_WRONG_RESULT, "the output holds NaN");
    text error = {0};
    text most = {0};
    error_record("the relative error is %s, over the bound of %s", figure(&error, result->error),
                 figure(&most, result->bound));
    text_free(&error);
    text_free(&most);
    return FFTGEN_WRONG_RESULT;
}

static bool is_compact(const problem *bound, const problem_side *side) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(bound, side, &first, &end);
    return end - first <= MOST_POOLING_SPAN;
}

/* The outermost count for a further trial: all that is missing, if the layout has room for it. */
static int64_t pooling_count(const trial *first, const problem *parsed, int64_t missing) {
    const check_options *options = &first->options;
    problem larger;
    if (options->in_plane_distance || options->out_plane_distance ||
        problem_bind(parsed, missing, options->extras, options->extra_count, &larger) !=
            FFTGEN_OK ||
        !is_compact(&larger, &larger.in) || !is_compact(&larger, &larger.out))
        return first->bound.batch[0];
    return missing;
}

/* How many items it takes to pool enough points. */
static int64_t items_wanted(const problem *bound) {
    problem one = *bound;
    one.batch[0] = 1;
    int64_t outputs = stored_count(&one, &one.out);
    if (outputs == 0 || bound->batch[0] == 0)
        return 0;
    int64_t wanted = (POOLED_POINTS + outputs - 1) / outputs;
    int64_t most = MOST_POINTS_TRANSFORMED / (reference_transforms(&one) * reference_points(&one));
    return wanted < most ? wanted : most;
}

static fftgen_status run_further(trial *first, const problem *parsed, const fftgen_plan *plan,
                                 reference_sums *sums) {
    int64_t missing = items_wanted(&first->bound) - first->bound.batch[0];
    check_options options = first->options;
    fftgen_status status = FFTGEN_OK;
    for (int round = 0; round < MOST_TRIALS && missing > 0 && status == FFTGEN_OK; round++) {
        int64_t count = pooling_count(first, parsed, missing);
        options.seed = random_bits(options.seed);
        first->is_loaded = false;
        trial further;
        status = trial_create(&further, first->pool, parsed, count, &options);
        if (status == FFTGEN_OK)
            status = trial_run(&further, plan, sums);
        trial_free(&further);
        missing -= count;
    }
    return status;
}

fftgen_status trial_check(trial *self, const problem *parsed, const fftgen_plan *plan,
                          check_result *result) {
    reference_sums sums = {0};
    *result = (check_result){NAN, reference_bound(&self->bound, &sums), 0};
    TRY(trial_run(self, plan, &sums));
    TRY(run_further(self, parsed, plan, &sums));
    return trial_judge(&self->bound, &sums, result);
}

fftgen_status check_plan(fftgen_device *device, const fftgen_plan *plan, const problem *parsed,
                         const check_options *options, check_result *result) {
    buffer_pool pool = {.device = device};
    const check_options defaults = {0};
    check_result found = {NAN, 0, 0};
    trial first;
    fftgen_status status =
        trial_create(&first, &pool, parsed, parsed->batch[0], options ? options : &defaults);
    if (status == FFTGEN_OK)
        status = trial_check(&first, parsed, plan, &found);
    if (result)
        *result = found;
    trial_free(&first);
    pool_free(&pool);
    return status;
}
