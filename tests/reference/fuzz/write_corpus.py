#!/usr/bin/env python3
"""Writes the initial corpus of a fuzz target: write_corpus.py BUILD_DIRECTORY TARGET CORPUS_DIRECTORY"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
SEEDS = Path(__file__).resolve().parent / "seeds"
sys.path.insert(0, str(SEEDS.parents[2] / "support"))
from cli import BAD_INPUT, EXAMPLES, SOURCE  # noqa: E402
from manual import BLOCK, list_example_certificates, read_proof_pages  # noqa: E402

BUILD = Path(sys.argv[1])
STORED = SOURCE / "tests" / "stored"
ABP = EXAMPLES / "abp.lcs"
QUERIES = {
    SEEDS / "relay.pml": "ltl(served) && entry.seen[0] leadsto len(queue) == 0 || Server@end assuming weak Server",
    SEEDS / "peterson.ccs": "noncritA leadsto enterA assuming justness",
    SEEDS / "ping.scm": 'reachable matches("(_)^*.#._")',
}


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape")


def run_program(program: str, *arguments: object, stdin: str = "") -> str:
    result = subprocess.run([BUILD / program, *map(str, arguments)], input=stdin, capture_output=True, text=True)
    if result.returncode == BAD_INPUT:
        sys.exit(result.stderr)
    return result.stdout


def prepend_model(model: Path, text: str, define: str = "") -> str:
    return f"{f'{model.suffix[1:]} {define}'.strip()}\n{read_text(model)}\f{text}"


def write_random_models(directory: Path, count: int) -> Iterator[Path]:
    for seed in range(1, count + 1):
        path = directory / f"{seed}.lcs"
        text = run_program("tests/reference/differential", "--print", "--extended", "--count", 1, "--seed", seed)
        path.write_text(text, encoding="utf-8")
        yield path


def list_stored(suffix: str) -> Iterator[tuple[Path, str]]:
    """Each stored file with this suffix, as its model and its text."""
    for path in sorted(STORED.glob(f"*/*.*{suffix}")):
        yield path.with_name(".".join(path.name.split(".")[:2])), read_text(path)


def generate_certificates(directory: Path) -> Iterator[str]:
    """Each has one result. The manual has an example of every kind of proof."""
    for _, name, text in BLOCK.findall(read_proof_pages()):
        if name:
            (directory / name).write_text(text, encoding="utf-8")
    for name, define, text in list_example_certificates():
        yield prepend_model(directory / name, text, define)
    for model, text in list_stored(".json"):
        certificate = json.loads(text)
        for result in certificate["results"][:2]:
            yield prepend_model(model, json.dumps({**certificate, "results": [result]}))


def generate_runs(directory: Path) -> Iterator[str]:
    yield from (prepend_model(model, text) for model, text in list_stored(".run"))
    for model in [*write_random_models(directory, 10), SEEDS / "relay.pml", SEEDS / "peterson.ccs"]:
        run_program("higman", "run", "-", stdin=f"load {model}\nsimulate 6\nsave {directory}/saved\n")
        yield prepend_model(model, read_text(directory / "saved"))


def generate_results() -> Iterator[str]:
    for options in (["--json-lines", "--job", "1a:2/3", "--shard", "2/2"], ["--json"]):
        yield run_program("higman", "check", ABP, "-p", "in_step", "-q", "never Sender@wait", "--timeout", 1, *options)
    yield run_program("higman", "check", ABP, "-q", "probability(eventually Sender@wait) assuming loss(0.1)", "--bound", 1,
                      "--json-lines")
    yield run_program("higman", "check", EXAMPLES / "token_ring.lcs", "-D", "N=2..3", "-p", "exclusive", "--json")


def generate_inputs(target: str, directory: Path) -> Iterator[str]:
    if target == "layout":
        yield from map(read_text, SOURCE.glob("layouts/*.layout"))
    elif target == "ltl":
        yield from read_text(SEEDS / "formulas.txt").splitlines()
    elif target == "query":
        yield from (prepend_model(ABP, query) for query in read_text(SEEDS / "queries.txt").splitlines())
        yield from (prepend_model(model, query) for model, query in QUERIES.items())
    elif target == "arguments":
        for line in read_text(SEEDS / "arguments.txt").splitlines():
            yield prepend_model(ABP, line.replace(" ", "\n")).replace("\n", "\nconst N = 2; const W = 1;\n", 1)
    elif target == "script":
        yield from (prepend_model(ABP, read_text(SEEDS / name)) for name in ("session.txt", "loops.txt"))
    elif target == "lsp":
        for model in [ABP, SEEDS / "relay.pml", SEEDS / "peterson.ccs", SEEDS / "lock.pnet", *write_random_models(directory, 5)]:
            yield prepend_model(model, read_text(model).replace("e", "\u00e9\U0001d465e\u0301"))
            yield prepend_model(model, read_text(model))
    elif target == "cpp":
        yield read_text(SEEDS / "macros.pml")
    elif target == "pml":
        yield from (read_text(SEEDS / name) for name in ("relay.pml", "claims.pml"))
        for model in [*EXAMPLES.glob("**/*.pml"), *SOURCE.glob("bench/promela/*.pml")]:
            yield subprocess.run(["cpp", "-P", "-x", "c", model], capture_output=True, text=True, check=True).stdout
    elif target == "summary":
        yield from generate_results()
    elif target == "run":
        yield from generate_runs(directory)
    elif target == "certificate":
        yield from generate_certificates(directory)
    else:
        models = [*SEEDS.glob(f"*.{target}"), *EXAMPLES.glob(f"**/*.{target}")]
        yield from map(read_text, [*models, *write_random_models(directory, 20 if target == "lcs" else 0)])


with tempfile.TemporaryDirectory() as temporary:
    for index, contents in enumerate(generate_inputs(sys.argv[2], Path(temporary))):
        Path(sys.argv[3], f"seed-{index}").write_text(contents, encoding="utf-8", errors="surrogateescape")
