## The tests lie in folders named for what they test, and each folder lists its own. The rest:
##
##   devices/   transforms on each real device
##   docs/      the manual's commands, code and examples
##   fuzz/      the fuzzers' targets
##   general/   the general kernels, from their planning to each device
##   install/   installing, and quickstart
##   ports/     the builds for other systems
##   releases/  files that earlier releases stored
##   support/   code that tests share, with the interpreter and the mock drivers

## The folders with the longest tests come first, so that a parallel run ends with short ones.
include tests/support/local.mk
include tests/bindings/local.mk
include tests/docs/local.mk
include tests/mpi/local.mk
include tests/cli/local.mk
include tests/devices/local.mk
include tests/general/local.mk
include tests/gen/local.mk
include tests/templates/local.mk
include tests/runtime/local.mk
include tests/tune/local.mk
include tests/cufft/local.mk
include tests/install/local.mk
include tests/plan/local.mk
include tests/bench/local.mk
include tests/check/local.mk
include tests/format/local.mk
include tests/interpreter/local.mk
include tests/fuzz/local.mk
include tests/ports/local.mk
include tests/wasm/local.mk

check-sanitized:
	$(SHELL) $(srcdir)/build-aux/sanitize.sh $(TESTS)
EXTRA_DIST += build-aux/sanitize.sh tests/leaks.txt
