; assumes: A float converts to an integer toward zero. One that is out of range saturates, and a
;    NaN gives 0.
; used by: src/compiler/nir/arithmetic.cpp: float_to_signed
; result: cov.f32u32
; result: cov.f32s32
@localsize 5, 1, 1
@invocationid(r0.x)
@buf 40 ; A row for each case: a, and from word 4 on the expected results.
   ; case: 2.75
   0x40300000, 0, 0, 0,  0x0002, 0x0002, 0, 0,
   ; case: -2.75
   0xc0300000, 0, 0, 0,  0, 0xfffffffe, 0, 0,
   ; case: 2^32
   0x4f800000, 0, 0, 0,  0xffffffff, 0x7fffffff, 0, 0,
   ; case: -2^32
   0xcf800000, 0, 0, 0,  0, 0x80000000, 0, 0,
   ; case: a NaN
   0x7fc00000, 0, 0, 0,  0, 0, 0, 0
@buf 40 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

cov.f32u32 r2.x, r1.x
cov.f32s32 r2.y, r1.x

(rpt5)nop
(rpt1)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.2.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.2.imm r4.x, r0.z, 1
end
