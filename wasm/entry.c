/* Takes a request apart, and hands it to its action. */
#include "wasm/entry.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    wasm_action *perform;
} actions[] = {{"emit", wasm_emit},
               {"explain", wasm_explain},
               {"start_trial", wasm_start_trial},
               {"judge_trial", wasm_judge_trial}};

json_t *wasm_region(const void *data, size_t bytes) {
    return json_pack("{sI sI}", "at", (json_int_t)(uintptr_t)data, "bytes", (json_int_t)bytes);
}

const char *wasm_listed(const json_t *request, const char *key, size_t index) {
    return json_string_value(json_array_get(json_object_get(request, key), index));
}

/* A message that was cut short may end inside a character, which json_string would refuse. */
static json_t *message_of(const char *message) {
    text copy = {0};
    text_printf(&copy, "%s", message);
    return wasm_region(copy.data, copy.length);
}

static void add_warning(void *warnings, const char *message) {
    json_array_append_new(warnings, message_of(message));
}

/* From an object of texts by name to a list that ends with a NULL name. */
static fftgen_status read_functions(json_t *texts, fftgen_file **functions) {
    fftgen_file *next = calloc(json_object_size(texts) + 1, sizeof *next);
    if (!next)
        return error_no_memory();
    *functions = next;
    const char *name;
    json_t *source;
    json_object_foreach(texts, name, source) {
        *next++ = (fftgen_file){name, json_string_value(source), json_string_length(source)};
    }
    return FFTGEN_OK;
}

static fftgen_status dispatch(const json_t *request, const fftgen_tool_options *options,
                              json_t *answer) {
    const char *name = member_string(request, "action");
    for (size_t i = 0; name && i < COUNT_OF(actions); i++) {
        if (strcmp(name, actions[i].name) == 0)
            return actions[i].perform(request, options, answer);
    }
    return error_set(FFTGEN_INVALID, "there is no such action");
}

static fftgen_status perform(const char *request_text, json_t *answer) {
    json_error_t fault;
    json_t *request = json_loads(request_text, 0, &fault);
    if (!request)
        return error_set(FFTGEN_INVALID, "a text holds a zero, or half a surrogate pair");
    fftgen_tool_options options = FFTGEN_TOOL_OPTIONS_INIT;
    options.arch = member_string(request, "arch");
    options.schedule = member_string(request, "schedule");
    options.warn = add_warning;
    options.context = json_object_get(answer, "warnings");
    fftgen_file *functions = NULL;
    TRY(read_functions(json_object_get(request, "functions"), &functions));
    options.functions = functions;
    fftgen_status status = dispatch(request, &options, answer);
    free(functions);
    return status;
}

const char *wasm_call(const char *request) {
    json_t *answer = json_pack("{s[]}", "warnings");
    if (!answer)
        return NULL;
    fftgen_status status = perform(request, answer);
    if (status != FFTGEN_OK && put(answer, "failure", message_of(fftgen_error())) != FFTGEN_OK)
        return NULL;
    return put(answer, "status", json_integer(status)) == FFTGEN_OK ? json_dumps(answer, 0) : NULL;
}
