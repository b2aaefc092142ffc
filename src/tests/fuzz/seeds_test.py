"""seeds_test.py MAKE_SEEDS PROGRAM...: each fuzz target takes all its seeds."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MAKE_SEEDS, *PROGRAMS = sys.argv[1:]


class Targets(unittest.TestCase):
    def test_each_takes_its_seeds(self):
        with tempfile.TemporaryDirectory() as folder:
            made = subprocess.run([MAKE_SEEDS, ROOT, folder], capture_output=True, text=True)
            if re.search("needs clang and llvm-spirv|need the SPIR-V of libclc", made.stderr):
                self.skipTest(made.stderr)
            self.assertEqual(made.returncode, 0, made.stderr)
            for program in PROGRAMS:
                target = Path(program).name.removeprefix("seeds_")
                with self.subTest(target):
                    subprocess.run([program, Path(folder) / target], check=True)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
