/* Built-in device profiles, and profiles as JSON. */
#include "format/device/profile.h"

#include "format/files/file.h"
#include "format/files/text_file.h"
#include "format/support/words.h"

#include <string.h>
#include <strings.h>

#define KIB(count) (INT64_C(1024) * (count))
#define MIB(count) (KIB(1024) * (count))
#define GIB(count) (MIB(1024) * (count))

#define ANY_GPU .size = sizeof(fftgen_profile), .is_gpu = 1
#define ANY_CUDA                                                                                   \
    ANY_GPU, .target = FFTGEN_CUDA, .f64 = 1, .threads = 1024, .subgroup = 32, .progress = 1,      \
             .unit_registers = 65536
#define ANY_HIP ANY_GPU, .target = FFTGEN_HIP, .f64 = 1, .threads = 1024, .shared_bytes = KIB(64)

/* The portable defaults come first, in the order of fftgen_target. */
static const fftgen_profile built_in[] = {
    {ANY_CUDA, .id = "cuda", .name = "any CUDA device", .shared_bytes = KIB(48)},
    {ANY_GPU, .id = "opencl", .name = "any OpenCL device", .target = FFTGEN_OPENCL, .f64 = 1,
     .threads = 256, .shared_bytes = KIB(32)},
    {ANY_GPU, .id = "webgpu", .name = "any WebGPU device", .target = FFTGEN_WGSL, .threads = 256,
     .shared_bytes = KIB(16), .binding_bytes = MIB(128)},
    {ANY_HIP, .id = "hip", .name = "any HIP device", .subgroup = 64, .unit_shared_bytes = KIB(64)},
    {ANY_CUDA, .id = "sm_75", .name = "Tesla T4", .architecture = 75, .units = 40,
     .unit_threads = 1024, .unit_shared_bytes = KIB(64), .shared_bytes = KIB(64),
     .l2_bytes = MIB(4), .memory_bytes = GIB(16), .memory_rate = 201, .f64_cost = 32},
    {ANY_CUDA, .id = "sm_80", .name = "NVIDIA A100-SXM4-80GB", .architecture = 80, .units = 108,
     .unit_threads = 2048, .unit_shared_bytes = KIB(164), .shared_bytes = KIB(163),
     .l2_bytes = MIB(40), .memory_bytes = GIB(80), .memory_rate = 1446, .f64_cost = 2},
    {ANY_CUDA, .id = "sm_86", .name = "NVIDIA GeForce RTX 3090", .architecture = 86, .units = 82,
     .unit_threads = 1536, .unit_shared_bytes = KIB(100), .shared_bytes = KIB(99),
     .l2_bytes = MIB(6), .memory_bytes = GIB(24), .memory_rate = 552, .f64_cost = 64},
    {ANY_CUDA, .id = "sm_89", .name = "NVIDIA GeForce RTX 4090", .architecture = 89, .units = 128,
     .unit_threads = 1536, .unit_shared_bytes = KIB(100), .shared_bytes = KIB(99),
     .l2_bytes = MIB(72), .memory_bytes = GIB(24), .memory_rate = 400, .f64_cost = 64},
    {ANY_CUDA, .id = "sm_90", .name = "NVIDIA H100 80GB HBM3", .architecture = 90, .cluster = 16,
     .units = 132, .unit_threads = 2048, .unit_shared_bytes = KIB(228), .shared_bytes = KIB(227),
     .l2_bytes = MIB(50), .memory_bytes = GIB(80), .memory_rate = 1693, .f64_cost = 2},
    {ANY_CUDA, .id = "sm_100", .name = "NVIDIA B200", .architecture = 100, .cluster = 8,
     .units = 148, .unit_threads = 2048, .unit_shared_bytes = KIB(228), .shared_bytes = KIB(227),
     .l2_bytes = MIB(126), .memory_bytes = GIB(180), .memory_rate = 3904, .f64_cost = 2},
    {ANY_CUDA, .id = "sm_120", .name = "NVIDIA GeForce RTX 5090", .architecture = 120, .cluster = 8,
     .units = 170, .unit_threads = 1536, .unit_shared_bytes = KIB(100), .shared_bytes = KIB(99),
     .l2_bytes = MIB(96), .memory_bytes = GIB(32), .memory_rate = 744, .f64_cost = 64},
    /* HIP shows each of this card's two dies as a device. */
    {ANY_HIP, .id = "gfx90a", .name = "AMD Instinct MI250X", .subgroup = 64, .units = 110,
     .unit_threads = 2048, .unit_registers = 131072, .unit_shared_bytes = KIB(64),
     .l2_bytes = MIB(8), .memory_bytes = GIB(64), .memory_rate = 964, .f64_cost = 2},
    /* Each of its eight dies has such an L2. */
    {ANY_HIP, .id = "gfx942", .name = "AMD Instinct MI300X", .subgroup = 64, .units = 304,
     .unit_threads = 2048, .unit_registers = 131072, .unit_shared_bytes = KIB(64),
     .l2_bytes = MIB(4), .memory_bytes = GIB(192), .memory_rate = 2524, .f64_cost = 2},
    /* Its multiprocessor is a pair of compute units. */
    {ANY_HIP, .id = "gfx1100", .name = "AMD Radeon RX 7900 XTX", .subgroup = 32, .units = 48,
     .unit_threads = 2048, .unit_registers = 196608, .unit_shared_bytes = KIB(128),
     .l2_bytes = MIB(6), .memory_bytes = GIB(24), .memory_rate = 384, .f64_cost = 32},
};

