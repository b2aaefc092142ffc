"""Places that need (ss) or (sy) whichever registers are in use."""

from referee.hazards import lost_barrier_wait
from referee.listing import COMPUTE
from referee.opcodes import BARRIERS, words
from referee.program import Program
from referee.registers import GENERAL


def waits_first(program: Program, index: int, flags: frozenset[str]) -> bool:
    """Does every path from here carry these flags on or before its first real instruction?"""
    while program.code[index].op == "nop":
        flags -= program.code[index].flags
        index += 1
    return flags <= program.code[index].flags


def check_fixed_waits(program: Program) -> None:
    code, both = program.code, words("ss sy")
    for index, ins in enumerate(code):
        if ins.op in BARRIERS and not waits_first(program, index + 1, both):
            if not lost_barrier_wait(program, index):
                program.report(index, "barrier", "the next instruction needs (ss) and (sy)")
        elif ins.op == "shpe" and not both <= ins.flags:
            program.report(index, "preamble", "shpe needs (ss) and (sy)")
        elif ins.op == "resinfo" and not ins.is_dummy and "ss" not in code[index + 1].flags:
            program.report(index, "ss", "the instruction after resinfo needs (ss)")


def check_entry_waits(program: Program) -> None:
    code, both = program.code, words("ss sy")
    if program.stage in ("TCS", "GEOM") and not waits_first(
            program, 0, both if code[0].cat < 5 else words("sy")):
        program.report(0, "entry", "this stage must start with (ss) and (sy)")
    if (program.stage in ("TCS", "GEOM") and program.listing.early_preamble
            and not program.excuse_mesa and not waits_first(program, program.body, both)):
        program.report(program.body, "entry", "after an early preamble the body must start with "
                                              "(ss) and (sy)")


def check_final_waits(program: Program) -> None:
    """A graphics stage must not end while a result is still on its way."""
    code = program.code
    if program.stage not in COMPUTE:
        for flag, effect in (("ss", "ss_units"), ("sy", "sy_units")):
            waited = program.before(program.where(lambda ins: flag in ins.flags))
            for index in program.where(lambda ins: getattr(ins, effect) & GENERAL):
                if index not in waited and not code[index].op.startswith("atomic"):
                    program.report(index, "end", f"no ({flag}) waits for this result before "
                                                 "the end")
            if flag == "sy" and program.declared_units("tex") and not (
                    program.body in waited or flag in code[program.body].flags):
                program.report(program.body, "end", "no (sy) waits for the texture prefetch")
