"""Builds a program's control-flow graph, and checks the form that the other rules rely on."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import takewhile

from referee.effects import derive_effects
from referee.gpus import Gpu
from referee.instruction import Instruction, Malformed
from referee.listing import STAGES, Listing
from referee.opcodes import BRANCHES, PREDICATION, SHUFFLES
from referee.parse import parse_instruction
from referee.registers import A1

CACHE_LINE = 16  # Instructions in a line of the instruction cache.


class Program:
    """A parsed listing and its control-flow graph, one node per instruction."""

    def __init__(self, listing: Listing, gpu: Gpu, excuse_mesa: bool = False) -> None:
        self.listing, self.gpu, self.stage = listing, gpu, listing.stage
        self.excuse_mesa = excuse_mesa
        self.violations: dict[tuple[int, str], str] = {}
        self.code: list[Instruction] = []
        self.targets: dict[int, int] = {}
        self.successors: list[list[int]] = []  # where one thread can go next
        self.predecessors: list[list[int]] = []
        self.wave_edges: dict[int, list[int]] = {}  # where only the wave as a whole goes next
        self.predicated: set[int] = set()
        self.body = 0  # first instruction after the preamble
        self.well_formed = self._parse() and self._link()
        if self.well_formed and gpu.generation >= 7:
            self._apply_aliases()
            self._apply_early_preamble()

    def report(self, index: int, rule: str, reason: str) -> None:
        self.violations[index, rule] = reason

    def line(self, index: int) -> int:
        return self.listing.lines[index][0] if index >= 0 else self.listing.start

    def declared_units(self, what: str) -> int:
        units = 0
        for operand in self.listing.declared[what]:
            units |= operand.units()
        return units

    def where(self, test: Callable[[Instruction], object]) -> list[int]:
        return [index for index, ins in enumerate(self.code) if test(ins)]

    def is_kill_exit(self, index: int) -> bool:
        """Is this the branch that takes the threads just killed to the end?"""
        ins, earlier = self.code[index], self.code[index - 1]
        return (ins.op == "br" and earlier.op == "kill" and earlier.srcs == ins.srcs
                and ("!" in earlier.text) == ("!" in ins.text)
                and self.code[self.targets[index]].op == "end")

    def after(self, indices: Iterable[int]) -> set[int]:
        return self._closure(indices, self.successors)

    def later_in_wave(self, indices: Iterable[int]) -> set[int]:
        """Like after(), but also what the wave runs next for threads that took another path."""
        return self._closure(indices, [
            successors + self.wave_edges.get(index, []) + [index + 1] * (
                index in self.predicated) for index, successors in enumerate(self.successors)])

    def before(self, indices: Iterable[int]) -> set[int]:
        return self._closure(indices, self.predecessors)

    @staticmethod
    def _closure(indices: Iterable[int], edges: list[list[int]]) -> set[int]:
        seen: set[int] = set()
        stack = list(indices)
        while stack:
            for other in edges[stack.pop()]:
                if other not in seen:
                    seen.add(other)
                    stack.append(other)
        return seen

    def _parse(self) -> bool:
        arrays = tuple((array.half, array.number, array.components.bit_length())
                       for array in self.listing.declared["array"])
        if self.stage and self.stage not in STAGES:
            self.report(-1, "syntax", f"unknown stage '{self.stage}'")
        for index, (_, text) in enumerate(self.listing.lines):
            try:
                self.code.append(parse_instruction(text, self.gpu, arrays))
            except Malformed as error:
                self.report(index, "syntax", str(error))
        if self.violations:
            return False
        while self.code and self.code[-1].text == "nop":  # padding
            self.code.pop()
        if not self.code or self.code[-1].op not in ("end", "chsh"):
            self.report(len(self.code) - 1, "flow", "the last instruction must be end or chsh")
        return not self.violations

    def _link(self) -> bool:
        code = self.code
        self.successors = [[index + 1] for index in range(len(code) - 1)] + [[]]
        region: list[int] = []
        regions: list[list[int]] = []
        for index in self.where(lambda ins: ins.cat == 0 and ins.op != "nop"):
            ins = code[index]
            if ins.op in PREDICATION:
                region.append(index)
                if ins.op == "prede":
                    self._link_predicated(region)
                    regions.append(region)
                    region = []
            elif region:
                self.report(index, "flow", "control flow inside a predicated region")
            elif ins.op in BRANCHES:
                relative = re.fullmatch(r"-?\d+", ins.target)
                target = (index + int(ins.target) if relative
                          else self.listing.labels.get(ins.target, -1))
                if not 0 <= target < len(code):
                    self.report(index, "flow", "the branch target is not in the program")
                self.targets[index] = target
                self.successors[index] = [target] if ins.op == "jump" else [index + 1, target]
            elif ins.op == "shpe":
                self.body = index + 1
            elif ins.op in ("end", "chsh") and index != len(code) - 1:
                self.report(index, "flow", f"{ins.op} must be the last instruction")
        for index, target in self.targets.items():
            if target in self.predicated:
                self.report(index, "flow", "branch into a predicated region")
        if self.violations:
            return False
        for region in regions if not self.excuse_mesa else ():
            if "prede-nops" in self.gpu.errata:
                self._require_nops_after(region[-1], 7)
            if "second-arm-nops" in self.gpu.errata and len(region) == 3:
                self._require_nops_after(region[1], 5)
        self.predecessors = [[] for _ in code]
        for index, successors in enumerate(self.successors):
            for successor in successors:
                self.predecessors[successor].append(index)
        for index, target in self.targets.items():
            self.wave_edges[index] = sorted({
                parked for origin, parked in self.targets.items()
                if origin < index < parked < target and "jp" in code[parked].flags})
        return True

    def _link_predicated(self, region: list[int]) -> None:
        """Treat the two arms as alternatives, as if they were the arms of a branch."""
        ops = [self.code[index].op for index in region]
        if len(ops) < 2 or len(set(ops)) != len(ops):
            self.report(region[-1], "flow", "a region is predt or predf, at most its opposite, "
                                            "prede")
            return
        self.successors[region[0]].append(region[1] + 1)
        self.successors[region[1]] = [region[-1] + 1]
        if len(region) == 3:  # a prede after two arms fills no delay slot
            self.code[region[-1]] = replace(self.code[region[-1]], cycles=0)
        self.predicated.update(range(region[0] + 1, region[-1] + 1))

    def _require_nops_after(self, index: int, needed: int) -> None:
        first = index + 1
        if self.code[first].op == "jump":  # the nops may be at its target
            first = self.targets[first]
        nops = takewhile(lambda ins: ins.op == "nop", self.code[first:first + needed])
        if sum(1 + ins.repeat for ins in nops) < needed:
            self.report(index, "erratum", f"must be followed by {needed} nops")

    def _apply_aliases(self) -> None:
        """Make the instruction after each alias.tex group read what the names stand for."""
        code, entries = self.code, set(self.targets.values())
        for first in self.where(lambda ins: ins.op == "alias.tex"):
            if first and code[first - 1].op == "alias.tex":
                continue
            last = next(i for i in range(first, len(code)) if code[i].op != "alias.tex")
            group, user = code[first:last], code[last]
            table = {(alias.dsts[0].half, alias.dsts[0].number): alias.srcs[0] for alias in group}
            named = [src._replace(number=src.number + i, components=1) for src in user.srcs
                     for i in range(src.components.bit_length())] if user.cat == 5 else []
            if [alias.size for alias in group] != [len(group)] + [1] * (len(group) - 1):
                self.report(first, "alias", f"a group of {len(group)} counts {len(group) - 1} in "
                                            "its first alias and 0 in the others")
            elif (user.cat != 5 or user.op in SHUFFLES or user.is_dummy
                  or (user.op == "isam" and "+" in user.text)):
                self.report(first, "alias", "the next instruction must be a cat5 that can take "
                                            "aliases")
            elif entries.intersection(range(first + 1, last + 1)):
                self.report(first, "alias", "branch into a group")
            elif len(table) < len(group):
                self.report(first, "alias", "a name is given twice")
            elif table.keys() - {(src.half, src.number) for src in named if src.kind == "gpr"}:
                self.report(first, "alias", f"line {self.line(last)} does not read every name")
            elif first // CACHE_LINE != last // CACHE_LINE:
                self.report(first, "alias", "the group and its user must lie in one line of "
                                            f"{CACHE_LINE} instructions")
            if named:
                srcs = [table.get((src.half, src.number), src) if src.kind == "gpr" else src
                        for src in named]
                code[last] = replace(user, srcs=srcs, read_units=0)
                derive_effects(code[last], self.gpu, ())

    def _apply_early_preamble(self) -> None:
        """There a1.x is awaited with (ss), not with delay slots."""
        for index in range(self.body if self.listing.early_preamble else 0):
            if self.code[index].written_units & A1:
                self.code[index] = replace(self.code[index], ss_units=A1, timed=[])
