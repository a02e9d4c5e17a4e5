/* A problem halfway through parsing, for callers that supply the words that the text leaves out. */
#ifndef FFTGEN_FORMAT_PROBLEM_WORDS_H
#define FFTGEN_FORMAT_PROBLEM_WORDS_H

#include "format/problem/problem.h"

#define PROBLEM_TEXT_BYTES 2048

/* In canonical order. */
typedef enum {
    WORD_KIND,
    WORD_PRECISION,
    WORD_N,
    WORD_BATCH,
    WORD_INVERSE,
    WORD_NORM,
    WORD_PLANAR,
    WORD_IN_PLACE,
    WORD_OVERWRITE,
    WORD_ARENA,
    WORD_IN_STRIDES,
    WORD_OUT_STRIDES,
    WORD_IN_SHAPE,
    WORD_OUT_SHAPE,
    WORD_WRAP,
    WORD_IN_TYPE,
    WORD_OUT_TYPE,
    WORD_IN_REAL,
    WORD_OUT_REAL,
    WORD_IN_BLOCKS,
    WORD_OUT_BLOCKS,
    WORD_FILTER,
    WORD_MODE,
    WORD_PERIOD,
    WORD_CHANNELS,
    WORD_SIGNAL,
    WORD_HOP,
    WORD_PAD,
    WORD_SUM,
    WORD_LOAD,
    WORD_STORE,
    WORD_COUNT
} problem_word;

typedef struct {
    const char *value[WORD_COUNT]; /* NULL if the word is absent; empty for a switch */
    char storage[PROBLEM_TEXT_BYTES + 2];
    char functions[2][PROBLEM_TEXT_BYTES]; /* the values of load= and store=, as typed */
} problem_words;

/* Ends with NULL. */
extern const char *const problem_word_names[];
/* Whether the word takes no value. */
bool problem_word_is_switch(problem_word word);

/* The two halves of problem_parse. The first refuses unknown and repeated words. */
fftgen_status problem_split(const char *typed, problem_words *words);
fftgen_status problem_read(const problem_words *words, problem *self);

#endif
