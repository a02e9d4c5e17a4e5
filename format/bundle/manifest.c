/* Reading a manifest's plans. Checking a bundle is reading every plan of it. */
#include "format/bundle/manifest.h"

#include "format/bundle/manifest_names.h"

#include <stdlib.h>
#include <string.h>

static const char *const type_names[] = {"i32", "i64", "f32", "f64"};
static const char *const access_names[] = {"read", "write"};

typedef struct {
    const fftgen_bundle *bundle;
    const target_spec *target;
    manifest_plan *plan;
    manifest_variant *variant;
    bool is_setup;
} reader;

int manifest_target(const json_t *plan) {
    const char *name = member_string(plan, "target");
    for (int target = 0; name && target < TARGET_COUNT; target++) {
        if (strcmp(name, target_of((fftgen_target)target)->name) == 0)
            return target;
    }
    return -1;
}

/* `number` comes in as the default, and is left so if the key is absent. */
static fftgen_status read_number(const json_t *object, const char *key, int least, int *number) {
    const json_t *value = json_object_get(object, key);
    json_int_t found = value ? json_integer_value(value) : *number;
    if ((value && !json_is_integer(value)) || found < least || found > 1 << 30)
        return damaged("\"%s\" is not a whole number from %d to 2^30", key, least);
    *number = (int)found;
    return FFTGEN_OK;
}

static fftgen_status read_file(const reader *self, const json_t *object, const char *key,
                               const fftgen_file **file) {
    const char *name = member_string(object, key);
    *file = name ? bundle_file(self->bundle, name) : NULL;
    return *file ? FFTGEN_OK : damaged("\"%s\" names no file of the bundle", key);
}

static fftgen_status add_table(reader *self, const char *name) {
    const json_t *record = json_object_get(json_object_get(self->bundle->manifest, "tables"), name);
    manifest_table table = {.name = name, .bytes = member_integer(record, "bytes")};
    if (table.bytes < 1 || table.bytes > INT64_C(1) << 56)
        return damaged("\"tables\" gives no size for %s", name);
    if (json_object_get(record, "file"))
        TRY(read_file(self, record, "file", &table.file));
    if (table.file && (int64_t)table.file->bytes != table.bytes)
        return damaged("the table %s differs in size from its file", name);
    if (self->variant->table_count == VARIANT_TABLES)
        return damaged("it has more than %d tables", VARIANT_TABLES);
    self->variant->tables[self->variant->table_count++] = table;
    return FFTGEN_OK;
}

static fftgen_status read_table(reader *self, const char *name, manifest_buffer *buffer) {
    const manifest_variant *variant = self->variant;
    while (buffer->table < variant->table_count &&
           strcmp(variant->tables[buffer->table].name, name) != 0)
        buffer->table++;
    if (buffer->table == variant->table_count)
        TRY(add_table(self, name));
    manifest_table *table = &variant->tables[buffer->table];
    if (buffer->writes && (table->file || !self->is_setup))
        return damaged("the table %s is read-only here", name);
    table->is_filled |= buffer->writes;
    table->is_kept |= !self->is_setup;
    if (!table->file && !table->is_filled)
        return damaged("the table %s has no file, and no set-up launch has filled it", name);
    return FFTGEN_OK;
}

static fftgen_status read_extra_buffer(const manifest_plan *plan, const char *name,
                                       manifest_buffer *buffer) {
    int extra = manifest_find_extra(plan, name);
    if (extra < 0 || plan->extras[extra].type != FFTGEN_EXTRA_BUFFER || buffer->writes)
        return damaged("an argument's \"extra\" is not a buffer that it only reads");
    buffer->arrays = 1U << (PLANES + extra);
    return FFTGEN_OK;
}

static fftgen_status read_buffer(reader *self, const json_t *argument, manifest_buffer *buffer) {
    int access =
        manifest_find_name(member_string(argument, "access"), access_names, COUNT_OF(access_names));
    if (access < 0)
        return damaged("a buffer's \"access\" is neither read nor write");
    buffer->writes = access == 1;
    const char *table = member_string(argument, "table");
    if (table)
        return read_table(self, table, buffer);
    const json_t *planes = json_object_get(argument, "planes");
    size_t count = json_array_size(planes);
    if (self->is_setup)
        return damaged("a set-up launch may bind only tables");
    if (json_object_get(argument, "extra"))
        return read_extra_buffer(self->plan, member_string(argument, "extra"), buffer);
    if (count == 0 || (count > 1 && self->target->binding != BIND_WINDOW))
        return damaged("a buffer argument names %zu planes", count);
    for (size_t i = 0; i < count; i++) {
        int plane =
            manifest_find_name(json_string_value(json_array_get(planes, i)), plane_names, PLANES);
        if (plane < 0 || (plane != PLANE_WORKSPACE && !self->plan->planes[plane].element))
            return damaged("an argument names a plane that the problem lacks");
        buffer->arrays |= 1U << plane;
        self->variant->uses_workspace |= plane == PLANE_WORKSPACE;
    }
    return FFTGEN_OK;
}

