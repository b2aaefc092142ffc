"""Floats keep the values that the source gives as written: floats_test.py HALFPIPE."""

import math
import pathlib
import struct
import subprocess
import sys
import tempfile
import unittest

HALFPIPE = sys.argv.pop(1)
INF, NAN = math.inf, math.nan

# An expression, its inputs, and its value. x and y vary by invocation; u and v are uniform.
CANCELLATIONS = [
    ("(x - u) * v", dict(x=16777215, u=16777214, v=3.3), 3.3),
    ("(x - 16777214.0) * 3.3", dict(x=16777215), 3.3),
    ("(x + u) - v", dict(x=2.75, u=12582912, v=12582912), 3),
    ("(x + 12582912.0) - 12582912.0", dict(x=2.75), 3),
    ("(x + y) - x", dict(x=16777216, y=0.25), 0),
    ("y - ((x + y) * u - x) * u", dict(x=16777216, y=0.25, u=1), 0.25),
    ("(x - u) + (y - v)", dict(x=6356992, u=6356992, y=21145.1875, v=21145.125), 0.0625),
    ("dot(vec2(0.75, 0.5), vec2(x, y) - vec2(u, v))",
     dict(x=6378137.5, u=6378137, y=4200000.5, v=4200000), 0.625),
    ("dot(vec2(x, y), vec2(u, v)) + 0.25", dict(x=1e9, y=1e9, u=1, v=-1), 0.25),
    ("u * (1.0 - x) + v * x", dict(x=1, u=1e9, v=5), 5),
    ("mix(u, v, x)", dict(x=1, u=1e9, v=5), 5),
    ("mix(1e9, 5.0, x)", dict(x=1), 5),
    ("float(x - u < v)", dict(x=16777216, u=16777216, v=0.5), 1),
]
OVERFLOWS = [
    ("x * u * v", dict(x=2.0 ** -100, u=2.0 ** 100, v=2.0 ** 100), 2.0 ** 100),
    ("x * u * 4.0", dict(x=0, u=3e38), 0),
    ("x * u + y * u", dict(x=2.0 ** 127, y=2.0 ** 127, u=0.25), 2.0 ** 126),
    ("(x - u) * 4.0", dict(x=3e38, u=3e38), 0),
    ("(x - u) * (1.0 / v)", dict(x=1, u=2, v=0), -INF),
    ("smoothstep(u - v, u + v, x)", dict(x=0.75, u=0.5, v=0), 1),
    ("mix(x, y, 0.25)", dict(x=INF, y=1), INF),
    ("float(isnan(float(int(x))))", dict(x=NAN), 0),
]
NAN_GUARDS = [
    ("float(!(x < u))", dict(x=NAN), 1),
    ("float(!(x >= u))", dict(x=NAN), 1),
    ("float(x >= x)", dict(x=NAN), 0),
    ("float(all(lessThan(vec2(x, y), vec2(u))))", dict(x=NAN, u=9), 0),
    ("float(any(lessThan(vec2(x, y), vec2(u))))", dict(x=NAN, u=9), 1),
    ("float(x - y >= 0.0)", dict(x=INF, y=INF), 0),
    ("float(x - x == 0.0)", dict(x=INF), 0),
    ("float(x * 0.0 == 0.0)", dict(x=INF), 0),
    ("float(isnan(dot(vec2(x, y), vec2(0.0))))", dict(y=INF), 1),
    ("float(isnan(x > u ? u : x))", dict(x=NAN), 1),
    ("float(isnan(x < 0.0 ? 0.0 : x))", dict(x=NAN), 1),
    ("x > 2.0 ? x : 2.0", dict(x=NAN), 2),
    ("max(pow(x, u), 0.0)", dict(x=-1, u=2.5), 0),
    ("max(sqrt(x) * sqrt(x), 1.0) + float(isnan(sqrt(x) * sqrt(x)))", dict(x=-4), 2),
    ("min(abs(x), 1.0)", dict(x=NAN), 1),
    ("max(min(x, 1.0), 0.0)", dict(x=NAN), 1),
    ("clamp(x, 0.0, 1.0)", dict(x=NAN), 0),
    ("step(u, x)", dict(x=NAN), 1),
]
HALVES = [
    ("float(float16_t(x))", dict(x=2049.5), 2050),
    ("float(float16_t(u))", dict(u=-2049.5), -2050),
    ("float(float16_t(x * y))", dict(x=1024.75, y=2), 2050),
    ("float(float16_t(x))", dict(x=2049), 2048),
    ("float(float16_t(x))", dict(x=70000), INF),
    ("float(float16_t(int(x)))", dict(x=2051), 2052),
]
# GLSL leaves these open, but they work on other GPUs, and shaders count on it.
CUSTOMS = [("pow(x, 2.0)", dict(x=-3), 9), ("pow(x, 3.0)", dict(x=-3), -27)]

