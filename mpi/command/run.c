/* `check` and `bench`: one problem, from planning to the printed line. */
#include "cli/support/output.h"
#include "format/support/error.h"
#include "mpi/command/command.h"

#define MEBIBYTE 1048576.0

/* The kinds of memory that a rank holds. */
enum { SHARE, DEVICE, TABLES, PINNED, MEMORY_KINDS };

typedef struct {
    double seconds;                   /* 0 if it was not timed */
    double plain_seconds;             /* 0 unless there is one rank */
    int64_t most_bytes[MEMORY_KINDS]; /* on any rank */
} figures;

static fftgen_status find_memory(const attempt *self, figures *found) {
    int64_t callers = self->to.bytes + (self->problem.in_place ? 0 : self->from.bytes);
    int64_t own[] = {[SHARE] = self->info.share_bytes,
                     [DEVICE] = self->info.device_bytes + callers,
                     [TABLES] = self->info.table_bytes,
                     [PINNED] = self->info.pinned_bytes};
    return mpi_outcome(
        MPI_Allreduce(own, found->most_bytes, MEMORY_KINDS, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD));
}

static fftgen_status print_json(const attempt *self, const figures *found) {
    const fftgen_mpi_info *info = &self->info;
    const int64_t *most = found->most_bytes;
    json_t *object = json_pack(
        "{ss si s[ii] ss ss sb so so sI sI sI sI sI sI}", "problem", info->problem, "ranks",
        (int)(info->grid[0] * info->grid[1]), "grid", (int)info->grid[0], (int)info->grid[1],
        "order", fftgen_mpi_order_name(self->order), "transport",
        fftgen_mpi_transport_name(info->transport), "ok", self->error <= self->bound, "bound",
        output_number(self->bound), "error", output_number(self->error), "messages",
        (json_int_t)info->messages, "sent_bytes", (json_int_t)info->sent_bytes, "share_bytes",
        (json_int_t)most[SHARE], "device_bytes", (json_int_t)most[DEVICE], "table_bytes",
        (json_int_t)most[TABLES], "pinned_bytes", (json_int_t)most[PINNED]);
    if (found->seconds > 0)
        object = output_with(object, "seconds", json_real(found->seconds));
    if (found->plain_seconds > 0)
        object = output_with(object, "plain_seconds", json_real(found->plain_seconds));
    return output_json(stdout, object);
}

static void print_line(const attempt *self, const figures *found) {
    const fftgen_mpi_info *info = &self->info;
    double share = (double)found->most_bytes[SHARE];
    printf("%s  %s  %dx%d %s %s  error %.2g (bound %.2g)  memory %.3f shares of %.1f MiB",
           self->error <= self->bound ? "ok" : "WRONG", info->problem, (int)info->grid[0],
           (int)info->grid[1], fftgen_mpi_order_name(self->order),
           fftgen_mpi_transport_name(info->transport), self->error, self->bound,
           (double)found->most_bytes[DEVICE] / share, share / MEBIBYTE);
    if (found->seconds > 0)
        printf("  %.3f ms", 1e3 * found->seconds);
    if (found->plain_seconds > 0)
        printf(", %.3f of the plain plan's", found->seconds / found->plain_seconds);
    puts("");
}

static fftgen_status allocate(attempt *self) {
    TRY(fftgen_mpi_plan_info(self->plan, &self->info));
    TRY(fftgen_problem_describe(self->info.problem, &self->problem));
    TRY(fftgen_mpi_plan_boxes(self->plan, &self->from, &self->to));
    if (self->to.bytes)
        TRY(fftgen_buffer_create(self->device, self->to.bytes, &self->out));
    if (self->problem.in_place)
        self->in = self->out;
    else if (self->from.bytes)
        TRY(fftgen_buffer_create(self->device, self->from.bytes, &self->in));
    return FFTGEN_OK;
}

static fftgen_status report(const settings *given, attempt *self) {
    figures found = {0};
    TRY(fftgen_mpi_agree(MPI_COMM_WORLD, allocate(self)));
    TRY(attempt_check(self));
    if (given->action == ACTION_BENCH)
        TRY(fftgen_mpi_time(self->plan, self->in, self->out, &given->local, &found.seconds,
                            &found.plain_seconds));
    TRY(find_memory(self, &found));
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && given->json)
        TRY(print_json(self, &found));
    else if (rank == 0)
        print_line(self, &found);
    if (self->error <= self->bound)
        return FFTGEN_OK;
    return error_set(FFTGEN_WRONG_RESULT, "the error of '%s' is over its bound",
                     self->info.problem);
}

fftgen_status run_problem(const settings *given, fftgen_device *device, const char *words) {
    fftgen_mpi_options options = settings_options(given, words);
    attempt self = {.device = device,
                    .order = options.order,
                    .info = FFTGEN_MPI_INFO_INIT,
                    .problem = FFTGEN_PROBLEM_INFO_INIT,
                    .from = FFTGEN_MPI_BOX_INIT,
                    .to = FFTGEN_MPI_BOX_INIT};
    TRY(fftgen_mpi_plan_create(MPI_COMM_WORLD, device, words, &options, &self.plan));
    fftgen_status status = report(given, &self);
    fftgen_mpi_plan_destroy(self.plan);
    if (self.in.handle != self.out.handle)
        fftgen_buffer_destroy(device, self.in);
    fftgen_buffer_destroy(device, self.out);
    return status;
}
