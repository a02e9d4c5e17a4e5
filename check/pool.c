/* Device buffers that are kept from one problem to the next, and quick ways to fill them. */
#include "check/pool.h"

#include "runtime/backend.h"

#include <stdlib.h>
#include <string.h>

#define TILE_BYTES (INT64_C(4) << 20)
#define COPY_ALIGNMENT 4

fftgen_status pool_reserve(buffer_pool *self, int slot, int64_t bytes, bool *replaced) {
    fftgen_buffer *buffer = &self->slots[slot];
    if (buffer->handle && buffer->bytes >= bytes)
        return FFTGEN_OK;
    fftgen_buffer_destroy(self->device, *buffer);
    *buffer = (fftgen_buffer){0};
    *replaced = true;
    /* Some room to spare saves allocating again for each slightly larger problem of a list. */
    int64_t needed = (bytes + 255) / 256 * 256;
    int64_t roomy = needed + needed / 16 / 256 * 256;
    fftgen_buffer made = {0};
    if (fftgen_buffer_create(self->device, roomy, &made) != FFTGEN_OK) {
        roomy = needed;
        TRY(fftgen_buffer_create(self->device, roomy, &made));
    }
    *buffer = (fftgen_buffer){made.handle, 0, roomy};
    return FFTGEN_OK;
}

/* Where the back end can copy, the tile crosses the bus once. */
static fftgen_status spread(buffer_pool *self, fftgen_buffer to, int64_t bytes, const void *tile,
                            int64_t tile_bytes) {
    fftgen_device *device = self->device;
    int64_t done = 0;
    if (device->backend->copy && bytes >= 3 * tile_bytes && to.offset % COPY_ALIGNMENT == 0 &&
        tile_bytes % COPY_ALIGNMENT == 0) {
        bool replaced = false;
        TRY(pool_reserve(self, SLOT_STAGING, tile_bytes, &replaced));
        fftgen_buffer staging = self->slots[SLOT_STAGING];
        TRY(fftgen_buffer_write(device, staging, tile, tile_bytes));
        for (; done + tile_bytes <= bytes; done += tile_bytes)
            TRY(device->backend->copy(device, buffer_at(to, done), staging, tile_bytes));
        TRY(fftgen_device_wait(device));
    }
    for (; done < bytes; done += tile_bytes) {
        int64_t count = bytes - done < tile_bytes ? bytes - done : tile_bytes;
        TRY(fftgen_buffer_write(device, buffer_at(to, done), tile, count));
    }
    return FFTGEN_OK;
}

fftgen_status pool_tile(buffer_pool *self, fftgen_buffer to, int64_t bytes, const void *pattern,
                        int64_t pattern_bytes) {
    if (bytes <= pattern_bytes || pattern_bytes >= TILE_BYTES)
        return spread(self, to, bytes, pattern, pattern_bytes);
    int64_t repeats = (bytes < TILE_BYTES ? bytes : TILE_BYTES) / pattern_bytes;
    int64_t tile_bytes = (repeats / COPY_ALIGNMENT + 1) * COPY_ALIGNMENT * pattern_bytes;
    char *tile = malloc((size_t)tile_bytes);
    if (!tile)
        return error_no_memory();
    memcpy(tile, pattern, (size_t)pattern_bytes);
    for (int64_t done = pattern_bytes; done < tile_bytes; done *= 2)
        memcpy(tile + done, tile, (size_t)(done < tile_bytes - done ? done : tile_bytes - done));
    fftgen_status status = spread(self, to, bytes, tile, tile_bytes);
    free(tile);
    return status;
}

void pool_free(buffer_pool *self) {
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        fftgen_buffer_destroy(self->device, self->slots[slot]);
        self->slots[slot] = (fftgen_buffer){0};
    }
}
