"""Referee for Adreno 6xx and 7xx shader listings: timing, synchronisation and operand rules.

The rules and the statistics are defined in docs/adreno/scheduling.md and a7xx.md.

Input is text in Mesa's disassembly syntax (24.3's or 25.3's), one instruction a line:

    ; shader NAME STAGE     starts a program (VERT, BVERT, TCS, TES, GEOM, FRAG, CL, KERNEL)
    ; anything else         comment
    l12:                    label; a branch target is '#l12' or a relative '#-4'

What the instructions do not show may be declared, with or without a leading ';':

    @in(r0.x) wrmask=0x3    registers loaded before the first instruction
    @tex(r0.z) wrmask=0xf   result of a texture prefetch, in flight at entry
    @out(r2.x) wrmask=0xf   registers read at 'end' (or Mesa's '; FRAG: outputs:' line)
    @array(r4.x) size=16    registers that an r<a0.x + N> operand inside them may touch
    @wave(64)               the wave size (or Mesa's '0 double_threadsize'); default 128 if legal
    @early-preamble         the preamble is an early one (or Mesa's '1 early-preamble')

Violations go to stdout as 'FILE:LINE: PROGRAM: [rule] reason: instruction' (to stderr with
--stats). Exit status: 0 clean, 1 violations, 2 bad usage or no program found.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from referee.gpus import GPUS
from referee.listing import Listing, read_listings
from referee.program import Program
from referee.rules import check
from referee.statistics import statistics


def read_inputs(paths: list[str]) -> Iterator[Listing]:
    for name in paths:
        if name == "-":
            yield from read_listings("<stdin>", sys.stdin)
            continue
        root = Path(name)
        for path in sorted(filter(Path.is_file, root.rglob("*"))) if root.is_dir() else [root]:
            with path.open(encoding="utf-8-sig", errors="replace") as lines:
                yield from read_listings(str(path), lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="file, folder, or - for stdin")
    parser.add_argument("--gpu", choices=sorted(GPUS), default="a660")
    parser.add_argument("--stats", action="store_true", help="print a shader-db line per program")
    parser.add_argument("--excuse-mesa", action="store_true", help="overlook the known defects of "
                        "Mesa's own output (never use this on other code)")
    options = parser.parse_args()
    complaints = sys.stderr if options.stats else sys.stdout
    programs = instructions = violations = 0
    try:
        for listing in read_inputs(options.paths):
            program = Program(listing, GPUS[options.gpu], options.excuse_mesa)
            check(program)
            for (index, rule), reason in sorted(program.violations.items()):
                text = f": {listing.lines[index][1]}" if index >= 0 else ""
                place = f"{listing.path}:{program.line(index)}: {listing.name}"
                print(f"{place}: [{rule}] {reason}{text}", file=complaints)
            if options.stats and program.well_formed:
                figures = ", ".join(f"{n} {name}" for name, n in statistics(program).items())
                print(f"{listing.name} - {listing.stage or 'UNKNOWN'} shader: {figures}")
            programs += 1
            instructions += len(program.code)
            violations += len(program.violations)
    except OSError as error:
        print(f"check-listing: {error}", file=sys.stderr)
        return 2
    print(f"{programs} programs, {instructions} instructions, {violations} violations",
          file=sys.stderr)
    return 2 if not programs else 1 if violations else 0
