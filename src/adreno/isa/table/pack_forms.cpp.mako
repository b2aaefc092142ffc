#include "adreno/isa/packer.h"

namespace halfpipe::isa {
namespace {

% for name, form in forms.items():
void pack_${name}(Packer& w, const Instruction& in)
{
   % for member in form.lacks():
   w.require(!in.${member}, "it has no room for '${member}'");
   % endfor
${indented(form.body.pack)}
}

% endfor
struct Encoding {
   uint64_t fixed_bits;
   void (*pack)(Packer&, const Instruction&);
};

constexpr Encoding encodings[opcode_count] = {
% for op in opcodes:
   {${hex(forms[op.form].pattern(op.category, op.number)[1])}, pack_${op.form}},
% endfor
};

} // namespace

Packer pack(const Instruction& in, Generation generation)
{
   const Encoding& encoding = encodings[static_cast<unsigned>(in.opcode)];
   Packer w{.word = encoding.fixed_bits, .generation = generation};
   encoding.pack(w, in);
   w.require(info(in.opcode).since <= generation, "only the 7xx has this opcode");
   return w;
}

} // namespace halfpipe::isa
