"""The scripts in bin/ on a made-up system, whose programs only record how they were called."""

import os
import pty
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_PROGRAMS = "cut dirname env find flock fold grep head mkdir readlink rm sed sort".split()
BUILD_TOOLS = {
    "meson": "mkdir -p build/meson-info; : >build/build.ninja; "
             "echo [] >build/meson-info/intro-tests.json",
    "ninja": 'i=0; while [ $i -lt 100 ]; do i=$((i + 1)); echo "step $i 100: Compiling"; done',
}
APT = {"apt-get": "", "dpkg-query": "", "sudo": '"$@"', "apt-cache": ""}


class Setup(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "bin", self.root / "bin")
        (self.root / "path").mkdir()
        for name in REAL_PROGRAMS:
            (self.root / "path" / name).symlink_to(shutil.which(name))
        self.script("build/src/tools/halfpipe", 'echo "halfpipe $*"')
        self.provide({"id": "echo 1000"})

    def script(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)

    def provide(self, programs):
        for name, text in programs.items():
            self.script(f"path/{name}", f'echo "{name} $*" >>{self.root}/calls\n{text}')

    def calls(self):
        return (self.root / "calls").read_text()

    def call(self, *command):
        return subprocess.run(command, cwd=self.root, env={"PATH": str(self.root / "path")},
                              capture_output=True, text=True)

    def on_terminal(self, answer):
        """All that bin/halfpipe shows."""
        try:
            child, terminal = pty.fork()
        except OSError:
            self.skipTest("there are no terminals, as in a chroot without /dev/pts")
        if not child:
            os.chdir(self.root)
            os.execve("bin/halfpipe", ["bin/halfpipe"], {"PATH": str(self.root / "path")})
        os.write(terminal, answer.encode())
        shown = b""
        try:
            while more := os.read(terminal, 4096):
                shown += more
        except OSError:
            pass  # The other side has closed.
        os.close(terminal)
        os.waitpid(child, 0)
        return shown.decode()

    def test_the_tests_packages_wait_for_the_tests(self):
        self.provide(APT | BUILD_TOOLS)
        result = self.call("bin/halfpipe", "compile", "a b")
        self.assertEqual(result.stdout, "halfpipe compile a b\n")
        self.assertRegex(self.calls(), "apt-get install .*glslang-dev")
        self.assertNotRegex(self.calls(), "gtest|z3|mpfr|clang|validation|tests=enabled")
        self.call("bin/test")
        self.assertRegex(self.calls(), "apt-get install .*libgtest-dev")
        self.assertRegex(self.calls(), "meson setup -Dtests=enabled -Db_ndebug=false .*/checked ")

    def test_asks_before_sudo(self):
        self.provide(APT | BUILD_TOOLS)
        self.assertRegex(self.on_terminal("n\n"), r"(?s)libfmt-dev.*Use sudo .*\? \[Y/n\]")
        self.assertNotRegex(self.calls(), "sudo|apt-get")
        self.on_terminal("\n")
        self.assertRegex(self.calls(), "sudo .*apt-get install")

    def test_shows_progress(self):
        self.provide(BUILD_TOOLS)
        self.assertEqual(self.call("bin/halfpipe").stderr.count("Building: "), 10)
        self.assertIn("\rBuilding: 37 of 100 steps", self.on_terminal(""))
        self.provide({"ninja": "echo ninja: no work to do."})
        self.assertEqual(self.call("bin/halfpipe").stderr, "")

    def test_a_failed_build_runs_nothing(self):
        self.provide(BUILD_TOOLS | {"ninja": "echo 'a.cpp:1: error: no'; exit 1"})
        result = self.call("bin/halfpipe")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("a.cpp:1: error: no", result.stderr)

    def test_names_what_is_missing_without_apt(self):
        self.provide({"ninja": ""})
        result = self.call("bin/halfpipe")
        self.assertEqual(result.returncode, 1)
        self.assertIn("   a C++20 compiler\n   Meson\n   pkg-config\n", result.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
