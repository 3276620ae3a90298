"""Symmetry reduction on generated models that are symmetric or nearly so, compared with no reduction."""

import os
import random
import unittest
from collections import Counter
from typing import Any

from cli import HigmanTest

MODEL_COUNT = int(os.environ.get("SYMMETRY_MODEL_COUNT", "30"))
FIRST_SEED = int(os.environ.get("SYMMETRY_FIRST_SEED", "0"))
# Detect at once, check every proof, and spend no time on vacuity.
OPTIONS = ["--threads", "1", "--tune", "symmetry_min_states=1", "--tune", "proof_check_percent=100000", "--tune",
           "vacuity_min_ms=0", "--timeout", "2"]

# In a rule, `i` and `j` are members. `owner` has the sentinel N.
GUARDS = ["true", "true", "flag[{i}]", "!flag[{i}]", "!flag[{j}]", "owner == {i}", "owner == N", "owner != {j}", "total < 2",
          "(forall k in Id: !flag[k])", "(exists k in Id: k != {i} && flag[k])", "(owner != N && flag[owner])"]
ACTIONS = ["flag[{i}] := true", "flag[{i}] := false", "flag[{j}] := !flag[{i}]", "owner := {i}", "owner := {j}", "owner := N",
           "for k in Id {{ flag[k] := false }}", "if owner != N {{ flag[owner] := true }}", "total := (total + 1) % 3",
           "total := 0, for k in Id {{ if flag[k] {{ total := total + 1 }} }}", "total := total + 1"]
RECEIVES = ["inbox[{i}] ? ping", "inbox[{i}] ? pong", "bus ? pong", "empty(inbox[{i}])"]
SENDS = ["inbox[{j}] ! ping", "inbox[{i}] ! pong", "bus ! pong", "for k in Id {{ inbox[k] ! ping }}",
         "if owner != N {{ inbox[owner] ! pong }}"]
NAMED_RECEIVES = ["bus ? name({j})", "inbox[{i}] ? name({j})"]
NAMED_SENDS = ["bus ! name({i})", "inbox[{j}] ! name({i})"]
ASYMMETRIC_GUARDS = ["{i} != 0", "{i} < {j}", "flag[N - 1]", "owner != 1"]
ASYMMETRIC_ACTIONS = ["owner := 0", "for k in Id {{ if flag[k] {{ owner := k }} }}", "flag[1] := false"]
STATE_FORMULAS = ["(exists k in Id: Node[k]@b)", "(forall k in Id: flag[k])", "(forall k in Id: Node[k]@a)", "owner == N",
                  "total == 2", "Node[0]@b", "flag[N - 1]", "(exists k in Id, l in k+1..N-1: Node[k]@b && Node[l]@b)"]
EVENTS = ["Node[0].step", "(exists k in Id: sent(inbox[k], ping))", "received(bus, pong)"]
ASSUMPTIONS = ["weak components", "weak rules", "weak events", "strong components", "strong events", "strong rules",
               "strong channels", "unconditional components", "justness", "delivery", "weak rules, delivery",
               "weak components, delivery", "weak Node[0]", "(always eventually flag[0])",
               "(forall k in Id: (always eventually Node[k]@b) => (always eventually flag[k]))"]
CHANNEL_KINDS = ["lossy(1)", "reliable(1)", "lossy(1)", "lossy", "lossy(2) unordered"]


def generate_rule(rng: random.Random, header: str, names: dict[str, str], has_names: bool, is_perturbed: bool) -> str:
    guards = [rng.choice(GUARDS)]
    actions = rng.sample(ACTIONS, rng.choice([0, 1, 1, 2]))
    if is_perturbed and rng.random() < 0.5:
        guards.append(rng.choice(ASYMMETRIC_GUARDS))
    elif is_perturbed:
        actions.append(rng.choice(ASYMMETRIC_ACTIONS))
    if rng.random() < 0.35:
        actions.insert(0, rng.choice(RECEIVES + NAMED_RECEIVES * has_names))
    if rng.random() < 0.35:
        actions.append(rng.choice(SENDS + NAMED_SENDS * has_names))
    body = f" when {' && '.join(guards)}" + (f" do {', '.join(actions)}" if actions else "")
    return f"  {header}{body.format(**names)};"


