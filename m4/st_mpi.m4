dnl The MPI wrapper is only asked for its flags, so that it never becomes the core's compiler.

dnl Sets st_mpi_cflags and st_mpi_libs from what MPICC would run.
AC_DEFUN([ST_MPI_WRAPPER_FLAGS], [
st_mpi_cflags=
st_mpi_libs=
st_previous=
for st_word in $($MPICC -show 2>&AS_MESSAGE_LOG_FD | tr -d '"'); do
    AS_CASE(["$st_previous $st_word"],
        ["-Xlinker "*], [st_mpi_libs="$st_mpi_libs -Wl,$st_word"],
        [*" -I"* | *" -D"*], [st_mpi_cflags="$st_mpi_cflags $st_word"],
        [*" -L"* | *" -l"* | *" -Wl,"* | *" -pthread"], [st_mpi_libs="$st_mpi_libs $st_word"])
    st_previous=$st_word
done
])

dnl ST_MPI_SIBLING(VARIABLE, NAME) finds the same MPI's other program: /a/mpicc.b has /a/NAME.b.
AC_DEFUN([ST_MPI_SIBLING], [
AS_IF([test -z "$$1"], [
    st_sibling=$(echo "$MPICC" | sed -n 's|mpicc\(@<:@^/@:>@*\)$|$2\1|p')
    AS_IF([test -x "$st_sibling"], [$1=$st_sibling])])
])

AC_DEFUN([ST_MPI_FIND], [
AC_PATH_PROG([MPICC], [${MPICC:-mpicc}], [$MPICC])
ST_MPI_SIBLING([MPICXX], [mpicxx])
ST_MPI_SIBLING([MPIFC], [mpif90])
ST_MPI_SIBLING([MPIRUN], [mpirun])
AS_IF([test -n "$MPICC" && test -z "$MPI_CFLAGS$MPI_LIBS"], [
    ST_MPI_WRAPPER_FLAGS
    MPI_CFLAGS=${st_mpi_cflags# }
    MPI_LIBS=${st_mpi_libs# }])

AC_MSG_CHECKING([whether an MPI program links])
st_saved_cppflags=$CPPFLAGS
st_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
LIBS="$MPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
        [[MPI_Comm copy; return MPI_Comm_dup(MPI_COMM_WORLD, &copy);]])],
    [have_mpi=yes
     st_sonames=$($OBJDUMP -p conftest$EXEEXT | sed -n '/mpi/s/^ *NEEDED *//p' | xargs)
     AC_DEFINE_UNQUOTED([ST_MPI_SONAMES], ["$st_sonames"], [The MPI that we are built with.])])
CPPFLAGS=$st_saved_cppflags
LIBS=$st_saved_libs
AC_MSG_RESULT([$have_mpi])
])

AC_DEFUN([ST_MPI], [
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=yes|no|auto], [build libsteptrace-mpi and -pmpi @<:@auto@:>@])],
    [], [with_mpi=auto])
AC_ARG_VAR([MPICC], [C wrapper of the MPI to use])
AC_ARG_VAR([MPI_CFLAGS], [compiler flags for MPI, instead of asking MPICC])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, instead of asking MPICC])
AC_ARG_VAR([MPICXX], [C++ wrapper of that MPI, for CMake and the tests])
AC_ARG_VAR([MPIFC], [Fortran wrapper of that MPI, for CMake and the tests])
AC_ARG_VAR([MPIRUN], [launcher of that MPI, for the tests])

have_mpi=no
AS_CASE([$with_mpi],
    [yes | auto], [ST_MPI_FIND],
    [no], [],
    [AC_MSG_ERROR([--with-mpi takes yes, no or auto; choose an MPI with MPICC=/path/to/mpicc])])
AS_IF([test "$with_mpi $have_mpi" = "yes no"],
    [AC_MSG_ERROR([MPI was not found: install libopenmpi-dev, or set MPICC, or MPI_CFLAGS and MPI_LIBS])])

dnl Warnings in MPI's own headers are not ours to mend.
MPI_SYSTEM_CFLAGS=$(echo " $MPI_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([MPI_SYSTEM_CFLAGS])
AC_SUBST([have_mpi])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
AS_IF([test "$have_mpi" = yes], [st_mpi="yes${MPICC:+ ($MPICC)}"], [st_mpi=no])
ST_SUMMARY([MPI], [$st_mpi])
AC_CONFIG_FILES([lib/mpi/steptrace-mpi.pc lib/pmpi/steptrace-pmpi.pc])
])
