/* Writing a bundle, as a folder or as C. Every file is first staged beside its place, so that a
 * refusal or a full disk changes nothing, and only then are they all renamed, the manifest last.
 *
 * A kill between two renames must not mix two bundles. So the old files that are about to change
 * are first copied aside, and a stand-in for the old manifest names the copies. Its "pending" lists
 * the files of both bundles, so that a later call knows them as ours. */
#include "format/bundle.h"
#include "format/file.h"
#include "format/words.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EMBEDDED_MARK "/* Written by fftgen emit --embed, which replaces it when run again. */\n"

typedef struct {
    const char *folder;
    json_t *old; /* the manifest that is being replaced, or its stand-in, or NULL */
    text moves;  /* a staged path and then its final one, each ending in a 0 */
    text path;
    text content;
} writer;

/* Points `path` at a file of the folder, and reads it into `content` if it is there. */
static fftgen_status visit(writer *self, const char *name, bool *exists) {
    self->path.length = 0;
    self->content.length = 0;
    text_printf(&self->path, "%s/%s", self->folder, name);
    if (self->path.failed)
        return error_no_memory();
    *exists = file_exists(self->path.data);
    return *exists ? file_read_regular(self->path.data, FILE_MOST_BYTES, &self->content)
                   : FFTGEN_OK;
}

/* The old manifest, and then each of its "pending"; NULL past the last. */
static const json_t *listing(const writer *self, size_t index) {
    return index ? json_array_get(json_object_get(self->old, "pending"), index - 1) : self->old;
}

static bool visited_is_listed(const writer *self, const char *name) {
    for (size_t i = 0; listing(self, i); i++) {
        if (bundle_lists(listing(self, i), name, self->content.data, self->content.length))
            return true;
    }
    return false;
}

static bool visited_is_ours(const writer *self, const char *name) {
    if (strcmp(name, BUNDLE_MANIFEST) == 0)
        return self->old != NULL;
    return visited_is_listed(self, name) ||
           strncmp(text_string(&self->content), EMBEDDED_MARK, strlen(EMBEDDED_MARK)) == 0;
}

static fftgen_status stage(writer *self, const fftgen_file *file) {
    bool exists = false;
    TRY(visit(self, file->name, &exists));
    if (exists && self->content.length == file->bytes &&
        memcmp(text_string(&self->content), file->data, file->bytes) == 0)
        return FFTGEN_OK;
    if (exists && !visited_is_ours(self, file->name))
        return error_set(FFTGEN_IO_ERROR,
                         "will not overwrite %s: fftgen did not write it, or it has changed since",
                         self->path.data);
    text move = {0};
    fftgen_status status = file_stage(self->path.data, file->data, file->bytes, &move);
    if (status == FFTGEN_OK) {
        text_append(&move, "", 1);
        text_append(&move, self->path.data, self->path.length + 1);
        if (!move.failed)
            text_append(&self->moves, move.data, move.length);
        if (move.failed || self->moves.failed) {
            unlink(text_string(&move));
            status = error_no_memory();
        }
    }
    text_free(&move);
    return status;
}

/* Renames the staged files in order, or after a failure removes them. */
static fftgen_status settle(const writer *self, fftgen_status status) {
    for (size_t at = 0; at < self->moves.length;) {
        const char *staged = self->moves.data + at;
        const char *path = staged + strlen(staged) + 1;
        at += strlen(staged) + strlen(path) + 2;
        if (status == FFTGEN_OK && rename(staged, path) != 0)
            status = error_set(FFTGEN_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
        if (status != FFTGEN_OK)
            unlink(staged);
    }
    return status;
}

/* Shortens `path` to its parent's. False if that leaves nothing. */
static bool ascend(char *path) {
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
    return path[0] != '\0';
}

static void writer_free(writer *self) {
    json_decref(self->old);
    text_free(&self->moves);
    text_free(&self->path);
    text_free(&self->content);
}

static int append_dump(const char *bytes, size_t count, void *out) {
    text_append(out, bytes, count);
    return 0;
}

void text_json(text *out, const json_t *value, size_t flags) {
    out->failed |= !value || json_dump_callback(value, append_dump, out, flags) != 0;
}

/* The bundle's files in the order that they were added, then the manifest, then a NULL name. */
static fftgen_status list_files(const fftgen_bundle *bundle, text *manifest, fftgen_file **files) {
    text_json(manifest, bundle->manifest, JSON_INDENT(2));
    text_append(manifest, "\n", 1);
    size_t count = 0;
    for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next)
        count++;
    *files = calloc(count + 2, sizeof **files);
    if (manifest->failed || !*files)
        return error_no_memory();
    if (manifest->length > MANIFEST_MOST_BYTES)
        return error_set(FFTGEN_UNSUPPORTED,
                         "the manifest is over the limit of %zu bytes: split the bundle",
                         MANIFEST_MOST_BYTES);
    (*files)[count] = (fftgen_file){BUNDLE_MANIFEST, manifest->data, manifest->length};
    for (const bundle_entry *entry = bundle->entries; entry; entry = entry->next)
        (*files)[--count] = entry->file;
    return FFTGEN_OK;
}

