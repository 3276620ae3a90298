"""`higman layout`, on the catalogue, on models and on bad files."""

import re
import shutil
import unittest

from cli import EXAMPLES, SOURCE, HigmanTest

CATALOGUE = SOURCE / "layouts"
FAIR_QUESTIONS = ("weak_fair_termination", "strong_fair_termination", "fair_inevitability")


class LayoutTest(HigmanTest):
    def test_the_catalogue_has_the_classes_that_the_manual_lists(self) -> None:
        manual = (SOURCE / "docs" / "layouts.md").read_text(encoding="utf-8")
        rows = re.findall(r"^\| `(\w+)` \|[^|]+\| (\w+) \| (\w+) \| (\w+) \|$", manual, re.MULTILINE)
        self.assertEqual({row[0] for row in rows}, {path.stem for path in CATALOGUE.glob("*.layout")})
        for name, *expected in rows:
            classes = self.run_higman("layout", "--json", CATALOGUE / f"{name}.layout", status=0).json()["classes"]
            self.assertEqual([classes[question] for question in FAIR_QUESTIONS], expected, name)
            self.assertEqual(classes["termination"], "decidable")

    def test_json(self) -> None:
        layout = self.run_higman("layout", "--json", CATALOGUE / "tapped_loop.layout", status=0).json()
        self.assertEqual(layout["components"], ["A1", "A2"])
        self.assertEqual(layout["edges"], [["A1", "c"], ["c", "A1"], ["c", "A2"]])
        self.assertEqual(layout["multiplexed_in_cycle"], ["c"])
        self.assertEqual(layout["cycle"], ["c", "A1"])
        self.assertIs(layout["pure"], True)

    def test_text_names_the_channel_the_cycle_the_theorem_and_the_cure(self) -> None:
        text = self.run_higman("layout", CATALOGUE / "star_shared_replies.layout", status=0).out
        self.assertIn("replies -> C1 -> requests -> Server -> replies", text)
        self.assertRegex(text, r"strongly fair termination +undecidable .*Theorem 5\.1")
        self.assertIn("split replies into one channel for each reader (C1, C2, C3)", text)

    def test_a_model(self) -> None:
        layout = self.run_higman("layout", "--json", EXAMPLES / "abp.lcs", status=0).json()
        self.assertEqual((layout["channels"], layout["multiplexed"], layout["cycle"]), (["down", "up"], [], None))

    def test_optional_rules_give_the_classes_of_check(self) -> None:
        self.write("m.lcs", "message m; channel c; component P { initial s; optional s -> s do c ! m; s -> t; }")
        layout = self.run_higman("layout", "--json", "m.lcs", status=0).json()
        for question, claim in {"termination": "terminates", "inevitability": "eventually P@t",
                                "weak_fair_termination": "terminates assuming weak components",
                                "strong_fair_termination": "terminates assuming strong components",
                                "fair_inevitability": "eventually P@t assuming weak components"}.items():
            (result,) = self.run_higman("check", "m.lcs", "--json", "-q", claim).json()["results"]
            self.assertEqual((layout["classes"][question], layout["theorems"][question]), (result["class"], result["theorem"]))

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_dot_marks_just_the_cycle(self) -> None:
        dot = self.run_higman("layout", "--dot", CATALOGUE / "tapped_ring.layout", status=0).out
        lines = self.run_program("dot", "-Tplain", stdin=dot, status=0).out.splitlines()
        colours = sorted(line.split()[-1] for line in lines if line.startswith("edge"))
        self.assertEqual(colours, ["#5b6575"] + ["#d1342f"] * 6)

    def test_a_ring_of_ten_thousand(self) -> None:
        size = 10_000
        lines = [f"component N{i}; channel c{i};" for i in range(size)]
        lines += [f"c{i} -> N{i} -> c{(i + 1) % size};" for i in range(size)]
        path = self.write("ring.layout", "\n".join([*lines, "component Tap; c7 -> Tap;"]))
        self.assertEqual(len(self.run_higman("layout", "--json", path, status=0).json()["cycle"]), 2 * size)
        self.assertLess(len(self.run_higman("layout", path, status=0).out), 5000)

    def test_a_file_as_people_save_it(self) -> None:
        text = "\ufeffcomponent\tÉmetteur; /* a\r\nloop */ channel c;\r\nÉmetteur->c->Émetteur; // end"
        layout = self.run_higman("layout", "--json", self.write("my ring.LAYOUT", text), status=0).json()
        self.assertEqual(layout["edges"], [["Émetteur", "c"], ["c", "Émetteur"]])

    def test_no_word_is_reserved(self) -> None:
        text = "component component; channel channel; component -> channel; channel -> component;"
        layout = self.run_higman("layout", "--json", self.write("words.layout", text), status=0).json()
        self.assertEqual(layout["edges"], [["component", "channel"], ["channel", "component"]])

    def test_errors_are_located(self) -> None:
        for text, message in [
            ("component A, B;\nA -> B;", "2:6: error: an arrow joins a component and a channel"),
            ("component Server; channel c;\nc -> Sever;", "2:6: error: unknown component or channel 'Sever'; did you"),
            ("component A; channel A;", "1:22: error: 'A' is declared twice"),
            ("component A", "1:12: error: expected ';', but the text ends here"),
            ("/* component A;", "1:1: error: this comment is never closed"),
            ("", "1:1: error: a layout needs at least one component"),
        ]:
            self.assertIn(f"bad.layout:{message}", self.get_error_message("layout", self.write("bad.layout", text)))

    def test_a_layout_is_no_model(self) -> None:
        self.assertIn("higman layout", self.get_error_message("check", CATALOGUE / "ring.layout"))


if __name__ == "__main__":
    unittest.main()
