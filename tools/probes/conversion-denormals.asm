; assumes: cov flushes a half denormal in both directions, and keeps its sign.
; used by: src/adreno/nir/target.cpp: .flush_16
; used by: src/adreno/nir/rules/expand_floats.py: fquantize2f16
; result: cov.f32f16 (even)
; result: cov.f16f32
; result: one after the other
@localsize 4, 1, 1
@invocationid(r0.x)
@buf 32 ; A row for each case: a float, the same as a half, and from word 4 on the expected results.
   ; case: 2^-15
   0x38000000, 0x0200, 0, 0,  0, 0, 0, 0,
   ; case: 2^-24
   0x33800000, 1, 0, 0,  0, 0, 0, 0,
   ; case: -2^-15
   0xb8000000, 0x8200, 0, 0,  0x8000, 0x80000000, 0x80000000, 0,
   ; case: 2^-14, the least normal half
   0x38800000, 0x0400, 0, 0,  0x0400, 0x38800000, 0x38800000, 0
@buf 32 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

cov.f32f16 (even)hr10.x, r1.x
cov.u32u16 hr10.y, r1.y
(rpt5)nop
cov.u16u32 r2.x, hr10.x
cov.f16f32 r2.y, hr10.y
cov.f16f32 r2.z, hr10.x

(rpt5)nop
(rpt2)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.3.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.3.imm r4.x, r0.z, 1
end
