/* Device profiles that need no device: the built-in ones, and those kept as JSON. */
#ifndef FFTGEN_FORMAT_DEVICE_PROFILE_H
#define FFTGEN_FORMAT_DEVICE_PROFILE_H

#include "format/device/target.h"
#include "format/files/json.h"

/* `arch` is NULL for the target's portable default, a built-in profile's name, or a file that
 * `fftgen devices --json` wrote, whose first device of that target is taken. It may also be that
 * JSON itself. FFTGEN_UNSUPPORTED means that `arch` is sound, but describes no device of that
 * target. */
fftgen_status profile_find(const char *arch, fftgen_target target, fftgen_profile *profile);
/* The name of the card that a CUDA architecture's built-in profile describes; NULL if it has none.
 */
const char *profile_card(int32_t architecture);

/* A new reference, or NULL if memory ran out. */
json_t *profile_to_json(const fftgen_profile *profile);
fftgen_status profile_from_json(const json_t *object, fftgen_profile *profile);
/* Whether `arch` is a list, for profile_list.h. A file may have a comma in its name. */
bool profile_names_several(const char *arch);

#endif
