/* The "planes" of a manifest's plan: formulas for the bytes that an item of the batch takes up. */
#ifndef FFTGEN_MANIFEST_PLANES_H
#define FFTGEN_MANIFEST_PLANES_H

#include "gen/manifest.h"

/* Adds a member to `planes` for each plane of `task`. */
fftgen_status manifest_put_planes(json_t *planes, const problem *task);

#endif
