/* Generates the job's bundle, which the cache then keeps for the plan, and reads its manifest. */
#include "plan/load/workspace.h"

#include "plan/load/load.h"
#include "runtime/plan.h"

/* As fftgen_plan_workspace_bytes does, it covers each variant that can run within the limit. */
static fftgen_status largest_workspace(const fftgen_plan *unloaded, int64_t batch, int64_t *bytes) {
    fftgen_status status = FFTGEN_UNSUPPORTED;
    for (size_t i = 0; i < unloaded->form.variant_count; i++) {
        int64_t values[VALUES] = {0};
        int64_t most = 0;
        int64_t needed = 0;
        if (rounds_size(unloaded, &unloaded->form.variants[i], values, batch, &most, &needed) ==
            FFTGEN_OK) {
            status = FFTGEN_OK;
            *bytes = greatest(*bytes, needed);
        }
    }
    return status;
}

static fftgen_status read_workspace(const job *self, fftgen_device *device,
                                    const fftgen_bundle *bundle, int64_t batch, int64_t *bytes) {
    fftgen_plan unloaded = {.device = device, .workspace_limit = self->options.workspace_limit};
    fftgen_status status = manifest_plan_read(bundle, 0, &unloaded.form);
    if (status == FFTGEN_OK)
        status = largest_workspace(&unloaded, batch, bytes);
    manifest_plan_free(&unloaded.form);
    return status;
}

fftgen_status job_workspace_bytes(const job *self, fftgen_device *device, int64_t batch,
                                  int64_t *bytes) {
    problem bound;
    int64_t count = batch == FFTGEN_PLANNED_BATCH ? self->problem.batch[0] : batch;
    TRY(problem_bind(&self->problem, count, NULL, 0, &bound));
    if (count == 0)
        return FFTGEN_OK;
    text storage = {0};
    const char *schedule = NULL;
    fftgen_bundle *bundle = NULL;
    fftgen_status status = FFTGEN_OK;
    if (!self->options.general)
        status = job_schedule(self, self->problem.batch[0], &storage, &schedule, NULL);
    if (status == FFTGEN_OK)
        status = job_bundle(self, device, schedule, &bundle);
    if (status == FFTGEN_OK)
        status = read_workspace(self, device, bundle, count, bytes);
    fftgen_bundle_close(bundle);
    text_free(&storage);
    return status;
}
