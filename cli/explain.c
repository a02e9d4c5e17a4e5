/* fftgen explain */
#include "cli/commands.h"
#include "cli/list.h"
#include "cli/output.h"

#include <string.h>

static fftgen_status explain(const arguments *given, const fftgen_device *device,
                             fftgen_target target, const char *words, text *out) {
    bool as_json = given->flags[FLAG_JSON] != NULL;
    char *description = NULL;
    fftgen_tool_options options = arguments_options(given, target);
    TRY(fftgen_explain(device, target, words, as_json ? FFTGEN_EXPLAIN_JSON : FFTGEN_EXPLAIN_TREE,
                       &options, &description));
    size_t length = strlen(description);
    text_printf(out, "%s%s%s", out->length > 0 && !as_json ? "\n" : "", description,
                length > 0 && description[length - 1] == '\n' ? "" : "\n");
    fftgen_text_free(description);
    return FFTGEN_OK;
}

static fftgen_status explain_list(const arguments *given, const problem_list *list,
                                  const fftgen_device *device, uint32_t targets, text *out) {
    for (size_t i = 0; i < list->count; i++) {
        const list_row *row = &list->rows[i];
        for (int target = FFTGEN_CUDA; target <= FFTGEN_WGSL; target++) {
            if (targets & FFTGEN_TARGET_BIT(target))
                TRY(list_locate(list, row->line,
                                explain(given, device, (fftgen_target)target, row->words, out)));
        }
    }
    return output_text(out);
}

fftgen_status command_explain(const arguments *given) {
    bool on_device =
        given->flags[FLAG_DEVICE] || !(given->flags[FLAG_TARGET] || given->flags[FLAG_ARCH]);
    problem_list list = {0};
    fftgen_device *device = NULL;
    uint32_t targets = 0;
    text out = {0};
    fftgen_status status = list_read(given, &list);
    if (status == FFTGEN_OK)
        status = arguments_targets(given, on_device, &device, &targets);
    if (status == FFTGEN_NO_DEVICE && !given->flags[FLAG_DEVICE])
        error_record("%s; --target or --arch needs none", fftgen_error());
    if (status == FFTGEN_OK)
        status = explain_list(given, &list, device, targets, &out);
    text_free(&out);
    fftgen_device_close(device);
    list_free(&list);
    return status;
}
