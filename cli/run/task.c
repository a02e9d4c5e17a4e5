/* Asking the library about a problem. */
#include "cli/run/task.h"

#include "fftgen-tools.h"
#include "format/support/error.h"

#include <stdlib.h>
#include <string.h>

static void note_functions(void *context, const char *word, const char *value) {
    task *self = context;
    if (strcmp(word, "load") != 0 && strcmp(word, "store") != 0)
        return;
    self->has_functions = true;
    if (strstr(value, ".lua"))
        self->has_own_functions = true;
}

fftgen_status task_from_text(const char *problem_text, int64_t batch, task *self) {
    *self = (task){
        .info = FFTGEN_PROBLEM_INFO_INIT, .in = FFTGEN_LAYOUT_INIT, .out = FFTGEN_LAYOUT_INIT};
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.batch = batch;
    TRY(fftgen_problem_print(problem_text, &launch, FFTGEN_PROBLEM_CANONICAL, self->text,
                             sizeof self->text));
    TRY(fftgen_problem_describe(self->text, &self->info));
    TRY(fftgen_problem_layout(self->text, NULL, FFTGEN_INPUT, &self->in));
    TRY(fftgen_problem_layout(self->text, NULL, FFTGEN_OUTPUT, &self->out));
    return fftgen_problem_words(self->text, note_functions, self);
}

fftgen_status task_from_words(const word_set *words, task *self) {
    char problem_text[FFTGEN_PROBLEM_BYTES];
    fftgen_problem_info info = FFTGEN_PROBLEM_INFO_INIT;
    TRY(word_set_print(words, problem_text));
    TRY(fftgen_problem_describe(problem_text, &info));
    if (info.argument_count > 0)
        return error_set(FFTGEN_INVALID, "run needs a number for each ?, such as that of %s",
                         info.arguments[0]);
    if (word_set_get(words, "in-blocks") || word_set_get(words, "out-blocks"))
        return error_set(FFTGEN_INVALID, "run does not take in-blocks= or out-blocks=");
    return task_from_text(problem_text, FFTGEN_PLANNED_BATCH, self);
}

fftgen_status task_of_filter(const task *convolution, task *self) {
    char problem_text[FFTGEN_PROBLEM_BYTES];
    TRY(fftgen_problem_print(convolution->text, NULL, FFTGEN_PROBLEM_FILTER, problem_text,
                             sizeof problem_text));
    return task_from_text(problem_text, FFTGEN_PLANNED_BATCH, self);
}

bool task_reads_batch(const task *self, bool is_from_bundle) {
    if (!self->has_functions)
        return false;
    if (is_from_bundle && self->has_own_functions)
        return true;
    /* A function that cannot be opened is reported when the plan is made. */
    int32_t reads_batch = 0;
    return fftgen_functions_describe(self->text, NULL, NULL, NULL, &reads_batch) == FFTGEN_OK &&
           reads_batch;
}

array side_as_array(const fftgen_layout *side) {
    array view = {.type = number_type_of(side->type, side->is_complex), .rank = side->dims};
    for (int dim = 0; dim < side->dims; dim++) {
        view.shape[dim] = side->shape[dim];
        view.stride[dim] = side->strides[dim] * side->element_bytes;
    }
    view.imaginary = side->planes == 2 ? side->end - side->first : view.type.bytes;
    return view;
}

fftgen_status side_allocate(const fftgen_layout *side, void **memory, array *view) {
    *memory = calloc((size_t)side->planes, (size_t)(side->end - side->first) + 1);
    if (!*memory)
        return error_no_memory();
    *view = side_as_array(side);
    view->data = (unsigned char *)*memory - side->first;
    return FFTGEN_OK;
}
