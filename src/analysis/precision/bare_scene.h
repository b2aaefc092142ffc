// Inputs for a pipeline that comes with none. They are tame, so that a finding under them is one
// that nearly any use of the shader would show; docs/precision-debugger.md lists them.

#pragma once

#include "analysis/precision/scene.h"

namespace halfpipe::precision {

/// Covers the picture with a grid of triangles, wherever the vertex shader would put them, or
/// dispatches an invocation for each pixel.
Performance play_bare(const Pipeline& pipeline, const Subject& subject,
                      std::unique_ptr<device::Engine> engine);

} // namespace halfpipe::precision
