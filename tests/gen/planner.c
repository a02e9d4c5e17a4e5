/* The planner: its lists are sound and varied, it keeps within the device, and it has a program for
 * the largest problems and the smallest devices. */
#include "gen/request.h"
#include "tests/support/request.h"
#include "tests/support/tap.h"

#include <math.h>
#include <string.h>

#define CANDIDATES 48

/* Whether the schedule is whole, canonical, and within the device's limits. */
static bool is_valid(generate_request request, const char *words) {
    text again = {0};
    request.schedule = words;
    fftgen_status status = generate_schedule(&request, &again);
    bool same = !status && strcmp(text_string(&again), words) == 0;
    if (!same)
        tap_note("%s: %s", words, status ? fftgen_error() : text_string(&again));
    text_free(&again);
    return same;
}

static bool is_sound(const generate_request *request, const candidate_list *list) {
    bool sound = list->count > 1;
    for (size_t i = 0; sound && i < list->count; i++) {
        const candidate *each = &list->items[i];
        sound = is_valid(*request, each->schedule) && each->trips > 0 && isfinite(each->trips);
        for (size_t j = 0; j < i; j++)
            sound = sound && strcmp(list->items[j].schedule, each->schedule) != 0;
    }
    return sound;
}

static size_t count_with(const candidate_list *list, const char *part) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += strstr(list->items[i].schedule, part) != NULL;
    return count;
}

static bool keeps_to(const fftgen_profile *profile, const candidate_list *list) {
    return (profile->cluster > 1 || !count_with(list, "join=cluster")) &&
           (profile->progress || !count_with(list, "join=l2")) &&
           (profile->target == FFTGEN_CUDA || !count_with(list, "resident="));
}

static void test_lists(const char *words, const char *arch) {
    test_request made;
    generate_request *request = request_make(&made, words, arch, NULL);
    text choice = {0};
    candidate_list best;
    candidate_list near;
    if (generate_schedule(request, &choice) || generate_candidates(request, CANDIDATES, &best) ||
        generate_neighbours(request, &near))
        tap_bail("%s on %s: %s", words, arch, fftgen_error());
    tap_check(best.count <= CANDIDATES && is_sound(request, &best),
              "%s on %s: the candidates are valid and distinct", words, arch);
    tap_same_text(best.items[0].schedule, text_string(&choice), "the first is the model's choice");
    bool is_new = true;
    for (size_t i = 0; i < near.count; i++)
        is_new = is_new && strcmp(near.items[i].schedule, text_string(&choice)) != 0;
    tap_check(is_sound(request, &near) && is_new, "its neighbours are valid and distinct");
    tap_check(keeps_to(&made.profile, &best) && keeps_to(&made.profile, &near),
              "none asks for what the device lacks");
    candidate_list_free(&best);
    candidate_list_free(&near);
    text_free(&choice);
}

/* The tuner meets schedules with and without each part, among candidates and their neighbours. */
static void test_variety(const char *words, const char *const *parts) {
    test_request made;
    generate_request *request = request_make(&made, words, "sm_90", NULL);
    candidate_list lists[1 + CANDIDATES] = {0};
    fftgen_status status = generate_candidates(request, CANDIDATES, &lists[0]);
    for (size_t i = 0; !status && i < lists[0].count; i++) {
        request->schedule = lists[0].items[i].schedule;
        status = generate_neighbours(request, &lists[1 + i]);
    }
    for (; *parts; parts++) {
        size_t with = 0;
        size_t all = 0;
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            with += count_with(&lists[i], *parts);
            all += lists[i].count;
        }
        tap_check(!status && with > 0 && with < all, "%s is tried with and without %s", words,
                  *parts);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        candidate_list_free(&lists[i]);
}

typedef struct {
    bool uses_workspace; /* for anything but counters */
    int64_t table_bytes; /* that the host computes */
} footprint;

static footprint footprint_of(const char *words, const char *arch) {
    test_request made;
    ir_program *program;
    if (generate_program(request_make(&made, words, arch, NULL), true, &program))
        tap_bail("%s on %s: %s", words, arch, fftgen_error());
    footprint found = {0};
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next)
            found.uses_workspace |= strcmp(buffer->name, "workspace") == 0;
    }
    for (const ir_table *table = program->tables; table; table = table->next)
        found.table_bytes += table->data ? table->bytes : 0;
    generate_free(program);
    return found;
}

