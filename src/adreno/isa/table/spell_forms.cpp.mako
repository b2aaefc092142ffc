#include "adreno/isa/syntax.h"

namespace halfpipe::isa {
namespace {

% for name, form in forms.items():
void spell_${name}(Syntax& io, Instruction& in)
{
${indented(form.body.spell)}
}

% endfor
constexpr void (*spellings[opcode_count])(Syntax&, Instruction&) = {
% for op in opcodes:
   spell_${op.form},
% endfor
};

} // namespace

void spell(Syntax& io, Instruction& in)
{
   spellings[static_cast<unsigned>(in.opcode)](io, in);
}

} // namespace halfpipe::isa
