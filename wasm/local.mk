## The generator as WebAssembly, and the npm package that holds it. Nothing else needs Emscripten.

wasm_entry_sources = wasm/entry.c wasm/entry.h wasm/generate.c wasm/trial.c
wasm_command_sources = cli/without_devices.c wasm/node_locks.c
wasm_sources = $(wasm_entry_sources) $(wasm_command_sources) wasm/serial.c
EXTRA_DIST += $(wasm_sources) wasm/node_system.js wasm/package.json wasm/package.mk

if GENERATOR
wasm_embedded = $(nodist_libgen_la_SOURCES) builtin_wisdom.c
wasm_library_sources = $(wasm_embedded) $(libformat_la_SOURCES) $(libruntime_la_SOURCES) \
	$(libgen_la_SOURCES) $(libtools_la_SOURCES) wasm/serial.c

npm-package: $(wasm_embedded) builtin_function_list.h
	$(AM_V_at)for program in emcc tsc deno npm; do command -v $$program >/dev/null || \
	    { echo "$$program is missing: see docs/building.md" >&2; exit 1; }; done
	$(AM_V_at)$(srcdir)/build-aux/ports/sources.sh ports/sources
	$(AM_V_at)$(MKDIR_P) npm
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -C npm -f $(abs_srcdir)/wasm/package.mk \
	    srcdir=$(abs_srcdir) builddir=$(abs_builddir) VERSION=$(VERSION) \
	    THIRD_PARTY=$(abs_builddir)/ports/sources LIBRARY_SOURCES='$(wasm_library_sources)' \
	    ENTRY_SOURCES='$(wasm_entry_sources)' \
	    COMMAND_SOURCES='$(wasm_command_sources) $(deviceless_command_sources)'
endif

.PHONY: npm-package
