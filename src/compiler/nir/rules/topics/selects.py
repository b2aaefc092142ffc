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
rule(bcsel(p, once(bcsel(q, a, b)), a), bcsel(iand(p, inot(q)), b, a))
rule(bcsel(p, b, once(bcsel(q, a, b))), bcsel(iand(inot(p), q), a, b))

rule(bcsel(p, q, False), iand(p, q))
rule(bcsel(p, q, p), iand(p, q))
rule(bcsel(p, True, q), ior(p, q))
rule(bcsel(p, p, q), ior(p, q))
rule(bcsel(p, False, q), iand(inot(p), q))
rule(bcsel(p, q, True), ior(inot(p), q))

# A NaN makes the select take its last operand, where fmin and fmax take the one that is no NaN.
for compare, smaller, larger in ((flt, fmin, fmax), (fge, fmax, fmin)):
    rule(bcsel(compare(a, b), a, b), smaller(a, b), needs=NO_SIGNED_ZERO,
         when=(MIN_MAX_SKIP_NAN, not_nan(b)))
    rule(bcsel(compare(a, b), b, a), larger(a, b), needs=NO_SIGNED_ZERO,
         when=(MIN_MAX_SKIP_NAN, not_nan(a)))
rule(bcsel(flt(a, 0.0), fneg(a), a), fabs(a), needs=NO_SIGNED_ZERO)
rule(bcsel(fge(a, 0.0), a, fneg(a)), fabs(a), needs=NO_SIGNED_ZERO)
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

# A choice among uniforms is made in the preamble, so an optional step costs only the step.
for binary, identity, needs in ((fadd, -0.0, NO_SIGNED_ZERO), (fmul, 1.0, NO_SIGNED_ZERO),
                                (iadd, 0, NOTHING)):
    step = once(binary(a, b))
    is_uniform = (per_draw(p), per_draw(b))
    early(bcsel(p, step, a), binary(a, bcsel(p, b, identity)), needs=needs, when=is_uniform)
    early(bcsel(p, a, step), binary(a, bcsel(p, identity, b)), needs=needs, when=is_uniform)
    early(bcsel(p, step, once(binary(a, c))), binary(a, bcsel(p, b, c)),
          when=(*is_uniform, per_draw(c)))

early(bcsel(p, 1.0, 0.0)[32], b2f32(p))
early(bcsel(p, 0.0, 1.0)[32], b2f32(inot(p)))
early(bcsel(p, 1, 0)[32], b2i32(p))
rule(fmul(b2f32(p), b2f32(q)), b2f32(iand(p, q)))
rule(bcsel(p, once(b2f32(q)), 0.0), b2f32(iand(p, q)))
rule(fadd(fneg(b2f32(p)), 1.0), b2f32(inot(p)))
# step() as a factor, or as the weight of mix().
MASKING = ABSORBING_ZERO | NO_SIGNED_ZERO
rule(fadd(fmul(a, b2f32(inot(p))), fmul(b, b2f32(p))), bcsel(p, b, a), needs=MASKING)
rule(fadd(bcsel(p, 0.0, a), fmul(b, b2f32(p))), bcsel(p, b, a), needs=MASKING)
rule(fadd(bcsel(p, a, 0.0), fmul(b, b2f32(inot(p)))), bcsel(p, a, b), needs=MASKING)
rule(fadd(bcsel(p, a, 0.0), bcsel(p, 0.0, b)), bcsel(p, a, b), needs=NO_SIGNED_ZERO)
rule(fmul(a, once(b2f32(p))), bcsel(p, a, 0.0), needs=MASKING)
rule(imul(a, b2i32(p)), bcsel(p, a, 0))
