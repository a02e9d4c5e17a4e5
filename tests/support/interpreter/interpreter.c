/* Runs a launch: clusters in index order, and a cluster's blocks in turn until each must wait. */
#include "tests/support/interpreter/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ROW_PADDING 8 /* keeps rows out of each other's cache sets */

static void set_index(const machine *self, const block *current, const ir_node *loop,
                      int64_t index) {
    for (int t = 0; t < self->kernel->threads; t++)
        row_of(self, current, loop)[t].integer = index;
}

/* The place of the CASE for `chosen`, or else that of the choice's END. */
static int find_case(const machine *self, const ir_node *choice, int64_t chosen) {
    int at = choice->id + 1;
    while (at < self->jump[choice->id] && self->kernel->nodes[at]->integer != chosen)
        at = self->jump[at] + 1;
    return at;
}

/* A jump sets `next` to the node before the one to run. */
static fftgen_status enter_region(const machine *self, block *current, const ir_node *node) {
    int64_t given;
    TRY(uniform_value(self, current, node->operand[0], &given));
    if (node->op == IR_LOOP)
        set_index(self, current, node, 0);
    if (node->op == IR_CHOICE)
        current->next = find_case(self, node, given);
    else if (given <= 0)
        current->next = self->jump[node->id];
    return FFTGEN_OK;
}

static int block_threads(const machine *self) {
    return self->launch->threads ? self->launch->threads : self->kernel->threads;
}

/* Gives the threads the indices from `first` on. If none is left, all threads go on, and it returns
 * false. */
static bool deal_indices(const machine *self, block *current, const ir_node *each, int64_t first) {
    int64_t left = row_of(self, current, each->operand[0])->integer - first;
    current->threads = left > 0 && left < block_threads(self) ? (int)left : block_threads(self);
    for (int t = 0; t < current->threads; t++)
        row_of(self, current, each)[t].integer = left > 0 ? first + t : 0;
    return left > 0;
}

static fftgen_status enter_each(const machine *self, block *current, const ir_node *each) {
    int64_t given;
    TRY(uniform_value(self, current, each->operand[0], &given));
    TRY(uniform_value(self, current, each->operand[1], &given));
    if (given != block_threads(self))
        return fault(self, current, -1, "it deals to %" PRId64 " threads, of %d", given,
                     block_threads(self));
    if (!deal_indices(self, current, each, 0))
        current->next = self->jump[each->id];
    return FFTGEN_OK;
}

static void leave_region(const machine *self, block *current, const ir_node *end) {
    const ir_node *target = self->kernel->nodes[self->jump[end->id]];
    if (target->op == IR_EACH) {
        int64_t next = row_of(self, current, target)->integer + block_threads(self);
        if (!deal_indices(self, current, target, next))
            return;
    }
    if (target->op == IR_LOOP) {
        int64_t index = row_of(self, current, target)->integer + 1;
        if (index == row_of(self, current, target->operand[0])->integer)
            return;
        set_index(self, current, target, index);
    }
    current->next = target->id;
}

static fftgen_status run_node(machine *self, block *current, const ir_node *node,
                              bool *is_waiting) {
    switch (node->op) {
    case IR_LOAD:
    case IR_STORE:
    case IR_PREFETCH:
        return memory_access(self, current, node);
    case IR_IF:
    case IR_LOOP:
    case IR_CHOICE:
        return enter_region(self, current, node);
    case IR_EACH:
        return enter_each(self, current, node);
    case IR_END:
        leave_region(self, current, node);
        return FFTGEN_OK;
    case IR_COMMENT:
    case IR_AWAIT_EARLIER:
        return FFTGEN_OK;
    default:
        return node_is(node, OP_BOUNDARY) ? synchronise(self, current, node, is_waiting)
                                          : compute(self, current, node);
    }
}

