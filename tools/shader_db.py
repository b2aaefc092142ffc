"""Reads statistics in the line format of Mesa's shader-db, as docs/statistics.md describes it."""

import re
from typing import NamedTuple


class ProgramName(NamedTuple):
    pipeline: str
    stage: str

    def __str__(self) -> str:
        return f"{self.pipeline} {self.stage}"


Figures = dict[str, int]
Programs = dict[ProgramName, Figures]

LINE = re.compile(r"(.+) - (\w+) shader: (.*)")
FIGURE = re.compile(r"(\d+) (\S+)")


def parse(text: str) -> Programs:
    """Other lines are passed over. Raises ValueError if a program's line is damaged."""
    programs: Programs = {}
    for number, line in enumerate(text.splitlines(), 1):
        if program := LINE.fullmatch(line.rstrip()):
            figures = programs[ProgramName(program[1], program[2])] = {}
            for field in program[3].split(", "):
                if not (figure := FIGURE.fullmatch(field)):
                    raise ValueError(f"line {number}: '{field}' is not a count and a name")
                figures[figure[2]] = int(figure[1])
    return programs
