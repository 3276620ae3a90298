"""`induction` and `message-sets` on generated models with epochs and rotations, compared with `backward`."""

import random
import re
import unittest
from collections import Counter

from cli import EXAMPLES, HigmanTest

MODEL_COUNT = 30
# With few samples, the searches find the runs themselves.
OPTIONS = ["--json", "--threads", "1", "--timeout", "5", "--tune", "induction_initial_words=0", "--tune",
           "message_sets_sample_words=0"]

# `epoch` never falls unless a rule resets it, so most messages of earlier epochs are dead.
EPOCH_MODEL = """type Id = 1..2; type Epoch = 0..2;
message ask(Epoch), grant(Epoch);
channel link[Id]: {kind};
component Node[i in Id] {{
  var epoch: Epoch = 0;
  var has_granted, is_leader: bool = false;
  initial running;
  running -> running when epoch < 2 do epoch := epoch + 1, has_granted := {self_grant}, is_leader := false,
    for j in Id when j != i {{ link[j] ! ask(epoch) }};
  running -> running do link[i] ? ask(let e) when {ask_guard},
    if e > epoch {{ epoch := e, has_granted := false, is_leader := false }},
    if !has_granted {{ has_granted := true, for j in Id when j != i {{ link[j] ! grant(e) }} }};
  running -> running do link[i] ? grant(let e) when {grant_guard}, is_leader := true;
  running -> running when {extra};
}}
property claim: never Node[1].is_leader && Node[2].is_leader && Node[1].epoch == Node[2].epoch && {restriction};
"""
EPOCH_CHOICES = {
    "kind": ["lossy", "lossy unordered duplicating"],
    "restriction": ["true", "Node[1].has_granted", "!Node[2].has_granted"],
    "self_grant": ["true", "true", "true", "false", "i == 1"],
    "ask_guard": ["e >= epoch", "e > epoch", "e == epoch"],
    "grant_guard": ["e == epoch", "e == epoch", "e >= epoch", "e == epoch || (i == 2 && e < epoch)"],
    "extra": ["false", "is_leader do is_leader := false", "true do has_granted := false",
              "epoch == 2 && !is_leader do epoch := 1"],
}

# The rules and the claim are invariant under rotations of the numbers, unless `extra` breaks that.
ROTATION_MODEL = """const M = {modulus}; type Number = 0..M-1;
message frame(Number), ack(Number);
channel down, up: {kind};
component Sender {{
  var next: Number = {start};
  initial running;
  running -> running do down ! frame(next);
  running -> running do up ? ack(next), next := (next + 1) % M;
  running -> running when {extra};
}}
component Receiver {{
  var expected: Number = 0;
  initial running;
  running -> running do down ? frame(let n), up ! ack(n), if n == expected {{ expected := (expected + 1) % M }};
}}
property claim: always (Receiver.expected - Sender.next) % M <= 1;
"""
ROTATION_CHOICES = {
    "modulus": ["3", "4"],
    "kind": ["lossy", "lossy", "lossy unordered"],
    "start": ["0", "0", "0", "M - 1", "1"],
    "extra": ["false", "false", "false", "true do down ! frame((next + 1) % M)", "next == 2 do next := 0"],
}


class CircuitEngines(HigmanTest):
    def count_answers(self, engine: str, template: str, choices: dict[str, list[str]]) -> Counter[str]:
        """Compares each answer of `engine` with that of `backward`, and certifies it."""
        counts: Counter[str] = Counter()
        for seed in range(MODEL_COUNT):
            generator = random.Random(seed)
            text = template.format(**{name: generator.choice(values) for name, values in choices.items()})
            self.write("model.lcs", text)
            expected = self.run_higman("check", "model.lcs", *OPTIONS, "--engine", "backward").json()["results"][0]
            process = self.run_higman("check", "model.lcs", *OPTIONS, "--engine", engine, "--certificate", "proof.json")
            self.assertNotIn("internal error", process.out + process.err, text)
            result = process.json()["results"][0]
            if result["verdict"] != "unknown":
                self.assertEqual(result["verdict"], expected["verdict"], text)
                self.run_higman("certify", "model.lcs", "proof.json", status=0)
                counts[result["verdict"]] += 1
                counts["symmetric"] += "symmetry" in result["method"]
        return counts

    def assert_enough_answers(self, counts: Counter[str]) -> None:
        print(dict(counts))
        for label in "holds", "violated", "symmetric":
            self.assertGreaterEqual(counts[label], MODEL_COUNT // 10, label)

    def test_message_sets_with_dead_messages(self) -> None:
        self.assert_enough_answers(self.count_answers("message-sets", EPOCH_MODEL, EPOCH_CHOICES))

    def test_induction_with_rotations_that_move_the_initial_state(self) -> None:
        self.assert_enough_answers(self.count_answers("induction", ROTATION_MODEL, ROTATION_CHOICES))

    def test_refinement_by_single_words_keeps_the_symmetry(self) -> None:
        model = [str(EXAMPLES / "distributed/mqtt.lcs"), "-D", "M=3", "-D", "K=3"]
        process = self.run_higman("check", *model, "-p", "at_most_once", "--json", "--engine", "induction", "--tune",
                                  "refinement_max_words=20", "--certificate", "proof.json", status=0,
                                  env={"HIGMAN_LOG": "induction"})
        generator_counts = re.findall(r"(\d+) generators", process.err)
        self.assertGreater(len(generator_counts), 3)
        self.assertEqual(set(generator_counts), {"2"})
        self.run_higman("certify", *model, "proof.json", status=0)


if __name__ == "__main__":
    unittest.main()
