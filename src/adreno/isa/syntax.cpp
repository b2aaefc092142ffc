#include "adreno/isa/syntax.h"

#include "adreno/isa/opcode_info.h"

namespace halfpipe::isa {

void Syntax::unmarked_operand(Operand& value, bool half)
{
   value.half = false;
   operand(value);
   value.half |= half;
}

void Syntax::predicate(Operand& value)
{
   const bool inverted = flag("!", value.neg);
   value.neg = false;
   operand(value);
   value.neg |= inverted;
}

void Syntax::lanes(Instruction& in)
{
   in.repeat = choice({"32", "64", "96", "128"}, in.repeat);
}

void Syntax::move_source(Instruction& in)
{
   typed_operand(in.src[0], in.src_type);
}

void Syntax::address_source(Instruction& in)
{
   // Mesa prints the mark here, and once more with a register or a constant.
   const bool advances = flag("(r)", in.src[0].advances);
   move_source(in);
   in.src[0].advances |= advances;
}

unsigned Syntax::mask(unsigned mask)
{
   unsigned result = 0;
   literal("(");
   for (unsigned i = 0; i < component_names.size(); ++i)
      result |= choice({"", component_names.substr(i, 1)}, mask >> i & 1) << i;
   literal(")");
   return result;
}

void Syntax::bindless_table(Instruction& in)
{
   in.bindless = choice({"", ".base"}, in.bindless);
   if (in.bindless)
      in.table = number(in.table, 0, 7);
}

void Syntax::descriptor_mode(Instruction& in)
{
   in.index_mode = static_cast<IndexMode>(
      choice({"", ".s2en.uniform", ".s2en.nonuniform"}, static_cast<unsigned>(in.index_mode)));
   bindless_table(in);
}

void Syntax::texture_descriptor(Instruction& in)
{
   const bool immediate = in.index_mode == IndexMode::Immediate;
   if (!immediate) {
      literal(", ");
      operand(in.src[2]);
   } else if (info(in.opcode).has_sampler) {
      literal(", s#");
      in.sampler = number(in.sampler, 0, 255);
   }
   in.a1 = flag(", a1.x", in.a1);
   if (immediate && !in.a1 && info(in.opcode).has_texture) {
      literal(", t#");
      in.texture = number(in.texture, 0, 127);
   }
}

void Syntax::scaled_index(Instruction& in)
{
   const bool unshifted = flag("(", in.shift == 0);
   operand(in.src[2]);
   if (!unshifted) {
      literal("<<");
      in.shift = number(in.shift + 2, 3, 5) - 2;
   }
   in.offset = offset(in.offset, 0, 3);
   literal(unshifted ? ")<<2" : "<<2");
}

void Syntax::const_destination(Instruction& in)
{
   in.a1 = flag("a1.x", in.a1);
   in.dst = Operand::constant(in.a1 ? offset(in.dst.value, 0, 255) : number(in.dst.value, 0, 255));
}

void Syntax::resource(Instruction& in)
{
   operand(in.src[2]);
}

} // namespace halfpipe::isa
