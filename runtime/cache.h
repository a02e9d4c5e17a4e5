/* The compiled-kernel cache: a folder with a file for each key. It is only ever a short cut, so a
 * damaged entry is a miss and a failed write is ignored. A NULL folder turns it off. */
#ifndef FFTGEN_RUNTIME_CACHE_H
#define FFTGEN_RUNTIME_CACHE_H

#include "format/support/text.h"

/* Appends the folder that `option` or else FFTGEN_CACHE names, or nothing for "none". Failing
 * those, and if `by_default`, it is the XDG folder. */
fftgen_status cache_choose(const char *option, bool by_default, text *folder);
/* The key is all that the value depends on. On a hit it appends to `value`. */
bool cache_find(const char *folder, const text *key, text *value);
/* The key of a kernel that the library in the file `compiler` compiles, which it names by its path,
 * size and date. False if there is no such file. */
bool cache_print_key(const char *compiler, const char *architecture, const char *source, text *key);
/* Also drops the entries that were used longest ago, to stay within FFTGEN_CACHE_MIB. */
void cache_store(const char *folder, const text *key, const void *value, size_t bytes);

#endif
