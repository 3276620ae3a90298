libcore_la_SOURCES += %D%/explore.c %D%/explore.h
