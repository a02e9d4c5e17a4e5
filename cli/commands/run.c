/* fftgen run. The batch goes through the device in rounds: each is copied from the input file into
 * the problem's own layout and type, transformed, and copied into the output file. */
#include "cli/arrays/npy.h"
#include "cli/commands.h"
#include "cli/run/extras.h"
#include "cli/run/infer.h"
#include "cli/run/losses.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "format/support/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ROUND_BYTES (INT64_C(128) << 20)

typedef struct {
    const arguments *given;
    npy_file input;
    npy_file filter; /* or the spectrum */
    npy_file output;
    void *row_major_input; /* a copy, if one is needed */
    fftgen_bundle *bundle;
    fftgen_device *device;
    fftgen_profile profile;
    run_request asked;
    fitting found;
    task round; /* the problem, with the batch of one round */
    fftgen_plan *plan;
    void *memory[2]; /* for one round's input and output */
    extra_list extras;
} run_state;

static fftgen_status read_axes(const char *list, run_request *self) {
    int rank = self->input.rank;
    for (const char *at = list; at; at = *at ? at + 1 : NULL) {
        char *end = NULL;
        long axis = strtol(at, &end, 10);
        if (end == at || (*end && *end != ',') || self->axis_count == MOST_AXES)
            return error_set(FFTGEN_INVALID, "--axes needs up to %d numbers such as 0,-1, not '%s'",
                             MOST_AXES, list);
        if (axis < -rank || axis >= rank)
            return error_set(FFTGEN_INVALID, "there is no axis %ld: the input has %d", axis, rank);
        axis += axis < 0 ? rank : 0;
        for (int i = 0; i < self->axis_count; i++) {
            if (self->axes[i] == axis)
                return error_set(FFTGEN_INVALID, "--axes names axis %ld twice", axis);
        }
        self->axes[self->axis_count++] = (int)axis;
        at = end;
    }
    return FFTGEN_OK;
}

static fftgen_status read_words(const arguments *given, word_set *words) {
    char typed[FFTGEN_PROBLEM_BYTES];
    arguments_problem(given, given->operands, given->operand_count - 2, typed);
    return word_set_parse(typed, words);
}

static fftgen_status read_request(run_state *self) {
    const arguments *given = self->given;
    run_request *asked = &self->asked;
    asked->has_text = given->operand_count > 2;
    asked->has_bundle = given->flags[FLAG_BUNDLE] != NULL;
    asked->is_general = given->options.general;
    asked->input = self->input.array;
    if (given->filter) {
        TRY(npy_open(given->filter, &self->filter));
        asked->filter = &self->filter.array;
        asked->input = array_with_rank(&self->input.array, asked->filter->rank);
    } else if (extras_file(given, SPECTRUM)) {
        TRY(npy_open(extras_file(given, SPECTRUM), &self->filter));
        asked->spectrum = &self->filter.array;
    }
    TRY(read_words(given, &asked->words));
    return read_axes(given->flags[FLAG_AXES], asked);
}

/* Finds the best device that the bundle has kernels for. */
static bool find_device(const fftgen_bundle *bundle, fftgen_profile *profile) {
    for (size_t index = 0; fftgen_device_list(index, profile) == FFTGEN_OK; index++) {
        fftgen_target target = FFTGEN_CUDA;
        for (size_t i = 0; fftgen_bundle_problem(bundle, i, &target); i++) {
            if (target == profile->target)
                return true;
        }
    }
    return false;
}

static fftgen_status open_device(run_state *self) {
    const char *name = self->given->flags[FLAG_DEVICE];
    if (self->bundle && !name && find_device(self->bundle, &self->profile))
        name = self->profile.id;
    TRY(fftgen_device_open(name, &self->device));
    return fftgen_device_profile(self->device, &self->profile);
}

/* Strides count a file's elements in row-major order, whichever order it was saved in. */
static fftgen_status put_input_in_order(run_state *self) {
    const array *file = &self->input.array;
    if (!self->found.follows_strides || array_is_row_major(file))
        return FFTGEN_OK;
    array copy;
    TRY(array_duplicate(file, file->type, &copy));
    self->row_major_input = copy.data;
    self->found.source.data = copy.data + (self->found.source.data - file->data);
    return FFTGEN_OK;
}

static fftgen_status find_problem(run_state *self) {
    const char *folder = self->given->flags[FLAG_BUNDLE];
    if (folder) {
        TRY(fftgen_bundle_open(folder, &self->bundle));
        TRY(open_device(self));
        TRY(infer_from_bundle(&self->asked, self->bundle, self->profile.target, &self->found));
    } else {
        TRY(infer_from_files(&self->asked, &self->found));
        TRY(open_device(self));
    }
    TRY(check_input(&self->asked, &self->found.task));
    TRY(check_output_type(&self->asked, &self->found.task));
    return put_input_in_order(self);
}

