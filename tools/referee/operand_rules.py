"""The rules that one instruction can break alone (docs/adreno/scheduling.md section 5).

Each function yields the reasons why the instruction is illegal.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from referee.decode import TYPE_PAIR
from referee.gpus import OPTIONAL, Gpu
from referee.instruction import Instruction, Malformed
from referee.opcodes import (ALIASES, DOTS, FLOAT_TABLE, FULL_CAT3, HALF_TYPES, PREDICATE_WRITERS,
                             RESIZING, SELECTS, SHIFT_MASKS, SUMS, UNREPEATABLE, VARYING_FETCHES,
                             words)
from referee.registers import A0, FILE_SIZE, SHARED_SIZE, Operand


def forms(ins: Instruction) -> Iterator[str]:
    """What an instruction asks of the GPU, under the names of Gpu.features."""
    yield ins.op
    yield from (f"({flag})" for flag in sorted(ins.flags))
    if ins.op in ("isam", "dp4acc"):
        yield from (f"{ins.op}.{mark}" for mark in ins.suffixes)
        yield f"{ins.op}.{''.join(ins.suffixes[:1])}" + "(sat)" * ("sat" in ins.flags)
    if ins.op in ("ldib", "stib") and "+" in ins.text:
        yield "ibo-offset"
    if ins.op.startswith("atomic") and {"u64", "u8"} & set(ins.suffixes):
        yield "atomic.u64"
    if ins.cat == 6 and any(src.kind == "const" for src in ins.srcs):
        yield "constant-address"
    if any("scalar" in dst.mods for dst in ins.dsts):
        yield "up0"
    if "(last)" in ins.text:
        yield "(last)"


def flag_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    for form in forms(ins):
        if form in OPTIONAL and form not in gpu.features:
            yield f"{gpu.name} has no {form}"
    if "ss" in ins.flags and ins.cat >= 5 and ins.op not in ALIASES and ins.op != "lock":
        yield "(ss) cannot go on cat5, cat6 or a barrier; put it on a nop before"
    if ins.flags & {"eq", "eolm", "eogm"} and ins.op != "nop":
        yield "(eq), (eolm) and (eogm) go on a nop"
    if "ul" in ins.flags and not 1 <= ins.cat <= 4:
        yield "(ul) goes on cat1 to cat4"
    if "sat" in ins.flags and (ins.cat not in (2, 3) or ins.op in SELECTS | VARYING_FETCHES):
        yield "(sat) does not work on this instruction"
    if ins.repeat > (6 if ins.op == "nop" else
                     3 if 1 <= ins.cat <= 4 and ins.op not in UNREPEATABLE else 0):
        yield "repeat count out of range"
    if ins.nops > (3 if ins.cat in (2, 3) and not ins.repeat else 0):
        yield "(nopN) needs an unrepeated cat2 or cat3 instruction and N <= 3"
    for dst in ins.dsts:
        if "ei" in dst.mods and ins.op not in ("bary.f", "flat.b", "add.u", "add.s"):
            yield "(ei) does not apply to this instruction"
        if dst.mods & {"neg", "abs", "absneg", "r", "last"}:
            yield "source modifier on a destination"
    for position, src in enumerate(ins.srcs):
        if "last" in src.mods and (src.kind != "gpr" or src.relative or not 1 <= ins.cat <= 4
                                   or ins.op in ("swz", "gat", "sct")
                                   or (ins.cat, position) == (3, 1)):
            yield "(last) does not go on this source"


def register_faults(ins: Instruction) -> Iterator[str]:
    for position, operand in enumerate(ins.dsts + ins.srcs):
        written = position < len(ins.dsts)
        steps = ins.repeat if "r" in operand.mods or (written and len(ins.dsts) == 1) else 0
        end = operand.number + operand.components.bit_length() + steps
        limit = {"gpr": FILE_SIZE, "shared": FILE_SIZE + SHARED_SIZE, "const": 512 * 4, "pred": 6}
        if end > limit.get(operand.kind, end) and not operand.relative:
            yield "operand runs past the end of its register file"
        if operand.relative and not -512 <= operand.number <= 511:
            yield "relative offset outside -512 to 511"
        if written and operand.kind in ("const", "imm"):
            yield "the destination must be a register"
        if written and operand.relative and ins.cat != 1:
            yield "only cat1 has a relative destination"
        if written and operand.kind == "pred" and ins.op not in PREDICATE_WRITERS:
            yield "this instruction cannot write p0"
        if written and operand.kind == "addr" and ins.cat != 1:
            yield "only a move writes a0.x or a1.x"
        if not written and (operand.kind == "pred") != (ins.cat == 0):
            yield "p0 is read by cat0 and only by cat0"
        if not written and (operand.kind == "none" or "scalar" in operand.mods or (
                operand.kind == "addr" and ins.cat < 5 and (ins.op, position) != ("movs", 2))):
            yield "this register cannot be a source"
        if (operand.kind == "target") != (written and ins.op == "alias.rt"):
            yield "alias.rt, and nothing else, names a render target"


def modifier_faults(srcs: Iterable[Operand], allowed: str) -> Iterator[str]:
    for src in srcs:
        for mod in sorted(src.mods - words(allowed) - {"r", "last"}):
            yield f"({mod}) is not allowed on this source"


def arithmetic_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    """Rules common to cat2, cat3 and cat4."""
    dst = ins.dsts[0]
    sizes = {src.half for src in ins.srcs if src.kind != "imm" or ins.cat == 2}
    if len(sizes) > 1:
        yield "sources differ in size"
    elif sizes - {dst.half} and dst.kind != "pred" and ins.op not in RESIZING:
        yield "this instruction cannot change size on its way to the destination"
    if dst.kind == "shared" or ins.scalar:
        if not gpu.scalar_alu:
            yield f"{gpu.name} has no scalar ALU: only cat1 writes shared registers"
        elif ins.op in VARYING_FETCHES or (ins.cat == 3 and ins.op not in SELECTS | SHIFT_MASKS):
            yield "the scalar ALU lacks this instruction"
        if any(src.kind == "gpr" for src in ins.srcs):
            yield "the scalar ALU cannot take a per-thread source"


def move_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    dst = ins.dsts[0]
    yield from modifier_faults(ins.srcs, "")
    if ins.op == "movmsk":
        if dst.kind != "shared" or dst.half:
            yield "movmsk writes full shared registers"
        return
    src = ins.srcs[0]
    types = TYPE_PAIR.fullmatch("s16s16" if ins.op.startswith("mova") else ins.suffixes[0])
    if not types:
        raise Malformed("cannot read the types")
    source, result = types.groups()
    if (any(o.half != (source in HALF_TYPES) for o in ins.srcs if o.kind not in ("imm", "addr"))
            or any(o.half != (result in HALF_TYPES) for o in ins.dsts)):
        yield "register size differs from its type"
    if ins.op in ("swz", "gat", "sct"):
        if any(o.kind != "gpr" or o.relative for o in ins.dsts) or any(
                o.kind not in ("gpr", "shared") or o.relative for o in ins.srcs):
            yield "swz, gat and sct move plain registers into per-thread registers"
    if dst.relative and src.relative:
        yield "source and destination are both relative"
    if ins.op == "movs":
        lane = ins.srcs[1]
        if dst.kind != "shared" or src.kind not in ("gpr", "shared") or src.relative:
            yield "movs moves a plain register into a shared one"
        if lane.units() != A0 and not (lane.kind == "imm" and 0 <= int(lane.literal, 0) <= 127):
            yield "movs names a thread from 0 to 127, or by a0.x"
        if dst.half and "half-to-shared" in gpu.errata:
            yield f"movs to a half register fails on {gpu.name}"
        return
    if (source == "u8" and result[0] in "uf" and result != "u8") or (
            source[0] == "f" and result == "u8"):
        yield "cov cannot zero-extend 8 bits or convert between 8 bits and float"
    if dst.kind == "shared" and src.kind == "gpr":
        if source != result and ("f" in (source[0], result[0]) or source == "u8"):
            yield "this conversion does not work from a per-thread to a shared register"
        if src.half and dst.half and "half-to-shared" in gpu.errata:
            yield "a half per-thread to half shared move fails for threads 64 to 127"
    if dst.kind == src.kind == "shared" and source != result and not gpu.scalar_alu:
        yield f"{gpu.name} cannot convert from a shared to a shared register"


def cat2_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    yield from arithmetic_faults(ins, gpu)
    is_float = ins.op.endswith(".f")
    yield from modifier_faults(ins.srcs, "neg abs absneg" if is_float or ins.op == "absneg.s" else
                               "neg" if ins.op.endswith(".b") else "")
    kinds = [src.kind for src in ins.srcs]
    if kinds.count("const") + kinds.count("shared") > 1 and not ins.scalar:
        yield "off the scalar ALU, at most one source may be a constant or a shared register"
    if kinds.count("imm") > 1:
        yield "at most one source may be an immediate"
    for literal in (src.literal for src in ins.srcs if src.kind == "imm"):
        if is_float and ins.op != "bary.f":
            if literal not in FLOAT_TABLE:
                yield "a float immediate must come from the 12-entry table"
        elif not re.fullmatch(r"-?\d+", literal) or abs(int(literal)) > 511:
            yield "an integer immediate must lie in -511 to 511"


def cat3_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    yield from arithmetic_faults(ins, gpu)
    first, middle, last = ins.srcs
    is_float = ins.op.endswith(("f16", "f32"))
    negates = is_float or (ins.op in SELECTS and "sel-neg" in gpu.features and ".b" in ins.op)
    yield from modifier_faults((first, last), "neg" if negates else "")
    yield from modifier_faults((middle,), "neg" if is_float or ins.op in SUMS else "")
    if middle.relative or middle.kind != ("shared" if ins.dsts[0].kind == "shared" else "gpr"):
        yield "the second source of cat3 must be a plain register of the destination's kind"
    if ins.op not in SHIFT_MASKS and middle.half == (ins.op in FULL_CAT3):
        yield "source size differs from the opcode's"
    for src in ins.srcs:
        if src.kind == "imm" and not (ins.op in SHIFT_MASKS and 0 <= int(src.literal, 0) <= 4095):
            yield "only shrm, shlm, shrg, shlg and andg take cat3 immediates, from 0 to 4095"
        if src.kind == "const" and (ins.op in DOTS or (ins.op in SHIFT_MASKS and not src.relative)):
            yield "this instruction cannot read a constant"


def cat4_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    yield from arithmetic_faults(ins, gpu)
    yield from modifier_faults(ins.srcs, "neg abs absneg")
    dst, src = ins.dsts[0], ins.srcs[0]
    if src.kind != dst.kind:
        yield "cat4 reads a register of the same kind as its destination"
    if ins.op.lstrip("h") in ("rsq", "log2", "exp2") and dst.half != ins.op.startswith("h"):
        yield "rsq, log2 and exp2 are full; hrsq, hlog2 and hexp2 are half"


def fetch_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    """Rules for cat5 and cat6."""
    yield from modifier_faults(ins.srcs, "")
    uniform = ins.op == "ldc" and "u" in ins.suffixes
    for position, src in enumerate(ins.srcs):
        shared = (ins.op == "stc" or (ins.op, position) == ("shfl", 1)
                  or (gpu.scalar_alu and (uniform or ins.op in ("ldc.k", "ldg.k"))))
        constant = position == 0 and (ins.op == "ray_intersection" or (
            ins.op in ("ldg", "stg") and "a" in ins.suffixes))
        allowed = {"gpr": True, "addr": True, "shared": shared, "const": constant,
                   "imm": ins.cat == 6 and (ins.op, position) != ("shfl", 0)}
        if src.relative or not allowed.get(src.kind):
            yield "texture and memory instructions read plain per-thread registers"
    if ins.op.startswith("atomic") and ins.srcs[-1].kind == "imm":
        yield "the operand of an atomic must be in a register"
    if any((dst.kind == "shared") != uniform for dst in ins.dsts if dst.kind != "none"):
        yield "ldc.u, and no other load, writes shared registers"
    if uniform and not gpu.scalar_alu:
        yield f"{gpu.name} has no ldc.u"


def alias_faults(ins: Instruction, gpu: Gpu) -> Iterator[str]:
    if ins.op not in ALIASES:
        return
    name, value = ins.dsts[0], ins.srcs[0]
    half = ins.suffixes[0].endswith("16")
    yield from modifier_faults(ins.srcs, "")
    if value.half != half or (ins.op == "alias.tex" and name.half != half):
        yield "operand size differs from the type"
    if ins.op == "alias.rt":
        if value.relative or not (value.kind == "imm" or (value.kind == "const" and not half)):
            yield "alias.rt takes an immediate or a full constant"
        if ins.size != 1:
            yield "the count of alias.rt is 0"
    elif (name.kind != "gpr" or value.kind not in ("gpr", "const", "imm")
          or name.relative or value.relative):
        yield "alias.tex gives a per-thread name to a per-thread register, constant or immediate"


CATEGORY_FAULTS: list[Callable[[Instruction, Gpu], Iterable[str]]] = [
    lambda ins, gpu: (), move_faults, cat2_faults, cat3_faults, cat4_faults,
    fetch_faults, fetch_faults, alias_faults]


def operand_faults(ins: Instruction, gpu: Gpu) -> list[str]:
    return [*flag_faults(ins, gpu), *register_faults(ins), *CATEGORY_FAULTS[ins.cat](ins, gpu)]
