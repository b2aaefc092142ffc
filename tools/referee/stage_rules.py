"""What each shader stage must do, and may not do."""

from referee.listing import COMPUTE
from referee.opcodes import BRANCHES, HELPER_USERS, VARYING_FETCHES, words
from referee.program import Program


def check_fragment_rules(program: Program) -> None:
    code = program.code
    fetches = program.where(lambda ins: ins.op in VARYING_FETCHES)
    releases = [index for index in fetches if code[index].ends_input]
    kills = program.where(lambda ins: ins.op == "kill")
    drops = program.where(lambda ins: "eq" in ins.flags)
    if program.stage not in ("FRAG", ""):
        for index in fetches + drops + ([] if program.stage == "GEOM" else kills):
            program.report(index, "stage", f"not allowed in a {program.stage} shader")
        return
    for index in program.after(releases).intersection(fetches):
        program.report(index, "ei", "varying fetch after (ei)")
    for index in program.before(releases).intersection(kills):
        program.report(index, "ei", "kill before (ei)")
    straight = next((index for index in range(program.body, len(code))
                     if program.successors[index] != [index + 1]
                     or program.predecessors[index + 1] != [index]), len(code))
    looped = any(target == program.body <= index for index, target in program.targets.items())
    if fetches and not releases and fetches[-1] <= straight and not looped:
        program.report(fetches[-1], "ei", "the last varying fetch needs (ei)")
    if program.declared_units("tex") and not fetches:
        program.report(program.body, "ei", "a shader with texture prefetch needs a bary.f (ei)")
    for index in releases:
        if index in program.predicated or any(program.body <= branch < index < target
                                              for branch, target in program.targets.items()):
            program.report(index, "ei", "(ei) must be reached by every thread")
        if code[index].op == "flat.b" and program.gpu.generation >= 7 and not program.excuse_mesa:
            program.report(index, "erratum", "(ei) does not work on flat.b; add a dummy bary.f")
        if any(code[earlier].op == "ldlv" and not any(
                "ss" in ins.flags for ins in code[earlier + 1:index + 1]) for earlier in fetches):
            program.report(index, "ei", "(ei) after ldlv needs (ss)")


def check_helpers(program: Program) -> None:
    code = program.code
    drops = program.where(lambda ins: "eq" in ins.flags) if program.stage in ("FRAG", "") else []
    follow = program.after if program.excuse_mesa else program.later_in_wave
    for index in follow(drops) if drops else ():
        if code[index].op in HELPER_USERS:
            program.report(index, "eq", "needs helper threads after (eq) dropped them")


def check_control_barriers(program: Program) -> None:
    code, stage = program.code, program.stage
    bars = program.where(lambda ins: ins.op == "bar")
    if stage == "TCS":
        if "tcs-bar" in program.gpu.errata and not (bars and all(
                ins.cat < 6 and ins.op not in BRANCHES for ins in code[program.body:bars.pop(0)])):
            program.report(program.body, "stage", f"a TCS on {program.gpu.name} needs a bar before "
                                                  "its first load or branch")
        for index in bars:
            program.report(index, "stage", "a barrier here deadlocks a TCS")


def check_lone_alu(program: Program) -> None:
    code = program.code
    if "lone-alu" in program.gpu.errata and not program.excuse_mesa:
        alu = [index for index in range(program.body, len(code)) if code[index].is_alu]
        if len(alu) == 1 and any(src.kind == "const" for src in code[alu[0]].srcs):
            program.report(alu[0], "erratum", "the body's only ALU instruction reads a constant")


def check_locks(program: Program) -> None:
    code, stage = program.code, program.stage
    locks = program.where(lambda ins: ins.op in ("lock", "unlock"))
    if (locks or (stage in COMPUTE and "lock" in program.gpu.errata)) and not (
            [code[index].op for index in locks] == ["lock", "unlock"] and locks[0] == len(code) - 3
            and code[-3].flags == words("sy ss jp") and stage in COMPUTE | {""}
            and all(target <= locks[0] for target in program.targets.values())):
        program.report(len(code) - 1, "stage", "a compute shader may end, and on a730 must end, "
                                               "with (sy)(ss)(jp)lock, unlock, end")


def check_chaining(program: Program) -> None:
    """Stages that run one after the other in a wave (docs/adreno/stages.md section 2)."""
    code, stage = program.code, program.stage
    chain = program.where(lambda ins: ins.op in ("chmask", "chsh"))
    if chain and not ([code[index].op for index in chain] == ["chmask", "chsh"]
                      and chain[0] == len(code) - 2 and stage in ("VERT", "TES", "")):
        program.report(chain[0], "stage", "only a vertex or evaluation shader chains, and with "
                                          "chmask and chsh as its last two instructions")
    for index, ins in enumerate(code):
        if stage and ((ins.op == "stlw" and not chain)
                      or (ins.op == "ldlw" and stage not in ("GEOM", "TCS"))
                      or (ins.op in ("ldl", "bar") and stage == "GEOM")):
            program.report(index, "stage", f"this stage cannot use {ins.op}")


def check_stage_limits(program: Program) -> None:
    stage = program.stage
    for index, ins in enumerate(program.code):
        if ins.op == "samgq" and stage not in ("FRAG", "CL", ""):
            program.report(index, "stage", "this stage needs samgp0 to samgp3 instead")
        if stage in COMPUTE and program.gpu.generation == 6 and any(
                src.kind == "const" and 256 * 4 <= src.number < 504 * 4 for src in ins.srcs):
            program.report(index, "stage", "a compute shader has 256 constant registers")
