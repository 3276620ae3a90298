"""`random` actions, `probability` claims and their certificates, against closed forms."""

import base64
import json
import struct
import unittest
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from cli import EXAMPLES, HOLDS, UNKNOWN, VIOLATED, Argument, HigmanTest

MODELS = EXAMPLES / "probability"

# The scheduler may cycle between a and b for ever, or toss one of two coins.
END_COMPONENT = """
component P {
  var won: bool = false;
  initial a;
  a -> b;
  b -> a;
  a -> done do random x in 1..4 { won := x == 1 };
  b -> done do random x in 1..3 { won := x == 1 };
}
"""

FLOOD = """
message m, n;
channel c;
component Sender { initial s; s -> t do c ! m; t -> s; }
component Receiver { initial r; r -> got do c ? m; r -> wrong do c ? n; }
"""


def decode_table(text: str) -> list[int]:
    numbers, number, shift = [], 0, 0
    for byte in base64.b64decode(text):
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            numbers.append(number)
            number = shift = 0
    return numbers


def encode_table(numbers: list[int]) -> str:
    data = bytearray()
    for number in numbers:
        while number >= 128:
            data.append(number & 127 | 128)
            number >>= 7
        data.append(number)
    return base64.b64encode(data).decode()


def get_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


class ProbabilityTest(HigmanTest):
    def check_claim(self, model: Argument, *options: str) -> Any:
        return self.run_higman("check", "--json", model, *options).json()["results"][0]

    def assert_value(self, result: Any, minimum: Fraction, maximum: Fraction) -> None:
        for name, expected in (("minimum", minimum), ("maximum", maximum)):
            low, high = map(Fraction, result["probability"][name])
            self.assertTrue(low <= expected <= high, f"{name} {float(expected)}: {result}")
            self.assertLessEqual(high - low, low / 10**6, result)

    def assert_certified_value(self, model: Argument, claim: str, minimum: Fraction, maximum: Fraction) -> None:
        self.assert_value(self.check_claim(model, "-q", claim, "--certificate", "proof.json"), minimum, maximum)
        self.run_higman("certify", model, "proof.json", status=HOLDS)

    def write_rule(self, actions: str, declarations: str = "") -> Path:
        return self.write("rule.lcs", f"{declarations}\ncomponent P {{ var v: 0..9 = 0; initial a; a -> b do {actions}; }}\n")


