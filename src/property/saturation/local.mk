libchecker_la_SOURCES += %D%/basis.c %D%/basis.h
libchecker_la_SOURCES += %D%/bounds.c %D%/bounds.h
libchecker_la_SOURCES += %D%/core_formula.c %D%/core_formula.h
libchecker_la_SOURCES += %D%/core_graph.c %D%/core_graph.h
libchecker_la_SOURCES += %D%/core_set.c %D%/core_set.h
libchecker_la_SOURCES += %D%/deadlock.c %D%/deadlock.h
libchecker_la_SOURCES += %D%/minimal_words.c %D%/minimal_words.h
libchecker_la_SOURCES += %D%/reachable_set.c %D%/reachable_set.h
