## These build the project again, and fetch what that needs, so `make check` leaves them out.
port_tests = tests/ports/wheel.sh

check-ports:
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= TESTS='$(port_tests)'

EXTRA_DIST += build-aux/ports
.PHONY: check-ports
