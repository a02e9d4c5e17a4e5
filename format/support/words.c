/* Words as people type them. Nothing here follows the locale. */
#include "format/support/words.h"

#include "format/support/text.h"

#include <string.h>

enum { LONGEST_WORD = 32, MOST_LISTED = 16 };

bool word_is_ascii(const char *word) {
    for (; *word; word++) {
        if ((unsigned char)*word > 127)
            return false;
    }
    return true;
}

bool word_is_identifier(const char *word) {
    for (const char *at = word; *at; at++) {
        if (!word_is_letter(*at) && *at != '_' && (at == word || !word_is_digit(*at)))
            return false;
    }
    return *word != '\0';
}

/* Reads one character in its plain form: lower case, a space for any white space, and x for the
 * multiplication sign. */
static char read_plain(const char **at) {
    static const char times[] = "\xC3\x97";
    if (strncmp(*at, times, strlen(times)) == 0) {
        *at += strlen(times);
        return 'x';
    }
    char letter = *(*at)++;
    if (letter >= '\t' && letter <= '\r')
        return ' ';
    return word_lower(letter);
}

static bool is_numeral(char letter) {
    return word_is_digit(letter) || letter == '?';
}

/* Whether a space lies inside one word, as in `batch = 4` or `8 x 8`. `tidy` is the text before the
 * space, `letter` comes right after it, and `rest` after that. */
static bool joins(const char *tidy, size_t length, char letter, const char *rest) {
    static const char signs[] = "=,+:^";
    char before = tidy[length - 1];
    if (strchr(signs, before) || strchr(signs, letter))
        return true;
    if (before == 'x')
        return length > 1 && is_numeral(tidy[length - 2]) && is_numeral(letter);
    if (letter != 'x' || !is_numeral(before) || !*rest)
        return false;
    char after = read_plain(&rest);
    return after == ' ' || is_numeral(after);
}

bool words_tidy(const char *typed, char *tidy, size_t capacity) {
    size_t length = 0;
    bool spaced = false;
    while (*typed) {
        char letter = read_plain(&typed);
        if (letter == ' ') {
            spaced = length > 0;
            continue;
        }
        if (length + 3 > capacity)
            return false;
        if (spaced && !joins(tidy, length, letter, typed))
            tidy[length++] = ' ';
        tidy[length++] = letter;
        spaced = false;
    }
    tidy[length] = '\0';
    return true;
}

int word_index(const char *word, const char *const *choices) {
    for (int i = 0; choices[i]; i++) {
        size_t at = 0;
        while (word[at] && word_lower(word[at]) == word_lower(choices[i][at]))
            at++;
        if (!word[at] && !choices[i][at])
            return i;
    }
    return -1;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (word_lower(a[i - 1]) != word_lower(b[j - 1])));
            if (i > 1 && j > 1 && word_lower(a[i - 1]) == word_lower(b[j - 2]) &&
                word_lower(a[i - 2]) == word_lower(b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

/* Whether two words differ only in case and in signs, as sm90 and sm_90 do. */
static bool is_respelt(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "-_. ");
        b += strspn(b, "-_. ");
        if (!*a || word_lower(*a) != word_lower(*b))
            return !*a && !*b;
    }
}

/* A word that is short, or has a digit, is a name such as u32 or dct5. Its neighbours are other
 * things, and not better spellings. */
static size_t slips_allowed(const char *word) {
    size_t length = strlen(word + strspn(word, "-"));
    if (length < 4 || strpbrk(word, "0123456789"))
        return 0;
    return length < 8 ? 1 : 2;
}

const char *word_nearest(const char *word, const char *const *choices) {
    const char *nearest = NULL;
    size_t bound = slips_allowed(word) + 1;
    for (; *choices; choices++) {
        size_t slips = is_respelt(word, *choices) ? 0 : distance(word, *choices);
        if (slips < bound) {
            bound = slips;
            nearest = *choices;
        }
    }
    return nearest;
}

void word_record_unknown(const char *what, const char *word, const char *const *choices) {
    const char *nearest = word_nearest(word, choices);
    size_t count = 0;
    while (choices[count])
        count++;
    text hint = {0};
    if (nearest)
        text_printf(&hint, "; did you mean '%s'?", nearest);
    for (size_t i = 0; !nearest && count <= MOST_LISTED && i < count; i++) {
        const char *between = i + 1 < count ? ", " : " or ";
        text_printf(&hint, "%s%s", i == 0 ? "; use " : between, choices[i]);
    }
    error_record("unknown %s '%.200s'%s", what, word, text_string(&hint));
    text_free(&hint);
}
