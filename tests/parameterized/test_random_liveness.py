"""No member of a random template may violate a liveness claim that is proved for every N.

$TEMPLATE_SEEDS, as FIRST..LAST, chooses other templates."""

import json
import os
import unittest

from cli import BAD_INPUT, HigmanTest
from family_certificate import assert_certified
from liveness_templates import generate_liveness_template

CLAIM_COUNT = 10
FIRST_SEED, LAST_SEED = map(int, os.environ.get("TEMPLATE_SEEDS", "1..12").split(".."))
PROVER_OPTIONS = ("--threads", "1", "--timeout", "0.5", "--tune", "family_max_values=1", "--tune", "view_max_paths=100000",
                  "--tune", "lemma_max_counterexamples=1", "--certificate", "proof.json")
MEMBER_OPTIONS = ("--threads", "1", "--timeout", "0.2", "--tune", "proof_check_percent=0")


class RandomLivenessTest(HigmanTest):
    def check_claims(self, names: list[str], *options: str) -> str:
        outcome = self.run_higman("check", "model.lcs", "--json", *options, *(f"--property={name}" for name in names))
        self.assertNotEqual(outcome.status, BAD_INPUT, outcome.err)
        self.assertNotIn("internal error", outcome.out)
        return outcome.out

    def test_proofs_agree_with_members(self) -> None:
        names = [f"claim_{number}" for number in range(CLAIM_COUNT)]
        proof_count = confirmed_count = 0
        for seed in range(FIRST_SEED, LAST_SEED + 1):
            text = generate_liveness_template(seed, CLAIM_COUNT)
            first = 1 + seed % 2
            sizes = ",".join(map(str, range(first, 6)))
            with self.subTest(seed=seed, model=text):
                self.write("model.lcs", text)
                results = json.loads(self.check_claims(names, "-D", f"N={first}..", *PROVER_OPTIONS))["results"]
                proved = [result["property"] for result in results if result["verdict"] == "holds" and result["property"] in names]
                assert_certified(self, proved, f"N={first}..")
                members = json.loads(self.check_claims(proved, "-D", f"N={sizes}", *MEMBER_OPTIONS))["batch"] if proved else []
                verdicts = [(member["defines"], result["property"], result["verdict"])
                            for member in members for result in member["results"] if result["property"] in proved]
                self.assertEqual([entry for entry in verdicts if entry[2] == "violated"], [])
                proof_count += len(proved)
                confirmed_count += sum(entry[2] == "holds" for entry in verdicts)
        template_count = LAST_SEED - FIRST_SEED + 1
        print(f"{template_count} templates: {proof_count} proofs, confirmed in {confirmed_count} members")
        self.assertGreater(proof_count, template_count)
        self.assertGreater(confirmed_count, 2 * template_count)


if __name__ == "__main__":
    unittest.main()
