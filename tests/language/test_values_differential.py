"""Random actions on structured values reach the control states that a Python interpreter computes."""

import os
import random
import unittest
from collections.abc import Iterator
from typing import Any

from cli import HigmanTest
from random_actions import (
    RECORD_DECLARATIONS,
    Environment,
    Fault,
    Generator,
    Type,
    encode_value,
    format_value,
)

FIRST_SEED, MODEL_COUNT = map(int, os.environ.get("HIGMAN_VALUES_SEEDS", "0:25").split(":"))
START_COUNT, RULE_COUNT = 6, 8


def list_elements(name: str, value: Any, type_: Type) -> Iterator[tuple[str, Any, Type]]:
    if type_.kind != "array":
        yield name, value, type_
        return
    for index, element in enumerate(value):
        yield from list_elements(f"{name}[{index}]", element, type_.children[0])


class RandomModel:
    """A setup rule assigns every variable and sends a value. Each tested rule may start from each setup."""

    def __init__(self, seed: int) -> None:
        self.generator = Generator(random.Random(seed))
        self.payload = self.generator.pick_type()
        self.scope = {**self.generator.variables, "field": self.payload}
        self.starts = [
            {name: self.generator.pick_value(type_) for name, type_ in self.scope.items()} for _ in range(START_COUNT)
        ]
        self.rules = [self.generator.generate_actions(self.scope, 2) for _ in range(RULE_COUNT)]

    def list_all_elements(self, environment: Environment) -> Iterator[tuple[str, Any, Type]]:
        for name, type_ in self.generator.variables.items():
            yield from list_elements(name, environment[name], type_)

    def format_text(self) -> str:
        lines = [RECORD_DECLARATIONS, f"message m({self.payload.text}, (bool)?); channel c: reliable(1);\n"]
        lines.append(f"var start: 0..{START_COUNT - 1} = 0;\n")
        for name, type_ in self.generator.variables.items():
            path, value, element = next(list_elements(name, self.starts[0][name], type_))
            lines.append(f"var {path.replace('[0]', '[0..1]')}: {element.text} = {format_value(value, element)};\n")
        lines += [*self.generator.declarations, "component C { initial setup;\n"]
        for index, start in enumerate(self.starts):
            writes = [f"{path} := {format_value(value, type_)}" for path, value, type_ in self.list_all_elements(start)]
            send = f"c ! m({format_value(start['field'], self.payload)}, none)"
            lines.append(f"setup -> ready do start := {index}, {', '.join(writes)}, {send};\n")
        lines += [f"ready -> {index} do c ? m(let field, _), {rule.text};\n" for index, rule in enumerate(self.rules)]
        return "".join(lines) + "}\n"

    def compute_results(self) -> dict[tuple[int, int], list[int]]:
        """The slots after each pair of a setup and a rule that has no fault."""
        results = {}
        for start_index, start in enumerate(self.starts):
            for rule_index, rule in enumerate(self.rules):
                environment = dict(start)
                try:
                    rule.run(environment)
                except Fault:
                    continue
                results[start_index, rule_index] = [
                    slot for _, value, type_ in self.list_all_elements(environment) for slot in encode_value(value, type_)
                ]
        return results


class ValuesDifferentialTest(HigmanTest):
    def test_actions_agree_with_the_reference(self) -> None:
        step_count = 0
        for seed in range(FIRST_SEED, FIRST_SEED + MODEL_COUNT):
            model = RandomModel(seed)
            path = self.write("model.lcs", model.format_text())
            with self.subTest(seed=seed):
                result = self.run_higman("reach", "--json", "--threads", "1", path)
                if "exceeds the limit" in result.err:
                    continue
                self.assertTrue(result.out, result.err)
                actual = {}
                for entry in result.json()["reachable"]:
                    start, *slots = map(int, entry["variables"].values())
                    if entry["states"]["C"].isdigit():
                        actual[start, int(entry["states"]["C"])] = slots
                expected = model.compute_results()
                for key in sorted({*actual, *expected}):
                    self.assertEqual(actual.get(key), expected.get(key), f"{key}: {model.rules[key[1]].text}")
                step_count += len(actual)
        self.assertGreater(step_count, MODEL_COUNT * START_COUNT * RULE_COUNT // 5)


if __name__ == "__main__":
    unittest.main()
