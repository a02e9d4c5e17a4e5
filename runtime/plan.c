/* Loading a plan: finding the problem in a bundle, and compiling the variants that a launch might
 * choose on this device. */
#include "runtime/plan.h"

#include "format/support/sized.h"
#include "runtime/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fftgen_plan *plan;
    const fftgen_bundle *bundle;
    fftgen_plan_options options;
    kernel_source source;
    text cache;
    text scratch;
} loader;

/* Whether two problems print alike. */
static bool alike(const problem *one, const problem *other, void print(const problem *, text *),
                  text *scratch) {
    scratch->length = 0;
    print(one, scratch);
    size_t length = scratch->length;
    print(other, scratch);
    return !scratch->failed && scratch->length == 2 * length &&
           memcmp(scratch->data, scratch->data + length, length) == 0;
}

/* Whether one of the bundle's plans is the filter problem of another. */
static bool is_filter_of(loader *self, size_t one, size_t other) {
    problem offered;
    problem convolution;
    problem filter;
    if (problem_parse(fftgen_bundle_problem(self->bundle, one, NULL), &offered) != FFTGEN_OK ||
        problem_parse(fftgen_bundle_problem(self->bundle, other, NULL), &convolution) !=
            FFTGEN_OK ||
        !problem_is_convolution(&convolution))
        return false;
    problem_of_filter(&convolution, &filter);
    return alike(&filter, &offered, problem_print_key, &self->scratch);
}

/* Finds the bundle's plan for `wanted`, or if that is NULL its only plan. Of two that differ in the
 * outermost batch count, it prefers the one with the wanted count. */
static fftgen_status find_plan(loader *self, const problem *wanted, const char *words,
                               size_t *index) {
    fftgen_target target = self->plan->device->profile.target;
    size_t matches = 0;
    size_t last = 0;
    for (size_t i = 0; i < fftgen_bundle_count(self->bundle); i++) {
        fftgen_target offered_target = target;
        const char *offered_words = fftgen_bundle_problem(self->bundle, i, &offered_target);
        problem offered;
        if (offered_target != target || !offered_words)
            continue;
        TRY(problem_parse(offered_words, &offered));
        if (wanted && !alike(wanted, &offered, problem_print_key, &self->scratch))
            continue;
        if (matches == 0 || (wanted && wanted->batch[0] == offered.batch[0]))
            *index = i;
        matches++;
        last = i;
    }
    /* A convolution and the problem for its filter count as the convolution alone. */
    if (!wanted && matches == 2 && is_filter_of(self, *index, last)) {
        *index = last;
        matches = 1;
    } else if (!wanted && matches == 2 && is_filter_of(self, last, *index)) {
        matches = 1;
    }
    if (self->scratch.failed)
        return error_no_memory();
    if (matches == 0)
        return error_set(FFTGEN_UNSUPPORTED, "the bundle has no %s kernels%s%s",
                         fftgen_target_name(target), wanted ? " for " : "", wanted ? words : "");
    if (matches > 1 && !wanted)
        return error_set(FFTGEN_INVALID, "the bundle has %zu problems for %s: name one", matches,
                         fftgen_target_name(target));
    return FFTGEN_OK;
}

static fftgen_status check_needs(const json_t *needs, const fftgen_profile *profile) {
    const struct {
        const char *key;
        const char *meaning;
        int64_t offered;
    } limits[] = {
        {"f64", "f64 arithmetic", profile->f64},
        {"progress", "blocks that wait for each other", profile->progress},
        {"threads", "threads in a block", profile->threads},
        {"shared", "bytes of shared memory", profile->shared_bytes},
        {"cluster", "blocks in a cluster", greatest(profile->cluster, 1)},
        {"architecture", "as the architecture", profile->architecture},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        int64_t needed = member_integer(needs, limits[i].key);
        if (json_is_true(json_object_get(needs, limits[i].key)) && !limits[i].offered)
            return error_set(FFTGEN_UNSUPPORTED, "it needs %s", limits[i].meaning);
        if (needed > limits[i].offered)
            return error_set(FFTGEN_UNSUPPORTED, "it needs %" PRId64 " %s, and there is %" PRId64,
                             needed, limits[i].meaning, limits[i].offered);
    }
    return FFTGEN_OK;
}

static fftgen_status check_reach(const fftgen_plan *plan, const char *what, int64_t bytes) {
    if (bytes <= device_reach(plan->device))
        return FFTGEN_OK;
    return error_set(FFTGEN_UNSUPPORTED,
                     "%s takes %" PRId64 " bytes, and a kernel can bind only %" PRId64, what, bytes,
                     device_reach(plan->device));
}

