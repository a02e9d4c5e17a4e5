/* The problem that `fftgen run` solves with a bundle. Each of the bundle's problems is an *offer*.
 *
 * A norm that the user did not name plays no part in the choice between transforms, so that a
 * bundle with a forward and an inverse plan never runs one of them unasked. */
#include "cli/run/infer.h"

#include "format/support/error.h"

#include <string.h>

typedef struct {
    const char *text; /* the bundle's; NULL while there is no offer */
    fitting fitted;
    char transform[FFTGEN_PROBLEM_BYTES]; /* its key, without its norm */
    int suitability;                      /* to the input's type: 0, 1 or 2 */
    bool scales_as_wanted;
} offer;

static fftgen_status print_transform(const word_set *words, char key[FFTGEN_PROBLEM_BYTES]) {
    word_set unscaled = *words;
    char problem_text[FFTGEN_PROBLEM_BYTES];
    word_set_put(&unscaled, "norm", NULL);
    TRY(word_set_print(&unscaled, problem_text));
    return fftgen_problem_print(problem_text, NULL, FFTGEN_PROBLEM_KEY, key, FFTGEN_PROBLEM_BYTES);
}

/* Makes `wanted` the user's words, with some gaps filled from the offer. If the user gave only
 * flags, the offer supplies any word but the norm. If they gave a problem's text, it supplies only
 * the shape and the precision. */
static void combine_words(const run_request *asked, const word_set *offered, word_set *wanted) {
    const char *name;
    for (size_t i = 0; (name = fftgen_problem_word(i, NULL)); i++) {
        bool is_implied = strcmp(name, "n") == 0 || strcmp(name, "precision") == 0 ||
                          (!asked->has_text && strcmp(name, "norm") != 0);
        const char *said = word_set_get(&asked->words, name);
        word_set_put(wanted, name, !said && is_implied ? word_set_get(offered, name) : said);
    }
    infer_norm(wanted);
}

static int suitability(number_type file, const fftgen_layout *in) {
    const char *stored = number_type_name(file);
    return (file.is_complex == (bool)in->is_complex) + (stored && strcmp(stored, in->type) == 0);
}

static fftgen_status try_offer(const run_request *asked, const char *offered_text, offer *self) {
    word_set offered;
    word_set wanted = {0};
    char wanted_transform[FFTGEN_PROBLEM_BYTES];
    TRY(word_set_parse(offered_text, &offered));
    combine_words(asked, &offered, &wanted);
    TRY(print_transform(&offered, self->transform));
    TRY(print_transform(&wanted, wanted_transform));
    if (strcmp(self->transform, wanted_transform) != 0)
        return error_set(FFTGEN_UNSUPPORTED, "it is not the problem that was asked for");

    task as_wanted;
    TRY(task_from_words(&wanted, &as_wanted));
    word_set_put(&wanted, "norm", word_set_get(&offered, "norm"));
    fit_manner manner = word_set_get(&offered, "in-strides") ? FIT_STRIDES : FIT_EXACTLY;
    TRY(fit_problem(asked, &wanted, manner, &self->fitted));
    self->scales_as_wanted = self->fitted.task.info.scale == as_wanted.info.scale;
    if (!self->scales_as_wanted && word_set_get(&asked->words, "norm"))
        return error_set(FFTGEN_UNSUPPORTED, "its norm is %s", self->fitted.task.info.norm);
    self->suitability = suitability(asked->input.type, &self->fitted.task.in);
    self->text = offered_text;
    return FFTGEN_OK;
}

/* `rival` is another transform that suits the input as well as the best does, or NULL. */
static void weigh(const offer *next, offer *best, const char **rival) {
    if (!best->text || next->suitability > best->suitability) {
        *best = *next;
        *rival = NULL;
    } else if (next->suitability < best->suitability) {
        return;
    } else if (strcmp(next->transform, best->transform) != 0) {
        *rival = next->text;
    } else if (next->scales_as_wanted && !best->scales_as_wanted) {
        *best = *next;
    }
}

/* The latest error is that of the last offer that was tried. */
static fftgen_status refuse_all(size_t tried, fftgen_target target) {
    if (tried == 0)
        return error_set(FFTGEN_UNSUPPORTED, "the bundle holds nothing for %s",
                         fftgen_target_name(target));
    if (tried == 1)
        return error_set(FFTGEN_UNSUPPORTED, "the bundle holds only %s", fftgen_error());
    return error_set(FFTGEN_UNSUPPORTED,
                     "none of the bundle's %zu problems for %s fits the arguments and the input",
                     tried, fftgen_target_name(target));
}

fftgen_status infer_from_bundle(const run_request *asked, const fftgen_bundle *bundle,
                                fftgen_target target, fitting *self) {
    offer best = {.text = NULL};
    const char *rival = NULL;
    size_t tried = 0;
    for (size_t i = 0; i < fftgen_bundle_count(bundle); i++) {
        fftgen_target its = target;
        const char *offered_text = fftgen_bundle_problem(bundle, i, &its);
        if (its != target)
            continue;
        tried++;
        offer next;
        if (try_offer(asked, offered_text, &next) == FFTGEN_OK)
            weigh(&next, &best, &rival);
        else
            error_record("'%s': %s", offered_text, fftgen_error());
    }
    if (!best.text)
        return refuse_all(tried, target);
    if (rival)
        return error_set(FFTGEN_INVALID, "the bundle's '%s' and '%s' both fit: name one in quotes",
                         best.text, rival);
    if (!best.scales_as_wanted)
        return error_set(FFTGEN_INVALID,
                         "the bundle's '%s' does not scale as NumPy does: give --norm %s to run it "
                         "as it is, or emit it with norm=backward",
                         best.text, best.fitted.task.info.norm);
    *self = best.fitted;
    return FFTGEN_OK;
}
