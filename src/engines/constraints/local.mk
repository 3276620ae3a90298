libcore_la_SOURCES += \
    %D%/case.c %D%/case.h %D%/cover.c %D%/cover.h %D%/cycle.c %D%/cycle.h \
    %D%/equation.c %D%/equation.h %D%/facts.c %D%/facts.h %D%/game.c %D%/game.h \
    %D%/lasso.c %D%/lasso.h %D%/markings.c %D%/markings.h %D%/probe.c %D%/probe.h \
    %D%/queue.h %D%/search.c %D%/search.h %D%/split.c %D%/split.h %D%/table.c \
    %D%/traps.c %D%/traps.h
