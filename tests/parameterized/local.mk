python_tests += %D%/test_every_n.py
python_tests += %D%/test_liveness.py
python_tests += %D%/test_random_liveness.py
python_tests += %D%/test_random_templates.py
python_tests += %D%/test_translation.py

EXTRA_DIST += %D%/family_certificate.py %D%/liveness_templates.py %D%/templates.py
