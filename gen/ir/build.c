/* A kernel's list of nodes: sharing of equal values, and removal of dead ones. */
#include "gen/ir/build.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NODES (1 << 19) /* one of the capacities that a list grows through */
#define MOST_BYTES ((size_t)256 << 20)

_Noreturn void build_fail(builder *self, const char *message) {
    self->fail(self->context, message);
    abort();
}

void *build_memory(builder *self, size_t bytes) {
    self->bytes += bytes + sizeof(max_align_t);
    if (self->bytes > MOST_BYTES)
        build_fail(self, "the kernels take over 256 MiB");
    void *memory = arena_zeroed(self->arena, bytes);
    if (!memory)
        build_fail(self, NULL);
    return memory;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

/* Constants that agree as doubles count as one: they differ by the way that they were derived. */
static uint64_t hash_of(const ir_node *node) {
    uint64_t bits;
    memcpy(&bits, &node->real, sizeof bits);
    uint64_t hash = mix(mix(node->op, (uint64_t)node->integer), bits);
    for (int i = 0; i < IR_OPERANDS && node->operand[i]; i++)
        hash = mix(hash, (uint64_t)node->operand[i]->id);
    for (int i = 0; i < node->term_count; i++)
        hash = mix(mix(hash, (uint64_t)node->terms[i].factor), (uint64_t)node->terms[i].node->id);
    return hash;
}

static bool same(const ir_node *a, const ir_node *b) {
    if (a->op != b->op || a->integer != b->integer || a->real != b->real ||
        a->buffer != b->buffer || a->term_count != b->term_count ||
        memcmp(a->operand, b->operand, sizeof a->operand) != 0)
        return false;
    for (int i = 0; i < a->term_count; i++) {
        if (a->terms[i].factor != b->terms[i].factor || a->terms[i].node != b->terms[i].node)
            return false;
    }
    if (a->op == IR_CONSTANT)
        return a->type == b->type;
    return a->op != IR_ARGUMENT || strcmp(a->name, b->name) == 0;
}

static ir_node **slot_of(const builder *self, const ir_node *like) {
    size_t mask = 2 * (size_t)self->capacity - 1;
    size_t at = hash_of(like) & mask;
    while (self->slots[at] && (self->expired[self->slots[at]->id] || !same(self->slots[at], like)))
        at = (at + 1) & mask;
    return &self->slots[at];
}

static void grow(builder *self, int capacity) {
    if (capacity > MOST_NODES)
        build_fail(self, "the kernel has over half a million operations");
    ir_kernel *kernel = self->kernel;
    ir_node **nodes = build_memory(self, (size_t)capacity * sizeof(ir_node *));
    bool *expired = build_memory(self, (size_t)capacity);
    for (int i = 0; i < kernel->node_count; i++) {
        nodes[i] = kernel->nodes[i];
        expired[i] = self->expired[i];
    }
    self->slots = build_memory(self, 2 * (size_t)capacity * sizeof(ir_node *));
    self->expired = expired;
    self->capacity = capacity;
    kernel->nodes = nodes;
    for (int i = 0; i < kernel->node_count; i++) {
        if (!node_is(nodes[i], OP_EFFECT) && !expired[i])
            *slot_of(self, nodes[i]) = nodes[i];
    }
}

void build_begin(builder *self, ir_kernel *kernel) {
    self->kernel = kernel;
    self->depth = 0;
    grow(self, 2048);
}

static ir_node *append(builder *self, const ir_node *like) {
    ir_kernel *kernel = self->kernel;
    if (kernel->node_count == self->capacity)
        grow(self, 4 * self->capacity);
    ir_node *node = build_memory(self, sizeof *node);
    *node = *like;
    if (like->term_count) {
        size_t bytes = (size_t)like->term_count * sizeof(ir_term);
        node->terms = memcpy(build_memory(self, bytes), like->terms, bytes);
    }
    node->id = kernel->node_count++;
    kernel->nodes[node->id] = node;
    return node;
}

ir_node *build_value(builder *self, ir_node like) {
    if (node_is(&like, OP_READS))
        like.integer = self->epoch;
    ir_node *node = *slot_of(self, &like);
    if (!node) {
        node = append(self, &like);
        *slot_of(self, node) = node;
    }
    node->is_exact |= self->is_exact;
    return node;
}

ir_node *build_effect(builder *self, ir_node like) {
    ir_node *node = append(self, &like);
    self->epoch++;
    if (node_is(node, OP_OPENS)) {
        if (self->depth == IR_DEPTH)
            build_fail(self, "regions are nested too deeply");
        self->regions[self->depth++] = node->id;
    } else if (node->op == IR_END) {
        if (self->depth == 0)
            build_fail(self, "a region ends that never began");
        for (int id = self->regions[--self->depth]; id < node->id; id++)
            self->expired[id] = true;
    }
    return node;
}

static void mark_operands(const ir_node *node, bool *needed) {
    for (int i = 0; i < node_input_count(node); i++) {
        if (node_input(node, i))
            needed[node_input(node, i)->id] = true;
    }
    if (node->buffer) {
        bool only_reads = node->op == IR_LOAD || node->op == IR_PREFETCH;
        node->buffer->is_read |= only_reads;
        node->buffer->is_written |= !only_reads;
    }
}

void build_end(builder *self) {
    ir_kernel *kernel = self->kernel;
    if (self->depth)
        build_fail(self, "a region never ends");
    bool *needed = build_memory(self, (size_t)kernel->node_count);
    for (int id = kernel->node_count - 1; id >= 0; id--) {
        needed[id] |= node_is(kernel->nodes[id], OP_EFFECT);
        if (needed[id])
            mark_operands(kernel->nodes[id], needed);
    }
    int kept = 0;
    for (int id = 0; id < kernel->node_count; id++) {
        if (needed[id]) {
            kernel->nodes[kept] = kernel->nodes[id];
            kernel->nodes[kept]->id = kept;
            kept++;
        }
    }
    kernel->node_count = kept;
    for (ir_buffer **link = &kernel->buffers; *link;) {
        if ((*link)->is_read || (*link)->is_written)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    self->kernel = NULL;
}
