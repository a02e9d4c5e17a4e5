/* The library splits a text into words, and judges the text that is made of them again. */
#include "cli/run/word_set.h"

#include "format/support/error.h"

#include <stdio.h>
#include <string.h>

static const char *value_of(const char *pair) {
    return pair + strlen(pair) + 1;
}

static size_t pair_bytes(const char *name, const char *value) {
    return strlen(name) + 1 + strlen(value) + 1;
}

static size_t next_pair(const word_set *self, size_t at) {
    return at + pair_bytes(self->pairs + at, value_of(self->pairs + at));
}

/* Where the word's pair starts, or the set's length if it is absent. */
static size_t find_pair(const word_set *self, const char *name) {
    size_t at = 0;
    while (at < self->length && strcmp(self->pairs + at, name) != 0)
        at = next_pair(self, at);
    return at;
}

const char *word_set_get(const word_set *self, const char *name) {
    size_t at = find_pair(self, name);
    return at < self->length ? value_of(self->pairs + at) : NULL;
}

bool word_set_says(const word_set *self, const char *name, const char *value) {
    const char *said = word_set_get(self, name);
    return said && strcmp(said, value) == 0;
}

void word_set_put(word_set *self, const char *name, const char *value) {
    size_t at = find_pair(self, name);
    if (at < self->length) {
        size_t end = next_pair(self, at);
        memmove(self->pairs + at, self->pairs + end, self->length - end);
        self->length -= end - at;
    }
    if (!value)
        return;
    if (pair_bytes(name, value) > sizeof self->pairs - self->length) {
        self->overflowed = true;
        return;
    }
    stpcpy(stpcpy(self->pairs + self->length, name) + 1, value);
    self->length += pair_bytes(name, value);
}

void word_set_default(word_set *self, const char *name, const char *value) {
    if (!word_set_get(self, name))
        word_set_put(self, name, value);
}

static void take_word(void *set, const char *name, const char *value) {
    word_set_put(set, name, value);
}

fftgen_status word_set_parse(const char *problem_text, word_set *self) {
    self->length = 0;
    self->overflowed = false;
    return fftgen_problem_words(problem_text, take_word, self);
}

fftgen_status word_set_print(const word_set *self, char problem_text[FFTGEN_PROBLEM_BYTES]) {
    if (self->overflowed || self->length >= FFTGEN_PROBLEM_BYTES)
        return error_set(FFTGEN_INVALID, "the problem's text is too long");
    char *end = problem_text;
    *end = '\0';
    for (size_t at = 0; at < self->length; at = next_pair(self, at)) {
        const char *name = self->pairs + at;
        const char *value = value_of(name);
        end += sprintf(end, " %s%s%s", name, *value ? "=" : "", value);
    }
    return FFTGEN_OK;
}
