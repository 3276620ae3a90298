libchecker_la_SOURCES += %D%/family_checker.c %D%/family_checker.h
libchecker_la_SOURCES += %D%/lemmas_checker.c
libchecker_la_SOURCES += %D%/members_checker.c
libchecker_la_SOURCES += %D%/views_checker.c

EXTRA_DIST += %D%/family_proof_kinds.def
