AC_INIT([Higman], [0.2.0], [], [higman])
AC_CONFIG_AUX_DIR([autotools])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
AM_PATH_PYTHON([3.9], [], [:])

PKG_CHECK_MODULES([CORE], [glib-2.0 >= 2.74 jansson expat gmp])
dnl Headers only: xxHash is inlined, and Z3 is loaded by the first engine that needs it.
PKG_CHECK_MODULES([HEADERS], [libxxhash z3])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log], [m])
PKG_CHECK_MODULES([NAUTY], [nauty])
dnl The C++ runtime of CaDiCaL is linked statically, since loading it would add half to the start-up time.
AC_CHECK_HEADER([ccadical.h], [], [AC_MSG_ERROR([the SAT solver CaDiCaL is missing])])
AC_SUBST([ENGINE_LIBS], ["-lcadical -l:libstdc++.a"])
PKG_CHECK_MODULES([READLINE], [readline])
PKG_CHECK_MODULES([LSP], [jsonrpc-glib-1.0 gio-unix-2.0])
PKG_CHECK_MODULES([CUNIT], [cunit])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([assertions], [AS_HELP_STRING([--enable-assertions], [check internal invariants at run time])])
AS_IF([test "$enable_assertions" != yes], [AC_SUBST([ASSERTION_FLAGS], [-DNDEBUG])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
