/* One walk over a kernel's nodes, which writes its list anew. */
#include "gen/ir/lower.h"

#include <string.h>

static void append(lowering *self, ir_node *node) {
    ir_kernel *kernel = self->kernel;
    if (kernel->node_count == self->capacity) {
        self->capacity *= 2;
        ir_node **nodes = build_memory(self->build, (size_t)self->capacity * sizeof(ir_node *));
        kernel->nodes =
            memcpy(nodes, kernel->nodes, (size_t)kernel->node_count * sizeof(ir_node *));
    }
    kernel->nodes[kernel->node_count++] = node;
}

ir_node *lower_add(lowering *self, ir_node like) {
    ir_node *node = build_memory(self->build, sizeof *node);
    *node = like;
    append(self, node);
    return node;
}

static bool may_overwrite(const ir_kernel *kernel, lowering_rules rules) {
    for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next) {
        bool is_device_memory = buffer->space == SPACE_PLANE || buffer->space == SPACE_TABLE;
        if (is_device_memory && buffer->is_read && buffer->is_written)
            return true;
    }
    return rules.is_in_place;
}

static bool reaches_caller(const ir_kernel *kernel) {
    for (int id = 0; id < kernel->node_count; id++) {
        if (node_reaches_caller(kernel->nodes[id]))
            return true;
    }
    return false;
}

static void replace_inputs(ir_node *node, ir_node *const *replacements) {
    for (int i = 0; i < IR_OPERANDS; i++) {
        if (node->operand[i])
            node->operand[i] = replacements[node->operand[i]->id];
    }
    for (int i = 0; i < node->term_count; i++)
        node->terms[i].node = replacements[node->terms[i].node->id];
}

/* Returns what the node's users take in its place. */
static ir_node *lower_node(lowering *self, ir_node *node) {
    ir_type width = lower_width_of(self, node);
    lower_integer_operands(self, node);
    lower_stored_values(self, node);
    lower_order(self, node);
    append(self, node);
    if (node_is_integer(node) && node->op != IR_CONSTANT)
        return lower_to_width(self, node, width);
    return lower_loaded_value(self, node);
}

void ir_lower(builder *build, ir_kernel *kernel, lowering_rules rules) {
    ir_node **nodes = kernel->nodes;
    int count = kernel->node_count;
    lowering self = {.build = build,
                     .kernel = kernel,
                     .rules = rules,
                     .capacity = count + 16,
                     .overwrites = may_overwrite(kernel, rules),
                     .must_await = rules.target->overlaps_kernels && reaches_caller(kernel)};
    kernel->nodes = build_memory(build, (size_t)self.capacity * sizeof(ir_node *));
    kernel->node_count = 0;
    /* The old list becomes the table of replacements, by the ids that the nodes had. */
    for (int id = 0; id < count; id++) {
        replace_inputs(nodes[id], nodes);
        nodes[id] = lower_node(&self, nodes[id]);
    }
    for (int id = 0; id < kernel->node_count; id++)
        kernel->nodes[id]->id = id;
}
