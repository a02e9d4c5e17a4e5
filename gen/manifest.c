/* docs/bundle-format.md is the contract that this file writes to. */
#include "gen/manifest.h"

#include "format/device/profile.h"
#include "gen/manifest_planes.h"
#include "gen/print/print.h"

#include <inttypes.h>
#include <string.h>

json_t *take_json_string(text *content) {
    json_t *string = content->failed ? NULL : json_string(text_string(content));
    text_free(content);
    return string;
}

fftgen_status bundle_find_kin(const fftgen_bundle *bundle, const problem *task,
                              fftgen_target target, plan_kin *kin) {
    json_t *plans = json_object_get(bundle_manifest(bundle), "plans");
    text wanted = {0};
    text key = {0};
    problem_print_key(task, &wanted);
    *kin = (plan_kin){0};
    for (size_t i = 0; i < json_array_size(plans); i++) {
        json_t *each = json_array_get(plans, i);
        problem other;
        if (strcmp(member_string(each, "target"), fftgen_target_name(target)) != 0 ||
            problem_parse(member_string(each, "problem"), &other) != FFTGEN_OK)
            continue;
        key.length = 0;
        problem_print_key(&other, &key);
        if (strcmp(text_string(&key), text_string(&wanted)) != 0)
            continue;
        kin->any = each;
        kin->own = other.batch[0] == task->batch[0] ? each : kin->own;
        kin->variant_count += json_array_size(json_object_get(each, "variants"));
    }
    bool failed = wanted.failed || key.failed;
    text_free(&wanted);
    text_free(&key);
    return failed ? error_no_memory() : FFTGEN_OK;
}

static json_t *describe_extra(const ir_extra *extra) {
    if (extra->kind == IR_EXTRA_BUFFER) {
        int element = extra->lanes * scalar_bytes(extra->type);
        text bytes = {0};
        text_printf(&bytes, "%" PRId64, extra->count * element);
        return json_pack("{ss ss si so}", "name", extra->name, "type", "buffer", "element", element,
                         "bytes", take_json_string(&bytes));
    }
    const char *type = extra->kind == IR_EXTRA_REAL ? "real" : "integer";
    if (!extra->has_default)
        return json_pack("{ss ss}", "name", extra->name, "type", type);
    return json_pack("{ss ss so}", "name", extra->name, "type", type, "default",
                     extra->kind == IR_EXTRA_REAL ? json_real(extra->fallback)
                                                  : json_integer((json_int_t)extra->fallback));
}

static fftgen_status put_extras(json_t *plan, const ir_program *program) {
    if (program->extras)
        TRY(put(plan, "extras", json_array()));
    for (const ir_extra *extra = program->extras; extra; extra = extra->next)
        TRY(push(json_object_get(plan, "extras"), describe_extra(extra)));
    if (!problem_is_convolution(&program->problem))
        return FFTGEN_OK;
    problem filter;
    text words = {0};
    problem_of_filter(&program->problem, &filter);
    problem_print(&filter, &words);
    return put(plan, "filter", take_json_string(&words));
}

fftgen_status bundle_add_plan(fftgen_bundle *bundle, const ir_program *program,
                              fftgen_target target, json_t **plan) {
    const problem *task = &program->problem;
    text words = {0};
    problem_print(task, &words);
    *plan = json_pack("{so ss s{} s[]}", "problem", take_json_string(&words), "target",
                      fftgen_target_name(target), "planes", "variants");
    TRY(push(json_object_get(bundle_manifest(bundle), "plans"), *plan));
    TRY(put_extras(*plan, program));
    if (target_of(target)->has_script_hosts)
        TRY(manifest_put_shape(*plan, task));
    return manifest_put_planes(json_object_get(*plan, "planes"), task);
}

/* A plan is known by its functions' names, so two texts of one name cannot share a bundle. */
static fftgen_status claim_functions(json_t *plan, const json_t *earlier,
                                     const ir_program *program) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, program->functions_hash);
    const char *known = member_string(earlier, "functions");
    if (known && strcmp(known, hash) != 0)
        return error_set(FFTGEN_INVALID,
                         "the bundle has '%s' already, with other functions of the same names",
                         member_string(earlier, "problem"));
    return program->functions_hash ? put(plan, "functions", json_string(hash)) : FFTGEN_OK;
}

fftgen_status bundle_add_table(fftgen_bundle *bundle, const ir_table *table) {
    char file[256];
    snprintf(file, sizeof file, "%s.bin", table->name);
    json_t *record = json_pack("{sI}", "bytes", (json_int_t)table->bytes);
    TRY(put(json_object_get(bundle_manifest(bundle), "tables"), table->name, record));
    if (!table->data)
        return FFTGEN_OK;
    TRY(bundle_add_file(bundle, file, table->data, (size_t)table->bytes));
    return put(record, "file", json_string(file));
}

