/* Plans are compared by target and key, since one plan runs every outermost batch count. */
#include "plan/tools/dropped.h"

#include "format/files/json.h"
#include "format/files/lines.h"
#include "plan/job/job.h"

#include <stdio.h>
#include <string.h>

#define MOST_NAMED 10

typedef struct {
    char target[FFTGEN_PROBLEM_BYTES];
    const char *words; /* follows the target, in the same storage */
    text key;
} listed_plan;

/* The caller frees the key. A problem of a later release may not parse, and is its own key. */
static void read_plan(const line_reader *at, listed_plan *plan) {
    snprintf(plan->target, sizeof plan->target, "%.*s", (int)at->length, at->line);
    char *space = strchr(plan->target, ' ');
    plan->words = space ? space + 1 : "";
    if (space)
        *space = '\0';
    plan->key = (text){0};
    text_printf(&plan->key, "%s ", plan->target);
    problem parsed;
    if (problem_parse(plan->words, &parsed) == FFTGEN_OK)
        problem_print_key(&parsed, &plan->key);
    else
        text_printf(&plan->key, "%s", plan->words);
}

/* The keys of a list, as those of an object. */
static json_t *gather_keys(const text *list) {
    json_t *keys = json_object();
    for (line_reader at = {.data = list->data, .bytes = list->length}; lines_next(&at);) {
        listed_plan plan;
        read_plan(&at, &plan);
        json_object_set_new(keys, text_string(&plan.key), json_true());
        text_free(&plan.key);
    }
    return keys;
}

/* An object from each problem that was dropped to the names of its targets. */
static json_t *find_dropped(const text *before, const text *after) {
    json_t *kept = gather_keys(after);
    json_t *dropped = json_object();
    for (line_reader at = {.data = before->data, .bytes = before->length}; lines_next(&at);) {
        listed_plan plan;
        read_plan(&at, &plan);
        const char *others = member_string(dropped, plan.words);
        if (!json_object_get(kept, text_string(&plan.key)))
            json_object_set_new(dropped, plan.words,
                                others ? json_sprintf("%s, %s", others, plan.target)
                                       : json_string(plan.target));
        text_free(&plan.key);
    }
    json_decref(kept);
    return dropped;
}

void warn_of_dropped(const fftgen_tool_options *options, const char *folder, const text *before,
                     const text *after, const char *advice) {
    json_t *dropped = find_dropped(before, after);
    text names = {0};
    size_t count = 0;
    const char *words;
    json_t *targets;
    json_object_foreach(dropped, words, targets) {
        if (count++ < MOST_NAMED)
            text_printf(&names, "%s'%s' (%s)", count > 1 ? ", " : "", words,
                        json_string_value(targets));
    }
    if (count > MOST_NAMED)
        text_printf(&names, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        options_warn(options, "%s no longer holds %s; %s", folder, text_string(&names), advice);
    text_free(&names);
    json_decref(dropped);
}
