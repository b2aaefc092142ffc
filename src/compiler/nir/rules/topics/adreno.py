"""The late rules: the hardware's own operations, which would hide their parts from other rules."""

from language import *

# mad rounds twice, so forming it is exact. It takes no absolute value, but does take a negation.
late(fadd(once(fmul(a, b)), c), fmad(a, b, c), when=UNFUSED)
late(fadd(once(fneg(once(fmul(a, b)))), c), fmad(fneg(a), b, c), when=UNFUSED)
# A sum of products starts with a bare multiply, which can take one more term.
late(fadd(once(fmad(a, b, once(fmul(c, d)))), i), fmad(a, b, fadd(fmul(c, d), i)), needs=REAL)
late(fadd(once(fmad(a, b, once(fmad(c, d, once(fmul(e, f)))))), i),
     fmad(a, b, fmad(c, d, fadd(fmul(e, f), i))), needs=REAL)

# Only the signed 24-bit multiply has a multiply-add.
SIGNED_24, UNSIGNED_24 = 0x7fffff, 0xffffff
low = umul_low_adreno(a, b)
late(imul(a[32], b), imul24(a, b), when=(within_signed(a, SIGNED_24), within_signed(b, SIGNED_24)),
     inherits=NOTHING)
late(imul(a[32], b), umul24(a, b), when=(at_most(a, UNSIGNED_24), at_most(b, UNSIGNED_24)),
     inherits=NOTHING)
late(imul(a[32], b), imadsh_adreno(b, a, low), when=at_most(b, 0xffff), inherits=NOTHING)
late(imul(a[32], b), imadsh_adreno(b, a, imadsh_adreno(a, b, low)), inherits=NOTHING)
