unit_tests += %D%/test_diagnostics
unit_tests += %D%/test_ir
unit_tests += %D%/test_reader
unit_tests += %D%/test_values
python_tests += %D%/test_ccs.py
python_tests += %D%/test_convert.py
python_tests += %D%/test_examples.py
python_tests += %D%/test_import.py
python_tests += %D%/test_promela.py
python_tests += %D%/test_promela_differential.py
python_tests += %D%/test_sparse_messages.py
python_tests += %D%/test_values_differential.py

EXTRA_DIST += %D%/random_actions.py %D%/random_promela.py