GLSL = """GLSL
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) uniform Uniforms { float u, v; };
layout(binding = 1) buffer Data { vec2 data[]; };
void main()
{
   float x = data[gl_WorkGroupID.x].x, y = data[gl_WorkGroupID.x].y;
   data[gl_WorkGroupID.x].x = %s;
}
"""

# Gives %result from %x and %y. The low bits of each word are the float.
SPIRV = """SPIRV-ASM TARGET_ENV spv1.3
OpCapability Shader
OpCapability Float16
OpCapability Int16
{capabilities}
%std = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{modes}
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%ushort = OpTypeInt 16 0
%float = OpTypeFloat {size}
%block = OpTypeStruct %uint %uint
%block_ptr = OpTypePointer StorageBuffer %block
%word_ptr = OpTypePointer StorageBuffer %uint
%data = OpVariable %block_ptr StorageBuffer
%first = OpConstant %uint 0
%second = OpConstant %uint 1
%mask = OpConstant %uint {mask}
%zero = OpConstant %float 0
%one = OpConstant %float 1
%minus_one = OpConstant %float -1
%main = OpFunction %void None %fn
%entry = OpLabel
%x_ptr = OpAccessChain %word_ptr %data %first
%y_ptr = OpAccessChain %word_ptr %data %second
%x_word = OpLoad %uint %x_ptr
%y_word = OpLoad %uint %y_ptr
%x_bits = {resize} {bits} %x_word
%y_bits = {resize} {bits} %y_word
%x = OpBitcast %float %x_bits
%y = OpBitcast %float %y_bits
{body}
%bits = OpBitcast {bits} %result
%word = {resize} %uint %bits
%magnitude = OpBitwiseAnd %uint %word %mask
OpStore %x_ptr %magnitude
OpReturn
OpFunctionEnd
"""

# Each would give the denormal %x if it did not flush. %y is 1.
FLUSHING = [
    "OpFNegate %float %x", "OpFAdd %float %x %zero", "OpFSub %float %x %zero",
    "OpFSub %float %zero %x", "OpFMul %float %x %one", "OpFMul %float %x %minus_one",
    "OpFMul %float %x %y", "OpFDiv %float %x %one", "OpFRem %float %x %y", "OpFMod %float %x %one",
    *(f"OpExtInst %float %std {call}" for call in (
        "FAbs %x", "Fract %x", "FMin %x %x", "FMin %x %y", "FMax %x %zero", "NMax %x %x",
        "FClamp %x %zero %one", "FClamp %x %minus_one %y", "FMix %x %y %zero", "FMix %y %x %one",
        "Fma %x %one %zero", "Fma %zero %y %x", "Length %x", "Distance %x %zero",
        "FaceForward %x %y %minus_one", "FaceForward %x %y %one", "Reflect %x %zero",
        "Pow %x %one", "Sin %x", "Atan %x", "Asin %x")),
]


def bits(number):
    return struct.unpack("I", struct.pack("f", number))[0]


