/* Splits a list of profiles, and puts it in the order that a card should try them. */
#include "format/device/profile_list.h"

#include <string.h>

static bool are_same(const fftgen_profile *one, const fftgen_profile *other) {
    json_t *objects[] = {profile_to_json(one), profile_to_json(other)};
    bool is_same = json_equal(objects[0], objects[1]);
    json_decref(objects[0]);
    json_decref(objects[1]);
    return is_same;
}

static fftgen_status insert(profile_list *list, const fftgen_profile *added) {
    size_t place = 0;
    for (; place < list->count && list->items[place].architecture >= added->architecture; place++) {
        const fftgen_profile *earlier = &list->items[place];
        if (are_same(earlier, added))
            return FFTGEN_OK;
        if (earlier->architecture == added->architecture)
            return error_set(
                FFTGEN_INVALID,
                "a bundle tells cards apart only by their CUDA architecture, and so not "
                "%s from %s: give one of them",
                earlier->name, added->name);
    }
    if (list->count == MOST_PROFILES)
        return error_set(FFTGEN_INVALID, "there are over %d profiles", MOST_PROFILES);
    memmove(&list->items[place + 1], &list->items[place], (list->count - place) * sizeof *added);
    list->items[place] = *added;
    list->count++;
    return FFTGEN_OK;
}

/* A profile of another target is passed over. */
static fftgen_status add_named(const char *start, size_t length, fftgen_target target,
                               profile_list *list) {
    while (length > 0 && start[length - 1] == ' ')
        length--;
    text name = {0};
    text_append(&name, start, length);
    fftgen_profile found;
    fftgen_status status =
        name.failed ? error_no_memory() : profile_find(text_string(&name), target, &found);
    text_free(&name);
    if (status == FFTGEN_OK)
        return insert(list, &found);
    return status == FFTGEN_UNSUPPORTED ? FFTGEN_OK : status;
}

fftgen_status profile_list_find(const char *arch, fftgen_target target, profile_list *list) {
    list->count = 1;
    if (!profile_names_several(arch))
        return profile_find(arch, target, &list->items[0]);
    list->count = 0;
    const char *at = arch + strspn(arch, ", ");
    if (!*at)
        return error_set(FFTGEN_INVALID, "'%.200s' names no profile", arch);
    while (*at) {
        size_t length = strcspn(at, ",");
        TRY(add_named(at, length, target, list));
        at += length;
        at += strspn(at, ", ");
    }
    if (list->count == 0)
        return error_set(FFTGEN_UNSUPPORTED, "none of the profiles %.200s is for %s", arch,
                         fftgen_target_name(target));
    return FFTGEN_OK;
}
