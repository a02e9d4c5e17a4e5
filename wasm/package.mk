# Builds the npm package with Emscripten. `make npm-package` runs this in the build's folder npm/,
# and sets these:
#
#   srcdir, builddir, VERSION
#   THIRD_PARTY       the folder that has the sources of Lua and Jansson
#   LIBRARY_SOURCES   all of libfftgen; the linker drops what each does not
#   ENTRY_SOURCES     that of generator.wasm alone
#   COMMAND_SOURCES   that of the command alone

web = $(srcdir)/bindings/web
lua = $(THIRD_PARTY)/lua/src
jansson = $(THIRD_PARTY)/jansson/src

objects_of = $(patsubst %.c,objects/%.o,$(filter %.c,$(1)))
lua_parts = $(filter-out lua.c luac.c linit.c liolib.c loadlib.c loslib.c, \
	$(notdir $(wildcard $(lua)/*.c)))
# These drive devices, or start threads or programs.
left_out = $(subst $(srcdir)/,,$(wildcard $(srcdir)/runtime/*/*.c)) runtime/parallel.c bench/% \
	tune/% plan/load/outside.c
own_parts = $(filter-out $(left_out),$(LIBRARY_SOURCES))
library := $(call objects_of,$(own_parts) $(addprefix lua/src/,$(lua_parts)) \
	$(addprefix jansson/src/,$(notdir $(wildcard $(jansson)/*.c))))
entry := $(call objects_of,$(ENTRY_SOURCES))
command := $(call objects_of,$(COMMAND_SOURCES))
configuration = include/jansson_config.h include/jansson_private_config.h \
	include/lua5.4-deb-multiarch.h
vpath %.c $(srcdir) $(builddir) $(THIRD_PARTY)

# Lua's errors are long jumps, which this makes WebAssembly's own exceptions. The compiler is called
# directly, since emcc takes longer to start than most files take to compile.
jumps = -sSUPPORT_LONGJMP=wasm
compile := $(shell em-config LLVM_ROOT)/clang $(shell emcc $(jumps) --cflags) -std=c11 -O2 \
	-ffp-contract=off -D_XOPEN_SOURCE=700 -DHAVE_CONFIG_H -DPACKAGE_VERSION='"$(VERSION)"' \
	-Iinclude -I$(srcdir) -I$(srcdir)/include -I$(builddir) -I$(lua) -I$(jansson)
# Above -O1 emcc runs Binaryen, and conda-forge's is too old for its Emscripten.
link = emcc $(jumps) -O1 -g0 -Wl,--strip-all,--stack-first -sDEFAULT_TO_CXX=0 -sASSERTIONS=0 \
	-sSTACK_SIZE=4MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB

modules = fftgen.js generator.js measure.js

fftgen-$(VERSION).tgz: generator.wasm command/fftgen.js web_types.d.ts always
	rm -rf package
	mkdir -p package/command package/licences
	cd $(web) && cp -R $(modules) fftgen example playground $(CURDIR)/package
	cp generator.wasm package/fftgen
	cp command/fftgen.wasm package/command
	{ echo '#!/usr/bin/env node' && cat command/fftgen.js; } >package/command/fftgen.cjs
	sed 's/"version": ".*"/"version": "$(VERSION)"/' $(srcdir)/wasm/package.json >package/package.json
	cp $(srcdir)/LICENSE package
	cp $(srcdir)/docs/web.md package/README.md
	sed -n '/Copyright (C) 1994-.*PUC-Rio\.$$/,/DEALINGS IN THE SOFTWARE\|SOFTWARE OR THE USE/p' \
	    $(lua)/lua.h >package/licences/lua.txt
	cp $(jansson)/../LICENSE package/licences/jansson.txt
	root=$$(em-config EMSCRIPTEN_ROOT) && cp "$$root/LICENSE" package/licences/emscripten.txt && \
	    cp "$$root/system/lib/libc/musl/COPYRIGHT" package/licences/musl.txt
	cd package && tsc --allowJs --declaration --emitDeclarationOnly --noCheck --strictNullChecks \
	    --target esnext --lib esnext --module nodenext --stripInternal --outDir types ../web_types.d.ts $(modules)
	npm pack --silent --offline --no-update-notifier --cache cache ./package

# TypeScript 5 lacks WebGPU's types. Deno's linter checks the modules, and tsc only declares them.
web_types.d.ts:
	DENO_NO_UPDATE_CHECK=1 deno types >$@

generator.wasm: $(entry) $(library)
	@echo '  EMLINK   $@'
	@$(link) --no-entry -sEXPORTED_FUNCTIONS=_wasm_call,_malloc $^ -o $@

command/fftgen.js: $(command) $(library) $(srcdir)/wasm/node_system.js
	@echo '  EMLINK   $@'
	@mkdir -p $(@D)
	@$(link) -sENVIRONMENT=node -sNODERAWFS -sEXIT_RUNTIME --js-library $(filter %.js,$^) \
	    $(filter %.o,$^) -o $@

objects/%.o: %.c | $(configuration)
	@mkdir -p $(@D)
	@$(compile) -MMD -MP -c $< -o $@

include/jansson_config.h:
	@mkdir -p $(@D)
	@sed 's/@json_inline@/inline/; s/@json_have_long_long@/1/; s/@json_have_[a-z_]*@/0/' \
	    $(jansson)/jansson_config.h.in >$@

include/jansson_private_config.h:
	@mkdir -p $(@D)
	@printf '#define %s\n' 'HAVE_STDINT_H 1' 'INITIAL_HASHTABLE_ORDER 3' >$@

# Debian's luaconf.h takes the folder of Lua's modules from here. fftgen loads none.
include/lua5.4-deb-multiarch.h:
	@mkdir -p $(@D)
	@echo '#define DEB_HOST_MULTIARCH ""' >$@

.PHONY: always
.DELETE_ON_ERROR:
-include $(patsubst %.o,%.d,$(library) $(entry) $(command))
