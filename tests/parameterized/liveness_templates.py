"""Seeded random templates of clients and a server, with termination and liveness claims."""

import random

CHANNEL_KINDS = ("lossy", "lossy", "reliable(1)", "reliable(1)", "reliable(2)", "lossy(1)", "lossy unordered",
                 "lossy duplicating", "reliable(N)", "sync")
ASSUMPTIONS = ("weak components", "strong components", "weak rules", "strong rules", "strong events", "weak events",
               "strong rules, delivery", "weak rules, delivery", "strong channels", "weak channels, weak components",
               "strong Client[1], weak Server", "strong Server.serve, weak Client", "strong rules, delivery(reply)")
CLIENT_GUARDS = ("!lock", "lock", "flag[i]", "!flag[i]", "holder == i", "holder != i", "holder == none", "i == 1",
                 "i != N", "i < 3", "forall j in Id: !flag[j]", "exists j in Id: j != i && flag[j]", "count < N",
                 "count > 0", "count >= 3", "flag[i % N + 1]", "forall j in Id: j >= i || flag[j]", "N > 3")
SERVER_GUARDS = ("!lock", "lock", "flag[i]", "!flag[i]", "holder == none", "holder == i", "forall j in Id: flag[j]",
                 "exists j in Id: exists k in Id: j != k && flag[j] && flag[k]", "count == N", "count >= 3", "last != i")
COMMON_ACTIONS = ("lock := true", "lock := false", "lock := !lock", "flag[i] := true", "flag[i] := false", "holder := i",
                  "holder := none", "count := count + 1", "count := count - 1", "count := 0", "flag := false",
                  "for j in Id when j != i { flag[j] := false }", "for j in Id when flag[j] { lock := true }",
                  "flag[i % N + 1] := true", "if holder != none { flag[holder] := false }")
CLIENT_TRANSFERS = ("request[i] ! ping", "request[i] ! pong", "reply[i] ? ping", "reply[i] ? pong", "inbox ! from(i)",
                    "inbox ! ping", "inbox ? ping", "request[min(i, 2)] ! ping", "request[i + 1] ! ping^0")
SERVER_TRANSFERS = ("request[i] ? ping", "request[i] ? pong", "reply[i] ! ping", "reply[i] ! pong", "inbox ? from(i)",
                    "reply[last] ! ping", "inbox ? ping", "inbox ? from(let sender), last := sender")
# These differ only in members with three or four distinct indices.
DISTINCT_INDICES = ("j != k", "j != k && j != i && k != i", "j != k && flag[j] && !flag[k]", "j != k && j != 1 && k != N && j != i")
LOOP_BODIES = ("lock := true", "lock := false", "flag[j] := true", "flag[k] := flag[j]", "assert lock", "holder := j",
               "count := count + 1", "link[j][k] := !link[k][j]", "release(j)", "reply[j] ! pong", "empty(request[k])")
# The last two can fault, but only in members with four indices.
FAULTY_CONDITIONS = ("(holder != none && flag[holder])", "(holder != none => !Client[holder]@s1)", "(N < 4 || !flag[holder])",
                     "(N < 4 || N / (N - count) > 0)")
INITIAL_CONTENTS = ("", "", "", " = ping", " = pong")
BUFFERED_SERVER_ACTIONS = ("for j in Id { reply[j] ! ping }", "empty(request[i])", "empty(inbox)")


def generate_nested_action(generator: random.Random) -> str:
    condition, body = generator.choice(DISTINCT_INDICES), generator.choice(LOOP_BODIES)
    return generator.choice((
        f"for j in Id {{ for k in Id when {condition} {{ {body} }} }}",
        f"for j in Id {{ for k in Id {{ for m in Id when {condition} && m != j && m != k {{ {body} }} }} }}",
        f"for j in Id when exists k in Id: {condition} {{ {generator.choice(LOOP_BODIES[:3])} }}",
        f"lock := {generator.choice(('exists', 'forall'))} j in Id, "
        f"k in {generator.choice(('j + 1..N', '1..j - 1', '{j, i}'))}: {condition}",
        f"holder := {generator.choice(('min', 'max'))} j in Id, k in {{m in Id: m != j && flag[m]}}: {generator.choice('jk')}",
        f"lock := {generator.choice(('exists', 'forall'))} j in Id: {generator.choice(('exists', 'forall'))} k in Id: {condition}",
    ))


def generate_actions(generator: random.Random, transfers: tuple[str, ...], others: tuple[str, ...],
                     sync_channels: list[str]) -> str:
    def is_sync(action: str) -> bool:
        return any(channel in action for channel in sync_channels)

    actions = generator.sample(transfers, generator.choice((0, 0, 1, 1, 2)))
    actions[1:] = [action for action in actions[1:] if not is_sync(action)]
    actions += [action for action in generator.sample(others, generator.choice((0, 0, 1, 1, 2))) if not is_sync(action)]
    return " do " + ", ".join(actions) if actions else ""


