// What a pipeline's shaders can read and write, with the type of each scalar, so that inputs can be
// made up and outputs compared.

#pragma once

#include "execution/device/bindings.h"
#include "execution/device/stage_io.h"
#include "pipeline/pipeline.h"

namespace halfpipe::verify {

struct Scalar {
   uint32_t offset = 0; ///< In bytes, or for an input or an output, its slot.
   nir::BaseType base = nir::BaseType::Uint;
   uint8_t bytes = 4;
};

/// A buffer's scalars, by rising offset.
struct Contents {
   uint32_t size = 0;
   std::vector<Scalar> scalars;
};

struct Resource {
   DescriptorBinding binding;
   Contents contents;   ///< Of a buffer, or an image's texels.
   device::Image image; ///< Without its memory.
   std::optional<device::ViewType> view;
};

struct Declarations {
   /// `unit` must still have its variables.
   explicit Declarations(const pipeline::Unit& unit);

   bool has(Stage stage) const { return stages >> static_cast<unsigned>(stage) & 1; }

   unsigned stages = 0;
   std::vector<Resource> resources;
   Contents push_constants;
   std::vector<Scalar> inputs;  ///< Those of the first stage that have a location.
   std::vector<Scalar> outputs; ///< Likewise of the last stage.
};

} // namespace halfpipe::verify
