; assumes: min.f and max.f pass over a NaN, and put -0 below +0. sign.f keeps -0, and gives 0 for
;    a NaN.
; used by: src/compiler/nir/tables/opcodes.py: fsign
; used by: src/compiler/nir/rules/topics/floats.py: fmax
; result: min.f
; result: max.f
; result: sign.f of a
@localsize 4, 1, 1
@invocationid(r0.x)
@buf 32 ; A row for each case: a, b, and from word 4 on the expected results.
   ; case: -0 and +0
   0x80000000, 0, 0, 0,  0x80000000, 0, 0x80000000, 0,
   ; case: +0 and -0
   0, 0x80000000, 0, 0,  0x80000000, 0, 0, 0,
   ; case: a NaN and 1
   0x7fc00000, 0x3f800000, 0, 0,  0x3f800000, 0x3f800000, 0, 0,
   ; case: -2 and a NaN
   0xc0000000, 0x7fc00000, 0, 0,  0xc0000000, 0xc0000000, 0xbf800000, 0
@buf 32 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

min.f r2.x, r1.x, r1.y
max.f r2.y, r1.x, r1.y
sign.f r2.z, r1.x

(rpt5)nop
(rpt2)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.3.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.3.imm r4.x, r0.z, 1
end
