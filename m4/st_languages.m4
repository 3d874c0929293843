dnl The C++ header, the Fortran modules and the CMake package are installed as source, whatever this
dnl machine has. These tools only test them.
AC_DEFUN([ST_LANGUAGES], [
AC_ARG_VAR([GFORTRAN], [GNU Fortran compiler, for the tests])
AC_CHECK_PROGS([GFORTRAN], [gfortran])
AC_CHECK_PROGS([CMAKE], [cmake])
ST_SUMMARY([Fortran tests], [${GFORTRAN:-no}])
AC_CONFIG_FILES([lib/languages/steptraceConfigVersion.cmake tests/languages/tools.sh])
])
