/* The types of numbers in a .npy file or in a problem's arrays, and single numbers of them. */
#ifndef FFTGEN_CLI_ARRAYS_NUMBER_H
#define FFTGEN_CLI_ARRAYS_NUMBER_H

#include <stdbool.h>

typedef enum { FAMILY_SIGNED, FAMILY_UNSIGNED, FAMILY_FLOAT, FAMILY_BFLOAT } number_family;

typedef struct {
    number_family family;
    int bytes; /* of one part: 1, 2, 4 or 8 */
    bool is_complex;
    bool swapped; /* its byte order is not the host's */
} number_type;

/* Whether a stored type packs a complex sample into a byte. `name` may be NULL. */
bool number_name_is_packed(const char *name);
/* `name` is one of a problem's stored types, such as "i16". Only the device takes a packed sample
 * apart, so here it is an unsigned byte. */
number_type number_type_of(const char *name, bool is_complex);
/* NULL if no problem can store numbers like these. */
const char *number_type_name(number_type type);
int number_bytes(number_type type);
bool number_is_integer(number_type type);

/* These take one real or imaginary part, which need not be aligned. */
double number_read(number_type type, const unsigned char *from);
/* `type` is one that a problem can store. Values round to the nearest, and integers saturate. */
void number_write(number_type type, unsigned char *to, double value);

#endif