/* Leaves `old` NULL unless the folder holds a manifest of ours. */
static fftgen_status read_old_manifest(writer *self) {
    bool exists = false;
    TRY(visit(self, BUNDLE_MANIFEST, &exists));
    json_t *old = NULL;
    fftgen_file file = {BUNDLE_MANIFEST, text_string(&self->content), self->content.length};
    if (exists && file_json(file, &old) == FFTGEN_NO_MEMORY)
        return FFTGEN_NO_MEMORY;
    const char *format = member_string(old, "format");
    if (format && strcmp(format, BUNDLE_FORMAT) == 0)
        self->old = old;
    else
        json_decref(old);
    return FFTGEN_OK;
}

/* Points all that names one of the `moved` files at its copy. False if memory ran out. */
static bool redirect(json_t *value, bool names_file, const json_t *moved) {
    const char *copy =
        names_file && json_is_string(value) ? member_string(moved, json_string_value(value)) : NULL;
    if (copy)
        return json_string_set(value, copy) == 0;
    bool is_done = true;
    for (size_t i = 0; i < json_array_size(value); i++)
        is_done &= redirect(json_array_get(value, i), false, moved);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        json_t *member = json_object_iter_value(at);
        bool is_name = strcmp(key, "source") == 0 || strcmp(key, "file") == 0;
        is_done &= redirect(member,
                            names_file || (is_name && json_is_string(member)) ||
                                strcmp(key, "binaries") == 0,
                            moved);
    }
    return is_done;
}

/* If `file` will replace one that the old manifest needs, stages a copy of that. */
static fftgen_status set_aside(writer *self, const fftgen_file *file, json_t *moved) {
    bool exists = false;
    TRY(visit(self, file->name, &exists));
    if (!exists || bundle_lists(self->old, file->name, file->data, file->bytes) ||
        !bundle_lists(self->old, file->name, self->content.data, self->content.length))
        return FFTGEN_OK;
    json_t *listed = json_object_get(self->old, "files");
    json_t *record = json_object_get(listed, file->name);
    char name[32];
    snprintf(name, sizeof name, "old_%s", member_string(record, "hash"));
    if (json_object_set(listed, name, record) != 0 ||
        json_object_set_new(moved, file->name, json_string(name)) != 0)
        return error_no_memory();
    json_object_del(listed, file->name);
    text content = self->content;
    self->content = (text){0};
    fftgen_status status = stage(self, &(fftgen_file){name, text_string(&content), content.length});
    text_free(&content);
    return status;
}

static fftgen_status add_pending(writer *self, const json_t *manifest) {
    if (!json_is_array(json_object_get(self->old, "pending")))
        json_object_set_new(self->old, "pending", json_array());
    json_t *entry = json_pack("{so}", "files", json_deep_copy(json_object_get(manifest, "files")));
    return json_array_append_new(json_object_get(self->old, "pending"), entry) ? error_no_memory()
                                                                               : FFTGEN_OK;
}

static fftgen_status stage_stand_in(writer *self, const fftgen_bundle *bundle) {
    json_t *listed = json_object_get(self->old, "files");
    if (!json_is_object(listed) || json_equal(listed, json_object_get(bundle->manifest, "files")))
        return FFTGEN_OK;
    TRY(add_pending(self, self->old));
    TRY(add_pending(self, bundle->manifest));
    json_t *moved = json_object();
    fftgen_status status = moved ? FFTGEN_OK : error_no_memory();
    for (const bundle_entry *at = bundle->entries; status == FFTGEN_OK && at; at = at->next)
        status = set_aside(self, &at->file, moved);
    text stand_in = {.failed = !redirect(self->old, false, moved)};
    text_json(&stand_in, self->old, JSON_INDENT(2));
    if (status == FFTGEN_OK && stand_in.failed)
        status = error_no_memory();
    if (status == FFTGEN_OK)
        status = stage(self, &(fftgen_file){BUNDLE_MANIFEST, stand_in.data, stand_in.length});
    text_free(&stand_in);
    json_decref(moved);
    return status;
}

