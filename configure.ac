AC_PREREQ([2.69])
AC_INIT([fftgen], [0.2.0])
AC_CONFIG_SRCDIR([include/fftgen.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static win32-dll])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_SUBST([enable_shared])
AC_ARG_VAR([T_LOG_COMPILER], [what runs the test programs of a cross build, such as QEMU])
AM_CONDITIONAL([CROSS], [test "$cross_compiling" = yes])

dnl current:revision:age, by libtool's rules.
AC_SUBST([LIBRARY_VERSION], [1:0:1])

dnl The runtime does no arithmetic on data, and ships inside other programs: it is built for size.
AS_CASE([" $CFLAGS "], [*" -O2 "*], [RUNTIME_CFLAGS=-Os])
AC_SUBST([RUNTIME_CFLAGS])

AC_SEARCH_LIBS([fmal], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])

FFTGEN_GENERATOR
FFTGEN_CUDA
FFTGEN_HIP
FFTGEN_OPENCL
FFTGEN_WEBGPU
FFTGEN_MPI
FFTGEN_PYTHON
FFTGEN_VKFFT
FFTGEN_FFTW

AC_CONFIG_FILES([Makefile fftgen-rt.pc fftgen.pc fftgen-config.cmake fftgen-config-version.cmake
    mpi/fftgen-mpi.pc])
AC_OUTPUT

cat >config.summary <<EOF

fftgen $PACKAGE_VERSION is set up with
  generator        $summary_generator
  CUDA back end    $summary_cuda
  HIP back end     $summary_hip
  OpenCL back end  $summary_opencl
  WebGPU back end  $summary_webgpu
  MPI              $summary_mpi
  Python package   $summary_python
  VkFFT (a peer)   $summary_vkfft
  FFTW (tests)     $summary_fftw

EOF
cat config.summary >&AS_MESSAGE_FD
