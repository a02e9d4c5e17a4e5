/* A kernel's source file: its opening comment, which values get names, and its statements. */
#include "gen/print/print.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST_EXPRESSION 2

dialect dialect_of(fftgen_target target) {
    const dialect dialects[TARGET_COUNT] = {[FFTGEN_CUDA] = cuda_dialect,
                                            [FFTGEN_OPENCL] = opencl_dialect,
                                            [FFTGEN_WGSL] = wgsl_dialect,
                                            [FFTGEN_HIP] = hip_dialect()};
    return dialects[target];
}

bool kernel_stores(const ir_kernel *kernel, scalar_type format) {
    for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next) {
        if (!buffer->is_index && buffer->type == format)
            return true;
    }
    return false;
}

typedef struct {
    int uses;
    int section; /* counts the boundaries before it */
    bool is_far; /* used in another section */
    int depth;   /* of its expression, down to the names in it */
} usage;

static void count_uses(const ir_kernel *kernel, usage *usages) {
    for (int id = 0, section = 0; id < kernel->node_count; id++) {
        const ir_node *node = kernel->nodes[id];
        section += node_is(node, OP_BOUNDARY);
        usages[id].section = section;
        for (int i = 0; !node_is(node, OP_FREE) && i < node_input_count(node); i++) {
            const ir_node *used = node_input(node, i);
            while (used && node_is(used, OP_FREE))
                used = used->operand[0];
            if (used) {
                usages[used->id].uses++;
                usages[used->id].is_far |= usages[used->id].section != section;
            }
        }
    }
}

/* Names with the same initial are numbered together. */
static ir_type series_of(const ir_node *node) {
    if (node->op == IR_VARIABLE)
        return IR_VOID;
    if (node_is_integer(node))
        return IR_INT;
    return node->op == IR_LOAD ? IR_PAIR : node->type;
}

/* A value with one use is written out there, unless that would make a long expression. */
static void choose_names(printer *self, usage *usages) {
    count_uses(self->kernel, usages);
    int counts[IR_TYPE_COUNT] = {0};
    for (int id = 0; id < self->kernel->node_count; id++) {
        const ir_node *node = self->kernel->nodes[id];
        usage *own = &usages[id];
        for (int i = 0; i < node_input_count(node); i++) {
            const ir_node *used = node_input(node, i);
            if (used && usages[used->id].depth > own->depth)
                own->depth = usages[used->id].depth;
        }
        if (node->type == IR_VOID || node_is(node, OP_FREE))
            continue;
        own->depth++;
        bool is_pinned = node_is(node, OP_READS) || node_is(node, OP_EFFECT);
        if (is_pinned || own->uses > 1 || own->is_far || own->depth > DEEPEST_EXPRESSION) {
            self->names[id] = ++counts[series_of(node)];
            own->depth = 0;
        }
    }
}

static const ir_node *guard_of(const ir_node *node) {
    return node_is(node, OP_GUARDED) ? node->operand[1] : NULL;
}

static bool is_statement(const printer *self, const ir_node *node) {
    return self->names[node->id] || node->type == IR_VOID;
}

static void print_statement(printer *self, const ir_node *node) {
    const dialect *language = self->language;
    if (node->op == IR_COMMENT) {
        say(self, "\n^// %s\n", node->name);
    } else if (node->op == IR_END) {
        self->depth--;
        say(self, language->endings[self->regions[self->depth]]);
    } else if (node->op == IR_STORE) {
        say(self, "^");
        language->store(self, node);
        say(self, ";\n");
    } else if (node_is(node, OP_EFFECT)) {
        say_node(self, language->statements[node->op], node);
    } else {
        say_node(self, guard_of(node) ? "^$n = " : language->constant, node);
        say_definition(self, node);
        say(self, ";\n");
    }
    if (node_is(node, OP_OPENS))
        self->regions[self->depth++] = node->op;
}

/* Prints the statement at `first`, and those right after it that have the same guard. Returns the
 * place of the next node. */
static int print_run(printer *self, int first) {
    ir_node **nodes = self->kernel->nodes;
    const ir_node *guard = guard_of(nodes[first]);
    int end = first + 1;
    while (guard && end < self->kernel->node_count &&
           (!is_statement(self, nodes[end]) || guard_of(nodes[end]) == guard))
        end++;
    for (int id = first; guard && id < end; id++) {
        if (nodes[id]->op == IR_LOAD)
            say_node(self, self->language->zeroed, nodes[id]);
    }
    if (guard)
        print_statement(self, &(ir_node){.op = IR_IF, .operand = {(ir_node *)guard}});
    for (int id = first; id < end; id++) {
        if (is_statement(self, nodes[id]))
            print_statement(self, nodes[id]);
    }
    if (guard)
        print_statement(self, &(ir_node){.op = IR_END});
    return end;
}

