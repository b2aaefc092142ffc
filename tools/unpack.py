"""Takes SPIR-V modules out of the files in which applications ship them."""

import functools
import gzip
import re
import struct

from smolv import SmolV

OP_SOURCE = 3


def filament_shader(package: bytes, index: int) -> bytes:
    """A package is a row of chunks: a reversed eight-letter tag, a size and the contents."""
    at = 0
    while package[at:at + 8] != b"DIC_SPIR"[::-1]:
        at += 12 + struct.unpack_from("<I", package, at + 8)[0]
    at += 20  # the chunk's head, the kind of compression and the number of entries
    size = 0
    for _ in range(index + 1):
        at = (at + size + 7) // 8 * 8 + 8  # an entry is aligned, and starts with its size
        (size,) = struct.unpack_from("<Q", package, at - 8)
    return SmolV(package[at:at + size]).module()


@functools.lru_cache(maxsize=1)
def spirv_arrays(source: bytes) -> list[bytes]:
    bodies = re.findall(rb"\{\s*(0x03,\s*0x02,\s*0x23,\s*0x07,[^}]*)\}", source)
    return [bytes(int(byte, 16) for byte in re.findall(rb"0x\w+", body)) for body in bodies]


def without_opsource(module: bytes) -> bytes:
    kept, at = [module[:20]], 20
    while at < len(module):
        opcode, length = struct.unpack_from("<HH", module, at)
        if length == 0:
            raise ValueError("not SPIR-V")
        if opcode != OP_SOURCE:
            kept.append(module[at:at + 4 * length])
        at += 4 * length
    return b"".join(kept)


def unpack(blob: bytes, how: str) -> bytes:
    match how.split():
        case ["copy"]:
            return blob
        case ["c-array", index]:
            return spirv_arrays(blob)[int(index)]
        case ["gzip-array"]:
            array = blob[blob.index(b"{"):blob.index(b"}")]
            return gzip.decompress(bytes(int(byte, 16) for byte in re.findall(rb"0x\w\w", array)))
        case ["filament", index]:
            return filament_shader(blob, int(index))
        case ["no-opsource"]:
            return without_opsource(blob)
    raise ValueError("no such way to unpack")
