/* Loads and stores: their bounds, their alignment, and the races between them. */
#include "tests/support/interpreter/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BANK_ROW_BYTES 128

static fftgen_status open_shared(const machine *self, view *target) {
    int64_t bytes = target->buffer->count * target->element_bytes;
    if (self->launch->shared_bytes)
        bytes = self->launch->shared_bytes;
    target->rank_bytes = (bytes / BANK_ROW_BYTES + 1) * BANK_ROW_BYTES;
    target->memory = (memory_range){.end = bytes};
    target->cell_shift = __builtin_ctz((unsigned)target->element_bytes);
    size_t total = (size_t)(target->rank_bytes * self->kernel->cluster);
    target->memory.allocation = malloc(total);
    target->cells = calloc(total >> target->cell_shift, sizeof(cell));
    target->owns_cells = true;
    return target->memory.allocation && target->cells ? FFTGEN_OK : error_no_memory();
}

static fftgen_status open_global(view *target, const memory_range *given) {
    const ir_buffer *buffer = target->buffer;
    target->memory = *given;
    int64_t table_end = given->origin + buffer->count * target->element_bytes;
    if (buffer->space == SPACE_TABLE) {
        target->memory.first = given->origin;
        target->memory.end = table_end < given->end ? table_end : given->end;
    }
    return FFTGEN_OK;
}

/* Views of one allocation share their cells, which are as fine as the smallest element. */
static fftgen_status open_cells(const machine *self, view *owner) {
    memory_range whole = owner->memory;
    int grain = owner->element_bytes;
    view *end = self->views + self->view_count;
    for (const view *other = self->views; other < end; other++) {
        if (other->memory.allocation != whole.allocation)
            continue;
        grain = other->element_bytes < grain ? other->element_bytes : grain;
        whole.first = other->memory.first < whole.first ? other->memory.first : whole.first;
        whole.end = other->memory.end > whole.end ? other->memory.end : whole.end;
    }
    cell *cells = calloc((size_t)((whole.end - whole.first) / grain + 2), sizeof *cells);
    owner->cells = cells;
    owner->owns_cells = true;
    for (view *other = self->views; other < end; other++) {
        if (other->memory.allocation != whole.allocation)
            continue;
        other->cells = cells;
        other->cell_shift = __builtin_ctz((unsigned)grain);
        other->cell_origin = whole.first / grain * grain;
    }
    return cells ? FFTGEN_OK : error_no_memory();
}

fftgen_status memory_open(machine *self) {
    int count = 0;
    int global_count = 0;
    for (const ir_buffer *buffer = self->kernel->buffers; buffer; buffer = buffer->next) {
        count++;
        global_count += buffer->space != SPACE_SHARED;
    }
    if (global_count != self->launch->binding_count)
        return error_set(FFTGEN_DEVICE_ERROR, "%s takes %d buffers, not %d", self->kernel->name,
                         global_count, self->launch->binding_count);
    self->views = calloc((size_t)count + 1, sizeof *self->views);
    self->addresses = calloc((size_t)self->kernel->threads, sizeof *self->addresses);
    if (!self->views || !self->addresses)
        return error_no_memory();
    const memory_range *given = self->launch->bindings;
    for (const ir_buffer *buffer = self->kernel->buffers; buffer; buffer = buffer->next) {
        view *target = &self->views[self->view_count++];
        target->buffer = buffer;
        target->element_bytes = buffer_element_bytes(buffer);
        TRY(buffer->space == SPACE_SHARED ? open_shared(self, target)
                                          : open_global(target, given++));
    }
    view *target = self->views;
    for (const ir_buffer *buffer = self->kernel->buffers; buffer; buffer = buffer->next, target++)
        if (buffer->is_written && !target->cells)
            TRY(open_cells(self, target));
    return FFTGEN_OK;
}

void memory_forget_shared(const machine *self) {
    for (view *target = self->views; target < self->views + self->view_count; target++) {
        size_t count = (size_t)(target->rank_bytes * self->kernel->cluster) >> target->cell_shift;
        if (target->buffer->space == SPACE_SHARED)
            memset(target->cells, 0, count * sizeof(cell));
    }
}

