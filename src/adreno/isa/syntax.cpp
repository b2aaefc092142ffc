#include "adreno/isa/syntax.h"

#include "adreno/isa/layout.h"

#include <algorithm>
#include <cassert>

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

void Syntax::broadcast_source(Instruction& in)
{
   operand(in.src[0]);
}

void Syntax::fiber(Operand& value)
{
   const bool indexed = flag("a0.x", value.kind == Operand::Kind::Register);
   value = indexed ? Operand::reg(reg::a0, true) : Operand::immediate(number(value.value, 0, 127));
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
   if (in.index_mode != IndexMode::Immediate) {
      literal(", ");
      operand(in.src[2]);
      in.a1 = flag(", a1.x", in.a1);
      return;
   }

   in.a1 = ends_with("a1.x", in.a1);
   const ImmediateIndices has = immediate_indices(in, generation);
   if (has.sampler) {
      literal(", s#");
      in.sampler = number(in.sampler, 0, 255);
   }
   if (has.texture) {
      literal(", t#");
      in.texture = number(in.texture, 0, 255);
   }
   if (in.a1)
      literal(", a1.x");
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

void Syntax::wide_type(Instruction& in)
{
   // u64 stands in the place of u8.
   const auto code =
      static_cast<Type>(choice({"f16", "f32", "u16", "u32", "s16", "s32", "u64", "u8_32"},
                               static_cast<unsigned>(in.type == Type::U64 ? Type::U8 : in.type)));
   in.type = code == Type::U8 ? Type::U64 : code;
}

void Syntax::alias_type(Instruction& in)
{
   const unsigned shown = std::ranges::find(alias_types, in.type) - alias_types.begin();
   const unsigned code = choice({"f16", "b16", "f32", "b32"}, shown);
   if (code < alias_types.size())
      in.type = alias_types[code];
}

void Syntax::alias_value(Instruction& in)
{
   alias_operand(in.src[0], in.type);
}

int64_t Syntax::color_component(int64_t value, int64_t min, int64_t max)
{
   literal("rt");
   const int64_t attachment = number(value / 4, min / 4, max / 4);
   literal(".");
   return 4 * attachment + choice({"x", "y", "z", "w"}, value % 4);
}

void reverse_sad_widths(Instruction& in)
{
   assert(in.opcode == Opcode::sad_s32);
   in.dst.half ^= in.dst.value < reg::p0;
   for (unsigned i = 0; i < 3; ++i)
      in.src[i].half = !in.src[i].half;
}

} // namespace halfpipe::isa
