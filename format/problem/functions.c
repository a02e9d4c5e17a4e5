/* The lists of `load=` and `store=`. Their names reach comments in kernels, C strings and JSON, so
 * whatever could end one of those is refused here, once. */
#include "format/problem/private.h"
#include "format/support/words.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    bool yields_real;
} built_in;

/* The build lists templates/functions/ here, since the runtime reads problems without Lua. */
static const built_in built_ins[] = {
#include "builtin_function_list.h"
};

static const built_in *find_built_in(const char *name) {
    for (size_t i = 0; i < COUNT_OF(built_ins); i++) {
        if (strcmp(name, built_ins[i].name) == 0)
            return &built_ins[i];
    }
    return NULL;
}

/* Reads extents such as 8 or 20x1, if that is all that is left. */
static bool read_rows(const char *at, problem_function *function) {
    for (int count = 0; count < PROBLEM_DIMS && word_is_digit(*at); at++) {
        char *end = NULL;
        function->rows[count++] = strtoll(at, &end, 10);
        at = end;
        if (!*at)
            function->row_rank = count;
        if (word_lower(*at) != 'x')
            break;
    }
    return function->row_rank > 0;
}

bool problem_next_function(const char **at, problem_function *function) {
    if (!**at)
        return false;
    memset(function, 0, sizeof *function);
    size_t length = strcspn(*at, ",");
    memcpy(function->source, *at, length);
    *at += length;
    if (**at == ',')
        ++*at;
    char *colon = strrchr(function->source, ':');
    if (colon && read_rows(colon + 1, function)) {
        *colon = '\0';
        colon = strrchr(function->source, ':');
    }
    if (colon && word_is_identifier(colon + 1) && strlen(colon) <= PROBLEM_PREFIX_BYTES) {
        memcpy(function->prefix, colon + 1, strlen(colon));
        *colon = '\0';
    }
    const char *slash = strrchr(function->source, '/');
    const char *name = slash ? slash + 1 : function->source;
    length = strlen(name);
    function->is_file = length >= 4 && strcmp(name + length - 4, ".lua") == 0;
    memcpy(function->name, name, function->is_file ? length - 4 : length);
    return true;
}

/* The name will be a string in a manifest, so it is valid if Jansson accepts it. */
static bool is_utf8(const char *name) {
    if (word_is_ascii(name))
        return true;
    json_error_t fault;
    json_t *string = json_pack_ex(&fault, 0, "s", name);
    bool is_valid = string || json_error_code(&fault) != json_error_invalid_utf8;
    json_decref(string);
    return is_valid;
}

/* Whether valid UTF-8 holds a character that would break or reorder a line of source. */
static bool has_control(const char *name) {
    /* The characters of each range differ only in their last byte. */
    static const struct {
        const char *start;
        unsigned char first;
        unsigned char last;
    } ranges[] = {
        {"", 0x01, 0x1F},         /* ASCII's controls */
        {"", 0x7F, 0x7F},         /* delete */
        {"\xC2", 0x80, 0x9F},     /* U+0080 to U+009F: more controls */
        {"\xE2\x80", 0xA8, 0xAE}, /* U+2028 to U+202E: line separators, and changes of direction */
        {"\xE2\x81", 0xA6, 0xA9}, /* U+2066 to U+2069: more changes of direction */
    };
    for (; *name; name++) {
        for (size_t i = 0; i < COUNT_OF(ranges); i++) {
            size_t length = strlen(ranges[i].start);
            if (strncmp(name, ranges[i].start, length) != 0)
                continue;
            unsigned char end = (unsigned char)name[length];
            if (end >= ranges[i].first && end <= ranges[i].last)
                return true;
        }
    }
    return false;
}

static fftgen_status check_function(const char *word, const problem_function *function) {
    const char *name = function->name;
    const char *source = function->source;
    if (!is_utf8(source) || has_control(source) || strpbrk(source, "\\*?"))
        return error_set(FFTGEN_INVALID, "%s= takes plain UTF-8 text, with no \\, * or ?", word);
    if (!*name || *name == ' ' || name[strlen(name) - 1] == ' ')
        return error_set(FFTGEN_INVALID,
                         "%s= has a name that is empty, or that a space starts or ends", word);
    if (!function->is_file && strchr(function->source, '/'))
        return error_set(FFTGEN_INVALID, "the path '%s' does not end in .lua", function->source);
    if (strchr(name, ':'))
        return error_set(FFTGEN_INVALID,
                         "in '%s', a name may be followed by :PREFIX, an identifier of up to %d "
                         "bytes, and then by :ROWS, such as :8 or :20x1",
                         function->source, PROBLEM_PREFIX_BYTES - 1);
    if (strpbrk(name, "#$&';<=>`|"))
        return error_set(FFTGEN_INVALID, "the function's name '%s' holds one of #$&';<=>`|", name);
    return FFTGEN_OK;
}

