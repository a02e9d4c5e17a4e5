/* Changes a problem a word or a number at a time, since few changes of bytes leave a problem. */
#include "format/problem/words.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TYPES "i4|u4|i8|u8|i16|u16|i32|f16|bf16|f32|f64"
#define FUNCTIONS "multiply|multiply:#|multiply_complex:#|multiply:#x#|fftshift|ifftshift"

/* A word's values, split by |, in which # is any number. A list has what joins its entries. */
static const struct {
    const char *values;
    const char *joint;
} forms[WORD_COUNT] = {
    [WORD_KIND] = {"c2c|r2c|c2r|conv|corr|dht|dct1|dct2|dct3|dct4|dst1|dst2|dst3|dst4|dct2,dst1",
                   NULL},
    [WORD_PRECISION] = {"f16|bf16|f32|f64", NULL},
    [WORD_N] = {"#", "x"},
    [WORD_BATCH] = {"#|#|#|?", "x"},
    [WORD_NORM] = {"none|backward|ortho|forward", NULL},
    [WORD_IN_STRIDES] = {"#|#|#|-#|?", ","},
    [WORD_OUT_STRIDES] = {"#|#|#|-#|?", ","},
    [WORD_IN_SHAPE] = {"#|#+#|#:#", "x"},
    [WORD_OUT_SHAPE] = {"#|#+#|#:#", "x"},
    [WORD_IN_TYPE] = {TYPES, NULL},
    [WORD_OUT_TYPE] = {TYPES, NULL},
    [WORD_IN_BLOCKS] = {"0|#:#", ","},
    [WORD_OUT_BLOCKS] = {"0|#:#", ","},
    [WORD_FILTER] = {"#", "x"},
    [WORD_MODE] = {"full|same|valid|causal|circular", NULL},
    [WORD_PERIOD] = {"#", "x"},
    [WORD_CHANNELS] = {"#", NULL},
    [WORD_SIGNAL] = {"#|#|?", NULL},
    [WORD_HOP] = {"#", NULL},
    [WORD_PAD] = {"none|zeros|reflect", NULL},
    [WORD_SUM] = {"none|batch|root|overlap|window", NULL},
    [WORD_LOAD] = {FUNCTIONS, ","},
    [WORD_STORE] = {FUNCTIONS "|magnitude|power|decibels", ","}};

static int below(unsigned *seed, int count) {
    return rand_r(seed) % count;
}

/* Most are small, and the rest lie beside a power of two, as the limits do. */
static void print_number(unsigned *seed, text *out) {
    int64_t number = below(seed, 2) ? below(seed, 9) : below(seed, 70);
    if (below(seed, 4) == 0) {
        int power = below(seed, 2) ? 29 + below(seed, 4) : below(seed, 63);
        number = (INT64_C(1) << power) - 1 + below(seed, 3);
    }
    text_printf(out, "%" PRId64, number);
}

static void print_value(const char *values, unsigned *seed, text *out) {
    const char *chosen = values;
    int count = 1;
    for (const char *at = values; (at = strchr(at, '|'));) {
        at++;
        if (below(seed, ++count) == 0)
            chosen = at;
    }
    for (; *chosen && *chosen != '|'; chosen++) {
        if (*chosen == '#')
            print_number(seed, out);
        else
            text_printf(out, "%c", *chosen);
    }
}

static void print_word(problem_word word, unsigned *seed, text *out) {
    text_printf(out, " %s", problem_word_names[word]);
    if (problem_word_is_switch(word))
        return;
    fuzz_require(forms[word].values != NULL, "every word has its values here");
    int count = forms[word].joint ? 1 + below(seed, 1 + below(seed, 4)) : 1;
    for (int i = 0; i < count; i++) {
        text_printf(out, "%s", i == 0 ? "=" : forms[word].joint);
        print_value(forms[word].values, seed, out);
    }
}

/* Adds, replaces or drops one word. */
static void change_word(const problem_words *words, unsigned *seed, text *out) {
    problem_word changed = (problem_word)below(seed, WORD_COUNT);
    for (problem_word word = 0; word < WORD_COUNT; word++) {
        const char *value = words->value[word];
        if (word == changed && (!value || below(seed, 3)))
            print_word(word, seed, out);
        else if (word != changed && value)
            text_printf(out, " %s%s%s", problem_word_names[word], *value ? "=" : "", value);
    }
}

/* The digits in a name such as r2c or f32 are no number. */
static void change_number(const char *typed, unsigned *seed, text *out) {
    const char *chosen = NULL;
    int count = 0;
    for (const char *at = typed; *at; at++) {
        bool starts = isdigit((unsigned char)*at) && (at == typed || strchr(" =x,:+-", at[-1]));
        if (starts && below(seed, ++count) == 0)
            chosen = at;
    }
    if (!chosen)
        return;
    text_printf(out, "%.*s", (int)(chosen - typed), typed);
    print_number(seed, out);
    text_printf(out, "%s", chosen + strspn(chosen, "0123456789"));
}

size_t fuzz_mutate_problem(uint8_t *data, size_t bytes, size_t capacity, unsigned seed) {
    char *typed = strndup((const char *)data, bytes);
    problem_words words;
    text changed = {0};
    if (typed && below(&seed, 2))
        change_number(typed, &seed, &changed);
    else if (typed && problem_split(typed, &words) == FFTGEN_OK)
        change_word(&words, &seed, &changed);
    size_t size = changed.length <= capacity ? changed.length : 0;
    memcpy(data, text_string(&changed), size);
    text_free(&changed);
    free(typed);
    return size;
}
