/* Finding a device's mover, and its lifetime. */
#include "mpi/mover.h"

#include <stdlib.h>

fftgen_status mover_find(const fftgen_device *device, const mover_api **api) {
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    TRY(fftgen_device_profile(device, &profile));
    *api = NULL;
#ifdef HAVE_CUDA
    *api = profile.target == FFTGEN_CUDA ? &cuda_mover : *api;
#endif
#ifdef HAVE_OPENCL
    *api = profile.target == FFTGEN_OPENCL ? &opencl_mover : *api;
#endif
    if (!*api)
        return error_set(FFTGEN_UNSUPPORTED, "a distributed transform needs CUDA or OpenCL, not %s",
                         profile.id);
    return FFTGEN_OK;
}

fftgen_status mover_open(const mover_api *api, fftgen_device *device, mover **self) {
    *self = NULL;
    if (!api)
        TRY(mover_find(device, &api));
    TRY(library_load(api->driver));
    *self = calloc(1, api->bytes);
    if (!*self)
        return error_no_memory();
    (*self)->api = api;
    return api->open(*self, device);
}

void mover_close(mover *self) {
    if (self)
        self->api->close(self);
    free(self);
}
