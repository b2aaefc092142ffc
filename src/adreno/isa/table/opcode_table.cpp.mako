#include "adreno/isa/opcode_info.h"

namespace halfpipe::isa {

const OpcodeInfo opcode_table[opcode_count] = {
% for op in opcodes:
   {
      .mnemonic = "${op.mnemonic}",
      .category = ${op.category},
      .sources = ${op.sources},
      .modifiers = Modifiers::${op.modifiers},
      .wait = Wait::${op.wait},
      .since = Generation::${op.since},
   % for column, value in vars(op).items():
      % if value is True:
      .${column} = true,
      % endif
   % endfor
   },
% endfor
};

const char* mnemonic(Opcode opcode)
{
   return info(opcode).mnemonic;
}

} // namespace halfpipe::isa
