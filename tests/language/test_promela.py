"""The Promela reader: its runs, its options, and what only Higman asks."""

import unittest

from cli import EXAMPLES, VIOLATED, HigmanTest


class Promela(HigmanTest):
    def test_a_sliding_window_is_proved_for_every_capacity(self) -> None:
        model = [str(EXAMPLES / "promela" / "sliding_window.pml"), "--lossy", "--unbounded"]
        self.assertEqual(self.get_verdicts(*model, "-p", "assertions", "--certificate", "proof.json"), {"assertions": "holds"})
        self.run_higman("certify", *model, "proof.json", status=0)
        self.assertEqual(self.get_verdicts(*model, "-p", "assertions", "-D", "MODULUS=2"), {"assertions": "violated"})

    def test_a_run_shows_statements_and_output(self) -> None:
        model = self.write("hello.pml", 'byte x;\nactive proctype P() {\n  x = 7; printf("x is %d\\n", x);\n  assert(x == 0)\n}\n')
        output = self.run_higman("check", model, "-p", "assertions", status=VIOLATED).out
        for expected in "hello.pml:3", "x = 7", "x is 7":
            self.assertIn(expected, output)

    def test_queries_take_promela_names_and_fairness(self) -> None:
        model = self.write("two.pml", "bool done; bit b; active proctype P() { do :: b = !b od } active proctype Q() { done = true }")
        claims = {"eventually done": "violated", "eventually done assuming weak components": "holds"}
        self.assertEqual(self.get_verdicts(model, *(f"--query={claim}" for claim in claims)), claims)

    def test_weak_fairness_ignores_the_states_inside_atomic(self) -> None:
        other = "bool done; bit n; chan r = [0] of { bit }; active proctype Q() { done = true } active proctype R() { do :: r ? _ od }"
        for body, expected in ("do :: atomic { n = !n; r ! 1 } od", "holds"), ("atomic { do :: n = !n od }", "violated"):
            model = self.write("m.pml", f"{other} active proctype P() {{ {body} }}")
            claims = {f"eventually done assuming {name}": expected for name in ("weak components", "justness", "strong rules")}
            self.assertEqual(self.get_verdicts(model, *(f"--query={claim}" for claim in claims)), claims)

    def test_a_deadlock_at_an_accept_label_is_an_acceptance_cycle(self) -> None:
        for body, expected in ("accept: x == 1", "violated"), ("accept: x == 0; x == 1", "holds"):
            model = self.write("m.pml", f"byte x; init {{ {body} }}")
            self.assertEqual(self.get_verdicts(model, "-p", "acceptance"), {"acceptance": expected})

    def test_a_process_can_deadlock_only_once_it_is_started(self) -> None:
        for body, expected in [("run P()", "violated"), ("end: x == 1; run P()", "holds"), ("x == 1; run P()", "violated"),
                               ("if :: x == 1 -> run P() :: else fi", "holds"), ("if :: run P() :: skip fi", "violated"),
                               ("run Q()", "holds"), ("x = 2; run Q()", "violated"), ("if :: x == 1 -> run R() :: else fi", "holds"),
                               ("run R()", "violated"), ("do :: x < 3 -> x++ :: break od; if :: x == 4 -> run P() :: else fi", "holds")]:
            model = self.write("m.pml", "byte x; proctype P() { x == 9 } proctype Q() { end: x == 2; run P() } proctype R() { run P() }"
                                        f" init {{ {body} }}")
            self.assertEqual(self.get_verdicts(model, "-p", "deadlock_free"), {"deadlock_free": expected}, body)

    def test_blocked_processes_add_no_states_by_starting(self) -> None:
        model = self.write("m.pml", "byte turn; proctype P(byte i) { do :: turn == i -> turn = (i + 1) % 30 od }"
                                    " init { byte i; atomic { for (i : 0 .. 29) { run P(i) } } }")
        self.assertEqual(self.get_verdicts(model, "-p", "deadlock_free", "--engine", "explore"), {"deadlock_free": "holds"})

    def test_a_loop_that_starts_many_processes_passes_each_its_arguments(self) -> None:
        for prefix in "", "sum = 0;", "if :: sum = 0 :: i = 0 fi;":
            model = self.write("m.pml", "short sum; byte turn; proctype P(byte i) { atomic { turn == i -> sum = sum + i; turn++ } }"
                                        f" init {{ byte i; {prefix} atomic {{ for (i : 0 .. 179) {{ run P(i) }} }}; turn == 180 }}")
            claims = {"always (turn == 180 => sum == 16110)": "holds", "reachable turn == 180": "holds"}
            self.assertEqual(self.get_verdicts(model, "--engine=explore", *(f"--query={claim}" for claim in claims)), claims)

    def test_a_task_is_named_by_its_pid(self) -> None:
        model = self.write("m.pml", "bool done[2]; active [2] proctype P() { do :: done[_pid] = true od }")
        claims = {"eventually done[1] assuming weak P[0]": "violated", "eventually done[1] assuming weak P[1]": "holds",
                  "moves(P[1]) leadsto done[1]": "holds"}
        self.assertEqual(self.get_verdicts(model, *(f"--query={claim}" for claim in claims)), claims)

    def test_a_no_break_space_is_a_space(self) -> None:
        self.run_higman("check", self.write("m.pml", "#define\u00a0N\u00a01\ninit {\u00a0assert(N == 1) }"), status=0)

    def test_the_run_of_a_never_claim_opens(self) -> None:
        self.write("m.pml", "byte x; init { x = 1 } never { do :: x == 0 :: x == 1 -> break od }")
        result = self.run_higman("run", "-", stdin="load m.pml\ncheck -p never\nsave run.json\nopen run.json\n")
        self.assertEqual(result.err, "")

    def test_a_false_assertion_does_not_affect_other_properties(self) -> None:
        model = self.write("m.pml", "byte x; active proctype P() { assert(x == 1); x = 1 } ltl done { <> (x == 1) }")
        self.assertEqual(self.get_verdicts(model, "-p", "done", "--certificate", "proof.json"), {"done": "holds"})
        self.run_higman("certify", model, "proof.json", status=0)
        self.assertEqual(self.get_verdicts(model), {"assertions": "violated", "deadlock_free": "holds", "done": "holds"})

    def test_a_proof_is_reported_with_an_index_out_of_bounds(self) -> None:
        model = self.write("m.pml", "byte x, a[2]; active proctype P() { assert(x == 0); x = 2; a[x] = 1 } ltl p { [] (a[0] == 0) }")
        self.assertEqual(self.get_verdicts(model, "-p", "p"), {"p": "holds", "in_range": "violated"})

    def test_conditions_bound_a_counter(self) -> None:
        model = self.write("m.pml", """byte a[4]; chan c = [1] of { int };
            active proctype P() { int i; end: do :: for (i : 0 .. 3) { a[i] = 1; c ! i } od }
            active proctype Q() { int i; end: do :: c ? i od }""")
        result = self.run_higman("check", model, "--unbounded", "-p", "assertions", status=0)
        self.assertIn("the types rule out every fault", result.out)

    def test_merged_statements_hide_only_what_the_claim_does_not_read(self) -> None:
        model = self.write("m.pml", """byte x; chan r = [0] of { byte };
            active proctype P() { byte k; do :: r ? k; k++; k = 0; x = (x + 1) % 3; k = 7; k = 1; assert(k == 2) od }
            active proctype Q() { do :: r ! x od }""")
        options = ["--engine=reduce", "--disable-reduction=dead-values", "--disable-reduction=cone"]
        claims = {"always x < 3": "holds", "always x < 2": "violated", "eventually always x == 0": "violated",
                  "in_range": "violated", "always P.k != 7": "unknown"}
        self.assertEqual(self.get_verdicts(model, *options, *(f"--query={claim}" for claim in claims)), claims)

    def test_probability_and_recurrent_skip_the_states_inside_atomic(self) -> None:
        model = self.write("m.pml", """byte x; bit y;
            active proctype P() { do :: atomic { do :: x < 3 -> x++ :: x < 3 -> x = 3 :: else -> break od; x = 0 } :: y = 1 od }
            active proctype Q() { atomic { y == 1; do :: x < 200 -> x++ :: else -> break od; x = 0 } }""")
        claims = {"probability(always x != 5) >= 1": "holds", "probability(eventually x == 5) <= 0": "holds",
                  "probability(x == 0 until x == 5) <= 0": "holds", "probability(eventually y == 1) <= 0.5": "violated",
                  "eventually y == 1 assuming recurrent(x == 5)": "violated"}
        self.assertEqual(self.get_verdicts(model, *(f"--query={claim}" for claim in claims)), claims)

    def test_the_process_count_includes_a_claim(self) -> None:
        model = self.write("m.pml", "bool done; init { _nr_pr == 1; done = true } ltl p { <> done }\n"
                                    "never { do :: !done :: done -> break od }")
        self.assertEqual(self.get_verdicts(model, "--certificate", "proof.json"),
                         {"assertions": "holds", "deadlock_free": "holds", "p": "violated", "never": "holds"})
        self.run_higman("certify", model, "proof.json", status=0)

    def test_an_escape_of_one_option_has_priority_over_all(self) -> None:
        model = self.write("m.pml", "byte x; init { if :: x = 1 :: { x = 2 } unless { x == 0 -> x = 3 } fi; assert(x == 3) }")
        self.assertEqual(self.get_verdicts(model, "-p", "assertions"), {"assertions": "holds"})

    def assert_verdicts(self, name: str, declarations: str, cases: list[tuple[str, str]], *options: str) -> None:
        for text, expected in cases:
            with self.subTest(text, options=options):
                model = self.write("m.pml", f"{declarations} {text}")
                self.assertEqual(self.get_verdicts(model, "-p", name, *options), {name: expected})

    def assert_assertion_verdicts(self, declarations: str, cases: list[tuple[str, str]], *options: str) -> None:
        self.assert_verdicts("assertions", declarations, cases, *options)

    def test_a_condition_that_is_never_true_can_fault(self) -> None:
        cases = [(f"init {{ if :: {condition} :: true fi }}", expected)
                 for condition, expected in [("a[i] == 1 && zero", "violated"), ("1 / zero && zero", "violated"),
                                             ("a[i] > 255", "violated"), ("len(unset) > 0 && zero", "violated"),
                                             ("zero && a[i] == 1", "holds")]]
        cases.append(("active proctype P() provided (a[i] == 0) { false }", "violated"))
        for options in "", "--unbounded":
            self.assert_assertion_verdicts("byte a[2], i = 5, zero; chan unset;", cases, *options.split())

    def test_a_message_is_evaluated_only_if_the_channel_is_ready(self) -> None:
        self.assert_assertion_verdicts("byte a[2], i; chan c = [1] of { byte }; chan r = [0] of { byte };", [
            ("init { c ! 0; i = 5; c ! a[i] }", "holds"), ("init { i = 5; c ! a[i] }", "violated"),
            ("init { c ! 0; c ? _; i = 5; c ? eval(a[i]) }", "holds"), ("init { c ! 0; i = 5; c ? eval(a[i]) }", "violated"),
            ("init { i = 5; r ! a[i] }", "violated"), ("init { a[0] = 1; i = a[0]; r ! a[i] }", "holds")])

    def test_a_condition_after_a_receive_faults_only_with_a_message(self) -> None:
        declarations = "byte a[2], i = 5, j; chan c = [1] of { byte }; chan r[2] = [0] of { byte };"
        cases = [(template.format(prefix), expected)
                 for template in ["init {{ c ! 0; {} c ? eval(a[i]) }}", "init {{ c ! 0; {} atomic {{ c ? _; a[i] == 0 }} }}",
                                  "active proctype S() {{ r[0] ! 1 }} init {{ {} atomic {{ r[0] ? _; a[i] == 0 }} }}",
                                  "active proctype S() {{ r[j] ! 1; j = 1; r[j] ! 1 }} init {{ {} r[0] ? eval(a[i]) }}"]
                 for prefix, expected in [("if :: c ? _ :: r[0] ? _ fi;", "holds"), ("", "violated")]]
        for options in "", "--unbounded", "--lossy", "--lossy --unbounded":
            self.assert_assertion_verdicts(declarations, cases, *options.split())

    def test_a_condition_after_a_send_faults_only_with_free_capacity(self) -> None:
        self.assert_assertion_verdicts("byte a[2], i = 5; chan c = [1] of { byte };", [
            ("init { c ! 0; atomic { c ! 0; a[i] == 0 } }", "holds"), ("init { atomic { c ! 0; a[i] == 0 } }", "violated")])

    def test_a_condition_that_needs_an_empty_channel_faults_only_then(self) -> None:
        statements = ["empty(c) && a[i] == 0", "{ a[i] == 0 } unless { c ? _ }", "if :: timeout && a[i] == 0 :: c ? _ fi",
                      "{ r ! a[i] } unless { c ? _ }"]
        self.assert_assertion_verdicts("byte a[2], i = 5; chan c = [1] of { byte }; chan r = [0] of { byte };", [
            (f"init {{ {prefix} {statement} }}", expected)
            for statement in statements for prefix, expected in [("c ! 0;", "holds"), ("", "violated")]], "--unbounded")

    def test_a_random_receive_evaluates_its_whole_pattern(self) -> None:
        self.assert_assertion_verdicts("byte a[2], i = 5; chan c = [2] of { byte, byte };", [
            ("init { c ?? [1, eval(a[i])] }", "violated"), ("init { c ?? 1, eval(a[i]) }", "holds"),
            ("init { c ! 0, 0; c ?? 1, eval(a[i]) }", "violated")])

    def test_a_receive_must_have_every_field(self) -> None:
        self.assert_assertion_verdicts("byte x; chan c = [1] of { byte, byte }; chan r = [0] of { byte, byte };", [
            ("init { c ! 1, 2; c ? x }", "violated"), ("init { c ! 1, 2; c ? 2 }", "holds"), ("init { c ! 1, 2; c ? <x> }", "holds"),
            ("init { c ! 1, 2; c ? [1]; c ? 1 }", "violated"), ("active proctype S() { r ! 1, 2 } init { r ? x }", "violated")])

    def test_temporal_prefixes_bind_tighter_than_until(self) -> None:
        self.assert_verdicts("p", "byte x; init { x = 1; x = 2 }", [
            ("ltl p { [] (x == 0) U (x == 1) }", "violated"), ("ltl p { [] (x == 0) U (x > 0) }", "violated"),
            ("ltl p { [] ((x == 0) U (x > 0)) }", "holds"), ("ltl p { <> (x == 1) V (x == 0) }", "holds"),
            ("ltl p { <> x == 2 && x == 0 }", "holds")])

    def test_an_end_label_ends_a_claim(self) -> None:
        self.assert_verdicts("never", "byte x; init { x = 1 }", [
            ("never { x == 0; end: x == 5 }", "violated"), ("never { x == 5; end: x == 5 }", "holds")])

    def test_some_jumps_are_steps(self) -> None:
        self.assert_assertion_verdicts("byte x; inline leave() { goto done }", [
            (f"init {{ {main} unless {{ x == 1 -> assert(false) }}; done: skip }}", expected)
            for main, expected in [("{ x = 1; goto done }", "holds"), ("{ x = 1; leave() }", "violated"), ("x = 1; { goto done }", "holds"),
                                   ("{ x = 1; { goto done } }", "violated"), ("atomic { x = 1; goto done }", "violated"),
                                   ("atomic { do :: x = 1; break od }", "violated")]])

    def test_a_provided_clause_can_prevent_the_exit_from_atomic(self) -> None:
        self.assert_verdicts("deadlock_free", "byte x; active proctype P() provided (x == 0)", [
            ("{ atomic { x = 1 } }", "holds"), ("{ if :: x = 1 fi }", "holds"), ("{ d_step { if :: x = 1 fi } }", "holds"),
            ("{ atomic { if :: x = 1 fi } }", "violated"), ("{ do :: atomic { x = 1; break } od }", "violated")])

    def test_select_is_a_loop_unless_spin_expands_it(self) -> None:
        self.assert_verdicts("p", "byte x, x_; inline pick() { select (x : 1 .. 3) } ltl p { [] (x + x_ == 2 -> [] (x + x_ == 2)) }", [
            ("init { select (x : 1 .. 3) }", "holds"), ("init { pick() }", "violated"), ("init { select (x_ : 1 .. 3) }", "violated")])
        self.assert_assertion_verdicts("byte x, n = 40;", [
            (f"init {{ d_step {{ select (x : 1 .. {last}); skip }}; assert(x == {value}) }}", "holds")
            for last, value in [(40, 40), ("n", 1)]])

    def test_rare_statements_have_the_meaning_of_spin(self) -> None:
        self.assert_assertion_verdicts("typedef T { byte f = 3; byte g[2] = { 4, 5 }; byte h }; T t; byte x, h;", [
            ("inline set(f) { t.f = 1 } init { set(h); assert(t.h == 1 && t.f == 3) }", "holds"),
            ("active proctype P(T u) { assert(u.f == 0 && u.g[1] == 0) }", "holds"),
            ("chan c[2] = [1] of { byte }; init { for (x in c[0]) { h++ }; assert(h == 2) }", "holds"),
            ("init { if :: x == 0 :: d_step { if :: x == 1 :: else -> assert(false) fi } fi }", "violated"),
            ("init { if :: x == 0 :: atomic { if :: x == 1 :: else -> assert(false) fi } fi }", "holds"),
            ("init { set_priority(0, x) }", "violated"), ("init { set_priority(7, x); _priority = x }", "holds"),
            ("init { skip // continues \\ \n; assert(false)\n}", "holds")])

    def test_message_fields_wrap_as_in_spin(self) -> None:
        self.assert_assertion_verdicts("typedef T { bit b[2] }; T t; byte x; chan c = [2] of { byte }; chan d = [1] of { T };", [
            ("init { int v = 257; c ! 5; c !! v; c ? x; assert(x == 5) }", "holds"),
            ("init { t.b[0] = 2; d ! t; d ? t; assert(t.b[0] == 0) }", "holds")])

    def test_an_atomic_sequence_observes_its_earlier_steps(self) -> None:
        self.assert_assertion_verdicts("byte x; chan r = [0] of { byte }; active proctype S() { r ! 1; sent: false }", [
            ("init { atomic { r ? _; assert(S@sent) } }", "holds"),
            ("init { atomic { r ? _; if :: S@sent -> assert(false) :: else fi } }", "violated"),
            ("init { atomic { x == 0; x = _last }; assert(x == 1) }", "holds"),
            ("init { d_step { x == 0; x = _last }; assert(x == 0) }", "holds")])

    def test_an_else_in_braces_ignores_later_options(self) -> None:
        self.assert_assertion_verdicts("byte x; inline fail_otherwise() { else -> assert(false) }", [
            ("init { if :: { else -> assert(false) } :: x == 0 fi }", "violated"),
            ("init { if :: fail_otherwise() :: x == 0 fi }", "violated"), ("init { if :: x == 0 :: fail_otherwise() fi }", "holds")])

    def test_a_claim_that_blocks_inside_atomic_rejects_the_run(self) -> None:
        for condition, expected in ("x == 1", "holds"), ("x < 1", "violated"):
            model = self.write("m.pml", f"byte x; init {{ x = 1 }} never {{ atomic {{ x == 0 -> {condition} }}; skip }}")
            self.assertEqual(self.get_verdicts(model, "-p", "never"), {"never": expected})

    def test_a_remote_variable_is_zero_after_the_exit(self) -> None:
        for value, expected in (1, "violated"), (2, "holds"):
            model = self.write("m.pml", f"active proctype P() {{ byte x = 1; x == {value} }} ltl p {{ [] (P:x == 1) }}")
            self.assertEqual(self.get_verdicts(model, "-p", "p"), {"p": expected})

    def test_an_include_cannot_quote_a_private_file(self) -> None:
        self.write("common/types.h", "byte x;\n")
        self.write("models/definitions", "byte y;\n")
        model = self.write("models/m.pml", '#include "../common/types.h"\n#include "definitions"\ninit { x = y }')
        self.run_higman("check", model, status=0)
        (self.directory / "models/link.h").symlink_to(self.write("notes.txt", "secret\n"))
        self.write("models/.env", "#secret\n")
        for name in "../notes.txt", "link.h", ".env":
            with self.subTest(name):
                message = self.get_error_message("check", self.write("models/m.pml", f'#include "{name}"\n'))
                self.assertIn(f"m.pml:1:11: error: cannot include {name}", message)
                self.assertNotIn("secret", message)

    def test_bad_input_is_refused(self) -> None:
        doubling = "#define M0 x x\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40)) + "M40\n"
        for text, expected in [("c_code { int x; } init { skip }", "bad.pml:1:1"), ('#include "absent.h"\n', "absent.h"),
                               ("bit x; init { atomic { x = 1; accept: x = 0 } }", "1:31: error: an accept label inside"),
                               ("bit x; init { do :: end: atomic { x == 1 } od }", "first statement of an option"),
                               ("bit x; init { d_step { timeout; x = timeout } }", "1:33: error: `timeout` after"),
                               ("chan c[2] = [1] of { bit, bit }; bit i; init { c[i] ? i, _ }", "`i` selects the channel"),
                               ("chan c = [1] of { bit }; init { c ? eval(timeout) }", "`timeout` in a send or a receive"),
                               ("inline f() { skip; here: skip } active proctype P() { f(); f() } ltl { [] !P@here }", "2 labels `here`"),
                               ("chan r = [0] of { bit }; init { d_step { if :: true :: r ? _ fi } }", "after an option of another kind"),
                               ("init { skip } never { atomic { true; end: false } }", "an end label of a never claim"),
                               (doubling, "exceed")]:
            with self.subTest(expected):
                self.assertIn(expected, self.get_error_message("check", self.write("bad.pml", text)))


if __name__ == "__main__":
    unittest.main()
