/* fftgen bench */
#include "cli/commands.h"
#include "cli/commands/survey.h"
#include "format/support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const peer_names[] = {"cufft", "vkfft"};
enum { PEERS = COUNT_OF(peer_names) };

/* One row's trips; 0 for what was not measured, or was wrong. */
typedef struct {
    double ours;
    double peers[PEERS];
} figures;

typedef struct {
    survey survey;
    figures *rows;
} benchmark;

static fftgen_status add_members(const fftgen_report *report, json_t *object) {
    TRY(survey_extend(object,
                      json_pack("{so so so so so s{} s{}}", "trips", output_number(report->trips),
                                "copies", output_number(report->copies), "seconds",
                                output_number(report->seconds), "copy_seconds",
                                output_number(report->copy_seconds), "plan_seconds",
                                output_number(report->plan_seconds), "peers", "peer_errors")));
    for (size_t i = 0; i < report->peer_count; i++) {
        const fftgen_peer *peer = report->peers[i];
        TRY(survey_extend(json_object_get(object, "peers"),
                          json_pack("{so}", peer->name, output_number(peer->trips))));
        TRY(survey_extend(json_object_get(object, "peer_errors"),
                          json_pack("{so}", peer->name, output_number(peer->error))));
    }
    return FFTGEN_OK;
}

static fftgen_status show(void *context, const fftgen_report *report, json_t *object) {
    if (object)
        return add_members(report, object);
    benchmark *self = context;
    const survey *run = &self->survey;
    figures *row = &self->rows[run->row - run->list.rows];
    row->ours = report->ok ? report->trips : 0;
    for (size_t i = 0; i < report->peer_count; i++) {
        for (int peer = 0; peer < PEERS; peer++) {
            if (strcmp(report->peers[i]->name, peer_names[peer]) == 0)
                row->peers[peer] = report->peers[i]->trips;
        }
    }
    if (run->shown == 0)
        printf("%-*s %9s %9s %7s %7s %7s %7s %9s  %s\n", run->width, "problem", "batch", "ms",
               "trips", peer_names[0], peer_names[1], "copies", "error", "schedule");
    printf("%-*s %9" PRId64 " %9.4f", run->width, run->row->canonical, report->batch,
           1e3 * report->seconds);
    print_figure(report->trips);
    for (int peer = 0; peer < PEERS; peer++)
        print_figure(row->peers[peer]);
    print_figure(report->copies);
    printf(" %9.2e  %s%s\n", report->error, report->ok ? "" : "WRONG  ", report->schedule);
    return FFTGEN_OK;
}

/* A peer's mean is shown only if it covers the same rows as ours. A NULL `class_name` means every
 * class. */
static void print_means(const benchmark *self, const char *class_name) {
    const problem_list *list = &self->survey.list;
    mean ours = {0};
    mean peers[PEERS] = {{0}};
    size_t listed = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (class_name && strcmp(list->rows[i].class_name, class_name) != 0)
            continue;
        listed++;
        mean_add(&ours, self->rows[i].ours);
        for (int peer = 0; self->rows[i].ours > 0 && peer < PEERS; peer++)
            mean_add(&peers[peer], self->rows[i].peers[peer]);
    }
    printf("%-16s %4zu of %-4zu", class_name ? class_name : "all", ours.count, listed);
    print_figure(mean_value(ours));
    for (int peer = 0; peer < PEERS; peer++)
        print_figure(peers[peer].count == ours.count ? mean_value(peers[peer]) : 0);
    putchar('\n');
}

static void print_summary(const benchmark *self) {
    const list_row *rows = self->survey.list.rows;
    printf("\n%-16s %-12s %7s %7s %7s\n", "geometric mean", "  problems", "trips", peer_names[0],
           peer_names[1]);
    for (size_t i = 0; i < self->survey.list.count; i++) {
        size_t first = 0;
        while (strcmp(rows[first].class_name, rows[i].class_name) != 0)
            first++;
        if (first == i && *rows[i].class_name)
            print_means(self, rows[i].class_name);
    }
    print_means(self, NULL);
}

static fftgen_status bench(benchmark *self) {
    self->rows = calloc(self->survey.list.count, sizeof *self->rows);
    if (!self->rows)
        return error_no_memory();
    TRY(survey_run(&self->survey, fftgen_bench, show, self));
    if (list_is_plural(&self->survey.list) && self->survey.shown > 0 && !self->survey.as_json)
        print_summary(self);
    return survey_verdict(&self->survey);
}

fftgen_status command_bench(const arguments *given) {
    benchmark self = {.rows = NULL};
    fftgen_status status = survey_open(&self.survey, given);
    if (status == FFTGEN_OK)
        status = bench(&self);
    free(self.rows);
    survey_close(&self.survey);
    return status;
}
