"""One decoded instruction, with all that the rules need to know about it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from referee.opcodes import VARYING_FETCHES
from referee.registers import Operand


class Malformed(Exception):
    """A line that is not an instruction this referee knows."""


class Access(NamedTuple):
    units: int
    half: bool
    cycle: int  # counted from the instruction's first cycle


@dataclass(slots=True)
class Instruction:
    text: str
    op: str
    suffixes: list[str]
    cat: int
    flags: frozenset[str]
    repeat: int
    nops: int
    dsts: list[Operand] = field(default_factory=list)
    srcs: list[Operand] = field(default_factory=list)
    target: str = ""
    size: int = 0  # components moved by a memory instruction
    # Derived once the operands are known.
    reads: list[Access] = field(default_factory=list)
    writes: list[Access] = field(default_factory=list)
    read_units: int = 0
    written_units: int = 0
    timed: list[Access] = field(default_factory=list)  # results that need delay slots
    dead_units: int = 0  # sources marked (last)
    scalar: bool = False  # runs on the scalar ALU
    cycles: int = 0  # delay slots that it fills
    ss_units: int = 0  # results that need (ss)
    sy_units: int = 0  # results that need (sy)
    late_units: int = 0  # sources read at some later time
    late_until: str = "ss"  # the flag that shows them read: ss, sy or either
    faults: list[str] = field(default_factory=list)

    @property
    def is_alu(self) -> bool:
        return 1 <= self.cat <= 3

    @property
    def is_dummy(self) -> bool:
        return bool(self.dsts) and self.dsts[0].kind == "none"

    @property
    def ends_input(self) -> bool:
        return self.op in VARYING_FETCHES and "ei" in self.dsts[0].mods
