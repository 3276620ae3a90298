check_LTLIBRARIES += libtestsupport.la
libtestsupport_la_SOURCES = %D%/suite.c %D%/suite.h %D%/models.c %D%/models.h
libtestsupport_la_LIBADD =
EXTRA_DIST += %D%/tsan_glib.h
