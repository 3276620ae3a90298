libchecker_la_SOURCES += %D%/condition.c %D%/condition.h
libchecker_la_SOURCES += %D%/conflicts.c %D%/conflicts.h
libchecker_la_SOURCES += %D%/decision_process.c %D%/decision_process.h
libchecker_la_SOURCES += %D%/factoring.c %D%/factoring.h
libchecker_la_SOURCES += %D%/fairness.c %D%/fairness.h
libchecker_la_SOURCES += %D%/fault_condition.c %D%/fault_condition.h
libchecker_la_SOURCES += %D%/goals.c %D%/goals.h
libchecker_la_SOURCES += %D%/loss_evaluator.c %D%/loss_evaluator.h
libchecker_la_SOURCES += %D%/outcomes.c %D%/outcomes.h
libchecker_la_SOURCES += %D%/partial_contents.c %D%/partial_contents.h
libchecker_la_SOURCES += %D%/probability.c %D%/probability.h
libchecker_la_SOURCES += %D%/query.c %D%/query.h
libchecker_la_SOURCES += %D%/state_fairness.c %D%/state_fairness.h
libchecker_la_SOURCES += %D%/symmetry_requirements.c %D%/symmetry_requirements.h
include src/property/circuit/local.mk
include src/property/counting/local.mk
include src/property/ctl/local.mk
include src/property/linear/local.mk
include src/property/ltl/local.mk
include src/property/parameterized/local.mk
include src/property/regular/local.mk
include src/property/saturation/local.mk
include src/property/stubborn/local.mk
include src/property/subqueries/local.mk
