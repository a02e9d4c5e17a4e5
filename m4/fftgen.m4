dnl The optional parts of the build. Each macro sets a define, an Automake conditional of the same
dnl name, and a line of configure's summary.

dnl FFTGEN_CONCLUDE(part, DEFINE, asked, hint): follows a search that set $have_PART. A part that
dnl was asked for by name and is missing stops configure.
AC_DEFUN([FFTGEN_CONCLUDE], [
AS_IF([test "$have_$1" = yes], [AC_DEFINE([$2], [1]) summary_$1=yes],
      [test "$3" = no], [summary_$1="no (turned off)"],
      [test "$3" = check], [summary_$1="no ($4)"],
      [AC_MSG_ERROR([$1 is missing: $4])])
AM_CONDITIONAL([$2], [test "$have_$1" = yes])
])

AC_DEFUN([FFTGEN_GENERATOR], [
AC_ARG_ENABLE([generator],
    [AS_HELP_STRING([--disable-generator], [build libfftgen-rt alone, without Lua])],
    [], [enable_generator=yes])
have_generator=no
AS_IF([test "$enable_generator" != no], [
    for LUA_MODULE in lua5.4 lua-5.4 lua54 lua; do
        PKG_CHECK_EXISTS([$LUA_MODULE >= 5.4 $LUA_MODULE < 5.5], [have_generator=yes; break])
    done])
AS_IF([test "$have_generator" = yes], [PKG_CHECK_MODULES([LUA], [$LUA_MODULE])])
AC_SUBST([LUA_MODULE])
AC_SUBST([have_generator])
FFTGEN_CONCLUDE([generator], [GENERATOR], [$enable_generator],
    [it needs Lua 5.4; --disable-generator builds the runtime alone])
])

dnl The libraries load every device API at run time, trying PART_LIBDIR last. PART_LIBS is for the
dnl tests and examples that call an API themselves.

AC_DEFUN([FFTGEN_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=PREFIX@:>@], [the CUDA toolkit @<:@default: search@:>@])],
    [], [with_cuda=check])
AS_CASE([$with_cuda],
    [no], [fftgen_places=],
    [yes|check], [fftgen_places="$CUDA_HOME $CUDA_PATH /usr/local/cuda /opt/cuda /usr"],
    [fftgen_places=$with_cuda])
