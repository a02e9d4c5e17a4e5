/* Telling the user of the plans that were lost when new files replaced old ones. */
#ifndef FFTGEN_PLAN_TOOLS_DROPPED_H
#define FFTGEN_PLAN_TOOLS_DROPPED_H

#include "fftgen-tools.h"
#include "format/support/text.h"

/* Warns of the plans in the list `before` that have no equivalent in `after` (format/files/marked.h
 * describes such lists), and ends the warning with `advice`. */
void warn_of_dropped(const fftgen_tool_options *options, const char *folder, const text *before,
                     const text *after, const char *advice);

#endif
