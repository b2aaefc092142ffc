"""Comparisons. Each keeps its answer for a NaN, since that is how shaders test for one."""

from language import *

rule(inot(once(feq(a, b))), fneu(a, b))
rule(inot(once(fneu(a, b))), feq(a, b))
rule(inot(once(flt(a, b))), fge(a, b), when=(not_nan(a), not_nan(b)))
rule(inot(once(fge(a, b))), flt(a, b), when=(not_nan(a), not_nan(b)))
for compare, opposite in ((ieq, ine), (ilt, ige), (ult, uge)):
    rule(inot(once(compare(a, b))), opposite(a, b))
    rule(inot(once(opposite(a, b))), compare(a, b))
    rule(compare(a, a), compare is ieq)
    rule(opposite(a, a), compare is not ieq)

rule(flt(a, a), False)

rule(ieq(p, True), p)
rule(ieq(p, False), inot(p))
rule(ine(p, q), ixor(p, q))

ORDERS = (flt, fge, ilt, ige, ult, uge)
for compare in (feq, fneu, ieq, ine) + ORDERS:
    is_float = compare in (feq, fneu, flt, fge)
    choices = [(bcsel(p, k, m), k, m)]
    for size in NATIVE:
        number = op(f"b2f{size}" if is_float else f"b2i{size}")
        choices.append((number(p), 1.0 if is_float else 1, 0.0 if is_float else 0))
    for choice, if_true, if_false in choices:
        rule(compare(choice, n), bcsel(p, compare(if_true, n), compare(if_false, n)))
        if compare in ORDERS:
            rule(compare(n, choice), bcsel(p, compare(n, if_true), compare(n, if_false)))

for compare in (flt, fge):
    rule(compare(fneg(a), fneg(b)), compare(b, a))
    rule(compare(fneg(a), k), compare(fneg(k), a))
    rule(compare(k, fneg(a)), compare(a, fneg(k)))

# The sign of a sum is exact, unless it is flushed. Opposite infinities add up to NaN, for which
# only flt gives what it does for equal operands.
rule(flt(0.0, once(fadd(a, b))), flt(fneg(a), b), needs=INEXACT)
rule(flt(once(fadd(a, b)), 0.0), flt(a, fneg(b)), needs=INEXACT)
is_finite = flt(fabs(k), float("inf"))
rule(fge(0.0, once(fadd(a, k))), fge(fneg(k), a), needs=INEXACT, when=is_finite)
for compare in (fge, feq, fneu):
    rule(compare(once(fadd(a, k)), 0.0), compare(a, fneg(k)), needs=INEXACT, when=is_finite)

# any() against one bound. all() has no such form: fmin and fmax would pass over a NaN.
for compare, left, right in ((flt, fmin, fmax), (fge, fmax, fmin)):
    for one, other, both in ((compare(a, c), compare(b, c), compare(left(a, b), c)),
                             (compare(c, a), compare(c, b), compare(c, right(a, b)))):
        rule(ior(once(one), once(other)), both, when=MIN_MAX_SKIP_NAN)
        rule(ior(once(ior(p, once(one))), once(other)), ior(p, both), when=MIN_MAX_SKIP_NAN)
rule(iand(once(ieq(a[32], 0)), once(ieq(b[32], 0))), ieq(ior(a, b), 0))
rule(ior(once(ine(a[32], 0)), once(ine(b[32], 0))), ine(ior(a, b), 0))

for compare in (ieq, ine):
    rule(compare(iadd(a, k), m), compare(a, isub(m, k)))
    rule(compare(once(isub(a, b)), 0), compare(a, b))
    rule(compare(a[INT], k), compare is ine, when=(ine(k, 0), at_most(a, isub(k, 1))))

# What a bound decides.
rule(flt(a, k), False, when=not_below(a, k))
early(flt(k, a), False, when=not_above(a, k))
early(fge(a, k), True, when=(not_below(a, k), not_nan(a)))
early(fge(k, a), True, when=(not_above(a, k), not_nan(a)))
rule(ult(a, 0), False)
rule(uge(a, 0), True)
for compare, outcome in ((ult, True), (uge, False)):
    rule(compare(a, k), outcome, when=(ine(k, 0), at_most(a, isub(k, 1))))
    early(compare(k, a), not outcome, when=at_most(a, k))
for compare, outcome in ((ilt, True), (ige, False)):
    rule(compare(a[32], 0), not outcome, when=at_most(a, 0x7fffffff))
    early(compare(a[32], k), outcome, when=(ilt(0, k), at_most(a, isub(k, 1))))
    early(compare(k, a[32]), not outcome, when=(ige(k, 0), at_most(a, k)))
