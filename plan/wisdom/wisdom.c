/* Finds, records, lists and merges wisdom. */
#include "plan/wisdom/wisdom.h"

#include "format/device/profile.h"
#include "format/files/folder.h"
#include "format/support/numbers.h"
#include "format/support/words.h"
#include "gen/trace/functions.h"
#include "plan/wisdom/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The least input for which a schedule is lent, or taken from the built-in wisdom. Well past any L2
 * cache, the same schedules win for any batch, and on two cards of one architecture. */
#define LARGE_BATCH_BYTES (128.0 * 1024 * 1024)

extern const fftgen_file builtin_wisdom[];

/* NULL or empty if the user names no file, and so has the one in their XDG folder. */
static const char *named_file(const fftgen_tool_options *options) {
    return options->wisdom ? options->wisdom : getenv("FFTGEN_WISDOM");
}

/* Leaves `path` empty if there is no file to use. `is_off` means no built-in wisdom either. */
static fftgen_status find_path(const fftgen_tool_options *options, text *path, bool *is_off) {
    const char *named = named_file(options);
    *is_off = named && strcmp(named, "none") == 0;
    if (*is_off)
        return FFTGEN_OK;
    if (named && *named)
        text_printf(path, "%s", named);
    else if (folder_of_user(FOLDER_DATA, path))
        text_printf(path, "/wisdom.txt");
    return path->failed ? error_no_memory() : FFTGEN_OK;
}

static void warn_of_damage(const fftgen_tool_options *options, const wisdom_file *file,
                           const char *path) {
    size_t count = 0;
    const wisdom_line *first = NULL;
    for (size_t i = 0; i < file->count; i++)
        if (file->lines[i].is_damaged && count++ == 0)
            first = &file->lines[i];
    if (count == 1)
        options_warn(options, "%s:%zu: a damaged line of wisdom is ignored: %s", path,
                     first->number, text_string(&first->note));
    else if (count > 1)
        options_warn(options, "%s:%zu: this damaged line of wisdom and %zu more are ignored: %s",
                     path, first->number, count - 1, text_string(&first->note));
}

/* The user's entries, then the built-in ones. Unless `strict`, a bad file is only a warning. */
static fftgen_status read_all(const fftgen_tool_options *options, bool strict, wisdom_file *all) {
    text path = {0};
    bool is_off = false;
    fftgen_status status = find_path(options, &path, &is_off);
    if (status == FFTGEN_OK && path.length > 0 && file_exists(text_string(&path)))
        status = wisdom_read(all, text_string(&path));
    if (status != FFTGEN_OK && status != FFTGEN_NO_MEMORY && !strict) {
        options_warn(options, "%s; it is ignored", fftgen_error());
        status = FFTGEN_OK;
    }
    warn_of_damage(options, all, text_string(&path));
    text_free(&path);
    size_t own = all->count;
    all->is_canonical = true;
    for (const fftgen_file *file = builtin_wisdom; file->name && !is_off && !status; file++)
        status = wisdom_parse(all, file->name, file->data, file->bytes);
    for (size_t i = own; i < all->count; i++)
        all->lines[i].entry.built_in = 1;
    return status;
}

/* Batches of 1 to 7, 8 to 63, 64 to 511, and so on. */
static int batch_class(int64_t batch) {
    int rank = 0;
    for (; batch >= 8; batch /= 8)
        rank++;
    return rank;
}

static bool same_device(const char *a, const char *b) {
    char names[2][512];
    return words_tidy(a, names[0], sizeof names[0]) && words_tidy(b, names[1], sizeof names[1]) &&
           strcmp(names[0], names[1]) == 0;
}

static bool same_subject(const fftgen_wisdom_entry *a, const fftgen_wisdom_entry *b) {
    return strcmp(a->problem, b->problem) == 0 && same_device(a->device, b->device) &&
           strcmp(a->target, b->target) == 0 && a->functions == b->functions;
}

/* Rivals are entries of which a file keeps only one. */
static bool are_rivals(const fftgen_wisdom_entry *a, const fftgen_wisdom_entry *b) {
    return same_subject(a, b) && batch_class(a->batch) == batch_class(b->batch);
}

