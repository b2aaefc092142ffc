"""The form of a preamble, and what it may do (docs/adreno/semantics.md section 7)."""

import re

from referee.dataflow import flow
from referee.opcodes import BARRIERS, CONST_WRITES, VARYING_FETCHES
from referee.program import Program
from referee.registers import A0, A1, GENERAL


def check_preamble(program: Program) -> None:
    code, body = program.code, program.body
    marks = program.where(lambda ins: ins.op in ("shps", "shpe"))
    if marks and ([code[index].op for index in marks] != ["shps", "shpe"]
                  or code[marks[0] + 1].op != "getone"
                  or any(program.targets[index] < body for index in (marks[0], marks[0] + 1))):
        program.report(marks[0], "preamble", "the form is shps, getone, ..., shpe, "
                                             "with both branches going past shpe")
        return
    start = marks[0] + 2 if marks else 0
    for index, target in program.targets.items():
        if index >= start and (index < body) != (start <= target < body):
            program.report(index, "preamble", "branch into or out of the preamble")
    for index, ins in enumerate(code):
        if not start <= index < body:
            if ins.op in CONST_WRITES or ins.op == "alias.rt":
                program.report(index, "preamble", f"{ins.op} is allowed only in the preamble")
        elif (ins.op in VARYING_FETCHES or ins.op.startswith("atomic") or ins.op in BARRIERS
              or ins.op in ("kill", "stg", "stl", "stlw", "stib", "lock", "unlock")
              or ins.flags & {"eq", "eolm", "eogm"}):
            program.report(index, "preamble", "per-thread work in the preamble")


def constants_written(program: Program, index: int) -> int:
    """A mask of the constant words that an instruction writes; all if a1.x is unknown."""
    ins = program.code[index]
    first = int(match[1]) if (match := re.search(r"c\[(?:a1\.x\+)?(\d+)\]", ins.text)) else 0
    if ins.read_units & A1:
        while not program.code[index].written_units & A1:
            if program.predecessors[index] != [index - 1]:
                return -1
            index -= 1
        if not (base := program.code[index].srcs[0].literal).isdigit():
            return -1
        first += int(base)
    return (1 << ins.size) - 1 << first


def check_constant_writes(program: Program) -> None:
    """The preamble itself may read a constant that it wrote only after the right flag."""
    code = program.code
    for flag in ("ss", "sy"):
        def step(index: int, pending: int) -> int:
            ins = code[index]
            pending = 0 if flag in ins.flags else pending
            if pending and ins.op != "alias.tex" and any(
                    pending >> src.number & (2 << ins.repeat * ("r" in src.mods)) - 1
                    for src in ins.srcs if src.kind == "const" and not src.relative):
                program.report(index, flag, f"a constant is still being written; needs ({flag})")
            written = constants_written(program, index) if CONST_WRITES.get(ins.op) == flag else 0
            return pending | written

        if any(CONST_WRITES.get(ins.op) == flag for ins in code[:program.body]):
            flow(program, step, program.body)
    copies = [index for index in range(program.body) if code[index].op == "stsc"]
    if copies and "stsc-twice" in program.gpu.errata and not any(
            constants_written(program, copies[-1]) & constants_written(program, index)
            for index in copies[:-1]):
        program.report(copies[-1], "erratum", "the last stsc must be repeated")


def check_early_preamble(program: Program) -> None:
    if not program.listing.early_preamble:
        return
    if "early-preamble" not in program.gpu.features or not program.body:
        program.report(-1, "early", "there is no preamble, or the GPU has no early preamble")
    for index, ins in enumerate(program.code[:program.body]):
        per_thread = (ins.read_units | ins.written_units) & (GENERAL | A0) or any(
            dst.kind == "pred" and not ins.scalar for dst in ins.dsts)
        if per_thread or ins.op in ("movs", "movmsk"):
            program.report(index, "early", "an early preamble has no per-thread state and no a0.x")
        elif (program.gpu.generation >= 7 and ins.written_units & A1
              and "r" not in ins.srcs[0].mods):
            program.report(index, "early", "mova1 needs (r) on its source in an early preamble")
