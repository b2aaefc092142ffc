; assumes: A half operation with a full destination rounds its result to a half before it widens
;    it.
; used by: src/adreno/compiler/select/widths.cpp: converts_float_result
; result: add.f
; result: mul.f
; result: mad.f16 of a * b + b
@localsize 3, 1, 1
@invocationid(r0.x)
@buf 24 ; A row for each case: halves a and b, and from word 4 on the expected results.
   ; case: the sum is a tie
   0x3c01, 0x1000, 0, 0,  0x3f804000, 0x3a002000, 0x3a800000, 0,
   ; case: the product is inexact
   0x3c01, 0x3c01, 0, 0,  0x40002000, 0x3f804000, 0x40004000, 0,
   ; case: 65504, twice
   0x7bff, 0x7bff, 0, 0,  0x7f800000, 0x7f800000, 0x7f800000, 0
@buf 24 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

(rpt1)cov.u32u16 hr10.x, (r)r1.x
(rpt5)nop
add.f r2.x, hr10.x, hr10.y
mul.f r2.y, hr10.x, hr10.y
mad.f16 r2.z, hr10.x, hr10.y, hr10.y

(rpt5)nop
(rpt2)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.3.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.3.imm r4.x, r0.z, 1
end
