"""What rules are written in. docs/rules.md is the manual.

Every ALU opcode is a function here, and a Python number is a literal of whatever size its place
needs. `x[16]` or `x[16, 32]` limits the sizes that `x` matches.
"""

import sys
from dataclasses import dataclass, replace
from enum import Enum, Flag, auto
from pathlib import Path
from typing import Callable, Iterable, NamedTuple, Optional, Union

from opcodes import OPCODES  # type: ignore[import]

ALL_SIZES = frozenset({1, 8, 16, 32, 64})


@dataclass(frozen=True, eq=False)
class Expr:
    """An operation, a variable (no operands) or a literal (a value)."""
    name: str
    operands: tuple["Expr", ...] = ()
    value: Union[int, float, None] = None
    sizes: frozenset[int] = ALL_SIZES
    is_constant: bool = False  # A variable that matches only constants.
    once: bool = False

    @property
    def is_variable(self) -> bool:
        return not self.operands and self.value is None

    def __getitem__(self, sizes: Union[int, tuple[int, ...]]) -> "Expr":
        return replace(self, sizes=frozenset([sizes] if isinstance(sizes, int) else sizes))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.operands))})" if self.operands else self.name

    def walk(self) -> Iterable["Expr"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


Operand = Union[Expr, int, float]


def expr(operand: Operand) -> Expr:
    if isinstance(operand, Expr):
        return operand
    literal = Expr(str(operand), value=operand)
    return literal[1] if isinstance(operand, bool) else literal


def op(name: str) -> Callable[..., Expr]:
    return lambda *operands: Expr(name, tuple(map(expr, operands)))


def define_opcodes() -> None:
    """Makes a function of each opcode that has been declared so far."""
    globals().update({name: op(name) for name in OPCODES})


define_opcodes()

a, b, c, d, e, f, g, h, i = map(Expr, "abcdefghi")
k, m, n = (Expr(name, is_constant=True) for name in "kmn")
p, q, r = (Expr(name)[1] for name in "pqr")

INT = (8, 16, 32, 64)
NATIVE = (16, 32)


def once(operation: Expr) -> Expr:
    """Matches only if nothing else uses the operation, and it is in the block of the root."""
    return replace(operation, once=True)


class Flags(Flag):
    """As in enums.h."""
    Contract = auto()
    Reassociate = auto()
    NoSignedZero = auto()
    NoInf = auto()
    NoNaN = auto()
    Inexact = auto()
    AbsorbingZero = auto()
    Relaxed = auto()
    NoUnsignedWrap = auto()


NOTHING = Flags(0)
NO_SIGNED_ZERO = Flags.NoSignedZero
NO_NAN = Flags.NoNaN
NO_INF = Flags.NoInf
INEXACT = Flags.Inexact
ABSORBING_ZERO = Flags.AbsorbingZero
NO_WRAP = Flags.NoUnsignedWrap
RELAXED = Flags.Relaxed
# Real numbers have one zero, and neither infinities nor NaNs.
REAL = Flags.Reassociate | NO_SIGNED_ZERO | NO_INF | NO_NAN
FAST = REAL | Flags.Contract | INEXACT | ABSORBING_ZERO


@dataclass(frozen=True)
class Fact:
    """A member of Fact in table.h, which says what each means. A bound is a constant."""
    kind: str
    operands: tuple[Expr, ...] = ()


def fact(kind: str) -> Callable[..., Fact]:
    return lambda *operands: Fact(kind, tuple(map(expr, operands)))


holds = fact("Holds")
at_most = fact("AtMost")
within_signed = fact("WithinSigned")
bits_clear = fact("BitsClear")
not_below = fact("NotBelow")
not_above = fact("NotAbove")
integral = fact("Integral")
not_nan = fact("NotNaN")
# These two only say where a rule pays. It must be right without them.
per_draw = fact("PerDraw")
not_constant = fact("NotConstant")

LOWERS_MEDIUMP = Fact("LowersMediump")
FLUSHES = Fact("Flushes")
UNFUSED = Fact("Unfused")
NARROWS_TOWARD_ZERO = Fact("NarrowsTowardZero")
SHIFT_COUNTS_WRAP = Fact("ShiftCountsWrap")
MIN_MAX_SKIP_NAN = Fact("MinMaxSkipNaN")


class Tolerance(NamedTuple):
    ulps: float = 0
    absolute: float = 0


class Phase(Enum):
    """As in matcher.h."""
    Build = auto()
    Approximate = auto()
    Early = auto()
    Lower = auto()
    Late = auto()


@dataclass(frozen=True)
class Rule:
    phase: Phase
    pattern: Expr
    replacement: Expr
    source: str
    needs: Flags = NOTHING
    when: tuple[Fact, ...] = ()
    inherits: Flags = FAST | RELAXED
    # These two only tell the check what to expect.
    assuming: Optional[Expr] = None
    within: Tolerance = Tolerance()

    def __str__(self) -> str:
        return f"{self.source}: {self.pattern}"


RULES: list[Rule] = []

Condition = Union[Fact, Expr]


def declarer(phase: Phase, default_inherits: Flags = FAST | RELAXED) -> Callable[..., None]:
    def declare(pattern: Expr, replacement: Operand, needs: Flags = NOTHING,
                when: Union[Condition, tuple[Condition, ...]] = (),
                inherits: Flags = default_inherits, assuming: Optional[Expr] = None,
                within: Tolerance = Tolerance()) -> None:
        facts = tuple(condition if isinstance(condition, Fact) else holds(condition)
                      for condition in (when if isinstance(when, tuple) else (when,)))
        is_plain = not (needs or any(node.once for node in pattern.walk()))
        caller = sys._getframe(1)
        RULES.append(Rule(Phase.Early if phase == Phase.Build and not is_plain else phase,
                          pattern, expr(replacement),
                          f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}",
                          needs, facts, inherits, assuming, within))
    return declare


# The builder applies it if it needs no freedom and no analysis; if not, opt_algebraic does.
rule = declarer(Phase.Build)
# Only opt_algebraic applies it, so a later phase may undo it.
early = declarer(Phase.Early)
approximate = declarer(Phase.Approximate)
# An expansion counts on each of its steps being done as written, and in full precision.
lower = declarer(Phase.Lower, NOTHING)
late = declarer(Phase.Late)
