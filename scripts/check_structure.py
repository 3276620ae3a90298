#!/usr/bin/env python3
"""Checks the names and the layers of the source tree, without a build.

    scripts/check_structure.py [PATH...]      the rules below, reported for these files and directories
    scripts/check_structure.py --symbols DIR  the layer rule, on the object files of the build in DIR
    scripts/check_structure.py --size         the line count of each layer of the trusted base
    scripts/check_structure.py --update-size  the same, and writes the totals into docs/certificates.md

No identifier or file name contains a word of banned_words.txt. No two headers of src/ define the same type
name. No two .c files of src/ have the same name, except registries. Every #include obeys layers.txt.
"""

import argparse
import ast
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
CHECKED_DIRECTORIES = ["src", "include", "tests", "examples", "bench", "scripts", ".ci"]
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
COMMENT_OR_STRING = re.compile(rf"/\*[\s\S]*?\*/|//.*|{STRING}")
IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
# The definition of a variable or of a function.
SHELL_IDENTIFIER = re.compile(r"(?<![-\w])\w+(?==|\(\))|(?<=\bfor )\w+(?= in\b|;)")
TYPE_DEFINITION = re.compile(
    r"^typedef [^;{]*?\(\*(\w+)\)\(|^typedef (?!struct \w+ \w+;)[^;{]*?(\w+);|^typedef [^;{]*\{.*\} (\w+);"
    r"|^\} (\w+);|^struct (\w+) \{",
    re.MULTILINE,
)

OTHER_FRONT_ENDS = tuple(f"src/frontend/{name}/" for name in ("ccs", "machines", "nets", "promela"))
# The rows of the manual's table of sizes, with the directories that each leaves out.
TRUSTED_SUBSETS = {
    "any certificate": (),
    "one for an `.lcs` model": OTHER_FRONT_ENDS,
    "one for an `.lcs` model with fixed constants": (
        *OTHER_FRONT_ENDS,
        "src/property/parameterized/",
        "src/checker/parameterized/",
    ),
}


class Violation(NamedTuple):
    path: Path
    line: int
    message: str


def read_text(path: Path) -> str:
    return (ROOT / path).read_text(encoding="utf-8", errors="replace")


def list_files() -> list[Path]:
    """Returns the paths, relative to ROOT, of the files in CHECKED_DIRECTORIES."""
    paths = (path for directory in CHECKED_DIRECTORIES for path in (ROOT / directory).rglob("*"))
    return sorted(path.relative_to(ROOT) for path in paths if path.is_file() and path.suffix != ".pyc")


def strip_comments_and_strings(text: str) -> str:
    """Keeps the line numbers."""
    return COMMENT_OR_STRING.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def list_identifiers(path: Path) -> Iterator[tuple[int, str]]:
    """Yields the line number and the text of each identifier in a C, JavaScript, Python or shell file."""
    text = read_text(path)
    interpreter = text.partition("\n")[0] if text.startswith("#!") else ""
    if path.suffix == ".py" or "python" in interpreter:
        for node in ast.walk(ast.parse(text, path)):
            for field in ("id", "name", "asname", "attr", "arg"):
                if isinstance(name := getattr(node, field, None), str):
                    yield getattr(node, "lineno", 1), name
        return
    if path.suffix in (".c", ".h", ".js"):
        pattern, text = IDENTIFIER, strip_comments_and_strings(text)
    elif path.suffix == ".sh" or interpreter.endswith("sh") or path.parent.name == "completion":
        pattern, text = SHELL_IDENTIFIER, re.sub(r"(?m)(^| )#.*", "", text)
    else:
        return
    for number, line in enumerate(text.split("\n"), 1):
        for name in pattern.findall(line):
            yield number, name


def check_vocabulary(files: list[Path]) -> Iterator[Violation]:
    banned_words = set(read_text(Path("scripts/banned_words.txt")).split())
    for path in files:
        first_lines = {str(path): 1}
        for line, name in list_identifiers(path):
            first_lines.setdefault(name, line)
        for name, line in first_lines.items():
            words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
            for word in sorted(words & banned_words):
                yield Violation(path, line, f"`{name}` contains the non-standard term '{word}'")


def check_unique_names(sources: list[Path]) -> Iterator[Violation]:
    definitions: dict[str, dict[Path, int]] = defaultdict(dict)
    for path in sources:
        if path.suffix == ".h":
            text = strip_comments_and_strings(read_text(path))
            for match in TYPE_DEFINITION.finditer(text):
                name = "".join(match.groups(""))
                definitions[f"the type `{name}`"][path] = text.count("\n", 0, match.start()) + 1
        elif not path.name.endswith("registry.c"):
            definitions[f"the file name {path.name}"][path] = 1
    for description, lines in definitions.items():
        for path, line in lines.items():
            if others := [other for other in lines if other != path]:
                yield Violation(path, line, f"{description} is also used by {others[0]}")


