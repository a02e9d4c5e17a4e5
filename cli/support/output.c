/* The terminal. */
#include "cli/support/output.h"

#include "cli/support/progress.h"
#include "format/support/error.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void output_failure(void) {
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_name, fftgen_error());
}

void output_warning(void *context, const char *message) {
    (void)context;
    progress_clear();
    fprintf(stderr, "%s: warning: %s\n", program_name, message);
}

fftgen_status output_json(FILE *stream, json_t *object) {
    char *line = object ? json_dumps(object, JSON_REAL_PRECISION(6)) : NULL;
    json_decref(object);
    if (!line)
        return error_set(FFTGEN_IO_ERROR,
                         "cannot write JSON: a name is not UTF-8, or memory ran out");
    fprintf(stream, "%s\n", line);
    free(line);
    return FFTGEN_OK;
}

json_t *output_with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *output_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

fftgen_status output_flush(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set(FFTGEN_IO_ERROR, "cannot write the results: %s", strerror(errno));
    return FFTGEN_OK;
}

fftgen_status output_if_done(fftgen_status (*work)(void *context, FILE *out), void *context) {
    char *printed = NULL;
    size_t length = 0;
    FILE *held = open_memstream(&printed, &length);
    if (!held)
        return error_no_memory();
    fftgen_status status = work(context, held);
    bool is_whole = !ferror(held);
    if ((fclose(held) != 0 || !is_whole) && status == FFTGEN_OK)
        status = error_no_memory();
    if (status == FFTGEN_OK)
        fwrite(printed, 1, length, stdout);
    free(printed);
    return status;
}

int exit_status(fftgen_status status) {
    if (status == FFTGEN_OK)
        return 0;
    return status == FFTGEN_INVALID ? 2 : 1;
}