/* The index of the line that `entry` competes with, or the count of lines. */
static size_t find_rival(const wisdom_file *file, const fftgen_wisdom_entry *entry) {
    size_t i = 0;
    while (i < file->count &&
           !(file->lines[i].is_entry && are_rivals(&file->lines[i].entry, entry)))
        i++;
    return i;
}

static fftgen_status describe(const job *self, text *key, fftgen_wisdom_entry *entry) {
    problem_print_key(&self->problem, key);
    *entry = (fftgen_wisdom_entry){.device = self->device_key,
                                   .target = fftgen_target_name(self->profile.target),
                                   .problem = text_string(key),
                                   .batch = self->problem.batch[0],
                                   .driver = self->profile.driver,
                                   .generator = fftgen_version()};
    TRY(functions_hash(&self->problem, self->options.functions, &entry->functions));
    return key->failed ? error_no_memory() : FFTGEN_OK;
}

/* Fails, with the reason, if the entry is stale. */
static fftgen_status check_entry(const job *self, const fftgen_wisdom_entry *entry) {
    generate_request request = job_request(self, entry->schedule);
    text whole = {0};
    fftgen_status status = generate_schedule(&request, &whole);
    text_free(&whole);
    return status;
}

/* The entry whose batch class is nearest. The user's entries come first in `all`, and so win a tie
 * with a built-in one. */
static wisdom_line *nearest(const wisdom_file *all, const fftgen_wisdom_entry *wanted) {
    wisdom_line *best = NULL;
    int least = INT_MAX;
    for (size_t i = 0; i < all->count; i++) {
        const fftgen_wisdom_entry *entry = &all->lines[i].entry;
        if (!all->lines[i].is_entry || !same_subject(entry, wanted))
            continue;
        int distance = abs(batch_class(entry->batch) - batch_class(wanted->batch));
        if (distance < least) {
            least = distance;
            best = &all->lines[i];
        }
    }
    return best;
}

/* Finds the nearest entry of `subject` whose schedule is valid for `wanted`. The two are the same
 * job, or `subject` is the twin of `wanted`. */
static fftgen_status find_entry(const job *wanted, const job *subject, int64_t batch,
                                wisdom_file *all, const fftgen_wisdom_entry **entry) {
    text key = {0};
    fftgen_wisdom_entry described;
    fftgen_status status = describe(subject, &key, &described);
    described.batch = batch;
    wisdom_line *found = NULL;
    while (status == FFTGEN_OK && (found = nearest(all, &described)) &&
           check_entry(wanted, &found->entry) != FFTGEN_OK) {
        if (subject == wanted)
            options_warn(&wanted->options, "stale wisdom for %s is ignored: %s", described.problem,
                         fftgen_error());
        found->is_entry = false;
    }
    *entry = found ? &found->entry : NULL;
    text_free(&key);
    return status;
}

/* Makes `twin` the same job with no norm and, for c2c, not inverse, since neither changes which
 * schedule is fastest. Returns whether it differs from `wanted`. */
static bool find_twin(const job *wanted, job *twin) {
    *twin = *wanted;
    twin->problem.norm = NORM_NONE;
    twin->problem.inverse = wanted->problem.inverse && wanted->problem.kind != KIND_C2C;
    return twin->problem.norm != wanted->problem.norm ||
           twin->problem.inverse != wanted->problem.inverse;
}

/* Entries name functions by a hash of their texts, and release 0.1 had this text for a built-in. */
static const char former_decibels[] =
    "--- 10 log10 |x|^2, and -300 for silence. `max` would hide a NaN.\n"
    "return function(x)\n"
    "  local power = x.re ^ 2 + x.im ^ 2\n"
    "  return 10 * log10(where(power < 1e-30, 1e-30, power))\n"
    "end\n";

static bool find_former(const job *wanted, job *former) {
    static const fftgen_file texts[] = {{"decibels", former_decibels, sizeof former_decibels - 1},
                                        {NULL, NULL, 0}};
    *former = *wanted;
    former->options.functions = texts;
    uint64_t hash = 0;
    return strstr(wanted->problem.out.functions, "decibels") &&
           functions_hash(&wanted->problem, texts, &hash) == FFTGEN_OK;
}

/* Finds the entry of `subject`'s device for the problem, or else for its twin. `is_exact` says that
 * it is not the twin's. */
