// A value is narrowed and widened differently as a float, a signed or an unsigned integer. Loads,
// phis and selects do not say which they hold, so it is inferred. Values that copy each other form
// one class of a union-find. The class collects *clues* from the instructions that define and use
// its members, and they decide its kind.

#include "compiler/nir/precision/value_facts.h"

#include "compiler/nir/preamble/per_draw.h"
#include "util/bit_set.h"

namespace halfpipe::nir {
namespace {

enum class Clue : uint8_t {
   Float = 1 << 0,
   Integer = 1 << 1,
   MayBeNegative = 1 << 2,
   MayExceedInt16 = 1 << 3,
};
using Clues = FlagSet<Clue>;
HALFPIPE_FLAG_OPERATORS(Clue)

constexpr Clues any_sign = Clue::MayBeNegative | Clue::MayExceedInt16;

Clues kind_clue(NumberKind kind)
{
   return kind == NumberKind::Float ? Clue::Float : is_integer(kind) ? Clue::Integer : Clues{};
}

NumberKind kind_from(Clues clues)
{
   if (clues.has(Clue::Float))
      return NumberKind::Float;
   if (!clues.has(Clue::Integer))
      return NumberKind::Unknown;
   if (clues.has(any_sign))
      return NumberKind::Integer;
   return clues.has(Clue::MayExceedInt16) ? NumberKind::Uint : NumberKind::Int;
}

class KindInference {
public:
   KindInference(const Shader& shader, ShaderFacts& facts)
      : shader_(shader), facts_(facts), classes_(shader.num_values())
   {
   }

   void run();

private:
   struct Class {
      Value parent;
      Clues clues;
   };

   bool is_untyped(Value value) const
   {
      return facts_[value].result == NumberKind::Unknown && facts_[value].is_32_bit;
   }
   Value root(Value value);
   void add_clues(Value value, Clues clues) { classes_[root(value)].clues |= clues; }
   Clues clues_from_input(Value input) const;
   void gather(Value value);

