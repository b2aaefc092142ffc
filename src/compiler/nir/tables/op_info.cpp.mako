<%
BASE_TYPES = {"f": "Float", "i": "Int", "u": "Uint", "b": "Bool"}

def alu_type(type):
    return f"{{BaseType::{BASE_TYPES[type.base]}, {type.size}}}"

def traits(names):
    return "Traits{}" + "".join(f" | Trait::{name}" for name in names)

def alu_traits(op):
    optional = ("commutative", "associative", "conversion", "may_narrow", "transcendental")
    # Mako 1.3 would not pass in a name that only a comprehension's element uses.
    return ["Pure", "Speculatable", *map(camel_case, (name for name in optional if getattr(op, name)))]

def intrinsic_traits(op):
    derived = {"Variadic": op.variadic, "HasResult": op.result, "Reads": op.reads,
               "Writes": op.writes, "SideEffect": op.writes}
    return [*op.traits, *(name for name, holds in derived.items() if holds)]

def modes(op):
    mode = op.reads or op.writes
    return "{}" if mode in ("", "deref") else f"Mode::{mode}"

def positions(op):
    return ", ".join(str(op.indices.index(name) if name in op.indices else -1) for name in indices)
%>\
#include "compiler/nir/op_info.h"

namespace halfpipe::nir {

constinit const OpInfo op_infos[num_ops] = {
% for op in opcodes:
   {.name = "${op.name}", .traits = ${traits(alu_traits(op))}, .num_sources = ${len(op.sources)},
    .num_components = 1, .result = ${alu_type(op.result)},
    .sources = {${", ".join(map(alu_type, op.sources))}}},
% endfor
% for op in intrinsics:
   {.name = "${op.name}", .traits = ${traits(intrinsic_traits(op))}, .modes = ${modes(op)},
    .num_sources = ${len(op.sources)}, .num_indices = ${len(op.indices)},
    .num_components = ${op.components}, .result = {BaseType::Uint, ${op.bit_size}},
    .indices = {${", ".join(f"Index::{name}" for name in op.indices)}}},
% endfor
};

constinit const int8_t index_positions[num_ops - num_alu_ops][num_index_kinds] = {
% for op in intrinsics:
   {${positions(op)}},
% endfor
};

} // namespace halfpipe::nir