static fftgen_status find_for_device(const job *wanted, const job *subject, int64_t batch,
                                     wisdom_file *all, const fftgen_wisdom_entry **entry,
                                     bool *is_exact) {
    job other;
    TRY(find_entry(wanted, subject, batch, all, entry));
    if (!*entry && find_former(subject, &other))
        TRY(find_entry(wanted, &other, batch, all, entry));
    *is_exact = *entry != NULL;
    if (!*entry && find_twin(subject, &other))
        TRY(find_entry(wanted, &other, batch, all, entry));
    return FFTGEN_OK;
}

/* An entry names its card but no architecture, so only a card with a built-in profile can lend. */
const char *wisdom_lender(const job *wanted) {
    const char *card = profile_card(wanted->profile.architecture);
    bool is_lowered = strcmp(wanted->device_key, wanted->profile.name) != 0;
    return card && !is_lowered && !same_device(card, wanted->device_key) ? card : NULL;
}

/* The input of one item of the outermost batch. An extent that is left open counts as 1. */
static double item_bytes(const problem *task) {
    double bytes = problem_planes(task, &task->in) * problem_element_bytes(task, &task->in);
    for (int dim = 1; dim < task->batch_rank + task->rank; dim++)
        bytes *= (double)greatest(1, problem_extent(task, &task->in, dim));
    return bytes;
}

/* Looks among the lender's entries that were tuned for a large batch near this one. It spoils `all`
 * for any other search. */
static fftgen_status borrow(const job *wanted, int64_t batch, wisdom_file *all,
                            const fftgen_wisdom_entry **entry) {
    const char *lender = wisdom_lender(wanted);
    double least_batch = LARGE_BATCH_BYTES / item_bytes(&wanted->problem);
    if (!lender || (double)batch < least_batch)
        return FFTGEN_OK;
    for (size_t i = 0; i < all->count; i++) {
        wisdom_line *line = &all->lines[i];
        int distance = abs(batch_class(line->entry.batch) - batch_class(batch));
        if ((double)line->entry.batch < least_batch || (batch < INT64_MAX && distance > 1))
            line->is_entry = false;
    }
    job subject = *wanted;
    (void)snprintf(subject.device_key, sizeof subject.device_key, "%s", lender);
    bool is_exact;
    return find_for_device(wanted, &subject, batch, all, entry, &is_exact);
}

/* The built-in entries were all tuned for large batches, and would slow a small one down. */
static void drop_unsuited(const problem *task, int64_t batch, wisdom_file *all) {
    if (!task->has_batch || (double)batch * item_bytes(task) >= LARGE_BATCH_BYTES)
        return;
    for (size_t i = 0; i < all->count; i++) {
        if (all->lines[i].entry.built_in)
            all->lines[i].is_entry = false;
    }
}

/* Reads `all`, which the caller frees, and which `found` points into. */
static fftgen_status look_up(const job *wanted, int64_t batch, wisdom_file *all,
                             const fftgen_wisdom_entry **found, wisdom_match *match) {
    bool is_exact = false;
    *match = WISDOM_ABSENT;
    TRY(read_all(&wanted->options, false, all));
    drop_unsuited(&wanted->problem, batch, all);
    TRY(find_for_device(wanted, wanted, batch, all, found, &is_exact));
    if (*found) {
        bool is_same = is_exact && batch_class((*found)->batch) == batch_class(batch);
        *match = is_same ? WISDOM_SAME_CLASS : WISDOM_OTHER_CLASS;
        return FFTGEN_OK;
    }
    TRY(borrow(wanted, batch, all, found));
    *match = *found ? WISDOM_BORROWED : WISDOM_ABSENT;
    return FFTGEN_OK;
}

fftgen_status wisdom_find(const job *wanted, int64_t batch, text *schedule, wisdom_match *match) {
    wisdom_file all = {0};
    const fftgen_wisdom_entry *found = NULL;
    fftgen_status status = look_up(wanted, batch, &all, &found, match);
    if (found) {
        text_printf(schedule, "%s", found->schedule);
        status = schedule->failed ? error_no_memory() : FFTGEN_OK;
    }
    wisdom_free(&all);
    return status;
}

/* Whether `entry` is what `own` is, but for its period, and is valid. If so, `other` is the job
 * with that period. */