static fftgen_status run_block(machine *self, block *current) {
    for (; current->next < self->kernel->node_count; current->next++, current->steps++) {
        const ir_node *node = self->kernel->nodes[current->next];
        bool is_waiting = false;
        TRY(run_node(self, current, node, &is_waiting));
        if (is_waiting)
            break;
        if (node_is_integer(node))
            TRY(check_range(self, current, node));
    }
    return FFTGEN_OK;
}

static void start_cluster(machine *self, int64_t first) {
    self->clock_base = self->has_signals ? 0 : first;
    memset(self->arrived[0], 0, clock_bytes(self));
    memset(self->arrived[1], 0, clock_bytes(self));
    memory_forget_shared(self);
    for (int rank = 0; rank < self->kernel->cluster; rank++) {
        block *current = &self->blocks[rank];
        *current = (block){.index = first + rank,
                           .rank = rank,
                           .threads = block_threads(self),
                           .time = 1,
                           .rows = current->rows,
                           .known = current->known};
        memset(current->known, 0, clock_bytes(self));
    }
}

static fftgen_status run_cluster(machine *self, int64_t first) {
    start_cluster(self, first);
    block *end = self->blocks + self->kernel->cluster;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (block *current = self->blocks; current < end; current++) {
            int64_t before = current->steps;
            TRY(run_block(self, current));
            has_moved |= current->steps != before;
        }
    }
    for (const block *current = self->blocks; current < end; current++) {
        if (current->next < self->kernel->node_count)
            return fault(self, current, -1, "a deadlock: no block started so far ends this wait");
        if (current->waits < current->waits_owed || current->is_expecting)
            return fault(self, current, -1, "it may have exited when another block stores to it");
    }
    return FFTGEN_OK;
}

static fftgen_status allocate_blocks(machine *self) {
    self->clock_width = self->has_signals ? self->launch->blocks : self->kernel->cluster;
    self->row_length = 2 * (size_t)self->kernel->threads + ROW_PADDING;
    self->blocks = calloc((size_t)self->kernel->cluster, sizeof *self->blocks);
    self->arrived[0] = calloc(1, clock_bytes(self));
    self->arrived[1] = calloc(1, clock_bytes(self));
    if (!self->blocks || !self->arrived[0] || !self->arrived[1])
        return error_no_memory();
    for (block *current = self->blocks; current < self->blocks + self->kernel->cluster; current++) {
        current->rows = malloc(((size_t)self->row_count + 1) * self->row_length * sizeof(value));
        current->known = calloc(1, clock_bytes(self));
        if (!current->rows || !current->known)
            return error_no_memory();
    }
    return FFTGEN_OK;
}

static fftgen_status run_launch(machine *self) {
    const ir_kernel *kernel = self->kernel;
    int64_t blocks = self->launch->blocks;
    if (kernel->threads < 1 || kernel->threads > UINT16_MAX || kernel->cluster < 1 || blocks < 1 ||
        blocks > INT32_MAX || blocks % kernel->cluster != 0)
        return error_set(FFTGEN_DEVICE_ERROR,
                         "%s cannot run as %" PRId64 " blocks of %d threads in clusters of %d",
                         kernel->name, blocks, kernel->threads, kernel->cluster);
    TRY(layout_kernel(self));
    TRY(memory_open(self));
    TRY(allocate_blocks(self));
    for (int64_t first = 0; first < blocks; first += kernel->cluster)
        TRY(run_cluster(self, first));
    return FFTGEN_OK;
}

fftgen_status interpreter_run(const ir_kernel *kernel, const interpreter_launch *launch) {
    machine self = {.kernel = kernel, .launch = launch};
    fftgen_status status = run_launch(&self);
    for (int rank = 0; self.blocks && rank < kernel->cluster; rank++) {
        free(self.blocks[rank].rows);
        free(self.blocks[rank].known);
    }
    free(self.blocks);
    free(self.arrived[0]);
    free(self.arrived[1]);
    free(self.place);
    free(self.jump);
    free(self.source);
    counters_free(&self);
    memory_close(&self);
    return status;
}
