/* A device function's source file: its constants, its tables, the transform, and the two directions
 * around it. The statements are a kernel's, in the target's own dialect. */
#include "gen/print/print.h"

#include <inttypes.h>
#include <string.h>

#define BANK_ROW_BYTES 128
#define SMALL_TABLE_BYTES 4096 /* half the private memory that WGSL promises */

/* One unscaled transform. A complex problem has one for both directions, and a real one has two. */
typedef struct {
    const ir_program *program;
    const char *prefix;    /* of its own names, after the function's */
    const ir_buffer *tile; /* NULL if it has no exchange */
} transform;

/* The dialect's hooks get the first member. */
typedef struct {
    printer base;
    dialect *language; /* the base's, which changes its barrier along the way */
    const char *block_barrier;
    const char *inner_barrier; /* enough among the threads of one transform */
    const function_spelling *words;
    const char *name;
    transform transforms[2];
    int transform_count;
    const transform *current; /* the one being printed */
    const ir_buffer *values;
    const ir_buffer *tile; /* the larger of the transforms' */
    int64_t tile_stride;   /* in the tile's own elements */
    int64_t table_bytes;
} function_printer;

/* Writes a pattern of a function_spelling. */
static void speak(function_printer *self, const char *pattern, const ir_buffer *buffer,
                  int64_t number) {
    printer *base = &self->base;
    for (const char *at = pattern; *at; at++) {
        if (*at != '$')
            text_append(base->out, at, 1);
        else if (*++at == 'N')
            say(base, "%s", self->name);
        else if (*at == '#')
            text_printf(base->out, "%" PRId64, number);
        else if (*at == 'C')
            say(base, "%t", IR_PAIR);
        else if (buffer && *at == 'T')
            say(base, "%s_%s%s", self->name, self->current->prefix, buffer->name);
        else if (buffer)
            say(base, "%s", element_type(base, buffer));
    }
}

static void say_real(printer *base, double value) {
    say_definition(base, &(ir_node){.op = IR_CONSTANT, .type = IR_REAL, .real = value});
}

static int64_t row_length(const function_printer *self, const ir_buffer *table) {
    int64_t longest = self->words->longest_row;
    return longest && table->count > longest ? longest : 0;
}

static void say_element(printer *base, const ir_node *node) {
    function_printer *self = (function_printer *)base;
    const ir_buffer *buffer = node->buffer;
    const ir_node *index = node->operand[0];
    int row = (int)row_length(self, buffer);
    if (buffer->space == SPACE_REGISTERS) {
        say(base, "%s[%n]", self->words->values, index);
    } else if (buffer->space == SPACE_SHARED) {
        speak(self, self->words->in_tile, NULL, 0);
        say(base, self->words->tile ? "%o]" : "%n]", index);
    } else if (row) {
        speak(self, "$T", buffer, 0);
        say(base, "[%o / %d][%o %s %d]", index, row, index, "%", row);
    } else {
        speak(self, "$T", buffer, 0);
        say(base, "[%n]", index);
    }
}

/* The barrier before the first store to the tile is the block's, since the caller may have used any
 * of the shared memory. From then on a transform keeps to its own part. */
static void store(printer *base, const ir_node *node) {
    function_printer *self = (function_printer *)base;
    if (node->buffer->space == SPACE_SHARED)
        self->language->statements[IR_BARRIER] = self->inner_barrier;
    say_element(base, node);
    say(base, " = ");
    say_stored_value(base, node);
}

/* A last row is filled up with zeros. */
static void say_entry(function_printer *self, const ir_buffer *table, int64_t index) {
    union {
        int32_t integer;
        float singles[2];
        double doubles[2];
    } entry = {.doubles = {0, 0}};
    size_t bytes = (size_t)buffer_element_bytes(table);
    if (index < table->count)
        memcpy(&entry, (const char *)table->table->data + (size_t)index * bytes, bytes);
    if (table->is_index) {
        say(&self->base, "%d", (int)entry.integer);
        return;
    }
    speak(self, self->words->element[0], NULL, 0);
    for (int lane = 0; lane < 2; lane++) {
        say_real(&self->base, self->base.is_double ? entry.doubles[lane] : entry.singles[lane]);
        say(&self->base, lane ? self->words->element[1] : ", ");
    }
}

