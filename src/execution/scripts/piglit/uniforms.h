// The values of an OpenGL program's uniforms, which are set by name.

#pragma once

#include "compiler/glsl/program_interface.h"
#include "execution/device/format.h"
#include "execution/scripts/budget.h"
#include "execution/scripts/scanner.h"

#include <array>

namespace halfpipe::scripts::piglit {

struct UniformValue {
   glsl::Scalar scalar = glsl::Scalar::Float;
   uint32_t columns = 1;
   uint32_t rows = 1;
   std::array<uint32_t, 16> bits{}; ///< Column by column.
};

class Uniforms {
public:
   /// Keeps a reference to `reflection`.
   Uniforms(const glsl::ProgramInterface& interface, MemoryBudget& memory);

   /// Reads what follows `uniform`.
   void read_assignment(Scanner& in);
   /// Later assignments go to this element of an array of blocks.
   void select_block(uint32_t element) { block_element_ = element; }
   /// Column by column. The model-view matrix is always the identity.
   void set_projection(const std::array<float, 16>& matrix);

   /// Tells a shader that does advanced blending whether its attachment holds floats.
   void describe_blended_target(device::Format format);

   device::Memory default_buffer() { return default_buffer_.memory(); }
   device::Memory block(size_t resource, uint32_t element)
   {
      return state_[resource].blocks[element].memory();
   }
   /// The unit of a sampler or image, or the binding point of a buffer.
   uint32_t unit(size_t resource, uint32_t element) const
   {
      return state_[resource].units[element];
   }

private:
   /// Both are by element.
   struct ResourceState {
      std::vector<uint32_t> units;
      std::vector<device::Allocation> blocks;
   };

   void set_built_ins();
   bool set_in_default_block(std::string_view path, const UniformValue& value);
   bool set_in_resource(size_t resource, std::string_view path, const UniformValue& value);
   void set_struct_sampler(glsl::Leaf leaf, uint32_t unit);

   const glsl::ProgramInterface& interface_;
   device::Allocation default_buffer_;
   std::vector<ResourceState> state_;
   uint32_t block_element_ = 0;
};

} // namespace halfpipe::scripts::piglit