static fftgen_status write_files(writer *self, const fftgen_bundle *bundle,
                                 const fftgen_file *files) {
    char *path = strdup(self->folder);
    if (!path)
        return error_no_memory();
    while (!file_exists(path) && ascend(path))
        continue;
    size_t existing = strlen(path);
    fftgen_status status = folder_make(self->folder);
    if (status == FFTGEN_OK)
        status = stage_stand_in(self, bundle);
    for (; status == FFTGEN_OK && files->name; files++)
        status = stage(self, files);
    status = settle(self, status);
    memcpy(path, self->folder, strlen(self->folder) + 1);
    for (; status != FFTGEN_OK && strlen(path) > existing; ascend(path))
        rmdir(path);
    free(path);
    return status;
}

static void remove_stale(writer *self, const fftgen_bundle *bundle, json_t *listed) {
    for (void *at = json_object_iter(listed); at; at = json_object_iter_next(listed, at)) {
        const char *name = json_object_iter_key(at);
        bool exists = false;
        if (bundle_name_is_valid(name) && !bundle_file(bundle, name) &&
            visit(self, name, &exists) == FFTGEN_OK && exists && visited_is_listed(self, name))
            unlink(self->path.data);
    }
}

fftgen_status bundle_write(const fftgen_bundle *bundle, const char *folder) {
    writer self = {.folder = folder};
    text manifest = {0};
    fftgen_file *files = NULL;
    fftgen_status status = read_old_manifest(&self);
    if (status == FFTGEN_OK)
        status = list_files(bundle, &manifest, &files);
    if (status == FFTGEN_OK)
        status = write_files(&self, bundle, files);
    for (size_t i = 0; status == FFTGEN_OK && listing(&self, i); i++)
        remove_stale(&self, bundle, json_object_get(listing(&self, i), "files"));
    free(files);
    text_free(&manifest);
    writer_free(&self);
    return status;
}

/* Numbers rather than strings, whose length C compilers limit. */
static void print_source(const char *name, const fftgen_file *files, text *out) {
    text_printf(out, EMBEDDED_MARK "#include \"%s.h\"\n", name);
    for (size_t i = 0; files[i].name; i++) {
        text_printf(out, "\n/* %s */\nstatic const unsigned char %s_data_%zu[] = {", files[i].name,
                    name, i);
        for (size_t at = 0; at < files[i].bytes; at++)
            text_printf(out, "%s%d,", at % 24 ? "" : "\n    ",
                        ((const unsigned char *)files[i].data)[at]);
        text_printf(out, "0};\n");
    }
    text_printf(out, "\nconst fftgen_file %s_files[] = {\n", name);
    for (size_t i = 0; files[i].name; i++)
        text_printf(out, "    {\"%s\", %s_data_%zu, %zu},\n", files[i].name, name, i,
                    files[i].bytes);
    text_printf(out, "    {NULL, NULL, 0},\n};\n");
}

static void print_header(const char *name, text *out) {
    text_printf(out,
                EMBEDDED_MARK "#ifndef FFTGEN_EMBEDDED_%s\n#define FFTGEN_EMBEDDED_%s\n\n"
                              "#include <fftgen.h>\n\n"
                              "/* Pass this to fftgen_bundle_open_memory. */\n"
                              "#ifdef __cplusplus\nextern \"C\"\n#else\nextern\n#endif\n"
                              "const fftgen_file %s_files[];\n\n#endif\n",
                name, name, name);
}

fftgen_status bundle_write_embedded(const fftgen_bundle *bundle, const char *name,
                                    const char *folder) {
    if (!word_is_identifier(name))
        return error_set(FFTGEN_INVALID, "the name '%s' is not a C identifier", name);
    enum { MANIFEST, SOURCE_NAME, SOURCE, HEADER_NAME, HEADER, PARTS };
    text parts[PARTS] = {{0}};
    writer self = {.folder = folder};
    fftgen_file *files = NULL;
    fftgen_status status = list_files(bundle, &parts[MANIFEST], &files);
    if (status == FFTGEN_OK)
        print_source(name, files, &parts[SOURCE]);
    print_header(name, &parts[HEADER]);
    text_printf(&parts[SOURCE_NAME], "%s.c", name);
    text_printf(&parts[HEADER_NAME], "%s.h", name);
    for (int i = 0; i < PARTS; i++)
        status = parts[i].failed ? error_no_memory() : status;
    fftgen_file outputs[] = {{parts[HEADER_NAME].data, parts[HEADER].data, parts[HEADER].length},
                             {parts[SOURCE_NAME].data, parts[SOURCE].data, parts[SOURCE].length},
                             {NULL, NULL, 0}};
    if (status == FFTGEN_OK)
        status = write_files(&self, bundle, outputs);
    for (int i = 0; i < PARTS; i++)
        text_free(&parts[i]);
    free(files);
    writer_free(&self);
    return status;
}
