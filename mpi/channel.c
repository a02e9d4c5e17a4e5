/* Choosing a transport, and making its pinned memory or its datatypes. */
#include "mpi/channel.h"

#include "mpi/agree.h"

#include <stdlib.h>
#include <string.h>

#define DIRECT_MESSAGE_BYTES (1 << 30)
#define STAGED_MESSAGE_BYTES (4 << 20)
#define PINNED_BYTES (32 << 20) /* each way, unless one message is longer */
#define PINNED_FRACTION 4       /* likewise, of a share */

static bool is_strided(int rank, const timeline *order) {
    bool found = false;
    for (size_t i = 0; i < order->sends.count; i++)
        found = found || !is_contiguous(&order->sends.items[i].from, order->sends.items[i].size);
    for (size_t i = 0; i < order->receives.count; i++) {
        const message *item = &order->receives.items[i];
        found = found || (item->peer != rank && !is_contiguous(&item->to, item->size));
    }
    return found;
}

/* Open MPI moves a datatype on a GPU far more slowly than a pitched copy to pinned memory does. */
static fftgen_status direct_is_better(const channel *self, const route *mine, int *is_better) {
    const request *asked = mine->request;
    if (asked->ranks == 1 || !self->mover->api->address || !mpi_reaches_cuda())
        return FFTGEN_OK;
    timeline order;
    fftgen_status status = timeline_make(mine, channel_message_limit(asked, true), &order);
    *is_better = status == FFTGEN_OK && !is_strided(mine->rank, &order);
    timeline_destroy(&order);
    return status;
}

fftgen_status channel_choose(channel *self, const route *mine) {
    fftgen_mpi_transport wanted = mine->request->options.transport;
    int can = wanted == FFTGEN_MPI_DIRECT;
    fftgen_status status =
        wanted == FFTGEN_MPI_AUTOMATIC ? direct_is_better(self, mine, &can) : FFTGEN_OK;
    int all_can = 0;
    TRY(MPI_CALL(MPI_Allreduce, &can, &all_can, 1, MPI_INT, MPI_LAND, self->communicator));
    self->is_direct = all_can;
    return status;
}

int64_t channel_message_limit(const request *asked, bool is_direct) {
    if (asked->options.message_limit)
        return asked->options.message_limit;
    return is_direct ? DIRECT_MESSAGE_BYTES : STAGED_MESSAGE_BYTES;
}

static const datatype *find_datatype(const channel *self, const place *end, region size) {
    for (size_t i = 0; i < self->datatype_count; i++) {
        const datatype *each = &self->datatypes[i];
        if (memcmp(&each->size, &size, sizeof size) == 0 && each->row_pitch == end->row_pitch &&
            each->plane_pitch == end->plane_pitch)
            return each;
    }
    return NULL;
}

/* A message has at most INT_MAX bytes, so each count is an int. */
static fftgen_status build_datatype(datatype *self) {
    MPI_Datatype plane = MPI_DATATYPE_NULL;
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    TRY(MPI_CALL(MPI_Type_create_hvector, (int)self->size.rows, (int)self->size.bytes,
                 (MPI_Aint)self->row_pitch, MPI_BYTE, &plane));
    fftgen_status status = MPI_CALL(MPI_Type_create_hvector, (int)self->size.planes, 1,
                                    (MPI_Aint)self->plane_pitch, plane, &whole);
    MPI_Type_free(&plane);
    TRY(status);
    self->type = whole;
    return MPI_CALL(MPI_Type_commit, &self->type);
}

static fftgen_status add_datatype(channel *self, const place *end, region size) {
    if (is_contiguous(end, size) || find_datatype(self, end, size))
        return FFTGEN_OK;
    datatype *all = realloc(self->datatypes, (self->datatype_count + 1) * sizeof *all);
    if (!all)
        return error_no_memory();
    self->datatypes = all;
    datatype *made = &all[self->datatype_count++];
    *made = (datatype){size, end->row_pitch, end->plane_pitch, MPI_DATATYPE_NULL};
    return build_datatype(made);
}

static fftgen_status add_datatypes(channel *self, int rank, const timeline *order) {
    for (size_t i = 0; i < order->sends.count; i++)
        TRY(add_datatype(self, &order->sends.items[i].from, order->sends.items[i].size));
    for (size_t i = 0; i < order->receives.count; i++) {
        const message *item = &order->receives.items[i];
        if (item->peer != rank)
            TRY(add_datatype(self, &item->to, item->size));
    }
    return FFTGEN_OK;
}

fftgen_status channel_prepare(channel *self, const route *mine, const timeline *order) {
    self->in_flight = MOST_IN_FLIGHT;
    if (self->is_direct)
        return add_datatypes(self, mine->rank, order);
    if (order->longest == 0)
        return FFTGEN_OK;
    int64_t room = least(PINNED_BYTES, mine->share_bytes / PINNED_FRACTION);
    self->in_flight = (int)greatest(1, least(MOST_IN_FLIGHT, room / order->longest));
    self->staged_bytes = order->longest;
    mover *carrier = self->mover;
    TRY(carrier->api->enter(carrier));
    fftgen_status status = carrier->api->pin(carrier, 2 * self->staged_bytes * self->in_flight);
    carrier->api->leave(carrier);
    return status;
}

void channel_describe(const channel *self, const place *end, region size, int *count,
                      MPI_Datatype *type) {
    const datatype *strided = find_datatype(self, end, size);
    *count = strided ? 1 : (int)region_bytes(size);
    *type = strided ? strided->type : MPI_BYTE;
}

/* MPI goes first, since it may still have the memory registered. */
void channel_close(channel *self) {
    for (size_t i = 0; i < self->datatype_count && mpi_is_running(); i++) {
        if (self->datatypes[i].type != MPI_DATATYPE_NULL)
            MPI_Type_free(&self->datatypes[i].type);
    }
    free(self->datatypes);
    communicator_free(&self->communicator);
    mover_close(self->mover);
}
