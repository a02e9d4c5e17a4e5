/* An `arch` that names several profiles, split by commas. */
#ifndef FFTGEN_FORMAT_DEVICE_PROFILE_LIST_H
#define FFTGEN_FORMAT_DEVICE_PROFILE_LIST_H

#include "format/device/profile.h"

#define MOST_PROFILES 16

/* The latest architecture comes first, so a card's best profile is the first that it is not too old
 * for. No two have the same, and one that has none comes last. */
typedef struct {
    fftgen_profile items[MOST_PROFILES];
    size_t count;
} profile_list;

/* Those of the named profiles that are for `target`. FFTGEN_UNSUPPORTED means that none is. A NULL
 * `arch` gives the target's default. */
fftgen_status profile_list_find(const char *arch, fftgen_target target, profile_list *list);

#endif
