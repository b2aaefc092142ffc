"""How the command reads and writes files: files_test.py HALFPIPE [unittest's arguments]."""

import json
import os
import re
import resource
import unittest

from harness import COMPUTE, EXAMPLES, FRAGMENT, VERTEX, CommandTest, spirv_text

WATER = ["precision", EXAMPLES / "water.frag", "--set", "seconds=1800", "--size", "4x4"]
DRAWS = """[require]
GLSL >= 1.10
[vertex shader passthrough]
[fragment shader]
void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }
[test]
draw rect -1 -1 2 2
"""
STATISTICS = "a - FRAG shader: 12 inst, 8 waves\nb - FRAG shader: 3 inst, 4 waves\n"

# Every flag that names a file to write. The path follows.
WRITERS = [
    ["compile", "a.comp", "-o"],
    ["compile", "a.comp", "--html"],
    ["replay", "a.comp", "--listing"],
    ["asm", "a.asm", "-o"],
    ["run", "a.shader_test", "--png"],
    [*WATER, "--html"],
    [*WATER, "--suggest", "-o"],
]

PRINTERS = [
    ["--help"],
    ["compile", "a.comp"],
    ["replay", "a.comp"],
    ["report", "a.txt", "a.txt"],
    ["run", "a.shader_test"],
    WATER,
    ["fuzz", "--count", "0"],
    ["opt", "a.comp"],
    ["asm", "a.asm"],
    ["disasm", "--hex", "a.hex"],
]


def limit_files_to_4_bytes():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))


class FilesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.comp", COMPUTE)
        self.write("a.asm", "again:\nadd.f r0.x, r0.y, (1.0)\njump #again\nend\n")
        self.write("a.hex", "0000000000000000\n0300000000000000\n")
        self.write("a.shader_test", DRAWS)
        self.write("a.txt", STATISTICS)


class Outputs(FilesTest):
    def test_a_write_that_stops_half_way_changes_nothing(self):
        self.write("old", "before")
        (self.folder / "link").symlink_to("old")
        names = sorted(os.listdir(self.folder))
        for writer in WRITERS:
            for path in "new", "old", "link":
                self.assertEqual(self.error(*writer, path, preexec_fn=limit_files_to_4_bytes),
                                 f"{path}: error: cannot write: File too large\n")
                self.assertEqual(self.read("old"), b"before")
                self.assertEqual(sorted(os.listdir(self.folder)), names)

    def test_a_full_disk(self):
        for writer in WRITERS:
            self.assertEqual(self.error(*writer, "/dev/full"),
                             "/dev/full: error: cannot write: No space left on device\n")
        with open("/dev/full", "w") as full:
            for printer in PRINTERS:
                self.assertEqual(self.error(*printer, stdout=full),
                                 "<stdout>: error: cannot write: No space left on device\n")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for printer in PRINTERS:
            self.assertEqual(self.error(*printer, stdout=writer),
                             "<stdout>: error: cannot write: Broken pipe\n")

    def test_a_path_that_cannot_be_a_file(self):
        (self.folder / "loop").symlink_to("loop")
        (self.folder / "folder").mkdir()
        for path, cause in ("loop", "links"), ("folder", "directory"), ("no/where", "No such"):
            self.assertRegex(self.error("asm", "a.asm", "-o", path), f"^{path}: error: .*{cause}")

    def test_a_link_and_a_mode_are_kept(self):
        self.write("deep/old", "before")
        (self.folder / "deep/old").chmod(0o640)
        for target in "old", "new":
            link = self.folder / "deep" / f"to-{target}"
            link.symlink_to(target)
            self.output("asm", "--hex", "-o", link, stdin="nop")
            self.assertTrue(link.is_symlink())
            self.assertEqual(self.read(f"deep/{target}"), b"0" * 16 + b"\n")
        self.assertEqual((self.folder / "deep/old").stat().st_mode & 0o777, 0o640)

    def test_dev_stdout_adds_to_what_is_there(self):
        self.write("log", "before\n")
        with open(self.folder / "log", "a") as log:
            self.output("asm", "--hex", "-o", "/dev/stdout", stdin="nop", stdout=log)
        self.assertEqual(self.read("log"), b"before\n" + b"0" * 16 + b"\n")


