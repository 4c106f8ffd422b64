AC_INIT([hopstep], [0.3.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

dnl MISSING(WHAT, DEBIAN-PACKAGE) notes a requirement, so that one message can name them all.
missing=
AC_DEFUN([MISSING], [missing="$missing
  $1 (Debian: $2)"])

AC_ARG_VAR([MPICC], [MPI C compiler wrapper (mpicc)])
AC_ARG_VAR([MPIEXEC], [launcher of the same MPI library, for the tests (the mpirun beside MPICC)])
AC_ARG_VAR([PYTHON], [Python 3, for the tests])
: "${MPICC:=mpicc}" "${CFLAGS=-O2 -g}"
AS_IF([mpicc_path=$(command -v "${MPICC%% *}")], [CC=$MPICC])
AS_IF([test -z "$MPIEXEC" && test -x "${mpicc_path%/*}/mpirun"], [MPIEXEC=${mpicc_path%/*}/mpirun])
: "${MPIEXEC:=mpirun}"

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
AM_CONDITIONAL([GNU_LD], [test "$with_gnu_ld" = yes])
AC_SEARCH_LIBS([log2], [m])
AC_SEARCH_LIBS([dlopen], [dl])

AC_CHECK_FUNC([MPI_Neighbor_alltoallv], [],
    [MISSING([an MPI-3 library, with its compiler wrapper in MPICC], [libopenmpi-dev])])
PKG_PROG_PKG_CONFIG([], [:])
AS_IF([test -z "$PKG_CONFIG"], [MISSING([pkg-config], [pkg-config])])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2], [], [MISSING([hwloc 2], [libhwloc-dev])])
PKG_CHECK_MODULES([JANSSON], [jansson], [], [MISSING([jansson], [libjansson-dev])])
PKG_CHECK_MODULES([POPT], [popt], [], [MISSING([popt], [libpopt-dev])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [MISSING([zlib], [zlib1g-dev])])
AC_CHECK_HEADER([Random123/philox.h], [], [MISSING([Random123], [librandom123-dev])])
AC_CHECK_HEADER([xxhash.h], [], [MISSING([xxHash], [libxxhash-dev])])

dnl OPTIONAL(NAME, PURPOSE, DEBIAN-PACKAGE, TEST) offers --with-NAME and --without-NAME, and
dnl defines HAVE_NAME if the library is wanted and TEST sets `found`.
AC_DEFUN([OPTIONAL], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not use $1 for $2])])
found=no
AS_IF([test "$with_$1" != no], [$4])
AS_IF([test $found = yes], [AC_DEFINE([HAVE_]m4_toupper([$1]), [1], [For $2.])],
    [test "${with_$1:-no}" != no], [MISSING([$1, which was asked for], [$3])])
with_$1=$found])

OPTIONAL([metis], [partitioning], [libmetis-dev], [AC_CHECK_HEADER([metis.h],
    [AC_SEARCH_LIBS([METIS_PartGraphKway], [metis], [found=yes])])])
OPTIONAL([libxml2], [reading GraphML], [libxml2-dev],
    [PKG_CHECK_MODULES([LIBXML2], [libxml-2.0], [found=yes], [:])])
OPTIONAL([cgraph], [reading DOT], [libgraphviz-dev],
    [PKG_CHECK_MODULES([CGRAPH], [libcgraph], [found=yes], [:])])
OPTIONAL([gvc], [layouts by Graphviz], [libgraphviz-dev],
    [PKG_CHECK_MODULES([GVC], [libgvc], [found=yes], [:])])

dnl A prefix such as conda's has GNU libiconv, whose header hides the C library's. So this test has
dnl the other libraries' flags, and includes the header.
saved_cppflags=$CPPFLAGS saved_libs=$LIBS found=no
CPPFLAGS="$CPPFLAGS $HWLOC_CFLAGS $JANSSON_CFLAGS $POPT_CFLAGS $ZLIB_CFLAGS $LIBXML2_CFLAGS \
    $CGRAPH_CFLAGS $GVC_CFLAGS"
for ICONV_LIBS in "" -liconv; do
    LIBS="$saved_libs $HWLOC_LIBS $JANSSON_LIBS $POPT_LIBS $ZLIB_LIBS $LIBXML2_LIBS $CGRAPH_LIBS \
        $GVC_LIBS $ICONV_LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <iconv.h>], [iconv_open("", "");])],
        [found=yes; break])
done
CPPFLAGS=$saved_cppflags LIBS=$saved_libs
AC_SUBST([ICONV_LIBS])
AS_IF([test $found = no && test -z "$missing"], [MISSING([iconv], [libc6-dev])])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([hopstep needs what follows:$missing
For a private prefix, set PKG_CONFIG_PATH, CPPFLAGS and LDFLAGS; see doc/building.md.])])

PKG_CHECK_MODULES([CHECK], [check], [with_check=yes], [with_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $with_check = yes])
dnl The tests compare with networkx, so of several Pythons one that has it is taken.
AC_CACHE_CHECK([for Python with networkx], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
        [$ac_path_PYTHON -c 'import networkx' 2>/dev/null &&
            ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
        [ac_cv_path_PYTHON=no])])
AS_IF([test "$ac_cv_path_PYTHON" = no], [PYTHON=python3], [PYTHON=$ac_cv_path_PYTHON])

AC_CONFIG_FILES([Makefile hopstep.pc:build-aux/hopstep.pc.in])
AC_OUTPUT
AC_MSG_NOTICE([hopstep will be built with $CC, for $prefix
  partitions by METIS:  $with_metis
  GraphML (libxml2):    $with_libxml2
  DOT (cgraph):         $with_cgraph
  layouts by Graphviz:  $with_gvc
  tests (Check):        $with_check])