static void define_table(function_printer *self, const ir_buffer *table) {
    int64_t row = row_length(self, table);
    int64_t count = row ? (table->count + row - 1) / row * row : table->count;
    int in_a_line = table->is_index ? 8 : self->base.is_double ? 1 : 2;
    bool is_small = self->words->small_table && self->table_bytes <= SMALL_TABLE_BYTES;
    speak(self, is_small ? self->words->small_table : self->words->table, table, count);
    for (int64_t index = 0; index < count; index++) {
        if (row && index % row == 0)
            say(&self->base, index ? "\n), array(" : "array(");
        say(&self->base, index % in_a_line ? " " : "\n    ");
        say_entry(self, table, index);
        say(&self->base, ",");
    }
    say(&self->base, "\n%s%s", row ? ")" : "", self->words->table_end);
}

static void define_constant(function_printer *self, const char *name, int64_t value) {
    text_printf(self->base.out, "%s%s_%s = %" PRId64 "%s", self->words->constant[0], self->name,
                name, value, self->words->constant[1]);
}

static void open_function(function_printer *self, const char *prefix, const char *name) {
    say(&self->base, "%s%s_%s%s", self->words->head_start, self->name, prefix, name);
    speak(self, self->words->head, NULL, 0);
}

static void open_transform(printer *base) {
    function_printer *self = (function_printer *)base;
    open_function(self, self->current->prefix, "unscaled");
    if (kernel_has(base->kernel, IR_THREAD))
        speak(self, self->words->thread, NULL, 0);
    if (self->current->tile)
        speak(self, self->words->own_tile, self->tile, self->tile_stride);
}

/* Multiplies the real parts by `factor`, and the imaginary parts by `sign` times that. */
static void scale_values(function_printer *self, double factor, int sign) {
    printer *base = &self->base;
    if (factor == 1 && sign == 1)
        return;
    speak(self, self->words->loop, NULL, 0);
    for (int lane = 0; lane < 2; lane++) {
        double own = lane ? sign * factor : factor;
        if (own == 1)
            continue;
        say(base, "        %s[j].%s *= ", self->words->values, lane ? "y" : "x");
        say_real(base, own);
        say(base, ";\n");
    }
    say(base, "    }\n");
}

/* An inverse transform is a forward one between two conjugations. Real results need no second. */
static void define_direction(function_printer *self, bool is_inverse) {
    problem task = self->base.program->problem;
    bool is_complex = task.kind == KIND_C2C;
    const transform *used = &self->transforms[is_inverse && !is_complex];
    task.inverse = is_inverse;
    say(&self->base, "\n");
    open_function(self, "", is_inverse ? "inverse" : "forward");
    scale_values(self, 1, is_inverse ? -1 : 1);
    say(&self->base, "    %s_%sunscaled(%s);\n", self->name, used->prefix, self->words->arguments);
    scale_values(self, problem_precise_scale(&task).high, is_inverse && is_complex ? -1 : 1);
    say(&self->base, "}\n");
}

static void print_opening(function_printer *self) {
    const problem *task = &self->base.program->problem;
    say(&self->base, "// Problem:  ");
    problem_print(task, self->base.out);
    say(&self->base, "\n// Schedule: %s\n",
        self->transforms[task->kind == KIND_C2R].program->schedule);
    speak(
        self,
        "//\n"
        "// $N_forward and $N_inverse transform `values` in place. They hold barriers, so every\n"
        "// thread of a block must call them together, with its own index in the block.\n"
        "//\n"
        "// That thread works on the block's transform block_thread / $N_threads. Both before and\n"
        "// after, values[j] is element block_thread % $N_threads + j * $N_threads of it, counted\n"
        "// row-major. Places from $N_elements on are ignored.\n",
        NULL, 0);
    if (task->kind != KIND_C2C)
        speak(
            self,
            "//\n"
            "// $N_forward is r2c, and $N_inverse is c2r. A row has $# elements. Element k holds\n"
            "// the frequency k, or the samples 2k and 2k + 1 where the row has those.\n",
            NULL, task->shape[task->rank - 1] / 2 + 1);
    if (!self->words->tile)
        speak(self,
              "//\n// `shared` is the block's array of $N_shared_elements. After a call, pass a "
              "barrier\n"
              "// before you write to it yourself.\n",
              NULL, 0);
    say(&self->base, PRINT_NOTICE "%s", self->base.is_double ? self->words->doubles : "");
}