void memory_receive(const machine *self, const block *current) {
    for (view *target = self->views; target < self->views + self->view_count; target++) {
        int64_t count = target->rank_bytes >> target->cell_shift;
        for (int64_t at = current->rank * count; at < (current->rank + 1) * count; at++)
            if (target->cells[at].write.time == IN_FLIGHT)
                target->cells[at].write =
                    (stamp){(int32_t)current->index, EVERY_THREAD, current->time};
    }
}

void memory_close(machine *self) {
    for (int index = 0; index < self->view_count; index++) {
        if (self->views[index].buffer->space == SPACE_SHARED)
            free(self->views[index].memory.allocation);
        if (self->views[index].owns_cells)
            free(self->views[index].cells);
    }
    free(self->views);
    free(self->addresses);
}

/* Another block's shared memory exists only from a cluster barrier before the store until one
 * after it. The second half is checked when the cluster ends. */
static fftgen_status reach_rank(const machine *self, const block *current, int thread, int64_t rank,
                                bool is_counted) {
    if (rank < 0 || rank >= self->kernel->cluster)
        return fault(self, current, thread, "the cluster has no block of rank %" PRId64, rank);
    if (current->waits == 0)
        return fault(self, current, thread, "it stores to a block that may not have started");
    block *receiver = &self->blocks[rank];
    if (is_counted && --receiver->expected < 0)
        return fault(self, current, thread, "it sends a block more than that block expects");
    if (!is_counted && receiver->waits_owed <= current->arrivals)
        receiver->waits_owed = current->arrivals + 1;
    return FFTGEN_OK;
}

static bool is_counted_store(const ir_node *node) {
    return node->operand[4] && node->integer;
}

/* Fills in `addresses`, as offsets in the view's allocation. */
static fftgen_status locate(const machine *self, const block *current, const ir_node *node,
                            const view *target) {
    const value *indices = row_of(self, current, node->operand[0]);
    const value *guards = node->operand[1] ? row_of(self, current, node->operand[1]) : NULL;
    const value *ranks = node->operand[4] ? row_of(self, current, node->operand[4]) : NULL;
    if (target->memory.origin % target->element_bytes != 0)
        return fault(self, current, -1, "%s is misaligned for its elements of %d bytes",
                     target->buffer->name, target->element_bytes);
    int64_t first = (target->memory.first - target->memory.origin) / target->element_bytes;
    int64_t end = (target->memory.end - target->memory.origin) / target->element_bytes;
    for (int t = 0; t < self->kernel->threads; t++) {
        self->addresses[t] = NO_ACCESS;
        if (t >= current->threads || (guards && !guards[t].integer))
            continue;
        int64_t index = indices[t].integer;
        if (target->buffer->space == SPACE_REGISTERS)
            index = index * self->kernel->threads + t;
        if (index < first || index >= end)
            return fault(self, current, t,
                         "%s[%" PRId64 "] is out of range [%" PRId64 ", %" PRId64 ")",
                         target->buffer->name, index, first, end);
        int64_t rank = ranks ? ranks[t].integer : current->rank;
        if (rank != current->rank || is_counted_store(node))
            TRY(reach_rank(self, current, t, rank, is_counted_store(node)));
        self->addresses[t] =
            target->memory.origin + rank * target->rank_bytes + index * target->element_bytes;
    }
    return FFTGEN_OK;
}

static fftgen_status race(const machine *self, const block *current, const ir_node *node,
                          int thread, stamp earlier, const char *deed) {
    return fault(self, current, thread,
                 "a race: it %s %s[%" PRId64 "], which thread %d of block %d %s",
                 node->op == IR_LOAD ? "reads" : "writes", node->buffer->name,
                 row_of(self, current, node->operand[0])[thread].integer, earlier.thread,
                 earlier.block, deed);
}

