/* Sorts the words of a problem, which come in any order, into their places. */
#include "format/problem/words.h"

#include "format/problem/private.h"
#include "format/support/words.h"

#include <string.h>

const char *const problem_word_names[WORD_COUNT + 1] = {
    [WORD_KIND] = "kind",
    [WORD_PRECISION] = "precision",
    [WORD_N] = "n",
    [WORD_BATCH] = "batch",
    [WORD_INVERSE] = "inverse",
    [WORD_NORM] = "norm",
    [WORD_PLANAR] = "planar",
    [WORD_IN_PLACE] = "in-place",
    [WORD_OVERWRITE] = "overwrite",
    [WORD_ARENA] = "arena",
    [WORD_IN_STRIDES] = "in-strides",
    [WORD_OUT_STRIDES] = "out-strides",
    [WORD_IN_SHAPE] = "in-shape",
    [WORD_OUT_SHAPE] = "out-shape",
    [WORD_WRAP] = "wrap",
    [WORD_IN_TYPE] = "in-type",
    [WORD_OUT_TYPE] = "out-type",
    [WORD_IN_REAL] = "in-real",
    [WORD_OUT_REAL] = "out-real",
    [WORD_IN_BLOCKS] = "in-blocks",
    [WORD_OUT_BLOCKS] = "out-blocks",
    [WORD_FILTER] = "filter",
    [WORD_MODE] = "mode",
    [WORD_PERIOD] = "period",
    [WORD_CHANNELS] = "channels",
    [WORD_SIGNAL] = "signal",
    [WORD_HOP] = "hop",
    [WORD_PAD] = "pad",
    [WORD_SUM] = "sum",
    [WORD_LOAD] = "load",
    [WORD_STORE] = "store",
};

bool problem_word_is_switch(problem_word word) {
    return word == WORD_INVERSE || word == WORD_PLANAR || word == WORD_IN_PLACE ||
           word == WORD_OVERWRITE || word == WORD_WRAP || word == WORD_ARENA ||
           word == WORD_IN_REAL || word == WORD_OUT_REAL;
}

/* Other libraries' names, for which the nearest spelling would be a wrong guess. NumPy's and
 * SciPy's inverses are scaled. */
static const char *our_words_for(const char *word) {
    static const struct {
        const char *theirs;
        const char *ours;
    } names[] = {
        {"fft", "c2c"},
        {"ifft", "c2c inverse norm=backward"},
        {"rfft", "r2c"},
        {"irfft", "c2r norm=backward"},
        {"dct", "dct2"},
        {"idct", "dct2 inverse norm=backward"},
        {"dst", "dst2"},
        {"idst", "dst2 inverse norm=backward"},
        {"stft", "r2c signal=L hop=H"},
        {"istft", "c2r norm=backward signal=L hop=H sum=window"},
        {"half", "f16"},
        {"float16", "f16"},
        {"bfloat16", "bf16"},
        {"float", "f32"},
        {"single", "f32"},
        {"float32", "f32"},
        {"complex64", "f32"},
        {"double", "f64"},
        {"float64", "f64"},
        {"complex128", "f64"},
        {"fp16", "f16"},
        {"fp32", "f32"},
        {"fp64", "f64"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(word, names[i].theirs) == 0)
            return names[i].ours;
    }
    return NULL;
}

/* For a word that may mean two things, or a default that has no word. */
static const char *remark_on(const char *word) {
    static const struct {
        const char *word;
        const char *remark;
    } remarks[] = {
        {"r2r", "give the kind of each axis, as in dst1,dct2"},
        {"forward", "a transform is forward unless it says inverse, and norm=forward scales it"},
        {"backward", "the backward transform is 'inverse', and norm=backward scales that"},
        {"out-of-place", "a transform is out of place unless it says in-place"},
        {"outplace", "a transform is out of place unless it says in-place"},
        {"out-place", "a transform is out of place unless it says in-place"},
    };
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        if (strcmp(word, remarks[i].word) == 0)
            return remarks[i].remark;
    }
    return NULL;
}

static fftgen_status unknown_word(const char *word) {
    if (remark_on(word))
        return error_set(FFTGEN_INVALID, "unknown word '%s'; %s", word, remark_on(word));
    const char *ours = our_words_for(word);
    if (ours)
        return error_set(FFTGEN_INVALID, "unknown word '%s'; did you mean '%s'?", word, ours);
    if (word_index(word, problem_norm_names) >= 0)
        return error_set(FFTGEN_INVALID, "unknown word '%s'; did you mean 'norm=%s'?", word, word);
    if (word_index(word, problem_mode_names) >= 0)
        return error_set(FFTGEN_INVALID, "unknown word '%s'; did you mean 'mode=%s'?", word, word);
    const char *const *lists[] = {problem_kind_names, problem_precision_names, problem_word_names};
    enum { KINDS = KIND_CORR + 1, TYPES = TYPE_U4 + 1 };
    const char *choices[KINDS + TYPES + WORD_COUNT + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *name = lists[i]; *name; name++)
            choices[count++] = *name;
    }
    choices[count] = NULL;
    return word_unknown("word", word, choices);
}