const char *profile_card(int32_t architecture) {
    for (size_t i = 0; architecture > 0 && i < COUNT_OF(built_in); i++) {
        if (built_in[i].architecture == architecture)
            return built_in[i].name;
    }
    return NULL;
}

/* So small that a few hundred points need several passes. */
static fftgen_profile tiny(fftgen_target target) {
    fftgen_profile profile = {ANY_GPU,          .id = "tiny",  .name = "a tiny device",
                              .target = target, .threads = 32, .shared_bytes = KIB(1)};
    profile.f64 = built_in[target].f64;
    profile.binding_bytes = built_in[target].binding_bytes;
    if (target == FFTGEN_CUDA) {
        profile.subgroup = 32;
        profile.cluster = 4;
        profile.progress = 1;
    }
    return profile;
}

typedef enum { FIELD_TEXT, FIELD_SWITCH, FIELD_NUMBER } field_kind;

typedef struct {
    const char *key;
    field_kind kind;
    size_t offset;
    size_t bytes;
} field;

#define FIELD(member, kind)                                                                        \
    { #member, kind, offsetof(fftgen_profile, member), sizeof(built_in[0].member) }

static const field fields[] = {
    FIELD(id, FIELD_TEXT),
    FIELD(name, FIELD_TEXT),
    FIELD(driver, FIELD_TEXT),
    FIELD(is_gpu, FIELD_SWITCH),
    FIELD(architecture, FIELD_NUMBER),
    FIELD(f64, FIELD_SWITCH),
    FIELD(threads, FIELD_NUMBER),
    FIELD(subgroup, FIELD_NUMBER),
    FIELD(cluster, FIELD_NUMBER),
    FIELD(progress, FIELD_SWITCH),
    FIELD(units, FIELD_NUMBER),
    FIELD(unit_threads, FIELD_NUMBER),
    FIELD(unit_registers, FIELD_NUMBER),
    FIELD(unit_shared_bytes, FIELD_NUMBER),
    FIELD(shared_bytes, FIELD_NUMBER),
    FIELD(l2_bytes, FIELD_NUMBER),
    FIELD(memory_bytes, FIELD_NUMBER),
    FIELD(binding_bytes, FIELD_NUMBER),
    FIELD(memory_rate, FIELD_NUMBER),
    FIELD(f64_cost, FIELD_NUMBER),
};

static json_t *field_to_json(const field *member, const fftgen_profile *profile) {
    const void *place = (const char *)profile + member->offset;
    if (member->kind == FIELD_TEXT)
        return json_string(place);
    if (member->kind == FIELD_SWITCH)
        return json_boolean(*(const int32_t *)place);
    return json_integer(member->bytes == sizeof(int32_t) ? *(const int32_t *)place
                                                         : *(const int64_t *)place);
}

json_t *profile_to_json(const fftgen_profile *profile) {
    json_t *object = json_pack("{ss}", "target", fftgen_target_name(profile->target));
    for (size_t i = 0; object && i < COUNT_OF(fields); i++) {
        if (json_object_set_new(object, fields[i].key, field_to_json(&fields[i], profile)) != 0) {
            json_decref(object);
            object = NULL;
        }
    }
    return object;
}

static bool field_from_json(const field *member, const json_t *value, fftgen_profile *profile) {
    void *place = (char *)profile + member->offset;
    if (member->kind == FIELD_TEXT) {
        if (!json_is_string(value) || json_string_length(value) >= member->bytes)
            return false;
        memcpy(place, json_string_value(value), json_string_length(value) + 1);
        return true;
    }
    if (member->kind == FIELD_SWITCH) {
        *(int32_t *)place = json_is_true(value);
        return json_is_boolean(value);
    }
    json_int_t number = json_integer_value(value);
    bool narrow = member->bytes == sizeof(int32_t);
    if (!json_is_integer(value) || number < 0 || (narrow && number > INT32_MAX))
        return false;
    if (narrow)
        *(int32_t *)place = (int32_t)number;
    else
        *(int64_t *)place = number;
    return true;
}

fftgen_status profile_from_json(const json_t *object, fftgen_profile *profile) {
    fftgen_profile found = FFTGEN_PROFILE_INIT;
    if (!json_is_object(object))
        return error_set(FFTGEN_BAD_FILE,
                         "a profile is one object for each device, with no list around them");
    const char *target = json_string_value(json_object_get(object, "target"));
    if (!target)
        return error_set(FFTGEN_BAD_FILE, "the profile has no \"target\"");
    if (target_parse(target, &found.target) != FFTGEN_OK)
        return FFTGEN_BAD_FILE;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const json_t *value = json_object_get(object, fields[i].key);
        if (value && !field_from_json(&fields[i], value, &found))
            return error_set(FFTGEN_BAD_FILE, "the profile's \"%s\" is of the wrong type or size",
                             fields[i].key);
    }
    if (found.threads == 0 || !json_object_get(object, "shared_bytes"))
        return error_set(FFTGEN_BAD_FILE, "the profile needs \"threads\" and \"shared_bytes\"");
    *profile = found;
    return FFTGEN_OK;
}

