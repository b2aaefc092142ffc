// What happens to one sample of a fragment: the depth and stencil tests, blending, and logic
// operations.

#pragma once

#include "execution/device/state.h"

namespace halfpipe::device {

/// The bit of colour 1. That colour goes to attachment 1 if ShaderInterface::color_outputs has the
/// bit, and is otherwise the second blend source. It is never both.
constexpr uint8_t second_blend_source = 1 << 1;

struct DepthStencilInput {
   float depth = 0;
   bool front_facing = true;
   std::optional<uint8_t> stencil_reference; ///< The shader's, in place of the state's.
};

/// Tests and updates the texel at the start of `memory`. Returns whether the sample survives.
bool test_depth_stencil(const DepthStencilState& state, const FormatInfo& format, Memory memory,
                        const DepthStencilInput& input);

struct BlendInputs {
   Texel source;
   Texel second_source;
   Texel destination;
   Texel constant;
};

/// A channel of the result is undefined if it depends on an undefined channel of the inputs.
Texel blend(const BlendState& state, const FormatInfo& format, BlendInputs inputs);

/// Combines the channels in `mask` with the texel at the start of `memory`, bit by bit. A float or
/// sRGB format has no logic operations, and takes `source` as it is.
void write_with_logic_op(LogicOp op, const FormatInfo& format, const Texel& source, Memory memory,
                         unsigned mask);

} // namespace halfpipe::device
