unit_tests += %D%/test_always_reachable
unit_tests += %D%/test_extended_claims
unit_tests += %D%/test_hierarchy
unit_tests += %D%/test_ltl
unit_tests += %D%/test_probability
unit_tests += %D%/test_reductions
unit_tests += %D%/test_symmetry
python_tests += %D%/test_differential.py

check_LTLIBRARIES += libreference.la
libreference_la_SOURCES = %D%/channels.c %D%/compare.c %D%/compare.h %D%/cycles.c %D%/cycles.h %D%/random_model.h \
    %D%/random_properties.c %D%/random_rules.c %D%/random_terms.c %D%/evaluate.c %D%/fairness.c %D%/fairness.h \
    %D%/generate.c %D%/generate.h %D%/graph.c %D%/graph.h %D%/interference.c %D%/oracle.c %D%/oracle.h \
    %D%/print.c %D%/replay.c %D%/replay.h %D%/semantics.h %D%/shrink.c %D%/shrink.h %D%/syntax_tree.c \
    %D%/syntax_tree.h %D%/steps.c %D%/temporal.c

libreference_la_SOURCES += %D%/evaluate_values.c %D%/random_values.c %D%/values.c %D%/values.h

check_PROGRAMS += %D%/differential
%C%_test_always_reachable_LDADD = libreference.la $(LDADD)
%C%_test_hierarchy_LDADD = libreference.la $(LDADD)
%C%_differential_LDADD = libreference.la libcore.la $(NAUTY_LIBS)

# It needs clang: see scripts/fuzz.
EXTRA_PROGRAMS += %D%/fuzz/fuzz
%C%_fuzz_fuzz_SOURCES = %D%/fuzz/fuzz.c %D%/fuzz/mutation.c %D%/fuzz/mutation.h \
    src/cli/lsp/document.c src/cli/lsp/position.c src/cli/lsp/symbol_index.c
%C%_fuzz_fuzz_LDADD = libcore.la $(NAUTY_LIBS) $(CORE_LIBS) $(LSP_LIBS)
%C%_fuzz_fuzz_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
EXTRA_DIST += %D%/fuzz/seeds %D%/fuzz/write_corpus.py
%C%_test_symmetry_LDADD = libreference.la $(LDADD)
%C%_test_reductions_LDADD = libreference.la $(LDADD)
libreference_la_SOURCES += %D%/ctl.c
libreference_la_SOURCES += %D%/reachability.c %D%/reachability.h
%C%_test_extended_claims_LDADD = libreference.la $(LDADD)
libreference_la_SOURCES += %D%/probability.c %D%/probability.h
%C%_test_probability_LDADD = libreference.la $(LDADD)
libreference_la_SOURCES += %D%/random_extensions.c %D%/random_extensions.h
libreference_la_SOURCES += %D%/claim_faults.c %D%/claim_faults.h %D%/random_claim_faults.c
libreference_la_SOURCES += %D%/certificate_mutation.c %D%/certificate_mutation.h