static fftgen_status read_scalar(const reader *self, const json_t *argument,
                                 manifest_scalar *scalar) {
    int type =
        manifest_find_name(member_string(argument, "type"), type_names, COUNT_OF(type_names));
    if (type < 0 || (type == ARGUMENT_I64 && !self->target->has_i64) ||
        (type == ARGUMENT_F64 && !self->target->has_f64))
        return damaged("a scalar's \"type\" is not one of this target's");
    scalar->type = (argument_type)type;
    int scope = WITH_COUNT | WITH_ARGUMENTS | (self->is_setup ? 0 : WITH_EXTRAS);
    if (type == ARGUMENT_I32 || type == ARGUMENT_I64)
        return manifest_read_formula(self->plan, argument, "value", scope, &scalar->value);
    const char *value = member_string(argument, "value");
    scalar->extra = -1;
    if (value && !self->is_setup)
        scalar->extra = manifest_extra_named(self->plan, value, "", FFTGEN_EXTRA_REAL);
    if (!value || (scalar->extra < 0 && strcmp(value, "scale") != 0))
        return damaged("a float's \"value\" is not scale or a real extra");
    return FFTGEN_OK;
}

static fftgen_status read_arguments(reader *self, const json_t *list, manifest_launch *launch) {
    if (json_array_size(list) == 0)
        return damaged("\"arguments\" is not a list of arguments");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *argument = json_array_get(list, i);
        bool is_scalar = json_object_get(argument, "type") != NULL;
        if (is_scalar && launch->scalar_count < KERNEL_SCALARS)
            TRY(read_scalar(self, argument, &launch->scalars[launch->scalar_count++]));
        else if (launch->scalar_count == 0 && launch->buffer_count < KERNEL_BUFFERS)
            TRY(read_buffer(self, argument, &launch->buffers[launch->buffer_count++]));
        else
            return damaged("\"arguments\" is not at most %d buffers and then at most %d scalars",
                           KERNEL_BUFFERS, KERNEL_SCALARS);
    }
    return FFTGEN_OK;
}

static fftgen_status read_launch(reader *self, const json_t *object, manifest_launch *launch) {
    launch->kernel = member_string(object, "kernel");
    if (!launch->kernel || !launch->kernel[0])
        return damaged("a launch has no \"kernel\"");
    TRY(read_file(self, object, "source", &launch->source));
    json_t *binaries = json_object_get(object, "binaries");
    for (void *at = json_object_iter(binaries); at; at = json_object_iter_next(binaries, at)) {
        const fftgen_file *binary = NULL;
        TRY(read_file(self, binaries, json_object_iter_key(at), &binary));
    }
    launch->binaries = binaries;
    launch->is_general = json_is_true(json_object_get(object, "general"));
    launch->awaits_earlier = json_is_true(json_object_get(object, "awaits"));
    launch->cluster = 1;
    TRY(read_number(object, "threads", 1, &launch->threads));
    TRY(read_number(object, "shared", 0, &launch->shared_bytes));
    TRY(read_number(object, "cluster", 1, &launch->cluster));
    TRY(manifest_read_formula(self->plan, object, "blocks", WITH_COUNT, &launch->blocks));
    TRY(manifest_read_formula(self->plan, object, "clear", WITH_COUNT | MAY_BE_ABSENT,
                              &launch->clear));
    if (launch->clear.count && self->is_setup)
        return damaged("a set-up launch has no workspace to clear");
    self->variant->uses_workspace |= launch->clear.count > 0;
    return read_arguments(self, json_object_get(object, "arguments"), launch);
}

static fftgen_status read_needs(const json_t *needs) {
    static const char *const numbers[] = {"threads", "shared", "cluster", "architecture"};
    if (!json_is_object(needs))
        return damaged("\"requires\" is not an object");
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        TRY(read_number(needs, numbers[i], 0, &(int){0}));
    return FFTGEN_OK;
}

static fftgen_status read_variant(reader *self, const json_t *object) {
    manifest_variant *variant = self->variant;
    const json_t *setup = json_object_get(object, "setup");
    const json_t *launches = json_object_get(object, "launches");
    variant->schedule = member_string(object, "schedule");
    variant->needs = json_object_get(object, "requires");
    if (!variant->schedule)
        return damaged("\"schedule\" is not text");
    TRY(read_needs(variant->needs));
    TRY(manifest_read_formula(self->plan, object, "when",
                              WITH_COUNT | WITH_ADDRESSES | WITH_EXTRAS | MAY_BE_ABSENT,
                              &variant->when));
    TRY(manifest_read_formula(self->plan, object, "chunk", 0, &variant->chunk));
    TRY(manifest_read_formula(self->plan, object, "workspace", WITH_COUNT, &variant->workspace));
    if (json_array_size(launches) == 0 || (setup && !json_is_array(setup)))
        return damaged("\"launches\" or \"setup\" is not a list of launches");
    variant->setup_count = json_array_size(setup);
    size_t count = variant->setup_count + json_array_size(launches);
    if (count > VARIANT_LAUNCHES)
        return damaged("it has more than %d launches", VARIANT_LAUNCHES);
    variant->launches = calloc(count, sizeof *variant->launches);
    variant->tables = calloc(VARIANT_TABLES, sizeof *variant->tables);
    if (!variant->launches || !variant->tables)
        return error_no_memory();
    variant->launch_count = count;
    for (size_t i = 0; i < count; i++) {
        self->is_setup = i < variant->setup_count;
        const json_t *launch = self->is_setup ? json_array_get(setup, i)
                                              : json_array_get(launches, i - variant->setup_count);
        TRY(read_launch(self, launch, &variant->launches[i]));
    }
    return FFTGEN_OK;
}

