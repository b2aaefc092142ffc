; assumes: (sat) turns a NaN into 0, as clamp(x, 0.0, 1.0) does.
; used by: src/compiler/nir/rules/topics/floats.py: fsat
; used by: src/adreno/compiler/select/emitter.cpp: saturate
; result: (sat) of a
; result: (sat) of a + b
; result: (sat) of a * a + b
; result: (sat) of a + b in halves
@localsize 5, 1, 1
@invocationid(r0.x)
@buf 40 ; A row for each case: a, b, and from word 4 on the expected results.
   ; case: a NaN
   0x7fc00000, 0, 0, 0,  0, 0, 0, 0,
   ; case: a negative NaN
   0xffc00000, 0, 0, 0,  0, 0, 0, 0,
   ; case: infinity and its negative
   0x7f800000, 0xff800000, 0, 0,  0x3f800000, 0, 0, 0,
   ; case: 0.5 and 0.25
   0x3f000000, 0x3e800000, 0, 0,  0x3f000000, 0x3f400000, 0x3f000000, 0x3a00,
   ; case: -2 and 0
   0xc0000000, 0, 0, 0,  0, 0, 0x3f800000, 0
@buf 40 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

(rpt1)cov.f32f16 hr10.x, (r)r1.x
(sat)absneg.f r2.x, r1.x
(sat)add.f r2.y, r1.x, r1.y
(sat)mad.f32 r2.z, r1.x, r1.x, r1.y
(rpt5)nop
(sat)add.f hr10.z, hr10.x, hr10.y
(rpt5)nop
cov.u16u32 r2.w, hr10.z

(rpt5)nop
(rpt3)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.4.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.4.imm r4.x, r0.z, 1
end
