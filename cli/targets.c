/* From --device, --target and --arch to targets. */
#include "cli/targets.h"

#include "format/support/error.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static fftgen_status add_named(const char *name, uint32_t *targets) {
    enum { MOST_TARGETS = 32 }; /* one for each bit */
    const char *names[MOST_TARGETS + 3] = {NULL};
    int count = 0;
    for (; fftgen_target_name((fftgen_target)count); count++)
        names[count] = fftgen_target_name((fftgen_target)count);
    names[count] = "webgpu";
    names[count + 1] = "all";
    int index = 0;
    TRY(fftgen_word_find("target", name, names, &index));
    if (index < count)
        *targets |= FFTGEN_TARGET_BIT(index);
    else if (index == count)
        *targets |= FFTGEN_TARGET_BIT(FFTGEN_WGSL);
    else
        *targets |= FFTGEN_ALL_TARGETS;
    return FFTGEN_OK;
}

/* The names are joined by commas. */
static fftgen_status targets_named(const char *list, uint32_t *targets) {
    for (;; list++) {
        char name[64];
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        TRY(add_named(name, targets));
        list += length;
        if (!*list)
            return FFTGEN_OK;
    }
}

fftgen_status targets_choose(const arguments *given, bool on_device, fftgen_device **device,
                             uint32_t *targets) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    *targets = 0;
    if (on_device) {
        TRY(fftgen_device_open(given->flags[FLAG_DEVICE], device));
        TRY(fftgen_device_profile(*device, &profile));
        *targets = FFTGEN_TARGET_BIT(profile.target);
        return FFTGEN_OK;
    }
    if (given->flags[FLAG_TARGET])
        return targets_named(given->flags[FLAG_TARGET], targets);
    for (fftgen_target target = 0; fftgen_target_name(target); target++) {
        fftgen_status status = fftgen_profile_list(given->options.arch, target, 0, &profile);
        if (status == FFTGEN_OK)
            *targets |= FFTGEN_TARGET_BIT(target);
        else if (status != FFTGEN_UNSUPPORTED)
            return status;
    }
    /* With no profile, or one that suits any target, the default is the same as "all". */
    if ((*targets & FFTGEN_ALL_TARGETS) == FFTGEN_ALL_TARGETS)
        *targets = FFTGEN_ALL_TARGETS;
    return FFTGEN_OK;
}

static fftgen_status visit_profile(fftgen_tool_options options, const fftgen_profile *profile,
                                   const char *id, target_visitor *visit, void *context) {
    char *json = NULL;
    TRY(fftgen_profile_print(profile, &json));
    options.arch = json;
    fftgen_status status = visit(context, profile->target, id, &options);
    fftgen_text_free(json);
    return status;
}

static fftgen_status visit_target(const arguments *given, fftgen_target target,
                                  target_visitor *visit, void *context) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    const char *arch = given->options.arch;
    const char *name = given->flags[FLAG_TARGET];
    fftgen_status status = fftgen_profile_list(arch, target, 0, &profile);
    if (status == FFTGEN_UNSUPPORTED && name && (strcasecmp(name, "all") == 0 || strchr(name, ',')))
        arch = NULL;
    else
        TRY(status);
    bool has_several = fftgen_profile_list(arch, target, 1, &profile) == FFTGEN_OK;
    for (size_t i = 0; fftgen_profile_list(arch, target, i, &profile) == FFTGEN_OK; i++)
        TRY(visit_profile(given->options, &profile, has_several ? profile.id : NULL, visit,
                          context));
    return FFTGEN_OK;
}

fftgen_status targets_visit(const arguments *given, const fftgen_device *device, uint32_t targets,
                            target_visitor *visit, void *context) {
    for (fftgen_target target = 0; fftgen_target_name(target); target++) {
        if (targets & FFTGEN_TARGET_BIT(target))
            TRY(device ? visit(context, target, NULL, &given->options)
                       : visit_target(given, target, visit, context));
    }
    return FFTGEN_OK;
}
