libcore_la_SOURCES += %D%/background.c %D%/background.h
libcore_la_SOURCES += %D%/decide_options.h
libcore_la_SOURCES += %D%/limited_budget.c %D%/limited_budget.h
libcore_la_SOURCES += %D%/reduction.h
libcore_la_SOURCES += %D%/reduction_names.c
libcore_la_SOURCES += %D%/scheduler.c %D%/scheduler.h
libcore_la_SOURCES += %D%/seed.h
libcore_la_SOURCES += %D%/system_limits.c %D%/system_limits.h
libcore_la_SOURCES += %D%/tuning.c %D%/tuning.h

EXTRA_DIST += %D%/reductions.def %D%/tuning.def
