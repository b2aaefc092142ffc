"""The float operations that the hardware lacks. Each has one expansion."""

from math import pi

from language import *


def is_between(value: Expr, low: float, high: float) -> Expr:
    return iand(fge(value, low), fge(high, value))


# approximate_alu is the first pass, so that constants get the result that other values do, and
# other rules see the parts. Each tolerance is Vulkan's, or tighter.
for size, largest in ((16, 2.0 ** 14), (32, 2.0 ** 126)):
    approximate(fdiv(a[size], b), fmul(a, frcp(b)), within=Tolerance(ulps=2.5),
                assuming=iand(is_between(fabs(b), 1 / largest, largest),
                              is_between(fabs(fdiv(a, b)), 2 / largest, largest)))
approximate(fpow(a[NATIVE], b), fexp2(fmul(flog2(a), b)), within=Tolerance(ulps=3 + 2 * 8),
            assuming=iand(is_between(fpow(a, b), 2.0 ** -8, 2.0 ** 8),
                          iand(is_between(a, 2.0 ** -14, 2.0 ** 15), flt(fabs(b), 1024.0))))
approximate(ffract(a[NATIVE]), fadd(a, fneg(ffloor(a))))

for function, reduced in ((fsin, fsin_adreno), (fcos, fcos_adreno)):
    turns = fmul(a, 0.5 / pi)
    # No freedom: 16 bits would not do, and the difference must not be multiplied out.
    approximate(function(a[32]), reduced(fmul(fadd(turns, fneg(fround_even(turns))), 2 * pi)),
                inherits=NOTHING,
                assuming=flt(fabs(a), 1024.0), within=Tolerance(absolute=2 ** -11))
    approximate(function(a[16]), f2f16_rtne(function(f2f32(a))),
                assuming=flt(fabs(a), 1024.0), within=Tolerance(absolute=2 ** -10))


def power_of_two(exponent: Expr) -> Expr:
    return ishl(iadd(exponent, 127), 23)


def clamp(value: Expr, low: int, high: int) -> Expr:
    return imin(imax(value, low), high)


# Three factors, all on one side of 1, reach from the smallest float to the largest.
first = clamp(b, -126, 127)
rest = isub(clamp(b, -255, 254), first)
half = ishr(rest, 1)
lower(ldexp(a[32], b),
      fmul(fmul(fmul(a, power_of_two(first)), power_of_two(half)), power_of_two(isub(rest, half))),
      when=FLUSHES)
lower(ldexp(a[16], b), f2f16_rtne(fmul(f2f32(a), power_of_two(clamp(b, -64, 64)))))

for size, fraction_bits, bias in ((16, 10, 15), (32, 23, 127)):
    exponent_mask = 2 * bias + 1
    biased = iand(ushr(a, fraction_bits), exponent_mask)
    is_normal = ult(isub(biased, 1), exponent_mask - 1)
    significand = ior(iand(a, ~(exponent_mask << fraction_bits)), bias - 1 << fraction_bits)
    lower(frexp_sig(a[size]), bcsel(is_normal, significand, a), when=FLUSHES)
    lower(frexp_exp(a[size]), i2i32(bcsel(is_normal, isub(biased, bias - 1), 0)), when=FLUSHES)


def subtract(x: Expr, y: Expr) -> Expr:
    return fadd(x, fneg(y))


def two_sum(x: Expr, y: Expr) -> tuple[Expr, Expr]:
    """Knuth's: the rounded sum, and exactly what the rounding lost."""
    total = fadd(x, y)
    y_part = subtract(total, x)
    return total, fadd(subtract(x, subtract(total, y_part)), subtract(y, y_part))


def two_product(x: Expr, y: Expr) -> tuple[Expr, Expr]:
    """Dekker's, likewise. Halves of 12 bits multiply exactly."""
    x_high, y_high = iand(x, ~0xfff), iand(y, ~0xfff)
    x_low, y_low = subtract(x, x_high), subtract(y, y_high)
    product = fmul(x, y)
    error = subtract(fmul(x_high, y_high), product)
    for left, right in ((x_high, y_low), (x_low, y_high), (x_low, y_low)):
        error = fadd(fmul(left, right), error)
    return product, error


def sum_rounded_to_odd(x: Expr, y: Expr) -> Expr:
    """Its last bit records any loss, so a second rounding to fewer bits is still right."""
    total, error = two_sum(x, y)
    truncated = iadd(total, ishr(ixor(total, error), 31))
    return bcsel(flt(0.0, fabs(error)), ior(truncated, 1), total)


def fused_multiply_add() -> Expr:
    """Boldo and Melquiond, "Emulation of a FMA and correctly-rounded sums", with the product scaled
    to near 1, where no error term is flushed. An addend that is scaled to far less than that
    counts only by its sign, and beside one that is far more the product does not count."""
    scale = iadd(frexp_exp(a), frexp_exp(b))
    gap = isub(frexp_exp(c), scale)
    product, product_error = two_product(frexp_sig(a), frexp_sig(b))
    total, error = two_sum(fmul(frexp_sig(c), power_of_two(clamp(gap, -64, 32))), product)
    scaled = fadd(total, sum_rounded_to_odd(error, product_error))
    is_ordinary = iand(flt(0.0, fabs(product)), flt(fabs(scaled), float("inf")))
    general = bcsel(iand(ilt(32, gap), fneu(c, 0.0)), c, ldexp(scaled, scale))
    return bcsel(is_ordinary, general, fadd(product, c))


lower(ffma(a[32], b, c), fused_multiply_add(), when=FLUSHES)
lower(ffma(a[16], b, c), f2f16_rtne(sum_rounded_to_odd(fmul(f2f32(a), f2f32(b)), f2f32(c))))

# The hardware's conversions flush half denormals, which count in units of 2^-24: the last place of
# a float between 0.5 and 1.
denormal = ior(u2u16(fadd(fabs(a), 0.5)), iand(unpack_32_2x16_y(a), 0x8000))
lower(pack_half(a), bcsel(flt(fabs(a), 2.0 ** -14), denormal, f2f16_rtne(a)))
magnitude = iand(a, 0x7fff)
unit = bcsel(ilt(a, 0), -2.0 ** -24, 2.0 ** -24)
# Late, since the narrowing pass can do without it where every use takes a half.
late(unpack_half(a), bcsel(ult(magnitude, 0x400), fmul(u2f32(magnitude), unit), f2f32(a)),
     inherits=NOTHING)
lower(fquantize2f16(a), f2f32(f2f16_rtne(a)), when=FLUSHES)
