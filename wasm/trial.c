/* The actions that check. The host runs the transform, since WebGPU answers only by promises, and
 * the input, the reference and the bound are those of `fftgen check`. */
#include "wasm/entry.h"

#include "check/trial.h"
#include "format/support/numbers.h"

#include <stdlib.h>
#include <string.h>

#define MOST_EXTRAS 32
#define MOST_POINTS (INT64_C(1) << 15) /* in one trial, unless one item has more */
#define MOST_SPAN (INT64_C(1) << 30)

/* A side's planes, which have the same span. */
typedef struct {
    char *storage[2];
    void *planes[2]; /* at index 0 */
} host_side;

static struct {
    problem bound;
    operands operands;
    host_side in;
    host_side out;
    int count;
    int64_t points_transformed;
    reference_sums sums;
} trials;

static fftgen_status read_extras(json_t *numbers, fftgen_extra *extras, size_t *count) {
    if (json_object_size(numbers) > MOST_EXTRAS)
        return error_set(FFTGEN_INVALID, "there are over %d extras", MOST_EXTRAS);
    const char *name;
    json_t *number;
    json_object_foreach(numbers, name, number) {
        extras[(*count)++] = (fftgen_extra){
            .name = name, .integer = json_integer_value(number), .real = json_number_value(number)};
    }
    return FFTGEN_OK;
}

static fftgen_status make_side(const problem_side *side, host_side *made, json_t *regions) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(&trials.bound, side, &first, &end);
    if (end - first > MOST_SPAN)
        return error_set(FFTGEN_UNSUPPORTED, "an array of over 1 GiB cannot be checked here");
    for (int plane = 0; plane < problem_planes(&trials.bound, side); plane++) {
        free(made->storage[plane]);
        made->storage[plane] = calloc((size_t)(end - first) + 1, 1);
        if (!made->storage[plane])
            return error_no_memory();
        made->planes[plane] = made->storage[plane] - first;
        TRY(push(regions, wasm_region(made->storage[plane], (size_t)(end - first))));
    }
    return FFTGEN_OK;
}

static bool is_real_extra(const char *name) {
    const functions *traced = trials.operands.functions;
    for (const ir_extra *each = traced ? functions_extras(traced) : NULL; each; each = each->next) {
        if (strcmp(each->name, name) == 0)
            return each->kind == IR_EXTRA_REAL;
    }
    return false;
}

static fftgen_status list_extras(json_t *extras) {
    const operands *with = &trials.operands;
    for (size_t i = 0; i < with->extra_count; i++) {
        const fftgen_extra *each = &with->extras[i];
        if (i < with->buffer_count)
            TRY(put(extras, each->name,
                    wasm_region(each->buffer.handle, (size_t)each->buffer.bytes)));
        else
            TRY(put(extras, each->name,
                    is_real_extra(each->name) ? json_real(each->real)
                                              : json_integer(each->integer)));
    }
    return FFTGEN_OK;
}

static int64_t points_of(const problem *bound) {
    return reference_transforms(bound) * reference_points(bound);
}

/* WebAssembly has long double only in software, so a large batch is cut to its first items. */
static fftgen_status bind_first_items(const problem *parsed, const check_options *options) {
    TRY(problem_bind(parsed, 1, options->extras, options->extra_count, &trials.bound));
    int64_t count = least(parsed->batch[0], greatest(MOST_POINTS / points_of(&trials.bound), 1));
    if (count == 0)
        return error_set(FFTGEN_INVALID, "there is nothing to run in batch=0");
    return problem_bind(parsed, count, options->extras, options->extra_count, &trials.bound);
}

fftgen_status wasm_start_trial(const json_t *request, const fftgen_tool_options *options,
                               json_t *answer) {
    fftgen_extra extras[MOST_EXTRAS];
    check_options given = {
        .seed = (uint64_t)trials.count++, .extras = extras, .functions = options->functions};
    TRY(read_extras(json_object_get(request, "extras"), extras, &given.extra_count));
    problem parsed;
    TRY(problem_parse(wasm_listed(request, "problems", 0), &parsed));
    TRY(bind_first_items(&parsed, &given));
    operands_free(&trials.operands);
    TRY(operands_create(&trials.operands, &trials.bound, &given));
    if (json_object_update_new(answer, json_pack("{sI s{} s[] s[]}", "batch",
                                                 (json_int_t)trials.bound.batch[0], "extras", "in",
                                                 "out")) != 0)
        return error_no_memory();
    TRY(make_side(&trials.bound.in, &trials.in, json_object_get(answer, "in")));
    TRY(make_side(&trials.bound.out, &trials.out, json_object_get(answer, "out")));
    reference_fill(&trials.bound, given.seed, false, trials.in.planes);
    return list_extras(json_object_get(answer, "extras"));
}

/* JSON has no NaN. */
static json_t *figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

fftgen_status wasm_judge_trial(const json_t *request, const fftgen_tool_options *options,
                               json_t *answer) {
    (void)request, (void)options;
    expectation expected;
    fftgen_status status =
        reference_transform(&trials.bound, trials.in.planes, 1, &trials.operands, &expected);
    if (status == FFTGEN_OK)
        status = reference_compare(&trials.bound, trials.out.planes, &expected, &trials.sums);
    expectation_free(&expected);
    TRY(status);
    check_result result;
    status = trial_judge(&trials.bound, &trials.sums, &result);
    if (status != FFTGEN_WRONG_RESULT)
        TRY(status);
    trials.points_transformed += points_of(&trials.bound);
    bool wants_more = result.points < POOLED_POINTS && trials.count < MOST_TRIALS &&
                      trials.points_transformed < MOST_POINTS_TRANSFORMED;
    TRY(put(answer, "error", figure(result.error)));
    TRY(put(answer, "bound", figure(result.bound)));
    return put(answer, "wants_more", json_boolean(wants_more));
}
