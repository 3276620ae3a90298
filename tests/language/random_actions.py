"""Random expressions and actions over structured values, each with a Python function that computes it as
docs/language.md specifies. The functions share no code with the instantiator."""

import itertools
import operator
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Optional

# The value of each variable and bound name. A record, a sequence and an array are tuples.
Environment = dict[str, Any]
Function = Callable[[Environment], Any]


class Fault(Exception):
    pass


@dataclass(frozen=True)
class Type:
    kind: str  # bool, int, record, option, set, seq or array
    text: str
    children: tuple["Type", ...] = ()
    low: int = 0
    high: int = 0  # also the capacity of a sequence, and the last index of an array


@dataclass(frozen=True)
class Code:
    text: str
    run: Function


Scope = dict[str, Type]


def make_range(low: int, high: int) -> Type:
    return Type("int", f"{low}..{high}", low=low, high=high)


def make_option(element: Type) -> Type:
    return Type("option", f"({element.text})?", (element,))


def make_set(element: Type) -> Type:
    return Type("set", f"set of {element.text}", (element,))


def make_sequence(capacity: int, element: Type) -> Type:
    return Type("seq", f"seq({capacity}) of {element.text}", (element,), high=capacity)


def make_array(element: Type) -> Type:
    return Type("array", element.text, (element,), high=1)


BOOL = Type("bool", "bool", high=1)
SMALL, SIGNED, POSITIVE = make_range(0, 2), make_range(-1, 2), make_range(1, 3)
PAIR = Type("record", "Pair", (make_range(0, 1), make_option(make_range(1, 2))))
TABLE = Type("record", "Table", (make_sequence(2, SMALL), make_set(SMALL), make_option(PAIR)))
RECORD_DECLARATIONS = "".join(
    f"type {record.text} = {{{', '.join(f'f{i}: {field.text}' for i, field in enumerate(record.children))}}};\n"
    for record in (PAIR, TABLE)
)
TYPES = [
    *(BOOL, SMALL, SIGNED, POSITIVE, PAIR, TABLE),
    *map(make_option, (BOOL, SMALL, POSITIVE, PAIR, make_set(SMALL), make_sequence(2, SMALL))),
    *map(make_set, (SMALL, SIGNED, PAIR, make_option(SMALL), make_set(BOOL), make_sequence(1, SMALL))),
    *(make_sequence(3, SMALL), make_sequence(2, SIGNED), make_sequence(2, PAIR)),
    *(make_sequence(2, element) for element in (make_option(SMALL), make_set(SMALL), make_sequence(2, SMALL))),
]
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": operator.floordiv,
    "({} % {})": operator.mod,
    "min({}, {})": min,
    "max({}, {})": max,
}


def require(condition: bool) -> None:
    if not condition:
        raise Fault


def unwrap_option(value: Any) -> Any:
    require(value is not None)
    return value


def get_element(values: Any, index: int, first_index: int) -> Any:
    require(0 <= index - first_index < len(values))
    return values[index - first_index]


def are_compatible(left: Type, right: Type) -> bool:
    if left.kind == "record":
        return left == right
    return left.kind == right.kind and all(map(are_compatible, left.children, right.children))


def check_value(value: Any, type_: Type) -> Any:
    """Returns `value`, or raises a fault if it is outside `type_`."""
    if type_.kind == "option":
        return value if value is None else check_value(value, type_.children[0])
    unwrap_option(value)
    require(type_.kind != "int" or type_.low <= value <= type_.high)
    require(type_.kind != "seq" or len(value) <= type_.high)
    for item, child in zip(value if type_.children else (), itertools.cycle(type_.children)):
        check_value(item, child)
    return value


def get_sort_key(value: Any) -> Any:
    """The order in which `for` visits values of one type."""
    if isinstance(value, frozenset):
        return (1, [NegatedKey(key) for key in sorted(map(get_sort_key, value))])
    if isinstance(value, tuple):
        return (1, len(value), [get_sort_key(item) for item in value])
    return (0,) if value is None else (1, value)


@dataclass(frozen=True)
class NegatedKey:
    key: Any

    def __lt__(self, other: "NegatedKey") -> bool:
        return bool(other.key < self.key)


