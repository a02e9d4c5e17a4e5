/* What a request for a bundle and one for device functions have in common. */
#ifndef FFTGEN_PLAN_TOOLS_REQUEST_H
#define FFTGEN_PLAN_TOOLS_REQUEST_H

#include "fftgen-tools.h"

/* Refuses one that lacks problems, a folder or targets. */
fftgen_status emit_request_check(const fftgen_emit_request *emit);

/* The targets that `arch` describes. The others that are wanted get their portable defaults. */
fftgen_status targets_of_arch(const char *arch, uint32_t wanted, uint32_t *described);

/* The options, without their `arch` unless it describes the target. */
fftgen_tool_options options_of_target(const fftgen_tool_options *options, uint32_t described,
                                      fftgen_target target);

#endif
