"""The build with assertions against the one that users get: builds_test.py HALFPIPE."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import EXAMPLES, CommandTest

FAST_COMMAND = os.environ.get("HALFPIPE_FAST_COMMAND")
SCRIPTS = Path(__file__).resolve().parents[2] / "pipeline/tests/scripts"


class Builds(CommandTest):
    @unittest.skipUnless(FAST_COMMAND, "only a whole run of bin/test builds both")
    def test_assertions_change_no_code(self):
        for shader in [*EXAMPLES.glob("*.frag"), *SCRIPTS.glob("*.shader_test")]:
            arguments = ["compile", "--emit", "asm", str(shader)]
            fast = subprocess.run([FAST_COMMAND, *arguments], capture_output=True, text=True)
            self.assertIn("\nend", fast.stdout)
            self.assertEqual(self.output(*arguments), fast.stdout)


if __name__ == "__main__":
    unittest.main(verbosity=2)
