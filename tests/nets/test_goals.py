"""Soundness, extended arcs and KMC's properties, against naive searches on seeded random models."""

import itertools
import json
import random
import unittest
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from cli import EXAMPLES, HigmanTest

State = TypeVar("State", bound=Hashable)
Marking = tuple[int, ...]
MAX_STATE_COUNT = 200


def explore(initial: State, list_successors: Callable[[State], Iterable[State]]) -> dict[State, set[State]] | None:
    """The reachability graph, or None if it has more than MAX_STATE_COUNT states."""
    graph: dict[State, set[State]] = {}
    frontier = [initial]
    while frontier and len(graph) <= MAX_STATE_COUNT:
        state = frontier.pop()
        if state not in graph:
            graph[state] = set(list_successors(state))
            frontier.extend(sorted(graph[state] - graph.keys(), key=repr))
    return None if frontier else graph


def find_ancestors(graph: dict[State, set[State]], targets: Iterable[State]) -> set[State]:
    ancestors = set(targets)
    while added := {state for state in graph.keys() - ancestors if graph[state] & ancestors}:
        ancestors |= added
    return ancestors


def is_acyclic(graph: dict[State, set[State]]) -> bool:
    finished: set[State] = set()
    while added := {state for state in graph.keys() - finished if graph[state] <= finished}:
        finished |= added
    return len(finished) == len(graph)


@dataclass
class Transition:
    inputs: Counter[int]
    outputs: Counter[int]
    inhibitors: dict[int, int] = field(default_factory=dict)
    reads: dict[int, int] = field(default_factory=dict)
    resets: set[int] = field(default_factory=set)


@dataclass
class Net:
    initial: list[int]
    transitions: list[Transition]
    capacities: dict[int, int] = field(default_factory=dict)

    def fire(self, transition: Transition, marking: Marking) -> Marking | None:
        result = []
        for place, tokens in enumerate(marking):
            minimum = max(transition.inputs[place], transition.reads.get(place, 0))
            if not minimum <= tokens < transition.inhibitors.get(place, tokens + 1):
                return None
            remaining = 0 if place in transition.resets else tokens - transition.inputs[place]
            result.append(remaining + transition.outputs[place])
        return None if any(result[place] > limit for place, limit in self.capacities.items()) else tuple(result)

    def explore(self, initial: Marking) -> dict[Marking, set[Marking]] | None:
        return explore(initial, lambda marking: filter(None, (self.fire(t, marking) for t in self.transitions)))

    def format_pnml(self, final_markings: str = "") -> str:
        lines = [
            f'<place id="p{place}" initialMarking="{tokens}" capacity="{self.capacities.get(place, 0)}"/>'
            for place, tokens in enumerate(self.initial)
        ]
        for index, transition in enumerate(self.transitions):
            lines.append(f'<transition id="t{index}"/>')
            lines += [f'<arc source="t{index}" target="p{p}" weight="{w}"/>' for p, w in transition.outputs.items()]
            for kind, arcs in [
                ("read", transition.reads),
                ("normal", transition.inputs),
                ("inhibitor", transition.inhibitors),
                ("reset", dict.fromkeys(transition.resets, 1)),
            ]:
                lines += [f'<arc source="p{p}" target="t{index}" weight="{w}" type="{kind}"/>' for p, w in arcs.items()]
        return "<pnml><net>" + "\n".join(lines) + final_markings + "</net></pnml>"


def add_extended_arcs(rng: random.Random, net: Net, places: range) -> None:
    for _ in range(rng.randint(1, 3)):
        transition, place, weight = rng.choice(net.transitions), rng.choice(places), rng.randint(1, 3)
        kind = rng.choice(["inhibitor", "inhibitor", "reset", "read", "capacity"])
        if kind == "inhibitor":
            transition.inhibitors[place] = weight
        elif kind == "reset":
            transition.resets.add(place)
        elif kind == "read":
            transition.reads[place] = weight
        else:
            net.capacities[place] = max(weight, net.initial[place])


