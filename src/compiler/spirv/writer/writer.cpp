#include "compiler/spirv/writer/writer.h"

#include "compiler/spirv/writer/control_flow.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

/// An input that makes the shader run once a sample must stay in use, even if its value is not.
void use_per_sample_inputs(const Origins& origins, Declarations& declarations, Code& code)
{
   const TypeTable types(declarations);
   for (const uint32_t input : origins.per_sample_inputs)
      code.value(OpLoad, types.pointee(declarations[input].type_id()), WordList{input});
}

} // namespace

WrittenFunction write_function(nir::Shader& shader, const Origins& origins, uint32_t id,
                               Declarations& declarations, SourceLines lines)
{
   Variables variables(shader, origins, declarations);
   Code code(shader, declarations, lines);
   InstructionWriter instructions(shader, origins, declarations, variables, code);

   const Instruction head = declarations.source.definition(id, OpFunction);
   code.words.assign(head.begin(), head.end());
   code.start_label(declarations.new_id());
   const auto first_block = static_cast<std::ptrdiff_t>(code.words.size());
   use_per_sample_inputs(origins, declarations, code);
   write_blocks(shader, origins, declarations, instructions, code);
   code.statement(OpFunctionEnd, {});

   code.words.insert(code.words.begin() + first_block, variables.locals().begin(),
                     variables.locals().end());
   return {id, std::move(code.words), variables.globals()};
}

} // namespace halfpipe::spirv
