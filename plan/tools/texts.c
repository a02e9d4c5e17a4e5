/* The public calls on texts. */
#include "fftgen-tools.h"
#include "format/support/error.h"
#include "format/support/words.h"

#include <stdlib.h>

void fftgen_text_free(char *string) {
    free(string);
}

fftgen_status fftgen_word_find(const char *what, const char *word, const char *const *choices,
                               int *index) {
    if (!what || !word || !choices || !index)
        return error_set(FFTGEN_INVALID, "an argument of fftgen_word_find is NULL");
    *index = word_index(word, choices);
    return *index >= 0 ? FFTGEN_OK : word_unknown(what, word, choices);
}