class Values(ProbabilityTest):
    def test_bounded_retransmission_matches_its_closed_form(self) -> None:
        for chunks, tries in ((16, 3), (5000, 3), (4, 40)):
            result = self.check_claim(MODELS / "brp_probability.lcs", "-D", f"CHUNKS={chunks}", "-D", f"TRIES={tries}", "-p",
                                      "rarely_fails")
            failure = 1 - (1 - (1 - Fraction(98, 100) * Fraction(99, 100)) ** tries) ** chunks
            self.assert_value(result, failure, failure)

    def test_token_counts_do_not_overflow(self) -> None:
        model = self.write("weights.lcs", """
            message token;
            channel fuel: reliable = token^50;
            channel total: reliable;
            component Net { initial s; s -> s do fuel ? token, total ! token^100000000; }
        """)
        self.assert_certified_value(model, "probability(eventually len(fuel) == 30)", Fraction(1), Fraction(1))
        result = self.check_claim(model, "-q", "probability(eventually len(total) == 50 * 100000000) >= 1",
                                  "--engine", "intervals")
        self.assertEqual(result["verdict"], "unknown", result)
        self.assertEqual(result["probability"]["maximum"], [0, 1])
        self.assertIn("over 2,000,000,000 tokens", result["reason"])

    def test_a_tiny_complement_keeps_its_relative_precision(self) -> None:
        claim = "probability(never Server@served) assuming loss(1e-30)"
        self.assert_certified_value(MODELS / "retransmission.lcs", claim, Fraction(1, 10**90), Fraction(1, 10**30))

    def test_slow_convergence_does_not_end_the_iteration_early(self) -> None:
        self.assert_certified_value(MODELS / "gamblers_ruin.lcs", "probability(eventually Gambler.coins == GOAL)", Fraction(1, 10),
                                    Fraction(1, 10))
        # Each side ends only after 19 heads in a row, so a run takes about a million moves.
        model = self.write("chain.lcs", """
            component P {
              var x: -20..20 = 0;
              initial s;
              s -> s when x == 0 do random r in 1..10 { x := if r <= 7 then 1 else -1 };
              s -> s when x == 0 do random r in 1..10 { x := if r <= 6 then 1 else -1 };
              s -> s when x != 0 && -20 < x && x < 20 do random h in bool { x := if !h then 0 else if x > 0 then x + 1 else x - 1 };
            }""")
        self.assert_certified_value(model, "probability(eventually P.x == 20)", Fraction(6, 10), Fraction(7, 10))

    def test_an_end_component_is_left_by_its_best_exit(self) -> None:
        model = self.write("m.lcs", END_COMPONENT)
        self.assert_certified_value(model, "probability(eventually P.won)", Fraction(0), Fraction(1, 3))
        self.assert_certified_value(model, "probability(always !P.won)", Fraction(2, 3), Fraction(1))
        self.assert_certified_value(model, "probability(!P@b until P.won)", Fraction(0), Fraction(1, 4))

    def test_each_kind_of_random_action(self) -> None:
        for actions, declarations, expected in (
            ("random x in 0..2, y in 0..x { v := y + 1 }", "", Fraction(1, 3) * (1 + Fraction(1, 2) + Fraction(1, 3))),
            ("random x in {1, 4, 5} { v := x }", "", Fraction(1, 3)),
            ("random s in set of 0..2 { v := size(s) }", "", Fraction(3, 8)),
            ("for i in 1..4 { random x in 0..1 { v := v + x } }", "", Fraction(4, 16)),
            ("toss, v := flag", "var flag: 0..1 = 0; action toss { random x in 0..4 { flag := x / 4 } }", Fraction(1, 5)),
            ("random x in 0..3 { assert x != 3, v := x }", "", Fraction(1, 3)),
        ):
            with self.subTest(actions=actions):
                result = self.check_claim(self.write_rule(actions, declarations), "-q", "probability(eventually P.v == 1)")
                self.assert_value(result, expected, expected)

    def test_the_narrowest_loss_assumption_sets_the_rate(self) -> None:
        model = self.write_rule("c[0] ! m, c[1] ! m, d ! m", "message m; channel c[0..1], d;")
        claim = "probability(eventually c[0] has m && c[1] has m && d has m) assuming loss(c[1], 1 / 3), loss(c, 0.5), loss(0.9)"
        self.assert_certified_value(model, claim, Fraction(1, 30), Fraction(1, 30))

    def test_the_unexplored_part_widens_the_interval(self) -> None:
        model = self.write("m.lcs", FLOOD)
        result = self.check_claim(model, "-q", "probability(eventually Receiver@got) >= 0.5 assuming loss(0.5)", "--timeout", "1")
        self.assertEqual((result["verdict"], result["probability"]["minimum"]), ("unknown", [0, 1]))
        self.assertEqual(self.check_claim(model, "-q", "probability(eventually Receiver@got) <= 0.5 assuming loss(0.5)")["verdict"],
                         "violated")
        self.assert_certified_value(model, "probability(eventually Receiver@wrong) assuming loss(0.5)", Fraction(0), Fraction(0))

    def test_a_scheduler_may_retransmit_for_ever(self) -> None:
        self.assert_certified_value(EXAMPLES / "abp.lcs", "probability(eventually Receiver.deliver) assuming loss(0.1)", Fraction(0),
                                    Fraction(1))

    def test_infinitely_many_configurations_can_have_a_precise_value(self) -> None:
        model = self.write("m.lcs", """
            message m; channel c: reliable;
            component P { var heads: bool = true; initial s; s -> s when heads do random h in bool { heads := h, if h { c ! m } }; }""")
        self.assert_certified_value(model, "probability(eventually !P.heads && len(c) % 2 == 1)", Fraction(1, 3), Fraction(1, 3))

    def test_a_threshold_inside_the_interval_is_unknown(self) -> None:
        model = MODELS / "retransmission.lcs"
        out = self.run_higman("check", model, "-q", "probability(eventually Server@served) >= 0.9 assuming network", status=UNKNOWN).out
        self.assertIn("the interval contains the threshold", out)
        self.run_higman("check", model, "-q", "probability(eventually Server@served) >= 0.5 assuming loss(0.5)", status=HOLDS)


