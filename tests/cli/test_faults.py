"""Full disks, closed pipes, kills and too little memory: nothing passes for success, and no file is damaged."""

import json
import os
import random
import signal
import subprocess
import unittest

from cli import BAD_INPUT, EXAMPLES, HIGMAN, HOLDS, UNKNOWN, VIOLATED, HigmanTest, ProcessResult
from models import INTRACTABLE, PAYMENT

WRITERS = [
    "check pay.lcs --certificate old.json",
    "check pay.lcs --html old.html",
    "check pay.lcs --export old.svg",
    "check pay.lcs --junit old.xml",
    "convert pay.lcs --to dot -o old.dot",
    "run save.higman",
]
# Its runs are cheap to find, and dear to write as JSON.
WIDE = """component C { var n: 0..10000 = 0; var idle[0..400]: bool = false;
  initial s; s -> s when n < 10000 do n := n + 1; }
property easy: always C@s; property long: always C.n < 10000; property later: always C.n >= 0;"""
# Ctrl-C stops the formatting of a run of this length.
LONG_RUN = """component Counter { var n: 0..12000 = 0; initial s; s -> s when n < 12000 do n := n + 1; }
property long: always Counter.n < 12000;"""
SANITIZED = b"__sanitizer" in HIGMAN.read_bytes() or b"san_init" in HIGMAN.read_bytes()