static fftgen_status check_memory(const fftgen_plan *plan, const manifest_variant *form) {
    for (int i = 0; i < form->table_count; i++)
        TRY(check_reach(plan, "a table", form->tables[i].bytes));
    if (plan->is_late)
        return FFTGEN_OK;
    int64_t values[VALUES] = {0};
    for (int i = 0; device_binding(plan->device) == BIND_WINDOW && i < PLANE_WORKSPACE; i++) {
        int64_t first = 0;
        int64_t end = 0;
        TRY(formula_evaluate(&plan->form.planes[i].first, values, &first));
        TRY(formula_evaluate(&plan->form.planes[i].end, values, &end));
        int64_t bytes = 0;
        if (__builtin_sub_overflow(end, first, &bytes))
            bytes = INT64_MAX;
        TRY(check_reach(plan, "one item of the batch", bytes));
    }
    int64_t items = 0;
    int64_t workspace_bytes = 0;
    return rounds_size(plan, form, values, 1, &items, &workspace_bytes);
}

/* Starts threads on the kernels that load_variants is about to want. The first is left for this
 * thread to compile. */
static void compile_ahead(const loader *self) {
    const fftgen_plan *plan = self->plan;
    bool is_first = true;
    for (size_t i = 0; i < plan->form.variant_count; i++) {
        const manifest_variant *form = &plan->form.variants[i];
        if (check_needs(form->needs, &plan->device->profile) != FFTGEN_OK ||
            check_memory(plan, form) != FFTGEN_OK)
            continue;
        for (size_t at = form->setup_count; at < form->launch_count; at++) {
            if (!is_first)
                kernel_start(&self->source, &form->launches[at]);
            is_first = false;
        }
        if (form->when.count == 0)
            return;
    }
}

static fftgen_status load_variant(loader *self, plan_variant *variant) {
    const manifest_variant *form = variant->form;
    TRY(check_needs(form->needs, &self->plan->device->profile));
    TRY(check_memory(self->plan, form));
    variant->kernels = calloc(form->launch_count, sizeof *variant->kernels);
    if (!variant->kernels)
        return error_no_memory();
    bool runs_setup = !tables_adopt(self->plan->device, variant);
    size_t setup_count = runs_setup ? form->setup_count : 0;
    for (size_t i = 0; i < setup_count; i++)
        kernel_start(&self->source, &form->launches[i]);
    kernel_usage usage;
    for (size_t i = form->setup_count; i < form->launch_count; i++) {
        TRY(kernel_get(&self->source, &form->launches[i], &variant->kernels[i], &usage));
        variant->usage =
            (kernel_usage){(int)greatest(variant->usage.registers, usage.registers),
                           (int)greatest(variant->usage.spill_bytes, usage.spill_bytes)};
    }
    for (size_t i = 0; i < setup_count; i++)
        TRY(kernel_get(&self->source, &form->launches[i], &variant->kernels[i], &usage));
    return tables_make(self->plan, variant, runs_setup);
}

static void unload_variant(fftgen_plan *plan, plan_variant *variant) {
    tables_release(plan->device, variant);
    free(variant->kernels);
    *variant = (plan_variant){0};
}

static bool is_for_later_card(const manifest_variant *form, const fftgen_profile *profile) {
    return member_integer(form->needs, "architecture") > profile->architecture;
}

static fftgen_status load_variants(loader *self) {
    fftgen_plan *plan = self->plan;
    plan->variants = calloc(plan->form.variant_count, sizeof *plan->variants);
    if (!plan->variants)
        return error_no_memory();
    char refusal[512] = "";
    bool is_noteworthy = false;
    for (size_t i = 0; i < plan->form.variant_count; i++) {
        plan_variant *variant = &plan->variants[plan->variant_count];
        const manifest_variant *form = variant->form = &plan->form.variants[i];
        fftgen_status status = load_variant(self, variant);
        if (status == FFTGEN_OK) {
            plan->variant_count++;
            if (form->when.count == 0)
                break;
            continue;
        }
        unload_variant(plan, variant);
        if (status != FFTGEN_UNSUPPORTED)
            return status;
        /* A bundle for several cards is expected to hold kernels for later ones. */
        is_noteworthy |= !is_for_later_card(form, &plan->device->profile);
        snprintf(refusal, sizeof refusal, "%s cannot run %s as \"%s\": %s",
                 plan->device->profile.name, plan->problem_text, form->schedule, fftgen_error());
    }
    if (plan->variant_count == 0)
        return error_set(FFTGEN_UNSUPPORTED, "%s", refusal);
    if (is_noteworthy && self->options.warn)
        self->options.warn(self->options.context, refusal);
    return FFTGEN_OK;
}

/* Variants may hold the same table, which counts once. */
static int64_t sum_tables(const fftgen_plan *plan) {
    int64_t bytes = 0;
    pthread_mutex_lock(&plan->device->lock);
    for (const table *shared = plan->device->tables; shared; shared = shared->next) {
        bool is_held = false;
        for (size_t i = 0; i < plan->variant_count; i++) {
            for (int slot = 0; slot < plan->variants[i].form->table_count; slot++)
                is_held |= plan->variants[i].tables[slot] == shared;
        }
        bytes += is_held ? shared->bytes : 0;
    }
    pthread_mutex_unlock(&plan->device->lock);
    return bytes;
}

