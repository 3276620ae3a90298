unit_tests += %D%/test_domains
unit_tests += %D%/test_engines
unit_tests += %D%/test_reach
unit_tests += %D%/test_symbolic
python_tests += %D%/test_circuit_engines.py
python_tests += %D%/test_pair_certificates.py
python_tests += %D%/test_tuning.py

EXTRA_DIST += %D%/raft_election.lcs %D%/raft_log.lcs %D%/ricart_agrawala.lcs