def script(shader, data, expected, uniforms=(0, 0)):
    return f"""#!amber
SHADER compute shader {shader}END
BUFFER uniforms DATA_TYPE uint32 DATA {uniforms[0]} {uniforms[1]} 0 0 END
BUFFER data DATA_TYPE uint32 DATA {data[0]} {data[1]} END
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER uniforms AS uniform DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN pipeline 1 1 1
EXPECT data IDX 0 EQ {expected}
"""


def spirv(body, size=32, capabilities="", modes=""):
    """The result loses its sign."""
    return SPIRV.format(body=body, size=size, capabilities=capabilities, modes=modes,
                        mask=(1 << size - 1) - 1, bits="%uint" if size == 32 else "%ushort",
                        resize="OpCopyObject" if size == 32 else "OpUConvert")


class Floats(unittest.TestCase):
    def check(self, scripts):
        """`scripts` are pairs of a description and a text."""
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        for number, (_, text) in enumerate(scripts):
            (folder / f"{number:03}.amber").write_text(text)
        for engine in ("ir", "sim"):
            lines = subprocess.run([HALFPIPE, "run", "--engine", engine, folder], text=True,
                                   capture_output=True).stdout.splitlines()
            self.assertGreater(len(lines), len(scripts))
            for (description, _), line in zip(scripts, lines):
                with self.subTest(description, engine=engine):
                    self.assertTrue(line.startswith("pass "), line)

    def check_expressions(self, cases):
        scripts = []
        for expression, inputs, value in cases:
            x, y, u, v = (bits(inputs.get(name, 0)) for name in "xyuv")
            scripts.append((expression, script(GLSL % expression, (x, y), bits(value), (u, v))))
        self.check(scripts)

    def test_no_new_cancellation(self):
        self.check_expressions(CANCELLATIONS)

    def test_no_new_overflow_or_nan(self):
        self.check_expressions(OVERFLOWS)

    def test_nan_guards_survive(self):
        self.check_expressions(NAN_GUARDS)

    def test_spelled_out_halves_round_to_nearest_even(self):
        self.check_expressions(HALVES)

    def test_small_powers_take_a_negative_base(self):
        self.check_expressions(CUSTOMS)

    def test_every_operation_flushes_where_asked(self):
        bodies = [f"%result = {operation}" for operation in FLUSHING]
        bodies.append("%negative = OpFNegate %float %x\n%result = OpFNegate %float %negative")
        self.check([
            (f"{size} bits: {body}",
             script(spirv(body, size, "OpCapability DenormFlushToZero",
                          f"OpExecutionMode %main DenormFlushToZero {size}"), (0x10, one), 0))
            for size, one in ((16, 0x3c00), (32, bits(1))) for body in bodies])

    def test_a_product_with_zero_stays_where_nans_are_preserved(self):
        body = "%result = OpFMul %float %x %zero"
        controls_2 = "OpCapability !6029"
        cases = [
            ("by default", "", "", 0),
            ("SignedZeroInfNanPreserve", "OpCapability SignedZeroInfNanPreserve",
             "OpExecutionMode %main SignedZeroInfNanPreserve 32", NAN),
            ("NoContraction", "", "OpDecorate %result NoContraction", NAN),
            ("a decoration", controls_2, "OpDecorate %result FPFastMathMode NSZ", NAN),
            # FPFastMathDefault, with no freedom.
            ("a default", controls_2, "OpExecutionModeId %main !6028 %float %first", NAN),
            ("a decoration over a default", controls_2,
             "OpExecutionModeId %main !6028 %float %first\n"
             "OpDecorate %result FPFastMathMode NotNaN|NotInf|NSZ", 0),
        ]
        self.check([(name, script(spirv(body, 32, capability, mode), (bits(INF), 0), bits(value)))
                    for name, capability, mode, value in cases])


if __name__ == "__main__":
    unittest.main()
