/* What the public interface tells of a problem's text: its words, its facts, and its other forms.
 */
#include "format/problem/private.h"
#include "format/problem/words.h"
#include "format/support/sized.h"
#include "format/support/words.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(FFTGEN_ARGUMENT_BYTES == PROBLEM_NAME_BYTES, "names are written in place");
_Static_assert(FFTGEN_MOST_ARGUMENTS >= 3 * PROBLEM_DIMS, "two strides and an extent for each");

const char *fftgen_problem_word(size_t index, int32_t *takes_value) {
    if (index >= WORD_COUNT)
        return NULL;
    if (takes_value)
        *takes_value = !problem_word_is_switch((problem_word)index);
    return problem_word_names[index];
}

fftgen_status fftgen_problem_words(const char *problem_text,
                                   void (*visit)(void *context, const char *word,
                                                 const char *value),
                                   void *context) {
    if (!problem_text)
        return error_set(FFTGEN_INVALID, "no problem was given");
    problem_words words;
    TRY(problem_split(problem_text, &words));
    for (int word = 0; visit && word < WORD_COUNT; word++) {
        if (words.value[word])
            visit(context, problem_word_names[word], words.value[word]);
    }
    return FFTGEN_OK;
}

static char *next_argument(fftgen_problem_info *info) {
    return info->arguments[info->argument_count++];
}

/* The frames' count and default strides may be late too, but they follow from other arguments. */
static void list_arguments(const problem *self, fftgen_problem_info *info) {
    for (int dim = 1; dim < self->batch_rank - (self->frames.hop > 0); dim++) {
        if (self->batch[dim] == PROBLEM_LATE)
            problem_batch_name(dim, next_argument(info));
    }
    const problem_side *sides[] = {&self->in, &self->out};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (int dim = problem_first_listed(self); dim < problem_dims(self); dim++) {
            if (sides[i]->has_strides && problem_stride(self, sides[i], dim) == PROBLEM_LATE)
                problem_stride_name(self, sides[i], dim, next_argument(info));
        }
    }
    if (self->frames.signal == PROBLEM_LATE)
        memcpy(next_argument(info), "signal", sizeof "signal");
}

fftgen_status fftgen_problem_describe(const char *problem_text, fftgen_problem_info *info) {
    problem parsed;
    TRY(problem_parse(problem_text, &parsed));
    fftgen_problem_info own = {.size = sizeof own,
                               .kind = problem_kind_name(&parsed),
                               .precision = scalar_name(parsed.precision),
                               .arithmetic = scalar_name(problem_arithmetic(&parsed)),
                               .norm = problem_norm_names[parsed.norm],
                               .scale = problem_precise_scale(&parsed).high,
                               .inverse = parsed.inverse,
                               .in_place = parsed.in_place,
                               .arena = parsed.arena,
                               .needs_f64 = problem_needs_f64(&parsed),
                               .has_batch = parsed.has_batch,
                               .rank = parsed.rank,
                               .batch = parsed.batch[0],
                               .hop = parsed.frames.hop,
                               .channels = parsed.filter.channels};
    memcpy(own.shape, parsed.shape, sizeof parsed.shape);
    memcpy(own.filter, parsed.filter.shape, sizeof parsed.filter.shape);
    memcpy(own.period, parsed.filter.period, sizeof parsed.filter.period);
    list_arguments(&parsed, &own);
    return sized_copy(info, &own, SIZED_PROBLEM_INFO);
}

/* What a character of a canonical text becomes in a file's name, or 0 if it has no replacement. */
static char letter_in_file_name(char letter) {
    static const char signs[] = " =,:?";
    static const char stand_ins[] = "_-.~q";
    const char *sign = strchr(signs, letter);
    if (sign)
        return stand_ins[sign - signs];
    bool is_plain = word_is_letter(letter) || word_is_digit(letter) || strchr("+-_", letter);
    return is_plain ? letter : '\0';
}

/* A name that had to lose something ends with a hash of the whole text. */
static void print_file_name(const problem *self, text *out) {
    enum { LONGEST = 96 };
    text canonical = {0};
    problem_print(self, &canonical);
    bool is_lossy = canonical.length > LONGEST;
    for (size_t i = 0; i < canonical.length && i < LONGEST; i++) {
        char letter = letter_in_file_name(canonical.data[i]);
        is_lossy = is_lossy || !letter;
        text_append(out, letter ? &letter : "_", 1);
    }
    if (is_lossy)
        text_printf(out, "_%016" PRIx64, hash_bytes(HASH_START, canonical.data, canonical.length));
    out->failed |= canonical.failed;
    text_free(&canonical);
}

static fftgen_status print_form(const problem *self, fftgen_problem_form form, text *out) {
    problem filter;
    switch (form) {
    case FFTGEN_PROBLEM_CANONICAL:
        problem_print(self, out);
        return FFTGEN_OK;
    case FFTGEN_PROBLEM_KEY:
        problem_print_key(self, out);
        return FFTGEN_OK;
    case FFTGEN_PROBLEM_FILE_NAME:
        print_file_name(self, out);
        return FFTGEN_OK;
    case FFTGEN_PROBLEM_FILTER:
        if (!problem_is_convolution(self))
            return error_set(FFTGEN_INVALID, "only conv and corr have a filter");
        problem_of_filter(self, &filter);
        problem_print(&filter, out);
        return FFTGEN_OK;
    }
    return error_set(FFTGEN_INVALID, "a problem has no form %d", (int)form);
}

static fftgen_status read_bound(const char *problem_text, const fftgen_launch *launch,
                                problem *bound) {
    fftgen_launch asked = FFTGEN_LAUNCH_INIT;
    TRY(sized_copy(&asked, launch, SIZED_LAUNCH));
    problem parsed;
    TRY(problem_parse(problem_text, &parsed));
    return problem_bind(&parsed, asked.batch, asked.extras, asked.extra_count, bound);
}

fftgen_status fftgen_problem_print(const char *problem_text, const fftgen_launch *launch,
                                   fftgen_problem_form form, char *out, size_t capacity) {
    problem self;
    TRY(launch ? read_bound(problem_text, launch, &self) : problem_parse(problem_text, &self));
    text printed = {0};
    fftgen_status status = print_form(&self, form, &printed);
    if (status == FFTGEN_OK && printed.failed)
        status = error_no_memory();
    if (status == FFTGEN_OK && (!out || printed.length >= capacity))
        status =
            error_set(FFTGEN_INVALID, "the problem's text needs %zu bytes", printed.length + 1);
    if (status == FFTGEN_OK)
        memcpy(out, text_string(&printed), printed.length + 1);
    text_free(&printed);
    return status;
}

fftgen_status fftgen_problem_canonical(const char *problem_text, char *canonical, size_t capacity) {
    return fftgen_problem_print(problem_text, NULL, FFTGEN_PROBLEM_CANONICAL, canonical, capacity);
}
