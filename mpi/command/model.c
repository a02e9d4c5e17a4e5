/* `model`: the time of a transform on many GPUs, predicted on one. */
#include "cli/support/output.h"
#include "format/support/error.h"
#include "mpi/command/command.h"

static fftgen_status print_json(const char *canonical, const char *order, int ranks,
                                const fftgen_mpi_prediction *sum) {
    return output_json(stdout,
                       json_pack("{ss si s[ii] ss so so so}", "problem", canonical, "ranks", ranks,
                                 "grid", (int)sum->grid[0], (int)sum->grid[1], "order", order,
                                 "kernel_seconds", output_number(sum->kernel_seconds),
                                 "modelled_link_seconds", output_number(sum->link_seconds),
                                 "modelled_seconds", output_number(sum->seconds)));
}

static void print_heading(const char *canonical, const char *order) {
    printf("%s, %s, in ms\n%6s %9s %18s %16s %16s\n", canonical, order, "ranks", "grid",
           "kernels, measured", "links, modelled", "total, modelled");
}

static void print_row(int ranks, const fftgen_mpi_prediction *sum) {
    printf("%6d %6dx%-2d %18.3f %16.3f %16.3f\n", ranks, (int)sum->grid[0], (int)sum->grid[1],
           1e3 * sum->kernel_seconds, 1e3 * sum->link_seconds, 1e3 * sum->seconds);
}

fftgen_status model_problem(const settings *given, fftgen_device *device, const char *words) {
    char canonical[FFTGEN_PROBLEM_BYTES];
    TRY(fftgen_problem_canonical(words, canonical, sizeof canonical));
    fftgen_mpi_options options = settings_options(given, words);
    const char *order = fftgen_mpi_order_name(options.order);
    fftgen_mpi_cluster machine = given->cluster;
    for (int i = 0; i < given->size_count; i++) {
        fftgen_mpi_prediction sum = FFTGEN_MPI_PREDICTION_INIT;
        machine.ranks = given->sizes[i];
        TRY(fftgen_mpi_predict(device, words, &options, &machine, &sum));
        if (i == 0 && !given->json)
            print_heading(canonical, order);
        if (given->json)
            TRY(print_json(canonical, order, machine.ranks, &sum));
        else
            print_row(machine.ranks, &sum);
        fflush(stdout);
    }
    return FFTGEN_OK;
}
