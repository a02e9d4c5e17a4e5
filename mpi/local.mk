## libfftgen-mpi uses libfftgen's public interface alone. The command and the tests link the same
## code, libdistributed, with the internal libraries.
if HAVE_MPI
noinst_LTLIBRARIES += libdistributed.la
libdistributed_la_SOURCES = mpi/agree.c mpi/agree.h mpi/aware.c mpi/boxes.c mpi/channel.c \
	mpi/channel.h mpi/device.c mpi/execute.c mpi/layout.c mpi/layout.h mpi/mover.c \
	mpi/mover.h mpi/operations.c mpi/parcel.c mpi/parcel.h mpi/step_work.c mpi/step_work.h mpi/piece.c \
	mpi/piece.h mpi/pipeline.c mpi/pipeline.h mpi/plan.c mpi/plan.h mpi/request.c mpi/request.h \
	mpi/route.c mpi/route.h mpi/storage.c mpi/storage.h mpi/timeline.c mpi/timeline.h \
	mpi/workspace.c mpi/cluster.c mpi/cluster.h mpi/predict.c mpi/timing.c mpi/timing.h
libdistributed_la_LIBADD = $(MPI_LIBS)
if HAVE_CUDA
libdistributed_la_SOURCES += mpi/mover_cuda.c
endif
if HAVE_OPENCL
libdistributed_la_SOURCES += mpi/mover_opencl.c
endif

lib_LTLIBRARIES += libfftgen-mpi.la
libfftgen_mpi_la_SOURCES = format/device/target.c runtime/library.c runtime/overlap.c
libfftgen_mpi_la_LIBADD = libdistributed.la libfftgen.la
libfftgen_mpi_la_LDFLAGS = $(library_flags)
include_HEADERS += include/fftgen-mpi.h
pkgconfig_DATA += mpi/fftgen-mpi.pc

bin_PROGRAMS += fftgen-mpi
fftgen_mpi_SOURCES = mpi/command/check.c $(shared_command_sources) mpi/command/command.h \
	mpi/command/main.c mpi/command/model.c mpi/command/run.c mpi/command/settings.c
fftgen_mpi_LDADD = libdistributed.la $(internal_libs)
endif
