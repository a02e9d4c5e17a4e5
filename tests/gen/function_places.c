/* Where load and store functions act: their coordinates, shifts, padding and cuts, first against
 * values worked out by hand, and then under the checker with every kind and many schedules. */
#include "gen/trace/functions.h"
#include "tests/support/devices.h"
#include "tests/support/interpreter/sweep.h"
#include "tests/support/request.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_FLOATS 48
#define SOURCE(name, text)                                                                         \
    { name, text, sizeof(text) - 1 }

static const fftgen_file sources[] = {
    SOURCE("place", "return function(x, at) return at.place + 100 * size end"),
    SOURCE("index", "return function(x, at) return at.index[#shape] + 10 * at.index[1] end"),
    SOURCE("batch", "return function(x, at) return at.transform + 100 * at.batch[1] end"),
    SOURCE("one", "return function() return 1 end"),
    SOURCE("roll", "return shift(function(length, axis) return axis end)"),
    SOURCE("mix", "local w = extra.real_array(side .. '_w', size)\n"
                  "local gain = extra.real(side .. '_gain', 0.5)\n"
                  "return function(x, at)\n"
                  "  local k = at.index[1] + 2 * at.index[#shape] + at.position[1] + at.transform\n"
                  "  return x * w[at.place] * (k % 5 - 2) + where(k % 3 == 0, gain, 0)\n"
                  "end"),
    {NULL, NULL, 0}};

/* The input is `in`, followed by zeros. */
static const struct {
    const char *problem;
    float in[8];
    int count;
    float out[MOST_FLOATS];
} worked[] = {
    {"c2c f32 2x3 out-real store=place", {0}, 6, {600, 601, 602, 603, 604, 605}},
    {"c2c f32 5 out-real store=index,fftshift", {0}, 5, {33, 44, 0, 11, 22}},
    {"c2c f32 5 out-real store=index,ifftshift", {0}, 5, {22, 33, 44, 0, 11}},
    {"c2c f32 5 out-real store=fftshift,index", {0}, 5, {0, 11, 22, 33, 44}},
    {"c2c f32 2x3 out-real store=index,roll", {0}, 6, {11, 12, 10, 1, 2, 0}},
    /* A shift comes before the cut, and what lies beyond it sees the whole shape. */
    {"c2c f32 7 out-shape=2:5 out-real store=place,fftshift", {0}, 3, {706, 700, 701}},
    {"c2c f32 7 out-shape=2:5 out-real store=fftshift,place", {0}, 3, {300, 301, 302}},
    {"c2c f32 8 out-shape=2+1 out-real store=place", {0}, 3, {300, 301, 302}},
    {"c2c f32 8 out-shape=2+1 out-real store=index", {0}, 3, {0, 11, 77}},
    {"r2c f32 6 out-real store=place", {0}, 4, {400, 401, 402, 403}},
    {"c2c f32 1 batch=2x3 out-real store=batch", {0}, 6, {0, 1, 2, 103, 104, 105}},
    {"r2c f32 2 signal=4 hop=1 out-real store=batch", {0}, 6, {0, 0, 1, 1, 2, 2}},
    /* Rows lie along the batch's last dimensions, and repeat. */
    {"c2c f32 1 batch=2x3 out-real store=place:3", {0}, 6, {300, 301, 302, 300, 301, 302}},
    {"c2c f32 1 batch=2x3 out-real store=place:2x1", {0}, 6, {200, 200, 200, 201, 201, 201}},
    {"c2c f32 1 batch=2x3 out-real store=place:2x3", {0}, 6, {600, 601, 602, 603, 604, 605}},
    {"c2c f32 2 batch=3 out-real store=place:2", {0}, 6, {400, 401, 402, 403, 400, 401}},
    /* Padding stays zero: (1, 1, 0, 0), and then (0, 401, 402, 0) and (0, 200, 201, 0). */
    {"r2c f32 4 in-shape=2 load=one", {0}, 6, {2, 0, 1, -1, 0, 0}},
    {"r2c f32 4 in-shape=2 load=roll,place", {0}, 6, {803, 0, -402, -401, 1, 0}},
    {"r2c f32 4 in-shape=2 load=place,roll", {0}, 6, {401, 0, -201, -200, 1, 0}},
    /* The centre of an odd length goes to index 0. */
    {"r2c f32 5 load=ifftshift", {0, 0, 3}, 6, {3, 0, 3, 0, 3, 0}},
    {"r2c f32 5 load=fftshift", {0, 0, 0, 3}, 6, {3, 0, 3, 0, 3, 0}},
    /* The norm comes first. */
    {"c2c f32 4 norm=forward store=power", {12, 16}, 4, {25, 25, 25, 25}},
    {"c2c f32 2 store=magnitude", {3, 4, 3, 4}, 2, {10, 0}},
    {"c2c f32 2 store=decibels", {30, 40, 30, 40}, 2, {40, -300}},
    {"c2c f32 2 inverse load=fftshift store=fftshift", {1, 2, 5, 3}, 4, {4, 1, 6, 5}},
};

