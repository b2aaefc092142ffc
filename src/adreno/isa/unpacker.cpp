#include "adreno/isa/unpacker.h"

namespace halfpipe::isa {

using Kind = Operand::Kind;

void Unpacker::reg(Operand& operand, Bits bits, bool half) const
{
   operand = Operand::reg(get(bits), half);
}

void Unpacker::sized_register(Operand& operand, Bits bits, unsigned full_bit) const
{
   reg(operand, bits, !get({full_bit, 1}));
}

void Unpacker::immediate(Operand& operand, Bits bits) const
{
   operand = Operand::immediate(get(bits));
}

void Unpacker::register_or_immediate(Operand& operand, Bits bits, unsigned immediate_bit,
                                     bool half) const
{
   const Kind kind = get({immediate_bit, 1}) ? Kind::Immediate : Kind::Register;
   operand = Operand::make(kind, get(bits), half);
}

void Unpacker::register_or_constant(Operand& operand, Bits bits, unsigned constant_bit) const
{
   operand = Operand::make(get({constant_bit, 1}) ? Kind::Const : Kind::Register, get(bits));
}

void Unpacker::predicate(Operand& operand, unsigned low) const
{
   operand = Operand::reg(reg::p0 + get({low + 1, 2}));
   operand.neg = get({low, 1});
}

Operand Unpacker::stored_source(unsigned low, uint32_t tag, bool half) const
{
   if (tag & source_tag::constant)
      return Operand::constant(get({low, 11}), half);
   if (!(tag & source_tag::relative)) {
      Operand operand = Operand::reg(get({low, 8}), half);
      operand.last = tag & source_tag::last;
      return operand;
   }
   const Kind kind =
      tag & source_tag::relative_const ? Kind::RelativeConst : Kind::RelativeRegister;
   return Operand::make(kind, get_signed({low, 10}), half);
}

void Unpacker::move_destination(Operand& operand, bool half) const
{
   const Kind kind = get({49, 1}) ? Kind::RelativeRegister : Kind::Register;
   operand = Operand::make(kind, get({32, 8}), half);
}

void Unpacker::move_source(Instruction& in) const
{
   const bool half = is_half_in_moves(in.src_type);
   switch (static_cast<MoveSource>(get({53, 2}))) {
   case MoveSource::Register: in.src[0] = stored_source(0, get({0, 12}), half); break;
   case MoveSource::Const: in.src[0] = Operand::constant(get({0, 11}), half); break;
   case MoveSource::Immediate:
      in.src[0] = Operand::immediate(get({0, has_short_immediate(in.src_type) ? 16U : 32U}), half);
      break;
   }
   in.src[0].advances = get({43, 1});
}

void Unpacker::fiber(Operand& operand) const
{
   operand = get({30, 1}) ? Operand::reg(reg::a0, true) : Operand::immediate(get({23, 7}));
}

void Unpacker::alu_destination(Operand& operand, bool half_sources) const
{
   const int number = get({32, 8});
   const bool converts = get({46, 1});
   operand = Operand::reg(number, number < reg::p0 && half_sources != converts);
}

void Unpacker::cat2_destination(Operand& operand, bool half_sources) const
{
   alu_destination(operand, half_sources);
   if (generation == Generation::A7xx && (operand.value & ~3) == reg::a0) {
      operand.scalar = true;
      operand.value += reg::p0 - reg::a0;
   }
}

void Unpacker::alu_source(Operand& operand, unsigned low, bool half) const
{
   const uint32_t tag = get({low, 14});
   if ((tag & source_tag::mask) == source_tag::integer)
      operand = Operand::immediate(get_signed({low, 11}), half);
   else if ((tag & source_tag::mask) == source_tag::table)
      operand = Operand::make(Kind::FloatTable, get({low, 10}), tag & source_tag::half_table);
   else
      operand = stored_source(low, tag, half);
   operand.neg = get({low + 14, 1});
   operand.abs = get({low + 15, 1});
}

void Unpacker::cat3_source(Operand& operand, unsigned low, bool half, Cat3Source takes) const
{
   operand = stored_source(low, takes == Cat3Source::Register ? 0 : get({low, 13}), half);
   if (operand.kind == Kind::Const && takes == Cat3Source::Immediate)
      operand = Operand::immediate(get({low, 12}), half);
}

void Unpacker::delay(Instruction& in, unsigned second_bit, unsigned sources) const
{
   const uint32_t marks = get({43, 1, second_bit, 1});
   in.repeat = get({40, 2});
   if (in.repeat) {
      in.src[0].advances = marks & 1;
      in.src[1].advances = marks & 2;
   } else {
      in.nops = marks;
   }
   in.src[2].advances = sources == 3 && get({29, 1});
}

void Unpacker::texture_descriptor(Instruction& in) const
{
   const bool extended = get({51, 1});
   if (extended) {
      const DescriptorMode mode = descriptor_modes[get({29, 3})];
      in.index_mode = mode.index_mode;
      in.bindless = mode.bindless;
      in.a1 = mode.a1;
   }
   if (in.bindless)
      in.table = get({47, 1, 19, 2});
   if (in.index_mode != IndexMode::Immediate)
      return reg(in.src[2], {21, 8}, !in.bindless);
   const ImmediateIndices has = immediate_indices(in, generation);
   if (has.sampler)
      in.sampler = get(sampler_bits(in));
   if (has.texture)
      in.texture = get(texture_bits(in));
}

void Unpacker::const_destination(Instruction& in) const
{
   in.dst = Operand::constant(get({32, 8}));
   in.a1 = get({40, 1});
}

void Unpacker::resource(Instruction& in) const
{
   const Kind kind = in.index_mode == IndexMode::Immediate ? Kind::Immediate : Kind::Register;
   in.src[2] = Operand::make(kind, get({41, 8}));
   in.bindless = get({8, 1});
   if (in.bindless)
      in.table = get({1, 3});
}

void Unpacker::wide_type(Instruction& in) const
{
   const auto type = static_cast<Type>(get({49, 3}));
   in.type = type == Type::U8 ? Type::U64 : type;
}

void Unpacker::alias_type(Instruction& in) const
{
   in.type = alias_types[get({48, 1, 50, 1})];
}

void Unpacker::alias_value(Instruction& in) const
{
   const bool half = is_half(in.type);
   switch (static_cast<MoveSource>(get({51, 2}))) {
   case MoveSource::Register: return reg(in.src[0], {0, 8}, half);
   case MoveSource::Const: in.src[0] = Operand::constant(get({0, 11}), half); break;
   case MoveSource::Immediate:
      in.src[0] = Operand::immediate(get({0, half ? 16U : 32U}), half);
      break;
   }
}

} // namespace halfpipe::isa
