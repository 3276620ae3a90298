libcore_la_SOURCES += %D%/analysis_cache.c %D%/analysis_cache.h
libcore_la_SOURCES += %D%/engine.h
libcore_la_SOURCES += %D%/engine_registry.c %D%/engine_registry.h
libcore_la_SOURCES += %D%/executor.c %D%/executor.h
libcore_la_SOURCES += %D%/job.c
libcore_la_SOURCES += %D%/loop_unrolling.c %D%/loop_unrolling.h
libcore_la_SOURCES += %D%/portfolio_state.h
libcore_la_SOURCES += %D%/proof.c %D%/proof.h
libcore_la_SOURCES += %D%/reduction_log.h
libcore_la_SOURCES += %D%/search_reduction.c %D%/search_reduction.h
libcore_la_SOURCES += %D%/solver.c %D%/solver.h
include src/engines/constraints/local.mk
include src/engines/counting/local.mk
include src/engines/ctl/local.mk
include src/engines/explicit/local.mk
include src/engines/goals/local.mk
include src/engines/liveness/local.mk
include src/engines/parameterized/local.mk
include src/engines/probability/local.mk
include src/engines/reductions/local.mk
include src/engines/safety/local.mk
include src/engines/symbolic/local.mk
include src/engines/symmetry/local.mk
include src/engines/termination/local.mk
