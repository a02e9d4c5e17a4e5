## These need the npm package, and so are not among the TESTS of `make check`.
npm_tests = tests/wasm/browser.sh tests/wasm/package.sh
EXTRA_DIST += tests/wasm/constants.lua tests/wasm/library.js tests/wasm/problems.txt \
	tests/wasm/typed.ts

if GENERATOR
check-npm: npm-package fftgen$(EXEEXT)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= TESTS='$(npm_tests)'
endif

.PHONY: check-npm
