/* The fftgen command. */
#include "cli/commands.h"
#include "cli/support/mesa.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "format/support/error.h"

#include <stdio.h>

const char program_name[] = "fftgen";

static fftgen_status perform(const arguments *given) {
    static fftgen_status (*const commands[COMMAND_COUNT])(const arguments *) = {
        command_emit,    command_run,     command_check,  command_tune, command_bench,
        command_explain, command_devices, command_wisdom, command_exec};
    if (given->flags[FLAG_HELP])
        print_help(given);
    else if (given->flags[FLAG_VERSION])
        printf("fftgen %s\n", fftgen_version());
    else
        TRY(commands[given->command](given));
    return output_flush();
}

int main(int argc, char **argv) {
    note_ignored_signals();
    arguments given;
    fftgen_status status = arguments_parse(argc, argv, &given);
    /* exec's program must get the user's own environment. */
    if (given.command != COMMAND_EXEC)
        quiet_mesa();
    if (status == FFTGEN_OK)
        status = perform(&given);
    if (status != FFTGEN_OK)
        output_failure();
    return exit_status(status);
}