def generate_net(rng: random.Random) -> Net:
    places = range(rng.randint(2, 4))

    def choose_arcs(arities: list[int]) -> Counter[int]:
        return Counter(rng.choices(places, k=rng.choice(arities)))

    transitions = [
        Transition(choose_arcs([0, 1, 1, 2]), choose_arcs([0, 1, 1, 1]))
        for _ in range(rng.randint(2, 4))
    ]
    net = Net([rng.randint(1, 2)] + [rng.randint(0, 2) for _ in places[1:]], transitions)
    add_extended_arcs(rng, net, places)
    return net


def generate_workflow(rng: random.Random) -> Net:
    """A block-structured net from place 0 to place 1, with a few more arcs and transitions that may break it."""
    net = Net([rng.randint(0, 1), 0], [])

    def add_places(count: int) -> list[int]:
        net.initial += [0] * count
        return list(range(len(net.initial) - count, len(net.initial)))

    def add_block(source: int, sink: int, depth: int) -> None:
        kind = rng.choice(["sequence", "choice", "parallel", "parallel", "loop"]) if depth > 0 else "task"
        if kind == "task":
            net.transitions.append(Transition(Counter([source]), Counter([sink])))
            return
        a, b, c, d = (add_places({"sequence": 1, "choice": 0, "parallel": 4, "loop": 2}[kind]) + [0] * 4)[:4]
        if kind == "parallel":
            net.transitions += [Transition(Counter([source]), Counter([a, b])), Transition(Counter([c, d]), Counter([sink]))]
        blocks = {
            "sequence": [(source, a), (a, sink)],
            "choice": [(source, sink), (source, sink)],
            "parallel": [(a, c), (b, d)],
            "loop": [(source, a), (a, b), (b, a), (b, sink)],
        }
        for block in blocks[kind]:
            add_block(*block, rng.randint(0, depth - 1))

    add_block(0, 1, 4)
    inner = range(2, len(net.initial))
    for _ in range(rng.randint(0, 2) if inner else 0):
        mutation = rng.choice(["input", "output", "transition", "transition", "self-loop", "extended"])
        transition = rng.choice(net.transitions)
        if mutation == "transition":
            arity = rng.randint(1, 2)
            net.transitions.append(Transition(Counter(rng.choices(inner, k=arity)), Counter(rng.choices(inner, k=arity))))
        elif mutation == "extended":
            add_extended_arcs(rng, net, inner)
        else:
            place = rng.choice(inner)
            transition.inputs[place] += mutation != "output"
            transition.outputs[place] += mutation != "input"
            transition.inputs, transition.outputs = +transition.inputs, +transition.outputs
    return net


def list_soundness_errors(net: Net, graph: dict[Marking, set[Marking]]) -> set[str]:
    final = (0, 1) + (0,) * (len(net.initial) - 2)
    conditions = {
        "no option to complete": len(find_ancestors(graph, graph.keys() & {final})) == len(graph),
        "improper completion": all(marking == final for marking in graph if marking[1] > 0),
        "dead transition": all(any(net.fire(t, marking) for marking in graph) for t in net.transitions),
    }
    return {diagnosis for diagnosis, is_met in conditions.items() if not is_met}


@dataclass(frozen=True)
class Rule:
    machine: int
    source: int
    channel: tuple[int, int]
    is_send: bool
    message: str
    target: int


MACHINE_COUNT = 3
CHANNELS = [(a, b) for a in range(MACHINE_COUNT) for b in range(MACHINE_COUNT) if a != b]
Configuration = tuple[tuple[int, ...], tuple[str, ...]]


def generate_machines(rng: random.Random) -> list[Rule]:
    """The projections of a random sequence of interactions, perhaps cyclic, with a few random transitions."""
    interactions = [(rng.choice(CHANNELS), rng.choice("ab")) for _ in range(rng.randint(2, 5))]
    is_cyclic = rng.random() < 0.6
    rules = []
    for machine in range(MACHINE_COUNT):
        own = [interaction for interaction in interactions if machine in interaction[0]]
        for state, (channel, message) in enumerate(own):
            target = (state + 1) % (len(own) + (not is_cyclic))
            rules.append(Rule(machine, state, channel, channel[0] == machine, message, target))
    for _ in range(rng.randint(0, 2)):
        base, channel = rng.choice(rules), rng.choice(CHANNELS)
        if base.machine in channel:
            is_send = channel[0] == base.machine
            rules.append(Rule(base.machine, base.source, channel, is_send, rng.choice("ab"), rng.randint(0, 2)))
    return rules


