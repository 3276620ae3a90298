unit_tests += %D%/test_library
python_tests += %D%/test_batch.py
python_tests += %D%/test_check.py
python_tests += %D%/test_claim_faults.py
python_tests += %D%/test_coverage.py
python_tests += %D%/test_ctl.py
python_tests += %D%/test_extended_claims.py
python_tests += %D%/test_fairness.py
python_tests += %D%/test_faults.py
python_tests += %D%/test_large_steps.py
python_tests += %D%/test_loading.py
python_tests += %D%/test_lsp.py
python_tests += %D%/test_manual.py
python_tests += %D%/test_probability.py
python_tests += %D%/test_script.py
python_tests += %D%/test_terminal.py
python_tests += %D%/test_tools.py
python_tests += %D%/test_why.py

EXTRA_DIST += %D%/models.py %D%/terminal.py tests/support/cli.py tests/support/manual.py

check_PROGRAMS += examples/library/verdicts
%C%_test_library_LDADD = libhigman.la libtestsupport.la $(CORE_LIBS) $(CUNIT_LIBS)
examples_library_verdicts_LDADD = libhigman.la $(CORE_LIBS)
