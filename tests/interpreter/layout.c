/* What can be known of a kernel before it runs: whether it is well formed, and where each value
 * lives. Rows are reused after their last use, so that a block's values stay in the cache. */
#include "tests/interpreter/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int region;   /* the innermost IF around the node, or -1 */
    int last_use; /* the last node that reads it */
    bool is_closed;
} node_facts;

void describe_node(const ir_kernel *kernel, const ir_node *node, text *out) {
    text_printf(out, "%s, node %d", kernel->name, node->id);
    for (int at = node->id; at >= 0 && at < kernel->node_count; at--) {
        if (kernel->nodes[at]->op == IR_COMMENT) {
            text_printf(out, " (%s)", kernel->nodes[at]->name);
            return;
        }
    }
}

void record_fault(const machine *self, const block *current, int thread, const char *format, ...) {
    text message = {0};
    int last = self->kernel->node_count - 1;
    describe_node(self->kernel, self->kernel->nodes[current->next < last ? current->next : last],
                  &message);
    text_printf(&message, ", block %" PRId64, current->index);
    if (thread >= 0)
        text_printf(&message, ", thread %d", thread);
    text_printf(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    error_record("%s", text_string(&message));
    text_free(&message);
}

static fftgen_status malformed(const ir_kernel *kernel, int at, const char *cause) {
    return error_set(FFTGEN_DEVICE_ERROR, "%s, node %d: %s", kernel->name, at, cause);
}

/* A node's inputs are its operands, some of them NULL, and then its terms. */
static const ir_node *input_of(const ir_node *node, int index) {
    return index < IR_OPERANDS ? node->operand[index] : node->terms[index - IR_OPERANDS].node;
}

static fftgen_status note_uses(const ir_kernel *kernel, const ir_node *node, node_facts *facts) {
    for (int index = 0; index < IR_OPERANDS + node->term_count; index++) {
        const ir_node *input = input_of(node, index);
        if (!input)
            continue;
        if (input->id < 0 || input->id >= node->id || kernel->nodes[input->id] != input)
            return malformed(kernel, node->id, "an operand does not come before it");
        if (input->type == IR_VOID)
            return malformed(kernel, node->id, "an operand has no value");
        int region = facts[input->id].region;
        if (region >= 0 && facts[region].is_closed)
            return malformed(kernel, node->id, "it uses a value outside that value's IF");
        facts[input->id].last_use = node->id;
    }
    return FFTGEN_OK;
}

static fftgen_status find_regions(machine *self, node_facts *facts) {
    const ir_kernel *kernel = self->kernel;
    int region = -1;
    for (int at = 0; at < kernel->node_count; at++) {
        const ir_node *node = kernel->nodes[at];
        if (node->id != at)
            return malformed(kernel, at, "its id is not its place");
        facts[at] = (node_facts){.region = region, .last_use = at};
        TRY(note_uses(kernel, node, facts));
        if (node->op == IR_IF) {
            region = at;
        } else if (node->op == IR_END) {
            if (region < 0)
                return malformed(kernel, at, "an END has no IF");
            self->place[region] = at + 1;
            facts[region].is_closed = true;
            region = facts[region].region;
        }
    }
    return region < 0 ? FFTGEN_OK : malformed(kernel, region, "an IF has no END");
}

/* An argument has a node in each IF that uses it, but one scalar. */
static int first_of_name(const ir_kernel *kernel, const ir_node *argument) {
    int at = 0;
    while (kernel->nodes[at]->op != IR_ARGUMENT ||
           strcmp(kernel->nodes[at]->name, argument->name) != 0)
        at++;
    return at;
}

static fftgen_status find_sources(machine *self) {
    const ir_kernel *kernel = self->kernel;
    int scalar_count = 0;
    for (int at = 0; at < kernel->node_count; at++) {
        const ir_node *node = kernel->nodes[at];
        self->has_signals |= node->op == IR_SIGNAL;
        if (node->op == IR_ARGUMENT) {
            int first = first_of_name(kernel, node);
            self->source[at] = first == at ? scalar_count++ : self->source[first];
        }
        if (!node->buffer)
            continue;
        const ir_buffer *buffer = kernel->buffers;
        for (; buffer && buffer != node->buffer; buffer = buffer->next)
            self->source[at]++;
        if (!buffer)
            return malformed(kernel, at, "its buffer is not among the kernel's");
        if (node->op == IR_LOAD && !buffer->is_read)
            return malformed(kernel, at, "it loads from a buffer that is not marked as read");
        if (node->op == IR_STORE && !buffer->is_written)
            return malformed(kernel, at, "it stores to a buffer that is not marked as written");
    }
    if (scalar_count != self->launch->scalar_count)
        return error_set(FFTGEN_DEVICE_ERROR, "%s takes %d scalars, not %d", kernel->name,
                         scalar_count, self->launch->scalar_count);
    return FFTGEN_OK;
}

/* A node gets its row before its inputs give theirs up, so that the two never alias. */
static void assign_rows(machine *self, node_facts *facts, int *free_rows) {
    int free_count = 0;
    for (int at = 0; at < self->kernel->node_count; at++) {
        const ir_node *node = self->kernel->nodes[at];
        if (node->type != IR_VOID) {
            self->place[at] = free_count > 0 ? free_rows[--free_count] : self->row_count++;
            if (facts[at].last_use == at)
                free_rows[free_count++] = self->place[at];
        }
        for (int index = 0; index < IR_OPERANDS + node->term_count; index++) {
            const ir_node *input = input_of(node, index);
            if (input && facts[input->id].last_use == at) {
                free_rows[free_count++] = self->place[input->id];
                facts[input->id].last_use = -1;
            }
        }
    }
}

fftgen_status layout_kernel(machine *self) {
    size_t count = (size_t)self->kernel->node_count + 1;
    self->place = calloc(count, sizeof *self->place);
    self->source = calloc(count, sizeof *self->source);
    node_facts *facts = calloc(count, sizeof *facts);
    int *free_rows = calloc(count, sizeof *free_rows);
    fftgen_status status = self->place && self->source && facts && free_rows
                               ? find_regions(self, facts)
                               : error_no_memory();
    if (status == FFTGEN_OK)
        status = find_sources(self);
    if (status == FFTGEN_OK)
        assign_rows(self, facts, free_rows);
    free(facts);
    free(free_rows);
    return status;
}
