/* The generator's face: from a problem and a device profile to schedules, programs and bundles.
 * Nothing here keeps state, so any number of threads may generate at once. */
#ifndef FFTGEN_GEN_GENERATE_H
#define FFTGEN_GEN_GENERATE_H

#include "format/bundle/bundle.h"
#include "gen/ir/ir.h"
#include "gen/model/traits.h"

typedef struct {
    const problem *problem;
    const fftgen_profile *profile;
    const char *schedule;         /* whole or partial; NULL leaves it all to the cost model */
    const char *templates;        /* a folder that overrides the built-in templates, or NULL */
    const fftgen_file *functions; /* sources by name, ending with a NULL name; or NULL */
    bool only_aligned; /* leaves out the variant for buffers that are not aligned to pairs */
} generate_request;

/* Adds the problem's kernels and tables to `bundle`. A second call for the same problem and target
 * adds variants behind the first's, for devices that cannot run those. */
fftgen_status generate_bundle(const generate_request *request, fftgen_bundle *bundle);

/* Builds the IR alone. With `aligned`, the program may ask in its `when` for buffers aligned
 * beyond one element. The caller frees it with generate_free. */
fftgen_status generate_program(const generate_request *request, bool aligned, ir_program **program);
void generate_free(ir_program *program);

/* Appends the whole schedule that the request comes to, in canonical form. */
fftgen_status generate_schedule(const generate_request *request, text *out);
/* Appends the schedule as a tree for people, or as one JSON object. `lender` is NULL, or the other
 * card whose wisdom the schedule is borrowed from. */
fftgen_status generate_explain(const generate_request *request, const char *lender, bool as_json,
                               text *out);

/* Appends the kernel `copy`, in blocks of `threads` threads that each move 16 bytes. It takes two
 * buffers, an offset in each and a count, all three in units of 16 bytes. */
void generate_copy_kernel(fftgen_target target, int threads, text *out);

typedef struct {
    char *schedule;
    double trips; /* the cost model's estimate */
    traits traits;
} candidate;

typedef struct {
    candidate *items;
    size_t count;
} candidate_list;

/* Up to `limit` distinct schedules worth timing. The first is the model's choice, and any prefix
 * of the list is a spread of the most promising ones. A request with a schedule gets that alone. */
fftgen_status generate_candidates(const generate_request *request, size_t limit,
                                  candidate_list *list);
/* The same from the short search behind the model's choice, whose estimates also count the time to
 * compile. It ignores the request's schedule. */
fftgen_status generate_shortlist(const generate_request *request, size_t limit,
                                 candidate_list *list);
/* The schedules one choice away from the request's, the most promising first. */
fftgen_status generate_neighbours(const generate_request *request, candidate_list *list);
/* Appends a valid schedule drawn from the whole space, good or bad. */
fftgen_status generate_random_schedule(const generate_request *request, uint64_t seed, text *out);
void candidate_list_free(candidate_list *list);

#endif
