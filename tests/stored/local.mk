python_tests += %D%/test_stored.py

EXTRA_DIST += %D%/version-1 %D%/release-0.2.0