class Layers:
    """The contents of layers.txt."""

    def __init__(self) -> None:
        self.dependencies: dict[str, set[str]] = {}
        self.exceptions: list[tuple[str, str]] = []
        for name, rest in re.findall(r"(?m)^([\w/.]+):(.*)", read_text(Path("scripts/layers.txt"))):
            if "/" in name:
                self.exceptions += [(f"src/{name}", layer) for layer in rest.split()]
            elif later_layers := set(rest.split()) - set(self.dependencies):
                sys.exit(f"scripts/layers.txt: {name} uses {sorted(later_layers)}, which must precede it")
            else:
                # The program sees only the public headers, which api/ and shell/ implement.
                self.dependencies[name] = {name, *rest.split()} | (set() if name == "cli" else {"util"})

    def allows_use(self, path: Path, layer: str) -> bool:
        """Whether the source file `path` may use the directory src/`layer`."""
        return layer in self.dependencies.get(path.parts[1], ()) or any(
            str(path).startswith(prefix) and layer == allowed for prefix, allowed in self.exceptions
        )


def check_includes(sources: list[Path]) -> Iterator[Violation]:
    layers = Layers()
    for path in sources:
        for number, line in enumerate(read_text(path).split("\n"), 1):
            match = re.match(r'#\s*include ["<]([\w.]+)/', line)
            if match and (ROOT / "src" / match[1]).is_dir() and not layers.allows_use(path, match[1]):
                yield Violation(path, number, f"scripts/layers.txt does not allow the use of {match[1]}/")


def find_object(source: Path, build_directory: Path) -> Path:
    """libtool compiles into .libs/, and automake prefixes the objects of a target that has its own flags."""
    for pattern in ("{}.o", ".libs/{}.o", "*-{}.o", ".libs/*-{}.o"):
        for path in (build_directory / source.parent).glob(pattern.format(source.stem)):
            return path
    sys.exit(f"{source} has no object file in {build_directory}")


def check_symbols(sources: list[Path], build_directory: Path) -> Iterator[Violation]:
    """A layer may refer to the symbols of the layers that it may include, and of those below them."""
    objects = {str(find_object(path, build_directory)): path for path in sources if path.suffix == ".c"}
    output = subprocess.check_output(["nm", "-P", "-A", "-g", *objects], text=True)
    symbols = [(objects[name], symbol, kind) for name, symbol, kind in re.findall(r"(.*): (\S+) (\S)", output)]
    defining_layers = {symbol: path.parts[1] for path, symbol, kind in symbols if kind not in "Uvw"}
    layers = Layers()
    for dependencies in layers.dependencies.values():
        dependencies.update(*(layers.dependencies[layer] for layer in dependencies))
    for path, symbol, _ in symbols:
        layer = defining_layers.get(symbol)
        is_public_use = path.parts[1] == "cli" and symbol.startswith("higman_")
        if layer is not None and not is_public_use and not layers.allows_use(path, layer):
            yield Violation(path, 1, f"scripts/layers.txt does not allow the use of {symbol} from {layer}/")


def check_trusted_size(sources: list[Path], update: bool) -> bool:
    """Prints the size of checker/ and of every layer below it. Returns whether the manual is within 10% of it."""
    dependencies = Layers().dependencies
    trusted = {"checker"}
    for layer in reversed(dependencies):
        if layer in trusted:
            trusted |= dependencies[layer]
    line_counts = {path: read_text(path).count("\n") for path in sources}

    def count_lines(layers: set[str], excluded: tuple[str, ...] = ()) -> int:
        return sum(
            count for path, count in line_counts.items() if path.parts[1] in layers and not str(path).startswith(excluded)
        )

    for layer in dependencies:
        if layer in trusted:
            print(f"{count_lines({layer}):7,} {layer}")
    sizes = {label: count_lines(trusted, excluded) for label, excluded in TRUSTED_SUBSETS.items()}
    sizes["all of `src/`, for comparison"] = sum(line_counts.values())
    path = Path("docs/certificates.md")
    text = read_text(path)
    is_accurate = True
    for label, size in sizes.items():
        print(f"{size:7,} {label}")
        match = re.search(rf"\| {re.escape(label)} \| ([\d,]+) \|", text)
        if match is None:
            sys.exit(f"{path} has no row '{label}' in its table of sizes")
        text = text.replace(match[0], f"| {label} | {round(size, -2):,} |")
        is_accurate &= abs(int(match[1].replace(",", "")) - size) <= size / 10
    if update:
        (ROOT / path).write_text(text, encoding="utf-8")
    elif not is_accurate:
        print(f"{path} is off by more than 10%: run scripts/check_structure.py --update-size")
    return update or is_accurate


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT])
    parser.add_argument("--symbols", type=Path)
    parser.add_argument("--size", action="store_true")
    parser.add_argument("--update-size", action="store_true")
    arguments = parser.parse_args()
    files = list_files()
    sources = [path for path in files if path.parts[0] == "src" and path.suffix in (".c", ".h")]
    if arguments.size or arguments.update_size:
        return 0 if check_trusted_size(sources, arguments.update_size) else 1
    requested = [path.resolve() for path in arguments.paths]
    selected = [path for path in files if any((ROOT / path).is_relative_to(prefix) for prefix in requested)]
    if arguments.symbols:
        violations = list(check_symbols(sources, arguments.symbols))
    else:
        violations = [*check_vocabulary(selected), *check_unique_names(sources), *check_includes(sources)]
    violations = sorted(violation for violation in violations if violation.path in selected)
    for path, line, message in violations:
        print(f"{path}:{line}: {message}")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
