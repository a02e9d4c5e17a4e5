/* The elementary functions, for whatever reaches a kernel or the choice of a schedule. The last bit
 * of a C library's results varies with the platform and even the processor, and these do not. Each
 * is computed to about 68 bits and then rounded, and treats zeros, infinities and NaN as C does. */
#ifndef FFTGEN_GEN_SUPPORT_ELEMENTARY_H
#define FFTGEN_GEN_SUPPORT_ELEMENTARY_H

#include "format/support/precise.h"

extern const precise quarter_turn; /* pi / 2 */

/* For an angle of at most pi/4 in size. */
void precise_cos_sin(precise angle, precise *cosine, precise *sine);

double elementary_cos(double x);
double elementary_sin(double x);
double elementary_atan2(double y, double x);
double elementary_exp(double x);
double elementary_tanh(double x);
double elementary_log(double x);
double elementary_log_in_base(double x, double base);
double elementary_pow(double x, double y);
double elementary_hypot(double x, double y);

#endif
