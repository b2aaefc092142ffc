"""generate.py TEMPLATE OUTPUT TARGET_OPCODES...: renders a Mako template over the tables of opcodes
and intrinsics, after each target's file has added its own."""

import runpy
import sys
from pathlib import Path

from mako.template import Template  # type: ignore[import]

from intrinsics import INDICES, INTRINSICS
from opcodes import OPCODES


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def main() -> None:
    template, output, *targets = map(Path, sys.argv[1:])
    for target in targets:
        runpy.run_path(str(target))
    text = Template(template.read_text()).render(
        opcodes=OPCODES.values(), intrinsics=INTRINSICS.values(), indices=INDICES,
        camel_case=camel_case)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
