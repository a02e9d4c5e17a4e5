/* fftgen emit --device-function. Each file opens with a hash of the rest, by which a later run
 * knows that it may replace the file. */
#include "gen/device_function.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "format/file.h"
#include "format/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    text path; /* empty for a target that is not wanted */
    text content;
    text staged;
} output_file;

static void print_marked(const char *source, text *out) {
    text_printf(out,
                "// Written by fftgen, which replaces it unless it is edited. %016" PRIx64 "\n%s",
                hash_bytes(HASH_START, source, strlen(source)), source);
}

static fftgen_status expect_ours(const char *path) {
    if (!file_exists(path))
        return FFTGEN_OK;
    text found = {0};
    text marked = {0};
    fftgen_status status = file_read_regular(path, FILE_MOST_BYTES, &found);
    const char *end = strchr(text_string(&found), '\n');
    print_marked(end ? end + 1 : "", &marked);
    if (status == FFTGEN_OK && marked.failed)
        status = error_no_memory();
    if (status == FFTGEN_OK &&
        (marked.length != found.length || strcmp(marked.data, text_string(&found)) != 0))
        status = error_set(
            FFTGEN_IO_ERROR,
            "will not overwrite %s: fftgen did not write it, or it has changed since", path);
    text_free(&found);
    text_free(&marked);
    return status;
}

static fftgen_status prepare(const arguments *given, const char *words, fftgen_target target,
                             const char *folder, output_file *file) {
    const char *name = given->flags[FLAG_NAME] ? given->flags[FLAG_NAME] : "fft";
    fftgen_tool_options options = arguments_options(given, target);
    char *source = NULL;
    TRY(fftgen_device_function(target, words, name, &options, &source));
    print_marked(source, &file->content);
    fftgen_text_free(source);
    text_printf(&file->path, "%s/%s.%s", folder, name, device_function_extension(target));
    if (file->content.failed || file->path.failed)
        return error_no_memory();
    return expect_ours(file->path.data);
}

/* All are staged before any is renamed, so that a full disk changes nothing. */
static fftgen_status write_files(const char *folder, output_file *files, size_t count) {
    fftgen_status status = folder_make(folder);
    for (output_file *file = files; file < files + count && status == FFTGEN_OK; file++)
        if (file->path.length > 0)
            status = file_stage(file->path.data, file->content.data, file->content.length,
                                &file->staged);
    for (const output_file *file = files; file < files + count; file++) {
        if (file->staged.length == 0)
            continue;
        if (status == FFTGEN_OK && rename(file->staged.data, file->path.data) != 0)
            status =
                error_set(FFTGEN_IO_ERROR, "cannot write %s: %s", file->path.data, strerror(errno));
        if (status != FFTGEN_OK)
            unlink(file->staged.data);
    }
    return status;
}

fftgen_status emit_device_functions(const arguments *given, const char *words, uint32_t targets,
                                    const char *folder) {
    output_file files[FFTGEN_WGSL + 1] = {{{0}, {0}, {0}}};
    text out = {0};
    fftgen_status status = FFTGEN_OK;
    if (!given->flags[FLAG_JSON])
        text_printf(&out, "%s\n", folder);
    for (fftgen_target target = FFTGEN_CUDA; target <= FFTGEN_WGSL && !status; target++) {
        if (!(targets & FFTGEN_TARGET_BIT(target)))
            continue;
        status = prepare(given, words, target, folder, &files[target]);
        if (status == FFTGEN_OK && given->flags[FLAG_JSON])
            status = output_append_json(&out, json_pack("{ss ss ss ss}", "problem", words, "target",
                                                        target_name(target), "folder", folder,
                                                        "file", files[target].path.data));
    }
    if (status == FFTGEN_OK)
        status = write_files(folder, files, COUNT_OF(files));
    if (status == FFTGEN_OK)
        status = output_text(&out);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        text_free(&files[i].path);
        text_free(&files[i].content);
        text_free(&files[i].staged);
    }
    text_free(&out);
    return status;
}
