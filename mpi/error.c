/* Hands this library's errors to libfftgen, whose own error_record is hidden. */
#include "mpi/agree.h"

#include <stdarg.h>
#include <stdio.h>

/* Weak, since a static link does see the other. */
__attribute__((weak)) void error_record(const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fftgen_error_set(line);
}