/* For a value with no `name=` before it: WORD_N, WORD_KIND or WORD_PRECISION, or else -1. */
static int classify_bare(const char *word) {
    if (word_is_digit(word[0]) || (word[0] == '-' && word_is_digit(word[1])) || word[0] == '?')
        return WORD_N;
    bool is_list = strchr(word, ',') && !strchr(word, '=');
    if (is_list || word_index(word, problem_kind_names) >= 0)
        return WORD_KIND;
    return word_index(word, problem_type_names) >= 0 ? WORD_PRECISION : -1;
}

static fftgen_status place_word(char *word, problem_words *words) {
    if (!word_is_ascii(word))
        return error_set(FFTGEN_INVALID,
                         "'%s' has a character that is not ASCII, perhaps one that looks like a "
                         "space or a minus sign: type it again",
                         word);
    int place = classify_bare(word);
    const char *value = word;
    if (place < 0) {
        char *equals = strchr(word + 1, '=');
        if (equals)
            *equals = '\0';
        value = equals ? equals + 1 : "";
        place = word_index(word, problem_word_names);
        if (place < 0)
            return unknown_word(word);
        if (problem_word_is_switch((problem_word)place) && equals)
            return error_set(FFTGEN_INVALID, "'%s' takes no value", word);
        if (!problem_word_is_switch((problem_word)place) && !*value)
            return error_set(FFTGEN_INVALID, "'%s' needs a value: %s=...", word, word);
    }
    const char *earlier = words->value[place];
    if (earlier && place <= WORD_N)
        return error_set(FFTGEN_INVALID, "the %s is given twice: '%s' and '%s'",
                         place == WORD_N ? "shape" : problem_word_names[place], earlier, value);
    if (earlier)
        return error_set(FFTGEN_INVALID, "'%s' is given twice", word);
    words->value[place] = value;
    return FFTGEN_OK;
}

static const char *past_spaces(const char *at) {
    return at + strspn(at, " \t\n\v\f\r");
}

/* If `name=` starts here, in any case, returns where its value starts; or else NULL. */
static const char *value_after(const char *at, const char *name) {
    for (; *name; at++, name++) {
        if (word_lower(*at) != *name)
            return NULL;
    }
    at = past_spaces(at);
    return *at == '=' ? past_spaces(at + 1) : NULL;
}

/* A list ends at the first space that is neither in quotes nor beside a comma. */
static const char *list_end(const char *at) {
    bool is_quoted = false;
    while (*at) {
        const char *next = past_spaces(at);
        if (next == at) {
            if (*at == '"')
                is_quoted = !is_quoted;
            at++;
        } else if (is_quoted || *next == ',' || at[-1] == ',') {
            at = next;
        } else {
            break;
        }
    }
    return at;
}

/* Names of functions keep their case and may hold spaces, so they must not be tidied as other words
 * are. This moves the lists of load= and store= to `words`, and copies the other text to `rest`,
 * with the letter f in each list's place. */
static void lift_functions(const char *typed, char *rest, problem_words *words) {
    bool starts_word = true;
    while (*typed) {
        for (int side = 0; starts_word && side < 2; side++) {
            const char *list = value_after(typed, problem_word_names[WORD_LOAD + side]);
            if (!list || !*list)
                continue;
            memcpy(rest, typed, (size_t)(list - typed));
            rest += list - typed;
            *rest++ = 'f';
            typed = list_end(list);
            memcpy(words->functions[side], list, (size_t)(typed - list));
            words->functions[side][typed - list] = '\0';
        }
        starts_word = (unsigned char)*typed <= ' ';
        if (*typed)
            *rest++ = *typed++;
    }
    *rest = '\0';
}

fftgen_status problem_split(const char *typed, problem_words *words) {
    memset((void *)words->value, 0, sizeof words->value);
    words->functions[0][0] = words->functions[1][0] = '\0';
    char rest[PROBLEM_TEXT_BYTES + 1];
    bool fits = strnlen(typed, sizeof rest) < sizeof rest;
    if (fits)
        lift_functions(typed, rest, words);
    if (!fits || !words_tidy(rest, words->storage, sizeof words->storage))
        return error_set(FFTGEN_INVALID, "the problem's text is over %d bytes long",
                         PROBLEM_TEXT_BYTES);
    for (char *word = words->storage; *word;) {
        char *next = word + strcspn(word, " ");
        if (*next)
            *next++ = '\0';
        TRY(place_word(word, words));
        word = next;
    }
    for (int i = 0; i < 2; i++) {
        if (words->value[WORD_LOAD + i])
            words->value[WORD_LOAD + i] = words->functions[i];
    }
    return FFTGEN_OK;
}
