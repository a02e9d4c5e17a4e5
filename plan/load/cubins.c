/* Cubins for a bundle, by NVRTC in this process or by whatever the caller supplies. */
#include "plan/load/cubins.h"

#include "runtime/cuda/compiler.h"

#include <stdio.h>
#include <string.h>

fftgen_status cuda_compile(const char *name, const char *source, int architecture, text *cubin,
                           kernel_usage *usage) {
#ifdef HAVE_CUDA
    return nvrtc_compile(name, source, architecture, NULL, cubin, usage);
#else
    (void)name, (void)source, (void)architecture, (void)cubin, (void)usage;
    return error_set(FFTGEN_UNSUPPORTED, "this build has no CUDA, and so no NVRTC to make cubins");
#endif
}

const char *cuda_compiler_path(int architecture) {
#ifdef HAVE_CUDA
    return nvrtc_path(architecture);
#else
    (void)architecture;
    return NULL;
#endif
}

/* What makes the cubins, and for which architecture. */
typedef struct {
    int architecture;
    cubin_maker *make;
    void *context;
} cubin_source;

static fftgen_status add_cubin(fftgen_bundle *bundle, const json_t *launch,
                               const cubin_source *maker, const char *name) {
    const fftgen_file *file = bundle_file(bundle, member_string(launch, "source"));
    text source = {0};
    text cubin = {0};
    text_append(&source, file->data, file->bytes);
    fftgen_status status = source.failed
                               ? error_no_memory()
                               : maker->make(maker->context, member_string(launch, "kernel"),
                                             source.data, maker->architecture, &cubin);
    if (status == FFTGEN_OK)
        status = bundle_add_file(bundle, name, cubin.data, cubin.length);
    text_free(&source);
    text_free(&cubin);
    return status;
}

static fftgen_status add_to_launch(fftgen_bundle *bundle, json_t *launch,
                                   const cubin_source *maker) {
    const char *source = member_string(launch, "source");
    const char *dot = strrchr(source, '.');
    char key[16];
    char name[256];
    snprintf(key, sizeof key, "sm_%d", maker->architecture);
    int stem = (int)(dot ? (size_t)(dot - source) : strlen(source));
    if (snprintf(name, sizeof name, "%.*s.%s.cubin", stem, source, key) >= (int)sizeof name)
        return error_set(FFTGEN_INVALID, "the name %s is too long", source);
    if (!bundle_file(bundle, name))
        TRY(add_cubin(bundle, launch, maker, name));
    if (!json_object_get(launch, "binaries"))
        json_object_set_new(launch, "binaries", json_object());
    if (json_object_set_new(json_object_get(launch, "binaries"), key, json_string(name)) != 0)
        return error_no_memory();
    return FFTGEN_OK;
}

static fftgen_status add_to_variant(fftgen_bundle *bundle, const json_t *variant,
                                    const cubin_source *maker) {
    const json_t *needs = json_object_get(variant, "requires");
    const json_t *lists[] = {json_object_get(variant, "setup"),
                             json_object_get(variant, "launches")};
    int64_t own = member_integer(needs, "architecture");
    if (own > 0 && own != maker->architecture)
        return FFTGEN_OK;
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++)
            TRY(add_to_launch(bundle, json_array_get(lists[list], i), maker));
    }
    return FFTGEN_OK;
}

fftgen_status bundle_add_cubins_by(fftgen_bundle *bundle, int architecture, cubin_maker *make,
                                   void *context) {
    cubin_source maker = {architecture, make, context};
    TRY(bundle_validate(bundle));
    const json_t *plans = json_object_get(bundle_manifest(bundle), "plans");
    for (size_t i = 0; i < json_array_size(plans); i++) {
        const json_t *plan = json_array_get(plans, i);
        const json_t *variants = json_object_get(plan, "variants");
        for (size_t j = 0; manifest_target(plan) == FFTGEN_CUDA && j < json_array_size(variants);
             j++)
            TRY(add_to_variant(bundle, json_array_get(variants, j), &maker));
    }
    return FFTGEN_OK;
}

static fftgen_status compile_here(void *context, const char *name, const char *source,
                                  int architecture, text *cubin) {
    (void)context;
    return cuda_compile(name, source, architecture, cubin, NULL);
}

fftgen_status bundle_add_cubins(fftgen_bundle *bundle, int architecture) {
    return bundle_add_cubins_by(bundle, architecture, compile_here, NULL);
}
