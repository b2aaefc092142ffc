; assumes: mad is not fused: it rounds and flushes its product as mul.f does, and then adds.
; used by: src/adreno/nir/target.cpp: .fused
; used by: src/adreno/nir/rules/late.py: UNFUSED
; result: mad.f32 of a * a + c
; result: mad.f16 of a * a + c
@localsize 3, 1, 1
@invocationid(r0.x)
@buf 24 ; A row for each case: floats a and c, halves a and c, and from word 4 on the expected results.
   ; case: c cancels the rounded product
   0x3f800800, 0xbf801000, 0x3c10, 0xbc20,  0, 0, 0, 0,
   ; case: the product is a denormal
   0x1f800000, 0x00800000, 0x1c00, 0x0400,  0x00800000, 0x0400, 0, 0,
   ; case: only the product overflows
   0x5f800000, 0xff7fffff, 0x5c00, 0xfbff,  0x7f800000, 0x7c00, 0, 0
@buf 24 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

(rpt1)cov.u32u16 hr10.x, (r)r1.z
mad.f32 r2.x, r1.x, r1.x, r1.y
(rpt5)nop
mad.f16 hr10.z, hr10.x, hr10.x, hr10.y
(rpt5)nop
cov.u16u32 r2.y, hr10.z

(rpt5)nop
(rpt1)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.2.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.2.imm r4.x, r0.z, 1
end
