; assumes: f32 to f16 rounds toward zero, in cov and in the half destination of a full operation.
;    With (even) it rounds to nearest even.
; used by: src/adreno/nir/target.cpp: .narrowing
; used by: src/adreno/compiler/select/widths.cpp: resize_float
; result: cov.f32f16
; result: cov.f32f16 (even)
; result: mul.f by 1 to a half
@localsize 4, 1, 1
@invocationid(r0.x)
@buf 32 ; A row for each case: a, and from word 4 on the expected results.
   ; case: a tie above an even half
   0x3f801000, 0, 0, 0,  0x3c00, 0x3c00, 0x3c00, 0,
   ; case: a tie above an odd half
   0x3f803000, 0, 0, 0,  0x3c01, 0x3c02, 0x3c01, 0,
   ; case: just below the next half
   0x3f801fff, 0, 0, 0,  0x3c00, 0x3c01, 0x3c00, 0,
   ; case: the same, negative
   0xbf801fff, 0, 0, 0,  0xbc00, 0xbc01, 0xbc00, 0
@buf 32 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

cov.f32f16 hr10.x, r1.x
cov.f32f16 (even)hr10.y, r1.x
mul.f hr10.z, r1.x, (1.0)
(rpt5)nop
(rpt2)cov.u16u32 r2.x, (r)hr10.x

(rpt5)nop
(rpt2)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.3.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.3.imm r4.x, r0.z, 1
end
