// The part of Operands that writes access chains, images and samplers.

#include "compiler/nir/derefs.h"
#include "compiler/spirv/writer/operands.h"

#include <algorithm>
#include <ranges>

namespace halfpipe::spirv {

using enum spv::Op;
using nir::Instr;
using nir::Op;
using nir::Value;

void Operands::inherit_non_uniform(uint32_t id, WordSpan operands)
{
   constexpr spv::Decoration non_uniform = spv::Decoration::NonUniform;
   const auto is_marked = [&](uint32_t part) { return declarations_.has_mark(part, non_uniform); };
   if (std::ranges::any_of(operands, is_marked))
      declarations_.mark(id, non_uniform);
}

uint32_t Operands::index_of(const Instr& step)
{
   if (step.op == Op::deref_struct)
      return types_.constant(types_.scalar(nir::BaseType::Int, 32), step.member());
   // Unrolling can make a negative constant in code that never runs, which would not be valid.
   const Value index = step.source(1);
   const unsigned size = shader_[index].bit_size;
   const bool is_negative = shader_.as_constant(index).value_or(0) >> (size - 1);
   return (*this)(is_negative ? types_.scalar(nir::BaseType::Uint, size)
                              : value_types_.as_integer(index),
                  index);
}

/// For a chain whose index does not say so itself.
bool Operands::is_non_uniform_element(const Instr& root, const Instr& first_step)
{
   if (root.op != Op::deref_var || first_step.op != Op::deref_array ||
       shader_[first_step.source(1)].is_constant() ||
       !(nir::Mode::Image | nir::Mode::Ubo | nir::Mode::Ssbo).has(root.mode()))
      return false;
   return origins_.non_uniform_arrays.contains(0) ||
          origins_.non_uniform_arrays.contains(variables_[root.variable()].id);
}

uint32_t Operands::pointer(Value deref)
{
   nir::Values steps;
   Value at = without_casts(deref);
   for (; nir::selects_part(shader_[at]); at = without_casts(shader_[at].source(0)))
      steps.push_back(at);

   const Instr& root = shader_[at];
   WordList operands{root.op == Op::deref_var ? variables_[root.variable()].id
                                              : (*this)(value_types_[at], root.source(0))};
   if (root.op == Op::deref_cast && root.mode() == nir::Mode::Ssbo &&
       origins_.non_uniform_arrays.contains(0))
      declarations_.mark(operands[0], spv::Decoration::NonUniform);
   if (steps.empty())
      return operands[0];

   for (const Value step : std::views::reverse(steps))
      operands.push_back(index_of(shader_[step]));
   const uint32_t chain = code_.shared_value(OpAccessChain, value_types_[deref], operands);
   inherit_non_uniform(chain, operands);
   if (is_non_uniform_element(root, shader_[steps.back()]))
      declarations_.mark(chain, spv::Decoration::NonUniform);
   return chain;
}

/// Passing a pointer or a handle to a function leaves a cast, which means nothing once it is
/// inlined.
Value Operands::without_casts(Value handle) const
{
   while (shader_[handle].op == Op::deref_cast &&
          shader_[shader_[handle].source(0)].is(nir::Trait::Deref))
      handle = shader_[handle].source(0);
   return handle;
}

uint32_t Operands::load_handle(Value deref)
{
   if (!shader_[deref].is(nir::Trait::Deref))
      unsupported("choosing an image or a sampler at run time, but not from an array, is not "
                  "supported");
   const WordList operands{pointer(deref)};
   const uint32_t handle =
      code_.nearby_value(OpLoad, types_.pointee(value_types_[deref]), operands);
   inherit_non_uniform(handle, operands);
   return handle;
}

uint32_t Operands::image(Value deref)
{
   const WordList loaded{load_handle(deref)};
   const uint32_t type = types_.pointee(value_types_[deref]);
   if (types_.kind(type) != OpTypeSampledImage)
      return loaded[0];
   const uint32_t id = code_.nearby_value(OpImage, types_.child(type, 0), loaded);
   inherit_non_uniform(id, loaded);
   return id;
}

uint32_t Operands::sampled_image(uint32_t type, Run parts)
{
   const Value texture = without_casts(parts[0]);
   if (texture == without_casts(parts[1]))
      return load_handle(parts[0]);
   const WordList operands{image(parts[0]), load_handle(parts[1])};
   const uint32_t id = code_.nearby_value(OpSampledImage, type, operands);
   inherit_non_uniform(id, operands);
   return id;
}

} // namespace halfpipe::spirv
