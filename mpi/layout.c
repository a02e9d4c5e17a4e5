/* The layouts of the caller's arrays, and of messages. */
#include "mpi/layout.h"

/* The axis that is whole in `here` and spread in `there`. */
static int axis_whole_in(const step *here, const step *there) {
    int axis = 0;
    while (here->spread[axis] != '.' || there->spread[axis] == '.')
        axis++;
    return axis;
}

int layout_outermost(const route *way, int index) {
    return axis_whole_in(&way->steps[index + 1], &way->steps[index]);
}

static layout layout_of_caller(const request *asked, const box *mine, bool is_real) {
    layout self = {.blocked = NO_AXIS, .sliced = NO_AXIS};
    self.element_bytes = is_real ? asked->point_bytes / 2 : asked->point_bytes;
    int64_t elements = 1;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        self.stride[axis] = elements;
        if (is_real && axis == asked->dims - 1)
            elements *= asked->in_place ? 2 * asked->shape[axis] : asked->lengths[axis];
        else
            elements *= mine->count[axis];
    }
    self.bytes = elements * self.element_bytes;
    return self;
}

/* Gives the elements of one block. */
static int64_t set_strides(layout *self, const int64_t *pitch, int outermost) {
    int64_t row = 1;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        self->stride[axis] = row;
        row *= axis == outermost ? 1 : pitch[axis];
    }
    self->stride[outermost] = row;
    return row * pitch[outermost];
}

/* `extent` is that of the last block. */
static void set_bytes(layout *self, const box *extent, int64_t blocks) {
    int64_t last = (blocks - 1) * self->block_stride;
    for (int axis = 0; axis < AXES; axis++)
        last += (extent->count[axis] - 1) * self->stride[axis];
    self->bytes = box_points(extent) ? (last + 1) * self->element_bytes : 0;
}

/* One end of the exchange after step `index`. Where it is padded, every block and every chunk has
 * the pitch of a full one at both ends, so that one plan stores them all. */
static layout layout_of_messages(const route *way, int index, bool is_sender, const box *mine,
                                 int chunk) {
    const step *sender = &way->steps[index];
    int outermost = layout_outermost(way, index);
    int split = axis_whole_in(sender, sender + 1);
    bool is_padded = way->is_padded && sender->axes;
    layout self = {
        .blocked = NO_AXIS, .sliced = NO_AXIS, .element_bytes = way->request->point_bytes};
    box extent = *mine;
    if (sender->chunk_count > 1 && (is_sender || index + 1 < way->gathered)) {
        self.sliced = sender->chunked;
        self.first = chunk * sender->chunk;
        int64_t left = mine->count[self.sliced] - (is_padded ? 0 : self.first);
        extent.count[self.sliced] = least(sender->chunk, greatest(left, 0));
    }
    box pitch = extent;
    int64_t block = route_box(way, index + 1, 0).count[split];
    if (is_padded)
        pitch.count[split] = split == sender->chunked ? sender->chunk : block;
    int64_t block_elements = set_strides(&self, pitch.count, outermost);
    int64_t blocks = is_sender && is_padded ? divide_up(mine->count[split], block) : 1;
    if (blocks > 1) {
        self.blocked = split;
        self.block = block;
        self.block_stride = block_elements;
        extent.count[split] = least(pitch.count[split], mine->count[split] - (blocks - 1) * block);
    }
    set_bytes(&self, &extent, blocks);
    return self;
}

layout layout_of(const route *way, int index, fftgen_side side, const box *mine, int chunk) {
    const request *asked = way->request;
    const step *work = &way->steps[index];
    if (index == 0 && (side == FFTGEN_INPUT || !work->axes))
        return layout_of_caller(asked, mine, asked->is_real_in);
    if (index == way->step_count - 1 && (side == FFTGEN_OUTPUT || !work->axes))
        return layout_of_caller(asked, mine, asked->is_real_out);
    /* A gathered step that is not the last works in place. */
    bool is_sender = side == FFTGEN_OUTPUT && index < way->gathered;
    return layout_of_messages(way, is_sender ? index : index - 1, is_sender, mine, chunk);
}

layout layout_own(const route *way, int index, fftgen_side side, int chunk) {
    return layout_of(way, index, side, &way->steps[index].box, chunk);
}

int64_t layout_offset(const layout *self, const box *mine, const int64_t *point) {
    int64_t offset = 0;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t index = point[axis] - mine->start[axis];
        if (axis == self->blocked) {
            offset += index / self->block * self->block_stride;
            index %= self->block;
        }
        offset += (axis == self->sliced ? index - self->first : index) * self->stride[axis];
    }
    return offset * self->element_bytes;
}
