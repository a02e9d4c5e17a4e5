/* Many problems on the interpreter, reported as few tests. */
#include "tests/support/interpreter/sweep.h"

#include "format/device/target.h"

#include <math.h>
#include <stdio.h>

#define LONGEST 4096
#define LENGTHS_IN_A_TEST 256

bool sweep_add(sweep *self, const verify_request *request) {
    verdict found;
    bool passed = verify(request, &found) == FFTGEN_OK;
    self->count++;
    self->failures += !passed;
    if (!passed)
        tap_note(
            "interpret '%s' --target %s --arch %s --schedule '%s' --workspace-items %d%s\n    %s",
            request->problem, target_of(request->target)->name, request->arch, found.schedule,
            (int)request->workspace_items, request->options.unaligned ? " --unaligned" : "",
            fftgen_error());
    else if (found.result.bound > 0)
        self->worst = fmax(self->worst, found.result.error / found.result.bound);
    return passed;
}

void sweep_report(sweep *self, const char *name) {
    if (self->count == 0)
        return;
    tap_check(self->failures == 0, "%s", name);
    tap_note("%d of %d problems passed, with at most %.2f of the error bound",
             self->count - self->failures, self->count, self->worst);
    *self = (sweep){0};
}

void sweep_lengths(const char *kind_and_precision, bool (*is_chosen)(int length)) {
    sweep tally = {0};
    size_t chosen_count = 0;
    char words[64];
    for (int length = 1; length <= LONGEST; length++) {
        snprintf(words, sizeof words, "%s %d", kind_and_precision, length);
        verify_request request = {.problem = words, .arch = "sm_90"};
        if ((tap_full() || is_chosen(length)) && tap_in_sample(chosen_count++))
            sweep_add(&tally, &request);
        if (length % LENGTHS_IN_A_TEST == 0) {
            snprintf(words, sizeof words, "%s, lengths from %d to %d", kind_and_precision,
                     length - LENGTHS_IN_A_TEST + 1, length);
            sweep_report(&tally, words);
        }
    }
}
