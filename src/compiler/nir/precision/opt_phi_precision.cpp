// Moves conversions across a phi, so that the phi needs half the registers. The conversions may
// then also cancel with others, or fold into a definition. This changes no value, so it needs no
// freedom.
//
// A conversion moves from the uses to the sources if every use narrows in the same way:
//
//    p = phi(a, b)                a' = f2fmp a
//    x = f2fmp p         ->       b' = f2fmp b
//    y = f2fmp p                  p' = phi(a', b')       (x and y become p')
//
// It moves from the sources to the result if every source is the same widening, or a constant that
// fits 16 bits:
//
//    a = f2f32 h                  p' = phi(h, 1.0)
//    p = phi(a, 1.0)     ->       p  = f2f32 p'

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/precision/convert_constant.h"
#include "compiler/nir/precision/precision.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

bool narrows_word(const Instr& instr)
{
   return instr.is(Trait::Conversion) && instr.bit_size == 16;
}

bool widens_half(const Shader& shader, const Instr& instr)
{
   return (instr.op == Op::f2f32 || instr.op == Op::i2i32 || instr.op == Op::u2u32) &&
          shader[instr.source(0)].bit_size == 16;
}

class PhiNarrower {
public:
   explicit PhiNarrower(Shader& shader)
      : shader_(shader), uses_(shader.num_values()), b_(shader, Builder::Style::Verbatim)
   {
   }

   bool run();

private:
   struct Uses {
      Op conversion = Op::undef; ///< The opcode of the latest use, if there is one.
      bool differ = false;       ///< Whether some use is not that same narrowing conversion.
      Value narrow_phi;
   };

   void note_uses(const Instr& user);
   Value add_narrow_phi(Value phi, std::span<const Value> sources);
   bool narrow_for_uses(Value phi);
   Value half_of(Value input, Op widening);
   bool narrow_for_sources(Value phi);

   Shader& shader_;
   IdVector<Value, Uses> uses_;
   Builder b_;
};

void PhiNarrower::note_uses(const Instr& user)
{
   for (const Value source : user.sources()) {
      Uses& uses = uses_[source];
      uses.differ |=
         !narrows_word(user) || (uses.conversion != Op::undef && uses.conversion != user.op);
      uses.conversion = user.op;
   }
}

Value PhiNarrower::add_narrow_phi(Value phi, std::span<const Value> sources)
{
   const Value narrow = add_phi(shader_, shader_[phi].block, 16);
   shader_.set_sources(narrow, sources);
   shader_[narrow].position = shader_[phi].position;
   return narrow;
}

bool PhiNarrower::narrow_for_uses(Value phi)
{
   const Op op = uses_[phi].conversion;
   if (uses_[phi].differ || op == Op::undef)
      return false;

   Values halves;
   b_.position = shader_[phi].position;
   for (unsigned i = 0; i < shader_[phi].num_sources; ++i) {
      const Value input = shader_[phi].source(i);
      b_.move_to(shader_[shader_[phi].block].predecessors[i]);
      const auto bits = shader_.as_constant(input);
      halves.push_back(bits ? b_.imm(convert_constant(shader_, op, *bits, 32), 16)
                            : b_.alu(op, input));
   }
   uses_[phi].narrow_phi = add_narrow_phi(phi, halves);
   return true;
}

/// The half that `widening` turns into `input`, or none.
Value PhiNarrower::half_of(Value input, Op widening)
{
   const Instr& instr = shader_[input];
   if (instr.op == Op::undef)
      return b_.undef(16);
   if (!instr.is_constant())
      return instr.op == widening && widens_half(shader_, instr) ? instr.source(0) : Value{};
   const Op narrowing = widening == Op::f2f32 ? Op::f2f16 : Op::u2u16;
   const uint64_t half = convert_constant(shader_, narrowing, instr.bits(), 32);
   return convert_constant(shader_, widening, half, 16) == instr.bits() ? b_.imm(half, 16)
                                                                        : Value{};
}

bool PhiNarrower::narrow_for_sources(Value phi)
{
   shader_.resolve_sources(phi);
   const auto inputs = shader_[phi].sources();
   const auto first = std::ranges::find_if(
      inputs, [&](Value input) { return widens_half(shader_, shader_[input]); });
   if (first == inputs.end())
      return false;

   const Op widening = shader_[*first].op;
   Values halves;
   for (const Value input : inputs) {
      halves.push_back(half_of(input, widening));
      if (!halves.back())
         return false;
   }
   const BlockId block = shader_[phi].block;
   b_.position = shader_[phi].position;
   b_.move_to(block);
   shader_.replace(phi, b_.alu(widening, add_narrow_phi(phi, halves)));
   return true;
}

bool PhiNarrower::run()
{
   const std::vector<BlockId> blocks = all_blocks(shader_);
   for (const BlockId block : blocks) {
      for (const auto* list : {&shader_[block].phis, &shader_[block].instrs}) {
         for (const Value value : *list)
            note_uses(shader_[value]);
      }
   }

   bool progress = false;
   for (const BlockId block : blocks) {
      const size_t old_length = shader_[block].instrs.size();
      const Values phis(shader_[block].phis);
      for (const Value phi : phis)
         progress |= shader_[phi].bit_size == 32 && narrow_for_sources(phi);
      std::vector<Value>& instrs = shader_[block].instrs;
      std::rotate(instrs.begin(), instrs.begin() + static_cast<ptrdiff_t>(old_length),
                  instrs.end());
      for (const Value phi : phis)
         progress |=
            shader_[phi].bit_size == 32 && !shader_.is_replaced(phi) && narrow_for_uses(phi);
   }
   if (!progress)
      return false;

   for_each_instr(shader_, [&](Value value, const Instr& instr) {
      if (narrows_word(instr) && uses_.has(instr.source(0)) && uses_[instr.source(0)].narrow_phi)
         shader_.replace(value, uses_[instr.source(0)].narrow_phi);
   });
   shader_.apply_replacements();
   return true;
}

/// Without a conversion of the right kind beside a phi there is nothing to do.
bool has_converted_phi(const Shader& shader)
{
   const auto converts_phi = [&](Value value) {
      return narrows_word(shader[value]) && shader[shader[value].source(0)].op == Op::phi;
   };
   const auto joins_widening = [&](Value phi) {
      return std::ranges::any_of(shader[phi].sources(),
                                 [&](Value input) { return widens_half(shader, shader[input]); });
   };
   return shader.blocks.size() > 1 && std::ranges::any_of(shader.blocks, [&](const Block& block) {
             return std::ranges::any_of(block.phis, joins_widening) ||
                    std::ranges::any_of(block.instrs, converts_phi);
          });
}

} // namespace

bool opt_phi_precision(Shader& shader)
{
   return has_converted_phi(shader) && PhiNarrower(shader).run();
}

} // namespace halfpipe::nir
