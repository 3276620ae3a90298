"""Models and layouts of any size. The text of each grows in proportion to its size, or not at all."""

import json


def generate_pipeline(stages: int) -> str:
    """Each stage passes on what it receives."""
    lines = ["message item(0..3), done;", f"channel link[0..{stages}];",
             "component Source { var n: 0..3 = 0; initial on; final off;",
             "  on -> on when n < 3 do link[0] ! item(n), n := n + 1;  on -> off do link[0] ! done; }"]
    lines += [f"component Stage{i} {{ initial idle; final idle, off;\n"
              f"  relay: idle -> idle do link[{i}] ? item(let n), link[{i + 1}] ! item(n);\n"
              f"  close: idle -> off do link[{i}] ? done, link[{i + 1}] ! done; }}" for i in range(stages)]
    lines += [f"property in_order: never link[{stages}] has item(1) item(0);",
              f"property never_ends: never Stage{stages - 1}@off;",
              f"property ends: eventually Stage{stages - 1}@off;"]
    return "\n".join(lines)


def generate_many_claims(count: int) -> str:
    """A short pipeline, of which every other claim is violated."""
    words = ["item(1) item(0)", "item(0) item(1)"]
    return "\n".join([generate_pipeline(3), *(f"property p{i}: never link[{i % 3}] has {words[i % 2]};" for i in range(count))])


def generate_counter(length: int) -> str:
    """Its only counterexample has about three times `length` moves."""
    return f"""message tick(bool), tock(bool);
channel down, up;
component Driver {{ var miles: 0..{length} = 0; initial go;
  go -> wait when miles < {length} do down ! tick(miles % 2 == 0);
  wait -> go do up ? tock(miles % 2 == 0), miles := miles + 1; }}
component Wheel {{ initial on; on -> on do down ? tick(let b), up ! tock(b); }}
property short: always Driver.miles < {length};"""


def generate_growing_queue(kind: str) -> str:
    """A random run sends more than it receives, so the channel grows with it."""
    return f"""message m(0..7);
channel c: {kind};
component Tap {{ initial on; on -> on for k in 0..7 do c ! m(k); }}
component Drain {{ initial on; on -> on do c ? m(0); }}"""


def generate_scm_chain(state_count: int) -> str:
    """A McScM automaton whose state number rises with a send and falls with a receive."""
    states = [f"state {i} : to {i + 1} : when true, 0 ! a ; to {max(i - 1, 0)} : when true, 0 ? a ;" for i in range(state_count)]
    return "\n".join(["scm ladder : nb_channels = 1 ; parameters : real a ;", "automaton climber : initial : 0",
                      *states, f"state {state_count} :"])


def generate_pnml_chain(transition_count: int) -> str:
    """A Petri net in PNML, in which one token fires every transition."""
    lines = ['<pnml><net id="line" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="page">',
             '<place id="p0"><initialMarking><text>1</text></initialMarking></place>']
    lines += [f'<place id="p{i + 1}"/><transition id="t{i}"/><arc id="a{i}" source="p{i}" target="t{i}"/>'
              f'<arc id="b{i}" source="t{i}" target="p{i + 1}"/>' for i in range(transition_count)]
    return "\n".join([*lines, "</page></net></pnml>"])


def generate_mesh(nodes: int) -> str:
    """A layout in which each node writes to two others, and one channel has two readers."""
    lines = [f"component N{i}; channel to{i};" for i in range(nodes)]
    lines += [f"to{i} -> N{i} -> to{(i + 1) % nodes}; N{i} -> to{(7 * i + 3) % nodes};" for i in range(nodes)]
    return "\n".join([*lines, f"to0 -> N{nodes // 2};"])


def generate_record_relay(stages: int) -> str:
    """Each stage keeps a log of records, the set of their terms and the latest one."""
    return f"""type Entry = {{term: 1..2, valid: bool}};
message append(Entry);
channel link[0..{stages}];
component Leader {{ initial on; on -> off for t in 1..2 do link[0] ! append(Entry{{term: t, valid: true}}); }}
component Follower[i in 0..{stages - 1}] {{
  var log: seq(2) of Entry = [];  var terms: set of 1..2 = {{}};  var latest: Entry? = none;
  initial on;
  on -> on when size(log) < 2
    do link[i] ? append(let e), log := log + [e], terms := terms + {{e.term}}, latest := e, link[i + 1] ! append(e); }}
property logged: always Follower[{stages - 1}].latest != none => Follower[{stages - 1}].latest.term in Follower[{stages - 1}].terms;"""


def generate_set_filler(element_count: int) -> str:
    """A set gains its elements in ascending order, and is then emptied."""
    return f"""component Filler {{ var seen: set of 1..{element_count} = {{}};  var next: 1..{element_count} = 1;  initial on;
  on -> on when next < {element_count} do seen := seen + {{next}}, next := next + 1;
  on -> on when next == {element_count} do seen := {{}}, next := 1; }}
property counted: always size(Filler.seen) == Filler.next - 1;"""