static void test_footprints(void) {
    static const char *const smooth[] = {"c2c f32 1048576", "c2c f32 1000000 planar",
                                         "c2c f32 1080x1920", "c2c f32 128x128x128 inverse"};
    for (size_t i = 0; i < COUNT_OF(smooth); i++)
        tap_check(!footprint_of(smooth[i], "sm_90").uses_workspace &&
                      !footprint_of(smooth[i], "webgpu").uses_workspace,
                  "%s keeps no data in the workspace", smooth[i]);
    tap_check(footprint_of("c2c f32 1048576 in-place", "webgpu").uses_workspace,
              "in place, a long transform does");
    for (int bits = 20; bits <= 30; bits += 5) {
        text words = {0};
        text_printf(&words, "c2c f32 %d", 1 << bits);
        double entries = (double)footprint_of(text_string(&words), "sm_90").table_bytes / 8;
        tap_check(entries < 64 * sqrt(1 << bits), "2^%d points take %.0f twiddles", bits, entries);
        text_free(&words);
    }
}

/* The bundle is printed and validated, and WGSL keeps to its eight storage buffers. */
static fftgen_status make_bundle(const generate_request *request) {
    fftgen_bundle *bundle;
    TRY(bundle_create(&bundle));
    fftgen_status status = generate_bundle(request, bundle);
    status = status ? status : bundle_validate(bundle);
    for (const bundle_entry *each = bundle->entries; !status && each; each = each->next) {
        text source = {0};
        text_append(&source, each->file.data, each->file.bytes);
        if (strstr(text_string(&source), "@binding(8) var<storage"))
            status = error_set(FFTGEN_INVALID, "%s has nine storage buffers", each->file.name);
        text_free(&source);
    }
    fftgen_bundle_close(bundle);
    return status;
}

static int longest_kernel_lines(const generate_request *request) {
    fftgen_bundle *bundle;
    tap_require(bundle_create(&bundle));
    tap_require(generate_bundle(request, bundle));
    int longest = 0;
    for (const bundle_entry *each = bundle->entries; each; each = each->next) {
        const char *source = each->file.data;
        int lines = 0;
        for (size_t i = 0; strstr(each->file.name, ".cu") && i < each->file.bytes; i++)
            lines += source[i] == '\n';
        longest = lines > longest ? lines : longest;
    }
    fftgen_bundle_close(bundle);
    return longest;
}

/* These have schedules whose kernels take about a second to compile. */
static void test_kernel_lengths(void) {
    static const char *const tempting[] = {"c2c f32 8191", "c2c f32 1000003"};
    bool offers_longer = false;
    for (size_t i = 0; i < COUNT_OF(tempting); i++) {
        test_request made;
        generate_request *request = request_make(&made, tempting[i], "sm_90", NULL);
        int lines = longest_kernel_lines(request);
        tap_check(lines < 3000, "%s gets kernels of at most %d lines", tempting[i], lines);
        candidate_list list;
        tap_require(generate_candidates(request, 2, &list));
        request->schedule = list.items[1].schedule;
        offers_longer |=
            list.items[1].trips < list.items[0].trips && longest_kernel_lines(request) > lines;
        candidate_list_free(&list);
    }
    tap_check(offers_longer, "the tuner is still offered a longer, faster kernel");
}

/* The consecutive elements that the model sees a tile of the second kernel load. */
static double joined_stretch(const char *words, const char *schedule) {
    test_request made;
    scheduled fitted;
    workload work;
    tap_require(request_schedule(request_make(&made, words, "sm_90", schedule), &fitted));
    tap_require(workload_of(&fitted.where, &fitted.plan, &work));
    return work.passes[1].load.tile.own * work.passes[1].load.tile.lines;
}

static void test_width(void) {
#define PASSES " axes=2,2,1 / axes=1,0 width=8 / join=l2 axes=0"
    tap_check(joined_stretch("c2c f32 64x64x256", "8x8;8x8;16x16" PASSES) == 8,
              "a join's width lengthens its loads");
    tap_check(joined_stretch("c2c f32 64x64x361", "8x8;8x8;19x19" PASSES) == 1,
              "but not in rows that it does not divide");
}

/* Two long convolutions meet in one kernel, which needs the chirp of each. */
static void test_two_chirps(void) {
    test_request made;
    request_make(&made, "c2c f32 32771x32779", "sm_90",
                 "bluestein(32771:18x16x16x16);bluestein(32779:18x16x16x16) "
                 "axes=1,1 / axes=1,1,1 / axes=1,1 / join=l2 axes=0,0 / axes=0,0,0 / axes=0,0");
    ir_program *program;
    if (generate_program(&made.request, false, &program))
        tap_bail("%s", fftgen_error());
    int chirps = 0;
    for (const ir_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        for (const ir_buffer *each = kernel->buffers; kernel->clear && each; each = each->next)
            chirps += each->table && strstr(each->table->name, "chirp");
    }
    tap_check(chirps == 2, "joined convolutions keep their tables apart");
    generate_free(program);
}

