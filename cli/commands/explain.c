/* fftgen explain */
#include "cli/commands.h"
#include "cli/list.h"
#include "cli/support/output.h"
#include "cli/targets.h"
#include "format/support/error.h"

#include <string.h>

typedef struct {
    const arguments *given;
    problem_list list;
    fftgen_device *device;
    uint32_t targets;
    const list_row *row; /* the one being explained */
    FILE *out;
} explanation;

/* Trees have a blank line between them. */
static fftgen_status explain(void *context, fftgen_target target, const char *id,
                             const fftgen_tool_options *options) {
    (void)id;
    const explanation *self = context;
    FILE *out = self->out;
    bool as_json = self->given->flags[FLAG_JSON] != NULL;
    char *description = NULL;
    TRY(fftgen_explain(self->device, target, self->row->words,
                       as_json ? FFTGEN_EXPLAIN_JSON : FFTGEN_EXPLAIN_TREE, options, &description));
    if (!as_json && ftell(out) > 0)
        fputc('\n', out);
    fputs(description, out);
    size_t length = strlen(description);
    if (length == 0 || description[length - 1] != '\n')
        fputc('\n', out);
    fftgen_text_free(description);
    return FFTGEN_OK;
}

static fftgen_status explain_list(void *context, FILE *out) {
    explanation *self = context;
    self->out = out;
    for (self->row = self->list.rows; self->row < self->list.rows + self->list.count; self->row++)
        TRY(list_locate(&self->list, self->row,
                        targets_visit(self->given, self->device, self->targets, explain, self)));
    return FFTGEN_OK;
}

fftgen_status command_explain(const arguments *given) {
    bool on_device =
        given->flags[FLAG_DEVICE] || !(given->flags[FLAG_TARGET] || given->flags[FLAG_ARCH]);
    explanation self = {.given = given};
    fftgen_status status = list_read(given, &self.list);
    if (status == FFTGEN_OK)
        status = targets_choose(given, on_device, &self.device, &self.targets);
    if (status == FFTGEN_NO_DEVICE && !given->flags[FLAG_DEVICE])
        error_record("%s; --target or --arch needs none", fftgen_error());
    if (status == FFTGEN_OK)
        status = output_if_done(explain_list, &self);
    fftgen_device_close(self.device);
    list_free(&self.list);
    return status;
}
