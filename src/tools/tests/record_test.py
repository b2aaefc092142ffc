"""record_test.py HALFPIPE VULKAN_TEST [unittest's arguments]."""

import os
import sys
import unittest

from harness import CommandTest

# The driver's own tests serve as a Vulkan program.
PROGRAM = os.path.abspath(sys.argv.pop(1))
DRAWS = [PROGRAM, "--gtest_filter=Commands.TexturedDraw*"]
os.environ["HALFPIPE_DEBUG"] = "no-cache"


class Record(CommandTest):
    def test_what_is_saved_replays(self):
        said = self.output("record", "--gpu", "a750", "-o", "saved", "--", *DRAWS)
        self.assertTrue(said.endswith("1 pipelines in saved, 1 of them new\n"), said)
        self.assertIn(" - FRAG shader: ", self.run_halfpipe("replay", "saved").stdout)
        self.assertIn("1 pipelines in saved, 0 of them new",
                      self.output("record", "-o", "saved", "--", *DRAWS))

    def test_the_flags_reach_the_program(self):
        show = ["sh", "-c", "echo $HALFPIPE_GPU $HALFPIPE_FRAMES $GALLIUM_DRIVER; exit 3"]
        result = self.run_halfpipe("record", "--gpu", "A750", "--gl", "--frames", "f", "--", *show,
                                   status=1)
        self.assertEqual(result.stdout.splitlines()[0], f"a750 {self.folder.resolve()}/f zink")
        self.assertIn("sh: error: ended with status 3", result.stderr)

    def test_a_failure_names_its_cause(self):
        self.write("file", "")
        self.assertIn("made no Vulkan pipeline", self.error("record", "--", "true"))
        self.assertIn("No such file", self.error("record", "--", "./absent"))
        self.assertIn("signal 15", self.error("record", "--", "sh", "-c", "kill $$"))
        self.assertIn("cannot make the folder", self.error("record", "-o", "file/x", "--", "true"))
        self.error("record", status=2)


if __name__ == "__main__":
    unittest.main(verbosity=2)
