"""The symbols that the object files refer to, and those that the program exports."""

import sys
import unittest

from cli import HIGMAN, SOURCE, HigmanTest


class Symbols(HigmanTest):
    def test_references_follow_the_layers(self) -> None:
        script = SOURCE / "scripts" / "check_structure.py"
        self.run_program(sys.executable, script, "--symbols", HIGMAN.parent, status=0)

    def test_z3_cannot_bind_to_the_static_cxx_runtime(self) -> None:
        """Z3 throws an exception when it is interrupted, and aborts if that uses the program's unwinder."""
        exported = self.run_program("nm", "--dynamic", "--defined-only", "--just-symbols", HIGMAN, status=0).out.split()
        self.assertEqual([name for name in exported if name.startswith(("__cxa_throw", "__gxx_", "_Unwind_"))], [])


if __name__ == "__main__":
    unittest.main()
