/* Writing a bundle into a folder, which may hold an older bundle and the user's own files.
 *
 * A new kernel often has the name of an old one, and no system call renames several files at once.
 * So the files go into place in steps, after each of which the folder is one whole bundle:
 *
 *   1. a journal that lists the files of both bundles, by which a later call knows them as ours;
 *   2. copies, named old_HASH, of the old files that are about to be overwritten;
 *   3. a stand-in for the old manifest, which names those copies;
 *   4. the new files;
 *   5. the new manifest.
 *
 * Then whatever the journal lists and the new bundle lacks is removed, and last the journal. */
#include "format/bundle/write.h"

#include "format/files/update.h"

#include <stdio.h>
#include <string.h>

#define JOURNAL ".fftgen.journal"
#define CHECKSUM "checksum"

typedef struct {
    const fftgen_bundle *bundle;
    folder_update update;
    json_t *old;     /* the manifest that is being replaced, or NULL */
    json_t *journal; /* a list of objects, each with "files" as in a manifest */
    json_t *copies;  /* from the name of each file that is set aside to that of its copy */
    text found;      /* the file that was read last */
    text printed;
} writer;

void manifest_list_plans(const json_t *manifest, text *plans) {
    size_t index;
    json_t *plan;
    json_array_foreach(json_object_get(manifest, "plans"), index, plan) {
        const char *target = member_string(plan, "target");
        const char *words = member_string(plan, "problem");
        if (target && words)
            text_printf(plans, "%s %s\n", target, words);
    }
}

/* A copy whose last member is a hash of the others, or NULL if memory ran out. The hash is of their
 * compact text, so a formatter does not count as an editor. */
static json_t *with_checksum(const json_t *manifest) {
    json_t *copy = json_object();
    text compact = {.failed = json_object_update(copy, (json_t *)manifest) != 0};
    json_object_del(copy, CHECKSUM);
    text_json(&compact, copy, JSON_COMPACT);
    char hash[BUNDLE_HASH_TEXT];
    bundle_print_hash(compact.data, compact.length, hash);
    if (compact.failed || json_object_set_new(copy, CHECKSUM, json_string(hash)) != 0) {
        json_decref(copy);
        copy = NULL;
    }
    text_free(&compact);
    return copy;
}

static void print_with_checksum(const json_t *manifest, text *out) {
    json_t *whole = with_checksum(manifest);
    text_json(out, whole, JSON_INDENT(2));
    text_append(out, "\n", 1);
    json_decref(whole);
}

fftgen_status manifest_print(const json_t *manifest, text *out) {
    print_with_checksum(manifest, out);
    if (out->failed)
        return error_no_memory();
    if (out->length > MANIFEST_MOST_BYTES)
        return error_set(FFTGEN_UNSUPPORTED,
                         "the manifest is over the limit of %zu bytes: split the bundle",
                         MANIFEST_MOST_BYTES);
    return FFTGEN_OK;
}

static json_t *files_of(const json_t *manifest) {
    return json_object_get(manifest, "files");
}

/* Leaves `value` NULL if the file is absent, or is not JSON. */
static fftgen_status read_json(writer *self, const char *name, json_t **value) {
    TRY(update_read(&self->update, name, &self->found));
    fftgen_file file = {name, text_string(&self->found), self->found.length};
    return file_json(file, value) == FFTGEN_NO_MEMORY ? FFTGEN_NO_MEMORY : FFTGEN_OK;
}

/* Whoever changes a kernel by hand must put its new hash in the manifest, so only the manifest's
 * own checksum shows that work. One that has none is taken as unedited. */
static fftgen_status check_unedited(const writer *self) {
    if (!json_object_get(self->old, CHECKSUM))
        return FFTGEN_OK;
    json_t *expected = with_checksum(self->old);
    if (!expected)
        return error_no_memory();
    bool is_unedited = json_equal(self->old, expected);
    json_decref(expected);
    return is_unedited ? FFTGEN_OK : update_refuse(&self->update, BUNDLE_MANIFEST);
}

