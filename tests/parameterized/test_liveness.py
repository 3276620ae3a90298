"""Termination and liveness for every N: proofs, their certificates, and mutants that must reject them."""

import json
import unittest

from cli import EXAMPLES, HOLDS, VIOLATED, HigmanTest

HEADER = "const N = 2;\ntype Id = 1..N;\n"

SEMAPHORE = HEADER + """
var lock: bool = false;
component Process[i in Id] {
  initial idle;
  idle -> waiting;
  waiting -> critical when !lock do lock := true;
  critical -> idle do lock := false;
}
property claim: forall i in Id: (Process[i]@waiting leadsto Process[i]@critical) assuming strong rules;
"""

FIFO_SERVER = HEADER + """
message request(Id), answer;
channel inbox: reliable;
channel reply[Id]: reliable;
component Client[i in Id] {
  initial idle;
  idle -> waiting do inbox ! request(i);
  waiting -> idle do reply[i] ? answer;
}
component Server {
  initial run;
  run -> run do inbox ? request(let client), reply[client] ! answer;
}
property claim: forall i in Id: (Client[i]@waiting leadsto Client[i]@idle) assuming weak components;
"""

BARRIER = HEADER + """
message arrive, release;
channel up[Id]: sync;
channel down[Id]: reliable(1);
component Worker[i in Id] {
  initial working;
  working -> waiting do up[i] ! arrive;
  waiting -> working do down[i] ? release;
}
component Barrier {
  var arrived[Id]: bool = false;
  initial run;
  run -> run for i in Id do up[i] ? arrive, arrived[i] := true;
  run -> run when forall i in Id: arrived[i] do arrived := false, for i in Id { down[i] ! release };
}
property claim: forall i in Id: (Worker[i]@waiting leadsto Worker[i]@working) assuming weak rules;
"""

# Each job that a worker takes produces two results, so the ranking weighs jobs, results and busy workers.
PIPELINE = HEADER + """
message job, result;
channel jobs = job^N;
channel results;
var credits: 0..N = N;
component Worker[i in Id] {
  initial idle;
  idle -> busy do jobs ? job;
  busy -> idle do results ! result result;
  idle -> idle when credits > 0 do results ? result, credits := credits - 1, jobs ! job;
}
property claim: terminates;
"""

# The innermost action runs only with three distinct indices. It enables a loop, or blocks the step.
NESTED_LOOPS = HEADER + """
message token;
channel queue: reliable = token;
var is_looping: bool = false;
component Process {
  initial start;
  start -> done do for i in Id { for j in Id { for k in Id { if i != j && j != k && i != k { ACTION } } } };
  done -> done when is_looping;
}
component Idle[i in Id] { initial idle; }
property claim: CLAIM;
"""

# Stage 0 sends no message, so its index -1 raises no fault.
EMPTY_WORD = HEADER + """
message token;
channel queue[0..1];
component Stage[k in 0..1] {
  initial run;
  run -> run when N > 3 && k == 0 do queue[k - 1] ! token^k;
}
property claim: terminates;
"""

# The loop needs LIMIT clients.
THRESHOLD = HEADER + """
const LIMIT = 9;
var count: 0..LIMIT = 0;
component Client[i in Id] {
  initial outside;
  outside -> inside when count < LIMIT do count := count + 1;
  inside -> inside when count == LIMIT;
}
property claim: terminates;
"""


def read_example(name: str) -> str:
    return (EXAMPLES / name).read_text(encoding="utf-8")


