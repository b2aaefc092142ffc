"""Conversions that must narrow, and widenings. f2f32(f2f16(a)) rounds, so it never folds."""

from language import *

for size in NATIVE:
    rule(op(f"f2f{size}")(a[size]), a)
    rule(op(f"u2u{size}")(a[size]), a)
    rule(op(f"i2i{size}")(a[size]), a)

# Widening is exact.
for use in (f2f16, f2f16_rtne, f2f16_rtz):
    rule(use(f2f32(a[16])), a)
for use in (f2i32, f2u32, f2i16, f2u16):
    rule(use(f2f32(a[16])), use(a))
# A float has more than twice a half's digits, so rounding twice does no harm.
for binary in (fadd, fmul, fmin, fmax):
    rule(f2f16_rtne(once(binary(f2f32(a[16]), f2f32(b[16])))), binary(a, b))
    rule(f2f16_rtne(once(binary(f2f32(a[16]), k))), binary(a, f2f16_rtne(k)),
         when=feq(f2f32(f2f16_rtne(k)), k))
for widen in (i2i32, u2u32):
    rule(u2u16(widen(a[16])), a)
    rule(unpack_32_2x16_x(widen(a[16])), a)
    rule(u2u8(widen(a[8])), a)
    rule(widen(b2i16(p)), b2i32(p))
rule(u2u8(u2u16(a[8, 32])), u2u8(a))
rule(u2u8(a[8]), a)
rule(u2u16(u2u32(a[8])), u2u16(a))
rule(u2u16(i2i32(a[8])), i2i16(a))
rule(u2u32(u2u16(a[8])), u2u32(a))
rule(i2i32(i2i16(a[8])), i2i32(a))
rule(i2f32(i2i32(a[16])), i2f32(a))
rule(i2f32(u2u32(a[16])), u2f32(a))
rule(u2f32(u2u32(a[16])), u2f32(a))

# Dropping high bits is the same with and without a sign.
rule(i2i16(a[32]), u2u16(a))
rule(i2i8(a[NATIVE]), u2u8(a))
rule(u2u32(u2u16(a[32])), iand(a, 0xffff))
rule(u2u32(u2u8(a[32])), iand(a, 0xff))
rule(i2i32(u2u16(a[32])), a, when=within_signed(a, 0x7fff))

# Two bytes that were only taken apart to be a vector.
rule(ior(u2u16(u2u8(a[16])), ishl(u2u16(u2u8(ushr(a, 8))), 8)), a)

rule(f2i32(ftrunc(a)), f2i32(a))
rule(f2u32(ftrunc(a)), f2u32(a))
for to_integer in (f2i32, f2u32):
    rule(to_integer(ffloor(a)), to_integer(a), when=not_below(a, 0.0))
rule(f2i32(i2f32(a[32])), a, when=within_signed(a, 0xffffff))
# How WebGL clamps an index.
rule(f2i32(fmin(fmax(i2f32(a[32]), k), m)), imin(imax(a, f2i32(k)), f2i32(m)),
     when=(flt(fabs(k), 2.0 ** 24), flt(fabs(m), 2.0 ** 24)))
rule(i2f32(f2i32(a[32])), ftrunc(a), needs=NO_SIGNED_ZERO,
     when=(not_nan(a), not_below(a, -2.0 ** 30), not_above(a, 2.0 ** 30)))

# The pixel of gl_FragCoord, which comes in sixteenths.
position = fmul(u2f32(a[32]), 0.0625)
for use, result in ((f2i32, ushr(a, 4)), (f2u32, ushr(a, 4)), (ffloor, u2f32(ushr(a, 4)))):
    rule(use(position), result, when=at_most(a, 0xffffff))

rule(i2f32(b2i32(p)), b2f32(p))
rule(u2f32(b2i32(p)), b2f32(p))
rule(f2i32(b2f32(p)), b2i32(p))
rule(f2f16(b2f32(p)), b2f16(p))
rule(f2f16_rtne(b2f32(p)), b2f16(p))
rule(f2f32(b2f16(p)), b2f32(p))
rule(u2u16(b2i32(p)), b2i16(p))
