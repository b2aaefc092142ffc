"""Float arithmetic. Negation, absolute value and saturation are free on most instructions."""

from language import *


def is_ordinary(constant: Expr) -> Expr:
    """Whether a merged constant has neither overflowed nor vanished."""
    return iand(flt(0.0, fabs(constant)), flt(fabs(constant), float("inf")))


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
rule(fmul(a, k), 0.0, needs=NO_NAN | NO_SIGNED_ZERO, when=feq(k, 0.0))
rule(fmul(fneg(a), fneg(b)), fmul(a, b))
rule(fmul(fneg(a), k), fmul(a, fneg(k)))
rule(fmul(fabs(a), fabs(a)), fmul(a, a))
rule(fneg(once(fmul(a, b))), fmul(a, fneg(b)))
rule(fneg(once(fadd(a, b))), fadd(fneg(a), fneg(b)), needs=NO_SIGNED_ZERO)
rule(ffma(a, b, c), fadd(fmul(a, b), c), needs=REAL)

# Constants meet, and terms cancel.
rule(fmul(fmul(a, k), m), fmul(a, fmul(k, m)), needs=REAL, when=is_ordinary(fmul(k, m)))
rule(fadd(fadd(a, k), m), fadd(a, fadd(k, m)), needs=REAL)
rule(fadd(fneg(fadd(a, k)), m), fadd(fneg(a), fadd(m, fneg(k))), needs=REAL)
rule(fadd(fadd(a, b), fneg(a)), b, needs=REAL)
rule(fadd(fadd(fneg(a), b), a), b, needs=REAL)
rule(fadd(fneg(fadd(a, b)), a), fneg(b), needs=REAL)
rule(fadd(fmul(a, k), fmul(a, m)), fmul(a, fadd(k, m)), needs=REAL)
# A multiply and then an add is one instruction; the other order is two.
rule(fmul(once(fadd(a, k)), m), fadd(fmul(a, m), fmul(k, m)), needs=REAL,
     when=is_ordinary(fmul(k, m)))
rule(fmul(once(fadd(once(fmul(a, k)), b)), m), fadd(fmul(a, fmul(k, m)), fmul(b, m)), needs=REAL,
     when=feq(fabs(fmul(k, m)), 1.0))

# A dot product with a normalised vector scales once, and need not wait for the length.
scaled = once(fmul(once(fmul(a, c)), b))
rule(fadd(scaled, once(fmul(once(fmul(d, c)), e))), fmul(fadd(fmul(a, b), fmul(d, e)), c),
     needs=REAL, when=(varying(c), full_precision(scaled)))
rule(fadd(scaled, once(fmul(d, c))), fmul(fadd(fmul(a, b), d), c),
     needs=REAL, when=(varying(c), full_precision(scaled)))

rule(frcp(fsqrt(a)), frsq(a), needs=REAL)
rule(fmul(fsqrt(a), fsqrt(a)), a, needs=REAL)
rule(fsqrt(fmul(a, a)), fabs(a), needs=REAL)
rule(fexp2(flog2(a)), a, needs=REAL)
# What pow has become.
square = fmul(a, a)
fourth = fmul(square, square)
for exponent, power in ((2.0, square), (3.0, fmul(square, a)), (4.0, fourth),
                        (5.0, fmul(fourth, a)), (8.0, fmul(fourth, fourth))):
    rule(fexp2(fmul(flog2(a), exponent)), power, needs=REAL)

for to_integer in (ffloor, fceil, ftrunc, fround_even):
    rule(to_integer(a), a, when=integral(a))

# What the hardware's saturation makes of NaN and of -0 is not known.
ORDERED = NO_NAN | NO_SIGNED_ZERO
rule(fmin(a, a), a)
rule(fmax(a, a), a)
rule(fmin(fmax(a, 0.0), 1.0), fsat(a), needs=ORDERED)
rule(fmax(fmin(a, 1.0), 0.0), fsat(a), needs=ORDERED)
rule(fmin(fmin(a, k), m), fmin(a, fmin(k, m)))
rule(fmax(fmax(a, k), m), fmax(a, fmax(k, m)))
rule(fmax(a, k), a, needs=ORDERED, when=not_below(a, k))
rule(fmin(a, k), a, needs=ORDERED, when=not_above(a, k))
rule(fmin(a, 1.0), fsat(a), needs=ORDERED, when=not_below(a, 0.0))
rule(fmax(a, 0.0), fsat(a), needs=ORDERED, when=not_above(a, 1.0))
rule(fadd(once(fmax(a, k)), m), fsat(fadd(a, m)), needs=REAL,
     when=(feq(k, fneg(m)), fge(1.0, m), not_above(a, 0.0)))
rule(fsat(fsat(a)), fsat(a))
rule(fsat(fmin(a, 1.0)), fsat(a), needs=NO_NAN)
rule(fsat(a), a, needs=ORDERED, when=(not_below(a, 0.0), not_above(a, 1.0)))
