"""One piece of work for each command, on generated inputs."""

import contextlib
import os
import re
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import inputs
from interfaces import INTERFACES, time_command_line, time_language_server
from measure import UNKNOWN, VIOLATED, Timing, WrongVerdict, measure_median

MIN_SECONDS = 0.1  # of the runs whose median is one figure


@dataclass(frozen=True)
class Work:
    """Lines of the REPL, separated by semicolons, in which {size} stands for the size. `setup` is not timed.

    `generate` gives the text of the file that `lines` names first, or the texts of several files by name.
    """
    title: str
    size: int
    generate: Callable[[int], str | dict[str, str]]
    lines: str
    setup: str = ""
    status: int = 0  # the expected exit status of `lines`


def make_pipeline_work(title: str, size: int, lines: str, setup: str = "", status: int = 0) -> Work:
    return Work(f"{title}, stages", size, inputs.generate_pipeline, lines, setup, status)


def make_long_run_work(title: str, lines: str, setup: str = "", status: int = VIOLATED) -> Work:
    return Work(f"{title}, moves", 15_000, lambda moves: inputs.generate_counter(moves // 3), lines, setup, status)


def make_queue_work(title: str, kind: str, lines: str, setup: str = "", status: int = 0) -> Work:
    return Work(f"{title}, moves", 10_000, lambda _: inputs.generate_growing_queue(kind), lines, setup, status)


def make_transfer_work(title: str, line: str) -> Work:
    return Work(f"{title}, blocks", 1000, inputs.generate_transfer, f"load m.lcs; {line}")


def generate_swept_pipeline(_: int) -> str:
    return "const N = 1;\n" + inputs.generate_pipeline(2)


BREADTH = [
    make_pipeline_work("`load` a `.lcs` file", 1000, "load m.lcs"),
    Work("`load` a `.scm` file, states", 10_000, inputs.generate_scm_chain, "load m.scm"),
    Work("`load` a `.pnml` file, places", 10_000, inputs.generate_pnml_chain, "load m.pnml"),
    Work("`layout`, components", 10_000, inputs.generate_mesh, "layout m.layout"),
    Work("`convert --to lcs`, places", 10_000, inputs.generate_pnml_chain, "load m.pnml; convert --to lcs"),
    make_pipeline_work("`convert --to dot`", 1000, "load m.lcs; convert --to dot"),
    make_pipeline_work("`convert --to promela`", 25, "load m.lcs --bound 2; convert --to promela -p in_order"),
    make_pipeline_work("`check`, proved", 100, "load m.lcs; check in_order"),
    make_pipeline_work("`check`, violated", 100, "load m.lcs; check never_ends", status=VIOLATED),
    make_pipeline_work("`query terminates`", 100, "load m.lcs; query terminates"),
    make_pipeline_work("`check --coverage`", 100, "load m.lcs; check in_order --coverage"),
    make_pipeline_work("`check --html`", 100, "load m.lcs; check never_ends --html out.html", status=VIOLATED),
    make_pipeline_work("`certify`", 100, "load m.lcs; certify proof.json", "load m.lcs; check in_order --certificate proof.json"),
    make_pipeline_work("`fairness`", 100, "load m.lcs; fairness ends", status=VIOLATED),
    make_pipeline_work("`goto`", 100, "load m.lcs; goto link[{size}] has done"),
    make_pipeline_work("`steps`, `step`, `back`", 1000, "load m.lcs; steps; step 1; back"),
    make_long_run_work("`reach`", "load m.lcs; reach", status=0),
    make_long_run_work("A long counterexample", "load m.lcs; check"),
    make_long_run_work("The same with `--json`", "load m.lcs; check --json"),
    make_long_run_work("The same as ITF", "load m.lcs; check --export out.itf.json"),
    make_long_run_work("The same as SVG", "load m.lcs; check --export out.svg"),
    make_long_run_work("`certify` it", "load m.lcs; certify proof.json", "load m.lcs; check --certificate proof.json", 0),
    make_queue_work("`simulate` a growing queue", "lossy", "load m.lcs; simulate {size}"),
    make_queue_work("`simulate` a growing multiset", "lossy unordered", "load m.lcs; simulate {size}"),
    make_queue_work("`simulate`, `save` and `open`", "lossy", "load m.lcs; simulate {size}; save run.json; open run.json"),
    make_queue_work("`open` and `next`", "lossy", "load m.lcs; open run.json; next {size}; back",
                    "load m.lcs; simulate {size}; save run.json"),
    Work("`check --junit`, properties", 500, inputs.generate_many_claims, "load m.lcs; check --junit out.xml", status=VIOLATED),
    Work("`check -D N=1..`, models", 100, generate_swept_pipeline, "load m.lcs; check in_order -D N=1..{size}"),
    Work("`load` records, sets and sequences, components", 100, inputs.generate_record_relay, "load m.lcs"),
    Work("`check` them, components", 10, inputs.generate_record_relay, "load m.lcs; check"),
    Work("`check` a set, elements", 100, inputs.generate_set_filler, "load m.lcs; check"),
    Work("`check` a sequence, elements", 30, inputs.generate_shift_register, "load m.lcs; check"),
    Work("`check` a scalar field, values", 300, partial(inputs.generate_numbered_requests, field="scalar"), "load m.lcs; check"),
    Work("`check` a record field, values", 300, partial(inputs.generate_numbered_requests, field="record"), "load m.lcs; check"),
    Work("`import`, files", 1000, inputs.generate_imports, "load m.lcs"),
    Work("`load` Promela, selections", 300, inputs.generate_promela_statements, "load m.pml"),
    Work("`check` Promela, selections", 100, inputs.generate_promela_statements, "load m.pml; check"),
    Work("`check` Promela with `run` and `ltl`, processes", 20, inputs.generate_promela_ring, "load m.pml; check"),
    Work("`check` CCS, definitions", 200, inputs.generate_ccs_cycle, "load m.ccs; check"),
    Work("`check` CCS, processes", 100, inputs.generate_ccs_ring, "load m.ccs; check"),
    Work("`check` session types, exchanges", 300, inputs.generate_session, "load m.fsm; check deadlock_free eventual_reception progress"),
    Work("`check sound`, blocks", 100, inputs.generate_workflow, "load m.pnml; check sound"),
    Work("`check deadlock_free` of a net, blocks", 100, inputs.generate_workflow, "load m.pnml; check deadlock_free"),
    make_transfer_work("`ctl AG EF`", "check recovers"),
    make_transfer_work("`ctl AG AF` with fairness", "check completes"),
    make_transfer_work("A past-time claim", "check answered"),
    make_transfer_work("`leadsto` with an optional rule", "check finishes"),
    make_transfer_work("`why` of that", "why finishes"),
    make_transfer_work("`--html` of that", "check finishes --html out.html"),
    make_transfer_work("`convert --to states`", "convert --to states -p answered --max-states 100000"),
    Work("`probability`, positions", 3000, inputs.generate_random_walk, "load m.lcs; check arrives"),
    Work("`assuming random`, positions", 3000, inputs.generate_random_walk, "load m.lcs; check stops"),
    Work("`invariant`, lemmas", 5, inputs.generate_lemmas, "load m.lcs; check ordered"),
    Work("Safety for every N, control states", 4, partial(inputs.generate_lock_clients, 2), "load m.lcs; check exclusive -D N=2.."),
    Work("Liveness for every N, control states", 4, partial(inputs.generate_lock_clients, 2), "load m.lcs; check released -D N=2.."),
    Work("Safety with symmetry, components", 10, partial(inputs.generate_lock_clients, phase_count=3), "load m.lcs; check exclusive"),
    Work("Liveness with symmetry, components", 5, partial(inputs.generate_lock_clients, phase_count=3), "load m.lcs; check freed"),
    make_pipeline_work("`why`", 100, "load m.lcs; why in_order"),
    make_pipeline_work("`layout` of a model", 1000, "load m.lcs; layout"),
    make_pipeline_work("`list` and `print enabled`", 1000, "load m.lcs; list; print enabled(Stage0.relay)"),
    make_long_run_work("A long counterexample as HTML", "load m.lcs; check --html out.html"),
    Work("`check --html`, properties", 50, inputs.generate_many_claims, "load m.lcs; check --html out.html", status=VIOLATED),
    Work("`check --html`, models", 100, generate_swept_pipeline, "load m.lcs; check in_order -D N=1..{size} --html out.html"),
    Work("`source` with `for`, `step` and `expect`, iterations", 1000, inputs.generate_stepping_script, "source m.higman"),
    Work("`--list-jobs --split 4`, models", 1000, generate_swept_pipeline, "load m.lcs; check -D N=1..{size} --list-jobs --split 4"),
    Work("`summary`, jobs", 4000, inputs.generate_job_results, "summary m.json"),
]


LANGUAGE_SERVER_TITLE, LANGUAGE_SERVER_SIZE = "`lsp`: open, hover and complete, stages", 1000


def is_selected(title: str) -> bool:
    return re.search(os.environ.get("HIGMAN_COMMAND_ROWS", ""), title) is not None


def time_editing(stages: int) -> Timing:
    text = inputs.generate_pipeline(stages)
    return measure_median(lambda: time_language_server(text, text.count("\n"), len("property ends: eventually S")), MIN_SECONDS)


def split_lines(lines: str, size: int) -> list[str]:
    return lines.format(size=size).split("; ")


def write_inputs(work: Work, size: int) -> None:
    """Writes the files of `work` to the working directory, and runs its setup."""
    texts = work.generate(size)
    for name, text in (texts if isinstance(texts, dict) else {re.findall(r"m\.\w+", work.lines)[0]: texts}).items():
        Path(name).write_text(text, encoding="utf-8")
    if work.setup:
        time_command_line(split_lines(work.setup, size))


def time_all_interfaces(work: Work, size: int) -> list[Timing]:
    """If the command line answers `unknown`, the other interfaces are not timed."""
    timings = []
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        write_inputs(work, size)
        for time_interface in INTERFACES.values():
            timings.append(measure_median(partial(time_interface, split_lines(work.lines, size)), MIN_SECONDS))
            if timings[0].status == UNKNOWN:
                return timings * len(INTERFACES)
            if timings[0].status != work.status:
                raise WrongVerdict(f"{work.title}: status {timings[0].status}, not {work.status}")
    return timings