static int largest_cluster(const fftgen_plan *plan) {
    int64_t largest = 1;
    for (size_t i = 0; i < plan->variant_count; i++) {
        const manifest_variant *form = plan->variants[i].form;
        for (size_t at = form->setup_count; at < form->launch_count; at++)
            largest = greatest(largest, form->launches[at].cluster);
    }
    return (int)largest;
}

static fftgen_status load(loader *self, const char *words) {
    fftgen_plan *plan = self->plan;
    problem wanted;
    size_t index = 0;
    if (words)
        TRY(problem_parse(words, &wanted));
    TRY(find_plan(self, words ? &wanted : NULL, words, &index));
    TRY(manifest_plan_read(self->bundle, index, &plan->form));
    if (words)
        plan->form.problem = wanted;
    self->scratch.length = 0;
    problem_print(&plan->form.problem, &self->scratch);
    TRY(text_take(&self->scratch, &plan->problem_text));
    if (problem_is_convolution(&plan->form.problem)) {
        problem filter;
        problem_of_filter(&plan->form.problem, &filter);
        problem_print(&filter, &self->scratch);
        TRY(text_take(&self->scratch, &plan->filter_text));
    }
    plan->is_late = strchr(plan->problem_text, '?') != NULL;
    plan->workspace_limit = self->options.workspace_limit;
    TRY(cache_choose(self->options.cache, !plan->device->has_own_cache, &self->cache));
    self->source =
        (kernel_source){plan, self->bundle, self->cache.length ? self->cache.data : NULL};
    compile_ahead(self);
    TRY(load_variants(self));
    plan->retained_bytes = sum_tables(plan);
    plan->cluster = largest_cluster(plan);
    plan->schedule = strdup(plan->variants[0].form->schedule);
    return plan->schedule ? FFTGEN_OK : error_no_memory();
}

fftgen_status fftgen_plan_load(fftgen_device *device, const fftgen_bundle *bundle,
                               const char *problem, const fftgen_plan_options *options,
                               fftgen_plan **plan) {
    if (plan)
        *plan = NULL;
    if (!device || !bundle || !plan)
        return error_set(FFTGEN_INVALID, "the device, the bundle or the place for a plan is NULL");
    loader self = {.bundle = bundle, .options = FFTGEN_PLAN_OPTIONS_INIT};
    if (options)
        TRY(sized_copy(&self.options, options, SIZED_PLAN_OPTIONS));
    if (self.options.workspace_limit < 0)
        return error_set(FFTGEN_INVALID, "the workspace limit is negative");
    self.plan = calloc(1, sizeof *self.plan);
    if (!self.plan)
        return error_no_memory();
    self.plan->device = device;
    device_add_plan(device);
    fftgen_status status = load(&self, problem);
    kernels_finish(self.plan);
    text_free(&self.cache);
    text_free(&self.scratch);
    if (status == FFTGEN_OK)
        *plan = self.plan;
    else
        fftgen_plan_destroy(self.plan);
    return status;
}

void fftgen_plan_destroy(fftgen_plan *plan) {
    if (!plan)
        return;
    if (plan->remaker)
        plan->remaker->destroy(plan->remaker);
    for (size_t i = 0; i < plan->variant_count; i++)
        unload_variant(plan, &plan->variants[i]);
    kernels_discard(plan);
    manifest_plan_free(&plan->form);
    device_remove_plan(plan->device);
    free(plan->variants);
    free(plan->problem_text);
    free(plan->filter_text);
    free(plan->schedule);
    free(plan);
}

fftgen_device *plan_device(const fftgen_plan *plan) {
    return plan ? plan->device : NULL;
}

kernel_usage plan_usage(const fftgen_plan *plan) {
    return plan->variants[0].usage;
}

void plan_untrack(fftgen_plan *plan) {
    plan->is_untracked = true;
}

int plan_cluster(const fftgen_plan *plan) {
    return plan->cluster;
}

fftgen_status plan_without_clusters(const fftgen_plan *plan, const fftgen_plan **other) {
    if (plan->remaker)
        return plan->remaker->remake(plan->remaker, REMAKE_WITHOUT_CLUSTERS, other);
    return error_set(FFTGEN_UNSUPPORTED, "a bundle's kernels cannot be planned again");
}

const char *fftgen_plan_problem(const fftgen_plan *plan) {
    return plan ? plan->problem_text : NULL;
}

const char *fftgen_plan_filter_problem(const fftgen_plan *plan) {
    return plan ? plan->filter_text : NULL;
}

const char *fftgen_plan_schedule(const fftgen_plan *plan) {
    return plan ? plan->schedule : NULL;
}

int64_t fftgen_plan_retained_bytes(const fftgen_plan *plan) {
    return plan ? plan->retained_bytes : 0;
}