AC_MSG_CHECKING([for the CUDA headers])
have_cuda=no
for fftgen_place in $fftgen_places; do
    for fftgen_root in "$fftgen_place" "$fftgen_place"/targets/*; do
        AS_IF([test -f "$fftgen_root/include/cuda.h" && test -f "$fftgen_root/include/nvrtc.h"],
              [have_cuda=yes; break 2])
    done
done
AC_ARG_VAR([CUDA_CFLAGS], [C compiler flags for cuda.h and nvrtc.h, which then need no toolkit])
AC_ARG_VAR([CUDA_LIBDIR], [the folder where NVRTC is looked for last @<:@default: the toolkit's@:>@])
AS_IF([test "$have_cuda" = yes], [
    test "$fftgen_root" = /usr || : "${CUDA_CFLAGS:=-isystem $fftgen_root/include}"
    test -d "$fftgen_root/lib64" && : "${CUDA_LIBDIR:=$fftgen_root/lib64}"
    : "${CUDA_LIBDIR:=$fftgen_root/lib}"],
    [test -n "$CUDA_CFLAGS" && test "$with_cuda" != no], [
    have_cuda=yes
    : "${CUDA_LIBDIR:=/usr/local/cuda/lib64}"])
AC_MSG_RESULT([$have_cuda])
AS_IF([test "$have_cuda" = yes], [AC_DEFINE_UNQUOTED([CUDA_LIBDIR], ["$CUDA_LIBDIR"])])
FFTGEN_CONCLUDE([cuda], [HAVE_CUDA], [$with_cuda],
    [no cuda.h and nvrtc.h; try --with-cuda=PREFIX])
AC_ARG_WITH([cuda-architectures],
    [AS_HELP_STRING([--with-cuda-architectures=LIST],
        [those that the general kernels are compiled for @<:@default: 75 80 90 100 120@:>@])],
    [], [with_cuda_architectures=yes])
AS_CASE([$with_cuda_architectures],
    [yes], [CUDA_ARCHITECTURES="75 80 90 100 120"],
    [no], [CUDA_ARCHITECTURES=],
    [CUDA_ARCHITECTURES=$(echo "$with_cuda_architectures" | sed 's/sm_//g; s/[[,;]]/ /g')])
AS_CASE([$CUDA_ARCHITECTURES], [*[[!0-9\ ]]*],
    [AC_MSG_ERROR([--with-cuda-architectures takes compute capabilities times ten, such as 80,90])])
AC_SUBST([CUDA_ARCHITECTURES])
dnl The build runs a program of its own to compile them.
AM_CONDITIONAL([GENERAL_CUBINS],
    [test "$have_cuda" = yes && test -n "$CUDA_ARCHITECTURES" && test "$cross_compiling" = no])
AC_ARG_VAR([NVCC], [the CUDA compiler, which only an example needs])
AS_IF([test "$have_cuda" = yes], [AC_PATH_PROG([NVCC], [nvcc], [], [$fftgen_place/bin])])
dnl It refuses host compilers that are newer than itself.
AM_CONDITIONAL([HAVE_NVCC], [test "$have_cuda" = yes && test -n "$NVCC" &&
    $NVCC -arch=all-major -E -x cu /dev/null >/dev/null 2>&1])
])

dnl The back end declares what it uses of HIP, so it needs nothing but Linux.
AC_DEFUN([FFTGEN_HIP], [
AC_ARG_WITH([hip],
    [AS_HELP_STRING([--without-hip], [leave out the HIP back end])], [], [with_hip=check])
AS_CASE([$with_hip:$host_os], [no:*], [have_hip=no], [*:linux*], [have_hip=yes], [have_hip=no])
FFTGEN_CONCLUDE([hip], [HAVE_HIP], [$with_hip], [it needs Linux])
])

AC_DEFUN([FFTGEN_OPENCL], [
AC_ARG_WITH([opencl],
    [AS_HELP_STRING([--without-opencl], [leave out the OpenCL back end])],
    [], [with_opencl=check])
AC_ARG_VAR([OPENCL_CFLAGS], [C compiler flags for OpenCL])
AC_ARG_VAR([OPENCL_LIBS], [linker flags for the OpenCL loader])
have_opencl=no
AS_IF([test "$with_opencl" != no], [
    : "${OPENCL_LIBS:=-lOpenCL}"
    FFTGEN_LINKS([opencl], [OPENCL], [CL/cl.h], [clFinish(0)])])
FFTGEN_CONCLUDE([opencl], [HAVE_OPENCL], [$with_opencl], [no CL/cl.h and libOpenCL])
])

AC_DEFUN([FFTGEN_WEBGPU], [
AC_ARG_WITH([webgpu],
    [AS_HELP_STRING([--with-webgpu@<:@=PREFIX@:>@], [wgpu-native @<:@default: search@:>@])],
    [], [with_webgpu=check])
AS_CASE([$with_webgpu],
    [no], [fftgen_places=],
    [yes|check], [fftgen_places="$CONDA_PREFIX /usr/local /usr"],
    [fftgen_places=$with_webgpu])
have_webgpu=no
webgpu_hint="no wgpu-native 27 or 29"
for fftgen_place in $fftgen_places; do
    for fftgen_include in "$fftgen_place/include/webgpu" "$fftgen_place/include"; do
        test -f "$fftgen_include/wgpu.h" || continue
        WEBGPU_CFLAGS="-isystem $fftgen_include"
        WEBGPU_LIBS="-L$fftgen_place/lib -Wl,-rpath,$fftgen_place/lib -lwgpu_native"
        test "$fftgen_include" = /usr/include && WEBGPU_CFLAGS=
        test "$fftgen_place" = /usr && WEBGPU_LIBS=-lwgpu_native
        FFTGEN_LINKS([webgpu], [WEBGPU], [wgpu.h],
            [WGPUStringView name = {0}; wgpuCreateInstance(0); return name.length])
        AS_IF([test "$have_webgpu" = yes], [FFTGEN_WEBGPU_RELEASE])
        test "$have_webgpu" = yes && break 2
    done
done
AS_IF([test "$have_webgpu" = yes], [
    AC_DEFINE_UNQUOTED([WEBGPU_LIBDIR], ["$fftgen_place/lib"])
    AC_DEFINE_UNQUOTED([WEBGPU_RELEASE], [$webgpu_headers])
    AC_DEFINE_UNQUOTED([WEBGPU_IS_UNNUMBERED], [$((webgpu_library == 0))])])
FFTGEN_CONCLUDE([webgpu], [HAVE_WEBGPU], [$with_webgpu], [$webgpu_hint; try --with-webgpu=PREFIX])
])

dnl Passes over a wgpu-native that is not a supported release, or not that of its headers. The
dnl headers have no version number, so a type that was renamed tells 29 from 27. A library that was
dnl built from source may report the release 0, and is then taken to match its headers.
AC_DEFUN([FFTGEN_WEBGPU_RELEASE], [
AC_MSG_CHECKING([the release of wgpu-native])
fftgen_cppflags=$CPPFLAGS
fftgen_libs=$LIBS
CPPFLAGS="$CPPFLAGS $WEBGPU_CFLAGS"
LIBS="$WEBGPU_LIBS $LIBS"
AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <wgpu.h>]], [[return sizeof(WGPUPassTimestampWrites);]])],
    [webgpu_headers=29], [webgpu_headers=27])
AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <wgpu.h>]], [[return wgpuGetVersion() >> 24;]])],
    [webgpu_library=0], [webgpu_library=$?], [webgpu_library=$webgpu_headers])
CPPFLAGS=$fftgen_cppflags
LIBS=$fftgen_libs
AC_MSG_RESULT([$webgpu_library])
AS_CASE([$webgpu_library],
    [0|$webgpu_headers], [],
    [27|29], [have_webgpu=no
        webgpu_hint="wgpu-native $webgpu_library in $fftgen_place has another release's headers"],
    [have_webgpu=no
        webgpu_hint="$fftgen_place has wgpu-native $webgpu_library, and it takes 27 or 29"])
AS_IF([test "$have_webgpu" = no], [WEBGPU_CFLAGS= WEBGPU_LIBS=])
])

dnl FFTGEN_LINKS(part, PREFIX, header, statement): tries $PREFIX_CFLAGS and $PREFIX_LIBS, and
dnl empties them if they do not work.
AC_DEFUN([FFTGEN_LINKS], [
AC_MSG_CHECKING([for $3 and its library])
fftgen_cppflags=$CPPFLAGS
fftgen_libs=$LIBS
CPPFLAGS="$CPPFLAGS $$2_CFLAGS"
LIBS="$$2_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$3>]], [[$4;]])],
    [have_$1=yes], [$2_CFLAGS= $2_LIBS=])
CPPFLAGS=$fftgen_cppflags
LIBS=$fftgen_libs
AC_MSG_RESULT([$have_$1])
AC_SUBST([$2_CFLAGS])
AC_SUBST([$2_LIBS])
])

AC_DEFUN([FFTGEN_VKFFT], [
AC_ARG_WITH([vkfft],
    [AS_HELP_STRING([--with-vkfft=DIR], [the folder of vkFFT.h, to benchmark against VkFFT])],
    [], [with_vkfft=check])
have_vkfft=no
AS_IF([test -f "$with_vkfft/vkFFT.h"], [have_vkfft=yes VKFFT_CFLAGS="-isystem $with_vkfft"])
AC_SUBST([VKFFT_CFLAGS])
FFTGEN_CONCLUDE([vkfft], [HAVE_VKFFT], [$with_vkfft], [no vkFFT.h; try --with-vkfft=DIR])
])

dnl FFTW is an oracle for the tests. No installed library or command links it.
AC_DEFUN([FFTGEN_FFTW], [
AC_ARG_WITH([fftw],
    [AS_HELP_STRING([--without-fftw], [do not test the reference transform against FFTW])],
    [], [with_fftw=check])
have_fftw=no
AS_IF([test "$with_fftw" != no], [PKG_CHECK_MODULES([FFTW], [fftw3l], [have_fftw=yes], [:])])
FFTGEN_CONCLUDE([fftw], [HAVE_FFTW], [$with_fftw], [no long-double FFTW])
])

dnl MPI's flags come from the variables, from pkg-config, or from nowhere when CC is a wrapper.
AC_DEFUN([FFTGEN_MPI], [
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--without-mpi], [leave out libfftgen-mpi and its command])],
    [], [with_mpi=check])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI])
have_mpi=no
AS_IF([test "$with_mpi" != no && test "$have_generator" = yes], [
    for fftgen_module in mpi-c ompi-c mpich; do
        AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS" && $PKG_CONFIG --exists $fftgen_module], [
            MPI_CFLAGS=$($PKG_CONFIG --cflags $fftgen_module |
                sed 's/^-I/-isystem /; s/ -I/ -isystem /g')
            MPI_LIBS=$($PKG_CONFIG --libs $fftgen_module)])
    done
    FFTGEN_LINKS([mpi], [MPI], [mpi.h], [int index; MPI_T_cvar_get_index("", &index)])])
FFTGEN_CONCLUDE([mpi], [HAVE_MPI], [$with_mpi],
    [it needs MPI 3.1 and the generator; try MPI_CFLAGS and MPI_LIBS])
])
