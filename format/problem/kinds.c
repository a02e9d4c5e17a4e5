/* A problem's kind, which from reals to reals may be a list with an entry for each axis. */
#include "format/problem/private.h"
#include "format/problem/words.h"
#include "format/support/words.h"

#include <stdio.h>
#include <string.h>

fftgen_status problem_read_kinds(const char *value, problem *self) {
    char list[PROBLEM_TEXT_BYTES + 2];
    (void)snprintf(list, sizeof list, "%s", value ? value : problem_kind_names[KIND_C2C]);
    bool is_list = strchr(list, ',') != NULL;
    int count = 0;
    for (char *name = list, *comma = NULL; name; name = comma ? comma + 1 : NULL) {
        comma = strchr(name, ',');
        if (comma)
            *comma = '\0';
        if (!*name)
            return error_set(FFTGEN_INVALID, "the kinds '%s' have an empty entry", value);
        int kind = word_index(name, problem_kind_names);
        if (kind < 0)
            return word_unknown("kind", name, problem_kind_names);
        if (is_list && !kind_is_trigonometric((problem_kind)kind))
            return error_set(FFTGEN_INVALID,
                             "%s cannot be the kind of one axis: use dct1 to dct4, dst1 to dst4, "
                             "or dht for a periodic axis",
                             name);
        if (count == PROBLEM_DIMS)
            return error_set(FFTGEN_INVALID, "there are over %d kinds", PROBLEM_DIMS);
        self->axis_kinds[count++] = (problem_kind)kind;
    }
    self->kind = self->axis_kinds[0];
    if (is_list && count != self->rank)
        return error_set(FFTGEN_INVALID, "the kinds '%s' need one entry for each axis: %d, not %d",
                         value, self->rank, count);
    for (int axis = 0; axis < self->rank; axis++) {
        if (!is_list)
            self->axis_kinds[axis] = self->kind;
        if (self->axis_kinds[axis] == KIND_DCT1 && self->shape[axis] < 2)
            return error_set(FFTGEN_INVALID, "dct1 needs lengths of at least 2");
    }
    return FFTGEN_OK;
}

problem_kind problem_axis_kind(const problem *self, int axis) {
    return problem_is_trigonometric(self) ? self->axis_kinds[axis] : self->kind;
}

static bool has_mixed_kinds(const problem *self) {
    for (int axis = 0; axis < self->rank; axis++) {
        if (problem_axis_kind(self, axis) != self->kind)
            return true;
    }
    return false;
}

const char *problem_kind_name(const problem *self) {
    return has_mixed_kinds(self) ? "r2r" : problem_kind_names[self->kind];
}

void problem_print_kinds(const problem *self, text *out) {
    int count = has_mixed_kinds(self) ? self->rank : 1;
    for (int axis = 0; axis < count; axis++)
        text_printf(out, "%s%s", axis ? "," : "",
                    problem_kind_names[problem_axis_kind(self, axis)]);
}
