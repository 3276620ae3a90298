"""Initial values, temporaries and the faults of receive conditions, under each engine that answers."""

import unittest

from cli import HOLDS, HigmanTest

ENGINES = ["explore", "cartesian", "pairs", "forward", "backward", "guess", "slice", "induction", "reduce"]
ANY_VALUE = """type Vote = {ballot: 1..2, is_final: bool};
message m(Vote?); channel c;
component P {
  var vote: Vote? = any; var log: seq(2) of 1..2 = any; var x: 0..3 = any;
  initial s; final t;
  s -> t do let old = x, x := 3 - x, c ! m(vote), assert old + x == 3;
}
component Q { var seen: Vote? = none; initial s; final s; s -> s do c ? m(let v), seen := v; }
property last_value: never P@s && P.x == 3 && P.log == [2, 2] && P.vote == Vote{ballot: 2, is_final: true};
property forwarded: never Q.seen == Vote{ballot: 2, is_final: false};
property canonical: always (size(P.log) == 0 => P.log == []) && (Q.seen != none => Q.seen == P.vote);
"""
CONDITION = """message m(0..2); channel c{kind}; var ok[1..2]: bool = true; var i: 0..1 = {index};
component A {{ initial s; final s, t; s -> t do c ! m({value}); }}
component B {{ initial s; final s, t; s -> t when ok[i] do c ? m(let k) when ok[k]; }}
"""


class Semantics(HigmanTest):
    def check_engines(self, text: str, name: str, expected: str) -> None:
        """At least three engines give `expected` with an accepted certificate, and none another verdict."""
        model = self.write("m.lcs", text)
        answer_count = 0
        for engine in ENGINES:
            options = ["--engine", engine, "--certificate", "c.json", "--timeout", "20"]
            verdict = self.get_verdicts(model, "-p" if name != "in_range" else "-q", name, *options)[name]
            self.assertIn(verdict, (expected, "unknown"), engine)
            answer_count += verdict == expected
            if verdict == expected:
                self.assertNotIn("rejected", self.run_higman("certify", model, "c.json").out, engine)
        self.assertGreaterEqual(answer_count, 3, name)

    def test_any_gives_every_canonical_value(self) -> None:
        for name, expected in [("last_value", "violated"), ("forwarded", "violated"), ("canonical", "holds")]:
            self.check_engines(ANY_VALUE, name, expected)

    def test_saved_run_keeps_initial_values(self) -> None:
        self.write("m.lcs", ANY_VALUE)
        script = "load m.lcs\ncheck forwarded\nexpect violated\nreplay\nsave r.json\nreset\nopen r.json\nshow\n"
        output = self.run_higman("run", self.write("s.higman", script), status=HOLDS).out
        self.assertIn("vote = Vote{ballot: 2, is_final: false}", output.split("P@")[-1])

    def test_receive_condition_faults_only_on_receivable_message(self) -> None:
        for kind in ["", ": reliable(1)", ": sync"]:
            self.check_engines(CONDITION.format(kind=kind, index=1, value=1), "in_range", "holds")
            self.check_engines(CONDITION.format(kind=kind, index=1, value=0), "in_range", "violated")

    def test_fault_after_send_of_unsent_letter(self) -> None:
        text = """message m(0..3, seq(8) of 0..9); channel c;
        component P { var x: 0..1 = 1; initial s; s -> s do c ! m(2 * x, []), x := x + 1; }"""
        self.check_engines(text, "in_range", "violated")

    def test_guard_faults_without_message(self) -> None:
        text = CONDITION.format(kind="", index=0, value=1).replace(" do c ! m(1)", "")
        self.check_engines(text, "in_range", "violated")


if __name__ == "__main__":
    unittest.main()
