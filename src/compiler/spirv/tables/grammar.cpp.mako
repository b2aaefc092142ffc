#include "compiler/spirv/grammar.h"

namespace halfpipe::spirv {

constinit const std::array<OpcodeInfo, num_opcodes> opcode_infos = [] {
   std::array<OpcodeInfo, num_opcodes> infos{};
% for opcode, row in rows.items():
   infos[${opcode}] = {${row}};
% endfor
   return infos;
}();

bool is_in_grammar(spv::Capability value)
{
   switch (static_cast<unsigned>(value)) {
% for number in sorted(names["spv::Capability"]):
   case ${number}:
% endfor
      return true;
   default: return false;
   }
}

% for enum, members in names.items():
std::string name_of(${enum} value)
{
   const char* name = nullptr;
   switch (static_cast<unsigned>(value)) {
% for number, name in sorted(members.items()):
   case ${number}: name = "${name}"; break;
% endfor
   default: return "number " + std::to_string(static_cast<unsigned>(value));
   }
   return name;
}

% endfor
} // namespace halfpipe::spirv
