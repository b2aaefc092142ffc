"""Runs bin/run-cts on a stand-in for deqp-vk, whose cases do what their names say."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUN_CTS = Path(__file__).resolve().parents[3] / "bin/run-cts"

DEQP = f"""#!{sys.executable}
import os, signal, sys
for case in open(sys.argv[1].partition("=")[2]).read().split():
    outcome = case.split(".")[2]
    if outcome == "unknown":
        continue
    print(f"Test case '{{case}}'..", flush=True)
    if outcome == "crash":
        os._exit(9)
    if outcome == "hang":
        signal.pause()
    print(f"  {{outcome}} (as planned)", flush=True)
"""


class RunCts(unittest.TestCase):
    def run_cts(self, cases, known="", *flags):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "deqp").write_text(DEQP)
            (folder / "deqp").chmod(0o755)
            (folder / "cases").write_text("".join(f"vk.group.{case}\r\n" for case in cases))
            (folder / "known").write_text(known)
            done = subprocess.run(
                [sys.executable, RUN_CTS, "deqp", "cases", "--known", "known", "--driver", "deqp",
                 "--results", "results", *flags], cwd=folder, capture_output=True, text=True)
            lines = (folder / "results").read_text().splitlines()
            return done, [line.split("\t")[1] for line in lines]

    def test_goes_on_after_a_crash(self):
        done, statuses = self.run_cts(["Pass.a", "crash", "unknown", "Fail", "Pass.b"], "", "-j1")
        self.assertEqual(statuses, ["Pass", "Crash", "Missing", "Fail", "Pass"])
        self.assertEqual(done.returncode, 1)
        self.assertIn("3 of 5 cases differ", done.stdout)

    def test_stops_a_silent_case(self):
        self.assertEqual(self.run_cts(["hang"], "", "--timeout", "3")[1], ["Timeout"])

    def test_the_list_must_be_right_both_ways(self):
        known = "vk.group.*.listed: a cause"
        self.assertEqual(self.run_cts(["Fail.listed", "NotSupported"], known)[0].returncode, 0)
        self.assertEqual(self.run_cts(["Pass.listed"], known)[0].returncode, 1)

    def test_takes_a_shard(self):
        cases = ["Pass", "Fail", "Pass.b", "NotSupported"]
        self.assertEqual(self.run_cts(cases, "", "--shard", "2/2")[1], ["Fail", "NotSupported"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
