/* Bundles in memory: a manifest (docs/bundle-format.md) and the files that it names. */
#ifndef FFTGEN_FORMAT_BUNDLE_BUNDLE_H
#define FFTGEN_FORMAT_BUNDLE_BUNDLE_H

#include "format/device/target.h"
#include "format/files/json.h"

#define BUNDLE_FORMAT "fftgen-bundle"
#define BUNDLE_VERSION 1
#define BUNDLE_MANIFEST "manifest.json"
#define MANIFEST_MOST_BYTES ((size_t)8 << 20)

typedef struct bundle_entry {
    fftgen_file file;
    struct bundle_entry *next;
    char storage[]; /* the name and the data, unless they are borrowed */
} bundle_entry;

/* Any number of threads may read a bundle, but only one may build it. */
struct fftgen_bundle {
    json_t *manifest;
    bundle_entry *entries;
};

/* An empty bundle, to be released with fftgen_bundle_close. */
fftgen_status bundle_create(fftgen_bundle **bundle);
/* Borrowed. It starts with "format", "version", "generator", "files", "tables" and "plans". */
json_t *bundle_manifest(const fftgen_bundle *bundle);
/* Copies the data, and lists it under "files". Adding the same file again does nothing; other
 * content under the same name is FFTGEN_INVALID. */
fftgen_status bundle_add_file(fftgen_bundle *bundle, const char *name, const void *data,
                              size_t bytes);
/* Adds a file that the manifest lists already. Unless it `copies`, the file must outlive it. */
fftgen_status bundle_add_entry(fftgen_bundle *bundle, fftgen_file file, bool copies);
/* NULL if absent, and otherwise valid until the bundle is closed. The data need not end in a 0. */
const fftgen_file *bundle_file(const fftgen_bundle *bundle, const char *name);
bool bundle_name_is_valid(const char *name);
/* A hash as a manifest has it. */
#define BUNDLE_HASH_TEXT 17
void bundle_print_hash(const void *data, size_t bytes, char hash[BUNDLE_HASH_TEXT]);
/* True if `manifest` lists a file of this name with this content. */
bool bundle_lists(const json_t *manifest, const char *name, const void *data, size_t bytes);
/* Checks all of the manifest against the format. Opening a bundle does this. */
fftgen_status bundle_validate(const fftgen_bundle *bundle);

#endif
