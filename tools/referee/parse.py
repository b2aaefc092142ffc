"""Turns a line of text into an Instruction."""

import re
from functools import lru_cache

from referee.decode import decode_alias, decode_alu, decode_flow, decode_memory, decode_texture
from referee.effects import derive_effects
from referee.gpus import Gpu
from referee.instruction import Instruction, Malformed
from referee.opcodes import ALIASES, CATEGORY
from referee.operand_rules import operand_faults
from referee.registers import Arrays

LINE = re.compile(r"((?:\(\w+\)\s*)*)([a-z][\w.]*)\s*(.*)")


@lru_cache(maxsize=1 << 17)
def parse_instruction(text: str, gpu: Gpu, arrays: Arrays) -> Instruction:
    match = LINE.fullmatch(text)
    if not match:
        raise Malformed("not an instruction")
    flags: set[str] = set()
    counts = {"rpt": 0, "nop": 0}
    for flag in re.findall(r"\w+", match[1]):
        if flag[:3] in counts and flag[3:].isdigit():
            counts[flag[:3]] = int(flag[3:])
        elif flag in ("ss", "sy", "jp", "eq", "ul", "sat", "eolm", "eogm"):
            flags.add(flag)
        elif flag != "nop":  # Mesa prints a bare (nop), meaning none, on dp2acc and dp4acc
            raise Malformed(f"unknown flag ({flag})")
    parts = match[2].split(".")
    if parts[0] == "ldc" and "k" in parts:
        parts.insert(1, parts.pop(parts.index("k")))
    length = 2 if ".".join(parts[:2]) in CATEGORY else 1
    op = ".".join(parts[:length])
    if op not in CATEGORY:
        raise Malformed(f"no rules are known for '{match[2]}'")
    ins = Instruction(text, op, parts[length:], CATEGORY[op], frozenset(flags),
                      counts["rpt"], counts["nop"])
    args = [arg.strip() for arg in match[3].split(",")] if match[3] else []
    decode = {0: decode_flow, 5: decode_texture, 6: decode_memory, 7: decode_flow}
    try:
        if op in ALIASES:
            decode_alias(ins, args)
        else:
            decode.get(ins.cat, decode_alu)(ins, args)
            derive_effects(ins, gpu, arrays)
        ins.faults += operand_faults(ins, gpu)
    except (IndexError, ValueError) as error:
        raise Malformed("cannot read the operands") from error
    return ins
