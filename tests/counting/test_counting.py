"""Linear invariants, queue ranks, long runs, staged pumps, premises, lemmas and hints, with their certificates."""

import copy
import json
import random
import unittest
from pathlib import Path
from typing import Any

from cli import EXAMPLES, SOURCE, HigmanTest

MODELS = SOURCE / "tests" / "counting" / "models"
QUEUES = EXAMPLES / "queues"
LEMMAS = """
message tick;
channel ticks: reliable;
component Clock {
  var low: 0..9 = 0;
  var high: 0..9 = 0;
  initial run;
  run -> run when high < 9 do high := high + 1, ticks ! tick;
  run -> run do ticks ? tick, low := low + 1;
}
invariant wrong: Clock.high < 5;
invariant ordered: Clock.low <= Clock.high;
property consistent: never Clock.low == 9 && Clock.high == 0;
property small: always Clock.high < 7;
"""


class CountingTest(HigmanTest):
    def check_and_certify(self, model: Path, engine: str, name: str, verdict: str, *options: str) -> Any:
        """Returns the certificate."""
        arguments = ("--engine", engine, "-p", name, "--certificate", "proof.json")
        self.assertEqual(self.get_verdicts(model, *options, *arguments)[name], verdict)
        self.assertEqual(self.run_higman("certify", model, "proof.json", *options).status, 0)
        return json.loads(self.read("proof.json"))

    def assert_rejected(self, model: Path, certificate: Any, *options: str) -> None:
        self.write("changed.json", json.dumps(certificate))
        self.assertEqual(self.run_higman("certify", model, "changed.json", *options).status, 1)

    def test_proofs_do_not_transfer_to_the_faulty_model(self) -> None:
        for model, engine, name, options in (
            (MODELS / "window_credit.lcs", "linear", "within_window", ("-D", "WINDOW=1000000")),
            (MODELS / "reliable_ack_count.lcs", "linear", "drained", ()),
            (MODELS / "reliable_rpc.lcs", "queue-rank", "answered", ()),
            (MODELS / "reliable_rpc.lcs", "queue-rank", "answered", ("-D", "CLIENTS=1")),  # its last slot has no bits
            (MODELS / "leadsto_premises.lcs", "premises", "end_to_end", ("-D", "HOPS=12")),
            (MODELS / "two_stage.lcs", "linear", "output_bounded", ()),
            (QUEUES / "snapshot.lcs", "linear", "consistent", ("-D", "COINS=1000")),
            (QUEUES / "ssh_window.lcs", "linear", "never_stalls", ()),
            (QUEUES / "ssh_window.lcs", "linear", "writes", ()),
            (MODELS / "slot_pool.lcs", "linear", "grants", ()),
            (MODELS / "batch_commit.lcs", "linear", "within_batch", ()),
            (MODELS / "batch_commit.lcs", "linear", "in_range", ()),
            (QUEUES / "framing.lcs", "regular", "parses", ()),
            (QUEUES / "striping.lcs", "regular", "balanced", ()),
            (QUEUES / "striping.lcs", "regular", "in_range", ()),
            (MODELS / "pipeline.lcs", "send-order", "in_order", ()),
        ):
            with self.subTest(model=model.name, name=name, options=options):
                certificate = self.check_and_certify(model, engine, name, "holds", *options)
                self.assert_rejected(model, certificate, *options, "-D", "BUG=true")

    def test_a_target_is_split_on_the_condition_of_an_invariant(self) -> None:
        self.check_and_certify(MODELS / "batched_window.lcs", "linear", "within_window", "holds")

    def test_an_infeasible_branch_does_not_index_out_of_bounds(self) -> None:
        model = self.write("index.lcs", """
            var left: 0..9 = 0;  var right: 0..9 = 0;  var marks[0..1]: bool = false;
            component Marker { initial run; run -> run do marks[(left + right) % 2] := true; }
            property unchanged: always left == 0;""")
        self.check_and_certify(model, "linear", "unchanged", "holds")

    def test_a_message_waits_behind_endless_traffic(self) -> None:
        model = QUEUES / "mqtt_quota.lcs"
        self.check_and_certify(model, "linear", "refills", "holds")
        for assumption in "", " assuming weak Client":
            claim = "Client.quota == 0 leadsto Client.quota > 0" + assumption
            verdicts = self.get_verdicts(model, "-q", claim, "--engine", "linear", "-D", "RECEIVE_MAXIMUM=2")
            self.assertEqual(verdicts[claim], "unknown")

    def test_a_stall_is_excluded_only_by_a_stable_guard(self) -> None:
        """`take` is enabled infinitely often, but `rotate` disables it again without changing any count."""
        model = self.write("rotation.lcs", """
            message item, filler;
            channel queue: reliable = item filler;
            component Rotator { initial run;
              rotate: run -> run do queue ? item, queue ! item;  rotate: run -> run do queue ? filler, queue ! filler; }
            component Taker { initial run; take: run -> done do queue ? item; take: run -> done do empty(queue); }
            property is_taken: eventually Taker@done assuming weak events;""")
        self.assertEqual(self.get_verdicts(model)["is_taken"], "violated")
        self.assertEqual(self.get_verdicts(model, "--engine", "linear")["is_taken"], "unknown")

    def test_each_round_has_its_own_invariant(self) -> None:
        model = MODELS / "doubling.lcs"
        certificate = self.check_and_certify(model, "linear", "target_reached", "violated", "-D", "BUG=true")
        self.assert_rejected(model, certificate)
        for table in "slots", "markers", "invariants":
            changed = copy.deepcopy(certificate)
            changed["results"][0]["proof"]["unfolding"][table] = ""
            self.assert_rejected(model, changed, "-D", "BUG=true")

    def test_the_proof_of_a_pipeline_is_linear(self) -> None:
        sizes = []
        for stage_count in 20, 100:
            certificate = self.check_and_certify(MODELS / "pipeline.lcs", "send-order", "in_order", "holds",
                                                 "-D", f"STAGES={stage_count}")
            sizes.append(len(certificate["results"][0]["proof"]["pairs"]))
        self.assertLessEqual(sizes[1], 5 * sizes[0])

    def test_a_violation_with_premises(self) -> None:
        self.check_and_certify(MODELS / "leadsto_premises.lcs", "premises", "end_to_end", "violated", "-D", "BUG=true")

    def test_long_runs(self) -> None:
        self.check_and_certify(MODELS / "doubling.lcs", "lossless-walk", "target_reached", "holds", "-D", "ROUNDS=9")
        options = ("-D", "BITS=8", "-D", "BUG=true")
        self.check_and_certify(MODELS / "binary_counter.lcs", "lossless-walk", "stops", "violated", *options)

    def test_the_text_of_a_long_run_is_abridged(self) -> None:
        text = self.run_higman("check", MODELS / "binary_counter.lcs", "-p", "full_overflow", "-D", "BITS=10").out
        self.assertIn("11264 moves", text)
        self.assertIn("moves omitted", text)
        self.assertLess(text.count("\n"), 150)

    def test_a_long_run_is_stored_as_a_table(self) -> None:
        model, options = MODELS / "binary_counter.lcs", ("-D", "BITS=10")
        certificate = self.check_and_certify(model, "lossless-walk", "full_overflow", "holds", *options)
        run = certificate["results"][0]["run"]
        self.assertEqual(len(run["moves"]), 6)
        for order in run["order"][:-4], "fw==", 0:
            run["order"] = order
            self.assert_rejected(model, certificate, *options)

    def test_the_json_of_a_very_long_run_is_truncated(self) -> None:
        arguments = ("-p", "full_overflow", "-D", "BITS=15", "--engine", "lossless-walk", "--json")
        run = json.loads(self.run_higman("check", MODELS / "binary_counter.lcs", *arguments).out)["results"][0]["run"]
        self.assertEqual((len(run["steps"]), run["omitted_steps"]), (1000, 16 * 2**15 - 1000))

    def test_a_staged_pump_needs_its_earlier_loops(self) -> None:
        model = MODELS / "two_stage.lcs"
        certificate = self.check_and_certify(model, "karp-miller", "batch_bounded", "violated")
        run = certificate["results"][0]["run"]
        self.assertEqual(run["earlier_loops"], [[0, 1]])
        for loops in [], [[1, 1]], [[0, 1], [0, 1]], [[0, 9]]:
            run["earlier_loops"] = loops
            self.assert_rejected(model, certificate)

    def test_only_true_lemmas_are_used(self) -> None:
        model = self.write("lemmas.lcs", LEMMAS)
        expected = {"wrong": "violated", "ordered": "holds", "consistent": "holds", "small": "violated"}
        self.assertEqual(self.get_verdicts(model), expected)
        certificate = self.check_and_certify(model, "lemmas", "consistent", "holds")
        lemmas = certificate["results"][0]["proof"]["lemmas"]
        self.assertEqual(list(lemmas), ["ordered"])
        lemmas["wrong"] = lemmas["ordered"]
        self.assert_rejected(model, certificate)

    def test_lemmas_may_depend_on_each_other(self) -> None:
        text = """component C { var x: 0..9 = 0; var y: 0..9 = 0; var z: 0..9 = 0; initial s;
              s -> s do x := y, y := x;  s -> s when x < 5 do x := x + 1;  s -> s do z := x; }
            invariant wrong: C.x < 3;  invariant first: C.x <= 5;  invariant second: C.y <= 5;
            property copied: always C.z <= 5;"""
        model = self.write("mutual.lcs", text)
        certificate = self.check_and_certify(model, "lemmas", "copied", "holds")
        explanation = self.run_higman("why", model, "-p", "copied", "--engine", "lemmas").out
        self.assertIn("together with the lemmas `first`, `second`:", explanation)
        self.assert_rejected(self.write("faulty.lcs", text.replace("x < 5", "x < 6")), certificate)

    def test_induction_with_random_lemmas_agrees_with_exploration(self) -> None:
        generator = random.Random(1)
        induction_count = 0
        for _ in range(20):
            rules = [f"s -> s when {a} < {generator.choice([b, '2', '3'])} do {generator.choice([f'{a} := {a} + 1', f'{a} := {b}'])};"
                     for a, b in (generator.sample("xyz", 2) for _ in range(3))]
            lemmas = [f"invariant lemma{i}: {a} <= {generator.choice([b, '1', '2', '3'])};"
                      for i, (a, b) in enumerate(generator.sample("xyz", 2) for _ in range(6))]
            model = self.write("random.lcs", " ".join([*(f"var {name}: 0..4 = 0;" for name in "xyz"),
                                                       "component C { initial s;", *rules, "}", *lemmas]))
            expected = self.get_verdicts(model, "--engine", "explore")
            for result in self.run_higman("check", model, "--engine", "lemmas", "--json", "--certificate", "proof.json").json()["results"]:
                self.assertIn(result["verdict"], (expected[result["property"]], "unknown"))
                induction_count += result["method"].startswith("induction on the claim, with")
            self.assertNotIn("rejected: ", self.run_higman("certify", model, "proof.json").out.partition("The certificate")[0])
        self.assertGreaterEqual(induction_count, 5)

    def test_a_lemma_is_a_state_formula(self) -> None:
        model = self.write("temporal.lcs", LEMMAS + "invariant late: eventually Clock.low == 9;\n")
        self.assertIn("an invariant", self.get_error_message("check", model))

    def test_hints(self) -> None:
        model = MODELS / "reliable_rpc.lcs"
        text = self.run_higman("check", model, "-q", "Client[1]@waiting leadsto Client[1]@idle").out
        self.assertRegex(text, r"hint +the loop starves \S+; assuming 'weak components' rules it out")
        self.assertIn("--bound K", self.run_higman("check", model, "--engine", "premises").out)

    def test_an_unknown_has_the_partial_results_of_a_reduced_model(self) -> None:
        model = self.write("reduced.lcs", """
            message get, put;
            channel pending, requests: reliable;
            var unused: 0..999 = 0;
            component Client { initial run;
              run -> run do pending ! get, requests ! get, unused := (unused + 1) % 1000;
              run -> run do pending ! put, requests ! put;
              run -> run do pending ? get, requests ? get;  run -> run do pending ? put, requests ? put;
              run -> failed do pending ? get, requests ? put; }
            property matched: never Client@failed;""")
        text = self.run_higman("check", model, "--timeout", "2", "--tune", "reductions_start_first=1").out
        self.assertRegex(text, r"reason .*no such run has fewer than \d+ moves")
        self.assertRegex(text, r"hint +--bound K .*; a longer --timeout may suffice")


if __name__ == "__main__":
    unittest.main()
