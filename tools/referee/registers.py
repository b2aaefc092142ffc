"""Registers as bit masks, and the operands that name them.

Half and full registers overlap, so the rules work on *units* of 16 bits. A half register is one
unit and a full register is two: r0.y is units 2 and 3, which are also hr0.z and hr0.w. A set of
units is an integer with a bit for each. The per-thread file comes first, then the shared file, and
then the address and predicate registers, which take one unit each.
"""

from __future__ import annotations

from typing import NamedTuple

FILE_SIZE, SHARED_SIZE = 48 * 4, 8 * 4
SHARED_BASE = 2 * FILE_SIZE
OTHER_BASE = SHARED_BASE + 2 * SHARED_SIZE
GENERAL = (1 << SHARED_BASE) - 1
SHARED = (1 << OTHER_BASE) - 1 - GENERAL
OTHER_REGISTERS = ("a0.x", "a1.x", "p0.x", "p0.y", "p0.z", "p0.w")
OTHER = (1 << len(OTHER_REGISTERS)) - 1 << OTHER_BASE
A0, A1, ADDRESSES = 1 << OTHER_BASE, 2 << OTHER_BASE, 3 << OTHER_BASE

Arrays = tuple[tuple[bool, int, int], ...]  # (half, first component, count)


def unit_name(units: int) -> str:
    """Name the lowest register in a mask."""
    unit = (units & -units).bit_length() - 1
    if unit >= OTHER_BASE:
        return OTHER_REGISTERS[unit - OTHER_BASE]
    if unit % 2 == 0 and units >> unit & 2:
        prefix, number = "r", unit // 2
    else:
        prefix, number = "hr", unit if unit < SHARED_BASE else unit - SHARED_BASE + FILE_SIZE
    return f"{prefix}{number // 4}.{'xyzw'[number % 4]}"


class Operand(NamedTuple):
    kind: str  # gpr, shared, const, imm, addr, pred, target (rt0.x) or none (r63.x)
    number: int = 0  # register * 4 + component, or the offset of a relative operand
    half: bool = False
    relative: bool = False
    mods: frozenset[str] = frozenset()
    literal: str = ""
    components: int = 1  # mask of the consecutive registers that it covers

    def vector(self, count: int) -> Operand:
        return self._replace(components=(1 << count) - 1)

    def units(self, step: int = 0) -> int:
        """What the operand covers in repetition `step`, without any part that lies past the end of
        its register file. That part is reported by operand_rules."""
        if self.kind in ("addr", "pred"):
            return OTHER & 1 << OTHER_BASE + self.number + step
        if self.kind not in ("gpr", "shared") or self.number < 0:
            return 0
        file, base, first = (GENERAL, 0, self.number) if self.kind == "gpr" else (
            SHARED, SHARED_BASE, self.number - FILE_SIZE)
        size, mask = (1, 1) if self.half else (2, 3)
        return file & sum(mask << base + (first + step + i) * size
                          for i in range(self.components.bit_length()) if self.components >> i & 1)
