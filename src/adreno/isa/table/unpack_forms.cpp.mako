#include "adreno/isa/unpacker.h"

#include <span>

namespace halfpipe::isa {
namespace {

% for name, form in forms.items():
void unpack_${name}(Unpacker w, Instruction& in)
{
${indented(form.body.unpack)}
}

% endfor
struct Pattern {
   uint64_t mask;
   uint64_t bits;
   Opcode opcode;
   void (*unpack)(Unpacker, Instruction&);
};

% for category in range(8):
constexpr Pattern category${category}[] = {
   % for op in opcodes:
      % if op.category == category:
<% mask, bits = forms[op.form].pattern(category, op.number) %>\
   {${hex(mask)}, ${hex(bits)}, Opcode::${op.name}, unpack_${op.form}},
      % endif
   % endfor
};

% endfor
constexpr std::span<const Pattern> patterns[] = {
% for category in range(8):
   category${category},
% endfor
};

} // namespace

std::optional<Instruction> unpack(uint64_t word, Generation generation)
{
   for (const Pattern& pattern : patterns[word >> 61]) {
      if ((word & pattern.mask) == pattern.bits) {
         Instruction in{.opcode = pattern.opcode};
         pattern.unpack({word, generation}, in);
         return in;
      }
   }
   return std::nullopt;
}

} // namespace halfpipe::isa