fftgen_status problem_read_functions(const char *word, const char *value, problem_side *side) {
    if (!value)
        return FFTGEN_OK;
    char *list = side->functions;
    size_t length = 0;
    bool is_quoted = false;
    for (const char *at = value; *at; at++) {
        if (*at == '"') {
            is_quoted = !is_quoted;
            continue;
        }
        bool is_space = *at == ' ' || (*at >= '\t' && *at <= '\r');
        bool starts_name = length == 0 || list[length - 1] == ',';
        if (is_space && (!is_quoted || starts_name))
            continue;
        if (length + 1 == PROBLEM_FUNCTIONS_BYTES)
            return error_set(FFTGEN_INVALID, "%s= is over %zu bytes long", word, length);
        list[length++] = *at;
    }
    if (is_quoted)
        return error_set(FFTGEN_INVALID, "%s= has a quote that is not closed", word);
    if (length == 0 || list[length - 1] == ',')
        return error_set(FFTGEN_INVALID, "%s= has a name that is empty", word);
    problem_function function;
    for (const char *at = list; problem_next_function(&at, &function);)
        TRY(check_function(word, &function));
    return FFTGEN_OK;
}

static fftgen_status check_rows(const problem *self, const problem_function *function) {
    if (function->row_rank > self->batch_rank)
        return error_set(FFTGEN_INVALID, "the rows of '%s' have %d extents, but the batch has %d",
                         function->name, function->row_rank, self->batch_rank);
    int64_t count = 1;
    for (int i = 0; i < function->row_rank; i++) {
        int dim = self->batch_rank - function->row_rank + i;
        int64_t rows = function->rows[i];
        count = capped_product(count, least(rows, PROBLEM_HUGE));
        if (count < 1 || count > PROBLEM_LONGEST)
            return error_set(FFTGEN_INVALID, "the rows of '%s' do not number from 1 to 2^30",
                             function->name);
        /* Any launch may change the outermost count. */
        if (dim > 0 && self->batch[dim] != PROBLEM_LATE && self->batch[dim] % rows != 0)
            return error_set(FFTGEN_INVALID,
                             "'%s' has %" PRId64 " rows along a batch dimension of %" PRId64
                             ": give 1, or a number that divides it",
                             function->name, rows, self->batch[dim]);
    }
    return FFTGEN_OK;
}

fftgen_status problem_check_rows(const problem *self, const problem_side *side) {
    problem_function function;
    for (const char *at = side->functions; problem_next_function(&at, &function);)
        TRY(check_rows(self, &function));
    return FFTGEN_OK;
}

bool problem_implies_real_output(const problem *self) {
    problem_function function;
    for (const char *at = self->out.functions; problem_next_function(&at, &function);) {
        const built_in *known = find_built_in(function.source);
        if (known && known->yields_real)
            return true;
    }
    return self->kind == KIND_C2R || problem_is_trigonometric(self) ||
           (problem_is_convolution(self) && !self->in.is_complex);
}

void problem_print_functions(const problem_side *side, const char *word, bool by_base_name,
                             text *out) {
    problem_function function;
    for (const char *at = side->functions; problem_next_function(&at, &function); word = ",") {
        const char *name = by_base_name ? function.name : function.source;
        /* A file keeps its ending where it would pass for a built-in, or for another file. */
        bool keeps_ending =
            by_base_name && function.is_file && (find_built_in(name) || strstr(name, ".lua"));
        const char *quote = strchr(name, ' ') ? "\"" : "";
        text_printf(out, "%s%s%s%s%s%s%s", word, quote, name, keeps_ending ? ".lua" : "", quote,
                    *function.prefix ? ":" : "", function.prefix);
        for (int i = 0; i < function.row_rank; i++)
            text_printf(out, "%c%" PRId64, i ? 'x' : ':', function.rows[i]);
    }
}
