/* The structure of a schedule, and its canonical text. */
#include "gen/schedule/method.h"

static const char *const joins[] = {"launch", "l2", "cluster", NULL};
static const char *const twiddles[] = {"table", "products", NULL};
static const char *const exchanges[] = {"whole", "split", "quarter", NULL};
static const char *const caches[] = {"keep", "stream", NULL};

const option_spec schedule_options[OPTION_COUNT] = {
    [OPTION_JOIN] = {"join", joins, 0, 2},
    [OPTION_LINES] = {"lines", NULL, 1, 1 << 16},
    [OPTION_TWIDDLES] = {"twiddles", twiddles, 0, 1},
    [OPTION_THREADS] = {"threads", NULL, 1, 1 << 16},
    [OPTION_RESIDENT] = {"resident", NULL, 0, 32},
    [OPTION_EXCHANGE] = {"exchange", exchanges, 0, 2},
    [OPTION_CACHE] = {"cache", caches, 0, 1},
    [OPTION_AHEAD] = {"ahead", NULL, 0, 1 << 16},
    [OPTION_RUN] = {"run", NULL, 0, 1 << 16},
    [OPTION_WIDTH] = {"width", NULL, 0, 256},
    [OPTION_LAG] = {"lag", NULL, 0, 1 << 16},
};

int factor_end(const schedule *self, int index) {
    return index + 1 + self->factors[index].nested;
}

int64_t factor_product(const schedule *self, int first, int end) {
    const int64_t cap = INT64_C(1) << 40;
    int64_t product = 1;
    for (int i = first; i < end; i = factor_end(self, i))
        product = product > cap / self->factors[i].length ? cap : product * self->factors[i].length;
    return product;
}

void schedule_axis(const schedule *self, int axis, int *first, int *end) {
    *first = 0;
    while (*first < self->factor_count && self->factors[*first].axis < axis)
        ++*first;
    *end = *first;
    while (*end < self->factor_count && self->factors[*end].axis == axis)
        ++*end;
}

void schedule_kernel(const schedule *self, int index, int *first, int *end) {
    *first = index;
    while (*first > 0 && self->passes[*first].option[OPTION_JOIN] > JOIN_LAUNCH)
        --*first;
    *end = index + 1;
    while (*end < self->pass_count && self->passes[*end].option[OPTION_JOIN] > JOIN_LAUNCH)
        ++*end;
}

pass pass_open(void) {
    pass open = {0};
    for (int id = OPTION_JOIN + 1; id < OPTION_COUNT; id++)
        open.option[id] = OPTION_OPEN;
    return open;
}

void schedule_print_factors(const schedule *self, int first, int end, text *out) {
    for (int i = first; i < end; i = factor_end(self, i)) {
        const factor *entry = &self->factors[i];
        if (i > first)
            text_printf(out, entry->axis == self->factors[i - 1].axis ? "x" : ";");
        if (entry->method == METHOD_BUTTERFLY) {
            text_printf(out, "%d", entry->length);
            continue;
        }
        text_printf(out, "%s(", method_of(entry)->name);
        if (entry->method != METHOD_REAL)
            text_printf(out, "%d:", entry->length);
        schedule_print_factors(self, i + 1, factor_end(self, i), out);
        text_printf(out, ")");
    }
}

static void print_option(const pass *self, option_id id, text *out) {
    const option_spec *spec = &schedule_options[id];
    int value = self->option[id];
    if (value > 0 && spec->words)
        text_printf(out, " %s=%s", spec->name, spec->words[value]);
    else if (value > 0)
        text_printf(out, " %s=%d", spec->name, value);
}

static bool can_omit_axes(const schedule *self) {
    for (int i = 0; i < self->stage_count; i++) {
        if (self->stage_axis[i] != 0 || self->stage_merged[i])
            return false;
    }
    return self->pass_count == 1;
}

void schedule_print(const schedule *self, text *out) {
    schedule_print_factors(self, 0, self->factor_count, out);
    int stage = 0;
    for (int index = 0; index < self->pass_count; index++) {
        const pass *each = &self->passes[index];
        if (index > 0)
            text_printf(out, " /");
        print_option(each, OPTION_JOIN, out);
        for (int i = 0; i < each->stage_count && !can_omit_axes(self); i++, stage++) {
            const char *mark = self->stage_merged[stage] ? "+" : ",";
            text_printf(out, "%s%d", i == 0 ? " axes=" : mark, self->stage_axis[stage]);
        }
        bool leads = each->option[OPTION_JOIN] == JOIN_LAUNCH;
        if (leads)
            print_option(each, OPTION_THREADS, out);
        for (int id = OPTION_LINES; id < (leads ? OPTION_COUNT : OPTION_THREADS); id++) {
            if (id != OPTION_THREADS)
                print_option(each, id, out);
        }
    }
}
