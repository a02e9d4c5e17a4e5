/* Which problems can be device functions, and the programs of their two directions. */
#include "gen/device_function.h"

#include "gen/device_schedule.h"
#include "gen/lua/script.h"
#include "gen/print/print.h"
#include "gen/request.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_NAME 63
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The first word of the canonical text, past the shape, that a device function has no use for. */
static const char *foreign_word(const char *words) {
    int number = 0;
    for (const char *at = words; at; at = strchr(at, ' '), number++) {
        at += number > 0;
        if (number > 2 && strncmp(at, "batch=", 6) != 0 && strncmp(at, "norm=", 5) != 0)
            return at;
    }
    return NULL;
}

static fftgen_status check_problem(const problem *task) {
    bool is_fourier = task->kind == KIND_C2C || task->kind == KIND_R2C || task->kind == KIND_C2R;
    if (!is_fourier || task->precision != problem_arithmetic(task))
        return error_set(FFTGEN_UNSUPPORTED, "a device function is c2c, r2c or c2r, in f32 or f64");
    if (task->inverse && task->kind != KIND_C2R)
        return error_set(FFTGEN_INVALID, "a device function has both directions: drop 'inverse'");
    if (task->batch_rank > 1 || task->batch[0] < 1)
        return error_set(FFTGEN_INVALID,
                         "a device function's batch is one number: the transforms in a block");
    text words = {0};
    problem_print(task, &words);
    const char *word = foreign_word(text_string(&words));
    fftgen_status status = words.failed ? error_no_memory() : FFTGEN_OK;
    if (word)
        status =
            error_set(FFTGEN_INVALID,
                      "'%.*s' does not apply to a device function: its caller loads and stores",
                      (int)strcspn(word, " "), word);
    text_free(&words);
    return status;
}

/* One transform's share of a block, on a device that cannot join passes. */
static fftgen_status share_of(const generate_request *request, fftgen_profile *share) {
    const fftgen_profile *whole = request->profile;
    int64_t transforms = request->problem->batch[0];
    if (transforms > whole->threads)
        return error_set(FFTGEN_UNSUPPORTED,
                         "a block of %s has too few threads for %" PRId64 " transforms",
                         whole->name, transforms);
    *share = *whole;
    share->threads = (int32_t)(whole->threads / transforms);
    share->shared_bytes = whole->shared_bytes / transforms / 16 * 16;
    share->cluster = 1;
    share->progress = 0;
    if (transforms > 1)
        snprintf(share->name, sizeof share->name, "%.80s for each of %" PRId64 " transforms",
                 whole->name, transforms);
    return FFTGEN_OK;
}

/* One direction of one transform. The setting borrows the problem and the profile. */
typedef struct {
    problem single;
    fftgen_profile share;
    setting where;
    schedule plan;
} direction;

static fftgen_status start_direction(const generate_request *request, bool is_inverse,
                                     direction *self) {
    const problem *task = request->problem;
    const char *real_kind = is_inverse ? "c2r" : "r2c";
    text words = {0};
    text_printf(&words, "%s %s ", task->kind == KIND_C2C ? "c2c" : real_kind,
                scalar_name(task->precision));
    for (int axis = 0; axis < task->rank; axis++)
        text_printf(&words, "%s%" PRId64, axis ? "x" : "", task->shape[axis]);
    fftgen_status status =
        words.failed ? error_no_memory() : problem_parse(text_string(&words), &self->single);
    text_free(&words);
    TRY(status);
    TRY(share_of(request, &self->share));
    return request_setting(&(generate_request){.problem = &self->single, .profile = &self->share},
                           &self->where);
}

static fftgen_status build(const generate_request *request, direction *self, ir_program **program) {
    expansion expanded;
    TRY(expand_schedule(&self->where.axes, &self->plan, &expanded));
    TRY(program_create(request->problem, program));
    text words = {0};
    schedule_print(&self->plan, &words);
    const char *kept = words.failed ? NULL : arena_string((*program)->arena, text_string(&words));
    text_free(&words);
    if (!kept)
        return error_no_memory();
    (*program)->schedule = kept;
    return script_run(&(script){.where = &self->where,
                                .expanded = &expanded,
                                .entry = "device_function",
                                .templates = request->templates,
                                .program = *program});
}

/* A schedule that is given is that of the problem as it is written. One that is chosen is chosen
 * for r2c, so that r2c and c2r come to the same functions. */
static fftgen_status build_both(const generate_request *request, ir_program *programs[2]) {
    bool starts_inverse = request->problem->kind == KIND_C2R && request->schedule;
    direction first;
    direction second;
    TRY(start_direction(request, starts_inverse, &first));
    TRY(device_schedule_find(request->schedule, &first.where, &first.plan));
    TRY(build(request, &first, &programs[starts_inverse]));
    if (request->problem->kind == KIND_C2C)
        return FFTGEN_OK;
    TRY(start_direction(request, !starts_inverse, &second));
    device_schedule_mirror(&first.plan, &second.plan);
    return build(request, &second, &programs[!starts_inverse]);
}

fftgen_status device_function_programs(const generate_request *request, ir_program *programs[2]) {
    programs[0] = NULL;
    programs[1] = NULL;
    TRY(check_problem(request->problem));
    fftgen_status status = build_both(request, programs);
    return program_keep_if(program_keep_if(status, &programs[0]), &programs[1]);
}

fftgen_status generate_device_function(const generate_request *request, const char *name,
                                       text *source) {
    name = name ? name : "fft";
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_")] ||
        strlen(name) > LONGEST_NAME)
        return error_set(FFTGEN_INVALID,
                         "a device function's name is a letter, then up to %d letters, digits or _",
                         LONGEST_NAME - 1);
    ir_program *programs[2];
    TRY(device_function_programs(request, programs));
    fftgen_status status = print_device_function(programs, request->profile, name, source);
    generate_free(programs[0]);
    generate_free(programs[1]);
    return status;
}

const char *device_function_extension(fftgen_target target) {
    return target_of(target)->function_extension;
}
