"""The commands of the REPL, driven by scripts and through a pipe."""

import json
import unittest
from typing import Any, Optional
from xml.etree import ElementTree

from cli import BAD_INPUT, EXAMPLES, HOLDS, UNKNOWN, VIOLATED, HigmanTest, ProcessResult
from models import COUNTER, INTRACTABLE, PAYMENT


class ScriptTest(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("pay.lcs", PAYMENT)
        self.write("counter.lcs", COUNTER)

    def run_script(self, commands: str, status: Optional[int] = HOLDS) -> ProcessResult:
        """Semicolons stand for line ends."""
        return self.run_higman("run", "-", stdin=commands.replace("; ", "\n"), status=status)

    def get_last_lines(self, commands: str, count: int = 1) -> list[str]:
        """The last lines that a script prints."""
        outcome = self.run_script(commands, status=None)
        self.assertNotEqual(outcome.status, BAD_INPUT, outcome.err)
        return outcome.out.splitlines()[-count:]

    def get_script_error(self, commands: str) -> str:
        return self.run_script(commands, BAD_INPUT).err


class Scripts(ScriptTest):
    def test_the_status_is_over_the_verdicts_that_no_expect_accounts_for(self) -> None:
        self.write("endless.lcs", INTRACTABLE)
        for commands, status in {
            "load pay.lcs; check honest": HOLDS,
            "load pay.lcs; check counted; check honest": VIOLATED,
            "load pay.lcs; check counted; replay; expect violated": HOLDS,
            "load pay.lcs; check counted; check stops; expect violated": VIOLATED,
            "load pay.lcs; check; expect counted violated; expect stops violated": HOLDS,
            "load pay.lcs; check; expect violated": VIOLATED,
            "load pay.lcs; check honest; expect violated": VIOLATED,
            "load pay.lcs; check honest; expect unknown": VIOLATED,
            "load pay.lcs; check honest; expect violated; expect holds": VIOLATED,
            "load endless.lcs; check hard --timeout 0.01; expect holds": UNKNOWN,
            "load endless.lcs; set timeout 0.01; check hard; expect unknown": HOLDS,
            "load counter.lcs; fairness stops; expect holds": HOLDS,
            "load pay.lcs; quit; check counted": HOLDS,
            "expect holds": BAD_INPUT,
            "load pay.lcs; check honest; expect counted holds": BAD_INPUT,
        }.items():
            with self.subTest(commands):
                self.run_script(commands, status)

    def test_a_failed_expectation_names_its_line(self) -> None:
        err = self.run_script("load pay.lcs; check counted; expect holds", VIOLATED).err
        self.assertIn("<stdin>:3:1: failed: counted: expected holds, but the verdict is violated", err)

    def test_expecting_a_fault_requires_its_name(self) -> None:
        self.write("m.lcs", "component C { var x: 0..1 = 0; initial s; s -> s do x := x + 1; }")
        self.run_script("load m.lcs; query always C.x == 0; expect violated", VIOLATED)
        self.run_script("load m.lcs; query always C.x == 0; expect violated; expect in_range violated", HOLDS)

    def test_the_first_bad_command_stops_it(self) -> None:
        outcome = self.run_script("load pay.lcs; print 1;   stpe 1; print 2", BAD_INPUT)
        self.assertEqual(outcome.out, "1\n")
        self.assertIn("<stdin>:3:3: error: there is no command 'stpe'", outcome.err)
        self.assertRegex(self.get_script_error("load pay.lcs; print Bank.payd"), r"(?s)did you mean.*<stdin>:2:1: note")

    def test_paths_start_at_the_script(self) -> None:
        self.write("a b/models/m.lcs", PAYMENT)
        self.write("a b/inner/steps.higman", "load ../models/m.lcs\ncheck counted --export run.svg\nexpect violated")
        self.write("a b/main.higman", "source 'inner/steps.higman'\nsave \"my run.json\"\n")
        self.run_higman("run", "a b/main.higman", status=HOLDS)
        self.assertIn("<svg", self.read("a b/inner/run.svg"))
        self.assertIn("higman-run", self.read("a b/my run.json"))

    def test_a_script_that_sources_itself_is_stopped(self) -> None:
        self.write("loop.higman", "source loop.higman")
        self.assertIn("nested more than", self.get_error_message("run", "loop.higman"))

    def test_a_script_as_windows_saves_it(self) -> None:
        text = "\ufeff# it's a comment\r\n\tload\tpay.lcs // so is this\r\n\r\nprint 1 + 2 # and this"
        self.assertEqual(self.run_higman("run", self.write("s.higman", text), status=HOLDS).out, "3\n")
        self.assertIn("no-break space", self.get_script_error("load\u00a0pay.lcs"))
        self.assertIn("UTF-16", self.get_error_message("run", self.write("s.higman", text.encode("utf-16"))))

    def test_its_options_are_the_defaults(self) -> None:
        self.run_higman("run", "-", "-D", "N=4", stdin="load counter.lcs\ncheck small", status=VIOLATED)

    def test_input_without_a_command_is_an_error(self) -> None:
        for text in ("", "\n# only a comment\n"):
            self.assertIn("has no command", self.get_error_message("run", "-", stdin=text))
            self.assertIn("higman check MODEL", self.get_error_message("pay.lcs", stdin=text))

    def test_piped_commands_have_the_status_of_a_script(self) -> None:
        for commands, status in {
            "check honest": HOLDS,
            "check counted\nprint 1\nquit": VIOLATED,
            "check counted\nexpect violated": HOLDS,
            "chekc\ncheck honest": BAD_INPUT,
        }.items():
            with self.subTest(commands):
                self.run_higman("pay.lcs", stdin=commands, status=status)

    def test_expect_does_not_see_the_results_of_another_model(self) -> None:
        for change in ("set N 4", "unset N", "set bound 2", "set lossy on", "reload", "load pay.lcs"):
            with self.subTest(change):
                self.assertIn("nothing has been checked", self.get_script_error(f"load counter.lcs; check; {change}; expect holds"))
                self.assertIn("no value", self.get_script_error(f"load counter.lcs; print 1; {change}; expect value 1"))
        self.run_script("load counter.lcs; check; set timeout 9; expect holds")
        after_error = self.run_higman("counter.lcs", stdin="check small\nquery always nonsense\nexpect holds")
        self.assertIn("nothing has been checked", after_error.err)

    def test_expect_on_other_results(self) -> None:
        self.write("turns.lcs", "channel c; var x: bool = false; component A { initial s; s -> s when !x; }\n"
                   "component B { initial s; s -> t do x := true; }")
        for commands, status in {
            "layout; expect termination decidable; expect fair inevitability undecidable": HOLDS,
            "layout; expect weak_fair_termination open": VIOLATED,
            "load turns.lcs; fairness terminates; expect nothing violated; expect weak components, delivery holds": HOLDS,
            "fairness stops; expect 'strong rules' holds": VIOLATED,
            "fairness stops; expect weak nonsense holds": BAD_INPUT,
            "step ask; step ask; print request; expect value pay pay; print 1 + 2; expect value 3; expect value 1..3": HOLDS,
            "print 1 + 2; expect value 4..9": VIOLATED,
            "print Client; expect value happy": VIOLATED,
            "check counted; expect violated; expect length 4; expect counted length 4": HOLDS,
            "check counted; expect violated; expect length 3": VIOLATED,
            "check counted; expect violated; check honest; expect length 4": BAD_INPUT,
            "step; goto Client@happy; expect length 2; simulate 0; expect length 0": HOLDS,
        }.items():
            with self.subTest(commands):
                self.run_script(f"load pay.lcs; {commands}", status)


class Variables(ScriptTest):
    def test_loops_nest_and_substitute(self) -> None:
        out = self.run_script("for n in 2..3 x; for m in a 'b c'; echo $n ${m}1 '$n' \\$n $other --all; end; end").out
        self.assertEqual(out.splitlines(), [f"{n} {m}1 $n $n $other --all" for n in "23x" for m in ("a", "b c")])

    def test_a_loop_over_a_constant(self) -> None:
        sweep = "load counter.lcs; for n in 1..{}; set N $n; query always C.x <= $n; expect holds; check small; end"
        self.run_script(sweep.format(3))
        self.run_script(sweep.format(4), VIOLATED)

    def test_an_argument_is_one_word_and_a_path_from_the_caller(self) -> None:
        name = "it's $2 #1.lcs"
        self.write(f"in/{name}", COUNTER)
        self.write("scripts/inner.higman", "load $1\nprint N\n")
        self.write("scripts/main.higman", 'source inner.higman "$1"\nfor f in $2/*.lcs $1\nload $f -D N=$3\nprint N\nend\necho $@')
        out = self.run_higman("run", "scripts/main.higman", f"in/{name}", "in", "7", status=HOLDS).out
        self.assertEqual(out, f"2\n7\n7\nin/{name} in 7\n")

    def test_a_pattern_starts_at_the_script(self) -> None:
        self.write("a[1]/m.lcs", COUNTER)
        self.write("a[1]/s.higman", "for f in *.lcs\nload $f\necho $f\nend")
        self.assertEqual(self.run_higman("run", "a[1]/s.higman", status=HOLDS).out, "a[1]/m.lcs\n")

    def test_errors_are_located(self) -> None:
        for commands, message in {
            "echo $1": "1:1: error: the script has no argument $1",
            "echo; for n in 1..2; echo": "2:1: error: this 'for' has no 'end'",
            "end": "this 'end' has no 'for'",
            "for n in 3..2; end": "from 1 to 100000 values",
            "for f in *.absent; end": "no file matches",
            "for n of 1; end": "use: for NAME in",
        }.items():
            with self.subTest(commands):
                self.assertIn(message, self.get_script_error(commands))


class Reports(ScriptTest):
    def run_with_reports(self, commands: str, status: int) -> tuple[Any, ElementTree.Element]:
        script = self.write("s.higman", commands.replace("; ", "\n")).name
        document = self.run_higman("run", script, "--json", "--junit", "out.xml", status=status).json()
        self.assertEqual(document["status"], status)
        self.run_higman("summary", "-", stdin=json.dumps(document), status=status)
        return document, ElementTree.parse(self.directory / "out.xml").getroot()

    def test_each_verdict_and_expectation_is_reported_once(self) -> None:
        commands = "load pay.lcs; echo hello; check; expect counted violated; print 1; expect value 2"
        document, suites = self.run_with_reports(commands, VIOLATED)
        self.assertEqual(
            [(result["property"], result["location"], result["passed"]) for result in document["results"]],
            [
                ("honest", "s.higman:3", True),
                ("stops", "s.higman:3", False),
                ("counted", "s.higman:4", True),
                ("expect value 2", "s.higman:6", False),
            ],
        )
        self.assertTrue(document["output"].startswith("hello\nhonest: holds"))
        self.assertEqual([suites.get(key) for key in ("tests", "failures", "errors")], ["4", "2", "0"])
        self.assertIn("Client.ask", suites[0][1].findtext("failure", ""))

    def test_an_error_is_reported_with_the_results_before_it(self) -> None:
        document, suites = self.run_with_reports("load pay.lcs; check honest; nonsense", BAD_INPUT)
        self.assertIn("s.higman:3:1: error", document["results"][1]["error"])
        self.assertEqual([suites.get(key) for key in ("tests", "errors")], ["2", "1"])


class Help(ScriptTest):
    def test_list_shows_the_parts_of_the_model(self) -> None:
        self.write("m.lcs", 'message m; channel c: lossy unordered(2); property p: terminates;\n'
                   'component C { initial s; go: s -> t for i in 0..3 // ;\n do c ! m;\n t -> "a;b"; }')
        self.assertEqual(
            [" ".join(line.split()) for line in self.run_script("load m.lcs; list").out.splitlines()],
            ["properties:", "p terminates", "components:", "C states s, t, a;b", "channels:", "c lossy unordered(2)", "rules:",
             "C.go m.lcs:2 go: s -> t for i in 0..3 // ; do c ! m;", 'C#2 m.lcs:4 t -> "a;b";'],
        )
        self.assertEqual(self.run_script("load m.lcs; list properties").out.count("\n"), 2)
        self.assertIn("list takes", self.get_script_error("load m.lcs; list nonsense"))

    def test_help_explains_terms_and_options(self) -> None:
        self.assertIn("received infinitely often", " ".join(self.run_script("help delivery").out.split()))
        self.assertIn("--timeout SECONDS", self.run_higman("help", "timeout", status=HOLDS).out)
        self.assertIn("did you mean 'delivery'", self.get_script_error("help delivry"))
        for term in self.run_script("help terms").out.replace(",", "").split():
            self.assertTrue(self.run_script(f"help {term}").out.startswith(f"{term}: "))


class Settings(ScriptTest):
    def test_a_constant_is_set_and_unset(self) -> None:
        self.run_script(
            "load counter.lcs; set N 4; check small; expect violated; set STEP=3; check small; "
            "unset STEP; check small; expect violated; reload; check small; expect violated; "
            "load counter.lcs; check small"
        )

    def test_options_of_one_command_do_not_last(self) -> None:
        commands = "load counter.lcs -D STEP=2; check small -D N=4; expect violated; print N; print STEP"
        self.assertEqual(self.get_last_lines(commands, 2), ["2", "2"])

    def test_a_bound_reloads_the_model(self) -> None:
        query = "query never request has pay pay"
        self.run_script(f"load pay.lcs; set bound 1; {query}; unset bound; {query}; expect violated")

    def test_the_memory_limit_is_set_after_loading(self) -> None:
        self.assertRegex(self.run_script("load pay.lcs; set memory 9000; set").out, r"memory +9000")

    def test_here_is_refused_for_an_open_range(self) -> None:
        self.assertIn("open range", self.get_script_error("load counter.lcs -D N=2..; check small --here"))

    def test_set_lists_the_values(self) -> None:
        self.assertRegex(self.run_script("load counter.lcs; set N 5; set loss .25; set").out, r"(?s)N +5\n.*loss +0.25\n")

    def test_an_error_keeps_the_model_and_the_configuration(self) -> None:
        self.write("bad.lcs", "component {")
        errors = ["load bad.lcs", "load absent.lcs", "set N -5", "set M 1", "set html x", "step 9", "'", "back 7"]
        outcome = self.run_higman("counter.lcs", stdin="\n".join(["step", *errors, "print C.x + N"]), status=BAD_INPUT)
        self.assertEqual(outcome.err.count("error: "), len(errors))
        self.assertTrue(outcome.out.endswith("\n3\n"))

    def test_every_command_runs_without_a_model_and_has_help(self) -> None:
        listed = [line.split()[0] for line in self.run_script("help").out.splitlines() if line.startswith("  ")]
        self.assertIn("goto", listed)
        lines = [f"help {name}\n{name}\n{name} x\n{name} 1 1\n" for name in listed if name != "quit"]
        out = self.run_higman(stdin="".join(lines), status=BAD_INPUT).out
        self.assertEqual(out.count("Usage: "), len(lines))


class Stepping(ScriptTest):
    def test_steps_tells_the_enabled_from_those_that_need_a_loss(self) -> None:
        self.write("m.lcs", "message a, b; channel c = a b; component C { initial s; late: s -> t do c ? b; s -> u; }")
        self.assertRegex(self.run_script("load m.lcs; steps").out, r"^enabled:\n +1 +C#2.*\nafter a loss:\n +2 +C.late")
        self.assertIn("lost a", self.run_script("load m.lcs; step 2").out)
        self.assertRegex(self.run_script("load m.lcs; lose c; steps").out, r"enabled:\n +1 +C.late")
        self.assertEqual(self.get_last_lines("load m.lcs; step C; print C; steps", 2), ["u", "blocked: no move is possible"])

    def test_moves_and_losses_are_undone_one_by_one(self) -> None:
        walk = "load pay.lcs; step Client.ask; step 1; step Client.ask; lose request 2; step Bank.book"
        for undo, contents in (("back 0", "pay"), ("back", "pay pay"), ("back 2", "pay pay pay"), ("reset", "(empty)")):
            self.assertEqual(self.get_last_lines(f"{walk}; {undo}; print request"), [contents])

    def test_what_cannot_be_done_is_explained(self) -> None:
        for commands, message in {
            "step Bank.book": "cannot move here",
            "step Bank.bok": "did you mean 'Bank.book'",
            "step 1; step": "2 moves match",
            "lose request": "is empty",
            "step 1; lose request 2": "from 1 to 1",
            "back": "this is the start",
            "print 1 / Bank.paid": "division by zero",
            "goto Bank.paid": "not a Boolean",
            "goto Client@happy && Bank.paid == 0": "can be reached",
            "replay": "no run",
            "reset 2": "no initial control state",
        }.items():
            with self.subTest(commands):
                self.assertIn(message, self.get_script_error(f"load pay.lcs; {commands}"))

    def test_a_bare_label_selects_a_step(self) -> None:
        self.assertEqual(self.get_last_lines("load pay.lcs; step ask; step book; print Bank.paid"), ["1"])
        self.assertIn("did you mean 'book'", self.get_script_error("load pay.lcs; step bok"))
        self.write("m.lcs", "component C[i in 0..1] { var x: 0..1 = 0; initial s; go: s -> t for k in 0..i do x := k; }")
        self.assertIn("3 moves match", self.get_script_error("load m.lcs; step go"))
        self.assertEqual(self.get_last_lines("load m.lcs; step go(k=1); print C[1].x"), ["1"])

    def test_print_evaluates_enabled(self) -> None:
        self.write("m.lcs", "message a, b; channel c = a b; component C { initial s; late: s -> t do c ? b; }")
        out = self.run_script("load m.lcs; print enabled(C.late); lose c; print enabled(C.late) && c has b").out
        self.assertEqual(out.splitlines()[::2], ["false", "true"])
        self.assertIn("cannot use 'enabled'", self.get_script_error("load m.lcs; goto enabled(C.late)"))

    def test_a_fault_is_never_called_blocked(self) -> None:
        self.write("m.lcs", "component C { var x: 0..2 = 0; initial s; up: s -> s do x := x + 1; }")
        for count in ("2", "10"):
            out = self.run_higman("simulate", "m.lcs", count, status=VIOLATED).out
            self.assertRegex(out, r"(?s)x := 2\n.*m.lcs:1:\d+: fault: 3 is outside 0..2.*in_range: violated\n$")
            self.assertNotIn("blocked", out)
        self.run_higman("simulate", "m.lcs", "1", status=HOLDS)
        self.assertNotIn("blocked", self.run_script("load m.lcs; simulate; expect in_range violated; steps").out)
        self.assertIn("every step faults", self.get_script_error("load m.lcs; step; step; step"))

    def test_a_fault_is_reported_beside_other_moves(self) -> None:
        self.write("m.lcs", "component C { initial s; s -> s; bad: s -> s do assert false; }")
        self.assertIn("C.bad meets a fault", self.run_higman("simulate", "m.lcs", status=VIOLATED).out)
        self.assertIn("bad faults here", self.get_script_error("load m.lcs; step bad"))

    def test_each_initial_state_can_be_started_from(self) -> None:
        self.write("m.lcs", "component C { initial a, b; a -> b; }")
        self.assertEqual(self.get_last_lines("load m.lcs; reset 2; print C"), ["b"])

    def test_a_large_model_is_stepped_without_its_state_space(self) -> None:
        commands = f"load '{EXAMPLES}/two_phase_commit.lcs' -D N=50; step 50; step Participant[50]#1; back; steps"
        self.assertRegex(self.get_last_lines(commands)[0], r"52 +Participant\[50\]#2")

    def test_simulation_is_seeded(self) -> None:
        def run(*options: str) -> str:
            return self.run_higman("simulate", EXAMPLES / "abp.lcs", "60", *options, status=HOLDS).out

        self.assertEqual(run(), run("--seed", "1"))
        self.assertNotEqual(run(), run("--seed", "2"))
        self.assertNotIn("lost", run("--loss", "0"))
        self.assertNotIn("Receiver", run("--loss", "1"))
        self.assertIn("blocked", self.run_higman("simulate", "counter.lcs").out)

    def test_goto_takes_a_shortest_path_from_the_current_configuration(self) -> None:
        run = json.loads(self.get_last_lines("load pay.lcs; step 1; lose request; goto Client@happy; trace --json")[0])
        self.assertEqual([step["rules"][0]["label"] for step in run["steps"]], ["ask", "ask", "book", "hear"])
        self.assertEqual(run["configurations"][1]["channels"]["request"], [])

    def test_questions_from_the_current_configuration(self) -> None:
        self.run_script(
            "load pay.lcs; check counted; expect violated; goto Client@happy; check counted --here; "
            "set here on; query terminates; fairness terminates; set here off; query terminates; expect violated"
        )


class Runs(ScriptTest):
    FOUND = "load pay.lcs; check counted; expect violated"

    def test_a_counterexample_is_walked_to_its_end(self) -> None:
        self.assertEqual(self.get_last_lines(f"{self.FOUND}; replay; next 99; print Bank.paid", 2), ["the run ends here", "2"])
        self.assertIn("no more moves", self.get_script_error(f"{self.FOUND}; next 4; next"))

    def test_a_branch_leaves_it_and_back_returns(self) -> None:
        branch = f"{self.FOUND}; replay; next; lose request; step Client.ask"
        self.assertIn("'back 2' returns", self.get_script_error(f"{branch}; next"))
        self.assertEqual(len(json.loads(self.get_last_lines(f"{branch}; trace --json")[0])["steps"]), 2)
        self.assertEqual(self.get_last_lines(f"{branch}; back 2; next 3; print Bank.paid"), ["2"])

    def test_replay_after_fairness_takes_a_run_of_the_table(self) -> None:
        table = f"{self.FOUND}; fairness stops; expect violated"
        self.assertRegex(self.run_script(f"{table}; replay").out, r"replaying (weak|strong|hyperfair) .* with a loop")
        self.assertIn("The loop meets 'weak components'", self.run_script(f"{table}; replay weak components; trace").out)
        self.assertIn("replaying counted", self.run_script(f"{table}; replay counted").out)
        for query in ("fairness (always eventually true)", "check stops --bound 1"):
            self.assertIn("no run to replay", self.get_script_error(f"{self.FOUND}; {query}; replay"))

    def test_a_loop_goes_round_again(self) -> None:
        out = self.run_script("load pay.lcs; check; replay stops; next 12; show", VIOLATED).out
        self.assertRegex(out, r"(?s)the loop starts:.*and again:.*after move 12:")

    def test_a_run_found_with_here_is_appended_to_the_history(self) -> None:
        commands = "load pay.lcs; step 1; step Bank.book; check counted --here; reset; replay; print Bank.paid"
        self.assertEqual(self.get_last_lines(commands), ["1"])
        self.assertEqual(self.get_last_lines(f"{commands}; next 2; print Bank.paid"), ["2"])

    def test_a_run_is_charted_and_exported(self) -> None:
        chart = self.run_script(f"{self.FOUND}; chart; export run.txt; export run.itf.json").out
        self.assertTrue(chart.endswith(self.read("run.txt")))
        self.assertEqual(len(json.loads(self.read("run.itf.json"))["states"]), 5)
        self.assertIn("sequenceDiagram", self.run_script(f"{self.FOUND}; export").out)

    def test_going_far_back_and_on_again_retraces_a_long_run(self) -> None:
        self.write("flood.lcs", "message a, b; channel c; component C { initial s; s -> s do c ! a b; s -> s do c ? b; }")
        self.run_script("load flood.lcs; simulate 1500 --loss 0.2; save run.json")
        opening = "load flood.lcs; open run.json"
        for back, on in ((1, 0), (700, 0), (1400, 300), (1500, 257)):
            direct = self.get_last_lines(f"{opening}; next {1500 - back + on}; show --json")
            self.assertEqual(self.get_last_lines(f"{opening}; next 1500; back {back}; next {on}; show --json"), direct)

    def test_a_saved_run_comes_back_the_same(self) -> None:
        for making in ("simulate 30 --loss 0.5", "check stops", "reset"):
            before = self.get_last_lines(f"load pay.lcs; {making}; save run.json; trace --json")
            self.assertEqual(self.get_last_lines("load pay.lcs; open run.json; trace --json"), before)

    def test_open_checks_the_part_of_a_witness_that_needs_a_proof(self) -> None:
        text = "const FIXED = false; component P { initial a; a -> b; a -> c; b -> b; b -> c when FIXED; c -> c; }"
        self.write("trap.lcs", text)
        for claim in "eventually P@c assuming random", "always eventually P@c assuming random", "ctl AG EF P@c":
            with self.subTest(claim):
                self.run_script(f"load trap.lcs; query {claim}; expect violated; save run.json")
                self.assertEqual(self.run_script("load trap.lcs; open run.json").err, "")
                fixed = self.run_script("load trap.lcs -D FIXED=true; open run.json; trace")
                self.assertIn("no longer decide", fixed.err)
                self.assertNotIn("No continuation", fixed.out)

    def test_a_saved_run_is_checked_when_it_is_opened(self) -> None:
        self.run_script(f"{self.FOUND}; save run.json")
        self.write("fixed.lcs", PAYMENT.replace("paid < 2", "paid < 1"))
        self.assertIn("does not replay in fixed.lcs: move", self.get_script_error("load fixed.lcs; open run.json"))
        self.assertIn("does not replay", self.get_script_error("load counter.lcs; open run.json"))
        self.write("cheap.lcs", PAYMENT.replace("paid + 1", "1"))
        self.assertIn("no longer decide", self.run_script("load cheap.lcs; open run.json").err)

        saved = self.read("run.json")
        for text, message in (
            (saved.replace('"version":1', '"version":2'), "version 2"),
            (saved[:50], "run.json:1:50: error"),
            ("[]", "not a saved run"),
        ):
            self.write("run.json", text)
            self.assertIn(message, self.get_script_error("load pay.lcs; open run.json"))


if __name__ == "__main__":
    unittest.main()