def generate_properties(rng: random.Random) -> list[str]:
    def draw_formula() -> str:
        return rng.choice(["", "", "!"]) + f"({rng.choice(STATE_FORMULAS)})"

    claims = ["deadlock_free", f"never {draw_formula()} && {draw_formula()}",
              f"reachable {draw_formula()} && (exists k in Id: inbox[k] has ping)"]
    for claim in ["terminates", f"{draw_formula()} leadsto {draw_formula()}", f"always eventually {draw_formula()}",
                  f"eventually always {draw_formula()}", f"{rng.choice(EVENTS)} leadsto {draw_formula()}"]:
        claims.append(f"{claim} assuming {rng.choice(ASSUMPTIONS)}")
    return [f"property p{index}: {claim};" for index, claim in enumerate(claims)]


def generate_model(seed: int) -> str:
    rng = random.Random(seed)
    is_ring, has_names = rng.random() < 0.25, rng.random() < 0.3
    rule_count = rng.randint(3, 5)
    perturbed_rule = rng.randrange(rule_count) if rng.random() < 0.3 else None
    lines = [f"const N = {rng.choice([3, 3, 3, 4] if is_ring else [2, 3, 3])};", "type Id = 0..N-1;",
             "message ping, pong, name(Id);" if has_names else "message ping, pong;",
             f"channel inbox[Id]: {rng.choice(CHANNEL_KINDS)};",
             f"channel bus: {rng.choice(CHANNEL_KINDS)};", "var flag[Id]: bool = false;",
             f"var owner: 0..N = {rng.choice(['N', 'N', '1'])};", "var total: 0..N = 0;",
             "component Node[i in Id] {", "  initial a;", f"  final {rng.choice('ab')};"]
    for index in range(rule_count):
        states = ["a -> b", "b -> a"][index] if index < 2 else f"{rng.choice('ab')} -> {rng.choice('ab')}"
        has_binder = not is_ring and rng.random() < 0.5
        header = f"{'step: ' if index == 0 or rng.random() < 0.4 else ''}{states}{' for j in Id' * has_binder}"
        names = {"i": "i", "j": "(i + 1) % N" if is_ring else "j" if has_binder else "i"}
        lines.append(generate_rule(rng, header, names, has_names, index == perturbed_rule))
    return "\n".join([*lines, "}", *generate_properties(rng), ""])


DETECTION_MODEL = """\
const N = 4;
type Id = 1..N;
type Entry = {sender: Id?, is_set: bool};
message hello(Id), ping;
channel link[Id][Id]: lossy(1);
channel queue: reliable(4);
channel bag: lossy(4) unordered;
var level[Id]: 0..2 = 0;
var highest: 0..2 = 0;
var voted_for: 0..N = 0;
var members: set of Id = {};
var entry: Entry = Entry{sender: none, is_set: false};
component Node[i in Id] {
  initial a;
  a -> b when level[i] == 0 do level[i] := 1;
  b -> b RULE;
}
property claim: CLAIM;
"""
# In each loop of these models, canonicalization moves members between positions, so that fairness depends on the
# permutations of the edges. A row has the rules of Node[i], a claim, and its verdict.
FAIRNESS_MODEL = """
const N = 4;
type Id = 0..N-1;
message ping;
channel inbox[Id]: KIND;
var holder: Id = 0;
var is_done[Id]: bool = false;
component Node[i in Id] { initial a; RULES }
property claim: CLAIM;
"""
PASS_TO_ANY = "a -> a for j in Id when holder == i && j != i && !is_done[j] do holder := j;"
PASS_TO_NEXT = "a -> a when holder == i do holder := (i + 1) % N;"
RETIRE = "retire: a -> a when holder != i && !is_done[i] do is_done[i] := true;"
CYCLE = "spin: a -> b; spin: b -> c; spin: c -> a;"
ALL_DONE = "eventually (forall k in Id: is_done[k])"
FAIRNESS_CASES = [
    (PASS_TO_ANY, "terminates assuming unconditional components", "violated"),
    (PASS_TO_NEXT, "terminates assuming unconditional components", "violated"),
    (PASS_TO_NEXT, "terminates assuming strong rules", "violated"),
    (PASS_TO_ANY + RETIRE, "terminates assuming weak events", "violated"),
    (PASS_TO_ANY + RETIRE, "terminates assuming strong events", "holds"),
    (PASS_TO_ANY + RETIRE, "eventually always (forall k in Id: !is_done[k]) assuming weak events", "violated"),
    (CYCLE + "finish: a, b, c -> a when !is_done[i] do is_done[i] := true;", f"{ALL_DONE} assuming weak events", "holds"),
    (CYCLE + "finish: b -> a when !is_done[i] do is_done[i] := true;", f"{ALL_DONE} assuming weak events", "violated"),
    (CYCLE + "finish: b -> a when !is_done[i] do is_done[i] := true;", f"{ALL_DONE} assuming strong events", "holds"),
    (CYCLE + "send: a -> a do inbox[i] ! ping; finish: a, b, c -> a do inbox[i] ? ping, is_done[i] := true;",
     f"{ALL_DONE} assuming strong events, delivery", "holds"),
]
# Only Receiver[FAULTY] reads flag[index] after the sender has assigned `index`. Each receiver has the same fault condition
# in its offer or its guard, where it is false.
HANDSHAKE_MODEL = """
const FAULTY = 1;
message ping;
channel link[0..1]: sync;
var index: 0..2 = 0;
var flag[0..1]: bool = true;
var is_free: bool = true;
component Receiver[i in 1..2] {
  initial idle;
  idle -> waiting when is_free do is_free := false;
  waiting -> done OFFER, if i == FAULTY { let value = flag[index] };
}
component Sender { initial idle; idle -> done do link[0] ! ping, index := 2; }
property claim: CLAIM;
"""
ALL = "all permutations of Id {1..4}, order 24"
NEVER = "never exists i in Id, j in i+1..N: level[i] == 2 && level[j] == 2"


