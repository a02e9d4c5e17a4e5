/* From a request to programs and bundles. */
#include "gen/request.h"

#include "gen/lua/script.h"
#include "gen/manifest.h"
#include "gen/print/print.h"

#include <inttypes.h>
#include <string.h>

/* A function that shifts an axis changes which arrays can hold the scratch. */
static fftgen_status find_shifts(const generate_request *request, int64_t shifts[2][PROBLEM_DIMS]) {
    functions *traced = NULL;
    TRY(functions_open(request->problem, request->functions, &traced));
    for (int axis = 0; axis < request->problem->rank; axis++) {
        shifts[SIDE_INPUT][axis] = functions_shift(traced, FUNCTIONS_LOAD, axis);
        shifts[SIDE_OUTPUT][axis] = functions_shift(traced, FUNCTIONS_STORE, axis);
    }
    functions_close(traced);
    return FFTGEN_OK;
}

fftgen_status request_check_device(const generate_request *request) {
    const fftgen_profile *profile = request->profile;
    const target_spec *target = target_of(profile->target);
    if (problem_needs_f64(request->problem) && !target->has_f64)
        return error_set(FFTGEN_UNSUPPORTED, "%s has no f64: use f32, or another target",
                         target->title);
    if (problem_needs_f64(request->problem) && !profile->f64)
        return error_set(FFTGEN_UNSUPPORTED, "%s has no f64", profile->name);
    if (profile->threads < 1 || profile->shared_bytes < 0)
        return error_set(FFTGEN_INVALID, "the profile of %s allows no threads", profile->name);
    return FFTGEN_OK;
}

fftgen_status request_setting(const generate_request *request, setting *where) {
    TRY(request_check_device(request));
    int64_t shifts[2][PROBLEM_DIMS] = {{0}};
    TRY(find_shifts(request, shifts));
    setting_of(request->problem, shifts, request->profile, where);
    for (int axis = 0; axis < request->problem->rank; axis++) {
        int64_t length = where->axes.axis[axis].length;
        if (length > PROBLEM_LONGEST)
            return error_set(
                FFTGEN_UNSUPPORTED,
                "it takes a Fourier transform of %" PRId64 " points, which is over 2^30", length);
    }
    return FFTGEN_OK;
}

fftgen_status request_schedule(const generate_request *request, scheduled *self) {
    self->request = request;
    TRY(request_setting(request, &self->where));
    if (request->schedule) {
        fftgen_status status = schedule_parse(request->schedule, &self->plan);
        status = status ? status : fit_schedule(&self->where, &self->plan, &self->trips);
        return status
                   ? error_set(status, "schedule '%.200s': %s", request->schedule, fftgen_error())
                   : FFTGEN_OK;
    }
    ranked choice;
    TRY(plan_search(&self->where, &(ranking){&choice, 0, 1}));
    self->plan = choice.plan;
    self->trips = choice.trips;
    return FFTGEN_OK;
}

fftgen_status generate_schedule(const generate_request *request, text *out) {
    scheduled self;
    TRY(request_schedule(request, &self));
    schedule_print(&self.plan, out);
    return out->failed ? error_no_memory() : FFTGEN_OK;
}

/* Moves the text into the program's arena. */
static fftgen_status keep(ir_program *program, text *content, const char **kept) {
    *kept = content->failed ? NULL : arena_string(program->arena, text_string(content));
    text_free(content);
    return *kept ? FFTGEN_OK : error_no_memory();
}

/* The problem's first words, and a hash of the whole if there are more. */
static void print_stem(const problem *task, text *out) {
    text key = {0};
    problem_print_key(task, &key);
    const char *words = text_string(&key);
    size_t start = out->length;
    size_t plain = 0;
    for (int word = 0; word < 3; word++)
        plain += (word > 0) + strcspn(words + plain + (word > 0 && words[plain]), " ");
    if (key.failed || strcmp(words + plain, " inverse") == 0)
        plain = key.length;
    text_append(out, words, plain);
    if (plain < key.length)
        text_printf(out, "_%08" PRIx32,
                    (uint32_t)(hash_bytes(HASH_START, words, key.length) >> 32));
    for (size_t i = start; !out->failed && i < out->length; i++)
        out->data[i] = out->data[i] == ' ' || out->data[i] == ',' ? '_' : out->data[i];
    out->failed |= key.failed;
    text_free(&key);
}

