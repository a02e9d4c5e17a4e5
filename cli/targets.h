/* The targets that `emit` and `explain` generate for. */
#ifndef FFTGEN_CLI_TARGETS_H
#define FFTGEN_CLI_TARGETS_H

#include "cli/arguments.h"

/* Gives FFTGEN_TARGET_BIT of each. With `on_device` that is the target of --device, which is opened
 * for the caller to close; otherwise those that --target names, or --arch describes. */
fftgen_status targets_choose(const arguments *given, bool on_device, fftgen_device **device,
                             uint32_t *targets);
/* The options for one target. Where --target names several, one that --arch does not describe gets
 * its default profile, as it does in fftgen_emit. */
fftgen_tool_options targets_options(const arguments *given, fftgen_target target);

#endif
