"""Forward data-flow analysis of bit masks, along the paths that one thread can take."""

import heapq
from collections.abc import Callable

from referee.instruction import Instruction
from referee.program import Program
from referee.registers import SHARED


def flow(program: Program, step: Callable[[int, int], int], end: int) -> dict[int, int]:
    """The bits that may be set before each instruction below `end`, if `step` takes an index and
    the bits before that instruction to the bits after it."""
    marked, work = {0: 0}, [0]
    while work:
        index = heapq.heappop(work)
        bits = step(index, marked[index])
        for successor in program.successors[index]:
            if successor < end and (successor not in marked or bits & ~marked[successor]):
                marked[successor] = marked.get(successor, 0) | bits
                if successor not in work:
                    heapq.heappush(work, successor)
    return marked


def spread(program: Program, born: Callable[[Instruction], int], inherited: bool) -> dict[int, int]:
    """The units that may be marked before each instruction. `born` gives those that one marks; if
    `inherited`, a per-thread result of a marked source is marked too."""
    def step(index: int, units: int) -> int:
        ins = program.code[index]
        passed_on = ins.written_units & ~SHARED if inherited and ins.read_units & units else 0
        return units & ~ins.written_units | passed_on | born(ins)

    return flow(program, step, len(program.code)) if any(map(born, program.code)) else {}
