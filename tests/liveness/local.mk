unit_tests += %D%/test_emptiness
unit_tests += %D%/test_engines
unit_tests += %D%/test_parallel_check
unit_tests += %D%/test_parallel_search
unit_tests += %D%/test_stabilization
unit_tests += %D%/test_stubborn_cycles

EXTRA_DIST += %D%/graph_builder.h
EXTRA_DIST += %D%/protocols/barrier.lcs %D%/protocols/credits.lcs %D%/protocols/echo_wave.lcs \
    %D%/protocols/german_coherence.lcs %D%/protocols/marker_bus.lcs %D%/protocols/pipeline.lcs %D%/protocols/semaphore.lcs
%C%_test_stabilization_LDADD = libreference.la $(LDADD)
