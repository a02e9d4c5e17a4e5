/* The terminal: results go to standard output, and failures and warnings to standard error. */
#ifndef FFTGEN_CLI_SUPPORT_OUTPUT_H
#define FFTGEN_CLI_SUPPORT_OUTPUT_H

#include "fftgen.h"

#include <jansson.h>
#include <stdio.h>

/* It starts each failure and warning. Each command's main.c defines it. */
extern const char program_name[];

/* Prints fftgen_error(). */
void output_failure(void);
/* Fits the library's `warn` callbacks. */
void output_warning(void *context, const char *message);
/* Prints `object` as one line, and releases it. NULL is an object that could not be made. */
fftgen_status output_json(FILE *stream, json_t *object);
/* Gives `object` with one more member, and takes over `value`. If either is NULL or memory runs
 * out, it releases both and gives NULL. Jansson's optional `s*` would drop the member instead. */
json_t *output_with(json_t *object, const char *key, json_t *value);
/* JSON has no NaN or infinity: those become null. */
json_t *output_number(double value);
/* Fails if anything printed so far could not be written. */
fftgen_status output_flush(void);
/* Runs `work`, and passes what it printed on to standard output only if it succeeds. */
fftgen_status output_if_done(fftgen_status (*work)(void *context, FILE *out), void *context);
/* 0 when done, 2 on wrong usage, and 1 after any other failure. */
int exit_status(fftgen_status status);

#endif