/* What one more outermost item adds to a side. */
static int64_t step_bytes(const fftgen_layout *side) {
    return llabs(side->strides[0]) * side->element_bytes * side->planes;
}

/* Rounds are of one size, so that the last wastes little. Each counts its items from 0, so there is
 * only one if a function would see that. */
static int64_t items_in_round(const run_state *self) {
    const task *whole = &self->found.task;
    int64_t batch = whole->info.batch;
    int64_t limit = self->given->options.batch_bytes;
    if (limit == 0) {
        int64_t share = self->profile.memory_bytes / 16;
        limit = share > 0 && share < ROUND_BYTES ? share : ROUND_BYTES;
    }
    int64_t in = step_bytes(&whole->in);
    int64_t out = step_bytes(&whole->out);
    int64_t step = in > out ? in : out;
    if (batch <= 1 || step == 0 || task_reads_batch(whole, self->bundle != NULL))
        return batch;
    int64_t most = limit > step ? limit / step : 1;
    int64_t rounds = (batch - 1) / most + 1;
    /* Every round must start at a convolution's first filter. */
    int64_t cycle = whole->info.channels > 0 ? whole->info.channels : 1;
    int64_t items = ((batch - 1) / rounds / cycle + 1) * cycle;
    return items < batch ? items : batch;
}

static fftgen_status plan_words(const run_state *self, const char *words, const char *schedule,
                                fftgen_plan **plan) {
    const fftgen_tool_options *given = &self->given->options;
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.workspace_limit = given->workspace_limit;
    options.cache = given->cache;
    options.warn = given->warn;
    options.effort = given->general ? FFTGEN_GENERAL : FFTGEN_ESTIMATE;
    options.schedule = schedule;
    options.wisdom = given->wisdom;
    options.templates = given->templates;
    return self->bundle ? fftgen_plan_load(self->device, self->bundle, words, &options, plan)
                        : fftgen_plan_create(self->device, words, &options, plan);
}

static fftgen_status make_plan(run_state *self) {
    TRY(task_from_text(self->found.task.text, items_in_round(self), &self->round));
    if (!self->bundle && strcmp(self->round.info.precision, "f64") == 0 && !self->profile.f64)
        return error_set(FFTGEN_UNSUPPORTED,
                         "%s has no f64: give --precision f32, or another device",
                         self->profile.id);
    return plan_words(self, self->round.text, self->given->options.schedule, &self->plan);
}

/* Turns the filter's file into the extra "spectrum", by the plan that is made for that. */
static fftgen_status transform_filter(run_state *self) {
    task transform;
    TRY(task_of_filter(&self->round, &transform));
    TRY(check_filter(&self->asked, &self->round));
    self->extras.has_non_finite |= !range_is_finite(array_find_range(self->asked.filter));
    fftgen_extra *spectrum = &self->extras.items[self->extras.count++];
    spectrum->name = SPECTRUM;
    array in;
    array out;
    void *memory = NULL;
    TRY(side_allocate(&transform.out, &spectrum->buffer.handle, &out));
    TRY(side_allocate(&transform.in, &memory, &in));
    array_copy(&in, 0, &self->found.filters, 0, transform.info.batch, transform.info.rank);
    fftgen_plan *plan = NULL;
    fftgen_status status = plan_words(self, transform.text, NULL, &plan);
    if (status == FFTGEN_OK)
        status = fftgen_execute_host(plan, in.data, out.data);
    fftgen_plan_destroy(plan);
    free(memory);
    return status;
}

/* Where each dimension of an item's result goes in the output file. A signal's axis may become two,
 * the frames and the bins, which pushes the later ones along. A sum takes one away. */
static void place_output(const fitting *found, int batch_rank, int *places) {
    int growth = side_item_dims(&found->task.out) - side_item_dims(&found->task.in);
    int changed = found->order[batch_rank];
    int count = 0;
    for (int dim = 0; dim < found->source.rank; dim++) {
        if (dim != batch_rank || growth >= 0)
            places[count++] = found->order[dim] + (found->order[dim] > changed ? growth : 0);
    }
    if (growth > 0)
        places[count] = changed + 1;
}

