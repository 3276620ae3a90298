"""Messages with large domains: the alphabet holds every letter that is sent, and few others."""

import random
import re
import unittest

from cli import BAD_INPUT, HOLDS, HigmanTest

# Rules that need a message which is never sent. The analysis assumes that it is, and meets 2^24 valuations.
NOISE_RULE = "s -> s for i in 1..24 do idle ? nothing, noise[i] := true;"
NOISE_SEND = "s -> s when {0} do idle ? nothing, c[0] ! m(0, 0, []);"
# For each analysis, declarations that make the more precise ones diverge without changing the behaviour.
OBSTACLES = [
    "",
    "channel side[1..12]: reliable(4) = other; component N { initial s; "
    + "s -> s for i in 1..12 do idle ? nothing, side[i] ! other; "
    + "s -> s for i in 1..12 do idle ? nothing, side[i] ? other, c[0] ! m(0, 0, []); }",
    "var noise[1..24]: bool = false; component N { initial s; "
    + NOISE_RULE
    + NOISE_SEND.format("forall i in 1..24: noise[i]")
    + " }",
    "component N { var noise[1..24]: bool = false; var is_on: bool = false; var n: 0..2000000000 = 0; initial s; "
    + "s -> s when is_on do n := n + 1; s -> s do idle ? nothing, c[0] ! m(n % 4, 0, []); "
    + NOISE_RULE
    + NOISE_SEND.format("forall i in 1..24: noise[i]")
    + " }",
    "component N { var n: 0..2000000000 = 0; initial s; s -> s do idle ? nothing, n := n + 1; "
    + NOISE_SEND.format("n > 5")
    + " }",
]
TRANSFER = """type Entry = {term: 1..3, value: 0..9};
message append(1..3, seq(8) of Entry);
channel c;
component Leader {
  var term: 1..3 = 1; var log: seq(8) of Entry = [];
  initial s; final s;
  s -> s when term < 3 do term := term + 1;
  s -> s for v in 0..1 when size(log) < 3 do log := log + [Entry{term: term, value: v}];
  s -> s do c ! append(term, log);
}
component Follower {
  var log: seq(8) of Entry = [];
  initial s; final s;
  s -> s do c ? append(_, let entries), log := entries;
}
property is_prefix: always size(Follower.log) <= size(Leader.log) && take(Leader.log, size(Follower.log)) == Follower.log;
property is_short: always size(Follower.log) < 3;
property is_copied: eventually always Follower.log == Leader.log;
"""


def generate_value(rng: random.Random, names: list[str]) -> str:
    """An expression in 0..3, or rarely one that may fault."""
    left, right = rng.choice(names), rng.choice(names)
    return rng.choice([left, left, str(rng.randrange(4)), f"({left} + {right} + 1) % 4", f"{left} + 1"])


def generate_rule(rng: random.Random) -> str:
    """A rule with `$` after the fields of a send, and `#` after those of a receive."""
    names = ["x", "y", "g"]
    guard = f"when {rng.choice(names)} {rng.choice(['<', '==', '!='])} {generate_value(rng, names)}"
    actions = []
    if rng.random() < 0.6:
        channel = rng.choice(["c[0]", "c[1]", "c[x % 2]", "h"])
        actions.append(f"{channel} ? m(let a, {rng.choice(['let b', '_', 'y', '1'])}#)")
        names += ["a", "a"]
        if rng.random() < 0.3:
            actions[0] += f" when {rng.choice(['a != x', '3 / a > 1'])}"
    elif rng.random() < 0.3:
        actions.append(f"h ! m({generate_value(rng, names)}, {generate_value(rng, names)}$)")
    for _ in range(rng.randint(1, 2)):
        first, second = generate_value(rng, names), generate_value(rng, names)
        send = f"c[{rng.choice(['0', '1', 'y % 2'])}] ! m({first}, {second}$)"
        actions.append(rng.choice([send, f"{rng.choice('xyg')} := {first}", f"if {first} > 1 {{ {send} }}"]))
    return f"{rng.choice('st')} -> {rng.choice('st')} {guard if rng.random() < 0.4 else ''} do {', '.join(actions)};"


def generate_model(rng: random.Random) -> str:
    kind = rng.choice(["reliable(1)", "lossy(1)", "lossy(1) unordered", "lossy(1) duplicating"])
    text = f"message m(0..3, 0..3@), nothing, other; channel c[0..1]: {kind}; channel h: sync;\n"
    text += "channel idle: reliable(9) = other^9; var g: 0..3 = 0;\n"
    for name in "PQ":
        rules = "\n  ".join(generate_rule(rng) for _ in range(4))
        initial = rng.choice(["0", "1", "any"])
        text += f"component {name} {{ var x: 0..3 = {initial}; var y: 0..3 = 0; initial s; s -> t;\n  {rules} }}\n"
    return text


