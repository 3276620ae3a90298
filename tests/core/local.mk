unit_tests += %D%/test_base
unit_tests += %D%/test_decide
unit_tests += %D%/test_replay
unit_tests += %D%/test_solver_limits
unit_tests += %D%/test_steps
python_tests += %D%/test_semantics.py
