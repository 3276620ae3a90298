"""Past operators, channels in temporal claims, optional rules and the survey's assumptions, through the command line."""

import json
import unittest

from cli import BAD_INPUT, EXAMPLES, HOLDS, UNKNOWN, VIOLATED, HigmanTest

SEQUENCE = """
component P { initial a; final c; first: a -> b; second: b -> c; }
"""
RETRANSMISSION = """
message m, since;
channel c;
component Sender { initial idle; submit: idle -> busy; resend: busy -> busy do c ! m; }
component Receiver { initial waiting; deliver: waiting -> done do c ? m; drain: done -> done do c ? m; }
"""
ONE_MESSAGE = """
message m;
channel c;
component Sender { initial idle; idle -> sent do c ! m; spin: sent -> sent; }
component Receiver { initial waiting; deliver: waiting -> done do c ? m; }
"""


class ExtendedClaims(HigmanTest):
    def assert_verdicts(self, text: str, expected: dict[str, str]) -> None:
        """Checks each claim of `expected` on the model `text`, and certifies the results."""
        properties = "".join(f"property p{index}: {claim};\n" for index, claim in enumerate(expected))
        model = self.write("model.lcs", text + properties)
        verdicts = self.get_verdicts(model, "--certificate", "certificate.json")
        self.assertEqual({claim: verdicts[f"p{index}"] for index, claim in enumerate(expected)}, expected)
        self.run_higman("certify", model, "certificate.json", status=HOLDS)

    def test_past_operators_on_a_finite_run(self) -> None:
        self.assert_verdicts(
            SEQUENCE,
            {
                "initially previous true": "violated",
                "always (P@b => previous P.first)": "holds",
                "always (P@c => previous P@b)": "violated",
                "always (P@c => once P.second)": "holds",
                "always (P@b => historically !P@c)": "holds",
                "always (P@c => (!P@a since P.first))": "holds",
                "always (P@c => (P@c since P.first))": "violated",
                "eventually (always (previous (previous P@c)))": "holds",
                "eventually (P@c && (once (P@a && (nexttime P@b))))": "holds",
                "eventually (P@c && (once (P@a && (nexttime P@c))))": "violated",
                "true unless false expect vacuous": "holds",
                "P@a unless P@b": "holds",
                "P@a unless P@c": "violated",
            },
        )

    def test_unbounded_channel(self) -> None:
        self.assert_verdicts(
            RETRANSMISSION,
            {
                "always (Receiver.deliver => once Sender.submit)": "holds",
                "always !(c has m since)": "holds",
                "reachable Receiver.drain": "holds",
                "reachable Receiver.deliver && Sender@idle": "violated",
                "reachable enabled(Receiver.drain)": "holds",
                "always (enabled(Receiver) => Sender@busy)": "holds",
                "always eventually empty(c)": "violated",
                "empty(c) until Sender.resend": "holds",
                "eventually Receiver@done assuming weak components, (eventually always len(c) > 0)": "holds",
                "eventually Receiver@done assuming strong states": "violated",
                "eventually Receiver@done assuming hyperfair components": "holds",
                "eventually Receiver@done assuming recurrent(Receiver@done)": "holds",
            },
        )

    def test_a_lost_message_makes_the_set_unreachable(self) -> None:
        self.assert_verdicts(
            ONE_MESSAGE,
            {
                "eventually Receiver@done assuming recurrent(Receiver@done)": "violated",
                "eventually (Sender@sent && empty(c)) assuming hyperfair Receiver": "holds",
                "always (Receiver@done => nexttime (c has m since Receiver.deliver))": "violated",
                "eventually (Sender@sent && empty(c)) assuming weak Sender": "violated",
            },
        )

    def test_recurrent_length_with_many_letters(self) -> None:
        self.assert_verdicts(
            RETRANSMISSION + "message unused(1..200);\n",
            {
                "always eventually (Sender@idle || len(c) > 3) assuming recurrent(len(c) > 3)": "holds",
                "always eventually (Sender@idle || len(c) > 4) assuming recurrent(len(c) > 3)": "violated",
            },
        )

    def test_a_monitor_gives_a_finite_run_in_a_decidable_class(self) -> None:
        model = self.write("model.lcs", RETRANSMISSION)
        claim = "always (Receiver.drain => once sent(c, since))"
        outcome = self.run_higman("check", model, "--json", "--engine", "monitor", "-q", claim, status=VIOLATED)
        result = outcome.json()["results"][0]
        self.assertEqual(result["class"], "decidable")
        self.assertIn("with a monitor", result["method"])

    def test_new_words_stay_available_as_names(self) -> None:
        text = """
        var once: bool = true; var since: bool = true;
        def recurrent(x: bool) = x;
        component states { initial optional; optional: optional -> optional; optional -> optional when once; }
        component previous { initial unless; unless -> unless; }
        """
        self.assert_verdicts(
            text,
            {
                "always once && since && previous@unless && recurrent(once)": "holds",
                "always eventually moves(states) assuming strong states": "holds",
                "always eventually moves(previous) assuming strong states": "violated",
            },
        )

    def test_optional_rules_have_no_probability(self) -> None:
        model = EXAMPLES / "fairness" / "strict_alternation.lcs"
        outcome = self.run_higman("check", model, "-q", "terminates assuming random", status=BAD_INPUT)
        self.assertIn("optional rules", outcome.err)

    def test_a_proof_without_optional_rules_is_rejected_with_them(self) -> None:
        text = (EXAMPLES / "fairness" / "strict_alternation.lcs").read_text(encoding="utf-8")
        forced = self.write("forced.lcs", text.replace("optional request", "request"))
        self.run_higman("check", forced, "-p", "served", "--certificate", "certificate.json", status=HOLDS)
        self.run_higman("certify", self.write("optional.lcs", text), "certificate.json", status=VIOLATED)

    def test_every_n_does_not_force_an_optional_rule(self) -> None:
        text = """
        const N = 2;
        component P[i in 1..N] { initial idle; optional idle -> done; }
        property finishes: forall i in 1..N: eventually P[i]@done assuming weak components;
        """
        self.run_higman("check", self.write("model.lcs", text), "-D", "N=2..", status=VIOLATED)

    def test_optional_rules_form_no_task(self) -> None:
        self.assert_verdicts(
            "component P { initial a; optional retire: a -> b; spin: a -> a; }",
            {"terminates assuming unconditional rules": "violated"},
        )

    def test_reductions_apply_with_optional_rules(self) -> None:
        clients = """
            component Client[i in 1..30] { initial idle; optional request: idle -> waiting; waiting -> served; served -> idle; }
            property served: Client[1]@waiting leadsto Client[1]@served assuming weak components;
        """
        model = self.write("clients.lcs", clients)
        result = self.run_higman("check", model, "--engine", "optional", "--disable-engine", "stabilization", "--disable-engine",
                                 "constraints", "--certificate", "certificate.json", status=HOLDS)
        self.assertIn("on an independent part", result.out)
        self.run_higman("certify", model, "certificate.json", status=HOLDS)

    def test_a_wrong_modulus_is_rejected(self) -> None:
        model = EXAMPLES / "fairness" / "equal_counts.lcs"
        self.run_higman("check", model, "-p", "stops_equifair", "--certificate", "certificate.json", status=HOLDS)
        certificate = json.loads(self.read("certificate.json"))
        self.assertEqual(certificate["results"][0]["proof"]["modulus"], 3)
        for modulus in 0, 2:
            certificate["results"][0]["proof"]["modulus"] = modulus
            self.run_higman("certify", model, self.write("wrong.json", json.dumps(certificate)), status=VIOLATED)

    def test_too_many_tasks_give_the_reason(self) -> None:
        text = """
        component P { var x: 0..9999 = 0; initial s; s -> s do x := (x + 1) % 10000; s -> s; }
        """
        model = self.write("model.lcs", text)
        outcome = self.run_higman("check", model, "-q", "terminates assuming strong states", status=UNKNOWN)
        self.assertIn("size limit", outcome.out)

    def test_layout_gives_the_classes(self) -> None:
        classes = self.run_higman("layout", EXAMPLES / "abp.lcs", "--json", status=HOLDS).json()["classes"]
        self.assertEqual(
            [classes[problem] for problem in ("past_time_safety", "other_temporal_claims", "equifairness")],
            ["decidable", "undecidable", "open"],
        )

    def test_the_fairness_table_has_the_new_rows(self) -> None:
        model = EXAMPLES / "fairness" / "conspiracy.lcs"
        weakest = self.run_higman("fairness", model, "-p", "fed_strong", "--json", status=HOLDS).json()["weakest"]
        self.assertEqual(weakest, ["strong states", "hyperfair components", "random"])


if __name__ == "__main__":
    unittest.main()
