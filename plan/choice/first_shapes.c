/* Each group is a JSON object that is used as a set of problems' keys. */
#include "plan/choice/first_shapes.h"

#include <stdio.h>
#include <string.h>

/* Data of varying length seldom has round lengths, and a length that a program chose usually is
 * one. They are counted apart, so that such data leaves room for a busy shape after it. */
typedef enum {
    POWERS_OF_TWO,
    SMOOTH, /* with no prime factor over 7 */
    ROUGH,
    /* One axis of 17, 19, 23, 29 or 31, which is one butterfly if it is specialised. General
     * kernels take Bluestein's method, with enough error to fail NumPy's own tests of these
     * lengths. */
    SHORT_PRIME,
    TURNED_AWAY /* not a roundness: its group lists the first rough shapes that found no room */
} roundness;

/* How many shapes of one group are specialised. Rough lengths take the longest to compile. */
static const size_t shapes_on_gpu[] = {
    [POWERS_OF_TWO] = 3, [SMOOTH] = 3, [ROUGH] = 1, [SHORT_PRIME] = 16};
/* A CPU's driver compiles about this many specialised plans in the time of the general kernels. */
#define SHAPES_ON_CPU 16
/* After so many rough shapes, a form's lengths are taken to be those of its data, among which a
 * smooth one is an accident and not worth a wait. */
#define SIGNS_OF_VARYING 8

static roundness roundness_of_length(int64_t length) {
    static const int primes[] = {2, 3, 5, 7};
    if ((length & (length - 1)) == 0)
        return POWERS_OF_TWO;
    for (size_t i = 0; i < COUNT_OF(primes); i++) {
        while (length % primes[i] == 0)
            length /= primes[i];
    }
    return length == 1 ? SMOOTH : ROUGH;
}

static bool is_short_prime(const problem *task) {
    int64_t length = task->shape[0];
    return task->rank == 1 && !problem_is_convolution(task) &&
           (length == 17 || length == 19 || length == 23 || length == 29 || length == 31);
}

/* That of the least round length, among those of the transform and of a padded or cut input. */
static roundness roundness_of(const problem *task) {
    if (is_short_prime(task))
        return SHORT_PRIME;
    roundness found = POWERS_OF_TWO;
    for (int axis = 0; axis < task->rank; axis++) {
        int64_t stored = problem_stored(&task->in, axis);
        bool is_whole = stored == problem_length(task, &task->in, axis);
        const int64_t lengths[] = {task->shape[axis], is_whole ? 1 : stored};
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            if (roundness_of_length(lengths[i]) > found)
                found = roundness_of_length(lengths[i]);
        }
    }
    return found;
}

static json_t *group_of(json_t *groups, const problem *task, roundness lengths) {
    char name[64];
    bool is_contiguous = task->in.stride[task->rank - 1] == 1;
    (void)snprintf(name, sizeof name, "%d %d %d %d %d %d", task->kind, task->precision, task->rank,
                   task->inverse, is_contiguous, lengths);
    if (!json_object_get(groups, name))
        json_object_set_new(groups, name, json_object());
    return json_object_get(groups, name);
}

/* Whether the group has this in-place problem's twin out of place, whose place it may share. The
 * twin has the same strides, or else the same words, which may leave the strides to the defaults.
 */
static fftgen_status has_twin(const json_t *group, const problem *task, const char *key,
                              bool *is_found) {
    static const char word[] = " in-place";
    const char *place = strstr(key, word);
    problem twin = *task;
    twin.in_place = false;
    text same_strides = {0};
    text same_words = {0};
    problem_print_key(&twin, &same_strides);
    text_printf(&same_words, "%.*s%s", (int)(place - key), key, place + strlen(word));
    bool has_failed = same_strides.failed || same_words.failed;
    *is_found = json_object_get(group, text_string(&same_strides)) ||
                json_object_get(group, text_string(&same_words));
    text_free(&same_strides);
    text_free(&same_words);
    return has_failed ? error_no_memory() : FFTGEN_OK;
}

static fftgen_status add_to(json_t *group, const char *key) {
    return json_object_set_new(group, key, json_true()) == 0 ? FFTGEN_OK : error_no_memory();
}

static fftgen_status admit(json_t *groups, const job *wanted, const char *key, bool *is_admitted) {
    const problem *task = &wanted->problem;
    roundness lengths = roundness_of(task);
    json_t *group = group_of(groups, task, lengths);
    json_t *turned_away = group_of(groups, task, TURNED_AWAY);
    if (!group || !turned_away)
        return error_no_memory();
    *is_admitted = json_object_get(group, key) != NULL;
    if (!*is_admitted && task->in_place)
        TRY(has_twin(group, task, key, is_admitted));
    bool varies = json_object_size(turned_away) == SIGNS_OF_VARYING;
    if (*is_admitted || (varies && lengths == SMOOTH))
        return FFTGEN_OK;
    size_t places = wanted->profile.is_gpu ? shapes_on_gpu[lengths] : SHAPES_ON_CPU;
    *is_admitted = json_object_size(group) < places;
    if (*is_admitted)
        return add_to(group, key);
    return lengths == ROUGH && !varies ? add_to(turned_away, key) : FFTGEN_OK;
}

fftgen_status first_shapes_admit(json_t *groups, const job *wanted, bool *is_admitted) {
    text key = {0};
    problem shape = wanted->problem;
    shape.overwrites = false; /* so that it is the twin of the same problem in place */
    problem_print_key(&shape, &key);
    fftgen_status status =
        key.failed ? error_no_memory() : admit(groups, wanted, key.data, is_admitted);
    text_free(&key);
    return status;
}
