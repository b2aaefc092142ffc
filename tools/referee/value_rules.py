"""Registers that must not be read, loaded or left held, whatever the timing."""

import re

from referee.dataflow import spread
from referee.instruction import Instruction
from referee.program import Program
from referee.registers import A0, unit_name


def check_dead_sources(program: Program) -> None:
    for index, units in spread(program, lambda ins: ins.dead_units & ~ins.written_units,
                               False).items():
        ins = program.code[index]
        read = program.declared_units("out") if ins.op in ("end", "chmask") else ins.read_units
        if read & units:
            program.report(index, "last", f"{unit_name(read & units)} was given up with (last)")


def check_size_queries(program: Program) -> None:
    def unknown(ins: Instruction) -> int:
        if ins.op != "resinfo" or ins.is_dummy:
            return 0
        known = next(int(mark[0]) for mark in ins.suffixes if re.fullmatch(r"\dd", mark))
        return ins.written_units & ~ins.dsts[0].vector(known).units()

    for index, units in spread(program, unknown, False).items():
        if read := program.code[index].read_units & units:
            program.report(index, "resinfo", f"{unit_name(read)} lies past the N results of a "
                                             "resinfo.Nd")


def check_inputs(program: Program) -> None:
    inputs = program.listing.declared["in"] + program.listing.declared["tex"]
    for operand in program.listing.declared["in"]:
        gaps = operand.vector(operand.components.bit_length()).units() & ~operand.units()
        if taken := next((gaps & other.units() for other in inputs if gaps & other.units()), 0):
            program.report(-1, "input", f"{unit_name(taken)} is loaded into a gap of another "
                                        "input's mask")


def check_last_use(program: Program) -> None:
    user = None
    for index, ins in enumerate(program.code):
        if ins.read_units & A0:
            user = None if "ul" in ins.flags or ins.op == "movs" else index
        if user is not None and (ins.written_units & A0 or ins.op in ("end", "chmask")):
            program.report(user, "ul", "the last use of this a0.x value needs (ul)")
        if ins.written_units & A0 or len(program.successors[index]) != 1 or ins.op == "jump":
            user = None
