; assumes: With (ei), an integer add gives half of the sum, rounded down, and does not overflow.
; used by: src/adreno/compiler/select/alu.cpp: Op::uhadd
; used by: src/adreno/nir/rules/expand_integers.py: umul_high
; result: add.u (ei)
; result: add.s (ei)
; result: add.u (ei) of the low halves
; result: add.s (ei) of the low halves
@localsize 5, 1, 1
@invocationid(r0.x)
@buf 40 ; A row for each case: a, b, and from word 4 on the expected results.
   ; case: 3 and 4
   0x0003, 0x0004, 0, 0,  0x0003, 0x0003, 0x0003, 0x0003,
   ; case: all ones, twice
   0xffffffff, 0xffffffff, 0, 0,  0xffffffff, 0xffffffff, 0xffff, 0xffff,
   ; case: all ones and 0
   0xffffffff, 0, 0, 0,  0x7fffffff, 0xffffffff, 0x7fff, 0xffff,
   ; case: a signed overflow
   0x7fff7fff, 0x7fff7fff, 0, 0,  0x7fff7fff, 0x7fff7fff, 0x7fff, 0x7fff,
   ; case: an overflow of both kinds
   0x80008000, 0x80008001, 0, 0,  0x80008000, 0x80008000, 0x8000, 0x8000
@buf 40 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

(rpt1)cov.u32u16 hr10.x, (r)r1.x
add.u (ei)r2.x, r1.x, r1.y
add.s (ei)r2.y, r1.x, r1.y
(rpt5)nop
add.u (ei)hr10.z, hr10.x, hr10.y
add.s (ei)hr10.w, hr10.x, hr10.y
(rpt5)nop
(rpt1)cov.u16u32 r2.z, (r)hr10.z

(rpt5)nop
(rpt3)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.4.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.4.imm r4.x, r0.z, 1
end
