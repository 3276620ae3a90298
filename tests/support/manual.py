"""The examples in the manual, for its tests and as seeds of the fuzzer."""

import base64
import json
import re
from collections.abc import Iterator

from cli import SOURCE

BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RESULT_BLOCK = re.compile(r"^```json model=(\S+)(?: define=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def encode_table(match: re.Match[str]) -> str:
    """Returns the JSON string for a table that an example shows as `"<0 1 | 300>"`."""
    data = bytearray()
    for number in map(int, match[1].replace("|", " ").split()):
        while number >= 0x80:
            data.append(number & 0x7F | 0x80)
            number >>= 7
        data.append(number)
    return json.dumps(base64.b64encode(data).decode())


def read_proof_pages() -> str:
    return "".join(path.read_text(encoding="utf-8") for path in sorted(SOURCE.glob("docs/proofs/*.md")))


def list_example_certificates() -> Iterator[tuple[str, str, str]]:
    """Yields the model's name, its -D or "", and a certificate with the example as its only result."""
    for model, define, text in RESULT_BLOCK.findall(read_proof_pages()):
        result = json.loads(re.sub(r'"<([\d\s|]*)>"', encode_table, text))
        yield model, define, json.dumps({"format": "higman-certificate", "version": 1, "results": [result]})
