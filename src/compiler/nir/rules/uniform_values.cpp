#include "compiler/nir/rules/uniform_values.h"

#include "compiler/nir/preamble/per_draw.h"

#include <algorithm>

namespace halfpipe::nir::rules {
namespace {

constexpr unsigned max_depth = 64;
constexpr unsigned max_plain_instructions = 32;

bool keeps_uniform(const Shader& shader, const Instr& instr)
{
   return is_same_for_draw(shader, instr) && !instr.is(Trait::Texture);
}

bool is_uniform_within(const Shader& shader, Value value, unsigned& budget)
{
   if (budget == 0 || !keeps_uniform(shader, shader[value]))
      return false;
   --budget;
   return std::ranges::all_of(shader[value].sources(), [&](Value source) {
      return is_uniform_within(shader, source, budget);
   });
}

} // namespace

bool UniformValues::contains(Value value, unsigned depth)
{
   if (states_.at_or_grow(value) == State::Unknown) {
      const Instr& instr = shader_[value];
      const bool is_uniform =
         depth < max_depth && keeps_uniform(shader_, instr) &&
         std::ranges::all_of(instr.sources(), [&](Value in) { return contains(in, depth + 1); });
      states_[value] = is_uniform ? State::Uniform : State::Varying;
   }
   return states_[value] == State::Uniform;
}

bool is_plainly_uniform(const Shader& shader, Value value)
{
   unsigned budget = max_plain_instructions;
   return is_uniform_within(shader, value, budget);
}

} // namespace halfpipe::nir::rules