/* Skips white space, and the byte-order mark of each file that was joined into this one. False at
 * the end. */
static bool find_object(const text *file, size_t *at) {
    *at += strspn(text_string(file) + *at, " \t\r\n\xEF\xBB\xBF");
    return *at < file->length;
}

static int line_at(const text *file, size_t at) {
    int line = 1;
    for (size_t i = 0; i < at; i++)
        line += file->data[i] == '\n';
    return line;
}

static fftgen_status read_profile(const text *file, const char *path, fftgen_target target,
                                  fftgen_profile *profile) {
    bool any = false;
    for (size_t at = 0; find_object(file, &at); any = true) {
        json_error_t where;
        json_t *object =
            json_loadb(file->data + at, file->length - at, JSON_DISABLE_EOF_CHECK, &where);
        if (!object)
            return error_set(FFTGEN_BAD_FILE, "%s:%d: %s", path, line_at(file, at) + where.line - 1,
                             where.text);
        fftgen_status status = profile_from_json(object, profile);
        json_decref(object);
        if (status != FFTGEN_OK)
            return error_set(status, "%s:%d: %s", path, line_at(file, at), fftgen_error());
        if (profile->target == target)
            return FFTGEN_OK;
        at += (size_t)where.position;
    }
    if (!any)
        return error_set(FFTGEN_BAD_FILE, "%s holds no profile", path);
    return error_set(FFTGEN_UNSUPPORTED, "%s describes no %s device", path,
                     fftgen_target_name(target));
}

/* A cubin for another architecture would not load, so none is offered in this one's place. */
static fftgen_status unknown_profile(const char *arch, const char *const *names) {
    bool is_architecture = strncasecmp(arch, "sm", 2) == 0 || strncasecmp(arch, "compute", 7) == 0;
    if (strncasecmp(arch, "gfx", 3) == 0)
        return error_set(FFTGEN_INVALID,
                         "no profile is built in for '%.200s'; --arch hip suits any AMD GPU", arch);
    if (!is_architecture || word_nearest(arch, names))
        return word_unknown("profile", arch, names);
    return error_set(
        FFTGEN_INVALID,
        "no profile is built in for '%.200s'; run `fftgen devices --json >card.json` beside that "
        "card and give --arch card.json, or, without --cubin, give --arch cuda",
        arch);
}

static bool is_json(const char *arch) {
    return arch[0] == '{' && !file_exists(arch);
}

bool profile_names_several(const char *arch) {
    return arch && strchr(arch, ',') && !is_json(arch) && !file_exists(arch);
}

static fftgen_status read_json(const char *json, fftgen_target target, fftgen_profile *profile) {
    text content = {0};
    text_printf(&content, "%s", json);
    fftgen_status status =
        content.failed ? error_no_memory() : read_profile(&content, "arch", target, profile);
    text_free(&content);
    return status;
}

fftgen_status profile_find(const char *arch, fftgen_target target, fftgen_profile *profile) {
    if ((unsigned)target >= TARGET_COUNT)
        return error_set(FFTGEN_INVALID, "there is no target %d", (int)target);
    const char *names[COUNT_OF(built_in) + 2] = {[COUNT_OF(built_in)] = "tiny"};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        names[i] = built_in[i].id;
    int index = arch ? word_index(arch, names) : (int)target;
    if (index >= 0) {
        *profile = index == COUNT_OF(built_in) ? tiny(target) : built_in[index];
        if (profile->target != target)
            return error_set(FFTGEN_UNSUPPORTED, "the profile %s is for %s, not for %s",
                             profile->id, fftgen_target_name(profile->target),
                             fftgen_target_name(target));
        return FFTGEN_OK;
    }
    if (is_json(arch))
        return read_json(arch, target, profile);
    if (profile_names_several(arch))
        return error_set(FFTGEN_INVALID,
                         "'%.200s' is a list, and only a bundle can be for several profiles", arch);
    if (!strpbrk(arch, "/.") && !file_exists(arch))
        return unknown_profile(arch, names);
    text file = {0};
    fftgen_status status = file_read_at_most(arch, MIB(1), &file);
    if (status == FFTGEN_OK)
        status = text_file_decode(arch, &file);
    if (status == FFTGEN_OK)
        status = read_profile(&file, arch, target, profile);
    text_free(&file);
    return status;
}
