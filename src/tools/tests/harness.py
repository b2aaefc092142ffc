"""What the tests of the command share. Their first argument is the executable."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HALFPIPE = os.path.abspath(sys.argv.pop(1))
EXAMPLES = Path(__file__).resolve().parents[3] / "docs/examples"


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_halfpipe(self, *arguments, status=0, stdin="", stdout=subprocess.PIPE, **options):
        result = subprocess.run([HALFPIPE, *arguments], cwd=self.folder, input=stdin, text=True,
                                stdout=stdout, stderr=subprocess.PIPE, errors="surrogateescape",
                                **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def output(self, *arguments, **options):
        result = self.run_halfpipe(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def error(self, *arguments, status=1, **options):
        message = self.run_halfpipe(*arguments, status=status, **options).stderr
        self.assertNotIn("crashed", message)
        return message


VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 shade;
void main() { gl_Position = position; shade = position * position; }
"""
FRAGMENT = """#version 450
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;
void main() { color = shade + shade.wzyx; }
"""
COMPUTE = """#version 450
layout(local_size_x_id = 3) in;
layout(binding = 0) buffer B { uint words[]; };
void main() { words[gl_LocalInvocationID.x] += 7; }
"""


def spirv_text(model, capability="Shader"):
    mode = {"Fragment": "OriginUpperLeft", "GLCompute": "LocalSize 4 1 1"}.get(model)
    return f"""OpCapability Shader
OpCapability {capability}
OpMemoryModel Logical GLSL450
OpEntryPoint {model} %main "main"
{f"OpExecutionMode %main {mode}" if mode else ""}
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%start = OpLabel
OpReturn
OpFunctionEnd
"""


def spirv_binary():
    """An empty compute shader."""
    instructions = [(17, 1), (14, 0, 1), (15, 5, 1, 0x6e69616d, 0), (16, 1, 17, 4, 1, 1), (19, 2),
                    (33, 3, 2), (54, 2, 1, 0, 3), (248, 4), (253,), (56,)]
    words = [0x07230203, 0x10000, 0, 5, 0]
    for opcode, *operands in instructions:
        words += [(len(operands) + 1) << 16 | opcode, *operands]
    return b"".join(word.to_bytes(4, "little") for word in words)
