/* The one way to report an error: `return error_set(FFTGEN_INVALID, "...", ...)`. It needs only the
 * public interface, so the commands and the layered libraries use it too. */
#ifndef FFTGEN_FORMAT_SUPPORT_ERROR_H
#define FFTGEN_FORMAT_SUPPORT_ERROR_H

#include "fftgen.h"

/* To MinGW, plain `printf` means Microsoft's, which lacks C99's formats. */
#ifdef __MINGW32__
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#endif

/* Replaces this thread's message. The arguments may include fftgen_error(), to add context. */
#define error_record(...) fftgen_error_format(__VA_ARGS__)

/* A macro, so that static analysis sees which status comes back. */
#define error_set(status, ...) (error_record(__VA_ARGS__), (status))
#define error_no_memory() error_set(FFTGEN_NO_MEMORY, "out of host memory")

/* Returns from the calling function if `call` fails. For functions with nothing to clean up. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        fftgen_status tried = (call);                                                              \
        if (tried != FFTGEN_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