class Certificates(ProbabilityTest):
    def assert_rejected(self, claim: str, edit: Callable[[Any], object], reason: str) -> None:
        model = self.write("m.lcs", END_COMPONENT)
        self.check_claim(model, "-q", claim, "--certificate", "proof.json")
        self.run_higman("certify", model, "proof.json", status=HOLDS)
        certificate = json.loads(self.read("proof.json"))
        edit(certificate["results"][0])
        self.assertIn(reason, self.run_higman("certify", model, self.write("mutant.json", json.dumps(certificate)), status=VIOLATED).out)

    def assert_bounds_rejected(self, claim: str, edit: Callable[[list[int]], None], reason: str) -> None:
        def edit_bounds(entry: Any) -> None:
            bounds = decode_table(entry["proof"]["bounds"])
            edit(bounds)
            entry["proof"]["bounds"] = encode_table(bounds)

        self.assert_rejected(claim, edit_bounds, reason)

    def test_the_opposite_verdict_is_rejected(self) -> None:
        self.assert_rejected("probability(eventually P.won) <= 0.5", lambda entry: entry.update(verdict="violated"), "do not imply")
        self.assert_rejected("probability(eventually P.won) <= 0.3", lambda entry: entry.update(verdict="holds"), "do not imply")

    def test_a_bound_that_is_wrong_in_the_last_bit_is_rejected(self) -> None:
        def lower_maximum(bounds: list[int]) -> None:
            bounds[3] = bounds[7] = get_bits(1 / 3)

        self.assert_bounds_rejected("probability(eventually P.won) <= 0.5", lower_maximum, "does not follow")

    def test_a_bound_that_rests_on_a_cycle_is_rejected(self) -> None:
        def raise_maximum(bounds: list[int]) -> None:
            bounds[2:4] = bounds[6:8] = [get_bits(0.9)] * 2

        def lower_minimum(bounds: list[int]) -> None:
            bounds[0:2] = bounds[4:6] = [get_bits(0.1)] * 2

        self.assert_bounds_rejected("probability(eventually P.won) <= 0.3", raise_maximum, "never left")
        self.assert_bounds_rejected("probability(always !P.won) >= 0.7", lower_minimum, "never left")

    def test_a_bound_outside_the_unit_interval_is_rejected(self) -> None:
        self.assert_bounds_rejected("probability(eventually P.won)", lambda bounds: bounds.__setitem__(0, get_bits(float("nan"))),
                                    "out of range")

    def test_another_kind_of_proof_is_rejected(self) -> None:
        self.assert_rejected("probability(eventually P.won) <= 0.5", lambda entry: entry.update(proof={"kind": "types"}), "does not apply")