static fftgen_status name_kernels(ir_program *program, size_t variant) {
    int counts[2] = {0};
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        counts[kernel->is_setup]++;
    int numbers[2] = {0};
    for (ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        text name = {0};
        print_stem(&program->problem, &name);
        text_printf(&name, "%s", program->when ? "_aligned" : "");
        if (variant > 0)
            text_printf(&name, "_variant%zu", variant + 1);
        if (kernel->is_setup || counts[0] > 1)
            text_printf(&name, "_%s%d", kernel->is_setup ? "setup" : "part",
                        ++numbers[kernel->is_setup]);
        TRY(keep(program, &name, &kernel->name));
    }
    return FFTGEN_OK;
}

static fftgen_status fill_program(scheduled *self, bool aligned, size_t variant,
                                  ir_program *program) {
    const problem *task = self->where.task;
    expansion expanded;
    TRY(expand_schedule(&self->where.axes, &self->plan, &expanded));
    text words = {0};
    schedule_print(&self->plan, &words);
    TRY(keep(program, &words, &program->schedule));
    script run = {.where = &self->where,
                  .expanded = &expanded,
                  .templates = self->request->templates,
                  .sources = self->request->functions,
                  .aligned = aligned,
                  .program = program};
    TRY(script_run(&run));
    if (run.moves_pairs[0])
        text_printf(&words, "in_address %% %d == 0", 2 * scalar_bytes(task->in.type));
    if (run.moves_pairs[1])
        text_printf(&words, "%sout_address %% %d == 0", run.moves_pairs[0] ? " && " : "",
                    2 * scalar_bytes(task->out.type));
    if (run.moves_pairs[0] || run.moves_pairs[1])
        TRY(keep(program, &words, &program->when));
    return name_kernels(program, variant);
}

fftgen_status program_create(const problem *task, ir_program **program) {
    arena *memory = arena_create();
    *program = memory ? arena_zeroed(memory, sizeof **program) : NULL;
    if (!*program) {
        arena_destroy(memory);
        return error_no_memory();
    }
    **program = (ir_program){.arena = memory, .problem = *task};
    return FFTGEN_OK;
}

fftgen_status program_keep_if(fftgen_status status, ir_program **program) {
    if (status) {
        generate_free(*program);
        *program = NULL;
    }
    return status;
}

fftgen_status request_program(scheduled *self, bool aligned, size_t variant, ir_program **program) {
    TRY(program_create(self->where.task, program));
    return program_keep_if(fill_program(self, aligned, variant, *program), program);
}

fftgen_status generate_program(const generate_request *request, bool aligned,
                               ir_program **program) {
    scheduled self;
    *program = NULL;
    TRY(request_schedule(request, &self));
    return request_program(&self, aligned, 0, program);
}

void generate_free(ir_program *program) {
    if (program)
        arena_destroy(program->arena);
}

fftgen_status generate_bundle(const generate_request *request, fftgen_bundle *bundle) {
    scheduled self;
    plan_kin kin;
    TRY(request_schedule(request, &self));
    TRY(bundle_find_kin(bundle, request->problem, request->profile->target, &kin));
    /* A program that asks for alignment is followed by one that does not. */
    for (bool aligned = true;; aligned = false) {
        ir_program *program;
        TRY(request_program(&self, aligned, kin.variant_count, &program));
        fftgen_status status = bundle_add_program(bundle, program, request->profile);
        bool serves_all = !program->when;
        generate_free(program);
        if (status || serves_all || !aligned || request->only_aligned)
            return status;
    }
}

void generate_copy_kernel(fftgen_target target, int threads, text *out) {
    const char *rest = dialect_of(target).copy_kernel;
    for (const char *mark; (mark = strstr(rest, "$t")); rest = mark + strlen("$t"))
        text_printf(out, "%.*s%d", (int)(mark - rest), rest, threads);
    text_printf(out, "%s", rest);
}