static fftgen_status run_worked(size_t number) {
    test_request made;
    float in[MOST_FLOATS] = {0};
    float out[MOST_FLOATS] = {0};
    fftgen_device *device = NULL;
    fftgen_plan *plan = NULL;
    memcpy(in, worked[number].in, sizeof worked[number].in);
    request_make(&made, worked[number].problem, "sm_90", NULL)->functions = sources;
    TRY(interpreter_open(&made.request, NULL, &device));
    fftgen_status status = interpreter_plan(device, 0, &plan);
    status = status ? status : fftgen_execute_host(plan, in, out);
    for (int i = 0; !status && i < worked[number].count; i++) {
        if (!(fabsf(out[i] - worked[number].out[i]) < 1e-3F))
            status = error_set(FFTGEN_WRONG_RESULT, "float %d is %g", i, out[i]);
    }
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    return status;
}

static const char *const checked[] = {
    "c2c f32 60 batch=3 load=multiply store=magnitude",
    "c2c f64 67 batch=2x3 inverse norm=ortho load=mix,ifftshift,mix:b store=mix,fftshift",
    "c2c f32 9x20 batch=2 in-shape=4+3x15 out-shape=2:7x5+6 load=roll,mix store=roll,mix",
    "c2c f32 300 batch=3 planar in-place load=multiply_complex store=fftshift,multiply",
    "c2c f32 48 batch=2 in-real in-type=i16 load=multiply_complex store=decibels",
    "r2c f32 512 batch=3 in-shape=400 load=multiply store=power",
    "r2c f64 6x45 batch=2 load=fftshift,mix store=mix,roll",
    "c2r f32 10x36 batch=2 load=mix,roll store=mix,fftshift",
    "c2c f32 6x20 batch=3x4 load=multiply_complex:4 store=fftshift,multiply:3x1",
    "dct2 f32 12x30 batch=2 load=mix store=mix,roll",
    "dst1 f64 31 batch=3 load=roll,mix store=mix",
    "dct4 f32 40 batch=3 norm=ortho load=mix,roll store=roll,mix",
    "conv f32 50 filter=9 mode=same batch=3 load=mix,roll store=mix,fftshift",
    "corr f32 300 filter=5 period=32 batch=2 in-real load=mix store=mix",
    "r2c f32 64 in-shape=50 signal=333 hop=20 pad=reflect batch=2 load=mix store=mix,power",
};

static void test_checked(void) {
    sweep tally = {0};
    for (size_t i = 0; i < COUNT_OF(checked); i++) {
        for (int seed = 0; seed < (tap_full() ? 40 : 4); seed++) {
            verify_request request = {.problem = checked[i],
                                      .arch = seed % 2 ? "tiny" : "sm_90",
                                      .schedule_seed = seed < 2 ? 0 : (uint64_t)seed,
                                      .workspace_items = seed % 2,
                                      .options = {.functions = sources, .scale = 1.5}};
            sweep_add(&tally, &request);
        }
        sweep_report(&tally, checked[i]);
    }
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *unused) {
    static const size_t chosen[] = {2, 5};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
        fftgen_plan *plan = NULL;
        problem parsed;
        options.functions = sources;
        fftgen_status status = problem_parse(checked[chosen[i]], &parsed);
        status = status ? status : fftgen_plan_create(device, checked[chosen[i]], &options, &plan);
        check_options how = {.functions = sources, .unaligned = true};
        status = status ? status : check_plan(device, plan, &parsed, &how, NULL);
        tap_ok(status, "%s, on %s", checked[chosen[i]], profile->id);
        fftgen_plan_destroy(plan);
    }
}

static void test_guards(void) {
    test_request made;
    ir_program *program;
    if (generate_program(
            request_make(&made, "c2c f32 2048 load=multiply store=magnitude", "sm_90", NULL), true,
            &program))
        tap_bail("%s", fftgen_error());
    int counts[2] = {0};
    for (int id = 0; id < program->kernels->node_count; id++) {
        const ir_node *node = program->kernels->nodes[id];
        if (node->op == IR_LOAD && node->buffer->space == SPACE_EXTRA)
            counts[node->operand[1] != NULL]++;
    }
    tap_check(counts[0] > 0 && counts[1] == 0, "an array that covers its indices has no guards");
    generate_free(program);
}

static void test_extras(void) {
    problem parsed;
    functions *traced = NULL;
    text names = {0};
    if (problem_parse(
            "r2c f64 512 in-shape=400 load=multiply,multiply:w store=mix:b,multiply_complex",
            &parsed) ||
        functions_open(&parsed, sources, &traced))
        tap_bail("%s", fftgen_error());
    for (const ir_extra *extra = functions_extras(traced); extra; extra = extra->next)
        text_printf(&names, "%s %d ", extra->name, (int)extra->count * extra->lanes);
    tap_same_text(text_string(&names),
                  "in_factor 400 w_factor 400 out_factor 514 b_w 257 b_gain 0 ",
                  "extras have their names and sizes");
    text_free(&names);
    functions_close(traced);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for (size_t i = 0; i < COUNT_OF(worked); i++)
        tap_ok(run_worked(i), "%s", worked[i].problem);
    test_guards();
    test_extras();
    test_checked();
    for_each_device(test_device, NULL);
    return tap_finish();
}
