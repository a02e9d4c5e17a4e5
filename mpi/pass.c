/* Planning a step's pieces within the memory that is left, and launching them. */
#include "mpi/pass.h"

#include "mpi/storage.h"

#define SHARES 3
#define WORKSPACE_UNIT 16 /* bytes that a workspace is aligned to */

static fftgen_status workspace_for(const piece *self, int64_t items, int64_t *bytes) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.batch = items;
    return fftgen_plan_workspace_bytes(self->plan, &launch, bytes);
}

/* Launches fewer items at a time, until their workspace fits in the vacancy, or in what the arrays
 * leave of three shares, or is no more than one item's. */
static fftgen_status fit_workspace(pass *self, piece *part) {
    int64_t vacant = self->vacancy.bytes - WORKSPACE_UNIT;
    int64_t unused = SHARES * self->route->share_bytes - route_total_bytes(self->route);
    int64_t smallest = 0;
    int64_t bytes = 0;
    TRY(workspace_for(part, 1, &smallest));
    for (;; part->most_items = divide_up(part->most_items, 2)) {
        TRY(workspace_for(part, part->most_items, &bytes));
        if (bytes <= greatest(smallest, greatest(vacant, unused)))
            break;
    }
    part->is_in_vacancy = bytes > 0 && bytes <= vacant;
    self->workspace_bytes = greatest(self->workspace_bytes, part->is_in_vacancy ? 0 : bytes);
    return FFTGEN_OK;
}

fftgen_status pass_plan(pass *self, fftgen_device *device, const fftgen_plan_options *options) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(fftgen_device_profile(device, &profile));
    self->has_pointers = profile.target == FFTGEN_CUDA;
    self->vacancy = storage_vacancy(self->route, (int)(self->step - self->route->steps));
    for (piece *each = self->pieces; each < self->pieces + self->piece_count; each++) {
        fftgen_status status = fftgen_plan_create(device, each->problem, options, &each->plan);
        if (status == FFTGEN_OK)
            status = fit_workspace(self, each);
        if (status != FFTGEN_OK)
            return error_set(status, "%s (planning '%s')", fftgen_error(), each->problem);
    }
    return FFTGEN_OK;
}

/* A slot holds only its own chunk's items. */
static fftgen_buffer locate(const storage *side, const fftgen_buffer *arrays, int chunk,
                            int64_t item, int64_t chunk_start, int64_t step_bytes) {
    int64_t index = side->slots ? item - chunk_start : item;
    return buffer_at(arrays[side->array], slot_offset(side, chunk) + index * step_bytes);
}

int64_t pass_aim(const pass *self, const piece *part, const fftgen_buffer *arrays, int chunk,
                 int64_t first, fftgen_launch *launch) {
    const step *work = self->step;
    int64_t start = chunk * work->chunk;
    int64_t end = work->chunk_count > 1 ? least(start + work->chunk, part->end) : part->end;
    first = greatest(first, greatest(start, part->first));
    launch->batch = greatest(0, least(part->most_items, end - first));
    launch->scale = part->scale;
    launch->in =
        buffer_at(locate(&work->in, arrays, chunk, first, start, part->in_step), part->in_offset);
    launch->out = part->in_place
                      ? launch->in
                      : buffer_at(locate(&work->out, arrays, chunk, first, start, part->out_step),
                                  part->out_offset);
    return first;
}

static fftgen_buffer aligned(const pass *self, fftgen_buffer buffer) {
    uint64_t position =
        (self->has_pointers ? (uintptr_t)buffer.handle : 0) + (uint64_t)buffer.offset;
    return buffer_at(buffer, (int64_t)(-position % WORKSPACE_UNIT));
}

/* The last step has no vacancy out of place. But where its items are the output's planes, those
 * still to be written are free, and serve for longer launches than the plan's own workspace. */
static fftgen_status borrow_output(const pass *self, const piece *part, int64_t first,
                                   fftgen_launch *launch) {
    const step *work = self->step;
    if (work->chunked != NO_AXIS || work->axes & 1 || part->in_place)
        return FFTGEN_OK;
    int64_t left = part->end - first;
    for (int64_t items = left / 2; items > launch->batch; items /= 2) {
        int64_t bytes = 0;
        TRY(workspace_for(part, items, &bytes));
        if (bytes + WORKSPACE_UNIT <= (left - items) * part->out_step) {
            launch->batch = items;
            launch->workspace = aligned(self, buffer_at(launch->out, items * part->out_step));
            break;
        }
    }
    return FFTGEN_OK;
}

static fftgen_status run_piece(const pass *self, const piece *part, const fftgen_buffer *arrays,
                               fftgen_buffer workspace, int chunk) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    for (int64_t first = 0;; first += launch.batch) {
        first = pass_aim(self, part, arrays, chunk, first, &launch);
        if (launch.batch == 0)
            return FFTGEN_OK;
        launch.workspace = workspace;
        TRY(borrow_output(self, part, first, &launch));
        TRY(fftgen_execute(part->plan, &launch));
    }
}

fftgen_status pass_run(const pass *self, const fftgen_buffer *arrays, fftgen_buffer workspace,
                       int chunk) {
    fftgen_buffer vacant =
        aligned(self, buffer_at(arrays[self->vacancy.array], self->vacancy.offset));
    for (const piece *each = self->pieces; each < self->pieces + self->piece_count; each++)
        TRY(run_piece(self, each, arrays, each->is_in_vacancy ? vacant : workspace, chunk));
    return FFTGEN_OK;
}

void pass_destroy(pass *self) {
    for (int i = 0; i < self->piece_count; i++)
        fftgen_plan_destroy(self->pieces[i].plan);
}
