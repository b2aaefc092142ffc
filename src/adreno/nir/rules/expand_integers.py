"""The integer operations that the hardware lacks."""

from language import *

rule(umul_low_adreno(a, 0), 0)
lower(isign(a[NATIVE]), imax(imin(a, 1), -1))

# With a and b in halves, this is the high word of (ah*bh << 32) + ((ah*bl + al*bh) << 16) + al*bl.
a_high, b_high = ushr(a, 16), ushr(b, 16)
middle = iadd(imul24(a_high, iand(b, 0xffff)), ushr(umul_low_adreno(a, b), 16))
carried = ushr(uhadd(middle, umul_low_adreno(a, b_high)), 15)
lower(umul_high(a[32], b), iadd(imul24(a_high, b_high), carried))
lower(imul_high(a[32], b), isub(isub(umul_high(a, b), iand(ishr(a, 31), b)), iand(ishr(b, 31), a)))
lower(umul_high(a[16], b), u2u16(ushr(imul24(u2u32(a), u2u32(b)), 16)))
lower(imul_high(a[16], b), u2u16(ushr(imul24(i2i32(a), i2i32(b)), 16)))


def divide_by_floats() -> Expr:
    """Every estimate falls short, by less than 2^-19 of itself, for a reciprocal that is off by 2.5
    ulp either way. So the first leaves a quotient below 2^14, and the second one of 0 or 1."""
    reciprocal = fmul(frcp(u2f32(b)), 1 - 2.0 ** -20)
    first = f2u32(fmul(u2f32(a), reciprocal))
    rest = isub(a, imul(first, b))
    second = f2u32(fmul(u2f32(rest), reciprocal))
    product = imadsh_adreno(second, b, umul_low_adreno(second, b))
    return iadd(iadd(first, second), b2i32(uge(isub(rest, product), b)))


# (a + 1/2) / b is at least 1 / 2b from an integer, which is more than the error for a small a.
inverse = frcp(u2f32(b))
lower(udiv(a[32], b), f2u32(fadd(fmul(u2f32(a), inverse), fmul(inverse, 0.5))),
      when=at_most(a, (1 << 19) - 1), assuming=ine(b, 0))

# Granlund and Montgomery, "Division by invariant integers using multiplication". The multiplier
# is 2^(32 + shift) / k, rounded up; where that is too coarse, it has a 33rd bit.
shift = ufind_msb(k)
multiplier, finer = (iadd(u2u32(udiv(ishl(u2u64(high), 32), u2u64(k))), 1)
                     for high in (ishl(1, shift), isub(ishl(2, shift), k)))
has_two_bits = ult(1, bit_count(k))
lower(udiv(a[32], k), ushr(umul_high(a, multiplier), shift),
      when=(has_two_bits, uge(ishl(1, shift), imul(multiplier, k))))
lower(udiv(a[32], k), ushr(umul_high(a, multiplier), shift),
      when=(has_two_bits, at_most(a, 1 << 31)))
lower(udiv(a[32], k), ushr(uhadd(a, umul_high(a, finer)), shift), when=has_two_bits)
lower(udiv(a[32], b), divide_by_floats(), assuming=ine(b, 0))
lower(udiv(a[16], b), u2u16(udiv(u2u32(a), u2u32(b))), assuming=ine(b, 0))

lower(idiv(a[32], k), ishr(iadd(a, iand(ishr(a, 31), isub(k, 1))), find_lsb(k)),
      when=iand(ieq(bit_count(k), 1), ilt(0, k)))
quotient = udiv(iabs(a), iabs(b))
lower(idiv(a[NATIVE], b), bcsel(ixor(ilt(a, 0), ilt(b, 0)), ineg(quotient), quotient))

# Whoever also needs the quotient then shares it.
lower(umod(a[NATIVE], b), isub(a, imul(udiv(a, b), b)), assuming=ine(b, 0))
lower(irem(a[NATIVE], b), isub(a, imul(idiv(a, b), b)), assuming=ine(b, 0))
lower(imod(a[NATIVE], k), bcsel(ilt(irem(a, k), 0), iadd(irem(a, k), k), irem(a, k)),
      when=ilt(0, k))
remainder = irem(a, b)
has_wrong_sign = iand(ine(remainder, 0), ilt(ixor(a, b), 0))
lower(imod(a[NATIVE], b), bcsel(has_wrong_sign, iadd(remainder, b), remainder))

lower(bit_count(a[32]), u2u32(iadd(bit_count(u2u16(a)), bit_count(unpack_32_2x16_y(a)))))
lower(bitfield_reverse(a[16]), unpack_32_2x16_y(bitfield_reverse(u2u32(a))))
# The hardware counts -1 leading bits where it finds none.
lower(find_lsb(a[32]), uclz_adreno(bitfield_reverse(a)))
lower(ufind_msb(a[32]), imax(ixor(uclz_adreno(a), 31), -1))
lower(ifind_msb(a[32]), imax(ixor(iclz_adreno(a), 31), -1))
for find, widen in ((find_lsb, u2u32), (ufind_msb, u2u32), (ifind_msb, i2i32)):
    lower(find(a[16]), u2u16(find(widen(a))))

for size in NATIVE:
    def low_bits(count: Expr) -> Expr:
        return bcsel(ult(count, size), inot(ishl(-1, count)), -1)

    lower(ubitfield_extract(a[size], b, c), iand(ushr(a, b), low_bits(c)))
    lower(ibitfield_extract(a[size], k, m), ishr(ishl(a, isub(size, iadd(k, m))), isub(size, m)),
          when=(ult(k, size), ult(isub(m, 1), isub(size, k))))
    above = usub_sat(size, c)
    lower(ibitfield_extract(a[size], b, c),
          bcsel(ieq(c, 0), 0, ishr(ishl(ushr(a, b), above), above)))
    field = ishl(low_bits(d), c)
    lower(bitfield_insert(a[size], b, c, d), ior(iand(a, inot(field)), iand(ishl(b, c), field)))

# No conversion goes straight between 8 bits and a float.
for size in NATIVE:
    lower(op(f"i2f{size}")(a[8]), op(f"i2f{size}")(i2i16(a)))
    lower(op(f"u2f{size}")(a[8]), op(f"u2f{size}")(u2u16(a)))
lower(f2i8(a[NATIVE]), u2u8(f2i16(a)), assuming=iand(flt(-129.0, a), flt(a, 128.0)))
lower(f2u8(a[NATIVE]), u2u8(f2u16(a)), assuming=flt(a, 256.0))
lower(b2i8(p), u2u8(b2i16(p)))
