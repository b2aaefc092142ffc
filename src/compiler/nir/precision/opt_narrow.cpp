// Applies the widths that choose_widths() picks. Each value is converted at most once each way,
// straight after its definition, where the backend can fold the conversion.
//
// A relaxed float has one precision: if any use sees it rounded, all do. So a 32-bit use reads the
// rounded value widened again, and not the original:
//
//    a = fadd x, y                        a  = fadd x, y
//    b = fmul a, a    (narrow)    ->      a' = f2fmp a
//    store a                              a" = f2f32 a'
//                                         b  = fmul a', a'
//                                         store a"

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/precision/choose_widths.h"
#include "compiler/nir/precision/convert_constant.h"
#include "compiler/nir/precision/precision.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

class Narrower {
public:
   Narrower(Shader& shader, const Nesting& nesting)
      : shader_(shader), blocks_(nesting.order()), facts_(gather_facts(shader, blocks_)),
        widths_(choose_widths(shader, nesting, facts_)), forms_(shader.num_values()),
        b_(shader, Builder::Style::Verbatim)
   {
   }

   bool run();

private:
   /// The values that replace one value in its 16-bit uses, and in its other uses.
   struct Forms {
      Value half;
      Value full;
      bool half_is_used = false;
      bool full_is_used = false;
   };

   /// Whether the 16-bit form is the true value, from which any 32-bit form must be made.
   bool is_held_narrow(Value value) const
   {
      return widths_[value].narrow_result || (facts_[value].rounds() && forms_[value].half_is_used);
   }
   bool reads_half(Value user, unsigned source) const;
   void record_use(Value value, bool half);
   void record_uses();
   bool changes(Value value) const;

   Value narrow(Value value, NumberKind kind);
   Value widen(Value half, NumberKind kind);
   Value operand(Value user, unsigned source);
   void update_sources(Value user);
   void define(Value value);
   void rewrite(Value value);

   Shader& shader_;
   std::span<const BlockId> blocks_;
   const ShaderFacts facts_;
   IdVector<Value, Width> widths_;
   IdVector<Value, Forms> forms_;
   Builder b_;
};

bool Narrower::reads_half(Value user, unsigned source) const
{
   const Instr& instr = shader_[user];
   if (!widths_[user].narrow_operands || source < first_operand(instr))
      return false;
   const Value value = instr.source(source);
   return shader_[value].block ? facts_[value].is_32_bit : shader_[value].bit_size == 32;
}

void Narrower::record_use(Value value, bool half)
{
   for (;; value = shader_[value].source(0)) {
      (half ? forms_[value].half_is_used : forms_[value].full_is_used) = true;
      if (facts_[value].role != Role::Modifier)
         return;
   }
}

void Narrower::record_uses()
{
   std::vector<Value> flexible;
   for (const Value user : facts_.order) {
      const Instr& instr = shader_[user];
      if (widths_[user].reads_either) {
         flexible.push_back(user);
      } else if (facts_[user].role != Role::Modifier && instr.op != Op::extract) {
         for (unsigned i = 0; i < instr.num_sources; ++i)
            record_use(instr.source(i), reads_half(user, i));
      }
   }
   for (const Value user : flexible) {
      const Value source = shader_[user].source(0);
      widths_[user].narrow_operands = is_held_narrow(facts_[source].base);
      record_use(source, widths_[user].narrow_operands);
   }
}

bool Narrower::changes(Value value) const
{
   const Role role = facts_[value].role;
   if (role == Role::Widening || role == Role::Modifier)
      return forms_[value].half_is_used;
   return (widths_[value].narrow_operands && role != Role::Narrowing) ||
          widths_[value].narrow_result || (is_held_narrow(value) && forms_[value].full_is_used);
}

Value Narrower::narrow(Value value, NumberKind kind)
{
   const Op op = kind == NumberKind::Float ? Op::f2fmp : Op::i2imp;
   if (const auto bits = shader_.as_constant(value))
      return b_.imm(convert_constant(shader_, op, *bits, 32), 16);
   return shader_[value].op == Op::undef ? b_.undef(16) : b_.alu(op, value);
}