class Faults(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("pay.lcs", PAYMENT)
        self.write("endless.lcs", INTRACTABLE)
        self.write("save.higman", "load pay.lcs\nsimulate\nsave old.json\n")

    def run_shell(self, line: str, status: int) -> ProcessResult:
        return self.run_program("bash", "-c", line, HIGMAN, status=status)

    def read_files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.directory.iterdir()}

    def test_a_full_disk_behind_the_output_is_reported(self) -> None:
        for command in ("--version", "check pay.lcs", "check pay.lcs pay.lcs --json", "run save.higman", "<<<help"):
            with self.subTest(command):
                self.assertIn("No space left", self.run_shell(f'"$0" {command} >/dev/full', BAD_INPUT).err)

    def test_a_full_disk_behind_a_long_document_is_reported(self) -> None:
        self.write("wide.lcs", WIDE)
        line = """"$0" check wide.lcs -q 'always C.n < 100' --json >/dev/full"""
        self.assertIn("No space left", self.run_shell(line, BAD_INPUT).err)

    def test_a_closed_pipe_is_reported_and_ends_the_work(self) -> None:
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing) as pipe:
            command = [str(HIGMAN), "check", "endless.lcs", "--timeout", "0"]
            done = subprocess.run(command, cwd=self.directory, stdout=pipe, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, BAD_INPUT)
        self.assertIn("Broken pipe", done.stderr)

    @unittest.skipIf(b"__tsan_init" in HIGMAN.read_bytes(), "ThreadSanitizer writes a file of its own before main")
    def test_a_write_that_fails_leaves_the_old_file_and_no_other(self) -> None:
        for ending in ("json", "html", "svg", "xml", "dot"):
            self.write(f"old.{ending}", "precious")
        before = self.read_files()
        for command in WRITERS:
            with self.subTest(command):
                self.assertIn("cannot write old.", self.run_shell(f'ulimit -f 0; "$0" {command}', BAD_INPUT).err)
                self.assertEqual(self.read_files(), before)

    def test_verdicts_are_printed_even_if_their_file_cannot_be_written(self) -> None:
        outcome = self.run_higman("check", "pay.lcs", "--json", "--certificate", "/dev/full", status=BAD_INPUT)
        self.assertEqual(outcome.get_verdicts()["honest"], "holds")

    def test_a_kill_leaves_the_old_files(self) -> None:
        self.write("old.json", "precious")
        before = self.read_files()
        command = [str(HIGMAN), "check", "endless.lcs", "--certificate", "old.json", "--junit", "new.xml"]
        with subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            self.assertIn(b"easy: holds", process.stdout.readline())
            process.kill()
        self.assertEqual(self.read_files(), before)

    def test_ctrl_c_still_writes_what_was_decided(self) -> None:
        command = [str(HIGMAN), "check", "endless.lcs", "--json-lines", "--certificate", "proof.json"]
        with subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            lines = [process.stdout.readline()]
            process.send_signal(signal.SIGINT)
            lines += process.stdout.readlines()
        self.assertEqual(process.returncode, UNKNOWN)
        self.assertEqual([json.loads(line)["verdict"] for line in lines], ["holds", "unknown", "unknown"])
        self.assertIn("hard: not in the", self.run_higman("certify", "endless.lcs", "proof.json", status=HOLDS).out)

    def interrupt_after_output(self, *arguments: str) -> ProcessResult:
        """Sends SIGINT once the first byte of output is read. Until then, a full pipe blocks the program."""
        with subprocess.Popen([str(HIGMAN), *arguments], cwd=self.directory, bufsize=0, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            assert process.stdout is not None
            first_byte = process.stdout.read(1)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate()
        return ProcessResult(process.returncode, (first_byte + out).decode(errors="replace"), err.decode())

    def test_ctrl_c_omits_a_long_run_from_files(self) -> None:
        self.write("long.lcs", LONG_RUN + INTRACTABLE)
        for export in "old.svg", "old.itf.json":
            self.write(export, "old")
            result = self.interrupt_after_output("check", "long.lcs", "-p", "long", "-p", "hard", "--export", export,
                                                 "--html", "page.html", "--certificate", "proof.json")
            self.assertEqual((result.status, self.read(export)), (VIOLATED, "old"))
            self.assertIn(f"{export} was not written: interrupted", result.err)
            self.assertIn("moves omitted: interrupted", self.read("page.html"))
            self.assertEqual(json.loads(self.read("proof.json"))["results"][0]["verdict"], "violated")

    def test_ctrl_c_truncates_long_output(self) -> None:
        self.write("long.lcs", LONG_RUN)
        for option in "--json", "--chart":
            complete = self.run_higman("check", "long.lcs", option, status=VIOLATED).out
            result = self.interrupt_after_output("check", "long.lcs", option)
            self.assertIn("the output is incomplete: interrupted", result.err)
            # One block fills the pipe, and the write of a second may complete before the signal is handled.
            self.assertLess(len(result.out), len(complete) * 0.9)

    def test_ctrl_c_in_the_last_command_fails_a_script(self) -> None:
        self.write("long.lcs", LONG_RUN)
        self.write("long.higman", "load long.lcs\nsimulate 12000")
        result = self.interrupt_after_output("run", "long.higman")
        self.assertEqual(result.status, UNKNOWN)
        self.assertIn("interrupted here", result.err)

    def test_a_limit_neither_accepts_nor_rejects_a_certificate(self) -> None:
        self.write("grid.lcs", """component C { var x: 0..400 = 0; var y: 0..400 = 0; initial s;
            s -> s when x < 400 do x := x + 1;  s -> s when y < x do y := y + 1; }
            property below: always C.y <= C.x;""")
        self.run_higman("check", "grid.lcs", "--engine", "explore", "--certificate", "proof.json", status=HOLDS)
        self.run_higman("certify", "grid.lcs", "proof.json", "--timeout", "0", status=HOLDS)
        for option, value, resource in ("--timeout", "0.000001", "time"), ("--memory", "2", "memory"):
            result = self.run_higman("certify", "grid.lcs", "proof.json", option, value, status=UNKNOWN)
            self.assertEqual((result.out, result.err), ("", f"higman: error: the check ran out of {resource}\n"))

    def test_no_output_overwrites_an_input(self) -> None:
        (self.directory / "link.json").symlink_to("pay.lcs")
        self.write("self.higman", "load pay.lcs\nsave self.higman")
        self.write("rows.json", self.run_higman("check", "pay.lcs", "--json-lines").out)
        self.write("main.lcs", 'import "pay.lcs";')
        self.write("main.pml", '#include "macros.h"\nactive proctype P() { assert(N == 2) }')
        self.write("macros.h", "#define N 2\n")
        self.write("import.higman", "load main.lcs\nconvert --to lcs -o pay.lcs")
        self.write("summary.higman", "summary rows.json --junit rows.json")
        before = self.read_files()
        for command, message in {
            "convert main.lcs --to lcs -o pay.lcs": "it is an input",
            "check main.pml --junit macros.h": "it is an input",
            "check pay.lcs main.pml --html macros.h": "it is an input",
            "run import.higman": "it is an input",
            "run summary.higman": "it is an input",
            "check pay.lcs --certificate pay.lcs": "it is an input",
            "check pay.lcs --html link.json": "it is an input",
            "check - --html link.json <pay.lcs": "it is an input",
            "check endless.lcs pay.lcs --junit link.json": "it is an input",
            "convert pay.lcs --to lcs -o ./pay.lcs": "it is an input",
            "summary rows.json --junit rows.json": "it is an input",
            "run self.higman": "it is an input",
            "check --html endless.lcs pay.lcs": "a model's extension",
            "check pay.lcs --html same --certificate ./same": "both write",
        }.items():
            with self.subTest(command):
                self.assertIn(message, self.run_shell(f'"$0" {command}', BAD_INPUT).err)
                self.assertEqual(self.read_files(), before)

    def test_a_redirected_file_keeps_its_contents(self) -> None:
        for redirection in "/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log":
            with self.subTest(redirection):
                self.write("log", "earlier\n")
                self.run_shell(f'"$0" check pay.lcs -p honest --junit {redirection}', HOLDS)
                self.assertRegex(self.read("log"), r"(?s)^earlier\n.*</testsuites>\n$")

    def test_a_bad_output_path_is_refused_before_the_work(self) -> None:
        for path in ("absent/report.html", ".", "-"):
            outcome = self.run_higman("check", "pay.lcs", "--html", path, status=BAD_INPUT)
            self.assertEqual(outcome.out, "")

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_running_out_of_memory_is_unknown_and_keeps_what_was_decided(self) -> None:
        check = '"$0" check endless.lcs -p easy -p hard --json --engine explore --timeout 0'
        for line in (f"{check} --memory 40", f"ulimit -v 200000; {check}"):
            with self.subTest(line):
                easy, hard = self.run_shell(line, UNKNOWN).json()["results"]
                self.assertEqual((easy["verdict"], hard["verdict"]), ("holds", "unknown"))
                self.assertIn("memory", hard["reason"])

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_the_memory_limit_applies_to_the_expansion_of_assumptions(self) -> None:
        result = self.run_higman("check", EXAMPLES / "fairness" / "filter_lock.lcs", "-D", "N=12", "--memory", "20", "--json",
                                 "-q", "eventually Process[0]@critical assuming hyperfair rules", status=UNKNOWN)
        self.assertEqual(result.json()["results"][0]["reason"], "out of memory")

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_the_memory_limit_applies_to_reading_a_certificate(self) -> None:
        self.run_higman("check", "pay.lcs", "-p", "honest", "--certificate", "proof.json", status=HOLDS)
        self.write("proof.json", json.dumps({**json.loads(self.read("proof.json")), "padding": [[]] * 1000000}))
        result = self.run_higman("certify", "pay.lcs", "proof.json", "--memory", "30", status=UNKNOWN)
        self.assertIn("ran out of memory", result.err)

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_running_out_of_memory_outside_the_engines_keeps_every_verdict(self) -> None:
        self.write("wide.lcs", WIDE)
        line = 'ulimit -v 150000; "$0" check wide.lcs -p easy -p long -p later --threads 1 --engine explore'
        expected = [("easy", "holds"), ("long", "violated"), ("later", "unknown"), ("in_range", "unknown")]
        document = self.run_shell(f"{line} --json --junit out.xml", VIOLATED)
        self.assertEqual(document.err, "higman: error: out of memory\n")
        self.assertEqual(list(document.get_verdicts().items()), expected)
        self.assertIn('name="later"', self.read("out.xml"))
        rows = [json.loads(row) for row in self.run_shell(f"{line} pay.lcs --json-lines", VIOLATED).out.splitlines()]
        self.assertEqual([(row.get("property"), row["verdict"]) for row in rows], [*expected, (None, "unknown")])

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_running_out_of_memory_with_nothing_decided_is_unknown(self) -> None:
        self.write("wide.lcs", WIDE)
        self.write("trace.higman", "load wide.lcs\nsimulate 10000\ntrace --json")
        outcome = self.run_shell('ulimit -v 150000; "$0" run trace.higman', UNKNOWN)
        self.assertEqual(outcome.err, "higman: error: out of memory\n")

    @unittest.skipIf(SANITIZED, "a sanitizer's own memory is beyond any such limit")
    def test_the_solver_is_never_refused_memory(self) -> None:
        rng, places = random.Random(1), range(60)
        rules = ""
        for _ in range(120):
            moves = zip(rng.sample(places, 8), "----++++")
            rules += "-> " + ", ".join(f"p{p}' = p{p} {sign} {rng.randint(1, 900)}" for p, sign in moves) + ";\n"
        start = ", ".join(f"p{p} = 9000" for p in places)
        self.write("dense.spec", f"vars {' '.join(f'p{p}' for p in places)} rules {rules} init {start} target p0 >= 1")
        for megabytes in range(40, 130, 3):
            with self.subTest(megabytes):
                check = '"$0" check dense.spec -p terminates --engine constraints --timeout 0.2'
                outcome = self.run_program("bash", "-c", f"ulimit -v {megabytes * 1024}; {check}", HIGMAN)
                self.assertIn(outcome.status, (HOLDS, VIOLATED, UNKNOWN), outcome.err)


if __name__ == "__main__":
    unittest.main()
