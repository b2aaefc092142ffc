// Turns an ALU instruction into sources to fetch and kernels to run (docs/adreno/semantics.md
// section 2).

#include "execution/simulator/faults.h"
#include "execution/simulator/step.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;
using isa::Type;
using Kind = Operand::Kind;

AluSource plan_source(const Operand& operand, bool half, bool as_float)
{
   AluSource source = {.kind = operand.kind,
                       .half = half,
                       .advances = operand.advances,
                       .demotes = half && as_float,
                       .value = operand.value,
                       .keep = half ? 0xffff : ~0u};
   if (operand.kind == Kind::Register)
      source.cell = Cell::of(operand.value, half);
   if (operand.kind == Kind::FloatTable) {
      const isa::FloatTableEntry entry = isa::float_table[operand.value];
      source.kind = Kind::Immediate;
      source.value = static_cast<int32_t>(half ? entry.f16 : entry.f32);
   }
   return source;
}

void apply_modifiers(AluSource& source, const Operand& operand, Opcode op)
{
   const uint32_t sign = source.half ? 0x8000 : 0x80000000;
   if (reads_floats(op)) {
      source.keep &= operand.abs ? ~sign : ~0u;
      source.flip = operand.neg ? sign : 0;
   } else if (is_select(op)) {
      source.flip = operand.neg ? sign : 0;
   } else if (operand.neg && !is_one_of(op, absneg_s, sad_s16, sad_s32)) { // Their kernels negate.
      source.flip = source.keep;
   }
}

Dependence dependence_of(const Instruction& in)
{
   switch (in.opcode) {
   case and_b: return Dependence::And;
   case or_b: return Dependence::Or;
   case xor_b:
   case not_b:
   case andg: return Dependence::SameHalf;
   case add_u:
   case add_s:
   case sub_u:
   case sub_s: return in.sat || in.ei ? Dependence::Whole : Dependence::Carry;
   case mul_u24:
   case mul_s24:
   case mad_s24:
   case sad_s32: return Dependence::Carry;
   case mull_u: return Dependence::LowHalves;
   case shl_b:
   case shlg:
   case shlm: return Dependence::ShiftLeft;
   case shr_b:
   case ashr_b:
   case shrg:
   case shrm: return Dependence::ShiftRight;
   case sel_b16:
   case sel_b32: return Dependence::Select;
   default: return Dependence::Whole;
   }
}

/// The type as which a result goes to a destination of the other width, if it can.
std::optional<Type> resized_as(Opcode op, bool half)
{
   if (is_one_of(op, add_f, mul_f, mad_f16, mad_f32))
      return half ? Type::F16 : Type::F32;
   if (is_one_of(op, add_s, sub_s, min_s, max_s, absneg_s))
      return half ? Type::S16 : Type::S32;
   if (is_logic(op) || is_shift_and_mask(op) ||
       is_one_of(op, add_u, sub_u, min_u, max_u, shl_b, shr_b, ashr_b)) {
      return half ? Type::U16 : Type::U32;
   }
   // These leave the whole result: 0 or 1, or a product of halves (erratum 5).
   if (is_comparison(op) || is_one_of(op, mul_u24, mul_s24) || (!half && op == mull_u))
      return Type::U32;
   return std::nullopt;
}

void plan_resize(AluPlan& plan, Opcode op)
{
   const std::optional<Type> type = resized_as(op, plan.half);
   if (!type)
      illegal("{} cannot write a destination of the other width", isa::mnemonic(op));
   if (type == Type::U16) {
      plan.zero_extends = true;
      plan.kernels.push_back(lanewise([](uint32_t a) { return a & 0xffff; }));
   } else if (is_one_of(*type, Type::F16, Type::F32, Type::S16)) {
      const Type to = type == Type::F16 ? Type::F32 : type == Type::F32 ? Type::F16 : Type::S32;
      plan.kernels.append(conversion_kernels(*type, to, isa::Round::Default));
   }
}

AluPlan plan_move(const Instruction& in)
{
   const bool copies = in.type == in.src_type || !(is_float(in.type) || is_float(in.src_type));
   AluPlan plan = {.source_count = 1,
                   .half = isa::is_half(in.src_type),
                   .zero_extends = copies && in.src_type == Type::U16,
                   .dependence = copies ? Dependence::SameHalf : Dependence::Whole,
                   .kernels = conversion_kernels(in.src_type, in.type, in.round)};
   plan.sources[0] = plan_source(in.src[0], plan.half, is_float(in.src_type));
   return plan;
}

} // namespace

AluPlan plan_alu(const Instruction& in)
{
   const Opcode op = in.opcode;
   if (is_move(op) || op == movs)
      return plan_move(in);

   // The second source of category 3 is always a register, so it always shows the width.
   AluPlan plan = {.half = in.src[isa::category(op) == 3 ? 1 : 0].half,
                   .dependence = dependence_of(in)};
   const Kernel kernel =
      reads_floats(op) ? float_kernel(in, plan.half) : integer_kernel(in, plan.half);
   if (!kernel) {
      illegal("{} has no known meaning on {} sources", isa::mnemonic(op),
              plan.half ? "half" : "full");
   }
   plan.kernels.push_back(kernel);
   for (unsigned i = 0; i < plan.sources.size() && in.src[i].kind != Kind::None; ++i) {
      plan.sources[i] = plan_source(in.src[i], plan.half, reads_floats(op));
      apply_modifiers(plan.sources[i], in.src[i], op);
      ++plan.source_count;
   }

   if (in.sat && reads_floats(op))
      plan.kernels.push_back(saturate_kernel(plan.half));
   const Cell destination = cell_of(in.dst);
   if (destination.is_predicate() && is_logic(op)) {
      plan.kernels.push_back(plan.half ? lanewise([](uint32_t a) { return (a & 0xffff) != 0; })
                                       : lanewise([](uint32_t a) { return a != 0; }));
   } else if (destination.row() < row::p0 && destination.half != plan.half) {
      plan_resize(plan, op);
   }
   return plan;
}

} // namespace halfpipe::sim
