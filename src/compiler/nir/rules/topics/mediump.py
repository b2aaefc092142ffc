"""Conversions that may narrow.

f2f32(f2fmp(a)) may become a, and f2fmp may move through arithmetic, but only for all uses of a
value at once. Those are the narrowing pass's choices. The rules here leave every value as it is,
or change one that has no other use. While preserve_mediump is on, none makes a must-narrow.
"""

from language import *

rule(f2fmp(f2f32(a[16])), a)
for modifier in (fneg, fabs, fsat):
    rule(f2fmp(modifier(f2f32(a[16]))), modifier(a))
for widen in (i2i32, u2u32):
    rule(i2imp(widen(a[16])), a)
rule(f2imp(f2f32(a[16])), f2imp(a))
rule(f2ump(f2f32(a[16])), f2ump(a))
rule(i2fmp(i2i32(a[16])), i2fmp(a))
rule(u2fmp(u2u32(a[16])), u2fmp(a))
rule(f2fmp(b2f32(p)), b2f16(p), when=LOWERS_MEDIUMP)
rule(i2imp(b2i32(p)), b2i16(p), when=LOWERS_MEDIUMP)

# A relaxed value that does not fit 16 bits is undefined.
for wide, narrow, fits in ((i2f32, i2fmp, ult(iabs(a), 65504)), (u2f32, u2fmp, ult(a, 65504))):
    rule(f2fmp(once(wide(a[32]))), narrow(a), needs=RELAXED, assuming=fits,
         within=Tolerance(ulps=1))
rule(i2imp(once(f2i32(a))), f2imp(a), needs=RELAXED, assuming=flt(fabs(a), 32768.0))
rule(i2imp(once(f2u32(a[32]))), f2ump(a), needs=RELAXED, assuming=flt(a, 65536.0))

for compare in (flt, fge, feq, fneu):
    rule(compare(f2f32(a[16]), f2f32(b[16])), compare(a, b))

# Where the hardware's short multiply differs, mediump is undefined.
lower(imul(a[32], b), imul24(a, b), needs=RELAXED, inherits=RELAXED,
      assuming=iand(ult(iabs(a), 0x10000), ult(iabs(b), 0x10000)))

late(f2fmp(a), f2f16(a), when=LOWERS_MEDIUMP)
late(i2imp(a), i2i16(a), when=LOWERS_MEDIUMP)
late(f2imp(a), f2i16(a), when=LOWERS_MEDIUMP)
late(f2ump(a), f2u16(a), when=LOWERS_MEDIUMP)
late(i2fmp(a), i2f16(a), when=LOWERS_MEDIUMP)
late(u2fmp(a), u2f16(a), when=LOWERS_MEDIUMP)
