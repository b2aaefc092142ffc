#include "adreno/isa/packer.h"

#include <algorithm>

namespace halfpipe::isa {
namespace {

using Kind = Operand::Kind;

constexpr const char* wrong_kind = "an operand is of a kind that it cannot take";
constexpr const char* wrong_width = "an operand has the wrong width";
constexpr const char* wrong_modifier = "an operand has a modifier that it cannot take";

} // namespace

void Packer::require_plain(const Operand& operand)
{
   require(!operand.neg && !operand.abs && !operand.advances, wrong_modifier);
   require(!operand.last && !operand.scalar, wrong_modifier);
}

/// For a source of categories 1 to 4, whatever its kind.
void Packer::last_use(const Operand& operand, unsigned low)
{
   require(!operand.scalar, "up0 is read as p0");
   if (!operand.last) [[likely]]
      return;
   word |= uint64_t{source_tag::last} << low;
   require(operand.kind == Kind::Register, wrong_modifier);
   require(generation == Generation::A7xx, "only the 7xx has (last)");
}

void Packer::reg(const Operand& operand, Bits bits, bool half)
{
   require(operand.half == half, wrong_width);
   require(operand.kind == Kind::Register, wrong_kind);
   require_plain(operand);
   put(bits, operand.value);
}

void Packer::sized_register(const Operand& operand, Bits bits, unsigned full_bit)
{
   reg(operand, bits, operand.half);
   put({full_bit, 1}, !operand.half);
}

void Packer::immediate(const Operand& operand, Bits bits)
{
   require(operand.kind == Kind::Immediate, wrong_kind);
   require_plain(operand);
   put(bits, operand.value);
}

void Packer::register_or_immediate(const Operand& operand, Bits bits, unsigned immediate_bit,
                                   bool half)
{
   put({immediate_bit, 1}, operand.kind == Kind::Immediate);
   if (operand.kind == Kind::Immediate)
      immediate(operand, bits);
   else
      reg(operand, bits, half);
}

void Packer::register_or_constant(const Operand& operand, Bits bits, unsigned constant_bit)
{
   Operand number = operand;
   if (operand.kind == Kind::Const) {
      put({constant_bit, 1}, true);
      number.kind = Kind::Register;
   }
   reg(number, bits, false);
}

void Packer::predicate(const Operand& operand, unsigned low)
{
   require(!operand.abs && !operand.advances && !operand.last, wrong_modifier);
   require(!operand.scalar, "up0 is read as p0");
   put({low, 1}, operand.neg);
   put({low + 1, 2}, operand.value & 3);
   require(operand.kind == Kind::Register && (operand.value & ~3) == reg::p0,
           "the condition is not a predicate");
}

void Packer::width(const Instruction& in, Bits bits)
{
   put(bits, std::countr_zero(in.width) - 1);
   require(std::has_single_bit(in.width), "the width is not a power of two");
}

/// A register, a constant, or either of them relative: what most sources have in common.
void Packer::stored_source(const Operand& operand, unsigned low, bool half)
{
   require(operand.half == half, wrong_width);
   switch (operand.kind) {
   case Kind::Register: return put({low, 8}, operand.value);
   case Kind::Const:
      word |= uint64_t{source_tag::constant} << low;
      return put({low, 11}, operand.value);
   case Kind::RelativeConst: word |= uint64_t{source_tag::relative_const} << low; [[fallthrough]];
   case Kind::RelativeRegister:
      word |= uint64_t{source_tag::relative} << low;
      return put_signed({low, 10}, operand.value);
   default: problem = wrong_kind;
   }
}

void Packer::move_destination(const Operand& operand, bool half)
{
   if (operand.kind != Kind::RelativeRegister)
      return reg(operand, {32, 8}, half);
   Operand offset = operand;
   offset.kind = Kind::Register;
   reg(offset, {32, 8}, half);
   put({49, 1}, true);
   require(operand.value != reg::a0 && operand.value != reg::a1, "the offset is too large");
}

void Packer::typed_source(const Operand& operand, Type type)
{
   constexpr Bits source_class = {53, 2};
   require(!operand.neg && !operand.abs, wrong_modifier);
   put({43, 1}, operand.advances);
   last_use(operand, 0);
   if (operand.kind == Kind::Immediate) {
      put(source_class, static_cast<int>(MoveSource::Immediate));
      if (!has_short_immediate(type))
         put_signed({0, 32}, operand.value);
      else if (operand.value < 0)
         put_signed({0, 16}, operand.value);
      else
         put({0, 16}, operand.value);
   } else if (operand.kind == Kind::Const) {
      require(operand.half == is_half_in_moves(type), wrong_width);
      put(source_class, static_cast<int>(MoveSource::Const));
      put({0, 11}, operand.value);
   } else {
      stored_source(operand, 0, is_half_in_moves(type));
   }
}

void Packer::move_source(const Instruction& in)
{
   require(in.src[0].kind != Kind::Immediate || !in.src[0].advances, wrong_modifier);
   typed_source(in.src[0], in.src_type);
}

void Packer::address_source(const Instruction& in)
{
   typed_source(in.src[0], in.opcode == Opcode::mova ? Type::S16 : Type::U16);
}

void Packer::broadcast_source(const Instruction& in)
{
   typed_source(in.src[0], in.src_type);
   require(in.src[0].kind == Kind::Register, wrong_kind);
}

void Packer::fiber(const Operand& operand)
{
   if (operand.kind == Kind::Immediate)
      return immediate(operand, {23, 7});
   put({30, 1}, true);
   require(operand == Operand::reg(reg::a0, true), "the fiber is neither a number nor a0.x");
}

void Packer::alu_destination(const Operand& operand, bool half_sources)
{
   reg(operand, {32, 8}, operand.half);
   put({46, 1}, operand.value < reg::p0 && operand.half != half_sources);
}

void Packer::cat2_destination(const Operand& operand, bool half_sources)
{
   const bool has_up0 = generation == Generation::A7xx;
   Operand encoded = operand;
   if (operand.scalar) {
      require(has_up0, "only the 7xx has up0");
      require((operand.value & ~3) == reg::p0, wrong_modifier);
      encoded.scalar = false;
      encoded.value += reg::a0 - reg::p0;
   } else {
      require(!has_up0 || (operand.value & ~3) != reg::a0, "on the 7xx it cannot write a0");
   }
   alu_destination(encoded, half_sources);
}

void Packer::alu_source(const Operand& operand, unsigned low, bool half)
{
   last_use(operand, low);
   put({low + 14, 2}, operand.neg + 2 * operand.abs);
   if (operand.kind == Kind::Immediate) {
      word |= uint64_t{source_tag::integer} << low;
      put_signed({low, 11}, operand.value);
   } else if (operand.kind == Kind::FloatTable) {
      word |= uint64_t{source_tag::table | (operand.half ? source_tag::half_table : 0)} << low;
      put({low, 10}, operand.value);
      require(static_cast<size_t>(operand.value) < float_table.size(), "no such float immediate");
   } else {
      stored_source(operand, low, half);
   }
}

void Packer::cat3_source(const Operand& operand, unsigned low, bool half, Cat3Source takes)
{
   require(!operand.abs && (!operand.last || takes != Cat3Source::Register), wrong_modifier);
   last_use(operand, low);
   if (operand.kind == Kind::Immediate && takes == Cat3Source::Immediate) {
      word |= uint64_t{source_tag::constant} << low;
      return put({low, 12}, operand.value);
   }
   stored_source(operand, low, half);
   require(operand.kind != Kind::Const || takes == Cat3Source::Const, wrong_kind);
   require(operand.kind == Kind::Register || takes != Cat3Source::Register, wrong_kind);
}

void Packer::delay(const Instruction& in, unsigned second_bit, unsigned sources)
{
   const unsigned marks = in.src[0].advances | in.src[1].advances << 1;
   const bool third = in.src[2].advances;
   require((marks | third << 2) >> sources == 0, wrong_modifier);
   require(in.repeat || !marks, "(r) needs a repeat");
   require(!in.nops || !(in.repeat || third), "nops exclude a repeat and (r)");
   put({40, 2}, in.repeat);
   put({43, 1, second_bit, 1}, marks | in.nops);
   put({29, 1}, third);
}

void Packer::ordinary_registers(const Instruction& in)
{
   for (const Operand& operand : {in.dst, in.src[0], in.src[1], in.src[2], in.src[3]}) {
      require(operand.kind != Kind::Register || operand.value < reg::a0 ||
                 operand.value >= reg::discard,
              "it cannot name an address register or a predicate");
   }
}

void Packer::texture_descriptor(const Instruction& in)
{
   const DescriptorMode mode = {in.index_mode, in.bindless, in.a1};
   const bool extended = mode != DescriptorMode{IndexMode::Immediate, false, false};
   if (extended) {
      put({51, 1}, true);
      const auto* code = std::find(descriptor_modes.begin(), descriptor_modes.end(), mode);
      put({29, 3}, code - descriptor_modes.begin());
      require(code != descriptor_modes.end(), "only a bindless descriptor can use a1.x");
   }
   if (in.bindless)
      put({47, 1, 19, 2}, in.table);
   if (in.index_mode != IndexMode::Immediate)
      return reg(in.src[2], {21, 8}, !in.bindless);
   const ImmediateIndices has = immediate_indices(in, generation);
   if (has.sampler)
      put(sampler_bits(in), in.sampler);
   if (has.texture)
      put(texture_bits(in), in.texture);
}

void Packer::const_destination(const Instruction& in)
{
   require(in.dst.kind == Kind::Const, wrong_kind);
   put({32, 8}, in.dst.value);
   put({40, 1}, in.a1);
}

void Packer::resource(const Instruction& in)
{
   if (in.index_mode == IndexMode::Immediate)
      immediate(in.src[2], {41, 8});
   else
      reg(in.src[2], {41, 8}, false);
   put({8, 1}, in.bindless);
   if (in.bindless)
      put({1, 3}, in.table);
}

void Packer::wide_type(const Instruction& in)
{
   require(in.type != Type::U8, "on the 7xx it has no type u8");
   put({49, 3}, static_cast<int>(in.type == Type::U64 ? Type::U8 : in.type));
}

void Packer::alias_type(const Instruction& in)
{
   put({48, 1, 50, 1}, std::ranges::find(alias_types, in.type) - alias_types.begin());
}

void Packer::alias_value(const Instruction& in)
{
   constexpr Bits source_class = {51, 2};
   const Operand& value = in.src[0];
   const bool half = is_half(in.type);
   require_plain(value);
   switch (value.kind) {
   case Kind::Register: return reg(value, {0, 8}, half);
   case Kind::Const:
      require(value.half == half, wrong_width);
      put(source_class, static_cast<int>(MoveSource::Const));
      return put({0, 11}, value.value);
   case Kind::Immediate:
      put(source_class, static_cast<int>(MoveSource::Immediate));
      return put({0, half ? 16U : 32U}, static_cast<uint32_t>(value.value));
   default: problem = wrong_kind;
   }
}

} // namespace halfpipe::isa
