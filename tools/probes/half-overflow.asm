; assumes: Toward zero, a finite float narrows to at most 65504. With (even), and in half
;    arithmetic, an overflow gives infinity.
; used by: src/adreno/nir/target.cpp: .clamp_half_overflow
; result: cov.f32f16
; result: cov.f32f16 (even)
; result: add.f of the first result to itself
@localsize 5, 1, 1
@invocationid(r0.x)
@buf 40 ; A row for each case: a, and from word 4 on the expected results.
   ; case: 16384
   0x46800000, 0, 0, 0,  0x7400, 0x7400, 0x7800, 0,
   ; case: 65519
   0x477fef00, 0, 0, 0,  0x7bff, 0x7bff, 0x7c00, 0,
   ; case: 65520
   0x477ff000, 0, 0, 0,  0x7bff, 0x7c00, 0x7c00, 0,
   ; case: -1e10
   0xd01502f9, 0, 0, 0,  0xfbff, 0xfc00, 0xfc00, 0,
   ; case: infinity
   0x7f800000, 0, 0, 0,  0x7c00, 0x7c00, 0x7c00, 0
@buf 40 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

cov.f32f16 hr10.x, r1.x
cov.f32f16 (even)hr10.y, r1.x
(rpt5)nop
add.f hr10.z, hr10.x, hr10.x
(rpt5)nop
(rpt2)cov.u16u32 r2.x, (r)hr10.x

(rpt5)nop
(rpt2)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.3.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.3.imm r4.x, r0.z, 1
end
