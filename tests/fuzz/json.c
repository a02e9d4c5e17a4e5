/* Mutations that leave JSON well formed, so that they reach past its parser. */
#include "tests/fuzz/fuzz.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *parent;
    json_t *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

/* Leaves each value under `parent` equally likely to be the one `chosen`. */
static void choose(json_t *parent, unsigned *seed, int *seen, place *chosen) {
    void *at = json_object_iter(parent);
    for (size_t i = 0; at || i < json_array_size(parent); i++) {
        json_t *value = at ? json_object_iter_value(at) : json_array_get(parent, i);
        if (rand_r(seed) % ++*seen == 0)
            *chosen = (place){parent, value, json_object_iter_key(at), i};
        choose(value, seed, seen, chosen);
        at = json_object_iter_next(parent, at);
    }
}

static json_t *mutated(const json_t *value, unsigned *seed) {
    char bytes[256] = "";
    json_int_t number =
        (json_int_t)((UINT64_C(1) << rand_r(seed) % 64) - (unsigned)rand_r(seed) % 2);
    if (json_is_integer(value))
        return json_integer(number);
    if (rand_r(seed) % 4 == 0)
        return json_sprintf("%s%" JSON_INTEGER_FORMAT, rand_r(seed) % 4 ? "" : "-", number);
    snprintf(bytes, sizeof bytes, "%s", json_is_string(value) ? json_string_value(value) : "0");
    size_t length = LLVMFuzzerMutate((uint8_t *)bytes, strlen(bytes), sizeof bytes);
    return json_stringn(bytes, strnlen(bytes, length));
}

static void change(place target, place other, unsigned *seed) {
    int action = rand_r(seed) % 8;
    json_t *value = action < 2 ? json_deep_copy(other.value) : mutated(target.value, seed);
    if (action == 2 && target.key)
        json_object_del(target.parent, target.key);
    else if (action == 2)
        json_array_remove(target.parent, target.index);
    else if (target.key)
        json_object_set(target.parent, action == 0 && other.key ? other.key : target.key, value);
    else if (action == 0)
        json_array_insert(target.parent, target.index, value);
    else
        json_array_set(target.parent, target.index, value);
    json_decref(value);
}

size_t fuzz_mutate_json(uint8_t *data, size_t bytes, size_t capacity, unsigned seed) {
    json_t *root = json_loadb((const char *)data, bytes, 0, NULL);
    place target = {0};
    place other = {0};
    choose(root, &seed, &(int){0}, &target);
    choose(root, &seed, &(int){0}, &other);
    size_t size = 0;
    if (target.parent) {
        change(target, other, &seed);
        size = json_dumpb(root, NULL, 0, JSON_COMPACT);
    }
    size = size && size <= capacity ? json_dumpb(root, (char *)data, capacity, JSON_COMPACT) : 0;
    json_decref(root);
    return size;
}
