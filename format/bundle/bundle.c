/* Building bundles in memory. */
#include "format/bundle/bundle.h"

#include "format/bundle/manifest.h"
#include "format/files/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *bundle_manifest(const fftgen_bundle *bundle) {
    return bundle->manifest;
}

bool bundle_name_is_valid(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    return length > 0 && !name[length] && name[0] != '.' && strcmp(name, BUNDLE_MANIFEST) != 0;
}

void bundle_print_hash(const void *data, size_t bytes, char hash[BUNDLE_HASH_TEXT]) {
    snprintf(hash, BUNDLE_HASH_TEXT, "%016" PRIx64, hash_bytes(HASH_START, data, bytes));
}

bool bundle_lists(const json_t *manifest, const char *name, const void *data, size_t bytes) {
    const json_t *record = json_object_get(json_object_get(manifest, "files"), name);
    const char *listed = member_string(record, "hash");
    if (!listed || member_integer(record, "bytes") != (int64_t)bytes)
        return false;
    char hash[BUNDLE_HASH_TEXT];
    bundle_print_hash(data, bytes, hash);
    return strcmp(hash, listed) == 0;
}

const fftgen_file *bundle_file(const fftgen_bundle *bundle, const char *name) {
    for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next) {
        if (strcmp(entry->file.name, name) == 0)
            return &entry->file;
    }
    return NULL;
}

fftgen_status bundle_add_entry(fftgen_bundle *bundle, fftgen_file file, bool copies) {
    size_t name_bytes = strlen(file.name) + 1;
    bundle_entry *entry = calloc(1, sizeof *entry + (copies ? file.bytes + 1 + name_bytes : 0));
    if (!entry)
        return error_no_memory();
    entry->file = file;
    if (copies) {
        entry->file.data = file.bytes ? memcpy(entry->storage, file.data, file.bytes) : "";
        entry->file.name = memcpy(entry->storage + file.bytes + 1, file.name, name_bytes);
    }
    entry->next = bundle->entries;
    bundle->entries = entry;
    return FFTGEN_OK;
}

fftgen_status bundle_create(fftgen_bundle **bundle) {
    fftgen_bundle *self = calloc(1, sizeof *self);
    *bundle = NULL;
    if (!self)
        return error_no_memory();
    self->manifest =
        json_pack("{ss si ss s{} s{} s[]}", "format", BUNDLE_FORMAT, "version", BUNDLE_VERSION,
                  "generator", fftgen_version(), "files", "tables", "plans");
    if (!self->manifest) {
        free(self);
        return error_no_memory();
    }
    *bundle = self;
    return FFTGEN_OK;
}

fftgen_status bundle_add_file(fftgen_bundle *bundle, const char *name, const void *data,
                              size_t bytes) {
    if (!bundle_name_is_valid(name))
        return error_set(FFTGEN_INVALID, "'%s' cannot name a file of a bundle", name);
    if (bytes > FILE_MOST_BYTES)
        return error_set(FFTGEN_UNSUPPORTED, "%s is over a bundle's limit of %zu bytes for a file",
                         name, FILE_MOST_BYTES);
    const fftgen_file *old = bundle_file(bundle, name);
    if (old && old->bytes == bytes && (bytes == 0 || memcmp(old->data, data, bytes) == 0))
        return FFTGEN_OK;
    if (old)
        return error_set(FFTGEN_INVALID, "the bundle already has a different file named %s", name);
    char hash[BUNDLE_HASH_TEXT];
    bundle_print_hash(data, bytes, hash);
    json_t *files = json_object_get(bundle->manifest, "files");
    json_t *record = json_pack("{sI ss}", "bytes", (json_int_t)bytes, "hash", hash);
    if (json_object_set_new(files, name, record) != 0)
        return error_no_memory();
    fftgen_status status = bundle_add_entry(bundle, (fftgen_file){name, data, bytes}, true);
    if (status != FFTGEN_OK)
        json_object_del(files, name);
    return status;
}

size_t fftgen_bundle_count(const fftgen_bundle *bundle) {
    return bundle ? json_array_size(json_object_get(bundle->manifest, "plans")) : 0;
}

const char *fftgen_bundle_problem(const fftgen_bundle *bundle, size_t index,
                                  fftgen_target *target) {
    if (index >= fftgen_bundle_count(bundle))
        return NULL;
    const json_t *plan = json_array_get(json_object_get(bundle->manifest, "plans"), index);
    if (target)
        *target = (fftgen_target)manifest_target(plan);
    return member_string(plan, "problem");
}

void fftgen_bundle_close(fftgen_bundle *bundle) {
    if (!bundle)
        return;
    while (bundle->entries) {
        bundle_entry *next = bundle->entries->next;
        free(bundle->entries);
        bundle->entries = next;
    }
    json_decref(bundle->manifest);
    free(bundle);
}
