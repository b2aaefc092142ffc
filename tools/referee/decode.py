"""Finds an instruction's operands in its text, and how many registers each one covers."""

import re
from functools import lru_cache

from referee.instruction import Instruction, Malformed
from referee.opcodes import (BRANCHES, CAT2_UNARY, DERIVATIVES, GRADIENTS, HALF_TYPES, SAMPLES,
                             STORES, VARYING_FETCHES, WITH_LOD)
from referee.registers import FILE_SIZE, OTHER_REGISTERS, Operand

OPERAND = re.compile(
    r"((?:\((?:neg|abs|absneg|r|ei|even|pos_infinity|neg_infinity|last)\))*)(h?)"
    r"(?:([rc])(\d+)\.([xyzw])|([rc])<a0\.x(?: *\+ *(-?\d+))?>|(a[01]\.x|a0\.y|u?p0\.[xyzw])"
    r"|\((.+)\)|(-?(?:0x[0-9a-fA-F]+|\d+)))")
REGISTER = re.compile(r"h?[rc]\d+\.[xyzw]|a1\.x")
TEXTURE_DST = re.compile(r"(?:\((\w+)\))?\(([xyzw]*)\)(.*)")
TYPE_PAIR = re.compile(r"([fus](?:8_32|8|16|32))([fus](?:8_32|8|16|32))")


@lru_cache(maxsize=None)
def parse_operand(text: str) -> Operand:
    if target := re.fullmatch(r"rt([0-7])\.([xyzw])", text):
        return Operand("target", int(target[1]) * 4 + "xyzw".index(target[2]))
    match = OPERAND.fullmatch(text)
    if not match:
        raise Malformed(f"cannot read operand '{text}'")
    prefix, h, file, index, component, relative_file, offset, other, boxed, plain = match.groups()
    mods, half = frozenset(re.findall(r"\w+", prefix)), bool(h)
    if file:
        number = int(index) * 4 + "xyzw".index(component)
        kind = ("const" if file == "c" else "gpr" if number < FILE_SIZE
                else "none" if number == 63 * 4 else "shared")
        return Operand(kind, number, half, False, mods)
    if relative_file:
        kind = "const" if relative_file == "c" else "gpr"
        return Operand(kind, int(offset or 0), half, True, mods)
    if other:
        number = OTHER_REGISTERS.index(other.replace("a0.y", "a1.x").lstrip("u"))
        mods |= {"scalar"} if other[0] == "u" else set()
        return Operand("addr" if number < 2 else "pred", number, number < 2, False, mods)
    return Operand("imm", 0, half, False, mods, boxed or plain)


def expect(args: list[str], count: int) -> list[str]:
    if len(args) != count:
        raise Malformed(f"expected {count} operands, found {len(args)}")
    return args


def decode_flow(ins: Instruction, args: list[str]) -> None:
    predicates = 2 if ins.op in ("braa", "brao") else int(ins.op in ("br", "bany", "ball", "kill"))
    expect(args, predicates + (ins.op in BRANCHES))
    ins.srcs = [parse_operand(arg.lstrip("!")) for arg in args[:predicates]]
    if ins.op in BRANCHES:
        ins.target = args[-1].lstrip("#")
    elif ins.op in ("predt", "predf"):
        ins.srcs = [parse_operand("p0.x")]


def decode_alu(ins: Instruction, args: list[str]) -> None:
    unary = ins.cat in (1, 4) or ins.op in CAT2_UNARY
    dsts, srcs = {"swz": (2, 2), "gat": (1, 4), "sct": (4, 1), "movmsk": (1, 0),
                  "movs": (1, 2)}.get(ins.op, (1, 1 if unary else ins.cat))
    operands = [parse_operand(arg) for arg in expect(args, dsts + srcs)]
    if ins.op == "sad.s32" and operands[2].half:  # 24.3's spelling has every size inverted
        operands = [operand._replace(half=not operand.half) for operand in operands]
    ins.dsts, ins.srcs = operands[:dsts], operands[dsts:]
    if ins.op in ("swz", "gat", "sct"):
        ins.repeat = max(dsts, srcs) - 1
    elif ins.op == "movmsk":
        ins.repeat = int(ins.suffixes[0][1:]) // 32 - 1
    elif ins.op in VARYING_FETCHES:
        if not ins.repeat:  # 24.3 prints their (nopN) as (r) marks on the sources
            ins.nops += ("r" in ins.srcs[0].mods) + 2 * ("r" in ins.srcs[1].mods)
        ignores_coordinates = ins.op == "flat.b" or ins.is_dummy
        ins.srcs[1:] = [] if ignores_coordinates else [ins.srcs[1].vector(2)]


def coordinate_count(ins: Instruction) -> int:
    """How many registers the first source of a texture instruction covers."""
    marks = ins.suffixes
    if ins.op in GRADIENTS:
        return 10 if "3d" in marks else 8
    if ins.op in DERIVATIVES:
        return ins.dsts[0].components.bit_length()
    if ins.op not in SAMPLES or "v" in marks:
        return 1
    return 2 + sum(mark in marks for mark in ("3d", "a", "s", "p")) + (ins.op == "isamm")


