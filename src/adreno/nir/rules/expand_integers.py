"""The integer operations that the hardware lacks."""

from language import *

rule(umul_low_adreno(a, 0), 0)
rule(imadsh_adreno(a, b, c), c, when=at_most(b, 0xffff))
lower(isign(a[NATIVE]), imax(imin(a, 1), -1))

# A small value times a uniform, such as a row times a pitch. The preamble masks the uniform, and
# then two instructions do for three. Other products wait for the late rules.
is_pitch = (not_constant(b), per_draw(b), not_constant(a))
lower(imul(a[32], b), imadsh_adreno(a, b, imul24(a, iand(b, 0xffff))),
      when=(*is_pitch, within_signed(a, (1 << 23) - 1)))
lower(imul(a[32], b), imadsh_adreno(a, iand(b, 0xff000000), umul24(a, b)),
      when=(*is_pitch, at_most(a, (1 << 24) - 1)))

# With a and b in halves, this is the high word of (ah*bh << 32) + ((ah*bl + al*bh) << 16) + al*bl.
a_high, b_high = ushr(a, 16), ushr(b, 16)
middle = iadd(imul24(a_high, iand(b, 0xffff)), ushr(umul_low_adreno(a, b), 16))
carried = ushr(uhadd(middle, umul_low_adreno(a, b_high)), 15)
lower(umul_high(a[32], b), iadd(imul24(a_high, b_high), carried))
lower(imul_high(a[32], b), isub(isub(umul_high(a, b), iand(ishr(a, 31), b)), iand(ishr(b, 31), a)))
lower(umul_high(a[16], b), u2u16(ushr(imul24(u2u32(a), u2u32(b)), 16)))
lower(imul_high(a[16], b), u2u16(ushr(imul24(i2i32(a), i2i32(b)), 16)))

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
        return inot(bcsel(ult(count, size), ishl(-1, count), 0))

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
