"""Where the 7xx's aliases and end-of-memory marks may stand (docs/adreno/a7xx.md)."""

from collections import Counter

from referee.dataflow import flow
from referee.program import Program
from referee.registers import A0


def check_aliases(program: Program) -> None:
    """Where an alias hangs the GPU. The form of a group is checked by Program._apply_aliases."""
    code = program.code
    aliases = program.where(lambda ins: ins.op == "alias.tex")
    for index in aliases:
        if next((ins.op for ins in reversed(code[:index]) if ins.op != "nop"), "") == "alias.rt":
            program.report(index, "erratum", "alias.tex straight after alias.rt")
    targets = Counter(ins.dsts[0].number for ins in code[:program.body] if ins.op == "alias.rt")
    if targets and (program.stage not in ("FRAG", "") or max(targets.values()) > 1):
        program.report(-1, "alias", "alias.rt is for fragment shaders, once for each component")
    if not aliases or program.excuse_mesa:
        return

    def step(index: int, held: int) -> int:
        ins = code[index]
        released = "ul" in ins.flags or (ins.op == "movs" and ins.read_units & A0)
        return (0 if released else held) | ins.written_units & A0

    held = flow(program, step, len(code)) if any(ins.written_units & A0 for ins in code) else {}
    for index in aliases:
        if index in program.predicated:
            program.report(index, "erratum", "alias.tex in a predicated region")
        elif held.get(index):
            program.report(index, "erratum", "alias.tex between mova and (ul)")


def check_memory_marks(program: Program) -> None:
    for flag in ("eolm", "eogm"):
        marks = program.where(lambda ins: flag in ins.flags)
        for index in program.later_in_wave(marks) if marks else ():
            ins = program.code[index]
            if (ins.cat in (5, 6) if flag == "eogm"
                    else ins.op in ("ldl", "stl", "ldlw", "stlw", "atomic")):
                program.report(index, flag, f"memory access after ({flag})")
