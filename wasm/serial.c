/* The module has one thread, so this takes the place of runtime/parallel.c. */
#include "runtime/parallel.h"

void parallel_for(int64_t count, int64_t weight, parallel_body *body, void *context) {
    (void)weight;
    if (count > 0)
        body(context, 0, 0, count);
}
