#include "compiler/nir/rules/uniform_values.h"

#include "compiler/nir/preamble/per_draw.h"

#include <algorithm>

namespace halfpipe::nir::rules {
namespace {

constexpr unsigned max_depth = 64;

} // namespace

bool UniformValues::contains(Value value, unsigned depth)
{
   if (states_.at_or_grow(value) == State::Unknown) {
      const Instr& instr = shader_[value];
      const bool is_uniform =
         depth < max_depth && is_same_for_draw(shader_, instr) && !instr.is(Trait::Texture) &&
         std::ranges::all_of(instr.sources(), [&](Value in) { return contains(in, depth + 1); });
      states_[value] = is_uniform ? State::Uniform : State::Varying;
   }
   return states_[value] == State::Uniform;
}

} // namespace halfpipe::nir::rules