def decode_texture(ins: Instruction, args: list[str]) -> None:
    match = TEXTURE_DST.fullmatch(args[0])
    if not match:
        raise Malformed("cannot read the destination")
    type_name, mask, dst_text = match.groups()
    dst = parse_operand(dst_text)._replace(components=sum(1 << "xyzw".index(c) for c in mask))
    ins.dsts = [dst]
    if type_name and (type_name in HALF_TYPES) != dst.half:
        ins.faults.append("destination size differs from its type")
    srcs = [parse_operand(re.sub(r"\+\d+$", "", arg)) for arg in args[1:] if "#" not in arg]
    descriptor = [srcs.pop()] if srcs and srcs[-1].kind == "addr" else []
    if "s2en" in ins.suffixes:
        pair = srcs.pop().vector(2)
        if pair.half == any(mark.startswith("base") for mark in ins.suffixes):
            ins.faults.append("the index pair is full when bindless, otherwise half")
        descriptor.append(pair)
    offsets = (3 if "3d" in ins.suffixes else 2) if "o" in ins.suffixes else 0
    second = offsets + (ins.op in WITH_LOD or "brcst" in ins.suffixes) + ("clp" in ins.suffixes)
    if len(srcs) != (0 if ins.op in ("getbuf", "getinfo", "rgetinfo") else 2 if second else 1):
        raise Malformed("wrong number of sources")
    if len({src.half for src in srcs}) > 1:
        ins.faults.append("sources differ in size")
    srcs = [src.vector(count) for src, count in zip(srcs, (coordinate_count(ins), second))]
    ins.srcs = descriptor if ins.is_dummy else srcs + descriptor
    if ins.op == "brcst":  # some threads keep the old value
        ins.srcs.append(dst)


def decode_memory(ins: Instruction, args: list[str]) -> None:
    op, marks = ins.op, ins.suffixes
    wide_atomic = op in ("atomic.b", "atomic.g") and ("u64" in marks or "u8" in marks)
    half = not wide_atomic and any(mark in HALF_TYPES for mark in marks)
    count = next((int(mark) for mark in marks if mark.isdigit()), 1)
    dimensions = next((int(mark[0]) for mark in marks if re.fullmatch(r"\dd", mark)), 1)

    def data(text: str, components: int) -> Operand:
        operand = parse_operand(text)  # several of these omit the 'h': the type decides
        if operand.half and not half and not wide_atomic:
            ins.faults.append("data size differs from its type")
        return operand._replace(half=half).vector(components * (1 + wide_atomic))

    def address(text: str, components: int = 1) -> list[Operand]:
        found = [parse_operand(name) for name in REGISTER.findall(text)]
        if not found and not (op == "ldlv" or text.startswith("c[")):
            ins.faults.append("the address must be in a register")
        if any(operand.half and operand.kind != "addr" for operand in found):
            ins.faults.append("an address must be a full register")
        return [operand.vector(components) for operand in found[:1]] + found[1:]

    def index(text: str) -> list[Operand]:
        operand = parse_operand(text)
        if operand.half or (operand.kind == "imm" and not 0 <= int(operand.literal, 0) <= 255):
            ins.faults.append("an index is a full register or an immediate from 0 to 255")
        return [operand]

    wide = 2 if op in ("ldg", "stg", "ldg.k", "atomic.g") else 1
    values = 2 if "cmpxchg" in marks else 1
    if op in ("getfiberid", "getspid", "getwid"):
        ins.dsts = [data(expect(args, 1)[0], 1)]
    elif op == "resinfo":
        ins.dsts, ins.srcs = [data(expect(args, 2)[0], 3)], index(args[1])
    elif op == "ldc":
        ins.dsts, ins.srcs = [data(expect(args, 3)[0], count)], index(args[1]) + index(args[2])
    elif op == "shfl":
        ins.dsts = [data(expect(args, 3)[0], 1)]
        ins.srcs = [data(args[1], 1)] + index(args[2])
    elif op == "ray_intersection":
        ins.dsts = [data(expect(args, 5)[0], 5)]
        ins.srcs = address(args[1], 2) + [data(args[2], 1), data(args[3], 8), data(args[4], 1),
                                          ins.dsts[0]._replace(components=0b1000)]
    elif op == "stsc":
        ins.size = int(expect(args, 3)[2])
    elif op == "ldc.k":
        ins.size = 4 * count
        ins.srcs = address(expect(args, 3)[0]) + index(args[1]) + index(args[2])
    elif op == "ldg.k":
        ins.size = 4 * int(expect(args, 3)[2])
        ins.srcs = address(args[0]) + address(args[1], wide)
        if "a1.x" in args[0]:
            ins.faults.append("ldg.k does not work through a1.x")
    elif op in ("ldib", "stib", "atomic.b"):
        if op == "stib" and "typed" in marks and half and dimensions == 1:
            count = 1  # an 8-bit store says 4 and reads 1
        value = data(expect(args, 3)[0], 1 + values if op == "atomic.b" else count)
        ins.dsts = [] if op == "stib" else [value]
        ins.srcs = address(args[1], dimensions) + index(args[2]) + ([] if op == "ldib" else [value])
    elif op in ("atomic", "atomic.g"):
        ins.dsts = [data(expect(args, 3)[0], 1)]
        ins.srcs = address(args[1], wide) + [data(args[2], values)]
    else:
        ins.size = int(expect(args, 3)[2])
        if not 1 <= ins.size <= 4:
            ins.faults.append("a load or store moves 1 to 4 components")
        if op in STORES or op == "stc":
            ins.srcs = address(args[0], wide) + [data(args[1], ins.size)]
            if ins.srcs[-1].kind == "imm":
                ins.faults.append("the stored value must be in a register")
        else:
            ins.dsts, ins.srcs = [data(args[0], ins.size)], address(args[1], wide)


def decode_alias(ins: Instruction, args: list[str]) -> None:
    """An alias reads and writes nothing itself; see Program._apply_aliases."""
    name, value = map(parse_operand, expect(args, 2))
    ins.dsts, ins.srcs, ins.size = [name], [value], int(ins.suffixes[1]) + 1
