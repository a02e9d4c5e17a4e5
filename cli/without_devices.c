/* For the npm package's command, which has the generator alone. This stands in for the subcommands
 * that need a device, a lock or another program. */
#include "cli/commands.h"
#include "format/support/error.h"

static fftgen_status refuse(const arguments *given) {
    return error_set(FFTGEN_UNSUPPORTED,
                     "%s needs the native fftgen: this one has only emit and explain",
                     command_names[given->command]);
}

fftgen_status command_run(const arguments *given) {
    return refuse(given);
}

fftgen_status command_check(const arguments *given) {
    return refuse(given);
}

fftgen_status command_tune(const arguments *given) {
    return refuse(given);
}

fftgen_status command_bench(const arguments *given) {
    return refuse(given);
}

fftgen_status command_devices(const arguments *given) {
    return refuse(given);
}

fftgen_status command_wisdom(const arguments *given) {
    return refuse(given);
}

fftgen_status command_exec(const arguments *given) {
    return refuse(given);
}