def list_values(type_: Type) -> list[Any]:
    if not type_.children:
        return [False, True] if type_.kind == "bool" else list(range(type_.low, type_.high + 1))
    if type_.kind == "record":
        return list(itertools.product(*map(list_values, type_.children)))
    elements = list_values(type_.children[0])
    if type_.kind == "option":
        return [None, *elements]
    if type_.kind == "seq":
        return [value for size in range(type_.high + 1) for value in itertools.product(elements, repeat=size)]
    subsets = itertools.product((False, True), repeat=len(elements))
    return [frozenset(itertools.compress(elements, members)) for members in subsets]


def format_items(type_: Type, items: list[str]) -> str:
    if type_.kind == "record":
        return type_.text + "{" + ", ".join(f"f{i}: {item}" for i, item in enumerate(items)) + "}"
    return ("{%s}" if type_.kind == "set" else "[%s]") % ", ".join(items)


def format_value(value: Any, type_: Type) -> str:
    if value is None or not type_.children:
        return str(value).lower()
    if type_.kind == "option":
        return format_value(value, type_.children[0])
    items = sorted(value, key=get_sort_key) if type_.kind == "set" else value
    return format_items(type_, list(map(format_value, items, itertools.cycle(type_.children))))


def encode_value(value: Any, type_: Type) -> list[int]:
    """The slots of `value`. A part that is not in use has the first value of its type."""
    if not type_.children:
        return [type_.low if value is None else int(value)]
    element = type_.children[0]
    if type_.kind == "option" and not element.children:
        return [element.low - 1 if value is None else int(value)]
    if type_.kind == "option":
        return [int(value is not None), *encode_value(value, element)]
    if type_.kind == "set":
        return [int(item in (value or ())) for item in list_values(element)]
    items = list(value or ())
    length = [len(items)] if type_.kind == "seq" else []
    items += [None] * ((type_.high if length else len(type_.children)) - len(items))
    return length + [slot for slots in map(encode_value, items, itertools.cycle(type_.children)) for slot in slots]


def apply_function(template: str, function: Callable[..., Any], *operands: Code) -> Code:
    """An operation that evaluates all of its `operands`."""

    def run(environment: Environment) -> Any:
        try:
            return function(*[operand.run(environment) for operand in operands])
        except ZeroDivisionError:
            raise Fault from None

    return Code(template.format(*[operand.text for operand in operands]), run)


def make_conditional(condition: Code, left: Code, right: Code) -> Code:
    return Code(
        f"(if {condition.text} then {left.text} else {right.text})",
        lambda environment: (left if condition.run(environment) else right).run(environment),
    )


def make_constant(value: Any, type_: Type) -> Code:
    return Code(f"({format_value(value, type_)})", lambda _: value)


def read_name(name: str) -> Code:
    """The parameter of a definition is a function, since its argument is evaluated where it is read."""
    return Code(name, lambda environment: environment[name]() if callable(environment[name]) else environment[name])


@dataclass(frozen=True)
class Target:
    """`get_path` returns the position in each nested tuple, and raises the faults of reading the target."""

    code: Code
    type_: Type
    variable: str
    get_path: Function


def replace_part(value: Any, path: list[int], part: Any) -> Any:
    if not path:
        return part
    return (*value[: path[0]], replace_part(value[path[0]], path[1:], part), *value[path[0] + 1 :])


