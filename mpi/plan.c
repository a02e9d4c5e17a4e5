/* Making a distributed plan. Ranks work alone between the points where they agree, and every rank
 * reaches each such point unless all have left at the one before. */
#include "mpi/plan.h"

#include "format/sized.h"
#include "mpi/agree.h"

#include <stdlib.h>

#define DIRECT_MESSAGE_BYTES (1 << 30)
#define STAGED_MESSAGE_BYTES (4 << 20)
#define PINNED_BYTES (32 << 20) /* each way, unless one message is longer */
#define PINNED_FRACTION 4       /* likewise, of the data */

fftgen_status mover_find(const fftgen_device *device, const mover_api **api) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(fftgen_device_profile(device, &profile));
    *api = NULL;
#ifdef HAVE_CUDA
    *api = profile.target == FFTGEN_CUDA ? &cuda_mover : *api;
#endif
#ifdef HAVE_OPENCL
    *api = profile.target == FFTGEN_OPENCL ? &opencl_mover : *api;
#endif
    if (!*api)
        return error_set(FFTGEN_UNSUPPORTED, "a distributed transform needs CUDA or OpenCL, not %s",
                         profile.id);
    return FFTGEN_OK;
}

fftgen_status mover_open(const mover_api *api, fftgen_device *device, mover **self) {
    *self = NULL;
    if (!api)
        TRY(mover_find(device, &api));
    fftgen_status status = api->open(device, self);
    if (*self)
        (*self)->api = api;
    return status;
}

static fftgen_status start(fftgen_mpi_plan *self, const mover_api *api, const char *words,
                           const fftgen_mpi_options *options) {
    int rank = 0;
    int ranks = 0;
    TRY(MPI_CALL(MPI_Comm_rank, self->channel.communicator, &rank));
    TRY(MPI_CALL(MPI_Comm_size, self->channel.communicator, &ranks));
    TRY(request_read(words, options, ranks, &self->request));
    fftgen_plan_options local = FFTGEN_PLAN_OPTIONS_INIT;
    if (self->request.options.plan)
        TRY(sized_copy(&local, self->request.options.plan, SIZED_PLAN_OPTIONS));
    if (ranks > 1 && local.schedule)
        return error_set(FFTGEN_INVALID, "one schedule cannot serve the steps of several ranks");
    route_make(&self->request, rank, &self->route);
    TRY(mover_open(api, self->device, &self->channel.mover));
    if (self->request.options.transport == FFTGEN_MPI_DIRECT && !self->channel.mover->api->address)
        return error_set(FFTGEN_UNSUPPORTED, "the direct transport needs a CUDA device");
    return FFTGEN_OK;
}

static fftgen_status agree_on_transport(fftgen_mpi_plan *self) {
    fftgen_mpi_transport asked = self->request.options.transport;
    int can =
        asked == FFTGEN_MPI_DIRECT || (asked == FFTGEN_MPI_AUTOMATIC && self->request.ranks > 1 &&
                                       self->channel.mover->api->address && mpi_reaches_cuda());
    int all_can = 0;
    TRY(MPI_CALL(MPI_Allreduce, &can, &all_can, 1, MPI_INT, MPI_LAND, self->channel.communicator));
    self->channel.is_direct = all_can;
    return FFTGEN_OK;
}

static fftgen_status make_exchanges(fftgen_mpi_plan *self) {
    channel *way = &self->channel;
    int64_t limit = self->request.options.message_limit;
    if (!limit)
        limit = way->is_direct ? DIRECT_MESSAGE_BYTES : STAGED_MESSAGE_BYTES;
    int64_t longest = 0;
    for (int i = 0; i + 1 < self->route.step_count; i++) {
        TRY(exchange_make(&self->route, i, limit, &self->exchanges[i]));
        longest = greatest(longest, self->exchanges[i].longest);
    }
    way->slots = MOST_SLOTS;
    if (way->is_direct || longest == 0)
        return FFTGEN_OK;
    int64_t data = greatest(route_inbox_bytes(&self->route), route_outbox_bytes(&self->route));
    int64_t room = least(PINNED_BYTES, data / PINNED_FRACTION);
    way->slots = (int)greatest(1, least(MOST_SLOTS, room / longest));
    way->slot_bytes = longest;
    TRY(way->mover->api->enter(way->mover));
    fftgen_status status = way->mover->api->pin(way->mover, 2 * way->slots * longest);
    way->mover->api->leave(way->mover);
    return status;
}

static fftgen_status allocate(fftgen_mpi_plan *self, int64_t bytes, fftgen_buffer *buffer) {
    self->device_bytes += bytes;
    return bytes ? fftgen_buffer_create(self->device, bytes, buffer) : FFTGEN_OK;
}

