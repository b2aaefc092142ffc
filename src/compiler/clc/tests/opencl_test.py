"""OpenCL C through the command, as a user calls it: opencl_test.py HALFPIPE."""

import math
import pathlib
import random
import re
import struct
import subprocess
import sys
import tempfile
import unittest

HALFPIPE = str(pathlib.Path(sys.argv.pop(1)).resolve())
HERE = pathlib.Path(__file__).resolve().parent
EXAMPLE = HERE.parents[3] / "docs/examples/convolution.cl"

# An expression, its exact value, the range to sample, and the error that OpenCL allows in ulps.
FUNCTIONS = [
    ("exp(x)", math.exp, -80, 80, 3),
    ("log(x)", math.log, 0.5, 2, 3),
    ("sin(x)", math.sin, -7, 7, 4),
    ("cos(x)", math.cos, 1e6, 1e30, 4),
    ("tanh(x)", math.tanh, -3, 3, 5),
    ("erf(x)", math.erf, -4, 4, 16),
    ("erfc(x)", math.erfc, -3, 9, 16),
    ("tgamma(x)", math.gamma, -33, 35, 16),
    ("asin(x)", math.asin, -1, 1, 4),
    ("pow(x, 7.25f)", lambda x: x ** 7.25, 0.01, 1000, 16),
    ("fmod(x, 0.375f)", lambda x: math.fmod(x, 0.375), -1e9, 1e9, 0),
    ("1e30f / x", lambda x: rounded(1e30, "f") / x, 1e37, 3e38, 2.5),
]

REFUSED_FEATURES = """
    __opencl_c_device_enqueue __opencl_c_fp64 __opencl_c_generic_address_space __opencl_c_pipes
    __opencl_c_program_scope_global_variables __opencl_c_ext_fp32_global_atomic_add
    cl_ext_float_atomics cl_intel_required_subgroup_size cl_intel_subgroups cl_khr_depth_images
    cl_khr_extended_bit_ops cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_mipmap_image""".split()


def rounded(value, code):
    return struct.unpack(code, struct.pack(code, value))[0]


def numbers(values):
    return " ".join(float(value).hex() for value in values)


def float_bits(values):
    """Flushes denormals. To round a double again is harmless for a quotient or a root."""
    def bits(value):
        if math.isnan(value):
            return 0x7fc00000
        if abs(value) < 2.0 ** -126 or abs(value) >= 2.0 ** 128 - 2.0 ** 103:
            value = math.copysign(0 if abs(value) < 1 else math.inf, value)
        return struct.unpack("I", struct.pack("f", value))[0]
    return " ".join(str(bits(value)) for value in values)


def quotient(x, y):
    return x / y if y else x * math.copysign(math.inf, y)


def root(x):
    return math.nan if x < 0 else math.sqrt(x)


def dot_product(x, y, signs):
    """Of the bytes of two words. `signs` has an s or a u for each."""
    left, right = (struct.unpack("4b" if sign == "s" else "4B", struct.pack("I", word))
                   for word, sign in zip((x, y), signs))
    return sum(a * b for a, b in zip(left, right))


def saturated_sum(value, accumulator, is_signed):
    if not is_signed:
        return min(value + accumulator, 2 ** 32 - 1)
    return max(-2 ** 31, min(value + (accumulator ^ 2 ** 31) - 2 ** 31, 2 ** 31 - 1))


