/* Reads what measure.c prints. */
#include "bench/calibration/fit.h"

#include "format/device/profile.h"
#include "format/files/file.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    fftgen_profile profile;
    double copy_rate;
} card;

static fftgen_status read_timing(json_t *entry, double copy_time, measurement *into) {
    const char *words = NULL;
    double time = 0;
    int registers = 0;
    int spill_bytes = 0;
    if (json_unpack(entry, "[s F i i]", &words, &time, &registers, &spill_bytes) != 0 || time <= 0)
        return error_set(FFTGEN_BAD_FILE, "a schedule is not [text, time, registers, spills]");
    if (into->count == MOST_SCHEDULES)
        return error_set(FFTGEN_BAD_FILE, "a problem has over %d schedules", MOST_SCHEDULES);
    timing *each = calloc(1, sizeof *each);
    if (!each)
        return error_no_memory();
    into->timings[into->count++] = each;
    each->trips = time / copy_time;
    each->spill_bytes = spill_bytes;
    into->fastest = fmin(into->fastest, each->trips);
    TRY(schedule_parse(words, &each->plan));
    return workload_of(&into->where, &each->plan, &each->work);
}

static fftgen_status read_card(json_t *line, card *self) {
    TRY(profile_from_json(json_object_get(line, "device"), &self->profile));
    self->copy_rate = json_number_value(json_object_get(line, "copy_rate"));
    if (self->profile.architecture == 0)
        return error_set(FFTGEN_BAD_FILE, "the constants are fitted to CUDA devices only");
    return self->copy_rate > 0 ? FFTGEN_OK : error_set(FFTGEN_BAD_FILE, "it has no copy_rate");
}

static fftgen_status read_problem(json_t *line, const card *measured, const cost_model *model,
                                  measurement **list) {
    const char *words = NULL;
    json_t *schedules = NULL;
    if (json_unpack(line, "{ss so}", "problem", &words, "schedules", &schedules) != 0 ||
        json_array_size(schedules) == 0)
        return error_set(FFTGEN_BAD_FILE, "a line needs a problem and schedules");
    measurement *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory();
    made->next = *list;
    made->fastest = INFINITY;
    *list = made;
    TRY(problem_parse(words, &made->task));
    made->task.has_batch = true; /* canonical text leaves out a batch of 1 */
    setting_of(&made->task, (int64_t[2][PROBLEM_DIMS]){{0}}, &measured->profile, &made->where);
    made->where.model = model;
    double copy_time =
        copy_cycles(&made->where) * (double)made->where.device.memory_rate / measured->copy_rate;
    for (size_t i = 0; i < json_array_size(schedules); i++)
        TRY(read_timing(json_array_get(schedules, i), copy_time, made));
    return FFTGEN_OK;
}

static fftgen_status read_lines(const text *file, const cost_model *model, measurement **list) {
    card measured = {FFTGEN_PROFILE_INIT, 0};
    for (size_t at = 0; at + 1 < file->length;) {
        json_error_t where;
        json_t *line =
            json_loadb(file->data + at, file->length - at, JSON_DISABLE_EOF_CHECK, &where);
        if (!line)
            return error_set(FFTGEN_BAD_FILE, "%s", where.text);
        fftgen_status status =
            at == 0 ? read_card(line, &measured) : read_problem(line, &measured, model, list);
        json_decref(line);
        TRY(status);
        at += (size_t)where.position;
    }
    return FFTGEN_OK;
}

fftgen_status data_read(const char *path, const cost_model *model, measurement **list) {
    text file = {0};
    fftgen_status status = file_read(path, &file);
    if (status == FFTGEN_OK && read_lines(&file, model, list) != FFTGEN_OK)
        status = error_set(FFTGEN_BAD_FILE, "%s: %s", path, fftgen_error());
    text_free(&file);
    return status;
}

void data_free(measurement *list) {
    while (list) {
        measurement *next = list->next;
        for (int i = 0; i < list->count; i++)
            free(list->timings[i]);
        free(list);
        list = next;
    }
}
