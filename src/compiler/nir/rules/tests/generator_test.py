"""The generator refuses rules that are ill-typed or hidden, and says where and why."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TABLES = Path(__file__).parent.parent / "tables"


def complaint(*lines):
    with tempfile.TemporaryDirectory() as folder:
        topic = Path(folder, "t.py")
        topic.write_text("\n".join(["from language import *", *lines]))
        command = [sys.executable, "-B", TABLES / "generate.py", TABLES / "table.cpp.mako",
                   Path(folder, "table.cpp"), topic]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stderr.strip() if result.returncode else None


class Generator(unittest.TestCase):
    def test_ill_typed_rules(self):
        for line, cause in (
                ("rule(iadd(a), a)", "iadd takes 2 operands"),
                ("rule(fadd(a, 1), a)", "reads the integer 1 as a float"),
                ("rule(fneg(p), p)", "no size fits p"),
                ("rule(ineg(a), b)", "the pattern does not bind b"),
                ("rule(ilt(a, b), a)", "no size fits a"),
                ("rule(imul(a, b), imul24(a, b))", "sizes that the rest of the rule cannot take"),
                ("rule(ixor(a, a), isub(a, a))", "sizes that the rest of the rule cannot take"),
                ("rule(iand(a, 0xffff), a)", "65535 does not fit 1 bits"),
                ("rule(inot(p), ieq(1, 2))", "nothing fixes the size"),
                ("rule(ineg(a), a, assuming=ieq(a, 0))", "must need a freedom"),
                ("rule(ineg(a), a, when=ieq(a, 0))", "must be made of constants")):
            self.assertRegex(complaint(line), f"^t.py:2: error: .*{cause}")

    def test_hidden_rules(self):
        for first, second in (
                ("rule(iadd(a, k), a)", "rule(iadd(a[32], 1), a)"),
                ("rule(iadd(a, ineg(b)), a)", "late(iadd(once(ineg(a)), b), a)"),
                ("rule(ineg(ineg(a)), a)", "rule(iabs(ineg(ineg(a))), a)")):
            self.assertRegex(complaint(first, second), "^t.py:3: .*the rule at t.py:2 hides it")

    def test_a_narrower_rule_hides_nothing(self):
        for first, second in (
                ("rule(iadd(a, 1), a)", "rule(iadd(a, k), a)"),
                ("rule(iadd(a, a), a)", "rule(iadd(a, b), a)"),
                ("rule(ineg(a[16]), a)", "rule(ineg(a), a)"),
                ("rule(ineg(a), a, when=at_most(a, 0))", "rule(ineg(a), a)"),
                ("rule(fneg(a), a, needs=REAL)", "rule(fneg(a), a, needs=NO_NAN)"),
                ("early(ineg(a), a)", "late(ineg(a), a)")):
            self.assertIsNone(complaint(first, second))


if __name__ == "__main__":
    unittest.main()
