"""The ALU opcodes: types, properties, and one C++ expression each.

A type is a letter (f float, i signed, u unsigned, b boolean) and perhaps a bit size. All the types
of an opcode that have no size share one. In an expression the sources are a, b, c and d, as double,
int64_t, uint64_t or bool, and `bits` is that shared size. An integer result is wrapped, and a float
result is rounded once, to nearest even unless the opcode says otherwise. The functions that the
expressions call are in arithmetic.h. A target declares its own opcodes in the same way.
"""

from dataclasses import dataclass

INT_SIZES = (8, 16, 32, 64)
FLOAT_SIZES = (16, 32, 64)


@dataclass(frozen=True)
class AluType:
    base: str
    size: int  # 0 for the opcode's shared size

    @staticmethod
    def parse(text: str) -> "AluType":
        return AluType(text[0], 1 if text == "b" else int(text[1:] or 0))


@dataclass(frozen=True)
class Opcode:
    name: str
    result: AluType
    sources: tuple[AluType, ...]
    expression: str
    commutative: bool  # in its first two sources
    associative: bool
    conversion: bool
    may_narrow: bool
    transcendental: bool
    rounding: str


OPCODES: dict[str, Opcode] = {}

NEAREST = "Rounding::NearestEven"


def op(name: str, signature: str, expression: str, properties: str = "",
       rounding: str = NEAREST) -> None:
    """Declares an opcode. A signature reads 'f f -> b'."""
    sources, result = signature.split(" -> ")
    has = properties.split()
    OPCODES[name] = Opcode(
        name, AluType.parse(result), tuple(map(AluType.parse, sources.split())), expression,
        "commutative" in has, "associative" in has, "conversion" in has, "may_narrow" in has,
        "transcendental" in has, rounding)


AC = "associative commutative"

# Float arithmetic. There is no subtraction: negation is free on every target.
op("fneg", "f -> f", "-a")
op("fabs", "f -> f", "std::fabs(a)")
op("fsat", "f -> f", "a > 0 ? std::fmin(a, 1.0) : 0.0")
op("fsign", "f -> f", "std::isnan(a) ? 0.0 : a == 0 ? a : std::copysign(1.0, a)")
op("ffloor", "f -> f", "std::floor(a)")
op("fceil", "f -> f", "std::ceil(a)")
op("ftrunc", "f -> f", "std::trunc(a)")
op("fround_even", "f -> f", "std::nearbyint(a)")
op("ffract", "f -> f", "a - std::floor(a)")
op("fadd", "f f -> f", "a + b", AC)
op("fmul", "f f -> f", "a * b", AC)
op("fmin", "f f -> f", "min_number(a, b)", AC)
op("fmax", "f f -> f", "-min_number(-a, -b)", AC)
# fmad is the target's multiply-add, fused or not; ffma is always fused.
op("fmad", "f f f -> f", "multiply_add(a, b, c, bits, mode)", "commutative")
op("ffma", "f f f -> f", "fused_multiply_add(a, b, c, bits)", "commutative")

op("frcp", "f -> f", "1 / a", "transcendental")
op("frsq", "f -> f", "1 / std::sqrt(a)", "transcendental")
op("fsqrt", "f -> f", "std::sqrt(a)", "transcendental")
op("fexp2", "f -> f", "power_of_two(a)", "transcendental")
op("flog2", "f -> f", "binary_logarithm(a)", "transcendental")
op("fsin", "f -> f", "sine(a)", "transcendental")
op("fcos", "f -> f", "cosine(a)", "transcendental")
op("fdiv", "f f -> f", "a / b")
op("fpow", "f f -> f", "a == 1 || b == 0 ? 1.0 : std::pow(a, b)")
op("ldexp", "f i32 -> f", "std::ldexp(a, static_cast<int>(b))")
op("frexp_sig", "f -> f", "split_float(a).significand")
op("frexp_exp", "f -> i32", "split_float(a).exponent")

op("flt", "f f -> b", "a < b")
op("fge", "f f -> b", "a >= b")
op("feq", "f f -> b", "a == b", "commutative")
op("fneu", "f f -> b", "a != b", "commutative")

# Integer arithmetic. Division by zero gives some value, and the one here is as good as any.
op("ineg", "u -> u", "-a")
op("iabs", "i -> u", "magnitude(a)")
op("isign", "i -> i", "(a > 0) - (a < 0)")
op("iadd", "u u -> u", "a + b", AC)
op("isub", "u u -> u", "a - b")
op("imul", "u u -> u", "a * b", AC)
op("imul_high", "i i -> i", "Int128{a} * b >> bits", "commutative")
op("umul_high", "u u -> u", "Uint128{a} * b >> bits", "commutative")
op("imul24", "u32 u32 -> i32", "sign_extend(a, 24) * sign_extend(b, 24)", "commutative")
op("umul24", "u32 u32 -> u32", "(a & 0xffffff) * (b & 0xffffff)", "commutative")
op("udiv", "u u -> u", "b ? a / b : 0")
op("umod", "u u -> u", "b ? a % b : 0")
op("idiv", "i i -> i", "b ? Int128{a} / b : 0")
op("irem", "i i -> i", "b ? Int128{a} % b : 0")
op("imod", "i i -> i", "b ? (Int128{a} % b + b) % b : 0")
op("imin", "i i -> i", "a < b ? a : b", AC)
op("imax", "i i -> i", "a > b ? a : b", AC)
op("umin", "u u -> u", "a < b ? a : b", AC)
op("umax", "u u -> u", "a > b ? a : b", AC)
op("iadd_sat", "i i -> i", "saturate_signed(Int128{a} + b, bits)", "commutative")
op("isub_sat", "i i -> i", "saturate_signed(Int128{a} - b, bits)")
op("uadd_sat", "u u -> u", "b > bit_mask(bits) - a ? bit_mask(bits) : a + b", "commutative")
op("usub_sat", "u u -> u", "a < b ? 0 : a - b")
op("ihadd", "i i -> i", "(Int128{a} + b) >> 1", "commutative")
op("uhadd", "u u -> u", "(Uint128{a} + b) >> 1", "commutative")

