AC_PREREQ([2.69])
AC_INIT([steptrace], [1.1.0])
AC_CONFIG_SRCDIR([include/steptrace.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl current:revision:age of the libraries, apart from the release number.
AC_SUBST([ABI_VERSION], [2:0:1])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
dnl A process has one recorder, which copies linked into several libraries would split.
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_CHECK_TYPE([unsigned __int128], [], [AC_MSG_ERROR([steptrace needs a 64-bit target])])
AC_SEARCH_LIBS([dlopen], [dl])
dnl The header is checked too, since CJSON_CFLAGS and CJSON_LIBS can take pkg-config's place.
st_cjson_needed="cJSON 1.7.13 or later is needed, for cJSON_ParseWithLengthOpts"
PKG_CHECK_MODULES([CJSON], [libcjson >= 1.7.13], [], [AC_MSG_ERROR([$st_cjson_needed:
install libcjson-dev (Debian, Ubuntu) or cjson-devel.
$CJSON_PKG_ERRORS])])
st_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $CJSON_CFLAGS"
AC_CHECK_DECL([cJSON_ParseWithLengthOpts], [],
    [AC_MSG_ERROR([$st_cjson_needed: no cJSON.h with it is found by "$CPPFLAGS"])],
    [#include <cJSON.h>])
CPPFLAGS=$st_saved_CPPFLAGS
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

dnl ST_SUMMARY(PART, STATE) adds a line to what configure prints last.
AC_DEFUN([ST_SUMMARY], [st_summary="$st_summary$(printf '\n  %-22s %s' "$1" "$2")"])
AS_IF([test "$prefix" = NONE], [st_prefix=$ac_default_prefix], [st_prefix=$prefix])
ST_SUMMARY([prefix], [$st_prefix])
ST_SUMMARY([compiler], [$CC $CFLAGS])
ST_SUMMARY([unit tests (Check)], [$have_check])

dnl The library is loaded only when a run takes samples.
AC_CHECK_HEADERS([elfutils/libdwfl.h])
ST_SUMMARY([function names (libdw)], [$ac_cv_header_elfutils_libdwfl_h])

AC_ARG_WITH([ncurses],
    [AS_HELP_STRING([--with-ncurses], [the terminal view of steptrace top: yes, no or auto])],
    [], [with_ncurses=auto])
have_ncurses=no
AS_IF([test "$with_ncurses" != no],
    [PKG_CHECK_MODULES([NCURSES], [ncursesw], [have_ncurses=yes], [:])])
AS_IF([test "$have_ncurses" = yes], [AC_DEFINE([HAVE_NCURSES], [1], [steptrace top has a screen.])],
    [test "$with_ncurses" = yes],
    [AC_MSG_ERROR([ncursesw is not found: install libncurses-dev or ncurses-devel])])
AM_CONDITIONAL([HAVE_NCURSES], [test "$have_ncurses" = yes])
ST_SUMMARY([top's screen (ncurses)], [$have_ncurses])

ST_EXAMPLES
ST_CUDA
ST_MPI
ST_LANGUAGES
ST_CONNECT
ST_PYTHON

AC_CONFIG_FILES([Makefile lib/steptrace.pc])
AC_OUTPUT
AC_MSG_NOTICE([steptrace $PACKAGE_VERSION is configured:$st_summary])