class ExtremeFairness(ProbabilityTest):
    def test_many_outcomes_have_a_proof_that_needs_the_assumption(self) -> None:
        options = (MODELS / "herman_ring.lcs", "-D", "N=7")
        claim = "eventually always tokens == 1 assuming "
        self.run_higman("check", *options, "-q", claim + "extreme", "--certificate", "proof.json", status=HOLDS)
        self.run_higman("certify", *options, "proof.json", status=HOLDS)
        self.write("mutant.json", self.read("proof.json").replace(claim + "extreme", claim + "justness"))
        self.assertIn("needs the assumption `extreme`", self.run_higman("certify", *options, "mutant.json", status=VIOLATED).out)

    def test_a_loop_takes_every_outcome_from_every_state(self) -> None:
        model = self.write("m.lcs", "var v: 0..2 = 0; component P { initial a; a -> a do random x in 0..2 { v := x }; }")
        run = self.check_claim(model, "-q", "terminates assuming extreme")["run"]
        values = [configuration["variables"]["v"] for configuration in run["configurations"][run["loop"]:]]
        self.assertEqual(len(set(zip(values, values[1:]))), 9)

    def test_a_loop_that_avoids_an_outcome_has_a_hint(self) -> None:
        self.assertIn("assuming 'extreme'", self.check_claim(MODELS / "coin_election.lcs", "-p", "stops_strong")["hint"])

    def test_an_outcome_that_does_not_fit_is_not_required(self) -> None:
        model = self.write("m.lcs", """
            message m; channel c: reliable(1);
            component P { initial a; a -> a do random x in bool { if x { c ! m } }; }""")
        self.assertEqual(self.check_claim(model, "-q", "eventually !empty(c) assuming extreme")["verdict"], "holds")
        self.assertEqual(self.check_claim(model, "-q", "terminates assuming extreme")["verdict"], "violated")


class Reports(ProbabilityTest):
    def test_a_sweep_has_a_table_and_a_plot(self) -> None:
        out = self.run_higman("check", MODELS / "retransmission.lcs", "-p", "delivered", "-D", "PERCENT=25,50,75", "-D", "TRIES=1..2",
                              "--html", "sweep.html", status=HOLDS).out
        self.assertRegex(out, r"PERCENT=50 -D TRIES=2 +delivered +holds +minimum 0.5, maximum 0.75 ")
        page = self.read("sweep.html")
        plot = ElementTree.fromstring(page[page.index("<svg"):page.index("</svg>") + len("</svg>")])
        self.assertEqual(plot.findtext("title"), "delivered against PERCENT")
        lines = [[int(point.split(",")[1]) for point in line.attrib["points"].split()]
                 for line in plot.findall("g[@class='maximum']/polyline")]
        self.assertEqual([len(line) for line in lines], [3, 3])
        self.assertTrue(all(one_try > two_tries for one_try, two_tries in zip(*lines)))

    def test_why_explains_both_verdicts(self) -> None:
        for name, status in (("quick", HOLDS), ("quicker", VIOLATED)):
            self.assertIn("Each listed configuration has bounds",
                          self.run_higman("why", MODELS / "coin_election.lcs", "-p", name, status=status).out)

    def test_the_repl_prints_the_value(self) -> None:
        self.assertIn("minimum 0.875", self.run_higman(MODELS / "coin_election.lcs", stdin="check quick\n").out)

    def test_the_fairness_table_has_extreme_only_with_random_actions(self) -> None:
        table = self.run_higman("fairness", "--json", EXAMPLES / "survey/symmetric_mutex.lcs", "-p", "live", "-D", "N=2").json()
        self.assertIn("weak components, extreme", table["weakest"])
        self.assertIn("random", table["weakest"])
        self.assertNotIn("extreme", self.run_higman("fairness", EXAMPLES / "fairness/choice.lcs", "-q", "terminates").out)

    def test_the_fairness_table_infers_nothing_from_a_channel_that_one_outcome_reads(self) -> None:
        model = self.write("m.lcs", """message m; channel c: reliable(1) = m;
            component P { var is_done: bool = false; initial a;
              a -> a when !is_done do random k in 0..1 { if k == 1 { c ? m, is_done := true } }; }""")
        results = self.run_higman("fairness", model, "-q", "terminates", "--json").json()["results"]
        verdicts = {result["assumption"]: result["verdict"] for result in results}
        self.assertEqual([verdicts[assumption] for assumption in ("strong channels", "strong states", "strong states, extreme")],
                         ["holds", "violated", "violated"])

    def test_a_run_shows_each_random_value(self) -> None:
        model = self.write_rule("for i in 1..2 { random x in 0..1 { v := 2 * v + x } }")
        step = self.check_claim(model, "-q", "reachable P.v == 2")["run"]["steps"][0]
        self.assertEqual(step["rules"][0]["for"], {"x": 1, "x#2": 0})