class SparseMessages(HigmanTest):
    def explore(self, text: str) -> tuple[str, dict[str, str], str]:
        """Returns the number of reachable configurations, the verdicts, and the log of the analysis."""
        arguments = ["check", str(self.write("m.lcs", text)), "-q", "always g < 4", "--engine", "explore", "--json"]
        result = self.run_higman(*arguments, env={"HIGMAN_LOG": "alphabet"})
        self.assertNotEqual(result.status, BAD_INPUT, text + result.err)
        return re.findall(r"all (\d+) configuration", result.out)[0], result.get_verdicts(), result.err

    def test_sparse_model_equals_dense_model(self) -> None:
        """Adds a constant field with 10^8 values to the message of random models, under each analysis."""
        rng = random.Random(1)
        analyses = []
        for index in range(50):
            text = generate_model(rng)
            dense = re.sub("[@$#]", "", text)
            sparse = text.replace("@", ", seq(8) of 0..9").replace("$", ", []").replace("#", ", _")
            *actual, log = self.explore(sparse + OBSTACLES[index % len(OBSTACLES)])
            self.assertEqual(tuple(actual), self.explore(dense)[:2], sparse)
            analyses += re.findall(r"analysis (\d)", log)
        self.assertEqual(set(analyses), set("01234"))

    def test_alphabet_has_only_sent_letters(self) -> None:
        model = self.write("m.lcs", TRANSFER)
        result = self.run_higman("check", model, "--json", "--certificate", "c.json", env={"HIGMAN_LOG": "alphabet"})
        expected = {"is_prefix": "holds", "is_short": "violated", "is_copied": "violated"}
        self.assertEqual(result.get_verdicts(), expected)
        # With term t, a log is one of 1 + 2t + 4 t(t+1)/2 + 8 t(t+1)(t+2)/6 sequences.
        self.assertIn(f"found {15 + 49 + 111} letters", result.err)
        self.run_higman("certify", model, "c.json", status=HOLDS)

    def test_number_of_acknowledgements_bounds_alphabet(self) -> None:
        text = """message m(0..2000000000), ack; channel c; channel d;
        component P { var x: 0..2000000000 = 0; initial s; s -> s do c ! m(x); s -> s do d ? ack, x := x + 1; }
        component Q { initial s; s -> t do c ? m(_), d ! ack; t -> u do c ? m(_), d ! ack; }
        property two: reachable c has m(2); property three: never c has m(3);"""
        self.assertEqual(self.get_verdicts(self.write("m.lcs", text)), {"two": "holds", "three": "holds"})

    def test_handshake_faults_before_a_receive_of_an_unsent_message(self) -> None:
        """Only the sender's offer puts `m(1)` in the alphabet, since nothing sends `n`."""
        for sender, receiver, expected in (
            ("assert false, c ? n(let x)", "", "violated"),
            ("c ? n(let x)", " when 1 / (y - 1) > 0", "violated"),
            ("c ? n(let x) when x != 5", " when 1 / (y - 1) > 0", "violated"),
            ("c ? n(let x), assert false", "", "holds"),
        ):
            text = f"""message m(0..20000000), n(0..20000000); channel h: sync; channel c;
            component P {{ initial s; s -> t do h ! m(1), {sender}; }}
            component Q {{ initial s; s -> t do h ? m(let y){receiver}; }}"""
            with self.subTest(sender):
                self.assertEqual(self.get_verdicts(self.write("m.lcs", text), "-q", "in_range"), {"in_range": expected})

    def test_task_names_of_structured_receives(self) -> None:
        """A rule with a false guard has valid bindings, and a task is not named after one value of its `let`."""
        text = """type Colour = {red, green}; message m(Colour?); channel c: reliable(1);
        component P { initial s; dead: s -> s when false do c ? m(let v); take: s -> s do c ? m(let v);
          put: s -> s for x in Colour do c ! m(x); }
        property stops: terminates assuming weak rules;"""
        result = self.run_higman("check", self.write("m.lcs", text), "--json")
        self.assertEqual(result.get_verdicts(), {"stops": "violated"})
        self.assertIn('P.take"', result.out)

    def test_large_scalar_message_is_sparse_if_dense_is_too_large(self) -> None:
        text = """message m(0..255, 0..255, 0..7); channel c[1..8];
        component P { var x: 0..255 = 0; initial s; s -> s for k in 1..8 when x < 3 do x := x + 1, c[k] ! m(x, x, 1); }
        component Q[i in 1..8] { var y: 0..255 = 0; initial s; s -> s do c[i] ? m(let v, _, _), y := v; }
        property three: never Q[1].y == 3; property four: never Q[1].y == 4;"""
        self.assertEqual(self.get_verdicts(self.write("m.lcs", text)), {"three": "violated", "four": "holds"})

    def test_unbounded_alphabet_is_located_error(self) -> None:
        text = """message m(0..2000000000); channel c;
        component P { var x: 0..2000000000 = any; initial s; s -> s do c ! m(x); }"""
        self.assertRegex(self.get_error_message("check", self.write("m.lcs", text)), r"m\.lcs:1:9: .*too many values")


if __name__ == "__main__":
    unittest.main()