static bool differs_in_period(const job *wanted, const fftgen_wisdom_entry *own,
                              const fftgen_wisdom_entry *entry, job *other) {
    problem theirs;
    if (entry->batch != own->batch || problem_parse(entry->problem, &theirs) != FFTGEN_OK)
        return false;
    *other = *wanted;
    memcpy(other->problem.filter.period, theirs.filter.period, sizeof theirs.filter.period);
    memcpy(theirs.filter.period, wanted->problem.filter.period, sizeof theirs.filter.period);
    text key = {0};
    problem_print_key(&theirs, &key);
    fftgen_wisdom_entry renamed = *entry;
    renamed.problem = text_string(&key);
    bool is_kin = same_subject(&renamed, own);
    text_free(&key);
    return is_kin && check_entry(other, entry) == FFTGEN_OK;
}

fftgen_status wisdom_find_period(const job *wanted, int64_t period[PROBLEM_DIMS]) {
    wisdom_file all = {0};
    const fftgen_wisdom_entry *own = NULL;
    wisdom_match match;
    fftgen_status status = look_up(wanted, wanted->problem.batch[0], &all, &own, &match);
    memcpy(period, wanted->problem.filter.period, sizeof wanted->problem.filter.period);
    const fftgen_wisdom_entry *fastest = own;
    for (size_t i = 0; own && i < all.count; i++) {
        const fftgen_wisdom_entry *entry = &all.lines[i].entry;
        job other;
        if (all.lines[i].is_entry && entry->trips < fastest->trips &&
            differs_in_period(wanted, own, entry, &other)) {
            fastest = entry;
            memcpy(period, other.problem.filter.period, sizeof other.problem.filter.period);
        }
    }
    wisdom_free(&all);
    return status;
}

fftgen_status wisdom_visit_problems(const job *wanted,
                                    fftgen_status (*visit)(void *context, const char *words),
                                    void *context) {
    const char *target = fftgen_target_name(wanted->profile.target);
    const char *lender = wisdom_lender(wanted);
    wisdom_file all = {0};
    fftgen_status status = read_all(&wanted->options, false, &all);
    for (size_t i = 0; i < all.count && status == FFTGEN_OK; i++) {
        const fftgen_wisdom_entry *entry = &all.lines[i].entry;
        if (!all.lines[i].is_entry || strcmp(entry->target, target) != 0)
            continue;
        if (same_device(entry->device, wanted->device_key) ||
            (lender && same_device(entry->device, lender)))
            status = visit(context, entry->problem);
    }
    wisdom_free(&all);
    return status;
}

static fftgen_status make_user_folder(const fftgen_tool_options *options) {
    const char *named = named_file(options);
    text folder = {0};
    fftgen_status status = FFTGEN_OK;
    if (!(named && *named) && folder_of_user(FOLDER_DATA, &folder))
        status = folder.failed ? error_no_memory() : folder_make_private(text_string(&folder));
    text_free(&folder);
    return status;
}

/* With wisdom off this does nothing, unless a file is `required`. */
static fftgen_status update(const fftgen_tool_options *options, bool required,
                            wisdom_change *change, void *context) {
    TRY(make_user_folder(options));
    text path = {0};
    bool is_off = false;
    fftgen_status status = find_path(options, &path, &is_off);
    if (status == FFTGEN_OK && path.length > 0)
        status = wisdom_update(text_string(&path), change, context);
    else if (status == FFTGEN_OK && !is_off)
        status = error_set(FFTGEN_IO_ERROR, "there is no home for wisdom: set FFTGEN_WISDOM");
    else if (status == FFTGEN_OK && required)
        status = error_set(FFTGEN_INVALID, "wisdom is 'none', so there is no file to merge into");
    text_free(&path);
    return status;
}

fftgen_status wisdom_prepare(const job *tuned) {
    return update(&tuned->options, false, NULL, NULL);
}

typedef struct {
    const job *tuned;
    fftgen_wisdom_entry entry;
} recording;

/* An earlier entry whose schedule is not valid here could not be timed against the new one, so it
 * is kept, as a comment. */