class SymmetricModels(HigmanTest):
    def get_results(self, *options: str) -> dict[str, Any]:
        process = self.run_higman("check", "model.lcs", "--json", "--stats", *OPTIONS, *options)
        self.assertNotIn("internal error", process.out + process.err)
        self.assertIn("results", process.out, process.err)
        return {result["property"]: result for result in process.json()["results"]}

    def get_report(self, rule: str, claim: str = NEVER) -> str:
        self.write("model.lcs", DETECTION_MODEL.replace("RULE", rule).replace("CLAIM", claim))
        result = self.get_results("--engine", "explore")["claim"]
        return next(str(line) for row in result["stats"] for line in row.get("reductions", []))

    def test_detects_full_symmetry(self) -> None:
        for rule in ["when voted_for == 0 || voted_for == i do voted_for := i",
                     "when voted_for > 0 && (forall k in Id: level[voted_for] >= level[k]) do voted_for := i",
                     "do for k in Id { if level[k] > highest { highest := level[k] } }",
                     "do highest := max k in Id: level[k]",
                     "do for k in Id { if level[k] > 0 { queue ! ping } }",
                     "when highest == 0 do highest := 1, for k in Id when k != i { bag ! hello(k) }",
                     "when size(members) < 2 do members := members + {i}",
                     "do entry := Entry{sender: i, is_set: true}",
                     "for j in Id when j != i && highest == 0 do highest := 1, link[i][j] ! hello(i)"]:
            with self.subTest(rule):
                self.assertIn(ALL, self.get_report(rule))

    def test_names_subgroup_and_line(self) -> None:
        for rule, claim, expected in [
            ("do voted_for := if voted_for == i then 1 else i", NEVER, "{2..4}, order 6; model.lcs:16 distinguishes Id 1 from 2"),
            ("when highest == 0", "never level[3] == 2", "{1..2, 4}, order 6; model.lcs:18 distinguishes Id 1 from 3"),
            ("do level[i % N + 1] := 1", NEVER, "rotations of Id {1..4}, order 4; model.lcs:16"),
            ("do for k in Id { if level[k] > 0 { queue ! hello(k) } }", NEVER, "model.lcs:16 distinguishes Id 1 from 2"),
        ]:
            with self.subTest(rule):
                self.assertIn(expected, self.get_report(rule, claim))

    def test_rejects_certificate_for_asymmetric_model(self) -> None:
        self.get_report("when highest == 0 do voted_for := i")
        self.get_results("--engine", "explore", "--certificate", "proof.json")
        self.assertIn('"symmetry"', self.read("proof.json"))
        self.run_higman("certify", "model.lcs", "proof.json", status=0)
        self.write("model.lcs", self.read("model.lcs").replace("highest == 0 do", "highest == 0 && i != 2 do"))
        process = self.run_higman("certify", "model.lcs", "proof.json")
        self.assertNotEqual(process.status, 0)
        self.assertIn("does not preserve line 16", process.out + process.err)

    def test_follows_tasks_through_permutations(self) -> None:
        for rules, claim, verdict in FAIRNESS_CASES:
            for engine, kind in ("sweep", "lossy(1)"), ("prefix-symmetric", "lossy"):
                with self.subTest(f"{engine}: {rules} {claim}"):
                    text = FAIRNESS_MODEL.replace("RULES", rules).replace("CLAIM", claim)
                    self.write("model.lcs", text.replace("KIND", kind))
                    result = self.get_results("--engine", engine, "--timeout", "60")["claim"]
                    self.assertEqual(result["verdict"], verdict)
                    self.assertNotIn("abandoned", str(result["stats"]))
                    self.assertIn(", order ", str(result["stats"]))
                    self.assertEqual(self.get_results("--disable-reduction", "symmetry", "--timeout", "60")["claim"]["verdict"], verdict)

    def test_accepts_the_slots_and_components_that_a_subquery_adds(self) -> None:
        self.write("model.lcs", """message ping, pong; channel queue: reliable;
            component Node[i in 0..2] { initial a; a -> b do queue ! ping; b -> a do queue ? pong; }
            component Server { initial s; s -> t do queue ? ping; t -> s do queue ! pong; }
            property premises: (Node[0]@a leadsto Node[0]@b) => always eventually (Server@t || Node[0]@b);
            property queue_rank: Server@t leadsto Server@s assuming weak components;""")
        others = ["sweep", "prefix", "prefix-sre", "wander", "circulation", "constraints", "stabilization", "linear", "stubborn"]
        for name, engine in ("premises", "premises"), ("queue_rank", "queue-rank"):
            with self.subTest(engine):
                result = self.get_results("-p", name, "--engine", engine, *(f"--disable-engine={other}" for other in others))[name]
                self.assertEqual(result["verdict"], "holds")

    def test_separates_faults_before_and_after_the_sender_of_a_handshake(self) -> None:
        for offer in "do link[index] ? ping", "when flag[index] do link[0] ? ping":
            for claim in "in_range", "never Receiver[1]@done || Receiver[2]@done":
                self.write("model.lcs", HANDSHAKE_MODEL.replace("OFFER", offer).replace("CLAIM", claim))
                for member in 1, 2:
                    with self.subTest(f"{offer}: {claim}, FAULTY={member}"):
                        result = self.get_results("--engine", "explore", "-D", f"FAULTY={member}")["claim"]
                        self.assertEqual(result["verdict"], "violated")
            self.assertIn("order 2", str(self.get_results("--engine", "explore", "-D", "FAULTY=0")["claim"]["stats"]))

    def test_does_not_apply_under_extreme_fairness(self) -> None:
        self.write("model.lcs", """component Coin[i in 0..2] { var is_heads: bool = false; initial a;
              a -> a when !is_heads do random side in bool { is_heads := side }; }
            property claim: terminates assuming extreme;""")
        result = self.get_results("--engine", "sweep")["claim"]
        self.assertEqual(result["verdict"], "holds")
        self.assertNotIn("symmetry", result["method"])

    def test_agrees_with_unreduced_search(self) -> None:
        reduced_counts: Counter[tuple[str, str]] = Counter()
        for seed in range(FIRST_SEED, FIRST_SEED + MODEL_COUNT):
            text = generate_model(seed)
            self.write("model.lcs", text)
            is_finite = "lossy;" not in text
            liveness = [word for index in range(3, 8) for word in ("-p", f"p{index}")]
            runs = [("explore", ["-p", "p0", "-p", "p1", "-p", "p2"]), ("sweep", liveness)] if is_finite else []
            expected = self.get_results("--disable-reduction", "symmetry", "--timeout", "0.5")
            for engine, selection in [*runs, ("prefix-symmetric", liveness)]:
                for name, result in self.get_results("--engine", engine, "--timeout", "0.5", *selection).items():
                    verdicts = {result["verdict"], expected.get(name, result)["verdict"]}
                    self.assertNotEqual(verdicts, {"holds", "violated"}, f"seed {seed}, {engine}, {name}:\n{text}")
                    if len(verdicts) == 1 and (engine == "prefix-symmetric" or "symmetry" in (result.get("method") or "")):
                        reduced_counts[engine, result["verdict"]] += 1
        print(dict(reduced_counts))
        for engine in "explore", "sweep", "prefix-symmetric":
            for verdict in "holds", "violated":
                self.assertGreaterEqual(reduced_counts[engine, verdict], MODEL_COUNT // 10, f"{engine}, {verdict}")


if __name__ == "__main__":
    unittest.main()
