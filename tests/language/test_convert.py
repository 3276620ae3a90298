"""`higman convert`: what it writes has the same verdicts, in Higman or in SPIN."""

import re
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from cli import EXAMPLES, HigmanTest

SCM = """
scm odd : nb_channels = 2; lossy : 1 parameters : int always; int b;
automaton terminates : initial : 0, 4
  state 0 : to 1 : when true, 0 ! always; to 0 : when false, 1 ! b;
  state 1 : to 1 : when true, 1 ! b;
  state 4 : to 0 : when true, 0 ! b;
  state 9 :
automaton R : initial : 0 state 0 : to 1 : when true, 0 ? b;
bad_states : (automaton terminates : in 9 : true) (automaton R : in 0 : true with b.always.#.b.b^*)
"""

FSM = """
.outputs .state graph q0 1 ! 1a<int> q1  q1 1 ? ok q0 .marking q0 .end
.outputs .state graph 0 0 ? 1a<int> 1  1 0 ! ok 2 .marking 0 .end
"""

PNET = """
petri net "odd" {
  places { "</script>" Net "é --> */" "&amp;" }
  transitions { "t 1" for }
  arcs { "</script>" ->[2] "t 1" ->[3] Net   Net -> for -> { Net "é --> */" } }
  initial { "</script>"[2] }
}
liveness property "one fires" { "t 1" > 0 }
liveness property { for > 0 && "t 1" = 0 }
safety property "few" { Net + "&amp;" >= 4 }
"""

SPEC = """
vars a b rules a >= 2 -> a' = a - 2, b' = b + 1; init a >= 1, b = 0 target b >= 1
"""

IMPORTS = {"odd.scm": SCM, "odd.fsm": FSM, "odd.pnet": PNET, "open.spec": SPEC}

EVERY_CONSTRUCT = """
type Id = 0..1;
message m(-1..1), go;
channel bag: lossy unordered(2) = m(1) m(0);
channel echo: lossy duplicating(1);
channel slot[Id]: reliable(1);
channel meet: sync;
var seen[Id]: bool = false;

component A {
  var x: -1..1 = -1;
  initial a, b;
  take: a, b -> b do bag ? m(let k) when k != x, x := k, if k > 0 { echo ! go } else { seen[(x - 1) % 2] := true };
  call: b -> c do meet ! m(x), x := (x - 1) / 2;
}

component B {
  initial a;
  final b;
  hear: a -> a do echo ? go;
  pass: a -> b do meet ? m(let k), empty(bag), for i in Id when seen[i] { slot[i] ! m(k) };
}

property a: reachable slot[1] has m(1) && A.x == 0 && len(echo) == 1;
property b: never slot[0] has m(0) || B@b && A.x == 1 || A@c && !empty(bag);
property c: terminates assuming justness;
property d: always (A.call => nexttime always !moves(B));
property e: sent(echo) leadsto B.pass assuming strong B.pass;
"""


class LcsTest(HigmanTest):
    def convert(self, *arguments: str) -> Path:
        return self.write("converted.lcs", self.run_higman("convert", *arguments, "--to", "lcs", status=0).out)

    def test_imports_keep_their_properties_and_verdicts(self) -> None:
        for name, text in IMPORTS.items():
            self.write(name, text)
            for options in (["--bound", "3"], ["--bound", "2", "--lossy"]):
                with self.subTest(name=name, options=options):
                    expected = self.get_verdicts(name, *options)
                    self.assertNotIn("unknown", expected.values())
                    expected = {key: expected[key] for key in expected.keys() - {"eventual_reception", "progress"}}
                    self.assertEqual(self.get_verdicts(self.convert(name), *options), expected)
                    self.assertEqual(self.get_verdicts(self.convert(name, *options)), expected)

    def test_a_net_stays_a_net(self) -> None:
        self.write("open.spec", SPEC)
        results = self.run_higman("check", "--json", self.convert("open.spec")).json()["results"]
        self.assertEqual({(r["property"], r["verdict"], r["class"]) for r in results},
                         {("terminates", "holds", "decidable"), ("safe", "violated", "decidable")})

    def test_a_model_keeps_its_text_and_takes_in_the_options(self) -> None:
        text = "const N = 1 + 1; // two\nconst M = N;\nchannel a, b;\nchannel c: reliable(M);\n"
        text += "component C { initial s; }\n"
        self.write("m.lcs", text)
        self.assertEqual(self.convert("m.lcs").read_text(), text)
        changed = text.replace("1 + 1", "5").replace("b;", "b: lossy(3);").replace("reliable(M)", "lossy(5)")
        self.assertEqual(self.convert("m.lcs", "-D", "N=5", "--bound", "3", "--lossy").read_text(), changed)

    def test_what_cannot_be_written_is_refused(self) -> None:
        self.assertIn("--bound", self.get_error_message("convert", EXAMPLES / "abp.lcs", "--to", "promela"))
        markers = EXAMPLES / "fairness" / "two_markers.lcs"
        self.assertIn("starts with 2", self.get_error_message("convert", markers, "--to", "lcs", "--bound", "1"))

    def test_promela_refuses_what_outgrows_32_bits(self) -> None:
        self.write("m.lcs", "message a; channel c: reliable; component C { initial s; s -> s do c ! a; }")
        scaled = ("convert", "m.lcs", "--to", "promela", "-q", "never len(c) * 1000000000 < 0", "--bound")
        self.run_higman(*scaled, "2", status=0)
        self.assertIn("32 bits", self.get_error_message(*scaled, "3"))

    def test_promela_takes_thousands_of_fairness_hypotheses(self) -> None:
        self.write(
            "ring.lcs",
            """
            type Id = 0..4999;
            message m;
            channel c[Id];
            component C[i in Id] { initial a; a -> b do c[i] ! m; b -> a do c[(i + 1) % 5000] ? m; }
            property p: terminates assuming weak components, delivery;
            """,
        )
        promela = self.run_higman("convert", "ring.lcs", "--to", "promela", "--bound", "1", status=0).out
        self.assertIn("ENABLED_10000", promela)


@unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
class DotTest(HigmanTest):
    def drawn_texts(self, model: Path) -> set[str]:
        graph = self.run_higman("convert", model, "--to", "dot", status=0).out
        picture = ElementTree.fromstring(self.run_program("dot", "-Tsvg", stdin=graph, status=0).out)
        return {node.text or "" for node in picture.iterfind(".//{*}text")}

    def test_automata_show_their_rules(self) -> None:
        self.assertLessEqual({"Sender", "idle", "resend: down ! data(bit)"}, self.drawn_texts(EXAMPLES / "abp.lcs"))

    def test_odd_names_stay_text(self) -> None:
        self.assertLessEqual({"</script>", "é --> */", "&amp;", "t 1"}, self.drawn_texts(self.write("odd.pnet", PNET)))
        quoted = self.write("odd.lcs", r'component "\\N" { initial "a\"b\\"; }')
        self.assertEqual(self.drawn_texts(quoted), {"\\N", 'a"b\\'})
        forbidden = self.write("odd.lcs", 'component "a\uffff" { initial node; }')
        self.assertEqual(self.drawn_texts(forbidden), {"a\ufffd", "node"})


@unittest.skipUnless(shutil.which("spin"), "needs SPIN")
class PromelaTest(HigmanTest):
    def spin_finds_error(self, *switches: str) -> bool:
        self.run_program("spin", *switches, "-a", "model.pml", status=0)
        self.run_program("cc", "-w", "-o", "pan", "pan.c", status=0)
        report = self.run_program("./pan", "-a", "-n", "-m200000", "-w18").out
        self.assertNotIn("too small", report)
        errors = re.search(r"errors: (\d+)", report)
        assert errors is not None, report
        return errors[1] != "0"

    def assert_spin_agrees(self, model: Path, bound: int, *names: str) -> None:
        promela = self.run_higman("convert", model, "--to", "promela", "--bound", str(bound), status=0).out
        self.write("model.pml", promela)
        verdicts = self.get_verdicts(model, "--bound", str(bound), *(f"--property={name}" for name in names))
        for name in names:
            with self.subTest(model=model.name, property=name):
                error_means = "holds" if f" {name}: reachable " in promela else "violated"
                self.assertNotEqual(verdicts[name], "unknown")
                self.assertEqual(self.spin_finds_error(f"-Dcheck_{name}"), verdicts[name] == error_means)

    def test_every_construct(self) -> None:
        self.assert_spin_agrees(self.write("every.lcs", EVERY_CONSTRUCT), 1, *"abcde")

    def test_fairness(self) -> None:
        self.assert_spin_agrees(EXAMPLES / "abp.lcs", 1, "delivered", "delivered_by_scheduling_alone")
        self.assert_spin_agrees(EXAMPLES / "fairness" / "shadow.lcs", 2, "stops_strong")
        self.assert_spin_agrees(EXAMPLES / "fairness" / "two_markers.lcs", 2, "stops_weak")

    def test_deadlock(self) -> None:
        self.assert_spin_agrees(EXAMPLES / "brp.lcs", 1, "no_deadlock")

    def test_imports(self) -> None:
        self.assert_spin_agrees(self.write("odd.scm", SCM), 2, "safe")
        self.assert_spin_agrees(self.write("odd.pnet", PNET), 4, "few")
        self.assert_spin_agrees(self.write("open.spec", SPEC), 2, "safe")

    def test_a_state_past_spins_default_vector_is_no_error(self) -> None:
        text = "message a, b; channel c: reliable(2000); component C { initial s; s -> t do c ! a; }"
        text += "property p: never c has b;"
        self.assert_spin_agrees(self.write("wide.lcs", text), 1, "p")

    def test_division_rounds_down_up_to_the_ends_of_32_bits(self) -> None:
        text = """
        const M = 2147483647;
        component C { var x: -M..M = M - 1; var y: 2..M = M; initial s; s -> t do x := -M, y := 2; }
        property p: always (C@s => C.x % C.y == M - 1) && (C@t => C.x % C.y == 1 && C.x / C.y == -1073741824);
        """
        self.assert_spin_agrees(self.write("divide.lcs", text), 1, "p")

    def test_a_fault_is_an_error(self) -> None:
        self.write("fault.lcs", "component C { var x: 0..2 = 0; initial s; s -> s do x := x + 1; }")
        self.write("model.pml", self.run_higman("convert", "fault.lcs", "--to", "promela", status=0).out)
        self.assertTrue(self.spin_finds_error())

    def test_a_fault_in_a_receive_condition_needs_only_the_actions_before_it(self) -> None:
        for actions, expected in ("c ? m(let x) when x / z == 1, d ? n", True), ("d ? n, c ? m(let x) when x / z == 1", False):
            self.write("fault.lcs", "message m(0..1), n; channel c: reliable(1); channel d: reliable(1);"
                                    "component C { var z: 0..1 = 0; initial s;"
                                    f" s -> t do c ! m(1); t -> u do {actions}; u -> u do z := 1, d ! n; }}")
            self.write("model.pml", self.run_higman("convert", "fault.lcs", "--to", "promela", status=0).out)
            self.assertEqual(self.spin_finds_error(), expected, actions)


if __name__ == "__main__":
    unittest.main()
