/* The actions that generate. */
#include "wasm/entry.h"

#include "format/bundle/write.h"
#include "format/device/target.h"
#include "plan/tools/emit.h"

#include <stdlib.h>
#include <strings.h>

static fftgen_status read_targets(const json_t *request, uint32_t *targets) {
    const char *name;
    for (size_t i = 0; (name = wasm_listed(request, "targets", i)); i++) {
        bool is_all = strcasecmp(name, "all") == 0;
        fftgen_target target = FFTGEN_WGSL;
        if (!is_all)
            TRY(target_parse(name, &target));
        *targets |= is_all ? FFTGEN_ALL_TARGETS : FFTGEN_TARGET_BIT(target);
    }
    return FFTGEN_OK;
}

static fftgen_status list_files(const fftgen_bundle *bundle, json_t *files) {
    text manifest = {0};
    TRY(manifest_print(bundle_manifest(bundle), &manifest));
    TRY(put(files, BUNDLE_MANIFEST, wasm_region(manifest.data, manifest.length)));
    const char *name;
    json_t *record;
    json_object_foreach(json_object_get(bundle_manifest(bundle), "files"), name, record) {
        const fftgen_file *file = bundle_file(bundle, name);
        TRY(put(files, name, wasm_region(file->data, file->bytes)));
    }
    return FFTGEN_OK;
}

fftgen_status wasm_emit(const json_t *request, const fftgen_tool_options *options, json_t *answer) {
    fftgen_emit_request emit = FFTGEN_EMIT_REQUEST_INIT;
    TRY(read_targets(request, &emit.targets));
    emit.portable = json_is_true(json_object_get(request, "portable"));
    emit.problem_count = json_array_size(json_object_get(request, "problems"));
    const char **problems = calloc(emit.problem_count + 1, sizeof *problems);
    if (!problems)
        return error_no_memory();
    for (size_t i = 0; i < emit.problem_count; i++)
        problems[i] = wasm_listed(request, "problems", i);
    emit.problems = problems;
    fftgen_bundle *bundle = NULL;
    fftgen_status status = emit_in_memory(&emit, options, &bundle);
    free(problems);
    TRY(status);
    TRY(put(answer, "files", json_object()));
    return list_files(bundle, json_object_get(answer, "files"));
}

fftgen_status wasm_explain(const json_t *request, const fftgen_tool_options *options,
                           json_t *answer) {
    fftgen_target target = FFTGEN_WGSL;
    TRY(target_parse(wasm_listed(request, "targets", 0), &target));
    char *description = NULL;
    TRY(fftgen_explain(NULL, target, wasm_listed(request, "problems", 0), FFTGEN_EXPLAIN_TREE,
                       options, &description));
    return put(answer, "description", json_string(description));
}
