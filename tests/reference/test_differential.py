"""Seeded slices of the differential test. That of the portfolio has a limit on CPU time, so a slow build checks fewer models."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DIFFERENTIAL = Path(os.environ["HIGMAN"]).parent / "tests" / "reference" / "differential"
# How many times slower than usual the build runs.
SLOWDOWN = float(os.environ.get("HIGMAN_SLOWDOWN", "1"))
# Processor seconds for one query.
TIMEOUT = 0.002 * SLOWDOWN
# A row of the report: engine, proofs, witnesses, confirmed, unknown, seconds.
ENGINE_ROW = re.compile(r"^(\S+) +(\d+) +(\d+) +\d+ +(\d+) +[\d.]+$", re.MULTILINE)

# These need models or claims that the generator seldom makes. The tests named here set their minimum.
SEPARATELY_TESTED_ENGINES = {
    "prefix-symmetric": "test_symmetry.c",
    "monitor": "test_extended_claims.c",
    "counters": "test_extended_claims.c",
    "optional": "test_extended_claims.c",
    "ctl-graph": "test_extended_claims.c",
    "ctl-linear": "test_extended_claims.c",
    "ctl-saturation": "test_extended_claims.c",
    "ctl-recovery": "test_extended_claims.c",
    "intervals": "test_probability.c",
    "unreachable-target": "test_probability.c",
    "random-conjuncts": "test_probability.c",
    "send-order": "test_send_order below",
    "state-machines": "test_random_nets.c",
    "goal-graph": "test_always_reachable.c",
    "goal-walk": "test_always_reachable.c",
}


class Differential(unittest.TestCase):
    def run_differential(self, *options: str) -> str:
        with tempfile.TemporaryDirectory() as directory:
            command = [str(DIFFERENTIAL), "--output", directory, "--failures", "3", "--timeout", str(TIMEOUT), *options]
            process = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        print(process.stdout)
        self.assertEqual(process.returncode, 0)
        return process.stdout

    def get_count(self, report: str, label: str) -> int:
        match = re.search(rf"(\d+) {label}", report)
        assert match is not None
        return int(match[1])

    def assert_enough_answers(self, report: str, min_fraction: float) -> None:
        """Each engine answers `min_fraction` of the queries that it accepts, and one for every 200 models."""
        rows = ENGINE_ROW.findall(report)
        self.assertTrue(rows)
        for engine, proof_count, witness_count, unknown_count in rows:
            with self.subTest(engine):
                if engine in SEPARATELY_TESTED_ENGINES:
                    continue
                answer_count = int(proof_count) + int(witness_count)
                self.assertGreaterEqual(answer_count, self.get_count(report, "models") // 200)
                self.assertGreaterEqual(answer_count, min_fraction * (answer_count + int(unknown_count)))

    def test_portfolio(self) -> None:
        report = self.run_differential("--count", "5000", "--seconds", "15", "--engine", "portfolio", "--mutants", "1")
        self.assert_enough_answers(report, 0.95)
        model_count = self.get_count(report, "models")
        for label in "settled by the reference", "runs replayed", "certificates accepted":
            self.assertGreater(self.get_count(report, label), model_count)

    def test_send_order(self) -> None:
        """It needs three components and a claim on one of them, which few models have."""
        report = self.run_differential("--count", "800", "--seconds", "5", "--engine", "send-order", "--mutants", "2")
        [(_, proof_count, _, _)] = ENGINE_ROW.findall(report)
        self.assertGreaterEqual(int(proof_count), self.get_count(report, "models") // 100)

    def test_each_registered_engine(self) -> None:
        report = self.run_differential("--seed", "1000000", "--count", "300" if SLOWDOWN == 1 else "180", "--threads", "2")
        self.assert_enough_answers(report, 0.05)
        self.assertGreater(self.get_count(report, "proofs rejected for mutants"), 0)

    def test_extended_features_together(self) -> None:
        tuning = ["vacuity_min_ms=0", "reductions_start_first=1", "symmetry_min_states=1", "stubborn_min_percent=0"]
        report = self.run_differential("--extended", "--seed", "2000000", "--count", "100", "--seconds", "10",
                                       *(f"--tune={setting}" for setting in tuning))
        for label in "settled by the reference", "runs replayed", "certificates accepted":
            self.assertGreater(self.get_count(report, label), self.get_count(report, "models"))
        self.assertGreater(self.get_count(report, "rejections of these"), self.get_count(report, "models"))
        for label in "input errors", "shielded verdicts":
            self.assertGreater(self.get_count(report, label), self.get_count(report, "models") // 10)
        self.assertGreater(self.get_count(report, "symmetry"), self.get_count(report, "models") // 10)

    def test_every_n(self) -> None:
        tuning = ["vacuity_min_ms=0", "family_max_values=1", "lemma_max_counterexamples=20", "view_max_paths=100000"]
        report = self.run_differential("--extended", "--seed", "3000000", "--count", "100", "--seconds", "5", "--engine", "every-n",
                                       "--timeout", str(10 * TIMEOUT), *(f"--tune={setting}" for setting in tuning))
        [(_, proof_count, _, _)] = ENGINE_ROW.findall(report)
        self.assertGreater(int(proof_count), self.get_count(report, "models") // 5)


if __name__ == "__main__":
    unittest.main()
