AC_PREREQ([2.69])
AC_INIT([steptrace], [1.0.0])
AC_CONFIG_SRCDIR([include/steptrace.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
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
PKG_CHECK_MODULES([CJSON], [libcjson], [],
    [AC_MSG_ERROR([cJSON was not found: install libcjson-dev (Debian, Ubuntu) or cjson-devel])])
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

ST_EXAMPLES
ST_CUDA
ST_MPI
ST_LANGUAGES
ST_CONNECT

AC_CONFIG_FILES([Makefile lib/steptrace.pc])
AC_OUTPUT
AC_MSG_NOTICE([steptrace $PACKAGE_VERSION is configured:$st_summary])
