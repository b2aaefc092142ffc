"""Rules that are wrong on purpose. check_test.cpp lists the kind of check that refutes each."""

from language import *

rule(iabs(a[16]), a, when=at_most(a, 0x8001))
rule(ieq(imul(a[32], 0x12345679), 0x2468ace1), False)
rule(iand(flt(1234.566, a[32]), flt(a, 1234.567)), False)
rule(fexp2(flog2(a[32])), a)
rule(fadd(a[32], 0.0), a)
rule(fmul(a[32], 0.0), 0.0, needs=NO_SIGNED_ZERO)
rule(fsqrt(fmul(a[32], a)), a, needs=REAL)
lower(fdiv(a[32], b), fmul(a, frcp(b)), within=Tolerance(ulps=0.5),
      assuming=iand(flt(1.0, b), flt(b, 2.0)))
rule(isub(a[32], k), iadd(a, ineg(k)), inherits=NO_WRAP)
rule(iadd(a[32], k), a, when=ine(k, k))
