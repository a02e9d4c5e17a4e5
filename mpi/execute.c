/* Running a distributed plan. The ranks agree on their arguments before anything is written, and
 * on the outcome at the end. */
#include "mpi/agree.h"
#include "mpi/layout.h"
#include "mpi/pipeline.h"

#include <inttypes.h>

static int64_t position_of(mover *carrier, fftgen_buffer buffer) {
    return carrier->api->address ? (int64_t)(uintptr_t)carrier->api->address(carrier, buffer)
                                 : buffer.offset;
}

static fftgen_status check_buffer(mover *carrier, const char *name, fftgen_buffer buffer,
                                  int64_t bytes, int alignment) {
    if (bytes == 0)
        return FFTGEN_OK;
    if (!buffer.handle)
        return error_set(FFTGEN_INVALID, "the buffer `%s` is NULL", name);
    int64_t end = 0;
    fftgen_status status = carrier->api->inspect(carrier, buffer, &end);
    if (status != FFTGEN_OK)
        return error_set(status, "the buffer `%s`: %s", name, fftgen_error());
    end = buffer.bytes ? least(buffer.bytes, end) : end;
    if (buffer.offset < 0 || buffer.offset > end || bytes > end - buffer.offset)
        return error_set(FFTGEN_INVALID,
                         "the buffer `%s` is too small: it has %" PRId64
                         " bytes, and its box asks for %" PRId64 " from byte %" PRId64,
                         name, end, bytes, buffer.offset);
    if (position_of(carrier, buffer) % alignment != 0)
        return error_set(FFTGEN_INVALID, "the buffer `%s` is not aligned to %d bytes", name,
                         alignment);
    return FFTGEN_OK;
}

static fftgen_status check_buffers(const fftgen_mpi_plan *self, fftgen_buffer in,
                                   fftgen_buffer out) {
    mover *carrier = self->channel.mover;
    fftgen_mpi_box from = FFTGEN_MPI_BOX_INIT;
    fftgen_mpi_box to = FFTGEN_MPI_BOX_INIT;
    TRY(route_boxes(&self->route, &from, &to));
    TRY(check_buffer(carrier, "in", in, from.bytes, from.element_bytes));
    TRY(check_buffer(carrier, "out", out, to.bytes, self->request.point_bytes));
    if (from.bytes == 0 || to.bytes == 0)
        return FFTGEN_OK;
    bool is_together = carrier->api->address || in.handle == out.handle;
    int64_t distance = position_of(carrier, out) - position_of(carrier, in);
    if (self->request.in_place && !(is_together && distance == 0))
        return error_set(FFTGEN_INVALID, "in place, `in` and `out` must be the same address");
    if (!self->request.in_place && is_together && distance < from.bytes && -distance < to.bytes)
        return error_set(FFTGEN_INVALID,
                         "the buffers `in` and `out` overlap, and the problem is not in-place");
    return FFTGEN_OK;
}

void plan_arrays(const fftgen_mpi_plan *self, fftgen_buffer in, fftgen_buffer out,
                 fftgen_buffer arrays[ARRAY_NAMES]) {
    arrays[ARRAY_IN] = in;
    arrays[ARRAY_OUT] = out;
    arrays[ARRAY_INBOX] = self->inbox;
    arrays[ARRAY_SPARE] = self->request.in_place ? self->spare : out;
}

/* These failures cannot be told to the other ranks. */
static fftgen_status check_plan(const fftgen_mpi_plan *self) {
    return self ? mpi_require_running() : error_set(FFTGEN_INVALID, "the plan is NULL");
}

/* `so_far` is how this rank's preparations went. */
static fftgen_status execute(const fftgen_mpi_plan *self, fftgen_buffer in, fftgen_buffer out,
                             fftgen_status so_far) {
    MPI_Comm communicator = self->channel.communicator;
    mover *carrier = self->channel.mover;
    if (self->request.in_place && !out.handle)
        out = in;
    fftgen_buffer arrays[ARRAY_NAMES];
    plan_arrays(self, in, out, arrays);
    fftgen_status entered = so_far == FFTGEN_OK ? carrier->api->enter(carrier) : so_far;
    fftgen_status status = agree_on_status(
        communicator, entered == FFTGEN_OK ? check_buffers(self, in, out) : entered);
    if (status == FFTGEN_OK)
        status = agree_on_status(communicator, pipeline_run(self, arrays));
    if (entered == FFTGEN_OK)
        carrier->api->leave(carrier);
    return status;
}

fftgen_status fftgen_mpi_execute(fftgen_mpi_plan *plan, fftgen_buffer in, fftgen_buffer out) {
    TRY(check_plan(plan));
    return execute(plan, in, out, FFTGEN_OK);
}

static fftgen_status stage_input(const fftgen_mpi_plan *self, const void *in, const void *out,
                                 fftgen_buffer buffers[2]) {
    fftgen_mpi_box from = FFTGEN_MPI_BOX_INIT;
    fftgen_mpi_box to = FFTGEN_MPI_BOX_INIT;
    TRY(route_boxes(&self->route, &from, &to));
    int64_t in_bytes = from.count[0] * from.stride[0] * from.element_bytes;
    if ((in_bytes && !in) || (to.count[0] * to.stride[0] != 0 && !out))
        return error_set(FFTGEN_INVALID, "the input or the output is NULL");
    if (from.bytes)
        TRY(fftgen_buffer_create(self->device, from.bytes, &buffers[0]));
    if (to.bytes && !self->request.in_place)
        TRY(fftgen_buffer_create(self->device, to.bytes, &buffers[1]));
    return in_bytes ? fftgen_buffer_write(self->device, buffers[0], in, in_bytes) : FFTGEN_OK;
}

fftgen_status fftgen_mpi_execute_host(fftgen_mpi_plan *plan, const void *in, void *out) {
    TRY(check_plan(plan));
    fftgen_buffer buffers[2] = {{0}};
    fftgen_status status = stage_input(plan, in, out, buffers);
    status = execute(plan, buffers[0], buffers[1], status);
    if (status == FFTGEN_OK) {
        int64_t bytes =
            layout_own(&plan->route, plan->route.step_count - 1, FFTGEN_OUTPUT, 0).bytes;
        if (bytes)
            status = fftgen_buffer_read(plan->device, buffers[!plan->request.in_place], out, bytes);
        status = agree_on_status(plan->channel.communicator, status);
    }
    fftgen_buffer_destroy(plan->device, buffers[0]);
    fftgen_buffer_destroy(plan->device, buffers[1]);
    return status;
}
