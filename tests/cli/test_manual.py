"""The manual's commands are run, and its lists of commands and options are held to the program's own.

A block marked `file=NAME` is saved under that name. In a `console` block, a line after `$ ` goes to the shell, one
after `higman> ` to that command's input, and the rest is what they print. There, `...` stands for any text, and the
amount of space does not count. A `json` block marked `model=NAME` is a result of a certificate for that model.
"""

import os
import re
import unittest

from cli import EXAMPLES, HIGMAN, SOURCE, HigmanTest
from manual import BLOCK, RESULT_BLOCK, list_example_certificates, read_proof_pages

PROMPT = "higman> "


def read_page(path: str) -> str:
    return (SOURCE / path).read_text(encoding="utf-8")


class Transcripts(HigmanTest):
    def run_transcript(self, transcript: str) -> None:
        command, *lines = transcript.splitlines()
        typed = "".join(line.removeprefix(PROMPT) + "\n" for line in lines if line.startswith(PROMPT))
        shown = " ".join(line for line in lines if not line.startswith(PROMPT))
        env = {"PATH": f"{HIGMAN.parent}:{os.environ['PATH']}", "PARALLEL_HOME": str(self.directory)}
        outcome = self.run_program("sh", "-c", command, stdin=typed, env=env)
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        self.assertRegex(" ".join(outcome.out.split()), f"^{pattern}$", f"{command}\n{outcome.out}{outcome.err}")
        self.assertNotIn("error", outcome.err)

    def run_examples(self, path: str) -> None:
        (self.directory / "examples").symlink_to(EXAMPLES)
        (self.directory / "layouts").symlink_to(SOURCE / "layouts")
        played = 0
        for kind, name, text in BLOCK.findall(read_page(path)):
            if name:
                self.write(name, text)
            for transcript in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if kind == "console" else []:
                self.run_transcript(transcript)
                played += 1
        self.assertGreater(played, 0)

    def test_the_tutorial(self) -> None:
        self.run_examples("docs/tutorial.md")

    def test_the_command_line(self) -> None:
        self.run_examples("docs/commands.md")

    def test_the_page_on_every_n(self) -> None:
        self.run_examples("docs/every-n.md")

    def test_the_page_on_layouts(self) -> None:
        self.run_examples("docs/layouts.md")

    def test_the_page_on_probability(self) -> None:
        self.run_examples("docs/probability.md")

    def test_the_repl(self) -> None:
        self.run_examples("docs/repl.md")


class ProofPages(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.text = read_proof_pages()

    def test_every_example_is_certified(self) -> None:
        for _, name, text in BLOCK.findall(self.text):
            if name:
                self.write(name, text)
        for model, define, certificate in list_example_certificates():
            with self.subTest(certificate):
                self.write("example.json", certificate)
                self.run_higman("certify", model, "example.json", *(["-D", define] if define else []), status=0)

    def test_every_kind_has_a_section_and_an_example(self) -> None:
        registries = "".join(path.read_text(encoding="utf-8") for path in SOURCE.glob("src/checker/**/*proof_kinds.def"))
        kinds = set(re.findall(r'^PROOF_KIND\("([a-z-]+)"', registries, re.MULTILINE))
        examples = "".join(text for _, _, text in RESULT_BLOCK.findall(self.text))
        headings = "".join(re.findall(r"^## .*", self.text, re.MULTILINE))
        self.assertEqual(set(re.findall(r'"kind": "([a-z-]+)"', examples)), kinds)
        for text in (headings, read_page("docs/certificates.md")):
            self.assertEqual(kinds - set(re.findall(r"`([a-z-]+)`", text)), set())


class Links(unittest.TestCase):
    def test_every_link_resolves(self) -> None:
        for page in [SOURCE / "README.md", EXAMPLES / "README.md", *SOURCE.glob("docs/**/*.md")]:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", prose):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings])


class Lists(HigmanTest):
    def parse_commands(self, overview: str) -> list[str]:
        return re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE)

    def test_every_command_and_option_is_documented(self) -> None:
        on_line = self.parse_commands(self.run_higman("help").out)
        at_prompt = self.parse_commands(self.run_higman(stdin="help").out)
        explained = "".join(self.run_higman("help", name).out for name in on_line) + self.run_higman(stdin="help query").out
        options = set(re.findall(r"--[a-z][a-z-]+", explained + self.run_higman("help").out))
        man = read_page("src/cli/higman.1").replace("\\-", "-")

        for text in (man, read_page("docs/commands.md")):
            self.assertEqual(set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)), options)
        for name in on_line:
            self.assertRegex(man, rf"\n\.B[IR] {name} ")
            self.assertRegex(read_page("docs/commands.md"), rf"\| `higman \[?{name}\b")
        for name in at_prompt:
            self.assertRegex(read_page("docs/repl.md"), rf"`{name}\b")

    def test_the_library_exports_what_its_headers_declare_and_no_more(self) -> None:
        headers = "".join(path.read_text(encoding="utf-8") for path in (SOURCE / "include/higman").glob("*.h"))
        symbols = self.run_program("nm", "-D", "--defined-only", "-j", HIGMAN.parent / ".libs/libhigman.so", status=0)
        self.assertEqual(set(symbols.out.split()), set(re.findall(r"^HIGMAN_API [^(]*?(\w+)\(", headers, re.MULTILINE)))

    def test_the_example_program(self) -> None:
        program = HIGMAN.parent / "examples/library/verdicts"
        out = self.run_program(program, EXAMPLES / "last_ack.lcs", "LINGER=1", status=0).out
        self.assertIn("stops: violated", out)
        self.assertIn("stops_if_delivered: holds", out)


if __name__ == "__main__":
    unittest.main()
