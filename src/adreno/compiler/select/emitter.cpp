#include "adreno/compiler/select/emitter.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using isa::Modifiers;
using isa::Type;
using Kind = Source::Kind;

/// A materialized source is reused only within this many instructions of its last use. Beyond that,
/// a new move is cheaper than keeping the register occupied.
constexpr uint32_t reuse_distance = 48;
constexpr size_t max_materialized = 16;

uint32_t sign_bit(const Source& source)
{
   return source.half ? 0x8000 : 0x80000000;
}

std::optional<int> float_table_index(uint32_t bits, bool half)
{
   for (size_t i = 0; i < isa::float_table.size(); ++i) {
      if (bits == (half ? isa::float_table[i].f16 : isa::float_table[i].f32))
         return i;
   }
   return std::nullopt;
}

bool is_float(const isa::OpcodeInfo& info)
{
   return info.modifiers == Modifiers::Float;
}

bool takes_modifiers_of(const isa::OpcodeInfo& info, const Source& source)
{
   if (source.inverted)
      return false;
   return source.is_plain() || (is_float(info) && (info.category != isa::cat::alu3 || !source.abs));
}

Source zero_if_undefined(Source source)
{
   return source.kind == Kind::Undefined ? Source::immediate(0, source.half) : source;
}

} // namespace

Source negated(Source source)
{
   if (source.is_immediate())
      source.bits ^= sign_bit(source);
   else
      source.neg = !source.neg && source.kind != Kind::Undefined;
   return source;
}

Source absolute(Source source)
{
   source.neg = false;
   if (source.is_immediate())
      source.bits &= ~sign_bit(source);
   else
      source.abs = source.kind != Kind::Undefined;
   return source;
}

Source inverted(Source source)
{
   if (source.is_immediate())
      source.bits ^= 1;
   else
      source.inverted = !source.inverted && source.kind != Kind::Undefined;
   return source;
}

Emitter::Emitter(Function& function, ConstantFile& constants, const isa::GpuInfo& gpu)
   : function(function), constants(constants), gpu(gpu)
{
}

void Emitter::move_to(BlockId block)
{
   block_ = block;
   materialized_.clear();
   a0_ = a1_ = {};
}

InstrId Emitter::emit(Draft& draft)
{
   draft.line = line;
   if (draft.sees_other_invocations())
      draft.reads |= Memory::Invocations;
   const InstrId id = function.add(draft, block_);
   function[block_].instrs.push_back(id);
   return id;
}

Source Emitter::as_source(Value value) const
{
   return {.kind = Kind::Register,
           .half = function.is_half(value),
           .single_use = true,
           .bits = value.index};
}

Vector Emitter::new_vector(unsigned length, bool half)
{
   Vector vector;
   while (vector.size() < length)
      vector.push_back(function.add_value(class_of(half)));
   return vector;
}

Instr* Emitter::definition(const Source& source)
{
   if (!source.is_register() || !function[source.value()].def)
      return nullptr;
   Instr& instr = function[function[source.value()].def];
   return instr.num_defs == 1 && instr.macro == Macro::None ? &instr : nullptr;
}

Emitter::Materialized* Emitter::find_materialized(const Source& source)
{
   const Source key = source.multi_use();
   for (Materialized& known : materialized_) {
      if (known.source == key && function.instrs.size() - known.last_use <= reuse_distance)
         return &known;
   }
   return nullptr;
}

Value Emitter::in_register(const Source& source)
{
   if (source.is_register() && source.is_plain())
      return source.value();
   if (Materialized* known = find_materialized(source)) {
      known->last_use = function.instrs.size();
      return known->value;
   }
   const Materialized entry{source.multi_use(), materialize(source), function.instrs.size()};
   if (materialized_.size() < max_materialized)
      materialized_.push_back(entry);
   else
      *std::ranges::min_element(materialized_, {}, &Materialized::last_use) = entry;
   return entry.value;
}

Vector Emitter::in_registers(std::span<const Source> sources)
{
   Vector vector;
   for (const Source& source : sources)
      vector.push_back(in_register(source));
   return vector;
}

Value Emitter::materialize(const Source& source)
{
   if (source.inverted)
      return alu(Opcode::xor_b, source.plain(), 1).value();
   if (!source.is_plain())
      return alu(Opcode::absneg_f, source).value();

   const Value result = function.add_value(class_of(source.half));
   Draft draft = move_draft(result, source.half);
   const auto bits = static_cast<int32_t>(source.bits);
   draft.code.src[0] = source.kind == Kind::Const    ? Operand::constant(bits, source.half)
                       : source.kind == Kind::Shared ? Operand::reg(bits)
                                                     : Operand::immediate(bits, source.half);
   if (source.stored_as_f32)
      draft.code.type = draft.code.src_type = Type::F16;
   emit(draft);
   return result;
}

