"""The late rules: the hardware's own operations, which would hide their parts from other rules."""

from language import *

# mad rounds twice, so forming it is exact. It takes no absolute value, but does take a negation.
# A product with other uses comes second: fusing it still shortens a chain, and it may then die.
for product in (once(fmul(a, b)), fmul(a, b)):
    late(fadd(product, c), fmad(a, b, c), when=UNFUSED)
    late(fadd(fneg(product), c), fmad(fneg(a), b, c), when=UNFUSED)
late(fneg(once(fmad(a, b, c))), fmad(fneg(a), b, fneg(c)), needs=NO_SIGNED_ZERO)
# Inverting a condition takes an instruction, but a select takes it either way round.
for size in NATIVE:
    late(op(f"b2f{size}")(inot(p)), bcsel(p, expr(0.0)[size], 1.0))
# A select has no modifiers, so negating one side takes an instruction. A vector shares the factor.
for size in NATIVE:
    one = expr(1.0)[size]
    late(bcsel(p, a[size], fneg(a)), fmul(a, bcsel(p, one, -1.0)), needs=NO_SIGNED_ZERO)
    late(bcsel(p, fneg(a[size]), a), fmul(a, bcsel(p, -1.0, one)), needs=NO_SIGNED_ZERO)
# Two sides that differ in one operand. This is late so that it undoes neither a multiply-add nor
# the preamble's work.
for binary in (fadd, fmul, iadd):
    late(bcsel(p, once(binary(a, b)), once(binary(a, c))), binary(a, bcsel(p, b, c)))
late(bcsel(p, once(fmad(a, b, c)), once(fmad(a, d, c))), fmad(a, bcsel(p, b, d), c))
late(bcsel(p, once(fmad(a, b, c)), once(fmad(a, b, d))), fmad(a, b, bcsel(p, c, d)))

# Only the signed 24-bit multiply has a multiply-add.
SIGNED_24, UNSIGNED_24 = 0x7fffff, 0xffffff
low = umul_low_adreno(a, b)
late(imul(a[32], b), imul24(a, b), when=(within_signed(a, SIGNED_24), within_signed(b, SIGNED_24)),
     inherits=NOTHING)
late(imul(a[32], b), umul24(a, b), when=(at_most(a, UNSIGNED_24), at_most(b, UNSIGNED_24)),
     inherits=NOTHING)
late(imul(a[32], b), imadsh_adreno(b, a, low), when=at_most(b, 0xffff), inherits=NOTHING)
late(imul(a[32], b), imadsh_adreno(b, a, imadsh_adreno(a, b, low)), inherits=NOTHING)
late(iadd(once(imadsh_adreno(a, b, once(imul24(d, e)))), c),
     imadsh_adreno(a, b, iadd(imul24(d, e), c)), inherits=NOTHING)
