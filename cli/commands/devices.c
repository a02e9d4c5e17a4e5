/* fftgen devices */
#include "cli/commands.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <stdio.h>

static void print_device(size_t index, const fftgen_profile *profile) {
    if (index == 0)
        printf("%-9s %-4s %7s %10s %3s  %s\n", "device", "type", "threads", "shared", "f64",
               "name");
    printf("%-9s %-4s %7d %6" PRId64 " KiB %3s  %s\n", profile->id, profile->is_gpu ? "GPU" : "CPU",
           (int)profile->threads, profile->shared_bytes / 1024, profile->f64 ? "yes" : "no",
           profile->name);
}

static fftgen_status print_json(const fftgen_profile *profile) {
    char *line = NULL;
    TRY(fftgen_profile_print(profile, &line));
    puts(line);
    fftgen_text_free(line);
    return FFTGEN_OK;
}

fftgen_status command_devices(const arguments *given) {
    if (given->operand_count > 0)
        return error_set(FFTGEN_INVALID, "devices does not take '%s'", given->operands[0]);
    for (size_t index = 0;; index++) {
        fftgen_profile profile = FFTGEN_PROFILE_INIT;
        fftgen_status status = fftgen_device_list(index, &profile);
        if (status != FFTGEN_OK)
            return status == FFTGEN_NO_DEVICE && index > 0 ? FFTGEN_OK : status;
        if (given->flags[FLAG_JSON])
            TRY(print_json(&profile));
        else
            print_device(index, &profile);
    }
}
