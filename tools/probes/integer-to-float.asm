; assumes: An integer converts to a float toward zero, or with (even) to nearest even.
; used by: src/adreno/nir/target.cpp: .int_to_float
; used by: src/adreno/compiler/select/alu.cpp: rounds_to_even
; result: cov.u32f32 (even)
; result: cov.u32f32
; result: cov.s32f32 (even)
; result: cov.s32f32
@localsize 5, 1, 1
@invocationid(r0.x)
@buf 40 ; A row for each case: a, and from word 4 on the expected results.
   ; case: 2^24 + 1, a tie
   0x01000001, 0, 0, 0,  0x4b800000, 0x4b800000, 0x4b800000, 0x4b800000,
   ; case: 2^24 + 3, a tie
   0x01000003, 0, 0, 0,  0x4b800002, 0x4b800001, 0x4b800002, 0x4b800001,
   ; case: 2^31 - 1
   0x7fffffff, 0, 0, 0,  0x4f000000, 0x4effffff, 0x4f000000, 0x4effffff,
   ; case: 2^31 + 1, or -2^31 + 1
   0x80000001, 0, 0, 0,  0x4f000000, 0x4f000000, 0xcf000000, 0xceffffff,
   ; case: 2^32 - 1, or -1
   0xffffffff, 0, 0, 0,  0x4f800000, 0x4f7fffff, 0xbf800000, 0xbf800000
@buf 40 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

cov.u32f32 (even)r2.x, r1.x
cov.u32f32 r2.y, r1.x
cov.s32f32 (even)r2.z, r1.x
cov.s32f32 r2.w, r1.x

(rpt5)nop
(rpt3)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.4.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.4.imm r4.x, r0.z, 1
end
