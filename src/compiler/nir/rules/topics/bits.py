"""Bit operations, which are also those of booleans, and shifts."""

from language import *

rule(inot(inot(a)), a)

rule(iand(a, 0), 0)
rule(iand(a, -1), a)
rule(iand(a, a), a)
rule(iand(a, iand(a, b)), iand(a, b))
rule(iand(a[INT], k), a, when=bits_clear(a, inot(k)))
rule(iand(once(inot(a)), once(inot(b))), inot(ior(a, b)))

rule(ior(a, 0), a)
rule(ior(a, -1), -1)
rule(ior(a, a), a)
rule(ior(a, ior(a, b)), ior(a, b))
rule(ior(a, iand(inot(a), b)), ior(a, b))

rule(ixor(a, 0), a)
rule(ixor(a, -1), inot(a))
rule(ixor(a, a), 0)

for logic in (iand, ior, ixor):
    rule(logic(logic(a, k), m), logic(a, logic(k, m)))

for shift in (ishl, ishr, ushr):
    rule(shift(a, 0), a)
    rule(shift(0, a), 0)

# A count is taken modulo the size, so these go by size.
for size in NATIVE:
    x = a[size]
    total = iadd(iand(k, size - 1), iand(m, size - 1))
    for shift in (ishl, ishr, ushr):
        rule(shift(shift(x, k), m), shift(x, total), when=ult(total, size))
        rule(shift(x, iand(b, size - 1)), shift(x, b), when=SHIFT_COUNTS_WRAP)
    rule(ushr(ishl(x, k), k), iand(x, ushr(-1, k)))
    rule(ishl(ushr(x, k), k), iand(x, ishl(-1, k)))
    rule(ishl(ishr(x, k), k), iand(x, ishl(-1, k)))
    rule(ishr(ishl(x, k), k), x, when=within_signed(x, ushr((1 << size - 1) - 1, k)))
    rule(ishr(x, b), ushr(x, b), when=at_most(x, (1 << size - 1) - 1))
# The bytes of a half, with a sign or with a mask of their own.
rule(ishr(iand(a[16], 0xff00), 8), ishr(a, 8))
rule(iand(u2u32(iand(a[16], 0xff)), k), iand(u2u32(a), iand(k, 0xff)))
rule(ushr(once(iand(a[16], 0xff)), k), iand(ushr(a, k), ushr(0xff, k)))
rule(ishr(ixor(a[32], b), 31), ishr(b, 31), when=at_most(a, 0x7fffffff))
rule(iand(ishr(a[32], 31), 1), ushr(a, 31))
rule(ushr(a, k), 0, when=bits_clear(a, ishl(-1, k)))

for half, whole in ((16, 32), (32, 64)):
    pack, low, high = (op(name.format(f"{whole}_2x{half}"))
                       for name in ("pack_{}", "unpack_{}_x", "unpack_{}_y"))
    rule(low(pack(a, b)), a)
    rule(high(pack(a, b)), b)
    rule(pack(low(a), high(a)), a)
rule(pack_32_2x16(a, 0), u2u32(a))
rule(unpack_32_2x16_x(iand(a, 0xffff)), unpack_32_2x16_x(a))
