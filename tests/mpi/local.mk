if HAVE_MPI
tap_programs += tests/mpi/routes.t
tests_mpi_routes_t_SOURCES = tests/mpi/routes.c tests/mpi/grid.c tests/mpi/grid.h \
	tests/mpi/rehearsal.c tests/mpi/rehearsal.h
tests_mpi_routes_t_LDADD = libdistributed.la $(LDADD)
tap_helpers += tests/mpi/ranks
tests_mpi_ranks_SOURCES = tests/mpi/faults.c tests/mpi/grid.c tests/mpi/ranks.c tests/mpi/ranks.h \
	tests/mpi/transforms.c
tests_mpi_ranks_LDADD = libdistributed.la $(LDADD)
tests_mpi_ranks_LDFLAGS = -Wl,--wrap=fftgen_buffer_create -Wl,--wrap=mpi_reaches_cuda
tap_helpers += tests/mpi/public
tests_mpi_public_SOURCES = $(fftgen_mpi_SOURCES)
tests_mpi_public_LDADD = libfftgen-mpi.la libfftgen.la $(JANSSON_LIBS) $(MPI_LIBS)
tap_helpers += tests/mpi/garbled examples/poisson_mpi
tests_mpi_garbled_SOURCES = tests/mpi/garble.c $(fftgen_mpi_SOURCES)
tests_mpi_garbled_LDADD = $(fftgen_mpi_LDADD)
examples_poisson_mpi_LDADD = libfftgen-mpi.la libfftgen.la $(MPI_LIBS) -lm
endif

if GENERATOR
tap_scripts += tests/mpi/mpi.sh tests/mpi/python.sh
tap_data += tests/support/mpi.sh tests/mpi/from_python.py docs/mpi.md
endif
