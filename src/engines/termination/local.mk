libcore_la_SOURCES += \
    %D%/awaited.c \
    %D%/awaited.h \
    %D%/bound.c \
    %D%/descent.c \
    %D%/engines.h \
    %D%/insensitivity.c \
    %D%/lightest.c \
    %D%/maxima.c \
    %D%/maxima.h \
    %D%/probe.c \
    %D%/probe.h \
    %D%/pump.c \
    %D%/random.c \
    %D%/reductions.c \
    %D%/reductions.h \
    %D%/shorten.c \
    %D%/shorten.h \
    %D%/space.c \
    %D%/space.h \
    %D%/table.c
