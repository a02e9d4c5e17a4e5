/* Generated CUDA compiles with NVRTC, which needs no GPU. */
#include "format/device/profile.h"
#include "gen/generate.h"
#include "plan/load/cubins.h"
#include "tests/support/tap.h"

#define OLDEST_ARCHITECTURE 75 /* that every current toolkit compiles for */

/* Between them these reach every stored type, and every way of joining passes. */
static const struct {
    const char *problem;
    const char *arch;
} cases[] = {
    {"c2c f32 2048", "sm_90"},
    {"c2c f32 2048", "cuda"},
    {"c2c f32 1", "cuda"},
    {"c2c f64 1001 inverse planar in-place norm=ortho", "cuda"},
    {"c2c f64 8192", "sm_90"},
    {"c2c f32 65536 batch=1024", "sm_90"},
    {"c2c f32 1048576 batch=64", "sm_90"},
    {"c2c f32 65536", "cuda"},
    {"c2c f32 509", "sm_90"},
    {"c2c f64 257", "cuda"},
    {"c2c f16 64x16", "sm_90"},
    {"c2c bf16 60 batch=3x? in-strides=?,?,1", "cuda"},
    {"r2c f32 512 in-shape=400 in-type=i16", "sm_90"},
    {"r2c f32 15x9 in-type=u8 out-type=f64", "cuda"},
    {"c2r f64 30 out-type=i8", "sm_90"},
    {"c2c f32 30 in-type=i4 out-type=i32", "sm_90"},
    {"dht,dst1 f64 6x7 in-type=i32 out-type=u16", "cuda"},
    {"c2c f64 6 in-type=bf16 out-type=f16", "cuda"},
};

static fftgen_status count_cubins(const fftgen_bundle *bundle) {
    json_t *plan = json_array_get(json_object_get(bundle_manifest(bundle), "plans"), 0);
    json_t *variant = json_array_get(json_object_get(plan, "variants"), 0);
    json_t *launch = json_array_get(json_object_get(variant, "launches"), 0);
    if (json_object_size(json_object_get(launch, "binaries")) == 0)
        return error_set(FFTGEN_WRONG_RESULT, "the first launch was left without a cubin");
    return FFTGEN_OK;
}

static fftgen_status compile(const char *words, const char *arch) {
    problem parsed;
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    fftgen_bundle *bundle = NULL;
    TRY(problem_parse(words, &parsed));
    TRY(profile_find(arch, FFTGEN_CUDA, &profile));
    TRY(bundle_create(&bundle));
    generate_request request = {.problem = &parsed, .profile = &profile};
    fftgen_status status = generate_bundle(&request, bundle);
    if (status == FFTGEN_OK)
        status = bundle_add_cubins(bundle, profile.architecture ? profile.architecture
                                                                : OLDEST_ARCHITECTURE);
    if (status == FFTGEN_OK)
        status = count_cubins(bundle);
    fftgen_bundle_close(bundle);
    return status;
}

static bool has_nvrtc(void) {
    text cubin = {0};
    fftgen_status status = cuda_compile("empty", "extern \"C\" __global__ void empty() {}",
                                        OLDEST_ARCHITECTURE, &cubin, NULL);
    text_free(&cubin);
    return status != FFTGEN_UNSUPPORTED;
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    if (!has_nvrtc()) {
        tap_missing("nvrtc", fftgen_error(), "generated CUDA compiles");
        return tap_finish();
    }
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        if (tap_in_shard(index))
            tap_ok(compile(cases[index].problem, cases[index].arch), "%s compiles for %s",
                   cases[index].problem, cases[index].arch);
    return tap_finish();
}
