"""Fossilize databases that were recorded in several sessions."""

import base64
import json
import re
import struct
import unittest

from harness import CommandTest

HEADER = b"\x81FOSSILIZEDB\0\0\0\x06"

# A compute shader that does nothing, an instruction a line.
WORDS = [
    0x07230203, 0x10000, 0, 5, 0,
    0x20011, 1,
    0x3000e, 0, 1,
    0x5000f, 5, 1, int.from_bytes(b"main", "little"), 0,
    0x60010, 1, 17, 1, 1, 1,
    0x20013, 2,
    0x30021, 3, 2,
    0x50036, 2, 1, 0, 3,
    0x200f8, 4,
    0x100fd,
    0x10038,
]


def record(tag, section, number, info):
    name = f"{number:016x}"
    payload = json.dumps({"version": 6, section: {name: info}}).encode()
    return f"{tag:024x}{name}".encode() + struct.pack("<4I", len(payload), 1, 0, 0) + payload


def module():
    code = struct.pack(f"<{len(WORDS)}I", *WORDS)
    return record(4, "shaderModules", 1,
                  {"codeSize": len(code), "code": base64.b64encode(code).decode()})


def pipeline(number):
    stage = {"stage": 32, "name": "main", "module": f"{1:016x}"}
    return record(7, "computePipelines", number, {"layout": 16 * "0", "stage": stage})


class Databases(CommandTest):
    def test_sessions_share_their_records_and_each_pipeline_is_compiled_once(self):
        self.write("db/game.foz", HEADER + module())
        self.write("db/game.1.foz", HEADER + pipeline(2))
        self.write("db/game.2.foz", HEADER + pipeline(2) + pipeline(3))
        self.write("db/game.3.foz", b"")
        self.assertEqual(re.findall(r"(\S+):0+(\d) - CL", self.output("replay", "db")),
                         [("db/game.1.foz", "2"), ("db/game.2.foz", "3")])

    def test_another_database_lends_nothing(self):
        self.write("db/game.foz", HEADER + module() + pipeline(2))
        self.write("db/other.1.foz", HEADER + pipeline(3))
        self.assertRegex(self.error("replay", "db"), "other.1.foz:0+3: .* not among the archive's")


if __name__ == "__main__":
    unittest.main(verbosity=2)