   const Shader& shader_;
   ShaderFacts& facts_;
   IdVector<Value, Class> classes_;
};

Value KindInference::root(Value value)
{
   Value top = value;
   while (classes_[top].parent)
      top = classes_[top].parent;
   while (value != top)
      value = std::exchange(classes_[value].parent, top);
   return top;
}

Clues KindInference::clues_from_input(Value input) const
{
   if (const auto bits = shader_.as_constant(input)) {
      const auto value = static_cast<int32_t>(*bits);
      return value < 0 ? Clue::MayBeNegative : value > INT16_MAX ? Clue::MayExceedInt16 : Clues{};
   }
   if (shader_[input].op == Op::undef)
      return {};

   const ValueFacts& facts = facts_[input];
   const bool fits = facts.relaxed || facts.role == Role::Widening;
   if (fits && facts.result == NumberKind::Int)
      return Clue::Integer | Clue::MayBeNegative;
   if (fits && facts.result == NumberKind::Uint)
      return Clue::Integer | Clue::MayExceedInt16;
   return kind_clue(facts.result) | any_sign;
}

void KindInference::gather(Value value)
{
   const ValueFacts& facts = facts_[value];
   if (facts.role != Role::Copy && is_untyped(value))
      add_clues(value, any_sign);
   if (facts.role == Role::Copy && !facts.relaxed)
      add_clues(value, any_sign);

   for_each_operand(shader_, shader_[value], [&](Value operand) {
      if (facts.role != Role::Copy) {
         if (is_untyped(operand))
            add_clues(operand, kind_clue(facts.operands));
      } else if (!is_untyped(operand)) {
         add_clues(value, clues_from_input(operand));
      } else if (const Value kept = root(operand), joined = root(value); kept != joined) {
         classes_[joined].parent = kept;
         classes_[kept].clues |= classes_[joined].clues;
      }
   });
}

void KindInference::run()
{
   for (const Value value : facts_.order)
      gather(value);
   for (const Value value : facts_.order) {
      if (!is_untyped(value))
         continue;
      const Clues clues = classes_[root(value)].clues;
      ValueFacts& facts = facts_.values[value];
      facts.result = kind_from(clues);
      if (facts.role == Role::Copy)
         facts.operands = facts.result;
      // A value that is both a float and an integer is being bit-cast, so it needs all 32 bits.
      if (facts.result == NumberKind::Unknown || clues.has(Clue::Float | Clue::Integer)) {
         facts.role = Role::Fixed;
         facts.relaxed = false;
      }
   }
}

bool permits_16_bits(const Shader& shader, const Instr& instr, Role role)
{
   if (!shader.options.mediump_16bit_alu)
      return false;
   if (instr.op == Op::store_deref && role == Role::Colour)
      return shader.variables[shader.root_variable(instr.source(0))].relaxed;
   return instr.flags.has(Flag::Relaxed);
}

ValueFacts own_facts(const Shader& shader, const ShaderFacts& known, Value value)
{
   const Instr& instr = shader[value];
   ValueFacts facts{behaviour_of(shader, instr)};
   facts.base = value;
   facts.is_32_bit = instr.bit_size == 32;
   facts.relaxed = permits_16_bits(shader, instr, facts.role);
   if (instr.op == Op::extract) {
      facts.result = known[instr.source(0)].result;
      facts.relaxed = known[instr.source(0)].relaxed;
   }

   const bool reads_texels =
      !instr.is_alu() && facts.role != Role::Fixed && facts.role != Role::Arithmetic;
   facts.per_draw = !reads_texels && is_same_for_draw(shader, instr);
   for (const Value source : instr.sources())
      facts.per_draw &= !shader[source].block || known[source].per_draw;
   return facts;
}

/// The inputs of samples and derivatives, which stay in 32 bits. A half addresses too few texels,
/// and hardly differs between neighbouring pixels. A sample at a 32-bit input can also be
/// prefetched.
BitSet find_wide_inputs(const Shader& shader, std::span<const Value> order)
{
   BitSet inputs(shader.num_values());
   for (const Value value : shader.options.narrow_everything ? order.first(0) : order) {
      const Instr& user = shader[value];
      if (!user.info().traits.has_any(Trait::Texture | Trait::NeedsHelpers) &&
          user.op != Op::opaque_fetch)
         continue;
      for (const Value source : user.sources()) {
         const Value load = shader[source].op == Op::extract ? shader[source].source(0) : source;
         if (is_interpolated_input(shader, shader[load]))
            inputs.insert(load.index);
      }
   }
   return inputs;
}

bool computes_integers(const ValueFacts& facts)
{
   return is_integer(facts.result) ||
          (is_integer(facts.operands) && facts.result != NumberKind::Float);
}

/// An operation that reads a float's bits as an integer, or the reverse, needs all of them.
bool reads_bit_cast(const Shader& shader, const ShaderFacts& facts, Value value)
{
   bool found = false;
   for_each_operand(shader, shader[value], [&](Value operand) {
      found |= shader[operand].block &&
               is_integer(facts[operand].result) != is_integer(facts[value].operands);
   });
   return found;
}

} // namespace

ShaderFacts gather_facts(const Shader& shader, std::span<const BlockId> blocks)
{
   ShaderFacts facts{.values = IdVector<Value, ValueFacts>(shader.num_values())};
   for (const BlockId block : blocks) {
      for (const auto* list : {&shader[block].phis, &shader[block].instrs})
         facts.order.insert(facts.order.end(), list->begin(), list->end());
   }
   const BitSet wide_inputs = find_wide_inputs(shader, facts.order);
   for (const Value value : facts.order) {
      facts.values[value] = own_facts(shader, facts, value);
      facts.values[value].relaxed &= !wide_inputs.contains(value.index);
   }
   KindInference(shader, facts).run();

   for (const Value value : facts.order) {
      ValueFacts& own = facts.values[value];
      if (!shader.options.target.narrows_integers && computes_integers(own))
         own.role = Role::Fixed;
      if (own.role == Role::Fixed || own.role == Role::EitherWidth)
         continue;
      if (reads_bit_cast(shader, facts, value)) {
         own.role = own.role == Role::Sample ? Role::EitherWidth : Role::Fixed;
      } else if (own.role == Role::Modifier) {
         const Value source = shader[value].source(0);
         own.base = shader[source].block ? facts[source].base : source;
      }
   }
   return facts;
}

} // namespace halfpipe::nir
