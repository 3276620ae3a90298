"""Files in the formats of a release must open in every later one. They are never regenerated.

Each is named after its model: MODEL.NAME.json is a certificate, and MODEL.run or MODEL.NAME.run a saved run.
"""

import json
import re
import unittest
from pathlib import Path

from cli import SOURCE, HigmanTest

STORED = SOURCE / "tests" / "stored"
CERTIFICATES = sorted(STORED.glob("*/*.json"))
RUNS = sorted(STORED.glob("*/*.run"))

# Those of the releases so far.
PROOF_KINDS = {
    "backward", "bounded", "clauses", "cone", "configurations", "counters", "coverability", "ctl-graph",
    "ctl-reduction", "dead-values", "descent", "faultless", "finite", "goal-graph", "invariant", "lemmas", "linear",
    "loop-equations", "maxima", "members", "merged-statements", "message-sets", "monitor", "optional-rules", "parts",
    "premises", "probability", "queue-rank", "random", "random-conjuncts", "ranking", "regular", "send-order",
    "slice", "state-machines", "stubborn", "types", "unassumed", "unblocked-part", "unreachable-target",
    "user-lemmas", "views",
}
RUN_ENDINGS = {"target", "fault", "blocked", "doomed", "loop", "pump"}
MODEL_SUFFIXES = {".lcs", ".scm", ".fsm", ".pnet", ".lola", ".tpn", ".spec", ".pnml", ".pml", ".ccs"}


def get_model_path(path: Path) -> Path:
    return path.with_name(".".join(path.name.split(".")[:2]))


def list_values(paths: list[Path], key: str) -> set[str]:
    """Returns the string values of the members named `key`, at any depth, in the JSON files `paths`."""
    return {value for path in paths for value in re.findall(f'"{key}": ?"([^"]*)"', path.read_text())}


class StoredData(HigmanTest):
    def test_files_cover_every_proof_kind_ending_and_format(self) -> None:
        self.assertLessEqual(PROOF_KINDS, list_values(CERTIFICATES, "kind"))
        for paths in (CERTIFICATES, RUNS):
            self.assertLessEqual(RUN_ENDINGS, list_values(paths, "ending"))
            self.assertLessEqual(MODEL_SUFFIXES, {get_model_path(path).suffix for path in paths})

    def test_certificates_are_accepted(self) -> None:
        for certificate in CERTIFICATES:
            with self.subTest(certificate.name):
                document = json.loads(certificate.read_text())
                defines = [f"--define={name}={value}" for name, value in document.get("defines", {}).items()]
                report = self.run_higman("certify", get_model_path(certificate), certificate, "--json", *defines).json()
                stored = document["results"]
                self.assertEqual([result["accepted"] for result in report["results"][: len(stored)]], [True] * len(stored))
                # channels.lcs has a fault, which a certificate written under --engine could omit.
                hides_fault = certificate.name.startswith("channels.lcs") and all(entry["claim"] != "in_range" for entry in stored)
                self.assertEqual(report["accepted"], not hides_fault)

    def test_saved_runs_open_with_every_move(self) -> None:
        for path in RUNS:
            with self.subTest(path.name):
                script = self.write("open.higman", f'load "{get_model_path(path)}"\nopen "{path}"\nsave copy.run\n')
                result = self.run_higman("run", script, status=0)
                self.assertNotIn("error", result.err)
                expected, actual = json.loads(path.read_text()), json.loads(self.read("copy.run"))
                self.assertEqual(actual.get("claim"), expected.get("claim"))
                self.assertEqual(actual["run"], expected["run"])


if __name__ == "__main__":
    unittest.main()
