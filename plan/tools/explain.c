/* Describing the kernels that a problem would get. */
#include "fftgen-tools.h"
#include "plan/tools/ahead.h"

fftgen_status fftgen_explain(const fftgen_device *device, fftgen_target target, const char *words,
                             fftgen_explain_form form, const fftgen_tool_options *options,
                             char **description) {
    if (!description)
        return error_set(FFTGEN_INVALID, "there is no place for the description");
    *description = NULL;
    job self;
    TRY(job_start_for(&self, device, target, words, options));
    text storage = {0};
    text out = {0};
    generate_request request = job_request(&self, NULL);
    const char *lender = NULL;
    fftgen_status status = schedule_ahead(&self, &storage, &request.schedule, &lender);
    if (status == FFTGEN_OK)
        status = form == FFTGEN_EXPLAIN_SCHEDULE
                     ? generate_schedule(&request, &out)
                     : generate_explain(&request, lender, form == FFTGEN_EXPLAIN_JSON, &out);
    if (status == FFTGEN_OK)
        status = text_take(&out, description);
    text_free(&out);
    text_free(&storage);
    return status;
}
