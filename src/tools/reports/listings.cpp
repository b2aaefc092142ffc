#include "tools/reports/listings.h"

#include "adreno/isa/disassemble.h"
#include "adreno/isa/gpu.h"
#include "adreno/isa/statistics.h"
#include "compiler/nir/text/print.h"

namespace halfpipe::tools {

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
      text += isa::listing(name, program, isa::gpu_info(compiled.gpu).generation);
   return text;
}

} // namespace halfpipe::tools
