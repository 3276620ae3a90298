"""CCS with signals: Peterson's algorithm, diagnostics, and random processes against the operational semantics."""

import random
import unittest
from collections.abc import Iterator
from typing import Any, Optional

from cli import EXAMPLES, HigmanTest

# A term is a tuple: its operator, then its operands. A transition is an action and a term.
Term = tuple[Any, ...]
NAMES = "abc"
DEFINITION_COUNT = 3


def generate_sequential(rng: random.Random, depth: int, is_guarded: bool) -> Term:
    kind = rng.choice(["prefix", "prefix", "prefix", "choice", "signal", "name"] if depth > 0 else ["name", "name", "nil"])
    if kind == "prefix":
        action = rng.choice(["tau", *NAMES, *NAMES, *("'" + name for name in NAMES)])
        return ("prefix", action, generate_sequential(rng, depth - 1, True))
    if kind == "choice":
        return ("choice", generate_sequential(rng, depth - 1, is_guarded), generate_sequential(rng, depth - 1, is_guarded))
    if kind == "signal":
        return ("signal", generate_sequential(rng, depth - 1, is_guarded), rng.choice(NAMES))
    return ("name", rng.randrange(DEFINITION_COUNT)) if kind == "name" and is_guarded else ("nil",)


def generate_system(rng: random.Random, depth: int) -> Term:
    term = ("parallel", generate_system(rng, depth - 1), generate_system(rng, rng.randrange(depth))) if depth > 0 else (
        "name", rng.randrange(DEFINITION_COUNT))
    if rng.random() < 0.5:
        return ("rename", term, rng.choice(NAMES), rng.choice([None, *NAMES]))
    return term


def format_term(term: Term) -> str:
    kind, *operands = term
    if kind in ("choice", "parallel"):
        return f"({format_term(operands[0])} {'+' if kind == 'choice' else '|'} {format_term(operands[1])})"
    if kind == "prefix":
        return f"({operands[0]} . {format_term(operands[1])})"
    if kind == "signal":
        return f"{format_term(operands[0])} ^ {operands[1]}"
    if kind == "rename":
        return format_term(operands[0]) + (f"[{operands[2]}/{operands[1]}]" if operands[2] else f" \\ {{{operands[1]}}}")
    return f"P{operands[0]}" if kind == "name" else "0"


def rename_action(action: str, old_name: str, new_name: Optional[str]) -> Optional[str]:
    if action.lstrip("'^") != old_name:
        return action
    return action[:-1] + new_name if new_name else None


def list_transitions(definitions: list[Term], term: Term) -> Iterator[tuple[str, Term]]:
    """The emission of s is listed as the action ^s."""
    kind, *operands = term
    if kind == "prefix":
        yield operands[0], operands[1]
    elif kind == "name":
        yield from list_transitions(definitions, definitions[operands[0]])
    elif kind in ("choice", "signal"):
        yield from list_transitions(definitions, operands[0])
        yield from list_transitions(definitions, operands[1]) if kind == "choice" else [("^" + operands[1], term)]
    elif kind == "rename":
        for action, target in list_transitions(definitions, operands[0]):
            if renamed := rename_action(action, operands[1], operands[2]):
                yield renamed, ("rename", target, *operands[1:])
    elif kind == "parallel":
        left, right = (list(list_transitions(definitions, operand)) for operand in operands)
        yield from ((action, ("parallel", target, operands[1])) for action, target in left)
        yield from ((action, ("parallel", operands[0], target)) for action, target in right)
        for first, first_target in left:
            for second, second_target in right:
                if first in ("'" + second, "^" + second) or second in ("'" + first, "^" + first):
                    yield "tau", ("parallel", operands[0] if first[0] == "^" else first_target,
                                  operands[1] if second[0] == "^" else second_target)


def explore_system(definitions: list[Term], system: Term) -> dict[Term, list[tuple[str, Term]]]:
    graph: dict[Term, list[tuple[str, Term]]] = {}
    pending = [system]
    while pending:
        if (term := pending.pop()) not in graph:
            graph[term] = [move for move in list_transitions(definitions, term) if move[0][0] != "^"]
            pending += [target for _, target in graph[term]]
    return graph


