"""The figures of a shader-db line (docs/adreno/scheduling.md section 6)."""

from collections import Counter

from referee.decode import TYPE_PAIR
from referee.instruction import Instruction
from referee.listing import COMPUTE
from referee.opcodes import FAR_LOADS, LOCAL_LOADS, QUAD_USERS
from referee.program import Program
from referee.registers import GENERAL, SHARED


def ss_estimate(ins: Instruction) -> int:
    if ins.cat == 4 or ins.op == "getfiberid" or ins.op in LOCAL_LOADS:
        return 10
    return 6 if ins.written_units & SHARED or ins.scalar or ins.op == "shfl" else 0


def sy_estimate(ins: Instruction, doubled: bool) -> int:
    if not (ins.cat == 5 or ins.op in FAR_LOADS or ins.op.startswith("atomic")):
        return 0
    count = ins.dsts[0].components.bit_length()
    if ins.cat == 5:
        return ((29, 30, 38, 39) if doubled else (51, 53, 62, 64))[count - 1]
    if ins.op == "ldc":
        return (21 + 8 * count) // 2 if doubled else 18 + 4 * count
    return (172 + count) // 2 if doubled else 109 + count


def register_count(program: Program) -> int:
    units = GENERAL & (program.declared_units("in") | program.declared_units("tex")
                       | program.declared_units("out"))
    for ins in program.code:
        units |= (ins.read_units | ins.written_units) & GENERAL
    return (units.bit_length() + 7) // 8


def wave_count(program: Program, registers: int) -> int:
    """Occupancy of a graphics stage; a compute shader's also depends on its workgroup."""
    code, first_waiter = program.code, {}
    for index, target in sorted(program.targets.items(), reverse=True):
        if index < target and "jp" in code[target].flags:
            first_waiter[target] = index
    depth = max((sum(start <= point < target for target, start in first_waiter.items())
                 for point in first_waiter.values()), default=0)
    size = program.gpu.register_file
    doubled = (program.stage == "FRAG" and 2 * registers <= size and depth <= 64
               and program.listing.wave_size != 64)
    return min(16, 2 * (size // (max(registers, 1) * (1 + doubled))), 2 * (64 // max(depth, 1)))


def statistics(program: Program) -> dict[str, int]:
    code = program.code
    total: Counter[str] = Counter()
    ss_wait = sy_wait = 0
    arriving: dict[int, list[tuple[int, int]]] = {}  # the countdowns that forward branches bring
    in_preamble = dropped = False
    for index, ins in enumerate(code):
        length = 1 + ins.repeat + ins.nops
        if code[index - 1].op == "jump":
            ss_wait = sy_wait = 0
        for ss_left, sy_left in arriving.get(index, ()):
            ss_wait, sy_wait = max(ss_wait, ss_left), max(sy_wait, sy_left)
        if ins.op in ("stp", "ldp"):
            total[ins.op] += ins.size
        in_preamble = (in_preamble or ins.op == "shps") and index < program.body
        if in_preamble:
            total["preamble-inst"] += length
            continue
        if ins.ends_input:
            total["last-baryf"] = total["inst"]
        dropped |= "eq" in ins.flags
        if "eq" in ins.flags or (
                ins.op == "end" and program.stage == "FRAG" and not dropped
                and any(other.op in QUAD_USERS and not other.is_dummy for other in code)):
            total["last-helper"] = total["inst"]
        total["inst"] += length
        total["nops"] += length if ins.op == "nop" else ins.nops
        total[f"cat{ins.cat}"] += 1 + ins.repeat
        total["cat0"] += ins.nops
        if ins.op in ("mov", "cov", "mova", "mova1"):
            types = TYPE_PAIR.fullmatch("".join(ins.suffixes))
            total["cov" if types and types[1] != types[2] else "mov"] += 1 + ins.repeat
        if "ss" in ins.flags:
            total.update({"(ss)": 1, "sstall": ss_wait})
            ss_wait = 0
        if "sy" in ins.flags:
            total.update({"(sy)": 1, "systall": sy_wait})
            sy_wait = 0
        ss_wait = ss_estimate(ins) or max(0, ss_wait - length)
        sy_wait = sy_estimate(ins, program.stage in ("FRAG", "CL")) or max(0, sy_wait - length)
        if program.targets.get(index, 0) > index:
            arriving.setdefault(program.targets[index], []).append((ss_wait, sy_wait))

    total["non-nops"] = total["inst"] - total["nops"]
    total["dwords"] = 2 * max(-(-len(code) // 16) * 16, len(code) + 4)
    total["full"] = register_count(program)
    total["waves"] = wave_count(program, total["full"])
    total["loops"] = len({
        target for index, target in program.targets.items() if target <= index
        and "getone" not in (code[index].op, code[index - 1].op, code[target].op)})
    names = ("inst nops non-nops mov cov dwords last-baryf last-helper half full cat0 cat1 cat2 "
             "cat3 cat4 cat5 cat6 cat7 stp ldp sstall (ss) systall (sy) waves loops preamble-inst")
    return {name: total[name] for name in names.split()
            if name != "waves" or program.stage not in COMPUTE}
