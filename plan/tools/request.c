#include "plan/tools/request.h"

#include "format/device/profile_list.h"

fftgen_status emit_request_check(const fftgen_emit_request *emit) {
    if (!emit->problems || emit->problem_count == 0)
        return error_set(FFTGEN_INVALID, "no problem was given");
    if (!emit->folder || !*emit->folder)
        return error_set(FFTGEN_INVALID, "no folder was given");
    if (!emit->device && (emit->targets == 0 || emit->targets >> TARGET_COUNT))
        return error_set(FFTGEN_INVALID,
                         "name a device, or targets among cuda, opencl, wgsl and hip");
    return FFTGEN_OK;
}

fftgen_status targets_of_arch(const char *arch, uint32_t wanted, uint32_t *described) {
    *described = 0;
    for (int target = 0; target < TARGET_COUNT; target++) {
        if (!(wanted & FFTGEN_TARGET_BIT(target)))
            continue;
        profile_list profiles;
        fftgen_status status = profile_list_find(arch, (fftgen_target)target, &profiles);
        if (status == FFTGEN_OK)
            *described |= FFTGEN_TARGET_BIT(target);
        else if (status != FFTGEN_UNSUPPORTED)
            return status;
    }
    return *described ? FFTGEN_OK : FFTGEN_UNSUPPORTED;
}

fftgen_tool_options options_of_target(const fftgen_tool_options *options, uint32_t described,
                                      fftgen_target target) {
    fftgen_tool_options own = *options;
    if (!(described & FFTGEN_TARGET_BIT(target)))
        own.arch = NULL;
    return own;
}