static fftgen_status push_arguments(json_t *arguments, const signature *parameters,
                                    scalar_type precision) {
    for (int i = 0; i < parameters->binding_count; i++) {
        const binding *each = &parameters->bindings[i];
        const ir_table *table = each->buffer->table;
        const char *extra = buffer_extra(each->buffer);
        json_t *argument = table   ? json_pack("{ss}", "table", table->name)
                           : extra ? json_pack("{ss}", "extra", extra)
                                   : json_pack("{s[]}", "planes");
        TRY(push(arguments, argument));
        for (int plane = 0; plane < each->plane_count; plane++)
            TRY(push(json_object_get(argument, "planes"), json_string(each->planes[plane])));
        TRY(put(argument, "access", json_string(each->is_written ? "write" : "read")));
    }
    for (int i = 0; i < parameters->scalar_count; i++) {
        const scalar *each = &parameters->scalars[i];
        const char *integer = each->type == IR_WIDE ? "i64" : "i32";
        TRY(push(arguments, json_pack("{ss ss}", "type",
                                      each->type == IR_REAL ? scalar_name(precision) : integer,
                                      "value", each->value)));
    }
    return FFTGEN_OK;
}

fftgen_status variant_require(json_t *variant, const char *key, int64_t least) {
    json_t *needs = json_object_get(variant, "requires");
    return least > member_integer(needs, key) ? put(needs, key, json_integer(least)) : FFTGEN_OK;
}

static fftgen_status fill_launch(json_t *launch, const ir_kernel *kernel,
                                 const signature *parameters) {
    if (parameters->is_shared_dynamic)
        TRY(put(launch, "shared", json_integer(kernel_shared_bytes(kernel))));
    if (kernel->cluster > 1)
        TRY(put(launch, "cluster", json_integer(kernel->cluster)));
    if (kernel_has(kernel, IR_AWAIT_EARLIER))
        TRY(put(launch, "awaits", json_true()));
    if (kernel->clear)
        TRY(put(launch, "clear", json_string(kernel->clear)));
    TRY(put(launch, "arguments", json_array()));
    return push_arguments(json_object_get(launch, "arguments"), parameters, kernel->precision);
}

fftgen_status bundle_add_kernel(fftgen_bundle *bundle, const ir_program *program,
                                const ir_kernel *kernel, fftgen_target target, json_t **launch) {
    char file[256];
    snprintf(file, sizeof file, "%s.%s", kernel->name, target_of(target)->extension);
    signature parameters;
    text source = {0};
    fftgen_status status = print_kernel(target, program, kernel, &parameters, &source);
    if (!status)
        status = bundle_add_file(bundle, file, source.data, source.length);
    text_free(&source);
    TRY(status);
    *launch = json_pack("{ss ss si ss}", "kernel", kernel->name, "source", file, "threads",
                        kernel->threads, "blocks", kernel->blocks);
    status = fill_launch(*launch, kernel, &parameters);
    if (status)
        json_decref(*launch);
    return status;
}

static fftgen_status add_launch(fftgen_bundle *bundle, json_t *variant, const ir_program *program,
                                const ir_kernel *kernel, fftgen_target target) {
    json_t *launch = NULL;
    TRY(bundle_add_kernel(bundle, program, kernel, target, &launch));
    TRY(push(json_object_get(variant, kernel->is_setup ? "setup" : "launches"), launch));
    TRY(variant_require(variant, "threads", kernel->threads));
    TRY(variant_require(variant, "shared", kernel_shared_bytes(kernel)));
    if (kernel_has(kernel, IR_CLUSTER_WAIT))
        TRY(variant_require(variant, "cluster", kernel->cluster > 2 ? kernel->cluster : 2));
    if (kernel_has(kernel, IR_AWAIT))
        TRY(put(json_object_get(variant, "requires"), "progress", json_true()));
    return FFTGEN_OK;
}

fftgen_status bundle_add_program(fftgen_bundle *bundle, const ir_program *program,
                                 const fftgen_profile *profile) {
    plan_kin kin;
    TRY(bundle_find_kin(bundle, &program->problem, profile->target, &kin));
    json_t *plan = kin.own;
    if (!plan)
        TRY(bundle_add_plan(bundle, program, profile->target, &plan));
    TRY(claim_functions(plan, kin.any, program));
    json_t *variant = json_pack("{ss s{si si}}", "schedule", program->schedule, "requires",
                                "threads", 0, "shared", 0);
    TRY(push(json_object_get(plan, "variants"), variant));
    /* Not by Jansson's `s*`, which drops a string that it has no memory for, and reports nothing.
     */
    if (program->when)
        TRY(put(variant, "when", json_string(program->when)));
    TRY(put(variant, "chunk", json_string(program->chunk)));
    TRY(put(variant, "workspace", json_string(program->workspace)));
    TRY(put(variant, "setup", json_array()));
    TRY(put(variant, "launches", json_array()));
    if (problem_needs_f64(&program->problem))
        TRY(put(json_object_get(variant, "requires"), "f64", json_true()));
    for (const ir_table *table = program->tables; table; table = table->next)
        TRY(bundle_add_table(bundle, table));
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        TRY(add_launch(bundle, variant, program, kernel, profile->target));
    return FFTGEN_OK;
}
