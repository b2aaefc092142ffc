"""generate.py TEMPLATE GRAMMARS OUTPUT: renders a template over the SPIR-V grammars in a folder."""

import json
import sys
from pathlib import Path
from typing import Any

from mako.template import Template  # type: ignore[import]

import additions

Json = dict[str, Any]
# Numbers by name. A number's first name is its own, and later ones are aliases.
Members = dict[str, int]

# The enums whose members messages name.
NAMED_ENUMS = ("AddressingModel", "BuiltIn", "Capability", "Decoration", "ExecutionMode",
               "ExecutionModel", "Op", "StorageClass")

MASK_BITS = 16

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


def all_instructions(core: Json) -> list[Json]:
    added = [{"opname": name, "opcode": opcode, "class": group,
              "operands": [{"kind": kind} for kind in result]}
             for name, opcode, result, group in additions.INSTRUCTIONS]
    return list(core["instructions"]) + added


def members_of(items: list[Json], name: str, number: str) -> Members:
    """Older grammars repeat an item for each alias, and give the bits of a mask as text."""
    return {spelling: int(str(item[number]), 0)
            for item in items for spelling in [item[name], *item.get("aliases", [])]}


def all_enums(core: Json) -> dict[str, Members]:
    enums = {"Op": members_of(all_instructions(core), "opname", "opcode")}
    for kind in core["operand_kinds"]:
        enum = kind["kind"]
        members = members_of(kind.get("enumerants", []), "enumerant", "value")
        members |= additions.ENUMERANTS.get(enum, {})
        members = {enum + name if name[0].isdigit() else name: number
                   for name, number in members.items()}
        if kind["category"] == "ValueEnum":
            enums[enum] = members
        elif kind["category"] == "BitEnum":
            bits = {name: mask for name, mask in members.items() if mask}
            enums[enum + "Mask"] = {"MaskNone": 0} | bits
            enums[enum + "Shift"] = {name: mask.bit_length() - 1 for name, mask in bits.items()}
    return enums


def first_names(members: Members) -> dict[int, str]:
    return {number: name for name, number in reversed(members.items())}


def literal_mask(kinds: list[str]) -> int:
    """As OpcodeInfo::literals. The last kind goes on, and what follows a mask is ids."""
    is_literal = [not kind.startswith(("Id", "PairId")) for kind in kinds]
    rest = bool(kinds) and kinds[-1].startswith("Literal")
    is_literal += [rest] * (MASK_BITS - len(is_literal))
    return sum(literal << i for i, literal in enumerate(is_literal[:MASK_BITS]))


def opcode_row(instruction: Json) -> str:
    kinds = [operand["kind"] for operand in instruction.get("operands", [])]
    first_operand = 1 + ("IdResultType" in kinds) + ("IdResult" in kinds)
    literals = literal_mask(kinds[first_operand - 1:])
    return f"Topic::{TOPICS.get(instruction['class'], 'Other')}, {first_operand}, {literals:#x}"


def main() -> None:
    template, folder, output = map(Path, sys.argv[1:])
    core, opencl = (json.loads((folder / f"{name}.grammar.json").read_text())
                    for name in ("spirv.core", "extinst.opencl.std.100"))

    enums = all_enums(core)
    names = {f"spv::{enum}": first_names(enums[enum]) for enum in NAMED_ENUMS}
    names["OpenCLLIB::Entrypoints"] = first_names(
        members_of(opencl["instructions"], "opname", "opcode"))
    rows = {instruction["opcode"]: opcode_row(instruction)
            for instruction in all_instructions(core)}

    text = Template(template.read_text()).render(magic_number=core["magic_number"], enums=enums,
                                                 names=names, rows=rows)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
