"""Reads what Mesa's computerator prints, which `halfpipe simulate` prints too."""

import json
import re
from dataclasses import dataclass

HEX_WORD = re.compile(r"[0-9a-f]{8}")
FLOAT = re.compile(r"-?(\d+[.,]\d{6}|inf|nan)")


class BadOutput(Exception):
    pass


@dataclass(frozen=True)
class Buffer:
    is_storage: bool
    words: list[int]


@dataclass(frozen=True)
class Output:
    gpu: str
    local_size: str
    buffers: list[Buffer]


def decode(data: bytes) -> str:
    """Windows PowerShell saves the output of a command as UTF-16."""
    return data.decode(json.detect_encoding(data), errors="replace")


def read_words(dump: str, index: int, size: int) -> list[int]:
    """A dump has every word in hexadecimal, and then every word as a float."""
    tokens = dump.split()[:2 * size]
    for position in range(2 * size):
        pattern, form = (HEX_WORD, "in hexadecimal") if position < size else (FLOAT, "as floats")
        if position < len(tokens) and pattern.fullmatch(tokens[position]):
            continue
        if position + 1 >= len(tokens):
            raise BadOutput(f"it is cut off: buf[{index}] has {position % size} of its {size} "
                            f"words {form}")
        raise BadOutput(f"buf[{index}] has '{tokens[position]}' among its words {form}")
    return [int(token, 16) for token in tokens[:size]]


def parse(text: str) -> Output:
    """Other lines may stand before the first dump, such as those of --disasm."""
    text = "\n".join(line.strip() for line in text.splitlines())
    gpus = re.findall(r"^got gpu: (.+)$", text, re.M)
    if len(gpus) != 1:
        raise BadOutput("it holds more than one run" if gpus else
                        "it has no line 'got gpu:', so computerator did not start")
    head, *dumps = re.split(r"^buf\[\d+\]:$", text, flags=re.M)
    local_size = re.search(r"^localsize: (\d+x\d+x\d+)$", head, re.M)
    declared = re.findall(r"^buf\[\d+\]: size=(\d+)(?:, type=(\w+))?$", head, re.M)
    if not local_size or not dumps:
        raise BadOutput("it is cut off before the buffers, or computerator ran without --groups")
    if len(dumps) != len(declared):
        raise BadOutput(f"it is cut off: it shows {len(dumps)} of {len(declared)} buffers")
    return Output(gpus[0], local_size[1],
                  [Buffer(kind != "UBO", read_words(dump, index, int(size)))
                   for index, ((size, kind), dump) in enumerate(zip(declared, dumps))])
