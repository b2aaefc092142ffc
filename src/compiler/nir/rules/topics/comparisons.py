"""Comparisons. A float is never taken to equal itself: that is how isnan is written."""

from language import *

rule(inot(once(feq(a, b))), fneu(a, b))
rule(inot(once(fneu(a, b))), feq(a, b))
rule(inot(once(flt(a, b))), fge(a, b), needs=NO_NAN)
rule(inot(once(fge(a, b))), flt(a, b), needs=NO_NAN)
for compare, opposite in ((ieq, ine), (ilt, ige), (ult, uge)):
    rule(inot(once(compare(a, b))), opposite(a, b))
    rule(inot(once(opposite(a, b))), compare(a, b))
    rule(compare(a, a), compare is ieq)
    rule(opposite(a, a), compare is not ieq)

rule(flt(a, a), False)
rule(fge(a, a), True, needs=NO_NAN)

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
    rule(compare(0.0, once(fadd(a, b))), compare(fneg(a), b), needs=REAL)
for compare in (flt, fge, feq, fneu):
    rule(compare(once(fadd(a, b)), 0.0), compare(a, fneg(b)), needs=REAL)

# The sum goes to the preamble.
for compare in (flt, fge):
    rule(compare(fadd(a, b), c), compare(a, fadd(c, fneg(b))), needs=REAL,
         when=(uniform(b), uniform(c), varying(a), full_precision(fadd(a, b))))
    rule(compare(c, fadd(a, b)), compare(fadd(c, fneg(b)), a), needs=REAL,
         when=(uniform(b), uniform(c), varying(a), full_precision(fadd(a, b))))
for compare in (flt, fge):
    # Scaling by a power of two moves no value across the bound.
    is_scale = iand(feq(frexp_sig(k), 0.5), flt(fabs(flog2(k)), 8.0))
    rule(compare(once(fmul(a, k)), b), compare(a, fmul(b, frcp(k))), needs=REAL,
         when=(is_scale, uniform(b)))

# all() and any() against one bound.
for compare, left, right in ((flt, fmax, fmin), (fge, fmin, fmax)):
    for join, of_left, of_right in ((iand, left, right), (ior, right, left)):
        for one, other, both in ((compare(a, c), compare(b, c), compare(of_left(a, b), c)),
                                 (compare(c, a), compare(c, b), compare(c, of_right(a, b)))):
            rule(join(once(one), once(other)), both, needs=NO_NAN)
            rule(join(once(join(p, once(one))), once(other)), join(p, both), needs=NO_NAN)
rule(iand(once(ieq(a[32], 0)), once(ieq(b[32], 0))), ieq(ior(a, b), 0))
rule(ior(once(ine(a[32], 0)), once(ine(b[32], 0))), ine(ior(a, b), 0))

for compare in (ieq, ine):
    rule(compare(iadd(a, k), m), compare(a, isub(m, k)))
    rule(compare(once(isub(a, b)), 0), compare(a, b))
    rule(compare(a[INT], k), compare is ine, when=(ine(k, 0), at_most(a, isub(k, 1))))

# What a bound decides.
rule(flt(a, k), False, when=not_below(a, k))
rule(ult(a, 0), False)
rule(uge(a, 0), True)
for compare, outcome in ((ult, True), (uge, False)):
    rule(compare(a, k), outcome, when=(ine(k, 0), at_most(a, isub(k, 1))))
for compare, outcome in ((ilt, True), (ige, False)):
    rule(compare(a[32], 0), not outcome, when=at_most(a, 0x7fffffff))
