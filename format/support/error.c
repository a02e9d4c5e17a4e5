/* The per-thread error message. */
#include "format/support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char latest[1024];

void fftgen_error_format(const char *format, ...) {
    char line[sizeof latest]; /* apart from `latest`, which may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Users' text and compilers' logs may hold line breaks, and a message is one line. */
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = ' ';
    }
    memcpy(latest, line, strlen(line) + 1);
}

const char *fftgen_error(void) {
    return latest;
}

void fftgen_error_set(const char *message) {
    error_record("%s", message ? message : "");
}

const char *fftgen_version(void) {
    return PACKAGE_VERSION;
}
