"""No verdict rests on the arbitrary value of an expression that faults in a claim or in a lemma."""

import json
import unittest
from typing import Any

from cli import HOLDS, VIOLATED, HigmanTest

SENDERS = """
message m;
channel c: lossy(1);
var flags[0..1]: bool = true;
component Node[i in 0..2] { initial idle; send: idle -> done do c ! m; }
"""
COUNTDOWN = """
var x: 0..1 = 1;
var y: 0..10 = 1;
component A { initial first; first -> second do x := 0; }
"""


class ClaimFaults(HigmanTest):
    def get_certificate(self, model: str, *arguments: str) -> Any:
        self.run_higman("check", model, *arguments, "--certificate", "original.json")
        return json.loads(self.read("original.json"))

    def get_rejection(self, model: str, certificate: Any, *arguments: str) -> str:
        path = self.write("edited.json", json.dumps(certificate))
        return self.run_higman("certify", model, path, *arguments, status=VIOLATED).out

    def test_a_fault_that_depends_on_an_event_or_on_enabledness_is_an_input_error(self) -> None:
        self.write("senders.lcs", SENDERS)
        for claim, message in {
            "always flags[if Node[0].send then 2 else 0]": "after 0 moves: index 2 is outside 0..1",
            "always flags[count i in 0..2: enabled(Node[i])]": "after 0 moves: index 3 is outside 0..1",
            "always 10 / (count i in 0..2: Node[i].send) > -100": "after 3 moves: division by zero",
            "always !Node[if sent(c) then 5 else 0]@done": "index 5 is outside 0..2",
            "reachable 1 % (if sent(c) then 0 else 2) == 0": "division by zero",
            "ctl AG flags[if enabled(Node[0]) then 0 else 2]": "index 2 is outside 0..1",
            "terminates assuming (always eventually flags[if sent(c) then 2 else 0])": "index 2 is outside 0..1",
            "always (Node[0]@idle => nexttime flags[if Node[0]@done && sent(c) then 2 else 0])": "index 2",
        }.items():
            for milliseconds in (0, 250):
                with self.subTest(claim, milliseconds=milliseconds):
                    tuning = f"fault_precheck_ms={milliseconds}"
                    self.assertIn(message, self.get_error_message("check", "senders.lcs", "-q", claim, "--tune", tuning))

    def test_an_index_that_no_step_takes_out_of_range_is_accepted(self) -> None:
        self.write("senders.lcs", SENDERS)
        for claim, status in {
            "always flags[count i in 0..2: Node[i].send]": HOLDS,
            "always (Node[0]@idle && Node[1]@idle => 1 / (count i in 0..2: Node[i].send) == 1)": HOLDS,
            "always !flags[count i in 0..2: Node[i].send]": VIOLATED,
            "always Node[0]@idle && 1 / (if sent(c) || Node[1]@done then 1 else 0) == 1": VIOLATED,
        }.items():
            with self.subTest(claim):
                self.run_higman("check", "senders.lcs", "-q", claim, "--certificate", "c.json", status=status)
                self.run_higman("certify", "senders.lcs", "c.json", status=HOLDS)

    def test_certify_rejects_a_proof_of_a_claim_that_faults_on_an_event(self) -> None:
        self.write("senders.lcs", SENDERS)
        certificate = self.get_certificate("senders.lcs", "-q", "always flags[if sent(c) then 1 else 0]")
        certificate["results"][0]["claim"] = "always flags[if sent(c) then 2 else 0]"
        self.assertIn("a fault is reachable", self.get_rejection("senders.lcs", certificate))

    def test_certify_rejects_a_run_along_which_the_claim_faults(self) -> None:
        self.write("countdown.lcs", COUNTDOWN)
        for original, edited in {
            "reachable x == 0": "reachable y / x < -5",
            "always x == 1": "always y / x == 1",
            "eventually y == 2": "x != 0 leadsto y / x == 2",
        }.items():
            with self.subTest(edited):
                certificate = self.get_certificate("countdown.lcs", "-q", original)
                certificate["results"][0]["claim"] = edited
                self.assertIn("the claim faults along it", self.get_rejection("countdown.lcs", certificate))

    def test_certify_rejects_a_loop_whose_fairness_depends_on_a_fault_elsewhere(self) -> None:
        self.write("loop.lcs", COUNTDOWN + "component B { initial idle; idle -> idle; }")
        certificate = self.get_certificate("loop.lcs", "-q", "eventually x == 0")
        certificate["results"][0]["claim"] = "eventually x == 0 assuming recurrent(x == 0 && y / x > 1)"
        self.assertIn("a fault is reachable", self.get_rejection("loop.lcs", certificate))

    def test_certify_evaluates_a_query_that_is_also_the_name_of_a_property(self) -> None:
        self.write("names.lcs", COUNTDOWN + "def safe = always y / x < 5; property safe: always y == 1;")
        certificate = self.get_certificate("names.lcs", "-q", "always y == 1 assuming weak components", "--engine", "sweep")
        certificate["results"][0]["claim"] = "safe"
        self.assertIn("a fault is reachable", self.get_rejection("names.lcs", certificate))

    def test_certify_looks_for_faults_in_the_model_that_a_property_is_about(self) -> None:
        """`_nr_pr` counts the claim of an `ltl` block, so only there is the index 2."""
        program = "bool a[2]; byte x; active proctype P() { x = _nr_pr } ltl clear { [] !a[INDEX] }"
        self.write("safe.pml", program.replace("INDEX", "x % 2"))
        self.write("faulty.pml", program.replace("INDEX", "x"))
        certificate = self.get_certificate("safe.pml", "-p", "clear", "--engine", "explore")
        self.assertIn("a fault is reachable", self.get_rejection("faulty.pml", certificate))

    def test_certify_looks_for_faults_in_the_member_that_violates_a_claim(self) -> None:
        self.write("family.lcs", "const N = 1; var x: 0..2 = 2; component A[i in 1..N] { initial s; s -> t when x > 0 do x := x - 1; }")
        certificate = self.get_certificate("family.lcs", "-D", "N=1..", "-q", "ctl N == 1 || EF (x > 0 && 10 / x == 7)")
        self.run_higman("certify", "family.lcs", "original.json", "-D", "N=1..", status=HOLDS)
        certificate["results"][0]["claim"] = "ctl N == 1 || EF 10 / x == 7"
        self.assertIn("a fault is reachable", self.get_rejection("family.lcs", certificate, "-D", "N=1.."))

    def test_a_lemma_that_faults_is_not_used(self) -> None:
        """Where x is 0, the evaluator gives the lemma the value true, and partial evaluation gives it false."""
        self.write("lemma.lcs", COUNTDOWN + "invariant faulty: x == 1 || y / x < -5; property false_claim: never A@second;")
        proofs = {
            engine: self.get_certificate("lemma.lcs", "-q", "never A@second && x == 1", "--engine", engine)
            for engine in ("explore", "backward")
        }
        certificate = proofs["backward"]
        result = certificate["results"][0]
        lemmas = {"faulty": {"proof": proofs["explore"]["results"][0]["proof"]}}
        result.update(property="false_claim", proof={"kind": "user-lemmas", "lemmas": lemmas, "proof": result["proof"]})
        self.assertIn("false_claim: rejected", self.get_rejection("lemma.lcs", certificate))
        outcome = self.run_higman("check", "lemma.lcs", "-p", "false_claim", "--engine", "lemmas")
        self.assertIn("0 lemmas were proved", outcome.out)


if __name__ == "__main__":
    unittest.main()