class Errors(ProbabilityTest):
    def test_each_bad_claim_has_a_message(self) -> None:
        model = self.write_rule("c ! m", "message m; channel c; channel r: reliable(1);")
        for claim, message in (
            ("probability(always eventually P@b)", "no other temporal operator"),
            ("probability(eventually P@b) < 0.5", "`<=`, about the maximum"),
            ("probability(eventually P@b) <= 1.5", "lies in 0..1"),
            ("probability(eventually P@b) <= 1 - 1 / 3", "would round to an integer"),
            ("probability(eventually P@b) <= 1 / 0", "must be positive"),
            ("probability(eventually P@b) <= 1e-999", "exceed the limit"),
            ("probability(eventually P@b) assuming weak components", "only `loss`"),
            ("probability(eventually P@b) assuming loss(r, 0.1)", "is reliable"),
            ("probability(eventually P@b) assuming loss(c, 0.1), loss(c, 0.2)", "a second loss rate"),
            ("terminates assuming loss(0.1)", "only for `probability`"),
            ("always ((nexttime true) => eventually true) assuming random", "`random` is for"),
            ("P@a until P@b assuming random", "`random` is for"),
        ):
            with self.subTest(claim=claim):
                self.assertIn(message, self.get_error_message("check", model, "-q", claim))

    def test_a_named_probability_cannot_be_an_integer_quotient(self) -> None:
        model = self.write_rule("c ! m", "message m; channel c; const HALF = 4 / 2; const RATE = 1 / 10; def rate = RATE;")
        for suffix in (">= RATE", ">= 1 - RATE", "assuming loss(rate)"):
            with self.subTest(suffix):
                error = self.get_error_message("check", model, "-q", f"probability(eventually P@b) {suffix}")
                self.assertIn("would round to an integer", error)
        self.assertEqual(self.check_claim(model, "-q", "probability(eventually P@b) >= HALF / 4")["verdict"], "holds")

    def test_each_bad_model_has_a_message(self) -> None:
        for actions, declarations, message in (
            ("random x in 1..0 { v := x }", "", "no value to pick"),
            ("random x in s { v := x }", "var s: set of 0..1 = {0};", "a constant set"),
            ("c ! m", "message m; channel c: lossy duplicating;", "duplicating"),
            ("for i in 1..40 { random x in 0..1 { v := x } }", "", "limit"),
        ):
            with self.subTest(actions=actions):
                self.assertIn(message,
                              self.get_error_message("check", self.write_rule(actions, declarations), "-q", "probability(eventually P@b)"))

    def test_the_new_words_stay_available_as_names(self) -> None:
        model = self.write("m.lcs", """
            var random: 0..1 = 0; var extreme: bool = false;
            def probability(x: 0..1) = x == 0; def loss(x: 0..1) = always eventually random == x;
            component P { initial a; a -> a do random := 1, extreme := true; }
            property starts: initially probability(random);
            property called: probability(random) || extreme expect vacuous;
            property assumed: eventually extreme assuming loss(1);""")
        self.assertEqual(set(self.get_verdicts(model).values()), {"holds"})

    def test_a_proof_for_every_n_does_not_ignore_a_random_action(self) -> None:
        model = self.write("m.lcs", """
            const N = 2; type Id = 0..N-1; var total: 0..1 = 0;
            component P[i in Id] { initial a; a -> b do random x in 0..1 { if N > 4 { total := x } }; }""")
        self.assertEqual(self.check_claim(model, "-D", "N=2..", "-q", "always total == 0")["defines"], {"N": 5})
        self.assertIn("finitely many values",
                      self.get_error_message("check", model, "-D", "N=2..", "-q", "probability(eventually total == 1)"))


if __name__ == "__main__":
    unittest.main()
