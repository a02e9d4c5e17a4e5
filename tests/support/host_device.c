/* Transfers are plain copies. */
#include "tests/support/host_device.h"

#include <stdlib.h>
#include <string.h>

static char *start_of(fftgen_buffer buffer) {
    return (char *)buffer.handle + buffer.offset;
}

void host_device_close(fftgen_device *device) {
    free(device);
}

fftgen_status host_device_wait(fftgen_device *device) {
    (void)device;
    return FFTGEN_OK;
}

fftgen_status host_device_write(fftgen_device *device, fftgen_buffer to, const void *from,
                                int64_t bytes) {
    (void)device;
    memcpy(start_of(to), from, (size_t)bytes);
    return FFTGEN_OK;
}

fftgen_status host_device_read(fftgen_device *device, fftgen_buffer from, void *to, int64_t bytes) {
    (void)device;
    memcpy(to, start_of(from), (size_t)bytes);
    return FFTGEN_OK;
}

fftgen_status host_device_clear(fftgen_device *device, void *stream, fftgen_buffer buffer,
                                int64_t bytes) {
    (void)device;
    (void)stream;
    memset(start_of(buffer), 0, (size_t)bytes);
    return FFTGEN_OK;
}
