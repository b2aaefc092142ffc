"""Runs the executable as a user does: command_test.py HALFPIPE [unittest's arguments]."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HALFPIPE = os.path.abspath(sys.argv.pop(1))


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run_halfpipe(self, *arguments, status=0, stdin="", stdout=subprocess.PIPE):
        result = subprocess.run([HALFPIPE, *arguments], cwd=self.folder, input=stdin, text=True,
                                stdout=stdout, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def output(self, *arguments, **options):
        result = self.run_halfpipe(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def error(self, *arguments, status=1, **options):
        return self.run_halfpipe(*arguments, status=status, **options).stderr


class Frame(CommandTest):
    def test_help_and_version(self):
        self.assertIn("disasm", self.output("--help"))
        self.assertIn("--fail-if-worse", self.output("report", "--help"))
        self.assertRegex(self.output("--version"), r"^halfpipe \d+\.\d+\.\d+\n$")

    def test_wrong_calls(self):
        for arguments in [], ["assemble"], ["asm", "--hexagon"], ["report", "one"]:
            self.assertIn("halfpipe: error: ", self.error(*arguments, status=2))

    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.error("asm", "--hex", stdin="end", stdout=full))

    def test_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertIn("Broken pipe", self.error("asm", "--hex", stdin="end", stdout=writer))


class Assembler(CommandTest):
    def test_hex_both_ways(self):
        text = "br !p0.y, #-4\n(nop1) add.f hr0.x, r1.y, (0.5)\n"
        words = self.output("asm", "--hex", stdin="\ufeff" + text.replace("\n", "\r\n").strip())
        self.assertRegex(words, r"^([0-9a-f]{16}\n){2}$")
        self.assertEqual(self.output("disasm", "--hex", stdin=words), text)

    def test_one_program_is_bare_words(self):
        self.output("asm", "-o", "a.bin", stdin="again: jump #again\nend")
        self.assertEqual((self.folder / "a.bin").stat().st_size, 16)
        self.assertEqual(self.output("disasm", "a.bin"), "l0:\njump #l0\nend\n")

    def test_several_programs_keep_their_stages_and_labels(self):
        text = "; shader a.bin VERT\njump #l1\nl1:\nend\n; shader a.bin FRAG\nnop\nl1:\njump #l1\n"
        self.output("asm", "-o", "a.bin", stdin=text)
        self.assertEqual(self.output("disasm", "a.bin"), text)

        binary = (self.folder / "a.bin").read_bytes()
        self.write("short.bin", binary[:-8])
        self.assertEqual(self.error("disasm", "short.bin"),
                         "short.bin: error: the binary is cut short\n")
        self.write("later.bin", binary[:8] + b"\x02" + binary[9:])
        self.assertIn("version 2", self.error("disasm", "later.bin"))

    def test_an_error_has_its_line_in_the_whole_file(self):
        self.write("a.asm", "; shader a VERT\nend\n; shader a FRAG\nfrob r0.x\n")
        self.assertEqual(self.error("asm", "a.asm", "-o", "a.bin"),
                         "a.asm:4: error: unknown instruction 'frob'\n")
        self.assertFalse((self.folder / "a.bin").exists())

    def test_a_word_that_is_no_instruction(self):
        result = self.run_halfpipe("disasm", "--hex", stdin=f"{'f' * 16}\n{'0' * 16}", status=1)
        self.assertEqual(result.stdout, "raw 0xffffffffffffffff\nnop\n")
        self.assertIn("<stdin>:1: error: ", result.stderr)


class Report(CommandTest):
    def replay(self, file, **shaders):
        self.write(file, "".join(
            f"{name} - FRAG shader: {inst} inst, {waves} waves, {loops} loops\n"
            for name, (inst, waves, loops) in shaders.items()) + "Thread 0 took 1 seconds\n")

    def setUp(self):
        super().setUp()
        self.replay("before", a=(10, 8, 0), b=(30, 8, 0), c=(60, 8, 0), d=(5, 8, 1), e=(1, 8, 0))
        self.replay("after", a=(12, 16, 0), b=(18, 8, 0), c=(60, 8, 0), d=(50, 8, 0), f=(1, 8, 0))

    def test_text(self):
        text = self.output("report", "before", "after")
        self.assertIn("total instructions in shared programs: 100 -> 90 (-10.00%)\n"
                      "instructions in affected programs: 40 -> 30 (-25.00%)\n"
                      "helped: 1\nHURT: 1\n", text)
        self.assertIn("waves helped: a FRAG: 8 -> 16 (100.00%)\n", text)
        self.assertTrue(text.endswith("LOST:   1\nGAINED: 1\n"))

    def test_json(self):
        report = json.loads(self.output("report", "--json", "before", "after"))
        self.assertEqual((report["version"], report["shared"], report["other_loops"]), (1, 4, 1))
        self.assertEqual(report["figures"]["inst"]["hurt"],
                         [{"name": "a", "stage": "FRAG", "before": 10, "after": 12}])
        self.assertEqual(report["lost"], [{"name": "e", "stage": "FRAG"}])

    def test_fail_if_worse(self):
        self.assertIn("lost", self.error("report", "--fail-if-worse", "before", "after"))
        self.replay("good", a=(10, 8, 0))
        self.replay("longer", a=(11, 8, 0))
        self.replay("fewer", a=(10, 6, 0))
        self.output("report", "--fail-if-worse", "longer", "good")
        self.assertIn("instructions", self.error("report", "--fail-if-worse", "good", "longer"))
        self.assertIn("waves", self.error("report", "--fail-if-worse", "good", "fewer"))

    def test_bad_input(self):
        self.write("empty", "")
        self.write("cut", "\na - FRAG shader: 12 inst, 3")
        self.assertIn("empty: error: ", self.error("report", "before", "empty"))
        self.assertIn("cut:2: error: ", self.error("report", "before", "cut"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