def convolve(width, height, pixels, weights, bias):
    """The example's convolution, in doubles."""
    result = []
    for y in range(height):
        for x in range(width):
            total = list(bias)
            for tap in range(9):
                column, row = x + tap % 3 - 1, y + tap // 3 - 1
                if 0 <= column < width and 0 <= row < height:
                    for i in range(16):
                        pixel = pixels[4 * (row * width + column) + i // 4]
                        total[i % 4] += pixel * weights[16 * tap + i]
            result += [max(value, 0) for value in total]
    return result


class OpenCl(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *arguments, text=None, **options):
        if text is not None:
            (self.folder / "k.cl").write_text(text)
        return subprocess.run([HALFPIPE, *arguments], cwd=self.folder, capture_output=True,
                              text=True, **options)

    def expect_pass(self, path, text=None, gpu="a660"):
        for engine in ("ir", "sim"):
            result = self.call("run", "--engine", engine, "--gpu", gpu, path, text=text)
            self.assertRegex(result.stdout, r"\n[1-9]\d* passed, 0 failed, 0 skipped\n$")

    def test_kernels(self):
        self.expect_pass(HERE / "kernels")

    def test_groups_on_other_gpus(self):
        for gpu in ("a618", "a750"):
            self.expect_pass(HERE / "kernels/groups.cl", gpu=gpu)

    def test_dot_products(self):
        generator = random.Random(4)
        edges = [0, 0x7f7f7f7f, 0x80808080, 0xffffffff, 0x7fffffff, 0x80000000]
        rows = [(x, y, z) for x in edges for y in edges for z in edges]
        rows += [tuple(generator.getrandbits(32) for _ in range(3)) for _ in range(40)]
        vectors = {"s": "as_char4", "u": "as_uchar4"}
        statements, expected = "", []
        for signs in ("uu", "ss", "su", "us"):
            kind = "uint" if signs == "uu" else "int"
            factors = f"{vectors[signs[0]]}(x), {vectors[signs[1]]}(y)"
            for call in (f"dot_4x8packed_{signs}_{kind}(x, y) + z", f"dot({factors}) + z",
                         f"dot_acc_sat_4x8packed_{signs}_{kind}(x, y, z)",
                         f"dot_acc_sat({factors}, ({kind})z)"):
                statements += f"*out = {call}; out += {len(rows)};\n"
                expected += [saturated_sum(dot_product(x, y, signs), z, kind == "int")
                             if "sat" in call else dot_product(x, y, signs) + z
                             for x, y, z in rows]
        text = f"""/*!
            [test]
            kernel_name: k
            global_size: {len(rows)}
            local_size: 64
            arg_in: 0 buffer uint3[{len(rows)}] {" ".join(str(x) for row in rows for x in row)}
            arg_out: 1 buffer uint[{len(expected)}] {" ".join(str(x % 2 ** 32) for x in expected)}
            !*/
            kernel void k(global uint3* in, global uint* out) {{
               uint3 row = in[get_global_id(0)];
               uint x = row.x, y = row.y, z = row.z;
               out += get_global_id(0);
               {statements}
            }}"""
        for gpu in ("a630", "a650", "a660", "a750"):
            self.expect_pass("k.cl", text, gpu)

    def test_a_dot_product_takes_its_sum_and_its_bytes_whole(self):
        text = """kernel void k(global int* p, int x, int y) {
            p[0] = dot_acc_sat(as_char4(p[1]), as_char4(p[2]),
                               dot_4x8packed_su_int(p[3], y) + p[4]);
        }"""
        for gpu, dots, others in (("a750", 2, 0), ("a660", 3, 3), ("a650", 6, 3)):
            listing = self.call("compile", "--emit", "asm", "--gpu", gpu, "k.cl", text=text).stdout
            self.assertEqual(len(re.findall(r"dp[24]acc", listing)), dots)
            self.assertEqual(len(re.findall(r"\b(add|sub|xor|and|or|sh\w+)\.", listing)), others)

    def test_a_given_workgroup_size_frees_registers(self):
        text = """kernel void k(global float16* p) {
            p += get_local_id(0) * 4;
            float16 a = p[0], b = p[1], c = p[2], d = p[3];
            barrier(CLK_GLOBAL_MEM_FENCE);
            p[0] = d, p[1] = c, p[2] = b, p[3] = a;
        }"""
        self.assertIn("stp", self.call("compile", "--emit", "asm", "k.cl", text=text).stdout)
        given = ("k.cl", "--workgroup-size", "64")
        self.assertNotIn("stp", self.call("compile", "--emit", "asm", *given).stdout)
        self.assertEqual(self.call("compile", "--verify", *given).returncode, 0)

    def test_faulty_sizes(self):
        for attribute, size, message in [
            ("reqd_work_group_size(8, 8, 1)", "8,8", ""),
            ("reqd_work_group_size(8, 8, 1)", "64", "of 8 x 8 x 1, but is given 64 x 1 x 1"),
            ("", "64,64", "at most 1024 invocations"),
            ("", "8,0", "'8,0' is not X[,Y[,Z]]"),
            ("", "1,1,1,1", "is not X[,Y[,Z]]"),
            ('qcom_reqd_sub_group_size("quarter")', "8", 'k.cl:1: error: a required subgroup size'),
            ("intel_reqd_sub_group_size(16)", "8", "a subgroup size of 16"),
        ]:
            result = self.call("compile", "k.cl", "--workgroup-size", size,
                               text=f"__attribute__(({attribute})) kernel void k() {{}}")
            self.assertIn(message, result.stderr)
            self.assertEqual(result.returncode != 0, bool(message))

    def test_half_exponentials(self):
        inputs = [rounded(i / 64, "e") for i in range(-256, 256)] + [-math.inf, math.inf]
        functions = {"exp": math.e, "exp2": 2, "exp10": 10}
        expected = [rounded(base ** x, "e") for x in inputs for base in functions.values()]
        self.expect_pass("k.cl", f"""/*!
            [test]
            kernel_name: k
            global_size: {len(inputs)}
            arg_in: 0 buffer half[{len(inputs)}] {numbers(inputs)}
            arg_out: 1 buffer half3[{len(inputs)}] {numbers(expected)} tolerance 1 ulp
            !*/
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void k(global half* in, global half3* out) {{
               half x = in[get_global_id(0)];
               out[get_global_id(0)] = (half3)(exp(x), exp2(x), exp10(x));
            }}""")

    def test_example(self):
        self.expect_pass(EXAMPLE)

    def test_example_against_the_host(self):
        width, height = 8, 6
        generator = random.Random(1)
        pixels, weights, bias = ([rounded(generator.uniform(-1, 1), "e") for _ in range(count)]
                                 for count in (4 * width * height, 144, 4))
        image = (f"image_type 2d image_width {width} image_height {height} "
                 "image_channel_order RGBA image_channel_data_type HALF_FLOAT")
        expected = convolve(width, height, pixels, weights, bias)
        self.expect_pass("k.cl", f"""/*!
            [test]
            kernel_name: convolve
            dimensions: 2
            global_size: {width} {height}
            local_size: 4 2
            arg_in: 0 image half4 {numbers(pixels)} {image}
            arg_in: 1 buffer half4[36] {numbers(weights)}
            arg_in: 2 half4 {numbers(bias)}
            arg_out: 3 image half4 {numbers(expected)} {image} tolerance 0.02
            !*/
            #include "{EXAMPLE}"
        """)

    def test_example_computes_in_halves(self):
        listing = self.call("compile", "--emit", "asm", EXAMPLE).stdout
        self.assertEqual(len(re.findall(r"\bsam\S* \(f16\)", listing)), 9)
        self.assertNotRegex(listing, r"ldib|ldp|stp|mad\.f32|mul\.f r")

    def test_accuracy(self):
        generator = random.Random(2)
        header, kernels = "", ""
        for i, (expression, exact, low, high, ulps) in enumerate(FUNCTIONS):
            inputs = [rounded(generator.uniform(low, high), "f") for _ in range(512)]
            header += (f"[test]\nkernel_name: f{i}\nglobal_size: 512\nlocal_size: 64\n"
                       f"arg_in: 0 buffer float[512] {numbers(inputs)}\n"
                       f"arg_out: 0 buffer float[512] {numbers(map(exact, inputs))} "
                       f"tolerance {ulps} ulp\n")
            kernels += (f"kernel void f{i}(global float* p) {{ p += get_global_id(0); "
                        f"float x = *p; *p = {expression}; }}\n")
        self.expect_pass("k.cl", f"/*!\n{header}!*/\n{kernels}")

    def test_locals_leave_memory_and_vectors_stay_whole(self):
        listing = self.call("compile", "--emit", "asm", "k.cl", text="""
            kernel void k(global float* out, global const float4* in, int i) {
               float4 copies[3];
               for (int j = 0; j < 3; ++j) copies[j] = in[i + j];
               float3 sum = 0;
               for (int j = 0; j < 12; ++j) ((float*)&sum)[j % 3] += ((float*)copies)[j];
               vstore3(sum, 0, out);
            }""").stdout
        self.assertEqual(re.findall(r"\b(ldg|stg|ldp|stp)\.\w+ .*, (\d)$", listing, re.M),
                         [("ldg", "4")] * 3 + [("stg", "3")])
        self.assertRegex(listing, r"g\[r\S+\+32\]")

    def test_replay_names_each_kernel(self):
        (self.folder / "inc").mkdir()
        (self.folder / "inc/k.h").write_text("#define K(n) kernel void n(global T* p) { ++*p; }")
        result = self.call("replay", "-D", "T=int", "-I", "inc", "k.cl",
                           text="#include <k.h>\nK(a) K(b)")
        self.assertEqual([line.split(" shader")[0] for line in result.stdout.splitlines()[:2]],
                         ["k.cl:a - KERNEL", "k.cl:b - KERNEL"])

    def test_any_path_and_text_from_windows(self):
        folder = self.folder / '-é "$(x)" @y'
        folder.mkdir()
        (folder / "a b.h").write_text("\ufeff#define\tV \\\r\n\t7", newline="")
        (folder / "k.cl").write_text(
            "\ufeff/*!\r\n[test]\r\nkernel_name:\tk\r\narg_out:\t0 buffer \\\r\nint[1] 7\r\n!*/\r\n"
            '#include "a b.h"\r\nkernel void k(global int* p) { *p = V; }', newline="")
        result = self.call("run", "--", f"{folder.name}/k.cl")
        self.assertIn("1 passed, 0 failed", result.stdout)

    def test_messages(self):
        for text, message in [
            ("\nkernel void k() { x = 1; }", "k.cl:2: error: use of undeclared identifier 'x'"),
            ("kernel void k(global double* p) { *p = 0; }", "fp64"),
            ("int f(void);\nkernel void k(global int* p) { *p = f(); }", "'f' is called, but not"),
            ("int f(void) { return 1; }", "it has no kernel"),
            ('kernel void k(int i) { printf("%d", i); }', "printf is not supported"),
        ]:
            result = self.call("compile", "k.cl", text=text)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.returncode, 1)

    def with_programs(self, **scripts):
        """The message of a compile that finds only these programs."""
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, script in scripts.items():
            program = folder / name.replace("_", "-")
            program.write_text(f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
        return self.call("compile", EXAMPLE, env={"PATH": str(folder)}).stderr

    def test_choice_of_clang(self):
        missing = "needs clang and llvm-spirv of one version, 15 or later"
        version_or_flags = '[ $1 = -dumpversion ] && echo {} || ! echo "$@" >&2'.format
        self.assertIn(missing, self.with_programs())
        self.assertIn(missing, self.with_programs(clang_16="", llvm_spirv_15=""))
        self.assertIn(missing, self.with_programs(clang_14="", llvm_spirv_14=""))
        self.assertIn(missing, self.with_programs(clang=version_or_flags(14), llvm_spirv=""))
        self.assertIn("clang-19 failed", self.with_programs(
            clang_15="", llvm_spirv_15="", clang_19="exit 1", llvm_spirv_19="", clang_22=""))
        self.assertIn("-no-opaque-pointers",
                      self.with_programs(clang=version_or_flags("16.0.6"), llvm_spirv=""))
        self.assertRegex(self.with_programs(clang=version_or_flags("21.1.0"), llvm_spirv=""),
                         "clang failed: (?!.*-no-opaque-pointers)")

    def test_clang_is_killed(self):
        self.assertIn("clang-15 failed: signal 9",
                      self.with_programs(clang_15="kill -9 $$", llvm_spirv_15=""))

    def test_versions(self):
        for config, flags, version in [
            ("", [], 120),
            ("clc_version_min: 11", [], 120),
            ("clc_version_min: 30", [], 300),
            ("", ["--cl-std", "CL3.0"], 300),
            ("", ["--cl-std=1.1"], 110),
            ("build_options: -cl-std=CL2.0", ["--cl-std", "CL3.0"], 200),
        ]:
            result = self.call("run", "k.cl", *flags, text=f"""/*!
                [config]
                {config}
                [test]
                kernel_name: k
                arg_out: 0 buffer int[1] {version}
                !*/
                kernel void k(global int* p) {{ *p = __OPENCL_C_VERSION__; }}""")
            self.assertIn("1 passed", result.stdout)
        text = """#define PASTE(a, b) a##b
            #define JOIN(a, b) PASTE(a, b)
            kernel void k() { JOIN(v, __OPENCL_C_VERSION__); }"""
        self.assertIn("'v300'", self.call("compile", "k.cl", text=text).stderr)
        self.assertIn("'v120'", self.call("compile", "k.cl", "--cl-std", "CL1.2").stderr)
        self.assertEqual(self.call("compile", "k.cl", "--cl-std", "CL4.0").returncode, 2)

    def test_no_macro_for_what_is_refused(self):
        text = "".join(f"#ifdef {macro}\n#error {macro}\n#endif\n" for macro in REFUSED_FEATURES)
        for version in ("CL1.2", "CL2.0", "CL3.0"):
            result = self.call("compile", "k.cl", "--cl-std", version,
                               text=text + "kernel void k() {}")
            self.assertEqual((result.stderr, result.returncode), ("", 0))

    def test_correct_rounding(self):
        generator = random.Random(3)
        special = [0.0, -0.0, math.inf, -math.inf, math.nan, 1, -3, 2.0 ** -126, 2.0 ** 127,
                   2 - 2.0 ** -23, 1 + 2.0 ** -23, rounded(3.4028234e38, "f")]
        pairs = [(x, y) for x in special for y in special]
        while len(pairs) < 4096:
            x, y = (rounded(generator.uniform(-2, 2) * 2.0 ** generator.randint(-70, 70), "f")
                    for _ in range(2))
            # Results that are exact, and that lie next to a tie.
            tie = 1 + generator.randrange(1, 1 << 24, 2) * 2.0 ** -24
            pairs += [(x, y), (x, x), (rounded(tie * y, "f"), y), (rounded(tie * tie, "f"), y)]
        self.expect_pass("k.cl", f"""/*!
            [config]
            build_options: -cl-fp32-correctly-rounded-divide-sqrt
            [test]
            kernel_name: k
            global_size: 2048
            local_size: 64
            arg_in: 0 buffer float[4096] {numbers(x for x, _ in pairs)}
            arg_in: 1 buffer float[4096] {numbers(y for _, y in pairs)}
            arg_out: 0 buffer uint[4096] {float_bits(quotient(x, y) for x, y in pairs)}
            arg_out: 1 buffer uint[4096] {float_bits(root(x) for x, _ in pairs)}
            !*/
            float2 one_nan(float2 x) {{ return isnan(x) ? as_float(0x7fc00000) : x; }}
            kernel void k(global float2* x, global float2* y) {{
               size_t i = get_global_id(0);
               float2 root = sqrt(x[i]);
               x[i] = one_nan(x[i] / y[i]);
               y[i] = one_nan(root);
            }}""")

    def test_overruns_fail(self):
        for statement in ("p[4] = 0", "p[0] = p[4]", "p[-1] = 0", "((global char*)p)[16] = 0",
                          "vstore2((int2)0, 0, p + 3)", "atomic_inc(p + 4)"):
            for engine in ("ir", "sim"):
                result = self.call("run", "--engine", engine, "k.cl", text=f"""/*!
                    [test]
                    kernel_name: k
                    arg_in: 0 buffer int[4] repeat 0
                    !*/
                    kernel void k(global int* p) {{ {statement}; }}""")
                self.assertRegex(result.stdout, "^fail k.cl: .*(out of range|outside)")

    def test_faults_in_a_test(self):
        for line, message in [
            ("arg_out: 0 buffer int[2] 1 2", "number 1 of argument 0 is undefined"),
            ("arg_out: 0 buffer int[1] 3 tolerance 1", "is 1, and should be 3"),
            ("arg_out: 0 buffer int[2] 1", "needs 2 numbers, and has 1"),
            ("arg_in: 0 int 1", "argument 0 must be given as a buffer"),
            ("arg_in: 1 int 1", "the kernel has only 1 arguments"),
            ("colour: red", "expected a key"),
        ]:
            text = (f"/*!\n[test]\nkernel_name: k\n{line}\n!*/\n"
                    "kernel void k(global int* p) { *p = 1; }")
            self.assertRegex(self.call("run", "k.cl", text=text).stdout,
                             f"^fail k.cl: line 4: .*{message}")

    def test_verify_does_not_let_a_local_argument_reach_a_buffer(self):
        text = ("kernel void k(global int* out, local int* mine) {\n"
                "   size_t i = get_global_id(0);\n"
                "   mine[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = mine[i];\n}")
        result = self.call("replay", "--verify", "k.cl", text=text)
        self.assertRegex(result.stdout, "not judged .* out of range")


def skip_without_tools():
    """77 is the status by which Meson knows a skip."""
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as kernel:
        print("kernel void k(global float* p) { *p = sin(*p); }", file=kernel, flush=True)
        errors = subprocess.run([HALFPIPE, "compile", kernel.name], capture_output=True,
                                text=True).stderr
    if "needs clang and llvm-spirv" in errors or "need the SPIR-V of libclc" in errors:
        print(errors)
        sys.exit(77)


if __name__ == "__main__":
    skip_without_tools()
    unittest.main()
