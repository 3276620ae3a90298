"""Timing whole processes: Higman, and the peers that are present."""

import csv
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Callable, Optional, Sequence

ROOT = Path(__file__).resolve().parent.parent
VIOLATED, BAD_INPUT, UNKNOWN = 1, 2, 3


class WrongVerdict(Exception):
    """A tool disagrees with the known answer, so no figure from this run can be trusted."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    status: int
    output: str


def run_once(command: Sequence[str]) -> Timing:
    with tempfile.TemporaryFile() as output:
        start_time = time.perf_counter()
        redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), stream) for stream in (1, 2)]
        _, status, usage = os.wait4(os.posix_spawnp(command[0], list(command), os.environ, file_actions=redirect), 0)
        seconds = time.perf_counter() - start_time
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Timing(seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), text)


def measure_median(attempt: Callable[[], Timing], min_seconds: float = 1.0) -> Timing:
    """Repeats for `min_seconds` seconds, up to 31 times."""
    timings = [attempt()]
    while len(timings) < 31 and sum(timing.seconds for timing in timings) < min_seconds:
        timings.append(attempt())
    middle = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == middle)


@cache
def get_higman_path() -> str:
    if "HIGMAN" in os.environ:
        return os.path.abspath(os.environ["HIGMAN"])
    subprocess.run([ROOT / "scripts/run", "--version"], check=True, stdout=sys.stderr)
    subprocess.run(["make", "-s", "-C", ROOT / "build/release", "libhigman.la", "higman-lsp"], check=True, stdout=sys.stderr)
    return str(ROOT / "build/release/higman")


def time_higman(*arguments: object, min_seconds: float = 1.0) -> Timing:
    return measure_median(lambda: run_once([get_higman_path(), *map(str, arguments)]), min_seconds)


def time_check(model: Path, name: str, expected: Optional[str], *options: str, min_seconds: float = 1.0) -> tuple[Timing, str]:
    """Times one property. `unknown` is a result; the opposite of `expected` is an error."""
    timing = time_higman("check", model, "-p", name, "--json", *options, min_seconds=min_seconds)
    document, _ = json.JSONDecoder().raw_decode(timing.output, timing.output.index('{'))
    verdict: str = next(result["verdict"] for result in document["results"] if result["property"] == name)
    if expected not in (None, verdict) and verdict != "unknown":
        raise WrongVerdict(f"{model} {name} {' '.join(options)}: {verdict}, not {expected}")
    return timing, verdict


def build_pan(directory: str, twin: str, defines: Sequence[str], compiler_flags: Sequence[str]) -> None:
    for command in (["spin", *(f"-D{define}" for define in defines), "-a", str(ROOT / "bench/promela" / f"{twin}.pml")],
                    ["gcc", "-O2", *compiler_flags, "-DVECTORSZ=2048", "pan.c", "-o", "pan"]):
        subprocess.run(command, cwd=directory, check=True, capture_output=True)


def run_pan(directory: str, twin: str, options: Sequence[str]) -> Timing:
    timing = run_once([f"{directory}/pan", *options])
    if "errors: 0" not in timing.output or "too small" in timing.output or "MEMLIM" in timing.output:
        raise WrongVerdict(f"pan did not complete {twin}:\n{timing.output}")
    return timing


def time_pan(twin: str, defines: Sequence[str], live: bool = False) -> Optional[Timing]:
    """The time of SPIN's verifier alone, after generating and compiling it; None without SPIN."""
    if shutil.which("spin") is None:
        return None
    with tempfile.TemporaryDirectory() as directory:
        build_pan(directory, twin, [*defines, *["LIVE"] * live], ["-DNFAIR=3" if live else "-DSAFETY"])
        search = ["-a", "-f", "-m10000000", "-w25"] if live else ["-E", "-n", "-m2000000", "-w24"]
        return run_pan(directory, twin, search)


def time_spin(twin: str, defines: Sequence[str]) -> Optional[tuple[float, Timing]]:
    """The seconds from model to verdict on assertions and deadlocks, and the part that is `pan`; None without SPIN."""
    if shutil.which("spin") is None:
        return None
    with tempfile.TemporaryDirectory() as directory:
        start_time = time.perf_counter()
        build_pan(directory, twin, defines, ["-DSAFETY"])
        timing = run_pan(directory, twin, ["-n", "-w16"])
        return time.perf_counter() - start_time, timing


def time_mcscm(model: Path, lossy: bool) -> Optional[float]:
    """The time of McScM's best engine on this model; None without McScM, or if none ends in 15 s."""
    if "MCSCM" not in os.environ:
        return None
    best, settled = 15.0, False
    for engine in ("absint", "armc", "cegar", "lart"):
        policy = ["-channel-policy", "all-lossy"] if lossy else []
        timing = run_once(["timeout", f"{best:.4f}", os.environ["MCSCM"], "-no-validation", *policy,
                           "-mc-engine", engine, str(model)])
        if "Model is safe" in timing.output or "Model is unsafe" in timing.output:
            best, settled = min(best, timing.seconds), True
    return best if settled else None


@dataclass(frozen=True)
class Expectation:
    model: Path
    options: list[str]
    name: str
    verdict: Optional[str]
    basis: str
    seconds: Optional[float]  # the recorded time of the tool in `basis`


def read_corpus(directory: str) -> list[Expectation]:
    """The rows of a corpus's expected.tsv; none if HIGMAN_CORPORA does not have it."""
    table = Path(os.environ.get("HIGMAN_CORPORA", "/nonexistent")) / directory / "expected.tsv"
    if not table.exists():
        print(f"Skipping {directory}: HIGMAN_CORPORA does not have it", file=sys.stderr)
        return []
    with table.open(encoding="utf-8") as rows:
        return [Expectation(table.parent / row["file"], [] if row["options"] == "-" else row["options"].split(),
                            row["property"], None if row["verdict"] == "-" else row["verdict"], row["basis"],
                            float(row["seconds"]) if "seconds" in row else None)
                for row in csv.DictReader(rows, delimiter="\t")]