# c plus the products of the four bytes of a with those of b. In sudot only a's bytes are signed.
for name, left, right in (("udot", "uint8_t", "uint8_t"), ("sudot", "int8_t", "uint8_t"),
                          ("sdot", "int8_t", "int8_t")):
    products = (f"{left}(a >> {shift}) * {right}(b >> {shift})" for shift in (0, 8, 16, 24))
    op(f"{name}_4x8", "u32 u32 u32 -> u32", "c + " + " + ".join(products))

op("ilt", "i i -> b", "a < b")
op("ige", "i i -> b", "a >= b")
op("ult", "u u -> b", "a < b")
op("uge", "u u -> b", "a >= b")
op("ieq", "u u -> b", "a == b", "commutative")
op("ine", "u u -> b", "a != b", "commutative")

# Bits. The first five, ieq and ine also take booleans. A shift count has the size of the value.
op("inot", "u -> u", "~a")
op("iand", "u u -> u", "a & b", AC)
op("ior", "u u -> u", "a | b", AC)
op("ixor", "u u -> u", "a ^ b", AC)
op("bcsel", "b u u -> u", "a ? b : c")
op("ishl", "u u -> u", "a << (b & (bits - 1))")
op("ishr", "i u -> i", "a >> (b & (bits - 1))")
op("ushr", "u u -> u", "a >> (b & (bits - 1))")
op("bit_count", "u -> u", "std::popcount(a)")
op("bitfield_reverse", "u -> u", "reverse_bits(a) >> (64 - bits)")
op("find_lsb", "u -> i", "a ? std::countr_zero(a) : -1")
op("ufind_msb", "u -> i", "highest_bit(a)")
op("ifind_msb", "i -> i", "highest_bit(a < 0 ? ~a : a)")
# The sources end with an offset and a count, whose sum must not exceed the size.
op("ubitfield_extract", "u u u -> u", "a >> (b & (bits - 1)) & field_mask(c)")
op("ibitfield_extract", "u u u -> i", "signed_field(a >> (b & (bits - 1)), c)")
op("bitfield_insert", "u u u u -> u", "insert_field(a, b, c & (bits - 1), d)")

for half, whole in ((16, 32), (32, 64)):
    op(f"pack_{whole}_2x{half}", f"u{half} u{half} -> u{whole}", f"a | b << {half}")
    op(f"unpack_{whole}_2x{half}_x", f"u{whole} -> u{half}", "a")
    op(f"unpack_{whole}_2x{half}_y", f"u{whole} -> u{half}", f"a >> {half}")

# Conversions that must narrow. With no rounding in its name, one rounds as the target likes.
# Float to integer rounds toward zero; the evaluator saturates, but no source language promises it.
for size in FLOAT_SIZES:
    op(f"f2f{size}", f"f -> f{size}", "a", "conversion", "mode.narrowing")
    op(f"b2f{size}", f"b -> f{size}", "a", "conversion")
    for sign in "iu":
        op(f"{sign}2f{size}", f"{sign} -> f{size}", "a", "conversion", "mode.int_to_float")
for size in FLOAT_SIZES:
    for source in "fiu" if size < 64 else "iu":
        for suffix, rounding in (("rtne", NEAREST), ("rtz", "Rounding::TowardZero")):
            op(f"{source}2f{size}_{suffix}", f"{source} -> f{size}", "a", "conversion", rounding)
for size in INT_SIZES:
    op(f"f2i{size}", f"f -> i{size}", f"float_to_signed(a, {size})", "conversion")
    op(f"f2u{size}", f"f -> u{size}", f"float_to_unsigned(a, {size})", "conversion")
    op(f"i2i{size}", f"i -> i{size}", "a", "conversion")
    op(f"u2u{size}", f"u -> u{size}", "a", "conversion")
    op(f"b2i{size}", f"b -> u{size}", "a", "conversion")

# Conversions that may narrow: any precision from 16 to 32 bits will do. They evaluate in 16.
MAY_NARROW = "conversion may_narrow"
op("f2fmp", "f32 -> f16", "a", MAY_NARROW, "mode.narrowing")
op("i2imp", "i32 -> i16", "a", MAY_NARROW)
op("f2imp", "f -> i16", "float_to_signed(a, 16)", MAY_NARROW)
op("f2ump", "f -> u16", "float_to_unsigned(a, 16)", MAY_NARROW)
op("i2fmp", "i -> f16", "a", MAY_NARROW, "mode.int_to_float")
op("u2fmp", "u -> f16", "a", MAY_NARROW, "mode.int_to_float")

# Halves as data: unlike f2f32 and f2f16_rtne, these keep half denormals on every target.
op("unpack_half", "u16 -> f32", "half_to_float(a)")
op("pack_half", "f32 -> u16", "to_half(a)")
op("fquantize2f16", "f32 -> f32", "quantize_to_half(a)")
