/* Built-in profiles, and profiles read from files. */
#include "format/device/profile.h"
#include "format/files/staged.h"
#include "tests/support/tap.h"

#include <stdlib.h>
#include <string.h>

static void check_limits(const char *arch, fftgen_target target, int threads, int kibibytes,
                         int cluster, int f64) {
    fftgen_profile found = FFTGEN_PROFILE_INIT;
    tap_check(profile_find(arch, target, &found) == FFTGEN_OK && found.target == target &&
                  found.threads == threads && found.shared_bytes == 1024 * kibibytes &&
                  found.cluster == cluster && found.f64 == f64 &&
                  found.progress == (target == FFTGEN_CUDA),
              "the limits of %s for %s", arch ? arch : "the default", fftgen_target_name(target));
}

static void test_built_in(void) {
    check_limits(NULL, FFTGEN_CUDA, 1024, 48, 0, 1);
    check_limits(NULL, FFTGEN_OPENCL, 256, 32, 0, 1);
    check_limits(NULL, FFTGEN_WGSL, 256, 16, 0, 0);
    check_limits(NULL, FFTGEN_HIP, 1024, 64, 0, 1);
    check_limits("GFX90A", FFTGEN_HIP, 1024, 64, 0, 1);
    check_limits("SM_90", FFTGEN_CUDA, 1024, 227, 16, 1);
    check_limits("sm_86", FFTGEN_CUDA, 1024, 99, 0, 1);
    check_limits("sm_75", FFTGEN_CUDA, 1024, 64, 0, 1);
    check_limits("sm_100", FFTGEN_CUDA, 1024, 227, 8, 1);
    check_limits("sm_120", FFTGEN_CUDA, 1024, 99, 8, 1);
    check_limits("tiny", FFTGEN_CUDA, 32, 1, 4, 1);
    check_limits("tiny", FFTGEN_WGSL, 32, 1, 0, 0);
    fftgen_profile found;
    tap_refused(profile_find("sm90", FFTGEN_CUDA, &found), FFTGEN_INVALID, "'sm_90'", "a slip");
    tap_refused(profile_find("sm_61", FFTGEN_CUDA, &found), FFTGEN_INVALID, "give --arch card.json",
                "an architecture that has no profile");
    tap_refused(profile_find("gfx1030", FFTGEN_HIP, &found), FFTGEN_INVALID, "--arch hip",
                "one of AMD's that has none");
    tap_refused(profile_find("sm_90", FFTGEN_WGSL, &found), FFTGEN_UNSUPPORTED, "not for wgsl",
                "another target's profile");
    fftgen_target target = FFTGEN_CUDA;
    tap_check(target_parse("WebGPU", &target) == FFTGEN_OK && target == FFTGEN_WGSL &&
                  target_parse("opencl", &target) == FFTGEN_OK && target == FFTGEN_OPENCL,
              "targets by name");
    tap_refused(target_parse("metal", &target), FFTGEN_INVALID, "unknown target", "no such target");
}

static fftgen_status find_in(const char *content, fftgen_target target, fftgen_profile *profile) {
    const char *path = tap_scratch_path("devices.json");
    if (file_write(path, content, strlen(content)) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    return profile_find(path, target, profile);
}

static char *as_json(const fftgen_profile *profile, size_t flags) {
    json_t *object = profile_to_json(profile);
    char *line = json_dumps(object, flags);
    json_decref(object);
    if (!line)
        tap_bail("out of memory");
    return line;
}

static void test_files(void) {
    fftgen_profile hopper;
    fftgen_profile found = FFTGEN_PROFILE_INIT;
    tap_ok(profile_find("sm_90", FFTGEN_CUDA, &hopper), "sm_90");
    char *written = as_json(&hopper, JSON_INDENT(2));
    text file = {0};
    text_printf(&file, "\xEF\xBB\xBF{\"target\":\"opencl\",\"threads\":1,\"shared_bytes\":0}\r\n%s",
                written);
    tap_ok(find_in(text_string(&file), FFTGEN_CUDA, &found), "a file's second device");
    char *again = as_json(&found, JSON_INDENT(2));
    tap_same_text(again, written, "a profile comes back from JSON whole");
    tap_check(found.memory_bytes == INT64_C(80) << 30 && found.units == 132, "with its numbers");
    tap_refused(find_in(text_string(&file), FFTGEN_WGSL, &found), FFTGEN_UNSUPPORTED,
                "no wgsl device", "a target that the file lacks");
    free(written);
    free(again);
    text_free(&file);

    static const char *const damaged[][2] = {
        {"", "holds no profile"},
        {"\n\n{\"target\":", "devices.json:3:"},
        {"{\"target\":\"wgsl\",\n\"threads\":1,\"shared_bytes\":0}\n[]", "devices.json:3:"},
        {"[]", "no list around them"},
        {"{}", "no \"target\""},
        {"\xFF\xFE\x01\xD8\x01\x01", "starts as UTF-16"},
        {"{\"target\":\"cuda\"}", "needs \"threads\""},
        {"{\"target\":\"cuda\",\"threads\":-1}", "\"threads\" is of the wrong"},
        {"{\"target\":\"cuda\",\"threads\":4294967297}", "\"threads\" is of the wrong"},
        {"{\"target\":\"cuda\",\"id\":\"0123456789abcdef0123456789abcdef\"}", "\"id\""},
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        tap_refused(find_in(damaged[i][0], FFTGEN_CUDA, &found), FFTGEN_BAD_FILE, damaged[i][1],
                    "damaged file %zu", i);
    tap_refused(profile_find("/dev/zero", FFTGEN_CUDA, &found), FFTGEN_BAD_FILE, "1048576",
                "a file that never ends");
    tap_refused(profile_find("absent.json", FFTGEN_CUDA, &found), FFTGEN_IO_ERROR, "absent.json",
                "a missing file");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_built_in();
    test_files();
    return tap_finish();
}
