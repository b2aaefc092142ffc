"""The step limit of `halfpipe run`."""

import unittest

from harness import CommandTest

LOOP = """[require]
GLSL >= 4.30
[compute shader]
layout(local_size_x = 1) in;
layout(binding = 0) buffer B {{ uint result; }};
uniform uint trips;
void main()
{{
   uint power = 1u;
   for (uint i = 0u; i < trips; ++i)
      power *= 3u;
   result = power;
}}
[test]
ssbo 0 4
uniform uint trips {trips}
compute 1 1 1
probe ssbo uint 0 0 == {power}
"""


class StepLimit(CommandTest):
    def write_loop(self, trips):
        self.write("t.shader_test", LOOP.format(trips=trips, power=pow(3, trips, 2**32)))

    def test_long_loop_runs_to_its_end(self):
        self.write_loop(10_000_000)
        self.assertIn("1 passed", self.output("run", "--engine", "ir", "t.shader_test"))

    def test_flag_sets_the_limit(self):
        self.write_loop(1000)
        for engine in ("sim", "ir"):
            run = ["run", "--engine", engine, "t.shader_test", "--step-limit"]
            self.assertIn("1 passed", self.output(*run, "none"))
            self.assertRegex(self.run_halfpipe(*run, "500", status=1).stdout,
                             "not ended after 500 .*--step-limit")

    def test_wrong_limit(self):
        for limit in ("0", "1e9", "many"):
            self.assertIn(f"'{limit}' is neither",
                          self.error("run", "--step-limit", limit, "t.shader_test", status=2))


if __name__ == "__main__":
    unittest.main(verbosity=2)
