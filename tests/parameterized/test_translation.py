"""Each model reaches its error state only through one detail of one construct, so the provers must not exclude it."""

import unittest

from cli import HigmanTest

TEMPLATE = """
const N = 2;
type Id = 0..N-1;
message m, n, name(Id);
var flag[Id]: bool = false;
{declarations}
component Node[i in Id] {{
  initial a;
  {rules}
}}
property safe: never exists i in Id: Node[i]@error;
"""

# The declarations, the rules, and the least violating value.
CASES = [
    ("channel c[Id];", "a -> b do c[i] ! m n; b -> c do c[i] ? m; c -> error do c[i] ? n;", 2),
    ("channel c[Id];", "a -> b do c[i] ! m^3; b -> c do c[i] ? m m; c -> error do c[i] ? m;", 2),
    ("channel c[Id]: lossy unordered;", "a -> b do c[i] ! m n; b -> c do c[i] ? n; c -> error do c[i] ? m;", 2),
    ("channel c[Id]: lossy duplicating;", "a -> b do c[i] ! m; b -> c do c[i] ? m; c -> error do c[i] ? m;", 2),
    ("channel c[Id]: lossy = m;", "a -> b do c[i] ! n, c[i] ? m; b -> error do c[i] ? n;", 2),
    ("channel c[Id];", "a -> b do c[i] ! m, empty(c[i]); b -> error do c[i] ? m;", 2),
    ("channel c[Id]: reliable(2) = m n;", "a -> b do c[i] ! m, c[i] ? m; b -> error do c[i] ? n m;", 2),
    ("channel c;", "a -> b do c ! name(i); a -> error do c ? name(let j) name(let k) when j > k + 2;", 4),
    ("channel c: sync;", "a -> b do c ! name(i), flag[i] := true; a -> a do c ? name(let j), flag[i] := flag[j]; "
     "a -> error when flag[i];", 2),
    ("", "a -> b when i == N - 1 do flag[(i + 1) % N] := true; a -> error when i == 0 && flag[i];", 2),
    ("", "a -> b when i == 0 do flag[(i - 1) % N] := true; a -> error when i == N - 1 && flag[i];", 2),
    ("", "a -> b when i == 0 do flag[(i + N - 2) % N] := true; a -> error when i == 3 && flag[i];", 5),
    ("", "a -> b do if i > 0 { flag[i] := false } else { flag[i] := true }; b -> error when flag[i];", 2),
    ("", "a -> b do for j in Id when j != i { flag[j] := true }; a -> error when flag[i];", 2),
    ("", "a -> b when i == 0 do flag[0] := true, for j in Id when j > 0 { flag[j] := flag[j - 1] }; "
     "a -> error when i == 3 && flag[i];", 4),
    ("var total: 0..N = 0;", "a -> a when i == 0 && total < N do total := total + 1; a -> error when total == 3;", 3),
    ("var total: 0..N = N;", "a -> a when i == 0 && total > 0 do total := total - 1; a -> error when total == 0;", 2),
    ("var total: 0..N = 0; channel c;",
     "a -> b when i == 0 do c ! m m; a -> a when total < N do c ? m, total := total + 1; b -> error when total == 2;", 2),
    ("var owner: 0..N = N;", "a -> b when owner == N do owner := i; a -> error when owner != N && owner > i + 1;", 3),
    ("var owner: Id = any;", "a -> error when owner == i && i == 4;", 5),
    ("var group: set of Id = any;", "a -> error when size(group) > N / 2 && size(group - {i}) <= N / 2 && N > 3;", 4),
    ("def prefix(k: Id) = {j in 0..k: true};",
     "a -> b do for j in prefix(N - 1) - prefix(0) { flag[j] := true }; b -> error when flag[i];", 2),
    ("def prefix(k: Id) = {j in 0..k: true};", "a -> error when (sum j in prefix(N - 1) - prefix(0): 1) > 0;", 2),
    ("", "a -> error when N > 1 && (max j in Id, k in j+1..N-1: j) == 2;", 4),
    ("channel c[Id]: reliable(1);", "a -> error for j in Id when j == i && i == 2 do c[min(i, j)] ! m;", 3),
    ("channel c[Id]: reliable(2) = m n;",
     "a -> b when i == 2 do c[max j in {i, 2}: j] ? m; b -> error do c[i] ? n;", 3),
]


class TranslationTest(HigmanTest):
    def test_reachable_errors_are_not_excluded(self) -> None:
        for declarations, rules, value in CASES:
            with self.subTest(rules=rules):
                # This state is unreachable, but only pairs of messages show it. So the provers try that abstraction too.
                decoy = "a -> d do decoy[i] ! m; d -> e do decoy[i] ? m; e -> error do decoy[i] ? m;"
                model = self.write("model.lcs", TEMPLATE.format(declarations=f"channel decoy[Id]; {declarations}",
                                                                rules=f"{rules}\n  {decoy}"))
                result = self.run_higman("check", model, "--json", "-D", "N=2..", "--tune", "family_search_delay_ms=60000",
                                         "--tune", "lemma_max_counterexamples=20").json()["results"][0]
                self.assertEqual((result["verdict"], result.get("defines")), ("violated", {"N": value}))


if __name__ == "__main__":
    unittest.main()
