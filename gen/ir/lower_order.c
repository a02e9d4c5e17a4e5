/* Barriers. Templates ask for the strongest of each kind, and get the cheapest that will do. The
 * wait for the kernel before is one that they need not ask for. */
#include "gen/ir/lower.h"

static bool is_in_loop(const lowering *self) {
    for (int i = 0; i < self->depth; i++) {
        if (self->regions[i] == IR_LOOP)
            return true;
    }
    return false;
}

/* A barrier must order device memory only between a load and a store that may overwrite it. In a
 * loop, the access may come later in the list, and a region may not run at all. */
static void weaken_barrier(lowering *self, ir_node *node) {
    bool must_fence = self->overwrites && (self->needs_fence || is_in_loop(self));
    if (self->rules.target->has_shared_barrier && !must_fence)
        node->op = IR_SHARED_BARRIER;
    else if (self->depth == 0)
        self->needs_fence = false;
}

/* A mailbox that expects nothing completes its phase at once. A thread that had yet to wait for the
 * phase before would then take that for the next one, of the same parity, and wait for ever. */
static void hold_back_expectation(lowering *self, const ir_node *node) {
    if (self->has_received && node->operand[0]->low <= 0) {
        lower_add(self, (ir_node){.op = IR_BARRIER});
        self->has_received = false;
    }
}

/* EXPECT has released the block's tile already, and that is all that the other blocks write to. */
static void weaken_arrival(const lowering *self, ir_node *node) {
    const ir_kernel *kernel = self->kernel;
    if (kernel->node_count > 0 && kernel->nodes[kernel->node_count - 1]->op == IR_EXPECT)
        node->op = IR_RELAXED_ARRIVE;
}

/* It comes as late as it can: before the first access to the caller's memory, or the first region.
 */
static void await_earlier(lowering *self, const ir_node *node) {
    bool is_due = node_reaches_caller(node) || node_is(node, OP_OPENS);
    if (is_due && self->must_await) {
        lower_add(self, (ir_node){.op = IR_AWAIT_EARLIER});
        self->must_await = false;
    }
}

void lower_order(lowering *self, ir_node *node) {
    await_earlier(self, node);
    if (node->op == IR_BARRIER)
        weaken_barrier(self, node);
    else if (node->op == IR_EXPECT)
        hold_back_expectation(self, node);
    else if (node->op == IR_CLUSTER_ARRIVE)
        weaken_arrival(self, node);

    if (node->buffer && node->buffer->space != SPACE_SHARED &&
        (node->buffer->space == SPACE_PLANE || node->buffer->is_written))
        self->needs_fence = true;
    if (node->op == IR_RECEIVE || node_is(node, OP_BARRIER))
        self->has_received = node->op == IR_RECEIVE;
    if (node_is(node, OP_OPENS))
        self->regions[self->depth++] = node->op;
    else if (node->op == IR_END)
        self->depth--;
}