class LivenessTest(HigmanTest):
    def assert_proved(self, text: str, name: str, *mutations: tuple[str, str], first: int = 2) -> None:
        """Each mutation replaces a part of `text` so that some member violates the property `name`."""
        define = ("-D", f"N={first}..")
        self.write("model.lcs", text)
        self.run_higman("check", "model.lcs", "-p", name, *define, "--certificate", "proof.json", status=HOLDS)
        self.assertEqual(json.loads(self.read("proof.json"))["results"][0]["proof"]["kind"], "views")
        self.run_higman("certify", "model.lcs", "proof.json", *define, status=HOLDS)
        for original, replacement in mutations:
            with self.subTest(replacement=replacement):
                self.assertIn(original, text)
                self.write("model.lcs", text.replace(original, replacement))
                self.assertIn("the abstraction has", self.run_higman("certify", "model.lcs", "proof.json", *define, status=VIOLATED).out)
                self.assertEqual(self.get_verdicts("model.lcs", "-p", name, *define)[name], "violated")

    def test_two_phase_commit(self) -> None:
        self.assert_proved(read_example("two_phase_commit.lcs"), "stops_if_delivered",
                           ("weak rules, delivery", "weak rules"),
                           ("committed -> committed do order[i] ? commit, reply[i] ! done", "committed -> committed do order[i] ? commit"))

    def test_work_queue(self) -> None:
        self.assert_proved(read_example("work_queue.lcs"), "stops_strong",
                           ("assuming strong components", "assuming weak components"), first=1)

    def test_client_server(self) -> None:
        self.assert_proved(read_example("fairness/client_server.lcs"), "served_strong",
                           ("assuming strong rules", "assuming weak rules"),
                           ("do tell[client] ! answer", "when client < 5 do tell[client] ! answer"))

    def test_lock_server(self) -> None:
        self.assert_proved(read_example("lock_server.lcs").replace(" expect holds", ""), "served",
                           ("weak components, delivery", "weak components"))

    def test_spin_lock(self) -> None:
        text = read_example("many_workers.lcs").replace(" expect holds", "").replace("JOBS = 100", "JOBS = 3")
        self.assert_proved(text, "stops_if_scheduled", ("locked := false;", "locked := i == 3;"))

    def test_semaphore(self) -> None:
        self.assert_proved(SEMAPHORE, "claim", ("strong rules", "weak rules"), ("do lock := false", "do lock := i == 4"))

    def test_fifo_server(self) -> None:
        self.assert_proved(FIFO_SERVER, "claim", ("inbox: reliable", "inbox: lossy"),
                           ("request(let client),", "request(let client) when client != 3,"))

    def test_events_of_the_last_index(self) -> None:
        text = FIFO_SERVER + "property events: sent(inbox, request(N)) leadsto received(reply[N]) assuming weak components;\n"
        self.assert_proved(text, "events", ("leadsto received(reply[N])", "leadsto received(reply[1]) && Client[N]@idle"),
                           ("do reply[i] ? answer", "when i < 4 do reply[i] ? answer"))

    def test_barrier(self) -> None:
        self.assert_proved(BARRIER, "claim", ("{ down[i] ! release }", "when i != N { down[i] ! release }"))

    def test_ranking_of_counts(self) -> None:
        self.assert_proved(PIPELINE, "claim", ("credits := credits - 1", "if i != 6 { credits := credits - 1 }"))

    def test_claim_that_first_fails_at_a_large_value(self) -> None:
        self.write("model.lcs", THRESHOLD)
        result = self.run_higman("check", "model.lcs", "-D", "N=2..", "--json", status=VIOLATED).json()["results"][0]
        self.assertEqual(result["defines"], {"N": 9})

    def test_open_initial_marking_is_not_read_as_empty(self) -> None:
        self.write("model.lcs", HEADER + "message token;\nchannel pool: reliable = token*;\n"
                   "component Net { initial run; run -> run do pool ? token, pool ! token; }\nproperty claim: terminates;\n")
        self.run_higman("check", "model.lcs", "-D", "N=2..", status=VIOLATED)

    def test_empty_word_does_not_evaluate_its_channel_index(self) -> None:
        self.write("model.lcs", EMPTY_WORD)
        outcome = self.run_higman("check", "model.lcs", "-D", "N=2..", "--json", "--tune", "family_search_delay_ms=60000")
        result = outcome.json()["results"][0]
        self.assertEqual((result["verdict"], result.get("defines")), ("violated", {"N": 4}))

    def test_nested_loops_see_as_many_indices_as_they_bind(self) -> None:
        proof = {"kind": "views", "count_limit": 1, "writer": 0, "rankings": ""}
        self.write("proof.json", json.dumps({"format": "higman-certificate", "version": 1, "results": [
            {"property": "claim", "claim": "claim", "verdict": "holds", "proof": proof}]}))
        for action, claim in (("is_looping := true", "terminates"), ("empty(queue)", "eventually Process@done")):
            with self.subTest(action):
                self.write("model.lcs", NESTED_LOOPS.replace("ACTION", action).replace("CLAIM", claim))
                outcome = self.run_higman("certify", "model.lcs", "proof.json", "-D", "N=2..", status=VIOLATED)
                self.assertIn("rejected: the abstraction has a", outcome.out)

    def test_certificate_without_its_ranking_is_rejected(self) -> None:
        self.assert_proved(read_example("work_queue.lcs"), "stops_strong", first=1)
        certificate = json.loads(self.read("proof.json"))
        certificate["results"][0]["proof"]["rankings"] = ""
        self.write("proof.json", json.dumps(certificate))
        self.run_higman("certify", "model.lcs", "proof.json", "-D", "N=1..", status=VIOLATED)

    def test_unsupported_claim_is_unknown_with_the_reason(self) -> None:
        self.write("model.lcs", SEMAPHORE)
        outcome = self.run_higman("check", "model.lcs", "-D", "N=2..", "--json", "--tune", "family_max_values=1",
                                  "-q", "always (Process[1]@idle => nexttime !Process[1]@critical)")
        result = outcome.json()["results"][0]
        self.assertEqual(result["verdict"], "unknown")
        self.assertIn("cannot express a temporal formula", result["reason"])


if __name__ == "__main__":
    unittest.main()
