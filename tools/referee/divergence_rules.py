"""Where threads that have parted need a (jp) to rejoin (docs/adreno/scheduling.md section 4)."""

from referee.dataflow import spread
from referee.instruction import Instruction
from referee.opcodes import STORES
from referee.program import Program


def check_reconvergence(program: Program) -> None:
    for index, target in program.targets.items():
        ins = program.code[index]
        if ins.op in ("getone", "getlast") and not program.code[index - 1].op == "shps":
            landing = max(target, index + 1)
        elif program.wave_edges[index]:
            landing = target
        else:
            continue
        if "jp" not in program.code[landing].flags:
            program.report(index, "jp", f"threads wait at line {program.line(landing)}; needs (jp)")


def memory_of(ins: Instruction) -> str:
    """Names the memory that an instruction touches, as far as the text tells."""
    if ins.op in ("ldl", "stl", "atomic"):
        return "local"
    if ins.op in ("ldg", "stg", "atomic.g"):
        return "global"
    if ins.op in ("ldib", "stib", "atomic.b"):
        table = next((mark for mark in ins.suffixes if mark.startswith("base")), "bound")
        return f"{table} {ins.text.rpartition(',')[2].strip() if 'imm' in ins.suffixes else '?'}"
    return ""


def check_tearing(program: Program) -> None:
    """Threads that load one address may get different values if the dispatch writes it."""
    written = {memory_of(ins) for ins in program.code
               if ins.op in STORES or ins.op.startswith("atomic")} - {""}

    def torn(ins: Instruction) -> int:
        memory = memory_of(ins) if ins.op in ("ldl", "ldg", "ldib") else ""
        return ins.written_units if written & {memory, memory.partition(" ")[0] + " ?"} else 0

    for index, units in spread(program, torn, True).items():
        ins = program.code[index]
        if ins.op in ("br", "braa", "brao") and ins.read_units & units and index >= program.body:
            landing = max(program.targets[index], index + 1)
            if "jp" not in program.code[landing].flags:
                program.report(index, "tear", "the condition comes from writable memory and may "
                               f"differ between threads; line {program.line(landing)} needs (jp)")