bool Emitter::set_immediate(Operand& operand, const Source& source,
                            const isa::OpcodeInfo& info) const
{
   if (!source.is_immediate())
      return false;
   if (info.float_immediates) {
      const auto index = float_table_index(source.bits & ~sign_bit(source), source.half);
      if (index) {
         operand = Operand::make(Operand::Kind::FloatTable, *index, source.half);
         operand.neg = source.bits & sign_bit(source);
      }
      return index.has_value();
   }
   const int64_t number = sign_extend(source.bits, source.half ? 16 : 32);
   const bool fits = info.category == isa::cat::alu2
                        ? std::abs(number) <= gpu.max_cat2_immediate
                        : number >= 0 && number <= gpu.max_cat3_immediate;
   if (fits)
      operand = Operand::immediate(static_cast<int32_t>(number), source.half);
   return fits;
}

/// Reads c<a0.x + n> in place of the register that it was copied to, while a0.x is unchanged.
bool Emitter::set_relative_constant(Draft& draft, unsigned slot, const Source& source)
{
   const Instr* load = a0_ ? definition(source) : nullptr;
   if (!load || load->code.opcode != Opcode::mov || function.address(*load) != a0_ || source.half)
      return false;
   const Operand relative = load->code.src[0];
   // c<a0.x + 0> as a third source is faulty on older GPUs, and is avoided on all.
   const bool misbehaves = slot == 2 && relative.value == 0;
   if (misbehaves)
      return false;
   draft.code.src[slot] = relative;
   draft.address = a0_;
   return true;
}

bool Emitter::set_constant(Draft& draft, unsigned slot, const Source& source)
{
   const isa::OpcodeInfo& info = draft.info();
   Operand& operand = draft.code.src[slot];
   if (!takes_modifiers_of(info, source))
      return false;

   if (source.is_immediate()) {
      const bool stored_as_f32 = source.half && is_float(info);
      const uint32_t bits =
         stored_as_f32 ? std::bit_cast<uint32_t>(half_to_float(source.bits)) : source.bits;
      const std::optional<uint32_t> word = constants.add_immediate(bits);
      if (!word)
         return false;
      operand = Operand::constant(static_cast<int32_t>(*word), source.half);
   } else if (source.kind == Kind::Const) {
      if (source.half && source.stored_as_f32 != is_float(info))
         return false;
      operand = Operand::constant(static_cast<int32_t>(source.bits), source.half);
   } else if (source.kind == Kind::Shared) {
      operand = Operand::reg(static_cast<int32_t>(source.bits));
   } else if (!set_relative_constant(draft, slot, source)) {
      return false;
   }
   operand.neg = source.neg;
   operand.abs = source.abs;
   return true;
}

void Emitter::set_register(Draft& draft, unsigned slot, const Source& source)
{
   const bool folds = takes_modifiers_of(draft.info(), source);
   draft.sources[slot] = {in_register(folds ? source.plain() : source)};
   draft.code.src[slot].neg = folds && source.neg;
   draft.code.src[slot].abs = folds && source.abs;
}

/// Whether encoding the source as a constant operand would save the move that puts it in a
/// register.
bool Emitter::saves_move_as_constant(const Source& source)
{
   if (!source.is_register())
      return !find_materialized(source.plain());
   const Instr* load = a0_ ? definition(source) : nullptr;
   return load && load->code.opcode == Opcode::mov && function.address(*load) == a0_;
}

Source Emitter::finish_alu(Draft& draft, bool half)
{
   const Value result = function.add_value(class_of(half));
   draft.defs = {result};
   emit(draft);
   return as_source(result);
}

Source Emitter::alu(Opcode opcode, Source a)
{
   Draft draft(opcode);
   a = zero_if_undefined(a);
   const bool in_place =
      draft.info().category == isa::cat::alu2 &&
      (set_immediate(draft.code.src[0], a, draft.info()) || set_constant(draft, 0, a));
   if (!in_place)
      set_register(draft, 0, a);
   return finish_alu(draft, a.half);
}

/// Category 2 has room for one immediate and one constant. The scalar ALU takes two constants.
Source Emitter::alu(Opcode opcode, Source a, Source b)
{
   assert(a.half == b.half);
   Draft draft(opcode);
   const std::array sources = {zero_if_undefined(a), zero_if_undefined(b)};
   bool has_immediate = false;
   bool has_constant = false;
   const unsigned first = !a.is_register() && !b.is_register() && !saves_move_as_constant(a);
   for (const unsigned slot : {first, 1 - first}) {
      const Source& source = sources[slot];
      if (!has_immediate && set_immediate(draft.code.src[slot], source, draft.info()))
         has_immediate = true;
      else if ((!has_constant || function.is_scalar) && set_constant(draft, slot, source))
         has_constant = true;
      else
         set_register(draft, slot, source);
   }
   return finish_alu(draft, a.half);
}

