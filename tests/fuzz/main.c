/* libFuzzer's entry points. FFTGEN_FUZZ names the target. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*target)(const char *data, size_t bytes);

void fuzz_require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "not true: %s (the latest error is: %s)\n", what, fftgen_error());
    abort();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the type. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static const struct {
        const char *name;
        void (*run)(const char *data, size_t bytes);
    } targets[] = {{"problem", fuzz_problem},
                   {"schedule", fuzz_schedule},
                   {"npy", fuzz_npy},
                   {"manifest", fuzz_manifest},
                   {"wisdom", fuzz_wisdom}};
    (void)argc, (void)argv;
    const char *name = getenv("FFTGEN_FUZZ");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0)
            target = targets[i].run;
    }
    fuzz_require(target != NULL, "FFTGEN_FUZZ names a target");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *copy = calloc(bytes + 1, 1);
    if (copy)
        target(memcpy(copy, data, bytes), bytes);
    free(copy);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed) {
    size_t changed = 0;
    if (target == fuzz_manifest && seed % 16 != 0)
        changed = fuzz_mutate_json(data, bytes, capacity, seed / 16);
    return changed ? changed : LLVMFuzzerMutate(data, bytes, capacity);
}
