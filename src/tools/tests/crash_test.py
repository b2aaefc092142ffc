"""A shader that crashes glslang: crash_test.py HALFPIPE [unittest's arguments]."""

import json
import resource
import unittest

from harness import COMPUTE, CommandTest

# One expression of 65,536 terms, whose tree glslang walks by recursion.
ENDLESS_SUM = """#version 450
layout(binding = 0) buffer Data { uint x; };
#define A x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x
#define B A + A + A + A + A + A + A + A + A + A + A + A + A + A + A + A
#define C B + B + B + B + B + B + B + B + B + B + B + B + B + B + B + B
void main() { x = C + C + C + C + C + C + C + C + C + C + C + C + C + C + C + C; }
"""
SCRIPT = "SHADER compute s GLSL\n{}END\nBUFFER b DATA_TYPE uint32 DATA 1 END\nEXPECT b IDX 0 EQ 1\n"


def limit_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Crash(CommandTest):
    def crash(self, *arguments):
        return self.run_halfpipe(*arguments, status=1, preexec_fn=limit_stack)

    def test_a_command_with_one_input_names_it(self):
        self.write("sum.comp", ENDLESS_SUM)
        for command in "compile", "opt", "precision":
            self.assertRegex(self.crash(command, "sum.comp").stderr,
                             r"^sum.comp: error: it crashed the compiler .*glslang")

    def test_a_replay_goes_on_and_blames_the_right_files(self):
        for name in "abcdef":
            self.write(f"all/{name}.comp", ENDLESS_SUM if name in "bcf" else COMPUTE)
        for threads in "1", "3":
            result = self.crash("replay", "-j", threads, "all")
            self.assertEqual([line[4] for line in result.stdout.splitlines() if " - " in line],
                             list("ade"))
            self.assertEqual([line[4] for line in result.stderr.splitlines() if "crash" in line],
                             list("bcf"))
            self.assertIn("3 of 6 pipelines failed", result.stderr)

    def verdicts(self, *arguments):
        self.crash(*arguments, "--results", "results.json")
        results = json.loads(self.read("results.json"))["results"]
        for result in results:
            self.assertEqual(bool(result["reason"]),
                             result["verdict"] in ("crashed", "refused", "fail"))
        return [(result["name"], result["verdict"]) for result in results]

    def test_results_tell_a_crash_from_a_refusal(self):
        files = {"a.comp": COMPUTE, "b.comp": ENDLESS_SUM, "c.comp": "wrong", "d.txt": "unknown"}
        for name, text in files.items():
            self.write(name, text)
        failures = [("b.comp", "crashed"), ("c.comp", "refused"), ("d.txt", "refused")]
        self.assertEqual(self.verdicts("replay", *files), [("a.comp", "compiled"), *failures])
        self.assertEqual(self.verdicts("replay", "--verify", *files),
                         [("a.comp", "agree"), *failures])

    def test_results_of_a_run(self):
        self.write("a.amber", SCRIPT.format(ENDLESS_SUM))
        self.write("b.amber", SCRIPT.format(COMPUTE))
        self.assertEqual(self.verdicts("run", "."), [("./a.amber", "fail"), ("./b.amber", "pass")])

    def test_a_run_goes_on(self):
        self.write("a.amber", SCRIPT.format(ENDLESS_SUM))
        self.write("b.amber", SCRIPT.format(COMPUTE))
        self.assertRegex(self.crash("run", "-j", "2", ".").stdout,
                         r"^fail ./a.amber: it crashed .*\npass ./b.amber\n1 passed, 1 failed")


if __name__ == "__main__":
    unittest.main(verbosity=2)
