webdir = $(pkgdatadir)/web
dist_web_DATA = bindings/web/fftgen.js bindings/web/generator.js
webpartsdir = $(webdir)/fftgen
dist_webparts_DATA = bindings/web/fftgen/arrays.js bindings/web/fftgen/bundle.js \
	bindings/web/fftgen/formula.js bindings/web/fftgen/overlap.js bindings/web/fftgen/plan.js \
	bindings/web/fftgen/problem_shape.js bindings/web/fftgen/rounds.js bindings/web/fftgen/shape.js \
	bindings/web/fftgen/staging.js bindings/web/fftgen/support.js bindings/web/fftgen/typed.js \
	bindings/web/fftgen/generated.js bindings/web/fftgen/wasm.js
tap_data += $(dist_web_DATA) $(dist_webparts_DATA) bindings/web/test docs/web.md

## Only the npm package has generator.wasm, without which these are of no use.
EXTRA_DIST += bindings/web/deno.json bindings/web/flags.d.ts bindings/web/measure.js \
	bindings/web/example bindings/web/playground
