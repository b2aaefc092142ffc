"""The phones' extensions of GLSL, drawn on both engines: phones_test.py HALFPIPE."""

import math
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HALFPIPE = str(Path(sys.argv.pop(1)).resolve())
FETCH = "#extension GL_EXT_shader_framebuffer_fetch : require\n"
DRAW = "draw rect -1 -1 2 2\n"


def spell(values):
    return " ".join(f"{value:.9f}" for value in values)


def shader_test(fragment, commands, language="GLSL ES >= 3.00", size="2 2", more=""):
    return (f"[require]\n{language}\nSIZE {size}\n[vertex shader passthrough]\n"
            f"[fragment shader]\n{fragment}\n{more}[test]\n{commands}")


class Drawn(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def halfpipe(self, name, text, *arguments):
        (self.folder / name).write_text(text)
        return subprocess.run([HALFPIPE, *arguments, name], cwd=self.folder, capture_output=True,
                              text=True)

    def passes(self, text, name="t.shader_test"):
        for engine in ("sim", "ir"):
            result = self.halfpipe(name, text, "run", "--engine", engine)
            self.assertEqual(result.stdout.splitlines()[0], f"pass {name}", result.stderr)


class Fetch(Drawn):
    def test_each_spelling_reads_the_colour(self):
        commands = f"clear color 0.5 0 1 1\nclear\n{DRAW}probe all rgba 0.5 0.25 0.75 0.75"
        es_100, es_300 = "GLSL ES >= 1.00", "GLSL ES >= 3.00"
        loose = "#extension GL_EXT_shader_framebuffer_fetch_non_coherent : require\n"
        arm = "#extension GL_ARM_shader_framebuffer_fetch : require\n"
        for language, head, target, source in [
            (es_300, FETCH + "inout mediump vec4 c;", "c", "c"),
            (es_300, FETCH + "#define IO inout\nlayout(location = 0) IO highp vec4 c[1];",
             "c[0]", "c[0]"),
            (es_300, loose + "layout(noncoherent, location = 0) inout lowp vec4 c;", "c", "c"),
            ("GLSL >= 1.30", FETCH + "inout vec4 c; vec4 f(inout vec4 x) { return x; }",
             "c", "f(c)"),
            ("GLSL >= 1.10", FETCH, "gl_FragColor", "gl_LastFragData[0]"),
            (es_100, FETCH + "uniform int i;", "gl_FragData[0]", "gl_LastFragData[i]"),
            (es_100, loose + "layout(noncoherent) highp vec4 gl_LastFragData[gl_MaxDrawBuffers];",
             "gl_FragColor", "gl_LastFragData[0]"),
            (es_100, f"#ifdef GL_ARM_shader_framebuffer_fetch\n{arm}#endif",
             "gl_FragColor", "gl_LastFragColorARM"),
            (es_300, arm + "highp vec4 gl_LastFragColorARM; out lowp vec4 c;",
             "c", "gl_LastFragColorARM"),
        ]:
            with self.subTest(head):
                fragment = f"{head}\nvoid main() {{ {target} = {source} * 0.5 + 0.25; }}"
                self.passes(shader_test(fragment, commands, language))

    def test_what_is_not_written_stays(self):
        self.passes(shader_test(
            FETCH + "inout mediump vec4 c; void main() { if (gl_FragCoord.x > 1.0) c.g = 1.0; }",
            f"clear color 1 0 0.5 1\nclear\n{DRAW}"
            "probe rgba 0 0 1 0 0.5 1\nprobe rgba 1 0 1 1 0.5 1"))

    def test_each_pixel_reads_itself_whichever_way_its_rows_count(self):
        for layout in ("", "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;"):
            self.passes(shader_test(
                f"{FETCH}{layout} inout vec4 c;"
                "void main() { c = c.gbra + step(9.0, gl_FragCoord.y); }",
                f"texture rgbw 0 (2, 2)\nfb tex 2d 0\n{DRAW}probe rgb 0 0 0 0 1\n"
                "probe rgb 1 0 1 0 0\nprobe rgb 0 1 0 1 0", "GLSL >= 1.50"))

    def test_outputs_read_their_own_attachments(self):
        self.passes(shader_test(
            FETCH + "layout(location = 2) inout highp uint count;"
            "layout(location = 1) inout mediump vec2 pair; layout(location = 0) out lowp vec4 c;"
            "void main() { c = vec4(pair, float(count++) / 10.0, 1); pair = pair.yx; }",
            "texture rgbw 0 (2, 2)\ntexture rgbw 1 (2, 2)\n"
            "texture integer 2 (2, 2) (0, 4) GL_R32UI\nfb tex 2d 0 1 2\n"
            f"{DRAW}probe rgb 0 0 1 0 0.4\n{DRAW}probe rgb 0 0 0 1 0.5\nprobe rgb 1 0 1 0 0.6"))

    def test_overlapping_primitives_of_one_draw_see_each_other(self):
        self.passes(shader_test(
            FETCH + "inout mediump vec4 c; void main() { c += 0.2; }",
            "clear color 0 0 0 0\nclear\ndraw arrays GL_TRIANGLES 0 9\nprobe all rgb 0.6 0.6 0.6",
            more="[vertex data]\npiglit_vertex/float/2\n" + "-1 -1\n3 -1\n-1 3\n" * 3))

    def test_depth_and_stencil_are_those_before_the_fragment(self):
        self.passes(shader_test(
            "#extension GL_ARM_shader_framebuffer_fetch_depth_stencil : require\n"
            "out lowp vec4 c; void main() {"
            "c = vec4(gl_LastFragDepthARM, float(gl_LastFragStencilARM) / 255.0, 0, 1); }",
            f"clear depth 0.8\nclear stencil 51\nclear\nenable GL_DEPTH_TEST\n{DRAW}"
            "probe all rgb 0.8 0.2 0\n"))

    def test_it_needs_its_extension(self):
        result = self.halfpipe("a.frag", "#version 300 es\ninout lowp vec4 c; void main() {}",
                               "compile")
        self.assertIn("a.frag:2: error", result.stderr)


# The formulas of GL_KHR_blend_equation_advanced, as its tables X.1 and X.2 give them.

def hard_light(s, d):
    return 2 * s * d if s <= 0.5 else 1 - 2 * (1 - s) * (1 - d)


def soft_light(s, d):
    if s <= 0.5:
        return d - (1 - 2 * s) * d * (1 - d)
    return d + (2 * s - 1) * (d * ((16 * d - 12) * d + 3) if d <= 0.25 else math.sqrt(d) - d)


def luminosity(color):
    return 0.30 * color[0] + 0.59 * color[1] + 0.11 * color[2]


def set_luminosity(base, other):
    color = [c + luminosity(other) - luminosity(base) for c in base]
    lum, least, most = luminosity(color), min(color), max(color)
    if least < -1e-12:
        color = [lum + (c - lum) * lum / (lum - least) for c in color]
    if most > 1 + 1e-12:
        color = [lum + (c - lum) * (1 - lum) / (most - lum) for c in color]
    return color


def set_saturation(base, other):
    span = max(base) - min(base)
    return [(c - min(base)) * (max(other) - min(other)) / span if span else 0 for c in base]


def each(formula):
    return lambda source, destination: list(map(formula, source, destination))


EQUATIONS = {
    "multiply": each(lambda s, d: s * d),
    "screen": each(lambda s, d: s + d - s * d),
    "overlay": each(lambda s, d: hard_light(d, s)),
    "darken": each(min),
    "lighten": each(max),
    "colordodge": each(lambda s, d: 0 if d <= 0 else min(1, d / (1 - s)) if s < 1 else 1),
    "colorburn": each(lambda s, d: 1 if d >= 1 else 1 - min(1, (1 - d) / s) if s > 0 else 0),
    "hardlight": each(hard_light),
    "softlight": each(soft_light),
    "difference": each(lambda s, d: abs(d - s)),
    "exclusion": each(lambda s, d: s + d - 2 * s * d),
    "hsl_hue": lambda s, d: set_luminosity(set_saturation(s, d), d),
    "hsl_saturation": lambda s, d: set_luminosity(set_saturation(d, s), d),
    "hsl_color": lambda s, d: set_luminosity(s, d),
    "hsl_luminosity": lambda s, d: set_luminosity(d, s),
}


def blended(formula, source, destination):
    s, d = ([c / color[3] if color[3] else 0 for c in color[:3]] for color in (source, destination))
    a, b = source[3], destination[3]
    return [f * a * b + x * a * (1 - b) + y * b * (1 - a)
            for f, x, y in zip([*formula(s, d), 1], [*s, 1], [*d, 1])]


def color_pairs():
    """Premultiplied 8-bit colours, many of them grey or at the ends of their range."""
    chance = random.Random(1)

    def color():
        alpha = chance.choice([0, 255, 255] + [chance.randrange(1, 255)] * 5)
        rgb = [chance.choice([0, alpha, chance.randint(0, alpha), chance.randint(0, alpha)])
               for _ in range(3)]
        return [c / 255 for c in (rgb if chance.random() < 0.75 else rgb[:1] * 3) + [alpha]]

    return [(color(), color()) for _ in range(80)]


def blend_commands(number, formula, pairs):
    return f"tolerance 0.003 0.003 0.003 0.003\nuniform int halfpipe_blend_equation {number}\n" + \
        "".join(f"clear color {spell(destination)}\nclear\nuniform vec4 given {spell(source)}\n"
                f"{DRAW}probe rgba 0 0 {spell(blended(formula, source, destination))}\n"
                for source, destination in pairs)


def blending_shader(support):
    return ("#extension GL_KHR_blend_equation_advanced : require\nuniform highp vec4 given;\n"
            f"layout(blend_support_{support}) out;\nout highp vec4 c; void main() {{ c = given; }}")


class Blending(Drawn):
    PAIR = ([0.1, 0.5, 0.3, 0.6], [0.4, 0.2, 0.8, 0.8])

    def test_every_equation(self):
        for number, (name, formula) in enumerate(EQUATIONS.items(), 1):
            for support in ("all_equations", name):
                with self.subTest(name=name, support=support):
                    self.passes(shader_test(blending_shader(support),
                                            blend_commands(number, formula, color_pairs())))

    def test_without_a_declared_equation_the_source_is_written(self):
        for number in (0, 2):
            self.passes(shader_test(
                blending_shader("multiply"),
                f"uniform int halfpipe_blend_equation {number}\nclear color 1 1 1 1\nclear\n"
                f"uniform vec4 given 0.1 0.2 0.3 0.4\n{DRAW}probe all rgba 0.1 0.2 0.3 0.4"))

    def test_each_way_to_write_the_output(self):
        head = ("#extension GL_KHR_blend_equation_advanced : enable\n"
                "layout(blend_support_darken, blend_support_screen) out;\n")
        for language, fragment in [
            ("GLSL ES >= 1.00", "uniform highp vec4 given; void main() { gl_FragColor = given; }"),
            ("GLSL >= 1.20", "uniform vec4 given; void main(void) { gl_FragData[0] = given; }"),
            ("GLSL ES >= 3.20", "uniform highp vec4 given; layout(location = 1) out lowp vec4 b;"
             "layout(location = 0) out lowp vec4 a;"
             "void main() { a = given; if (given.a > 0.0) return; a = b = vec4(0); }"),
            ("GLSL >= 1.40", "\n[fragment shader]\n"
             "uniform vec4 given; out vec4 c; void main() { c = given; }"),
        ]:
            with self.subTest(language):
                commands = blend_commands(2, EQUATIONS["screen"], [self.PAIR])
                self.passes(shader_test(head + fragment, commands, language))

    def test_only_a_fixed_point_target_clamps_the_source(self):
        commands = ("uniform int halfpipe_blend_equation 1\nclear color 0.2 0.2 0.2 1\nclear\n"
                    f"uniform vec4 given 2 2 2 1\n{DRAW}")
        shader = blending_shader("multiply")
        self.passes(shader_test(shader, commands + "probe all rgb 0.2 0.2 0.2"))
        self.passes(shader_test(shader, "texture rgbw 0 (2, 2) GL_RGBA32F\nfb tex 2d 0\n" +
                                commands + "probe all rgb 0.4 0.4 0.4"))

    def test_source_that_suits_both_dialects_blends(self):
        source = ("#version 320 es\nlayout(blend_support_screen) out;\n"
                  "layout(location = 0) out lowp vec4 c; void main() { c = vec4(0.5); }")
        self.assertIn("isam", self.halfpipe("a.frag", source, "compile", "--emit", "asm").stdout)

    def test_vulkan_source_is_told_that_it_does_not_blend(self):
        source = ("#version 450\n#extension GL_KHR_blend_equation_advanced : require\n"
                  "layout(blend_support_screen) out; layout(push_constant) uniform P { vec4 p; };"
                  "layout(location = 0) out vec4 c; void main() { c = p; }")
        result = self.halfpipe("a.frag", source, "compile")
        self.assertEqual(result.returncode, 0)
        self.assertIn("blending is state of the pipeline", result.stderr)


class Yuv(Drawn):
    # The standards' own 8-bit values for red and blue.
    COLORS = {
        "itu_601": [((1, 0, 0), (81, 90, 240)), ((0, 0, 1), (41, 240, 110))],
        "itu_601_full_range": [((1, 0, 0), (76, 85, 255)), ((0, 0, 1), (29, 255, 107))],
        "itu_709": [((1, 0, 0), (63, 102, 240)), ((0, 0, 1), (32, 240, 118))],
    }

    def test_conversions(self):
        for standard, colors in self.COLORS.items():
            fragment = (
                "#extension GL_EXT_YUV_target : require\nprecision mediump float;"
                "uniform vec3 given; uniform bool back; layout(yuv) out vec4 c;"
                "vec3 f(yuvCscStandardEXT s) {"
                "return back ? yuv_2_rgb(given, s) : rgb_2_yuv(given, s); }"
                f"void main() {{ yuvCscStandardEXT s = {standard}; c = vec4(f(s), 1); }}")
            commands = ""
            for rgb, codes in colors:
                yuv = [code / 255 for code in codes]
                for back, (given, wanted) in enumerate([(rgb, yuv), (yuv, rgb)]):
                    commands += (f"uniform int back {back}\nuniform vec3 given {spell(given)}\n"
                                 f"{DRAW}probe all rgb {spell(wanted)}\n")
            self.passes(shader_test(fragment, "tolerance 0.005 0.005 0.005 0\n" + commands))

    def test_sampler_gives_its_texels_unconverted(self):
        self.passes(shader_test(
            "#extension GL_EXT_YUV_target : require\nuniform __samplerExternal2DY2YEXT video;"
            "layout(yuv) out lowp vec4 c;"
            "void main() { c = texture(video, gl_FragCoord.xy / vec2(textureSize(video, 0))); }",
            f"texture rgbw 0 (2, 2)\n{DRAW}probe rgb 0 0 1 0 0\nprobe rgb 0 1 0 0 1"))


class Density(Drawn):
    def test_a_fragment_is_one_pixel(self):
        self.passes(shader_test(
            "#extension GL_EXT_fragment_invocation_density : require\nout vec4 c;"
            "void main() { c = vec4(vec2(gl_FragSizeEXT) * vec2(0.25, 0.5), 0, 1); }",
            DRAW + "probe all rgb 0.25 0.5 0", "GLSL >= 4.50"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
