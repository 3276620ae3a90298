unit_tests += %D%/test_reduction_set
python_tests += %D%/test_symmetric_models.py