static fftgen_status check_effects(const printer *self) {
    for (int id = 0; id < self->kernel->node_count; id++) {
        const ir_node *node = self->kernel->nodes[id];
        bool is_common = node->op == IR_COMMENT || node->op == IR_END || node->op == IR_STORE;
        if (node_is(node, OP_EFFECT) && !is_common && !self->language->statements[node->op])
            return error_set(FFTGEN_UNSUPPORTED, "this target has no %s",
                             ir_operations[node->op].name);
    }
    return FFTGEN_OK;
}

static const char *meaning_of(const scalar *parameter) {
    static const char *const meanings[][2] = {
        {"scale", "a factor on the output: 1 for none"},
        {"count", "the outermost batch count"},
        {"first", "the outermost batch index of the first item"},
        {"signal", "the samples in a signal"},
        {"blocks", "the number of blocks"}};
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (strcmp(parameter->name, meanings[i][0]) == 0)
            return meanings[i][1];
    }
    const char *ending = strrchr(parameter->name, '_');
    if (ending && strcmp(ending, "_offset") == 0)
        return "the element of that buffer where index 0 lies";
    if (ending && strcmp(ending, "_bytes") == 0)
        return "the bytes of that buffer from index 0 on";
    return parameter->value;
}

static void print_parameters(printer *self) {
    const signature *parameters = self->parameters;
    say(self, "//\n// Arguments, in order:\n");
    for (int i = 0; i < parameters->binding_count; i++) {
        const binding *each = &parameters->bindings[i];
        const ir_table *table = each->buffer->table;
        text_printf(self->out, "//   %-18s ", each->name);
        if (table)
            say(self, table->data ? "the table in %s.bin" : "the table %s", table->name);
        if (buffer_extra(each->buffer))
            say(self, "the extra '%s'", buffer_extra(each->buffer));
        for (int plane = 0; plane < each->plane_count; plane++)
            say(self, "%s'%s'", plane ? ", " : "the plane ", each->planes[plane]);
        say(self, each->is_written ? ", written\n" : "\n");
    }
    for (int i = 0; i < parameters->scalar_count; i++) {
        const scalar *each = &parameters->scalars[i];
        text_printf(self->out, "//   %-18s %s\n", each->name, meaning_of(each));
    }
}

static void print_opening(printer *self) {
    const ir_kernel *kernel = self->kernel;
    say(self, "// Problem:  ");
    problem_print_key(&self->program->problem, self->out);
    say(self, "\n// Schedule: %s\n// Kernel:   %s%s\n", self->program->schedule, kernel->name,
        kernel->is_setup ? ", which fills a table once" : "");
    say(self, "// Threads:  %d\n// Blocks:   %s\n", kernel->threads, kernel->blocks);
    say(self, "// Shared:   %d bytes, %s\n", (int)kernel_shared_bytes(kernel),
        self->parameters->is_shared_dynamic ? "to be asked for at launch" : "declared below");
    if (kernel->cluster > 1)
        say(self, "// Cluster:  %d blocks\n", kernel->cluster);
    if (kernel->clear)
        say(self, "// Clear:    %s bytes of the workspace, before each launch\n", kernel->clear);
    if (self->program->when)
        say(self, "// Needs:    %s\n", self->program->when);
    say(self, "// Launch:   ");
    say(self, self->language->launch, kernel->threads);
    say(self, ", where count is the outermost batch count,\n//           at most %s\n",
        self->program->chunk);
    print_parameters(self);
    say(self, PRINT_NOTICE);
}

fftgen_status print_statements(printer *self) {
    const ir_kernel *kernel = self->kernel;
    TRY(check_effects(self));
    self->names = calloc((size_t)kernel->node_count + 1, sizeof *self->names);
    usage *usages = calloc((size_t)kernel->node_count + 1, sizeof *usages);
    self->out->failed |= !self->names || !usages;
    if (self->names && usages) {
        choose_names(self, usages);
        self->language->open(self);
        for (int id = 0; id < kernel->node_count;)
            id = is_statement(self, kernel->nodes[id]) ? print_run(self, id) : id + 1;
        say(self, "}\n");
    }
    free(usages);
    free(self->names);
    self->names = NULL;
    return self->out->failed ? error_no_memory() : FFTGEN_OK;
}

fftgen_status print_kernel(fftgen_target target, const ir_program *program, const ir_kernel *kernel,
                           signature *parameters, text *out) {
    TRY(signature_of(&program->problem, kernel, target_of(target), parameters));
    dialect language = dialect_of(target);
    printer self = {.language = &language,
                    .program = program,
                    .kernel = kernel,
                    .parameters = parameters,
                    .is_double = kernel->precision == TYPE_F64,
                    .out = out,
                    .depth = 1};
    if (program->is_general)
        say(&self,
            "// Kernel: %s, a general kernel. Each plan's manifest gives its "
            "arguments.\n" PRINT_NOTICE,
            kernel->name);
    else
        print_opening(&self);
    return print_statements(&self);
}
