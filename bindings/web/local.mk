webdir = $(pkgdatadir)/web
dist_web_DATA = bindings/web/fftgen.js
EXTRA_DIST += bindings/web/deno.json bindings/web/flags.d.ts

web_example = bindings/web/example/filter.js bindings/web/example/index.html \
	bindings/web/example/main.js bindings/web/example/problems.txt bindings/web/example/scene.js
tap_data += bindings/web/fftgen.js $(web_example) bindings/web/test docs/web.md

if GENERATOR
tap_scripts += tests/web.sh
endif
