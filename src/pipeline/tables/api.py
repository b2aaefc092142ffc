"""Pairs each struct, field and enumerator of the C++ API with its counterpart in the C API.

The C++ headers are the one description of the fields. A field or an enumerator that only one of the
two APIs has is an error here, and so fails the build.
"""

import os
import re
from dataclasses import dataclass

from headers import Declarations, Field, HeaderError, parse

CPP_HEADERS = ("pipeline.h", "program.h", "compiler.h")
C_HEADER = "halfpipe.h"

# A C name is "halfpipe_" and the C++ name in snake case, except for these.
C_NAMES = {
    "ConstantLoad::Source": "load_source",
    "DescriptorBinding": "binding",
    "GeneratedVarying::Kind": "generated_kind",
    "PipelineKey": "pipeline",
    "Program::Helpers": "helpers",
}

# The fields of a C struct that its C++ counterpart does not have.
C_ONLY_FIELDS = {
    "Options": {"struct_size"},
    "PipelineKey": {"struct_size", "stages", "num_stages", "layout", "places", "num_places"},
    "Program": {"gpu"},
}

# Structs whose fields stand directly in the C struct that holds them: Options::stress.no_preamble
# is halfpipe_options::stress_no_preamble.
FLATTENED = {"Stress"}

# Structs that C arranges in another way. src/pipeline/library converts them by hand.
UNPAIRED = {"CompiledPipeline", "Pipeline", "PipelineLayout", "SpecConstant", "StageSource"}

# Structs that are neither the input nor the output of a compile.
NOT_DATA = {"Diagnostic", "Result", "StressSwitch"}


@dataclass
class FieldPair:
    cpp: str  # Such as "code" or "stress.no_preamble".
    c: list[str]  # Such as ["code", "num_code"] or ["stress_no_preamble"].


@dataclass
class Api:
    structs: dict[str, list[Field]]
    enums: dict[str, list[str]]
    pairs: dict[str, list[FieldPair]]  # By the name of the C++ struct.


def snake_case(name: str) -> str:
    return "_".join(re.findall(r"[A-Z][a-z0-9_]*", name)).lower()


def c_name(cpp_name: str) -> str:
    return "halfpipe_" + C_NAMES.get(cpp_name, snake_case(cpp_name))


def element_type(field: Field) -> str | None:
    """What a vector holds, or None for a field of any other type."""
    vector = re.fullmatch(r"std::vector<(.+)>", field.type)
    return vector[1] if vector else None


def pair_fields(struct: str, cpp: Declarations) -> list[FieldPair]:
    pairs = []
    for field in cpp.structs[struct]:
        if field.type in FLATTENED:
            pairs += [FieldPair(f"{field.name}.{inner.name}", [f"{field.name}_{inner.name}"])
                      for inner in cpp.structs[field.type]]
        elif element_type(field):
            pairs.append(FieldPair(field.name, [field.name, f"num_{field.name}"]))
        else:
            pairs.append(FieldPair(field.name, [field.name]))
    return pairs


def check_struct(name: str, pairs: list[FieldPair], c: Declarations) -> None:
    expected = {each for pair in pairs for each in pair.c} | C_ONLY_FIELDS.get(name, set())
    found = {field.name for field in c.structs.get(c_name(name), [])}
    if missing := sorted(expected - found):
        raise HeaderError(f"{c_name(name)} in {C_HEADER} lacks {', '.join(missing)}")
    if extra := sorted(found - expected):
        raise HeaderError(f"{name} lacks {', '.join(extra)}, which {C_HEADER} has")


def check_enum(name: str, enumerators: list[str], c: Declarations) -> None:
    """Values pass between the two APIs as numbers, so the order must be the same too."""
    found = c.enums.get(c_name(name), [])
    prefix = os.path.commonprefix(found).rpartition("_")[0]

    def letters(enumerator: str) -> str:
        return enumerator.removeprefix(prefix).replace("_", "").lower()

    if list(map(letters, found)) != list(map(letters, enumerators)):
        raise HeaderError(f"{c_name(name)} in {C_HEADER} must have the enumerators of {name}, in "
                          f"their order: {', '.join(enumerators)}")


def read_api(cpp_text: str, c_text: str) -> Api:
    cpp, c = parse(cpp_text), parse(c_text)
    structs = {name: fields for name, fields in cpp.structs.items() if name not in NOT_DATA}
    pairs = {name: pair_fields(name, cpp) for name in structs if name not in UNPAIRED | FLATTENED}
    for name, fields in pairs.items():
        check_struct(name, fields, c)
    for name, enumerators in cpp.enums.items():
        check_enum(name, enumerators, c)
    return Api(structs, cpp.enums, pairs)