/* The arrays come first, since a grid that is too large should fail before any compiling. */
static fftgen_status build(fftgen_mpi_plan *self) {
    TRY(allocate(self, route_inbox_bytes(&self->route), &self->inbox));
    if (self->request.in_place)
        TRY(allocate(self, route_outbox_bytes(&self->route), &self->outbox));
    TRY(make_exchanges(self));
    int64_t workspace = 0;
    for (int i = 0; i < self->route.step_count; i++) {
        pass_describe(&self->route, i, &self->passes[i]);
        TRY(pass_plan(&self->passes[i], self->device, self->request.options.plan));
        workspace = greatest(workspace, self->passes[i].workspace_bytes);
    }
    self->request.options.plan = NULL;
    return allocate(self, workspace, &self->workspace);
}

static fftgen_status complete(fftgen_mpi_plan *self) {
    MPI_Comm communicator = self->channel.communicator;
    TRY(agree_on_request(communicator, &self->request));
    fftgen_status status = agree_on_transport(self);
    return agree_on_status(communicator, status == FFTGEN_OK ? build(self) : status);
}

fftgen_status plan_create_with(const mover_api *api, MPI_Comm communicator, fftgen_device *device,
                               const char *words, const fftgen_mpi_options *options,
                               fftgen_mpi_plan **plan) {
    if (plan)
        *plan = NULL;
    MPI_Comm own = MPI_COMM_NULL;
    TRY(communicator_duplicate(communicator, &own));
    fftgen_mpi_plan *self = plan && device ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        fftgen_status status = agree_on_status(
            own, plan && device ? error_no_memory()
                                : error_set(FFTGEN_INVALID,
                                            "planning needs a device, and a place for the plan"));
        communicator_free(&own);
        return status;
    }
    self->device = device;
    self->channel.communicator = own;
    fftgen_status started = start(self, api, words, options);
    fftgen_status status = agree_on_status(own, started);
    if (started == FFTGEN_OK && status == FFTGEN_OK)
        status = complete(self);
    if (status == FFTGEN_OK)
        *plan = self;
    else
        fftgen_mpi_plan_destroy(self);
    return status;
}

fftgen_status fftgen_mpi_plan_create(MPI_Comm communicator, fftgen_device *device,
                                     const char *problem, const fftgen_mpi_options *options,
                                     fftgen_mpi_plan **plan) {
    return plan_create_with(NULL, communicator, device, problem, options, plan);
}

void fftgen_mpi_plan_destroy(fftgen_mpi_plan *plan) {
    if (!plan)
        return;
    /* First, since an MPI may still have the buffers registered. */
    communicator_free(&plan->channel.communicator);
    if (plan->channel.mover)
        plan->channel.mover->api->close(plan->channel.mover);
    fftgen_buffer buffers[] = {plan->inbox, plan->outbox, plan->workspace};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        fftgen_buffer_destroy(plan->device, buffers[i]);
    for (size_t i = 0; i < COUNT_OF(plan->passes); i++)
        pass_destroy(&plan->passes[i]);
    for (size_t i = 0; i < COUNT_OF(plan->exchanges); i++)
        exchange_destroy(&plan->exchanges[i]);
    free(plan);
}

fftgen_status fftgen_mpi_plan_info(const fftgen_mpi_plan *plan, fftgen_mpi_info *info) {
    if (!plan)
        return error_set(FFTGEN_INVALID, "the plan is NULL");
    const channel *way = &plan->channel;
    const int32_t *grid = plan->request.options.grid;
    fftgen_mpi_info own = {.size = sizeof own,
                           .problem = plan->request.problem,
                           .grid = {grid[0], grid[1]},
                           .transport = way->is_direct ? FFTGEN_MPI_DIRECT : FFTGEN_MPI_STAGED,
                           .exchanges = plan->route.step_count - 1,
                           .device_bytes = plan->device_bytes,
                           .pinned_bytes = 2 * way->slots * way->slot_bytes};
    for (int i = 0; i < plan->route.step_count; i++) {
        for (int at = 0; at < plan->passes[i].piece_count; at++)
            own.table_bytes += fftgen_plan_retained_bytes(plan->passes[i].pieces[at].plan);
    }
    for (int i = 0; i < own.exchanges; i++) {
        const message_list *sends = &plan->exchanges[i].sends;
        own.messages += (int64_t)sends->count;
        for (size_t at = 0; at < sends->count; at++)
            own.sent_bytes += sends->items[at].bytes;
    }
    return sized_copy(info, &own, SIZED_MPI_INFO);
}

fftgen_status fftgen_mpi_plan_boxes(const fftgen_mpi_plan *plan, fftgen_mpi_box *in,
                                    fftgen_mpi_box *out) {
    if (!plan)
        return error_set(FFTGEN_INVALID, "the plan is NULL");
    return route_boxes(&plan->route, in, out);
}