/* Makes the output file, and views it with its dimensions in the order of the source's. */
static fftgen_status create_output(run_state *self, const char *path, array *sink) {
    const fitting *found = &self->found;
    const fftgen_layout *out = &found->task.out;
    int batch_rank = found->source.rank - side_item_dims(&found->task.in);
    array like = {.type = number_type_of(out->type, out->is_complex),
                  .rank = batch_rank + side_item_dims(out)};
    if (like.rank > ARRAY_DIMS)
        return error_set(FFTGEN_INVALID, "the output would have over %d axes", ARRAY_DIMS);
    int places[ARRAY_DIMS] = {0};
    place_output(found, batch_rank, places);
    for (int dim = 0; dim < like.rank; dim++) {
        like.shape[places[dim]] = dim < batch_rank ? found->source.shape[dim]
                                                   : out->shape[out->batch_dims + dim - batch_rank];
    }
    TRY(npy_create(path, &like, &self->output));
    *sink = array_transposed(&self->output.array, places);
    return FFTGEN_OK;
}

/* The memory starts as zeros, and what no copy reaches stays so, as padding. */
static fftgen_status stream(run_state *self, const array *sink) {
    const task *round = &self->round;
    array in;
    array out;
    TRY(side_allocate(&round->in, &self->memory[0], &in));
    TRY(side_allocate(&round->out, &self->memory[1], &out));
    int out_axes = side_item_dims(&round->out);
    int64_t total = array_count(sink, sink->rank - out_axes);
    int64_t most = array_count(&in, round->in.batch_dims);
    double start = progress_seconds();
    for (int64_t done = 0; done < total && !interrupted(); done += most) {
        double fraction = (double)done / (double)total;
        if (most < total)
            progress_show(self->found.task.text, fraction,
                          done > 0 ? (progress_seconds() - start) * (1 / fraction - 1) : NAN);
        int64_t count = total - done < most ? total - done : most;
        array_copy(&in, 0, &self->found.source, done, count, side_item_dims(&round->in));
        TRY(fftgen_execute_host_with(self->plan, in.data, out.data, self->extras.items,
                                     self->extras.count));
        if (!self->extras.has_non_finite)
            TRY(check_overflow(round, &in, &out, count));
        array_copy(sink, done, &out, 0, count, out_axes);
    }
    progress_clear();
    if (interrupted())
        return error_set(FFTGEN_INTERRUPTED, "interrupted; the output was not written");
    return FFTGEN_OK;
}

static bool is_file_at(const struct stat *file, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/* The output replaces only an array that this run does not read. Anything else that it reads, such
 * as a function, wisdom or a bundle's file, is not an array. */
static fftgen_status check_output_path(const arguments *given, const char *input,
                                       const char *output) {
    struct stat old;
    if (stat(output, &old) != 0 || !S_ISREG(old.st_mode))
        return FFTGEN_OK;
    const char *role = NULL;
    for (size_t i = 0; i < given->options.extra_count; i++) {
        if (is_file_at(&old, given->extra_files[i]))
            role = "an extra's file";
    }
    if (is_file_at(&old, given->filter))
        role = "the filter";
    if (is_file_at(&old, input))
        role = "the input";
    if (role)
        return error_set(FFTGEN_INVALID, "the output %s is also %s: name another file", output,
                         role);
    if (old.st_size > 0 && !npy_is_name(output) && !npy_is_file(output))
        return error_set(FFTGEN_INVALID, "will not overwrite %s, which is not a .npy file", output);
    return FFTGEN_OK;
}

static fftgen_status run(run_state *self) {
    const arguments *given = self->given;
    const char *const *paths = given->operands + given->operand_count - 2;
    TRY(npy_open(paths[0], &self->input));
    TRY(check_output_path(given, paths[0], paths[1]));
    TRY(read_request(self));
    TRY(find_problem(self));
    TRY(make_plan(self));
    TRY(extras_read(given, &self->found, self->plan, &self->extras));
    if (given->filter)
        TRY(transform_filter(self));
    array sink;
    catch_interrupt();
    TRY(create_output(self, paths[1], &sink));
    TRY(stream(self, &sink));
    TRY(npy_commit(&self->output));
    if (given->flags[FLAG_JSON])
        return output_json(stdout,
                           json_pack("{ss ss ss}", "problem", self->found.task.text, "schedule",
                                     fftgen_plan_schedule(self->plan), "device", self->profile.id));
    puts(self->found.task.text);
    return FFTGEN_OK;
}

fftgen_status command_run(const arguments *given) {
    if (given->operand_count < 2)
        return error_set(FFTGEN_INVALID, "run needs two files: IN.npy OUT.npy");
    run_state self = {.given = given, .profile = FFTGEN_PROFILE_INIT};
    fftgen_status status = run(&self);
    free(self.row_major_input);
    extras_free(&self.extras);
    free(self.memory[0]);
    free(self.memory[1]);
    fftgen_plan_destroy(self.plan);
    fftgen_device_close(self.device);
    fftgen_bundle_close(self.bundle);
    npy_close(&self.output);
    npy_close(&self.filter);
    npy_close(&self.input);
    return status;
}
