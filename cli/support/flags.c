/* A table of flags, over getopt_long. */
#include "cli/support/flags.h"

#include "fftgen-tools.h"
#include "format/support/error.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* What getopt_long returns for an operand, and for the first long flag. */
enum { OPERAND = 1, FIRST_LONG = 256 };

typedef struct {
    struct option longs[MOST_FLAGS + 1];
    char letters[2 * MOST_FLAGS + 3];
} getopt_tables;

void flags_add(flag_parser *self, const char *name, char letter, bool takes_value) {
    if (self->count == MOST_FLAGS)
        return;
    flag_spelling *added = &self->flags[self->count++];
    *added = (flag_spelling){.letter = letter, .takes_value = takes_value};
    snprintf(added->name, sizeof added->name, "--%s", name);
}

static void make_tables(const flag_parser *self, getopt_tables *tables) {
    /* The dash has operands returned in their order, and the colon keeps getopt_long quiet. */
    *tables = (getopt_tables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int i = 0; i < self->count; i++) {
        const flag_spelling *flag = &self->flags[i];
        int argument = flag->takes_value ? required_argument : no_argument;
        tables->longs[i] = (struct option){flag->name + 2, argument, NULL, FIRST_LONG + i};
        if (flag->letter)
            *letter++ = flag->letter;
        if (flag->letter && flag->takes_value)
            *letter++ = ':';
    }
}

static bool is_long(const char *argument) {
    return strncmp(argument, "--", 2) == 0;
}

static void lower_name(char *argument) {
    for (char *at = argument; *at && *at != '='; at++)
        *at = (char)tolower((unsigned char)*at);
}

static fftgen_status refuse_unknown(const flag_parser *self, const char *name,
                                    const char *command) {
    const char *choices[MOST_FLAGS + 1] = {NULL};
    for (int i = 0, count = 0; i < self->count; i++) {
        if (!self->suits || self->suits(command, i))
            choices[count++] = self->flags[i].name;
    }
    int index = 0;
    fftgen_word_find("flag", name, choices, &index);
    return FFTGEN_INVALID;
}

/* The flag that getopt_long took `name` for, or -1 if that is not the whole of its name. */
static int find_flag(const flag_parser *self, int code, const char *name) {
    for (int i = 0; i < self->count; i++) {
        const flag_spelling *flag = &self->flags[i];
        const char short_name[] = {'-', flag->letter, '\0'};
        if (code == FIRST_LONG + i && strcmp(name, flag->name) == 0)
            return i;
        if (flag->letter && code == flag->letter && strcmp(name, short_name) == 0)
            return i;
    }
    return -1;
}

/* `code` is what getopt_long returned for the argument `typed`. */
static fftgen_status take_flag(const flag_parser *self, int code, char *typed,
                               const char *command) {
    char name[128];
    char *equals = strchr(typed, '=');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(typed, "="), typed);
    bool is_refused = code == '?' || code == ':';
    int index = find_flag(self, is_refused ? optopt : code, name);
    if (index < 0)
        return refuse_unknown(self, name, command);
    if (!self->flags[index].takes_value) {
        if (equals)
            return error_set(FFTGEN_INVALID, "%s takes no value", name);
        return self->take(self->context, index, NULL);
    }
    char *value = equals ? equals + 1 : optarg;
    if (is_refused || !*value || (!equals && is_long(value)))
        return error_set(FFTGEN_INVALID, "%s needs a value", name);
    return self->take(self->context, index, value);
}

fftgen_status flags_parse(const flag_parser *self, int argc, char **argv, int *operand_count) {
    getopt_tables tables;
    make_tables(self, &tables);
    char **operands = argv + 1;
    *operand_count = 0;
    for (optind = 1; optind < argc;) {
        if (self->ends && self->ends(operands, *operand_count))
            break;
        char *typed = argv[optind];
        if (is_long(typed))
            lower_name(typed);
        int code = getopt_long(argc, argv, tables.letters, tables.longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            operands[(*operand_count)++] = typed;
        else
            TRY(take_flag(self, code, typed, *operand_count > 0 ? operands[0] : NULL));
    }
    while (optind < argc)
        operands[(*operand_count)++] = argv[optind++];
    return FFTGEN_OK;
}
