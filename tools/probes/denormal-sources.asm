; assumes: Arithmetic and comparisons read a denormal as a zero of the same sign.
; used by: src/adreno/nir/target.cpp: .flush_32
; used by: src/compiler/nir/arithmetic.cpp: flush_single
; result: mul.f
; result: cmps.f.eq with 0
; result: mul.f of halves
; result: cmps.f.eq of a half with 0
@localsize 3, 1, 1
@invocationid(r0.x)
@buf 24 ; A row for each case: two floats, two halves, and from word 4 on the expected results.
   ; case: a denormal and a large factor
   0x00400000, 0x5f800000, 0x0200, 0x5c00,  0, 1, 0, 1,
   ; case: the same, negative
   0x80400000, 0x5f800000, 0x8200, 0x5c00,  0x80000000, 1, 0x8000, 1,
   ; case: the least normal number and that factor
   0x00800000, 0x5f800000, 0x0400, 0x5c00,  0x20800000, 0, 0x2400, 0
@buf 24 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

(rpt1)cov.u32u16 hr10.x, (r)r1.z
mul.f r2.x, r1.x, r1.y
cmps.f.eq r2.y, r1.x, (0.0)
(rpt5)nop
mul.f hr10.z, hr10.x, hr10.y
cmps.f.eq hr10.w, hr10.x, h(0.0)
(rpt5)nop
(rpt1)cov.u16u32 r2.z, (r)hr10.z

(rpt5)nop
(rpt3)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.4.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.4.imm r4.x, r0.z, 1
end
