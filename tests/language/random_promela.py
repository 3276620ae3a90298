"""Seeded random Promela programs with small state spaces."""

import random
import re
from collections.abc import Sequence

DECLARATIONS = """\
#ifdef NO_ASSERTIONS
#define check(e) x >= 0
#else
#define check(e) assert(e)
#endif
#ifndef EXTRA_PROCESSES
#define EXTRA_PROCESSES 0
#endif
mtype = { ping, pong };
typedef Pair { bit flag, y; byte cell[2] };
byte x; bool y; short z; byte a[3] = { 1, 0 }; Pair pair;
chan c = [2] of { mtype, byte };
chan d[2] = [1] of { byte };
chan r = [0] of { byte };
inline successor(u) { return (u + 1) % 3 }
inline pick(u) { select (u : 0 .. 2); skip }
inline set_field(flag, u) { pair.flag = u }
inline restart() { goto head }
inline swap(u, v) { k = u; u = v; v = k; k = 0 }
"""

# The valuation that is compared with SPIN's. The process with pid 0 never exits.
OBSERVED = ["x", "z", "a[1]", "pair.cell[1]", "len(c)", "P[0]:i"]

# `i` stays in 0..3, `z` in -2..2, and every other variable and field in 0..2.
VALUES = ["0", "1", "2", "x", "k", "y", "(x + 1) % 3", "i % 3", "a[x]", "(x << 1 | y) % 3", "(y -> x : 2)", "(z + 2) / 2",
          "(x ^ 1) % 3", "pair.cell[y]", "len(c)", "_pid % 3", "(i < 3 -> a[i] : 1)", "(z < 0 -> 0 - z : z)"]
CONDITIONS = ["x == 1", "x != 2", "x < k", "y", "!y", "z < 0", "i < 3 && a[i] == 0", "i >= 3 || a[i] > 0", "i != 2", "i > x",
              "pair.flag", "k > 0 && a[k - 1] != 1", "z % 2 == -1", "len(c) < 2", "c ? [ping, _]", "c ?? [pong, eval(x)]",
              "_nr_pr + EXTRA_PROCESSES > 2", "pair.y", "a[i] == 0 && k > 2"]
CHANNEL_TESTS = ["empty(c)", "nempty(d[y])", "full(d[0])", "nfull(c) && y", "timeout", "timeout && x > 0"]
EFFECTS = ["x = {value}", "x = {value}", "k = {value}", "y = !y", "a[x] = {value}", "pair.cell[y] = {value}",
           "pair.flag = x", "z = -z", "z = x - k", "i = {value}", "swap(x, a[1])",
           "k = successor(x)", "pick(x)", "set_field(y, x)", "check(({condition} || x == 2))",
           "if :: i < 3 -> i++ :: else -> i = 0 fi", "if :: z > -2 -> z-- :: else fi", "if :: x != 2 -> x++ :: else fi",
           "for (i : 0 .. 2) {{ a[i] = x }}; skip", "if :: i > 0 -> i--; k = a[i] :: else fi", 'printf("%d\\n", x)']
TRANSFERS = ["c ! ping, {value}", "c ! pong({value})", "c !! pong, {value}", "c ? ping, x", "c ? _, k", "c ?? pong, k",
             "c ? <_, x>", "c ? pong, eval(x)", "d[y] ! {value}", "d[x % 2] ? k", "out ! {value}", "out ? x", "d[0] ? 1",
             "d[0] ? eval(a[i])", "d[1] ! a[i]", "atomic {{ d[y] ? k; a[i] != 1 }}", "atomic {{ d[y] ! 1; a[i] != 1 }}"]
HANDSHAKES = ["r ! {value}", "r ! 1", "r ? x", "r ? k", "r ? 1", "r ? eval(k)", "r ? eval(a[i])", "r ! a[i]",
              "atomic {{ r ? k; a[i] != 1 }}"]
ATOMS = ["(x == 1)", "(x == 2)", "y", "!y", "(z < 0)", "(a[1] == 0)", "(len(c) == 2)", "P[0]@head"]
FORMULAS = ["[] ({0} || {1})", "<> {0}", "[] <> {0}", "<> [] {0}", "[] ({0} -> <> {1})", "{0} U {1}", "{0} V {1}",
            "([] <> {0}) -> ([] <> {1})", "[] {0} U {1}", "<> {0} V {1}", "{0} W <> {1}"]


