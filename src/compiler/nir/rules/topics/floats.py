"""Float arithmetic. Negation, absolute value and saturation are free on most instructions.

No rule regroups a sum or multiplies one out, unless that is exact. Authors subtract nearby numbers
on purpose, and the order in which they wrote it is what keeps the difference.
"""

from language import *


def is_ordinary(constant: Expr) -> Expr:
    """Whether a merged constant has neither overflowed nor lost digits as a denormal. At every
    size, a quarter of a denormal has an infinite reciprocal."""
    infinity = float("inf")
    return iand(flt(fabs(frcp(fmul(constant, 0.25))), infinity), flt(fabs(constant), infinity))


def is_power_of_two(constant: Expr) -> Expr:
    return feq(fabs(frexp_sig(constant)), 0.5)


def is_between(constant: Expr, low: float, high: float) -> Expr:
    return iand(fge(fabs(constant), low), flt(fabs(constant), high))


rule(fneg(fneg(a)), a)
rule(fabs(fneg(a)), fabs(a))
rule(fabs(fabs(a)), fabs(a))
rule(fabs(a), a, needs=NO_SIGNED_ZERO, when=not_below(a, 0.0))

rule(fadd(a, -0.0), a)
rule(fadd(a, 0.0), a, needs=NO_SIGNED_ZERO)
rule(fadd(a, fneg(a)), 0.0, needs=NO_NAN)
early(fadd(a, a), fmul(a, 2.0))

rule(fmul(a, 1.0), a)
rule(fmul(a, -1.0), fneg(a))
rule(fmul(a, k), 0.0, needs=ABSORBING_ZERO | NO_SIGNED_ZERO, when=feq(k, 0.0))
rule(fmul(fneg(a), fneg(b)), fmul(a, b))
rule(fmul(fneg(a), k), fmul(a, fneg(k)))
rule(fmul(fabs(a), fabs(a)), fmul(a, a))
rule(fneg(once(fmul(a, b))), fmul(a, fneg(b)))
rule(fneg(once(fadd(a, b))), fadd(fneg(a), fneg(b)), needs=NO_SIGNED_ZERO)
difference = fadd(a, fneg(b))
rule(fmul(difference, fadd(fneg(a), b)), fmul(difference, fneg(difference)), needs=NO_SIGNED_ZERO)
rule(ffma(a, b, c), fadd(fmul(a, b), c), needs=REAL)

# Scaling up by a power of two rounds nothing, so this much is open even to a position.
rule(fmul(fmul(a, k), m), fmul(a, fmul(k, m)),
     when=(is_power_of_two(k), fge(fabs(k), 1.0), fge(fabs(m), 1.0), is_ordinary(fmul(k, m))))
rule(fmul(fmul(a, k), m), fmul(a, fmul(k, m)), needs=INEXACT, when=is_ordinary(fmul(k, m)),
     within=Tolerance(ulps=4))
# A multiply and then an add is one instruction; the other order is two. A power of two rounds
# nothing, and so small a constant cannot bring an overflowed product back, even in 16 bits.
rule(fmul(once(fadd(a[32], k)), m), fadd(fmul(a, m), fmul(k, m)), needs=NO_SIGNED_ZERO,
     when=(is_power_of_two(m), is_between(m, 2.0 ** -16, 2.0 ** 16),
           is_between(fmul(k, m), 2.0 ** -10, 16.0)))

rule(frcp(fsqrt(a)), frsq(a), needs=INEXACT, within=Tolerance(ulps=2))
rule(fmul(fsqrt(a), fsqrt(a)), a, needs=INEXACT | NO_SIGNED_ZERO, when=not_below(a, 0.0),
     within=Tolerance(ulps=2))
rule(fsqrt(fmul(a, a)), fabs(a), needs=INEXACT, within=Tolerance(ulps=1))
rule(frcp(once(fexp2(a))), fexp2(fneg(a)), needs=INEXACT, within=Tolerance(ulps=2))
# What pow has become. The error is the pattern's own: the logarithm's, times the exponent.
square = fmul(a, a)
fourth = fmul(square, square)
for logarithm, power in ((flog2(a), a), (fmul(flog2(a), 2.0), square),
                         (fmul(flog2(a), 3.0), fmul(square, a)), (fmul(flog2(a), 4.0), fourth),
                         (fmul(flog2(a), 5.0), fmul(fourth, a)),
                         (fmul(flog2(a), 8.0), fmul(fourth, fourth)),
                         (fmul(flog2(a), 0.5), fsqrt(a))):
    for size, largest_exponent in ((16, 16), (32, 128)):
        rule(fexp2(logarithm[size]), power, needs=INEXACT | NO_SIGNED_ZERO,
             within=Tolerance(ulps=2 * largest_exponent))

for to_integer in (ffloor, fceil, ftrunc, fround_even):
    rule(to_integer(a), a, when=integral(a))

# fmin and fmax give their other operand for a NaN, and fsat gives 0. Shaders scrub NaNs that way,
# so a clamp goes only if its operand cannot be one.
rule(fmin(a, a), a)
rule(fmax(a, a), a)
rule(fmin(fmin(a, k), m), fmin(a, fmin(k, m)))
rule(fmax(fmax(a, k), m), fmax(a, fmax(k, m)))
rule(fsat(fsat(a)), fsat(a))
rule(fsat(fmin(a, 1.0)), fsat(a), when=not_nan(a))
for pattern, replacement, when in (
    (fmin(fmax(a, 0.0), 1.0), fsat(a), ()),
    (fmax(fmin(a, 1.0), 0.0), fsat(a), (not_nan(a),)),
    (fmax(a, k), a, (not_below(a, k), not_nan(a))),
    (fmin(a, k), a, (not_above(a, k), not_nan(a))),
    (fmax(a, k), k, (not_above(a, k),)),
    (fmin(a, k), k, (not_below(a, k),)),
    (fmin(a, 1.0), fsat(a), (not_below(a, 0.0), not_nan(a))),
    (fmax(a, 0.0), fsat(a), (not_above(a, 1.0),)),
    (fadd(once(fmax(a, k)), m), fsat(fadd(a, m)),
     (feq(k, fneg(m)), fge(1.0, fabs(m)), not_above(a, 0.0))),
    (fsat(a), a, (not_below(a, 0.0), not_above(a, 1.0), not_nan(a))),
):
    rule(pattern, replacement, needs=NO_SIGNED_ZERO, when=when)