/// The scalar ALU has no multiply-add. The hardware's is not fused, so two steps give the same
/// bits.
std::optional<Source> Emitter::in_scalar_steps(Opcode opcode, Source a, Source b, Source c)
{
   using enum Opcode;
   switch (opcode) {
   case mad_f16:
   case mad_f32: return alu(add_f, alu(mul_f, a, b), c);
   case mad_s24: return alu(add_u, alu(mul_s24, a, b), c);
   case madsh_m16: return alu(add_u, alu(shl_b, alu(mull_u, a, alu(shr_b, b, 16)), 16), c);
   case sad_s16:
   case sad_s32: return alu(add_u, alu(add_u, a, b), c);
   default: return std::nullopt;
   }
}

/// The second source of category 3 is always a register.
Source Emitter::alu(Opcode opcode, Source a, Source b, Source c)
{
   assert(a.half == b.half && b.half == c.half);
   if (const auto result = function.is_scalar ? in_scalar_steps(opcode, a, b, c) : std::nullopt)
      return *result;
   Draft draft(opcode);
   const auto preference = [&](const Source& s) {
      return 2 * saves_move_as_constant(s) + !s.is_register();
   };
   if (draft.info().commutative && preference(b) > preference(a))
      std::swap(a, b);

   const std::array sources = {zero_if_undefined(a), zero_if_undefined(b), zero_if_undefined(c)};
   for (unsigned slot = 0; slot < sources.size(); ++slot) {
      const Source& source = sources[slot];
      const bool in_place =
         slot != 1 &&
         (is_shift_and_mask(opcode) ? set_immediate(draft.code.src[slot], source, draft.info())
                                    : set_constant(draft, slot, source));
      if (!in_place)
         set_register(draft, slot, source);
   }
   return finish_alu(draft, a.half);
}

Source Emitter::compare(Opcode opcode, isa::Condition condition, Source a, Source b)
{
   const Source result = alu(opcode, a, b);
   definition(result)->code.condition = condition;
   return with_result_width(result, true);
}

Source Emitter::saturate(Source source)
{
   const Instr* def = source.single_use && source.is_plain() ? definition(source) : nullptr;
   if (!def || !def->info().takes_sat || !is_float(def->info()) ||
       def->code.opcode == Opcode::cmps_f)
      source = alu(Opcode::absneg_f, source);
   definition(source)->code.sat = true;
   return source;
}

Source Emitter::convert(Source source, Type from, Type to, isa::Round round)
{
   Draft draft(Opcode::cov);
   draft.code.src_type = from;
   draft.code.type = to;
   draft.code.round = round;
   if (source.is_plain() && source.kind == Kind::Const &&
       (!source.half || source.stored_as_f32 == (from == Type::F16)))
      draft.code.src[0] = Operand::constant(static_cast<int32_t>(source.bits), source.half);
   else if (source.is_plain() && source.kind == Kind::Shared)
      draft.code.src[0] = Operand::reg(static_cast<int32_t>(source.bits));
   else
      draft.sources[0] = {in_register(source)};
   return finish_alu(draft, isa::is_half(to));
}

Value Emitter::index_register(const Source& index, int32_t bias)
{
   if (a0_ && a0_source_ == index.multi_use() && a0_bias_ == bias)
      return a0_;
   Draft draft(Opcode::mova);
   draft.code.type = draft.code.src_type = Type::S16;
   if (index.kind == Kind::Const && !bias)
      draft.code.src[0] = Operand::constant(static_cast<int32_t>(index.bits), true);
   else
      draft.sources[0] = {in_register(bias ? alu(Opcode::add_u, index, bias) : index)};
   a0_bias_ = bias;
   a0_source_ = index.multi_use();
   a0_ = function.add_value(RegClass::Fixed, isa::reg::a0);
   draft.defs = {a0_};
   emit(draft);
   return a0_;
}

Value Emitter::descriptor_register(uint32_t bits)
{
   if (a1_ && a1_bits_ == bits)
      return a1_;
   Draft draft(Opcode::mova1);
   draft.code.type = draft.code.src_type = Type::U16;
   draft.code.src[0] = Operand::immediate(static_cast<int32_t>(bits), true);
   a1_bits_ = bits;
   a1_ = function.add_value(RegClass::Fixed, isa::reg::a1);
   draft.defs = {a1_};
   emit(draft);
   return a1_;
}

} // namespace halfpipe::adreno
