/* Threads that have no current context make, run and destroy handles, and share one more. */
#include "bindings/cufft/libraries.h"
#include "tests/cufft/testing.h"

#include <pthread.h>
#include <stdatomic.h>

#define THREADS 4
#define TURNS 30
#define MOST_POINTS 64

static int shared_handle;
static atomic_int failures;

typedef struct {
    pthread_t thread;
    void *in;
    void *out;
} worker;

static void count(cufft_result result) {
    failures += result != CUFFT_SUCCESS;
}

/* The input is an impulse, whose spectrum is all ones. */
static void *work(void *argument) {
    const worker *self = argument;
    for (int turn = 0; turn < TURNS; turn++) {
        int number = 0;
        size_t bytes = 0;
        count(cufftCreate(&number));
        count(cufftMakePlan1d(number, 2 << turn % 6, CUFFT_C2C, 1, &bytes));
        count(cufftExecC2C(number, self->in, self->out, turn % 4 ? CUFFT_FORWARD : CUFFT_INVERSE));
        count(cufftDestroy(number));
        count(cufftExecC2C(shared_handle, self->in, self->out, CUFFT_FORWARD));
    }
    return NULL;
}

int main(int argc, char **argv) {
    testing_start(argc, argv);
    testing_allow_threads();
    const float impulse[2 * MOST_POINTS] = {1};
    worker workers[THREADS];
    expect_success(cufftPlan1d(&shared_handle, MOST_POINTS, CUFFT_C2C, 1));
    for (worker *each = workers; each < workers + THREADS; each++) {
        each->in = device_allocate(sizeof impulse);
        each->out = device_allocate(sizeof impulse);
        device_write(each->in, impulse, sizeof impulse);
        if (pthread_create(&each->thread, NULL, work, each) != 0)
            tap_bail("cannot start a thread");
    }
    int wrong_values = 0;
    for (worker *each = workers; each < workers + THREADS; each++) {
        float spectrum[2 * MOST_POINTS];
        pthread_join(each->thread, NULL);
        device_read(spectrum, each->out, sizeof spectrum, NULL);
        device_free(each->in);
        device_free(each->out);
        for (int i = 0; i < 2 * MOST_POINTS; i++)
            wrong_values += spectrum[i] != (i % 2 ? 0 : 1);
    }
    tap_check(failures == 0, "every call of every thread succeeds");
    if (!is_mocked)
        tap_check(wrong_values == 0, "each thread's spectrum is right");
    return testing_finish();
}