static fftgen_status read_old_manifest(writer *self) {
    TRY(read_json(self, BUNDLE_MANIFEST, &self->old));
    const char *format = member_string(self->old, "format");
    if (self->found.length > 0 && !(format && strcmp(format, BUNDLE_FORMAT) == 0))
        return update_refuse(&self->update, BUNDLE_MANIFEST);
    return check_unedited(self);
}

static fftgen_status add_to_journal(writer *self, const json_t *manifest) {
    if (!json_is_object(files_of(manifest)))
        return FFTGEN_OK;
    json_t *entry = json_pack("{so}", "files", json_deep_copy(files_of(manifest)));
    return json_array_append_new(self->journal, entry) == 0 ? FFTGEN_OK : error_no_memory();
}

/* It goes on from the journal of a call that was killed, if there is one. */
static fftgen_status start_journal(writer *self) {
    TRY(read_json(self, JOURNAL, &self->journal));
    if (!json_is_array(self->journal)) {
        json_decref(self->journal);
        self->journal = json_array();
    }
    TRY(add_to_journal(self, self->old));
    return add_to_journal(self, self->bundle->manifest);
}

/* Whether the file that was read last, under this name, is just as fftgen wrote it. */
static bool found_is_ours(const writer *self, const char *name) {
    size_t index;
    json_t *entry;
    json_array_foreach(self->journal, index, entry) {
        if (bundle_lists(entry, name, text_string(&self->found), self->found.length))
            return true;
    }
    return false;
}

/* An empty file holds nobody's work, and may be replaced too. */
static fftgen_status stage_file(writer *self, const char *name, const void *data, size_t bytes) {
    TRY(update_read(&self->update, name, &self->found));
    if (bytes > 0 && text_equals(&self->found, data, bytes))
        return FFTGEN_OK;
    if (self->found.length > 0 && !found_is_ours(self, name))
        return update_refuse(&self->update, name);
    return update_stage(&self->update, name, data, bytes);
}

/* Stages a manifest or the journal, as a step of its own. */
static fftgen_status stage_printed(writer *self, const char *name) {
    if (self->printed.failed)
        return error_no_memory();
    update_barrier(&self->update);
    TRY(update_read(&self->update, name, &self->found));
    if (!text_equals(&self->found, self->printed.data, self->printed.length))
        TRY(update_stage(&self->update, name, self->printed.data, self->printed.length));
    update_barrier(&self->update);
    text_free(&self->printed);
    return FFTGEN_OK;
}

/* If `file` will overwrite one that the old bundle needs, lists that one as a copy instead. */
static fftgen_status choose_copy(writer *self, const fftgen_file *file) {
    json_t *record = json_object_get(files_of(self->old), file->name);
    if (!record || bundle_lists(self->old, file->name, file->data, file->bytes))
        return FFTGEN_OK;
    TRY(update_read(&self->update, file->name, &self->found));
    if (!bundle_lists(self->old, file->name, text_string(&self->found), self->found.length))
        return FFTGEN_OK;
    char copy[32];
    snprintf(copy, sizeof copy, "old_%s", member_string(record, "hash"));
    if (json_object_set(files_of(self->old), copy, record) != 0 ||
        json_object_set_new(self->copies, file->name, json_string(copy)) != 0)
        return error_no_memory();
    json_object_del(files_of(self->old), file->name);
    return FFTGEN_OK;
}

/* Points a member that names a file at the file's copy, if it has one. */
static fftgen_status redirect_name(json_t *name, const json_t *copies) {
    const char *copy = json_is_string(name) ? member_string(copies, json_string_value(name)) : NULL;
    return !copy || json_string_set(name, copy) == 0 ? FFTGEN_OK : error_no_memory();
}

