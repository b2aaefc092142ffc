// What inputs.cpp calls for each language. All of these throw an Error.

#pragma once

#include "inputs/inputs.h"

namespace halfpipe::inputs {

/// The stages of one program in GLSL, or one .shader_test file.
LoadedPipeline load_glsl(std::span<const SourceFile> sources, const SourceOptions& options,
                         const WarningHandler& warn);

/// One file of Vulkan's GLSL, as the oldest version of SPIR-V that it compiles to.
std::vector<uint32_t> oldest_vulkan_module(const SourceFile& source, const SourceOptions& options,
                                           const WarningHandler& warn);

bool has_spirv_magic(std::string_view bytes);

/// The module in a file of SPIR-V, binary or text.
std::vector<uint32_t> spirv_words(const SourceFile& source);

/// The stages of one pipeline, from one or more modules.
LoadedPipeline load_spirv(std::span<const SourceFile> sources, const SourceOptions& options);

/// A pipeline for each OpenCL kernel, named NAME:kernel. Empty unless the source is OpenCL C, or
/// SPIR-V that was made from it.
std::vector<PipelineInput> kernels_in(const std::string& name, const SourceFile& source,
                                      const SourceOptions& options);

/// The pipelines of Fossilize archives that make one database. Each is named FILE:hash, after the
/// first file that has it.
std::vector<PipelineInput> archived_pipelines(std::span<const SourceFile> sources,
                                              const WarningHandler& warn);

} // namespace halfpipe::inputs
