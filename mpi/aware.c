/* Asking MPI whether it is GPU-aware. The standard has no call for that. */
#include "mpi/channel.h"

#include <pthread.h>

/* An extension that Open MPI and MPICH share. */
int MPIX_Query_cuda_support(void) __attribute__((weak)); /* NOLINT(readability-redundant-*) */

static bool is_aware;

static bool is_switched_off(const char *variable) {
    int index = 0;
    int count = 0;
    int64_t value = 0; /* wide enough for a flag of any type */
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    if (MPI_T_cvar_get_index(variable, &index) != MPI_SUCCESS ||
        MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return false;
    bool is_off = count == 1 && MPI_T_cvar_read(handle, &value) == MPI_SUCCESS && value == 0;
    MPI_T_cvar_handle_free(&handle);
    return is_off;
}

/* Open MPI 4 answers for how it was built, even when its setting has turned CUDA off. */
static void ask(void) {
    int level = MPI_THREAD_SINGLE;
    int given = MPI_THREAD_SINGLE;
    is_aware = MPIX_Query_cuda_support && MPIX_Query_cuda_support();
    if (!is_aware || MPI_Query_thread(&level) != MPI_SUCCESS ||
        MPI_T_init_thread(level, &given) != MPI_SUCCESS)
        return;
    is_aware = !is_switched_off("opal_cuda_support");
    MPI_T_finalize();
}

bool mpi_reaches_cuda(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask);
    return is_aware;
}
