dnl ST_CUDA_TRY_TOOLKIT(DIR) sets have_cuda, cuda_root and CUDA_CPPFLAGS if DIR holds the headers.
AC_DEFUN([ST_CUDA_TRY_TOOLKIT], [
for st_include in "$1/include" "$1"/targets/*/include; do
    AS_IF([test "$have_cuda" = yes || test ! -f "$st_include/cuda.h"], [continue])
    dnl Naming the compiler's own folder would reorder it and break C++'s headers.
    AS_IF([test "$st_include" = /usr/include], [st_flags=], [st_flags="-isystem $st_include"])
    st_saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $st_flags"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <cuda.h>]], [[return !sizeof &cuCtxGetId;]])],
        [have_cuda=yes cuda_root=$1 cuda_target=${st_include%/include} CUDA_CPPFLAGS=$st_flags])
    CPPFLAGS=$st_saved_CPPFLAGS
done
])

AC_DEFUN([ST_CUDA_FIND_TOOLKIT], [
AC_MSG_CHECKING([for the CUDA Toolkit, 12.0 or later])
AS_CASE([$with_cuda], [yes|auto], [
    st_nvcc=$(command -v "${NVCC:-nvcc}") && st_nvcc=$(readlink -f "$st_nvcc")
    for st_root in "$CUDA_HOME" "$CUDA_PATH" "${st_nvcc%/bin/*}" /usr/local/cuda /opt/cuda /usr; do
        AS_IF([test -n "$st_root"], [ST_CUDA_TRY_TOOLKIT([$st_root])])
    done
], [
    AS_IF([st_root=$(cd "$with_cuda" 2>/dev/null && pwd)], [ST_CUDA_TRY_TOOLKIT([$st_root])])
])
AC_MSG_RESULT([${cuda_root:-no}])
AS_IF([test "$have_cuda" = no && test "$with_cuda" != auto], [AC_MSG_ERROR(
    [--with-cuda=$with_cuda: found no include/cuda.h of CUDA 12.0 or later; give the toolkit's folder])])
])

dnl nvcc only compiles. The C compiler links, so that CFLAGS such as a sanitizer's still apply.
AC_DEFUN([ST_CUDA_CHECK_NVCC], [
: "${NVCC:=$cuda_root/bin/nvcc}" "${NVCCFLAGS=-O2}"
for st_dir in "$cuda_target/lib" "$cuda_target/lib64"; do
    AS_IF([test -f "$st_dir/libcudart_static.a"], [CUDART_LIBS="-L$st_dir"])
done
CUDART_LIBS="$CUDART_LIBS -lcudart_static -lstdc++ -ldl -lrt -lpthread -lm"
AC_MSG_CHECKING([whether $NVCC works])
echo '__global__ void kernel() {} int main() { kernel<<<1, 1>>>(); }' >conftest.cu
AS_IF([AC_RUN_LOG([$NVCC $NVCCFLAGS -Xcompiler -fPIC -c conftest.cu -o conftest.o]) &&
       AC_RUN_LOG([$CC $CFLAGS $LDFLAGS conftest.o $CUDART_LIBS -o conftest$EXEEXT])],
    [have_nvcc=yes])
rm -f conftest.cu conftest.o conftest$EXEEXT
AC_MSG_RESULT([$have_nvcc])
dnl The code that nvcc generates fails -Wpedantic.
NVCC_WARNINGS="-Xcompiler -Wall,-Wextra,-Wshadow"
AS_IF([test "$enable_werror" = yes], [NVCC_WARNINGS="$NVCC_WARNINGS,-Werror -Werror all-warnings"])
])

dnl NVTX 3 is only headers. The toolkit has them, and so may the system.
AC_DEFUN([ST_CUDA_CHECK_NVTX], [
: "${NVTX_CPPFLAGS=$CUDA_CPPFLAGS}"
st_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $NVTX_CPPFLAGS"
AC_CHECK_HEADER([nvtx3/nvToolsExt.h], [have_nvtx=yes], [have_nvtx=no])
CPPFLAGS=$st_saved_CPPFLAGS
AS_IF([test "$have_nvtx" = yes], [AC_DEFINE([HAVE_NVTX], [1], [The NVTX 3 headers are present.])])
])

AC_DEFUN([ST_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=yes|no|auto|DIR],
    [build libsteptrace-cuda, with the CUDA Toolkit in DIR (default: auto)])], [], [with_cuda=auto])
AC_ARG_VAR([NVCC], [CUDA compiler, for the example and the tests])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_ARG_VAR([NVTX_CPPFLAGS], [flags that find nvtx3/nvToolsExt.h outside the CUDA Toolkit])

have_cuda=no have_nvcc=no cuda_root= CUDA_CPPFLAGS= CUDART_LIBS=
AS_IF([test "$with_cuda" != no], [ST_CUDA_FIND_TOOLKIT])
AS_IF([test "$have_cuda" = yes], [ST_CUDA_CHECK_NVCC])
ST_CUDA_CHECK_NVTX

AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDART_LIBS])
AC_SUBST([NVCC_WARNINGS])
AC_CONFIG_FILES([lib/cuda/steptrace-cuda.pc])
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
AM_CONDITIONAL([HAVE_NVCC], [test "$have_nvcc" = yes])
AM_CONDITIONAL([HAVE_NVTX], [test "$have_nvtx" = yes])
ST_SUMMARY([CUDA], [$have_cuda${cuda_root:+, $cuda_root}])
ST_SUMMARY([CUDA example (nvcc)], [$have_nvcc])
ST_SUMMARY([NVTX], [$have_nvtx])
])
