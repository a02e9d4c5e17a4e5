/* Requests to the generator, made from text. */
#include "tests/support/request.h"

#include "format/device/profile.h"
#include "tests/support/tap.h"

generate_request *request_make(test_request *self, const char *words, const char *arch,
                               const char *schedule) {
    fftgen_status status = FFTGEN_UNSUPPORTED;
    for (int target = FFTGEN_CUDA; status && target < TARGET_COUNT; target++)
        status = profile_find(arch, (fftgen_target)target, &self->profile);
    if (status || problem_parse(words, &self->problem))
        tap_bail("%s on %s: %s", words, arch, fftgen_error());
    self->request = (generate_request){
        .problem = &self->problem, .profile = &self->profile, .schedule = schedule};
    return &self->request;
}
