## These build the project again, and fetch what that needs, so `make check` leaves them out.
port_tests = tests/ports/wheel.sh tests/ports/arm.sh tests/ports/windows.sh

check-ports:
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= TESTS='$(port_tests)'

EXTRA_PROGRAMS += tests/ports/mocked_launcher
tests_ports_mocked_launcher_SOURCES = tests/ports/launcher.c $(mock_sources)
tests_ports_mocked_launcher_CPPFLAGS = $(AM_CPPFLAGS) -DMOCKED
tests_ports_mocked_launcher_LDFLAGS = $(mock_flags)
tests_ports_mocked_launcher_LDADD = libruntime.la

EXTRA_DIST += build-aux/ports
.PHONY: check-ports
