"""Cuts a file into programs, and reads their labels and declarations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from referee.decode import parse_operand
from referee.opcodes import words
from referee.registers import Operand

STAGES = {
    alias: names.split()[0]
    for names in ("VERT VS VERTEX", "BVERT", "TCS TESC", "TES TESE", "GEOM GS GEOMETRY",
                  "FRAG FS FRAGMENT", "CL CS COMP COMPUTE", "KERNEL")
    for alias in names.split()
}
COMPUTE = words("CL KERNEL")


@dataclass
class Listing:
    """The lines of one program, not yet understood."""
    path: str
    name: str
    stage: str
    start: int
    lines: list[tuple[int, str]] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    declared: dict[str, list[Operand]] = field(
        default_factory=lambda: {"in": [], "tex": [], "out": [], "array": []})
    wave_size: int = 0  # 0 if not declared
    early_preamble: bool = False


HEADER = re.compile(r";\s*shader\s+(\S.*?)\s+(\S+)")
DECLARATION = re.compile(r";?\s*@(in|tex|out|array)\((h?r\d+\.[xyzw])\)(.*)")
MESA_OUTPUTS = re.compile(r";\s*\w+: outputs:(.*)")
WAVE_SIZE = re.compile(r";?\s*@wave\((64|128)\)|;.* ([01]) double_threadsize")
EARLY_PREAMBLE = re.compile(r";?\s*@early-preamble|;.* 1 early-preamble")
LABEL = re.compile(r"(\w+):\s*(.*)")


def read_listings(path: str, lines: Iterable[str]) -> Iterator[Listing]:
    listing, named = Listing(path, path, "", 1), False
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if line[:1] not in (";", "@"):
            line = line.partition(";")[0].rstrip()
            if ":" in line and (label := LABEL.fullmatch(line)):
                listing.labels[label[1]], line = len(listing.lines), label[2]
            if line:
                listing.lines.append((number, line))
        elif header := HEADER.fullmatch(line):
            if named or listing.lines:
                yield listing
            stage = header[2].upper()
            listing, named = Listing(path, header[1], STAGES.get(stage, stage), number), True
        elif match := DECLARATION.fullmatch(line):
            operand = parse_operand(match[2])
            if mask := re.search(r"wrmask=0x([0-9a-fA-F]+)", match[3]):
                operand = operand._replace(components=int(mask[1], 16))
            elif size := re.search(r"size=(\d+)", match[3]):
                operand = operand.vector(int(size[1]))
            listing.declared[match[1]].append(operand)
        elif match := MESA_OUTPUTS.fullmatch(line):
            listing.declared["out"] += map(parse_operand, re.findall(r"h?r\d+\.[xyzw]", match[1]))
        elif match := WAVE_SIZE.fullmatch(line):
            listing.wave_size = int(match[1]) if match[1] else 64 << int(match[2])
        elif EARLY_PREAMBLE.fullmatch(line):
            listing.early_preamble = True
    if named or listing.lines:
        yield listing
