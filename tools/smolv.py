"""Reads SMOL-V, the lossless packing of SPIR-V that Filament's material packages use."""

import io
import struct
from collections.abc import Iterable
from typing import NamedTuple

SPIRV_MAGIC = 0x07230203
LOAD, ACCESS_CHAIN, DECORATE, MEMBER_DECORATE, SHUFFLE = 61, 65, 71, 72, 79
OFFSET_DECORATION = 35


class Layout(NamedTuple):
    """How SMOL-V stores an instruction's operands, in this order."""

    typed: bool  # a type id
    result: bool  # a result id, as a step from the last one
    relative: int  # at most so many ids, as distances back from the last result
    varints: bool  # the rest as varints, not as whole words


def span(first: int, last: int) -> range:
    return range(first, last + 1)


# Only the opcodes that the listed packages use, and their neighbours.
FAMILIES: dict[Layout, Iterable[int]] = {
    Layout(False, False, 0, False): (56, *span(252, 255)),
    Layout(False, False, 0, True): (*span(14, 17), DECORATE),
    Layout(False, False, 1, False): (249,),
    Layout(False, False, 1, True): (247,),
    Layout(False, False, 2, True): (62, 246),
    Layout(False, False, 3, True): (250,),
    Layout(False, True, 0, False): (11, 248),
    Layout(False, True, 0, True): span(19, 33),
    Layout(True, True, 0, False): (1, *span(41, 43), 49, 50, 52, 55, 84, *span(207, 209), 245),
    Layout(True, True, 0, True): (12, 54, 59, ACCESS_CHAIN),
    Layout(True, True, 1, False): (100, *span(109, 112), 124, 127, 154, 168),
    Layout(True, True, 1, True): (LOAD, 81),
    Layout(True, True, 2, False): (103, *span(128, 148), *span(164, 167), *span(170, 199)),
    Layout(True, True, 2, True): (SHUFFLE, 82, 87, 88, 95),
    Layout(True, True, 3, False): (169,),
    Layout(True, True, 3, True): (89, 96),
    Layout(True, True, 9, False): (44, 57, 80),
}
LAYOUTS = {opcode: layout for layout, opcodes in FAMILIES.items() for opcode in opcodes}

# Frequent opcodes trade numbers with rare small ones. 13 is a shuffle with a one-byte swizzle.
TRADES = {0: DECORATE, 1: LOAD, 2: 62, 3: ACCESS_CHAIN, 4: SHUFFLE, 7: MEMBER_DECORATE, 8: 248,
          9: 59, 10: 133, 11: 129, 14: 32, 15: 127}
SWIZZLE = 13
OPCODES = TRADES | {large: small for small, large in TRADES.items()} | {SWIZZLE: SHUFFLE}
UNCOUNTED_OPERANDS = {DECORATE: 2, LOAD: 3, ACCESS_CHAIN: 3, SHUFFLE: 4}


class SmolV:
    def __init__(self, data: bytes) -> None:
        self.stream = io.BytesIO(data)
        self.result = self.decorated = 0

    def word(self) -> int:
        return int.from_bytes(self.stream.read(4), "little")

    def varint(self) -> int:
        byte = self.stream.read(1)[0]
        return byte if byte < 128 else byte - 128 | self.varint() << 7

    def signed(self) -> int:
        zigzag = self.varint()
        return zigzag >> 1 ^ -(zigzag & 1)

    def module(self) -> bytes:
        _, version, generator, bound, schema, size = (self.word() for _ in range(6))
        words = [SPIRV_MAGIC, version & 0xFFFFFF, generator, bound, schema]
        while 4 * len(words) < size:
            head = self.varint()
            code, count = head >> 4 & 0xFFF0 | head & 15, head >> 20 << 4 | head >> 4 & 15
            opcode = OPCODES.get(code, code)
            count += UNCOUNTED_OPERANDS.get(opcode, 0)
            if opcode == MEMBER_DECORATE:
                run = self.member_decorations()
            else:
                run = [self.operands(opcode, count, code == SWIZZLE)]
            for operands in run:
                words += [len(operands) + 1 << 16 | opcode, *operands]
        return struct.pack(f"<{len(words)}I", *(word & 0xFFFFFFFF for word in words))

    def operands(self, opcode: int, count: int, swizzle: bool) -> list[int]:
        layout = LAYOUTS[opcode]
        words = [self.varint()] if layout.typed else []
        if layout.result:
            self.result += self.signed()
            words.append(self.result)
        if opcode == DECORATE:
            self.decorated += self.signed()
            words.append(self.decorated)
        for _ in range(min(layout.relative, count - len(words))):
            words.append(self.result - self.signed())
        if swizzle:
            lanes = self.stream.read(1)[0]
            return (words + [lanes >> shift & 3 for shift in (6, 4, 2, 0)])[:count]
        read = self.varint if layout.varints else self.word
        return words + [read() for _ in range(count - len(words))]

    def member_decorations(self) -> list[list[int]]:
        """Those of one struct come as a run, with members and offsets as steps."""
        self.decorated += self.signed()
        member = offset = 0
        run = []
        for _ in range(self.stream.read(1)[0]):
            member += self.varint()
            kind = self.varint()
            count = 0 if kind in (0, 2, 3, 4, 5) else 1 if 29 <= kind <= 37 else self.varint()
            values = [self.varint() for _ in range(count)]
            if kind == OFFSET_DECORATION:
                offset += values[0]
                values = [offset]
            run.append([self.decorated, member, kind, *values])
        return run
