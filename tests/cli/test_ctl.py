"""`ctl` claims through the command line: syntax, counterexamples, certificates and other formats."""

import json
import unittest
from pathlib import Path
from typing import Any

from cli import BAD_INPUT, EXAMPLES, HOLDS, UNKNOWN, VIOLATED, HigmanTest

RECOVERY = EXAMPLES / "ctl/recovery.lcs"
FORK = """
component P { initial start; left: start -> looping; right: start -> stopped; spin: looping -> looping;
              leave: looping -> start; }
"""
RELIABLE_FLOOD = """
message m;
channel c: reliable;
component Sender { initial on; on -> on do c ! m; on -> off; off -> off do c ! m; }
component Receiver { initial idle; idle -> busy do c ? m; busy -> idle; }
"""


class Ctl(HigmanTest):
    def assert_verdicts(self, model: Path, expected: dict[str, str]) -> None:
        """Checks each query of `expected`, and certifies the results."""
        queries = [argument for claim in expected for argument in ("-q", claim)]
        self.assertEqual(self.get_verdicts(model, *queries, "--certificate", "certificate.json", "--timeout", "20"), expected)
        self.run_higman("certify", model, "certificate.json", status=HOLDS)

    def get_violation(self, model: Path, claim: str, *options: str) -> dict[str, Any]:
        output = self.run_higman("check", model, "-q", claim, "--json", *options, status=VIOLATED).out
        result: dict[str, Any] = json.loads(output)["results"][0]
        return result

    def test_each_operator(self) -> None:
        self.assert_verdicts(
            self.write("fork.lcs", FORK),
            {
                "ctl EX P@stopped": "holds",
                "ctl AX P@stopped": "violated",
                "ctl AG (P@stopped => EX P@stopped)": "holds",
                "ctl AG EF P@stopped": "holds",
                "ctl AG EF P@start": "violated",
                "ctl AF P@stopped": "violated",
                "ctl AF P@stopped assuming strong rules": "holds",
                "ctl EX EG P@looping": "holds",
                "ctl EX EG P@looping assuming weak rules": "violated",
                "ctl E[!P@looping && true until P@stopped || false]": "holds",
                "ctl A[P@start until P@stopped]": "violated",
                "ctl A[EF P@stopped until !P@start]": "holds",
                "ctl EF P@looping assuming eventually always P@start": "holds",
                "ctl EG !P@stopped assuming eventually always P@start": "violated",
            },
        )

    def test_optional_steps_are_possible_and_not_forced(self) -> None:
        self.assert_verdicts(
            self.write("optional.lcs", "component P { initial a; optional go: a -> b; }"),
            {"ctl EF P@b": "holds", "ctl AF P@b": "violated", "ctl EG P@a": "holds", "ctl AX AX P@b": "violated",
             "ctl AX (P@b || AG P@a)": "violated"},
        )

    def test_unbounded_lossy_channels(self) -> None:
        self.assert_verdicts(
            RECOVERY,
            {
                "ctl AG (Client@waiting => EF (Client@waiting && len(up) == 3))": "holds",
                "ctl AG E[len(down) <= 1 until Client@served]": "violated",
                "ctl AG (Client@waiting => EX (empty(down) && AX !Client@served))": "holds",
                "ctl EF AG Client@served": "holds",
                "ctl AG (Client@waiting => AF AG Client@served) assuming weak components, delivery": "holds",
            },
        )

    def test_unbounded_reliable_channel(self) -> None:
        self.assert_verdicts(
            self.write("flood.lcs", RELIABLE_FLOOD),
            {"ctl AG EF Sender@on": "violated", "ctl EF len(c) == 40": "holds", "ctl (EF Receiver@busy) && EX Sender@off": "holds",
             "ctl AG (Sender@off => AG Sender@off)": "holds"},
        )

    def test_the_run_ends_where_the_innermost_subformula_is_false(self) -> None:
        for engine in ("ctl-saturation", "ctl-recovery"):
            result = self.get_violation(RECOVERY, "ctl AG EF Client@served", "-D", "REPEAT=0", "--engine", engine)
            self.assertEqual((result["cause"], result["cause_position"]), ("EF Client@served is false", 3))
        for engine in ("ctl-saturation", "ctl-linear", "ctl-graph"):
            result = self.get_violation(RECOVERY, "ctl AG (Client@waiting => AG !Server@answered)", "--engine", engine)
            self.assertEqual((result["cause"], result["cause_position"]), ("Server@answered is true", 3))

    def test_a_false_eventuality_has_its_bindings_and_a_loop(self) -> None:
        model = EXAMPLES / "fairness/filter_lock.lcs"
        claim = "ctl forall i in 1..2: AG (Process[i]@defer => AF Process[i]@critical)"
        for engine in ("ctl-graph", "ctl-linear"):
            output = self.run_higman("check", model, "-q", claim, "--engine", engine, status=VIOLATED).out
            self.assertRegex(output, r"After move \d+, AF Process\[i\]@critical is false for i = [12]\. Moves .* repeat")

    def test_changed_certificates_are_rejected(self) -> None:
        for engine in ("ctl-graph", "ctl-saturation", "ctl-recovery"):
            arguments = ["-D", "REPEAT=0", "--bound", "1"]
            self.run_higman("check", RECOVERY, *arguments, "-q", "ctl AG EF Client@served", "--engine", engine,
                            "--certificate", "certificate.json", status=VIOLATED)
            self.run_higman("certify", RECOVERY, *arguments, "certificate.json", status=HOLDS)
            self.run_higman("certify", RECOVERY, "--bound", "1", "certificate.json", status=VIOLATED)
            text = self.read("certificate.json")
            for change in ("verdict", "position", "subformula", "proof"):
                certificate = json.loads(text)
                entry = certificate["results"][0]
                if change == "verdict":
                    entry["verdict"] = "holds"
                elif change == "position":
                    entry["run"]["subformula"][1] = 0
                elif change == "subformula":
                    entry["run"]["subformula"][0] = 99
                else:
                    del entry["proof"]
                changed = self.write("changed.json", json.dumps(certificate))
                self.run_higman("certify", RECOVERY, *arguments, changed, status=VIOLATED)

    def test_errors(self) -> None:
        model = self.write("fork.lcs", FORK)
        for claim, message in {
            "always reachable P@start": "write `ctl AG EF S`",
            "AG P@start": "only for a claim that starts with `ctl`",
            "ctl always P@start": "the temporal operators of `ctl` are",
            "ctl AG (P@start until P@stopped)": "the temporal operators of `ctl` are",
            "ctl AG (P.left => AF P@start)": "an event can only be the operand of",
            "ctl EF P@start && EF P@stopped": "this is ambiguous",
            "ctl AF P@start assuming random": "`random` does not apply to `ctl`",
            "ctl AF P@start assuming loss(0.5)": "only for `probability`",
        }.items():
            self.assertIn(message, self.run_higman("check", model, "-q", claim, status=BAD_INPUT).err)

    def test_new_words_stay_available_as_names(self) -> None:
        self.assert_verdicts(
            self.write("names.lcs", "var ctl: bool = true; var AF: bool = true; var E[0..1]: bool = true;"
                                    "component A[i in 0..1] { initial s; s -> t; }"),
            {"initially ctl": "holds", "ctl && eventually A[0]@t": "holds", "ctl AG AF": "holds",
             "ctl A[E[0] until A[1]@t]": "holds", "ctl E[A[0]@t until !ctl]": "violated"},
        )

    def test_a_fault_outside_the_counterexample_is_an_input_error(self) -> None:
        model = self.write("fault.lcs", "component P { var x: 0..1 = 1; initial a; a -> b do x := 0; }")
        result = self.run_higman("check", model, "-q", "ctl EF 2 / P.x == 7", "--tune", "fault_precheck_ms=0", status=BAD_INPUT)
        self.assertIn("cannot be evaluated after 1 move", result.err)

    def test_a_fault_in_an_event_is_an_input_error(self) -> None:
        model = self.write("event.lcs", "message m(0..1); channel c; def starts(i: 0..1) = i == 0 || sent(c);"
                                        "component P[i in 0..1] { initial s; go: s -> t do c ! m(i); }")
        for claim in ("forall i in 0..2: EF P[i].go", "EF (P[0].go || sent(c, m(2)))", "EF starts(2)",
                      "AG !enabled(starts(2))"):
            with self.subTest(claim):
                self.assertIn("2 is outside 0..1", self.get_error_message("check", model, "-q", f"ctl {claim}"))
        self.assert_verdicts(model, {"ctl forall i in 0..2: i < 2 => (EF P[i].go)": "holds"})

    def test_a_condition_shields_a_fault_only_in_its_own_configuration(self) -> None:
        model = self.write("shield.lcs", "var x: 0..2 = 2; component P { initial s; s -> s when x > 0 do x := x - 1; }")
        for claim in ("x != 0 leadsto 10 / x < 1", "always (x != 0 => always 10 / x >= 0)",
                      "always (x != 0 => nexttime 10 / x != 7)", "x != 0 => (10 / x != 7 until x == 3)",
                      "ctl AG (x != 0 => EF 10 / x < 1)", "x != 0 leadsto 10 / x < 1 assuming random"):
            with self.subTest(claim):
                result = self.run_higman("check", model, "-q", claim, status=BAD_INPUT)
                self.assertIn("cannot be evaluated after 2 moves: division by zero", result.err)
        result = self.run_higman("check", model, "-q", "always (x != 2 => once 10 / (x - 2) == 7)", status=BAD_INPUT)
        self.assertIn("cannot be evaluated after 0 moves", result.err)
        for claim in ("x != 0 leadsto 10 / x == 10", "always (x == 2 => nexttime 10 / x == 10)",
                      "always (x != 0 => (10 / x > 0 until x == 0))", "always (x != 0 => historically 10 / x > 0)",
                      "ctl AG (x != 0 => EF 10 / x == 10)", "always (x != 2 => always 10 / (x - 2) < 0)"):
            with self.subTest(claim):
                self.run_higman("check", model, "-q", claim, "--certificate", "c.json", status=HOLDS)
                self.run_higman("certify", model, "c.json", status=HOLDS)
        self.run_higman("check", model, "-q", "always (x != 0 => always 10 / x == 5)", status=VIOLATED)

    def test_a_fault_beyond_a_run_that_needs_a_proof_is_an_input_error(self) -> None:
        model = self.write("beyond.lcs", "var x: 0..1 = 1; component P { initial a; a -> a; a -> b do x := 0; }")
        for claim in ("x != 0 leadsto 10 / x == 7 assuming random", "eventually 10 / x == 7 assuming random",
                      "always eventually 10 / x == 7 assuming random", "eventually P@b assuming recurrent(10 / x == 7)"):
            with self.subTest(claim):
                result = self.run_higman("check", model, "-q", claim, "--tune", "fault_precheck_ms=0", status=BAD_INPUT)
                self.assertIn("cannot be evaluated after 1 move: division by zero", result.err)

    def test_a_fault_that_makes_a_run_fail_replay_is_no_internal_error(self) -> None:
        model = self.write("replay.lcs", "message m; channel c: reliable = m;\n"
                           "component P { initial a; a -> b; } component Q { initial a; a -> a do c ? m; }")
        claim = "never !(c has m) || (if P@a then 1 else 0) / (if !P@b then 1 else 0) == 0"
        result = self.run_higman("check", model, "-q", claim, "--engine", "stubborn", "--tune", "fault_precheck_ms=0",
                                 "--tune", "stubborn_min_percent=0")
        self.assertIn(result.status, (UNKNOWN, BAD_INPUT))
        self.assertNotIn("internal error", result.out + result.err)

    def test_a_loop_replays_if_extreme_is_too_large_for_a_formula(self) -> None:
        model = self.write("die.lcs", "component P { var x: 0..99 = 0; initial a; a -> a do random k in 0..99 { x := k }; }")
        self.run_higman("check", model, "-q", "ctl AF AG P.x == 0 assuming extreme", "--certificate", "c.json", status=VIOLATED)
        self.run_higman("certify", model, "c.json", status=HOLDS)
        self.assertEqual(list(self.get_verdicts(model, "-q", "ctl AF P.x == 7 assuming extreme").values()), ["holds"])

    def test_feasible_assumptions_need_no_search_for_a_fair_continuation(self) -> None:
        for assumption in "hyperfair events", "recurrent(Client@served)", "strong states", "hyperfair rules, extreme, justness":
            with self.subTest(assumption):
                claim = f"ctl AG EF Client@served assuming {assumption}"
                self.assert_verdicts(RECOVERY, {claim: "holds"})
                self.assertRegex(self.run_higman("check", RECOVERY, "-q", claim).out, r"class +decidable")

    def test_vacuity(self) -> None:
        model = self.write("fork.lcs", FORK)
        output = self.run_higman("check", model, "-q", "ctl AG (P@start && P@stopped => EF P@start)", status=UNKNOWN)
        self.assertIn("its premise is never reached", output.out)

    def test_ccs_actions(self) -> None:
        self.assert_verdicts(
            self.write("choice.ccs", "P = a.(b.P + c.0); system P;"),
            {"ctl EF c": "holds", "ctl AG EF a": "violated", "ctl AG (enabled(b) => enabled(c))": "holds"},
        )

    def test_enabledness_of_different_rules_is_no_common_factor(self) -> None:
        model = self.write("rules.lcs", "var x: bool = false; var y: bool = true;\n"
                           "component P { initial s; blocked: s -> s when x; spin: s -> s; }")
        for claim, status in (("ctl AG ((enabled(P.blocked) && x) || (enabled(P.spin) && y))", HOLDS),
                              ("ctl AG ((enabled(P.spin) && x) || (enabled(P.blocked) && y))", VIOLATED)):
            self.run_higman("check", model, "-q", claim, "--engine", "ctl-graph", status=status)

    def test_promela_skips_the_states_inside_atomic(self) -> None:
        model = self.write("atomic.pml", "byte x; chan c = [1] of {bit};\n"
                           "active proctype P() { do :: atomic { x = 1; c!0; c?0; x = 0 } :: x = 2; x = 0 od }")
        self.assert_verdicts(model, {"ctl EF x == 1": "violated", "ctl AG EF x == 2": "holds", "ctl EG x == 0": "holds"})
        self.run_higman("check", model, "-q", "ctl EX x == 1", status=BAD_INPUT)

    def test_every_n_only_refutes(self) -> None:
        model = self.write("count.lcs", "const N = 1; component P { var x: 0..N = 0; initial s; s -> s when x < N do x := x + 1; }")
        arguments = ["check", str(model), "-D", "N=1..", "--timeout", "1"]
        self.run_higman(*arguments, "-q", "ctl AG EF P.x <= 2", "--certificate", "certificate.json", status=VIOLATED)
        self.run_higman("certify", model, "-D", "N=1..", "certificate.json", status=HOLDS)
        self.run_higman(*arguments, "-q", "ctl AG EF P.x == N", status=UNKNOWN)

    def test_class_and_explanation(self) -> None:
        output = self.run_higman("why", RECOVERY, "-p", "recovers", "--engine", "ctl-saturation", status=HOLDS).out
        self.assertIn("decidable: on lossy channels, by Higman's lemma (Baier, Bertrand and Schnoebelen)", output)
        self.assertIn("Backward saturation gives", output)
        classes = json.loads(self.run_higman("layout", RECOVERY, "--json", status=HOLDS).out)["classes"]
        self.assertEqual((classes["ctl_reachability"], classes["other_ctl"]), ("decidable", "undecidable"))


if __name__ == "__main__":
    unittest.main()
