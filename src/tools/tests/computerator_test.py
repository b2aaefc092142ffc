"""`compile --emit computerator`, tested by running what it writes with `simulate`."""

import re
import unittest

from harness import EXAMPLES, CommandTest

GPUS = ["a618", "a650", "a660", "a730", "a740", "a750"]


def shader(declarations, body, size="local_size_x = 8"):
    return f"""#version 450
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_EXT_buffer_reference : enable
layout({size}) in;
layout(set = 1, binding = 3) buffer Results {{ uint results[]; }};
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}
"""


def fill(text, values):
    """Gives each buffer or constant that has one of these comments its values, as a user would."""
    for comment, words in values.items():
        listed = ", ".join(map(str, words))
        text, buffers = re.subn(rf"(; {comment}\n) +0\n", rf"\g<1>{listed}\n", text)
        text, constants = re.subn(
            rf"\) 0, 0, 0, 0 ; {comment}, byte (\d+)",
            lambda match: ") " + ", ".join(map(str, [*words[int(match[1]) // 4:], *[0] * 4][:4])),
            text)
        assert buffers or constants, comment
    return text


class Computerator(CommandTest):
    def emit(self, source, gpu, *flags):
        self.write("a.comp", source)
        return self.output("compile", "a.comp", "--emit", "computerator", "--gpu", gpu, *flags)

    def buffers(self, text, gpu="a660", groups="1,1,1"):
        printed = self.output("simulate", "--gpu", gpu, "--groups", groups, stdin=text)
        return [[int(word, 16) for word in re.findall(r"\s([0-9a-f]{8})(?=\s)", dump)]
                for dump in re.split(r"buf\[\d\]:(?=\n)", printed)[1:]]

    def expect(self, source, expected, values={}, groups="1,1,1", gpus=GPUS, flags=()):
        for gpu in gpus:
            with self.subTest(gpu=gpu):
                text = fill(self.emit(source, gpu, *flags), values)
                self.assertNotIn(".base", text)
                index = re.findall(r"@(?:buf|ubo) .*; (.*)", text).index("set 1, binding 3")
                got = self.buffers(text, gpu, groups)[index]
                self.assertEqual(got, expected + [0] * (len(got) - len(expected)))

    def test_buffers_of_several_sets_and_kinds(self):
        source = shader("""layout(binding = 0) buffer Unused { uint unused; };
                           layout(binding = 9) readonly buffer A { uvec4 a[]; };
                           layout(binding = 2) buffer B { uint b[]; } pair[2];
                           layout(set = 2, binding = 1) uniform U { uvec4 u[2048]; };""",
                        """results[i] = a[i].y + a[i + 1].w + pair[1].b[i] + u[a[i].x].z;""")
        self.expect(source, [100 * (4 * i + 1 + 4 * i + 7) + i + 2 for i in range(8)],
                    {"set 0, binding 9": [100 * n if n % 4 else 0 for n in range(40)],
                     "set 0, binding 2, element 1": range(8), "set 2, binding 1": range(8)})

    def test_an_index_in_a_register(self):
        source = shader("""layout(binding = 1) buffer B { uint b; };
                           layout(set = 2, binding = 0) readonly buffer A { uint a[]; } pair[2];""",
                        "results[i] = pair[gl_WorkGroupID.x].a[i] + atomicAdd(b, 100u);")
        self.expect(source, [i * (1 + i // 8) + 100 * i + 7 for i in range(16)],
                    {"set 0, binding 1": [7], "set 2, binding 0, element 0": range(16),
                     "set 2, binding 0, element 1": range(0, 32, 2)}, groups="2,1,1")

    def test_constants_of_every_source(self):
        source = shader("""layout(push_constant) uniform P { uvec4 p; uint q; };
                           layout(binding = 0) uniform U { uvec4 u[3]; };
                           const uint table[] = {11, 22, 33, 44, 55, 66, 77, 0x12345678};""",
                        """results[i] = (p.y * q / u[2].x ^ 0xabcdef) + table[i % 8] +
                                        gl_NumWorkGroups.x * 1000 + gl_NumWorkGroups.z;""")
        table = [11, 22, 33, 44, 55, 66, 77, 0x12345678]
        self.expect(source, [(20 * 50 // 8 ^ 0xabcdef) + table[i % 8] + 3002 for i in range(24)],
                    {"push constants": [10, 20, 30, 40, 50], "set 0, binding 0": range(12)},
                    groups="3,1,2")

    def test_copied_uniform_buffers_make_room(self):
        blocks = "".join(f"layout(binding = {n}) uniform U{n} {{ uint u{n}; }};" for n in range(5))
        self.expect(shader(blocks, "results[i] = u0 + 2 * u1 + 4 * u2 + 8 * u3 + u4 * i + 70000;"),
                    [1 + 4 + 12 + 32 + 5 * i + 70000 for i in range(8)],
                    {f"set 0, binding {n}": [n + 1] for n in range(5)})

    def test_shared_and_private_memory_and_branches(self):
        source = shader("shared uint s[128];", """
            uint own[200];
            for (uint k = 0; k <= i; ++k) own[k] = k * k;
            s[i] = own[i / 2];
            barrier();
            results[i] = s[127 - i];""", "local_size_x = 128")
        for flags in (), ("--stress", "spill-everything"):
            self.expect(source, [((127 - i) // 2) ** 2 for i in range(128)], flags=flags)

    def test_floats_that_its_parser_cannot_read_are_raw_words(self):
        source = shader("", "results[i] = floatBitsToUint(float(i) * 1e-30) >> 23;")
        self.expect(source, [0, 27, 28, 28, 29, 29, 29, 30])
        self.assertNotRegex(self.emit(source, "a660"), r"(?m)^[^;]*\de-\d")

    def test_what_computerator_lacks_is_refused_by_name(self):
        many = "".join(f"layout(binding = {n}) buffer B{n} {{ uint b{n}; }};" for n in range(4))
        for declarations, body, message in [
            ("layout(binding = 0) uniform usampler2D t;",
             "results[i] = texelFetch(t, ivec2(i), 0).x;", "no textures"),
            ("layout(binding = 0, r32ui) uniform uimage2D t;",
             "imageStore(t, ivec2(i), uvec4(1));", "no images"),
            (many, "results[i] = b0 + b1 + b2 + b3;", "has 4 buffers, and this needs 5"),
            ("layout(binding = 0) uniform U { uint u; } all[2];",
             "results[i] = all[gl_WorkGroupID.x].u;", "no arrays of uniform buffers"),
            ("layout(binding = 0) buffer B { uint16_t b[]; };", "results[i] = uint(b[i]);",
             "16- or 64-bit access"),
            ("", "results[i] = results.length();", "counts a length"),
            ("layout(buffer_reference) buffer R { uint r; };"
             "layout(push_constant) uniform P { R p; };", "p.r = i;", "device address"),
        ]:
            with self.subTest(message):
                self.write("a.comp", shader(declarations, body))
                self.assertIn(message, self.error("compile", "a.comp", "--emit", "computerator"))
        self.assertIn("no stage but compute",
                      self.error("compile", EXAMPLES / "water.frag", "--emit", "computerator"))
        self.assertIn("neither", self.error("compile", "a.comp", "--emit", "computerator",
                                            "-o", "a", status=2))

    def test_a_length_counts_words_where_the_descriptors_agree(self):
        self.expect(shader("", "results[i] = results.length();"), [256] * 8, gpus=["a630"])

    def test_subgroups_get_the_size_that_computerator_chooses(self):
        body = "results[i] = subgroupBallotBitCount(subgroupBallot(true)) + 1000 * gl_SubgroupSize;"
        self.expect(shader("", body, "local_size_x = 128"), [128128] * 128)
        self.expect(shader("", body), [64008] * 8)

    def test_a_file_by_hand_as_people_save_it(self):
        text = ("@localsize 2, 1, 1\n@buf 3 1.5, ; first\n\t-2,\n 0x10\n@invocationid(r0.x)\n"
                "@const(c1.x) 7, 0, 0, 0\nmov.u32u32 r1.x, c1.x\nadd.u r0.y, r0.x, 2\n(rpt5)nop\n"
                "stib.b.untyped.1d.u32.1.imm r1.x, r0.y, 0\nend\nnop\n")
        printed = self.output("simulate", stdin=text)
        self.assertEqual(printed, "got gpu: simulated a660\nlocalsize: 2x1x1\n"
                         "buf[0]: size=3, type=SSBO\nbuf[0]:\n\t3fc00000 fffffffe 00000007\n"
                         "\t1.500000     -nan 0.000000\n")
        self.write("saved.asm", "\ufeff" + text.replace("\n", "\r\n").rstrip())
        self.assertEqual(self.output("simulate", "saved.asm"), printed)

    def test_the_simulator_sees_what_the_gpu_would_not_be_told(self):
        store = ("@buf 4\nmov.u32u32 r0.x, 0\n(rpt5)nop\n"
                 "stib.b.untyped.1d.u32.{}.imm r0.w, r0.x, 0\nend\n")
        self.assertIn("footprint", self.error("simulate", stdin=store.format(2)))
        self.assertIn("\t???????? 00000000", self.output("simulate", stdin=store.format(1)))

    def test_bad_files(self):
        for text, message in [
            ("\n@buf 1 1, 2\nend", ":2: error: 2 values do not fit a buffer of 1 words"),
            ("@buf 1\n" * 5 + "end", ":5: error: computerator has only 4 buffers"),
            ("@buf 0xffffffff\nend", "a buffer must have 1 to"),
            ("@buf 2 1 2\nend", "unexpected '2'"),
            ("@const(c0.y) 1, 2, 3, 4\nend", "must start at x"),
            ("@const(c512.x) 1, 2, 3, 4\nend", "expected one of (c0.x) to (c511.w)"),
            ("@localsize 1, 1\nend", "expected 3 values, not 2"),
            ("@localsize 0, 1, 1\nend", "does not have 1 to 1024 invocations"),
            ("@fullnopstart\nend", "@fullnopstart is not simulated"),
            ("nop\n@buf 1\nend", ":2: error: a directive must come before the code"),
            ("@buf 1\n\nnonsense\nend", ":3: error"),
            ("", "no 'end'"),
        ]:
            with self.subTest(text):
                self.assertIn(message, self.error("simulate", stdin=text))
        self.assertIn("is not X,Y,Z", self.error("simulate", "--groups", "1,0,1", status=2))


if __name__ == "__main__":
    unittest.main()
