/* Gathers the problems of a command line or of a list, each with the words that came as flags. */
#include "cli/list.h"

#include "format/support/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool list_is_plural(const problem_list *self) {
    return self->path || self->count > 1;
}

fftgen_status list_locate(const problem_list *self, const list_row *row, fftgen_status status) {
    if (status == FFTGEN_OK || !list_is_plural(self))
        return status;
    if (!self->path)
        return error_set(status, "%s: %s", row->canonical, fftgen_error());
    return error_set(status, "%s:%zu: %s", self->path, row->line, fftgen_error());
}

int list_width(const problem_list *self) {
    size_t width = strlen("problem");
    for (size_t i = 0; i < self->count; i++) {
        if (strlen(self->rows[i].canonical) > width)
            width = strlen(self->rows[i].canonical);
    }
    return (int)width;
}

void list_free(problem_list *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->rows[i].words);
        free(self->rows[i].canonical);
        free(self->rows[i].class_name);
    }
    free(self->rows);
    *self = (problem_list){0};
}

fftgen_status list_problems(const problem_list *self, const char ***problems) {
    *problems = calloc(self->count, sizeof **problems);
    if (!*problems)
        return error_no_memory();
    for (size_t i = 0; i < self->count; i++)
        (*problems)[i] = self->rows[i].words;
    return FFTGEN_OK;
}

static fftgen_status make_room(problem_list *self) {
    if (self->count < self->capacity)
        return FFTGEN_OK;
    size_t capacity = 2 * self->capacity + 1;
    list_row *rows = realloc(self->rows, capacity * sizeof *rows);
    if (!rows)
        return error_no_memory();
    self->rows = rows;
    self->capacity = capacity;
    return FFTGEN_OK;
}

static fftgen_status add_row(problem_list *self, const char *words, const char *class_name,
                             size_t line) {
    char canonical[FFTGEN_PROBLEM_BYTES];
    TRY(fftgen_problem_canonical(words, canonical, sizeof canonical));
    TRY(make_room(self));
    list_row *row = &self->rows[self->count++];
    *row = (list_row){.words = strdup(words),
                      .canonical = strdup(canonical),
                      .class_name = strdup(class_name),
                      .line = line};
    return row->words && row->canonical && row->class_name ? FFTGEN_OK : error_no_memory();
}

typedef struct {
    const arguments *given;
    problem_list *list;
} gathering;

static fftgen_status take_row(void *context, const fftgen_list_row *row) {
    const gathering *self = context;
    const char *wanted = self->given->flags[FLAG_CLASS];
    if (wanted && strcasecmp(row->class_name, wanted) != 0)
        return FFTGEN_OK;
    char words[FFTGEN_PROBLEM_BYTES];
    arguments_problem(self->given, &row->problem, 1, words);
    return add_row(self->list, words, row->class_name, row->line);
}

static fftgen_status read_file(const arguments *given, problem_list *self) {
    TRY(fftgen_list_read(self->path, take_row, &(gathering){given, self}));
    const char *wanted = given->flags[FLAG_CLASS];
    if (self->count == 0)
        return error_set(FFTGEN_INVALID, "%s lists no problem%s%s", self->path,
                         wanted ? " of the class " : "", wanted ? wanted : "");
    return FFTGEN_OK;
}

static fftgen_status read_operands(const arguments *given, problem_list *self) {
    for (int i = 0; i < given->operand_count; i++) {
        char words[FFTGEN_PROBLEM_BYTES];
        arguments_problem(given, &given->operands[i], 1, words);
        fftgen_status status = add_row(self, words, "", (size_t)i + 1);
        if (status != FFTGEN_OK)
            return error_set(status, "%s: %s", given->operands[i], fftgen_error());
    }
    return FFTGEN_OK;
}

fftgen_status list_read(const arguments *given, problem_list *self) {
    self->path = given->flags[FLAG_LIST];
    if (self->path && given->operand_count > 0)
        return error_set(FFTGEN_INVALID, "give a problem or --list, not both");
    if (!self->path && given->operand_count == 0 && !given->words[0])
        return error_set(FFTGEN_INVALID,
                         "no problem was given: try --n 2048, or see fftgen --help");
    if (self->path)
        return read_file(given, self);
    if (given->has_several_problems)
        return read_operands(given, self);
    char words[FFTGEN_PROBLEM_BYTES];
    arguments_problem(given, given->operands, given->operand_count, words);
    return add_row(self, words, "", 0);
}
