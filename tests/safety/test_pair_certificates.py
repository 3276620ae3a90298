"""A value of the pair domain that allows its letters in any order is written in linear size."""

import base64
import json
import unittest

from cli import HigmanTest

LETTER_COUNT = 100
MODEL = f"""
message m(0..{LETTER_COUNT});
channel c;
component A {{ initial s; s -> s for i in 0..{LETTER_COUNT - 1} do c ! m(i); }}
component B {{ initial s; s -> done do c ? m({LETTER_COUNT}); }}
property p: never B@done;
"""
ANY_ORDER = bytes([0xFF, 0xFF, 0xFF, 0xFF, 0x0F])


def encode_any_order(letter_count: int) -> str:
    """The table with one value: all words over the first `letter_count` letters."""
    return base64.b64encode(ANY_ORDER + bytes([letter_count, *range(letter_count)])).decode()


class PairCertificates(HigmanTest):
    def test_any_order_is_short_and_checked(self) -> None:
        model, path = self.write("m.lcs", MODEL), self.write("proof.json", "")
        self.run_higman("check", model, "--engine", "pairs", "--certificate", path, status=0)
        certificate = json.loads(self.read("proof.json"))
        invariant = certificate["results"][0]["proof"]["invariant"]
        self.assertEqual(invariant["values"], encode_any_order(LETTER_COUNT))
        self.run_higman("certify", model, path, status=0)
        for letter_count in (LETTER_COUNT - 1, LETTER_COUNT + 1):
            with self.subTest(letter_count):
                invariant["values"] = encode_any_order(letter_count)
                self.run_higman("certify", model, self.write("forged.json", json.dumps(certificate)), status=1)


if __name__ == "__main__":
    unittest.main()