static void print_declarations(function_printer *self) {
    const ir_kernel *kernel = self->base.kernel;
    const problem *task = &self->base.program->problem;
    int64_t length = 1;
    for (int axis = 0; axis < task->rank; axis++)
        length *= task->shape[axis];
    int64_t tile_count = self->tile_stride * task->batch[0];
    int64_t elements = self->tile ? (tile_count * self->tile->lanes + 1) / 2 : 1;
    define_constant(self, "length", length);
    define_constant(self, "elements", problem_spectrum_points(task));
    define_constant(self, "points", self->values->count);
    define_constant(self, "threads", kernel->threads);
    define_constant(self, "transforms", task->batch[0]);
    define_constant(self, "block_threads", kernel->threads * task->batch[0]);
    define_constant(self, "shared_elements", elements);
    define_constant(self, "shared_bytes", elements * buffer_element_bytes(self->values));
    if (self->tile && self->words->tile)
        speak(self, self->words->tile, self->tile, tile_count);
}

static fftgen_status define_transform(function_printer *self, const transform *each) {
    self->current = each;
    self->language->statements[IR_BARRIER] = self->block_barrier;
    self->base.program = each->program;
    self->base.kernel = each->program->kernels;
    say(&self->base, "\n");
    for (const ir_buffer *buffer = self->base.kernel->buffers; buffer; buffer = buffer->next) {
        if (buffer->space == SPACE_TABLE)
            define_table(self, buffer);
    }
    return print_statements(&self->base);
}

/* Transforms that share a warp start as many banks apart as each has threads, if there is room. */
static int64_t tile_stride(const function_printer *self, const fftgen_profile *profile) {
    int bytes = buffer_element_bytes(self->tile);
    int64_t transforms = self->base.program->problem.batch[0];
    int64_t threads = self->base.kernel->threads;
    int64_t stride = self->tile->count;
    while (transforms > 1 && (stride - threads) * bytes % BANK_ROW_BYTES != 0)
        stride++;
    return stride * bytes * transforms <= profile->shared_bytes ? stride : self->tile->count;
}

static fftgen_status add_transform(function_printer *self, const ir_program *program,
                                   const char *prefix) {
    transform *added = &self->transforms[self->transform_count++];
    *added = (transform){.program = program, .prefix = prefix};
    for (const ir_buffer *buffer = program->kernels->buffers; buffer; buffer = buffer->next) {
        if (buffer->space == SPACE_REGISTERS)
            self->values = buffer;
        else if (buffer->space == SPACE_SHARED)
            added->tile = buffer;
        else if (buffer->space == SPACE_TABLE && buffer->table->data)
            self->table_bytes += buffer->table->bytes;
        else
            return error_set(FFTGEN_UNSUPPORTED, "a device function cannot use '%s'", buffer->name);
    }
    if (added->tile && (!self->tile || added->tile->count > self->tile->count))
        self->tile = added->tile;
    return FFTGEN_OK;
}

static fftgen_status add_transforms(function_printer *self, ir_program *const programs[2],
                                    const fftgen_profile *profile) {
    TRY(add_transform(self, programs[0], programs[1] ? "forward_" : ""));
    if (programs[1])
        TRY(add_transform(self, programs[1], "inverse_"));
    if (!self->values)
        return error_set(FFTGEN_BAD_FILE, "the templates made a device function with no values");
    if (self->words->table_bytes && self->table_bytes > self->words->table_bytes)
        return error_set(FFTGEN_UNSUPPORTED,
                         "its tables take %" PRId64 " bytes, and a device need only have %" PRId64
                         " of constant memory",
                         self->table_bytes, self->words->table_bytes);
    self->tile_stride = self->tile ? tile_stride(self, profile) : 0;
    return FFTGEN_OK;
}

fftgen_status print_device_function(ir_program *const programs[2], const fftgen_profile *profile,
                                    const char *name, text *out) {
    const ir_program *program = programs[0];
    dialect language = dialect_of(profile->target);
    language.open = open_transform;
    language.load = say_element;
    language.store = store;
    function_printer self = {.base = {.language = &language,
                                      .program = program,
                                      .kernel = program->kernels,
                                      .is_double = program->kernels->precision == TYPE_F64,
                                      .out = out,
                                      .depth = 1},
                             .language = &language,
                             .block_barrier = language.statements[IR_BARRIER],
                             .inner_barrier = language.statements[IR_BARRIER],
                             .words = &language.function,
                             .name = name};
    if (language.function.warp_barrier && profile->subgroup > 0 &&
        profile->subgroup % program->kernels->threads == 0)
        self.inner_barrier = language.function.warp_barrier;
    TRY(add_transforms(&self, programs, profile));
    print_opening(&self);
    print_declarations(&self);
    for (int i = 0; i < self.transform_count; i++)
        TRY(define_transform(&self, &self.transforms[i]));
    define_direction(&self, false);
    define_direction(&self, true);
    return out->failed ? error_no_memory() : FFTGEN_OK;
}