/* Does so throughout a part of a manifest: for tables, and for launches' sources and binaries. */
static fftgen_status redirect(json_t *part, const json_t *copies) {
    size_t index;
    const char *key;
    json_t *member;
    TRY(redirect_name(json_object_get(part, "file"), copies));
    TRY(redirect_name(json_object_get(part, "source"), copies));
    json_object_foreach(json_object_get(part, "binaries"), key, member) {
        TRY(redirect_name(member, copies));
    }
    json_object_foreach(part, key, member) {
        TRY(redirect(member, copies));
    }
    json_array_foreach(part, index, member) {
        TRY(redirect(member, copies));
    }
    return FFTGEN_OK;
}

/* Turns the old manifest into its stand-in. */
static fftgen_status choose_copies(writer *self) {
    self->copies = json_object();
    if (!self->copies)
        return error_no_memory();
    for (const bundle_entry *entry = self->bundle->entries; entry; entry = entry->next)
        TRY(choose_copy(self, &entry->file));
    if (json_object_size(self->copies) == 0)
        return FFTGEN_OK;
    TRY(redirect(self->old, self->copies));
    return add_to_journal(self, self->old);
}

static fftgen_status stage_copy(writer *self, const char *name, const char *copy) {
    text content = {0};
    fftgen_status status = update_read(&self->update, name, &content);
    if (status == FFTGEN_OK)
        status = stage_file(self, copy, text_string(&content), content.length);
    text_free(&content);
    return status;
}

static fftgen_status stage_stand_in(writer *self) {
    if (json_object_size(self->copies) == 0)
        return FFTGEN_OK;
    const char *name;
    json_t *copy;
    json_object_foreach(self->copies, name, copy) {
        TRY(stage_copy(self, name, json_string_value(copy)));
    }
    print_with_checksum(self->old, &self->printed);
    return stage_printed(self, BUNDLE_MANIFEST);
}

/* False if a file stays that should have gone. One that the user has edited is theirs now. */
static bool remove_unused(writer *self, json_t *files) {
    bool is_done = true;
    const char *name;
    json_t *record;
    json_object_foreach(files, name, record) {
        if (!bundle_name_is_valid(name) || json_object_get(files_of(self->bundle->manifest), name))
            continue;
        if (update_read(&self->update, name, &self->found) == FFTGEN_NO_MEMORY)
            is_done = false;
        else if (found_is_ours(self, name))
            is_done &= update_remove(&self->update, name);
    }
    return is_done;
}

/* The new bundle is in place, so nothing here is a failure: the journal stays for next time. */
static void tidy(writer *self) {
    bool is_done = true;
    size_t index;
    json_t *entry;
    json_array_foreach(self->journal, index, entry) {
        is_done &= remove_unused(self, files_of(entry));
    }
    if (is_done && folder_sync(self->update.folder) == FFTGEN_OK)
        update_remove(&self->update, JOURNAL);
}

static fftgen_status write_in_steps(writer *self, text *replaced) {
    TRY(read_old_manifest(self));
    if (replaced)
        manifest_list_plans(self->old, replaced);
    TRY(start_journal(self));
    TRY(choose_copies(self));

    text_json(&self->printed, self->journal, JSON_COMPACT);
    TRY(stage_printed(self, JOURNAL));
    TRY(stage_stand_in(self));
    for (const bundle_entry *entry = self->bundle->entries; entry; entry = entry->next)
        TRY(stage_file(self, entry->file.name, entry->file.data, entry->file.bytes));
    TRY(manifest_print(self->bundle->manifest, &self->printed));
    TRY(stage_printed(self, BUNDLE_MANIFEST));

    TRY(update_commit(&self->update));
    tidy(self);
    return FFTGEN_OK;
}

fftgen_status bundle_write(const fftgen_bundle *bundle, const char *folder, text *replaced) {
    writer self = {.bundle = bundle};
    fftgen_status status = update_begin(folder, &self.update);
    if (status == FFTGEN_OK)
        status = write_in_steps(&self, replaced);
    update_end(&self.update);
    json_decref(self.old);
    json_decref(self.journal);
    json_decref(self.copies);
    text_free(&self.found);
    text_free(&self.printed);
    return status;
}
