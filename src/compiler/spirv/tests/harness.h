// Modules from text, and what they compute in the interpreter.

#pragma once

#include "pipeline/pipeline.h"

#include <gtest/gtest.h>

namespace halfpipe::spirv::tests {

using Words = std::vector<uint32_t>;

/// `source` follows a #version line.
Words from_glsl(Stage stage, const std::string& source);

/// A shader around three pieces of assembly. It has %void, %bool, %uint, %float, the
/// constants %0 to %3 as %c0 to %c3, and %words: a pointer to the array of uints in a buffer.
Words from_assembly(const std::string& body, const std::string& declarations = {},
                    const std::string& decorations = {}, Stage stage = Stage::Compute);

/// Runs an invocation for each of `groups` on a buffer, which is at binding 0 or is a kernel's
/// argument, and returns its new contents. The result must be equal with and without the passes.
Words run(const StageSource& source, const Words& buffer, uint32_t groups = 1);
Words run(const StageSource& source, Words buffer, uint32_t groups, pipeline::Fidelity fidelity);

testing::AssertionResult mentions(const std::string& message, std::string_view words);

/// The message with which compile() refuses the module, after "unsupported: " if it is that, or "".
std::string refusal(const Words& module, Stage stage = Stage::Compute);

} // namespace halfpipe::spirv::tests