class Ccs(HigmanTest):
    def test_justness_suffices_for_peterson_only_with_signals(self) -> None:
        for name, verdict in ("handshakes", "violated"), ("signals", "holds"):
            model = EXAMPLES / "fairness" / f"peterson_{name}.ccs"
            self.assertEqual(
                self.get_verdicts(model, "--certificate", "proof.json"),
                {"exclusive": "holds", "served_progress": "violated", "served_just": verdict, "served_weak": "holds",
                 "requests": "violated"})
            self.run_higman("certify", model, "proof.json", status=0)

    def test_errors_are_located(self) -> None:
        for text, expected in [
            ("A = a . 0;", "has no `system`"),
            ("system a . B;", "1:12: error: the process `B` is not defined"),
            ("A = A + a . 0; system A;", "not guarded"),
            ("A = a . 0 | A; system A;", "passes through `|`"),
            ("A = a . (A | A); system A;", "1:12: error: this `|` is under a prefix"),
            ("A = 0; A = 0; system A;", "1:8: error: `A` is defined twice"),
            ("system (a . 0)[b/a, c/a];", "`a` is relabelled twice"),
            ("system a . 0; blocking b;", "no process has the action `b`"),
            ("system (a . 0) \\ {a}; property p: eventually a;", "unknown name `a`"),
        ]:
            with self.subTest(text):
                self.assertIn(expected, self.get_error_message("check", self.write("bad.ccs", text)))

    def test_exponentially_many_components_are_refused_within_the_memory_of_a_large_model(self) -> None:
        text = "".join(f"P{i} = P{i + 1} | P{i + 1};" for i in range(70)) + "P70 = a . 0; system P0;"
        self.assertIn("the model is too large", self.get_error_message("check", self.write("wide.ccs", text), "--memory", "900"))

    def test_recursion_through_relabelling_is_finite(self) -> None:
        model = self.write("swap.ccs", "A = a . A[b/a, a/b]; system A; property p: always (a => nexttime b);")
        self.assertEqual(self.get_verdicts(model), {"p": "holds"})

    def test_synchronisations_on_different_actions_have_different_labels(self) -> None:
        text = ("P = a . P + a_ . 0; Q = 'a . Q + 'a_ . done . 0; system (P | Q | tau_a . 0) \\ {a, a_};"
                "property finishes: eventually done assuming weak events;")
        self.assertEqual(self.get_verdicts(self.write("labels.ccs", text)), {"finishes": "holds"})

    def test_random_processes_follow_the_operational_semantics(self) -> None:
        counts = {"holds": 0, "violated": 0}
        for seed in range(60):
            rng = random.Random(seed)
            definitions = [generate_sequential(rng, 3, False) for _ in range(DEFINITION_COUNT)]
            system = generate_system(rng, 2)
            graph = explore_system(definitions, system)
            visible = sorted({action for moves in graph.values() for action, _ in moves} - {"tau"})
            is_tau = "!(" + " || ".join([f'"{action}"' for action in visible] + ["false"]) + ")"
            pairs = {(first, second) for moves in graph.values() for first, target in moves
                     for second, _ in graph[target] or [("tau", target)]}
            text = "".join(f"P{index} = {format_term(body)};\n" for index, body in enumerate(definitions))
            text += f"system {format_term(system)};\n"
            expected: dict[str, str] = {}
            for first in visible:
                for second in [*visible, "tau"]:
                    name = f"p{len(expected)}"
                    expected[name] = "violated" if (first, second) in pairs else "holds"
                    counts[expected[name]] += 1
                    atom = is_tau if second == "tau" else f'"{second}"'
                    text += f'property {name}: never ("{first}" && (nexttime {atom}));\n'
            if expected:
                self.assertEqual(self.get_verdicts(self.write("random.ccs", text)), expected, text)
        self.assertGreater(min(counts.values()), 50)


if __name__ == "__main__":
    unittest.main()
