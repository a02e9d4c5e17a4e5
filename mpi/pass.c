/* Planning a step's pieces within the memory that is left, and launching them. */
#include "mpi/pass.h"

#define SHARES 3
#define FEWEST_LINES 16 /* of a 2-D grid in one launch, however little room there is */

/* The spare array is free past its slots, and in place all of it once they are done with. */
static int64_t first_free_byte(const pass *self) {
    const route *mine = self->route;
    if (self->step < &mine->steps[mine->gathered])
        return mine->slots_end;
    return mine->request->in_place ? 0 : mine->spare_bytes;
}

/* Launches fewer items at a time, until their workspace is within `room`. */
static fftgen_status fit_workspace(piece *self, int64_t room, int64_t fewest, int64_t *bytes) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    int64_t unavoidable = 0;
    launch.batch = least(fewest, self->round);
    TRY(fftgen_plan_workspace_bytes(self->plan, &launch, &unavoidable));
    launch.batch = 1;
    TRY(fftgen_plan_workspace_bytes(self->plan, &launch, bytes));
    room = *bytes <= room ? room : unavoidable;
    for (;; self->round = divide_up(self->round, 2)) {
        launch.batch = self->round;
        TRY(fftgen_plan_workspace_bytes(self->plan, &launch, bytes));
        if (*bytes <= room || self->round == 1)
            return FFTGEN_OK;
    }
}

fftgen_status pass_plan(pass *self, fftgen_device *device, const fftgen_plan_options *options) {
    const route *mine = self->route;
    int64_t in_spare = mine->spare_bytes - first_free_byte(self) - WORKSPACE_UNIT;
    int64_t room = greatest(in_spare, SHARES * mine->share_bytes - route_total_bytes(mine));
    for (piece *each = self->pieces; each < self->pieces + self->piece_count; each++) {
        int64_t bytes = 0;
        fftgen_status status = fftgen_plan_create(device, each->problem, options, &each->plan);
        if (status == FFTGEN_OK)
            status = fit_workspace(each, room, mine->request->dims == 2 ? FEWEST_LINES : 1, &bytes);
        if (status != FFTGEN_OK)
            return error_set(status, "%s (planning '%s')", fftgen_error(), each->problem);
        self->workspace_bytes = greatest(self->workspace_bytes, bytes);
    }
    bool is_in_spare = self->workspace_bytes > 0 && self->workspace_bytes <= in_spare;
    self->spare_offset = is_in_spare ? first_free_byte(self) : -1;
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
    launch->batch = greatest(0, least(part->round, end - first));
    launch->scale = part->scale;
    launch->in =
        buffer_at(locate(&work->in, arrays, chunk, first, start, part->in_step), part->in_offset);
    launch->out = part->stays
                      ? launch->in
                      : buffer_at(locate(&work->out, arrays, chunk, first, start, part->out_step),
                                  part->out_offset);
    return first + launch->batch;
}

fftgen_status pass_run(const pass *self, const fftgen_buffer *arrays, fftgen_buffer workspace,
                       int chunk) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.workspace = workspace;
    for (const piece *each = self->pieces; each < self->pieces + self->piece_count; each++) {
        for (int64_t next = pass_aim(self, each, arrays, chunk, 0, &launch); launch.batch > 0;
             next = pass_aim(self, each, arrays, chunk, next, &launch))
            TRY(fftgen_execute(each->plan, &launch));
    }
    return FFTGEN_OK;
}

void pass_destroy(pass *self) {
    for (int i = 0; i < self->piece_count; i++)
        fftgen_plan_destroy(self->pieces[i].plan);
}
