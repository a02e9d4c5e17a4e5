/* An entry is a header, its whole key and its value, under a name hashed from the key. Entries are
 * written by rename and never changed, so processes need no lock. */
#include "runtime/cache.h"

#include "format/files/file.h"
#include "format/files/staged.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

#define SUFFIX ".kernel"
#define HASH_DIGITS 16
#define DEFAULT_MIB 256

typedef struct {
    uint64_t key_bytes;
    uint64_t value_hash;
} entry_header;

typedef struct {
    char name[HASH_DIGITS + sizeof SUFFIX];
    int64_t bytes;
    double used;
} entry_facts;

fftgen_status cache_choose(const char *option, bool by_default, text *folder) {
    const char *chosen = option && option[0] ? option : getenv("FFTGEN_CACHE");
    bool is_named = chosen && chosen[0];
    if (!is_named && by_default)
        folder_of_user(FOLDER_CACHE, folder);
    if (is_named && strcmp(chosen, "none") != 0)
        text_printf(folder, "%s", chosen);
    return folder->failed ? error_no_memory() : FFTGEN_OK;
}

/* A kernel's opening comment names its plan's whole schedule, and plans whose schedules differ in
 * one kernel should share the cubins of the others. */
static const char *skip_comment(const char *source) {
    while (strncmp(source, "//", 2) == 0 && strchr(source, '\n'))
        source = strchr(source, '\n') + 1;
    return source;
}

bool cache_print_key(const char *compiler, const char *architecture, const char *source,
                     text *key) {
    struct stat facts;
    if (stat(compiler, &facts) != 0)
        return false;
    text_printf(key, "%s %lld %lld\n%s\n%s", compiler, (long long)facts.st_size,
                (long long)facts.st_mtime, architecture, skip_comment(source));
    return true;
}

static bool locate(const char *folder, const text *key, text *path) {
    if (!folder || key->failed)
        return false;
    text_printf(path, "%s/%016" PRIx64 SUFFIX, folder,
                hash_bytes(HASH_START, key->data, key->length));
    return !path->failed;
}

static bool unpack(const text *entry, const text *key, text *value) {
    entry_header header;
    size_t start = sizeof header + key->length;
    if (entry->length <= start)
        return false;
    memcpy(&header, entry->data, sizeof header);
    if (header.key_bytes != key->length ||
        memcmp(entry->data + sizeof header, key->data, key->length) != 0 ||
        header.value_hash != hash_bytes(HASH_START, entry->data + start, entry->length - start))
        return false;
    text_append(value, entry->data + start, entry->length - start);
    return !value->failed;
}

bool cache_find(const char *folder, const text *key, text *value) {
    text path = {0};
    text entry = {0};
    bool is_hit = locate(folder, key, &path) &&
                  file_read_regular(path.data, FILE_MOST_BYTES, &entry) == FFTGEN_OK &&
                  unpack(&entry, key, value);
    if (is_hit)
        system_touch(path.data);
    text_free(&path);
    text_free(&entry);
    return is_hit;
}

static int64_t limit_bytes(void) {
    const char *setting = getenv("FFTGEN_CACHE_MIB");
    long mebibytes = setting ? strtol(setting, NULL, 10) : 0;
    return (int64_t)(mebibytes > 0 && mebibytes < INT32_MAX ? mebibytes : DEFAULT_MIB) << 20;
}

/* Appends an entry_facts for each entry, passing over all other files, and sums their sizes. */
static int64_t list_entries(const char *folder, DIR *listing, text *found) {
    int64_t total = 0;
    for (const struct dirent *file = readdir(listing); file; file = readdir(listing)) {
        char path[PATH_MAX];
        struct stat facts;
        if (strspn(file->d_name, "0123456789abcdef") != HASH_DIGITS ||
            strcmp(file->d_name + HASH_DIGITS, SUFFIX) != 0 ||
            !path_join(folder, file->d_name, path, sizeof path) || stat(path, &facts) != 0)
            continue;
        entry_facts entry = {.bytes = facts.st_size, .used = system_modified(&facts)};
        memcpy(entry.name, file->d_name, sizeof entry.name);
        text_append(found, (const char *)&entry, sizeof entry);
        total += entry.bytes;
    }
    return total;
}

static int by_last_use(const void *one, const void *other) {
    double a = ((const entry_facts *)one)->used;
    double b = ((const entry_facts *)other)->used;
    return (a > b) - (a < b);
}

static void trim(const char *folder) {
    staged_sweep_if_free(folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    text found = {0};
    int64_t excess = list_entries(folder, listing, &found) - limit_bytes();
    entry_facts *entries = (entry_facts *)(void *)found.data;
    size_t count = found.length / sizeof *entries;
    if (excess > 0 && entries) {
        qsort(entries, count, sizeof *entries, by_last_use);
        for (size_t i = 0; i < count && excess > 0; i++) {
            char path[PATH_MAX];
            if (path_join(folder, entries[i].name, path, sizeof path))
                unlink(path);
            excess -= entries[i].bytes;
        }
    }
    text_free(&found);
    closedir(listing);
}

void cache_store(const char *folder, const text *key, const void *value, size_t bytes) {
    text path = {0};
    text entry = {0};
    if (locate(folder, key, &path)) {
        entry_header header = {key->length, hash_bytes(HASH_START, value, bytes)};
        text_append(&entry, (const char *)&header, sizeof header);
        text_append(&entry, key->data, key->length);
        text_append(&entry, value, bytes);
        if (!entry.failed && folder_make_private(folder) == FFTGEN_OK &&
            file_write(path.data, entry.data, entry.length) == FFTGEN_OK)
            trim(folder);
    }
    text_free(&path);
    text_free(&entry);
}
