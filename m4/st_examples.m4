dnl Only an example uses OpenMP, so the libraries never get its flags.
AC_DEFUN([ST_EXAMPLES], [
AC_OPENMP
AS_CASE([$ac_cv_prog_c_openmp], [unsupported | ""], [have_openmp=no], [have_openmp=yes])
AM_CONDITIONAL([HAVE_OPENMP], [test "$have_openmp" = yes])
AS_IF([test "$have_openmp" = yes], [AC_DEFINE([HAVE_OPENMP], [1], [The OpenMP example is built.])])
ST_SUMMARY([OpenMP example], [$have_openmp])
])