static fftgen_status note_read(const machine *self, const block *current, const ir_node *node,
                               stamp now, cell *place) {
    if (place->write.time == 0) {
        if (node->buffer->space == SPACE_SHARED)
            return fault(self, current, now.thread, "%s[%" PRId64 "] was never written",
                         node->buffer->name,
                         row_of(self, current, node->operand[0])[now.thread].integer);
    } else if (!is_ordered(self, current, place->write, now.thread, node->buffer->space)) {
        return race(self, current, node, now.thread, place->write, "wrote");
    } else if (place->write.block != now.block && node->buffer->space != SPACE_SHARED &&
               node->cache != CACHE_COHERENT) {
        return fault(self, current, now.thread, "it loads block %d's data without CACHE_COHERENT",
                     place->write.block);
    }
    if (!is_ordered(self, current, place->read, now.thread, node->buffer->space))
        place->other_read = place->read;
    place->read = now;
    return FFTGEN_OK;
}

static fftgen_status note_write(const machine *self, const block *current, const ir_node *node,
                                stamp now, cell *place) {
    if (!is_ordered(self, current, place->write, now.thread, node->buffer->space))
        return race(self, current, node, now.thread, place->write, "wrote");
    if (!is_ordered(self, current, place->read, now.thread, node->buffer->space))
        return race(self, current, node, now.thread, place->read, "read");
    if (!is_ordered(self, current, place->other_read, now.thread, node->buffer->space))
        return race(self, current, node, now.thread, place->other_read, "read");
    *place = (cell){.write = now};
    if (is_counted_store(node))
        place->write.time = IN_FLIGHT;
    return FFTGEN_OK;
}

static fftgen_status find_races(const machine *self, const block *current, const ir_node *node,
                                const view *target) {
    int cells_each = target->element_bytes >> target->cell_shift;
    for (int t = 0; t < self->kernel->threads; t++) {
        if (self->addresses[t] == NO_ACCESS)
            continue;
        stamp now = {(int32_t)current->index, (uint16_t)t, current->time};
        cell *first =
            &target->cells[(self->addresses[t] - target->cell_origin) >> target->cell_shift];
        for (cell *place = first; place < first + cells_each; place++)
            TRY(node->op == IR_LOAD ? note_read(self, current, node, now, place)
                                    : note_write(self, current, node, now, place));
    }
    return FFTGEN_OK;
}

static value load_lane(const ir_buffer *buffer, const unsigned char *from) {
    if (buffer->is_index) {
        int32_t index;
        memcpy(&index, from, sizeof index);
        return (value){.integer = index};
    }
    return (value){.real = scalar_load(buffer->type, from)};
}

static void store_lane(const ir_buffer *buffer, unsigned char *to, value stored) {
    if (buffer->is_index)
        memcpy(to, &(int32_t){(int32_t)stored.integer}, sizeof(int32_t));
    else
        scalar_store(buffer->type, to, stored.real);
}

static void move_lane(const machine *self, const block *current, const ir_node *node,
                      const view *target, int lane) {
    int threads = self->kernel->threads;
    const int64_t *addresses = self->addresses;
    unsigned char *base = target->memory.allocation + lane * target->element_bytes / 2;
    if (node->op == IR_LOAD) {
        value *out = row_of(self, current, node) + lane * threads;
        for (int t = 0; t < threads; t++)
            out[t] = addresses[t] == NO_ACCESS ? (value){0}
                                               : load_lane(node->buffer, base + addresses[t]);
    } else {
        const value *row = row_of(self, current, node->operand[2 + lane]);
        for (int t = 0; t < threads; t++)
            if (addresses[t] != NO_ACCESS)
                store_lane(node->buffer, base + addresses[t], row[t]);
    }
}

fftgen_status memory_access(const machine *self, const block *current, const ir_node *node) {
    const view *target = &self->views[self->source[node->id]];
    TRY(locate(self, current, node, target));
    if (node->op == IR_PREFETCH)
        return FFTGEN_OK;
    if (target->cells)
        TRY(find_races(self, current, node, target));
    if (self->launch->traffic)
        traffic_add(self, node, target);
    move_lane(self, current, node, target, 0);
    if (node->buffer->lanes == 2)
        move_lane(self, current, node, target, 1);
    return FFTGEN_OK;
}
