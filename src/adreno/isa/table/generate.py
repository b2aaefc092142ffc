"""Renders one template over the instruction table: generate.py TEMPLATE OUTPUT."""

import sys
from pathlib import Path

from mako.template import Template

from forms import FORMS
from opcodes import OPCODES


def indented(statements: str) -> str:
    return "\n".join(f"   {line}" for line in statements.splitlines())


def main() -> None:
    template, output = map(Path, sys.argv[1:])
    text = Template(template.read_text(), strict_undefined=True).render(
        opcodes=list(OPCODES.values()), forms=FORMS, indented=indented)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