def generate_shift_register(length: int) -> str:
    """A sequence is filled with alternating bits, and then shifted."""
    return f"""component Register {{ var bits: seq({length}) of bool = [];  var bit: bool = false;  initial on;
  on -> on when size(bits) < {length} do bits := bits + [bit], bit := !bit;
  on -> on when size(bits) == {length} do bits := drop(bits, 1); }}
property alternates: always size(Register.bits) >= 2 => Register.bits[1] != Register.bits[2];"""


def generate_numbered_requests(value_count: int, field: str) -> str:
    """Stop-and-wait with a sequence number, which is a `scalar` field or the field of a `record`."""
    declared, sent, read = {"scalar": ("Seq", "n", "s"), "record": ("Header", "Header{number: n}", "s.number")}[field]
    header = "type Header = {number: Seq};" * (field == "record")
    return f"""type Seq = 0..{value_count - 1};  {header}
message request({declared}), reply({declared});
channel down, up: reliable(1);
component Client {{ var n: Seq = 0;  initial idle;
  idle -> wait do down ! request({sent});
  wait -> idle do up ? reply(let s), n := ({read} + 1) % {value_count}; }}
component Server {{ var last: Seq = 0;  initial on;  on -> on do down ? request(let s), last := {read}, up ! reply(s); }}
property in_step: always Client@idle && Client.n > 0 => Server.last == Client.n - 1;"""


def generate_imports(file_count: int) -> dict[str, str]:
    """`m.lcs` imports a file for each component, and each of those imports the same declarations."""
    parts = {f"part{i}.lcs": f'import "common.lcs";\ncomponent Part{i} {{ initial on; on -> off do bus ! ready; }}'
             for i in range(file_count)}
    return {**parts, "common.lcs": "message ready;\nchannel bus;", "m.lcs": "\n".join(f'import "{name}";' for name in parts)}


def generate_promela_statements(count: int) -> str:
    """One process with `count` selections in sequence, and another that receives what it sends."""
    selections = [f"  if :: x % 3 == {i % 3} -> c!x :: else -> x = (x + {i % 7}) % 16 fi;" for i in range(count)]
    return "\n".join(["chan c = [1] of { byte };", "active proctype Writer() { byte x;", *selections, "}",
                      "active proctype Reader() { byte y; end: do :: c?y -> assert(y < 16) od }"])


def generate_promela_ring(process_count: int) -> str:
    """`init` starts the processes of a token ring."""
    return f"""mtype = {{ token }};
chan link[{process_count}] = [1] of {{ mtype }};
byte holders;
proctype Node(chan input, output) {{ do :: input?token; holders++; assert(holders == 1); holders--; output!token od }}
init {{ byte i;
  atomic {{ for (i : 0 .. {process_count - 1}) {{ run Node(link[i], link[(i + 1) % {process_count}]) }} }};
  link[0]!token }}
ltl returns {{ [] <> (holders == 1) }}"""


def generate_ccs_cycle(definition_count: int) -> str:
    """A process of `definition_count` definitions, each of which takes a lock."""
    definitions = [f"P{i} = think . 'take . work . 'give . P{(i + 1) % definition_count};" for i in range(definition_count)]
    return "\n".join(["Lock = take . give . Lock;", *definitions, "system (P0 | Lock) \\ {take, give};",
                      "property finishes: think leadsto work assuming justness;"])


def generate_ccs_ring(process_count: int) -> str:
    """A token ring of processes."""
    definitions = [f"N{i} = t{i} . work . 't{(i + 1) % process_count} . N{i};" for i in range(1, process_count)]
    names = ", ".join(f"t{i}" for i in range(process_count))
    return "\n".join(["N0 = start . 't1 . t0 . N0;", *definitions,
                      f"system ({' | '.join(f'N{i}' for i in range(process_count))}) \\ {{{names}}};",
                      "property restarts: always eventually start assuming justness;"])


def generate_session(exchange_count: int) -> str:
    """Two dual session types, with `exchange_count` requests and replies in a loop."""
    client = " ".join(f"B!ask{i}; B?answer{i};" for i in range(exchange_count))
    server = " ".join(f"A?ask{i}; A!answer{i};" for i in range(exchange_count))
    return f"A: rec x . {{{client} x, B!stop; end}}\nB: rec x . {{{server} x, A?stop; end}}"


