"""Selects, and booleans that have become numbers."""

from language import *

rule(bcsel(True, a, b), a)
rule(bcsel(False, a, b), b)
rule(bcsel(p, a, a), a)
rule(bcsel(inot(p), a, b), bcsel(p, b, a))
rule(bcsel(p, bcsel(p, a, b), c), bcsel(p, a, c))
rule(bcsel(p, a, bcsel(p, b, c)), bcsel(p, a, c))
# The selects of a vector share the new condition.
rule(bcsel(p, once(bcsel(q, a, b)), b), bcsel(iand(p, q), a, b))
rule(bcsel(p, a, once(bcsel(q, a, b))), bcsel(ior(p, q), a, b))

rule(bcsel(p, q, False), iand(p, q))
rule(bcsel(p, q, p), iand(p, q))
rule(bcsel(p, True, q), ior(p, q))
rule(bcsel(p, p, q), ior(p, q))
rule(bcsel(p, False, q), iand(inot(p), q))
rule(bcsel(p, q, True), ior(inot(p), q))

ORDERED = NO_NAN | NO_SIGNED_ZERO
rule(bcsel(flt(a, b), a, b), fmin(a, b), needs=ORDERED)
rule(bcsel(flt(a, b), b, a), fmax(a, b), needs=ORDERED)
rule(bcsel(fge(a, b), a, b), fmax(a, b), needs=ORDERED)
rule(bcsel(fge(a, b), b, a), fmin(a, b), needs=ORDERED)
rule(bcsel(flt(a, 0.0), fneg(a), a), fabs(a), needs=ORDERED)
rule(bcsel(fge(a, 0.0), a, fneg(a)), fabs(a), needs=ORDERED)
for less, at_least, smaller, larger in ((ilt, ige, imin, imax), (ult, uge, umin, umax)):
    rule(bcsel(less(a, b), a, b), smaller(a, b))
    rule(bcsel(less(a, b), b, a), larger(a, b))
    rule(bcsel(at_least(a, b), a, b), larger(a, b))
    rule(bcsel(at_least(a, b), b, a), smaller(a, b))

# An operation on a choice of constants is a choice of constants.
for binary in (fadd, fmul, iadd, imul, ishl, iand):
    rule(binary(once(bcsel(p, k, m)), n), bcsel(p, binary(k, n), binary(m, n)))
for unary in (fneg, frcp, i2f32, u2f32, f2i32):
    rule(unary(once(bcsel(p, k, m))), bcsel(p, unary(k), unary(m)))

early(bcsel(p, 1.0, 0.0)[32], b2f32(p))
early(bcsel(p, 1, 0)[32], b2i32(p))
rule(fmul(b2f32(p), b2f32(q)), b2f32(iand(p, q)))
rule(fadd(fneg(b2f32(p)), 1.0), b2f32(inot(p)))
# mix() with step() as its weight.
rule(fadd(fmul(a, b2f32(inot(p))), fmul(b, b2f32(p))), bcsel(p, b, a), needs=REAL)
rule(fadd(fmul(fadd(b, fneg(a)), b2f32(p)), a), bcsel(p, b, a), needs=REAL)
# The filter of a shadow map: mix() of two steps.
rule(fadd(once(fmul(once(fadd(once(b2f32(p)), fneg(b2f32(q)))), a)), b2f32(q)),
     fadd(bcsel(p, a, 0.0), bcsel(q, fadd(fneg(a), 1.0), 0.0)), needs=REAL)
rule(fmul(a, once(b2f32(p))), bcsel(p, a, 0.0), needs=NO_NAN | NO_SIGNED_ZERO)
rule(imul(a, b2i32(p)), bcsel(p, a, 0))