def generate_rules(generator: random.Random, is_server: bool, sync_channels: list[str]) -> str:
    state_count = generator.choice((1, 2) if is_server else (2, 3))
    edges = [(state, state + 1) for state in range(state_count - 1)]
    edges += [(generator.randrange(state_count), generator.randrange(state_count)) for _ in range(generator.choice((1, 2, 3)))]
    lines = []
    for number, (source, target) in enumerate(edges):
        guards = SERVER_GUARDS if is_server else CLIENT_GUARDS
        guard = f" when {generator.choice(guards)}" if generator.random() < 0.4 else ""
        others = COMMON_ACTIONS + (("last := i", *BUFFERED_SERVER_ACTIONS) if is_server else ())
        others += tuple(generate_nested_action(generator) for _ in range(4))
        actions = generate_actions(generator, SERVER_TRANSFERS if is_server else CLIENT_TRANSFERS, others, sync_channels)
        label = "serve: " if is_server and number < 2 else ""
        lines.append(f"  {label}s{source} -> s{target}{' for i in Id' if is_server else ''}{guard}{actions};")
    return "\n".join(lines)


def generate_claim(generator: random.Random) -> str:
    def generate_condition(index: str) -> str:
        return generator.choice((f"Client[{index}]@s0", f"Client[{index}]@s1", f"!Client[{index}]@s0", f"!Client[{index}]@s1",
                                 f"flag[{index}]", f"!flag[{index}]", "!lock", "Server@s0", f"holder != {index}",
                                 "(forall j in Id: !Client[j]@s0)", "(exists j in Id: !Client[j]@s0)", *FAULTY_CONDITIONS))

    def generate_event(index: str) -> str:
        return generator.choice((f"moves(Client[{index}])", f"!moves(Client[{index}])", "Server.serve", "moves(Client)",
                                 f"sent(request[{index}])", f"received(reply[{index}], ping)", f"sent(reply[{index}], ping)",
                                 f"!sent(reply[{index}])", f"received(inbox, from({index}))", "!sent(inbox)"))

    return generator.choice((
        "terminates",
        f"{generate_event('N')} leadsto {generate_condition('N')}",
        f"forall i in Id: ({generate_event('i')} leadsto {generate_event('i')})",
        f"{generate_condition('1')} leadsto {generate_event('N')}",
        f"eventually {generate_condition('1')}",
        f"Client[1]@s{generator.randrange(2)} leadsto {generate_condition('1')}",
        f"forall i in Id: ({generate_condition('i')} leadsto {generate_condition('i')})",
        f"forall i in Id: (always eventually {generate_condition('i')})",
        f"holder != none leadsto (N < 4 || {generator.choice(('', '!'))}flag[holder] || {generate_condition('holder')})",
        f"eventually always {generate_condition('N')}",
    ))


def generate_liveness_template(seed: int, claim_count: int) -> str:
    """Returns a model whose properties are claim_0 to claim_{claim_count - 1}."""
    generator = random.Random(seed)
    kinds = {name: generator.choice(CHANNEL_KINDS) for name in ("request", "reply", "inbox")}
    kinds = {name: kind if kind == "sync" else kind + generator.choice(INITIAL_CONTENTS) for name, kind in kinds.items()}
    sync_channels = [name for name, kind in kinds.items() if kind == "sync"]
    assumptions = [text for text in ASSUMPTIONS if "(reply)" not in text or kinds["reply"].startswith("lossy")]
    claims = ["terminates"] + [f"{generate_claim(generator)} assuming {generator.choice(assumptions)}" for _ in range(1, claim_count)]
    properties = "\n".join(f"property claim_{number}: {claim};" for number, claim in enumerate(claims))
    return f"""const N = 2;
type Id = 1..N;
message ping, pong, from(Id);
channel request[Id]: {kinds["request"]};
channel reply[Id]: {kinds["reply"]};
channel inbox: {kinds["inbox"]};
var lock: bool = false;
var flag[Id]: bool = {generator.choice(("false", "false", "false", "any"))};
var link[Id][Id]: bool = false;
var holder: Id? = none;
var count: 0..N = 0;
action release(owner: Id) {{ if holder == owner {{ holder := none }} }}
component Client[i in Id] {{
  initial s0;
{generate_rules(generator, False, sync_channels)}
}}
component Server {{
  var last: Id = 1;
  initial s0;
{generate_rules(generator, True, sync_channels)}
}}
{properties}
"""