class ProgramGenerator:
    """Each program uses a random subset of the statements, so that its processes interact."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.values, self.atoms = VALUES, ATOMS
        self.conditions, self.effects = rng.sample(CONDITIONS, 5), rng.sample(EFFECTS, 5)
        self.blocking = [*rng.sample(TRANSFERS, rng.choice([0, 3, 5])), *rng.sample(HANDSHAKES, rng.choice([0, 0, 4])),
                         *rng.sample(CHANNEL_TESTS, rng.randrange(3)), "{condition}"]
        self.has_handshake = any(statement in HANDSHAKES for statement in self.blocking)
        self.label = rng.choice(["", "progress", "accept"])

    def instantiate_template(self, templates: Sequence[str]) -> str:
        return self.rng.choice(templates).format(value=self.rng.choice(self.values), condition=self.rng.choice(self.conditions))

    def generate_simple_statement(self) -> str:
        return self.instantiate_template(self.rng.choice([self.effects, self.blocking]))

    def generate_statement(self, depth: int) -> str:
        rng = self.rng
        kind = rng.randrange(14) if depth > 0 else None
        if kind == 0:
            return f"atomic {{ {self.generate_sequence(depth - 1)} }}"
        if kind == 1:
            effects = "; ".join(self.instantiate_template(self.effects) for _ in range(2))
            return f"d_step {{ {rng.choice(self.conditions)} -> {effects} }}; skip"
        if kind == 2:
            return f"if :: {self.generate_sequence(depth - 1)} :: {self.generate_sequence(depth - 1)} fi"
        if kind == 3:
            return (f"if :: {rng.choice(self.conditions)} -> {self.generate_sequence(depth - 1)} "
                    f":: else -> {self.generate_sequence(0)} fi")
        if kind == 4 and not self.has_handshake:
            return f"{{ {self.generate_sequence(0)} }} unless {{ {rng.choice(self.conditions)} -> k = 1 }}"
        if kind == 5:
            return rng.choice(["select (k : 0 .. 2)", "select (i : x .. 3); skip", "x = x; k = a[i]"])
        if kind == 6:
            jump = rng.choice(["goto head", "{ goto head }", "restart()", "atomic { y = !y; goto head }"])
            return f"{{ {self.instantiate_template(self.effects)}; {jump} }} unless {{ {rng.choice(self.conditions)} -> k = 1 }}"
        if kind == 7:
            option = rng.choice(["{{ else -> {} }}", "d_step {{ if :: x == 1 :: else -> {} fi; skip }}"])
            options = [option.format(self.instantiate_template(self.effects)), rng.choice(self.conditions)]
            return f"if :: {' :: '.join(rng.sample(options, 2))} fi"
        return self.generate_simple_statement()

    def generate_sequence(self, depth: int) -> str:
        return "; ".join(self.generate_statement(depth) for _ in range(self.rng.randint(1, 2)))

    def generate_body(self, may_end: bool) -> str:
        rng = self.rng
        options = [self.generate_sequence(2) for _ in range(rng.randint(1, 3))]
        if self.label and rng.random() < 0.7:
            options[0] += f"; skip; {self.label}: {rng.choice(['y = !y', 'x != 1'])}"
        elif rng.random() < 0.5:
            options[-1] = f"{self.label or 'end_option'}: {rng.choice(self.conditions)} -> {options[-1]}"
        if may_end and rng.random() < 0.6:
            options.append(f"{rng.choice(self.conditions)} -> break")
        return (f"  skip;\n{rng.choice(['', 'end: '])}head: do\n" + "".join(f"  :: {option}\n" for option in options)
                + "  od\n}\n")

    def generate_program(self) -> str:
        rng = self.rng
        provided = rng.choice(["", "", "", " provided (x != 2 || y)"])
        start = rng.choice(["", "", "atomic { run W(1, d[0]); y = true };", "for (i : 0 .. 1) { run W(i, d[i]) };"])
        text = DECLARATIONS
        text += f"active proctype P() {{\n  int i; byte k; chan out;\n  out = d[1]; {start}\n{self.generate_body(False)}"
        if start.startswith("for"):
            text += f"proctype W(byte k; chan out) {{\n  short i;\n  skip;\nhead: skip; {self.generate_sequence(1)}\n}}\n"
        elif start:
            text += f"proctype W(byte k; chan out){provided} {{\n  short i;\n{self.generate_body(True)}"
        else:
            text += f"active proctype Q(){provided} {{\n  byte i, k; chan out;\n  out = d[0];\n{self.generate_body(True)}"
        for name in "first", "second":
            text += f"ltl {name} {{ {rng.choice(FORMULAS).format(*rng.sample(self.atoms, 2))} }}\n"
        atom = rng.choice(self.atoms)
        ending = rng.choice([f"accept: do :: {atom} od", f"accept: do :: {atom} od", f"!{atom}; end: false".replace("!!", ""),
                             f"atomic {{ {atom} -> {rng.choice(self.atoms)} }}; skip"])
        return text + f"never third {{ do :: skip :: {atom} -> break od; {ending} }}\n"


def generate_open_program(seed: int) -> str:
    """A program that `--unbounded` accepts, unless it tests a receive. No channel ever holds CAPACITY messages."""
    generator = ProgramGenerator(seed)
    generator.values = [value for value in VALUES if "len" not in value]
    generator.conditions = [condition for condition in generator.conditions if not re.search(r"len|\?", condition)] + ["y"]
    generator.atoms = [atom for atom in ATOMS if "len" not in atom]
    generator.blocking = ["{condition}", "timeout", "empty(c)", "c ? _, k", "c ? ping, x", "out ? x", "d[y] ? k",
                          "d[y] ? eval(a[i])", "atomic {{ d[y] ? k; a[i] != 1 }}", "empty(c) && a[i] != 1",
                          *(f"atomic {{{{ sent < 3 -> sent++ }}}}; {send}"
                            for send in ["c ! ping, {value}", "c ! pong(x)", "d[y] ! {value}", "out ! 1"])]
    generator.has_handshake = False
    return "byte sent;\n" + re.sub(r"= \[[12]\] of", "= [CAPACITY] of", generator.generate_program())
