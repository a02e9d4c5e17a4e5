/* Writing a bundle, as a folder or as C. It is in libfftgen only. */
#ifndef FFTGEN_FORMAT_BUNDLE_WRITE_H
#define FFTGEN_FORMAT_BUNDLE_WRITE_H

#include "format/bundle/bundle.h"

/* Both writers make the folder and its parents, replace only what an earlier call wrote there, and
 * on failure leave it as it was. Whenever they are killed or the power fails, it holds one whole
 * bundle. They append the list of that earlier bundle's plans (format/files/marked.h) to
 * `replaced`, unless that is NULL. */
fftgen_status bundle_write(const fftgen_bundle *bundle, const char *folder, text *replaced);
/* Writes NAME.c and NAME.h, which offer `const fftgen_file NAME_files[]`. */
fftgen_status bundle_write_embedded(const fftgen_bundle *bundle, const char *name,
                                    const char *folder, text *replaced);

/* Appends the list of a manifest's plans. */
void manifest_list_plans(const json_t *manifest, text *plans);
/* Appends the text of manifest.json, with a "checksum" by which bundle_write notices an edit. It
 * refuses one that could not be opened again. */
fftgen_status manifest_print(const json_t *manifest, text *out);

#endif
