; assumes: rcp, rsq, log2 and exp2 treat zero and infinity as IEEE 754 does, so that pow(0.0, y)
;    is 0.
; used by: src/adreno/nir/rules/expand_floats.py: fpow
; result: rcp of a
; result: rsq of a
; result: log2 of a
; result: exp2 of b
@localsize 2, 1, 1
@invocationid(r0.x)
@buf 16 ; A row for each case: a, b, and from word 4 on the expected results.
   ; case: 0 and -infinity
   0, 0xff800000, 0, 0,  0x7f800000, 0x7f800000, 0xff800000, 0,
   ; case: infinity, twice
   0x7f800000, 0x7f800000, 0, 0,  0, 0, 0x7f800000, 0x7f800000
@buf 16 0 ; A row for each case: the results, and from word 4 on a 1 for each that is right.

shl.b r0.y, r0.x, 3
(rpt5)nop
add.u r0.z, r0.y, 4
(rpt5)nop
ldib.b.untyped.1d.u32.4.imm r1.x, r0.y, 0
ldib.b.untyped.1d.u32.4.imm r3.x, r0.z, 0
(sy)nop

rcp r2.x, r1.x
rsq r2.y, r1.x
log2 r2.z, r1.x
exp2 r2.w, r1.y
(ss)nop

(rpt5)nop
(rpt3)cmps.u.eq r4.x, (r)r2.x, (r)r3.x
(rpt5)nop
stib.b.untyped.1d.u32.4.imm r2.x, r0.y, 1
stib.b.untyped.1d.u32.4.imm r4.x, r0.z, 1
end
