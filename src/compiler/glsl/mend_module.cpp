// What glslang writes wrongly, put right in the SPIR-V.

#include "compiler/glsl/mends.h"

namespace halfpipe::glsl {
namespace {

using spv::Op;

void restore_hidden_names(Editor& module)
{
   for (const Instruction in : module.declarations()) {
      if (in.op() != Op::OpName && in.op() != Op::OpMemberName)
         continue;
      const uint32_t text = in.op() == Op::OpName ? 1 : 2;
      if (in.string(text).find(hidden_prefix) != std::string_view::npos)
         module.replace(
            in, in.op(),
            with_string({in.begin() + 1, in.begin() + 1 + text}, own_spelling(in.string(text))));
   }
   module.commit();
}

} // namespace

void mend_module(Editor& module, const Unit& unit)
{
   restore_hidden_names(module);
   // In desktop OpenGL, precision qualifiers mean nothing.
   if (unit.is_opengl() && !unit.own_version.es)
      module.remove_everywhere(spv::Decoration::RelaxedPrecision);
}

} // namespace halfpipe::glsl