static fftgen_status replace_entry(wisdom_file *file, void *context) {
    const recording *self = context;
    size_t rival = find_rival(file, &self->entry);
    if (rival == file->count)
        return wisdom_add_entry(file, &self->entry);
    text comment = {0};
    if (check_entry(self->tuned, &file->lines[rival].entry) != FFTGEN_OK)
        text_printf(&comment, "# stale: %s", file->lines[rival].line);
    wisdom_remove(file, rival);
    fftgen_status status = comment.failed ? error_no_memory() : FFTGEN_OK;
    if (status == FFTGEN_OK && comment.length > 0)
        status = wisdom_add_line(file, comment.data, comment.length);
    text_free(&comment);
    return status == FFTGEN_OK ? wisdom_add_entry(file, &self->entry) : status;
}

fftgen_status wisdom_record(const job *tuned, const char *schedule, double trips) {
    recording self = {.tuned = tuned};
    text key = {0};
    fftgen_status status = describe(tuned, &key, &self.entry);
    self.entry.schedule = schedule;
    self.entry.trips = trips;
    if (status == FFTGEN_OK)
        status = update(&tuned->options, false, replace_entry, &self);
    text_free(&key);
    return status;
}

fftgen_status fftgen_wisdom_list(const fftgen_tool_options *options,
                                 void (*visit)(void *context, const fftgen_wisdom_entry *entry),
                                 void *context) {
    fftgen_tool_options own;
    TRY(options_read(options, &own));
    if (!visit)
        return error_set(FFTGEN_INVALID, "there is no function to list wisdom to");
    wisdom_file all = {0};
    fftgen_status status = read_all(&own, true, &all);
    for (size_t i = 0; i < all.count && status == FFTGEN_OK; i++)
        if (all.lines[i].is_entry)
            visit(context, &all.lines[i].entry);
    wisdom_free(&all);
    return status;
}

typedef struct {
    wisdom_file from;
    size_t taken;
} merging;

/* Brings each problem's entries together, the fastest first. A line that was just added has no
 * number, and loses a tie. */
static int compare_for_merging(const void *left, const void *right) {
    const wisdom_line *a = left;
    const wisdom_line *b = right;
    if (!a->is_entry || !b->is_entry)
        return a->is_entry - b->is_entry;
    int order = strcmp(a->entry.problem, b->entry.problem);
    if (order == 0)
        order = (a->entry.trips > b->entry.trips) - (a->entry.trips < b->entry.trips);
    return order ? order : (a->number == 0) - (b->number == 0);
}

/* Whether a faster rival comes before this line. Two lines that the file had already both stay. */
static bool is_beaten(const wisdom_file *sorted, size_t index) {
    const wisdom_line *line = &sorted->lines[index];
    for (size_t i = index; i-- > 0;) {
        const wisdom_line *other = &sorted->lines[i];
        if (!other->is_entry || strcmp(other->entry.problem, line->entry.problem) != 0)
            break;
        if (are_rivals(&other->entry, &line->entry) && (!other->number || !line->number))
            return true;
    }
    return false;
}

static fftgen_status take_faster(wisdom_file *file, void *context) {
    merging *self = context;
    for (size_t i = 0; i < self->from.count; i++)
        if (self->from.lines[i].is_entry)
            TRY(wisdom_add_line(file, self->from.lines[i].line, self->from.lines[i].length));
    if (file->count > 0)
        qsort(file->lines, file->count, sizeof *file->lines, compare_for_merging);
    /* Backwards, since a removal disturbs only what follows it. */
    for (size_t i = file->count; i-- > 0 && file->lines[i].is_entry;) {
        if (is_beaten(file, i))
            wisdom_remove(file, i);
        else
            self->taken += file->lines[i].number == 0;
    }
    return FFTGEN_OK;
}

fftgen_status fftgen_wisdom_merge(const char *from, const fftgen_tool_options *options,
                                  size_t *taken) {
    fftgen_tool_options own;
    TRY(options_read(options, &own));
    if (!from)
        return error_set(FFTGEN_INVALID, "no wisdom file was given to merge");
    merging self = {0};
    fftgen_status status = wisdom_read(&self.from, from);
    warn_of_damage(&own, &self.from, from);
    if (status == FFTGEN_OK)
        status = update(&own, true, take_faster, &self);
    if (taken)
        *taken = status == FFTGEN_OK ? self.taken : 0;
    wisdom_free(&self.from);
    return status;
}
