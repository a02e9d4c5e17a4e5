/* The fuzzer's targets. Each takes bytes that are followed by a 0, and aborts if it finds a fault.
 */
#ifndef FFTGEN_TESTS_FUZZ_FUZZ_H
#define FFTGEN_TESTS_FUZZ_FUZZ_H

#include "format/support/text.h"

void fuzz_problem(const char *data, size_t bytes);
void fuzz_schedule(const char *data, size_t bytes);
void fuzz_npy(const char *data, size_t bytes);
void fuzz_manifest(const char *data, size_t bytes);
void fuzz_wisdom(const char *data, size_t bytes);
void fuzz_specialised(const char *data, size_t bytes);

/* These two need the mock CUDA driver, whose device then has so much memory. */
#define FUZZ_DEVICE_BYTES (64 << 20)
void fuzz_general(const char *data, size_t bytes);
void fuzz_cufft(const char *data, size_t bytes);
/* Takes the place of tap_start for fuzz_cufft. */
void fuzz_start_cufft(int argc, char **argv);

/* Changes one value of a JSON text. Returns the new size, or 0 if it is not JSON or does not fit.
 */
size_t fuzz_mutate_json(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);
/* The same for one word or one number of a problem. */
size_t fuzz_mutate_problem(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);

void fuzz_require(bool holds, const char *what);

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t capacity);

#endif
