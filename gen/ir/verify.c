/* Each check returns the rule that a node breaks, or NULL. */
#include "gen/ir/verify.h"

#include <stdlib.h>

typedef struct {
    const ir_kernel *kernel;
    const ir_node *regions[IR_DEPTH]; /* those that are open, the outermost first */
    int depth;
    bool *is_out_of_scope; /* by node */
    bool has_stored_to_device;
    bool has_reached_caller;
} verifier;

static bool is_among(unsigned types, const ir_node *node) {
    return (types ? types : 1U << IR_VOID) >> (node ? node->type : IR_VOID) & 1;
}

static const char *check_inputs(const verifier *self, const ir_node *node) {
    for (int i = 0; i < node_input_count(node); i++) {
        const ir_node *input = node_input(node, i);
        if (i < IR_OPERANDS && !is_among(ir_operations[node->op].takes[i], input))
            return "an operand is missing, or has the wrong type";
        if (!input)
            continue;
        if (input->id < 0 || input->id >= node->id || self->kernel->nodes[input->id] != input)
            return "an operand does not come before it";
        if (input->type == IR_VOID)
            return "an operand has no value";
        if (self->is_out_of_scope[input->id])
            return "it uses a value outside that value's region";
        bool wants_variable = i == 0 && (node->op == IR_READ || node->op == IR_ASSIGN);
        if ((input->op == IR_VARIABLE) != wants_variable)
            return "a variable is the first operand of READ and ASSIGN, and of nothing else";
    }
    return NULL;
}

/* No target is trusted to widen or narrow by itself. */
static const char *check_widths(const ir_node *node) {
    if (node->op == IR_WIDEN || node->op == IR_NARROW || node->op == IR_CALL || node->buffer)
        return NULL;
    ir_type common = node_is_number(node) ? node->type : IR_VOID;
    for (int i = 0; i < node_input_count(node); i++) {
        const ir_node *input = node_input(node, i);
        if (!input || !node_is_number(input))
            continue;
        if (common != IR_VOID && input->type != common)
            return "it mixes numbers of two types";
        common = input->type;
    }
    return NULL;
}

static bool is_half(scalar_type type) {
    return type == TYPE_F16 || type == TYPE_BF16;
}

static const char *check_conversion(const ir_kernel *kernel, const ir_node *node) {
    scalar_type from = node_format(kernel, node->operand[0]);
    scalar_type to = node_format(kernel, node);
    if ((is_half(from) && to != TYPE_F32) || (is_half(to) && from != TYPE_F32))
        return "a float of 16 bits converts only to and from f32";
    return NULL;
}

static const char *check_access(const ir_kernel *kernel, const ir_node *node) {
    const ir_buffer *buffer = kernel->buffers;
    while (buffer && buffer != node->buffer)
        buffer = buffer->next;
    if (!buffer)
        return "its buffer is not among the kernel's";
    if (node->op == IR_PREFETCH)
        return buffer->space == SPACE_PLANE ? NULL : "it prefetches something other than a plane";
    if (node->op == IR_LOAD && !buffer->is_read)
        return "it loads from a buffer that is not marked as read";
    if (node->op != IR_LOAD && !buffer->is_written)
        return "it stores to a buffer that is not marked as written";
    if (node->op != IR_LOAD && node->op != IR_STORE)
        return buffer->is_index ? NULL : "its counters are not integers";
    for (int lane = 0; lane < buffer->lanes; lane++) {
        const ir_node *moved = node->op == IR_LOAD ? node : node->operand[2 + lane];
        if (!moved || buffer->is_index != (moved->type == IR_INT))
            return "it does not move one element of its buffer";
        if (!buffer->is_index && node_format(kernel, moved) != buffer->type)
            return "it would have to convert what it moves";
    }
    return NULL;
}

static bool is_inside(const verifier *self, ir_op region) {
    for (int i = 0; i < self->depth; i++) {
        if (self->regions[i]->op == region)
            return true;
    }
    return false;
}

static const char *check_place(const verifier *self, const ir_node *node) {
    bool is_in_choice = self->depth > 0 && self->regions[self->depth - 1]->op == IR_CHOICE;
    if (node->op == IR_CASE && !is_in_choice)
        return "a CASE is not directly inside a CHOICE";
    if (is_in_choice && node->op != IR_CASE && node->op != IR_END)
        return "a CHOICE holds something other than a CASE";
    if (node->op == IR_END && self->depth == 0)
        return "an END closes no region";
    if (node_is(node, OP_OPENS) && self->depth == IR_DEPTH)
        return "regions are nested too deeply";
    if ((node_is(node, OP_BARRIER) || node->op == IR_EACH) && is_inside(self, IR_EACH))
        return "it needs all of a block's threads, which an EACH has parted";
    if (node->op == IR_RECEIVE && is_inside(self, IR_LOOP))
        return "a RECEIVE in a loop has no fixed parity";
    if (node->op == IR_RELAXED_ARRIVE && self->has_stored_to_device)
        return "a RELAXED_ARRIVE would not publish an earlier store to device memory";
    if (node->op == IR_AWAIT_EARLIER && (self->has_reached_caller || self->depth > 0))
        return "it does not come before every access to the caller's memory";
    return NULL;
}

static const char *check_node(const verifier *self, const ir_node *node, int id) {
    if (node->id != id)
        return "its id is not its place";
    if (!is_among(ir_operations[node->op].yields, node))
        return "it cannot yield that type";
    const char *broken = check_inputs(self, node);
    if (!broken)
        broken = check_place(self, node);
    if (broken)
        return broken;
    if (node_is(node, OP_BUFFER))
        return check_access(self->kernel, node);
    return node->op == IR_CONVERT ? check_conversion(self->kernel, node) : check_widths(node);
}

static void step_past(verifier *self, const ir_node *node) {
    if (node_is(node, OP_OPENS))
        self->regions[self->depth++] = node;
    if (node->op == IR_END) {
        for (int id = self->regions[--self->depth]->id; id < node->id; id++)
            self->is_out_of_scope[id] = true;
    }
    if (node->op == IR_STORE && node->buffer->space != SPACE_SHARED)
        self->has_stored_to_device = true;
    self->has_reached_caller |= node_reaches_caller(node);
}

static fftgen_status refuse(const ir_node *node, int id, const char *broken) {
    return error_set(FFTGEN_INVALID, "node %d (%s): %s", id, ir_operations[node->op].name, broken);
}

static fftgen_status check_nodes(verifier *self) {
    for (int id = 0; id < self->kernel->node_count; id++) {
        const ir_node *node = self->kernel->nodes[id];
        const char *broken = check_node(self, node, id);
        if (broken)
            return refuse(node, id, broken);
        step_past(self, node);
    }
    if (self->depth > 0)
        return refuse(self->regions[0], self->regions[0]->id, "its region has no END");
    return FFTGEN_OK;
}

fftgen_status ir_verify(const ir_kernel *kernel) {
    verifier self = {.kernel = kernel};
    self.is_out_of_scope = calloc((size_t)kernel->node_count + 1, sizeof(bool));
    fftgen_status status = self.is_out_of_scope ? check_nodes(&self) : error_no_memory();
    free(self.is_out_of_scope);
    return status;
}