Value Narrower::widen(Value half, NumberKind kind)
{
   assert(kind != NumberKind::Integer);
   return kind == NumberKind::Float ? b_.f2f32(half)
          : kind == NumberKind::Int ? b_.i2i32(half)
                                    : b_.u2u32(half);
}

Value Narrower::operand(Value user, unsigned source)
{
   const Value value = shader_[user].source(source);
   if (!reads_half(user, source))
      return shader_[value].block ? forms_[value].full : value;
   return shader_[value].block ? forms_[value].half : narrow(value, facts_[user].operands);
}

void Narrower::update_sources(Value user)
{
   Instr& instr = shader_[user];
   for (unsigned i = 0; i < instr.num_sources; ++i)
      instr.source(i) = operand(user, i);
}

/// Gives the instruction its width, and builds the forms that its uses need.
void Narrower::define(Value value)
{
   Instr& instr = shader_[value];
   Forms& forms = forms_[value];
   const NumberKind kind = facts_[value].result;
   b_.flags = instr.flags.without(Flag::Relaxed);
   b_.position = instr.position;

   forms.full = value;
   if (widths_[value].narrow_operands || widths_[value].narrow_result)
      instr.flags = instr.flags & float_freedoms;
   if (!facts_[value].is_32_bit)
      return;
   if (widths_[value].narrow_result) {
      instr.op = narrow_opcode(instr.op);
      instr.bit_size = 16;
      forms.half = value;
   } else if (forms.half_is_used) {
      forms.half = narrow(value, kind);
   }
   if (forms.full_is_used && is_held_narrow(value))
      forms.full = widen(forms.half, kind);
}

void Narrower::rewrite(Value value)
{
   Instr& instr = shader_[value];
   Forms& forms = forms_[value];
   switch (facts_[value].role) {
   case Role::Narrowing: forms.full = operand(value, 0); return;
   case Role::Modifier:
   case Role::Widening: {
      const Value source = instr.source(0);
      update_sources(value);
      if (forms.full_is_used)
         b_.keep(forms.full = value);
      if (facts_[value].role == Role::Widening) {
         forms.half = instr.source(0);
      } else if (forms.half_is_used) {
         b_.flags = instr.flags;
         b_.position = instr.position;
         const bool is_constant = !shader_[source].block;
         forms.half =
            b_.alu(instr.op, is_constant ? narrow(source, NumberKind::Float) : forms_[source].half);
      }
      return;
   }
   default:
      update_sources(value);
      if (instr.op == Op::unpack_half && widths_[value].narrow_result) {
         forms.half = instr.source(0);
         return;
      }
      b_.keep(value);
      define(value);
   }
}

bool Narrower::run()
{
   for (const Value value : facts_.order) {
      if (has_declared_sizes(shader_, shader_[value]))
         widths_[value] = {};
   }
   record_uses();
   if (std::ranges::none_of(facts_.order, [&](Value value) { return changes(value); }))
      return false;

   std::vector<Value> old;
   for (const BlockId block : blocks_) {
      old.swap(shader_[block].instrs);
      shader_[block].instrs.clear();
      b_.move_to(block);
      for (const Value phi : shader_[block].phis)
         define(phi);
      for (const Value value : old)
         rewrite(value);
   }
   for (const BlockId block : blocks_) {
      for (const Value phi : shader_[block].phis)
         update_sources(phi);
   }
   return true;
}

bool has_anything_to_narrow(const Shader& shader)
{
   const bool heeds_relaxed = shader.options.mediump_16bit_alu;
   const auto could_narrow = [&](Value value) {
      const Instr& instr = shader[value];
      return (heeds_relaxed && instr.flags.has(Flag::Relaxed)) || instr.op == Op::f2fmp ||
             instr.op == Op::f2f16 || instr.op == Op::f2f32;
   };
   return std::ranges::any_of(shader.blocks, [&](const Block& block) {
      return std::ranges::any_of(block.instrs, could_narrow) ||
             std::ranges::any_of(block.phis, could_narrow);
   });
}

} // namespace

bool opt_narrow(Shader& shader)
{
   if (!has_anything_to_narrow(shader))
      return false;
   const Nesting nesting(shader);
   return Narrower(shader, nesting).run();
}

} // namespace halfpipe::nir