static fftgen_status read_planes(const json_t *planes, manifest_plan *plan) {
    for (int i = 0; i < PLANE_WORKSPACE; i++) {
        const problem_side *side = i < PLANE_OUT ? &plan->problem.in : &plan->problem.out;
        const json_t *object = json_object_get(planes, plane_names[i]);
        manifest_plane *plane = &plan->planes[i];
        if (i % 2 >= problem_planes(&plan->problem, side))
            continue;
        plane->element = problem_element_bytes(&plan->problem, side);
        if (member_integer(object, "element") != plane->element)
            return damaged("\"planes\" lacks %s with elements of %d bytes", plane_names[i],
                           plane->element);
        TRY(manifest_read_formula(plan, object, "step", 0, &plane->step));
        TRY(manifest_read_formula(plan, object, "first", 0, &plane->first));
        TRY(manifest_read_formula(plan, object, "end", 0, &plane->end));
    }
    return FFTGEN_OK;
}

static fftgen_status read_plan(reader *self, const json_t *object) {
    manifest_plan *plan = self->plan;
    const char *words = member_string(object, "problem");
    const json_t *variants = json_object_get(object, "variants");
    int target = manifest_target(object);
    if (!words)
        return damaged("\"problem\" is not text");
    if (problem_parse(words, &plan->problem) != FFTGEN_OK)
        return damaged("in its \"problem\", %s", fftgen_error());
    if (target < 0)
        return damaged("\"target\" is not cuda, opencl, wgsl or hip");
    self->target = target_of((fftgen_target)target);
    TRY(manifest_read_extras(json_object_get(object, "extras"), plan));
    TRY(read_planes(json_object_get(object, "planes"), plan));
    size_t count = json_array_size(variants);
    if (count == 0 || count > PLAN_VARIANTS)
        return damaged("\"variants\" is not a list of 1 to %d variants", PLAN_VARIANTS);
    plan->variants = calloc(count, sizeof *plan->variants);
    if (!plan->variants)
        return error_no_memory();
    plan->variant_count = count;
    for (size_t i = 0; i < count; i++) {
        self->variant = &plan->variants[i];
        fftgen_status status = read_variant(self, json_array_get(variants, i));
        if (status != FFTGEN_OK)
            return error_set(status, "variant %zu: %s", i, fftgen_error());
    }
    return FFTGEN_OK;
}

fftgen_status manifest_plan_read(const fftgen_bundle *bundle, size_t index, manifest_plan *plan) {
    *plan = (manifest_plan){0};
    reader self = {.bundle = bundle, .plan = plan};
    const json_t *plans = json_object_get(bundle->manifest, "plans");
    fftgen_status status = read_plan(&self, json_array_get(plans, index));
    if (status != FFTGEN_OK)
        return error_set(status, BUNDLE_MANIFEST ", plan %zu: %s", index, fftgen_error());
    return FFTGEN_OK;
}

static void variant_free(manifest_variant *variant) {
    for (size_t i = 0; i < variant->launch_count; i++) {
        manifest_launch *launch = &variant->launches[i];
        formula_free(&launch->blocks);
        formula_free(&launch->clear);
        for (int scalar = 0; scalar < launch->scalar_count; scalar++)
            formula_free(&launch->scalars[scalar].value);
    }
    formula_free(&variant->when);
    formula_free(&variant->chunk);
    formula_free(&variant->workspace);
    free(variant->launches);
    free(variant->tables);
}

void manifest_plan_free(manifest_plan *plan) {
    for (int i = 0; i < PLANE_WORKSPACE; i++) {
        formula_free(&plan->planes[i].step);
        formula_free(&plan->planes[i].first);
        formula_free(&plan->planes[i].end);
    }
    for (size_t i = 0; i < plan->variant_count; i++)
        variant_free(&plan->variants[i]);
    free(plan->variants);
    *plan = (manifest_plan){0};
}

fftgen_status bundle_validate(const fftgen_bundle *bundle) {
    if (!json_is_array(json_object_get(bundle->manifest, "plans")))
        return damaged(BUNDLE_MANIFEST " lacks the list \"plans\"");
    for (size_t i = 0; i < fftgen_bundle_count(bundle); i++) {
        manifest_plan plan;
        fftgen_status status = manifest_plan_read(bundle, i, &plan);
        manifest_plan_free(&plan);
        TRY(status);
    }
    return FFTGEN_OK;
}