class Generator:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.names = (f"n{i}" for i in itertools.count())
        self.declarations: list[str] = []  # definitions and named actions
        types = [SMALL, BOOL, *rng.sample(TYPES, 4)]
        types += [rng.choice([other for other in TYPES if are_compatible(other, type_)]) for type_ in types[2:4]]
        types += [make_array(types[2]), make_array(types[-2]), make_array(make_array(rng.choice(types[:4])))]
        self.variables = {f"v{i}": type_ for i, type_ in enumerate(types)}

    def pick_value(self, type_: Type) -> Any:
        if type_.kind in ("record", "array"):
            return tuple(map(self.pick_value, type_.children * (2 if type_.kind == "array" else 1)))
        if type_.kind == "option":
            return None if self.rng.random() < 0.3 else self.pick_value(type_.children[0])
        if not type_.children:
            return self.rng.choice(list_values(type_))
        items = [self.pick_value(type_.children[0]) for _ in range(self.rng.randint(0, type_.high or 3))]
        return frozenset(items) if type_.kind == "set" else tuple(items)

    def pick_type(self) -> Type:
        return self.rng.choice([type_ for type_ in self.variables.values() if type_.kind != "array"] + [SMALL])

    def pick_collection_type(self, *kinds: str) -> Type:
        declared = [type_ for type_ in self.variables.values() if type_.kind in kinds]
        return self.rng.choice(declared or [type_ for type_ in TYPES if type_.kind in kinds])

    def generate_index(self, first_index: int, scope: Scope, depth: int) -> Code:
        if depth <= 0 or self.rng.random() < 0.3:
            return make_constant(first_index + self.rng.randrange(2), SMALL)
        index = self.generate_operand(SMALL, scope, depth - 1)
        if self.rng.random() < 0.3:
            return index
        return apply_function(f"({{}} % 2 + {first_index})", lambda value: value % 2 + first_index, index)

    def select_part(self, base: Target, field: int, scope: Scope, depth: int) -> Target:
        type_ = base.type_.children[0] if base.type_.kind == "option" else base.type_
        first_index = int(type_.kind == "seq")
        is_record = type_.kind == "record"
        index = make_constant(field, SMALL) if is_record else self.generate_index(first_index, scope, depth)
        code = apply_function(
            f"{{}}.f{field}" if is_record else "{}[{}]",
            lambda values, position: get_element(unwrap_option(values), position, first_index),
            base.code,
            index,
        )

        def get_path(environment: Environment) -> Any:
            code.run(environment)
            return [*base.get_path(environment), index.run(environment) - first_index]

        return Target(code, type_.children[field], base.variable, get_path)

    def list_field_paths(self, type_: Type) -> Iterator[tuple[list[int], Type]]:
        yield [], type_
        container = type_.children[0] if type_.kind == "option" else type_
        for field, child in enumerate(container.children if container.kind != "set" else ()):
            for path, part in self.list_field_paths(child):
                yield [field, *path], part

    def generate_access(
        self, roots: Scope, accepts: Callable[[Type], bool], scope: Scope, depth: int
    ) -> Optional[Target]:
        """One of `roots` or a part of it, with a type that `accepts`."""
        paths = [
            (name, path) for name, root in roots.items() for path, part in self.list_field_paths(root) if accepts(part)
        ]
        if not paths:
            return None
        name, path = self.rng.choices(paths, [1 / (1 + len(path)) for _, path in paths])[0]
        target = Target(read_name(name), roots[name], name, lambda _: [])
        for field in path:
            target = self.select_part(target, field, scope, depth)
        return target

    def generate_operand(self, type_: Type, scope: Scope, depth: int) -> Code:
        """For a context that needs a value of `type_`, where `none` is a fault."""
        if type_.kind == "option" or self.rng.random() < 0.9:
            return self.generate_expression(type_, scope, depth)
        return apply_function("{}", unwrap_option, self.generate_expression(make_option(type_), scope, depth))

    def generate_expression(self, type_: Type, scope: Scope, depth: int) -> Code:
        """Its static type is compatible with `type_`, and has an element type wherever `type_` has one."""
        choice = self.rng.random()
        if choice < (0.8 if depth <= 0 else 0.25):
            access = self.generate_access(scope, lambda part: are_compatible(part, type_), scope, depth)
            if access is not None:
                return access.code
        if depth > 0 and 0.25 <= choice < 0.4:
            branches = [self.generate_expression(type_, scope, depth - 1), self.generate_value(type_, scope, depth - 1)]
            self.rng.shuffle(branches)
            return make_conditional(self.generate_operand(BOOL, scope, depth - 1), *branches)
        if depth > 0 and 0.4 <= choice < 0.45:
            return self.generate_call(type_, scope, depth - 1)
        if depth > 0 and 0.45 <= choice < 0.5:
            sequence = self.generate_operand(make_sequence(2, type_), scope, depth - 1)
            index = self.generate_index(1, scope, depth)
            return apply_function("{}[{}]", lambda values, i: get_element(values, i, 1), sequence, index)
        if depth > 0 and choice < 0.85 and type_.kind not in ("record", "option"):
            generators = {"bool": self.generate_condition, "int": self.generate_arithmetic}
            return generators.get(type_.kind, self.generate_collection)(type_, scope, depth - 1)
        return self.generate_constructor(type_, scope, depth - 1)

    def generate_value(self, type_: Type, scope: Scope, depth: int) -> Code:
        """Like `generate_expression`, but it may be a constant such as `none` or `[]`."""
        if self.rng.random() < 0.2:
            return make_constant(self.pick_value(type_), type_)
        return self.generate_expression(type_, scope, depth)

    def generate_argument(self, type_: Type, scope: Scope, depth: int) -> Code:
        generate = self.generate_value if self.rng.random() < 0.7 else self.generate_operand
        return apply_function("{}", lambda value: check_value(value, type_), generate(type_, scope, depth))

    def generate_constructor(self, type_: Type, scope: Scope, depth: int) -> Code:
        if not type_.children:
            return make_constant(self.pick_value(type_), type_)
        if type_.kind == "option":
            value = self.generate_expression(type_.children[0], scope, depth)
            return make_conditional(self.generate_expression(BOOL, scope, depth), value, make_constant(None, type_))
        if type_.kind == "record":
            items = [self.generate_argument(field, scope, depth) for field in type_.children]
        else:
            items = [self.generate_expression(type_.children[0], scope, depth) for _ in range(self.rng.randint(1, 2))]
        build = frozenset if type_.kind == "set" else tuple
        return Code(
            f"({format_items(type_, [item.text for item in items])})",
            lambda environment: build([item.run(environment) for item in items]),
        )

    def generate_call(self, type_: Type, scope: Scope, depth: int) -> Code:
        name, parameter, parameter_type = next(self.names), next(self.names), self.pick_type()
        body = self.generate_expression(type_, {**self.variables, parameter: parameter_type}, depth)
        self.declarations.append(f"def {name}({parameter}: {parameter_type.text}) = {body.text};\n")
        argument = self.generate_argument(parameter_type, scope, depth)
        return Code(
            f"{name}({argument.text})",
            lambda environment: body.run({**environment, parameter: lambda: argument.run(environment)}),
        )

    def generate_binder(self, set_type: Type, scope: Scope, depth: int) -> tuple[Code, str, Scope]:
        """Returns `NAME in DOMAIN`, which yields an environment for each value; NAME; and the inner scope."""
        name, element = next(self.names), set_type.children[0]
        domain = Code(element.text, lambda _: list_values(element))
        if self.rng.random() < 0.8:
            domain = self.generate_operand(set_type, scope, depth)
        binder = Code(
            f"{name} in {domain.text}",
            lambda environment: [
                {**environment, name: value} for value in sorted(domain.run(environment), key=get_sort_key)
            ],
        )
        return binder, name, {**scope, name: element}

    def generate_aggregate(self, word: str, body_type: Type, scope: Scope, depth: int) -> Code:
        def get_extremum(values: Iterator[int]) -> Any:
            return unwrap_option((min if word == "min" else max)(values, default=None))

        reducers: dict[str, Callable[[Any], Any]] = {"forall": all, "exists": any, "count": sum, "sum": sum}
        binder, _, inner_scope = self.generate_binder(self.pick_collection_type("set"), scope, depth)
        body = self.generate_operand(body_type, inner_scope, depth)
        return Code(
            f"({word} {binder.text}: {body.text})",
            lambda environment: reducers.get(word, get_extremum)(map(body.run, binder.run(environment))),
        )

    def generate_condition(self, type_: Type, scope: Scope, depth: int) -> Code:
        form = self.rng.choice(["==", "==", "<", "<=", "in", "subset", "&&", "||", "!", "forall", "exists"])
        if form in ("forall", "exists"):
            return self.generate_aggregate(form, type_, scope, depth)
        if form == "!":
            return apply_function("(!{})", operator.not_, self.generate_operand(type_, scope, depth))
        if form in ("&&", "||"):
            operands = [self.generate_operand(type_, scope, depth) for _ in range(2)]
            return Code(
                f"({operands[0].text} {form} {operands[1].text})",
                lambda environment: (all if form == "&&" else any)(code.run(environment) for code in operands),
            )
        if form in ("in", "subset"):
            set_type = self.pick_collection_type("set")
            right = self.generate_operand(set_type, scope, depth)
            if form == "subset":
                return apply_function("({} <= {})", operator.le, self.generate_operand(set_type, scope, depth), right)
            left = self.generate_value(set_type.children[0], scope, depth)
            return apply_function("({} in {})", lambda value, values: value in values, left, right)
        base = self.pick_type() if form == "==" else SIGNED
        left, right = (
            self.generate_value(self.rng.choice([base, base if base.kind == "option" else make_option(base)]), scope, depth)
            for _ in range(2)
        )
        compare = {"==": operator.eq, "<": operator.lt, "<=": operator.le}[form]
        return apply_function(f"({{}} {form} {{}})", lambda *pair: compare(*map(get_sort_key, pair)), left, right)

    def generate_arithmetic(self, type_: Type, scope: Scope, depth: int) -> Code:
        form = self.rng.choice([*ARITHMETIC, "size", "size", "count", "sum", "min", "max"])
        if form == "size":
            collection = self.generate_operand(self.pick_collection_type("set", "seq"), scope, depth)
            return apply_function("size({})", len, collection)
        if form not in ARITHMETIC:
            return self.generate_aggregate(form, BOOL if form == "count" else type_, scope, depth)
        return apply_function(form, ARITHMETIC[form], *[self.generate_operand(type_, scope, depth) for _ in range(2)])

    def generate_collection(self, type_: Type, scope: Scope, depth: int) -> Code:
        form = self.rng.choice(["+", "+", "-", "*", "filter"] if type_.kind == "set" else ["+", "+", "take", "drop"])
        if form == "filter":
            binder, name, inner_scope = self.generate_binder(type_, scope, depth)
            test = self.generate_operand(BOOL, inner_scope, depth)
            return Code(
                f"({{{binder.text}: {test.text}}})",
                lambda environment: frozenset(inner[name] for inner in binder.run(environment) if test.run(inner)),
            )
        left = self.generate_operand(type_, scope, depth)
        if form in ("take", "drop"):
            return apply_function(
                form + "({}, {})",
                lambda values, count: values[: max(count, 0)] if form == "take" else values[max(count, 0) :],
                left,
                self.generate_operand(SIGNED, scope, depth),
            )
        combine = {"+": operator.or_ if type_.kind == "set" else operator.add, "-": operator.sub, "*": operator.and_}
        return apply_function(f"({{}} {form} {{}})", combine[form], left, self.generate_operand(type_, scope, depth))

    def generate_array_value(self, type_: Type, scope: Scope) -> Code:
        source = self.generate_access(self.variables, lambda part: are_compatible(part, type_), scope, 1)
        if source is not None and self.rng.random() < 0.5:
            return source.code
        element, rank = type_, 0
        while element.kind == "array":
            element, rank = element.children[0], rank + 1
        return apply_function(
            "{}",
            lambda value: (value, value) if rank == 1 else ((value, value),) * 2,
            self.generate_value(element, scope, 1),
        )

    def generate_assignment(self, scope: Scope) -> Code:
        access = self.generate_access(self.variables, lambda _: True, scope, 2)
        assert access is not None
        target: Target = access
        if target.type_.kind == "array":
            value = self.generate_array_value(target.type_, scope)
        else:
            # Aliasing needs a value that reads the target's variable.
            narrow_scope = {name: scope[name] for name in (target.variable, "v0", "v1")}
            value = self.generate_argument(target.type_, self.rng.choice([scope, narrow_scope]), self.rng.randint(1, 3))

        def run(environment: Environment) -> None:
            part = check_value(value.run(environment), target.type_)
            environment[target.variable] = replace_part(environment[target.variable], target.get_path(environment), part)

        return Code(f"{target.code.text} := {value.text}", run)

    def generate_actions(self, scope: Scope, depth: int) -> Code:
        """Its function updates the environment."""
        form = self.rng.choice(["assign", "assign", "sequence", "let", "if", "for", "call"]) if depth else "assign"
        if form == "assign":
            return self.generate_assignment(scope)
        if form == "sequence":
            return apply_function("{}, {}", lambda *_: None, *[self.generate_actions(scope, depth - 1) for _ in range(2)])
        if form == "if":
            condition = self.generate_operand(BOOL, scope, 2)
            left, right = (self.generate_actions(scope, depth - 1) for _ in range(2))
            text = f"if {condition.text} {{ {left.text} }} else {{ {right.text} }}"
            return Code(text, make_conditional(condition, left, right).run)
        name, type_ = next(self.names), self.pick_type()
        if form == "for":
            binder, name, inner_scope = self.generate_binder(self.pick_collection_type("set"), scope, 1)
        else:
            value = (self.generate_argument if form == "call" else self.generate_expression)(type_, scope, 2)
            binder = Code(value.text, lambda environment: [{name: value.run(environment)}])
            inner_scope = {**(self.variables if form == "call" else scope), name: type_}
        body = apply_function(
            "{}, {}", lambda *_: None, self.generate_assignment(inner_scope), self.generate_actions(inner_scope, depth - 1)
        )

        def run(environment: Environment) -> None:
            for inner in binder.run(environment):
                environment[name] = inner[name]
                body.run(environment)

        if form == "call":
            self.declarations.append(f"action run_{name}({name}: {type_.text}) {{ {body.text} }}\n")
        templates = {"for": "for {1} {{ {2} }}", "let": "let {0} = {1}, {2}", "call": "run_{0}({1})"}
        return Code(templates[form].format(name, binder.text, body.text), run)