class Paths(FilesTest):
    STEMS = ["two words", "ñ 水 🌊", os.fsdecode(b"latin \xe9\xff"), "-dash", "a:b", "{0} %s",
             "$(touch ran);`touch ran`'\"\\", "long" * 62]

    def test_any_name_is_read_and_written(self):
        self.output("compile", "a.comp", "-o", "plain.bin")
        for stem in self.STEMS:
            with self.subTest(stem):
                self.write(f"{stem}.comp", COMPUTE)
                described = self.output("compile", "--emit=json", f"--output={stem}.bin",
                                        f"--html={stem}.html", "--", f"{stem}.comp")
                self.assertEqual(self.read(f"{stem}.bin"), self.read("plain.bin"))
                name = os.fsencode(f"{stem}.comp").decode(errors="replace")
                self.assertEqual(json.loads(described.encode())["name"], name)
                self.assertIn(b".comp</title>", self.read(f"{stem}.html"))
        self.assertFalse((self.folder / "ran").exists())

    def test_any_name_goes_from_replay_to_report(self):
        for stem in self.STEMS:
            self.write(f"in/{stem}.comp", COMPUTE)
        self.write("after", os.fsencode(self.output("replay", "in")))
        gained = json.loads(self.output("report", "--json", "a.txt", "after").encode())["gained"]
        self.assertCountEqual(
            [shader["name"] for shader in gained],
            [os.fsencode(f"in/{stem}.comp").decode(errors="replace") for stem in self.STEMS])

    def test_an_error_gives_the_name_as_it_is(self):
        for stem in self.STEMS:
            self.write(f"{stem}.comp", "#version 450\nwrong")
            self.assertTrue(self.error("compile", "--", f"{stem}.comp")
                            .startswith(f"{stem}.comp:2: error: "), stem)


class Texts(FilesTest):
    SAVED = {
        "CRLF": lambda text: text.replace("\n", "\r\n"),
        "CR": lambda text: text.replace("\n", "\r"),
        "byte-order mark": lambda text: "\ufeff" + text,
        "tabs": lambda text: text.replace(" ", "\t"),
        "no last newline": lambda text: text.rstrip("\n"),
    }

    def assert_same_however_saved(self, name, *command):
        clean = self.read(name).decode()
        expected = self.output(*command, name)
        for how, save in self.SAVED.items():
            with self.subTest(how):
                self.write(name, save(clean))
                self.assertEqual(self.output(*command, name), expected)

    def test_glsl(self):
        self.assert_same_however_saved("a.comp", "compile", "--emit", "asm")

    def test_spirv_text(self):
        self.write("a.spvasm", spirv_text("GLCompute"))
        self.assert_same_however_saved("a.spvasm", "opt")

    def test_ir(self):
        self.write("a.nir", self.output("opt", "a.comp"))
        self.assert_same_however_saved("a.nir", "opt")

    def test_listing(self):
        self.write("a.vert", VERTEX)
        self.write("a.frag", FRAGMENT)
        listing = self.output("compile", "a.vert", "a.frag", "--emit", "asm")
        self.write("a.asm", listing + "l0:\njump #l0\n")
        self.assert_same_however_saved("a.asm", "asm")

    def test_hex(self):
        self.assert_same_however_saved("a.hex", "disasm", "--hex")

    def test_statistics(self):
        self.write("before", STATISTICS.replace("12", "15"))
        self.assert_same_however_saved("a.txt", "report", "before")

    def test_a_zero_byte_is_refused_with_its_line(self):
        for name, *command in (["a.comp", "compile"], ["a.shader_test", "precision"],
                               ["a.asm", "asm"], ["a.txt", "report", "a.txt"]):
            self.write(name, self.read(name).replace(b"\n", b"\r\n\0", 1))
            self.assertRegex(self.error(*command, name), f"^{name}:2: error: it has a zero byte")


class Threads(FilesTest):
    def test_the_bytes_do_not_depend_on_their_number(self):
        for i in range(24):
            self.write(f"in/{i}.comp", COMPUTE.replace("7", "wrong" if i % 5 == 0 else str(i)))
            self.write(f"in/{i}.shader_test", DRAWS + f"probe rgb 0 0 {i % 2} 1 0\n")

        def everything(jobs):
            results = [self.run_halfpipe(*command, "-j", jobs, "in", status=1) for command in
                       (["replay", "--listing", "all.asm"], ["replay", "--verify"], ["run"])]
            return self.read("all.asm"), [
                (re.sub(r"(?m)^Thread \d+ took .*\n", "", result.stdout), result.stderr)
                for result in results]

        self.assertEqual(everything("7"), everything("1"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
