#include "compiler/nir/rules/uniform_values.h"

#include <algorithm>

namespace halfpipe::nir::rules {
namespace {

constexpr unsigned max_depth = 64;

bool follows_its_sources(const Shader& shader, const Instr& instr)
{
   if (instr.op == Op::load_deref)
      return Modes(Mode::Ubo | Mode::PushConstant).has(shader.accessed_modes(instr));
   const Traits varying =
      Trait::Divergent | Trait::Convergent | Trait::PerWorkgroup | Trait::Texture;
   return instr.is(Trait::Pure) && !instr.info().traits.has_any(varying);
}

} // namespace

bool UniformValues::contains(Value value, unsigned depth)
{
   if (states_.at_or_grow(value) == State::Unknown) {
      const Instr& instr = shader_[value];
      const bool is_uniform =
         depth < max_depth && follows_its_sources(shader_, instr) &&
         std::ranges::all_of(instr.sources(), [&](Value in) { return contains(in, depth + 1); });
      states_[value] = is_uniform ? State::Uniform : State::Varying;
   }
   return states_[value] == State::Uniform;
}

} // namespace halfpipe::nir::rules
