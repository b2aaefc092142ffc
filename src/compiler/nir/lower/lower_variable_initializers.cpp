// Registers and memory start with arbitrary contents, so the shader stores what it expects.

#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t max_unrolled_scalars = 64;

/// Which elements of a uniformly filled array this invocation stores.
struct Share {
   Value first;
   Value step;
};

bool all_equal(std::span<const uint64_t> bits)
{
   return std::ranges::adjacent_find(bits, std::not_equal_to()) == bits.end();
}

void initialize(Builder& b, Value deref, std::span<const uint64_t> bits, Share share)
{
   const Types& types = b.shader.types;
   const Type& type = types[b[deref].type()];
   if (type.is_scalar_or_vector()) {
      Values values;
      for (const uint64_t scalar : bits)
         values.push_back(b.imm(scalar, type.bit_size));
      b.store_deref(deref, values);
   } else if (!type.is_struct() && bits.size() > max_unrolled_scalars && all_equal(bits)) {
      build_counted_loop(b, share.first, b.imm(type.length), share.step, [&](Value i) {
         initialize(b, b.deref_array(deref, i), bits.first(types[type.element].num_scalars),
                    {b.imm(0), b.imm(1)});
      });
   } else {
      for (uint32_t i = 0; i < type.num_children(); ++i) {
         const uint32_t count = types[type.child(i)].num_scalars;
         initialize(b, b.deref_child(deref, i), bits.first(count), share);
         bits = bits.subspan(count);
      }
   }
}

/// The invocations of a workgroup divide the long arrays of shared memory among them.
Share share_of(Builder& b, Mode mode)
{
   const auto [x, y, z] = b.shader.info.workgroup_size;
   if (mode == Mode::Shared && x)
      return {b.load_local_invocation_index(), b.imm(uint64_t{x} * y * z)};
   return {b.imm(0), b.imm(1)};
}

} // namespace

bool lower_variable_initializers(Shader& shader)
{
   if (std::ranges::none_of(shader.variables, awaits_initial_stores))
      return false;

   build_at_start(shader, [&](Builder& b) {
      bool any_shared = false;
      for (const VariableId id : shader.variables.keys()) {
         Variable& variable = shader.variables[id];
         if (!awaits_initial_stores(variable))
            continue;
         shader.spend(shader.types[variable.type].num_parts);
         b.position = variable.position;
         const Share share = share_of(b, variable.mode);
         initialize(b, b.deref_var(id), variable.initializer, share);
         variable.initializer.clear();
         any_shared |= variable.mode == Mode::Shared;
      }
      if (any_shared)
         b.barrier({Mode::Shared, true});
   });
   return true;
}

} // namespace halfpipe::nir
