/* What the WebAssembly module offers to bindings/web/fftgen/wasm.js. The host calls `wasm_call`
 * with one JSON object, and gets another. An instance of the module serves one job and is then
 * dropped, so whatever an answer points to stays valid, and nothing is freed. */
#ifndef FFTGEN_WASM_ENTRY_H
#define FFTGEN_WASM_ENTRY_H

#include "fftgen-tools.h"
#include "format/files/json.h"
#include "gen/manifest_planes.h"

/* The request's "action" names one of the functions below. The answer has a "status", the
 * "warnings", and a "failure" or else what the action adds. It is NULL if memory ran out. */
const char *wasm_call(const char *request);

/* `options` has the request's "arch", "schedule" and "functions". */
typedef fftgen_status wasm_action(const json_t *request, const fftgen_tool_options *options,
                                  json_t *answer);

/* From "problems", "targets" and "portable" to the bundle's "files", each a region. */
wasm_action wasm_emit;
/* From one of "problems" and of "targets" to its "description". */
wasm_action wasm_explain;
/* Makes random input for the first of "problems", with the numbers in "extras". It answers with a
 * "batch", all the "extras", and the regions of the planes "in" and "out". */
wasm_action wasm_start_trial;
/* Once the host has filled in "out", answers with the "error" and the "bound" of the trials so far,
 * and whether it "wants_more" of them. */
wasm_action wasm_judge_trial;

/* Bytes of the module's memory, as {"at", "bytes"}. */
json_t *wasm_region(const void *data, size_t bytes);
/* Entry `index` of one of the request's lists of strings, or NULL. */
const char *wasm_listed(const json_t *request, const char *key, size_t index);

#endif
