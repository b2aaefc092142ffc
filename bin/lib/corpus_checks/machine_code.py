"""Holds the assembler and the simulator to machine code that Mesa made."""

import json
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from corpus_checks.context import Context, Failure, execute, require_none, require_success

SY_FLAG = 1 << 60
# The instructions whose results need (sy), as the launch files' own disassembly spells them.
LOAD = re.compile(r"\b(ld(g|p|ib)|ldc\.offset\d|atomic\.[bg]|i?sam\w*|gather4\w|ds[xy]\w*"
                  r"|get(size|buf|info|lod)|quad_shuffle|brcst)\b")
# What the simulator must tell its user about a lost flag.
LOST_SY_MESSAGE = "without (sy)"


def translates(context: Context, command: str, lines: Sequence[str],
               expected: Sequence[str]) -> None:
    file = context.scratch / f"{command}-input"
    file.write_text("".join(f"{line}\n" for line in lines))
    process = execute(context.halfpipe, command, "--hex", file)
    require_success(process)
    require_none(f"{command} {line}: expected {wanted}, got {got}" for line, wanted, got
                 in zip_longest(lines, expected, process.stdout.splitlines()) if wanted != got)


def encodings(context: Context) -> str:
    table = (context.material / "adreno/encodings.tsv").read_text()
    words, texts = zip(*(row.split("\t") for row in table.splitlines()))
    translates(context, "disasm", words, texts)
    translates(context, "asm", texts, words)
    return f"{len(words)} instructions"


def turnip_programs(context: Context) -> str:
    folder = context.material / "adreno/programs"
    batch = context.run(folder)
    require_none(batch.other_than("pass"))
    if len(batch.results) != (files := len(list(folder.glob("*.json")))):
        raise Failure(f"{len(batch.results)} of {files} launch files ran")
    return batch.tally()


def copy_without_sy(path: Path, folder: Path) -> None:
    """Does nothing unless the program waits for a load."""
    launch = json.loads(path.read_text())
    words = [int(word, 16) for word in launch["code"]]
    loads = launch["launch"].get("prefetches") or any(map(LOAD.search, launch["disassembly"]))
    # shpe keeps its flag: without it the program is refused before any load has run.
    cleared = [word if "shpe" in text else word & ~SY_FLAG
               for word, text in zip(words, launch["disassembly"])]
    if loads and cleared != words:
        launch["code"] = [f"{word:016x}" for word in cleared]
        (folder / path.name).write_text(json.dumps(launch))


def turnip_programs_without_sy(context: Context) -> str:
    """The simulator must notice a lost flag, and say so."""
    folder = context.scratch / "without-sy"
    folder.mkdir()
    for path in (context.material / "adreno/programs").glob("*.json"):
        copy_without_sy(path, folder)
    batch = context.run(folder)
    require_none(result for result in batch.results
                 if result.verdict != "fail" or LOST_SY_MESSAGE not in result.reason)
    return batch.tally()