def format_fsm(rules: list[Rule]) -> str:
    return "".join(
        ".outputs .state graph\n"
        + "".join(
            f"q{rule.source} {rule.channel[rule.is_send]} {'?!'[rule.is_send]} {rule.message} q{rule.target}\n"
            for rule in rules
            if rule.machine == machine
        )
        + ".marking q0 .end\n"
        for machine in range(MACHINE_COUNT)
    )


def decide_kmc_properties(rules: list[Rule], bound: int, is_lossy: bool) -> dict[str, bool] | None:
    """By the definitions of Lange and Yoshida. A move is any losses, a step, and any losses."""

    def list_outcomes(contents: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if not is_lossy:
            return iter([contents] * all(len(word) <= bound for word in contents))
        subwords = [
            {"".join(kept) for size in range(len(word) + 1) for kept in itertools.combinations(word, size)}
            for word in contents
        ]
        return (words for words in itertools.product(*subwords) if all(len(word) <= bound for word in words))

    def is_enabled(rule: Rule, configuration: Configuration) -> bool:
        states, contents = configuration
        head = contents[CHANNELS.index(rule.channel)][:1]
        return states[rule.machine] == rule.source and (rule.is_send or head == rule.message)

    def list_successors(configuration: Configuration) -> Iterator[Configuration]:
        states = configuration[0]
        for contents, rule in itertools.product(list_outcomes(configuration[1]), rules):
            if is_enabled(rule, (states, contents)):
                words = list(contents)
                index = CHANNELS.index(rule.channel)
                words[index] = words[index] + rule.message if rule.is_send else words[index][1:]
                targets = (*states[: rule.machine], rule.target, *states[rule.machine + 1 :])
                yield from ((targets, outcome) for outcome in list_outcomes(tuple(words)))

    graph = explore(((0,) * MACHINE_COUNT, ("",) * len(CHANNELS)), list_successors)
    if graph is None:
        return None
    verdicts = {"eventual_reception": True, "progress": True}
    for index, channel in enumerate(CHANNELS):
        receives = [rule for rule in rules if rule.channel == channel and not rule.is_send]
        targets = [c for c in graph if any(is_enabled(rule, c) for rule in receives) or (is_lossy and not c[1][index])]
        verdicts["eventual_reception"] &= {c for c in graph if c[1][index]} <= find_ancestors(graph, targets)
    for machine in range(MACHINE_COUNT):
        own = [rule for rule in rules if rule.machine == machine]
        receiving = {rule.source for rule in own} - {rule.source for rule in own if rule.is_send}
        targets = [c for c in graph if any(is_enabled(rule, c) for rule in own if not rule.is_send)]
        verdicts["progress"] &= {c for c in graph if c[0][machine] in receiving} <= find_ancestors(graph, targets)
    return verdicts


class RandomModelTest(HigmanTest):
    def setUp(self) -> None:
        super().setUp()
        self.counts: Counter[str] = Counter()

    def check_model(self, path: Path, expected: dict[str, bool], options: list[str], limits: list[str]) -> list[str]:
        """Compares the verdicts with `expected`, certifies them, and returns their notes."""
        queries = [f"--query={claim}" for claim in expected]
        process = self.run_higman("check", path, "--json", "--certificate", "c.json", *queries, *options, *limits)
        text = path.read_text(encoding="utf-8")
        results = process.json()["results"]
        self.assertNotIn("internal error", process.out + process.err, text)
        for result, (claim, holds) in zip(results, expected.items()):
            self.counts[f"{claim}: {result['verdict']}"] += 1
            allowed = ["holds" if holds else "violated"] + ["unknown"] * bool(limits)
            self.assertIn(result["verdict"], allowed, (claim, options, text))
        if any(result["verdict"] != "unknown" for result in results):
            self.run_higman("certify", path, "c.json", *options, status=0)
        return [result.get("remark") or "" for result in results]

    def assert_both_verdicts(self, min_count: int, *claims: str) -> None:
        self.assert_counts(min_count, *(f"{claim}: {verdict}" for claim in claims for verdict in ("holds", "violated")))

    def assert_counts(self, min_count: int, *keys: str) -> None:
        for key in keys:
            self.assertGreaterEqual(self.counts[key], min_count, self.counts)

    def test_soundness(self) -> None:
        for seed in range(150):
            net = generate_workflow(random.Random(seed))
            path = self.write("net.pnml", net.format_pnml())
            graph = net.explore((1,) + (0,) * (len(net.initial) - 1))
            if graph is None:
                continue
            errors = list_soundness_errors(net, graph)
            [note] = self.check_model(path, {"sound": not errors}, [], [])
            self.assertIn(note.split(":")[0], errors or {""}, seed)
            self.counts[note.split(":")[0]] += 1
            if errors and seed % 2 == 0:
                self.check_model(path, {"sound": False}, [], ["--engine=goal-walk", "--tune=goal_walk_count=20"])
        self.assert_counts(5, "sound: holds", "no option to complete", "improper completion", "dead transition")

    def test_nets_with_sparse_markings(self) -> None:
        final_markings = '<finalmarkings><marking><place idref="p1"><text>1</text></place></marking></finalmarkings>'
        for seed in range(40):
            rng = random.Random(seed)
            net = generate_workflow(rng)
            chain = [0, *range(len(net.initial), len(net.initial) + rng.randint(40, 70))]
            for transition in net.transitions:
                transition.inputs = Counter(chain[-1] if place == 0 else place for place in transition.inputs.elements())
            net.transitions += [Transition(Counter([a]), Counter([b])) for a, b in zip(chain, chain[1:])]
            rng.shuffle(net.transitions)
            net.initial = [1] + [0] * chain[-1]
            graph = net.explore(tuple(net.initial))
            if graph is None:
                continue
            final_marking = (0, 1) + (0,) * (chain[-1] - 1)
            path = self.write("net.pnml", net.format_pnml(final_markings))
            self.check_model(path, {"sound": not list_soundness_errors(net, graph)}, [], [])
            is_deadlock_free = all(targets or marking == final_marking for marking, targets in graph.items())
            self.check_model(path, {"deadlock_free": is_deadlock_free}, [], ["--engine=explore"])
        self.assert_both_verdicts(5, "sound", "deadlock_free")

    def test_a_proof_of_soundness_is_rejected_for_an_unsound_mutant(self) -> None:
        for seed in range(120):
            rng = random.Random(seed)
            net = generate_workflow(rng)
            start = (1,) + (0,) * (len(net.initial) - 1)
            original = net.format_pnml()
            graph = net.explore(start)
            if graph is None or list_soundness_errors(net, graph) or len(net.initial) == 2:
                continue
            inner = range(2, len(net.initial))
            net.transitions.append(Transition(Counter(rng.choices(inner, k=2)), Counter(rng.choices(inner, k=1))))
            graph = net.explore(start)
            if graph is not None and list_soundness_errors(net, graph):
                self.run_higman("check", self.write("net.pnml", original), "--certificate", "c.json", status=0)
                self.run_higman("certify", self.write("net.pnml", net.format_pnml()), "c.json", status=1)
                self.counts["rejected"] += 1
        self.assert_counts(20, "rejected")

    def test_extended_arcs(self) -> None:
        for seed in range(150):
            net = generate_net(random.Random(seed))
            net.initial += [0] * (seed % 2 * 70)  # with these isolated places, searches use the marking index
            graph = net.explore(tuple(net.initial))
            if graph is not None:
                expected = {
                    "deadlock_free": all(graph.values()),
                    "terminates": is_acyclic(graph),
                    "never len(p1) >= 3": all(marking[1] < 3 for marking in graph),
                    "bounded p0": True,
                }
                self.check_model(self.write("net.pnml", net.format_pnml()), expected, [], [])
        self.assert_both_verdicts(10, "deadlock_free", "terminates")

    def test_kmc_properties(self) -> None:
        option_lists: list[list[str]] = [[], ["--bound=2"], ["--bound=1", "--lossy"]]
        for seed in range(180):
            rules = generate_machines(random.Random(seed))
            options = option_lists[seed % 3]
            expected = decide_kmc_properties(rules, [MAX_STATE_COUNT, 2, 1][seed % 3], seed % 3 == 2)
            if expected is not None:
                self.check_model(self.write("system.fsm", format_fsm(rules)), expected, options, [])
        self.assert_both_verdicts(15, "eventual_reception", "progress")


def format_tpn(*transitions: str) -> str:
    """Each transition is "INPUTS > OUTPUTS". The place `i` has a token."""
    places = sorted({word for transition in transitions for word in transition.split()} - {">"})
    return "".join(f"place {place} init {int(place == 'i')};" for place in places) + "".join(
        f"trans t{index} in {transition.replace('>', 'out')};" for index, transition in enumerate(transitions)
    )


class ExampleTest(HigmanTest):
    def check_and_certify(self, path: Path, name: str, status: int) -> str:
        process = self.run_higman("check", path, "-p", name, "--certificate", "c.json", status=status)
        self.run_higman("certify", path, "c.json", status=0)
        return process.out

    def test_stubborn_sets_can_be_disabled(self) -> None:
        arguments = ["check", str(EXAMPLES / "nets" / "order.tpn"), "--engine", "goal-graph"]
        self.assertIn("stubborn", self.run_higman(*arguments, status=0).out)
        self.assertNotIn("stubborn", self.run_higman(*arguments, "--disable-reduction", "partial-order", status=0).out)

    def test_concurrent_branches_add_up(self) -> None:
        branches = range(60)
        fork, join = " ".join(f"a{i}" for i in branches), " ".join(f"b{i}" for i in branches)
        transitions = [f"i > {fork}", f"{join} > o", *(f"a{i} > b{i}" for i in branches)]
        self.assertIn("63 configurations", self.check_and_certify(self.write("n.tpn", format_tpn(*transitions)), "sound", 0))
        path = self.write("n.tpn", format_tpn(*transitions, "a0 b0 > o"))
        self.assertIn("dead transition: 't62'", self.check_and_certify(path, "sound", 1))

    def test_unbounded_workflow_nets_are_unsound(self) -> None:
        for transitions, diagnosis in [
            (["i > a", "a > a b", "a > o", "b > o"], "improper completion"),
            (["i > a", "i > c", "c > o", "a > a b", "a b c > o"], "no option to complete"),
        ]:
            self.assertIn(diagnosis, self.check_and_certify(self.write("n.tpn", format_tpn(*transitions)), "sound", 1))

    def test_machines_with_unbounded_queues(self) -> None:
        pipeline = "A: rec x . {B!a; x, B!b; x} B: rec x . {A?a; C!c; x, A?b; x} C: rec x . B?c; x"
        for name in "eventual_reception", "progress":
            self.check_and_certify(self.write("s.fsm", pipeline), name, 0)
        path = self.write("s.fsm", pipeline.replace("A?b; x", "A?b; end"))
        self.assertIn("'A_B'", self.check_and_certify(path, "eventual_reception", 1))
        self.assertIn("'C' waits", self.check_and_certify(path, "progress", 1))

    def test_a_certificate_cannot_ignore_a_machine(self) -> None:
        ping_pong = "A: rec x . B!a; B?b; x B: rec x . A?a; A!b; x "
        self.check_and_certify(self.write("s.fsm", ping_pong + "C: end D: end"), "progress", 0)
        certificate = json.loads(self.read("c.json"))
        certificate["results"][0]["proof"]["sets"] = "AgABAgABAgABAgAB"  # four times the set {A, B}
        self.write("c.json", json.dumps(certificate))
        self.assertIn("without a stubborn set", self.run_higman("certify", "s.fsm", "c.json", status=1).out)
        certificate["results"][0]["proof"]["sets"] = "AAEAAAA="  # {A} where A waits for B
        self.write("c.json", json.dumps(certificate))
        self.assertIn("not stubborn", self.run_higman("certify", "s.fsm", "c.json", status=1).out)

    def test_default_properties(self) -> None:
        rework = format_tpn("i > a", "a > a", "a > o")
        self.assertEqual(self.get_verdicts(self.write("n.tpn", rework)), {"sound": "holds"})
        expected = {"terminates": "violated", "deadlock_free": "violated"}
        self.assertEqual(self.get_verdicts("n.tpn", "-p", "terminates", "-p", "deadlock_free"), expected)
        self.assertEqual(self.get_verdicts(self.write("n.tpn", format_tpn("i > a b"))), {"terminates": "holds"})
        self.assertIn("workflow net", self.get_error_message("check", "n.tpn", "-p", "sound"))
        text = "petri net { places { i o } transitions t arcs i -> t -> o initial i } safety property safe { o > 1 }"
        self.assertEqual(self.get_verdicts(self.write("n.pnet", text)), {"terminates": "holds", "safe": "holds"})
        self.assertEqual(self.get_verdicts("n.pnet", "-p", "sound"), {"sound": "holds"})

    def test_no_initial_tokens(self) -> None:
        path = self.write("n.tpn", format_tpn("i > o").replace("init 1", ""))
        self.assertIn("no initial tokens", self.run_higman("check", path, status=0).err)

    def test_a_run_from_the_source_token_replays_in_a_net_without_tokens(self) -> None:
        self.write("n.tpn", format_tpn("i > a b", "a > o", "b > o").replace("init 1", ""))
        script = "load n.tpn\ncheck sound\nsave n.run\nreplay\nnext\nopen n.run\nnext\ncheck sound --here\n"
        process = self.run_higman("run", "-", stdin=script, status=2)
        self.assertEqual(process.out.count("i - 1, a + 1, b + 1"), 3, process.out + process.err)
        self.assertIn("does not go with --here", process.err)

    def test_final_markings_and_names(self) -> None:
        path = self.write(
            "n.pnml",
            """<pnml><net>
            <place id="p1" name="start" initialMarking="1"/><place id="p2"><name><text>the end</text></name></place>
            <transition id="t1" name="work"/><arc source="p1" target="t1"/><arc source="t1" target="p2"/>
            <transition id="t2" name="skip"/><transition id="t3" name="skip"/>
            <arc source="p1" target="t2" weight="2"/><arc source="p1" target="t3" weight="2"/>
            <finalmarkings><marking><place idref="p2"><text>1</text></place></marking></finalmarkings>
            </net></pnml>""",
        )
        self.check_and_certify(path, "deadlock_free", 0)
        names_and_ids = 'always len(start) + len("the end") == len(p1) + len(p2)'
        for query in "deadlock_free", names_and_ids, "eventually Net.t1", 'always !Net."skip (t2)"':
            self.assertEqual(list(self.get_verdicts(path, "-q", query).values()), ["holds"], query)
        report = self.run_higman("check", path, "-q", "never len(p2) > 0", "--certificate", "c.json", status=1).out
        self.assertRegex(report, r"Net\.work +start - 1, the end \+ 1")
        stored = self.read("c.json")
        self.run_higman("certify", path, self.write("c.json", stored.replace("Net.work", "Net.t1")), status=0)
        self.write("n.pnml", self.read("n.pnml").replace("<text>1<", "<text>2<"))
        self.assertIn("no transition is enabled", self.check_and_certify(path, "deadlock_free", 1))

    def test_a_verdict_that_needs_omitted_priorities_or_guards_does_not_pass(self) -> None:
        template = ('<pnml><net id="n"><place id="i" initialMarking="1"/><place id="o"><finalMarking><text>1</text></finalMarking></place>'
                    '<transition id="t" {}/><transition id="u" {}/><arc source="i" target="t"/><arc source="t" target="o"/>'
                    '<arc source="i" target="u"/><arc source="u" target="o"/></net></pnml>')
        for labels, omitted, deadlock_status in (('timed="true"', 'timed="false"'), "priorities", 0), (('guard="x"', ""), "guards", 3):
            path = self.write("n.pnml", template.format(*labels))
            report = self.run_higman("check", path, "--junit", "r.xml", "--html", "r.html", "--certificate", "c.json", status=3).out
            self.assertIn(f"sound: holds (for the net without {omitted} only)", report)
            self.assertIn('errors="1"', self.read("r.xml"))
            document = self.run_higman("check", path, "--json", status=3).out
            self.assertTrue(json.loads(document)["results"][0]["depends_on_omitted"])
            for text in (self.read("r.xml"), self.read("r.html"), self.run_higman("certify", path, "c.json", status=0).out,
                         self.run_higman("summary", self.write("r.json", document), status=3).out,
                         self.run_higman("check", path, path, status=3).out, self.run_higman("why", path, status=3).out,
                         self.run_higman("fairness", path, "-q", "eventually len(o) == 1", status=3).out):
                self.assertIn(f"the net without {omitted}", text)
            self.run_higman("check", path, "-p", "deadlock_free", status=deadlock_status)
            self.run_higman("check", path, "-p", "terminates", status=0)
            for question in "check sound", "why sound", "fairness eventually len(o) == 1":
                script = self.run_higman("run", "-", "--json", stdin=f"load n.pnml\n{question}\nexpect holds", status=3).out
                self.run_higman("summary", "-", stdin=script, status=3)
            self.assertIn(f"the net without {omitted}", self.run_higman("convert", path, "--to", "lcs", status=0).out)
            self.assertIn("violated (for the net without", self.run_higman("check", path, "-q", "never len(o) == 1", status=1).out)

    def test_every_form_of_priority_or_guard_is_reported_as_omitted(self) -> None:
        stochastic = '<toolspecific tool="StochasticPetriNet"><property key="{}">{}</property></toolspecific>'.format
        for first, second, omitted in [
            ("<priority>1</priority>", "<priority>2</priority>", "priorities"),
            ("", "<priority>2</priority>", "priorities"),
            ("<timed>true</timed>", "", "priorities"),
            (stochastic("priority", 0), stochastic("priority", 1), "priorities"),
            (stochastic("distributionType", "NORMAL"), stochastic("distributionType", "IMMEDIATE"), "priorities"),
            ("<guard><expression>x</expression></guard>", "", "guards"),
            (stochastic("distributionType", "NORMAL"), stochastic("distributionType", "UNIFORM"), None),
            ("<timed>false</timed><guard><text/></guard>", "", None),
        ]:
            path = self.write("n.pnml", f'<pnml><net><transition id="t">{first}</transition><transition id="u">{second}</transition>'
                                        '<place id="p"/><arc source="t" target="p"/></net></pnml>')
            report = self.run_higman("check", path, "-q", "reachable !enabled(Net.t)", status=1).out
            self.assertIn(f": violated (for the net without {omitted} only)" if omitted else ": violated\n", report)

    def test_recursion_in_a_branch_repeats_only_that_branch(self) -> None:
        for client, status in [("{rec x . B!a; x, B!b; end}", 0), ("{rec x . {rec y . B!a; y, B!a; x}, B!b; end}", 0),
                               ("rec x . {B!a; x, B!b; end}", 1)]:
            path = self.write("s.fsm", f"A: {client}\nB: {{A?a; rec y . A?a; y, A?b; end}}")
            self.check_and_certify(path, "eventual_reception", status)
            self.run_higman("check", path, "-q", 'reachable matches("a.a")', status=0)

    def test_every_state_of_a_long_session_counts(self) -> None:
        client = " ".join(f"B!ask{i}; B?answer{i};" for i in range(40))
        server = " ".join(f"A?ask{i}; A!answer{i};" for i in range(40))
        for wrong in None, 0, 19, 20, 39:
            path = self.write("s.fsm", f"A: rec x . {client} x\nB: rec x . {server.replace(f'?ask{wrong};', '?other;')} x")
            for name in "eventual_reception", "progress":
                self.check_and_certify(path, name, int(wrong is not None))

    def test_what_assumes_monotonicity_refuses_extended_arcs(self) -> None:
        producer = Transition(Counter(), Counter([0]), inhibitors={0: 2})
        net = Net([0], [producer, Transition(Counter({0: 3}), Counter({0: 3}))])
        path = self.write("n.pnml", net.format_pnml())
        for arguments in ["check", "--lossy"], ["reach"], ["convert", "--to", "lcs"]:
            self.assertIn("inhibitor or reset arcs", self.get_error_message(*arguments, path))
        self.assertEqual(self.get_verdicts(path, "--engine", "walk"), {"terminates": "unknown"})
        self.assertEqual(self.get_verdicts(path), {"terminates": "holds"})
        self.assertIn("odot", self.run_higman("convert", path, "--to", "dot", status=0).out)


if __name__ == "__main__":
    unittest.main()
