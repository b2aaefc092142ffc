#include "compiler/nir/initializer.h"

#include "compiler/nir/variable_layout.h"

namespace halfpipe::nir {

std::vector<uint8_t> initial_bytes(const Shader& shader, const Variable& variable)
{
   if (variable.initializer.empty())
      return {};
   std::vector<uint8_t> bytes(shader.types[variable.type].size);
   const uint64_t* bits = variable.initializer.data();
   for (const ScalarField& field : scalar_fields(shader, variable))
      std::memcpy(&bytes[field.offset], bits++, shader.types[field.type].size);
   return bytes;
}

} // namespace halfpipe::nir
