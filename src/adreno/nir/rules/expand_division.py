"""Integer division, which the hardware lacks. The smaller the operands are known to be, the
shorter the expansion. All that depends on the divisor alone is usually left to the preamble."""

from language import *


def short_reciprocal(divisor: Expr) -> Expr:
    """An estimate by this falls short, by less than 2^-19 of itself, even if the hardware's
    reciprocal is off by 2.5 ulp either way."""
    return fmul(frcp(u2f32(divisor)), 1 - 2.0 ** -20)


reciprocal = short_reciprocal(b)


def fraction(dividend: Expr, inverse: Expr) -> Expr:
    """(dividend + 1/2) / b. That is at least 1 / 2b from an integer, which is more than the error
    for a small dividend."""
    return fadd(fmul(dividend, inverse), fmul(inverse, 0.5))


def divide_within_floats() -> Expr:
    """Floats hold every integer below 2^24, so the remainder of the estimate is exact. Less b, it
    lies between -b and 32: either it is small, or only its sign counts."""
    estimate = ffloor(fmul(u2f32(a), reciprocal))
    rest = fadd(fmul(estimate, fneg(u2f32(b))), fadd(u2f32(a), fneg(u2f32(b))))
    return f2u32(fadd(estimate, fceil(fraction(rest, reciprocal))))


def divide_with_signed_rest(divisor: Expr) -> Expr:
    """For a divisor up to 2^31. The estimate is at most one too large, so its remainder lies
    between -b and 2^13, and fits a signed integer."""
    inverse = short_reciprocal(divisor)
    estimate = f2u32(fadd(fmul(u2f32(a), inverse), 1.0))
    rest = isub(a, imul(estimate, divisor))
    return iadd(estimate, f2i32(ffloor(fraction(i2f32(rest), inverse))))


def divide_any() -> Expr:
    """The first estimate leaves a quotient below 2^14, and the second one of 0 or 1."""
    first = f2u32(fmul(u2f32(a), reciprocal))
    rest = isub(a, imul(first, b))
    second = f2u32(fmul(u2f32(rest), reciprocal))
    product = imadsh_adreno(second, b, umul_low_adreno(second, b))
    return iadd(iadd(first, second), b2i32(uge(isub(rest, product), b)))


# Granlund and Montgomery, "Division by invariant integers using multiplication". The multiplier
# is a power of two over k, rounded up. For a dividend of 15 bits, the product fits one word.
shift = ufind_msb(k)
has_two_bits = ult(1, bit_count(k))
short_shift = iadd(shift, 16)
lower(udiv(a[32], k), ushr(imul24(a, iadd(udiv(ishl(1, short_shift), k), 1)), short_shift),
      when=(has_two_bits, ult(k, 1 << 15), at_most(a, (1 << 15) - 1)))
lower(udiv(a[32], b), f2u32(fraction(u2f32(a), frcp(u2f32(b)))),
      when=at_most(a, (1 << 19) - 1), assuming=ine(b, 0))

# Here the power is 2^(32 + shift); where that is too coarse, the multiplier has a 33rd bit.
multiplier, finer = (iadd(u2u32(udiv(ishl(u2u64(high), 32), u2u64(k))), 1)
                     for high in (ishl(1, shift), isub(ishl(2, shift), k)))
lower(udiv(a[32], k), ushr(umul_high(a, multiplier), shift),
      when=(has_two_bits, uge(ishl(1, shift), imul(multiplier, k))))
lower(udiv(a[32], k), ushr(umul_high(a, multiplier), shift),
      when=(has_two_bits, at_most(a, 1 << 31)))
lower(udiv(a[32], k), ushr(uhadd(a, umul_high(a, finer)), shift), when=has_two_bits)

lower(udiv(a[32], b), divide_within_floats(), when=at_most(a, (1 << 24) - 1), assuming=ine(b, 0))
lower(udiv(a[32], iabs(b)), divide_with_signed_rest(iabs(b)), assuming=ine(b, 0))
lower(udiv(a[32], b), divide_with_signed_rest(b), when=at_most(b, 1 << 31), assuming=ine(b, 0))
lower(udiv(a[32], b), divide_any(), assuming=ine(b, 0))
lower(udiv(a[16], b), u2u16(udiv(u2u32(a), u2u32(b))), assuming=ine(b, 0))

lower(idiv(a[32], k), ishr(iadd(a, iand(ishr(a, 31), isub(k, 1))), find_lsb(k)),
      when=iand(ieq(bit_count(k), 1), ilt(0, k)))
quotient = udiv(iabs(a), iabs(b))
lower(idiv(a[NATIVE], k), bcsel(ilt(a, 0), ineg(udiv(iabs(a), k)), udiv(iabs(a), k)),
      when=ilt(0, k))

# Whoever also needs the quotient then shares it. A quotient times b is at most a, so either both
# fit where a does, or the quotient is zero.
lower(umod(a[32], b), iadd(imul24(udiv(a, b), ineg(b)), a), when=at_most(a, (1 << 23) - 1),
      assuming=ine(b, 0))
lower(umod(a[32], b), isub(a, umul24(udiv(a, b), b)), when=at_most(a, (1 << 24) - 1),
      assuming=ine(b, 0))
lower(umod(a[NATIVE], b), isub(a, imul(udiv(a, b), b)), assuming=ine(b, 0))
lower(irem(a[32], b), umod(a, iabs(b)), when=at_most(a, (1 << 31) - 1), assuming=ine(b, 0))
lower(irem(a[NATIVE], b), isub(a, imul(idiv(a, b), b)), assuming=ine(b, 0))
lower(imod(a[NATIVE], k), bcsel(ilt(irem(a, k), 0), iadd(irem(a, k), k), irem(a, k)),
      when=ilt(0, k))

for size in NATIVE:
    signs_differ = ishr(ixor(a, b), size - 1)  # All ones, or zero.
    lower(idiv(a[size], b), isub(ixor(quotient, signs_differ), signs_differ))
    remainder = irem(a, b)
    lower(imod(a[size], b), bcsel(ine(remainder, 0), iadd(remainder, iand(b, signs_differ)), 0))
