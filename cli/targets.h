/* The targets that `emit` and `explain` generate for. */
#ifndef FFTGEN_CLI_TARGETS_H
#define FFTGEN_CLI_TARGETS_H

#include "cli/arguments.h"

/* Gives FFTGEN_TARGET_BIT of each. With `on_device` that is the target of --device, which is opened
 * for the caller to close; otherwise those that --target names, or --arch describes. */
fftgen_status targets_choose(const arguments *given, bool on_device, fftgen_device **device,
                             uint32_t *targets);

/* The options name one profile. `id` is its name if --arch has several for the target, or NULL. */
typedef fftgen_status target_visitor(void *context, fftgen_target target, const char *id,
                                     const fftgen_tool_options *options);

/* Visits each of the chosen targets, once for each profile that --arch has for it. Where --target
 * names several, one that has none gets its default. */
fftgen_status targets_visit(const arguments *given, const fftgen_device *device, uint32_t targets,
                            target_visitor *visit, void *context);

#endif
