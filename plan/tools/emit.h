/* What fftgen_emit does short of writing files. */
#ifndef FFTGEN_PLAN_TOOLS_EMIT_H
#define FFTGEN_PLAN_TOOLS_EMIT_H

#include "fftgen-tools.h"

/* Makes the request's bundle, and ignores its folder. The structures must be of this release's
 * size. The caller closes `bundle`, after a failure too. */
fftgen_status emit_in_memory(const fftgen_emit_request *emit, const fftgen_tool_options *options,
                             fftgen_bundle **bundle);

#endif
