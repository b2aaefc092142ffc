"""Mediump through the whole compiler: mediump_test.py HALFPIPE."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

HALFPIPE = sys.argv.pop(1)
HERE = pathlib.Path(__file__).resolve().parent
SCRIPTS = sorted([*HERE.glob("*.amber"), *HERE.glob("*.shader_test"),
                  *HERE.glob("../../preamble/tests/*.shader_test")])
MODES = ([], ["--stress", "narrow-everything"], ["--stress", "no-preamble"], ["--no-16bit"],
         ["--preserve-mediump"])

KERNEL = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Data { vec4 data[]; };
%s
void main()
{
   uint i = gl_LocalInvocationIndex;
   %s
}
"""
TILE = KERNEL % ("shared mediump vec4 tile[256];",
                 "tile[i] = data[i]; barrier(); data[i] = tile[255u - i];")


def halfpipe(*arguments):
    return subprocess.run([HALFPIPE, *arguments], capture_output=True, text=True)


class Mediump(unittest.TestCase):
    def compile(self, source, *flags):
        path = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "a.comp"
        path.write_text(source)
        result = halfpipe("compile", "--emit", "json", *flags, path)
        self.assertEqual(result.returncode, 0, result.stderr)
        program = json.loads(result.stdout)["programs"][0]
        return program["shared_bytes"], program["precision_class"]

    def test_corners_pass_on_both_engines(self):
        for engine in ("ir", "sim"):
            for mode in MODES:
                with self.subTest(engine=engine, mode=mode):
                    output = halfpipe("run", "--engine", engine, *mode, *SCRIPTS).stdout
                    self.assertIn(f"\n{len(SCRIPTS)} passed, 0 failed, 0 skipped", output)

    def test_shared_memory_halves(self):
        self.assertEqual(self.compile(TILE), (2048, "min-precision"))
        self.assertEqual(self.compile(TILE, "--preserve-mediump"), (2048, "min-precision"))
        self.assertEqual(self.compile(TILE, "--no-16bit"), (4096, "32-bit"))

    def test_matrices_and_members_halve(self):
        source = KERNEL % ("struct S { mediump mat2 m; highp float f; }; shared S s[256];",
                           "s[i] = S(mat2(data[i]), data[i].x); barrier();"
                           "S t = s[255u - i]; data[i] = vec4(t.m) * t.f;")
        self.assertEqual(self.compile(source)[0], 256 * (8 + 4))

    def test_the_class_does_not_depend_on_preserve_mediump(self):
        cases = {
            "mediump vec4 v = data[i]; data[i] = v * v * v + fract(v * v) * v;": "min-precision",
            "mediump int n = int(data[i].x); data[i].y = float(int16_t(n + n));": "native-16-bit",
        }
        for body, expected in cases.items():
            for flags in ([], ["--preserve-mediump"]):
                self.assertEqual(self.compile(KERNEL % ("", body), *flags)[1], expected, body)

    def test_explicit_halves_are_native_whatever_the_flags(self):
        source = KERNEL % ("", "float16_t h = float16_t(data[i].x); data[i].y = float(h * h);")
        for flag in ("--preserve-mediump", "--no-16bit"):
            self.assertEqual(self.compile(source, flag)[1], "native-16-bit")


if __name__ == "__main__":
    unittest.main()
