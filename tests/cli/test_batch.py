"""Many models and values at once: in one process, and spread by GNU parallel."""

import json
import re
import subprocess
import unittest
from typing import Any
from xml.etree import ElementTree

from cli import BAD_INPUT, HIGMAN, HOLDS, SOURCE, UNKNOWN, VIOLATED, HigmanTest
from models import COUNTER, INTRACTABLE, PAYMENT

SPECIAL_NAME = "it's a $(touch x) <b> & \"é\".lcs"


def parse_rows(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


def list_verdicts(text: str) -> list[tuple[str, str, str, str]]:
    return sorted((row["model"], str(row["defines"]), row["property"], row["verdict"]) for row in parse_rows(text))


def format_row(**members: Any) -> str:
    return json.dumps({"model": "m.lcs", "property": "p", **members}) + "\n"


class Batches(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("pay.lcs", PAYMENT)
        self.write("counter.lcs", COUNTER)

    def test_a_sweep_gives_one_table(self) -> None:
        out = self.run_higman("check", "counter.lcs", "-D", "N=3..4", "-p", "small", status=VIOLATED).out
        self.assertRegex(out, r"counter.lcs -D N=3 +small +holds .*\ncounter.lcs -D N=4 +small +violated ")
        self.assertTrue(out.endswith("1 holds, 1 violated\n"))

    def test_sweeps_multiply(self) -> None:
        out = self.run_higman("check", "counter.lcs", "-DN=4..5", "-DSTEP=1,3", "-p", "small", "--json-lines").out
        self.assertEqual(
            [(row["defines"]["N"], row["defines"]["STEP"], row["verdict"]) for row in parse_rows(out)],
            [(4, 1, "violated"), (4, 3, "holds"), (5, 1, "violated"), (5, 3, "holds")],
        )

    def test_standard_input_can_be_swept(self) -> None:
        batch = self.run_higman("check", "-", "-D", "N=1..3", "--json", stdin=COUNTER, status=HOLDS).json()["batch"]
        self.assertEqual([len(document["results"]) for document in batch], [2, 2, 2])

    def test_a_bad_model_does_not_stop_the_others(self) -> None:
        self.write("bad.lcs", "component {")
        outcome = self.run_higman("check", "bad.lcs", "counter.lcs", status=BAD_INPUT)
        self.assertIn("bad.lcs:1:11: error", outcome.err)
        self.assertIn("2 hold, 0 violated, 1 error", outcome.out)

    def test_what_makes_no_batch_is_refused(self) -> None:
        self.assertIn("LOW <= HIGH", self.get_error_message("check", "counter.lcs", "-D", "N=3..2"))
        self.assertIn("at most", self.get_error_message("check", "counter.lcs", "-DN=1..1000", "-DSTEP=1..1000"))
        self.assertIn("for one model", self.get_error_message("check", "counter.lcs", "pay.lcs", "--certificate", "c.json"))
        self.assertIn("one line", self.get_error_message("check", "counter.lcs", "-q", "always\ntrue", "--list-jobs"))

    def test_junit_tells_failures_from_errors(self) -> None:
        self.write(SPECIAL_NAME, PAYMENT)
        self.write("bad\1.lcs", "component {")
        self.run_higman("check", SPECIAL_NAME, "bad\1.lcs", "--junit", "out.xml", status=BAD_INPUT)
        suites = ElementTree.parse(self.directory / "out.xml").getroot()
        self.assertEqual([suites.get(key) for key in ("tests", "failures", "errors")], ["4", "2", "1"])
        self.assertEqual(suites[0].get("name"), SPECIAL_NAME)
        self.assertEqual([[part.tag for part in case] for case in suites[0]], [[], ["failure"], ["failure"]])
        self.assertIn("Bank.book", suites[0][1].findtext("failure", ""))
        self.assertIn(":1:11: error", suites[1][0].findtext("error", ""))

    def test_in_range_gets_a_short_timeout_after_a_violation(self) -> None:
        fault = "  mixing -> mixing when x == 7 && y == 8 && z == 9 do x := x - y;\n}"
        self.write("m.lcs", INTRACTABLE.replace("}", fault))
        outcome = self.run_higman("check", "m.lcs", "-q", "never Hash.x == 6", "--timeout", "900", status=VIOLATED)
        self.assertRegex(outcome.out, r"(?s)in_range: unknown.*the time limit of \d\d? s")

    def test_one_bad_model_still_has_a_record(self) -> None:
        outcome = self.run_higman("check", "absent.lcs", "--json-lines", "--junit", "out.xml", status=BAD_INPUT)
        self.assertIn('errors="1"', self.read("out.xml"))
        self.assertIn("1 error", self.run_higman("summary", "-", stdin=outcome.out, status=BAD_INPUT).out)

    def test_gnu_parallel_gives_the_verdicts_of_one_process(self) -> None:
        self.write(SPECIAL_NAME, COUNTER)
        batch = ["check", "counter.lcs", SPECIAL_NAME, "-D", "N=3..4", "-p", "small", "-q", "always C.x != 2"]
        jobs = self.run_higman(*batch, "--timeout", "90.5", "--bound", "2", "--list-jobs", status=HOLDS).out
        self.assertEqual(len(jobs.splitlines()), 8)
        self.assertTrue(all("--bound 2 --timeout 90.5" in job and str(HIGMAN) in job for job in jobs.splitlines()))

        spread = self.run_program("parallel", "--will-cite", "-j2", stdin=jobs, env={"PARALLEL_HOME": str(self.directory)})
        merged = self.run_higman("summary", "-", "--json-lines", stdin=spread.out, status=VIOLATED)
        self.assertEqual(list_verdicts(merged.out), list_verdicts(self.run_higman(*batch, "--json-lines").out))
        self.assertFalse((self.directory / "x").exists())

    def test_the_default_properties_are_jobs_too(self) -> None:
        self.write("bare.lcs", "component C { initial s; final t; s -> t; }")
        results = self.run_program("sh", stdin=self.run_higman("check", "bare.lcs", "--list-jobs").out).out
        self.assertIn("4 hold, 0 violated", self.run_higman("summary", "-", stdin=results, status=HOLDS).out)


class Grading(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("course/spec.lcs", "assert STEP == 1;\nproperty small: always C.x <= 2;\n")

    def test_a_directory_is_graded_against_one_specification(self) -> None:
        for name, model in {
            "correct": COUNTER,
            "imports": COUNTER + 'import "../course/spec.lcs";',
            "own_expectation": COUNTER.replace("N = 2", "N = 4").replace("<= 3", "<= 3 expect violated"),
            "renamed": COUNTER.replace("C", "D"),
            "other_constant": COUNTER.replace("STEP = 1", "STEP = 2"),
        }.items():
            self.write(f"in/{name}.lcs", model)
        command = '"$0" check in/*.lcs --spec course/spec.lcs --json-lines --junit grades.xml'
        rows = parse_rows(self.run_program("sh", "-c", command, HIGMAN, status=BAD_INPUT).out)
        self.assertEqual(
            {row["model"][3:-4]: row.get("verdict", "error") for row in rows},
            {"correct": "holds", "imports": "holds", "own_expectation": "violated", "renamed": "error", "other_constant": "error"},
        )
        self.assertEqual({row["spec"] for row in rows}, {"course/spec.lcs"})
        self.assertIn('tests="5" failures="1" errors="2"', self.read("grades.xml"))

    def test_jobs_and_scripts_keep_the_specification(self) -> None:
        self.write("m.lcs", COUNTER.replace("N = 2", "N = 3"))
        jobs = self.run_higman("check", "m.lcs", "--spec", "course/spec.lcs", "--list-jobs").out
        self.run_program("sh", stdin=jobs, status=VIOLATED)
        self.write("course/grade.higman", "load $1 --spec spec.lcs\nreload\ncheck\nexpect violated\nload $1\ncheck")
        self.run_higman("run", "course/grade.higman", "m.lcs", status=HOLDS)

    def test_a_specification_that_checks_nothing_is_refused(self) -> None:
        self.write("m.lcs", COUNTER)
        self.write("empty.lcs", "")
        for spec, message in {"empty.lcs": "adds no property", "m.lcs": "adds no property", "x": "cannot read"}.items():
            self.assertIn(message, self.get_error_message("check", "m.lcs", "--spec", spec))
        self.assertIn("needs a .lcs model", self.get_error_message("check", SOURCE / "examples/nets/order.tpn", "--spec", "m.lcs"))


class Jobs(HigmanTest):
    def run_jobs(self, *options: str) -> list[str]:
        self.write("counter.lcs", COUNTER)
        jobs = self.write("jobs", self.run_higman("check", "counter.lcs", "-p", "small", "--list-jobs", *options).out)
        return [self.run_program("sh", "-c", job).out for job in jobs.read_text().splitlines()]

    def test_a_missing_job_is_unknown_until_it_is_rerun(self) -> None:
        first, second, third = self.run_jobs("-DN=1..3")
        partial = self.run_higman("summary", "-", "--junit", "out.xml", stdin=first + second, status=UNKNOWN)
        self.assertRegex(partial.out, r"job \w+:3/3\) +unknown")
        self.assertIn('errors="1"', self.read("out.xml"))
        merged = self.run_higman("summary", "-", "--json-lines", stdin=first + second, status=UNKNOWN).out
        self.run_higman("summary", "-", stdin=merged, status=UNKNOWN)
        self.run_higman("summary", "-", stdin=merged + third, status=HOLDS)
        self.run_higman("summary", "-", stdin=merged + self.run_jobs("-DN=1..3", "--timeout", "99")[2], status=HOLDS)
        self.run_higman("summary", "-", stdin=merged + "".join(self.run_jobs("-DN=1..3", "-DSTEP=2")), status=UNKNOWN)

    def test_a_rerun_settles_in_range(self) -> None:
        first, second = self.run_jobs("-DN=1..2")
        row = json.loads(first)
        del row["job"]["in_range_holds"]
        timed_out = json.dumps({**row, "verdict": "unknown"}) + json.dumps({**row, "property": "in_range", "verdict": "unknown"})
        self.assertIn("2 unknown", self.run_higman("summary", "-", stdin=timed_out + second, status=UNKNOWN).out)
        self.run_higman("summary", "-", stdin=timed_out + first + second, status=HOLDS)

    def test_results_for_an_earlier_text_do_not_complete_a_list(self) -> None:
        first, second = self.run_jobs("-DN=1..2")
        self.write("counter.lcs", COUNTER.replace("<= 3", "<= 1"))
        rerun = self.run_program("sh", "-c", self.read("jobs").splitlines()[0]).out
        self.assertIn("different versions of counter.lcs", self.get_error_message("summary", "-", stdin=rerun + second))
        jobs = self.run_higman("check", "counter.lcs", "-p", "small", "--list-jobs", "-DN=1..2").out
        self.assertNotIn(json.loads(first)["job"]["list"], jobs)

    def test_a_killed_job_prints_no_partial_result(self) -> None:
        self.write("m.lcs", INTRACTABLE)
        command = ["timeout", "-s", "KILL", "1", str(HIGMAN), "check", "m.lcs", "--job", "x:1/1", "--json-lines"]
        self.assertEqual(subprocess.run(command, cwd=self.directory, capture_output=True, check=False).stdout, b"")

    def test_jobs_keep_list_options(self) -> None:
        self.write("counter.lcs", COUNTER)
        options = "--disable-engine pairs --disable-engine explore --disable-reduction cone --tune search_seed=7"
        self.assertIn(options, self.run_higman("check", "counter.lcs", "--list-jobs", *options.split()).out)

    def test_shards_have_different_engines_and_one_verdict(self) -> None:
        model = SOURCE / "examples/abp.lcs"
        jobs = self.run_higman("check", model, "-p", "in_step", "--timeout", "2", "--list-jobs", "--split", "3").out
        self.assertEqual(len(jobs.splitlines()), 3)
        output = self.run_program("parallel", "--will-cite", "-j2", "--keep-order",
                                  stdin=jobs.replace("\n", " --stats\n"), env={"PARALLEL_HOME": str(self.directory)}).out
        rows = [json.loads(line) for line in output.splitlines()]
        engines = [stats["engine"] for row in rows for stats in row["stats"] if stats["engine"] != "reduce"]
        self.assertGreaterEqual(len(engines), 3)
        self.assertEqual(len(engines), len(set(engines)))
        self.assertIn("1 holds, 0 violated\n", self.run_higman("summary", "-", stdin=output, status=HOLDS).out)

    def test_a_killed_shard_matters_only_while_its_question_is_open(self) -> None:
        outputs = self.run_jobs("-DN=1..2", "--split", "2")
        rows = [json.loads(output) for output in outputs]
        decided, _, other, _ = (json.dumps({**row, "verdict": "holds"}) for row in rows)
        _, unknown, _, other_unknown = (json.dumps({**row, "verdict": "unknown"}) for row in rows)
        self.assertIn("2 hold, 0 violated\n", self.run_higman("summary", "-", stdin=decided + unknown + other, status=HOLDS).out)
        self.assertEqual(self.run_higman("summary", "-", stdin=decided, status=UNKNOWN).out.count("no result"), 2)
        self.assertRegex(self.run_higman("summary", "-", stdin=decided + other_unknown, status=UNKNOWN).out, r":3/4\) +unknown")
        self.run_higman("summary", "-", stdin=decided + other + json.dumps({**rows[1], "verdict": "violated"}), status=VIOLATED)

    def test_shards_divide_the_values_of_a_family(self) -> None:
        check = ["check", str(SOURCE / "examples/every_n/crowd.lcs"), "-DN=2..", "-p", "below_limit"]
        first, second, third = self.run_higman(*check, "--list-jobs", "--split", "3").out.splitlines()
        violation = self.run_program("sh", "-c", third).out
        self.assertEqual(json.loads(violation)["verdict"], "violated")
        unknown = self.run_program("sh", "-c", f"{second} --tune family_max_values=4 --tune family_search_delay_ms=0").out
        self.assertIn("it holds for N = 2, 4;", json.loads(unknown)["reason"])
        self.assertIn("--shard 1/3", first)
        self.assertIn("0 hold, 1 violated\n", self.run_higman("summary", "-", stdin=unknown + violation, status=VIOLATED).out)

    def test_a_malformed_shard_is_refused(self) -> None:
        for shard in "0/2", "3/2", "1", "1/2/3":
            self.assertIn("INDEX/COUNT", self.get_error_message("check", "m.lcs", "--shard", shard))
        self.assertIn("needs --list-jobs", self.get_error_message("check", "m.lcs", "--split", "2"))

    def test_the_slurm_recipe_runs_every_job_from_either_base(self) -> None:
        self.run_jobs("-DN=1..3")
        (recipe,) = re.findall(r"```sh\n([^`]*SLURM_ARRAY_TASK_ID[^`]*)```", (SOURCE / "docs/commands.md").read_text())
        for task_ids in ("012", "123"):
            for task_id in task_ids:
                self.run_program("sh", "-c", recipe, env={"SLURM_ARRAY_TASK_ID": task_id}, status=HOLDS)
            self.assertIn("3 hold", self.run_higman("summary", *(f"{task_id}.json" for task_id in task_ids), status=HOLDS).out)

    def test_a_malformed_job_is_refused(self) -> None:
        self.assertIn("LIST:INDEX/COUNT", self.get_error_message("check", "m.lcs", "--job", "x:3/2"))
        row = format_row(verdict="holds", job={"list": "x", "index": 3, "count": 2})
        self.assertIn("not a result of", self.get_error_message("summary", "-", stdin=row))


class Summaries(HigmanTest):
    def test_documents_and_lines_merge_in_natural_order(self) -> None:
        self.write("counter.lcs", COUNTER)
        self.write("a.json", self.run_higman("check", "counter.lcs", "-DN=10", "-psmall", "--json").out)
        self.write("b.json", self.run_higman("check", "counter.lcs", "-DN=9,3", "-psmall", "--json").out)
        self.write("c.json", self.run_higman("check", "counter.lcs", "-DN=2", "-psmall", "--json-lines").out)
        out = self.run_higman("summary", "a.json", "b.json", "c.json", "--junit", "all.xml", status=VIOLATED).out
        self.assertRegex(out, r"(?s)N=2 .*N=3 .*N=9 .*N=10 .*2 hold, 2 violated")
        self.assertIn('tests="4" failures="2"', self.read("all.xml"))

    def test_a_rerun_replaces_an_unknown(self) -> None:
        self.run_higman("summary", "-", stdin=format_row(verdict="unknown"), status=UNKNOWN)
        unknown, holds = format_row(verdict="unknown"), format_row(verdict="holds")
        for rows in (unknown + holds, holds + unknown):
            self.assertIn("1 holds, 0 violated\n", self.run_higman("summary", "-", stdin=rows, status=HOLDS).out)

    def test_rows_that_disagree_both_stay(self) -> None:
        self.run_higman("summary", "-", stdin=format_row(verdict="holds") + format_row(verdict="violated"), status=VIOLATED)

    def test_a_verdict_replaces_only_a_plain_unknown_for_its_claim(self) -> None:
        holds = format_row(verdict="holds", claim="c")
        for row in (format_row(verdict="holds", claim="c", vacuous=True), format_row(verdict="unknown", claim="d"),
                    format_row(verdict="holds", claim="c", internal_error="e"),
                    format_row(verdict="unknown", claim="c", internal_error="e")):
            for rows in (row + holds, holds + row):
                self.run_higman("summary", "-", stdin=rows, status=UNKNOWN)

    def test_results_for_different_versions_of_a_file_are_refused(self) -> None:
        self.write("m.lcs", 'import "library.lcs";')
        self.write("m.pml", '#include "macros.h"\nactive proctype P() { assert(N == 2) }')
        for model, options, name, text in (("m.lcs", "", "library.lcs", COUNTER), ("m.pml", "", "macros.h", "#define N 2\n"),
                                           ("m.lcs", "--spec=spec.lcs", "spec.lcs", "property p: always C.x != 20;")):
            with self.subTest(name):
                self.write(name, text)
                old = self.run_higman("check", model, *options.split(), "--json-lines", status=HOLDS).out
                self.write(name, text.replace("2", "3"))
                new = self.run_higman("check", model, *options.split(), "--json").out
                self.run_higman("summary", "-", stdin=old + old, status=HOLDS)
                self.assertIn(f"different versions of {name}", self.get_error_message("summary", "-", stdin=old + new))

    def test_the_status_is_that_of_the_command_that_wrote_the_document(self) -> None:
        self.write("counter.lcs", COUNTER)
        self.write("faulty.lcs", COUNTER.replace("when x + STEP <= N", ""))
        self.write("expecting.lcs", COUNTER.replace("<= 3", "<= 3 expect violated"))
        for arguments, script in ((["why", "faulty.lcs"], ""), (["fairness", "faulty.lcs", "-p", "stops"], ""),
                                  (["run", "-"], "load expecting.lcs\nwhy small"),
                                  (["run", "-"], "load counter.lcs\ncheck\nexpect unknown")):
            with self.subTest(arguments=arguments, script=script):
                document = self.run_higman(*arguments, "--json", stdin=script, status=VIOLATED).out
                self.run_higman("summary", "-", stdin=document, status=VIOLATED)

    def test_the_verdicts_that_a_certificate_asserts_are_refused(self) -> None:
        self.write("counter.lcs", COUNTER)
        self.run_higman("check", "counter.lcs", "--certificate", "c.json", status=HOLDS)
        self.write("counter.lcs", COUNTER.replace("N = 2", "N = 5"))
        rejection = self.run_higman("certify", "counter.lcs", "c.json", "--json", status=VIOLATED).out
        for text in rejection, self.read("c.json"):
            self.assertIn("not a result of a check", self.get_error_message("summary", "-", stdin=text))

    def test_rows_keep_their_expectations(self) -> None:
        self.run_higman("summary", "-", stdin=format_row(verdict="violated", expected="violated"), status=HOLDS)
        self.run_higman("summary", "-", stdin=format_row(verdict="holds", expected="violated"), status=VIOLATED)

    def test_a_result_of_here_replaces_no_other(self) -> None:
        self.write("counter.lcs", COUNTER)
        script = "load counter.lcs\nstep\ncheck small --here --json-lines\nstep\ncheck small --here --json\n"
        rows = format_row(model="counter.lcs", property="small", verdict="unknown")
        rows += "".join(line for line in self.run_higman("run", "-", stdin=script).out.splitlines() if line.startswith("{"))
        self.assertEqual(self.run_higman("summary", "-", stdin=rows, status=UNKNOWN).out.count("counter.lcs --here "), 2)

    def test_missing_results_never_pass(self) -> None:
        self.assertIn("no results", self.get_error_message("summary", "-"))
        self.assertIn("<stdin>:2:1: error", self.get_error_message("summary", "-", stdin=format_row(verdict="holds") + '{"model": '))
        for text in (format_row(verdict="fine"), "[1]", '{"results": [3]}', '{"batch": [null]}'):
            self.assertIn("not a result of", self.get_error_message("summary", "-", stdin=text))


if __name__ == "__main__":
    unittest.main()
