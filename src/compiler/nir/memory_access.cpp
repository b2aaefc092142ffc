#include "compiler/nir/memory_access.h"

namespace halfpipe::nir {
namespace {

bool is_fixed_descriptor(const Shader& shader, Value value)
{
   return shader[value].op == Op::descriptor && shader[shader[value].source(0)].is_constant();
}

bool are_different_bindings(const Shader& shader, Value a, Value b)
{
   return is_fixed_descriptor(shader, a) && is_fixed_descriptor(shader, b) &&
          (shader[a].table() != shader[b].table() || shader[a].source(0) != shader[b].source(0));
}

bool may_divide_by_zero(const Shader& shader, const Instr& instr)
{
   const bool divides = instr.op == Op::udiv || instr.op == Op::umod || instr.op == Op::idiv ||
                        instr.op == Op::irem || instr.op == Op::imod;
   return divides && shader.as_constant(instr.source(1)).value_or(0) == 0;
}

} // namespace

bool can_speculate(const Shader& shader, const Instr& instr)
{
   if (!shader.options.target.guarantees.division_by_zero_is_harmless &&
       may_divide_by_zero(shader, instr))
      return false;
   if (!instr.is(Trait::Speculatable) || !is_offset_access(instr))
      return instr.is(Trait::Speculatable);
   return shader[instr.sources().back()].is_constant() &&
          (instr.op != Op::load_ubo || is_fixed_descriptor(shader, instr.source(0)));
}

Modes overlapping_modes(Modes modes)
{
   constexpr Modes device_memory = Mode::Ssbo | Mode::Global | Mode::Image;
   return modes.has_any(device_memory) ? modes | device_memory : modes;
}

MemoryRange MemoryRange::of(const Shader& shader, const Instr& instr)
{
   MemoryRange range{.modes = shader.accessed_modes(instr)};
   if (!is_offset_access(instr))
      return range;

   const unsigned num_addresses = instr.info().num_sources;
   const std::span<const Value> stored = instr.variadic_sources();
   range.first = instr.source(0);
   range.second = num_addresses > 1 ? instr.source(1) : Value{};
   range.begin = instr.base();
   range.bit_size = stored.empty() ? instr.bit_size : shader[stored[0]].bit_size;
   range.count = stored.empty() ? instr.num_components : stored.size();
   range.is_restrict = instr.has_index(Index::access) && instr.access().has(AccessFlag::Restrict);
   return range;
}

bool MemoryRange::may_overlap(const Shader& shader, const MemoryRange& other) const
{
   if (!overlapping_modes(modes).has_any(other.modes))
      return false;
   if (!count || !other.count || modes != other.modes)
      return true;
   if (has_origin_of(other))
      return other.begin - begin < bytes() || begin - other.begin < other.bytes();
   return !(modes == Mode::Ssbo && (is_restrict || other.is_restrict) &&
            are_different_bindings(shader, first, other.first));
}

} // namespace halfpipe::nir
