dnl The command finds the connector by this path from its own folder, so that a prefix can move.
AC_DEFUN([ST_CONNECT_DEFINE_FOLDERS], [
st_expand_folder() (
    AS_IF([test "$prefix" = NONE], [prefix=$ac_default_prefix])
    AS_IF([test "$exec_prefix" = NONE], [exec_prefix=$prefix])
    eval "folder=\"$[]1\""
    eval "realpath --canonicalize-missing --no-symlinks \"$folder\""
)
st_bindir=$(st_expand_folder "$bindir") st_libdir=$(st_expand_folder "$libdir")
st_relative=$(realpath --canonicalize-missing --no-symlinks --relative-to="$st_bindir" "$st_libdir")
AC_DEFINE_UNQUOTED([ST_BINDIR], ["$st_bindir"], [Where the command is installed.])
AC_DEFINE_UNQUOTED([ST_LIBDIR], ["$st_libdir"], [Where the libraries are installed.])
AC_DEFINE_UNQUOTED([ST_LIBDIR_FROM_BINDIR], ["$st_relative"], [The way from one to the other.])
])

dnl Only a test links Kokkos. The defaults are those of Debian's libtrilinos-kokkos-dev.
AC_DEFUN([ST_CONNECT_CHECK_KOKKOS], [
AC_ARG_VAR([KOKKOS_CXXFLAGS], [flags that compile a Kokkos program, for a test])
AC_ARG_VAR([KOKKOS_LIBS], [flags that link one])
: "${KOKKOS_CXXFLAGS=-isystem /usr/include/trilinos}" "${KOKKOS_LIBS=-ltrilinos_kokkoscore}"
AC_MSG_CHECKING([for a Kokkos to test with])
AC_LANG_PUSH([C++])
st_saved_CXXFLAGS=$CXXFLAGS st_saved_LIBS=$LIBS
CXXFLAGS="$CXXFLAGS $KOKKOS_CXXFLAGS" LIBS="$KOKKOS_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <Kokkos_Macros.hpp>
    namespace Kokkos { void finalize(); }]], [[Kokkos::finalize();]])],
    [have_kokkos=yes], [have_kokkos=no])
CXXFLAGS=$st_saved_CXXFLAGS LIBS=$st_saved_LIBS
AC_LANG_POP([C++])
AC_MSG_RESULT([$have_kokkos])
AM_CONDITIONAL([HAVE_KOKKOS], [test "$have_kokkos" = yes])
])

AC_DEFUN([ST_CONNECT], [
ST_CONNECT_DEFINE_FOLDERS
ST_CONNECT_CHECK_KOKKOS
AS_IF([test "$have_nvtx" = yes], [st_sources="Kokkos and NVTX"], [st_sources="Kokkos only"])
ST_SUMMARY([steptrace run], [$st_sources])
ST_SUMMARY([Kokkos, for a test], [$have_kokkos])
])
