libchecker_la_SOURCES += %D%/ctl_failure.c %D%/ctl_failure.h
libchecker_la_SOURCES += %D%/history.c %D%/history.h
libchecker_la_SOURCES += %D%/repeat.c %D%/repeat.h
libchecker_la_SOURCES += %D%/replay.c %D%/replay.h
libchecker_la_SOURCES += %D%/run.c %D%/run.h
libchecker_la_SOURCES += %D%/run_evaluation.c %D%/run_evaluation.h
libchecker_la_SOURCES += %D%/run_json.c %D%/run_json.h
libchecker_la_SOURCES += %D%/staged_pump.c %D%/staged_pump.h
