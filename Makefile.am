ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE $(ASSERTION_FLAGS) -I$(srcdir)/src -I$(srcdir)/include -I$(srcdir)/tests \
    $(patsubst -I%,-isystem %,$(CORE_CFLAGS) $(HEADERS_CFLAGS) $(LSP_CFLAGS))
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR) \
    -fvisibility=hidden -pthread
# Z3 loads the shared C++ runtime. If a program exported part of its static one, as the sanitizers make it do,
# an exception within Z3 would pass through both unwinders and abort.
AM_LDFLAGS = -Wl,--exclude-libs,libstdc++.a

# libchecker.la is the trusted base of `higman certify`. libcore.la is the whole library, with its
# internal symbols visible to the tests. Whatever links it also links nauty, statically or not.
noinst_LTLIBRARIES = libchecker.la libcore.la
libchecker_la_SOURCES =
libchecker_la_LIBADD = $(CORE_LIBS)
libcore_la_SOURCES =
libcore_la_LIBADD = $(ENGINE_LIBS) libchecker.la

# A test program needs only a line in unit_tests; its source has its name.
LDADD = libtestsupport.la libcore.la $(NAUTY_LIBS) $(CUNIT_LIBS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON)
AM_TESTS_ENVIRONMENT = export HIGMAN='$(abs_builddir)/higman' HIGMAN_SOURCE='$(abs_srcdir)' \
    PYTHONPATH='$(abs_srcdir)/tests/support' PYTHONDONTWRITEBYTECODE=1;

bin_PROGRAMS =
unit_tests =
python_tests =
check_PROGRAMS = $(unit_tests)
check_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS = $(unit_tests) $(python_tests)
CLEANFILES =
EXTRA_DIST = $(python_tests) README.md .clang-format .clang-tidy .eslintrc.json .flake8 bench docs scripts

# Each directory lists its own files.
include src/local.mk
include tests/support/local.mk
include tests/core/local.mk
include tests/language/local.mk
include tests/safety/local.mk
include tests/liveness/local.mk
include tests/termination/local.mk
include tests/nets/local.mk
include tests/reference/local.mk
include tests/report/local.mk
include tests/cli/local.mk
include tests/stored/local.mk
include tests/layers/local.mk
include tests/symmetry/local.mk
include tests/parameterized/local.mk
include tests/counting/local.mk
include examples/local.mk
include layouts/local.mk
