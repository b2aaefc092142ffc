"""What the shared library gives and takes: symbols_test.py LIBRARY HEADER."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

LIBRARY = sys.argv.pop(1)
HEADER = Path(sys.argv.pop(1)).read_text()


def output(*command):
    return subprocess.run([*command, LIBRARY], check=True, text=True, stdout=subprocess.PIPE).stdout


def symbols(which):
    """Without their parameters and versions."""
    names = output("nm", "--dynamic", "--demangle", "--format=just-symbols", which).splitlines()
    return {re.split(r"[(@]", name)[0] for name in names if not name.startswith("HALFPIPE_")}


class Symbols(unittest.TestCase):
    def test_only_the_api_is_exported(self):
        declared = re.findall(r"^(?!static)\w.* (halfpipe_\w+)\(", HEADER, re.MULTILINE)
        cpp = ["build_id", "cache_key", "compile", "deserialize", "optimize", "reflect_layout",
               "serialize"]
        self.assertEqual(symbols("--defined-only"),
                         {*declared, *(f"halfpipe::{name}" for name in cpp)})

    def test_it_needs_only_fmt_and_the_runtime(self):
        section = output("readelf", "--dynamic")
        self.assertIn("soname: [libhalfpipe.so.0]", section)
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", section)
        self.assertTrue(needed)
        for name in needed:
            self.assertRegex(name, r"^(lib(fmt|stdc\+\+|c\+\+(abi)?|gcc_s|m|c|\w+san)\.so|ld-)")

    def test_nothing_reads_the_locale_or_the_environment(self):
        imports = symbols("--undefined-only")
        self.assertIn("fesetenv", imports)
        readers = re.compile(r"^(__isoc\d+_)?(strto[dfl]|ato[fi]|s?scanf|strcoll|to(low|upp)er)|"
                             r"^is(al|digit|space|print)|__ctype|^(secure_)?getenv|stringstream")
        self.assertEqual([name for name in imports if readers.search(name)], [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
