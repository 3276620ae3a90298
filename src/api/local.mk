libcore_la_SOURCES += %D%/base.c
libcore_la_SOURCES += %D%/library.c
libcore_la_SOURCES += %D%/loaded_model.c %D%/loaded_model.h
libcore_la_SOURCES += %D%/settings.c %D%/settings.h
libcore_la_SOURCES += %D%/usage.c %D%/usage.h

pkginclude_HEADERS = include/higman/base.h include/higman/check.h include/higman/higman.h \
    include/higman/shell.h

lib_LTLIBRARIES = libhigman.la
libhigman_la_SOURCES =
libhigman_la_LIBADD = libcore.la $(NAUTY_LIBS)
libhigman_la_LDFLAGS = -version-info 1:0:1 -export-symbols-regex '^higman_' -pthread

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = higman.pc
higman.pc: %D%/higman.pc.in Makefile
	$(AM_V_GEN)sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
	    -e 's|[@]includedir@|$(includedir)|' -e 's|[@]version@|$(PACKAGE_VERSION)|' $< >$@
CLEANFILES += higman.pc
EXTRA_DIST += %D%/higman.pc.in

libraryexampledir = $(pkgdatadir)/examples/library
dist_libraryexample_DATA = examples/library/verdicts.c
