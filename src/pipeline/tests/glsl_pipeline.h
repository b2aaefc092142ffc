#pragma once

#include "compiler/glsl/glsl.h"
#include "halfpipe/compiler.h"

namespace halfpipe::pipeline {

/// Vulkan GLSL, without its #version line, as a pipeline with the layout that reflection finds.
struct GlslPipeline : Pipeline {
   GlslPipeline(std::initializer_list<std::pair<Stage, std::string>> texts)
   {
      std::vector<glsl::Source> sources;
      for (const auto& [stage, text] : texts)
         sources.push_back({stage, "#version 450\n" + text, "test"});
      compile(sources);
   }

   /// These have their #version lines.
   explicit GlslPipeline(std::span<const glsl::Source> sources) { compile(sources); }

   glsl::Program program;

private:
   void compile(std::span<const glsl::Source> sources)
   {
      program = glsl::compile(sources, {.dialect = glsl::Dialect::Vulkan});
      stages = program.pipeline().stages;
      layout = reflect_layout(stages).value.value_or(PipelineLayout{});
   }
};

} // namespace halfpipe::pipeline