static const struct {
    const char *problem;
    const char *arch;
    int threads; /* in place of the profile's */
    const char *schedule;
} extremes[] = {
    {"c2c f64 1073741824", "sm_90", 0, NULL},
    {"c2c f32 1073741789", "sm_90", 0, NULL},
    {"r2c f32 1073741789", "opencl", 0, NULL},
    {"c2r f32 1073741822", "cuda", 0, NULL},
    {"c2c f32 387420489", "opencl", 0, NULL},
    {"c2c f32 1000003 planar", "webgpu", 0, NULL},
    {"c2c f32 97x40009 planar", "webgpu", 0, NULL},
    {"c2c f32 65536x65536x16", "sm_90", 0, NULL},
    {"c2c f32 7x8x9x10x11x12x13x14", "sm_90", 0, NULL},
    {"r2c f32 67x67x67x67x67x67x67x67", "webgpu", 0, NULL},
    {"c2c f32 64 batch=2 in-strides=-1099511627776,4294967296", "opencl", 0, NULL},
    {"c2c f32 1073741824", "tiny", 0, NULL},
    {"c2c f32 1000003", "tiny", 0, NULL},
    {"c2c f32 1048576", "opencl", 32, NULL},
    {"c2c f32 65536", "opencl", 1, NULL},
    {"r2c f64 30x1009", "opencl", 1, NULL},
    {"c2c f32 16777234", "sm_90", 0,
     "bluestein(8388617:32x32x32x32x32)x2 axes=0,0 / axes=0,0 / axes=0 / axes=0,0 / axes=0,0 / "
     "axes=0"},
    /* The joined passes have millions of tiles in a group. */
    {"c2c f32 262147x262151", "sm_90", 0,
     "bluestein(262147:36x32x32x16);bluestein(262151:36x32x32x16) "
     "axes=1,1 / axes=1,1,1 / axes=1,1 / join=l2 axes=0,0 / axes=0,0,0 / axes=0,0"},
};

static void test_extremes(void) {
    /* The longest take seconds each. */
    for (size_t i = 0; i < COUNT_OF(extremes); i += tap_slow() ? 1 : 4) {
        test_request made;
        request_make(&made, extremes[i].problem, extremes[i].arch, extremes[i].schedule);
        made.profile.threads = extremes[i].threads ? extremes[i].threads : made.profile.threads;
        tap_ok(make_bundle(&made.request), "%s has a bundle for %s with %d threads",
               extremes[i].problem, extremes[i].arch, made.profile.threads);
    }
    test_request made;
    tap_refused(make_bundle(request_make(&made, "c2c f32 8 out-type=f64", "webgpu", NULL)),
                FFTGEN_UNSUPPORTED, "WGSL has no f64", "f64 is refused for WGSL");
    request_make(&made, "c2c f64 8", "opencl", NULL);
    made.profile.f64 = 0;
    tap_refused(make_bundle(&made.request), FFTGEN_UNSUPPORTED, "has no f64",
                "and for a device without it");
}

/* A factor that crossed a bracket would change the length. */
static void test_nested_neighbours(void) {
    test_request made;
    generate_request *request =
        request_make(&made, "c2c f32 664", "cuda", "bluestein(83:21x8)x8 threads=64");
    candidate_list near = {0};
    bool is_listed = generate_neighbours(request, &near) == FFTGEN_OK;
    tap_check(is_listed && is_sound(request, &near), "neighbours keep factors in their brackets");
    candidate_list_free(&near);
}

int main(int argc, char **argv) {
    static const char *const lists[][2] = {
        {"c2c f32 2048", "sm_90"},   {"c2c f32 65536", "sm_90"},  {"c2c f64 65536", "sm_80"},
        {"r2c f32 4099", "cuda"},    {"c2r f32 96x96", "opencl"}, {"c2c f32 65536", "webgpu"},
        {"c2c f32 24x17x8", "tiny"},
    };
    tap_start(argc, argv);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        test_lists(lists[i][0], lists[i][1]);
    test_variety("c2c f32 2048",
                 (const char *[]){"x16", "x32", "threads=128 ", "lines=2", "twiddles=products",
                                  "resident=4", "exchange=split", "cache=stream", NULL});
    test_variety("c2c f32 65536", (const char *[]){"join=l2", "join=cluster", "lag=", NULL});
    test_variety("c2c f32 4096x4096", (const char *[]){"width=", NULL});
    test_variety("c2c f32 257", (const char *[]){"rader(", "bluestein(", NULL});
    test_nested_neighbours();
    test_kernel_lengths();
    test_width();
    test_two_chirps();
    test_footprints();
    test_extremes();
    return tap_finish();
}
