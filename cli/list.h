/* The problems that a command was given: on the command line, or a file of them. */
#ifndef FFTGEN_CLI_LIST_H
#define FFTGEN_CLI_LIST_H

#include "cli/arguments.h"

typedef struct {
    char *words; /* as the user wrote them */
    char *canonical;
    char *class_name; /* empty unless the list is a table with that column */
    size_t line;      /* in the file, or else its place among the operands */
    bool is_deferred; /* for the command to set */
} list_row;

typedef struct {
    const char *path; /* NULL for the command line */
    list_row *rows;
    size_t count; /* at least 1 */
    size_t capacity;
} problem_list;

/* Refuses a list with a malformed row, before any work starts. Start from {0}, and free the list
 * also after a failure. */
fftgen_status list_read(const arguments *given, problem_list *self);
void list_free(problem_list *self);
/* The rows' words, as an array for the caller to free. */
fftgen_status list_problems(const problem_list *self, const char ***problems);
/* Whether it is a file, or else has several problems. */
bool list_is_plural(const problem_list *self);
/* Puts a row's file and line, or among several its problem, before the message of a failure. */
fftgen_status list_locate(const problem_list *self, const list_row *row, fftgen_status status);
/* The length of the longest canonical text. */
int list_width(const problem_list *self);

#endif
