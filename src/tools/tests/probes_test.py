"""tools/probe and its probes. The simulator stands in for the GPU, through the script that runs
computerator; with an instruction changed, it stands in for a GPU that breaks an assumption."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import HALFPIPE, CommandTest

ROOT = Path(__file__).resolve().parents[3]
PROBES = sorted((ROOT / "tools/probes").iterdir())

# For each probe, a pattern and its replacement, which make the code act as another GPU might.
OTHER_HARDWARE = {
    "conversion-denormals": (r"cov.f16f32 r2.y, hr10.y", "mov.u32u32 r2.y, r1.x"),
    "denormal-sources": (r"cmps.f.eq r2.y, r1.x, \(0.0\)", "cmps.u.eq r2.y, r1.x, 0"),
    "division": (r"\brcp ", "rsq "),
    "float-to-integer": (r"cov.f32u32", "cov.f32s32"),
    "half-overflow": (r"cov.f32f16 hr", "cov.f32f16 (even)hr"),
    "halving-add": (r"add.s \(ei\)(?=h?r)", "add.u (ei)"),
    "integer-to-float": (r"\(even\)r", "r"),
    "local-index": (r"@localsize 8, 4, 4", "@localsize 4, 8, 4"),
    "mad-rounding": (r"mad.f32 r2.x, r1.x, r1.x, r1.y", "mad.f32 r2.x, r1.x, r1.x, r1.x"),
    "min-max-sign": (r"min.f r2", "min.u r2"),
    "narrowing-rounding": (r"cov.f32f16 hr", "cov.f32f16 (even)hr"),
    "saturate-nan": (r"\(sat\)absneg.f r2.x, r1.x", "min.f r2.x, (abs)r1.x, (1.0)"),
    "special-values": (r"log2 r2", "sqrt r2"),
    "widened-result": (r"add.f r2.x, hr10.x, hr10.y", "cov.f16f32 r2.x, hr10.x"),
}


class Probes(CommandTest):
    def probe(self, *arguments, status=0):
        result = subprocess.run(
            [sys.executable, "-B", ROOT / "tools/probe", *arguments, "--halfpipe", HALFPIPE],
            cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn("Traceback", result.stderr)
        return result.stdout + result.stderr

    def run_probes(self, gpu):
        self.probe("write", "--gpu", gpu, gpu)
        self.write("computerator", f'#!/bin/sh\n"{HALFPIPE}" simulate --gpu {gpu} "$1" '
                                   '"${2#--file=}"\n')
        (self.folder / "computerator").chmod(0o755)
        done = subprocess.run(["sh", f"{gpu}/run.sh", "./computerator"], cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.stdout + done.stderr, "")

    def keep_one_probe(self):
        self.run_probes("a660")
        for path in (self.folder / "a660").glob("*.asm"):
            if path.stem != "halving-add":
                path.unlink()
        return self.read("a660/halving-add.out").decode()

    def check_output(self, output, status):
        self.write("a660/halving-add.out", output)
        return self.probe("check", "a660", status=status)

    def test_every_probe_holds_on_every_family(self):
        for gpu in "a618", "a650", "a660", "a730", "a740", "a750":
            with self.subTest(gpu):
                self.run_probes(gpu)
                self.assertIn(f"{len(PROBES)} hold, 0 differ, 0 not judged",
                              self.probe("check", gpu))

    def test_every_probe_can_fail(self):
        self.assertEqual(set(OTHER_HARDWARE), {path.stem for path in PROBES})
        self.probe("write", "--gpu", "a660", ".")
        for name, (pattern, replacement) in OTHER_HARDWARE.items():
            text = self.read(f"{name}.asm").decode()
            printed = self.output("simulate", stdin=re.sub(pattern, replacement, text))
            self.write(f"{name}.out", printed.replace("4x8x4", "8x4x4"))
            # The probe's own verdict, which needs no script.
            rows = printed.rsplit(":\n", 1)[1].splitlines()[:text.count("; case:")]
            verdicts = [row.split()[4:4 + text.count("; result:")] for row in rows]
            self.assertIn("00000000", sum(verdicts, []), name)

        report = self.probe("check", ".", status=1)
        self.assertIn(f"0 hold, {len(PROBES)} differ, 0 not judged", report)
        for name in OTHER_HARDWARE:
            self.assertRegex(report, rf"{name}: differs\n   assumes: .+\.\n   used by: src/")
        self.assertIn("   a NaN: (sat) of a gives 3f800000, and the simulator 00000000\n", report)

    def test_a_probe_that_the_simulator_fails_is_not_judged(self):
        self.keep_one_probe()
        text = self.read("a660/halving-add.asm").decode().replace("(ei)r2.x", "r2.x")
        self.write("a660/halving-add.asm", text)
        self.assertIn("the simulator itself fails 'add.u (ei)' for 3 and 4",
                      self.check_output(self.output("simulate", stdin=text), 1))

    def test_each_names_code_that_exists(self):
        for path in PROBES:
            places = re.findall(r"used by: (\S+): (.+)", path.read_text())
            self.assertTrue(places, path.name)
            for file, name in places:
                self.assertTrue(name in (ROOT / file).read_text(), f"{path.name}: {name}")

    def test_output_as_people_save_it(self):
        output = self.keep_one_probe().replace("simulated a660", "FD660")
        report = self.check_output(output, 0)
        self.assertIn("GPU: FD660, against the simulated a660", report)
        listed = output.replace("buf[0]:\n", "   :2:0000:0000[00000000x_00000000x] nop\nbuf[0]:\n")
        for saved in ["\ufeff" + output.replace("\n", "\r\n"), output.replace("\n", "\r\r\n"),
                      output.encode("utf-16"), output.expandtabs().rstrip(),
                      "MESA: a warning\n" + listed + "PERF_SP_BUSY_CYCLES:\t1,024\n"]:
            self.assertEqual(self.check_output(saved, 0), report)

    def test_output_that_proves_nothing_is_refused(self):
        output = self.keep_one_probe()
        inputs, results = output.split("buf[1]:\n")
        for saved, message in [
            ("", "computerator did not start"),
            (output[:output.index("buf[0]:\n")], "cut off before the buffers"),
            (inputs, "cut off: it shows 1 of 2 buffers"),
            (f"{inputs}buf[1]:\n{results[:23]}", "cut off: buf[1] has 2 of its 40 words in hex"),
            (output[:-4], "cut off: buf[1] has 39 of its 40 words as floats"),
            (output.replace("00000003", "0000x003", 1), "buf[0] has '0000x003'"),
            (output + output, "more than one run"),
            (self.read("a660/saturate-nan.out"), "not this probe's"),
            (f"{inputs}buf[1]:\n" + re.sub(r"[0-9a-f]{8}", "0" * 8, results), "did not run"),
        ]:
            with self.subTest(message):
                report = self.check_output(saved, 1)
                self.assertIn(message, report)
                self.assertIn("0 hold, 0 differ, 1 not judged", report)
        (self.folder / "a660/halving-add.out").unlink()
        self.assertIn("No such file", self.probe("check", "a660", status=1))

    def test_a_difference_outside_the_results_counts(self):
        inputs, results = self.keep_one_probe().split("buf[1]:\n")
        report = self.check_output(f"{inputs}buf[1]:\n{results.replace('00000001', '0' * 8, 1)}", 1)
        self.assertIn("word 4 of buf[1] is 00000000, and in the simulator 00000001", report)

    def test_wrong_calls(self):
        self.assertIn("a750", self.probe("write", "--gpu", "a830", "out", status=1))
        self.assertIn("holds no probe", self.probe("check", ".", status=1))


if __name__ == "__main__":
    unittest.main()
