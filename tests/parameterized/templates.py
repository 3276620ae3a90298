"""Seeded random models with a parameter N, which use every construct that the abstraction translates."""

import random
from dataclasses import dataclass, field
from typing import Callable, Sequence

STATES = ("a", "b", "c", "d")
CHANNEL_KINDS = ("lossy", "lossy", "lossy unordered", "lossy duplicating", "lossy(1)", "reliable(1)", "reliable(2)",
                 "reliable(N)", "reliable", "lossy unordered duplicating")
THRESHOLDS = ("N / 2 + 1", "N / 2 + 1", "N / 2", "(N + 1) / 2", "2 * N / 3 + 1", "N", "N - 1", "N - 3", "1", "2", "4")
FEATURES = ("order", "ring", "pointer", "counter", "set", "record", "channel", "bus", "sync", "matrix", "any",
            "tally", "nesting", "action", "range", "fault")
NESTED_ACTIONS = ("phase := 2", "flag[k] := true", "mark[m] := true", "mark[k] := flag[m]", "assert phase < 2")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


@dataclass
class TemplateGenerator:
    """In a rule, `i` is the component's index and `j` is a binder."""

    random: random.Random
    first: int = 0
    features: set[str] = field(default_factory=set)

    def choose(self, *options: str) -> str:
        return self.random.choice(options)

    def choose_enabled(self, options: Sequence[tuple[str, Callable[[], str]]]) -> str:
        """Each option belongs to a feature, or with "" to every model."""
        enabled = [(feature, build) for feature, build in options if feature == "" or feature in self.features]
        return self.random.choices(enabled, [5 if feature else 1 for feature, _ in enabled])[0][1]()

    def get_last(self) -> str:
        return "N" if self.first == 1 else "N - 1"

    def build_index(self, names: Sequence[str]) -> str:
        name = self.choose(*names)
        neighbours = ((f"({name} + 1) % N", f"({name} - 1) % N", f"({name} + N - 1) % N") if self.first == 0
                      else (f"{name} % N + 1", f"({name} - 2) % N + 1"))
        if self.random.random() < 0.4:
            return name
        return self.choose_enabled([
            ("", lambda: name),
            ("ring", lambda: self.choose(*neighbours)),
            ("order", lambda: self.choose(str(self.first), self.get_last())),
            ("order", lambda: f"{self.choose('min', 'max')}({name}, {self.choose(*names, '2')})"),
            ("range", lambda: f"({self.choose('min', 'max')} z in {{{name}, {self.choose(*names, '2')}}}: z)"),
            ("pointer", lambda: "owner"),
        ])

    def build_pair_test(self, names: Sequence[str]) -> str:
        """A condition on the bound indices `k` and `m`."""
        other = self.choose(*names)
        return self.choose("k != m", f"k != m && k != {other} && m != {other}", "k != m && flag[k] && flag[m]",
                           f"k != m && m != {other} && flag[k] != flag[m]", "(k == m || !flag[k] || !flag[m])")

    def build_range(self, names: Sequence[str]) -> str:
        """A range or a set of indices that depends on bound names. It may be empty."""
        name, other = self.choose(*names), self.choose(*names, str(self.first), self.get_last())
        return self.choose("Id", f"{name} + 1..{self.get_last()}", f"{self.first}..{name} - 1", f"{other}..{name}", f"prefix({name})",
                           f"prefix({name}) - prefix({other})", f"prefix({self.get_last()}) - prefix({name})", f"{{{name}, {other}}}",
                           f"flagged_after({name})", f"flagged_after({other}) * prefix({name})")

    def build_aggregate_test(self, names: Sequence[str], may_fault: bool) -> str:
        outer, inner = self.build_range(names), self.build_range(["k"])
        comparison = f"{self.choose(*COMPARISONS)} {self.choose(*names, '1', '2', '3')}"
        body = self.choose("k", "m", "if flag[m] then k else m")
        extremum = f"({self.choose('min', 'max')} k in {outer}, m in {inner}: {body}) {comparison}"
        return self.choose(
            f"({self.choose('forall', 'exists')} k in {outer}, m in {inner}: {self.choose('', '!')}flag[m])",
            f"(count k in {outer}: {self.choose('true', 'flag[k]', '!flag[k]')}) {self.choose('> 0', '> 1', '== 0', '>= 3')}",
            f"(sum k in {outer}: {self.choose('1', 'if flag[k] then 1 else 0')}) {self.choose('> 0', '== 0', '>= 3')}",
            f"{self.choose(*names)} in {{k in {outer}: !flag[k]}}",
            f"((exists k in {outer}, m in {inner}: true) && {extremum})",
            *([extremum] if may_fault else []))

    def build_faulty_test(self, names: Sequence[str]) -> str:
        """It faults only in members with at least four indices, if at all."""
        name = self.choose(*names)
        shield, test = self.random.choice((("spare != none", "flag[spare]"), (f"{name} < {self.get_last()}", f"flag[{name} + 1]"),
                                           ("phase != 1", "2 / (phase - 1) > 0"),
                                           ("exists k in Id: flag[k]", f"(min k in {{m in Id: flag[m]}}: k) == {name}")))
        return self.choose(f"(({shield}) && {test})", f"(({shield}) => {test})", f"(if {shield} then {test} else flag[{name}])",
                           f"(N >= 4 && {test})", f"({name} < 4 || {test})")

    def build_shared_test(self, names: Sequence[str]) -> str:
        def index() -> str:
            return self.build_index(names)

        def compare() -> str:
            return self.choose(*COMPARISONS)

        def threshold() -> str:
            return f"{self.choose('>=', '>=', '>', '==', '<')} {self.choose(*THRESHOLDS)}"

        return self.choose_enabled([
            ("", lambda: f"phase {compare()} {self.random.randrange(3)}"),
            ("", lambda: f"{self.choose('', '!')}flag[{index()}]"),
            ("", lambda: f"{index()} {self.choose('==', '!=', '!=')} {index()}"),
            ("", lambda: f"({self.choose('forall', 'exists')} k in Id: {self.choose('', '!')}flag[k]"
                         f"{self.choose('', f' || k == {index()}', f' && k != {index()}')})"),
            ("order", lambda: f"{index()} {compare()} {self.choose(index(), '3', 'N - 2')}"),
            ("order", lambda: f"(forall k in {self.choose(*names)} + 1..{self.get_last()}: !flag[k])"),
            ("order", lambda: f"(max k in Id: if flag[k] then k else {self.first}) == {index()}"),
            ("pointer", lambda: f"lock {self.choose('==', '!=')} {self.choose('none', index())}"),
            ("counter", lambda: f"total {threshold()}"),
            ("counter", lambda: f"(count k in Id: flag[k]) {threshold()}"),
            ("tally", lambda: f"tally {threshold()}"),
            ("set", lambda: f"{self.choose('', '!')}({index()} in group)"),
            ("set", lambda: self.choose(f"size(group) {threshold()}", "2 * size(group) > N", "group == {}",
                                        "group <= {k in Id: flag[k]}")),
            ("record", lambda: self.choose("entry == none", f"(entry != none && entry.node == {index()})",
                                           "(entry != none && entry.bit)")),
            ("matrix", lambda: f"{self.choose('', '!')}edge[{index()}][{index()}]"),
            ("nesting", lambda: f"({self.choose('forall', 'exists')} k in Id: {self.choose('forall', 'exists')} m in Id: "
                                f"{self.build_pair_test(names)})"),
            ("action", lambda: f"{self.choose('', '!')}is_only({index()})"),
            ("range", lambda: self.build_aggregate_test(names, may_fault="i" in names)),
            ("fault", lambda: self.build_faulty_test(names)),
        ])

    def build_assignment(self, names: Sequence[str]) -> str:
        def index() -> str:
            return self.build_index(names)

        def truth() -> str:
            return self.choose("true", "true", "false", self.build_shared_test(names))

        def loop() -> str:
            return self.choose("for k in Id", f"for k in Id when k != {self.choose(*names)}")

        owner = self.choose(*names)
        return self.choose_enabled([
            ("", lambda: f"phase := {self.choose('0', '1', '2', '(phase + 1) % 3', 'phase + 1', 'level')}"),
            ("", lambda: f"level := {self.choose('0', '1', '2', 'phase', 'min(level + 1, 2)')}"),
            ("", lambda: f"flag[{index()}] := {truth()}"),
            ("", lambda: f"flag[{index()}] := {truth()}"),
            ("", lambda: self.choose("flag := false", f"{loop()} {{ flag[k] := {self.choose('!flag[k]', 'false', 'k == i')} }}")),
            ("", lambda: f"if {self.build_shared_test(names)} {{ {self.build_assignment(names)} }}"
                         f"{self.choose('', f' else {{ {self.build_assignment(names)} }}')}"),
            ("order", lambda: self.choose(f"flag[{owner} + 1] := true", "for k in Id when k < i { flag[k] := false }",
                                          "for k in Id { flag[k] := flag[i] }")),
            ("pointer", lambda: self.choose(f"owner := {index()}", f"lock := {index()}", "lock := none", "owner := lock")),
            ("counter", lambda: self.choose(f"if !flag[{owner}] {{ flag[{owner}] := true, total := total + 1 }}",
                                            f"if flag[{owner}] {{ flag[{owner}] := false, total := total - 1 }}",
                                            "flag := false, total := 0", "total := total + 1",
                                            "total := count k in Id: flag[k]")),
            ("set", lambda: self.choose(f"group := group + {{{index()}}}", f"group := group - {{{index()}}}",
                                        "group := {}", "group := {k in Id: flag[k]}", "for k in group { flag[k] := true }")),
            ("record", lambda: self.choose(f"entry := Entry{{node: {index()}, bit: {truth()}}}", "entry := none",
                                           "if entry != none { entry.bit := true }")),
            ("matrix", lambda: self.choose(f"edge[{index()}][{index()}] := {truth()}", "flag := edge[i]",
                                           "for k in Id { edge[k][i] := flag[k] }")),
            ("channel", lambda: self.choose(f"link[{index()}] ! {self.build_message()}", f"{loop()} {{ link[k] ! ping }}")),
            ("bus", lambda: f"bus ! name({index()})"),
            ("nesting", lambda: f"for k in Id {{ for m in Id when {self.build_pair_test(names)} {{ "
                                f"{self.choose(*NESTED_ACTIONS)} }} }}"),
            ("range", lambda: f"for k in {self.build_range(names)} {{ flag[k] := {self.choose('true', 'false', '!flag[k]')} }}"),
            ("range", lambda: f"for k in {self.build_range(names)} {{ for m in {self.build_range(['k'])} {{ "
                              f"{self.choose('phase := 2', 'flag[m] := true', 'assert !flag[m]')} }} }}"),
            ("fault", lambda: self.choose(f"spare := {index()}", "spare := none",
                                          f"flag[{owner}] := flag[{owner}] && {self.build_faulty_test(names)}",
                                          f"spare := if {self.build_faulty_test(names)} then spare else spare")),
            ("nesting", lambda: self.choose("flag := mark", f"flag[{owner}] := mark[{owner}]")),
            ("action", lambda: self.choose(f"swap({index()}, {index()})",
                                           f"if phase == 0 {{ let old = flag[{owner}], flag := false, flag[i] := old }}")),
        ])

    def build_message(self) -> str:
        return self.choose("ping", "data(true)", "data(false)", "data(level == 1)", "ping data(true)", "ping^0", "ping^2")

    def build_rule(self, source: str, target: str) -> str:
        names = ["i", "j"] if self.random.random() < 0.4 else ["i"]
        domain = self.build_range(["i"]) if "range" in self.features else "Id"
        guards = [self.build_shared_test(names) for _ in range(self.random.choice((0, 0, 1)))]
        if "order" in self.features and self.random.random() < 0.2:
            guards.append(self.choose("!flag[i + 1]", "!flag[i - 2]"))
        actions = [self.build_assignment(names) for _ in range(self.random.choice((0, 1, 1, 1, 2)))]
        if self.random.random() < 0.5:
            transfer = self.choose_enabled([
                ("", lambda: f"assert {self.build_shared_test(names)} || level < 2"),
                ("channel", lambda: f"link[{self.build_index(names)}] ? {self.choose('ping', 'data(true)', 'data(_)', 'ping ping')}"),
                ("channel", lambda: self.choose("link[i] ? data(let x), flag[i] := x", "empty(link[i])")),
                ("bus", lambda: self.choose("bus ? name(i)", "bus ? name(let n), flag[n] := true")),
                ("tally", lambda: self.choose("votes ? ping, tally := tally + 1", "votes ! ping", "tally := 0")),
                ("sync", lambda: self.choose("port ! name(i)", "port ? name(let n), flag[n] := flag[i]")),
            ])
            actions.insert(0 if "port" in transfer else self.random.choice((0, 0, len(actions))), transfer)
        return (f"  {source} -> {target}{f' for j in {domain}' if 'j' in names else ''}"
                f"{' when ' + ' && '.join(guards) if guards else ''}{' do ' + ', '.join(actions) if actions else ''};")

    def build_property_atom(self, names: Sequence[str]) -> str:
        return self.choose_enabled([
            ("", lambda: self.build_shared_test(names)),
            ("", lambda: self.build_shared_test(names)),
            ("", lambda: f"{self.choose('', '!')}flag[{self.choose(*names, str(self.first), self.get_last())}]"),
            ("", lambda: f"Node[{self.choose(*names)}].level == {self.random.randrange(3)}"),
            ("counter", lambda: f"total {self.choose('>', '>=')} {self.choose('1', '2', 'N')}"),
            ("channel", lambda: self.choose(f"link[{self.choose(*names)}] has {self.choose('ping', 'data(true)', 'ping data(true)')}",
                                            f"{self.choose('', '!')}empty(link[{self.choose(*names)}])")),
            ("bus", lambda: f"{self.choose('', '!')}(bus has name({self.choose(*names)}))"),
        ])

    def build_claim(self) -> str:
        names = ["p", "q"][:self.random.choice((1, 2))]
        conjuncts = [f"Node[{name}]@{self.choose(*STATES)}" for name in names]
        conjuncts += ["p != q"] * (len(names) - 1)
        conjuncts += [self.build_property_atom(names) for _ in range(self.random.choice((1, 2, 2)) - len(names) + 1)]
        return f"never exists {', '.join(f'{name} in Id' for name in names)}: {' && '.join(conjuncts)}"

    def build_model(self, claim_count: int) -> str:
        self.first = self.random.randrange(2)
        self.features = set(self.random.sample(FEATURES, self.random.choice((1, 2, 2))))
        initial = "any" if "any" in self.features else ""
        declarations = {
            "pointer": f"var owner: Id = {initial or self.first};\nvar lock: Id? = none;",
            "counter": "var total: 0..N = 0;",
            "set": "var group: set of Id = {};",
            "record": "type Entry = {node: Id, bit: bool};\nvar entry: Entry? = none;",
            "channel": f"channel link[Id]: {self.choose(*CHANNEL_KINDS)}{self.choose('', '', ' = ping')};",
            "bus": f"channel bus: {self.choose(*CHANNEL_KINDS)};",
            "tally": f"var tally: 0..N = 0;\nchannel votes: {self.choose(*CHANNEL_KINDS)};",
            "sync": "channel port: sync;",
            "nesting": "var mark[Id]: bool = false;",
            "action": "def is_only(x: Id) = forall y in Id: flag[y] == (x == y);\n"
                      "action swap(x: Id, y: Id) { let old = flag[x], flag[x] := !flag[y], flag[y] := old }",
            "range": f"def prefix(x: Id) = {{y in {self.first}..x: true}};\n"
                     f"def flagged_after(x: Id) = {{y in x + 1..{self.get_last()}: flag[y]}};",
            "fault": "var spare: Id? = none;",
            "matrix": "var edge[Id][Id]: bool = false;",
        }
        edges = list(zip(STATES, STATES[1:]))
        edges += [(self.choose(*STATES), self.choose(*STATES)) for _ in range(self.random.randrange(1, 4))]
        level = initial or ("if i == 1 then 1 else 0" if "order" in self.features else "0")
        return "\n".join([
            f"const N = 2;\ntype Id = {self.first}..{self.get_last()};\nmessage ping, data(bool), name(Id);",
            "var phase: 0..2 = 0;\nvar flag[Id]: bool = false;",
            *(text for feature, text in declarations.items() if feature in self.features),
            f"component Node[i in Id] {{\n  var level: 0..2 = {level};\n  initial a;\n  final a, b, d;",
            *(self.build_rule(source, target) for source, target in edges),
            "}",
            *(f"property claim_{number}: {self.build_claim()};" for number in range(claim_count)),
            "property no_deadlock: deadlock_free;\n",
        ])


def generate_template(seed: int, claim_count: int) -> str:
    return TemplateGenerator(random.Random(seed)).build_model(claim_count)
