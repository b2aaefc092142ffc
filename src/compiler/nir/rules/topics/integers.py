"""Integer arithmetic. Constants move to the outside of a sum, where addressing can take them."""

from language import *


def is_power_of_two(constant: Expr) -> Expr:
    return ieq(bit_count(constant), 1)


def not_negative(value: Expr, size: int) -> Fact:
    return at_most(value, (1 << size - 1) - 1)


rule(ineg(ineg(a)), a)
rule(ineg(once(isub(a, b))), isub(b, a))
rule(iabs(ineg(a)), iabs(a))
# A signed quotient that is divided again.
sign = ishr(b[32], 31)
rule(iabs(isub(ixor(a, sign), sign)), iabs(a))

rule(iadd(a, 0), a)
rule(iadd(iadd(a, k), m), iadd(a, iadd(k, m)), inherits=RELAXED | NO_WRAP)
rule(iadd(isub(k, a), m), isub(iadd(k, m), a))
rule(iadd(a, ineg(b)), isub(a, b))
rule(iadd(isub(a, b), b), a)
rule(iadd(once(iadd(a, k)), b), iadd(iadd(a, b), k), inherits=RELAXED | NO_WRAP)

for dot in (udot_4x8, sudot_4x8, sdot_4x8):
    rule(iadd(once(dot(a, b, 0)), c), dot(a, b, c), inherits=NOTHING)
for saturating_add in (iadd_sat, uadd_sat):
    rule(saturating_add(a, 0), a)

rule(isub(a, k), iadd(a, ineg(k)))
rule(isub(0, a), ineg(a))
rule(isub(a, a), 0)
rule(isub(iadd(a, b), a), b)
rule(isub(k, iadd(a, m)), isub(isub(k, m), a))

rule(imul(a, 0), 0)
rule(imul(a, -1), ineg(a))
rule(imul(ishl(a, k), m), imul(a, ishl(m, k)))
rule(imul(a, k), ishl(a, find_lsb(k)), when=is_power_of_two(k), inherits=RELAXED | NO_WRAP)
rule(ishl(once(imul(a, k)), m), imul(a, ishl(k, m)))
# Neighbouring elements of an array then share the product.
early(imul(iadd(a, k), m), iadd(imul(a, m), imul(k, m)))
early(ishl(iadd(a, k), m), iadd(ishl(a, m), ishl(k, m)))

for multiply in (imul24, umul24, imul_high, umul_high):
    rule(multiply(a, 0), 0)
rule(umul_high(a[32], b), 0, when=(at_most(a, 0xffff), at_most(b, 0xffff)))
# The high word of a sign-extended factor.
rule(imul(ishr(a[32], 31), b), iand(ishr(a, 31), ineg(b)))

rule(udiv(a, k), ushr(a, find_lsb(k)), when=is_power_of_two(k))
rule(umod(a, k), iand(a, isub(k, 1)), when=is_power_of_two(k))
rule(imod(a, k), iand(a, isub(k, 1)), when=iand(is_power_of_two(k), ilt(0, k)))
rule(idiv(a, 1), a)
for size in NATIVE:
    rule(iabs(a[size]), a, when=not_negative(a, size))
    rule(idiv(a[size], b), udiv(a, b), when=(not_negative(a, size), not_negative(b, size)))
    for remainder in (irem, imod):
        rule(remainder(a[size], b), umod(a, b), when=(not_negative(a, size), not_negative(b, size)))

for extreme in (imin, imax, umin, umax):
    rule(extreme(a, a), a)
    rule(extreme(extreme(a, k), m), extreme(a, extreme(k, m)))
rule(umin(a[NATIVE], k), a, when=at_most(a, k))
rule(imax(a[32], k), a, when=(ige(0, k), not_negative(a, 32)))
rule(imin(a[32], k), a, when=(ige(k, 0), at_most(a, k)))
