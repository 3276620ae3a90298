"""How `layout`, `reach`, `certify`, `convert` and `ltl` are reached, on the command line and in a script."""

import json
import unittest
from typing import Any

from cli import BAD_INPUT, HOLDS, SOURCE, UNKNOWN, VIOLATED, HigmanTest
from models import COUNTER, INTRACTABLE, PAYMENT


class Tools(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("pay.lcs", PAYMENT)
        self.write("counter.lcs", COUNTER)

    def test_a_script_prints_what_the_command_line_does(self) -> None:
        self.run_higman("check", "pay.lcs", "--certificate", "proof.json")
        for command, rest in (
            ("layout", ""),
            ("layout", "--json"),
            ("layout", "--dot"),
            ("reach", "--bound 1"),
            ("reach", "--json"),
            ("certify", "proof.json"),
            ("convert", "--to promela --bound 2 -p honest"),
            ("fairness", "-p stops"),
            ("simulate", "20 --seed 3 --chart"),
        ):
            with self.subTest(f"{command} {rest}"):
                direct = self.run_higman(command, "pay.lcs", *rest.split())
                self.assertNotEqual(direct.out, "")
                self.assertEqual(self.run_higman("run", "-", stdin=f"load pay.lcs\n{command} {rest}"), direct)

    def test_a_layout_file_is_not_read_as_the_current_model_was(self) -> None:
        script = f"load counter.lcs -D N=3 --format lcs\nlayout '{SOURCE}/layouts/ring.layout' --json"
        self.assertEqual(self.run_higman("run", "-", stdin=script, status=HOLDS).json()["multiplexed"], [])

    def test_layout_takes_several_files(self) -> None:
        files = ["pay.lcs", str(SOURCE / "layouts/ring.layout")]
        self.assertEqual(self.run_higman("layout", *files, status=HOLDS).out, "\n".join(self.run_higman("layout", f).out for f in files))
        batch = self.run_higman("layout", "absent.lcs", *files, "--json", status=BAD_INPUT).json()["batch"]
        self.assertIn("cannot read", batch[0]["error"])
        self.assertEqual(batch[1:], [self.run_higman("layout", file, "--json").json() for file in files])
        self.assertEqual([document["model"] for document in batch], ["absent.lcs", *files])

    def test_reach_starts_from_here(self) -> None:
        out = self.run_higman("run", "-", stdin="load pay.lcs\ngoto Client@happy\nreach --here --color never").out
        self.assertNotIn("asking", out.split("after move")[1])

    def test_reach_without_a_result_is_unknown(self) -> None:
        outcome = self.run_higman("reach", self.write("m.lcs", INTRACTABLE), "--timeout", "0.02", "--json", status=UNKNOWN)
        self.assertEqual(outcome.json()["reason"], "out of time")

    def test_certify_has_three_outcomes(self) -> None:
        self.run_higman("check", "counter.lcs", "-p", "small", "--certificate", "proof.json", status=HOLDS)
        accepted = self.run_higman("certify", "counter.lcs", "proof.json", "--json", status=HOLDS).json()
        self.assertEqual((accepted["accepted"], accepted["uncovered"]), (True, ["stops"]))
        rejected = self.run_higman("certify", "counter.lcs", "proof.json", "-D", "N=4", status=VIOLATED)
        self.assertIn("small: rejected: ", rejected.out)
        self.assertIn("error", self.get_error_message("certify", "counter.lcs", "-", stdin="{"))

    def test_certify_rejects_a_cone_that_changes_justness(self) -> None:
        # The cone removes the send, in which A mentions the variable that B assigns.
        text = """message m(0..1); channel c: lossy(1); var x: 0..1 = 0;
            component A { initial s; s -> t SEND; }
            component B { initial s; s -> s do x := 1 - x; }
            property p: eventually (A@t || x > 1) assuming justness;"""
        self.write("cone.lcs", text.replace("SEND", ""))
        self.write("whole.lcs", text.replace("SEND", "do c ! m(x)"))
        self.run_higman("check", "whole.lcs", status=VIOLATED)
        self.run_higman("check", "cone.lcs", "--engine", "prefix", "--certificate", "proof.json", status=HOLDS)
        certificate = json.loads(self.read("proof.json"))
        result = certificate["results"][0]
        result["proof"] = {"kind": "cone", "proof": result["proof"]}
        rejected = self.run_higman("certify", "whole.lcs", self.write("cone.json", json.dumps(certificate)), status=VIOLATED)
        self.assertIn("contains every rule", rejected.out)

    def test_convert_writes_a_model_with_the_same_verdicts(self) -> None:
        self.run_higman("convert", "counter.lcs", "-D", "N=4", "--to", "lcs", "-o", "four.lcs", status=HOLDS)
        self.assertEqual(self.get_verdicts("four.lcs"), {"small": "violated", "stops": "holds"})
        self.assertIn("only with --to promela", self.get_error_message("convert", "counter.lcs", "--to", "lcs", "-p", "small"))

    def test_ltl_needs_no_model(self) -> None:
        automaton = self.run_higman("ltl", "G (a -> F b)", status=HOLDS).out
        self.assertTrue(automaton.startswith("HOA: v1"))
        self.assertEqual(self.run_higman("run", "-", stdin="ltl G (a -> F b)").out, automaton)
        self.assertIn("error", self.get_error_message("ltl", "G ("))


class StateGraphs(HigmanTest):
    def get_graph(self, model: str, *options: str, name: str = "m.lcs") -> tuple[Any, list[tuple[str, str, str, bool]]]:
        """Returns the graph as Graphviz reads it, and each edge's source, label, target and whether it is red."""
        dot = self.run_higman("convert", self.write(name, model), "--to", "states", *options, status=HOLDS).out
        graph = json.loads(self.run_program("dot", "-Tdot_json", stdin=dot, status=0).out)
        labels = [node["label"].split("\\n")[-1] for node in graph["objects"]]
        return graph, sorted((labels[e["tail"]], e["label"], labels[e["head"]], e["color"] == "#d1342f") for e in graph["edges"])

    def test_a_finite_graph_has_every_move_and_loss(self) -> None:
        model = "message a, b; channel c; component C { initial s; put: s -> t do c ! a b; get: t -> u do c ? b; }"
        graph, edges = self.get_graph(model, "-q", "never C@u")
        self.assertIn("all 6 reachable", graph["label"])
        self.assertEqual(
            edges,
            sorted([
                ("c: []", "1. C.put", "c: [a b]", True),
                ("c: [a b]", "2. C.get", "c: []", True),
                ("c: [a b]", "lose a from c", "c: [b]", False),
                ("c: [a b]", "lose b from c", "c: [a]", False),
                ("c: [a]", "lose a from c", "c: []", False),
                ("c: [b]", "C.get", "c: []", False),
                ("c: [b]", "lose b from c", "c: []", False),
            ]),
        )

    def test_the_limit_keeps_the_counterexample(self) -> None:
        graph, edges = self.get_graph(PAYMENT, "--max-states", "7")
        self.assertEqual(len(graph["objects"]), 7)
        self.assertRegex(graph["label"], "7 reachable configurations of more.*for counted")
        self.assertEqual(sorted(label[0] for _, label, _, is_red in edges if is_red), list("1234"))
        self.assertTrue(any("dashed" in node["style"] for node in graph["objects"]))
        self.assertIn("up to move 1", self.get_graph(PAYMENT, "--max-states", "2")[0]["label"])

    def test_a_model_that_holds_has_no_red_edge(self) -> None:
        graph, edges = self.get_graph(COUNTER, "-D", "N=3")
        self.assertEqual((len(graph["objects"]), [edge[1::2] for edge in edges]), (4, [("C.up", False)] * 3))

    def test_the_markings_of_a_net(self) -> None:
        net = 'petri net "n" { places { p q } transitions { t } initial { p[2] } arcs { p -> t -> q } }'
        _, edges = self.get_graph(net, "-q", "terminates", name="n.pnet")
        self.assertEqual([edge[::2] for edge in edges], [("p: 1, q: 1", "q: 2"), ("p: 2", "p: 1, q: 1")])


if __name__ == "__main__":
    unittest.main()
