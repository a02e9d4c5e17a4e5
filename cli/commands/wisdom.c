/* fftgen wisdom */
#include "cli/commands.h"
#include "cli/support/output.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const arguments *given;
    FILE *out;
    char heading[512]; /* the latest: a device and a target */
    fftgen_status status;
} listing;

static void list_entry(void *context, const fftgen_wisdom_entry *entry) {
    listing *self = context;
    if (self->status != FFTGEN_OK)
        return;
    if (self->given->flags[FLAG_JSON]) {
        self->status = output_json(
            self->out, json_pack("{ss ss sI so ss ss ss? ss? sb}", "problem", entry->problem,
                                 "schedule", entry->schedule, "batch", (json_int_t)entry->batch,
                                 "trips", output_number(entry->trips), "device", entry->device,
                                 "target", entry->target, "driver", entry->driver, "generator",
                                 entry->generator, "built_in", entry->built_in));
        return;
    }
    char heading[sizeof self->heading];
    snprintf(heading, sizeof heading, "%s, %s%s", entry->device, entry->target,
             entry->built_in ? " (built in)" : "");
    if (strcmp(heading, self->heading) != 0)
        fprintf(self->out, "%s\n", heading);
    memcpy(self->heading, heading, sizeof heading);
    fprintf(self->out, "  %-28s batch %-8" PRId64 " %5.2f trips  %s\n", entry->problem,
            entry->batch, entry->trips, entry->schedule);
}

static fftgen_status list_entries(void *context, FILE *out) {
    listing *self = context;
    self->out = out;
    TRY(fftgen_wisdom_list(&self->given->options, list_entry, self));
    return self->status;
}

static fftgen_status list(const arguments *given) {
    if (given->operand_count > 1)
        return error_set(FFTGEN_INVALID,
                         "wisdom list does not take '%s'; name a file with --wisdom",
                         given->operands[1]);
    return output_if_done(list_entries, &(listing){.given = given});
}

static fftgen_status merge(const arguments *given) {
    if (given->operand_count < 2)
        return error_set(FFTGEN_INVALID, "wisdom merge needs the files to take entries from");
    for (int i = 1; i < given->operand_count; i++) {
        const char *path = given->operands[i];
        size_t taken = 0;
        TRY(fftgen_wisdom_merge(path, &given->options, &taken));
        if (given->flags[FLAG_JSON])
            TRY(output_json(stdout,
                            json_pack("{ss sI}", "file", path, "taken", (json_int_t)taken)));
        else
            printf("%s: took %zu %s\n", path, taken, taken == 1 ? "entry" : "entries");
    }
    return FFTGEN_OK;
}

fftgen_status command_wisdom(const arguments *given) {
    static const char *const actions[] = {"list", "merge", NULL};
    int action = 0;
    if (given->operand_count > 0)
        TRY(fftgen_word_find("action", given->operands[0], actions, &action));
    return action == 0 ? list(given) : merge(given);
}
