/* libFuzzer's entry points. FFTGEN_FUZZ names the target. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*start)(int argc, char **argv);
    void (*run)(const char *data, size_t bytes);
    /* NULL if libFuzzer's own changes of bytes will do. */
    size_t (*mutate)(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);
} fuzz_target;

static const fuzz_target targets[] = {
    {"problem", tap_start, fuzz_problem, fuzz_mutate_problem},
    {"schedule", tap_start, fuzz_schedule, NULL},
    {"npy", tap_start, fuzz_npy, NULL},
    {"manifest", tap_start, fuzz_manifest, fuzz_mutate_json},
    {"wisdom", tap_start, fuzz_wisdom, NULL},
    {"specialised", tap_start, fuzz_specialised, fuzz_mutate_problem},
#ifdef HAVE_CUDA
    {"general", tap_start, fuzz_general, fuzz_mutate_problem},
    {"cufft", fuzz_start_cufft, fuzz_cufft, NULL},
#endif
};

static const fuzz_target *target;

static void remove_scratch(void) {
    tap_finish();
}

void fuzz_require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "not true: %s (the latest error is: %s)\n", what, fftgen_error());
    abort();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the type. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = getenv("FFTGEN_FUZZ");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0)
            target = &targets[i];
    }
    fuzz_require(target != NULL, "FFTGEN_FUZZ names a target");
    target->start(*argc, *argv);
    atexit(remove_scratch);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *copy = calloc(bytes + 1, 1);
    if (copy)
        target->run(memcpy(copy, data, bytes), bytes);
    free(copy);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed) {
    size_t changed = 0;
    if (target->mutate && seed % 8 != 0)
        changed = target->mutate(data, bytes, capacity, seed / 8);
    return changed ? changed : LLVMFuzzerMutate(data, bytes, capacity);
}
