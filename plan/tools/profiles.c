/* The public calls that find and print device profiles. */
#include "fftgen-tools.h"
#include "format/device/profile_list.h"
#include "format/support/sized.h"

fftgen_status fftgen_profile_find(const char *arch, fftgen_target target, fftgen_profile *profile) {
    fftgen_profile found;
    TRY(profile_find(arch, target, &found));
    return sized_copy(profile, &found, SIZED_PROFILE);
}

fftgen_status fftgen_profile_list(const char *arch, fftgen_target target, size_t index,
                                  fftgen_profile *profile) {
    profile_list list;
    TRY(profile_list_find(arch, target, &list));
    if (index >= list.count)
        return error_set(FFTGEN_UNSUPPORTED, "there are only %zu profiles", list.count);
    return sized_copy(profile, &list.items[index], SIZED_PROFILE);
}

fftgen_status fftgen_profile_print(const fftgen_profile *profile, char **json) {
    fftgen_profile own = FFTGEN_PROFILE_INIT;
    TRY(sized_copy(&own, profile, SIZED_PROFILE));
    if (!json || !fftgen_target_name(own.target))
        return error_set(FFTGEN_INVALID, "there is no such target, or no place for the JSON");
    json_t *object = profile_to_json(&own);
    if (!object)
        return error_set(FFTGEN_IO_ERROR,
                         "cannot write JSON: a name is not UTF-8, or memory ran out");
    text line = {0};
    text_json(&line, object, 0);
    json_decref(object);
    return text_take(&line, json);
}
