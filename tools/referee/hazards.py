"""Reads and writes that come too early (docs/adreno/scheduling.md sections 2 and 3).

The hardware has no interlocks. An ALU result needs a number of delay slots before its use, and a
slower result needs the flag (ss) or (sy). A State lists what may be unfinished at one instruction.
States flow along the graph, and where paths meet the worse one holds, so a program passes only if
it is safe on every path.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field, replace

from referee.instruction import Access
from referee.opcodes import BARRIERS, BRANCHES
from referee.program import Program
from referee.registers import A0, ADDRESSES, GENERAL, SHARED, Operand, unit_name


@dataclass(slots=True)
class State:
    """What may still be unfinished at one point, over all paths that lead there."""
    ss: int = 0  # being written; wait with (ss)
    sy: int = 0  # being written; wait with (sy)
    scalar_full: int = 0  # written by the scalar ALU as full registers
    scalar_half: int = 0
    late: int = 0  # not yet read by an asynchronous instruction; wait with (ss)
    late_sy: int = 0  # the same; wait with (sy)
    late_either: int = 0  # the same; either flag will do
    scalar_late: int = 0
    unset: int = 0  # address and predicate registers without a value
    recent: dict[tuple[int, bool, int], int] = field(default_factory=dict)
    # recent: (units, half, instruction) of an ALU write -> slots filled since

    def joined(self, other: State) -> State:
        recent = dict(self.recent)
        for write, age in other.recent.items():
            recent[write] = min(age, recent.get(write, age))
        return State(self.ss | other.ss, self.sy | other.sy, self.scalar_full | other.scalar_full,
                     self.scalar_half | other.scalar_half, self.late | other.late,
                     self.late_sy | other.late_sy, self.late_either | other.late_either,
                     self.scalar_late | other.scalar_late, self.unset | other.unset, recent)

    def shared_only(self) -> State:
        return State(ss=self.ss & SHARED, scalar_full=self.scalar_full,
                     scalar_half=self.scalar_half, scalar_late=self.scalar_late)


def origin(program: Program, index: int, units: int, effect: str) -> str:
    """Describe the nearest earlier instruction whose named effect covers some of these units."""
    queue, seen = [index], set()
    for current in queue:
        for earlier in program.predecessors[current]:
            if getattr(program.code[earlier], effect) & units:
                return f"{program.code[earlier].op} at line {program.line(earlier)}"
            if earlier not in seen:
                seen.add(earlier)
                queue.append(earlier)
    return "an instruction on another path" if units & SHARED else "a texture prefetch"


def continues_pair(program: Program, index: int) -> bool:
    """Is this the second half of a pair that fills one destination without waiting between?"""
    earlier = index - 1
    if program.code[earlier].op == "alias.tex":  # its own group, and nops that align it
        while earlier > 0 and program.code[earlier].op in ("alias.tex", "nop"):
            earlier -= 1
    first, ins = program.code[earlier], program.code[index]
    return (first.dsts, first.srcs) == (ins.dsts, ins.srcs) and (
        (first.op, ins.op) == ("samgp0", "samgp1")
        or (first.op == ins.op in ("dsxpp", "dsypp") and "p" in ins.suffixes))


def check_waits(program: Program, index: int, state: State) -> None:
    ins = program.code[index]
    touched = ins.read_units | ins.written_units
    if ins.op in ("end", "chmask"):
        touched = program.declared_units("out")
    scalar = (state.scalar_full | state.scalar_half) & touched
    if scalar and ins.scalar:
        scalar = 0
        for access in ins.reads + ins.writes:
            scalar |= access.units & (state.scalar_full if access.half else state.scalar_half)
    late = state.late | state.late_either | (0 if ins.scalar else state.scalar_late)
    late, late_sy = late & ins.written_units, state.late_sy & ins.written_units
    ss, sy = state.ss & touched, state.sy & touched
    if not (ss or sy or scalar or late or late_sy) or continues_pair(program, index):
        return
    for flag, units, effect in (("ss", scalar, "written_units"), ("ss", ss, "ss_units"),
                                ("sy", sy, "sy_units")):
        if units:
            writer = origin(program, index, units, effect)
            program.report(index, flag, f"{unit_name(units)} is still being written by {writer}; "
                                        f"needs ({flag})")
    for flag, units in (("ss", late), ("sy", late_sy)):
        if units:
            reader = origin(program, index, units, "late_units")
            program.report(index, f"{flag}-war", f"{unit_name(units)} may not have been read yet "
                                                 f"by {reader}; needs ({flag})")


def check_delays(program: Program, index: int, state: State) -> None:
    ins, gpu = program.code[index], program.gpu
    pending = [item for item in state.recent.items() if item[0][0] & ins.read_units]
    if ins.repeat and ins.is_alu and ins.op not in ("swz", "gat", "sct"):
        for done, write in enumerate(ins.writes):  # a repetition may read an earlier one's result
            if write.units & GENERAL and not ins.dsts[0].relative and any(
                    feeds(write, src, step) for src in ins.srcs
                    for step in range(done + 1, ins.repeat + 1)):
                program.report(index, "delay", f"a later repetition reads {unit_name(write.units)}")
    worst = 0
    for (units, half, writer), age in pending:
        for read in ins.reads:
            if read.units & units:
                fast = ins.is_alu and read.half == half and units & GENERAL
                short = (gpu.short_delay if fast else gpu.long_delay) - age - read.cycle
                if short > worst:
                    worst = short
                    program.report(index, "delay", f"{unit_name(read.units & units)}, written at "
                                   f"line {program.line(writer)}, needs {short} more delay slot(s)")


def feeds(write: Access, src: Operand, step: int) -> bool:
    return not src.relative and bool(src.units(step if "r" in src.mods else 0) & write.units)


def imitate_mesa(program: Program, index: int, state: State) -> int:
    """Forget what Mesa wrongly forgets. Returns the units whose ALU delay it drops."""
    ins = program.code[index]
    state.scalar_late &= ~A0  # that the scalar ALU reads it late
    if ins.cat == 5 and ins.dsts[0].components:  # components outside the write mask
        return ins.dsts[0].vector(ins.dsts[0].components.bit_length()).units()
    if ins.op in BRANCHES:  # a0.x and a1.x at the end of a block
        return ADDRESSES
    if ins.op == "movmsk":  # every component but the first
        state.ss &= ~ins.written_units | ins.dsts[0].units()
    elif lost_barrier_wait(program, index):
        state.ss = state.sy = state.late = state.late_sy = state.late_either = 0
        state.scalar_full = state.scalar_half = state.scalar_late = 0
    return 0


def lost_barrier_wait(program: Program, index: int) -> bool:
    """Does a barrier end a block, so that Mesa may have deleted the wait that follows it?"""
    return program.excuse_mesa and program.code[index].op in BARRIERS and (
        program.code[index + 1].op in ("prede", "end") or index + 1 in program.targets.values())


def advance(program: Program, index: int, state: State) -> None:
    """Check one instruction against the state before it, and make that the state after it."""
    ins = program.code[index]
    if "ss" in ins.flags:
        state.ss = state.scalar_full = state.scalar_half = state.late = state.scalar_late = 0
        state.late_either = 0
    if "sy" in ins.flags:
        state.sy = state.late_sy = state.late_either = 0
    check_waits(program, index, state)
    if ins.read_units:
        check_delays(program, index, state)
    if unset := ins.read_units & state.unset:
        program.report(index, "unset", f"{unit_name(unset)} has no value here on some path "
                                       "(never written, or released by (ul))")
    state.unset = (state.unset | (A0 if "ul" in ins.flags else 0)) & ~ins.written_units

    state.ss |= ins.ss_units
    state.sy |= ins.sy_units
    if ins.scalar:
        state.scalar_late |= ins.late_units
        if ins.dsts[0].half:
            state.scalar_half |= ins.written_units & SHARED
        else:
            state.scalar_full |= ins.written_units & SHARED
    elif ins.late_until == "ss":
        state.late |= ins.late_units
    elif ins.late_until == "sy":
        state.late_sy |= ins.late_units
    else:
        state.late_either |= ins.late_units

    replaced = 0 if ins.is_alu else ins.written_units  # ordered after any earlier ALU write
    if program.excuse_mesa:
        replaced |= imitate_mesa(program, index, state)
    oldest = program.gpu.long_delay - ins.cycles
    state.recent = {(units & ~replaced, half, writer): age + ins.cycles
                    for (units, half, writer), age in state.recent.items() if age < oldest}
    for write in ins.timed:
        state.recent[write.units, write.half, index] = ins.cycles - 1 - write.cycle


def check_hazards(program: Program) -> None:
    """Propagate State over the graph until nothing changes; it only ever grows."""
    joins = {index for index, earlier in enumerate(program.predecessors) if earlier != [index - 1]}
    joins.update(*program.wave_edges.values())
    entries = {0: State(sy=program.declared_units("tex"), unset=~(GENERAL | SHARED))}
    work = [0]

    def reach(index: int, state: State) -> None:
        merged = entries.get(index, State()).joined(state)
        if merged != entries.get(index):
            entries[index] = merged
            if index not in work:
                heapq.heappush(work, index)

    while work:
        index = heapq.heappop(work)
        state = replace(entries[index])
        while True:
            advance(program, index, state)
            for parked in program.wave_edges.get(index, ()):
                reach(parked, state.shared_only())
            if program.successors[index] != [index + 1] or index + 1 in joins:
                break
            index += 1
        for successor in [index + 1] if program.is_kill_exit(index) else program.successors[index]:
            reach(successor, state)
