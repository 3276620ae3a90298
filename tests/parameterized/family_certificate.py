"""Checks the certificate that a test of random templates has written."""

from cli import UNKNOWN, HigmanTest


def assert_certified(test: HigmanTest, properties: list[str], define: str) -> None:
    """Asserts that `certify -D define` accepts each result in proof.json, and that these include `properties`."""
    if not properties:
        return
    for timeout in "0.2", "1", "5", "25":  # the least that suffices for the check, since the search for in_range may use it up
        outcome = test.run_higman("certify", "model.lcs", "proof.json", "--json", "-D", define, "--timeout", timeout)
        if "the check ran out of time" not in outcome.err:
            break
    if outcome.status == UNKNOWN:  # `certify` tries to prove a missing in_range only once it has accepted every result
        test.assertIn("the certificate presupposes in_range", outcome.err)
        return
    results = [result for result in outcome.json()["results"] if result["evidence"] != "proved on demand"]
    test.assertEqual([result for result in results if not result["accepted"]], [])
    test.assertLessEqual(set(properties), {result["property"] for result in results})
