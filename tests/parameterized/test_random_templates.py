"""Whatever is proved for every N on a random template must not be violated by any member.

$TEMPLATE_SEEDS, as FIRST..LAST, chooses other templates."""

import os
import re
import unittest
from typing import Any

from cli import BAD_INPUT, HigmanTest
from family_certificate import assert_certified
from templates import generate_template

CLAIM_COUNT = 20
FIRST_SEED, LAST_SEED = map(int, os.environ.get("TEMPLATE_SEEDS", "1..8").split(".."))
PROVERS_ONLY = ("--threads", "1", "--timeout", "2", "--tune", "family_max_values=1", "--tune", "lemma_max_counterexamples=20")
MEMBER_OPTIONS = ("--threads", "1", "--timeout", "0.15", "--tune", "proof_check_percent=0")
SIZES = "2,3,4,5,7"
HISTORY_FUNCTIONS = re.compile(r"\b(counted|quorum|sent_by|cell)\(")


class RandomTemplateTest(HigmanTest):
    def find_violations(self, *claims: str) -> tuple[list[str], int]:
        """Returns the members that violate the conjunction of `claims`, and how many are settled."""
        arguments = [argument for claim in claims for argument in ("-q", claim)]
        batch = self.run_higman("check", "model.lcs", "--json", "-D", f"N={SIZES}", *MEMBER_OPTIONS, *arguments)
        self.assertNotEqual(batch.status, BAD_INPUT, batch.err)
        results = [(member["defines"], result) for member in batch.json()["batch"] for result in member["results"]
                   if result["property"] in claims]
        return ([f"{defines} {result['property']}" for defines, result in results if result["verdict"] == "violated"],
                sum(result["verdict"] != "unknown" for _, result in results))

    def prove_claims(self) -> list[Any]:
        outcome = self.run_higman("check", "model.lcs", "--json", "-D", "N=2..", *PROVERS_ONLY,
                                  *(f"--property=claim_{number}" for number in range(CLAIM_COUNT)),
                                  "-p", "no_deadlock", "-p", "in_range", "--certificate", "proof.json")
        if outcome.status == BAD_INPUT:
            self.assertIn("cannot be evaluated", outcome.err)
            return []
        self.assertNotIn("internal error", outcome.out)
        proved = [result for result in outcome.json()["results"] if result["verdict"] == "holds"]
        assert_certified(self, [result["property"] for result in proved], "N=2..")
        return proved

    def test_proofs_agree_with_members(self) -> None:
        proof_count = lemma_count = settled_count = 0
        for seed in range(FIRST_SEED, LAST_SEED + 1):
            text = generate_template(seed, CLAIM_COUNT)
            with self.subTest(seed=seed, model=text):
                self.write("model.lcs", text)
                proved = self.prove_claims()
                lemmas = sorted({line for result in proved for line in result.get("invariant", "").splitlines()
                                 if not HISTORY_FUNCTIONS.search(line)})
                claims = [result["claim"] for result in proved]
                invariants = [claim for claim in claims + lemmas if claim.startswith("never ")]
                queries = [claim for claim in claims if claim not in invariants]
                if invariants:
                    queries.append("never " + " || ".join(f"({claim.removeprefix('never ')})" for claim in invariants))
                violations, count = self.find_violations(*queries) if queries else ([], 0)
                self.assertEqual(violations, [])
                proof_count += len(proved)
                lemma_count += len(lemmas)
                settled_count += count
        template_count = LAST_SEED - FIRST_SEED + 1
        print(f"{template_count} templates: {proof_count} proofs, {lemma_count} lemmas, {settled_count} members settled")
        self.assertGreater(proof_count, 2 * template_count)
        self.assertGreater(lemma_count, template_count)
        self.assertGreater(settled_count, 2 * template_count)


if __name__ == "__main__":
    unittest.main()