def generate_workflow(block_count: int) -> str:
    """A sound workflow net in PNML: a sequence of blocks, each with two concurrent branches and a rework loop."""
    lines = ['<pnml><net id="flow" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="page">',
             '<place id="p0"><initialMarking><text>1</text></initialMarking></place>']
    for i in range(block_count):
        lines += [f'<place id="{name}"/>' for name in (f"a{i}", f"b{i}", f"c{i}", f"d{i}", f"p{i + 1}")]
        for name, inputs, outputs in [("split", [f"p{i}"], [f"a{i}", f"b{i}"]), ("left", [f"a{i}"], [f"c{i}"]),
                                      ("right", [f"b{i}"], [f"d{i}"]), ("redo", [f"d{i}"], [f"b{i}"]),
                                      ("join", [f"c{i}", f"d{i}"], [f"p{i + 1}"])]:
            arcs = [*((place, f"{name}{i}") for place in inputs), *((f"{name}{i}", place) for place in outputs)]
            lines += [f'<transition id="{name}{i}"/>', *(f'<arc id="{s}-{t}" source="{s}" target="{t}"/>' for s, t in arcs)]
    final_marking = f'<finalmarkings><marking><place idref="p{block_count}"><text>1</text></place></marking></finalmarkings>'
    return "\n".join([*lines, f"</page>{final_marking}</net></pnml>"])


def generate_transfer(block_count: int) -> str:
    """A file transfer with retransmission over lossy channels of capacity 1, which the user may start again."""
    return f"""message block(bool), ack(bool);
channel down, up: lossy(1);
component Sender {{ var n: 0..{block_count} = 0;  initial idle;
  optional start: idle -> busy do n := 0;
  send: busy -> busy when n < {block_count} do down ! block(n % 2 == 0);
  next: busy -> busy when n < {block_count} do up ? ack(n % 2 == 0), n := n + 1;
  finish: busy -> idle when n == {block_count}; }}
component Receiver {{ initial on;  answer: on -> on do down ? block(let b), up ! ack(b); }}
property recovers: ctl AG EF Sender@idle;
property completes: ctl AG AF Sender@idle assuming strong rules, delivery;
property answered: always (Sender.finish => (!Sender.start since Receiver.answer) || once Sender.send);
property finishes: Sender@busy leadsto Sender@idle assuming strong rules, delivery;"""


def generate_random_walk(length: int) -> str:
    """A biased walk between two absorbing ends."""
    return f"""component Walker {{ var x: 0..{length} = 1;  initial on;
  on -> on when 0 < x && x < {length} do random r in 1..3 {{ if r == 1 {{ x := x - 1 }} else {{ x := x + 1 }} }}; }}
property arrives: probability(eventually Walker.x == {length}) >= 0.4;
property stops: terminates assuming random;"""


def generate_lemmas(count: int) -> str:
    """A chain of counters, each of which follows the one before, with a lemma for each."""
    followers = [f"component C{i} {{ initial on; on -> on when x[{i}] < x[{i - 1}] do x[{i}] := x[{i}] + 1; }}\n"
                 f"invariant follows{i}: x[{i}] <= x[{i - 1}];" for i in range(1, count + 1)]
    return "\n".join([f"var x[0..{count}]: 0..7 = 0;", "component C0 { initial on; on -> on when x[0] < 7 do x[0] := x[0] + 1; }",
                      *followers, f"property ordered: always x[{count}] <= x[0];"])


def generate_lock_clients(client_count: int, phase_count: int) -> str:
    """Symmetric clients of a lock, which they hold for `phase_count` control states."""
    phases = " ".join(f"held{i} -> held{i + 1};" for i in range(phase_count))
    return f"""const N = {client_count};
type Id = symmetric 1..N;
var owner: Id? = none;
component Client[i in Id] {{ initial idle;
  idle -> waiting;  waiting -> held0 when owner == none do owner := i;  {phases}
  held{phase_count} -> idle do owner := none; }}
property exclusive: never exists i in Id, j in Id: i != j && Client[i]@held0 && Client[j]@held{phase_count};
property freed: owner != none leadsto owner == none assuming weak components;
property released: forall i in Id: (Client[i]@held0 leadsto Client[i]@idle) assuming weak components;"""


def generate_job_results(job_count: int) -> str:
    """What the jobs of `--list-jobs --split 4` print, if the last shard of each question decides it."""
    return "\n".join(json.dumps({
        "model": "m.lcs", "defines": {"N": i // 4}, "property": "safe", "verdict": "holds" if i % 4 == 3 else "unknown", "seconds": 1.5,
        "job": {"list": "0123abcd", "index": i + 1, "count": job_count, "shard": i % 4 + 1, "shards": 4}}) for i in range(job_count))


def generate_stepping_script(iteration_count: int) -> dict[str, str]:
    """The script `m.higman`, which takes the moves of a counter by label and tests its value in each iteration."""
    return {"m.lcs": f"component Counter {{ var n: 0..{iteration_count} = 0; initial on; tick: on -> on do n := n + 1; }}",
            "m.higman": f"load m.lcs\nfor i in 1..{iteration_count}\n  step tick\n  print Counter.n\n  expect value $i\nend"}
