/* The fftgen-mpi command. */
#include "cli/support/mesa.h"
#include "cli/support/output.h"
#include "format/support/error.h"
#include "mpi/command/command.h"

const char program_name[] = "fftgen-mpi";

/* Ranks started with different arguments might otherwise wait for each other. */
static fftgen_status agree_on_work(const settings *given, fftgen_status status) {
    TRY(fftgen_mpi_agree(MPI_COMM_WORLD, status));
    int mine[] = {(int)given->action, given->problem_count};
    int first[] = {mine[0], mine[1]};
    TRY(mpi_outcome(MPI_Bcast(first, 2, MPI_INT, 0, MPI_COMM_WORLD)));
    if (first[0] != mine[0] || first[1] != mine[1])
        status = error_set(FFTGEN_INVALID, "the ranks disagree about the command or its problems");
    return fftgen_mpi_agree(MPI_COMM_WORLD, status);
}

static fftgen_status take_problems(const settings *given, int rank, fftgen_device *device) {
    for (int i = 0; i < given->problem_count; i++) {
        fftgen_status status = FFTGEN_OK;
        if (given->action != ACTION_MODEL)
            status = run_problem(given, device, given->problems[i]);
        else if (rank == 0)
            status = model_problem(given, device, given->problems[i]);
        if (status == FFTGEN_OK)
            status = output_flush();
        TRY(fftgen_mpi_agree(MPI_COMM_WORLD, status));
    }
    return FFTGEN_OK;
}

/* The device and the hold on it are the caller's to end, after MPI_Finalize. */
static fftgen_status perform(const settings *given, int rank, fftgen_device **device,
                             fftgen_mpi_hold **hold) {
    if (given->action == ACTION_HELP || given->action == ACTION_VERSION) {
        if (rank == 0 && given->action == ACTION_HELP)
            fputs(usage, stdout);
        else if (rank == 0)
            printf("%s %s\n", program_name, fftgen_version());
        return FFTGEN_OK;
    }
    TRY(fftgen_mpi_device_open(MPI_COMM_WORLD, given->device, device));
    TRY(fftgen_mpi_agree(MPI_COMM_WORLD, fftgen_mpi_device_hold(*device, hold)));
    return take_problems(given, rank, *device);
}

int main(int argc, char **argv) {
    int rank = 0;
    int level = 0;
    quiet_mesa();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    settings given;
    fftgen_device *device = NULL;
    fftgen_mpi_hold *hold = NULL;
    fftgen_status status = agree_on_work(&given, settings_read(argc, argv, &given));
    given.local.warn = output_warning;
    if (status == FFTGEN_OK)
        status = perform(&given, rank, &device, &hold);
    if (status != FFTGEN_OK && rank == 0)
        output_failure();
    MPI_Finalize();
    fftgen_mpi_device_release(hold);
    fftgen_device_close(device);
    return exit_status(status);
}
