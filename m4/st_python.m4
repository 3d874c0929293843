dnl The extension is on the stable ABI, so any CPython from 3.10 on can load what one of them built.
AC_DEFUN([ST_PYTHON], [
AC_ARG_WITH([python],
    [AS_HELP_STRING([--with-python], [build the Python package: yes, no or auto (default)])],
    [], [with_python=auto])
AC_ARG_VAR([PYTHON], [the Python whose headers are used])
AC_ARG_VAR([pythondir], [where the Python package goes])
AS_CASE([$with_python], [yes|no|auto], [], [PYTHON=$with_python with_python=yes])

have_python=no
AS_IF([test "$with_python" != no], [AC_PATH_PROGS([PYTHON], [python3 python])])
AS_IF([test "$with_python" != no && test -n "$PYTHON"], [
    PYTHON_CPPFLAGS="-isystem $("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
    st_saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $PYTHON_CPPFLAGS -DPy_LIMITED_API=0x030A0000"
    AC_CHECK_DECL([PyModule_AddObjectRef], [have_python=yes], [], [#include <Python.h>])
    CPPFLAGS=$st_saved_CPPFLAGS
])
AS_IF([test "$with_python$have_python" = yesno],
    [AC_MSG_ERROR([the Python package needs the headers of Python 3.10 or later:
install python3-dev (Debian, Ubuntu) or python3-devel, or set PYTHON.])])

dnl A folder of the prefix that Python searches, such as Debian's dist-packages, or the usual one.
AS_IF([test "$have_python" = yes && test -z "$pythondir"], [
    AS_IF([test "$exec_prefix" = NONE], [st_base=$st_prefix], [st_base=$exec_prefix])
    pythondir='${exec_prefix}'/$("$PYTHON" -c '
import os, site, sys
found = (os.path.relpath(folder, sys.argv@<:@1@:>@) for folder in site.getsitepackages())
usual = "lib/python{0.major}.{0.minor}/site-packages".format(sys.version_info)
print(next((folder for folder in found if folder.startswith("lib")), usual))' "$st_base")
])
AC_SUBST([PYTHON_CPPFLAGS])
AC_SUBST([have_python])
AM_CONDITIONAL([HAVE_PYTHON], [test "$have_python" = yes])
AS_IF([test "$have_python" = yes], [st_state="$PYTHON, in $pythondir"], [st_state=no])
ST_SUMMARY([Python package], [$st_state])
])
