#include "tools/compile_files.h"

#include "adreno/isa/disassemble.h"
#include "adreno/isa/statistics.h"
#include "compiler/nir/text/print.h"
#include "tools/console.h"
#include "tools/crash.h"
#include "util/error.h"

namespace halfpipe::tools {

NamedInput::NamedInput(std::span<const std::string> paths, SourceOptions options)
   : name_(input_name(group_into_pipelines(paths).front().name)), options_(std::move(options)),
     sources_(read_sources(paths, options_))
{
   blame_crashes_on(paths);
}

void NamedInput::for_each(
   const std::function<void(const std::string& name, const LoadedPipeline&)>& visit) const
try {
   for (const PipelineInput& input : pipelines_in(name_, sources_, options_)) {
      const LoadedPipeline loaded = input.load();
      std::fputs(loaded.warnings().c_str(), stderr);
      visit(input.name, loaded);
   }
} catch (Error& error) {
   if (error.file.empty())
      error.file = name_;
   throw;
}

std::string ir_text(const pipeline::Unit& unit)
{
   std::string text;
   for (const nir::Shader& shader : unit.shaders)
      text += (text.empty() ? "" : "\n") + nir::print(shader);
   return text;
}

std::string shader_db_lines(const std::string& name, const CompiledPipeline& compiled)
{
   std::string text;
   for (const Program& program : compiled.programs)
      text += isa::shader_db_line(name, program) + '\n';
   return text;
}

std::string listings(const std::string& name, const CompiledPipeline& compiled)
{
   std::string text;
   for (const Program& program : compiled.programs)
      text += isa::listing(name, program);
   return text;
}

} // namespace halfpipe::tools
