"""generate.py TEMPLATE GRAMMARS OUTPUT: renders a template over the SPIR-V grammars in a folder."""

import json
import sys
from pathlib import Path
from typing import Any

from mako.template import Template  # type: ignore[import]

# The enums of spirv.hpp11 whose members messages name.
NAMED_ENUMS = ("AddressingModel", "BuiltIn", "Capability", "ExecutionMode", "ExecutionModel",
               "StorageClass")

# The member of Topic for each of the grammar's classes that the reader knows.
TOPICS = {
    "Arithmetic": "Arithmetic",
    "Atomic": "Atomic",
    "Barrier": "Barrier",
    "Bit": "Bit",
    "Composite": "Composite",
    "Conversion": "Conversion",
    "Derivative": "Derivative",
    "Group": "Subgroup",
    "Image": "Image",
    "Memory": "Memory",
    "Non-Uniform": "Subgroup",
    "Relational_and_Logical": "Relation",
}


def first_names(items: list[dict[str, Any]], number: str, name: str) -> dict[int, str]:
    """A number's first name; the later ones are aliases from extensions."""
    return {item[number]: item[name] for item in reversed(items)}


def opcode_row(instruction: dict[str, Any]) -> str:
    kinds = [operand["kind"] for operand in instruction.get("operands", [])]
    first_operand = 1 + ("IdResultType" in kinds) + ("IdResult" in kinds)
    return f"Topic::{TOPICS.get(instruction['class'], 'Other')}, {first_operand}"


def main() -> None:
    template, folder, output = map(Path, sys.argv[1:])
    core, opencl = (json.loads((folder / f"{name}.grammar.json").read_text())
                    for name in ("spirv.core", "extinst.opencl.std.100"))

    names = {f"spv::{kind['kind']}": first_names(kind["enumerants"], "value", "enumerant")
             for kind in core["operand_kinds"] if kind["kind"] in NAMED_ENUMS}
    names["spv::Op"] = first_names(core["instructions"], "opcode", "opname")
    names["OpenCLLIB::Entrypoints"] = first_names(opencl["instructions"], "opcode", "opname")
    rows = {instruction["opcode"]: opcode_row(instruction) for instruction in core["instructions"]}

    text = Template(template.read_text()).render(names=names, rows=rows)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
