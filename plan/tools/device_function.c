/* Device functions, as text or written to a folder. */
#include "gen/device_function.h"

#include "fftgen-tools.h"
#include "format/files/marked.h"
#include "format/support/sized.h"
#include "plan/job/job.h"
#include "plan/tools/dropped.h"
#include "plan/tools/request.h"

fftgen_status fftgen_device_function(fftgen_target target, const char *words, const char *name,
                                     const fftgen_tool_options *options, char **source) {
    if (!source)
        return error_set(FFTGEN_INVALID, "there is no place for the source");
    *source = NULL;
    job self;
    TRY(job_start_for(&self, NULL, target, words, options));
    generate_request request = job_request(&self, self.options.schedule);
    text out = {0};
    fftgen_status status = generate_device_function(&request, name, &out);
    if (status == FFTGEN_OK)
        status = text_take(&out, source);
    text_free(&out);
    return status;
}

const char *fftgen_device_function_extension(fftgen_target target) {
    return (unsigned)target < TARGET_COUNT ? device_function_extension(target) : NULL;
}

static fftgen_status make_function_file(const fftgen_emit_request *emit, fftgen_target target,
                                        const fftgen_tool_options *options, marked_file *file) {
    const char *name = emit->name ? emit->name : "fft";
    job made;
    TRY(job_start_for(&made, NULL, target, emit->problems[0], options));
    text_printf(&file->name, "%s.%s", name, device_function_extension(target));
    text_printf(&file->plans, "%s ", fftgen_target_name(target));
    problem_print(&made.problem, &file->plans);
    text_printf(&file->plans, "\n");
    generate_request request = job_request(&made, made.options.schedule);
    return generate_device_function(&request, name, &file->source);
}

static fftgen_status write_function_files(const marked_file *files, size_t count,
                                          const char *folder, const fftgen_tool_options *options) {
    text before = {0};
    text after = {0};
    fftgen_status status = marked_write(files, count, folder, &before);
    for (size_t i = 0; i < count; i++)
        text_append(&after, text_string(&files[i].plans), files[i].plans.length);
    if (status == FFTGEN_OK)
        warn_of_dropped(options, folder, &before, &after,
                        "to keep several device functions, give each its own --name");
    text_free(&before);
    text_free(&after);
    return status;
}

fftgen_status fftgen_emit_device_function(const fftgen_emit_request *request,
                                          const fftgen_tool_options *options) {
    fftgen_tool_options own;
    TRY(options_read(options, &own));
    fftgen_emit_request emit = FFTGEN_EMIT_REQUEST_INIT;
    TRY(sized_copy(&emit, request, SIZED_EMIT_REQUEST));
    emit.device = NULL;
    TRY(emit_request_check(&emit));
    if (emit.problem_count > 1)
        return error_set(FFTGEN_INVALID, "a device function is for one problem");
    uint32_t described = 0;
    TRY(targets_of_arch(own.arch, emit.targets, &described));
    marked_file files[TARGET_COUNT] = {0};
    size_t count = 0;
    fftgen_status status = FFTGEN_OK;
    for (fftgen_target target = 0; target < TARGET_COUNT; target++) {
        fftgen_tool_options its = options_of_target(&own, described, target);
        if (status == FFTGEN_OK && (emit.targets & FFTGEN_TARGET_BIT(target)))
            status = make_function_file(&emit, target, &its, &files[count++]);
    }
    if (status == FFTGEN_OK)
        status = write_function_files(files, count, emit.folder, &own);
    for (size_t i = 0; i < count; i++)
        marked_free(&files[i]);
    return status;
}
