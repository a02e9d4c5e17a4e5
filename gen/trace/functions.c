/* From the names in `load=` and `store=` to the functions' texts. */
#include "gen/trace/trace.h"

#include "format/files/file.h"

#include <string.h>

#define LONGEST_FILE (1 << 20)

extern const fftgen_file builtin_functions[];

/* A built-in's file may lie in a folder. */
static const char *base_name(const fftgen_file *file) {
    const char *slash = strrchr(file->name, '/');
    return slash ? slash + 1 : file->name;
}

static bool find_in(const fftgen_file *files, const char *suffix, function_source *source) {
    size_t length = strlen(source->name);
    for (; files && files->name; files++) {
        const char *name = *suffix ? base_name(files) : files->name;
        if (strncmp(name, source->name, length) == 0 && strcmp(name + length, suffix) == 0) {
            source->text = files->data ? files->data : "";
            source->bytes = files->data ? files->bytes : 0;
            return true;
        }
    }
    return false;
}

static fftgen_status read_file(arena *memory, function_source *source) {
    text content = {0};
    fftgen_status status = file_read_regular(source->name, LONGEST_FILE, &content);
    char *kept = status ? NULL : arena_zeroed(memory, content.length + 1);
    if (kept) {
        source->text = memcpy(kept, text_string(&content), content.length);
        source->bytes = content.length;
    }
    text_free(&content);
    return status || kept ? status : error_no_memory();
}

static fftgen_status refuse_unknown(const char *name) {
    text known = {0};
    for (const fftgen_file *file = builtin_functions; file->name; file++)
        text_printf(&known, "%.*s, ", (int)strcspn(base_name(file), "."), base_name(file));
    error_record("there is no function '%s': name %sor a file that ends in .lua", name,
                 text_string(&known));
    text_free(&known);
    return FFTGEN_INVALID;
}

static fftgen_status find_text(arena *memory, const fftgen_file *given, function_source *source) {
    size_t length = strlen(source->name);
    if (find_in(given, "", source))
        return FFTGEN_OK;
    if (length > 4 && strcmp(source->name + length - 4, ".lua") == 0)
        return read_file(memory, source);
    return find_in(builtin_functions, ".lua", source) ? FFTGEN_OK : refuse_unknown(source->name);
}

static fftgen_status find_side(arena *memory, const problem_side *side, const fftgen_file *given,
                               source_list *list) {
    problem_function each;
    list->count = 0;
    for (const char *at = side->functions; problem_next_function(&at, &each);) {
        if (list->count == TRACE_FUNCTIONS)
            return error_set(FFTGEN_UNSUPPORTED, "a side has over %d functions", TRACE_FUNCTIONS);
        function_source *source = &list->items[list->count++];
        *source =
            (function_source){.name = arena_string(memory, each.source), .row_rank = each.row_rank};
        memcpy(source->rows, each.rows, sizeof each.rows);
        source->prefix = each.prefix[0] ? arena_string(memory, each.prefix) : NULL;
        if (!source->name || (each.prefix[0] && !source->prefix))
            return error_no_memory();
        TRY(find_text(memory, given, source));
    }
    return FFTGEN_OK;
}

static fftgen_status find_sources(arena *memory, const problem *task, const fftgen_file *given,
                                  source_list found[2]) {
    if (!memory)
        return error_no_memory();
    TRY(find_side(memory, &task->in, given, &found[FUNCTIONS_LOAD]));
    return find_side(memory, &task->out, given, &found[FUNCTIONS_STORE]);
}

static uint64_t hash_of(const source_list found[2]) {
    uint64_t hash = 0;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < found[side].count; i++) {
            const function_source *source = &found[side].items[i];
            hash = hash_bytes(hash ? hash : HASH_START, source->text, source->bytes);
            hash = hash_bytes(hash, "", 1);
        }
    }
    return hash;
}

fftgen_status functions_open(const problem *task, const fftgen_file *sources, functions **opened) {
    source_list found[2];
    arena *memory = arena_create();
    functions *self = memory ? arena_zeroed(memory, sizeof *self) : NULL;
    fftgen_status status = self ? find_sources(memory, task, sources, found) : error_no_memory();
    if (!status) {
        self->arena = memory;
        self->task = *task;
        self->hash = hash_of(found);
        if (found[FUNCTIONS_LOAD].count + found[FUNCTIONS_STORE].count > 0)
            status = trace_functions(self, found);
    }
    if (status)
        arena_destroy(memory);
    *opened = status ? NULL : self;
    return status;
}

void functions_close(functions *self) {
    if (self)
        arena_destroy(self->arena);
}

fftgen_status functions_hash(const problem *task, const fftgen_file *sources, uint64_t *hash) {
    source_list found[2];
    arena *memory = arena_create();
    fftgen_status status = find_sources(memory, task, sources, found);
    *hash = status ? 0 : hash_of(found);
    arena_destroy(memory);
    return status;
}

const ir_extra *functions_extras(const functions *self) {
    return self->extra_count ? self->extras : NULL;
}

int64_t functions_shift(const functions *self, functions_side side, int axis) {
    return self->sides[side].shift[axis];
}

bool functions_read_batch(const functions *self, functions_side side) {
    const trace_chain *chain = &self->sides[side];
    for (const trace *each = chain->traces; each < chain->traces + chain->count; each++) {
        for (int i = 0; i < each->step_count; i++) {
            if (each->steps[i].op == STEP_BATCH)
                return true;
        }
    }
    return false;
}
