"""What an instruction reads and writes, and when (docs/adreno/scheduling.md sections 1 to 3)."""

from collections.abc import Iterator

from referee.gpus import Gpu
from referee.instruction import Access, Instruction
from referee.opcodes import FAR_LOADS, LOCAL_LOADS, MADS, TIMELESS_FLOW
from referee.registers import A0, SHARED, Arrays, Operand


def derive_effects(ins: Instruction, gpu: Gpu, arrays: Arrays) -> None:
    """Work out which units are touched in which cycle."""
    third_source_cycle = 2 * (ins.op in MADS) if gpu.generation == 6 else int(ins.cat == 3)

    def accesses(operands: list[Operand], written: bool) -> Iterator[Access]:
        for position, operand in enumerate(operands):
            start = third_source_cycle if position == 2 and not written else 0
            if operand.relative:
                for half, first, count in arrays:
                    if half == operand.half and first <= operand.number < first + count:
                        operand = operand._replace(number=first).vector(count)
                yield Access(operand.units(), operand.half, ins.repeat if written else start)
            elif ins.op in ("swz", "gat", "sct") and len(operands) > 1:
                yield Access(operand.units(), operand.half, position)
            else:
                advances = written or "r" in operand.mods or ins.op == "sct"
                for step in range(ins.repeat + 1 if advances else 1):
                    yield Access(operand.units(step), operand.half, start + step)

    ins.reads = [access for access in accesses(ins.srcs, False) if access.units]
    ins.writes = [access for access in accesses(ins.dsts, True) if access.units]
    if any(operand.relative for operand in ins.dsts + ins.srcs):
        ins.reads.append(Access(A0, True, 0))
    for access in ins.reads:
        ins.read_units |= access.units
    for access in ins.writes:
        ins.written_units |= access.units

    for access in accesses([src for src in ins.srcs if "last" in src.mods], False):
        ins.dead_units |= access.units
    derive_timing(ins, gpu)


def derive_timing(ins: Instruction, gpu: Gpu) -> None:
    """Work out which results and sources are asynchronous, and which flag awaits each."""
    to_shared = bool(ins.written_units & SHARED)
    to_scalar_predicate = ins.cat == 2 and "scalar" in ins.dsts[0].mods
    ins.scalar = to_scalar_predicate or (
        gpu.scalar_alu and ins.is_alu and to_shared and ins.op not in ("movmsk", "movs")
        and not (ins.cat == 1 and ins.srcs[0].kind == "gpr"))
    takes_time = (ins.is_alu and not ins.scalar) or (ins.cat == 0 and ins.op not in TIMELESS_FLOW)
    ins.cycles = (1 + ins.repeat if takes_time else 0) + ins.nops
    if (ins.cat == 4 or ins.op in LOCAL_LOADS or (to_shared and not ins.scalar)
            or to_scalar_predicate
            or ins.op in ("atomic", "resinfo", "getfiberid", "getspid", "getwid", "shfl")):
        ins.ss_units = ins.written_units
    elif ins.is_alu and not to_shared:
        ins.timed = ins.writes
    if ins.cat == 5 or ins.op in FAR_LOADS or ins.op in ("atomic.b", "atomic.g", "ldc.k", "ldg.k"):
        ins.sy_units = ins.written_units
        ins.late_until = "sy" if ins.op == "ray_intersection" else "ss" if to_shared else "either"
    if ins.scalar:
        ins.late_units = ins.read_units & (SHARED | A0)
    elif ins.cat >= 4 or to_shared:
        ins.late_units = ins.read_units
