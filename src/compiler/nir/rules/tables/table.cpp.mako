<%
from intrinsics import INTRINSICS
from language import Phase
from opcodes import OPCODES

groups = [group for opcode in OPCODES for group in tables.groups(opcode)]
classes = sorted({""} | {name for group in groups for variant in group for name in variant.classes})

def mask(group, keeps):
    return hex(sum(1 << i for i, variant in enumerate(group) if keeps(variant)))

def in_phase(group, phase):
    phases = {Phase.Build, phase, Phase.Approximate if phase == Phase.Lower else phase}
    return mask(group, lambda variant: variant.phase in phases)

def has_rule(opcode, *phases):
    return str(any(variant.phase in phases for variant in tables.variants.get(opcode, ()))).lower()

first_group = first_variant = first_filter = 0
%>\
#include "compiler/nir/rules/table.h"

namespace halfpipe::nir::rules {
namespace {

constexpr uint8_t code(auto member)
{
   return static_cast<uint8_t>(member);
}

constexpr uint64_t literals[][3] = {
% for bits in tables.literals:
   {${", ".join(map(hex, bits))}},
% endfor
};

% for type, member in (("Node", "nodes"), ("Step", "steps"), ("Rule", "rules")):
constexpr ${type} all_${member}[] = {
% for item in getattr(tables, member):
   ${item},
% endfor
};

% endfor
constexpr Variant variants[] = {
% for group in groups:
% for variant in group:
   {${variant.rule}, ${variant.first_node}, ${" | ".join(f"opcode_bit(Op::{name})" for name in variant.second_level) or 0}},
% endfor
% endfor
};

constexpr uint8_t source_classes[num_ops] = {
   ${", ".join(str(classes.index(name) if name in classes else 0) for name in [*OPCODES, *INTRINSICS])}
};

constexpr uint32_t filters[] = {
% for group in groups:
% for i in range(len(group[0].classes)):
   ${", ".join(mask(group, lambda variant: variant.classes[i] in ("", name)) for name in classes)},
% endfor
% endfor
};

constexpr Group groups[] = {
% for group in groups:
   {${first_filter}, ${first_variant}, {${", ".join(in_phase(group, phase) for phase in Phase)}}},
<%
first_variant += len(group)
first_filter += len(group[0].classes) * len(classes)
%>\
% endfor
};

constexpr Root roots[num_alu_ops] = {
% for opcode in OPCODES:
   {${first_group}, ${len(tables.groups(opcode))}, ${has_rule(opcode, Phase.Approximate)}, ${has_rule(opcode, Phase.Approximate, Phase.Lower)}}, // ${opcode}
<% first_group += len(tables.groups(opcode)) %>\
% endfor
};

} // namespace

extern const Table ${output};
constinit const Table ${output} = {literals, all_nodes, all_steps, all_rules, variants, ${len(classes)}, source_classes, filters, groups, roots};

} // namespace halfpipe::nir::rules
